//! Tests through text.
//!
//! The `.td` files here hold cases, each of which starts with `//--- title` and adds to `target.td`.
//! The `//|` lines after a case are its diagnostics, and the `//=` lines its patterns in rank order.
//! `UPDATE_EXPECT=1` rewrites them, and `.ci/check_pattern_cases.py` holds them against llvm-tblgen.

mod backends;
mod edits;
mod limits;
mod queries;

use std::fmt::Write;
use std::sync::Arc;

use evaluate::{World, fixture};
use expect_test::{ExpectFile, expect_file};

use super::{LlvmFormat, PatternSet};

const LIBRARY: &str = include_str!("../../../../examples/toy/include/llvm/Target/Target.td");

/// A fixture in which `case.td` holds `text`.
fn program(text: &str) -> String {
    format!(
        "//- main.td\ninclude \"target.td\"\ninclude \"case.td\"\n//- case.td\n{text}\n\
         //- target.td\n{}\n//- llvm/Target/Target.td\n{LIBRARY}{}",
        include_str!("target.td"),
        include_str!("library.td"),
    )
}

fn build(text: &str) -> (World, Arc<PatternSet>) {
    let world = fixture::world(&program(text));
    assert_eq!(fixture::render(&world, world.diagnostics()), "", "in:\n{text}");
    let set = crate::pattern_set(&semantics::fixture::of_world(&world)).cloned();
    let set = set.expect("the program has a target");
    (world, set)
}

/// Without places in the library, which change with it.
fn diagnostics(world: &World) -> String {
    let text = fixture::render(world, &all_diagnostics(&semantics::fixture::of_world(world)));
    let shorten = |line: &str| match line.strip_prefix("  llvm/Target/Target.td") {
        Some(rest) => format!("  library {}\n", rest.split_once(' ').map_or(rest, |split| split.1)),
        None => format!("{}\n", line.replace("case.td:", "")),
    };
    text.lines().map(shorten).collect()
}

/// LLVM's comments in a shorter form, without the numbers of intrinsics.
fn patterns(world: &World, set: &PatternSet) -> String {
    let format = LlvmFormat::new(world, set);
    let mut out = String::new();
    for pattern in set.patterns().filter(|&pattern| format.lists(pattern)) {
        let text = format.display(pattern).to_string().replace("{ *:[", "").replace("] }", "");
        let text =
            text.replace("// Src: ", "").replace("\n// Dst: ", " => ").replace("Predicate_", "");
        let is_number =
            |word: &&str| word.strip_suffix(":iPTR,").is_some_and(|id| id.parse::<u32>().is_ok());
        let words: Vec<_> = text.split(' ').filter(|word| !is_number(word)).collect();
        writeln!(out, "{}", words.join(" ")).unwrap();
    }
    out
}

fn check_cases(file: ExpectFile) {
    let data = file.data();
    let (header, cases) = data.split_once("\n//--- ").expect("the file has a case");
    let check_case = |case: &str| {
        let (title, rest) = case.split_once('\n').expect("a case has text");
        let is_text = |line: &&str| !line.starts_with("//|") && !line.starts_with("//=");
        let text = rest.lines().filter(is_text).collect::<Vec<_>>().join("\n");
        let (world, set) = build(&text);
        let reported = diagnostics(&world);
        let mut out = format!("\n//--- {title}\n{}\n", text.trim_end());
        reported.lines().for_each(|line| writeln!(out, "//| {line}").unwrap());
        if !reported.contains(" error[") {
            patterns(&world, &set).lines().for_each(|line| writeln!(out, "//= {line}").unwrap());
        }
        out
    };
    let cases: Vec<_> = cases.split("\n//--- ").collect();
    file.assert_eq(&format!("{header}{}", cases.into_iter().map(check_case).collect::<String>()));
}

#[test]
fn accepts_valid_patterns() {
    check_cases(expect_file!["accepted.td"]);
}

#[test]
fn explains_errors() {
    check_cases(expect_file!["errors.td"]);
}

#[test]
fn warns_of_useless_patterns() {
    check_cases(expect_file!["warnings.td"]);
}

fn all_diagnostics(database: &semantics::Database) -> Vec<evaluate::Diagnostic> {
    [&crate::errors(database), crate::warnings(database)].concat()
}
