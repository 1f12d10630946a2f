// With --veclib=libmvec, ops on vectors of any length call it a register at a time.
// RUN: plumb build %s --veclib=libmvec --target=x86_64 --cpu=haswell -o - --emit=s | FileCheck %s
// RUN: plumb run %s -e powers --veclib=libmvec '[0,1,2,3,4,5,6,7,8,9,10]' | FileCheck %s --check-prefix=OUT
// RUN: plumb run %s -e powers '[0,1,2,3,4,5,6,7,8,9,10]' | FileCheck %s --check-prefix=OUT

// CHECK-LABEL:   powers:
// CHECK-COUNT-3:   _ZGVdN4vv_pow
// OUT: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]
func.func @powers(%x: vector<11xf64>) -> vector<11xi32> {
  %two = arith.constant dense<2.0> : vector<11xf64>
  %power = math.powf %two, %x : vector<11xf64>
  %rounded = math.roundeven %power : vector<11xf64>
  %whole = arith.fptosi %rounded : vector<11xf64> to vector<11xi32>
  return %whole : vector<11xi32>
}

// CHECK-LABEL: short:
// CHECK:         _ZGVbN4v_sinf
func.func @short(%x: vector<3xf32>) -> vector<3xf32> {
  %y = math.sin %x : vector<3xf32>
  return %y : vector<3xf32>
}
