"""Runs the commands that the README and the manual show. docs/architecture.md has the rules."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

root, scratch = (Path(word) for word in sys.argv[1:])
# The manual's `python3` is the one that runs the tests, which has NumPy.
PATH = os.pathsep.join([str(scratch / "bin"), os.environ["PATH"]])
BLOCK = re.compile(r"^( *)```(\w*) ?(\S*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def shell(script, folder):
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env={**os.environ, "PLUMB": str(root), "TMPDIR": str(folder), "PATH": PATH},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def transcript_faults(text, folder):
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, expected = re.split(r"(?<!\\)\n", step, maxsplit=1)
        result = shell(command, folder)
        pattern = ".*".join(map(re.escape, expected.strip().split("...")))
        is_silent_failure = result.returncode and not expected.strip()
        if is_silent_failure or not re.fullmatch(pattern, result.stdout.strip(), re.DOTALL):
            yield f"$ {command}\n{result.stdout}"


def block_faults(language, mark, text, folder):
    if mark == "skip":
        return
    if mark:
        (folder / mark).write_text(text)
    elif language == "console":
        yield from transcript_faults(text, folder)
    elif language == "sh":
        result = shell("set -x\n" + text, folder)
        if result.returncode:
            yield result.stdout
    elif re.search(r"^(\$|plumb) ", text, re.MULTILINE):
        yield "mark a block of commands as `sh` or `console`"


def page_faults(page):
    folder = shutil.copytree(root / "docs/examples", scratch / page.stem)
    # The README speaks from the top of the checkout.
    (folder / "docs").mkdir()
    (folder / "docs/examples").symlink_to(folder)
    text = page.read_text()
    for block in BLOCK.finditer(text):
        indent, language, mark, body = block.groups()
        line = text.count("\n", 0, block.start()) + 1
        body = re.sub(f"^{indent}", "", body, flags=re.MULTILINE)
        for fault in block_faults(language, mark, body, folder):
            yield f"{page.relative_to(root)}:{line}: {fault}"


(scratch / "bin").mkdir(parents=True)
(scratch / "bin/python3").symlink_to(sys.executable)
pages = [root / "README.md", *sorted(root.glob("docs/*.md"))]
sys.exit("\n".join(fault for page in pages for fault in page_faults(page)) or None)
