#!/usr/bin/env python3
"""Measure tdls beside llvm-tblgen, on an LLVM tree that is never written to.

    benchmark.py --tree llvm-project/llvm --tblgen llvm-tblgen [SUITE...]

    cold       evaluating and checking a target from a new process
    build      checking it, against all of its build's calls; the tree must have CMake files
    edits      opening a file, and edits of a statement, pattern, alias, schedule, sample and base class
    largest    typing in the tree's largest .td file
    endurance  memory over many edits, and after the files are closed
    growth     ten times the instructions, patterns, aliases and scheduling entries

A "run" is one `llvm-tblgen --null-backend` of the same target. Every answer is checked before its
time counts. Prints a Markdown table, and exits 1 if a goal is missed. It needs Linux, and a quiet machine.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmark_client import Editor

PROJECT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Workload:
    """What is typed into one target. The winners are llc's."""

    file: str
    cpu: str
    features: str
    samples: tuple[tuple[str, str], tuple[str, str]]
    ill_typed_pattern: str
    wrong_alias: str
    wrong_schedule: str


WORKLOADS = {
    "RISCV": Workload(
        "RISCVInstrInfoM.td",
        "generic-rv64",
        "+64bit,+m,+zbb",
        (("(smax i64:$a, i64:$b)", "MAX"), ("(smin i64:$a, i64:$b)", "MIN")),
        "def : Pat<(add FPR32:$a, FPR32:$b), (ADD $a, $b)>;",
        'def : InstAlias<"twice $rd", (ADD GPR:$rd, GPR:$rd)>;',
        'let SchedModel = RocketModel in def : InstRW<[WriteIALU], (instregex "NoSuch")>;',
    ),
    "X86": Workload(
        "X86InstrCompiler.td",
        "x86-64",
        "+64bit-mode",
        (("(fadd v4f32:$a, v4f32:$b)", "ADDPSrr"), ("(fmul v4f32:$a, v4f32:$b)", "MULPSrr")),
        "def : Pat<(add RFP80:$a, RFP80:$b), (ADD32rr $a, $b)>;",
        'def : InstAlias<"twice $r", (MOV32rr GR32:$r)>;',
        'let SchedModel = AtomModel in def : InstRW<[WriteALU], (instregex "NoSuch")>;',
    ),
}


def measure(command: list[str | Path], stdin: bytes = b"") -> tuple[float, float, bytes]:
    """Seconds, peak MiB and output of a command that must succeed."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        started = time.monotonic()
        child = subprocess.Popen(command, stdin=given, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.monotonic() - started, os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        output.seek(0)
        return seconds, usage.ru_maxrss / 1024, output.read(1 << 26)


def median_cost(command: list[str | Path], count: int = 3) -> tuple[float, float]:
    """Seconds and peak MiB. A child's peak starts at its parent's, so a fresh process runs the command."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        runs = list(fresh.map(measure, [command] * count))
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def timed(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.tdls: Path = options.tdls.resolve()
        self.tblgen: str = options.tblgen
        self.tree: Path = options.tree.resolve()
        self.repeat: int = options.repeat
        self.edit_count: int = options.edits
        self.target: str = options.target
        self.workload = WORKLOADS[self.target]
        self.file = self.root(self.target).with_name(self.workload.file)
        self.runs: dict[str, tuple[float, float]] = {}
        self.missed = 0

    def root(self, target: str) -> Path:
        files = sorted((self.tree / "lib/Target" / target).glob("*.td"))
        return next(file for file in files if b'include "llvm/Target/Target.td"' in file.read_bytes())

    def inputs(self, root: Path) -> list[str | Path]:
        return [root, "-I", self.tree / "include", "-I", root.parent]

    def run_of(self, target: str) -> tuple[float, float]:
        if target not in self.runs:
            self.runs[target] = median_cost([self.tblgen, "--null-backend", *self.inputs(self.root(target))])
        return self.runs[target]

    def row(self, work: str, figure: str, ratio: str = "", goal: str = "", is_met: bool = True) -> None:
        self.missed += not is_met
        print(f"| {work} | {figure} | {ratio} | {goal}{'' if is_met else ' (missed)'} |", flush=True)

    def time_row(self, work: str, seconds: float, parts: int | None = None, target: str | None = None) -> None:
        """The goal is one of so many `parts` of a run."""
        share = self.run_of(target or self.target)[0] / max(seconds, 1e-6)
        figure = f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
        ratio = f"1/{share:.{0 if share >= 10 else 1}f} of a run"
        self.row(work, figure, ratio, f"1/{parts}" if parts else "", share >= (parts or 0))

    def cold(self) -> None:
        inputs = self.inputs(self.root(self.target))
        jobs = [
            ("records --count", "--null-backend", self.run_of(self.target), 5),
            ("check", "-gen-dag-isel", median_cost([self.tblgen, "-gen-dag-isel", "-o", os.devnull, *inputs]), 10),
        ]
        for ours, theirs, (their_seconds, their_mib), goal in jobs:
            seconds, mib = median_cost([self.tdls, *ours.split(), *inputs])
            self.row(f"`llvm-tblgen {theirs}`", f"{their_seconds:.2f} s, {their_mib:.0f} MiB")
            ratio = f"{their_seconds / seconds:.1f}x speed, {mib / their_mib:.2f}x memory"
            is_met = their_seconds / seconds >= goal and mib / their_mib <= 0.4
            self.row(f"`tdls {ours}`", f"{seconds:.2f} s, {mib:.0f} MiB", ratio, f"{goal}x, 0.4x", is_met)

    def build(self) -> None:
        root = self.root(self.target)
        rules = root.with_name("CMakeLists.txt")
        if not rules.is_file():
            self.row("The build's calls of `llvm-tblgen`", f"left out, for want of {rules.name}")
            return
        parts = rules.read_text().split("set(LLVM_TARGET_DEFINITIONS ")
        own = "".join(part for part in parts if part.startswith(f"{root.name})"))
        calls = [shlex.split(flags) for flags in re.findall(r"^tablegen\(LLVM \S+([^)]*)\)", own, re.MULTILINE)]
        theirs = sum(measure([self.tblgen, *flags, "-o", os.devnull, *self.inputs(root)])[0] for flags in calls)
        ours = median_cost([self.tdls, "check", *self.inputs(root)])[0]
        self.row(f"The build's {len(calls)} calls of `llvm-tblgen` on `{root.name}`, in turn", f"{theirs:.1f} s")
        self.row("`tdls check` in their place", f"{ours:.2f} s", f"{theirs / ours:.0f}x speed")

    def mistake(self, editor: Editor, path: Path, offset: int, text: Callable[[int], str]) -> float:
        """The median time from inserting a line to its diagnostic."""
        line, times = editor.position(path, offset)["line"], []
        for serial in range(self.repeat):
            new = text(serial) + "\n"
            editor.reach(path, "ready")
            assert not editor.has_diagnostic(path, line), "the line has a diagnostic before the mistake is made"
            started = time.monotonic()
            editor.edit(path, offset, offset, new)
            editor.wait(lambda: editor.has_diagnostic(path, line))
            times.append(time.monotonic() - started)
            editor.edit(path, offset, offset + len(new), "")
        editor.reach(path, "ready")
        return statistics.median(times)

    def sample_edit(self, editor: Editor) -> float:
        path, start, times = self.file, len(editor.texts[self.file]), []
        for serial in range(self.repeat + 1):
            dag, winner = self.workload.samples[serial % 2]
            text = f"// @subtarget -mcpu={self.workload.cpu} -mattr={self.workload.features}\n// @sample {dag}\n"
            started = time.monotonic()
            editor.edit(path, start, len(editor.texts[path]), text)
            span = {"start": editor.position(path, start), "end": editor.position(path, start + len(text))}
            hints = editor.request("textDocument/inlayHint", {"textDocument": {"uri": path.as_uri()}, "range": span})
            times.append(time.monotonic() - started)
            assert winner in re.findall(r"\w+", json.dumps([hint["label"] for hint in hints])), hints
            editor.reach(path, "ready")
        editor.edit(path, start, len(editor.texts[path]), "")
        return statistics.median(times[1:])

    def warm_selection(self) -> float:
        """A long batch less a short one. It must be long enough to drown the noise of loading."""
        workload, count = self.workload, 20_000

        def batch(length: int) -> float:
            samples = [workload.samples[serial % 2] for serial in range(length)]
            # Each question is new text, so that no answer can be remembered.
            dags = [dag.replace("$a", f"$a{serial}") for serial, (dag, _) in enumerate(samples)]
            lines = [json.dumps({"cpu": workload.cpu, "features": workload.features, "dag": dag}) for dag in dags]
            command: list[str | Path] = [self.tdls, "select", *self.inputs(self.root(self.target)), "--batch"]
            seconds, _, output = measure(command, "\n".join(lines).encode() + b"\n")
            assert [json.loads(line)["root"] for line in output.splitlines()] == [winner for _, winner in samples]
            return seconds

        return (min(batch(count + 2) for _ in range(2)) - min(batch(2) for _ in range(2))) / count

    def base_class_edit(self, editor: Editor) -> None:
        base = self.tree / "include/llvm/Target/Target.td"
        editor.open(base)
        editor.reach(base, "ready")
        found = re.search(r"^class (Instruction)\b[^;{]*\{", editor.texts[base], re.MULTILINE)
        assert found
        started = time.monotonic()
        editor.edit(base, found.end(), found.end(), " int BenchmarkField = 1;")
        hover = timed(lambda: editor.request("textDocument/hover", editor.at(base, found.start(1)))["contents"])
        editor.reach(base, "checking", "ready")
        self.time_row("A field added to `Instruction`, to all records", time.monotonic() - started)
        self.time_row("A hover meanwhile", hover)
        editor.reach(base, "ready")
        self.time_row("The same edit, to all checks", time.monotonic() - started)

    def edits(self) -> None:
        # Measured first, so that llvm-tblgen's time is in no other figure.
        self.run_of(self.target)
        started = time.monotonic()
        with Editor(self.tdls, self.tree) as editor:
            editor.open(self.file)
            editor.reach(self.file, "checking", "ready")
            self.time_row("Open a file, to all records", time.monotonic() - started, 4)
            editor.reach(self.file, "ready")
            self.time_row("Open a file, to all checks", time.monotonic() - started)
            end = len(editor.texts[self.file])
            self.time_row("A wrong statement, to its error", self.mistake(editor, self.file, end, bad_cast), 100)
            seconds = self.mistake(editor, self.file, end, lambda _: self.workload.ill_typed_pattern)
            self.time_row("A wrong pattern, to its type error", seconds, 100)
            seconds = self.mistake(editor, self.file, end, lambda _: self.workload.wrong_alias)
            self.time_row("A wrong alias, to its error", seconds, 100)
            # The scheduling models come late in the root.
            root = self.root(self.target)
            editor.open(root)
            seconds = self.mistake(editor, root, len(editor.texts[root]), lambda _: self.workload.wrong_schedule)
            self.time_row("A wrong scheduling entry, to its error", seconds, 100)
            self.time_row("An edited sample, to its hint", self.sample_edit(editor), 100)
            peak, theirs = editor.memory_mib("VmHWM"), self.run_of(self.target)[1]
            ratio = f"{peak / theirs:.2f}x a run's"
            self.row("The server's peak memory", f"{peak:.0f} MiB", ratio, "0.7x", peak <= 0.7 * theirs)
            self.base_class_edit(editor)
        self.time_row("Selecting one sample, warm", self.warm_selection(), 1000)

    def largest(self) -> None:
        path = max(self.tree.glob("lib/Target/*/*.td"), key=lambda file: file.stat().st_size)
        self.run_of(path.parent.name)
        with Editor(self.tdls, self.tree) as editor:
            editor.open(path)
            middle = editor.texts[path].index("\ndef ", len(editor.texts[path]) // 2) + 1
            seconds = self.mistake(editor, path, middle, bad_cast)
            self.time_row(f"A wrong statement in `{path.name}`, to its error", seconds, target=path.parent.name)
            editor.edit(path, middle, middle, "def Typed : ;\n")
            cursor, times = middle + len("def Typed : "), []
            for typed, letter in enumerate("Instructio", 1):
                send = editor.prepare_edit(path, cursor + typed - 1, cursor + typed - 1, letter)
                place, started = editor.at(path, cursor + typed), time.monotonic()
                send()
                answer = editor.request("textDocument/completion", place)
                times.append(time.monotonic() - started)
                time.sleep(0.1)
            assert "Instruction" in [item["label"] for item in answer["items"]]
            self.time_row("A keystroke there, to its completions", statistics.median(times), 100, path.parent.name)

    def varied(self, generator: random.Random, serial: int) -> str:
        workload = self.workload
        dag = workload.samples[serial % 2][0].replace("$a", f"$a{serial}")
        texts = [
            f'def Edit{serial} {{ list<string> Names = ["a{serial}", "b{serial}"]; }}',
            f"class Edit{serial}<int size> {{ int Size = size; }}\nforeach i = 1...20 in def : Edit{serial}<i>;",
            f"def Edit{serial} : ",
            bad_cast(serial),
            workload.ill_typed_pattern.replace("$a", f"$a{serial}"),
            workload.wrong_alias.replace("twice", f"twice{serial}"),
            f"// @subtarget -mcpu={workload.cpu} -mattr={workload.features}\n// @sample {dag}",
        ]
        return "\n".join(generator.sample(texts, generator.randint(1, 2))) + "\n"

    def endurance(self) -> None:
        with Editor(self.tdls, self.tree) as editor:
            editor.open(self.file)
            editor.reach(self.file, "ready")
            start, early, generator = len(editor.texts[self.file]), editor.memory_mib(), random.Random(1)
            for serial in range(self.edit_count):
                editor.edit(self.file, start, len(editor.texts[self.file]), self.varied(generator, serial))
                place = editor.at(self.file, generator.randrange(len(editor.texts[self.file])))
                span = {"start": editor.position(self.file, 0), "end": editor.position(self.file, start)}
                method = generator.choice(["hover", "completion", "definition", "inlayHint", "documentSymbol"])
                editor.ask(f"textDocument/{method}", {**place, "range": span})
                # Most edits interrupt the work on the one before, as typing does.
                time.sleep(generator.random() / 50)
                if serial % 25 == 0:
                    editor.reach(self.file, "ready")
            editor.reach(self.file, "ready")
            late = editor.memory_mib()
            figure, ratio = f"{early:.0f} to {late:.0f} MiB", f"{late / early:.2f}x"
            self.row(f"Memory over {self.edit_count} varied edits", figure, ratio, "1.5x", late <= 1.5 * early)
            editor.close(self.file)
            time.sleep(10)
            rest = editor.memory_mib()
            self.row("Memory after closing", f"{rest:.0f} MiB", f"{rest / late:.2f}x", "0.25x", rest <= late / 4)

    def growth(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:

            def cost(command: str, text: str, count: int) -> tuple[float, float]:
                root = Path(scratch, "Grown.td")
                root.write_text((GROWN_TARGET + text).replace("COUNT", str(count)))
                return median_cost([self.tdls, *command.split(), *self.inputs(root)], 1)

            for command, what, text in GROWTHS:
                # A shared machine changes its speed, so the sizes take turns and the quickest run of each counts.
                rounds = [[cost(command, text, count) for count in (1, 20_000, 200_000)] for _ in range(self.repeat)]
                fixed, small, large = (min(costs[size] for costs in rounds) for size in range(3))
                factors = [(large[index] - fixed[index]) / (small[index] - fixed[index]) for index in (0, 1)]
                work = f"`tdls {command}`, from 20,000 to 200,000 {what}"
                ratio = f"{factors[0]:.1f}x time, {factors[1]:.1f}x memory"
                self.row(
                    work, f"{small[0] - fixed[0]:.2f} to {large[0] - fixed[0]:.2f} s", ratio, "15x", max(factors) <= 15
                )


def bad_cast(serial: int) -> str:
    return f'def Probe{serial} {{ Register R = !cast<Register>("No" # "Such{serial}"); }}'


# All patterns share one root opcode, and all encodings one size: the worst case for the checks that compare them.
GROWN_TARGET = """
include "llvm/Target/Target.td"
def GrownInstructions : InstrInfo;
def Grown : Target { let InstructionSet = GrownInstructions; }
let Namespace = "Grown" in foreach i = 0...15 in def R#i : Register<"r"#i> { let HWEncoding = i; }
def GPR : RegisterClass<"Grown", [i32], 32, (sequence "R%u", 0, 15)>;
foreach i = 1...COUNT in {
  def I#i : Instruction {
    let Namespace = "Grown";
    let Size = 4;
    let OutOperandList = (outs GPR:$rd);
    let InOperandList = (ins GPR:$rs);
    let AsmString = "i"#i#" $rd, $rs";
    let hasSideEffects = false;
    bits<4> rd;
    bits<4> rs;
    bits<32> Inst;
    bits<32> SoftFail = 0;
    let Inst{31-8} = i;
    let Inst{7-4} = rd;
    let Inst{3-0} = rs;
  }
  def : Pat<(add GPR:$a, (i32 i)), (!cast<Instruction>("I"#i) GPR:$a)>;
}
"""

GROWN_ALIASES = """
foreach i = 1...COUNT in def : InstAlias<"a"#i#" $rd", (!cast<Instruction>("I"#i) GPR:$rd, GPR:$rd)>;
"""
GROWN_SCHEDULES = """
def Model : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"grown", Model, []>;
let SchedModel = Model in {
  def Unit : ProcResource<1>;
  def Write : SchedWriteRes<[Unit]>;
  foreach i = 1...COUNT in def : InstRW<[Write], (instregex "I"#i#"$")>;
}
"""
GROWTHS = [
    ("records --count", "instructions with patterns", ""),
    ("check", "instructions with patterns", ""),
    ("check", "of those, each with an alias", GROWN_ALIASES),
    ("check", "of those, each with a scheduling entry", GROWN_SCHEDULES),
]

SUITES = ("cold", "build", "edits", "largest", "endurance", "growth")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--tree", type=Path, required=True, help="the folder with include/ and lib/Target/")
    parser.add_argument("--tblgen", default=os.environ.get("LLVM_TBLGEN"), help="default: $LLVM_TBLGEN")
    parser.add_argument("--tdls", type=Path, default=PROJECT / "target/release/tdls")
    parser.add_argument("--target", choices=WORKLOADS, default="RISCV")
    parser.add_argument("--repeat", type=int, default=9, help="samples of each edit and size (9)")
    parser.add_argument("--edits", type=int, default=10_000, help="for the endurance suite (10000)")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no suite is called {', '.join(sorted(unknown))}")
    if not shutil.which(options.tblgen or ""):
        parser.error("name llvm-tblgen with --tblgen or LLVM_TBLGEN")
    if not options.tdls.is_file():
        parser.error(f"{options.tdls} is missing; run `cargo build --release`")
    if not (options.tree / "lib/Target" / options.target).is_dir():
        parser.error(f"{options.tree} has no lib/Target/{options.target}")

    benchmark = Benchmark(options)
    print(f"| Work on {options.target} | Figure | Ratio | Goal |\n|---|---|---|---|")
    for suite in options.suites or SUITES:
        getattr(benchmark, suite)()
    print(f"\nbenchmark: {benchmark.missed} goals missed")
    return 1 if benchmark.missed else 0


if __name__ == "__main__":
    sys.exit(main())
