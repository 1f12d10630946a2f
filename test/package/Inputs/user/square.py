from tvm.script import tir as T


@T.prim_func
def square(A: T.Buffer((3,), "float32")):
    for i in range(3):
        A[i] = A[i] * A[i]
