// A verdict says what it rests on, and is never equal without evidence.
// RUN: split-file %s %t
// DEFINE: %{check} = (set +e; plumb check %t/before.mlir
// DEFINE: %{status} = ; echo "status $?") 2>&1 | FileCheck %s --check-prefix

// RUN: %{check} %t/after.mlir --effort 0.2 %{status}=ALL
// ALL:      @small: equal on all inputs (254)
// ALL-NEXT:   2 more set aside: the program before is undefined
// ALL-NEXT: @rare: equal on {{[0-9]+}} inputs
// ALL-NEXT:   not reached before: vector.print at {{.*}}before.mlir:{{[0-9]+}}:5
// ALL-NEXT: @refined: equal on all inputs (1)
// ALL-NEXT: @never: inconclusive: the program before is undefined on every input tried: at {{.*}}, division by zero
// ALL-NEXT: @gone: inconclusive: it is gone after the rewrite
// ALL-NEXT: @retyped: inconclusive: after the rewrite, its type is (f64) -> f64
// ALL-NEXT: status 3

// Poison may become a number, but not the other way round.
// RUN: not plumb check %t/after.mlir %t/before.mlir -e refined | FileCheck %s --check-prefix=POISON
// POISON: @refined: differs: result 0 is 5 before and poison after

// A result with sizes that no memory has is set aside.
// RUN: plumb check %t/reshape.mlir %t/reshape.mlir --effort 0.05

// RUN: (set +e; plumb check %t/address.mlir %t/address.mlir --effort 0.05 %{status}=ADDRESS
// ADDRESS: inconclusive: {{.*}} leaves a choice

// RUN: %{check} %t/after.mlir -e absent %{status}=NONE
// NONE:      inconclusive: the programs have no function @absent in common
// NONE-NEXT: status 3

// RUN: %{check} %t/after.mlir -e small --json %{status}=JSON
// JSON:      {"verdict": "equal", "reason": null, "functions": [{"name": "small", "verdict": "equal"
// JSON-SAME: "compared": 254, {{.*}} "undefined": 2, {{.*}} "exhaustive": true
// JSON-NEXT: status 0

// RUN: (set +e; plumb check %t/endless.mlir %t/endless.mlir --timeout 0.05 %{status}=ENDLESS
// ENDLESS:      @rare: inconclusive: no input ran to its end: it did not finish within 0.05 s
// ENDLESS-NEXT: status 3
// RUN: %{check} %t/endless.mlir -e rare %{status}=HANGS
// HANGS: @rare: differs: after the rewrite, it has not returned after

// RUN: %{check} %{status}=ERROR
// RUN: %{check} %t/absent.mlir %{status}=ERROR
// RUN: %{check} --no-such-pass %{status}=ERROR
// RUN: %{check} --cse --tool cat %{status}=ERROR
// RUN: %{check} --cse --rtol nan %{status}=ERROR
// RUN: %{check} --cse --arg 5 %{status}=ERROR
// RUN: %{check} --cse -e small --arg 2=1 %{status}=ERROR
// RUN: %{check} --cse -e small --arg 0=wrong %{status}=ERROR
// ERROR: error:
// ERROR: status 2

//--- before.mlir
func.func @small(%x: i8) -> i8 {
  %least = arith.constant -128 : i8
  %q = arith.divsi %least, %x : i8
  return %q : i8
}

func.func @rare(%x: i64) {
  %square = arith.muli %x, %x : i64
  %two = arith.constant 2 : i64
  %is_two = arith.cmpi eq, %square, %two : i64
  scf.if %is_two {
    vector.print %x : i64
  }
  return
}

func.func @refined() -> i32 {
  %cell = memref.alloca() : memref<i32>
  %x = memref.load %cell[] : memref<i32>
  return %x : i32
}

func.func @never(%x: i32) -> i32 {
  %zero = arith.subi %x, %x : i32
  %q = arith.divui %x, %zero : i32
  return %q : i32
}

func.func @gone() {
  return
}

func.func @retyped(%x: f32) -> f32 {
  return %x : f32
}

//--- after.mlir
func.func private @divide(%a: i8, %b: i8) -> i8 {
  %q = arith.divsi %a, %b : i8
  return %q : i8
}

func.func @small(%x: i8) -> i8 {
  %least = arith.constant -128 : i8
  %q = call @divide(%least, %x) : (i8, i8) -> i8
  return %q : i8
}

func.func @rare(%x: i64) {
  return
}

func.func @refined() -> i32 {
  %five = arith.constant 5 : i32
  return %five : i32
}

func.func @never(%x: i32) -> i32 {
  return %x : i32
}

func.func @retyped(%x: f64) -> f64 {
  return %x : f64
}

//--- endless.mlir
func.func @rare(%x: i64) {
  cf.br ^again
^again:
  cf.br ^again
}

//--- reshape.mlir
func.func @reshape(%a: memref<8xf32>, %shape: memref<2xi8>) -> memref<?x?xf32> {
  %view = memref.reshape %a(%shape) : (memref<8xf32>, memref<2xi8>) -> memref<?x?xf32>
  return %view : memref<?x?xf32>
}

//--- address.mlir
func.func @address(%a: memref<8xf32>) -> index {
  %address = memref.extract_aligned_pointer_as_index %a : memref<8xf32> -> index
  return %address : index
}
