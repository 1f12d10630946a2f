// RUN: plumb opt %s --normalize-memrefs --remarks --mlir-print-local-scope -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb run %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines

#tile = affine_map<(i) -> (i floordiv 4, i mod 4)>
!tiled = memref<16xi32, #tile>

// CHECK-LABEL: func.func @fill(%{{.*}}: memref<4x4xi32>) -> memref<4x4xi32>
// CHECK:         affine.for %[[I:.*]] = 0 to 16
// CHECK:           affine.store %{{.*}}[%[[I]] floordiv 4, %[[I]] mod 4]
func.func @fill(%m: !tiled) -> !tiled {
  affine.for %i = 0 to 16 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %m[%i] : !tiled
  }
  return %m : !tiled
}

// CHECK-LABEL: func.func @passed_around(
// CHECK-NOT:     memref<16
// CHECK:         memref.dealloc %{{.*}} : memref<4x4xi32>
func.func @passed_around(%at: index, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !tiled
  %b = func.call @fill(%a) : (!tiled) -> !tiled
  %n = memref.dim %b, %c0 : !tiled
  %carried = scf.for %i = %c0 to %n step %c1 iter_args(%m = %b) -> !tiled {
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %m[%at] : (i32, !tiled) -> i32
    scf.yield %m : !tiled
  }
  %either = arith.select %c, %a, %carried : !tiled
  cf.br ^end(%either : !tiled)
^end(%last: !tiled):
  %x = memref.load %last[%at] : !tiled
  memref.dealloc %a : !tiled
  return %x : i32
}

// CHECK-LABEL: func.func @dynamic(
// CHECK:         memref.alloc(%{{.*}}) : memref<?x4xi32>
// CHECK:         memref.alloca(%{{.*}}) : memref<?xi32>
// CHECK:         memref.alloca() : memref<4xi32>
func.func @dynamic(%n: index, %stride: index) -> i32 {
  %a = memref.alloc(%n) : memref<?xi32, #tile>
  %b = memref.alloca()[%stride] : memref<4xi32, strided<[?], offset: 2>>
  %c = memref.alloca() : memref<4xi32, affine_map<(i) -> (1 - i)>>
  affine.for %i = 0 to 4 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %a[symbol(%n) - 1 - %i] : memref<?xi32, #tile>
    memref.store %x, %b[%i] : memref<4xi32, strided<[?], offset: 2>>
    affine.store %x, %c[%i] : memref<4xi32, affine_map<(i) -> (1 - i)>>
  }
  %x = affine.load %a[symbol(%n) - 2] : memref<?xi32, #tile>
  %y = affine.load %b[2] : memref<4xi32, strided<[?], offset: 2>>
  %z = affine.load %c[3] : memref<4xi32, affine_map<(i) -> (1 - i)>>
  memref.dealloc %a : memref<?xi32, #tile>
  %xy = arith.addi %x, %y : i32
  %sum = arith.addi %xy, %z : i32
  return %sum : i32
}

// The offset of a reinterpret_cast counts from the start of the buffer, not of the view.
// CHECK-LABEL: func.func @reinterpreted(
// CHECK:         %[[W:.*]] = memref.reinterpret_cast %{{.*}} to offset: [0], sizes: [12], strides: [1]
// CHECK:         affine.vector_load %[[W]][9]
// CHECK:         vector.load %[[W]][%{{[^,]*}}]
func.func @reinterpreted(%row: index) -> i32 {
  %a = memref.alloca() : memref<16xi32>
  affine.for %i = 0 to 16 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %a[%i] : memref<16xi32>
  }
  %v = memref.subview %a[4] [12] [1] : memref<16xi32> to memref<12xi32, strided<[1], offset: 4>>
  %w = memref.reinterpret_cast %v to offset: [2], sizes: [2, 3], strides: [7, 1]
      : memref<12xi32, strided<[1], offset: 4>> to memref<2x3xi32, strided<[7, 1], offset: 2>>
  %p = affine.vector_load %w[1, 0] : memref<2x3xi32, strided<[7, 1], offset: 2>>, vector<3xi32>
  %q = vector.load %w[%row, %row] : memref<2x3xi32, strided<[7, 1], offset: 2>>, vector<2xi32>
  %x = vector.extract %p[2] : i32 from vector<3xi32>
  %y = vector.extract %q[0] : i32 from vector<2xi32>
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
// WHY-DAG: remark: 'memref.subview' op keeps memref<12xi32, {{.*}} it depends on the layout

// The rows of this vector would no longer be neighbours.
// CHECK-LABEL: func.func @two_rows(
// CHECK:         memref.alloca() : memref<2x2xi32, strided<[5, 1]>>
// WHY-DAG: remark: 'vector.load' op keeps {{.*}} it cannot be re-indexed
func.func @two_rows(%i: index) -> vector<2x2xi32> {
  %a = memref.alloca() : memref<2x2xi32, strided<[5, 1]>>
  %v = vector.load %a[%i, %i] : memref<2x2xi32, strided<[5, 1]>>, vector<2x2xi32>
  return %v : vector<2x2xi32>
}

// CHECK-LABEL: func.func private @external(memref<16xi32, affine_map
// CHECK-LABEL: func.func @calls_external(%{{.*}}: memref<16xi32, affine_map
// WHY-DAG: remark: 'func.func' op keeps {{.*}} it is defined elsewhere
func.func private @external(!tiled)
func.func @calls_external(%m: !tiled) {
  func.call @external(%m) : (!tiled) -> ()
  return
}

// CHECK-LABEL: func.func @address_taken(%{{.*}}: memref<16xi32, affine_map
// WHY-DAG: remark: 'func.constant' op keeps {{.*}} it takes the address
func.func @address_taken(%m: !tiled) {
  %f = func.constant @address_taken : (!tiled) -> ()
  return
}

// CHECK-LABEL: func.func @takes_views(%{{.*}}: memref<4xi32, strided<[2]>>)
// WHY-DAG: remark: 'func.func' op keeps {{.*}} other code may pass views to it
func.func @takes_views(%m: memref<4xi32, strided<[2]>>) {
  return
}

// OUT:      22
// OUT-NEXT: 6
// OUT-NEXT: 6
// OUT-NEXT: 21
func.func @main() {
  %true = arith.constant true
  %one = arith.constant 1 : index
  %six = arith.constant 6 : index
  %back = arith.constant -3 : index
  %a = func.call @passed_around(%six, %true) : (index, i1) -> i32
  vector.print %a : i32
  %b = func.call @dynamic(%six, %six) : (index, index) -> i32
  vector.print %b : i32
  %c = func.call @dynamic(%six, %back) : (index, index) -> i32
  vector.print %c : i32
  %d = func.call @reinterpreted(%one) : (index) -> i32
  vector.print %d : i32
  return
}
