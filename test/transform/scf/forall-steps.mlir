// RUN: plumb opt %s --scf-forall-to-parallel | FileCheck %s

// An scf.parallel may not have such steps.
// CHECK-COUNT-2: scf.forall
// CHECK:         scf.parallel
func.func @steps(%n: index) {
  %zero = arith.constant 0 : index
  scf.forall (%i) = (0) to (%n) step (-1) {}
  scf.forall (%i) = (0) to (%n) step (%zero) {}
  scf.forall (%i) = (0) to (%n) step (%n) {}
  return
}
