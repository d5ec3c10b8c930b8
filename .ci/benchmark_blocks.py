#!/usr/bin/env python3
"""Measure how fast tdls selects real basic blocks, and how that grows with their size.

    benchmark_blocks.py --tree llvm-project/llvm CASES.jsonl...

Each target answers its blocks twice in one process. The first pass loads the target, its C++ and
its subtargets. The second is timed, and must give the same answers. Prints Markdown tables, and
exits 1 if a goal is missed. It needs a quiet machine.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

BLOCKS_PER_SECOND = 500
GROWTH = 20
# Four nodes each.
STEPS = 75
UNCOUNTED = {"COPY", "COPY_TO_REGCLASS", "EXTRACT_SUBREG", "IMPLICIT_DEF"}
ASKED = ("triple", "cpu", "features", "abi", "attributes", "dag")
GROWING = {"lib/Target/X86/X86.td": "x86_64-unknown-linux-gnu", "lib/Target/RISCV/RISCV.td": "riscv64"}

Json = dict[str, Any]


class Batch:
    """A running `tdls select --batch`."""

    def __init__(self, tdls: str, tree: Path, root: str) -> None:
        file = tree / root
        command = [tdls, "select", str(file), "-I", str(tree / "include"), "-I", str(file.parent), "--batch"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, questions: list[Json]) -> tuple[float, list[Json]]:
        """The seconds that the answers took, and the answers."""
        assert self.process.stdin and self.process.stdout
        lines = [json.dumps(question).encode() + b"\n" for question in questions]
        answers = []
        started = time.monotonic()
        for line in lines:
            self.process.stdin.write(line)
            self.process.stdin.flush()
            answers.append(self.process.stdout.readline())
        return time.monotonic() - started, [json.loads(answer) for answer in answers]

    def close(self) -> None:
        self.process.communicate()


def is_exact(case: Json, answer: Json) -> bool:
    return Counter(name for name in answer.get("instructions", []) if name not in UNCOUNTED) == Counter(case["expect"])


def long_block(steps: int) -> str:
    """A log of a block that loads from one address after another, adds, and stores each sum."""
    lines = ["t0: ch,glue = EntryToken", "t1: i64,ch = CopyFromReg t0, Register:i64 %0"]
    chain, total = "t0", "t1"
    for step in range(steps):
        address, load, added, store = (f"t{2 + 4 * step + offset}" for offset in range(4))
        lines += [
            f"{address}: i64 = add t1, Constant:i64<{8 * step + 8}>",
            f"{load}: i64,ch = load<(load (s64) from %ir.p)> {chain}, {address}, undef:i64",
            f"{added}: i64 = add {total}, {load}",
            f"{store}: ch = store<(store (s64) into %ir.q)> {load}:1, {added}, t1, undef:i64",
        ]
        chain, total = store, added
    heading = f"Optimized legalized selection DAG: %bb.0 'long:'\nSelectionDAG has {len(lines)} nodes:\n"
    return heading + "".join(f"  {line}\n" for line in lines)


def growth(batch: Batch, triple: str) -> float:
    """How many times as long a block of ten times the size takes."""
    seconds = []
    for steps in (STEPS, 10 * STEPS):
        runs = [batch.ask([{"triple": triple, "dag": long_block(steps)}]) for _ in range(5)]
        if not all(answer.get("certain") and len(answer["instructions"]) >= 2 * steps for _, [answer] in runs):
            sys.exit(f"{triple}: a block of {steps} steps was not selected")
        seconds.append(min(taken for taken, _ in runs))
    return seconds[1] / seconds[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--tdls", default="target/release/tdls")
    parser.add_argument("--tree", type=Path, required=True, help="LLVM's llvm/ folder, with its C++")
    options = parser.parse_args()
    by_root: dict[str, list[Json]] = defaultdict(list)
    for path in options.cases:
        for case in map(json.loads, path.read_text().splitlines()):
            by_root[case["root"]].append(case)

    print("| Target | Blocks | Exact | Certain | Blocks a second |\n|---|---|---|---|---|")
    total, growths = 0.0, {}
    for root, cases in by_root.items():
        batch = Batch(options.tdls, options.tree, root)
        questions = [{key: case[key] for key in ASKED if key in case} for case in cases]
        _, first = batch.ask(questions)
        seconds, answers = batch.ask(questions)
        if answers != first:
            sys.exit(f"{root}: the second pass gave other answers")
        if root in GROWING:
            growths[Path(root).stem] = growth(batch, GROWING[root])
        batch.close()
        exact = [answer for case, answer in zip(cases, answers, strict=True) if is_exact(case, answer)]
        shares = [f"{count / len(cases):.0%}" for count in (len(exact), sum(answer["certain"] for answer in exact))]
        print(f"| {Path(root).stem} | {len(cases)} | {' | '.join(shares)} | {len(cases) / seconds:.0f} |")
        total += seconds
    rate = sum(map(len, by_root.values())) / total
    print(f"\nAll: {rate:.0f} blocks a second; the goal is {BLOCKS_PER_SECOND}.")
    for target, factor in growths.items():
        print(f"{target}: ten times the nodes take {factor:.1f} times as long; the goal is {GROWTH}.")
    return 0 if rate >= BLOCKS_PER_SECOND and growths and max(growths.values()) <= GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
