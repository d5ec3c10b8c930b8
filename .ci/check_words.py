#!/usr/bin/env python3
"""Hold `tdls decode` against llvm-mc, on random bytes.

Only the bytes that llvm-mc takes for an instruction count, since its C++ refuses some that the
tables allow. That C++ can also change an opcode, so a few answers may differ.
"""

import json
import random
import re
import sys
from dataclasses import dataclass
from typing import Literal

from comparison import chosen, parser_for, run

LISTED, FIRST = 0.98, 0.90


@dataclass(frozen=True)
class Subtarget:
    root: str
    triple: str
    cpu: str
    features: str = ""
    size: int = 4
    endian: Literal["little", "big"] = "little"
    # Set in each word, where the first bits give the length.
    ones: int = 0
    # objdump prints it in groups of two bytes.
    has_halfwords: bool = False


SUBTARGETS = {
    "ARM": Subtarget("ARM/ARM.td", "armv8a", "cortex-a53"),
    "Thumb": Subtarget("ARM/ARM.td", "thumbv6m", "cortex-m0", size=2),
    "Thumb2": Subtarget("ARM/ARM.td", "thumbv7m", "cortex-m4", ones=0xF000, has_halfwords=True),
    "LoongArch": Subtarget("LoongArch/LoongArch.td", "loongarch64", "la464"),
    "Mips": Subtarget("Mips/Mips.td", "mips", "mips32r2", endian="big"),
    "Mips64": Subtarget("Mips/Mips.td", "mips64el", "mips64r2", "+msa"),
    "RISCV-C": Subtarget("RISCV/RISCV.td", "riscv32", "generic-rv32", "+c,+f,+d", size=2),
    "SystemZ": Subtarget("SystemZ/SystemZ.td", "s390x", "z15", size=6, endian="big", ones=0xC0 << 40),
}


def main() -> int:
    parser = parser_for(__doc__, SUBTARGETS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="random words for each subtarget")
    options = parser.parse_args()
    names, held = chosen(options.names, SUBTARGETS), 0
    for name in names:
        subtarget, generator = SUBTARGETS[name], random.Random(f"{options.seed} {name}")
        flags = [f"-mcpu={subtarget.cpu}", f"-mattr={subtarget.features}"]
        mc = [options.tblgen.with_name("llvm-mc"), "--disassemble", "-show-inst", f"-triple={subtarget.triple}", *flags]
        numbers = [generator.getrandbits(8 * subtarget.size) | subtarget.ones for _ in range(options.count)]
        words = [number.to_bytes(subtarget.size, subtarget.endian).hex(" ") for number in numbers]
        text = "".join(f"[0x{word.replace(' ', ' 0x')}]\n" for word in words)
        listing, warnings = run(mc, text, statuses=(0, 1))
        invalid = set(map(int, re.findall(r":(\d+):\d+: warning: invalid", warnings)))
        words = [word for line, word in enumerate(words, 1) if line not in invalid]
        if subtarget.has_halfwords:
            words = [re.sub(r"(\w\w) (\w\w)", r"\2\1", word) for word in words]
        wanted = re.findall(r"<MCInst #\d+ (\w+)", listing)

        command = [options.tdls, "decode", options.tree / "lib/Target" / subtarget.root, "--json", *words]
        command += [f"--endian={subtarget.endian}", f"--mtriple={subtarget.triple}", *(f"-{flag}" for flag in flags)]
        lines = run(command)[0].splitlines()
        listed = first = 0
        for word, instruction, line in zip(words, wanted, lines, strict=True):
            found = [match["instruction"] for match in json.loads(line)["matches"]]
            listed += instruction in found
            first += found[:1] == [instruction]
            if instruction not in found:
                print(f"{name} {word}: llvm-mc has {instruction}, tdls {found}")
        print(f"{name}: listed {listed}, first {first}, of {len(words)}")
        held += bool(words) and listed >= LISTED * len(words) and first >= FIRST * len(words)
    print(f"words: {held} of {len(names)} subtargets as in llvm-mc")
    return 0 if held == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
