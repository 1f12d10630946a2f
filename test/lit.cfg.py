# ruff: noqa: F821
"""The lit suite. `plumb`, clang, and LLVM's and MLIR's tools are on the PATH."""

import os
import sys

import lit.formats
import lit.util

build = os.path.abspath(lit_config.params["build"])
llvm = lit_config.params["llvm"]
root = os.path.dirname(os.path.dirname(__file__))

config.name = "Plumb"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "bench", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test", "lit")
config.environment["PATH"] = os.pathsep.join([f"{build}/bin", f"{llvm}/bin", os.environ["PATH"]])

runner_libraries = f"{llvm}/lib/libmlir_c_runner_utils.so,{llvm}/lib/libmlir_runner_utils.so"
config.substitutions += [
    ("%mlir-runner", f"mlir-runner --shared-libs={runner_libraries}"),
    ("%python", sys.executable),
    ("%root", root),
    ("%build", build),
]
if lit.util.pythonize_bool(lit_config.params.get("sanitize")):
    config.available_features.add("sanitizer")
