//! Files of samples that a root lists, as an editor meets them.

use serde_json::{Value, json};

use crate::client::{Client, full_capabilities};
use crate::tree::Tree;

const FILE: &str = "samples/more.td";

/// Only the C++ beside the root selects the shift by hand, and only the subtarget has the product.
const TEXT: &str = "include \"../Toy.td\"\n\
                    // @sample (sub i32:$a, i32:$b) => SUBrr\n\
                    // @sample (shl i32:$a, (i32 1)) => ADDrr\n\
                    // @sample (mul i32:$a, i32:$b) => MULrr\n";

fn coverage(client: &mut Client, name: &str) -> Value {
    client.settle();
    client.request("tdls/coverage", client.document(name))
}

fn selected(coverage: &Value) -> u64 {
    coverage.as_array().unwrap().iter().map(|it| it["selected"].as_u64().unwrap()).sum()
}

#[test]
fn a_listed_file_counts_for_its_target_open_or_not() {
    let tree = Tree::example();
    tree.write(FILE, TEXT);
    let mut client = Client::start(&tree);
    client.open("Toy.td");
    let without = selected(&coverage(&mut client, "Toy.td"));

    let root = "[[root]]\nfile = \"Toy.td\"\nsamples = [\"samples\"]\nsubtarget = \"-mcpu=toy1\"\n";
    tree.write("tdls.toml", root);
    tree.commit();
    let mut client = Client::start(&tree);
    client.open("Toy.td");
    let closed = coverage(&mut client, "Toy.td");
    assert_eq!(selected(&closed), without + 1);

    client.open(FILE);
    assert_eq!(coverage(&mut client, FILE), closed);
    assert_eq!(client.root_of(FILE), "Toy.td");
    assert_eq!(client.diagnostic_places(), [""; 0]);
    let diff = client.request("tdls/diff", client.document(FILE));
    assert!(diff["markdown"].as_str().unwrap().contains("Nothing has changed"), "{diff}");

    client.append(FILE, "// @sample (xor i32:$a, i32:$b)\n");
    let unsaved = coverage(&mut client, "Toy.td");
    assert_eq!(selected(&unsaved), without + 2);
    assert_eq!(coverage(&mut client, FILE), unsaved);

    let mut choice = client.document("Toy.td");
    choice["subtarget"] = "-mcpu=generic".into();
    client.request("tdls/setSubtarget", choice);
    client.close("Toy.td");
    client.settle();
    assert_eq!(client.diagnostic_places(), [format!("{FILE}:3:35")]);
}

#[test]
fn a_listed_file_counts_only_for_the_root_that_it_includes() {
    let tree = Tree::example();
    tree.write(FILE, TEXT);
    tree.write("Other.td", &tree.read("Toy.td"));
    let mut client = Client::with(&tree, full_capabilities(), json!({ "samples": [FILE] }));
    [FILE, "Other.td"].iter().for_each(|name| client.open(name));
    let [own, other] = [FILE, "Other.td"].map(|name| selected(&coverage(&mut client, name)));
    assert_eq!(own, other + 1);

    let settings = json!({ "settings": { "tdls": { "samples": [] } } });
    client.notify("workspace/didChangeConfiguration", settings);
    assert_eq!(client.root_of(FILE), FILE);
}

// The mock of `llc` is a shell script.
#[cfg(unix)]
#[test]
fn a_listed_file_has_the_recorded_tests_of_its_target() {
    let tree = Tree::with_tests();
    crate::lit::output(&tree, "record test");
    tree.write(FILE, "include \"Toy.td\"\n");
    let mut client = Client::with(&tree, full_capabilities(), json!({ "samples": [FILE] }));
    [FILE, "Toy.td"].iter().for_each(|name| client.open(name));
    let own = coverage(&mut client, FILE);
    let line = &client.at("Toy.td", "def |SUBrr")["position"]["line"];
    let is_there = |it: &&Value| it["location"]["range"]["start"]["line"] == *line;
    assert_eq!(own.as_array().unwrap().iter().find(is_there).unwrap()["samples"], 2);
    assert_eq!(own, coverage(&mut client, "Toy.td"));
}
