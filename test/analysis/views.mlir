// Dependences through views, with globals, and within an argument whose strides are dynamic.
// RUN: plumb opt %s --affine-parallelize=max-nested=1 -o %t
// RUN: mlir-opt %t | FileCheck %s
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-loop-interchange=permutation=1,0 -o %t.swapped
// RUN: FileCheck %s --check-prefix=SWAPPED < %t.swapped
// RUN: plumb run -O0 %s > %t.expected
// RUN: plumb run -O0 %t.swapped | diff - %t.expected
// RUN: plumb opt %s --affine-loop-interchange=permutation=1,0 --assume-no-overlap \
// RUN:   | plumb run -O0 | diff - %t.expected

!row = memref<6xi32, strided<[1], offset: ?>>
!odd = memref<6xi32, strided<[2], offset: 1>>
!turned = memref<6x6xi32, strided<[1, 6]>>
!any = memref<3x3xi32, strided<[?, ?], offset: ?>>

// CHECK-LABEL: @own_row
// CHECK-NEXT:  affine.parallel
func.func @own_row(%m: memref<6x6xi32>) {
  affine.for %i = 0 to 6 {
    %row = memref.subview %m[%i, 0] [1, 6] [1, 1] : memref<6x6xi32> to !row
    %x = affine.load %m[%i, 0] : memref<6x6xi32>
    affine.store %x, %row[1] : !row
  }
  return
}

// CHECK-LABEL: @next_row
// CHECK-NEXT:  affine.for
func.func @next_row(%m: memref<6x6xi32>) {
  affine.for %i = 1 to 6 {
    %row = memref.subview %m[%i, 0] [1, 6] [1, 1] : memref<6x6xi32> to !row
    %x = affine.load %m[%i - 1, 1] : memref<6x6xi32>
    affine.store %x, %row[1] : !row
  }
  return
}

// CHECK-LABEL: @every_other
// CHECK:       affine.parallel
// CHECK:       affine.for
func.func @every_other(%m: memref<12xi32>) {
  %odd = memref.subview %m[1] [6] [2] : memref<12xi32> to !odd
  %cast = memref.cast %m : memref<12xi32> to memref<?xi32>
  affine.for %i = 0 to 6 {
    %x = affine.load %cast[10 - 2 * %i] : memref<?xi32>
    affine.store %x, %odd[%i] : !odd
  }
  affine.for %i = 0 to 6 {
    %x = affine.load %cast[%i] : memref<?xi32>
    affine.store %x, %odd[%i] : !odd
  }
  return
}

// CHECK-LABEL: @transposed
// CHECK:       affine.parallel
// CHECK:       affine.for
func.func @transposed(%m: memref<6x6xi32>) {
  %t = memref.transpose %m (i, j) -> (j, i) : memref<6x6xi32> to !turned
  affine.for %i = 0 to 5 {
    %x = affine.load %m[0, %i + 1] : memref<6x6xi32>
    affine.store %x, %t[0, %i + 1] : !turned
  }
  affine.for %i = 0 to 5 {
    %x = affine.load %m[0, %i] : memref<6x6xi32>
    affine.store %x, %t[%i + 1, 0] : !turned
  }
  return
}

memref.global "private" @table : memref<3x3xi32> = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]>

// SWAPPED-LABEL: func.func private @from_global_apart(
// CHECK-LABEL:   func.func private @from_global_apart(
// CHECK:         affine.parallel
func.func @from_global(%m: memref<3x3xi32>) {
  %table = memref.get_global @table : memref<3x3xi32>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %x = affine.load %table[%j, %i] : memref<3x3xi32>
      affine.store %x, %m[%i, %j] : memref<3x3xi32>
    }
  }
  return
}

// SWAPPED-LABEL: func.func private @any_strides_apart({{.*}}plumb.injective
// CHECK-LABEL:   func.func private @any_strides_apart(
// CHECK-NEXT:    affine.parallel
func.func @any_strides(%m: !any) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %x = affine.load %m[%i, %j] : !any
      %row = arith.index_cast %i : index to i32
      %twice = arith.addi %x, %x : i32
      %y = arith.addi %twice, %row : i32
      affine.store %y, %m[%i, %j] : !any
    }
  }
  return
}

// The table is its own destination, and is then seen with all strides from -2 to 3.
func.func @main() {
  %table = memref.get_global @table : memref<3x3xi32>
  call @from_global(%table) : (memref<3x3xi32>) -> ()
  %last = affine.load %table[2, 0] : memref<3x3xi32>
  vector.print %last : i32
  %all = memref.alloca() : memref<21xi32>
  %one = arith.constant 1 : i32
  %middle = arith.constant 8 : index
  affine.for %rows = -2 to 4 {
    affine.for %columns = -2 to 4 {
      affine.for %i = 0 to 21 {
        affine.store %one, %all[%i] : memref<21xi32>
      }
      %view = memref.reinterpret_cast %all to offset: [%middle], sizes: [3, 3],
        strides: [%rows, %columns] : memref<21xi32> to !any
      func.call @any_strides(%view) : (!any) -> ()
      affine.for %i = 0 to 21 {
        %x = affine.load %all[%i] : memref<21xi32>
        vector.print %x : i32
      }
    }
  }
  return
}
