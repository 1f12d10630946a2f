// Both forms are printed as MLIR prints them, and read back.
// RUN: mlir-opt %s -o %t.custom
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff -B - %t.generic
// RUN: plumb opt %t.generic | diff -B - %t.custom

func.func @ops(%x: f32, %a: i32, %v: vector<4xf16>, %n: vector<4xi8>) {
  math.absf %x : f32
  math.acos %x : f32
  math.acosh %x : f32
  math.asin %x : f32
  math.asinh %x : f32
  math.atan %x : f32
  math.atanh %x : f32
  math.cbrt %x : f32
  math.ceil %x : f32
  math.cos %x : f32
  math.cosh %x : f32
  math.erf %x : f32
  math.erfc %x : f32
  math.exp %x : f32
  math.exp2 %x : f32
  math.expm1 %x : f32
  math.floor %x : f32
  math.log %x : f32
  math.log10 %x : f32
  math.log1p %x : f32
  math.log2 %x : f32
  math.round %x : f32
  math.roundeven %x : f32
  math.rsqrt %x : f32
  math.sin %x : f32
  math.sincos %x : f32
  math.sinh %x : f32
  math.sqrt %x : f32
  math.tan %x : f32
  math.tanh %x : f32
  math.trunc %x : f32
  math.isfinite %x : f32
  math.isinf %x : f32
  math.isnan %x : f32
  math.isnormal %x : f32
  math.atan2 %v, %v fastmath<afn> : vector<4xf16>
  math.powf %v, %v fastmath<afn> : vector<4xf16>
  math.copysign %v, %v fastmath<afn> : vector<4xf16>
  math.absi %a : i32
  math.ctlz %a : i32
  math.cttz %a : i32
  math.ctpop %a : i32
  math.ipowi %n, %n : vector<4xi8>
  math.fpowi %v, %n fastmath<fast> : vector<4xf16>, vector<4xi8>
  math.fma %x, %x, %x : f32
  math.clampf %x to [%x, %x] fastmath<nnan> : f32
  math.isnan %v {fastmath = #arith.fastmath<ninf>} : vector<4xf16>
  return
}
