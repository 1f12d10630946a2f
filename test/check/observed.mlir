// Everything that a caller can observe is compared, and each witness replays.
// RUN: rm -rf %t && split-file %s "%t/it's"
// RUN: not plumb check "%t/it's/before.mlir" "%t/it's/wrong.mlir" --save %t | FileCheck %s
// RUN: %python %S/Inputs/replay.py %t %t
// RUN: plumb check "%t/it's/before.mlir" --lower-to-llvm --effort 0.1
// RUN: plumb check "%t/it's/before.mlir" --effort 0.1 --tool 'mlir-opt --convert-scf-to-cf \
// RUN:   --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts'

// CHECK:      @negate: differs: result 0 is 0 before and -0 after
// CHECK-NEXT:   argument 0: 0
// CHECK-NEXT:   before: plumb run '{{.*}}it'\''s/before.mlir' -e negate -O0 0
// CHECK:      @talk: differs: line 2 of the output is 'two' before and 'too' after
// CHECK:      @guarded: differs: the call returns before and fails an assertion after
// CHECK-NEXT:   argument 0: 1
// CHECK:      @count: differs: @counter at [1] is 8 before and 7 after
// CHECK:      @order: differs: line 1 of the calls and output is 'call @first()' before and 'call @log([0, 0])' after
// CHECK:      @reload: differs: result 0 is {{.*}} before and 0 after
// CHECK:      @shaped: differs: the shape of result 0 is 1 before and 2 after
// CHECK:      @large: differs: argument 0 at [0] is 0 before and 1 after (1 of 100 elements differs)
// CHECK-NEXT:   argument 0: 100 zeros, but [0] = 1
// CHECK-NEXT:   before: plumb run {{.*}} {{.*}}function7-arg0.npy

//--- before.mlir
memref.global "private" @counter : memref<2xi32> = dense<7>
func.func private @first()
func.func private @log(memref<2xi32>) attributes {llvm.emit_c_interface}

func.func @negate(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %negated = arith.subf %zero, %x : f32
  return %negated : f32
}

func.func @talk() {
  vector.print str "one\ntwo\n"
  return
}

func.func @guarded(%holds: i1) {
  cf.assert %holds, "it must hold"
  return
}

func.func @count() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %counter = memref.get_global @counter : memref<2xi32>
  %old = memref.load %counter[%c1] : memref<2xi32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %counter[%c1] : memref<2xi32>
  return
}

func.func @order(%a: memref<2xi32>) {
  call @first() : () -> ()
  call @log(%a) : (memref<2xi32>) -> ()
  return
}

func.func @reload(%a: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  call @log(%a) : (memref<2xi32>) -> ()
  %x = memref.load %a[%c0] : memref<2xi32>
  return %x : i32
}

func.func @shaped(%a: memref<2xi32>) -> memref<?xi32> {
  %c1 = arith.constant 1 : index
  %view = memref.reinterpret_cast %a to offset: [0], sizes: [%c1], strides: [1]
      : memref<2xi32> to memref<?xi32>
  return %view : memref<?xi32>
}

func.func @large(%a: memref<100xi32>) {
  %c0 = arith.constant 0 : index
  %c99 = arith.constant 99 : index
  %x = memref.load %a[%c99] : memref<100xi32>
  memref.store %x, %a[%c0] : memref<100xi32>
  return
}

//--- wrong.mlir
memref.global "private" @counter : memref<2xi32> = dense<7>
func.func private @first()
func.func private @log(memref<2xi32>) attributes {llvm.emit_c_interface}

func.func @negate(%x: f32) -> f32 {
  %negated = arith.negf %x : f32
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

func.func @count() {
  return
}

func.func @order(%a: memref<2xi32>) {
  call @log(%a) : (memref<2xi32>) -> ()
  call @first() : () -> ()
  return
}

func.func @reload(%a: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %x = memref.load %a[%c0] : memref<2xi32>
  call @log(%a) : (memref<2xi32>) -> ()
  return %x : i32
}

func.func @shaped(%a: memref<2xi32>) -> memref<?xi32> {
  %view = memref.cast %a : memref<2xi32> to memref<?xi32>
  return %view : memref<?xi32>
}

func.func @large(%a: memref<100xi32>) {
  return
}
