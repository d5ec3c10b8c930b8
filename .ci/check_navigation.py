#!/usr/bin/env python3
"""Ask for the definition of the identifiers in real targets, and show that nearly all have one.

Each answer must also be plausible: it spells the same name, or it is the name in a `def` or `defm`.
The identifiers are found here with a regular expression, so the server has no say in what counts.
"""

import argparse
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse

from benchmark_client import Editor, Json

PROJECT = Path(__file__).resolve().parent.parent
LEAST_SHARE = 0.995
KEYWORDS = frozenset(
    "assert bit bits class code dag def defm defset deftype defvar dump else false field foreach if in include"
    " int let list multiclass string then true".split()
)
TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|\[\{(?s:.*?)\}\]|"(?:\\.|[^"\\])*"|(?m:^\s*\#(?:define|ifn?def|else|endif)\b.*)"""
    r"""|[!$]\w+|0x[0-9a-fA-F]+|0b[01]+|(?P<paste>\#\s*)?(?P<name>\d*[A-Za-z_]\w*)"""
)


def identifiers(text: str) -> Iterator[tuple[int, str]]:
    """A word after `#` is left out, since it may be plain text."""
    for token in TOKEN.finditer(text):
        if token["name"] and not token["paste"] and token["name"] not in KEYWORDS:
            yield token.start(), token["name"]


def included_files(root: Path) -> list[Path]:
    """The root, and what it includes from its own folder."""
    files = [root]
    for file in files:
        names = re.findall(r'(?m)^\s*include\s+"([^"]+)"', file.read_text(encoding="utf-8"))
        files.extend(path for name in names if (path := root.parent / name).is_file() and path not in files)
    return files


def is_plausible(name: str, location: Json, lines: dict[str, list[bytes]]) -> bool:
    uri, start = location["uri"], location["range"]["start"]
    if uri not in lines:
        lines[uri] = Path(unquote(urlparse(uri).path)).read_bytes().split(b"\n")
    line = lines[uri][start["line"]]
    before = lines[uri][start["line"] - 1] + b" " + line[: start["character"]]
    spells_name = re.match(rb"\w*", line[start["character"] :])[0] == name.encode()  # type: ignore[index]
    return spells_name or name == "NAME" or bool(re.search(rb"\bdefm?\s*$", before)) or b"def" in line


def check_target(tdls: Path, tree: Path, root: Path, samples: int) -> bool:
    files = included_files(root)
    uses = [(file, *use) for file in files for use in identifiers(file.read_text(encoding="utf-8"))]
    uses = sorted(random.Random(1).sample(uses, min(samples, len(uses))))
    resolved = wrong = 0
    lines: dict[str, list[bytes]] = {}
    with Editor(tdls, tree) as editor:
        editor.open(root)
        for file, offset, name in uses:
            if file not in editor.texts:
                editor.open(file)
            parameters = editor.at(file, offset)
            locations = editor.request("textDocument/definition", parameters) or []
            is_wrong = not all(is_plausible(name, location, lines) for location in locations)
            resolved += bool(locations)
            wrong += is_wrong
            if is_wrong or not locations:
                verdict = "wrong definition" if is_wrong else "no definition"
                print(f"  {file.name}:{parameters['position']['line'] + 1}: {verdict} for {name}")
    print(f"{root.stem}: {resolved} of {len(uses)} identifiers have a definition, {wrong} a wrong one", flush=True)
    return wrong == 0 and resolved >= LEAST_SHARE * len(uses) > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", default=["ARM", "X86", "RISCV", "AMDGPU"])
    parser.add_argument("--tdls", type=Path, default=PROJECT / "target/release/tdls")
    parser.add_argument("--tree", type=Path, default=PROJECT.parent / "shared/llvm-21.1.0")
    parser.add_argument("--samples", type=int, default=1500, help="identifiers for each target, chosen at random")
    options = parser.parse_args()
    tree = options.tree.resolve()
    roots = [tree / "lib/Target" / target / f"{target}.td" for target in options.targets]
    if missing := [root for root in roots if not root.is_file()]:
        sys.exit(f"{missing[0]} does not exist")
    results = [check_target(options.tdls.resolve(), tree, root, options.samples) for root in roots]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
