"""What the suites share: running and timing commands, inputs, and tables."""

import functools
import os
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
KERNELS = sorted((HERE / "kernels").glob("*.mlir"))
# The shortest of MLIR's pipelines that lowers the kernels.
MLIR_LOWERING = "--lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts"


@functools.cache
def llvm_prefix() -> Path:
    return Path(subprocess.check_output(["llvm-config-22", "--prefix"], text=True).strip())


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Bench:
    build: Path
    work: Path
    only: str

    def wants(self, row: str) -> bool:
        return re.search(self.only, row) is not None

    def write(self, name: str, text: str) -> str:
        """Returns the name, which commands can use because they run in the same folder."""
        (self.work / name).write_text(text)
        return name

    def run(self, command: str, status: int = 0) -> Cost:
        cost = self.measure(command, status, subprocess.DEVNULL)
        if not cost:
            self.measure(command, status, None)  # Once more, to show what it says.
            sys.exit(f"failed: {command}")
        return cost

    def attempt(self, command: str, seconds: int = 60) -> Cost | None:
        """For a command that may fail, which it does in silence, or take too long."""
        return self.measure(f"timeout {seconds} {command}", 0, subprocess.DEVNULL)

    def measure(self, command: str, status: int, errors: int | None) -> Cost | None:
        """Runs a command or a pipeline of them, with no shell. The memory is the largest one's."""
        path = f"{self.build}/bin:{llvm_prefix()}/bin:{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path}
        stages = [shlex.split(stage) for stage in command.split(" | ")]
        children: list[subprocess.Popen[bytes]] = []
        start = time.perf_counter()
        for stage in stages:
            source = children[-1].stdout if children else None
            sink = subprocess.DEVNULL if stage is stages[-1] else subprocess.PIPE
            children.append(
                subprocess.Popen(
                    stage, stdin=source, stdout=sink, stderr=errors, cwd=self.work, env=environment
                )
            )
            if source:
                source.close()
        ends = [os.wait4(child.pid, 0) for child in children]
        seconds = time.perf_counter() - start
        for child, (_, code, _) in zip(children, ends, strict=True):
            child.returncode = os.waitstatus_to_exitcode(code)
        if children[-1].returncode != status or any(child.returncode for child in children[:-1]):
            return None
        return Cost(seconds, max(usage.ru_maxrss for _, _, usage in ends) / 1024)

    def best(self, *commands: str, status: int = 0) -> list[Cost]:
        """Each command's quickest run. They take turns for two seconds, and at least twice."""
        deadline = time.perf_counter() + 2
        turns: list[list[Cost]] = []
        while len(turns) < 2 or (time.perf_counter() < deadline and len(turns) < 50):
            turns.append([self.run(command, status) for command in commands])
        return [min(costs) for costs in zip(*turns, strict=True)]


def module_of_kernels(count: int) -> str:
    """`count` kernels, renamed so that they fit in one module."""
    texts = [path.read_text().replace("attributes {llvm.emit_c_interface}", "") for path in KERNELS]
    return "".join(texts[i % len(texts)].replace("@kernel", f"@kernel{i}") for i in range(count))


def header(*cells: str) -> None:
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.{1 if seconds < 0.1 else 0}f}"


def ratio(value: float) -> str:
    return f"{value:.{2 if value < 3 else 1}f}x"
