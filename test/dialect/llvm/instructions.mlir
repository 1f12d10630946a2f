// Every instruction prints as in MLIR, and compiles.
// RUN: mlir-opt %s -o %t.mlir
// RUN: plumb opt %s | diff %t.mlir -
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff %t.generic -
// RUN: plumb opt %t.generic | diff %t.mlir -
// RUN: plumb build %s -O0 -o %t.o
// RUN: plumb build %s -O2 -o %t.o
// RUN: plumb build %s --target=aarch64 -o %t.o

#hints = #llvm.loop_annotation<disableNonforced = true, vectorize = <disable = false, width = 16 : i32>,
                               unroll = <count = 4 : i32, full = false>, mustProgress = true>

llvm.mlir.global private unnamed_addr constant @text("hi\00") {alignment = 4 : i64}
llvm.mlir.global hidden thread_local @grid(dense<1.0> : tensor<2x2xf32>) : !llvm.array<2 x array<2 x f32>>
llvm.mlir.global internal @computed() : !llvm.struct<(i32, ptr)> {
  %0 = llvm.mlir.undef : !llvm.struct<(i32, ptr)>
  %1 = llvm.mlir.addressof @text : !llvm.ptr
  %2 = llvm.insertvalue %1, %0[1] : !llvm.struct<(i32, ptr)>
  llvm.return %2 : !llvm.struct<(i32, ptr)>
}
llvm.mlir.global external @elsewhere() : !llvm.struct<"named", packed (i32, ptr<1>, vector<4x!llvm.ptr>)>
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func internal local_unnamed_addr fastcc @local() attributes {
    sym_visibility = "private", no_inline, passthrough = ["cold"],
    memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none,
                                          errnoMem = none, targetMem0 = none, targetMem1 = none>} {
  llvm.return
}

llvm.func @integers(%a: i32, %b: i32) -> (i32 {llvm.noundef}) {
  %0 = llvm.add %a, %b overflow<nsw, nuw> : i32
  %1 = llvm.sub %0, %a : i32
  %2 = llvm.mul %1, %b overflow<nuw> : i32
  %3 = llvm.shl %2, %a : i32
  %4 = llvm.udiv exact %3, %b : i32
  %5 = llvm.sdiv %4, %b : i32
  %6 = llvm.lshr %5, %b : i32
  %7 = llvm.ashr exact %6, %b : i32
  %8 = llvm.urem %7, %b : i32
  %9 = llvm.srem %8, %b : i32
  %10 = llvm.and %9, %b : i32
  %11 = llvm.or disjoint %10, %a : i32
  %12 = llvm.xor %11, %b : i32
  %13 = llvm.icmp "uge" %12, %a : i32
  %14 = llvm.select %13, %a, %b : i1, i32
  %15 = llvm.freeze %14 : i32
  llvm.return %15 : i32
}

llvm.func @floats(%x: vector<4xf32>) -> vector<4xi1> {
  %0 = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<nnan, contract>} : vector<4xf32>
  %1 = llvm.fsub %0, %x : vector<4xf32>
  %2 = llvm.fmul %1, %x : vector<4xf32>
  %3 = llvm.fdiv %2, %x : vector<4xf32>
  %4 = llvm.frem %3, %x : vector<4xf32>
  %5 = llvm.fneg %4 : vector<4xf32>
  %6 = llvm.fcmp "uno" %5, %x {fastmathFlags = #llvm.fastmath<fast>} : vector<4xf32>
  llvm.return %6 : vector<4xi1>
}

llvm.func @casts(%a: i32) -> i64 {
  %0 = llvm.trunc %a overflow<nuw> : i32 to i8
  %1 = llvm.sext %0 : i8 to i16
  %2 = llvm.zext nneg %1 : i16 to i32
  %3 = llvm.sitofp %2 : i32 to f16
  %4 = llvm.fpext %3 : f16 to f64
  %5 = llvm.fptrunc %4 : f64 to bf16
  %6 = llvm.fptosi %5 : bf16 to i32
  %7 = llvm.uitofp nneg %6 : i32 to f64
  %8 = llvm.bitcast %7 : f64 to vector<2xf32>
  %9 = llvm.fptoui %8 : vector<2xf32> to vector<2xi32>
  %10 = llvm.bitcast %9 : vector<2xi32> to i64
  %11 = llvm.inttoptr %10 : i64 to !llvm.ptr
  %12 = llvm.addrspacecast %11 : !llvm.ptr to !llvm.ptr<3>
  %13 = llvm.ptrtoint %12 : !llvm.ptr<3> to i64
  llvm.return %13 : i64
}

llvm.func @aggregates(%v: vector<4xf32>, %i: i64) -> vector<3xf32> {
  %0 = llvm.mlir.constant(dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>) : !llvm.array<2 x vector<2xf32>>
  %1 = llvm.extractvalue %0[1] : !llvm.array<2 x vector<2xf32>>
  %2 = llvm.extractelement %1[%i : i64] : vector<2xf32>
  %3 = llvm.insertelement %2, %v[%i : i64] : vector<4xf32>
  %4 = llvm.shufflevector %3, %v [0, -1, 7] : vector<4xf32>
  %5 = llvm.mlir.constant(1 : index) : i64
  %6 = llvm.mlir.constant([1.0 : f32, 2.0 : f32]) : !llvm.struct<(f32, f32)>
  %7 = llvm.mlir.zero : !llvm.ptr
  %8 = llvm.mlir.poison : i1
  llvm.return %4 : vector<3xf32>
}

llvm.func @memory(%a: i32, %p: !llvm.ptr {llvm.noalias, llvm.align = 8 : i64}, %x: f32) {
  %0 = llvm.getelementptr inbounds|nuw %p[%a, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x f32>
  %1 = llvm.getelementptr nusw %0[1] : (!llvm.ptr) -> !llvm.ptr, f32
  %2 = llvm.alloca %a x f32 {alignment = 16 : i64} : (i32) -> !llvm.ptr
  %3 = llvm.load volatile %1 atomic syncscope("singlethread") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %4 = llvm.load %2 invariant {nontemporal} : !llvm.ptr -> i32
  llvm.store %4, %p : i32, !llvm.ptr
  llvm.store volatile %3, %p atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  %5 = llvm.atomicrmw fmaximum %p, %x acq_rel : !llvm.ptr, f32
  %6 = llvm.cmpxchg weak %p, %a, %a seq_cst monotonic : !llvm.ptr, i32
  llvm.fence syncscope("singlethread") seq_cst
  llvm.return
}

llvm.func @calls(%a: i32, %p: !llvm.ptr, %x: f32) {
  %0 = llvm.call @printf(%p, %a) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.call fastcc tail @local() : () -> ()
  llvm.call %p(%a) : !llvm.ptr, (i32 {llvm.signext}) -> ()
  %1 = llvm.call_intrinsic "llvm.sqrt"(%x) : (f32) -> f32
  %2 = llvm.inline_asm has_side_effects asm_dialect = att "", "=r,0" %a : (i32) -> i32
  llvm.unreachable
}

llvm.func @branches(%a: i32, %c: i1) -> i32 {
  llvm.switch %a : i32, ^loop(%a : i32) [-1: ^loop(%a : i32), 2: ^out]
^loop(%i: i32):
  llvm.cond_br %c weights([1, 2]), ^loop(%i : i32), ^out {loop_annotation = #hints}
^out:
  llvm.switch %a : i32, ^last []
^last:
  llvm.br ^end(%a : i32)
^end(%r: i32):
  llvm.return %r : i32
}
