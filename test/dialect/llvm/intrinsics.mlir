// Every intrinsic prints as in MLIR, and compiles. Each result feeds the next op or memory.
// RUN: mlir-opt %s -o %t.mlir
// RUN: plumb opt %s | diff %t.mlir -
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff %t.generic -
// RUN: plumb opt %t.generic | diff %t.mlir -
// RUN: plumb build %s -O0 -o %t.o
// RUN: plumb build %s -O2 -o %t.o
// RUN: plumb build %s --target=aarch64 -o %t.o

llvm.func @floats(%0: f32) -> f32 {
  %1 = llvm.intr.acos(%0) : (f32) -> f32
  %2 = llvm.intr.asin(%1) : (f32) -> f32
  %3 = llvm.intr.atan(%2) : (f32) -> f32
  %4 = llvm.intr.ceil(%3) : (f32) -> f32
  %5 = llvm.intr.cos(%4) : (f32) -> f32
  %6 = llvm.intr.cosh(%5) : (f32) -> f32
  %7 = llvm.intr.exp(%6) : (f32) -> f32
  %8 = llvm.intr.exp10(%7) : (f32) -> f32
  %9 = llvm.intr.exp2(%8) : (f32) -> f32
  %10 = llvm.intr.fabs(%9) : (f32) -> f32
  %11 = llvm.intr.floor(%10) : (f32) -> f32
  %12 = llvm.intr.log(%11) : (f32) -> f32
  %13 = llvm.intr.log10(%12) : (f32) -> f32
  %14 = llvm.intr.log2(%13) : (f32) -> f32
  %15 = llvm.intr.nearbyint(%14) : (f32) -> f32
  %16 = llvm.intr.rint(%15) : (f32) -> f32
  %17 = llvm.intr.round(%16) : (f32) -> f32
  %18 = llvm.intr.roundeven(%17) : (f32) -> f32
  %19 = llvm.intr.sin(%18) : (f32) -> f32
  %20 = llvm.intr.sinh(%19) : (f32) -> f32
  %21 = llvm.intr.sqrt(%20) : (f32) -> f32
  %22 = llvm.intr.tan(%21) : (f32) -> f32
  %23 = llvm.intr.tanh(%22) : (f32) -> f32
  %24 = llvm.intr.trunc(%23) : (f32) -> f32
  %25 = llvm.intr.atan2(%24, %0) : (f32, f32) -> f32
  %26 = llvm.intr.copysign(%25, %0) : (f32, f32) -> f32
  %27 = llvm.intr.maximum(%26, %0) : (f32, f32) -> f32
  %28 = llvm.intr.maxnum(%27, %0) : (f32, f32) -> f32
  %29 = llvm.intr.minimum(%28, %0) : (f32, f32) -> f32
  %30 = llvm.intr.minnum(%29, %0) : (f32, f32) -> f32
  %31 = llvm.intr.pow(%30, %0) : (f32, f32) -> f32
  %32 = llvm.intr.fma(%31, %0, %0) : (f32, f32, f32) -> f32
  %33 = llvm.intr.fmuladd(%32, %0, %0) : (f32, f32, f32) -> f32
  llvm.return %33 : f32
}

llvm.func @integers(%0: i32) -> i32 {
  %1 = llvm.intr.bitreverse(%0) : (i32) -> i32
  %2 = llvm.intr.bswap(%1) : (i32) -> i32
  %3 = llvm.intr.ctpop(%2) : (i32) -> i32
  %4 = llvm.intr.smax(%3, %0) : (i32, i32) -> i32
  %5 = llvm.intr.smin(%4, %0) : (i32, i32) -> i32
  %6 = llvm.intr.umax(%5, %0) : (i32, i32) -> i32
  %7 = llvm.intr.umin(%6, %0) : (i32, i32) -> i32
  %8 = llvm.intr.sadd.sat(%7, %0) : (i32, i32) -> i32
  %9 = llvm.intr.ssub.sat(%8, %0) : (i32, i32) -> i32
  %10 = llvm.intr.sshl.sat(%9, %0) : (i32, i32) -> i32
  %11 = llvm.intr.uadd.sat(%10, %0) : (i32, i32) -> i32
  %12 = llvm.intr.usub.sat(%11, %0) : (i32, i32) -> i32
  %13 = llvm.intr.ushl.sat(%12, %0) : (i32, i32) -> i32
  %14 = llvm.intr.scmp(%13, %0) : (i32, i32) -> i32
  %15 = llvm.intr.ucmp(%14, %0) : (i32, i32) -> i32
  %16 = llvm.intr.fshl(%15, %0, %0) : (i32, i32, i32) -> i32
  %17 = llvm.intr.fshr(%16, %0, %0) : (i32, i32, i32) -> i32
  llvm.return %17 : i32
}

llvm.func @mixed(%p: !llvm.ptr, %a: i32, %x: f32) {
  %0 = llvm.intr.powi(%x, %a) : (f32, i32) -> f32
  llvm.store volatile %0, %p : f32, !llvm.ptr
  %1 = llvm.intr.ldexp(%x, %a) : (f32, i32) -> f32
  llvm.store volatile %1, %p : f32, !llvm.ptr
  %2 = llvm.intr.lrint(%x) : (f32) -> i64
  llvm.store volatile %2, %p : i64, !llvm.ptr
  %3 = llvm.intr.llrint(%x) : (f32) -> i64
  llvm.store volatile %3, %p : i64, !llvm.ptr
  %4 = llvm.intr.lround(%x) : (f32) -> i64
  llvm.store volatile %4, %p : i64, !llvm.ptr
  %5 = llvm.intr.llround(%x) : (f32) -> i64
  llvm.store volatile %5, %p : i64, !llvm.ptr
  %6 = llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  llvm.store volatile %6, %p : !llvm.struct<(f32, f32)>, !llvm.ptr
  %7 = "llvm.intr.is.fpclass"(%x) <{bit = 3 : i32}> : (f32) -> i1
  llvm.store volatile %7, %p : i1, !llvm.ptr
  %8 = "llvm.intr.abs"(%a) <{is_int_min_poison = false}> : (i32) -> i32
  llvm.store volatile %8, %p : i32, !llvm.ptr
  %9 = "llvm.intr.ctlz"(%a) <{is_zero_poison = true}> : (i32) -> i32
  llvm.store volatile %9, %p : i32, !llvm.ptr
  %10 = "llvm.intr.cttz"(%a) <{is_zero_poison = false}> : (i32) -> i32
  llvm.store volatile %10, %p : i32, !llvm.ptr
  %11 = "llvm.intr.sadd.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.store volatile %11, %p : !llvm.struct<(i32, i1)>, !llvm.ptr
  %12 = "llvm.intr.ssub.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.store volatile %12, %p : !llvm.struct<(i32, i1)>, !llvm.ptr
  %13 = "llvm.intr.smul.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.store volatile %13, %p : !llvm.struct<(i32, i1)>, !llvm.ptr
  %14 = "llvm.intr.uadd.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.store volatile %14, %p : !llvm.struct<(i32, i1)>, !llvm.ptr
  %15 = "llvm.intr.usub.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.store volatile %15, %p : !llvm.struct<(i32, i1)>, !llvm.ptr
  %16 = "llvm.intr.umul.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.store volatile %16, %p : !llvm.struct<(i32, i1)>, !llvm.ptr
  %17 = llvm.intr.expect %a, %a : i32
  llvm.store volatile %17, %p : i32, !llvm.ptr
  llvm.return
}

llvm.func @vectors(%p: !llvm.ptr, %i: vector<4xi32>, %v: vector<4xf32>, %x: f32, %n: i64) {
  %0 = "llvm.intr.vector.reduce.add"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %0, %p : i32, !llvm.ptr
  %1 = "llvm.intr.vector.reduce.mul"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %1, %p : i32, !llvm.ptr
  %2 = "llvm.intr.vector.reduce.and"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %2, %p : i32, !llvm.ptr
  %3 = "llvm.intr.vector.reduce.or"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %3, %p : i32, !llvm.ptr
  %4 = "llvm.intr.vector.reduce.xor"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %4, %p : i32, !llvm.ptr
  %5 = "llvm.intr.vector.reduce.smax"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %5, %p : i32, !llvm.ptr
  %6 = "llvm.intr.vector.reduce.smin"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %6, %p : i32, !llvm.ptr
  %7 = "llvm.intr.vector.reduce.umax"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %7, %p : i32, !llvm.ptr
  %8 = "llvm.intr.vector.reduce.umin"(%i) : (vector<4xi32>) -> i32
  llvm.store volatile %8, %p : i32, !llvm.ptr
  %9 = llvm.intr.vector.reduce.fmax(%v) : (vector<4xf32>) -> f32
  llvm.store volatile %9, %p : f32, !llvm.ptr
  %10 = llvm.intr.vector.reduce.fmin(%v) : (vector<4xf32>) -> f32
  llvm.store volatile %10, %p : f32, !llvm.ptr
  %11 = llvm.intr.vector.reduce.fmaximum(%v) : (vector<4xf32>) -> f32
  llvm.store volatile %11, %p : f32, !llvm.ptr
  %12 = llvm.intr.vector.reduce.fminimum(%v) : (vector<4xf32>) -> f32
  llvm.store volatile %12, %p : f32, !llvm.ptr
  %13 = "llvm.intr.vector.reduce.fadd"(%x, %v) : (f32, vector<4xf32>) -> f32
  llvm.store volatile %13, %p : f32, !llvm.ptr
  %14 = "llvm.intr.vector.reduce.fmul"(%x, %v) : (f32, vector<4xf32>) -> f32
  llvm.store volatile %14, %p : f32, !llvm.ptr
  %15 = llvm.intr.stepvector : vector<4xi32>
  llvm.store volatile %15, %p : vector<4xi32>, !llvm.ptr
  %16 = llvm.intr.get.active.lane.mask %n, %n : i64, i64 to vector<4xi1>
  llvm.store volatile %16, %p : vector<4xi1>, !llvm.ptr
  %17 = llvm.intr.vector.extract %v[2] : vector<2xf32> from vector<4xf32>
  llvm.store volatile %17, %p : vector<2xf32>, !llvm.ptr
  %18 = llvm.intr.vector.insert %17, %v[0] : vector<2xf32> into vector<4xf32>
  llvm.store volatile %18, %p : vector<4xf32>, !llvm.ptr
  %19 = "llvm.intr.vector.interleave2"(%v, %v) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
  llvm.store volatile %19, %p : vector<8xf32>, !llvm.ptr
  %20 = "llvm.intr.vector.deinterleave2"(%v) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
  llvm.store volatile %20, %p : !llvm.struct<(vector<2xf32>, vector<2xf32>)>, !llvm.ptr
  llvm.return
}

llvm.func @masked(%p: !llvm.ptr, %v: vector<4xf32>, %m: vector<4xi1>, %ps: vector<4x!llvm.ptr>) {
  %0 = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  llvm.store volatile %0, %p : vector<4xf32>, !llvm.ptr
  %1 = llvm.intr.masked.gather %ps, %m {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
  llvm.store volatile %1, %p : vector<4xf32>, !llvm.ptr
  llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  llvm.intr.masked.scatter %v, %ps, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  %2 = "llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  llvm.store volatile %2, %p : vector<4xf32>, !llvm.ptr
  "llvm.intr.masked.compressstore"(%v, %p, %m) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  llvm.return
}

llvm.func @matrices(%p: !llvm.ptr, %v: vector<4xf32>, %n: i64) {
  %0 = llvm.intr.matrix.multiply %v, %v {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  llvm.store volatile %0, %p : vector<4xf32>, !llvm.ptr
  %1 = llvm.intr.matrix.transpose %v {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  llvm.store volatile %1, %p : vector<4xf32>, !llvm.ptr
  %2 = llvm.intr.matrix.column.major.load %p, <stride = %n> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xf32> from !llvm.ptr stride i64
  llvm.store volatile %2, %p : vector<4xf32>, !llvm.ptr
  llvm.intr.matrix.column.major.store %v, %p, <stride = %n> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xf32> to !llvm.ptr stride i64
  llvm.return
}

llvm.mlir.global thread_local @own(0 : i32) : i32

llvm.func @memory(%p: !llvm.ptr, %q: !llvm.ptr, %n: i64, %b: i8, %c: i1) {
  "llvm.intr.memcpy"(%p, %q, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memmove"(%p, %q, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memset"(%p, %b, %n) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.prefetch"(%p) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  %0 = llvm.intr.stacksave : !llvm.ptr
  llvm.store volatile %0, %p : !llvm.ptr, !llvm.ptr
  %slot = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.intr.stackrestore %0 : !llvm.ptr
  %1 = llvm.intr.ptrmask %p, %n : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.store volatile %1, %p : !llvm.ptr, !llvm.ptr
  %own = llvm.mlir.addressof @own : !llvm.ptr
  %2 = "llvm.intr.threadlocal.address"(%own) : (!llvm.ptr) -> !llvm.ptr
  llvm.store volatile %2, %p : !llvm.ptr, !llvm.ptr
  %true = llvm.mlir.constant(true) : i1
  llvm.intr.assume %true ["align"(%p, %n : !llvm.ptr, i64)] : i1
  llvm.intr.assume %c : i1
  llvm.intr.debugtrap
  llvm.intr.trap
  llvm.return
}

llvm.func @predicated(%p: !llvm.ptr, %i: vector<4xi32>, %v: vector<4xf32>, %m: vector<4xi1>, %n: i32, %x: f32) vscale_range(1, 16) {
  %0 = "llvm.intr.vp.reduce.add"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %0, %p : i32, !llvm.ptr
  %1 = "llvm.intr.vp.reduce.mul"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %1, %p : i32, !llvm.ptr
  %2 = "llvm.intr.vp.reduce.and"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %2, %p : i32, !llvm.ptr
  %3 = "llvm.intr.vp.reduce.or"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %3, %p : i32, !llvm.ptr
  %4 = "llvm.intr.vp.reduce.xor"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %4, %p : i32, !llvm.ptr
  %5 = "llvm.intr.vp.reduce.smax"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %5, %p : i32, !llvm.ptr
  %6 = "llvm.intr.vp.reduce.smin"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %6, %p : i32, !llvm.ptr
  %7 = "llvm.intr.vp.reduce.umax"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %7, %p : i32, !llvm.ptr
  %8 = "llvm.intr.vp.reduce.umin"(%n, %i, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  llvm.store volatile %8, %p : i32, !llvm.ptr
  %9 = "llvm.intr.vp.reduce.fadd"(%x, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  llvm.store volatile %9, %p : f32, !llvm.ptr
  %10 = "llvm.intr.vp.reduce.fmul"(%x, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  llvm.store volatile %10, %p : f32, !llvm.ptr
  %11 = "llvm.intr.vp.reduce.fmax"(%x, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  llvm.store volatile %11, %p : f32, !llvm.ptr
  %12 = "llvm.intr.vp.reduce.fmin"(%x, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  llvm.store volatile %12, %p : f32, !llvm.ptr
  %13 = llvm.intr.experimental.constrained.fptrunc %x tonearest ignore : f32 to f16
  llvm.store %13, %p : f16, !llvm.ptr
  llvm.return
}
