"""Prints functions that load and store stack slots along random branches. Usage: slots.py SEED"""

import itertools
import random
import sys

SLOTS, FUNCTIONS = 5, 40
random.seed(int(sys.argv[1]))
numbers = itertools.count()


def mix(source, target):
    """Folds a slot into the checksum, and stores that in another."""
    n = next(numbers)
    print(f"%a{n} = memref.load {source}[] : memref<i32>")
    print(f"%b{n} = func.call @mix(%a{n}, %sum) : (i32, memref<i32>) -> i32")
    print(f"memref.store %b{n}, {target}[] : memref<i32>")


def region(depth, ending):
    count, label = random.randint(2, 12), f"^r{next(numbers)}_"
    for i in range(count):
        for _ in range(random.randint(0, 2)):
            slot = f"%s{random.randrange(SLOTS)}"
            mix(*random.choice([(slot, "%sum"), ("%sum", slot)]))
        if depth and random.random() < 0.15:
            print("scf.execute_region {")
            region(depth - 1, "scf.yield")
            print("}")
        n = next(numbers)
        print(f"%c{n} = func.call @choose(%sum, %fuel) : (memref<i32>, memref<i32>) -> i1")
        onward = min(i + random.randint(1, 2), count)
        print(f"cf.cond_br %c{n}, {label}{random.randint(1, count)}, {label}{onward}")
        print(f"{label}{i + 1}:")
    print(ending)


print("""
func.func @mix(%x: i32, %sum: memref<i32>) -> i32 {
  %k = arith.constant 1664525 : i32
  %old = memref.load %sum[] : memref<i32>
  %a = arith.muli %old, %k : i32
  %b = arith.addi %a, %x : i32
  %c = arith.addi %b, %k : i32
  memref.store %c, %sum[] : memref<i32>
  return %c : i32
}
func.func @choose(%sum: memref<i32>, %fuel: memref<i32>) -> i1 {
  %one = arith.constant 1 : i32
  %old = memref.load %fuel[] : memref<i32>
  %left = arith.subi %old, %one : i32
  memref.store %left, %fuel[] : memref<i32>
  %x = func.call @mix(%left, %sum) : (i32, memref<i32>) -> i32
  %goes_on = arith.cmpi sgt, %left, %one : i32
  %is_high = arith.cmpi sgt, %x, %one : i32
  %both = arith.andi %goes_on, %is_high : i1
  return %both : i1
}""")
for f in range(FUNCTIONS):
    print(f"func.func @f{f}(%sum: memref<i32>, %fuel: memref<i32>) {{")
    for s in range(SLOTS):
        print(f"%s{s} = memref.alloca() : memref<i32>")
        mix("%sum", f"%s{s}")
    region(2, "return\n}")
print("""
func.func @main() -> i32 {
  %full = arith.constant 200 : i32
  %sum = memref.alloc() : memref<i32>
  %fuel = memref.alloc() : memref<i32>
  memref.store %full, %sum[] : memref<i32>""")
for f in list(range(FUNCTIONS)) * 5:
    print("memref.store %full, %fuel[] : memref<i32>")
    print(f"call @f{f}(%sum, %fuel) : (memref<i32>, memref<i32>) -> ()")
print("%r = memref.load %sum[] : memref<i32>\nreturn %r : i32\n}")
