use std::fmt::Write;

use expect_test::expect;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Module, invocations};

#[test]
fn run_lines_give_only_flags_that_are_known() {
    let test = r#"
; RUN: llc -mtriple=toy -mattr=+a -mattr=+b -verify-machineinstrs < %s \
; RUN:   | FileCheck %s
; RUN: llc<%s -mcpu toy2 -O3 -o %t 2>&1|FileCheck %s && touch marker
; RUN: sed 's/iXLen/i32/g' %s | llc -march=toy -target-abi "soft" -fp-contract=fast
; RUN: llc -load=plugin.so -view-isel-dags -stats-file=marker %s
; RUN: llc -O0 < %s
; RUN: llc -global-isel < %s; llc -global-isel=0 < %s
; RUN: not --crash llc < %s
; RUN: opt -S %s | llc
; RUN: sed 's/i.*/x/g' %s | llc
; RUN: llc %t.ll
; RUN: llc -run-pass=none %s
; RUN: echo llc %s
"#;
    let mut shown = String::new();
    for found in invocations(test) {
        _ = match found {
            Ok(it) => writeln!(
                shown,
                "{} {:?} {:?} {:?}",
                it.settings, it.passed, it.dropped, it.substitutions
            ),
            Err(reason) => writeln!(shown, "{reason}"),
        };
    }
    expect![[r#"
        -mtriple=toy -mattr=+a,+b [] [] []
        -mcpu=toy2 -O3 [] [] []
        -march=toy -target-abi=soft ["-fp-contract=fast"] [] [("iXLen", "i32")]
         [] ["-load=plugin.so", "-view-isel-dags"] []
        for -O0 or FastISel
        for GlobalISel
         [] [] []
        that must fail
        on the output of another command
        on the output of another command
        on the output of another command
        with flags that rule out selection
    "#]]
    .assert_eq(&shown);
    assert_eq!(invocations(&test.replace('\n', "\r\n")), invocations(test));
}

#[test]
fn a_function_has_its_own_attributes_and_those_of_its_group() {
    let module = Module::new(
        r#"target triple = "toy-linux"
define i32 @f(ptr dereferenceable(4) %a,
              i32 %optnone) nounwind optsize #0 {
}

define void @"a:b"() {
}
attributes #0 = { minsize "target-features"="+mul" }
"#,
    );
    assert_eq!(module.triple.as_deref(), Some("toy-linux"));
    let attributes = &module.function_of_block("f:entry").unwrap().attributes;
    assert_eq!(
        format!("{attributes:?}"),
        r#"{"minsize": "", "optsize": "", "target-features": "+mul"}"#
    );
    assert_eq!(module.function_of_block("a:b:entry").unwrap().line, 6);
    assert_eq!([1, 3, 7].map(|line| module.function_at(line).unwrap()), ["f", "f", "a:b"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_gets_an_unlisted_flag_to_llc(
        words in prop::collection::vec(prop::sample::select(vec![
            "\n; RUN:", "llc", "%s", "<", "|", "\\", "'", "\"", "-o", "-mcpu", "-load=x", "-fp-contract", "é", "2>&1", "sed", "s/a/b/g", "-O",
        ]), 0..30)
    ) {
        for invocation in invocations(&words.join(" ")).into_iter().flatten() {
            prop_assert!(invocation.passed.iter().all(|flag| flag.starts_with("-fp-contract")));
        }
    }
}
