#!/usr/bin/env python3
"""Hold the pattern cases of the unit tests against llvm-tblgen.

The unit tests run the cases in selector/patterns/src/tests with the example's small library. Here
each runs with LLVM's real one. llvm-tblgen and `tdls check` must refuse exactly the cases that
record an error, and llvm-tblgen's table must have exactly the patterns that the others record.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CASES = PROJECT / "selector" / "patterns" / "src" / "tests"


def cases() -> Iterator[tuple[str, str]]:
    """The title and text of each case."""
    for name in ("accepted.td", "warnings.td", "errors.td"):
        for case in (CASES / name).read_text().split("\n//--- ")[1:]:
            title, text = case.split("\n", 1)
            yield title, text


def shortened(table: str) -> set[str]:
    """The comments of a matcher table, in the form in which the cases record them."""
    table = re.sub(r"\d+:\{ \*:\[iPTR\] \}, |\{ \*:\[|\] \}|Predicate_", "", table)
    pairs = re.findall(r"// Src: (.*)\n\s*// Dst: (.*)", table)
    return {f"{source} => {result}" for source, result in pairs}


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)


def problem(options: argparse.Namespace, file: Path, text: str) -> str | None:
    file.write_text(f'include "target.td"\n{text}')
    inputs = (str(file), "-I", str(CASES), "-I", str(options.include))
    is_mistake = " error[" in text
    ours = run(options.tdls, "check", *inputs)
    if ours.returncode != is_mistake:
        return f"tdls exits with {ours.returncode}: {ours.stderr[:300]}"
    theirs = run(options.tblgen, "-gen-dag-isel", *inputs)
    if (theirs.returncode != 0) != is_mistake:
        return f"llvm-tblgen exits with {theirs.returncode}: {theirs.stderr[:300]}"
    recorded = set(re.findall(r"^//= (.*)", text, re.M))
    if not is_mistake and recorded != shortened(theirs.stdout):
        return f"these patterns are on one side only: {sorted(recorded ^ shortened(theirs.stdout))}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tdls", default=str(PROJECT / "target" / "release" / "tdls"))
    parser.add_argument("--tblgen", default=os.environ.get("LLVM_TBLGEN"))
    parser.add_argument("--include", type=Path, default=PROJECT.parent / "shared/llvm-21.1.0/include")
    options = parser.parse_args()
    if not options.tblgen or not options.include.is_dir():
        parser.error("needs LLVM_TBLGEN and LLVM's include folder")

    agreed = total = 0
    with tempfile.TemporaryDirectory() as folder:
        for title, text in cases():
            found = problem(options, Path(folder) / "case.td", text)
            total += 1
            agreed += found is None
            if found:
                print(f"FAIL {title}: {found}", flush=True)
    print(f"pattern cases: {agreed} of {total} agree with llvm-tblgen")
    return 0 if total and agreed == total else 1


if __name__ == "__main__":
    sys.exit(main())
