// RUN: plumb opt %s --canonicalize | FileCheck %s
// RUN: plumb check %s --canonicalize

// CHECK-LABEL: @known_side(
// CHECK-NEXT: return %arg1
func.func @known_side(%x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "holds"
  cf.cond_br %false, ^a(%x : i32), ^b
^a(%r: i32):
  return %r : i32
^b:
  cf.br ^a(%y : i32)
}

// CHECK-LABEL: @diamond(
// CHECK-NEXT: %[[R:.*]] = arith.select %arg0, %arg2, %arg1
// CHECK-NEXT: return %[[R]]
func.func @diamond(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^second(%x, %y : i32, i32), ^join(%x : i32)
^second(%a: i32, %b: i32):
  cf.br ^join(%b : i32)
^join(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @tested_twice(
// CHECK: cf.cond_br
// CHECK-NOT: cf.cond_br
func.func @tested_twice(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^again, ^other
^again:
  %sum = arith.addi %x, %y : i32
  cf.cond_br %c, ^exit, ^other
^exit:
  return %sum : i32
^other:
  return %y : i32
}

// Both sides lead to ^join, so it learns nothing about the condition.
// CHECK-LABEL: @joined(
// CHECK: arith.extui %arg0
func.func @joined(%c: i1) -> i32 {
  cf.cond_br %c, ^side, ^join
^side:
  vector.print %c : i1
  cf.br ^join
^join:
  %r = arith.extui %c : i1 to i32
  return %r : i32
}

// CHECK-LABEL: @ring(
// CHECK: cf.cond_br
func.func private @ring(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// CHECK-LABEL: @known_case(
// CHECK-NEXT: return %arg1
func.func @known_case(%x: i32, %y: i32) -> i32 {
  %flag = arith.constant -1 : i8
  cf.switch %flag : i8, [default: ^exit(%x : i32), 1: ^exit(%x : i32), 255: ^exit(%y : i32)]
^exit(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @switched_twice(
// CHECK:      cf.switch %arg0
// CHECK-NEXT:   default: ^bb1,
// CHECK-NEXT:   0: ^[[EXIT:.*]](%arg1 : i32)
// CHECK-NEXT: ]
// CHECK:      cf.switch %arg0
// CHECK-NEXT:   default: ^[[EXIT]](%arg1 : i32),
// CHECK-NEXT:   2: ^[[EXIT]](%arg2 : i32)
// CHECK-NEXT: ]
// CHECK-NOT:  cf.switch
func.func @switched_twice(%flag: i2, %x: i32, %y: i32) -> i32 {
  cf.switch %flag : i2, [default: ^not_zero, 0: ^zero]
^not_zero:
  cf.switch %flag : i2, [default: ^exit(%x : i32), 0: ^exit(%y : i32), 1: ^exit(%x : i32), 2: ^exit(%y : i32)]
^zero:
  cf.switch %flag : i2, [default: ^exit(%y : i32), 0: ^exit(%x : i32)]
^exit(%r: i32):
  return %r : i32
}

// Once nothing else leads to ^head, merging it into ^latch would make %a and %b each other's input.
// CHECK-LABEL: @abandoned_loop(
// CHECK-NEXT: return %arg1
func.func @abandoned_loop(%n: index, %x: index) -> index {
  %false = arith.constant false
  cf.cond_br %false, ^head(%x, %n : index, index), ^exit(%x : index)
^head(%i: index, %j: index):
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^latch, ^exit(%i : index)
^latch:
  %a = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  %b = affine.apply affine_map<(d0) -> (d0 * 2)>(%j)
  cf.br ^head(%b, %a : index, index)
^exit(%r: index):
  return %r : index
}
