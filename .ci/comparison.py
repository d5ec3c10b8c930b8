"""What the scripts share that hold one of tdls's answers against LLVM's own programs."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def parser_for(description: str | None, cases: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"only these of: {', '.join(cases)}")
    parser.add_argument("--tdls", default="target/release/tdls")
    tblgen = os.environ.get("LLVM_TBLGEN", "llvm-tblgen")
    parser.add_argument("--tblgen", type=Path, default=tblgen, help="llc and llvm-mc are beside it")
    parser.add_argument("--tree", type=Path, default=PROJECT.parent / "shared/llvm-21.1.0", help="of the same version")
    return parser


def chosen(names: list[str], cases: Iterable[str]) -> list[str]:
    if unknown := set(names) - set(cases):
        sys.exit(f"no case is named {', '.join(sorted(unknown))}")
    return names or list(cases)


def run(command: list[str | Path], text: str = "", statuses: tuple[int, ...] = (0,)) -> tuple[str, str]:
    """Both streams of a command that must end with one of the statuses."""
    done = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", timeout=600)
    if done.returncode not in statuses:
        sys.exit(f"failed: {' '.join(map(str, command))[:500]}\n{done.stderr[-2000:]}")
    return done.stdout, done.stderr
