"""Checks each pair of programs under a folder, and runs the replay lines of each witness."""

import json
import subprocess
import sys
from pathlib import Path


def shell(line):
    run = subprocess.run(line, shell=True, capture_output=True, text=True, check=False)
    return run.returncode, run.stdout, run.stderr


def main(folder, witnesses):
    for after in sorted(Path(folder).rglob("[wa]*.mlir")):
        before = after.with_name("before.mlir")
        flags = ["--assume-no-overlap"] if "do not overlap" in before.read_text() else []
        if after.stem == "after":
            flags += ["--effort", "0.2"]
        command = ["plumb", "check", before, after, "--json", "--save", witnesses, *flags]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        assert report["verdict"] == ("differs" if after.stem == "wrong" else "equal"), (
            after,
            report,
        )
        for function in report["functions"]:
            if witness := function.get("witness"):
                first, second = shell(witness["replay_before"]), shell(witness["replay_after"])
                assert first[0] == 0 or witness["kind"] == "ending", (witness, first)
                assert first[:2] != second[:2] or "poison" in second[2], (witness, second)
                assert second[0] == 0 or witness["kind"] in ("undefined", "ending"), (
                    witness,
                    second,
                )
                print(after.parent.name, function["name"], witness["kind"])


main(*sys.argv[1:])
