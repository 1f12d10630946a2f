// RUN: plumb opt %s --canonicalize -o %t
// RUN: FileCheck %s < %t
// RUN: plumb run %s --entry-point-result=i32 | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run %t --entry-point-result=i32 | FileCheck %s --check-prefix=OUT --match-full-lines

!inner = !llvm.array<2 x i32>
!outer = !llvm.struct<(i32, !inner)>

// CHECK-LABEL: @through_insertions(
// CHECK-NEXT:    llvm.return %arg1
llvm.func @through_insertions(%a: i32, %b: i32) -> i32 {
  %0 = llvm.mlir.poison : !inner
  %1 = llvm.insertvalue %b, %0[1] : !inner
  %2 = llvm.mlir.poison : !outer
  %3 = llvm.insertvalue %1, %2[1] : !outer
  %4 = llvm.insertvalue %a, %3[1, 0] : !outer
  %5 = llvm.extractvalue %4[1, 1] : !outer
  llvm.return %5 : i32
}

// CHECK-LABEL: @partly_overwritten(
// CHECK:         llvm.extractvalue %{{.*}}[1]
llvm.func @partly_overwritten(%whole: !inner, %a: i32) -> !inner {
  %0 = llvm.mlir.poison : !outer
  %1 = llvm.insertvalue %whole, %0[1] : !outer
  %2 = llvm.insertvalue %a, %1[1, 0] : !outer
  %3 = llvm.extractvalue %2[1] : !outer
  llvm.return %3 : !inner
}

// CHECK-LABEL: @undone(
// CHECK-NEXT:    llvm.store %arg0, %arg1
llvm.func @undone(%a: i32, %p: !llvm.ptr) {
  %0 = llvm.sext %a : i32 to i64
  %1 = llvm.trunc %0 : i64 to i32
  %2 = llvm.bitcast %1 : i32 to f32
  %3 = llvm.bitcast %2 : f32 to i32
  %4 = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, !outer
  llvm.store %3, %4 : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @bits_lost(
// CHECK-NEXT:    llvm.trunc
// CHECK-NEXT:    llvm.sext
llvm.func @bits_lost(%a: i32) -> i32 {
  %0 = llvm.trunc %a : i32 to i8
  %1 = llvm.sext %0 : i8 to i32
  llvm.return %1 : i32
}

// OUT: 7
llvm.func @main() -> i32 {
  %a = llvm.mlir.constant(1 : i32) : i32
  %b = llvm.mlir.constant(263 : i32) : i32
  %0 = llvm.call @through_insertions(%a, %b) : (i32, i32) -> i32
  %1 = llvm.call @bits_lost(%0) : (i32) -> i32
  llvm.return %1 : i32
}
