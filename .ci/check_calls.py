#!/usr/bin/env python3
"""Hold `tdls call` against llc, on random signatures.

For each argument llc compiles a function that uses only that one, and its MIR says where it came
from. tdls may answer "unknown" only from the first argument on that the convention hands to C++.
In a tree without C++, that includes the types whose slot the data layout decides.
"""

import json
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comparison import chosen, parser_for, run

Place = tuple[str, Any]


@dataclass(frozen=True)
class Convention:
    root: str
    record: str
    triple: str
    features: str
    types: str
    # Those that a `CCCustom` takes.
    custom: str = ""
    # Those whose slot the data layout decides, which is in the C++ too.
    laid_out: str = ""
    # Where the area for arguments starts among the offsets of MIR.
    area: int = 0
    keyword: str = "ccc"


CONVENTIONS = {
    "aarch64": Convention(
        "AArch64/AArch64.td",
        "CC_AArch64_AAPCS",
        "aarch64-linux-gnu",
        "+neon",
        "i32 i64 i32 i64 i64 f16 f32 f64 f128 v8i8 v2f32 v4i32 v2f64",
    ),
    "x86-64": Convention(
        "X86/X86.td",
        "CC_X86_64_C",
        "x86_64-linux-gnu",
        "+avx",
        "i8 i16 i32 i64 f32 f64 v4i32 v2f64 v8f32",
        laid_out="f80 f128",
    ),
    "arm-hard": Convention(
        "ARM/ARM.td",
        "CC_ARM_AAPCS_VFP",
        "armv7-linux-gnueabihf",
        "+neon",
        "i32 i32 f32 f32 f64 v2i32",
        laid_out="v4i32 v2f64",
    ),
    "arm-soft": Convention("ARM/ARM.td", "CC_ARM_AAPCS", "armv7-linux-gnueabi", "+neon", "i32 f32", "f64 v2i32"),
    "sparc": Convention("Sparc/Sparc.td", "CC_Sparc32", "sparc", "", "i32 f32", "f64 v2i32", area=92),
    "lanai": Convention("Lanai/Lanai.td", "CC_Lanai32", "lanai", "", "i32"),
    "lanai-fast": Convention("Lanai/Lanai.td", "CC_Lanai32_Fast", "lanai", "", "i32", keyword="fastcc"),
}
FLOATS = {"f16": "half", "f32": "float", "f64": "double", "f80": "x86_fp80", "f128": "fp128"}


def in_ir(name: str) -> str:
    vector = re.fullmatch(r"v(\d+)(\w+)", name)
    return f"<{vector[1]} x {in_ir(vector[2])}>" if vector else FLOATS.get(name, name)


def places_of_llc(llc: Path, convention: Convention, types: list[str]) -> list[Place]:
    parameters = ", ".join(f"{in_ir(name)} %a{index}" for index, name in enumerate(types))
    module = "@g = external global [64 x i8], align 64\n" + "".join(
        f"define {convention.keyword} void @f{index}({parameters}) {{\n"
        f"  store volatile {in_ir(name)} %a{index}, ptr @g, align 64\n  ret void\n}}\n"
        for index, name in enumerate(types)
    )
    flags = [f"-mtriple={convention.triple}", f"-mattr={convention.features}", "-stop-after=finalize-isel"]
    places: list[Place] = []
    for function in run([llc, *flags, "-o", "-"], module)[0].split("\nname:")[1:]:
        registers = re.findall(r"- \{ reg: '\$(\w+)'", function)
        offsets = dict(re.findall(r"- \{ id: (\d+),[^}]*?offset: (\d+)", function))
        slots = [int(offsets[slot]) - convention.area for slot in re.findall(r"%fixed-stack\.(\d+)", function)]
        places.append(("register", registers[0].upper()) if registers else ("stack", min(slots)))
    return places


def main() -> int:
    parser = parser_for(__doc__, CONVENTIONS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=3, help="signatures for each convention")
    options = parser.parse_args()
    right = unknown = wrong = 0
    for name in chosen(options.names, CONVENTIONS):
        convention, generator = CONVENTIONS[name], random.Random(f"{options.seed} {name}")
        root = options.tree / "lib/Target" / convention.root
        decided, undecided = convention.types.split(), convention.custom.split()
        (decided if any(root.parent.glob("*.cpp")) else undecided).extend(convention.laid_out.split())
        for _ in range(options.count):
            # Long enough to use up the registers. Each beginning of it is a signature too.
            types = generator.choices(decided, k=generator.randint(8, 40))
            plain = len(types)
            if undecided:
                types += [generator.choice(undecided), types[0]]
            subtarget = [f"--mtriple={convention.triple}", f"--mattr={convention.features}"]
            answer = json.loads(run([options.tdls, "call", root, convention.record, *types, *subtarget, "--json"])[0])
            wanted = places_of_llc(options.tblgen.with_name("llc"), convention, types)
            for index, (found, (kind, place)) in enumerate(zip(answer["arguments"], wanted, strict=True)):
                if found.get(kind) == place:
                    right += 1
                elif "unknown" in found and index >= plain:
                    unknown += 1
                else:
                    wrong += 1
                    del found["steps"]
                    print(f"FAIL {name} {' '.join(types[: index + 1])}: llc has {kind} {place}, tdls {found}")
                    break
    print(f"calls: {right} arguments as in llc, {unknown} left to C++, {wrong} signatures wrong")
    return 0 if right and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
