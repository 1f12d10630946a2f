// RUN: plumb opt %s --cse -o %t
// RUN: FileCheck %s < %t
// RUN: plumb run %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK-LABEL: func.func @commuted(
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi
// CHECK-NEXT:    %[[AB:.*]] = arith.subi
// CHECK-NEXT:    %[[BA:.*]] = arith.subi
// CHECK-NEXT:    return %[[SUM]], %[[SUM]], %[[AB]], %[[BA]]
func.func @commuted(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// A load is reused only until something may write, however deep that is.
// CHECK-LABEL: func.func @loads(
// CHECK-NEXT:    %[[OLD:.*]] = memref.load
// CHECK-NEXT:    scf.if
// CHECK:         %[[NEW:.*]] = memref.load
// CHECK-NEXT:    return %[[OLD]], %[[OLD]], %[[NEW]]
func.func @loads(%m: memref<i32>, %c: i1, %x: i32) -> (i32, i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %x, %m[] : memref<i32>
  }
  %2 = memref.load %m[] : memref<i32>
  return %0, %1, %2 : i32, i32, i32
}

// The second turn sees the first one's store.
// CHECK-LABEL: func.func @load_in_loop(
// CHECK-COUNT-2: memref.load
func.func @load_in_loop(%m: memref<i32>) -> i32 {
  %before = memref.load %m[] : memref<i32>
  affine.for %i = 0 to 2 {
    %now = memref.load %m[] : memref<i32>
    %twice = arith.addi %now, %now : i32
    memref.store %twice, %m[] : memref<i32>
  }
  return %before : i32
}

// Only a dominating op is reused.
// CHECK-LABEL: func.func @branches(
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.muli
// CHECK:       ^bb1:
// CHECK-NEXT:    arith.addi %[[SQUARE]]
// CHECK:       ^bb2:
// CHECK-NEXT:    arith.addi %[[SQUARE]]
func.func @branches(%c: i1, %x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  cf.cond_br %c, ^a, ^b
^a:
  %1 = arith.muli %x, %x : i32
  %2 = arith.addi %1, %x : i32
  return %2 : i32
^b:
  %3 = arith.addi %0, %x : i32
  return %3 : i32
}

// CHECK-LABEL: func.func @regions(
// CHECK-COUNT-2: scf.if
// CHECK-NOT:     scf.if
// CHECK:         return %[[SAME:.*]], %[[SAME]], %
func.func @regions(%c: i1, %x: i32, %y: i32) -> (i32, i32, i32) {
  %0 = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
  %1 = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
  %2 = scf.if %c -> i32 { scf.yield %y : i32 } else { scf.yield %x : i32 }
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: func.func @main(
// CHECK-COUNT-2: memref.alloca
func.func @main() {
  %true = arith.constant true
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %m = memref.alloca() : memref<i32>
  %n = memref.alloca() : memref<i32>
  memref.store %c3, %m[] : memref<i32>
  memref.store %c3, %n[] : memref<i32>

  // OUT: -2
  // OUT-NEXT: 2
  %a:4 = call @commuted(%c3, %c5) : (i32, i32) -> (i32, i32, i32, i32)
  vector.print %a#2 : i32
  vector.print %a#3 : i32
  // OUT-NEXT: 5
  %b:3 = call @loads(%m, %true, %c5) : (memref<i32>, i1, i32) -> (i32, i32, i32)
  vector.print %b#2 : i32
  // OUT-NEXT: 12
  %c = call @load_in_loop(%n) : (memref<i32>) -> i32
  %doubled = memref.load %n[] : memref<i32>
  vector.print %doubled : i32
  // OUT-NEXT: 30
  %d = call @branches(%true, %c5) : (i1, i32) -> i32
  vector.print %d : i32
  // OUT-NEXT: 5
  %e:3 = call @regions(%true, %c3, %c5) : (i1, i32, i32) -> (i32, i32, i32)
  vector.print %e#2 : i32
  return
}
