// DEFINE: %{check} = (set +e; plumb check %s --effort 0.1 --tool
// DEFINE: %{status} = ; echo "status $?") 2>&1 | FileCheck %s --check-prefix

// RUN: %{check} 'mlir-opt --canonicalize' %{status}=EQUAL
// RUN: %{check} 'plumb opt {} -p "builtin.module(cse{})" < /dev/null' %{status}=EQUAL
// RUN: plumb check --effort 0.1 --save %t --tool 'cat {} < /dev/null' < %s
// EQUAL:      @twice: equal
// EQUAL-NEXT: status 0

// RUN: %{check} 'echo no luck >&2; exit 7' %{status}=FAILS
// FAILS:      {{^}}no luck
// FAILS-NEXT: error: the tool exited with status 7
// FAILS-NEXT: status 2
// RUN: %{check} 'kill -TERM $$' %{status}=SIGNAL
// SIGNAL: error: the tool was ended by signal 15
// RUN: %{check} 'exec sleep 9' --timeout 0.05 %{status}=SLOW
// SLOW: error: the tool did not finish in time
// RUN: %{check} true %{status}=SILENT
// SILENT: error: the tool printed no program
// RUN: %{check} 'echo nonsense' %{status}=NONSENSE
// NONSENSE: <tool>:1:1: error:
// NONSENSE: status 2

// RUN: %{check} 'sed s/arith.addi/arith.muli/' --save %t %{status}=WRONG
// WRONG: after:  plumb run {{.*}}after.mlir -e twice -O0 1
// RUN: plumb run %t/after.mlir 3 | grep -x 9

func.func @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
