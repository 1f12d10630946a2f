"""Prints a module of many functions, or a function of many blocks."""

import sys

TYPE = "tensor<2xi32>"


def functions():
    for i in range(3000):
        print(f"""func.func @f{i}(%t: {TYPE}) -> {TYPE} {{
          %k = arith.constant dense<[-1, {i % 7}]> : {TYPE}
          %r = arith.addi %t, %k : {TYPE}
          return %r : {TYPE}
        }}""")


def blocks():
    """Block i adds i to a sum. The second half of the blocks runs four times, through a loop."""
    print("func.func @main() {\n%c0 = arith.constant 0 : index")
    print("%limit = arith.constant 50000 : i32")
    for i in range(200):
        print(f"%k{i} = arith.constant {i} : i32\n%t{i} = tensor.splat %k{i} : {TYPE}")
    print("cf.br ^b0(%k0 : i32)")
    for i in range(200):
        print(f"""^b{i}(%sum{i}: i32):
          %x{i} = tensor.extract %t{i}[%c0] : {TYPE}
          %next{i} = arith.addi %sum{i}, %x{i} : i32
          cf.br ^b{i + 1}(%next{i} : i32)""")
    print("""^b200(%sum: i32):
      %more = arith.cmpi slt, %sum, %limit : i32
      cf.cond_br %more, ^b100(%sum : i32), ^exit
    ^exit:
      vector.print %sum : i32
      return
    }""")


{"functions": functions, "blocks": blocks}[sys.argv[1]]()
