// RUN: plumb opt %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s

#early = loc("early.c":1:2)

// CHECK: "t.a"() : () -> () loc("early.c":1:2)
"t.a"() : () -> () loc(#early)
// CHECK: "t.b"() : () -> () loc("late"("early.c":1:2))
"t.b"() : () -> () loc(#late)
// CHECK: loc(callsite("f" at "g.c":3:4 to :9))
"t.c"() : () -> () loc(callsite("f"(unknown) at "g.c":3:4 to :9))
// CHECK: loc(fused["a":1:1 to 2:2, "b", "c"])
"t.d"() : () -> () loc(fused["a":1:1 to 2:2, unknown, fused["b", "c"], "b"])
// CHECK: loc("only")
"t.e"() : () -> () loc(fused["only"])
// CHECK: loc(fused<"why">[unknown])
"t.f"() : () -> () loc(fused<"why">[])
// CHECK: "t.g"() : () -> i1 loc("{{.*}}parse_locations.mlir":[[#@LINE + 1]]:6)
%g = "t.g"() : () -> i1

// CHECK: func.func @f(%arg0: i32 loc("late"("early.c":1:2)))
// CHECK: ^bb1(%{{.*}}: i32 loc("block":7:0)):
func.func @f(%x: i32 loc(#late)) {
  cf.br ^next(%x : i32)
^next(%y: i32 loc("block":7)):
  return
}

#late = loc("late"(#early))
