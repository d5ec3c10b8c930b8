//! `tdls select` and `tdls coverage`, on the example target.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::tree::Tree;

/// The exit status, standard output and standard error.
pub fn run(tree: &Tree, arguments: &[&str], input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdls"));
    command.args(arguments).arg("Toy.td").current_dir(&tree.top).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_samples_of_the_example_pass() {
    let (status, output, errors) = run(&Tree::example(), &["select"], "");
    assert_eq!((status, &*errors), (0, ""));
    assert!(output.contains("=> MAC\n") && output.contains("needs `+mac`"), "{output}");
}

#[test]
fn a_batch_goes_on_after_bad_questions() {
    let product = "(mul i32:$a, i32:$b)";
    let questions = [
        json!({ "cpu": "toy1", "features": "", "dag": product }).to_string(),
        "not JSON".to_owned(),
        json!({ "cpu": "toy9", "dag": product }).to_string(),
        json!({ "dag": "(mul" }).to_string(),
        json!({ "cpu": "toy1", "features": "-mul", "dag": product }).to_string(),
        json!({ "dag": "(i32 (load i32:$p))", "assume": { "selectAddress": false } }).to_string(),
    ];
    let (status, output, _) = run(&Tree::example(), &["select", "--batch"], &questions.join("\n"));
    let answers = json_lines(&output);
    let verdicts: Vec<_> =
        answers.iter().map(|answer| answer["verdict"].as_str().unwrap()).collect();
    assert_eq!(
        (status, &verdicts[..]),
        (0, &["selected", "error", "error", "error", "none", "none"][..])
    );
    assert_eq!(answers[0]["possible"], json!(["MULrr"]));
    assert_eq!(answers[4]["decisions"][0]["remedies"][0]["features"], "+mul");
}

#[test]
fn an_answer_links_to_the_line_that_selects_by_hand() {
    let tree = Tree::example();
    let arguments = ["select", "--json", "--dag", "(shl i32:$a, (i32 1))"];
    let answer = json_lines(&run(&tree, &arguments, "").1).remove(0);
    let (decision, source) = (&answer["decisions"][0], tree.top.join("ToyISelDAGToDAG.cpp"));
    assert_eq!((&answer["root"], &answer["certain"]), (&json!("ADDrr"), &json!(true)));
    assert_eq!(
        (&decision["by_hand"], &answer["code"][0]["by_hand"]),
        (&json!(true), &decision["location"])
    );
    let line = decision["location"]["line"].as_u64().unwrap() as usize;
    let text = std::fs::read_to_string(source).unwrap();
    assert!(text.lines().nth(line - 1).unwrap().contains("Toy::ADDrr"));

    for entry in tree.top.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if entry.extension().is_some_and(|extension| extension == "cpp" || extension == "h") {
            std::fs::remove_file(entry).unwrap();
        }
    }
    let answer = json_lines(&run(&tree, &arguments, "").1).remove(0);
    assert_eq!((&answer["root"], &answer["patterns_alone"]), (&json!("SHLri"), &json!(true)));
    assert_eq!(run(&tree, &["select"], "").1.matches("the patterns alone").count(), 1);
}

#[test]
fn pasted_text_brings_its_subtarget() {
    let message = "LLVM ERROR: Cannot select: t3: i32 = mul t1, t1\n  \
                   t1: i32,ch = CopyFromReg t0, Register:i32 %0\n\
                   0.\tProgram arguments: llc -mcpu=toy2 -mattr=-mul f.ll\n";
    let (status, output, _) = run(&Tree::example(), &["select", "--dag-file", "-"], message);
    assert_eq!(status, 0);
    assert!(
        output.contains("-mcpu=toy2 -mattr=-mul") && output.contains("`+mul` would give MULrr"),
        "{output}"
    );
}

#[test]
fn a_bad_dag_is_an_error_at_its_place() {
    let (status, _, errors) =
        run(&Tree::example(), &["select", "--dag", "(add i32:$a, (mull 1))"], "");
    assert_eq!(status, 1);
    assert!(errors.starts_with("<dag>:1:15: error: no record is named `mull`"), "{errors}");
}

#[test]
fn one_pattern_can_be_asked_about() {
    let arguments = ["select", "--json", "--pattern", "MAC", "--dag", "(add i32:$a, i32:$b)"];
    let candidates =
        &json_lines(&run(&Tree::example(), &arguments, "").1)[0]["decisions"][0]["candidates"];
    assert_eq!(candidates.as_array().unwrap().len(), 1);
    assert!(candidates[0]["reason"].as_str().unwrap().starts_with("needs `mul`"));
}

#[test]
fn samples_made_from_the_patterns_cover_them_all() {
    let tree = Tree::example();
    let (status, _, errors) = run(&tree, &["coverage", "--fail-under", "100"], "");
    assert!(status == 1 && errors.contains("under 100%"), "{errors}");

    tree.write("samples/all.td", &run(&tree, &["select", "--examples"], "").1);
    let (status, lcov, errors) =
        run(&tree, &["coverage", "--fail-under", "100", "--samples", "samples", "--lcov"], "");
    assert_eq!((status, &*errors), (0, ""));
    assert!(
        lcov.contains(",MAC\n") && !lcov.contains("FNDA:0,") && lcov.ends_with("end_of_record\n")
    );

    tree.write("samples/wrong.td", "// @sample (sub i32:$a, i32:$b) => ADDrr\n");
    let (status, report, errors) = run(&tree, &["coverage", "--samples", "samples", "--json"], "");
    assert!(status == 1 && errors.contains("wrong.td:1:36: error: expected ADDrr"), "{errors}");
    assert_eq!(json_lines(&report)[0]["unreached"], 0);
}

#[test]
fn the_matrix_joins_patterns_and_lowering() {
    let output = run(&Tree::example(), &["coverage", "--matrix", "--json", "--mcpu=toy1"], "").1;
    let matrix = &json_lines(&output)[0];
    let treatment = |operation: &str| {
        let is_wanted = |cell: &&Value| cell["operation"] == operation && cell["type"] == "i32";
        matrix["cells"].as_array().unwrap().iter().find(is_wanted).unwrap()["treatment"].clone()
    };
    assert_eq!([treatment("mul"), treatment("rotl")], ["pattern", "custom"]);
}

#[test]
fn a_pattern_covers_its_immediates_and_what_a_complex_pattern_folds() {
    let tree = Tree::example();
    let covered = |dag: &str| {
        let (_, output, _) = run(&tree, &["select", "--json", "--dag", dag], "");
        let answer: Value = serde_json::from_str(&output).unwrap();
        let covers = answer["decisions"][0]["covers"].as_array().unwrap();
        let nodes = answer["nodes"].as_array().unwrap().iter();
        let nodes = nodes.filter(|node| covers.contains(&node["id"]));
        nodes.map(|node| node["label"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(covered("(i32 (load (add i32:$base, (i32 8))))"), "8 add load");
    assert_eq!(covered("(i32 (load (sub i32:$base, i32:$offset)))"), "load");
    assert_eq!(covered("(i32 (setcc i32:$a, i32:$b, SETLT))"), "SETLT setcc");
}

#[test]
fn the_manual_s_samples_hold() {
    let tree = Tree::example();
    let manual = include_str!("../../../docs/selection.md");
    tree.write(
        "manual.td",
        manual.split("```tablegen").nth(1).unwrap().split("```").next().unwrap(),
    );
    let (status, output, errors) = run(&tree, &["select", "--brief", "--samples", "manual.td"], "");
    assert_eq!((status, &*errors), (0, ""));
    assert!(
        output
            .lines()
            .last()
            .is_some_and(|line| line.starts_with("manual.td") && line.ends_with("=> MAC"))
    );
}

#[test]
fn patterns_are_chosen_by_wildcard_and_answer_at_every_node() {
    let dag = "(sub (mul i32:$a, i32:$b), i32:$c)";
    let arguments = ["select", "--json", "--mcpu=toy1", "--pattern", "MUL*", "--dag", dag];
    let answer = &json_lines(&run(&Tree::example(), &arguments, "").1)[0];
    assert_eq!(answer["decisions"][0]["candidates"], json!([]));
    let at_product = answer["decisions"][1]["candidates"].as_array().unwrap();
    assert!(at_product.iter().any(|it| it["instruction"] == "MULrr" && it["outcome"] == "wins"));
}

#[test]
fn a_list_tests_all_of_the_code() {
    let tree = Tree::example();
    let check = |expected: &str| {
        let sample = format!("// @sample (sub (add i32:$a, 1), i32:$b) => {expected}\n");
        tree.write("own.td", &sample);
        let (status, _, errors) = run(&tree, &["select", "--samples", "own.td"], "");
        (status, errors)
    };
    assert_eq!(check("[ADDri, SUBrr]"), (0, String::new()));
    for (expected, message) in [
        ("[SUBrr]", "expected [SUBrr], but the sample selects [ADDri, SUBrr]"),
        ("[ADDri, ADDri, SUBrr]", "but the sample selects [ADDri, SUBrr]"),
        ("[ADDri, SUBr]", "no instruction is named `SUBr`"),
    ] {
        let (status, errors) = check(expected);
        assert!(status == 1 && errors.contains(message), "{errors}");
    }
    let examples = run(&tree, &["select", "--examples", "--pattern", "MAC"], "").1;
    assert!(
        examples.contains("-mtriple=toy -mattr=+mac") && examples.ends_with("=> [MAC]\n"),
        "{examples}"
    );
}

#[test]
fn the_matrix_misses_only_what_llvm_can_make() {
    let output = run(&Tree::example(), &["coverage", "--matrix", "--json", "--mcpu=toy2"], "").1;
    let matrix = &json_lines(&output)[0];
    let is_missing = |operation: &str, ty: &str| {
        let mut cells = matrix["cells"].as_array().unwrap().iter();
        cells.any(|it| {
            it["operation"] == operation && it["type"] == ty && it["treatment"] == "missing"
        })
    };
    assert!(is_missing("sra", "i32") && is_missing("sext", "i64"));
    // No legal integer is narrower, and a sum of single bits is an `xor`.
    assert!(!is_missing("sext", "i32") && !is_missing("add", "v4i1"));
}
