// A kernel that does not return is reported at its location, and what it printed is kept.
// DEFINE: %{run} = not plumb run -O0 %s -e

// RUN: %{run} stray 2>&1 | FileCheck %s --check-prefix=STRAY
// STRAY:      still here
// STRAY-SAME: faults.mlir:[[@LINE+1]]:1: error: @stray crashed on an invalid memory access
func.func @stray() {
  vector.print str "still here"
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.store volatile %null, %null : !llvm.ptr, !llvm.ptr
  return
}

// RUN: %{run} assertion false 2>&1 | FileCheck %s --check-prefix=ASSERT
// ASSERT:      it must hold
// ASSERT-NEXT: faults.mlir:[[@LINE+4]]:3: error: @assertion failed an assertion
func.func @assertion(%holds: i1) {
  %true = arith.constant true
  cf.assert %true, "this one does"
  cf.assert %holds, "it must hold"
  return
}

// RUN: %{run} divide 1 0 2>&1 | FileCheck %s --check-prefix=DIVIDE
// DIVIDE: error: @divide crashed on an integer division by zero
func.func @divide(%a: i32, %b: i32) -> i32 {
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}

// RUN: %{run} trap 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: error: @trap hit a trap
func.func @trap() {
  "llvm.intr.trap"() : () -> ()
  return
}

// RUN: %{run} recursion 2>&1 | FileCheck %s --check-prefix=STACK
// RUN: %{run} large_frame 1000000000 2>&1 | FileCheck %s --check-prefix=STACK
// STACK: error: @{{.*}} overflowed the stack
func.func @recursion() {
  call @recursion() : () -> ()
  call @recursion() : () -> ()
  return
}

func.func @large_frame(%n: index) {
  %room = memref.alloca(%n) : memref<?xindex>
  affine.store %n, %room[0] : memref<?xindex>
  %x = affine.load %room[1] : memref<?xindex>
  vector.print %x : index
  return
}

// RUN: %{run} endless --timeout 0.1 2>&1 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS:      started
// ENDLESS-NEXT: error: @endless did not finish within 0.1 s
func.func @endless() {
  vector.print str "started\n"
  cf.br ^again
^again:
  cf.br ^again
}

// RUN: env ASAN_OPTIONS=allocator_may_return_null=1 %{run} greedy 100000000 --memory-limit 64 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MEMORY --implicit-check-not='out of memory'
// MEMORY: error: @greedy ran out of memory, with a limit of 64 MiB
func.func @greedy(%n: index) -> memref<?xindex> {
  %room = memref.alloc(%n) : memref<?xindex>
  affine.store %n, %room[0] : memref<?xindex>
  return %room : memref<?xindex>
}

// RUN: %{run} leave 3 2>&1 | FileCheck %s --check-prefix=EXIT
// RUN: plumb run %s -e leave 0
// EXIT: error: @leave called exit(3)
func.func private @exit(i32)
func.func @leave(%status: i32) {
  call @exit(%status) : (i32) -> ()
  return
}

// A program that calls malloc itself may cope with its failure.
// RUN: env ASAN_OPTIONS=allocator_may_return_null=1 plumb run %s -e copes --memory-limit 64 \
// RUN:   | FileCheck %s --check-prefix=COPES
// COPES: {{^(1|true)$}}
llvm.func @malloc(i64) -> !llvm.ptr
llvm.mlir.global @kept() : !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.return %null : !llvm.ptr
}
func.func @copes() -> i1 {
  %bytes = arith.constant 1000000000 : i64
  %memory = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  %place = llvm.mlir.addressof @kept : !llvm.ptr
  llvm.store %memory, %place : !llvm.ptr, !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %failed = llvm.icmp "eq" %memory, %null : !llvm.ptr
  return %failed : i1
}
