// The built-in generator gives the sequences that MLIR's does.
// RUN: plumb opt %s --lower-to-llvm | %mlir-runner --entry-point-result=void > %t
// RUN: plumb run -O0 %s | diff %t -
// RUN: FileCheck %s < %t

func.func private @rtsrand(i64) -> !llvm.ptr
func.func private @rtrand(!llvm.ptr, i64) -> i64
func.func private @rtdrand(!llvm.ptr)
func.func private @shuffle(memref<?xi64>, !llvm.ptr) attributes {llvm.emit_c_interface}
func.func private @stdSortI64(index, memref<?xi64>) attributes {llvm.emit_c_interface}
func.func private @rtclock() -> f64

func.func @print_ends(%items: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %step = arith.ceildivui %n, %c3 : index
  scf.for %i = %c0 to %n step %step {
    %item = memref.load %items[%i] : memref<?xi64>
    vector.print %item : i64 punctuation <comma>
  }
  vector.print
  return
}

func.func @shuffle_and_sort(%generator: !llvm.ptr, %n: index) {
  %items = memref.alloc(%n) : memref<?xi64>
  call @shuffle(%items, %generator) : (memref<?xi64>, !llvm.ptr) -> ()
  call @print_ends(%items, %n) : (memref<?xi64>, index) -> ()
  call @stdSortI64(%n, %items) : (index, memref<?xi64>) -> ()
  call @print_ends(%items, %n) : (memref<?xi64>, index) -> ()
  memref.dealloc %items : memref<?xi64>
  return
}

func.func @main() {
  %start = call @rtclock() : () -> f64
  %seed = arith.constant 42 : i64
  %generator = call @rtsrand(%seed) : (i64) -> !llvm.ptr
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %bits = arith.constant 64 : i64
  %ones = arith.constant -1 : i64
  scf.for %shift = %zero to %bits step %one : i64 {
    %mask = arith.shrui %ones, %shift : i64
    %odd = arith.subi %mask, %shift : i64
    %a = func.call @rtrand(%generator, %mask) : (!llvm.ptr, i64) -> i64
    %b = func.call @rtrand(%generator, %odd) : (!llvm.ptr, i64) -> i64
    vector.print %a : i64 punctuation <comma>
    vector.print %b : i64
  }
  %even = arith.constant 6 : index
  %odd = arith.constant 9 : index
  %large = arith.constant 70000 : index
  // CHECK: 0, 2, 4,
  // CHECK: 0, 3, 6,
  // CHECK: 0, 23334, 46668,
  call @shuffle_and_sort(%generator, %even) : (!llvm.ptr, index) -> ()
  call @shuffle_and_sort(%generator, %odd) : (!llvm.ptr, index) -> ()
  call @shuffle_and_sort(%generator, %large) : (!llvm.ptr, index) -> ()
  call @rtdrand(%generator) : (!llvm.ptr) -> ()

  %end = call @rtclock() : () -> f64
  %advanced = arith.cmpf ogt, %end, %start : f64
  // CHECK-NEXT: {{^}}1{{$}}
  vector.print %advanced : i1
  return
}
