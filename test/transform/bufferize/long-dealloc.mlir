// A dealloc of many buffers searches them in loops, frees each at most once, and leaks none.
// RUN: plumb opt %s --convert-bufferization-to-memref | FileCheck %s --check-prefix=IR
// RUN: plumb run %s -e main -O0 --sanitize 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}

// IR:     memref.alloca() : memref<18xindex>
// IR:     scf.for
// IR:     vector.print
// IR-NOT: scf.for
!m = memref<i8>
func.func @main() {
  %yes = arith.constant true
  %no = arith.constant false
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %c = memref.alloc() : !m
  %owns_b, %owns_c = bufferization.dealloc (
      %a, %a, %a, %a, %a, %a, %b, %b, %b, %b, %b, %b, %c, %c, %c, %c, %c, %c :
      !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m) if (
      %no, %no, %no, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %no, %no, %no, %no,
      %no, %no)
      retain (%b, %c : !m, !m)
  // CHECK: 1
  // CHECK: 0
  vector.print %owns_b : i1
  vector.print %owns_c : i1
  bufferization.dealloc (%b, %c : !m, !m) if (%owns_b, %yes)
  return
}
