"""Prints a program that fills and checks a 5x6 memref of each layout, static and dynamic."""

LAYOUTS = [
    ("strided<[20, 3], offset: 7>", []),
    ("strided<[-6, -1]>", []),
    ("strided<[?, ?], offset: ?>", [4, -13, 2]),
    ("affine_map<(i, j)[s, o] -> (i * s + j + o)>", [9, 100]),
    ("affine_map<(i, j) -> (j, i)>", []),
    ("affine_map<(i, j) -> (i floordiv 2, j floordiv 4, i mod 2, j mod 4)>", []),
    ("affine_map<(i, j) -> (i - j, j)>", []),
    ("affine_map<(i, j) -> (j ceildiv 4 + i * 3, (j + 3) mod 4)>", []),
    ("affine_map<(i, j)[s] -> (i + s, j)>", [-3]),
    ("affine_map<(i, j)[s] -> (i * s, j)>", [-2]),
    ("affine_map<(i, j)[a, b] -> (i floordiv a, j floordiv b, i mod a, j mod b)>", [2, 4]),
    ("affine_map<(i, j)[a, b, c, d] -> (i * a + c, j * b + d)>", [2, 3, 5, -1]),
]

# The allocator hands out the middle of an arena of zeros, so that we can count what was
# written outside the bytes that were asked for.
PRELUDE = """
memref.global "private" @arena : memref<32768xi8> = dense<0> {alignment = 8}
memref.global "private" @size : memref<i64> = uninitialized

func.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {
  %cell = memref.get_global @size : memref<i64>
  memref.store %size, %cell[] : memref<i64>
  %arena = memref.get_global @arena : memref<32768xi8>
  %start = memref.extract_aligned_pointer_as_index %arena : memref<32768xi8> -> index
  %middle = affine.apply affine_map<(p) -> (p + 16384)>(%start)
  %address = arith.index_cast %middle : index to i64
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  return %pointer : !llvm.ptr
}

func.func @count_strays() -> index {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i8
  %cell = memref.get_global @size : memref<i64>
  %bytes = memref.load %cell[] : memref<i64>
  %size = arith.index_cast %bytes : i64 to index
  %arena = memref.get_global @arena : memref<32768xi8>
  affine.for %i = 0 to %size {
    affine.store %zero, %arena[%i + 16384] : memref<32768xi8>
  }
  %strays = affine.for %i = 0 to 32768 iter_args(%sum = %c0) -> index {
    %byte = affine.load %arena[%i] : memref<32768xi8>
    %stray = arith.index_castui %byte : i8 to index
    %next = arith.addi %sum, %stray : index
    affine.yield %next : index
  }
  return %strays : index
}

func.func @report(%a: memref<5x6xindex>) {
  %c0 = arith.constant 0 : index
  %wrong = affine.for %k = 0 to 30 iter_args(%sum = %c0) -> index {
    %found = affine.load %a[%k floordiv 6, %k mod 6] : memref<5x6xindex>
    %expected = affine.apply affine_map<(k) -> (k + 1)>(%k)
    %error = arith.xori %found, %expected : index
    %next = arith.ori %sum, %error : index
    affine.yield %next : index
  }
  %strays = call @count_strays() : () -> index
  %faults = arith.ori %wrong, %strays : index
  vector.print %faults : index
  return
}
"""

CASE = """
func.func @case{n}(%rows: index, %columns: index) {{
  {constants}
  %a = memref.alloc({sizes}){symbols} : {type}
  %b = memref.cast %a : {type} to {dynamic}
  %plain = memref.alloca() : memref<5x6xindex>
  affine.for %i = 0 to 5 {{
    affine.for %j = 0 to 6 {{
      %value = affine.apply affine_map<(i, j) -> (i * 6 + j + 1)>(%i, %j)
      memref.store %value, %a[%i, %j] : {type}
    }}
  }}
  memref.copy %b, %plain : {dynamic} to memref<5x6xindex>
  call @report(%plain) : (memref<5x6xindex>) -> ()
  return
}}
"""

print(PRELUDE)
cases = [(shape, *layout) for layout in LAYOUTS for shape in ("5x6", "?x?")]
for n, (shape, layout, values) in enumerate(cases):
    names = [f"%s{i}" for i in range(len(values))]
    constants = (f"%s{i} = arith.constant {value} : index" for i, value in enumerate(values))
    text = CASE.format(
        n=n,
        constants=" ".join(constants),
        sizes="%rows, %columns" if "?" in shape else "",
        symbols=f"[{', '.join(names)}]" if names else "",
        type=f"memref<{shape}xindex, {layout}>",
        dynamic=f"memref<?x?xindex, {layout}>",
    )
    print(text)
print("func.func @main() {")
print("  %rows = arith.constant 5 : index\n  %columns = arith.constant 6 : index")
for n in range(len(cases)):
    print(f"  call @case{n}(%rows, %columns) : (index, index) -> ()")
print("  return\n}")
