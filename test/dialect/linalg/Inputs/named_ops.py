"""Prints a function for each named op of linalg and each kind of element that it takes."""

import itertools

UNARY = "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf"
# Operands as letters, one for each dimension. A dot is a scalar.
PRODUCTS = """
    dot:k,k, matvec:mk,k,m vecmat:k,kn,n matmul:mk,kn,mn batch_matvec:bmk,bk,bm
    batch_vecmat:bk,bkn,bn batch_matmul:bmk,bkn,bmn batch_reduce_matmul:bmk,bkn,mn
    mmt4d:mkil,nkjl,mnij batch_mmt4d:bmkil,bnkjl,bmnij quantized_matmul:mk,kn,.,.,mn
    quantized_batch_matmul:bmk,bkn,.,.,bmn conv_1d:w,x,w conv_2d:hw,yx,hw conv_3d:dhw,zyx,dhw
"""
CONVOLUTIONS = """
    1d_nwc_wcf 1d_ncw_fcw 2d_nhwc_hwcf 2d_nhwc_hwcf_q 2d_nhwc_fhwc 2d_nhwc_fhwc_q 2d_nchw_fchw
    2d_nchw_fchw_q 2d_ngchw_fgchw 2d_ngchw_gfchw 2d_ngchw_gfchw_q 2d_nhwgc_gfhwc 2d_nhwgc_gfhwc_q
    3d_ndhwc_dhwcf 3d_ndhwc_dhwcf_q 3d_ncdhw_fcdhw
"""
DEPTHWISE = """
    1d_nwc_wc 1d_ncw_cw 1d_nwc_wcm 2d_nhwc_hwc 2d_nhwc_hwc_q 2d_nchw_chw 2d_nhwc_hwcm
    2d_nhwc_hwcm_q 3d_ndhwc_dhwc 3d_ncdhw_cdhw 3d_ndhwc_dhwcm
"""
POOLING = """
    nwc_sum nwc_max nwc_min nwc_max_unsigned nwc_min_unsigned ncw_sum ncw_max nhwc_sum nhwc_max
    nhwc_min nhwc_max_unsigned nhwc_min_unsigned nchw_sum nchw_max ndhwc_sum ndhwc_max ndhwc_min
"""
numbers = itertools.count()


def emit(op, operands, elements, attributes=""):
    """The inputs hold the first of `elements`, and the init the last."""
    types = []
    for position, letters in enumerate(operands, 1):
        element = elements[-1] if position == len(operands) else elements[0]
        types.append(element if letters == "." else f"tensor<{'?x' * len(letters)}{element}>")
    names = [f"%a{i}" for i in range(len(types))]
    print(f"func.func @f{next(numbers)}({', '.join(map(': '.join, zip(names, types)))})")
    print(f"    -> {types[-1]} {{")
    print(f"  %r = linalg.{op} {attributes} ins({', '.join(names[:-1])} : {', '.join(types[:-1])})")
    print(f"      outs({names[-1]} : {types[-1]}) -> {types[-1]}")
    print(f"  return %r : {types[-1]}\n}}")


def steps(count):
    kind = f"tensor<{count}xi64>"
    strides, dilations = [2, 3, 4][:count], [5, 6, 7][:count]
    return f"{{strides = dense<{strides}> : {kind}, dilations = dense<{dilations}> : {kind}}}"


for op in UNARY.split():
    emit(op, ["ij", "ij"], ["f32"])
    emit("elementwise", ["i", "i"], ["f64"], f"kind=#linalg.elementwise_kind<{op}>")
for element, ops in {
    "f32": "add sub mul div max min powf",
    "i16": "add sub mul div div_unsigned max min",
    "i1": "add mul",
}.items():
    for op in ops.split():
        emit(op, ["ij"] * 3, [element])
for kind in "max_signed", "min_signed", "max_unsigned", "min_unsigned":
    emit("elementwise", ["i"] * 3, ["i8"], f"kind=#linalg.elementwise_kind<{kind}>")
emit("select", ["i"] * 4, ["i1"])
emit("fill", [".", "ij"], ["f32"])
for pair in itertools.permutations(["i8", "i32", "f16", "f32"], 2):
    for cast in "signed", "unsigned":
        emit("copy", ["i", "i"], pair, f"{{cast = #linalg.type_fn<cast_{cast}>}}")
for elements in ["f16", "f32"], ["i8", "i32"]:
    for op, operands in (entry.split(":") for entry in PRODUCTS.split()):
        emit(op, operands.split(","), elements)
    for prefix, names in ("conv", CONVOLUTIONS), ("depthwise_conv", DEPTHWISE):
        for name in names.split():
            rank, image, kernel, *quantized = name.split("_")
            operands = [image, kernel, *".." * len(quantized), image + "m" * ("m" in kernel)]
            emit(f"{prefix}_{name}", operands, elements, steps(int(rank[0])))
    for name in POOLING.split():
        image = name.split("_")[0]
        if "unsigned" not in name or elements[0] == "i8":
            emit(f"pooling_{name}", [image, image[2:], image], elements, steps(len(image) - 2))
