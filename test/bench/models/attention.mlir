// Scaled dot-product attention: 8 heads of width 64 over 384 tokens. The softmax is spelt out, as
// MLIR has no pass that lowers linalg.softmax.
// inputs: uniform:-1:1 uniform:-1:1 uniform:-1:1
#all = affine_map<(h, i, j) -> (h, i, j)>
#row = affine_map<(h, i, j) -> (h, i)>
#each = {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel", "parallel"]}
#by_row = {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel", "parallel"]}
!heads = tensor<8x384x64xf32>
!turned = tensor<8x64x384xf32>
!scores = tensor<8x384x384xf32>
!rows = tensor<8x384xf32>

func.func @kernel(%q: tensor<8x384x64xf32>, %k: tensor<8x384x64xf32>, %v: tensor<8x384x64xf32>)
    -> tensor<8x384x64xf32> attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %scale = arith.constant 0.125 : f32

  %empty = tensor.empty() : !turned
  %keys = linalg.transpose ins(%k : !heads) outs(%empty : !turned) permutation = [0, 2, 1]
  %empty1 = tensor.empty() : !scores
  %zeros1 = linalg.fill ins(%zero : f32) outs(%empty1 : !scores) -> !scores
  %scores = linalg.batch_matmul ins(%q, %keys : !heads, !turned) outs(%zeros1 : !scores) -> !scores
  %scaled = linalg.generic #each ins(%scores : !scores) outs(%empty1 : !scores) {
  ^bb0(%s: f32, %out: f32):
    %r = arith.mulf %s, %scale : f32
    linalg.yield %r : f32
  } -> !scores

  %empty2 = tensor.empty() : !rows
  %zeros2 = linalg.fill ins(%zero : f32) outs(%empty2 : !rows) -> !rows
  %lows = linalg.fill ins(%least : f32) outs(%empty2 : !rows) -> !rows
  %peaks = linalg.reduce { arith.maximumf } ins(%scaled : !scores) outs(%lows : !rows) dimensions = [2]
  %shifted = linalg.generic #by_row ins(%scaled, %peaks : !scores, !rows) outs(%empty1 : !scores) {
  ^bb0(%s: f32, %peak: f32, %out: f32):
    %r = arith.subf %s, %peak : f32
    linalg.yield %r : f32
  } -> !scores
  %powers = linalg.exp ins(%shifted : !scores) outs(%empty1 : !scores) -> !scores
  %sums = linalg.reduce { arith.addf } ins(%powers : !scores) outs(%zeros2 : !rows) dimensions = [2]
  %weights = linalg.generic #by_row ins(%powers, %sums : !scores, !rows) outs(%empty1 : !scores) {
  ^bb0(%p: f32, %sum: f32, %out: f32):
    %r = arith.divf %p, %sum : f32
    linalg.yield %r : f32
  } -> !scores

  %empty3 = tensor.empty() : !heads
  %zeros3 = linalg.fill ins(%zero : f32) outs(%empty3 : !heads) -> !heads
  %mixed = linalg.batch_matmul ins(%weights, %v : !scores, !heads) outs(%zeros3 : !heads) -> !heads
  return %mixed : !heads
}
