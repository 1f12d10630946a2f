// RUN: plumb opt %s --convert-arith-to-llvm --convert-index-to-llvm --convert-ub-to-llvm -o %t
// RUN: FileCheck %s --implicit-check-not=arith. --implicit-check-not=index. < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb opt %s --convert-index-to-llvm=index-bitwidth=32 | FileCheck %s --check-prefix=NARROW

// CHECK-LABEL: @flags
// CHECK-NEXT:    llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT:    llvm.ashr exact
// CHECK-NEXT:    llvm.trunc %{{.*}} overflow<nuw> : i32 to i8
// CHECK-NEXT:    llvm.fmul %arg1, %arg1 {fastmathFlags = #llvm.fastmath<nsz, reassoc>}
// CHECK-NEXT:    llvm.fcmp "ult" %{{.*}}, %arg1 {fastmathFlags = #llvm.fastmath<fast>}
func.func @flags(%a: i32, %x: f32) -> (i8, i1) {
  %sum = arith.addi %a, %a overflow<nsw, nuw> : i32
  %shifted = arith.shrsi %sum, %a exact : i32
  %low = arith.trunci %shifted overflow<nuw> : i32 to i8
  %square = arith.mulf %x, %x fastmath<reassoc,nsz> : f32
  %less = arith.cmpf ult, %square, %x fastmath<fast> : f32
  return %low, %less : i8, i1
}

// CHECK-LABEL: @rows
// CHECK:         llvm.mlir.constant(dense<1.000000e+00> : vector<2x3x4xf32>)
// CHECK-COUNT-6: llvm.fadd %{{.*}} : vector<4xf32>
// CHECK:         llvm.select %arg1, %{{.*}} : i1, !llvm.array<2 x array<3 x vector<4xf32>>>
func.func @rows(%v: vector<2x3x4xf32>, %c: i1) -> vector<2x3x4xf32> {
  %ones = arith.constant dense<1.0> : vector<2x3x4xf32>
  %sum = arith.addf %v, %ones : vector<2x3x4xf32>
  %r = arith.select %c, %sum, %v : vector<2x3x4xf32>
  return %r : vector<2x3x4xf32>
}

// CHECK-LABEL: @other_vectors
// CHECK:         llvm.sext %{{.*}} : vector<1xi8> to vector<1xi64>
// CHECK:         llvm.udiv %arg1, %arg1 : vector<[4]xi32>
func.func @other_vectors(%a: vector<i8>, %s: vector<[4]xi32>) -> (vector<index>, vector<[4]xi32>) {
  %i = arith.index_cast %a : vector<i8> to vector<index>
  %q = arith.ceildivui %s, %s : vector<[4]xi32>
  return %i, %q : vector<index>, vector<[4]xi32>
}

// CHECK-LABEL: @small_float
// CHECK-NEXT:    llvm.mlir.constant(56 : i8) : i8
func.func @small_float() -> f8E4M3FN {
  %one = arith.constant 1.0 : f8E4M3FN
  return %one : f8E4M3FN
}

// CHECK-LABEL:  @width
// CHECK:          llvm.mlir.constant(64 : {{.*}}) : i64
// NARROW-LABEL: @width
// NARROW:         llvm.mlir.constant(32 : {{.*}}) : i32
// NARROW:         llvm.trunc %arg0 : i64 to i32
// NARROW:         llvm.sdiv %{{.*}} : i32
func.func @width(%n: i64) -> index {
  %bits = index.sizeof
  %i = index.casts %n : i64 to index
  %q = index.floordivs %i, %bits
  return %q : index
}

// CHECK-LABEL: @undefined
// CHECK:         llvm.mlir.poison : f32
// CHECK:         llvm.unreachable
func.func @undefined(%m: memref<f32>) {
  %p = ub.poison : f32
  memref.store %p, %m[] : memref<f32>
  ub.unreachable
}
