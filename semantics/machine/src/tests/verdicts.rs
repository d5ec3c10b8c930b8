//! One-line programs with the verdict of a backend of `llvm-tblgen` on each, in `verdicts/cases.txt`.

use std::fmt::Write;

use evaluate::{Diagnostic, fixture};

use super::{LIBRARY, read};
use crate::backends::{Build, Check};

/// The fields that the backends read and the example's classes lack.
const MORE_FIELDS: [(&str, &str); 6] = [
    ("class Predicate<string condition> {", "bit AssemblerMatcherPredicate = false;"),
    (
        "class Register<string spelling> {",
        "list<string> AltNames = []; list<RegAltNameIndex> RegAltNameIndices = [];",
    ),
    (
        "class Operand<ValueType type> : DAGOperand {",
        "AsmOperandClass ParserMatchClass = ImmAsmOperand; code MCOperandPredicate; string DecoderMethod = \"\";",
    ),
    (
        "class Instruction {",
        "bits<64> TSFlags = 0; string AsmVariantName = \"\"; string DecoderMethod = \"\"; string TwoOperandAliasConstraint = \"\";",
    ),
    (
        "class Target {",
        "list<AsmParser> AssemblyParsers; list<AsmParserVariant> AssemblyParserVariants; list<AsmWriter> AssemblyWriters;",
    ),
    ("class StandardPseudoInstruction<dag inputs> : Instruction {", "let isCodeGenOnly = true;"),
];

const CHECKS: [Check; 10] = [
    Check::Assembly,
    Check::Aliases,
    Check::CallingConventions,
    Check::Compression,
    Check::Encodings,
    Check::Instructions,
    Check::Mappings,
    Check::PseudoLowering,
    Check::RequiredFields,
    Check::Tables,
];

/// Whether `case` has an error, and its diagnostics.
fn judge(case: &str, is_encoded: bool, build: &Build) -> (bool, String) {
    let add = |library: String, (head, fields): (&str, &str)| {
        assert!(library.contains(head), "{head}");
        library.replace(head, &format!("{head} {fields}"))
    };
    let (world, target) = read(&format!(
        "include \"before.td\"\n{case}\ninclude \"settings.td\"\n\
         //- before.td\n{}include \"library.td\" include \"Target.td\" include \"target.td\"\n\
         //- library.td\n{}//- Target.td\n{}//- target.td\n{}//- settings.td\n{}",
        if is_encoded { "#define ENCODED\n" } else { "" },
        include_str!("verdicts/library.td"),
        MORE_FIELDS.into_iter().fold(LIBRARY.to_owned(), add),
        include_str!("verdicts/target.td"),
        include_str!("verdicts/settings.td"),
    ));
    let findings = CHECKS.map(|check| check.run(&world, Some(&target), build)).concat();
    let all = [target.diagnostics(&world), crate::place_all(&world, findings.iter())].concat();
    (all.iter().any(Diagnostic::is_error), fixture::render(&world, &all))
}

#[test]
fn errors_are_what_llvm_rejects() {
    let mut report = String::new();
    for group in include_str!("verdicts/cases.txt").split("\n\n").skip(1) {
        let (call, lines) = group.split_once('\n').unwrap();
        let is_encoded = matches!(call, "-gen-emitter" | "-gen-disassembler");
        for line in lines.lines() {
            let (verdict, case) = line.split_once(' ').unwrap();
            let (has_error, diagnostics) = judge(case, is_encoded, &Build::of([call]));
            assert_eq!(has_error, verdict == "rejects", "{call} {line}\n{diagnostics}");
            if !diagnostics.is_empty() {
                writeln!(report, "{call} {line}\n{diagnostics}").unwrap();
            }
        }
    }
    expect_test::expect_file!["verdicts/diagnostics.txt"].assert_eq(&report);
}

#[test]
fn severity_follows_the_build() {
    let case = "def P : Pseudo<(ins), (add)> { let isCodeGenOnly = true; }";
    let judged = |build| judge(case, false, &build);
    assert!(judged(Build::Unknown).0 && judged(Build::of(["--gen-pseudo-lowering"])).0);
    let (has_error, diagnostics) = judged(Build::of(["-gen-asm-writer"]));
    assert!(
        !has_error && diagnostics.contains("once the build runs `-gen-pseudo-lowering`"),
        "{diagnostics}"
    );
}

#[test]
fn a_decoder_that_reads_no_encodings_is_unchecked() {
    let build = Build::of(["-gen-disassembler", "-gen-own -x=1", "-gen-own", "-gen-emitter"]);
    let unchecked = |text| build.unchecked(&read(&super::program(text)).0);
    assert_eq!(unchecked("def A : Op<(outs), (ins)>;"), ["-gen-disassembler", "-gen-own"]);
    assert_eq!(
        unchecked("def A : Op<(outs), (ins)> { let Size = 1; bits<8> Inst = 0; }"),
        ["-gen-own"]
    );
}
