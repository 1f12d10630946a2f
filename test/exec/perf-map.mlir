// perf reads the names of generated code from a file, which is written only on request.
// RUN: sh -c 'echo /tmp/perf-$$.map > %t.path; rm -f /tmp/perf-$$.map; exec plumb run %s 3'
// RUN: not test -e $(cat %t.path)
// RUN: sh -c 'echo /tmp/perf-$$.map > %t.path; exec plumb run %s 3 --perf-map' > %t.out
// RUN: mv $(cat %t.path) %t.map
// RUN: cat %t.out %t.map > %t.both && %python -c "import sys; \
// RUN:   address, *rows = [line.split() for line in sys.stdin]; \
// RUN:   assert [name for start, size, name in rows if int(start, 16) == int(address[0])] == ['own_address']" \
// RUN:   < %t.both

llvm.func @own_address(%unused: i32) -> i64 {
  %pointer = llvm.mlir.addressof @own_address : !llvm.ptr
  %address = llvm.ptrtoint %pointer : !llvm.ptr to i64
  llvm.return %address : i64
}
