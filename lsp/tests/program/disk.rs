//! Changes on the disk of which the client says nothing.

use std::fs;

use serde_json::json;

use crate::client::Client;
use crate::tree::Tree;

const WRONG: &str = "def A : Missing;\n";

/// `Root.td` is open and clean, and includes `include/Part.td`.
fn opened() -> (Tree, Client) {
    let files = [("Root.td", "include \"Part.td\"\n"), ("include/Part.td", "def A; // Clean.\n")];
    let tree = Tree::new(&files);
    let mut client = Client::start(&tree);
    client.open("Root.td");
    client.settle();
    assert_eq!(client.diagnostic_places(), [""; 0]);
    (tree, client)
}

#[test]
fn a_new_file_shadows_an_include_until_it_is_deleted() {
    let (tree, mut client) = opened();
    tree.write("Part.td", WRONG);
    client.wait_until(|it| it.diagnostic_places() == ["Part.td:0:8"]);
    fs::remove_file(tree.top.join("Part.td")).unwrap();
    client.wait_until(|it| it.diagnostics().is_empty());
}

#[test]
fn a_file_is_replaced_by_one_of_its_size_and_time() {
    let (tree, mut client) = opened();
    let (part, new) = (tree.top.join("include/Part.td"), tree.top.join("new"));
    let old = fs::metadata(&part).unwrap();
    assert_eq!(old.len(), WRONG.len() as u64);
    fs::write(&new, WRONG).unwrap();
    let file = fs::File::options().write(true).open(&new);
    file.unwrap().set_modified(old.modified().unwrap()).unwrap();
    fs::rename(new, part).unwrap();
    client.wait_until(|it| it.diagnostic_places() == ["include/Part.td:0:8"]);
}

#[test]
fn a_folder_is_watched_again_after_it_was_gone() {
    let (tree, mut client) = opened();
    tree.write("tdls.toml", "");
    fs::remove_dir_all(tree.top.join("include")).unwrap();
    client.wait_until(|it| it.diagnostic_places() == ["Root.td:0:8"]);
    tree.write("include/Part.td", "def A;");
    client.wait_until(|it| it.diagnostics().is_empty());
    tree.write("include/Part.td", WRONG);
    client.wait_until(|it| it.diagnostic_places() == ["include/Part.td:0:8"]);
}

#[cfg(unix)]
#[test]
fn a_link_in_a_chain_is_retargeted() {
    let files =
        [("root/Root.td", "include \"sub/Part.td\""), ("a/Part.td", ""), ("b/Part.td", WRONG)];
    let tree = Tree::new(&files);
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(target, tree.top.join("new")).unwrap();
        fs::rename(tree.top.join("new"), tree.top.join(name)).unwrap();
    };
    link("a", "current");
    link("../current", "root/sub");
    let mut client = Client::start(&tree);
    client.open("root/Root.td");
    client.settle();
    assert_eq!(client.diagnostic_places(), [""; 0]);
    link("b", "current");
    client.wait_until(|it| it.diagnostic_places() == ["b/Part.td:0:8"]);
}

#[test]
fn a_file_joins_a_closed_root_that_comes_to_include_it() {
    let tree = Tree::new(&[("Root.td", "class Base;\n"), ("Extra.td", "def A : Base;\n")]);
    let mut client = Client::start(&tree);
    client.open("Extra.td");
    client.wait_until(|it| it.diagnostic_places() == ["Extra.td:0:8"]);
    tree.write("Root.td", "class Base;\ninclude \"Extra.td\"\n");
    client.wait_until(|it| it.diagnostics().is_empty());
}

#[test]
fn a_sample_follows_closed_cpp() {
    let (tree, name) = (Tree::example(), "ToyISelDAGToDAG.cpp");
    let mut client = Client::start(&tree);
    client.open("Toy.td");
    client.append("Toy.td", "// @sample (i32 (load i32:$p)) => LW\n");
    client.settle();
    assert_eq!(client.diagnostic_places(), [""; 0]);
    let (old, new) = ("MVT::i32);\n  return true;", "MVT::i32);\n  return false;");
    tree.write(name, &tree.read(name).replace(old, new));
    client.wait_until(|it| !it.diagnostics().is_empty());
}

#[test]
fn a_rename_fits_a_file_that_has_just_changed() {
    let (tree, mut client) = opened();
    client.append("Root.td", "defvar v = A;");
    client.settle();
    let mut params = client.at("Root.td", "= |A;");
    params["newName"] = json!("B");
    tree.write("include/Part.td", "\n\ndef A;");
    let edit = client.request("textDocument/rename", params);
    let edits = &edit["changes"][client.uri("include/Part.td").as_str().unwrap()];
    assert_eq!(edits[0]["range"]["start"], json!({ "line": 2, "character": 4 }));
}
