// What is undefined or poison is never folded to an ordinary value.
// RUN: plumb opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @undefined
// CHECK:         arith.divui
// CHECK-NEXT:    arith.remsi
// CHECK-NEXT:    arith.ceildivsi
// CHECK-NEXT:    arith.shli
// CHECK-NEXT:    arith.fptoui
func.func @undefined() -> (i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %big = arith.constant 256.0 : f32
  %a = arith.divui %least, %zero : i8
  %b = arith.remsi %least, %minus_one : i8
  %c = arith.ceildivsi %least, %minus_one : i8
  %d = arith.shli %least, %minus_one : i8
  %e = arith.fptoui %big : f32 to i8
  return %a, %b, %c, %d, %e : i8, i8, i8, i8, i8
}

// CHECK-LABEL: @poison
// CHECK-NEXT:    %[[P:.*]] = ub.poison : f32
// CHECK-NEXT:    return %[[P]], %arg0
func.func @poison(%x: i32, %c: i1) -> (f32, i32) {
  %p = ub.poison : i32
  %sum = arith.addi %x, %p : i32
  %a = arith.sitofp %sum : i32 to f32
  %b = arith.select %c, %p, %x : i32
  return %a, %b : f32, i32
}

// No constant has a dynamic shape.
// CHECK-LABEL: @dynamic_shape
// CHECK-NEXT:    arith.subi
// CHECK-NEXT:    arith.cmpi
func.func @dynamic_shape(%t: tensor<?xi8>) -> (tensor<?xi8>, tensor<?xi1>) {
  %a = arith.subi %t, %t : tensor<?xi8>
  %b = arith.cmpi eq, %t, %t : tensor<?xi8>
  return %a, %b : tensor<?xi8>, tensor<?xi1>
}
