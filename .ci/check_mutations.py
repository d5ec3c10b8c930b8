#!/usr/bin/env python3
"""Change real targets at random, and see whether `tdls check` agrees with their build.

    caught   a backend fails, crashes or runs away, and tdls exits with 1
    clean    every backend passes, and tdls exits with 0

A seed gives one mutation of one place, for given targets and files. One that llvm-tblgen cannot
even parse is drawn again, so that each reaches the backends. Verdicts are added to the log, and a
seed that is already there is not run again.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
SMALL_TARGETS = "ARC,AVR,BPF,Lanai,MSP430,XCore,Xtensa"
MEMORY = 1 << 30
CPU_SECONDS = 20
MOST_DRAWS = 200
# The least share of each score that passes.
BARS = {"caught": 0.98, "clean": 1.0}

TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|\[\{.*?\}\]|[!$#]?\w+|\S', re.DOTALL)
OPENERS, CLOSERS = set("([{<"), set(")]}>")


def run_capped(command: list[str], memory: int | None = MEMORY) -> tuple[int, str]:
    """The exit status and the messages. Going past a cap ends the program with a signal."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if memory:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    try:
        done = subprocess.run(
            command, capture_output=True, env=environment, preexec_fn=cap, timeout=30 * CPU_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return -1, "error: no answer in time"
    return done.returncode, done.stderr.decode(errors="replace")


def first_error(status: int, output: str) -> str:
    found = re.search(r"^.*\berror\b.*", output, re.M)
    return re.sub(r"^\S*/", "", found[0])[:240] if found else f"exit {status}"


@dataclass
class Edit:
    start: int
    end: int
    new: str


class Source:
    """A file as tokens, and the ways to change it. Each gives `None` where it does not apply."""

    def __init__(self, text: str, peers: dict[str, list[str]]) -> None:
        self.text, self.peers = text, peers
        self.tokens = [it for it in TOKEN.finditer(text) if not it[0].startswith(("//", "/*"))]
        self.words = [token[0] for token in self.tokens]

    def replace(self, first: int, last: int, new: str) -> Edit:
        return Edit(self.tokens[first].start(), self.tokens[last].end(), new)

    def span(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start() : self.tokens[last].end()]

    def end_of(self, first: int, stops: set[str]) -> int:
        """The first token from `first` on that is one of `stops`, or closes what is around it."""
        depth = 0
        for index in range(first, len(self.words)):
            word = self.words[index]
            if depth == 0 and (word in stops or word in CLOSERS):
                return index
            depth += (word in OPENERS) - (word in CLOSERS)
        return len(self.words) - 1

    def element(self, at: int) -> int | None:
        """The last token of the argument, list element or assigned value that starts at `at`."""
        before = self.words[max(at - 2, 0) : at]
        is_first_operand = len(before) == 2 and before[0] == "(" and self.words[at] not in ("<", ":", ",", "#")
        if at == 0 or not (before[-1] in (",", "[", "<", "=") or is_first_operand):
            return None
        last = self.end_of(at, {",", ";", "in"}) - 1
        return last if last >= at else None

    def statement(self, at: int) -> int | None:
        if self.words[at] not in ("def", "defm", "let"):
            return None
        last = self.end_of(at, {";", "{", "in"})
        if self.words[last] == "{" and self.words[at] == "def":
            return self.end_of(last + 1, set())
        return last if self.words[last] != "{" else None

    def nearby(self, at: int, chance: random.Random, fits: Callable[[str], bool]) -> str | None:
        others = sorted({it for it in self.words[max(at - 120, 0) : at + 120] if fits(it)} - {self.words[at]})
        return chance.choice(others) if others else None

    def other_record(self, at: int, chance: random.Random) -> Edit | None:
        peers = self.peers.get(self.words[at])
        if not peers or self.words[at - 1] == "def":
            return None
        near = self.nearby(at, chance, lambda word: self.peers.get(word) is peers)
        return self.replace(at, at, near if near and chance.random() < 0.6 else chance.choice(peers))

    def other_name(self, at: int, chance: random.Random) -> Edit | None:
        if not self.words[at].startswith("$"):
            return None
        near = self.nearby(at, chance, lambda word: word.startswith("$"))
        return self.replace(at, at, near if near and chance.random() < 0.7 else self.words[at] + "x")

    def other_number(self, at: int, chance: random.Random) -> Edit | None:
        word = self.words[at]
        if re.fullmatch(r"0b[01]+", word):
            place = chance.randrange(2, len(word))
            return self.replace(at, at, word[:place] + "10"[int(word[place])] + word[place + 1 :])
        if word in ("true", "false"):
            return self.replace(at, at, "true" if word == "false" else "false")
        if not word.isdigit():
            return None
        return self.replace(at, at, str(chance.choice([0, 1, -1, int(word) + 1, int(word) - 1, int(word) * 2])))

    def other_string(self, at: int, chance: random.Random) -> Edit | None:
        word = self.words[at]
        if not word.startswith(('"', "[{")) or self.words[at - 1] == "include":
            return None
        if word.startswith("[{"):
            return self.replace(at, at, word.replace("${", "${x", 1))
        place = chance.randrange(1, len(word))
        choices = [
            '""',
            self.nearby(at, chance, lambda other: other.startswith('"')) or word,
            word[:place] + chance.choice("x$ {}|,=(") + word[place:],
            word[: max(place - 1, 1)] + word[place:],
        ]
        return self.replace(at, at, chance.choice(choices))

    def unset(self, at: int, chance: random.Random) -> Edit | None:
        last = self.element(at)
        return None if last is None else self.replace(at, last, "[]" if self.words[at] == "[" else "?")

    def rearrange(self, at: int, chance: random.Random) -> Edit | None:
        """Drops or repeats an element, or swaps it with the next."""
        last = self.element(at)
        if last is None or self.words[at - 1] == "=" or last + 2 >= len(self.words):
            return None
        own, has_next = self.span(at, last), self.words[last + 1] == ","
        choices = [self.replace(at, last, f"{own}, {own}")]
        if has_next and (end := self.element(last + 2)) is not None:
            choices += [self.replace(at, last + 1, ""), self.replace(at, end, f"{self.span(last + 2, end)}, {own}")]
        else:
            choices.append(self.replace(at - (self.words[at - 1] == ","), last, ""))
        return chance.choice(choices)

    def drop_statement(self, at: int, chance: random.Random) -> Edit | None:
        last = self.statement(at)
        if last is None or self.words[at] != "let" and self.words.count(self.words[at + 1]) > 1:
            return self.replace(at, last, "") if last and self.words[at + 1] == ":" else None
        return self.replace(at, last, "")

    def copy_statement(self, at: int, chance: random.Random) -> Edit | None:
        last = self.statement(at)
        if last is None or self.words[at] == "let":
            return None
        own = self.span(at, last)
        return self.replace(at, last, own + "\n" + re.sub(r"^(defm?\s+\w+)", r"\1_copy", own))

    def mutation(self, chance: random.Random) -> tuple[str, Edit] | None:
        kinds = [self.other_record] * 3 + [self.rearrange] * 2
        kinds += [self.other_name, self.other_number, self.other_string, self.unset]
        kind = chance.choice([*kinds, self.drop_statement, self.copy_statement])
        for _ in range(200 if self.words else 0):
            edit = kind(chance.randrange(len(self.words)), chance)
            if edit and edit.new != self.text[edit.start : edit.end]:
                return kind.__name__, edit
        return None


@dataclass
class Verdict:
    seed: int
    target: str
    file: str
    line: int
    kind: str
    old: str
    new: str
    # `passes`, or the call that fails.
    build: str = ""
    message: str = ""
    status: int = 0
    ours: str = ""

    def score(self) -> tuple[str, bool]:
        name = "clean" if self.build == "passes" else "caught"
        return name, self.status == (name != "clean")


class Target:
    """A copy of one target, with LLVM's headers."""

    def __init__(self, options: argparse.Namespace, name: str, copy: Path) -> None:
        self.options, self.name, self.copy = options, name, copy
        folder = Path("lib/Target") / name
        for pattern in (f"{folder}/**/*.td", "include/llvm/**/*.td"):
            for file in options.tree.glob(pattern):
                (copy / file.relative_to(options.tree)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy / file.relative_to(options.tree))
        build = re.sub(r"#.*", "", (options.tree / folder / "CMakeLists.txt").read_text())
        _, root, rest, *_ = re.split(r"set\(LLVM_TARGET_DEFINITIONS\s+(\S+?)\)", build)
        calls = [" ".join(it.replace('"', "").split()) for it in re.findall(r"tablegen\(LLVM\s+\S+(.*?)\)", rest, re.S)]
        self.calls = [call for call in calls if re.search(options.backends, call)]
        # It notices the most, and a mutation needs no backend after the first that fails.
        self.calls.sort(key=lambda call: call != "-gen-instr-info")
        (copy / folder / "tdls.toml").write_text(f"backends = {self.calls!r}\n")
        self.inputs = [str(copy / folder / root), "-I", str(copy / "include"), "-I", str(copy / folder)]

        self.drop_foreign_intrinsics(folder)
        self.peers = self.read_peers()
        self.files = sorted(copy.glob(options.files.format(target=folder)))
        if not self.files or not self.calls or self.build()[0] != "passes" or self.check()[0] != 0:
            sys.exit(f"{name} has nothing to change or to run, or fails as it is: {self.build()}, {self.check()}")

    def drop_foreign_intrinsics(self, folder: Path) -> None:
        """Those of other targets take most of the time of a small target."""
        text = " ".join(file.read_text() for file in self.copy.glob(f"{folder}/**/*.td"))
        used = set(re.findall(r"\bint_([a-z0-9]+)_", text))

        def keep(found: re.Match[str]) -> str:
            prefixes = re.findall(r'TargetPrefix = "(\w+)"', (self.copy / "include" / found[1]).read_text())
            return found[0] if used.intersection(prefixes) else ""

        file = self.copy / "include/llvm/IR/Intrinsics.td"
        file.write_text(re.sub(r'include "(llvm/IR/Intrinsics\w+\.td)"', keep, file.read_text()))

    def read_peers(self) -> dict[str, list[str]]:
        """For each record, those that have the same most general class."""
        dump = subprocess.run([self.options.tblgen, "--dump-json", *self.inputs], capture_output=True, check=True)
        groups: dict[str, list[str]] = defaultdict(list)
        for name, record in json.loads(dump.stdout).items():
            if not name.startswith("!") and not record["!anonymous"]:
                groups["".join(record["!superclasses"][:1])].append(name)
        return {name: group for group in groups.values() for name in group}

    def build(self) -> tuple[str, str]:
        for call in self.calls:
            command = [self.options.tblgen, *call.split(), *self.inputs, "-o", str(self.copy / "out")]
            status, output = run_capped(command)
            if status != 0:
                return call, first_error(status, output)
        return "passes", ""

    def parses(self) -> bool:
        return run_capped([self.options.tblgen, "--null-backend", *self.inputs])[0] == 0

    def check(self) -> tuple[int, str]:
        # tdls reserves far more address space than it uses.
        status, output = run_capped([self.options.tdls, "check", *self.inputs], memory=None)
        return status, first_error(status, output) if status else ""

    def judge(self, seed: int, known: Verdict | None) -> Verdict:
        chance = random.Random(f"{self.name} {seed}")
        for _ in range(MOST_DRAWS):
            # Short files hold the rarer kinds of record, so they get more than their share.
            file = chance.choices(self.files, [it.stat().st_size ** 0.5 for it in self.files])[0]
            text = file.read_text()
            found = Source(text, self.peers).mutation(chance)
            if found is None:
                continue
            kind, edit = found
            line, old = text.count("\n", 0, edit.start) + 1, text[edit.start : edit.end]
            verdict = Verdict(seed, self.name, str(file.relative_to(self.copy)), line, kind, old, edit.new)
            if known and (known.file, known.line, known.new) != (verdict.file, line, edit.new):
                continue
            file.write_text(text[: edit.start] + edit.new + text[edit.end :])
            try:
                verdict.build, verdict.message = (known.build, known.message) if known else self.build()
                if known or verdict.build == "passes" or self.parses():
                    verdict.status, verdict.ours = self.check()
                    return verdict
            finally:
                file.write_text(text)
        sys.exit(f"seed {seed} gives no mutation of {self.name}, or not the one in the log")


def seeds(text: str) -> range:
    first, _, end = text.partition("..")
    return range(int(first), int(end or int(first) + 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=seeds, default=range(100), help="FIRST..END, without END")
    parser.add_argument("--targets", default=SMALL_TARGETS, help="folders of lib/Target, with commas")
    parser.add_argument("--files", default="{target}/**/*.td", help="a glob of the files to change")
    parser.add_argument("--backends", default="", help="only the calls in which this regex is found")
    parser.add_argument("--log", type=Path, help="where verdicts are kept, one JSON object a line")
    parser.add_argument("--again", choices=["failed", "all"], help="ask tdls again about seeds in the log")
    parser.add_argument("--tdls", default=str(PROJECT / "target" / "release" / "tdls"))
    parser.add_argument("--tblgen", default=os.environ.get("LLVM_TBLGEN"))
    parser.add_argument("--tree", type=Path, default=os.environ.get("LLVM_SOURCE"), help="llvm/, with its CMake files")
    options = parser.parse_args()
    if not options.tblgen or not options.tree:
        parser.error("needs LLVM_TBLGEN, and LLVM_SOURCE or --tree")

    lines = options.log.read_text().splitlines() if options.log and options.log.exists() else []
    known = {(it.target, it.seed): it for it in (Verdict(**json.loads(line)) for line in lines)}
    names = options.targets.split(",")
    earned, possible = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        targets: dict[str, Target] = {}
        for seed in options.seeds:
            name = names[seed % len(names)]
            verdict = known.get((name, seed))
            if verdict is None or options.again == "all" or options.again and not verdict.score()[1]:
                if name not in targets:
                    targets[name] = Target(options, name, Path(folder) / name)
                verdict = targets[name].judge(seed, verdict)
                with open(options.log or os.devnull, "a") as log:
                    print(json.dumps(asdict(verdict)), file=log)
            score, is_earned = verdict.score()
            possible[score] += 1
            earned[score] += is_earned
            if not is_earned:
                change = f"{verdict.file}:{verdict.line}: {verdict.old[:80]!r} to {verdict.new[:80]!r}"
                print(f"FAIL {seed} {change}\n  {verdict.build} {verdict.message}\n  tdls: {verdict.ours}", flush=True)
    scores = ", ".join(f"{earned[name]} of {possible[name]} {name}" for name in BARS)
    print(f"mutations: {scores}")
    holds = all(earned[name] >= BARS[name] * possible[name] for name in possible)
    return 0 if possible and holds else 1


if __name__ == "__main__":
    sys.exit(main())
