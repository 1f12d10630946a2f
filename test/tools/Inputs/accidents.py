"""Runs each subcommand into each kind of accident, in the current folder."""

import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

FILES = {
    "k.mlir": """
        func.func @f(%x: i32) -> (i32, memref<64xi32>) {
          %m = memref.alloc() : memref<64xi32>
          affine.for %i = 0 to 64 { affine.store %x, %m[%i] : memref<64xi32> }
          return %x, %m : i32, memref<64xi32>
        }""",
    "spins.mlir": """
        func.func @f() {
          %0 = arith.constant 0 : i32
          cf.br ^again
        ^again:
          vector.print str "spinning"
          cf.br ^again
        }""",
    "greedy.mlir": """
        func.func @f() -> memref<?xi8> {
          %size = arith.constant 0x4000000000000 : index
          %m = memref.alloc(%size) : memref<?xi8>
          return %m : memref<?xi8>
        }""",
    # A linker or tool that starts a program, leaves a temporary file if it is a linker, and hangs.
    "slow/cc": '#!/bin/sh\n[ $# = 0 ] || mktemp\nsleep 600 &\necho $! > "$STARTED"\nwait\n',
    "broken/cc": "#!/bin/sh\nmktemp > /dev/null\necho no such linker\nexit 1\n",
    **dict.fromkeys(["old.mlir", "old.o", "old.so", "old.h", "old/result0.npy"], "old"),
}
PLUMB = shutil.which("plumb")
STARTED = Path("started").absolute()
REDUCE = ["reduce", "k.mlir", "--test", "grep -q affine.store"]
PRINTERS = [
    ["--help"],
    ["opt", "k.mlir"],
    ["build", "k.mlir", "--emit=s", "-o", "-", "--header", "old.h"],
    ["run", "k.mlir", "1"],
    ["check", "k.mlir", "--cse", "--effort=0.1"],
    ["describe", "ops"],
    REDUCE,
]
WRITERS = [
    ["opt", "k.mlir", "-o"],
    ["build", "k.mlir", "--emit=o", "--header", "old.h", "-o"],
    ["build", "k.mlir", "-o", "old.o", "--header"],
    ["run", "k.mlir", "1", "-o"],
    [*REDUCE, "-o"],
]


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def start(words, path=None, file_limit=None, **streams):
    def prepare():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        if file_limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))

    environment = {**os.environ, "TMPDIR": os.path.abspath("tmp"), "STARTED": str(STARTED)}
    environment["ASAN_OPTIONS"] = "allocator_may_return_null=1"
    environment["PATH"] = path or environment["PATH"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **streams}
    return subprocess.Popen(
        [PLUMB, *words],
        env=environment,
        preexec_fn=prepare,
        start_new_session=True,
        stderr=subprocess.PIPE,
        text=True,
        **streams,
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, condition
        time.sleep(0.01)


def session_is_over(session):
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, member_of = stat.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(member_of) == session and state != "Z":
            return False
    return True


def expect(process, message, status=None):
    output, errors = process.communicate(timeout=60)
    story = (process.args, process.returncode, errors)
    assert errors.count("error:") == 1 and message in errors, story
    assert process.returncode == (status or (2 if "check" in process.args else 1)), story
    wait_until(lambda: session_is_over(process.pid))
    STARTED.unlink(missing_ok=True)
    assert contents() == untouched, story
    return output


def fail_to_write():
    for words in PRINTERS:
        with open("/dev/full", "w") as full:
            expect(start(words, stdout=full), "No space left on device")
        reader, writer = os.pipe()
        os.close(reader)
        expect(start(words, stdout=writer), "Broken pipe")
        os.close(writer)
    for words in WRITERS:
        expect(start([*words, "absent/out"]), "cannot write 'absent/out': No such file")
        expect(start([*words, "k.mlir/out"]), "cannot write 'k.mlir/out': Not a directory")
    expect(start([*WRITERS[2], "absent/"]), "cannot write 'absent/'")
    expect(start([*WRITERS[2], "/dev/full"]), "No space left on device")
    wrong = ["check", "--tool", "sed s/64\\ {/63\\ {/", "--save", "absent/out"]
    with open("k.mlir") as source:
        expect(start(wrong, stdin=source), "cannot save before.mlir in 'absent/out'", status=1)

    # A limit on the size of files stands in for a disk that fills up halfway.
    for words in [
        ["opt", "k.mlir", "-o", "k.mlir"],
        ["build", "k.mlir", "-o", "old.o", "--header", "old.h"],
        ["build", "k.mlir", "-o", "old.so"],
        ["run", "k.mlir", "1", "-o", "old"],
        ["run", "k.mlir", "1", "-o", "new"],
    ]:
        expect(start(words, file_limit=200), "File too large")


def fail_to_link():
    words = ["build", "k.mlir", "-o", "old.so", "--header", "old.h"]
    expect(start(words, path="absent"), "cannot run 'cc' to link a shared library")
    expect(start(words, path=f"broken:{os.defpath}"), "no such linker")


def interrupt(number, send):
    def stop(process):
        send(process.pid, number)
        expect(process, "interrupted", -number)

    for words in [
        ["build", "k.mlir", "-o", "old.so"],
        ["check", "k.mlir", "--tool", "cc"],
        ["reduce", "k.mlir", "--test", "cc", "-o", "old.mlir"],
    ]:
        process = start(words, path=f"slow:{os.defpath}")
        wait_until(lambda: STARTED.exists() and STARTED.read_text())
        stop(process)

    # These two are held up by a reader that does not read.
    process = start(["run", "spins.mlir"], stdout=subprocess.PIPE)
    process.stdout.read(1)
    stop(process)
    words = ["opt", "k.mlir", "-o", "old.mlir", "--mlir-print-ir-after-all", *["--cse"] * 2000]
    process = start(words)
    process.stderr.read(1)
    stop(process)


def run_out_of_memory():
    assert not expect(start(["run", "greedy.mlir"], stdout=subprocess.PIPE), "out of memory")
    expect(start(["run", "greedy.mlir", "--sanitize"]), "no room for an allocation")


for name, text in FILES.items():
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    Path(name).chmod(0o755)
os.mkdir("tmp")
untouched = contents()

fail_to_write()
fail_to_link()
interrupt(signal.SIGINT, os.killpg)
interrupt(signal.SIGTERM, os.kill)
run_out_of_memory()

# What a tool leaves running ends with it, and standard input needs no file to stand for it.
with open("k.mlir") as source:
    checker = start(["check", "--effort=0.1", "--tool", "sleep 600 & cat {}"], stdin=source)
assert checker.wait() == 0
wait_until(lambda: session_is_over(checker.pid))
assert contents() == untouched
