use expect_test::expect;

use super::filter::Filter;
use super::listing::Listing;
use super::{llvm_format, tables};
use crate::analysis::fixture::Fixture;

const TARGET: &str = r#"
include "llvm/Target/Target.td"
def T : Target { let InstructionSet = InstrInfo<>; }
def lo : SubRegIndex<32>;
def hi : SubRegIndex<32, 32>;
foreach i = 0...5 in def R#i : Register<"r" # i> { let HWEncoding = i; }
def GPR : RegisterClass<"T", [i32], 32, (sequence "R%u", 0, 5)>;
def LOW : RegisterClass<"T", [i32], 32, (add R1, R0)>;
def Pairs : RegisterTuples<[lo, hi], [(add R0, R2), (add R1, R3)]>;
def PAIR : RegisterClass<"T", [i64], 64, (add Pairs)>;
"#;

fn output(
    names: &[&str],
    write: impl Fn(&semantics::target::Target, &Filter, &mut Vec<u8>),
) -> String {
    let fixture = Fixture::new(TARGET);
    let names: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
    let mut out = Vec::new();
    write(fixture.snapshot.target().unwrap(), &Filter::new(&names), &mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn tables_show_everything_in_short() {
    let text = output(&[], |target, filter, out| {
        tables::write(&Listing::new(target, filter), false, out).unwrap()
    });
    expect![[""]].assert_eq(&text);
}

#[test]
fn json_shows_what_a_class_was_inferred_from() {
    let text = output(&["PAIR_*"], |target, filter, out| {
        serde_json::to_writer(out, &Listing::new(target, filter)).unwrap()
    });
    expect![[""]].assert_eq(&text);
}

/// The expected text is from `llvm-tblgen` 21.1.0.
#[test]
fn the_llvm_format_is_that_of_llvm_tblgen() {
    let text = output(&["PAIR", "hi", "R2_R3"], |target, filter, out| {
        llvm_format::write(target, filter, out).unwrap()
    });
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    expect![[""]].assert_eq(&(lines.join("\n") + "\n"));
}
