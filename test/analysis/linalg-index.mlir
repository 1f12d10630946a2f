// RUN: plumb opt %s --affine-parallelize -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check -O0 --effort 0.1 %s %t

// A linalg.index has no operands, and yet two runs may see different values.
// CHECK-LABEL: @shift
// CHECK-NOT:   affine.parallel
func.func @shift(%a: memref<12xi32>) {
  affine.for %i = 0 to 4 {
    %t = memref.alloca() : memref<8xi32>
    linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["reduction"]}
        outs(%t : memref<8xi32>) {
    ^bb0(%old: i32):
      %k = linalg.index 0 : index
      %at = arith.addi %i, %k : index
      %n = arith.index_cast %i : index to i32
      memref.store %n, %a[%at] : memref<12xi32>
      linalg.yield %n : i32
    }
  }
  return
}
