// The command line of `plumb run`.
// DEFINE: %{scale} = plumb run -O0 %s -e scale

func.func @scale(%a: memref<?x2xf32>, %factor: f32) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %a, %c0 : memref<?x2xf32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to 2 {
      %x = affine.load %a[%i, %j] : memref<?x2xf32>
      %y = arith.mulf %x, %factor : f32
      affine.store %y, %a[%i, %j] : memref<?x2xf32>
    }
  }
  return
}

// RUN: %{scale} 1.5 -2 --size 1 | FileCheck %s --check-prefix=FILL
// FILL: %arg0 = {{\[\[}}-3, -3]]
// RUN: %{scale} '[[1, 2]]' 1 | count 0

// RUN: %{scale} random:3x2 2 > %t.first
// RUN: %{scale} random 2 --size=3 --seed=0 -O2 | diff %t.first -
// RUN: %{scale} random:3x2 2 --seed 1 | not cmp -s %t.first -
// RUN: %{scale} 2>&1 | FileCheck %s --check-prefix=SEEDED
// SEEDED: note: no arguments were given, so they are random: %arg1 = {{-?0\.[0-9]+}}

// RUN: %{scale} 1:600x2 2 | FileCheck %s --check-prefix=LONG
// LONG-COUNT-3: [2, 2],
// LONG-NEXT:    ...,
// RUN: %{scale} 1:600x2 2 --print-all | count 600

// RUN: %{scale} 1:1x2 2 --bench | FileCheck %s --check-prefix=BENCH
// BENCH: @scale: min {{[0-9.]+ .?s}}, median {{.*}} over {{[0-9]+}} runs

// RUN: (! %{scale} 1; ! %{scale} '[[1, 2, 3]]' 1; ! %{scale} '[[1, 2], [3]]' 1; ! %{scale} '[[1, 2]' 1; \
// RUN:  ! %{scale} 0:4 1; ! %{scale} 0:ax2 1; ! %{scale} 0:4611686018427387904x2 1; ! %{scale} 0 1:2; \
// RUN:  ! %{scale} 0 1,5; ! %{scale} 0 1e39; ! %{scale} absent.npy 1) 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: arguments.mlir:4:1: error: @scale takes 2 arguments, but 1 was given
// BAD: error: argument 0 of @scale: shape 1x3 does not fit memref<?x2xf32>
// BAD: error: argument 0 of @scale: the lists differ in length or depth
// BAD: error: argument 0 of @scale: expected ',' or ']' in the list
// BAD: error: argument 0 of @scale: shape 4 does not fit memref<?x2xf32>
// BAD: error: argument 0 of @scale: 'ax2' is not a shape such as 4x5
// BAD: error: argument 0 of @scale: there is no room for memref<?x2xf32>
// BAD: error: argument 1 of @scale: only a memref takes a shape
// BAD: error: argument 1 of @scale: unexpected ',5' after the value
// BAD: error: argument 1 of @scale: '1e39' is not a value of type f32
// BAD: error: argument 0 of @scale (absent.npy): No such file

// RUN: plumb run %s -e bytes -128 -128 255
// RUN: (! plumb run %s -e bytes 256 0 0; ! plumb run %s -e bytes -129 0 0; ! plumb run %s -e bytes 0 128 0; \
// RUN:  ! plumb run %s -e bytes 0 0 -1; ! plumb run %s -e bytes 1.5 0 0) 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: '256' is not a value of type i8
// RANGE: '-129' is not a value of type i8
// RANGE: '128' is not a value of type si8
// RANGE: '-1' is not a value of type ui8
// RANGE: '1.5' is not a value of type i8
func.func @bytes(%a: i8, %b: si8, %c: ui8) {
  return
}

// RUN: not plumb run %s -e tiny 100 2>&1 | FileCheck %s --check-prefix=TINY
// TINY: '100' is not a value of type f4E2M1FN
func.func private @tiny(%a: f4E2M1FN) {
  return
}

// RUN: plumb run %s -e half --entry-point-result=f32 | FileCheck %s --check-prefix=RUNNER
// RUNNER: 5.000000e-01
// RUN: plumb run %s -e half --entry-point-result=void | count 0
// RUN: not plumb run %s -e half --entry-point-result=i32 2>&1 | FileCheck %s --check-prefix=RESULT
// RESULT: error: @half does not return the i32 that --entry-point-result states
func.func @half() -> f32 {
  %half = arith.constant 0.5 : f32
  return %half : f32
}

// RUN: (! plumb run %s; ! plumb run %s -e scal; ! plumb run %s -e half > /dev/full) 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ENTRY
// ENTRY: error: there is no @main; choose one of the 3 public functions, as in -e scale
// ENTRY: error: there is no function @scal; did you mean '@scale'?
// ENTRY: error: @half could not run or write its output: No space left on device
