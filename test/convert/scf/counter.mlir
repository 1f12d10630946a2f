// A loop ends at its bound even when one more step would wrap the counter, which in MLIR 22's
// lowering it does not. This compares every i4 loop with one that counts in 32 bits.
// RUN: plumb run -O0 %s | FileCheck %s --match-full-lines
// RUN: plumb run -O2 %s | FileCheck %s --match-full-lines

func.func @mix(%hash: i32, %i: i32) -> i32 {
  %c31 = arith.constant 31 : i32
  %scaled = arith.muli %hash, %c31 : i32
  %sum = arith.addi %scaled, %i : i32
  return %sum : i32
}

func.func @wide(%lower: i32, %upper: i32, %step: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %r:2 = scf.while (%i = %lower, %hash = %c1) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi slt, %i, %upper : i32
    scf.condition(%more) %i, %hash : i32, i32
  } do {
  ^bb0(%i: i32, %hash: i32):
    %next = arith.addi %i, %step : i32
    %mixed = func.call @mix(%hash, %i) : (i32, i32) -> i32
    scf.yield %next, %mixed : i32, i32
  }
  return %r#1 : i32
}

func.func @signed(%lower: i32, %upper: i32, %step: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %l = arith.trunci %lower : i32 to i4
  %u = arith.trunci %upper : i32 to i4
  %s = arith.trunci %step : i32 to i4
  %r = scf.for %i = %l to %u step %s iter_args(%hash = %c1) -> i32 : i4 {
    %wide = arith.extsi %i : i4 to i32
    %mixed = func.call @mix(%hash, %wide) : (i32, i32) -> i32
    scf.yield %mixed : i32
  }
  return %r : i32
}

func.func @unsigned(%lower: i32, %upper: i32, %step: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %l = arith.trunci %lower : i32 to i4
  %u = arith.trunci %upper : i32 to i4
  %s = arith.trunci %step : i32 to i4
  %r = scf.for unsigned %i = %l to %u step %s iter_args(%hash = %c1) -> i32 : i4 {
    %wide = arith.extui %i : i4 to i32
    %mixed = func.call @mix(%hash, %wide) : (i32, i32) -> i32
    scf.yield %mixed : i32
  }
  return %r : i32
}

func.func @compare(%narrow: (i32, i32, i32) -> i32, %least: i32, %end: i32) {
  %c1 = arith.constant 1 : i32
  scf.for %lower = %least to %end step %c1 : i32 {
    scf.for %upper = %least to %end step %c1 : i32 {
      scf.for %step = %c1 to %end step %c1 : i32 {
        %expected = func.call @wide(%lower, %upper, %step) : (i32, i32, i32) -> i32
        %actual = func.call_indirect %narrow(%lower, %upper, %step) : (i32, i32, i32) -> i32
        %same = arith.cmpi eq, %expected, %actual : i32
        cf.assert %same, "the loops differ"
      }
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c8 = arith.constant 8 : i32
  %c16 = arith.constant 16 : i32
  %minus_8 = arith.constant -8 : i32
  %signed = func.constant @signed : (i32, i32, i32) -> i32
  %unsigned = func.constant @unsigned : (i32, i32, i32) -> i32
  call @compare(%signed, %minus_8, %c8) : ((i32, i32, i32) -> i32, i32, i32) -> ()
  call @compare(%unsigned, %c0, %c16) : ((i32, i32, i32) -> i32, i32, i32) -> ()

  // With constant bounds: a last step that just fits, and one that does not.
  // CHECK: 27
  // CHECK-NEXT: 28
  // CHECK-NEXT: 9223372036854775805
  // CHECK-NOT: {{.+}}
  %c27 = arith.constant 27 : i8
  %c28 = arith.constant 28 : i8
  %c29 = arith.constant 29 : i8
  %c100 = arith.constant 100 : i8
  scf.for %i = %c27 to %c28 step %c100 : i8 {
    vector.print %i : i8
  }
  scf.for %i = %c28 to %c29 step %c100 : i8 {
    vector.print %i : i8
  }
  %near = arith.constant 9223372036854775805 : index
  %max = arith.constant 9223372036854775807 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %near to %max step %c4 {
    vector.print %i : index
  }
  return
}
