//! Roots, configuration and changes on the disk, as an editor meets them.

use serde_json::{Value, json};

use crate::client::{Client, full_capabilities};
use crate::tree::Tree;

fn two_targets() -> Tree {
    Tree::new(&[
        ("include/base/Base.td", "class Base;\n#ifdef SECOND\ndef OnlySecond : Missing;\n#endif\n"),
        ("lib/First/First.td", "include \"base/Base.td\"\ninclude \"Part.td\"\n"),
        ("lib/First/Part.td", "def Part : Base;\n"),
        ("lib/Second/Second.td", "#define SECOND\ninclude \"base/Base.td\"\n"),
    ])
}

#[test]
fn an_included_file_is_analysed_in_its_root_with_unsaved_text() {
    let tree = two_targets();
    let mut client = Client::start(&tree);
    client.open("lib/First/Part.td");
    client.settle();
    assert_eq!(client.root_of("lib/First/Part.td"), "lib/First/First.td");
    assert_eq!(client.diagnostic_places(), [""; 0]);

    client.open_with("include/base/Base.td", "class Renamed;");
    client.settle();
    assert_eq!(client.diagnostic_places(), ["lib/First/Part.td:0:11"]);

    client.close("include/base/Base.td");
    client.settle();
    assert_eq!(client.diagnostic_places(), [""; 0]);
}

#[test]
fn a_shared_file_takes_the_root_in_use_and_can_be_switched() {
    let (tree, shared) = (two_targets(), "include/base/Base.td");
    let mut client = Client::start(&tree);
    client.open("lib/Second/Second.td");
    client.open(shared);
    client.settle();
    assert_eq!(client.root_of(shared), "lib/Second/Second.td");
    assert_eq!(client.diagnostic_places(), [format!("{shared}:2:17")]);

    let roots = client.request("tdls/roots", client.document(shared));
    let names: Vec<_> = roots.as_array().unwrap().iter().map(|root| client.name(root)).collect();
    assert_eq!(names, [shared, "lib/First/First.td", "lib/Second/Second.td"]);

    let mut params = client.document(shared);
    params["root"] = roots[1].clone();
    client.request("tdls/setRoot", params.clone());
    client.settle();
    assert_eq!(client.root_of(shared), "lib/First/First.td");
    assert_eq!(client.diagnostic_places(), [""; 0]);

    params["root"] = client.uri("lib/First/Part.td");
    assert_eq!(client.response("tdls/setRoot", params)["error"]["code"], -32803);
    assert_eq!(client.root_of(shared), "lib/First/First.td");
}

#[test]
fn a_main_root_wins_over_a_file_that_wraps_it() {
    let (main, part, wrapper) = ("lib/First/First.td", "lib/First/Part.td", "lib/First/Extra.td");
    let tree = two_targets();
    tree.write(wrapper, "include \"First.td\"\n");
    for order in [[part, main, wrapper], [wrapper, part, main]] {
        let mut client = Client::start(&tree);
        order.iter().for_each(|name| client.open(name));
        client.append(main, "include \"base/Missing.td\"\n");
        assert_eq!([part, main, wrapper].map(|name| client.root_of(name)), [main, main, wrapper]);
        let roots = client.request("tdls/roots", client.document(part));
        assert_eq!(roots, json!([wrapper, main, part].map(|name| client.uri(name))));
    }
}

#[test]
fn closing_a_roots_last_file_withdraws_its_diagnostics() {
    let tree = two_targets();
    let mut client = Client::start(&tree);
    client.open("lib/Second/Second.td");
    client.wait_until(|it| !it.diagnostics().is_empty());
    client.close("lib/Second/Second.td");
    client.wait_until(|it| it.diagnostics().is_empty());
    assert_eq!(client.request("workspace/symbol", json!({ "query": "Base" })), json!([]));
}

#[test]
fn a_new_file_joins_the_root_that_comes_to_include_it() {
    let tree = two_targets();
    let mut client = Client::start(&tree);
    client.open_with("lib/First/New.td", "def New : Base;");
    client.settle();
    assert_eq!(client.diagnostic_places(), ["lib/First/New.td:0:10"]);
    client.open("lib/First/First.td");
    client.append("lib/First/First.td", "include \"New.td\"\n");
    client.settle();
    assert_eq!(client.root_of("lib/First/New.td"), "lib/First/First.td");
    assert_eq!(client.diagnostic_places(), [""; 0]);
}

#[test]
fn changes_on_the_disk_are_picked_up() {
    let tree = two_targets();
    let mut client = Client::start(&tree);
    client.open("lib/First/Part.td");
    client.settle();
    // No word from the client at first.
    tree.write("include/base/Base.td", "include \"base/Moved.td\"\n");
    client.wait_until(|it| it.diagnostics().contains_key("include/base/Base.td"));

    tree.write("include/base/Moved.td", "class Base;\n");
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    client.wait_until(|it| it.diagnostics().is_empty());
}

#[test]
fn the_manifest_is_followed_and_its_mistakes_are_placed() {
    let tree = Tree::new(&[
        ("a.td", "include \"Far.td\"\ndef A : Far;\n"),
        ("sdk/v1/Far.td", "class Far;"),
    ]);
    let mut client = Client::start(&tree);
    client.open("a.td");
    client.settle();
    assert_eq!(client.diagnostic_places(), ["a.td:0:8"]);

    tree.write("tdls.toml", "include-folders = [\"sdk/v1\"]\nmacro = []\n");
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    client.wait_until(|it| it.diagnostic_places() == ["tdls.toml:1:0"]);
    let message = &client.heard("window/showMessage").next().unwrap()["message"];
    assert!(
        message
            .as_str()
            .unwrap()
            .ends_with("tdls.toml:2: unknown key `macro`; did you mean `macros`?"),
        "{message}"
    );
}

#[test]
fn the_editors_settings_apply_at_once() {
    let tree = Tree::new(&[("a.td", "#ifdef BAD\ndef A : Missing;\n#endif\n")]);
    let mut client = Client::with(&tree, full_capabilities(), json!({ "macros": ["BAD"] }));
    client.open("a.td");
    client.settle();
    let code = client.diagnostics()["a.td"][0]["code"].as_str().unwrap().to_owned();
    for (level, severity) in [("warning", json!(2)), ("off", Value::Null)] {
        let settings = json!({ "tdls": { "diagnostics": { &code: level } } });
        client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        client.wait_until(|it| {
            it.diagnostics().get("a.td").map_or(&Value::Null, |it| &it[0]["severity"]) == &severity
        });
    }
}

#[cfg(unix)]
#[test]
fn a_file_opened_through_a_link_is_the_same_file() {
    let tree = two_targets();
    std::os::unix::fs::symlink("lib/First", tree.top.join("link")).unwrap();
    let mut client = Client::start(&tree);
    client.open_with("link/Part.td", "def Part : Base, Missing;\n");
    client.settle();
    assert_eq!(client.diagnostic_places(), ["link/Part.td:0:17"]);
}
