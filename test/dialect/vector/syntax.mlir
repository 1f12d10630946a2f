// Plumb prints what MLIR does, in both forms.
// RUN: mlir-opt %s -o %t.custom
// RUN: plumb opt %s | diff -B - %t.custom
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff -B - %t.generic
// RUN: plumb opt %t.generic | diff -B - %t.custom

#dot = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"]}

func.func @values(%a: vector<2x2xf32>, %v: vector<2xf32>, %x: f32, %i: index, %k: vector<2xi1>) {
  %0 = vector.contract #dot %v, %v, %x {note} : vector<2xf32>, vector<2xf32> into f32
  %1 = vector.outerproduct %v, %v : vector<2xf32>, vector<2xf32>
  %2 = vector.outerproduct %v, %x, %v {kind = #vector.kind<mul>} : vector<2xf32>, f32
  %3 = vector.reduction <add>, %v, %x fastmath<reassoc> : vector<2xf32> into f32
  %4 = vector.multi_reduction <mul>, %a, %v [0] : vector<2x2xf32> to vector<2xf32>
  %5:2 = vector.scan <add>, %a, %v {inclusive = true, reduction_dim = 0} : vector<2x2xf32>, vector<2xf32>
  %6:2 = vector.to_elements %v : vector<2xf32>
  %7 = vector.from_elements %x : vector<f32>
  %8:2 = vector.deinterleave %v : vector<2xf32> -> vector<1xf32>
  %9 = vector.interleave %7, %7 : vector<f32> -> vector<2xf32>
  %10 = vector.extract %a[-1, %i] : f32 from vector<2x2xf32>
  %11 = vector.insert %x, %7[] : f32 into vector<f32>
  %12 = vector.shuffle %7, %7 [1, -1, 0] : vector<f32>, vector<f32>
  %13 = vector.bitcast %a : vector<2x2xf32> to vector<2x1xi64>
  %14 = vector.fma %a, %a, %a : vector<2x2xf32>
  %15 = vector.constant_mask [1, 2] : vector<2x2xi1>
  %16 = vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  %17 = vector.mask %k, %v { vector.yield %v : vector<2xf32> } {note} : vector<2xi1> -> vector<2xf32>
  vector.mask %k {} : vector<2xi1>
  return
}

func.func @scalable(%s: vector<[4]xf32>, %v: vector<2xf32>) {
  %0 = vector.vscale
  %1 = vector.step : vector<[4]xindex>
  %2 = vector.scalable.extract %s[2] : vector<2xf32> from vector<[4]xf32>
  %3 = vector.scalable.insert %v, %s[0] : vector<2xf32> into vector<[4]xf32>
  %4 = vector.outerproduct %v, %s : vector<2xf32>, vector<[4]xf32>
  %5 = vector.transpose %4, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  return
}

func.func @memory(%m: memref<4x8xf32>, %t: tensor<?x?xf32>, %i: index, %x: f32, %k: vector<2xi1>,
                  %v: vector<2xf32>, %o: vector<2xi32>) {
  %0 = vector.load %m[%i, %i] {alignment = 16, nontemporal = true} : memref<4x8xf32>, vector<2xf32>
  %1 = vector.transfer_read %t[%i, %i], %x, %k
      {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>}
      : tensor<?x?xf32>, vector<2x3xf32>
  %2 = vector.transfer_write %v, %t[%i, %i], %k : vector<2xf32>, tensor<?x?xf32>
  %3 = vector.gather %t[%i, %i] [%o], %k, %v
      : tensor<?x?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  %4 = vector.scatter %t[%i, %i] [%o], %k, %v
      : tensor<?x?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> -> tensor<?x?xf32>
  %5 = vector.type_cast %m : memref<4x8xf32> to memref<4xvector<8xf32>>
  return
}
