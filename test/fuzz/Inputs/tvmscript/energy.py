from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def energy(X: T.Buffer((2, 3), "float32"), Out: T.Buffer((2,), "float32")):
    T.func_attr({"tirx.noalias": True})
    for c, t in T.grid(2, 3):
        with T.sblock("sum"):
            vc, vt = T.axis.remap("SR", [c, t])
            with T.init():
                Out[vc] = 0.0
            Out[vc] += X[vc, vt] * X[vc, vt]
