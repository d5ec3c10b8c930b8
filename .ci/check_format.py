#!/usr/bin/env python3
"""Format a copy of an LLVM tree's TableGen files, and show that no harm is done.

The records of every target, as llvm-tblgen prints them, must be the same before and after.
A second run must change nothing, and the first may change only a small share of the lines.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
GREATEST_SHARE = 0.05


def target_roots(tree: Path) -> list[Path]:
    """The files that include LLVM's Target.td, relative to the tree."""
    files = sorted(tree.glob("lib/Target/*/*.td"))
    return [file.relative_to(tree) for file in files if b'include "llvm/Target/Target.td"' in file.read_bytes()]


def records_digest(command: list[str], tree: Path, root: Path) -> str:
    """The dumps reach hundreds of megabytes, so only a digest is kept."""
    arguments = [*command, str(root), "-I", "include", "-I", str(root.parent)]
    digest = hashlib.sha256()
    with subprocess.Popen(arguments, cwd=tree, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        while chunk := child.stdout.read(1 << 20):
            digest.update(chunk)
    if child.returncode:
        sys.exit(f"failed in {tree}: {' '.join(arguments)}")
    return digest.hexdigest()


def changed_lines(before: Path, after: Path) -> tuple[int, int]:
    """How many lines differ, and how many there are. The formatter adds and removes none."""
    pairs = list(zip(before.read_bytes().splitlines(), after.read_bytes().splitlines(), strict=True))
    return sum(old != new for old, new in pairs), len(pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", help="compare the records of these roots only, such as ARM")
    parser.add_argument("--tdls", type=Path, default=PROJECT / "target/release/tdls")
    parser.add_argument("--tree", type=Path, default=PROJECT.parent / "shared/llvm-21.1.0")
    parser.add_argument("--tblgen", default=os.environ.get("LLVM_TBLGEN"), help="default: $LLVM_TBLGEN")
    options = parser.parse_args()
    tblgen = shutil.which(options.tblgen or "")
    if not tblgen:
        parser.error("name llvm-tblgen with --tblgen or LLVM_TBLGEN")
    roots = [root for root in target_roots(options.tree) if not options.targets or root.stem in options.targets]
    if not roots:
        parser.error(f"{options.tree} has no such targets")

    files = [file.relative_to(options.tree) for file in sorted(options.tree.rglob("*.td"))]
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for file in files:
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(options.tree / file, copy / file)
        for flags in ([], ["--check"]):
            subprocess.run([options.tdls.resolve(), "fmt", *flags, *files], cwd=copy, check=True)
        counts = [changed_lines(options.tree / file, copy / file) for file in files]
        changed, total = sum(count[0] for count in counts), sum(count[1] for count in counts)

        command = [os.path.abspath(tblgen), "--print-records"]
        harmed = [r for r in roots if records_digest(command, options.tree, r) != records_digest(command, copy, r)]
    for root in harmed:
        print(f"FAIL {root}: the records changed")
    print(
        f"format: {len(roots) - len(harmed)} of {len(roots)} targets keep their records; "
        f"{changed} of {total} lines change ({changed / total:.1%})"
    )
    return 0 if not harmed and 0 < changed / total <= GREATEST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
