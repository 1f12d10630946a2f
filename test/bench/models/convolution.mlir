// A residual block on a 56x56 image with 64 channels: two padded 3x3 convolutions, each with a scale
// and a shift for each channel, then the input added, ReLU, and 2x2 max pooling.
// inputs: uniform:-1:1 uniform:-0.1:0.1 uniform uniform:-1:1 uniform:-0.1:0.1 uniform uniform:-1:1
#all = affine_map<(n, h, w, c) -> (n, h, w, c)>
#channel = affine_map<(n, h, w, c) -> (c)>
#normalize = {indexing_maps = [#all, #channel, #channel, #all],
              iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#each = {indexing_maps = [#all, #all],
         iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
!image = tensor<1x56x56x64xf32>
!padded = tensor<1x58x58x64xf32>
!pooled = tensor<1x28x28x64xf32>
!filter = tensor<3x3x64x64xf32>
!channels = tensor<64xf32>

func.func @kernel(%x: tensor<1x56x56x64xf32>,
                  %w1: tensor<3x3x64x64xf32>, %scale1: tensor<64xf32>, %shift1: tensor<64xf32>,
                  %w2: tensor<3x3x64x64xf32>, %scale2: tensor<64xf32>, %shift2: tensor<64xf32>)
    -> tensor<1x28x28x64xf32> attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32

  %padded1 = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %empty1 = tensor.empty() : !image
  %zeros1 = linalg.fill ins(%zero : f32) outs(%empty1 : !image) -> !image
  %conv1 = linalg.conv_2d_nhwc_hwcf ins(%padded1, %w1 : !padded, !filter) outs(%zeros1 : !image) -> !image
  %normal1 = linalg.generic #normalize ins(%conv1, %scale1, %shift1 : !image, !channels, !channels) outs(%empty1 : !image) {
  ^bb0(%v: f32, %scale: f32, %shift: f32, %out: f32):
    %scaled = arith.mulf %v, %scale : f32
    %r = arith.addf %scaled, %shift : f32
    linalg.yield %r : f32
  } -> !image
  %layer1 = linalg.generic #each ins(%normal1 : !image) outs(%empty1 : !image) {
  ^bb0(%v: f32, %out: f32):
    %r = arith.maximumf %v, %zero : f32
    linalg.yield %r : f32
  } -> !image

  %padded2 = tensor.pad %layer1 low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %empty2 = tensor.empty() : !image
  %zeros2 = linalg.fill ins(%zero : f32) outs(%empty2 : !image) -> !image
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%padded2, %w2 : !padded, !filter) outs(%zeros2 : !image) -> !image
  %normal2 = linalg.generic #normalize ins(%conv2, %scale2, %shift2 : !image, !channels, !channels) outs(%empty2 : !image) {
  ^bb0(%v: f32, %scale: f32, %shift: f32, %out: f32):
    %scaled = arith.mulf %v, %scale : f32
    %r = arith.addf %scaled, %shift : f32
    linalg.yield %r : f32
  } -> !image
  %sum = linalg.add ins(%normal2, %x : !image, !image) outs(%empty2 : !image) -> !image
  %layer2 = linalg.generic #each ins(%sum : !image) outs(%empty2 : !image) {
  ^bb0(%v: f32, %out: f32):
    %r = arith.maximumf %v, %zero : f32
    linalg.yield %r : f32
  } -> !image

  %window = tensor.empty() : tensor<2x2xf32>
  %empty3 = tensor.empty() : !pooled
  %lows = linalg.fill ins(%least : f32) outs(%empty3 : !pooled) -> !pooled
  %pooled = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%layer2, %window : !image, tensor<2x2xf32>) outs(%lows : !pooled) -> !pooled
  return %pooled : !pooled
}
