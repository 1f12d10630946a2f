// Each edit below shows on only a few inputs, which have to be found from the signature alone.
// DEFINE: %{edit} = not plumb check %s --save %t --tool

// RUN: %{edit} 'sed "s/cmpi sgt, %%y/cmpi sge, %%y/"' -e threshold | FileCheck %s --check-prefix=THRESHOLD
// THRESHOLD: argument 0: 999997
func.func @threshold(%x: i64) -> i1 {
  %three = arith.constant 3 : i64
  %limit = arith.constant 1000000 : i64
  %y = arith.addi %x, %three : i64
  %is_over = arith.cmpi sgt, %y, %limit : i64
  return %is_over : i1
}

// The sizes have to satisfy in >= 2 * out + taps - 2, and the edit needs more than 200 outputs.
// RUN: %{edit} 'sed "s/to %%outputs/to min affine_map<()[s0] -> (s0, 200)>()[%%outputs]/"' \
// RUN:   -e strided_filter | FileCheck %s --check-prefix=FILTER
// FILTER: differs: argument 2 at [200]
func.func @strided_filter(%in: memref<?xf32>, %filter: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %outputs = memref.dim %out, %c0 : memref<?xf32>
  %taps = memref.dim %filter, %c0 : memref<?xf32>
  affine.for %i = 0 to %outputs {
    affine.for %k = 0 to %taps {
      %x = affine.load %in[2 * %i + %k] : memref<?xf32>
      %w = affine.load %filter[%k] : memref<?xf32>
      %old = affine.load %out[%i] : memref<?xf32>
      %new = math.fma %x, %w, %old : f32
      affine.store %new, %out[%i] : memref<?xf32>
    }
  }
  return
}

// RUN: %{edit} 'sed "s/cmpi ugt, %%rows/cmpi uge, %%rows/"' -e tall | FileCheck %s --check-prefix=TALL
// TALL: argument 0: 4096x1 zeros
func.func @tall(%a: memref<?x?xi8>) -> i1 {
  %c0 = arith.constant 0 : index
  %limit = arith.constant 4096 : index
  %rows = memref.dim %a, %c0 : memref<?x?xi8>
  %is_tall = arith.cmpi ugt, %rows, %limit : index
  return %is_tall : i1
}

// A flat matrix, whose size is the product of two integer arguments.
// RUN: %{edit} 'sed "s/muli %%i, %%n/muli %%i, %%m/"' -e flat | FileCheck %s --check-prefix=FLAT
// FLAT: @flat: differs
func.func @flat(%a: memref<?xi32>, %m: index, %n: index, %value: i32) {
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %row = arith.muli %i, %n : index
      %at = arith.addi %row, %j : index
      memref.store %value, %a[%at] : memref<?xi32>
    }
  }
  return
}

// RUN: %{edit} 'sed "s/^  return %%again/  return %%first/"' -e overlap | FileCheck %s --check-prefix=OVERLAP
// OVERLAP:      argument 1: {{.*}}; starts 2 elements after argument 0 does
// OVERLAP:      it needs arguments that overlap
// RUN: plumb check %s --tool 'sed "s/^  return %%again/  return %%first/"' -e overlap --assume-no-overlap
// RUN: sed 's/^\(func.*%%b: memref<4xi32>\)/\1 {llvm.noalias}/' %s | plumb check -e overlap \
// RUN:   --tool 'sed "s/^  return %%again/  return %%first/"'
func.func @overlap(%a: memref<4xi32>, %b: memref<4xi32>, %x: i32) -> i32 {
  %first = affine.load %a[3] : memref<4xi32>
  affine.store %x, %b[1] : memref<4xi32>
  %again = affine.load %a[3] : memref<4xi32>
  return %again : i32
}

// RUN: %{edit} 'sed "s/^  return %%offset/  return %%c0/"' -e layout | FileCheck %s --check-prefix=OFFSET
// OFFSET: argument 0: [0, 0]; offset {{[1-7]$}}
func.func @layout(%a: memref<2xi8, strided<[?], offset: ?>>) -> index {
  %c0 = arith.constant 0 : index
  %base, %offset, %size, %stride = memref.extract_strided_metadata %a
      : memref<2xi8, strided<[?], offset: ?>> -> memref<i8>, index, index, index
  return %offset : index
}

// Pins
// RUN: plumb check %s --tool 'sed "s/cmpi sgt, %%y/cmpi sge, %%y/"' -e threshold --arg 0=5 \
// RUN:   | FileCheck %s --check-prefix=PINNED
// PINNED: @threshold: equal on all inputs that the pinned arguments leave (1)
// RUN: %{edit} 'sed "s/muli %%i, %%n/muli %%i, %%m/"' -e flat --arg 0=random:12 --arg 1=2 --arg 2=6 \
// RUN:   | FileCheck %s --check-prefix=SHAPE
// SHAPE:      (4 of 12 elements differ)
// SHAPE:      argument 1: 2
// SHAPE-NEXT: argument 2: 6

// RUN: %{edit} 'sed "s/^  return %%step/  return %%magnitude/"' -e strides | FileCheck %s --check-prefix=BACKWARD
// BACKWARD: strides -{{[1-3]$}}
// BACKWARD: before: plumb run {{.*}}@strides=-{{[1-3]}}
// RUN: %{edit} 'sed "s/^  return %%step/  return %%nonzero/"' -e strides | FileCheck %s --check-prefix=BROADCAST
// BROADCAST: strides 0
func.func @strides(%a: memref<2xi8, strided<[?]>>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %base, %start, %size, %step = memref.extract_strided_metadata %a
      : memref<2xi8, strided<[?]>> -> memref<i8>, index, index, index
  %negated = arith.subi %c0, %step : index
  %magnitude = arith.maxsi %step, %negated : index
  %nonzero = arith.maxui %step, %c1 : index
  return %step : index
}

// RUN: plumb check %s --tool 'sed "s/^  return %%reloaded/  return %%loaded/"' -e distinct
func.func @distinct(%first: memref<i32>, %second: memref<i32>, %x: i32) -> i32 {
  %a, %b = memref.distinct_objects %first, %second : memref<i32>, memref<i32>
  %loaded = memref.load %a[] : memref<i32>
  memref.store %x, %b[] : memref<i32>
  %reloaded = memref.load %a[] : memref<i32>
  return %reloaded : i32
}
