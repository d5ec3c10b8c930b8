//! Tests of the features of samples, on the example target.

use std::fmt::Write;

use evaluate::{Place, TextRange, TextSize};
use expect_test::expect;

use super::coverage::Coverage;
use super::*;
use crate::analysis::fixture::Fixture;

const TARGET: &str = r#"
//- target.td
include "llvm/Target/Target.td"
def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Multiplication">;
def HasMul : Predicate<"Subtarget->hasMul()">;
def : ProcessorModel<"big", NoSchedModel, [FeatureMul]>;
def R0 : Register<"r0"> { let Namespace = "T"; }
def GPR : RegisterClass<"T", [i32], 32, (add R0)>;
def simm8 : Operand<i32>, ImmLeaf<i32, [{ return isInt<8>(Imm); }]>;
def Scaled : ComplexPattern<i32, 1, "selectScaled">;
class I<SDPatternOperator operator, DAGOperand kind = GPR> : Instruction {
  let Namespace = "T";
  let OutOperandList = (outs GPR:$d);
  let InOperandList = (ins GPR:$a, kind:$b);
  let Pattern = [(set GPR:$d, (operator GPR:$a, kind:$b))];
}
def XOR : I<xor>;
def XORS : I<null_frag>;
def : Pat<(xor GPR:$a, Scaled:$b), (XORS GPR:$a, GPR:$b)>;
def Info : InstrInfo;
def T : Target { let InstructionSet = Info; }
"#;

const PATTERNS: &str = r#"include "target.td"
multiclass Both<SDNode operator> {
  def rr : I<operator>;
  def ri : I<operator, simm8>;
}
defm ADD : Both<add>;
def SUB : I<sub>;
let Predicates = [HasMul] in
  def MUL : I<mul>;
"#;

fn fixture(samples: &str) -> Fixture {
    Fixture::new(&format!("//- main.td\n{PATTERNS}{samples}{TARGET}"))
}

#[test]
fn hints_show_answers_and_what_each_pattern_wins() {
    let fixture = fixture(
        "// @sample (add (sub i32:$a, i32:$b),\n//   (i32 1))\n// @sample (mul i32:$a, $a)\n// @sample (xor i32:$a, $a)\n\
         /* // @sample (sub i32:$a, $a) */\n// @sample (broken",
    );
    let file = fixture.file("main.td");
    let text = fixture.snapshot.text(file);
    let mut out = String::new();
    for hint in
        hints(&fixture.snapshot, Place { file, range: TextRange::up_to(TextSize::of(text)) })
    {
        let label: String = hint.parts.iter().map(|part| part.text.as_str()).collect();
        let links: Vec<_> =
            hint.parts.iter().filter_map(|part| Some(fixture.show(part.place?))).collect();
        _ = writeln!(out, "{} {label} {links:?}", text[..hint.offset.into()].lines().count());
    }
    expect![[r#"
        3 matches in 1 sample, always beaten by ADDri ["main.td:10:4 `@sample (add (sub i32:$a, i32:$b),`"]
        4 wins in 1 sample ["main.td:10:4 `@sample (add (sub i32:$a, i32:$b),`"]
        6 1 of 2 patterns wins in 1 sample ["main.td:10:4 `@sample (add (sub i32:$a, i32:$b),`"]
        7 wins in 1 sample ["main.td:10:4 `@sample (add (sub i32:$a, i32:$b),`"]
        11 → ADDri after SUB ["main.td:4:7 `ri`", "main.td:7:5 `SUB`"]
        12 → no pattern matches; +mul would give MUL []
        13 → XOR, unless selectScaled matches (then XORS) ["target.td:15:5 `XOR`"]
    "#]].assert_eq(&out);
}

#[test]
fn mistakes_are_reported_at_their_place() {
    let fixture = fixture(
        "// @sample (add i32:$a, 1) => ADDrr\n// @sample (add i32:$a, 1) => ADri\n// @sample (mul i32:$a, $a) => MUL\n\
         // @sample (mul i32:$a, $a) => none\n// @sample (xor i32:$a, $a) => XOR\n// @sample (xor i32:$a, $a) => SUB\n\
         // @sample (sub i32:$a,\n//   (mull $a, $a))\n// @sampel (add)\n// @sample\n// @assume selectScaeld=true\n\
         // @subtarget -mcpu=bigg -mattr=+mul,-mull\n// @assume x=true\n// @sample (add i32:$a, 1) => SUB\n",
    );
    expect![[r#"
        main.td:10:31 `ADDrr` error[sample-mismatch]: expected ADDrr, but the sample selects ADDri
          main.td:4:7 `ri` note: this pattern wins
          main.td:10:31 `ADDrr` fix: `ADDri`
        main.td:11:31 `ADri` error[invalid-sample]: no instruction is named `ADri`; did you mean `ADDri`?
          main.td:11:31 `ADri` fix: `ADDri`
        main.td:12:32 `MUL` error[sample-mismatch]: expected MUL, but no pattern matches; `+mul` would give MUL
        main.td:14:32 `XOR` warning[sample-undecided]: this test is not decided: XOR, unless `selectScaled` matches (then XORS); settle it with `@assume`
          target.td:15:5 `XOR` note: this pattern wins
        main.td:15:32 `SUB` error[sample-mismatch]: expected SUB, but the sample selects XOR, unless `selectScaled` matches (then XORS)
          target.td:15:5 `XOR` note: this pattern wins
        main.td:17:7 `mull` error[invalid-sample]: no record is named `mull`; did you mean `mul`?
          main.td:17:7 `mull` fix: `mul`
        main.td:18:4 `@sampel` warning[suspicious-sample]: `@sampel` is not a directive; did you mean `@sample`?
          main.td:18:4 `@sampel` fix: `@sample`
        main.td:19:4 `@sample` error[invalid-sample]: expected a dag, such as `(add i32:$a, i32:$b)`
        main.td:20:12 `selectScaeld` warning[suspicious-sample]: no pattern hangs on `selectScaeld`; did you mean `selectScaled`?
          main.td:20:12 `selectScaeld` fix: `selectScaled`
        main.td:21:21 `bigg` error[invalid-sample]: the target has no processor `bigg`; did you mean `big`?
          main.td:21:21 `bigg` fix: `big`
        main.td:21:39 `mull` error[invalid-sample]: the target has no feature `mull`; did you mean `mul`?
          main.td:21:39 `mull` fix: `mul`
    "#]].assert_eq(
        &evaluate::fixture::render(fixture.snapshot.world(), &diagnostics(&fixture.snapshot))
            .replace(&fixture.path("").display().to_string(), ""),
    );
}

#[test]
fn hover_gives_the_reasons() {
    let fixture = fixture("// @subtarget -mcpu=big\n// @sample (add i32:$a<|>, (i32 1000))");
    let (_, markdown) = hover(&fixture.snapshot, fixture.cursor()).unwrap();
    let without_links: String = markdown
        .split("(<")
        .map(|piece| piece.split_once(">)").map_or(piece, |(_, after)| after))
        .collect();
    expect![[r#"
        **ADDrr** · [main.td:3]

        for T with `-mcpu=big`

        ```mir
        %0 = <no pattern: 1000>
        %1:gpr = ADDrr %a, %0
        ```

        - ✓ [ADDrr] (complexity 3): wins
        - ✗ [ADDri] (complexity 7): 1000 fails `simm8`

        `(i32 1000)`: no pattern matches

        The target's C++ was not found, so this is what the patterns alone select; its `Select` may take a node first.

        Note: if the target compiles `imm` on `i32`, it lowers it before selection or selects it in C++"#]].assert_eq(&without_links);
}

#[test]
fn definition_works_inside_samples() {
    for (samples, wanted) in [
        ("// @sample (add i32:$a, 1) => ADD<|>ri", "main.td:6:6 `ADD`"),
        ("// @sam<|>ple (sub i32:$a, $a)", "main.td:7:5 `SUB`"),
        ("// @sample (sub G<|>PR:$a, $a)", "target.td:6:5 `GPR`"),
        ("// @sample (sub i32:$a, $<|>a)", "main.td:10:22 `a`"),
        ("// @subtarget -mattr=-m<|>ul", "target.td:2:5 `FeatureMul`"),
        ("// @assume select<|>Scaled=true", "target.td:8:5 `Scaled`"),
    ] {
        let fixture = fixture(samples);
        assert_eq!(
            fixture.show(definition(&fixture.snapshot, fixture.cursor()).unwrap()[0]),
            wanted
        );
    }
    let outside = fixture("// An ordinary comment on S<|>UB.\n// @sample (sub i32:$a, $a)");
    assert!(definition(&outside.snapshot, outside.cursor()).is_none());
}

#[test]
fn completion_fits_the_place() {
    for (samples, offered, withheld) in [
        ("// @<|>", "@sample", "add"),
        ("// @sample (<|>", "sextloadi8", "SETLT"),
        ("// @sample (setcc i32:$left,\n//  $left, <|>", "SETLT", "add"),
        ("// @sample (add i32:$left, $<|>)", "left", "i32"),
        ("// @sample (add[n<|>] i32:$a, $a)", "nsw", "add"),
        ("// @sample (add i32:$a, $a) => <|>", "ADDrr", "add"),
        ("// @subtarget -mcpu=<|>", "big", "mul"),
        ("// @subtarget -mcpu=big -mattr=+mul,-<|>", "mul", "big"),
        ("// @assume <|>", "selectScaled", "add"),
    ] {
        let fixture = fixture(samples);
        let items = completions(&fixture.snapshot, fixture.cursor()).unwrap().items;
        let has = |label: &str| items.iter().any(|item| item.label == label);
        assert!(has(offered) && !has(withheld), "{samples}");
    }
}

#[test]
fn a_sample_is_made_from_a_pattern() {
    let made = |text: &str| {
        let fixture = fixture(text);
        sample_action(&fixture.snapshot, fixture.cursor()).map(|fix| fix.replacement)
    };
    assert_eq!(
        made("def A<|>ND : I<and, simm8>;").unwrap(),
        "// @sample (and i32:$a, (i32 1)) => AND\n"
    );
    assert_eq!(made("def NoPat<|>tern;"), None);
    // The sample below it must keep its subtarget.
    assert_eq!(
        made("let Predicates = [HasMul] in\n  def DIV : I<sd<|>iv>;\n// @sample (mul i32:$a, $a)")
            .unwrap(),
        "  // @subtarget -mattr=+mul\n  // @sample (sdiv i32:$a, i32:$b) => DIV\n  // @subtarget\n"
    );
}

#[test]
fn coverage_counts_only_sure_winners() {
    let fixture = fixture(
        "// @sample (add i32:$a, 1)\n// @sample (add i32:$a, 2)\n// @sample (xor (sub i32:$a, $a), $a)",
    );
    let line = |found: &Coverage| {
        format!(
            "{}: {} of {}, {} times\n",
            fixture.show(found.place),
            found.selected,
            found.patterns,
            found.samples
        )
    };
    expect![[r#"
        main.td:6:6 `ADD`: 1 of 2, 2 times
        main.td:7:5 `SUB`: 0 of 1, 0 times
        main.td:9:7 `MUL`: 0 of 1, 0 times
        target.td:15:5 `XOR`: 0 of 1, 0 times
        target.td:17:1 `def`: 0 of 1, 0 times
    "#]]
    .assert_eq(&coverage(&fixture.snapshot).iter().map(line).collect::<String>());
}

#[test]
fn the_graph_groups_what_one_instruction_covers() {
    let fixture = fixture("");
    let explanations =
        explain_text(&fixture.snapshot, "(mul (add i32:$a, 1), $a)", Some("-mcpu=big")).unwrap();
    expect![[r##"
        digraph selection {
          label="(mul (add i32:$a, 1), $a)";
          labelloc=t;
          fontname=Helvetica;
          node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];
          n2 [label="$a\ni32"];
          n3 [label="1\ni32"];
          n4 [label="add\ni32", ordering=out];
          n5 [label="mul\ni32", ordering=out];
          subgraph cluster0 { label="MUL"; style="rounded,filled"; color="#dbeafe"; n5; }
          subgraph cluster1 { label="ADDri"; style="rounded,filled"; color="#dcfce7"; n3; n4; }
          n4 -> n2;
          n4 -> n3;
          n5 -> n4;
          n5 -> n2;
        }
    "##]]
    .assert_eq(&explanations[0].dot());
}

#[test]
fn the_likeliest_of_a_conditional_answer_has_not_won() {
    let fixture = fixture("");
    let explanations = explain_text(&fixture.snapshot, "(xor i32:$a, i32:$b)", None).unwrap();
    let decision = &explanations[0].decisions[0];
    let outcomes: Vec<_> =
        decision.candidates.iter().map(|candidate| candidate.outcome.name()).collect();
    assert_eq!(
        (decision.verdict, &outcomes[..]),
        (selector::matcher::Verdict::Conditional, &["possible", "possible"][..])
    );
}

#[test]
fn a_hint_with_many_conditions_has_only_the_names() {
    let fixture = fixture(
        r#"def Shifted : ComplexPattern<i32, 1, "selectShiftedRegisterOperand">;
        def XORH : I<null_frag>;
        def : Pat<(xor GPR:$a, Shifted:$b), (XORH GPR:$a, GPR:$b)>;
        // @sample (xor i32:$a, i32:$b)
        "#,
    );
    let file = fixture.snapshot.root().file;
    let range = TextRange::up_to(TextSize::of(fixture.snapshot.text(file)));
    let hints = hints(&fixture.snapshot, Place { file, range });
    let hint = hints.iter().find(|hint| hint.kind == HintKind::Sample).unwrap();
    let label: String = hint.parts.iter().map(|part| part.text.as_str()).collect();
    assert_eq!(label, "→ XOR? or XORS, XORH");
}
