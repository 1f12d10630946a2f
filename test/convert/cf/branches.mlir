// RUN: plumb opt %s --convert-cf-to-llvm --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @arguments(
// CHECK:         %[[N:.*]] = builtin.unrealized_conversion_cast %arg1 : index to i64
// CHECK:         llvm.cond_br %arg0 weights([1, 9]), ^bb1(%[[N]] : i64), ^bb2
// CHECK:       ^bb1(%[[X:.*]]: i64):
// CHECK-NEXT:    %[[BACK:.*]] = builtin.unrealized_conversion_cast %[[X]] : i64 to index
// CHECK-NEXT:    return %[[BACK]]
// CHECK:       ^bb2:
// CHECK-NEXT:    llvm.br ^bb1(%[[N]] : i64)
// CHECK-NEXT:  }
func.func @arguments(%c: i1, %n: index) -> index {
  cf.cond_br %c weights([1, 9]), ^exit(%n : index), ^other
^exit(%x: index):
  return %x : index
^other:
  cf.br ^exit(%n : index)
^unreachable:
  cf.br ^other
}

// CHECK-LABEL: func.func @switch(
// CHECK:         llvm.switch %{{.*}} : i8, ^bb1(%{{.*}} : i64) [
// CHECK-NEXT:      7: ^bb2,
// CHECK-NEXT:      9: ^bb1(%{{.*}} : i64)
func.func @switch(%flag: si8, %n: index) {
  cf.switch %flag : si8, [default: ^a(%n : index), 7: ^b, 9: ^a(%n : index)]
^a(%x: index):
  return
^b:
  return
}

// A block that an unknown op also goes to keeps its types.
// CHECK-LABEL: func.func @shared_with_unknown(
// CHECK:         cf.br ^bb1(%arg0 : index)
func.func @shared_with_unknown(%n: index) {
  cf.br ^loop(%n : index)
^loop(%x: index):
  "other.br"(%x)[^loop] : (index) -> ()
}
