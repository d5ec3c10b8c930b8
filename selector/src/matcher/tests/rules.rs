//! Which pattern wins, what is said about the others, and what code comes out.

use expect_test::expect;

use super::fixture::{instructions, report, select, selector};
use crate::matcher::{Outcome, Settings, Support, Verdict};
use crate::sample::read_sample;

#[test]
fn the_first_failed_check_is_the_reason() {
    expect![[r#"
        ADD
            %0:gpr = LI 128
            %1:gpr = ADD %a, %0
          ADDI: 128 fails `simm8`
          DOUBLE: needs 128 and `$a` to be the same node
          ADD: wins
    "#]]
    .assert_eq(&report("", "(add i32:$a, (i32 128))"));
}

#[test]
fn a_later_match_loses_by_rank() {
    expect![[r#"
        MAC
            %0:gpr = MAC %c(tied-def 0), %a, %b
          MAC: wins
          DOUBLE: needs `$c` and `(mul ...)` to be the same node
          ADD: matches, but complexity 3 is below 7
    "#]]
    .assert_eq(&report("+mac", "(add (mul i32:$a, i32:$b), i32:$c)"));
}

#[test]
fn the_least_feature_that_helps_is_named() {
    expect![[r#"
        no pattern matches; `+mul` would give MUL
          MUL: needs `+mul` (`HasMul`)
    "#]]
    .assert_eq(&report("", "(mul i32:$a, i32:$b)"));
}

#[test]
fn nearest_misses_are_shown_when_nothing_matches() {
    expect![[r#"
        no pattern matches
          SEXTB: needs `i8`, not `i16`
    "#]]
    .assert_eq(&report("", "(sext_inreg i32:$a, i16)"));
}

#[test]
fn transforms_and_default_operands_are_emitted() {
    expect![[r#"
        ADDI
            %0:gpr = ADDI %a, -5, 14
          ADDI: wins
          SUB: matches, but complexity 3 is below 7
    "#]]
    .assert_eq(&report("", "(sub i32:$a, 5)"));
}

#[test]
fn undecided_cpp_makes_the_answer_conditional() {
    // XORT asks the same as XORS, so it can never win.
    expect![[r#"
        XOR, unless `selectScaled` matches (then XORS)
            %0:gpr = SUB %a, %b
            %1:gpr = LI 1000
            %2:gpr = XOR %0, %1
          XORS: wins if `selectScaled` matches
          XORT: may match, but ties with XORS, which comes first
          XOR: wins if no pattern above does
    "#]]
    .assert_eq(&report("", "(xor (sub i32:$a, i32:$b), 1000)"));
    let [selection] = &select("", "(sdiv i32:$a, i32:$b)").unwrap()[..] else { panic!() };
    let main = selection.main().unwrap();
    assert!(main.verdict() == Verdict::Conditional && main.may_fail());
    assert!(selection.lines[0].has_custom_inserter);
}

#[test]
fn an_assumption_settles_it() {
    for (assumption, wanted) in [("selectScaled=true", "XORS"), ("selectScaled=false", "XOR")] {
        let selections = select(assumption, "(xor i32:$a, i32:$b)").unwrap();
        let main = selections[0].main().unwrap();
        assert_eq!(
            (main.verdict(), main.possible(selector())),
            (Verdict::Selected, vec![wanted.to_owned()])
        );
    }
}

#[test]
fn a_repeated_name_needs_the_same_node() {
    assert_eq!(instructions("", "(add i32:$a, $a)"), "DOUBLE");
    assert_eq!(instructions("", "(add (sub i32:$a, i32:$b), (sub $a, $b))"), "SUB DOUBLE");
    assert_eq!(instructions("", "(add i32:$a, i32:$b)"), "ADD");
}

#[test]
fn a_mask_may_lack_bits_that_are_known() {
    assert_eq!(instructions("", "(and (shl i32:$a, (i8 4)), 240)"), "LIB SHL ZEXTB");
    assert_eq!(instructions("", "(and i32:$a, 240)"), "LI AND");
    let hidden = select("", "(and (Mcarry i32:$a), 240)").unwrap();
    assert_eq!(hidden[0].main().unwrap().possible(selector()), ["ZEXTB", "AND"]);
}

#[test]
fn fragments_see_uses_flags_and_memory() {
    assert_eq!(instructions("+mac", "(add (mul[uses=2] i32:$a, i32:$b), i32:$c)"), "MUL ADD");
    assert_eq!(instructions("", "(or[disjoint] i32:$a, i32:$b)"), "ADD");
    assert_eq!(instructions("", "(or_disjoint i32:$a, i32:$b)"), "ADD");
    assert_eq!(instructions("", "(or i32:$a, i32:$b)"), "OR");
    assert_eq!(instructions("", "(v4i32 (load i32:$p))"), "VLDA");
    assert_eq!(instructions("", "(v4i32 (load[align=4] i32:$p))"), "VLDU");
    assert_eq!(instructions("", "(i32 (ld[sext, mem=i8] i32:$p))"), "LDSB");
    assert_eq!(instructions("", "(i32 (zextloadi8 i32:$p))"), "");
}

#[test]
fn leaves_of_every_kind_match() {
    assert_eq!(instructions("", "(f32 0.0)"), "FZERO");
    assert_eq!(instructions("", "(f32 -0.0)"), "");
    assert_eq!(
        instructions(
            "",
            "(xor v4i32:$a, (bitconvert (v2i64 (build_vector (i64 -1), (i64 undef)))))"
        ),
        "VNOT"
    );
    assert_eq!(instructions("", "(i32 (setcc i32:$a, i32:$b, SETLT))"), "SLT");
    assert_eq!(instructions("", "(sub (i32 undef), i32:$a)"), "IMPLICIT_DEF SUB");
    expect![[r#"
        LI
            %0:gpr = LI @table + 8
          LI: wins
    "#]]
    .assert_eq(&report("", "(i32 (Mwrapper (tglobaladdr @table, 8)))"));
}

#[test]
fn a_load_is_folded_only_into_its_one_user() {
    assert_eq!(instructions("", "(sub i32:$a, (load i32:$p))"), "SUBM");
    expect![[r#"
        SUB
            %0:gpr = LD %p :: (load (s32))
            %1:gpr = SUB %a, %0
          SUBM: cannot fold `(load ...)`, which has other users
          SUB: wins
    "#]]
    .assert_eq(&report("", "(sub i32:$a, (load[uses=2] i32:$p))"));
}

#[test]
fn folding_makes_no_cycle() {
    expect![[r#"
        SUB
            %0:gpr = LD %p :: (load (s32))
            %1:gpr = LD %q :: (load (s32))
            %2:gpr = SUB %1, %0
          SUBM: cannot fold `$first`, since another operand depends on it
          SUB: wins
    "#]]
    .assert_eq(&report("", "(sub (i32 (load (i32 (load i32:$p)):$first.1, i32:$q)), $first)"));
}

#[test]
fn chains_merge_unless_a_node_lies_between() {
    assert_eq!(
        instructions("", "(store (i32 (load i32:$p)):$old.1, (or $old, i32:$b), $p)"),
        "ORTO"
    );
    assert_eq!(instructions("", "(store (or[uses=2] (load i32:$p), i32:$b), $p)"), "LD OR ST");
    expect![[r#"
        ST
            %0:gpr = LD %p :: (load (s32))
            %1:gpr = OR %0, %b
            ST %b, %q :: (store (s32))
            ST %1, %p :: (store (s32))
          ORTO: cannot merge its chained nodes, since another lies between them
          ST: wins
    "#]]
    .assert_eq(&report(
        "",
        "(store (store (i32 (load i32:$p)):$old.1, i32:$b, i32:$q), (or $old, $b), $p)",
    ));
}

#[test]
fn glue_keeps_its_producer() {
    assert_eq!(instructions("", "(adde i32:$c, i32:$d, (addc i32:$a, i32:$b).1)"), "ADDC ADDE");
}

#[test]
fn flags_are_implicit_operands() {
    expect![[r#"
        ADD
            %0:gpr = SUBS %a, %b, implicit-def $flags
            %1:gpr = SETC implicit $flags
            %2:gpr = ADD %0, %1
          DOUBLE: needs `(Mcarry ...)` and `$d` to be the same node
          ADD: wins
    "#]]
    .assert_eq(&report("", "(add (Msubflags i32:$a, i32:$b):$d, (Mcarry $d.1))"));
}

#[test]
fn each_pattern_matches_its_own_example() {
    let selector = selector();
    let base = selector.subtarget(&Settings::default()).unwrap();
    for pattern in selector
        .patterns
        .patterns()
        .filter(|pattern| !["ADD", "CVT"].contains(&&*selector.title_of(pattern.id())))
    {
        let example = selector.example(std::slice::from_ref(&base), pattern.id()).unwrap();
        let subtarget = selector.subtarget(&example.settings).unwrap();
        let sample = read_sample(selector, &subtarget, &example.dag).unwrap();
        let candidate = selector.explain_pattern(&subtarget, &sample, pattern.id()).unwrap();
        assert!(candidate.outcome >= Outcome::Loses, "{}: {}", example.dag, candidate.reason);
    }
}

#[test]
fn the_matrix_follows_the_subtarget() {
    let support = |features: &str, operation: &str, ty: &str| {
        let matrix = selector()
            .matrix(&selector().subtarget(&Settings::default().with_features(features)).unwrap());
        let column = matrix.types.iter().position(|found| found.name() == ty).unwrap();
        let (_, row) = matrix.rows.iter().find(|(name, _)| name == operation).unwrap();
        row[column].as_ref().map(|cell| cell.support)
    };
    assert_eq!(support("", "mul", "i32"), Some(Support::Nothing));
    assert_eq!(support("+mul", "mul", "i32"), Some(Support::Pattern));
    assert_eq!(support("", "sdiv", "i32"), Some(Support::Conditional));
    assert_eq!(support("", "xor", "v4i32"), Some(Support::Partial));
    assert_eq!(support("", "fadd", "i32"), None);
}

#[test]
fn two_opcodes_that_share_their_first_pattern_keep_their_others() {
    let shared = r#"def Slot : ComplexPattern<i32, 1, "selectSlot", [add, or], [], 100>;
                    def SLOT : I<(outs GPR:$d), (ins GPR:$a)>;
                    def : Pat<(i32 Slot:$a), (SLOT $a)>;"#;
    let database = super::fixture::machine_with(shared);
    let selector = crate::matcher::Selector::new(&database).unwrap();
    let subtarget = selector.subtarget(&Default::default()).unwrap();
    for (text, wanted) in [("(add i32:$a, i32:$b)", "ADD"), ("(or i32:$a, i32:$b)", "OR")] {
        let question = selector.read_question(&subtarget, text).unwrap().1;
        let crate::sample::Question::Dags(samples) = question else { panic!("no DAG") };
        let selection = selector.select(&subtarget, &samples[0], crate::matcher::Detail::Winner);
        let contenders = &selection.main().unwrap().contenders;
        let titles: Vec<_> = contenders.iter().map(|it| selector.title_of(it.pattern)).collect();
        assert_eq!(titles, ["SLOT", wanted]);
    }
}

#[test]
fn an_old_answer_keeps_nothing_of_the_target_alive() {
    let mut editor = super::fixture::editor_with("");
    let answer = |database: &semantics::Database, text| {
        let selector = crate::matcher::Selector::new(database).unwrap();
        selector.answer(Settings::default(), text).unwrap().unwrap()
    };
    let old = answer(&editor.database, "(add i32:$a, i32:$b)");
    let library = std::sync::Arc::downgrade(crate::library(&editor.database));
    editor.edit("main.td", &format!("{}\ndef Newer;", include_str!("machine.td")));
    let new = answer(&editor.database, "(add i32:$a, i32:$c)");
    editor.database.free_replaced();
    assert!(old.selection.instructions().eq(new.selection.instructions()));
    assert_eq!(library.strong_count(), 0);
}
