// The first fault is kept, though a smaller file has another.
// RUN: plumb reduce %s --tool 'sh %S/Inputs/fragile.sh' 2>&1 | FileCheck %s --check-prefix=DIVIDE
// DIVIDE: Keeping this fault: the tool {{.*}} 1: error: cannot divide
// DIVIDE-NOT: arith.{{muli|subi}}
// DIVIDE: arith.divsi
// DIVIDE-NOT: arith.{{muli|subi}}

// RUN: sed 's/divsi\|muli/addi/' %s | plumb reduce --tool 'exec sh %S/Inputs/fragile.sh' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CRASH
// CRASH: Keeping this fault: the tool {{.*}}signal 11
// CRASH-NOT: arith.addi
// CRASH: arith.subi
// CRASH-NOT: arith.addi

// RUN: plumb reduce %s --lower-to-llvm 2>&1 | FileCheck %s --check-prefix=PASS
// PASS: Keeping this fault: --lower-to-llvm fails: error:
// PASS-NOT: arith.{{divsi|muli|subi}}
// PASS: affine.for {{.*}} step 0

// Without a fault, the output is left alone.
// RUN: echo old > %t
// RUN: not plumb reduce %s --tool cat -o %t 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: grep old %t
// NONE: error: there is no fault to keep: the rewrite changes nothing
// RUN: not plumb reduce %s --tool 'sh %S/Inputs/fragile.sh' --match multiply 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MATCH
// MATCH: there is no fault to keep: {{.*}}, but does not say 'multiply'
// RUN: not plumb reduce %s --tool 'mlir-opt --misspelt' 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: error: even on an empty file, the tool
// RUN: not plumb reduce %s 2>&1 | FileCheck %s --check-prefix=USAGE
// RUN: not plumb reduce %s --cse --tool cat 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: error: give one of: passes, --tool or --test

// An interrupt keeps what has been gained. The script sends it once the second function is gone.
// RUN: sh -c 'export REDUCER=$$; exec plumb reduce %s -o %t --test "sh %S/Inputs/interrupt.sh"' \
// RUN:   2>&1 | grep Interrupted
// RUN: FileCheck %s --check-prefix=STOPPED --implicit-check-not=@stuck < %t
// STOPPED: arith.divsi

func.func @f(%a: i32, %b: i32) -> i32 {
  %0 = arith.subi %a, %b : i32
  %1 = arith.muli %0, %b : i32
  %2 = arith.divsi %1, %a : i32
  return %2 : i32
}

func.func @stuck() {
  affine.for %i = 0 to 100 step 0 {
  }
  return
}
