//! `tdls select --ir`, `tdls record`, and what a recording tells coverage, diff and the editor.

use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::client::{Client, full_capabilities};
use crate::lit::{
    RUN, assert_fails, assert_has, column, fixture, function, json, output, tdls, traced_function,
};
use crate::selection::json_lines;
use crate::tree::Tree;

fn recorded() -> Tree {
    let tree = Tree::with_tests();
    output(&tree, "record test");
    tree
}

/// `FUNCTION REACH` for each recorded block that reaches a pattern for the instruction.
fn visits(tree: &Tree, instruction: &str) -> Vec<String> {
    let report = json(tree, "coverage");
    let patterns = report["files"][0]["patterns"].as_array().unwrap().iter();
    let patterns = patterns.filter(|pattern| pattern["instruction"] == instruction);
    let visits = patterns.flat_map(|pattern| pattern["samples"].as_array().unwrap());
    let shown =
        |it: &Value| Some(format!("{} {}", it["function"].as_str()?, it["reach"].as_str()?));
    visits.filter_map(shown).collect()
}

#[test]
fn each_block_of_a_module_is_selected_for_its_run_line() {
    let tree = Tree::with_tests();
    let answers = json_lines(&output(&tree, "select --ir test/arithmetic.ll --json")).into();
    assert_eq!(column(&answers, "instructions"), json!([["SUBrr"], ["MAC"]]));
    assert_has(&tree.read("bin/llc.runs"), &["-mtriple=toy -mcpu=toy2 "]);

    // The flags come before the `RUN` line, and the mock's answer is then out of date.
    let answer = json(&tree, "select --ir test/arithmetic.ll --function fused --mcpu toy1");
    assert_eq!(answer["instructions"], json!(["MULrr", "ADDrr"]));
    assert_has(&answer["notes"].to_string(), &["this llc gives other code"]);
    assert_fails(
        &tree,
        "select --ir test/arithmetic.ll --function fuse",
        1,
        "did you mean `fused`",
    );
}

#[test]
fn a_block_that_llc_cannot_select_is_still_explained() {
    let tree = Tree::with_tests();
    let log = function("shift", "t9: i32 = sra t2, t4", "");
    let log = log.split("; LOG: Selected").next().unwrap();
    tree.write("a.ll", &format!("{RUN}{log}; LOG: LLVM ERROR: Cannot select: t9\n}}\n"));
    let (status, answer, errors) = tdls(&tree, "select --ir a.ll --json");
    assert_eq!((status, &json_lines(&answer)[0]["verdict"]), (1, &json!("none")));
    assert_has(&errors, &["Cannot select"]);
}

#[test]
fn an_llc_that_will_not_do_gets_advice() {
    let tree = Tree::with_tests();
    tree.link_llc("bin/release-llc");
    assert_fails(&tree, "record test --llc bin/release-llc", 1, "-DLLVM_ENABLE_ASSERTIONS=ON");
    assert_fails(&tree, "record test --llc bin/none", 1, "name another with `--llc`");
    tree.write("a.ll", "; LOG: llc: error: unable to get target for 'toy'\n");
    assert_fails(&tree, "select --ir a.ll", 1, "LLVM_TARGETS_TO_BUILD");
    assert!(!tree.top.join("recording").exists());
}

#[test]
fn recording_goes_on_past_bad_tests_and_runs_none_of_their_commands() {
    let tree = Tree::with_tests();
    let marker = tree.top.with_file_name("marker");
    let commands = "; RUN: touch MARKER\n; RUN: llc -mtriple=toy %s -load=MARKER -o MARKER\n";
    let body = function("f", "t9: i32 = xor t2, t4", "t9: i32 = XORrr t2, t4");
    tree.write("test/commands.ll", &(commands.replace("MARKER", marker.to_str().unwrap()) + &body));
    tree.write("test/broken.ll", &format!("{RUN}; LOG: llc: error: expected type\n"));
    tree.write("test/slow.ll", &format!("{RUN}; HANG\n"));
    tree.write("test/others.ll", "; RUN: llc -O0 < %s\n; RUN: llc -global-isel < %s\n");
    tree.write("test/plain.ll", "; RUN: opt %s\n");

    let (status, summary, errors) = tdls(&tree, "record test --time-limit 3");
    assert_eq!(status, 1);
    assert_has(&errors, &["broken.ll: llc: error: expected type", "slow.ll: llc is over the time"]);
    let counts = "Recorded 3 tests. Failed: 2. Without a run of llc: 1.";
    assert_has(&summary, &[counts, "1 run for GlobalISel", "1 run for -O0"]);
    assert_has(&summary, &["Of 4 recorded blocks in 3 tests", "llc on 4. Only the 3 "]);
    assert!(!marker.exists() && !tree.read("bin/llc.runs").contains("marker"));
    // The flag that was held back might have changed the code.
    assert_eq!(visits(&tree, "XORrr"), ["f conditional"]);
}

#[test]
fn the_targets_own_numeric_options_reach_both_llc_and_its_predicates() {
    let tree = Tree::with_tests();
    let options = "static cl::opt<unsigned> Width(\"toy-width\", cl::init(1));\n\
                   static cl::opt<std::string> File(\"toy-file\");\n\
                   static cl::opt<bool> View(\"view-dags\");\n";
    tree.write("ToySubtarget.h", &(tree.read("ToySubtarget.h") + options));
    tree.edit("Subtarget->hasMac()", "Width > 1");
    let test = tree.read("test/arithmetic.ll");
    let answer = |flags: &str| {
        tree.write("a.ll", &test.replace(" < %s", &format!(" {flags} < %s")));
        json(&tree, "select --ir a.ll --function fused")["instructions"].take()
    };
    assert_eq!(answer("-toy-file=1 -view-dags -toy-width=x"), json!(["MULrr", "ADDrr"]));
    let runs = tree.read("bin/llc.runs");
    assert!(!runs.contains("-toy-") && !runs.contains("-view"), "{runs}");
    assert_eq!(answer("-toy-width=2"), json!(["MAC"]));
    assert_has(&tree.read("bin/llc.runs"), &[" -toy-width=2 "]);
}

#[test]
fn only_tests_that_changed_are_run_again() {
    let tree = recorded();
    tree.write("bin/llc.runs", "");
    assert_has(&output(&tree, "record test"), &["Recorded 0 tests. Unchanged: 2."]);
    assert_eq!(tree.read("bin/llc.runs"), "");

    tree.write("test/more/back.ll", &tree.read("test/more/back.ll").replace("back", "forth"));
    std::fs::remove_file(tree.top.join("test/arithmetic.ll")).unwrap();
    assert_has(&output(&tree, "record test"), &["Recorded 1 test.", "1 recorded block in 1 test"]);
    assert_eq!(visits(&tree, "SUBrr"), ["forth selected"]);
}

#[test]
fn a_run_that_is_killed_keeps_what_it_has_stored() {
    let tree = Tree::with_tests();
    tree.write("slow.ll", &format!("{RUN}; HANG\n"));
    let mut record = Command::new(env!("CARGO_BIN_EXE_tdls"));
    record.args(["record", "Toy.td", "test", "slow.ll"]).current_dir(&tree.top);
    let mut record = record.spawn().unwrap();
    while !tdls(&tree, "coverage").1.contains("in 2 tests") {
        assert_eq!(record.try_wait().unwrap(), None);
    }
    record.kill().unwrap();
    record.wait().unwrap();
    assert_has(&output(&tree, "record test"), &["Unchanged: 2.", "Of 3 recorded blocks"]);
}

#[test]
fn coverage_counts_the_tests_without_llc() {
    let tree = recorded();
    std::fs::remove_file(tree.top.join("bin/llc")).unwrap();
    assert_eq!(visits(&tree, "SUBrr"), ["difference selected", "back selected"]);
    assert_eq!(visits(&tree, "ADDrr"), ["fused loses"]);
    assert_eq!(visits(&tree, "ANDrr"), [""; 0]);
    assert_has(&output(&tree, "coverage --lcov"), &["FNDA:2,SUBrr\n", "FNDA:0,ANDrr\n"]);
}

#[test]
fn a_block_on_which_llc_differs_supports_no_sure_claim() {
    let tree = Tree::with_tests();
    let odd = function("odd", "t9: i32 = and t2, t4", "t9: i32 = ORrr t2, t4");
    // Here it differs only since its clean-up, after selection, has replaced the instruction.
    let trace = "  Morphed node: t9: i32 = ANDrr t2, t2\n===== Instruction selection ends:\n\
                 Creating new machine node: t11: i32 = ORrr t2, t2\n";
    let cleaned =
        traced_function("cleaned", "t9: i32 = and t2, t2", trace, "t11: i32 = ORrr t2, t2");
    tree.write("a.ll", &format!("{RUN}{odd}{cleaned}"));
    assert_has(&output(&tree, "record a.ll"), &["Of 2 recorded blocks", "llc on 1."]);
    assert_eq!(visits(&tree, "ANDrr"), ["odd conditional", "cleaned selected"]);

    tree.append("let AddedComplexity = 1 in def : Pat<(and GPR:$a, GPR:$b), (XORrr $a, $b)>;");
    assert_eq!(column(&json(&tree, "diff")["selection"], "certain"), json!([false, true]));
}

#[test]
fn diff_names_the_functions_whose_code_changes() {
    let tree = recorded();
    assert_eq!(output(&tree, "diff"), "Nothing has changed in meaning since HEAD.\n");
    tree.edit("let Predicates = [HasMac],", "let Predicates = [HasMac], AddedComplexity = -9,");
    let changes = json(&tree, "diff")["selection"].take();
    let functions: Vec<_> =
        changes.as_array().unwrap().iter().filter(|it| !it["function"].is_null()).collect();
    let [only] = functions[..] else { panic!("{changes}") };
    assert_eq!(only["test"], json!(tree.top.join("test/arithmetic.ll")));
    assert_eq!(
        json!([only["function"], only["before"], only["after"], only["certain"]]),
        json!(["fused", ["MAC"], ["MULrr", "ADDrr"], true])
    );

    tree.edit("\"sub\", sub>", "\"sub\", sra>");
    assert_has(&output(&tree, "diff"), &["back.ll:2 @back", "SUBrr → cannot select"]);
}

#[test]
fn a_recording_of_format_1_still_opens() {
    let tree = Tree::with_tests();
    std::fs::copy(fixture("format-1.recording"), tree.top.join("recording")).unwrap();
    assert_eq!(visits(&tree, "SUBrr"), ["difference selected", "back selected"]);
    assert_eq!(visits(&tree, "MAC"), ["fused selected"]);
}

#[test]
fn a_file_that_is_no_recording_is_refused_and_kept() {
    let tree = Tree::with_tests();
    assert_fails(&tree, "coverage --recording none", 2, "`tdls record` makes one");
    tree.write("recording", "notes");
    assert_fails(&tree, "coverage", 1, "cannot read the recording");
    assert_fails(&tree, "record test", 1, "cannot write the recording");
    assert_eq!(tree.read("recording"), "notes");

    // SQLite keeps `user_version` in the four bytes at offset 60.
    let mut newer = std::fs::read(fixture("format-1.recording")).unwrap();
    newer[63] = 2;
    std::fs::write(tree.top.join("recording"), newer).unwrap();
    assert_fails(&tree, "diff", 1, "it has format 2");
}

#[test]
fn selecting_only_what_an_edit_reaches_equals_selecting_all() {
    const OPERATORS: [&str; 8] = ["add", "sub", "mul", "and", "or", "xor", "shl", "sra"];
    const EDITS: [(&str, &str); 10] = [
        ("isInt<16>(Imm)", "isInt<4>(Imm)"),
        ("isUInt<5>(Imm)", "isUInt<1>(Imm)"),
        ("Subtarget->hasMac()", "Subtarget->hasMul()"),
        ("[FeatureMac, FeatureVector]", "[FeatureMul]"),
        ("let Predicates = [HasMac],", "let AddedComplexity = -9,"),
        ("\"sub\", sub>", "\"sub\", sra>"),
        ("def : Pat<(simm16:$k), (ADDri R0, imm:$k)>;", ""),
        ("\"xor\", xor,", "\"xor\", or,"),
        ("\"ISD::SRA\"", "\"ISD::SRL\""),
        ("def MULrr ", "def TIMES "),
    ];
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
    let mut pick = |choices: &[&'static str]| choices[random.next_u32() as usize % choices.len()];
    let tree = Tree::with_tests();
    for cpu in ["toy1", "toy2"] {
        let functions = (0..80).map(|number| {
            let operands =
                ["t4", "t4", "Constant:i32<1>", "Constant:i32<20>", "Constant:i32<99999>"];
            let inner = format!("t5: i32 = {} t2, {}", pick(&OPERATORS), pick(&operands));
            let outer = format!("t9: i32 = {} t5, {}", pick(&OPERATORS), pick(&operands));
            function(&format!("f{number}"), &format!("{inner}; {outer}"), "t9: i32 = COPY t2")
        });
        let text = RUN.replace("toy2", cpu) + &functions.collect::<String>();
        tree.write(&format!("test/{cpu}.ll"), &text);
    }
    output(&tree, "record test");

    let original = ["Toy.td", "include/llvm/Target/Target.td", "ToySubtarget.cpp"];
    let original = original.map(|name| (name, tree.read(name)));
    let answers = || (json(&tree, "diff")["selection"].take(), tdls(&tree, "coverage --json").1);
    let mut changed = 0;
    for round in 0..2 * EDITS.len() {
        let (old, new) = EDITS.get(round).copied().unwrap_or_default();
        original.iter().for_each(|(name, text)| tree.write(name, &text.replace(old, new)));
        if round >= EDITS.len() - 2 {
            let inner = format!("({} GPR:$a, GPR:$c)", pick(&OPERATORS));
            let left = if pick(&["flat", "nested"]) == "flat" { "GPR:$a" } else { &inner };
            let right = pick(&["GPR:$b", "(i32 20)", "imm"]);
            let source = format!("(i32 ({} {left}, {right}))", pick(&OPERATORS));
            let complexity = pick(&["-9", "0", "9"]);
            tree.append(&format!(
                "let AddedComplexity = {complexity} in def : Pat<{source}, (SWAP GPR:$a)>;"
            ));
        }
        let partial = answers();
        // After any change of the C++, every block is selected again.
        tree.write("ToySubtarget.cpp", &(tree.read("ToySubtarget.cpp") + "// Changed.\n"));
        assert!(partial == answers(), "round {round}: {}", tree.git("diff -- *.td"));
        changed += usize::from(column(&partial.0, "function").to_string().contains("\"f"));
    }
    assert!(changed >= 8, "only {changed} edits changed any code");
}

/// The hint at the end of the line that has this text.
fn hint(client: &mut Client, text: &str) -> Value {
    client.settle();
    let start = client.text("Toy.td").find(text).unwrap();
    let mut params = client.document("Toy.td");
    params["range"] = client.range("Toy.td", start..start + text.len());
    client.request("textDocument/inlayHint", params).as_array().unwrap().last().unwrap().clone()
}

#[test]
fn the_editor_counts_tests_and_follows_unsaved_edits() {
    let tree = Tree::with_tests();
    let mut client = Client::start(&tree);
    client.open("Toy.td");
    client.settle();
    output(&tree, "record test");
    client.notify("textDocument/didSave", client.document("Toy.td"));
    let subtraction = "def SUBrr : RegReg<0x06, \"sub\", sub>;";
    let part = hint(&mut client, subtraction)["label"][0].take();
    assert_eq!(part["value"], "wins in 2 functions of 2 tests");
    assert_eq!(client.places(&json!([part["location"]])), ["test/arithmetic.ll:1:0"]);
    let hover = client.request("textDocument/hover", client.at("Toy.td", "|def SUBrr"));
    assert_has(&hover.to_string(), &["arithmetic.ll:2", "@back"]);
    let unreached = hint(&mut client, "def SW : Store<0x38, \"sw\", store>;");
    assert_has(&unreached["label"].to_string(), &["no test reaches this"]);

    let rival = "let AddedComplexity = 1 in def : Pat<(sub GPR:$a, GPR:$b), (XORrr $a, $b)>;\n";
    client.append("Toy.td", rival);
    let label = hint(&mut client, subtraction)["label"][0]["value"].take();
    assert_eq!(label, "matches in 2 functions of 2 tests, always beaten by XORrr");
    let effect = client.request("tdls/diff", client.document("Toy.td"));
    assert_has(&effect.to_string(), &["The code of 2 functions changes", "`SUBrr` → `XORrr`"]);
    // Neither a hint nor a comparison starts `llc`.
    assert_eq!(tree.read("bin/llc.runs").lines().count(), 2);
}

#[test]
fn only_a_trusted_workspace_chooses_the_llc() {
    let tree = Tree::with_tests();
    let ask = |options: Value| {
        let mut client = Client::with(&tree, full_capabilities(), options);
        client.open("Toy.td");
        let (mut params, text) = (client.document("Toy.td"), tree.read("test/arithmetic.ll"));
        params["line"] = text.lines().position(|line| line.contains("@fused")).into();
        params["text"] = text.into();
        client.response("tdls/selectIr", params)
    };
    ask(Value::Null);
    assert_eq!(tree.read("bin/llc.runs"), "");
    assert_eq!(column(&ask(json!({ "trustWorkspace": true }))["result"], "root"), json!(["MAC"]));

    tree.link_llc("own/llc");
    assert_eq!(column(&ask(json!({ "llc": "own/llc" }))["result"], "root"), json!(["MAC"]));
    assert_eq!(
        ["bin", "own"].map(|it| tree.read(&format!("{it}/llc.runs")).lines().count()),
        [1, 1]
    );
}
