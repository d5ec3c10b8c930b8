#!/usr/bin/env python3
"""Checks of `tdls select` that need LLVM's targets.

    dumps     real "Cannot select" messages lead to the feature that is missing
    examples  each pattern without C++ matches the sample that is made from it
    llc       chains, glue, shared nodes and flag results select what llc selects

`llc` is taken from beside $LLVM_TBLGEN.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

# The dump, its target, and the feature that the first remedy must name.
DUMPS = [
    ("riscv64-clmul.txt", "RISCV/RISCV.td", "+zbc"),
    ("x86-hadd-load.txt", "X86/X86.td", "+sse3"),
    ("aarch64-crc32-intrinsic.txt", "AArch64/AArch64.td", "+crc"),
    ("bpf-atomic-nand.txt", "BPF/BPF.td", None),
    ("r600-global-store.txt", "AMDGPU/R600.td", None),
]
EXAMPLE_ROOTS = ["Lanai/Lanai.td", "Sparc/Sparc.td", "ARM/ARM.td"]
# Copies are not selected by patterns, and the samples leave out the function's return.
UNCOUNTED = re.compile(r"COPY(_TO_REGCLASS)?|EXTRACT_SUBREG|IMPLICIT_DEF|\w*(RET|Ret|Return|RETL|BLR)\w*")

Json = dict[str, Any]


@dataclass
class Case:
    name: str
    target: dict[str, str]
    ir: list[str] = field(default_factory=list)
    dag: list[str] = field(default_factory=list)


@dataclass
class Tools:
    tdls: str
    shared: Path

    def select(self, root: str, *options: str, stdin: str = "") -> list[Json]:
        tree = self.shared / "llvm-21.1.0"
        file = tree / "lib" / "Target" / root
        command = [self.tdls, "select", str(file), "-I", str(tree / "include"), "-I", str(file.parent), *options]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600)
        if done.returncode != 0 or not done.stdout:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        return [json.loads(line) for line in done.stdout.splitlines()]


def check_dumps(tools: Tools) -> Iterator[str | None]:
    for name, root, feature in DUMPS:
        [answer] = tools.select(root, "--json", "--dag-file", str(tools.shared / "cases" / "dumps" / name))
        remedies = [remedy["features"].split(",") for remedy in answer["decisions"][0]["remedies"]]
        names_feature = feature is None or bool(remedies) and feature in remedies[0]
        # llc found no pattern, so a sure answer would be wrong.
        holds = names_feature and answer["verdict"] != "selected"
        yield None if holds else f"{name}: wants {feature}, got {answer['summary']}"


def check_examples(tools: Tools) -> Iterator[str | None]:
    for root in EXAMPLE_ROOTS:
        for example in tools.select(root, "--examples", "--json"):
            if not example["has_cpp"]:
                holds = example["outcome"] != "fails"
                yield None if holds else f"{root}: {example['record']}: {example['dag']}: {example['reason']}"


def read_cases() -> list[Case]:
    cases: list[Case] = []
    target: dict[str, str] = {}
    for line in (HERE / "selector_cases.txt").read_text().splitlines():
        key, _, rest = line.partition(" ")
        if key == "target":
            target = dict(word.split("=", 1) for word in rest.split())
        elif key == "case":
            cases.append(Case(f"{target['triple']}: {rest}", target))
        elif key == "ir":
            cases[-1].ir.append(rest)
        elif key == "dag":
            cases[-1].dag.append(rest)
        elif line and key != "#":
            sys.exit(f"selector_cases.txt: cannot read {line!r}")
    return cases


def counted(instructions: list[str]) -> list[str]:
    return sorted(name for name in instructions if not UNCOUNTED.fullmatch(name))


def llc_instructions(llc: Path, case: Case) -> list[str]:
    target = case.target
    options = [f"-mtriple={target['triple']}", f"-mcpu={target.get('cpu', '')}", f"-mattr={target.get('features', '')}"]
    # A `;` separates instructions here, since the cases have no comments in their IR.
    module = "\n".join(case.ir).replace(";", "\n")
    done = subprocess.run([llc, *options, "-stop-before=finalize-isel"], input=module, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{case.name}: llc failed:\n{done.stderr}")
    body = done.stdout.rpartition("\nbody:")[2].partition("\n")[2]
    lines = [line.strip() for line in body.splitlines() if line.startswith("    ")]
    statements = [line.split(" = ")[-1] for line in lines if line and not line.startswith(("liveins", "successors"))]
    flag = re.compile(r"nsw|nuw|disjoint|exact|nofpexcept|contract|nneg|nsz")
    return counted([next(word for word in statement.split() if not flag.fullmatch(word)) for statement in statements])


def check_llc(tools: Tools) -> Iterator[str | None]:
    if "LLVM_TBLGEN" not in os.environ:
        sys.exit("set LLVM_TBLGEN to LLVM 21.1.0's llvm-tblgen, with llc beside it")
    llc = Path(os.environ["LLVM_TBLGEN"]).with_name("llc")
    by_root: dict[str, list[Case]] = defaultdict(list)
    for case in read_cases():
        by_root[case.target["root"]].append(case)
    for root, cases in by_root.items():
        questions = [
            {
                "cpu": case.target.get("cpu", ""),
                "features": case.target.get("features", ""),
                "assume": {name[1:]: name[0] == "+" for name in case.target.get("assume", "").split(",") if name},
                "dag": " ".join(case.dag),
            }
            for case in cases
        ]
        answers = tools.select(root, "--batch", stdin="".join(json.dumps(question) + "\n" for question in questions))
        for case, answer in zip(cases, answers, strict=True):
            wanted, found = llc_instructions(llc, case), counted(answer.get("instructions", []))
            yield None if wanted == found else f"{case.name}: llc has {wanted}, tdls {found or answer}"


CHECKS = {"dumps": check_dumps, "examples": check_examples, "llc": check_llc}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help="default: all")
    parser.add_argument("--tdls", default="target/release/tdls")
    parser.add_argument("--shared", type=Path, default=HERE.parent.parent / "shared", help="the folder of test input")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"no such check: {', '.join(sorted(unknown))}")
    if not (options.shared / "llvm-21.1.0").is_dir():
        sys.exit(f"{options.shared} has no llvm-21.1.0")

    holds = True
    for name in options.checks or CHECKS:
        results = list(CHECKS[name](Tools(options.tdls, options.shared)))
        faults = [fault for fault in results if fault]
        for fault in faults:
            print(f"FAIL {fault}")
        print(f"{name}: {len(results) - len(faults)} of {len(results)} right", flush=True)
        holds &= bool(results) and not faults
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
