// A kernel may have the name of a C library function that LLVM would call.
// RUN: plumb run %s -O0 | FileCheck %s --match-full-lines
// RUN: plumb run %s -O2 | FileCheck %s --match-full-lines
// RUN: plumb run %s -O2 --fast-math | FileCheck %s --match-full-lines

func.func @fmod(%x: f64, %y: f64) -> f64 attributes {no_inline} {
  %rest = arith.remf %x, %y : f64
  %negated = arith.negf %rest : f64
  return %negated : f64
}

func.func @log2(%x: f64) -> f64 attributes {no_inline} {
  %log = math.log2 %x : f64
  %twice = arith.addf %log, %log : f64
  return %twice : f64
}

func.func @memset() {
  vector.print str "not libc's\n"
  return
}

func.func @clear(%m: memref<1000xf64>) attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to 1000 {
    affine.store %zero, %m[%i] : memref<1000xf64>
  }
  return
}

// CHECK:      -2
// CHECK-NEXT: 6
// CHECK-NEXT: 0
func.func @main() {
  %three = arith.constant 3.0 : f64
  %eight = arith.constant 8.0 : f64
  %0 = call @fmod(%eight, %three) : (f64, f64) -> f64
  vector.print %0 : f64
  %1 = call @log2(%eight) : (f64) -> f64
  vector.print %1 : f64
  %m = memref.alloca() : memref<1000xf64>
  affine.store %three, %m[5] : memref<1000xf64>
  call @clear(%m) : (memref<1000xf64>) -> ()
  %2 = affine.load %m[5] : memref<1000xf64>
  vector.print %2 : f64
  return
}
