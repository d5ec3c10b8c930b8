#!/usr/bin/env python3
"""Hold the backend cases of the unit tests against llvm-tblgen.

The unit tests run the cases in semantics/machine/src/backends/cases with a stand-in for LLVM's
library. Here each runs with the real one. The calls of llvm-tblgen at the top of its file, and
`tdls check`, must refuse exactly the cases that record an error.
"""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from check_mutations import run_capped

PROJECT = Path(__file__).resolve().parent.parent
CASES = PROJECT / "semantics" / "machine" / "src" / "backends" / "cases"


def cases() -> Iterator[tuple[str, str]]:
    """The title and whole text of each case."""
    for file in sorted(CASES.glob("*.td")):
        shared, *own = file.read_text().split("\n//--- ")
        for case in own:
            title, text = case.split("\n", 1)
            yield f"{file.stem}: {title}", f'include "target.td"\n{shared}\n{text}'


def problem(options: argparse.Namespace, folder: Path, text: str) -> str | None:
    calls = re.findall(r"^// llvm-tblgen (.*)", text, re.M)
    (folder / "case.td").write_text(text)
    (folder / "tdls.toml").write_text(f"backends = {calls!r}\n")
    inputs = [str(folder / "case.td"), "-I", str(CASES), "-I", str(options.include)]
    is_mistake = " error[" in text
    status, output = run_capped([options.tdls, "check", *inputs], memory=None)
    if status != is_mistake:
        return f"tdls exits with {status}: {output[:300]}"
    for call in calls:
        status, output = run_capped([options.tblgen, *call.split(), *inputs, "-o", os.devnull])
        if status != 0:
            return None if is_mistake else f"llvm-tblgen {call} exits with {status}: {output[:300]}"
    return "llvm-tblgen accepts it" if is_mistake else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", nargs="?", default="", help="only cases whose title starts so")
    parser.add_argument("--tdls", default=str(PROJECT / "target" / "release" / "tdls"))
    parser.add_argument("--tblgen", default=os.environ.get("LLVM_TBLGEN"))
    parser.add_argument("--include", type=Path, default=PROJECT.parent / "shared/llvm-21.1.0/include")
    options = parser.parse_args()
    if not options.tblgen or not options.include.is_dir():
        parser.error("needs LLVM_TBLGEN and LLVM's include folder")

    agreed = total = 0
    with tempfile.TemporaryDirectory() as folder:
        for title, text in cases():
            if title.startswith(options.prefix):
                found = problem(options, Path(folder), text)
                total += 1
                agreed += found is None
                if found:
                    print(f"FAIL {title}: {found}", flush=True)
    print(f"backend cases: {agreed} of {total} agree with llvm-tblgen")
    return 0 if total and agreed == total else 1


if __name__ == "__main__":
    sys.exit(main())
