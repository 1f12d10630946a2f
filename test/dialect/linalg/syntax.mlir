// Every form prints as in mlir-opt, and each tool reads the other's generic form.
// RUN: mlir-opt %s -o %t
// RUN: plumb opt %s | diff - %t
// RUN: plumb opt %s --mlir-print-op-generic | mlir-opt | diff - %t
// RUN: mlir-opt %s --mlir-print-op-generic | plumb opt | diff - %t

#a = affine_map<(i, j, k)->(k, i)>
#b = affine_map<(i, j, k)->(k, j)>
#c = affine_map<(i, j, k)->(i, j)>
#id = affine_map<(i, j)->(i, j)>
#t = affine_map<(i, j)->(j, i)>
!square = tensor<4x4xf32>

func.func @forms(%a: !square, %m: memref<4x4xf32>, %v: tensor<4xf32>, %s: f32, %i: tensor<1x4x4x1xf32>, %k: tensor<1x1x1x1xf32>, %p: tensor<2x2x2x2xf32>, %b: tensor<2x2x2xf32>, %mv: memref<4xf32>, %u: tensor<2x2xf32>) {
  %0 = linalg.matmul ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %1 = linalg.matmul indexing_maps=[#a, #b, #c] {cast=#linalg.type_fn<cast_signed>, z} ins(%a, %a : !square, !square)
      outs(%a : !square) -> !square
  %2 = linalg.contract indexing_maps=[#a, #b, #c] {z} ins(%a, %a : !square, !square)
      outs(%a : !square) -> !square
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : !square)
      outs(%a : !square) -> !square
  %4 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps=[#t, #id] {z} ins(%a : !square)
      outs(%a : !square) -> !square
  %5 = linalg.map {arith.addf {fastmath=#arith.fastmath<fast>}} ins(%a, %a : !square, !square)
      outs(%a : !square) {z}
  %55 = linalg.map {math.exp} ins(%a : !square) outs(%a : !square)
  %6 = linalg.map outs(%a : !square) {z} (%x : f32) { linalg.yield %s : f32 }
  %7 = linalg.reduce {arith.addf} ins(%a : !square) outs(%v : tensor<4xf32>) dimensions=[1] {z}
  %8 = linalg.reduce ins(%a : !square)
      outs(%v : tensor<4xf32>) dimensions=[1] (%x : f32, %y : f32) { %z = arith.addf %x, %y : f32
  linalg.yield %z {q} : f32 }
  %9 = linalg.transpose ins(%a : !square) outs(%a : !square) permutation=[1, 0] {z}
  linalg.broadcast ins(%mv : memref<4xf32>) outs(%m : memref<4x4xf32>) dimensions=[1]
  %10 = linalg.conv_2d_nhwc_hwcf {strides=dense<1>:vector<2xi64>} ins(%i, %k : tensor<1x4x4x1xf32>, tensor<1x1x1x1xf32>)
      outs(%i : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  %11 = linalg.copy ins(%a : !square) outs(%a : !square) -> !square
  linalg.fill <{operandSegmentSizes=array<i32:1, 1>}> ins(%s : f32) outs(%m : memref<4x4xf32>)
  %12:2 = linalg.generic {doc="x", indexing_maps=[#id, #id, #id], iterator_types=["parallel", "parallel"], y} ins(%a : !square)
      outs(%a, %a : !square, !square) attrs={z} { ^bb0(%x:f32, %y:f32, %z:f32): linalg.yield %x, %x:f32, f32 } -> (!square, !square)
  %13 = linalg.pack %a outer_dims_perm=[] inner_dims_pos=[0, 1] inner_tiles=[2, 2] into %p : !square -> tensor<2x2x2x2xf32>
  %14 = linalg.softmax {z} dimension(1) ins(%a : !square) outs(%a : !square) -> !square
  %15 = linalg.batch_matmul ins(%b, %b : tensor<2x2x2xf32>, tensor<2x2x2xf32>)
      outs(%b : tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  %16 = linalg.batch_reduce_matmul indexing_maps=[affine_map<(b, m, n, k)->(b, k, m)>, affine_map<(b, m, n, k)->(b, k, n)>, affine_map<(b, m, n, k)->(m, n)>] ins(%b, %b : tensor<2x2x2xf32>, tensor<2x2x2xf32>)
      outs(%u : tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

#traits = {indexing_maps = [#id], iterator_types = ["parallel", "parallel"],
           library_call = "call"}

func.func @more(%a: tensor<5x?xi32>, %n: index, %pad: i32, %p: tensor<?x3x2x?xi32>,
                %m: memref<4x4xindex>, %i: tensor<4xi32>, %f: memref<4x4xf32>, %d: f64,
                %w: tensor<2x3x3x5xf32>, %x: tensor<4x4x5x2xf32>) {
  %0 = linalg.pack %a padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
      inner_tiles = [2, %n] into %p {z} : tensor<5x?xi32> -> tensor<?x3x2x?xi32>
  %1 = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %n]
      into %a : tensor<?x3x2x?xi32> -> tensor<5x?xi32>
  linalg.generic #traits outs(%m : memref<4x4xindex>) {
  ^bb0(%old: index):
    %j = linalg.index 1 : index
    linalg.yield %j : index
  }
  %2 = linalg.map { arith.addi } ins(%i, %i : tensor<4xi32>, tensor<4xi32>)
      outs(%i : tensor<4xi32>)
  linalg.softmax dimension(0) ins(%f : memref<4x4xf32>) outs(%f : memref<4x4xf32>)
  linalg.fill_rng_2d ins(%d, %d, %pad : f64, f64, i32) outs(%f : memref<4x4xf32>)
  %3 = linalg.winograd_filter_transform fmr(F_2_3) ins(%w : tensor<2x3x3x5xf32>)
      outs(%x : tensor<4x4x5x2xf32>) -> tensor<4x4x5x2xf32>
  return
}
