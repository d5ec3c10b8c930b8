#!/usr/bin/env python3
"""Hold the features that `tdls show` gives for each processor against LLVM's.

The truth is the bit masks in the tables of -gen-subtarget, with what each bit implies there.
"""

import json
import re
import sys

from comparison import chosen, parser_for, run

ROOTS = {
    "AArch64": "AArch64/AArch64.td",
    "AMDGPU": "AMDGPU/AMDGPU.td",
    "ARM": "ARM/ARM.td",
    "AVR": "AVR/AVR.td",
    "Mips": "Mips/Mips.td",
    "PPC": "PowerPC/PPC.td",
    "RISCV": "RISCV/RISCV.td",
    "Sparc": "Sparc/Sparc.td",
    "X86": "X86/X86.td",
}
MASK = r"\{ \{ \{ ([^}]*)\} \} \}"


def bits(mask: str) -> set[int]:
    words = [int(word, 16) for word in re.findall(r"0x([0-9a-f]+)", mask)]
    return {64 * index + bit for index, word in enumerate(words) for bit in range(64) if word >> bit & 1}


def processors(tables: str) -> dict[str, list[set[str]]]:
    """The features and the tuning of each."""
    enumeration = tables.split("enum {", 1)[1].split("}", 1)[0]
    numbers = {name: int(number) for name, number in re.findall(r"(\w+) = (\d+)", enumeration)}
    rows = re.findall(rf'\{{ "([^"]*)", ".*", \w+::(\w+), {MASK}', tables)
    features = {numbers[record]: (name, bits(mask)) for name, record, mask in rows}
    # One without a name has a bit and no row.
    features = dict.fromkeys(numbers.values(), ("", set[int]())) | features

    def names(mask: str) -> set[str]:
        found = bits(mask)
        while more := {implied for bit in found for implied in features[bit][1]} - found:
            found |= more
        return {features[bit][0] for bit in found} - {""}

    rows = re.findall(rf'\{{ "([^"]*)", {MASK}, {MASK}', tables)
    return {name: [names(own), names(tuning)] for name, own, tuning in rows}


def main() -> int:
    options = parser_for(__doc__, ROOTS).parse_args()
    right = total = 0
    for target in chosen(options.names, ROOTS):
        root = options.tree / "lib/Target" / ROOTS[target]
        includes = ["-I", options.tree / "include", "-I", root.parent]
        wanted = processors(run([options.tblgen, "-gen-subtarget", root, *includes])[0])
        if not wanted:
            sys.exit(f"{target}: the tables have no processor")
        lines = run([options.tdls, "show", root, *wanted, "--json"])[0].splitlines()
        facts = [json.loads(line)["facts"] for line in lines]
        shown = {it["Chosen by"][0].removeprefix("-mcpu="): it for it in facts if "Chosen by" in it}
        for name, sets in wanted.items():
            found = [{entry.split(" (")[0] for entry in shown[name][label]} for label in ("Features", "Tuning")]
            total += 1
            right += found == sets
            if found != sets:
                print(f"FAIL {target} {name}: {[sorted(a ^ b) for a, b in zip(found, sets, strict=True)]}")
    print(f"features: {right} of {total} processors as in LLVM's tables")
    return 0 if right == total else 1


if __name__ == "__main__":
    sys.exit(main())
