//! What Windows brings, as far as any system can show it: line ends and drive letters.

use serde_json::{Value, json};

use crate::client::Client;
use crate::lit::{assert_has, output, tdls};
use crate::tree::Tree;

/// The example, as git checks it out with `core.autocrlf`.
fn with_crlf() -> Tree {
    let tree = Tree::example();
    for entry in walkdir::WalkDir::new(&tree.top).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            std::fs::write(entry.path(), text.replace('\n', "\r\n")).unwrap();
        }
    }
    tree
}

#[test]
fn line_ends_change_no_answer_of_a_command() {
    let trees = [Tree::example(), with_crlf()];
    for command in ["check", "select --all", "coverage --matrix", "patterns", "show toy2 MAC"] {
        assert_eq!(tdls(&trees[0], command), tdls(&trees[1], command), "{command}");
    }
}

#[test]
fn line_ends_change_no_answer_in_the_editor_and_edits_keep_them() {
    let answers = [Tree::example(), with_crlf()].map(|tree| {
        let mut client = Client::start(&tree);
        client.open("Toy.td");
        client.settle();
        let mut whole = client.whole("Toy.td");
        whole["options"] = json!({ "tabSize": 2, "insertSpaces": true });
        let methods =
            ["inlayHint", "codeLens", "semanticTokens/full", "foldingRange", "formatting"];
        let answers =
            methods.map(|it| client.request(&format!("textDocument/{it}"), whole.clone()));

        let start = &client.at("Toy.td", "def |SUBrr")["position"];
        whole["range"] = json!({ "start": start, "end": start });
        whole["context"] = json!({ "diagnostics": [] });
        let actions = client.request("textDocument/codeAction", whole);
        let edit = &actions[0]["edit"]["changes"][client.uri("Toy.td").as_str().unwrap()][0];
        let top = client.uri("");
        let answers = Value::from(answers).to_string().replace(top.as_str().unwrap(), "");
        (answers, edit["newText"].as_str().unwrap().to_owned())
    });
    let [(plain, sample), (windows, windows_sample)] = answers;
    assert_eq!(plain, windows);
    assert_eq!(sample.replace('\n', "\r\n"), windows_sample);
}

#[test]
fn configuration_is_read_with_either_line_end() {
    let tree = with_crlf();
    tree.write("tdls.toml", "[[root]]\r\nfile = 'Toy.td'\r\nsubtarget = '-mcpu=toy1'\r\n");
    tree.write("dag.txt", "(mul i32:$a,\r\n     i32:$b)\r\n");
    assert_has(&output(&tree, "select --dag-file dag.txt"), &["-mcpu=toy1", "=> MULrr"]);
    let calls = "set(LLVM_TARGET_DEFINITIONS Toy.td)\r\ntablegen(LLVM A.inc -gen-own)\r\n";
    tree.write("CMakeLists.txt", calls);
    assert!(tdls(&tree, "check").2.ends_with("does not check: -gen-own\n"));
}

/// Elsewhere than on Windows a drive is a plain folder, which makes it testable.
#[cfg(unix)]
#[test]
fn a_drive_letter_survives_the_trip_through_uris() {
    let tree = Tree::new(&[
        ("c:/target/Main.td", "include \"Base.td\"\ndef A : Base, Missing;\n"),
        ("c:/target/Base.td", "class Base;\n"),
    ]);
    let mut client = Client::start(&tree);
    // VS Code escapes the colon, and other clients do not.
    let name = "c:/target/Main.td";
    let uri = client.uri(name).as_str().unwrap().replace("/c:/", "/c%3A/");
    let item =
        json!({ "uri": uri, "languageId": "tablegen", "version": 1, "text": tree.read(name) });
    client.notify("textDocument/didOpen", json!({ "textDocument": item }));
    client.wait_until(|it| !it.diagnostics().is_empty());
    assert!(client.heard("textDocument/publishDiagnostics").all(|it| it["uri"] == uri));

    let position = json!({ "line": 1, "character": 9 });
    let params = json!({ "textDocument": { "uri": uri }, "position": position });
    let found = client.request("textDocument/definition", params);
    assert_eq!(client.places(&found), ["c:/target/Base.td:0:6"]);
}
