// RUN: plumb opt %s --symbol-dce | FileCheck %s --implicit-check-not=dead
// RUN: plumb opt %s --symbol-dce | plumb run - | grep -x 7

// CHECK: @table
memref.global "private" constant @table : memref<i32> = dense<7>
memref.global "private" constant @dead_table : memref<i32> = dense<8>

func.func private @dead_cycle() {
  %t = memref.get_global @dead_table : memref<i32>
  call @dead_cycle() : () -> ()
  return
}

// CHECK: private @mentioned
func.func private @mentioned() { return }

// CHECK: @main
func.func @main() -> i32 attributes {test.uses = [{a = @mentioned}]} {
  %t = memref.get_global @table : memref<i32>
  %r = memref.load %t[] : memref<i32>
  return %r : i32
}

func.func @outer() attributes {test.uses = @inner::@named} { return }

// CHECK: private @named
module @inner {
  func.func private @named()
  func.func private @dead_inside()
}
