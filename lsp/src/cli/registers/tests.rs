use expect_test::expect;

use super::listing::Listing;
use super::{llvm_format, tables};
use crate::cli::filter::Filter;
use ide::analysis::fixture::Fixture;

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

fn output(names: &[&str], write: impl Fn(&machine::Target, &Filter, &mut Vec<u8>)) -> String {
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
    expect![[r#"
        REGISTER  ASSEMBLY  ENCODING  UNITS  CLASSES  SUBREGISTERS
        R0        r0        0         0      GPR LOW
        R1        r1        1         1      GPR LOW
        R2        r2        2         2      GPR
        R3        r3        3         3      GPR
        R4        r4        4         4      GPR
        R5        r5        5         5      GPR
        R0_R1               0         0 1    PAIR     hi=R1 lo=R0
        R2_R3               2         2 3    PAIR     hi=R3 lo=R2

        INDEX  OFFSET  SIZE  LANES
        hi     32      32    0x1
        lo     0       32    0x2

        CLASS                TYPES  BITS  WEIGHT  COUNT  MEMBERS       INFERRED FROM
        GPR                  i32    32    1       6      R0 R1 ... R5
        LOW                  i32    32    1       2      R1 R0
        PAIR                 i64    64    2       2      R0_R1 R2_R3
        PAIR_with_hi_in_LOW  i64    64    2       1      R0_R1         in PAIR, with hi in LOW

        PRESSURE SET  LIMIT
        GPR           6
    "#]]
    .assert_eq(&text);
}

#[test]
fn json_shows_what_a_class_was_inferred_from() {
    let text = output(&["PAIR_*"], |target, filter, out| {
        serde_json::to_writer(out, &Listing::new(target, filter)).unwrap()
    });
    expect![[r#"{"registers":[],"indices":[],"classes":[{"name":"PAIR_with_hi_in_LOW","types":["i64"],"sizes":[{"mode":"DefaultMode","register":64,"spill":64,"alignment":64}],"allocatable":true,"members":["R0_R1"],"lane_mask":"0x3","subclasses":[],"superclasses":["PAIR"],"weight":2,"weight_limit":2,"pressure_sets":["GPR"],"inferred_from":"in PAIR, with hi in LOW"}],"pressure_sets":[]}"#]].assert_eq(&text);
}

/// The expected text is from `llvm-tblgen` 21.1.0.
#[test]
fn the_llvm_format_is_that_of_llvm_tblgen() {
    let text = output(&["PAIR", "hi", "R2_R3"], |target, filter, out| {
        llvm_format::write(target, filter, out).unwrap()
    });
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    expect![[r#"
        RegisterClass PAIR:
        SpillSize: { Default:64 }
        SpillAlignment: { Default:64 }
        NumRegs: 2
        LaneMask: 0000000000000003
        HasDisjunctSubRegs: 1
        CoveredBySubRegs: 1
        Allocatable: 1
        AllocationPriority: 0
        BaseClassOrder: None
        Regs: R0_R1 R2_R3
        SubClasses: PAIR PAIR_with_hi_in_LOW
        SuperClasses:
        SubRegIndex hi:
        LaneMask: 0000000000000001
        AllSuperRegsCovered: 1
        Offset: { Default:32 }
        Size: { Default:32 }
        Register R2_R3:
        CostPerUse: 0
        CoveredBySubregs: 1
        HasDisjunctSubRegs: 1
        SubReg hi = R3
        SubReg lo = R2
        RegUnit 2
        RegUnit 3
    "#]]
    .assert_eq(&(lines.join("\n") + "\n"));
}
