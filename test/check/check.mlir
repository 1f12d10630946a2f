// RUN: split-file %s %t
// DEFINE: %{status} = ; echo "status $?") 2>&1 | FileCheck %s --check-prefix

// RUN: (set +e; plumb check %t/before.mlir --canonicalize --cse %{status}=EQUAL
// RUN: (set +e; plumb check %t/before.mlir --lower-to-llvm -O2 %{status}=EQUAL
// EQUAL:      @shift: equal on 8 inputs
// EQUAL-NEXT: @negate: equal on 8 inputs
// EQUAL-NEXT: @talk: equal on 1 input
// EQUAL-NEXT: @guarded: equal on {{[1-7]}} input{{.*}} more could not be compared
// EQUAL-NEXT: status 0

// RUN: (set +e; plumb check %t/before.mlir - < %t/wrong.mlir %{status}=WRONG
// WRONG:      @shift: differs: argument 0 at [2] is [[OLD:-?[0-9]+]] before and {{.*}} after (1 of 3 elements differ)
// WRONG-NEXT:   argument 0: [{{.*}}, [[OLD]], {{.*}}]
// WRONG-NEXT:   plumb run makes the same arguments with --seed 0 --size 3
// WRONG-NEXT: @negate: differs: result 0 is 0 before and -0 after
// WRONG:      @talk: differs: printed line 2 is 'two' before and 'too' after
// WRONG-NEXT: @guarded: differs: after the rewrite, it failed an assertion
// WRONG:      status 1

// RUN: (set +e; plumb check %t/before.mlir %t/other.mlir %{status}=OTHER
// OTHER: @shift: inconclusive: it is gone after the rewrite
// OTHER: @negate: inconclusive: after the rewrite, its type is (f64) -> f64
// OTHER: status 3
// RUN: (set +e; plumb check %t/other.mlir %t/other.mlir -e endless --timeout 0.05 %{status}=ENDLESS
// ENDLESS:      @endless: inconclusive: before the rewrite, it did not finish within 0.05 s
// ENDLESS-NEXT: status 3
// RUN: (set +e; plumb check %t/before.mlir %t/before.mlir -e absent %{status}=NONE
// NONE:      inconclusive: the programs have no function @absent in common
// NONE-NEXT: status 3

// RUN: (set +e; plumb check %t/before.mlir %{status}=ERROR
// RUN: (set +e; plumb check %t/before.mlir %t/absent.mlir %{status}=ERROR
// RUN: (set +e; plumb check %t/before.mlir --no-such-pass %{status}=ERROR
// ERROR: error:
// ERROR: status 2

//--- before.mlir
func.func @shift(%a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  affine.for %i = 1 to %n {
    %x = affine.load %a[%n - %i - 1] : memref<?xi32>
    affine.store %x, %a[%n - %i] : memref<?xi32>
  }
  return
}

func.func @negate(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %nothing = arith.subf %x, %x : f32
  %negated = arith.subf %zero, %nothing : f32
  return %negated : f32
}

func.func private @printMemrefI32(memref<*xi32>)

func.func @talk() {
  vector.print str "one\ntwo\n"
  %room = memref.alloc() : memref<0xi32>
  %any = memref.cast %room : memref<0xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @guarded(%holds: i1) {
  cf.assert %holds, "it must hold"
  return
}

//--- wrong.mlir
func.func @shift(%a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  affine.for %i = 1 to %n {
    %x = affine.load %a[%i - 1] : memref<?xi32>
    affine.store %x, %a[%i] : memref<?xi32>
  }
  return
}

func.func @negate(%x: f32) -> f32 {
  %nothing = arith.subf %x, %x : f32
  %negated = arith.negf %nothing : f32
  return %negated : f32
}

func.func @talk() {
  vector.print str "one\ntoo\n"
  return
}

func.func @guarded(%holds: i1) {
  %false = arith.constant false
  cf.assert %false, "it must hold"
  return
}

//--- other.mlir
func.func @negate(%x: f64) -> f64 {
  return %x : f64
}

func.func @endless() {
  cf.br ^again
^again:
  cf.br ^again
}
