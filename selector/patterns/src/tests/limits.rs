//! Input that would expand without end gets one error, and the rest of the target keeps working.

use super::{build, diagnostics};

fn check(text: &str, expected: &str) {
    let (world, set) = build(&format!("{text}\ndef : Pat<(ineg GPR:$x), (NEG $x)>;"));
    let reported = diagnostics(&world);
    assert_eq!(reported.matches("error[").count(), 1, "{reported}");
    assert!(
        reported.contains("error[pattern-too-large]") && reported.contains(expected),
        "{reported}"
    );
    assert_eq!(set.len(), 1);
}

/// A fragment `link0` with `first` as its trees, and `count` more that each make `next` of the last.
fn chain(first: &str, next: &str, count: usize) -> String {
    let link = |index: usize| {
        let trees = next.replace('@', &format!("link{}", index - 1));
        format!("def link{index} : PatFrags<(ops node:$a), [{trees}]>;\n")
    };
    format!(
        "def link0 : PatFrags<(ops node:$a), [{first}]>;\n{}",
        (1..=count).map(link).collect::<String>()
    )
}

#[test]
fn a_deep_tree() {
    let tree = "!foldl((i32 1), !range(1000), tree, _, (sub tree, 1))";
    check(&format!("def : Pat<{tree}, (NEG R0)>;"), "nested more than");
}

#[test]
fn a_tree_that_shares_its_halves() {
    let tree = "!foldl((i32 1), !range(14), tree, _, (sub tree, tree))";
    check(&format!("def : Pat<{tree}, (NEG R0)>;"), "more than 10000 nodes");
}

#[test]
fn fragments_that_double_the_tree() {
    check(
        &chain("(sub node:$a, 1)", "(sub (@ node:$a), (@ node:$a))", 16),
        "with its fragments inlined",
    );
}

#[test]
fn fragments_that_square_the_alternatives() {
    let two = "(sub node:$a, 1), (sub node:$a, 2)";
    check(&chain(two, "(sub (@ node:$a), (@ node:$a))", 16), "too many alternatives");
}

#[test]
fn too_many_variants() {
    let tree = "!foldl((f32 FPR:$x), !range(40), tree, _, (fadd tree, (fsub FPR:$x, FPR:$y)))";
    check(&format!("def : Pat<{tree}, (FADD $x, $y)>;"), "variants");
}

#[test]
fn a_record_with_endless_mistakes_reports_the_first() {
    let operands = vec!["HasFast"; 500].join(", ");
    let (world, _) = build(&format!("def : Pat<(build_vector {operands}), (NEG R0)>;"));
    assert_eq!(
        super::all_diagnostics(&semantics::fixture::of_world(&world)).len(),
        crate::limits::REPORTS
    );
}

/// llvm-tblgen accepts this one, and leaves the fragment without alternatives.
#[test]
fn a_fragment_that_uses_itself() {
    check("def again : PatFrag<(ops node:$a), (add (again node:$a), 1)>;", "does one use itself?");
}
