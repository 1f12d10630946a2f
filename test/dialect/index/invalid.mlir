// RUN: plumb opt %s --split-input-file --verify-diagnostics
// RUN: not mlir-opt %s --split-input-file 2>/dev/null | not grep module

func.func @f(%a: index) {
  // expected-error @below {{an index to an integer}}
  index.casts %a : index to index
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{an index to an integer}}
  index.castu %a : i8 to i16
  return
}
