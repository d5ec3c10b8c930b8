//! `tdls diff` and `tdls check --base`, on edits of the example target.

use serde_json::json;

use crate::lit::{assert_fails, assert_has, column, json, output, tdls};
use crate::tree::Tree;

const NOTHING: &str = "Nothing has changed in meaning since HEAD.\n";
const GREATER: &str = "def : Pat<(i32 (setgt GPR:$a, GPR:$b)), (SLTrr GPR:$b, GPR:$a)>;";

fn committed(more: &str) -> Tree {
    let tree = Tree::example();
    tree.append(more);
    tree.commit();
    tree
}

#[test]
fn new_numbers_moved_text_and_a_multiclass_are_no_change() {
    let tree = committed("");
    tree.edit(GREATER, "");
    tree.append("multiclass Swapped<Instruction I> {");
    tree.append("  def : Pat<(i32 (setgt GPR:$a, GPR:$b)), (I GPR:$b, GPR:$a)>;\n}");
    tree.append("defm : Swapped<SLTrr>;");
    tree.write("Toy.td", &tree.read("Toy.td").replace('\n', "\r\n"));
    assert_eq!(output(&tree, "diff --exit-code"), NOTHING);
}

#[test]
fn changes_are_grouped_by_the_statement_that_causes_them() {
    let tree = committed("");
    tree.edit("Arithmetic<0x01,", "Arithmetic<0x09,");
    tree.edit(GREATER, "");
    tree.append("def FeatureFast : SubtargetFeature<\"fast\", \"IsFast\", \"true\", \"\">;");
    let records = json(&tree, "diff")["records"].take();
    assert_eq!(column(&records, "name"), json!(["ANDrr", "ANDri", "FeatureFast", null]));
    assert_eq!(column(&records, "change"), json!(["changed", "changed", "added", "removed"]));
    assert_eq!(
        column(&records, "kind"),
        json!(["instruction", "instruction", "feature", "pattern"])
    );
    let line = tree.read("Toy.td").lines().position(|line| line.starts_with("defm AND")).unwrap();
    assert_eq!([&records[0]["cause"]["line"], &records[1]["cause"]["line"]], [line + 1; 2]);

    let (status, text, _) = tdls(&tree, "diff --exit-code");
    assert_eq!(status, 1);
    assert_has(&text, &["4 changed records by 3 statements", "encoding: 00000001", "→ 00001001"]);
    assert_has(&output(&tree, "diff --markdown"), &["## Changes since `HEAD`", "`ANDri` changes"]);
}

#[test]
fn an_edit_of_a_class_is_one_cause_for_all_its_records() {
    let tree = committed("");
    tree.edit("let Size = 4;", "let Size = 4;\n  let CodeSize = 1;");
    let causes = column(&column(&json(&tree, "diff")["records"], "cause"), "statement");
    let causes = causes.as_array().unwrap();
    assert!(causes.len() > 20 && causes.iter().all(|it| it.to_string().contains("class ToyInst")));
}

#[test]
fn of_two_equal_patterns_the_earlier_wins_so_their_order_is_a_change() {
    let [first, second] =
        ["SRLrr", "SHLrr"].map(|it| format!("def : Pat<(sra GPR:$a, GPR:$b), ({it} $a, $b)>;\n"));
    let tree = Tree::example();
    // No sample asks about them, or about anything else.
    let text = tree.read("Toy.td").replace("// @", "// ");
    tree.write("Toy.td", &format!("{text}{first}{second}"));
    tree.commit();
    tree.write("Toy.td", &format!("{text}{second}{first}"));
    assert_eq!(json(&tree, "diff")["records"], json!([]));
    assert_has(&output(&tree, "diff"), &["SHLrr (Toy.td:", "now beats SRLrr"]);
}

#[test]
fn a_sample_shows_its_code_before_and_after() {
    let tree = committed("");
    tree.edit("(SLTrr GPR:$b, GPR:$a)", "(SUBrr GPR:$b, GPR:$a)");
    let changes = json(&tree, "diff")["selection"].take();
    let columns = ["function", "before", "after"].map(|field| column(&changes, field));
    assert_eq!(json!(columns), json!([[null], [["SLTrr"]], [["SUBrr"]]]));
}

#[test]
fn an_older_revision_is_read_without_touching_the_work_tree_or_the_index() {
    let tree = committed("");
    tree.write("More.td", "def Extra;\n");
    tree.append("include \"More.td\"");
    tree.commit();
    tree.append("def Staged;");
    tree.git("add Toy.td");
    tree.append("def Unstaged;");
    let state = || (std::fs::read(tree.top.join(".git/index")).unwrap(), tree.read("Toy.td"));
    let before = state();
    let names = column(&json(&tree, "diff --base HEAD~")["records"], "name");
    assert_eq!(names, json!(["Extra", "Staged", "Unstaged"]));
    assert!(before == state());
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let tree = committed("def Odd : Missing;");
    assert_fails(&tree, "diff", 1, "`Missing`");
    tree.edit("def Odd : Missing;", "");
    assert_fails(&tree, "diff", 1, "`HEAD` does not evaluate: Toy.td:");
    assert_fails(&tree, "diff --base elsewhere", 1, "git knows no revision `elsewhere`");
    assert_fails(&tree, "check --base=--help", 1, "git knows no revision `--help`");
    tree.git("rm -q --cached Toy.td");
    tree.git("commit -qm gone");
    assert_fails(&tree, "diff", 1, "`HEAD` has no Toy.td");
}

#[test]
fn only_new_diagnostics_count_against_a_base() {
    let mistake = |it| format!("def : Pat<({it} GPR:$x, VR:$y), (ADDrr $x, $y)>;");
    let tree = committed(&mistake("add"));
    tree.edit(GREATER, &format!("def : Pat<(sra GPR:$a, GPR:$b), (SRLrr $a, $b)>;\n{GREATER}"));
    assert_fails(&tree, "check", 1, "error");
    assert_eq!(tdls(&tree, "check --base HEAD"), (0, String::new(), String::new()));

    tree.edit(GREATER, &format!("{GREATER}\n{}", mistake("xor")));
    let (status, _, errors) = tdls(&tree, "check --base HEAD");
    assert_eq!((status, errors.matches(": error: ").count()), (1, 1), "{errors}");
    assert_has(&errors, &[&mistake("xor")]);
}
