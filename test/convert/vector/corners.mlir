// RUN: plumb run -O0 %s | FileCheck %s --match-full-lines
// RUN: plumb run -O2 %s | FileCheck %s --match-full-lines
// RUN: plumb run -O0 --sanitize %s | FileCheck %s --match-full-lines

memref.global "private" @unset : memref<2xvector<2xf32>>

// Lanes that LLVM would pack are elements of their own in a memref.
func.func @narrow_lanes() {
  %c1 = arith.constant 1 : index
  %flags = memref.alloca() : memref<3xi1>
  %set = arith.constant dense<[false, true, false]> : vector<3xi1>
  affine.vector_store %set, %flags[0] : memref<3xi1>, vector<3xi1>
  // CHECK: 1
  %flag = memref.load %flags[%c1] : memref<3xi1>
  vector.print %flag : i1
  // CHECK-NEXT: ( 1, 0, 1 )
  %true = arith.constant true
  %tail = vector.transfer_read %flags[%c1], %true : memref<3xi1>, vector<3xi1>
  vector.print %tail : vector<3xi1>
  // CHECK-NEXT: ( -2, 3 )
  %odd = memref.alloca() : memref<3xi24>
  %numbers = arith.constant dense<[1, -2, 3]> : vector<3xi24>
  affine.vector_store %numbers, %odd[0] : memref<3xi24>, vector<3xi24>
  %rest = affine.vector_load %odd[1] : memref<3xi24>, vector<2xi24>
  vector.print %rest : vector<2xi24>
  return
}

func.func @masks() {
  %c0 = arith.constant 0 : index
  // CHECK-NEXT: ( 1, 1, 1 )
  %huge = arith.constant 4294967297 : index
  %all = vector.create_mask %huge : vector<3xi1>
  vector.print %all : vector<3xi1>
  // Masked lanes pass through, and those outside are padded.
  // CHECK-NEXT: ( 7, 2, 9, 7 )
  %m = memref.alloca() : memref<2xf32>
  %v = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
  vector.store %v, %m[%c0] : memref<2xf32>, vector<2xf32>
  %k = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  %sevens = arith.constant dense<7.0> : vector<4xf32>
  %nine = arith.constant 9.0 : f32
  %read = vector.mask %k, %sevens {
    vector.transfer_read %m[%c0], %nine : memref<2xf32>, vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  vector.print %read : vector<4xf32>
  return
}

func.func @vector_elements() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.get_global @unset : memref<2xvector<2xf32>>
  %three = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : vector<3x2xf32>
  vector.transfer_write %three, %m[%c0] : vector<3x2xf32>, memref<2xvector<2xf32>>
  // CHECK-NEXT: ( ( 3, 4 ), ( 0, 0 ) )
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %two = vector.transfer_read %m[%c1], %zeros : memref<2xvector<2xf32>>, vector<2x2xf32>
  vector.print %two : vector<2x2xf32>
  // CHECK-NEXT: ( ( 3, 4 ), ( 0, 0 ) )
  %flat = memref.alloc() : memref<2x2xf32>
  vector.store %two, %flat[%c0, %c0] : memref<2x2xf32>, vector<2x2xf32>
  %view = vector.type_cast %flat : memref<2x2xf32> to memref<vector<2x2xf32>>
  %whole = memref.load %view[] : memref<vector<2x2xf32>>
  vector.print %whole : vector<2x2xf32>
  memref.dealloc %flat : memref<2x2xf32>
  return
}

#dot = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"]}

func.func @rounding() {
  // In order, each 1 is lost.
  // CHECK-NEXT: 0
  %terms = arith.constant dense<[1.0e8, 1.0, 1.0, -1.0e8]> : vector<4xf32>
  %sum = vector.reduction <add>, %terms : vector<4xf32> into f32
  vector.print %sum : f32
  // CHECK-NEXT: 2048
  %halves = arith.constant dense<[2048.0, 1.0, 1.0]> : vector<3xf16>
  %half = vector.reduction <add>, %halves : vector<3xf16> into f16
  vector.print %half : f16
  // 4097 * 4097 rounds to 16785408 unless it is fused.
  // CHECK-NEXT: ( ( 1 ) )
  %x = arith.constant dense<4097.0> : vector<1xf32>
  %acc = arith.constant dense<-16785408.0> : vector<1x1xf32>
  %fused = vector.outerproduct %x, %x, %acc : vector<1xf32>, vector<1xf32>
  vector.print %fused : vector<1x1xf32>
  // CHECK-NEXT: 0
  %start = arith.constant -16785408.0 : f32
  %plain = vector.contract #dot %x, %x, %start : vector<1xf32>, vector<1xf32> into f32
  vector.print %plain : f32
  // CHECK-NEXT: 20000
  %bytes = arith.constant dense<[-100, 100]> : vector<2xi8>
  %zero = arith.constant 0 : i32
  %wide = vector.contract #dot %bytes, %bytes, %zero : vector<2xi8>, vector<2xi8> into i32
  vector.print %wide : i32
  // CHECK-NEXT: ( 25756 )
  %pair = vector.bitcast %bytes : vector<2xi8> to vector<1xi16>
  vector.print %pair : vector<1xi16>
  return
}

// A lane that is masked off adds nothing, not even +0.
func.func @masked_zero() {
  %zero = arith.constant -0.0 : f32
  %row = arith.constant dense<[-0.0, 1.0]> : vector<2xf32>
  %first = vector.constant_mask [1] : vector<2xi1>
  // CHECK-NEXT: -0
  %sum = vector.mask %first {
    vector.reduction <add>, %row, %zero : vector<2xf32> into f32
  } : vector<2xi1> -> f32
  vector.print %sum : f32
  return
}

func.func @main() {
  call @narrow_lanes() : () -> ()
  call @masks() : () -> ()
  call @vector_elements() : () -> ()
  call @rounding() : () -> ()
  call @masked_zero() : () -> ()
  return
}
