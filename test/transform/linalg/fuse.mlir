// RUN: plumb opt %s --convert-elementwise-to-linalg --linalg-fuse-elementwise-ops --remarks -o %t \
// RUN:   2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.2

!wide = tensor<2x3xi32>
!tall = tensor<3x2xi32>
!square = tensor<2x2xi32>
!any = tensor<?xi32>
#turned = affine_map<(i, j) -> (j, i)>

// CHECK-LABEL: @chain(
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg2, %arg0, %arg1 :
// CHECK:           arith.constant 7
// CHECK-NEXT:      arith.muli
// CHECK-NEXT:      arith.subi
// CHECK-NEXT:      arith.muli
// CHECK-NEXT:      arith.select
// CHECK-NOT:     linalg.generic
func.func @chain(%a: tensor<5xi32>, %b: tensor<5xi32>, %c: i1) -> tensor<5xi32> {
  %seven = arith.constant dense<7> : tensor<5xi32>
  %0 = arith.muli %a, %seven : tensor<5xi32>
  %1 = arith.subi %0, %b : tensor<5xi32>
  %2 = arith.muli %1, %1 : tensor<5xi32>
  %3 = arith.select %c, %2, %a : tensor<5xi32>
  return %3 : tensor<5xi32>
}

// The producer writes through a transpose, and uses its indices and its init.
// CHECK-LABEL: @indexed(
// CHECK-NEXT:    linalg.generic {{.*}}"reduction"]} ins(%arg0 :
// CHECK-NOT:     linalg.generic
// CHECK-NOT:     linalg.reduce
func.func @indexed(%a: !tall, %sums: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.generic {indexing_maps = [#turned], iterator_types = ["parallel", "parallel"]}
      outs(%a : !tall) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %number = arith.index_cast %i : index to i32
    %new = arith.muli %old, %number : i32
    linalg.yield %new : i32
  } -> !tall
  %1 = linalg.reduce { arith.addi } ins(%0 : !tall) outs(%sums : tensor<3xi32>) dimensions = [1]
  return %1 : tensor<3xi32>
}

// A transpose costs nothing to repeat, but a product does.
// CHECK-LABEL: @into_matmul(
// CHECK-NEXT:    %[[SQUARES:.*]] = linalg.mul
// CHECK-NEXT:    linalg.generic {{.*}} ins(%[[SQUARES]], %arg0 :
// WHY: input 0 is not fused: each element would be computed many times
func.func @into_matmul(%a: !wide, %b: !tall, %c: !square) -> !square {
  %0 = linalg.mul ins(%a, %a : !wide, !wide) outs(%a : !wide) -> !wide
  %1 = linalg.transpose ins(%a : !wide) outs(%b : !tall) permutation = [1, 0]
  %2 = linalg.matmul ins(%0, %1 : !wide, !tall) outs(%c : !square) -> !square
  return %2 : !square
}

// CHECK-LABEL: @dynamic(
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg2, %arg0, %arg1 :
// CHECK-NOT:     linalg.{{add|fill|sub}}
func.func @dynamic(%a: !any, %b: !any, %x: i32) -> !any {
  %0 = linalg.fill ins(%x : i32) outs(%a : !any) -> !any
  %1 = linalg.add ins(%0, %a : !any, !any) outs(%b : !any) -> !any
  %2 = linalg.sub ins(%1, %b : !any, !any) outs(%a : !any) -> !any
  return %2 : !any
}

// CHECK-LABEL: @shared_fill(
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    linalg.fill
// CHECK-NEXT:    linalg.matmul
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    linalg.fill
// CHECK-NEXT:    linalg.matmul
// WHY: input 0 is not fused: its producer is not elementwise
func.func @shared_fill(%a: !square, %x: i32) -> !square {
  %empty = tensor.empty() : !square
  %start = linalg.fill ins(%x : i32) outs(%empty : !square) -> !square
  %0 = linalg.matmul ins(%a, %a : !square, !square) outs(%start : !square) -> !square
  %1 = linalg.matmul ins(%0, %a : !square, !square) outs(%start : !square) -> !square
  return %1 : !square
}

// CHECK-LABEL: @two_uses(
// CHECK-NEXT:    linalg.mul
// CHECK-NEXT:    linalg.add
// WHY: its producer has another use
func.func @two_uses(%a: !wide) -> (!wide, !wide) {
  %0 = linalg.mul ins(%a, %a : !wide, !wide) outs(%a : !wide) -> !wide
  %1 = linalg.add ins(%0, %a : !wide, !wide) outs(%a : !wide) -> !wide
  return %0, %1 : !wide, !wide
}

// The producer must read before the store.
// CHECK-LABEL: @effects(
// CHECK:         memref.store
// CHECK-NEXT:    linalg.add
// WHY: its producer has effects
func.func @effects(%a: !wide, %cell: memref<i32>, %x: i32) -> !wide {
  %0 = linalg.map outs(%a : !wide) (%old: i32) {
    %now = memref.load %cell[] : memref<i32>
    linalg.yield %now : i32
  }
  memref.store %x, %cell[] : memref<i32>
  %1 = linalg.add ins(%0, %a : !wide, !wide) outs(%a : !wide) -> !wide
  return %1 : !wide
}

// CHECK-LABEL: @only_size(
// CHECK-NEXT:    linalg.fill
// CHECK-NEXT:    linalg.reduce
// WHY: it gives the size of a loop
func.func @only_size(%a: !any, %x: i32, %sum: tensor<i32>) -> tensor<i32> {
  %0 = linalg.fill ins(%x : i32) outs(%a : !any) -> !any
  %1 = linalg.reduce { arith.addi } ins(%0 : !any) outs(%sum : tensor<i32>) dimensions = [0]
  return %1 : tensor<i32>
}

// The window is longer than the loop, which `(i) -> (i)` on it would deny.
// CHECK-LABEL: @first_column(
// CHECK-COUNT-2: linalg.generic
// WHY: an operand could seem to have the size of a loop
func.func @first_column(%window: !any, %rows: tensor<?x2xi32>, %out: !any) -> !any {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%window : !any) outs(%rows : tensor<?x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<?x2xi32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, 0)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%0 : tensor<?x2xi32>) outs(%out : !any) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> !any
  return %1 : !any
}
