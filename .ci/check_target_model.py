#!/usr/bin/env python3
"""Hold the pressure sets and the operands of instructions against llvm-tblgen's tables.

From -gen-register-info: the name and limit of each pressure set, and the weight, limit and sets
of each register class. From -gen-instr-info: each instruction's numbers of operands, outputs and
implicit registers, and its tied and early-clobber operands.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
SHOWN = 5

Facts = dict[str, Any]


def output(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"failed: {' '.join(command)}\n{done.stderr[-2000:]}")
    return done.stdout


def table(text: str, start: str) -> str:
    """The body of the C++ initializer that follows `start`."""
    found = re.search(rf"{start}.*?\{{\n(.*?)\}};", text, re.S)
    if not found:
        sys.exit(f"llvm-tblgen's output has no table after {start}")
    return found[1]


def llvm_pressure(text: str) -> Facts:
    sets = re.findall(r"(\d+),\s*// \d+: (\w+)", table(text, r"PressureLimitTable\[\]"))
    facts: Facts = {"pressure sets": [(name, int(limit)) for limit, name in sets]}
    lists = re.findall(r"-?\d+", re.sub(r"/\*.*?\*/", "", table(text, r"RCSetsTable\[\]")))
    starts = map(int, re.findall(r"\d+", table(text, r"RCSetStartTable\[\]")))
    classes = re.findall(r"\{(\d+), (\d+)\},\s*// (\w+)", table(text, r"RCWeightTable\[\]"))
    for (weight, limit, name), start in zip(classes, starts, strict=True):
        own = [sets[int(index)][1] for index in lists[start : lists.index("-1", start)]]
        facts[f"class {name}"] = (int(weight), int(limit), own)
    return facts


def our_pressure(model: dict[str, Any]) -> Facts:
    facts: Facts = {"pressure sets": [(each["name"], each["limit"]) for each in model["pressure_sets"]]}
    for each in model["classes"]:
        facts[f"class {each['name']}"] = (each["weight"], each["weight_limit"], each["pressure_sets"])
    return facts


def llvm_operands(text: str) -> Facts:
    constraints = re.findall(r"::\w+, (0|MCOI_\S+) \},", text)
    # The opcode, operands, outputs, size, scheduling class, uses, defs, and where its operands start.
    rows = re.findall(r"^ *\{ (\d+(?:,\s*\d+){6}),\s*(\d+),.*// Inst #\d+ = (\w+)", text, re.M)
    facts: Facts = {}
    for numbers, start, name in rows:
        _, count, outputs, _, _, uses, defs = map(int, numbers.split(","))
        facts[f"instruction {name}"] = (outputs, uses, defs, constraints[int(start) : int(start) + count])
    return facts


def our_operands(instructions: list[dict[str, Any]]) -> Facts:
    def constraint(operand: dict[str, Any]) -> str:
        if operand["tied_to"] is not None:
            return f"MCOI_TIED_TO({operand['tied_to']})"
        return "MCOI_EARLY_CLOBBER" if operand["early_clobber"] else "0"

    return {
        f"instruction {each['name']}": (
            sum(operand["output"] for operand in each["operands"]),
            len(each["implicit_uses"]),
            len(each["implicit_defs"]),
            [constraint(operand) for operand in each["operands"]],
        )
        for each in instructions
    }


def agrees(name: str, tree: Path, tdls: Path, tblgen: str) -> bool:
    root = next(tree.glob(f"lib/Target/*/{name}.td"), None)
    if not root:
        sys.exit(f"{tree} has no {name}.td")
    arguments = [str(root), "-I", str(tree / "include"), "-I", str(root.parent)]
    want = llvm_pressure(output([tblgen, "-gen-register-info", *arguments]))
    want |= llvm_operands(output([tblgen, "-gen-instr-info", *arguments]))
    got = our_pressure(json.loads(output([str(tdls), "registers", "--json", *arguments])))
    got |= our_operands(json.loads(output([str(tdls), "instructions", "--json", *arguments])))

    wrong = [key for key in want | got if want.get(key) != got.get(key)]
    for key in wrong[:SHOWN]:
        print(f"  {key}\n    want {want.get(key)!s:.400}\n    got  {got.get(key)!s:.400}")
    print(f"{name}: {len(wrong)} of {len(want)} entries differ")
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("roots", nargs="*", default=["ARM", "X86"], help="without .td; ARM and X86 by default")
    parser.add_argument("--tdls", type=Path, default=PROJECT / "target/release/tdls")
    parser.add_argument("--tree", type=Path, default=PROJECT.parent / "shared/llvm-21.1.0")
    options = parser.parse_args()
    tblgen = os.environ.get("LLVM_TBLGEN") or sys.exit("LLVM_TBLGEN must name llvm-tblgen 21")

    right = sum(agrees(name, options.tree, options.tdls, tblgen) for name in options.roots)
    print(f"target model: {right} of {len(options.roots)} agree with llvm-tblgen")
    return 0 if right == len(options.roots) else 1


if __name__ == "__main__":
    sys.exit(main())
