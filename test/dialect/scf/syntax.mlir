// Every op reads and prints as in MLIR, and its generic form means the same.
// RUN: plumb opt %s > %t
// RUN: mlir-opt %s | diff - %t
// RUN: plumb opt %s --mlir-print-op-generic | mlir-opt | diff - %t
// RUN: mlir-opt %s --mlir-print-op-generic | plumb opt | diff - %t

func.func @loops(%n: index, %x: i32, %c: i1, %t: tensor<4xf32>) {
  scf.for %i = %n to %n step %n {} {note}
  %a:2 = scf.for unsigned %i = %x to %x step %x iter_args(%p = %x, %q = %c) -> (i32, i1) : i32 {
    scf.yield %p, %q : i32, i1
  }
  scf.while : () -> () { scf.condition(%c) } do { scf.yield } attributes {note}
  %b = scf.while (%p = %x) : (i32) -> i1 {
    scf.condition(%c) %c : i1
  } do {
  ^body(%q: i1):
    scf.yield %x : i32
  }
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {} {note}
  %d:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %c) -> (i32, i1) {
    scf.reduce(%x, %c : i32, i1) {
    ^first(%p: i32, %q: i32):
      scf.reduce.return %p : i32
    }, {
    ^second(%p: i1, %q: i1):
      scf.reduce.return %q : i1
    }
  }
  scf.forall (%i, %j) in (%n, 4) {} {note}
  %e = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {}
  }
  return
}

func.func @choices(%n: index, %x: i32, %c: i1) {
  scf.if %c {}
  scf.if %c {} else {} {note}
  %a = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %x : i32 }
  scf.index_switch %n default {}
  %b:2 = scf.index_switch %n {note} -> i32, i1
    case -1 { scf.yield %x, %c : i32, i1 }
    case 5 { scf.yield %a, %c : i32, i1 }
    default { scf.yield %x, %c : i32, i1 }
  %d = scf.execute_region -> i32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %x : i32
  } {note}
  return
}
