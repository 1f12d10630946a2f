// RUN: plumb opt %s --lower-affine -o %t
// RUN: FileCheck %s --implicit-check-not=affine. < %t
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run -O0 %s | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK-LABEL: func.func @powers_of_two(
// CHECK-NOT:     arith.{{div|rem}}
// CHECK:         arith.shrsi
// CHECK:         arith.andi
// CHECK-NOT:     arith.{{div|rem}}
// CHECK:         return
func.func @powers_of_two(%x: index) {
  %floor = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%x)
  %rest = affine.apply affine_map<(d0) -> (d0 mod 4)>(%x)
  %ceil = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%x)
  call @print(%floor, %rest, %ceil) : (index, index, index) -> ()
  return
}

// CHECK-LABEL: func.func @others(
func.func @others(%x: index, %by: index) {
  %floor = affine.apply affine_map<(d0) -> (d0 floordiv 5)>(%x)
  %rest = affine.apply affine_map<(d0) -> (d0 mod 5)>(%x)
  %ceil = affine.apply affine_map<(d0) -> (d0 ceildiv 5)>(%x)
  call @print(%floor, %rest, %ceil) : (index, index, index) -> ()
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%x)[%by]
  %1 = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%x)[%by]
  %2 = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv s0)>(%x)[%by]
  call @print(%0, %1, %2) : (index, index, index) -> ()
  return
}

// Only a subscript promises not to overflow.
// CHECK-LABEL: func.func @overflow(
// CHECK:         arith.muli %{{.*}} overflow<nsw>
// CHECK-NEXT:    arith.subi %{{.*}} overflow<nsw>
// CHECK-NOT:     overflow
func.func @overflow(%A: memref<?xf32>, %i: index, %j: index) -> (f32, index) {
  %0 = affine.load %A[%i * 3 - %j] : memref<?xf32>
  %1 = affine.apply affine_map<(d0, d1) -> (d0 * 3 - d1)>(%i, %j)
  return %0, %1 : f32, index
}

// CHECK-LABEL: func.func @digits(
func.func @digits(%x: index, %radix: index) {
  %0:3 = affine.delinearize_index %x into (%radix, 4) : index, index, index
  call @print(%0#0, %0#1, %0#2) : (index, index, index) -> ()
  %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (9, %radix, 4) : index
  %2 = affine.min affine_map<(d0, d1) -> (d0, d1, 0)>(%x, %radix)
  %3 = affine.max affine_map<(d0, d1) -> (d0, d1, 0)>(%x, %radix)
  call @print(%1, %2, %3) : (index, index, index) -> ()
  return
}

func.func @print(%a: index, %b: index, %c: index) {
  %0 = arith.index_cast %a : index to i64
  %1 = arith.index_cast %b : index to i64
  %2 = arith.index_cast %c : index to i64
  vector.print %0 : i64 punctuation <comma>
  vector.print %1 : i64 punctuation <comma>
  vector.print %2 : i64
  return
}

func.func @divide(%x: index) {
  %seven = arith.constant 7 : index
  call @powers_of_two(%x) : (index) -> ()
  call @others(%x, %seven) : (index, index) -> ()
  return
}

func.func @main() {
  // OUT:      -3, 1, -2
  // OUT-NEXT: -3, 4, -2
  // OUT-NEXT: -2, 3, -1
  %negative = arith.constant -11 : index
  call @divide(%negative) : (index) -> ()
  // OUT-NEXT: -35, 0, -35
  // OUT-NEXT: -28, 0, -28
  // OUT-NEXT: -20, 0, -20
  %exact = arith.constant -140 : index
  call @divide(%exact) : (index) -> ()
  // MLIR 22 negates the dividend of a ceildiv, and so gets these wrong.
  // OUT-NEXT: -2305843009213693952, 0, -2305843009213693952
  // OUT-NEXT: -1844674407370955162, 2, -1844674407370955161
  // OUT-NEXT: -1317624576693539402, 6, -1317624576693539401
  %least = arith.constant -9223372036854775808 : index
  call @divide(%least) : (index) -> ()
  // OUT-NEXT: 2305843009213693951, 3, 2305843009213693952
  // OUT-NEXT: 1844674407370955161, 2, 1844674407370955162
  // OUT-NEXT: 1317624576693539401, 0, 1317624576693539401
  %greatest = arith.constant 9223372036854775807 : index
  call @divide(%greatest) : (index) -> ()
  // OUT-NEXT: -1, 0, 1
  // OUT-NEXT: -11, -11, 3
  %three = arith.constant 3 : index
  call @digits(%negative, %three) : (index, index) -> ()
  return
}
