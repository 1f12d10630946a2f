// RUN: plumb opt %s --scf-for-loop-peeling -o %t
// RUN: FileCheck %s --check-prefix=PEEL < %t
// RUN: plumb check %s %t
// RUN: plumb opt %s --scf-for-loop-peeling="peel-front skip-partial=false" -o %t
// RUN: FileCheck %s --check-prefix=FRONT < %t
// RUN: plumb check %s %t
// RUN: plumb opt %s --scf-for-loop-range-folding -o %t
// RUN: FileCheck %s --check-prefix=FOLD < %t
// RUN: plumb check %s %t
// RUN: plumb opt %s --scf-for-to-while -o %t
// RUN: FileCheck %s --check-prefix=WHILE --implicit-check-not=scf.for < %t
// RUN: plumb check %s %t

// PEEL-LABEL:    @blocks
// PEEL:          scf.for
// PEEL-NOT:      affine.min
// PEEL:          scf.for %{{.*}} to %c4
// PEEL:          scf.for
// PEEL-NEXT:     affine.apply
// FRONT-LABEL:   @blocks
// FRONT-COUNT-6: scf.for
func.func @blocks(%A: memref<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %A, %c0 : memref<?xf32>
  %r = scf.for %t = %c2 to %n step %c4 iter_args(%s = %x) -> f32 {
    %w = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%t)[%n]
    %b = scf.for %j = %c0 to %w step %c1 iter_args(%u = %s) -> f32 {
      %i = arith.addi %t, %j : index
      %a = memref.load %A[%i] : memref<?xf32>
      %v = arith.addf %u, %a : f32
      scf.yield %v : f32
    }
    scf.yield %b : f32
  }
  return %r : f32
}

// The range may be empty, span more than the signed maximum, or end where a step would wrap.
// WHILE-LABEL: @any_range
// WHILE:       arith.cmpi slt
// WHILE:       arith.cmpi ult
// FOLD-LABEL:  @any_range
// FOLD:        scf.for %{{.*}} = %arg0 to %arg1
func.func @any_range(%from: i8, %to: i8) -> (i8, i8) {
  %step = arith.constant 50 : i8
  %r = scf.for %i = %from to %to step %step iter_args(%s = %step) -> i8 : i8 {
    %k = arith.addi %i, %step : i8
    %t = arith.xori %s, %k : i8
    scf.yield %t : i8
  }
  %u = scf.for unsigned %i = %from to %to step %step iter_args(%s = %step) -> i8 : i8 {
    %t = arith.subi %s, %i : i8
    scf.yield %t : i8
  }
  return %r, %u : i8, i8
}

// PEEL-LABEL: @scaled
// PEEL:       scf.for
// PEEL-NOT:   scf.for
// FOLD-LABEL: @scaled
// FOLD:       scf.for %[[I:.*]] = %c9 to %c21 step %c4
// FOLD-NEXT:  memref.store %{{.*}}[%[[I]]]
func.func @scaled(%A: memref<20xi32>, %x: i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c2 to %c5 step %c1 {
    %m = arith.muli %i, %c4 : index
    %k = arith.addi %m, %c1 : index
    memref.store %x, %A[%k] : memref<20xi32>
  }
  return
}

// PEEL-LABEL: @window
// FOLD-LABEL: @window
// FOLD:       scf.for %[[I:[^ ]*]] =
// FOLD-NEXT:  memref.store %{{.*}}[%[[I]]]
func.func @window(%A: memref<20xi32>, %x: i32, %offset: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %k = arith.addi %i, %offset : index
    memref.store %x, %A[%k] : memref<20xi32>
  }
  return
}

// FOLD-LABEL: @negative_factor
// FOLD:       scf.for
// FOLD-NEXT:  arith.muli
func.func @negative_factor(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %f = arith.constant -3 : index
  %r = scf.for %i = %c0 to %c5 step %c1 iter_args(%s = %x) -> index {
    %m = arith.muli %i, %f : index
    %t = arith.addi %s, %m : index
    scf.yield %t : index
  }
  return %r : index
}
