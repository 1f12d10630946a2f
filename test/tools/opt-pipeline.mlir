// RUN: plumb opt %s -p 'builtin.module(func.func(canonicalize{max-iterations=3 top-down}, cse))' \
// RUN:   | FileCheck %s --check-prefix=OUTER
// RUN: plumb opt %s --pass-pipeline='builtin.module(builtin.module(any(cse)))' | FileCheck %s --check-prefix=INNER
// RUN: plumb opt %s -cse | FileCheck %s --check-prefix=BOTH

// OUTER:      @outer
// OUTER-NEXT:   return
// OUTER:      @inner
// OUTER-NEXT:   arith.constant
// INNER:      @outer
// INNER-NEXT:   arith.constant
// INNER:      @inner
// INNER-NEXT:   return
// BOTH-NOT:   arith.constant
func.func @outer() {
  %dead = arith.constant 1 : i32
  return
}
module {
  func.func @inner() {
    %dead = arith.constant 1 : i32
    return
  }
}

// RUN: not plumb opt %s -p 'builtin.module(func.fun(cse))' 2>&1 | FileCheck %s --check-prefix=ANCHOR
// ANCHOR: error: the pass pipeline names an unknown op 'func.fun'; did you mean 'func.func'?
// RUN: not plumb opt %s -p 'builtin.module(scf.for(cse))' 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: error: passes cannot run on 'scf.for'
// RUN: not plumb opt %s -p 'func.func(cse)' 2>&1 | FileCheck %s --check-prefix=ROOT
// ROOT: error: a pass pipeline has the form 'builtin.module(...)'
// RUN: not plumb opt %s -p 'builtin.module(cse' 2>&1 | FileCheck %s --check-prefix=OPEN
// OPEN: error: expected ',' or ')' at column 19
// RUN: not plumb opt %s -p 'builtin.module(cse)' --cse 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: error: give passes as flags or in --pass-pipeline, not both
// RUN: not plumb opt %s --canonicalise 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: error: unknown flag '--canonicalise'; did you mean '--canonicalize'?
// RUN: not plumb opt %s --canonicalize=topdown 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: error: pass 'canonicalize' has no option 'topdown'; did you mean 'top-down'?
// RUN: not plumb opt %s --canonicalize=max-iterations=many 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: error: option 'max-iterations' of pass 'canonicalize' takes an integer, not 'many'

// RUN: plumb opt %s --canonicalize="disable-patterns=a,b max-iterations=2" --cse --dump-pass-pipeline \
// RUN:   --mlir-print-ir-after-all --mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=WATCH
// WATCH:      builtin.module(canonicalize{max-iterations=2 disable-patterns=a,b},cse)
// WATCH-NEXT: IR Dump After canonicalize
// WATCH-NEXT: module {
// WATCH:      IR Dump After cse
// WATCH:      Parser
// WATCH:      cse
// WATCH:      Total
