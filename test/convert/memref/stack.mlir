// Loops share one stack slot between their turns exactly when nothing can tell.
// RUN: plumb run -O0 %s -e received | FileCheck %s --check-prefix=RECEIVED
// RUN: plumb run -O2 %s -e received | FileCheck %s --check-prefix=RECEIVED
// RUN: plumb run -O0 %s -e lent | FileCheck %s --check-prefix=LENT
// RUN: plumb run -O0 %s -e lent_out | FileCheck %s --check-prefix=LENT
// RUN: plumb run -O2 %s -e untaken 0 | FileCheck %s --check-prefix=LENT
// RUN: plumb run -O0 %s -e kept | FileCheck %s --check-prefix=KEPT
// RUN: plumb run -O2 %s -e kept | FileCheck %s --check-prefix=KEPT
// RUN: plumb run --sanitize %s -e kept | FileCheck %s --check-prefix=KEPT
// RUN: plumb run -O0 %s -e high_rank | FileCheck %s --check-prefix=HIGH
// RUN: plumb run --sanitize %s -e high_rank | FileCheck %s --check-prefix=HIGH

func.func private @erase_rank(%m: memref<2x3xi64>) -> memref<*xi64> {
  %unranked = memref.cast %m : memref<2x3xi64> to memref<*xi64>
  return %unranked : memref<*xi64>
}

// A descriptor for each turn would take 64 MB.
// RECEIVED: 3000000
func.func @received() -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %m = memref.alloca() : memref<2x3xi64>
  %total = affine.for %i = 0 to 1000000 iter_args(%sum = %zero) -> index {
    %unranked = func.call @erase_rank(%m) : (memref<2x3xi64>) -> memref<*xi64>
    %size = memref.dim %unranked, %one : memref<*xi64>
    %next = arith.addi %sum, %size : index
    affine.yield %next : index
  }
  return %total : index
}

!high = memref<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x7xi8>
func.func private @erase_high_rank(%m: !high) -> memref<*xi8> {
  %unranked = memref.cast %m : !high to memref<*xi8>
  return %unranked : memref<*xi8>
}

// HIGH-COUNT-2: 7
func.func @high_rank() {
  %last = arith.constant 19 : index
  %m = memref.alloca() : !high
  affine.for %i = 0 to 2 {
    %unranked = func.call @erase_high_rank(%m) : (!high) -> memref<*xi8>
    %size = memref.dim %unranked, %last : memref<*xi8>
    vector.print %size : index
  }
  return
}

func.func private @fill(%m: memref<8xindex>, %x: index) {
  affine.store %x, %m[7] : memref<8xindex>
  return
}

// LENT: 999999
func.func @lent() -> index {
  %zero = arith.constant 0 : index
  %last = affine.for %i = 0 to 1000000 iter_args(%old = %zero) -> index {
    %m = memref.alloca() : memref<8xindex>
    func.call @fill(%m, %i) : (memref<8xindex>, index) -> ()
    %x = affine.load %m[7] : memref<8xindex>
    affine.yield %x : index
  }
  return %last : index
}

// Any external function will do. This one sees only the first pointer of the descriptor.
func.func private @strlen(memref<4096xi8>) -> i64

func.func @lent_out() -> i64 {
  %zero = arith.constant 0 : i64
  %nul = arith.constant 0 : i8
  %letter = arith.constant 65 : i8
  %total = affine.for %i = 0 to 999999 iter_args(%sum = %zero) -> i64 {
    %text = memref.alloca() : memref<4096xi8>
    affine.store %letter, %text[0] : memref<4096xi8>
    affine.store %nul, %text[1] : memref<4096xi8>
    %length = func.call @strlen(%text) : (memref<4096xi8>) -> i64
    %next = arith.addi %sum, %length : i64
    affine.yield %next : i64
  }
  return %total : i64
}

func.func @untaken(%i: index) -> index {
  %zero = arith.constant 0 : index
  %usual = arith.constant 999999 : index
  %is_taken = arith.cmpi ne, %i, %zero : index
  %x = scf.if %is_taken -> index {
    %m = memref.alloca() : memref<400000000xindex>
    memref.store %i, %m[%zero] : memref<400000000xindex>
    %loaded = memref.load %m[%i] : memref<400000000xindex>
    scf.yield %loaded : index
  } else {
    scf.yield %usual : index
  }
  return %x : index
}

memref.global "private" @kept_memrefs : memref<2xmemref<index>> = uninitialized

func.func private @keep(%m: memref<index>, %i: index) {
  %all = memref.get_global @kept_memrefs : memref<2xmemref<index>>
  memref.store %m, %all[%i] : memref<2xmemref<index>>
  return
}

// KEPT:      10
// KEPT-NEXT: 11
func.func @kept() {
  affine.for %i = 0 to 2 {
    %m = memref.alloca() : memref<index>
    %x = affine.apply affine_map<(i) -> (i + 10)>(%i)
    memref.store %x, %m[] : memref<index>
    func.call @keep(%m, %i) : (memref<index>, index) -> ()
  }
  %all = memref.get_global @kept_memrefs : memref<2xmemref<index>>
  affine.for %i = 0 to 2 {
    %m = memref.load %all[%i] : memref<2xmemref<index>>
    %x = memref.load %m[] : memref<index>
    vector.print %x : index
  }
  return
}
