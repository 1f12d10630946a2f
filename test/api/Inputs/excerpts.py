"""Finds the `c` blocks of a page in a source file."""

import re
import sys
from pathlib import Path

page, source = (Path(name).read_text() for name in sys.argv[1:])
for excerpt in re.findall(r"```c\n(.*?)```", page, re.S):
    assert " ".join(excerpt.split()) in " ".join(source.split()), excerpt
