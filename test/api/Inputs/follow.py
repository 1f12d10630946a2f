"""Runs the `console` blocks of a page, and finds its `c` blocks in a source file."""

import re
import subprocess
import sys
from pathlib import Path

page, source = (Path(name).read_text() for name in sys.argv[1:])
for excerpt in re.findall(r"```c\n(.*?)```", page, re.S):
    assert " ".join(excerpt.split()) in " ".join(source.split()), excerpt
for block in re.findall(r"```console\n(.*?)```", page, re.S):
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, expected = step.split("\n", 1)
        output = subprocess.check_output(command, shell=True, text=True)
        assert output == expected, f"{command} printed:\n{output}"
