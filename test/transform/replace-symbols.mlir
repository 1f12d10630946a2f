// RUN: plumb opt %s --replace-symbols="map=a:b,b:c,c:a,@table:@data" -o %t
// RUN: FileCheck %s < %t
// RUN: plumb run %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb opt %s -o %t.same
// RUN: plumb opt %s --replace-symbols | diff - %t.same
// RUN: not plumb opt %s --replace-symbols=map=nobody:x 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not plumb opt %s --replace-symbols=map=a:table 2>&1 | FileCheck %s --check-prefix=CLASH
// RUN: not plumb opt %s --replace-symbols=map=a 2>&1 | FileCheck %s --check-prefix=FORM

// UNKNOWN: error: there is no symbol '@nobody' to rename
// CLASH: error: '@a' and '@table' would both be called 'table'
// FORM: error: each entry of 'map' has the form 'old:new', but one is 'a'

// CHECK: memref.global constant @data
memref.global constant @table : memref<i32> = dense<30>

// CHECK: func.func @b() -> i32 attributes {global_symbol = "b"}
func.func @a() -> i32 attributes {global_symbol = "a"} {
  %x = arith.constant 10 : i32
  return %x : i32
}

// CHECK: func.func @c() -> i32 attributes {global_symbol = "custom"}
func.func @b() -> i32 attributes {global_symbol = "custom"} {
  %x = arith.constant 20 : i32
  return %x : i32
}

// CHECK:      func.func private @a() -> i32 attributes {note = ["a", {see = [@b, @data]}]}
// CHECK-NEXT:   memref.get_global @data
func.func private @c() -> i32 attributes {note = ["a", {see = [@a, @table]}]} {
  %m = memref.get_global @table : memref<i32>
  %x = memref.load %m[] : memref<i32>
  return %x : i32
}

// OUT:      10
// OUT-NEXT: 20
// OUT-NEXT: 30
func.func @main() {
  %a = func.call @a() : () -> i32
  %f = func.constant @b : () -> i32
  %b = func.call_indirect %f() : () -> i32
  %c = func.call @c() : () -> i32
  vector.print %a : i32
  vector.print %b : i32
  vector.print %c : i32
  return
}
