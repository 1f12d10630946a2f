"""Times Plumb beside its peers, in the same run, and prints Markdown tables.

Each suite_NAME.py beside this file is a suite with a `run(bench)` function.
"""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import HERE, Bench


def main() -> None:
    suites = sorted(path.stem.removeprefix("suite_") for path in HERE.glob("suite_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"default: all of {', '.join(suites)}")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--only", default="", help="only the rows that match this expression")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(suites):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    for name in args.suites or suites:
        suite = importlib.import_module(f"suite_{name}")
        print(f"\n## {name}\n\n{suite.__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as work:
            suite.run(Bench(args.build.resolve(), Path(work), args.only))


if __name__ == "__main__":
    main()
