// RUN: plumb opt %s --outline-parallel-loops --remarks -o %t.mlir 2> %t.remarks
// RUN: FileCheck %s < %t.mlir
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %t.mlir --lower-to-llvm --convert-parallel-calls-to-openmp | FileCheck %s --check-prefix=FORK
// RUN: plumb run %s -O0 > %t.serial
// RUN: plumb run %t.mlir -O0 | diff %t.serial -
// RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive plumb run %s -O0 --parallel | diff %t.serial -
// RUN: env OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive plumb run %s -O2 --parallel | diff %t.serial -
// RUN: plumb build %s --parallel -o %t.so && llvm-readelf -d %t.so | grep libgomp

// FORK: llvm.call @GOMP_parallel

// CHECK-LABEL: func.func private @triangle.parallel(
// CHECK-SAME:    memref<?x?xi32> {llvm.noalias}
// CHECK-SAME:    plumb.parallel_uneven
// CHECK-LABEL: func.func @triangle(
// CHECK-NOT:     scf.parallel
// CHECK:         call @triangle.parallel(
func.func @triangle(%m: memref<?x?xi32>, %n: index) {
  // WHY: [[#@LINE+1]]:3: remark: 'scf.parallel' op runs on several threads
  affine.parallel (%i) = (3) to (symbol(%n)) step (2) {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %old = affine.load %m[%i, %j] : memref<?x?xi32>
      %x = arith.index_cast %j : index to i32
      %new = arith.addi %old, %x : i32
      affine.store %new, %m[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// The two buffers may overlap, and the first dimension is too short to share out.
// CHECK-LABEL: func.func private @copy.parallel(
// CHECK-NOT:     llvm.noalias
// CHECK:         scf.parallel {{.*}} = (%{{.*}}, %arg0) to (%{{.*}}, %arg1)
func.func @copy(%from: memref<?x?xi32>, %to: memref<?x?xi32>, %n: index) {
  scf.forall (%i, %j) in (2, %n) {
    %x = memref.load %from[%j, %i] : memref<?x?xi32>
    memref.store %x, %to[%i, %j] : memref<?x?xi32>
  }
  return
}

// CHECK-LABEL: func.func private @total.parallel(
// CHECK:         memref.atomic_rmw addi
// CHECK:         memref.atomic_rmw maxs
func.func @total(%m: memref<?x?xi32>, %n: index) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 5 : i32
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) init (%start, %c0) -> (i32, index) {
    %x = memref.load %m[%i, %j] : memref<?x?xi32>
    %y = arith.index_cast %x : i32 to index
    scf.reduce(%x, %y : i32, index) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }, {
    ^bb0(%a: index, %b: index):
      %most = arith.maxsi %a, %b : index
      scf.reduce.return %most : index
    }
  }
  return %r#0, %r#1 : i32, index
}

// CHECK-LABEL: func.func @stay_serial(
// CHECK-COUNT-2: scf.parallel
func.func @stay_serial(%m: memref<?x?xi32>, %n: index, %x: i32) -> f32 {
  // WHY: [[#@LINE+1]]:3: remark: 'scf.parallel' op stays serial: it is too short
  affine.parallel (%i) = (0) to (8) {
    affine.store %x, %m[0, %i] : memref<?x?xi32>
  }
  // WHY: remark: 'scf.parallel' op stays serial: the result of reduction #0 may depend on the order
  %sum = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("addf") -> f32 {
    %tenth = arith.constant 0.1 : f32
    affine.yield %tenth : f32
  }
  return %sum : f32
}

func.func @main() {
  %seven = arith.constant 7 : i32
  %n = arith.constant 997 : index
  %none = arith.constant -5 : index
  %a = memref.alloc(%n, %n) : memref<?x?xi32>
  affine.parallel (%i, %j) = (0, 0) to (997, 997) {
    affine.store %seven, %a[%i, %j] : memref<?x?xi32>
  }
  %b = memref.alloc(%n, %n) : memref<?x?xi32>
  memref.copy %a, %b : memref<?x?xi32> to memref<?x?xi32>
  call @triangle(%a, %n) : (memref<?x?xi32>, index) -> ()
  call @triangle(%a, %none) : (memref<?x?xi32>, index) -> ()
  call @copy(%a, %b, %n) : (memref<?x?xi32>, memref<?x?xi32>, index) -> ()
  %f = call @stay_serial(%a, %n, %seven) : (memref<?x?xi32>, index, i32) -> f32
  %x:2 = call @total(%a, %n) : (memref<?x?xi32>, index) -> (i32, index)
  %y:2 = call @total(%b, %n) : (memref<?x?xi32>, index) -> (i32, index)
  vector.print %f : f32
  vector.print %x#0 : i32
  vector.print %x#1 : index
  vector.print %y#0 : i32
  memref.dealloc %a : memref<?x?xi32>
  memref.dealloc %b : memref<?x?xi32>
  return
}
