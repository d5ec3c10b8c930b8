//! `tdls schedule`, on the model whose timings the unit tests hold against llvm-tblgen's tables.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

/// The exit status, and what was printed to each stream.
fn schedule(more: &str, arguments: &[&str]) -> (Option<i32>, String, String) {
    let cases =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../semantics/machine/src/backends/cases");
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("llvm/Target");
    fs::create_dir_all(library.join("GlobalISel")).unwrap();
    fs::write(library.join("GlobalISel/Combine.td"), "").unwrap();
    fs::copy(cases.join("library.td"), library.join("Target.td")).unwrap();
    let root = format!("include \"target.td\"\ninclude \"timing.td\"\n{more}");
    fs::write(folder.path().join("Test.td"), root).unwrap();
    let mut tdls = Command::new(env!("CARGO_BIN_EXE_tdls"));
    tdls.args(["schedule", "Test.td", "-I"]).arg(cases).args(arguments);
    let output = tdls.current_dir(&folder).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code(), out, errors)
}

#[test]
fn each_instruction_is_one_line_of_json() {
    let (status, out, _) = schedule("", &["--mcpu", "core", "--json", "DIV", "MAC", "SHL"]);
    let rows: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, rows.len()), (Some(0), 3));
    assert_eq!(rows[0], json!({"instruction": "DIV", "cpu": "core", "kind": "none"}));
    assert_eq!(rows[1]["latencies"], json!([10, 1]));
    assert_eq!(rows[1]["resources"], json!({"Alu": 9, "Both": 3, "Mul": 6}));
    assert_eq!(rows[2]["variants"][0]["predicates"], json!(["Short"]));
}

#[test]
fn a_wrong_processor_or_model_gives_no_answer() {
    let (status, out, errors) = schedule("", &["--mcpu", "cor"]);
    assert_eq!((status, &*out), (Some(2), ""));
    assert!(errors.contains("did you mean `core`?"), "{errors}");
    let twice = "let SchedModel = M in def : WriteRes<WriteAlu, []>;";
    let (status, out, errors) = schedule(twice, &["--mcpu", "core"]);
    assert_eq!((status, &*out), (Some(1), ""));
    assert!(errors.contains("[sched-overlap]"), "{errors}");
}
