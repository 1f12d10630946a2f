// RUN: plumb opt %s --allow-unregistered-dialect --split-input-file -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %s --allow-unregistered-dialect --split-input-file | diff -B - %t

// CHECK-LABEL: func.func @groups
// CHECK-NEXT:    %0:4 = "t.four"()
// CHECK-NEXT:    "t.use"(%0#3, %0#2, %0#1, %0#0)
func.func @groups() {
  %a, %b.c-$:2, %7 = "t.four"() : () -> (i1, i2, i3, i4)
  "t.use"(%7, %b.c-$#1, %b.c-$, %a#0) : (i4, i3, i2, i1) -> ()
  return
}

// CHECK-LABEL: func.func @used_before_defined
// CHECK-NEXT:    cf.br ^bb2
// CHECK:         return %0#1, %0#1
// CHECK:         %0:2 = "t.two"()
// CHECK-NEXT:    cf.br ^bb1
func.func @used_before_defined() -> (i2, i2) {
  cf.br ^define
^use:
  return %late#1, %late#1 : i2, i2
^define:
  %late:2 = "t.two"() : () -> (i1, i2)
  cf.br ^use
}

// Each region has its own blocks, and its values end with it.
// CHECK-LABEL: func.func @scopes
// CHECK:         "t.jump"()[^bb1]
// CHECK:         "t.use"(%{{.*}}) : (i2) -> ()
// CHECK:         "t.use"(%{{.*}}) : (i3) -> ()
func.func @scopes() {
  cf.br ^a
^a:
  "t.regions"() ({
    "t.jump"()[^a] : () -> ()
  ^a:
    %x = "t.def"() : () -> i1
  }, {
  ^a(%x: i2):
    "t.use"(%x) : (i2) -> ()
  }, {}) : () -> ()
  %x = "t.def"() : () -> i3
  "t.use"(%x) : (i3) -> ()
  cf.br ^a
}

// CHECK-LABEL: func.func @properties
// CHECK-NEXT:    arith.cmpi slt, %arg0, %arg0 {note} : i32
// CHECK-NEXT:    arith.cmpi sle, %arg0, %arg0 {note} : i32
// CHECK-NEXT:    "t.op"() <[1, 2]> {a} : () -> ()
func.func @properties(%x: i32) {
  %0 = "arith.cmpi"(%x, %x) <{predicate = 2}> {note} : (i32, i32) -> i1
  %1 = "arith.cmpi"(%x, %x) {predicate = 3, note} : (i32, i32) -> i1
  "t.op"() <[1, 2]> {a} : () -> ()
  func.return
}

// -----

// A lone module is the top level itself.
// CHECK:      {{^}}module @lone {
module @lone {
}

// -----

// CHECK:      {{^}}module {
// CHECK-NEXT:   module @first {
module @first {
}
builtin.module @second {
}

// -----

// CHECK:      %0 = "t.cycle"(%0)
// CHECK:      external_resources
// CHECK:      flag: true
// CHECK-NEXT: text: "abc"
// CHECK-NEXT: blob: "0x0800000001"
%self = "t.cycle"(%self) : (i1) -> i1
{-# external_resources: { tool: { flag: true, text: "abc", blob: "0x0800000001" } } #-}
