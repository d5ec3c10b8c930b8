#!/usr/bin/env python3
"""Record a seeded sample of LLVM's tests, and measure what the recording and the hovers cost.

    benchmark_tests.py --tree llvm --tests llvm/test/CodeGen --llc build/bin/llc --work FOLDER [TARGET...]

The tree is copied to the work folder, where a second run finds the recording. `tdls diff` is held
against the llc beside llvm-tblgen, which may be a release build, on the recorded runs alone. Every
answer is checked before its time counts. Exits 1 if a goal is missed. It needs Linux.
"""

import argparse
import json
import random
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmark import median_cost
from benchmark_client import Editor
from comparison import chosen, parser_for, run

DIFF_FACTOR, HINT_SECONDS, HOVER_SHARE = 10, 1.0, 1 / 100
PARTS = ("include", "lib/TargetParser", "lib/CodeGen", "lib/MC", "lib/Support")
DEMOTION = "let AddedComplexity = -9 in "


@dataclass(frozen=True)
class Workload:
    tests: int
    subtarget: str
    file: str
    # Demoted, it loses to a rival.
    pattern: str
    instruction: str
    # For each kind of hover: a file, its text with the cursor at `|`, and a part of the answer.
    hovers: dict[str, tuple[str, str, str]]


LIBRARY_HOVERS = {
    "node": ("../../../include/llvm/Target/TargetSelectionDAG.td", "def |fsin ", "Expand"),
    "intrinsic": ("../../../include/llvm/IR/Intrinsics.td", "def |int_sqrt ", "llvm.sqrt"),
}
WORKLOADS = {
    "RISCV": Workload(
        600,
        "-mtriple=riscv64 -mcpu=sifive-u74",
        "RISCVInstrInfo.td",
        "def : PatGprSimm12<xor, XORI>;",
        "XORI",
        {
            "instruction": ("RISCVInstrInfoM.td", "def |MUL ", "latency"),
            "pattern": ("RISCVInstrInfo.td", "|def : PatGprSimm12<xor", "GlobalISel imports"),
            "processor": ("RISCVProcessors.td", "def |SIFIVE_U74 ", "(by m)"),
            "feature": ("RISCVFeatures.td", "def |FeatureStdExtZba\n", "Enables"),
            "predicate": ("RISCVFeatures.td", "def |HasStdExtZba ", "Holds: no"),
        },
    ),
    "X86": Workload(
        700,
        "-mtriple=x86_64-linux -mcpu=skylake",
        "X86InstrCompiler.td",
        "def : Pat<(shl GR32:$src1, (i8 1)), (ADD32rr GR32:$src1, GR32:$src1)>;",
        "ADD32rr",
        {
            "instruction": ("X86InstrMisc.td", "def |MOV32rr ", "latency"),
            "instregex": ("X86SchedSkylakeClient.td", '(instregex "|', "Matches"),
            "pattern": ("X86InstrCompiler.td", "|def : Pat<(shl GR32:$src1, (i8 1))", "GlobalISel imports"),
            "processor": ("X86.td", '|def : ProcModel<"znver3"', "avx2"),
            "feature": ("X86.td", "def |FeatureAVX2 ", "Implied by"),
            "predicate": ("X86InstrPredicates.td", "def |HasAVX2 ", "Holds: yes"),
            "convention": ("X86CallingConv.td", "def |CC_X86_64_C ", "1. "),
        },
    ),
}


def processor_seconds(work: Callable[[], object]) -> float:
    """Of the programs that it runs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def recorded_runs(recording: Path, folder: Path) -> Iterator[tuple[list[str], str]]:
    """The flags and the module of each."""
    with closing(sqlite3.connect(recording)) as database:
        rows = database.execute("SELECT path, blocks FROM tests").fetchall()
    for path, blocks in rows:
        runs = set()
        for it in json.loads(zlib.decompress(blocks))["subtargets"]:
            options = {"mtriple": it["triple"], "mcpu": it["cpu"], "mattr": it["features"], **it["options"]}
            runs.add(tuple(f"-{name}={value}" for name, value in options.items() if value))
        text = (folder / path).read_text(errors="replace")
        for flags in sorted(runs):
            yield list(flags), text.replace("iXLen", "i64" if "64" in flags[0] else "i32")


class Benchmark:
    def __init__(self, options: argparse.Namespace, target: str) -> None:
        self.options, self.target, self.workload = options, target, WORKLOADS[target]
        self.top: Path = options.work.resolve() / target
        self.folder = self.top / "lib/Target" / target
        self.root, self.file = self.folder / f"{target}.td", self.folder / self.workload.file
        self.missed = 0
        if not self.top.exists():
            for part in (*PARTS, f"lib/Target/{target}"):
                shutil.copytree(options.tree / part, self.top / part)
            (self.top / "tdls.toml").write_text(f'recording = "recording"\nsubtarget = "{self.workload.subtarget}"\n')
            for step in ("init -q", "add .", "-c user.name=benchmark -c user.email=@ commit -qm base"):
                run(["git", "-C", self.top, *step.split()])

    def row(self, what: str, figure: str, holds: bool = True) -> None:
        self.missed += not holds
        print(f"| {self.target} | {what} | {figure}{'' if holds else ' (missed)'} |", flush=True)

    def record(self) -> None:
        tests = sorted((self.options.tests / self.target).rglob("*.ll"))
        tests = [test for test in tests if test.stat().st_size < self.options.largest << 10]
        random.Random(self.options.seed).shuffle(tests)
        command = [self.options.tdls, "record", self.root, "--llc", self.options.llc, *tests[: self.workload.tests]]
        with (self.top / "record.log").open("w") as log:
            seconds = processor_seconds(lambda: subprocess.run(command, stdout=log, stderr=log))
        report = json.loads(run([self.options.tdls, "coverage", self.root, "--json"])[0])
        counts, reached = report["recording"], report["total"] - report["unreached"]
        self.row("Recorded", f"{counts['tests']} tests, {counts['blocks']} blocks, in {seconds:.0f} s")
        self.row("Size", f"{(self.top / 'recording').stat().st_size / 2**20:.1f} MiB")
        self.row("Agreed, sure", ", ".join(f"{counts[key] / counts['blocks']:.1%}" for key in ("agreed", "sure")))
        shares = ", ".join(f"{count / report['total']:.1%}" for count in (reached, report["selected"]))
        self.row("Patterns that match, that surely win", f"{shares} of {report['total']}")

    def diff(self) -> None:
        llc, statuses = self.options.tblgen.with_name("llc"), []

        def compile_all() -> None:
            for flags, text in recorded_runs(self.top / "recording", self.folder):
                done = subprocess.run([llc, *flags], input=text.encode(), capture_output=True)
                statuses.append(done.returncode)

        reference, original, printed = processor_seconds(compile_all), self.file.read_text(), []
        self.file.write_text(original.replace(self.workload.pattern, DEMOTION + self.workload.pattern))
        try:
            seconds = processor_seconds(lambda: printed.append(run([self.options.tdls, "diff", self.root, "--json"])))
        finally:
            self.file.write_text(original)
        changes = json.loads(printed[0][0])["selection"]
        if not changes or not all(self.workload.instruction in change["before"] for change in changes):
            sys.exit(f"{self.target}: the edit should change only code that has {self.workload.instruction}")
        self.row("llc", f"{reference:.1f} s for {len(statuses)} runs, of which {sum(map(bool, statuses))} fail")
        figure = f"{seconds:.1f} s for {len(changes)} functions, {reference / seconds:.1f} times as quick"
        self.row("`tdls diff`", figure, reference >= DIFF_FACTOR * seconds)

    def growth(self) -> None:
        """Selects a tenth of the recorded tests, and then ten copies of those, with no stored outcome to lean on.

        Blocks differ a thousandfold in cost, so other tests would not be ten times the work.
        """
        costs = []
        for every, copies in ((1 << 30, 1), (10, 1), (10, 10)):
            part = self.top / "part"
            shutil.copyfile(self.top / "recording", part)
            with closing(sqlite3.connect(part)) as database, database:
                database.execute("UPDATE tests SET basis = 0")
                database.row_factory = sqlite3.Row
                kept = database.execute("SELECT * FROM tests ORDER BY path").fetchall()[::every]
                rows = [{**row, "path": f"{row['path']}{'~' * copy}"} for row in kept for copy in range(copies)]
                database.execute("DELETE FROM tests")
                database.executemany(f"INSERT INTO tests VALUES (:{', :'.join(rows[0])})", rows)
                count = sum(len(json.loads(zlib.decompress(row["blocks"]))["blocks"]) for row in rows)
            costs.append((count, *median_cost([self.options.tdls, "coverage", self.root, "--recording", part])))
        fixed, small, large = costs
        blocks, seconds, mib = ((large[it] - fixed[it]) / (small[it] - fixed[it]) for it in range(3))
        figure = f"{seconds:.1f} times the time, {mib:.1f} times the memory"
        self.row(f"{blocks:.1f} times the blocks", figure, max(seconds, mib) <= 1.5 * blocks)

    def hint(self, editor: Editor) -> None:
        start = editor.texts[self.file].index(self.workload.pattern)

        def wait_for(label: str) -> float:
            started = time.monotonic()
            end = editor.position(self.file, editor.texts[self.file].index("\n", start))
            params = {**editor.at(self.file, start), "range": {"start": editor.position(self.file, start), "end": end}}
            while label not in json.dumps(
                [it["label"] for it in editor.request("textDocument/inlayHint", params) or []]
            ):
                if time.monotonic() > started + 120:
                    sys.exit(f"{self.target}: the hint never says `{label}`")
                time.sleep(0.01)
            return time.monotonic() - started

        seconds = []
        for _ in range(5):
            wait_for("wins in")
            editor.reach(self.file, "ready")
            editor.edit(self.file, start, start, DEMOTION)
            seconds.append(wait_for("always beaten"))
            editor.edit(self.file, start, start + len(DEMOTION), "")
        self.row(
            "From the edit to its hint",
            f"{statistics.median(seconds):.2f} s",
            statistics.median(seconds) <= HINT_SECONDS,
        )

    def hovers(self, editor: Editor) -> None:
        tblgen = [self.options.tblgen, "--null-backend", self.root, "-I", self.top / "include", "-I", self.folder]
        reference = processor_seconds(lambda: run(tblgen))
        for kind, (name, marked, expected) in (self.workload.hovers | LIBRARY_HOVERS).items():
            file = (self.folder / name).resolve()
            if file not in editor.texts:
                editor.open(file)
            editor.reach(file, "ready")
            params = editor.at(file, editor.texts[file].index(marked.replace("|", "")) + marked.index("|"))
            seconds = []
            for _ in range(11):
                started = time.monotonic()
                answer = editor.request("textDocument/hover", params)
                seconds.append(time.monotonic() - started)
                if expected not in json.dumps(answer):
                    sys.exit(f"{self.target}: the hover on a {kind} lacks `{expected}`: {answer}")
            median = statistics.median(seconds)
            figure = f"{1000 * median:.1f} ms, 1/{reference / median:.0f} of a run"
            self.row(f"Hover: {kind}", figure, median <= HOVER_SHARE * reference)

    def server(self) -> None:
        with Editor(Path(self.options.tdls), self.top) as editor:
            editor.open(self.file)
            self.hint(editor)
            self.hovers(editor)


def main() -> int:
    parser = parser_for(__doc__, WORKLOADS)
    parser.add_argument("--tests", type=Path, required=True, help="LLVM's test/CodeGen")
    parser.add_argument("--llc", required=True, help="one that has assertions, for recording")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--largest", type=int, default=48, metavar="KIB", help="leave out larger tests")
    parser.add_argument("--steps", default="record,diff,server,growth")
    options = parser.parse_args()
    print("| Target | | |\n|---|---|---|")
    missed = 0
    for target in chosen(options.names, WORKLOADS):
        benchmark = Benchmark(options, target)
        steps = {
            "record": benchmark.record,
            "diff": benchmark.diff,
            "server": benchmark.server,
            "growth": benchmark.growth,
        }
        for step in chosen(options.steps.split(","), steps):
            steps[step]()
        missed += benchmark.missed
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
