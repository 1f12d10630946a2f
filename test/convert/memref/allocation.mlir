// RUN: plumb opt %s --lower-to-llvm -o %t
// RUN: FileCheck %s < %t
// RUN: plumb run -O0 %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run -O2 %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: %mlir-runner %t --entry-point-result=void | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb opt %s --expand-realloc --finalize-memref-to-llvm=use-aligned-alloc -o %t.steps
// RUN: FileCheck %s --check-prefix=ALIGNED < %t.steps
// RUN: plumb run -O0 %t.steps | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb opt %s --finalize-memref-to-llvm=use-generic-functions | FileCheck %s --check-prefix=GENERIC
// RUN: plumb opt %s --expand-realloc=emit-deallocs=false | FileCheck %s --check-prefix=KEEP

// RUN: not plumb run -O0 %s -e sized 4294967296 4294967296 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not plumb run -O0 %s -e sized 2305843009213693952 2 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not plumb run -O0 %s -e sized -1 2 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not plumb run -O0 %s -e spread 17179869185 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: the size of an allocation is negative or too large

// CHECK-LABEL: llvm.func @sized(
// CHECK:         llvm.intr.smul.with.overflow
// CHECK:         %[[MEMORY:.*]] = llvm.call @malloc
// CHECK:         llvm.icmp "ne" %[[MEMORY]]
// ALIGNED:     llvm.call @aligned_alloc
// GENERIC:     llvm.call @_mlir_memref_to_llvm_alloc
// GENERIC:     llvm.call @_mlir_memref_to_llvm_free
func.func @sized(%m: index, %n: index) {
  %a = memref.alloc(%m, %n) : memref<?x?xf32>
  memref.dealloc %a : memref<?x?xf32>
  return
}

func.func @spread(%n: index) {
  %a = memref.alloc(%n) : memref<?xi8, strided<[1073741824]>>
  memref.dealloc %a : memref<?xi8, strided<[1073741824]>>
  return
}

func.func @misalignment(%a: memref<*xvector<16xf32>>, %alignment: index) {
  %address = memref.extract_aligned_pointer_as_index %a : memref<*xvector<16xf32>> -> index
  %rest = arith.remui %address, %alignment : index
  vector.print %rest : index
  return
}

func.func @aligned() {
  %c64 = arith.constant 64 : index
  %c4096 = arith.constant 4096 : index
  %natural = memref.alloc() : memref<3xvector<16xf32>>
  %heap = memref.alloc() {alignment = 4096} : memref<3xvector<16xf32>>
  %stack = memref.alloca() {alignment = 4096} : memref<3xvector<16xf32>>
  %promised = memref.assume_alignment %heap, 4096 : memref<3xvector<16xf32>>
  %a = memref.cast %natural : memref<3xvector<16xf32>> to memref<*xvector<16xf32>>
  %b = memref.cast %promised : memref<3xvector<16xf32>> to memref<*xvector<16xf32>>
  %c = memref.cast %stack : memref<3xvector<16xf32>> to memref<*xvector<16xf32>>
  // OUT-COUNT-3: 0
  call @misalignment(%a, %c64) : (memref<*xvector<16xf32>>, index) -> ()
  call @misalignment(%b, %c4096) : (memref<*xvector<16xf32>>, index) -> ()
  call @misalignment(%c, %c4096) : (memref<*xvector<16xf32>>, index) -> ()
  memref.dealloc %a : memref<*xvector<16xf32>>
  memref.dealloc %heap : memref<3xvector<16xf32>>
  return
}

// KEEP-LABEL:    @resized
// KEEP:            scf.if
// KEEP-NOT:        memref.realloc
// KEEP-COUNT-1:    memref.dealloc
// KEEP-NOT:        memref.dealloc
// KEEP:            return
func.func @resized(%n: index) {
  %c1 = arith.constant 1 : index
  %x = arith.constant 41 : i32
  %a = memref.alloc() : memref<2xi32, 1>
  memref.store %x, %a[%c1] : memref<2xi32, 1>
  %grown = memref.realloc %a(%n) : memref<2xi32, 1> to memref<?xi32, 1>
  %shrunk = memref.realloc %grown : memref<?xi32, 1> to memref<3xi32, 1>
  %moved = memref.realloc %shrunk {alignment = 256} : memref<3xi32, 1> to memref<2xi32, 1>
  %y = memref.load %moved[%c1] : memref<2xi32, 1>
  // OUT-NEXT: 41
  vector.print %y : i32
  memref.dealloc %moved : memref<2xi32, 1>
  return
}

// Were the stack not given back, these turns would take 16 GB of it.
func.func @stack_in_loop(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %c0) -> index {
    %fixed = memref.alloca() : memref<10000xindex>
    memref.store %i, %fixed[%c1] : memref<10000xindex>
    %value = memref.alloca_scope -> index {
      %sized = memref.alloca(%n) : memref<?xi8>
      %v = memref.load %fixed[%c1] : memref<10000xindex>
      %byte = arith.index_cast %v : index to i8
      memref.store %byte, %sized[%i] : memref<?xi8>
      memref.alloca_scope.return %v : index
    }
    %next = arith.addi %partial, %value : index
    scf.yield %next : index
  }
  // OUT-NEXT: 4999950000
  vector.print %sum : index
  return
}

// Each turn's buffer is read in the next, so they cannot be one.
func.func @carried_stack(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloca() : memref<index>
  memref.store %c0, %first[] : memref<index>
  cf.br ^turn(%c1, %first : index, memref<index>)
^turn(%i: index, %before: memref<index>):
  %now = memref.alloca() : memref<index>
  memref.store %i, %now[] : memref<index>
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^turn(%next, %now : index, memref<index>), ^done
^done:
  %last = memref.load %before[] : memref<index>
  // OUT-NEXT: 2
  vector.print %last : index
  return
}

func.func @main() {
  %few = arith.constant 3 : index
  %many = arith.constant 100000 : index
  call @aligned() : () -> ()
  call @resized(%many) : (index) -> ()
  call @stack_in_loop(%many) : (index) -> ()
  call @carried_stack(%few) : (index) -> ()
  return
}
