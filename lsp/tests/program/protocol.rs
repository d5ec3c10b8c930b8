//! The life cycle, the order of messages, and what the client's capabilities change.

use serde_json::{Value, json};

use crate::client::Client;
use crate::tree::Tree;

#[test]
fn exit_succeeds_only_after_shutdown() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(client.response("tdls/status", client.document("a.td"))["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));

    let mut client = Client::start(&tree);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn a_malformed_frame_ends_the_server_with_a_failure() {
    let mut client = Client::start(&Tree::new(&[]));
    client.write(b"Content-Length: 3\r\n\r\n{{{");
    assert_eq!(client.next_response()["error"]["code"], -32700);
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn bad_requests_get_errors_and_the_server_goes_on() {
    let tree = Tree::new(&[("a.td", "def A;")]);
    let mut client = Client::spawn(&tree);
    assert_eq!(client.response("textDocument/hover", json!({}))["error"]["code"], -32002);

    let mut client = Client::start(&tree);
    client.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    client.open("a.td");
    assert_eq!(client.response("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(
        client.response("textDocument/hover", client.document("a.td"))["error"]["code"],
        -32602
    );
    assert_ne!(client.request("textDocument/hover", client.at("a.td", "def |A")), Value::Null);
}

#[test]
fn a_request_sees_every_edit_before_it() {
    let mut client = Client::start(&Tree::new(&[]));
    client.open_with("a.td", "");
    for count in 1..=40 {
        client.append("a.td", &format!("def A{count};\n"));
        client.ask("textDocument/documentSymbol", client.document("a.td"));
    }
    for _ in 1..=40 {
        let response = client.next_response();
        // `initialize` took the first id.
        assert_eq!(response["id"], response["result"].as_array().unwrap().len() + 1);
    }
}

#[test]
fn a_waiting_request_can_be_cancelled_and_an_edit_cancels_the_evaluation() {
    let slow = "class C; foreach i = 0...999 in foreach j = 0...999 in def A#i#_#j : C;";
    let tree = Tree::new(&[("a.td", slow)]);
    let mut client = Client::start(&tree);
    client.open("a.td");
    let id = client.ask("textDocument/hover", client.at("a.td", "class |C"));
    client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(client.next_response()["error"]["code"], -32800);

    client.replace("a.td", slow, "def B : Missing;");
    client.settle();
    assert_eq!(client.diagnostic_places(), ["a.td:0:8"]);
}

#[test]
fn columns_count_in_the_clients_encoding() {
    let tree = Tree::new(&[("a.td", "/* é😀 */ def A : Old;\nclass Old;")]);
    for (encodings, column) in [(json!(["utf-16"]), 18), (json!(["utf-8", "utf-16"]), 21)] {
        let mut client = Client::with(
            &tree,
            json!({ "general": { "positionEncodings": encodings } }),
            Value::Null,
        );
        client.open("a.td");
        client.replace("a.td", "Old", "New");
        client.settle();
        assert_eq!(client.diagnostic_places(), [format!("a.td:0:{column}")]);
    }
}

#[test]
fn progress_and_refreshes_go_only_to_clients_that_want_them() {
    let tree = Tree::new(&[("a.td", "def A;")]);
    let mut client = Client::start(&tree);
    client.open("a.td");
    client.wait_until(|it| it.heard("$/progress").any(|it| it["value"]["kind"] == "end"));
    assert_eq!(client.heard("$/progress").next().unwrap()["value"]["title"], "Loading a.td");
    client.wait_until(|it| it.heard("workspace/inlayHint/refresh").next().is_some());

    let mut client = Client::with(&tree, json!({}), Value::Null);
    client.open("a.td");
    client.settle();
    assert!(
        client
            .log
            .iter()
            .all(|message| message.get("id").is_none() && message["method"] != "$/progress")
    );
}

#[test]
fn an_old_revision_is_not_taken_for_the_file() {
    let tree = Tree::new(&[("a.td", "def A;")]);
    let mut client = Client::start(&tree);
    client.open("a.td");
    let uri = client.uri("a.td").as_str().unwrap().replacen("file:", "git:", 1);
    let item =
        json!({ "uri": uri, "languageId": "tablegen", "version": 1, "text": "def B : Missing;" });
    client.notify("textDocument/didOpen", json!({ "textDocument": item }));
    client.settle();
    assert_eq!(client.diagnostic_places(), [""; 0]);
    let outline =
        client.request("textDocument/documentSymbol", json!({ "textDocument": { "uri": uri } }));
    assert_eq!(outline[0]["name"], "B");
}
