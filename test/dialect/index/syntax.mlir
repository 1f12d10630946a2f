// Both forms are printed as MLIR prints them, and read back.
// RUN: mlir-opt %s -o %t.custom
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff -B - %t.generic
// RUN: plumb opt %t.generic | diff -B - %t.custom

func.func @ops(%a: index, %n: si32) {
  index.constant -3
  index.bool.constant false
  index.sizeof
  index.add %a, %a
  index.sub %a, %a
  index.mul %a, %a
  index.divs %a, %a
  index.divu %a, %a
  index.ceildivs %a, %a
  index.ceildivu %a, %a
  index.floordivs %a, %a
  index.rems %a, %a
  index.remu %a, %a
  index.maxs %a, %a
  index.maxu %a, %a
  index.mins %a, %a
  index.minu %a, %a
  index.shl %a, %a
  index.shrs %a, %a
  index.shru %a, %a
  index.and %a, %a
  index.or %a, %a
  index.xor %a, %a
  index.casts %n : si32 to index
  index.castu %a : index to i128
  index.cmp uge(%a, %a) {note}
  return
}
