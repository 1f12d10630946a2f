"""Lists every #include that goes against the order of the layers."""

import re
import sys
from pathlib import Path

LAYERS = [
    "support", "ir", "text", "rewrite", "dialect", "analysis", "transform", "convert",
    "tvmscript", "codegen", "runtime", "exec", "check", "driver",
]  # fmt: skip
USE_LLVM = {"codegen", "exec"}

root = Path(sys.argv[1])
faults = []
for path in sorted([*root.glob("lib/*/**/*.[ch]"), *root.glob("include/**/*.h")]):
    top, layer = path.relative_to(root).parts[:2]
    allowed = LAYERS[: LAYERS.index(layer) + 1] if top == "lib" else []
    for folder in re.findall(r'^#include ["<]([\w.-]+)/', path.read_text(), re.MULTILINE):
        goes_down = folder in LAYERS and folder not in allowed
        if goes_down or folder == ".." or (folder == "llvm-c" and layer not in USE_LLVM):
            faults.append(f"{path.relative_to(root)} includes from {folder}/")
sys.exit("\n".join(faults) or None)
