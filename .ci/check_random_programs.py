#!/usr/bin/env python3
"""Hold `tdls records` against llvm-tblgen on seeded random programs.

The programs are mostly well typed, and dense in what real targets use rarely: instances in dead
arms, late field references, nested multiclasses and loops. Both tools must accept a program or
both reject it. If they accept it, the records must be the same bytes.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

TYPES = ["int", "int", "bit", "bits<4>", "string", "list<int>", "list<string>", "dag", "Base"]
PRELUDE = """class Base<int n = 1> { int N = n; string S = "s" # n; bits<4> B = ?; list<int> L = [n]; }
def op; def one : Base; def two : Base<2> { let B = 5; }
"""
# Each way to make a value of a type. A word in `%...%` is replaced by a value of that type.
FORMS = {
    "int": """0 | 1 | 2 | 3 | !add(%int%, %int%) | !sub(%int%, %bit%) | !mul(%int%, %bits<4>%, 2) | !and(%int%, %int%)
        | !and(0, %int%) | !or(-1, %int%) | !or(%bit%, %int%) | !xor(%int%, 1) | !shl(%int%, 1) | !size(%list<int>%)
        | !size(%string%) | !size(%dag%) | !empty(%list<string>%) | !not(%int%) | %Base%.N | %Base%.N | !div(%int%, 2)
        | !head(!listconcat(%list<int>%, [1])) | !find(%string%, %string%) | !isa<Base>(%Base%) | !cast<int>(%bits<4>%)
        | !exists<Base>(%string%) | !initialized(%int%) | !foldl(%int%, %list<int>%, @a:int, @x:int, !add(@a, %int%))
        | !size(!instances<Base>("^[ot]")) | !cast<int>(!listconcat(%list<int>%, [4, 5])[1])
        | !getdagarg<int>((op %int%), 0)""",
    "bit": """0 | 1 | true | !eq(%int%, %int%) | !ne(%string%, %string%) | !lt(%int%, %bits<4>%) | !eq(%Base%, %Base%)
        | !ge(%string%, %string%) | !match(%string%, "^s[0-9]+$") | !eq(%bit%, %bit%)""",
    "bits<4>": """0b0101 | 0b1100 | {%bit%, 0, %bit%, 1} | {0b10, 1, %bit%} | !cast<bits<4>>(!and(%int%, 7))
        | %Base%.B | !cast<bits<4>>(%bits<4>%){0-3}""",
    "string": """"" | "one" | "s1" | [{c}] | !strconcat(%string%, %string%) | "p" # %int%
        | %string% # %string% | %Base%.S
        | !cast<string>(%Base%) | !interleave(%list<int>%, ",") | !interleave(%list<string>%, %string%) | !repr(%dag%)
        | !subst("s", %string%, %string%) | !substr(%string%, 0, 2) | !toupper(%string%) | !repr(%list<int>%)""",
    "list<int>": """[1, 2] | []<int> | [%int%, %int%] | !listconcat(%list<int>%, %list<int>%) | [3] # %list<int>%
        | !foreach(@x:int, %list<int>%, !add(@x, %int%)) | !filter(@x:int, %list<int>%, %bit%) | !range(!and(%int%, 3))
        | !listremove(%list<int>%, %list<int>%) | !listsplat(!add(%int%, 0), 2) | %Base%.L | !tail([0] # %list<int>%)
        | !foreach(@b:Base, [%Base%, %Base%], @b.N) | !listflatten([%list<int>%, %list<int>%])
        | !listconcat(%list<int>%, [4, 5, 6])[0...1, 2] | !foreach(@x:int, %list<int>%, Base<@x>.N)""",
    "list<string>": """["a"] | [%string%, %string%] | !foreach(@x:int, %list<int>%, %string%)
        | !foldl([]<string>, %list<int>%, @a:list<string>, @x:int, !listconcat(@a, [%string%]))""",
    "dag": """(op) | (op %int%:$a, %Base%) | (op:$o %dag%, $b) | !con(%dag%, %dag%) | !dag(op, %list<int>%, ?)
        | !foreach(@d:none, (op one, (op %Base%)), !subst(one, two, @d)) | !setdagname((op %string%), 0, %string%)""",
    "Base": """one | two | Base<%int%> | Base<%int%> | Base<n = %int%> | Base<> | !cast<Base>("o" # "ne")
        | !cast<Base>(!if(%bit%, "one", "two"))""",
}


@dataclass(frozen=True)
class Template:
    name: str
    parameters: list[tuple[str, str]]
    required: int
    fields: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Scope:
    names: tuple[tuple[str, str], ...] = ()
    depth: int = 0
    # Pasted to each record's name, to keep the records of a loop apart.
    suffix: str = ""

    def plus(self, names: list[tuple[str, str]]) -> "Scope":
        return replace(self, names=(*self.names, *names))


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.count = 0
        self.classes: list[Template] = []
        self.multiclasses: list[Template] = []

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def value(self, kind: str, scope: Scope, fuel: int = 3) -> str:
        if self.chance(0.001):
            kind = self.random.choice(TYPES)
        names = [name for name, own in scope.names if own == kind]
        if names and self.chance(0.35 if fuel > 0 else 0.8):
            return self.random.choice(names)
        owners = [(owner, name) for owner in self.classes for name, own in owner.fields if own == kind]
        forms = [form.strip() for form in FORMS[kind].split("|")]
        if fuel <= 0:
            forms = [form for form in forms if "%" not in form]
        elif owners and self.chance(0.1):
            owner, name = self.random.choice(owners)
            return f"{owner.name}<{self.arguments(owner, scope, fuel - 1)}>.{name}"
        elif self.chance(0.2):
            forms = [f"!if(%bit%, %{kind}%, %{kind}%)", f"!cond(%bit%: %{kind}%, true: %{kind}%)"]
        return self.fill(self.random.choice(forms), scope, fuel - 1)

    def fill(self, form: str, scope: Scope, fuel: int) -> str:
        """`@x:type` declares a variable, which is in scope in the operator's last operand."""
        bound, spelled = [], form
        for word in [word.rstrip(",") for word in form.replace("(", " ").split() if word[0] == "@" and ":" in word]:
            short, kind = word.split(":")
            bound.append((self.fresh("v"), kind))
            form = form.replace(word, short).replace(short, bound[-1][0])
        parts = form.split("%")
        for index in range(1, len(parts), 2):
            is_in_body = index == len(parts) - 2 and index > 1 and "@b" not in spelled
            parts[index] = self.value(parts[index], scope.plus(bound) if is_in_body else scope, fuel)
            if parts[index + 1].startswith((".", " #")) and parts[index].startswith(("!if", "!cond")):
                # The type that the place expects would reach into the arms.
                parts[index] = f"!cast<{form.split('%')[index]}>({parts[index]})"
        return "".join(parts)

    def arguments(self, template: Template, scope: Scope, fuel: int = 2) -> str:
        count = self.random.randint(template.required, len(template.parameters))
        return ", ".join(self.value(kind, scope, fuel) for _, kind in template.parameters[:count])

    def header(self, name: str, scope: Scope) -> tuple[str, Template]:
        parameters = [(self.fresh("a"), self.random.choice(TYPES)) for _ in range(self.random.randint(0, 3))]
        required = self.random.randint(0, len(parameters))
        texts = [
            f"{kind} {own}" + (f" = {self.value(kind, scope.plus(parameters[:index]), 1)}" if index >= required else "")
            for index, (own, kind) in enumerate(parameters)
        ]
        return name + (f"<{', '.join(texts)}>" if texts else ""), Template(name, parameters, required)

    def record(self, scope: Scope, fields: list[tuple[str, str]]) -> str:
        parents = self.random.sample(self.classes, min(len(self.classes), self.random.choice([0, 1, 1, 1, 2])))
        parents.sort(key=self.classes.index)
        text = ", ".join(["Tagged"] * self.chance(0.5) + [f"{it.name}<{self.arguments(it, scope)}>" for it in parents])
        if not any(("Tag", "int") in parent.fields for parent in parents) and not text.startswith("Tagged"):
            text = ", ".join(filter(None, ["Tagged", text]))
        fields += dict.fromkeys([("Tag", "int"), *(own for parent in parents for own in parent.fields)])
        items = []
        for _ in range(self.random.randint(0, 4)):
            index = self.random.randrange(len(fields))
            name, kind = fields[index]
            if self.chance(0.5):
                name, kind = self.fresh("F"), self.random.choice(TYPES)
                items.append(f"{kind} {name} = {self.value(kind, scope.plus(fields))};")
                fields.append((name, kind))
            elif kind == "bits<4>" and self.chance(0.5):
                items.append(f"let {name}{{2-1}} = {{{self.value('bit', scope.plus(fields[:index]), 1)}, 1}};")
            else:
                items.append(f"let {name} = {self.value(kind, scope.plus(fields[:index]))};")
        return f" : {text} {{\n  " + "\n  ".join(items) + "\n}"

    def statement(self, scope: Scope) -> str:
        inner = replace(scope, depth=scope.depth + 1)
        roll = self.random.random() * (0.6 if scope.depth >= 2 else 1)
        name = "" if self.chance(0.3) else self.fresh("R") + scope.suffix
        if roll < 0.35 or (roll < 0.6 and not self.multiclasses):
            return f"def {name}{self.record(scope, [])}"
        if roll < 0.6:
            used = self.random.choice(self.multiclasses)
            name = name or (self.fresh("R") + scope.suffix if scope.suffix else "")
            return f"defm {name} : {used.name}<{self.arguments(used, scope)}>;"
        if roll < 0.75:
            variable = self.fresh("i")
            inner = replace(inner.plus([(variable, "int")]), suffix=f'{scope.suffix}#"_"#{variable}')
            items = self.random.choice(["0...1", f"!range(!and({self.value('int', scope, 1)}, 3))"])
            return f"foreach {variable} = {items} in {self.block(inner)}"
        if roll < 0.9:
            return f"if {self.value('bit', scope, 2)} then {self.block(inner)} else {self.block(inner)}"
        return f"let Tag = {self.value('int', scope, 2)} in {self.block(inner)}"

    def block(self, scope: Scope) -> str:
        lines = []
        if self.chance(0.3):
            name, kind = self.fresh("d"), self.random.choice(TYPES)
            lines.append(f"defvar {name} = {self.value(kind, scope, 2)};")
            scope = scope.plus([(name, kind)])
        lines += [self.statement(scope) for _ in range(self.random.randint(1, 2))]
        return "{\n" + "\n".join(lines) + "\n}"

    def program(self) -> str:
        lines = [PRELUDE, "class Tagged { int Tag = 0; }"]
        for _ in range(self.random.randint(1, 3)):
            text, template = self.header(self.fresh("C"), Scope())
            names = template.parameters + [("NAME", "string")] * self.chance(0.2)
            lines.append(f"class {text}{self.record(Scope().plus(names), template.fields)}")
            self.classes.append(template)
        for _ in range(self.random.randint(0, 2)):
            text, template = self.header(self.fresh("M"), Scope())
            lines.append(f"multiclass {text} {self.block(Scope().plus([*template.parameters, ('NAME', 'string')]))}")
            self.multiclasses.append(template)
        return "\n".join(lines + [self.statement(Scope()) for _ in range(2)]) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tdls", default="target/release/tdls")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--print", action="store_true", help="print the program of the first seed")
    options = parser.parse_args()
    if options.print:
        print(Generator(options.first).program())
        return 0

    outcomes = {"accepted": 0, "rejected": 0, "broke llvm-tblgen": 0, "differ": 0}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "random.td")
        for seed in range(options.first, options.first + options.count):
            file.write_text(Generator(seed).program())
            environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
            want = subprocess.run([os.environ["LLVM_TBLGEN"], file], capture_output=True, env=environment, check=False)
            got = subprocess.run([options.tdls, "records", file, "-I", folder], capture_output=True, check=False)
            outcome = {0: "accepted", 1: "rejected"}.get(want.returncode, "broke llvm-tblgen")
            if b"[breaks-llvm-tblgen]" in got.stderr:
                outcome = "broke llvm-tblgen"
            allowed = [0, 1] if outcome == "broke llvm-tblgen" else [want.returncode]
            if got.returncode not in allowed or (outcome == "accepted" and want.stdout != got.stdout):
                outcome = "differ"
                errors = [line[:200] for line in (want.stderr + got.stderr).splitlines() if b"error: " in line]
                print(f"FAIL seed {seed}: exit {want.returncode} and {got.returncode} {errors[:1]}")
            outcomes[outcome] += 1
    print("random programs: " + ", ".join(f"{count} {name}" for name, count in outcomes.items()))
    return 1 if outcomes["differ"] or outcomes["accepted"] * 4 < options.count else 0


if __name__ == "__main__":
    sys.exit(main())
