//! What a rename reaches outside the program: samples, C++ and the names of files.

use std::fs;

use serde_json::{Value, json};

use crate::client::Client;
use crate::commands::run;
use crate::features::{apply, with};
use crate::tree::Tree;

/// The whole response to renaming what is at the `|` in `marked`.
fn rename(tree: &Tree, name: &str, marked: &str, new_name: &str) -> (Client, Value) {
    let mut client = Client::start(tree);
    client.open(name);
    client.settle();
    let params = with(client.at(name, marked), "newName", json!(new_name));
    let response = client.response("textDocument/rename", params);
    (client, response)
}

fn save(tree: &Tree, client: &Client, response: &Value) {
    assert!(response.get("error").is_none(), "{response}");
    for (uri, edits) in response["result"]["changes"].as_object().into_iter().flatten() {
        let name = client.name(&json!(uri));
        tree.write(&name, &apply(&tree.read(&name), edits));
    }
}

fn will_move(tree: &Tree, moves: &[(&str, &str)]) -> (Client, Value) {
    let mut client = Client::start(tree);
    let files: Vec<_> = moves
        .iter()
        .map(|(old, new)| json!({ "oldUri": client.uri(old), "newUri": client.uri(new) }))
        .collect();
    let response = client.response("workspace/willRenameFiles", json!({ "files": files }));
    (client, response)
}

/// Moves files as an editor does: the edits first.
fn move_files(tree: &Tree, moves: &[(&str, &str)]) {
    let (client, response) = will_move(tree, moves);
    save(tree, &client, &response);
    for (old, new) in moves {
        let new = tree.top.join(new);
        fs::create_dir_all(new.parent().unwrap()).unwrap();
        fs::rename(tree.top.join(old), new).unwrap();
    }
}

#[test]
fn samples_follow_a_record_in_the_root_and_in_their_own_files() {
    let samples = |name: &str| {
        format!(
            "// MASK is prose here.\n\
             // @subtarget -mcpu=generic -mattr=+vector\n\
             // @sample (vselect {name}:$MASK, v4i32:$a,\n\
             //           v4i32:$b) => VMOV\n"
        )
    };
    let tree = Tree::example();
    tree.write("tdls.toml", "samples = [\"tests\"]\n");
    tree.write("tests/lanes.td", &samples("MASK"));
    tree.write("tests/sum.td", "// @sample (add i32:$a, (i32 100)) => ADDri\n");
    let clean = (0, String::new(), String::new());
    assert_eq!(run(&tree, "check Toy.td"), clean);

    for (marked, new_name) in [("def |MASK ", "LANES"), ("def |MAC ", "MADD")] {
        let (client, response) = rename(&tree, "Toy.td", marked, new_name);
        save(&tree, &client, &response);
    }
    assert_eq!(tree.read("tests/lanes.td"), samples("LANES"));
    assert_eq!(tree.read("tests/sum.td"), "// @sample (add i32:$a, (i32 100)) => ADDri\n");
    assert!(tree.read("Toy.td").contains("i32:$c) => MADD\n"));
    assert_eq!(run(&tree, "check Toy.td"), clean);
}

#[test]
fn an_assumption_follows_its_record() {
    let tail = |name: &str| {
        format!(
            "def {name} : Predicate<\"lucky()\">;\n\
             let Predicates = [{name}] in def : Pat<(rotr GPR:$a, GPR:$b), (ADDrr $a, $b)>;\n\
             // @assume {name}=true\n// @assume other=false\n\
             // @sample (rotr i32:$a, i32:$b) => ADDrr\n"
        )
    };
    let tree = Tree::example();
    let head = tree.read("Toy.td");
    tree.write("Toy.td", &(head.clone() + &tail("IsLucky")));
    let (client, response) = rename(&tree, "Toy.td", "def |IsLucky", "IsRare");
    save(&tree, &client, &response);
    assert_eq!(tree.read("Toy.td"), head + &tail("IsRare"));
}

#[test]
fn the_cpp_that_uses_a_feature_is_named_even_through_its_getter() {
    let tree = Tree::example();
    tree.write("ToyCosts.cpp", "bool isCheap(const ToySubtarget &ST) { return ST.hasMac(); }\n");
    tree.write(
        "ToyOther.cpp",
        "// hasMac\nbool isWide(const ToySubtarget &ST) { return ST.hasVector(); }\n",
    );
    let (mut client, response) = rename(&tree, "Toy.td", "def |FeatureMac", "FeatureMadd");
    assert!(response["result"]["changes"].is_object(), "{response}");
    client.wait_until(|it| it.heard("window/showMessage").next().is_some());
    let message = client.heard("window/showMessage").next().unwrap()["message"].as_str().unwrap();
    assert!(message.contains("ToyCosts.cpp") && !message.contains("ToyOther.cpp"), "{message}");
}

#[test]
fn a_file_that_is_not_utf_8_is_never_edited() {
    let root = "class Base;\nclass Spare;\ninclude \"Part.td\"\n";
    let tree = Tree::new(&[("Root.td", root), ("Leaf.td", "")]);
    let part = b"def A : Base; // caf\xe9\ninclude \"Leaf.td\"\n";
    fs::write(tree.top.join("Part.td"), part).unwrap();
    let refusals =
        [rename(&tree, "Root.td", "|Base", "New").1, will_move(&tree, &[("Leaf.td", "New.td")]).1];
    for refusal in refusals {
        let message = refusal["error"]["message"].as_str();
        assert!(message.is_some_and(|it| it.contains("Part.td is not UTF-8")), "{refusal}");
    }
    assert!(rename(&tree, "Root.td", "|Spare", "New").1["result"]["changes"].is_object());

    // An editor that knows the encoding keeps it. One that shows a stand-in would save that.
    for (shown, is_allowed) in [('é', true), ('\u{fffd}', false)] {
        let mut client = Client::start(&tree);
        client.open_with("Part.td", &format!("def A : Base; // caf{shown}\n"));
        client.settle();
        let params = with(client.at("Part.td", "|Base"), "newName", json!("New"));
        let response = client.response("textDocument/rename", params);
        assert_eq!(response.get("error").is_none(), is_allowed, "{response}");
    }
}

fn two_roots() -> Tree {
    Tree::new(&[
        ("include/base/Base.td", "class Base;\n"),
        ("lib/One/One.td", "include \"base/Base.td\"\ninclude \"Part.td\"\n"),
        ("lib/One/Part.td", "// include \"Part.td\"\ndef A : Base;\n"),
        ("lib/Two/Two.td", "#ifdef X\ninclude \"base/Base.td\"\n#endif\ninclude \"Part.td\"\n"),
        ("lib/Two/Part.td", "def B;\n"),
    ])
}

#[test]
fn a_moved_file_is_followed_and_its_namesake_is_not() {
    let (tree, before) = (two_roots(), two_roots());
    move_files(&tree, &[("lib/One/Part.td", "lib/One/parts/First.td")]);
    assert_eq!(
        tree.read("lib/One/One.td"),
        "include \"base/Base.td\"\ninclude \"parts/First.td\"\n"
    );
    assert_eq!(tree.read("lib/One/parts/First.td"), before.read("lib/One/Part.td"));
    assert_eq!(tree.read("lib/Two/Two.td"), before.read("lib/Two/Two.td"));
    assert_eq!(run(&tree, "records lib/One/One.td --count").1, "1\n");
}

#[test]
fn a_moved_folder_of_headers_is_followed_by_every_root() {
    let (tree, before) = (two_roots(), two_roots());
    move_files(&tree, &[("include/base", "include/core")]);
    for root in ["lib/One/One.td", "lib/Two/Two.td"] {
        assert_eq!(tree.read(root), before.read(root).replace("base/", "core/"));
    }
}

#[test]
fn a_root_that_moves_keeps_its_files() {
    let tree = two_roots();
    assert_eq!(will_move(&tree, &[("lib/One", "lib/First")]).1["result"], Value::Null);
    move_files(&tree, &[("lib/One/One.td", "lib/One/top/One.td")]);
    assert_eq!(
        tree.read("lib/One/top/One.td"),
        "include \"base/Base.td\"\ninclude \"../Part.td\"\n"
    );
}
