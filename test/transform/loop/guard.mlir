// RUN: plumb opt %s --affine-parallelize --affine-loop-unroll-jam --affine-parallelize --remarks -o %t 2> %t.remarks
// RUN: mlir-opt %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %s -p 'builtin.module(func.func(affine-parallelize))' | FileCheck %s --check-prefix=NESTED
// RUN: plumb opt %s --affine-parallelize --assume-no-overlap | FileCheck %s --check-prefix=PROMISED
// RUN: plumb opt %s --guard-overlap | FileCheck %s --check-prefix=LLVM
// RUN: plumb run -O0 %s -e main > %t.expected
// RUN: plumb opt %s --affine-loop-interchange=permutation=1,0 -o %t.swapped
// RUN: FileCheck %s --check-prefix=SWAPPED < %t.swapped
// RUN: plumb run -O0 %t.swapped -e main | diff - %t.expected
// RUN: plumb run -O2 %s -e main | diff - %t.expected

// PROMISED-NOT: _apart

memref.global @table : memref<4xi32> = dense<1>
func.func private @opaque()

// The two inputs are not compared with each other.
// CHECK-LABEL: func.func @add({{.*}}plumb.guarded
// CHECK-COUNT-4: arith.cmpi ule
// CHECK-NOT:     arith.cmpi
// CHECK:         cf.cond_br
// CHECK:         call @add_apart(
// CHECK-NOT:     affine.parallel
// CHECK:       func.func private @add_apart({{.*}}llvm.noalias{{.*}}llvm.noalias{{.*}}llvm.noalias
// CHECK-NOT:     cf.cond_br
// CHECK:         affine.parallel
// NESTED: func.func private @add_apart
// LLVM-NOT: @add_apart
func.func @add(%a: memref<?xi32>, %b: memref<?xi32>, %c: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xi32>
    %y = affine.load %b[%i] : memref<?xi32>
    %z = arith.addi %x, %y : i32
    affine.store %z, %c[%i] : memref<?xi32>
  }
  return
}

// `llvm.noalias` also promises that an argument is not the global.
// CHECK-LABEL: func.func @with_global(
// CHECK:         memref.get_global @table
// CHECK:         cf.cond_br
func.func @with_global(%a: memref<4xi32>, %b: memref<4xi32>) -> i32 {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i] : memref<4xi32>
    affine.store %x, %b[%i] : memref<4xi32>
  }
  %table = memref.get_global @table : memref<4xi32>
  %r = affine.load %table[0] : memref<4xi32>
  return %r : i32
}

// CHECK-LABEL: func.func private @unknown_memory(
// CHECK-NOT:     {{cf.cond_br|affine.parallel}}
// WHY: cannot guard against overlap: the memory that this op may reach is not known
// WHY: cannot parallelize: two arguments may overlap
func.func private @unknown_memory(%a: memref<4xi32>, %b: memref<4xi32>) {
  func.call @opaque() : () -> ()
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i] : memref<4xi32>
    affine.store %x, %b[%i] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: func.func private @past_its_end(
// CHECK-NOT:     {{cf.cond_br|affine.parallel}}
func.func private @past_its_end(%a: memref<1xi32>, %b: memref<4xi32>) {
  %wide = memref.reinterpret_cast %a to offset: [0], sizes: [4], strides: [1] : memref<1xi32> to memref<4xi32>
  affine.for %i = 0 to 4 {
    %x = affine.load %wide[%i] : memref<4xi32>
    affine.store %x, %b[%i] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: func.func @two_sums(
// LLVM: func.func private @two_sums_apart
func.func @two_sums(%a: memref<4xi32>, %s: memref<i32>, %t: memref<i32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i] : memref<4xi32>
    %old = affine.load %s[] : memref<i32>
    %new = arith.addi %old, %x : i32
    affine.store %new, %s[] : memref<i32>
    affine.store %x, %t[] : memref<i32>
  }
  return
}

!forward = memref<3x3xindex, strided<[3, 1], offset: ?>>
!backward = memref<3x3xindex, strided<[-1, -3], offset: ?>>

// SWAPPED: func.func private @copy_apart
func.func private @copy(%from: !backward, %to: !forward) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %x = affine.load %from[%i, %j] : !backward
      affine.store %x, %to[%i, %j] : !forward
    }
  }
  return
}

// Slides a view with negative strides across another, through every degree of overlap.
func.func @main() -> memref<21x32xindex> {
  %all = memref.alloc() : memref<21x32xindex>
  %row = memref.alloca() : memref<32xindex>
  %c10 = arith.constant 10 : index
  affine.for %last = 8 to 29 {
    affine.for %i = 0 to 32 {
      affine.store %i, %row[%i] : memref<32xindex>
    }
    %from = memref.reinterpret_cast %row to offset: [%last], sizes: [3, 3], strides: [-1, -3] : memref<32xindex> to !backward
    %to = memref.reinterpret_cast %row to offset: [%c10], sizes: [3, 3], strides: [3, 1] : memref<32xindex> to !forward
    func.call @copy(%from, %to) : (!backward, !forward) -> ()
    affine.for %i = 0 to 32 {
      %x = affine.load %row[%i] : memref<32xindex>
      affine.store %x, %all[%last - 8, %i] : memref<21x32xindex>
    }
  }
  return %all : memref<21x32xindex>
}
