//! Each feature, through the protocol, on the example target.

use serde_json::{Value, json};

use crate::client::{Client, full_capabilities};
use crate::tree::Tree;

const TOY: &str = "Toy.td";

fn toy_with(capabilities: Value, options: Value) -> (Tree, Client) {
    let tree = Tree::example();
    let mut client = Client::with(&tree, capabilities, options);
    client.open(TOY);
    client.settle();
    (tree, client)
}

fn toy() -> (Tree, Client) {
    toy_with(full_capabilities(), Value::Null)
}

/// The place of the `|` in `marked`, as [`Client::places`] writes it.
fn place(client: &Client, marked: &str) -> String {
    let position = &client.at(TOY, marked)["position"];
    format!("{TOY}:{}:{}", position["line"], position["character"])
}

pub fn with(mut params: Value, key: &str, value: Value) -> Value {
    params[key] = value;
    params
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

fn hint_labels(client: &mut Client) -> Vec<String> {
    let hints = client.request("textDocument/inlayHint", client.whole(TOY));
    let text = |label: &Value| match label.as_str() {
        Some(text) => text.to_owned(),
        None => each(label, "value").iter().map(|part| part.as_str().unwrap()).collect(),
    };
    each(&hints, "label").into_iter().map(text).collect()
}

/// Applies edits that do not overlap, to a text whose columns are bytes.
pub fn apply(text: &str, edits: &Value) -> String {
    let offset = |position: &Value| {
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        lines.map(str::len).sum::<usize>() + position["character"].as_u64().unwrap() as usize
    };
    let mut result = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        result.replace_range(
            offset(&edit["range"]["start"])..offset(&edit["range"]["end"]),
            edit["newText"].as_str().unwrap(),
        );
    }
    result
}

#[test]
fn navigation() {
    let (_tree, mut client) = toy();
    assert_eq!(client.diagnostic_places(), [""; 0]);
    let chain = client.request("textDocument/definition", client.at(TOY, "(SLT|rr GPR:$b"));
    assert_eq!(client.places(&chain), [place(&client, "defm |SLT"), place(&client, "def |rr")]);

    let params =
        with(client.at(TOY, "def |sub_hi"), "context", json!({ "includeDeclaration": false }));
    let uses = client.request("textDocument/references", params.clone());
    assert_eq!(
        client.places(&uses),
        [place(&client, "sub_lo, |sub_hi]"), place(&client, "0), |sub_hi)")]
    );
    assert_eq!(each(&client.request("textDocument/documentHighlight", params), "kind"), [3, 2, 2]);

    let subclasses =
        client.request("textDocument/implementation", client.at(TOY, "class |ToyInst"));
    assert!(client.places(&subclasses).contains(&place(&client, "class |FormatR")));
    let item =
        client.request("textDocument/prepareTypeHierarchy", client.at(TOY, "class |ToyInst"));
    let parents = client.request("typeHierarchy/supertypes", json!({ "item": item[0] }));
    assert_eq!(each(&parents, "name"), ["Instruction"]);
    // That class is in a file that is not open.
    let children = client.request("typeHierarchy/subtypes", json!({ "item": parents[0] }));
    assert!(each(&children, "name").contains(&&json!("ToyInst")));

    let links = client.request("textDocument/documentLink", client.document(TOY));
    assert_eq!(client.name(&links[0]["target"]), "include/llvm/Target/Target.td");
    assert_eq!(client.request("workspace/symbol", json!({ "query": "xorri" }))[0]["name"], "XORri");
}

#[test]
fn a_plain_client_gets_plain_answers() {
    let (_tree, mut client) = toy_with(json!({}), Value::Null);
    let definition = client.request("textDocument/definition", client.at(TOY, "(ins G|PR"));
    assert_eq!(definition[0]["uri"], client.uri(TOY));
    let hover = client.request("textDocument/hover", client.at(TOY, "def |GPR"));
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert!(!hover["contents"]["value"].as_str().unwrap().contains("```"));
    let outline = client.request("textDocument/documentSymbol", client.document(TOY));
    assert!(each(&outline, "containerName").contains(&&json!("Arithmetic")));
    let lenses = client.request("textDocument/codeLens", client.document(TOY));
    assert!(each(&lenses, "command").iter().all(|command| command["command"] == ""));
}

#[test]
fn structure() {
    let tree =
        Tree::new(&[("a.td", "class C {\n  int x;\n}\n#ifdef NO\ndef A;\ndef B;\n#endif\n")]);
    let mut client = Client::start(&tree);
    client.open("a.td");
    let outline = client.request("textDocument/documentSymbol", client.document("a.td"));
    assert_eq!(
        (&outline[0]["name"], &outline[0]["children"][0]["name"]),
        (&json!("C"), &json!("x"))
    );
    let folds = client.request("textDocument/foldingRange", client.document("a.td"));
    assert_eq!((&folds[0]["startLine"], &folds[0]["endLine"]), (&json!(0), &json!(2)));
    let position = client.at("a.td", "int |x")["position"].take();
    let ranges = client.request(
        "textDocument/selectionRange",
        with(client.document("a.td"), "positions", json!([position])),
    );
    assert_eq!(ranges[0]["parent"]["range"], client.range("a.td", 12..18));

    let tokens = client.request("textDocument/semanticTokens/full", client.document("a.td"));
    let numbers: Vec<_> =
        tokens["data"].as_array().unwrap().iter().map(|it| it.as_u64().unwrap() as usize).collect();
    let legend = &client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let decoded: Vec<_> = numbers
        .chunks(5)
        .map(|it| format!("{} {} {} {}", it[0], it[1], it[2], legend[it[3]].as_str().unwrap()))
        .collect();
    assert_eq!(
        decoded,
        ["0 6 1 class", "1 6 1 property", "2 7 2 macro", "1 0 6 comment", "1 0 6 comment"]
    );
}

#[test]
fn information_while_typing() {
    let (_tree, mut client) = toy();
    client.append(TOY, "def New : RegReg<0x60, \"new\", mu");
    let completions = client.request("textDocument/completion", client.at(TOY, "\"new\", mu|"));
    assert_eq!(completions["items"][0]["textEdit"]["newText"], "mul");
    let help = client.request("textDocument/signatureHelp", client.at(TOY, "\"new\", mu|"));
    assert_eq!(
        help["signatures"][0]["parameters"][help["activeParameter"].as_u64().unwrap() as usize]["label"],
        "SDPatternOperator operator"
    );

    client.edit(TOY, 0..0, "def {\n\n");
    let definition = client.request("textDocument/definition", client.at(TOY, "$pair, sub_|lo)"));
    assert_eq!(client.places(&definition), [place(&client, "def |sub_lo")]);
}

#[test]
fn a_question_has_a_lens_and_a_test_has_none() {
    let (_tree, mut client) = toy();
    let lenses = client.request("textDocument/codeLens", client.document(TOY));
    let starts: Vec<_> = each(&lenses, "range").into_iter().map(|it| &it["start"]).collect();
    let has_lens = |marked| starts.contains(&&client.at(TOY, marked)["position"]);
    assert!(has_lens("|@sample (truncstorei8") && !has_lens("|@sample (i64 (zext"));
}

#[test]
fn a_count_is_not_repeated_for_each_neighbour() {
    let (_tree, mut client) = toy();
    let lenses = client.request("textDocument/codeLens", client.document(TOY));
    let titles = each(&lenses, "command").into_iter().map(|it| &it["title"]);
    // Seven `defm`s make two records each.
    assert_eq!(titles.filter(|&title| title == "2 records").count(), 1);
}

#[test]
fn a_lens_leads_to_the_expansion() {
    let (_tree, mut client) = toy();
    let lenses = client.request("textDocument/codeLens", client.document(TOY));
    let line = &client.at(TOY, "|defm ADD")["position"]["line"];
    let lens = lenses
        .as_array()
        .unwrap()
        .iter()
        .find(|lens| lens["range"]["start"]["line"] == *line)
        .unwrap();
    assert_eq!(
        (&lens["command"]["title"], &lens["command"]["command"]),
        (&json!("2 records"), &json!("tdls.showExpansion"))
    );
    let expansion = client.request("tdls/expansion", lens["command"]["arguments"][0].clone());
    assert!(expansion["text"].as_str().unwrap().contains("def ADDri"), "{expansion}");
}

#[test]
fn rename_and_quick_fix() {
    let (_tree, mut client) = toy();
    let (original, uri) =
        (client.text(TOY).to_owned(), client.uri(TOY).as_str().unwrap().to_owned());
    let edit = client.request(
        "textDocument/rename",
        with(client.at(TOY, "def |sub_hi"), "newName", json!("upper")),
    );
    assert_eq!(apply(&original, &edit["changes"][&uri]), original.replace("sub_hi", "upper"));
    assert_eq!(
        client.response("textDocument/prepareRename", client.at(TOY, "(SLT|rr GPR:$b"))["error"]["code"],
        -32803
    );

    client.replace(TOY, "def SUBrr : RegReg", "def SUBrr : RegRge");
    client.settle();
    let range = client.diagnostics()[TOY][0]["range"].clone();
    let params =
        with(with(client.document(TOY), "range", range), "context", json!({ "diagnostics": [] }));
    let actions = client.request("textDocument/codeAction", params);
    assert_eq!(apply(client.text(TOY), &actions[0]["edit"]["changes"][&uri]), original);
}

#[test]
fn a_quick_fix_silences_a_warning_for_one_statement() {
    let text = "class A<int x>;\r\ndefset list<A> All = {\r\n  class B<int x>;\r\n}\r\n";
    let tree = Tree::new(&[("main.td", text)]);
    let mut client = Client::start(&tree);
    client.open("main.td");
    client.settle();
    let range = client.diagnostics()["main.td"][1]["range"].clone();
    let params = with(client.document("main.td"), "range", range);
    let params = with(params, "context", json!({ "diagnostics": [] }));
    let actions = client.request("textDocument/codeAction", params);
    let edits = &actions.as_array().unwrap().last().unwrap()["edit"]["changes"];
    let silenced = apply(text, &edits[client.uri("main.td").as_str().unwrap()]);
    let comment = "// tdls: allow unused-template-argument\r\n  class B";
    assert_eq!(silenced, text.replace("class B", comment));
    client.edit("main.td", 0..text.len(), &silenced);
    client.settle();
    let left = client.diagnostics()["main.td"].clone();
    assert_eq!((&left[0]["range"]["start"]["line"], &left[1]), (&json!(0), &json!(null)));
}

#[test]
fn a_name_that_a_closed_root_uses_is_not_renamed_by_half() {
    let tree = Tree::new(&[
        ("include/base/Shared.td", "include \"base/Part.td\"\nclass Base;\nclass Spare;\n"),
        ("include/base/Part.td", ""),
        ("lib/One.td", "include \"base/Shared.td\"\ndef A : Base;\n"),
    ]);
    let (mut client, shared) = (Client::start(&tree), "include/base/Shared.td");
    client.open(shared);
    let mut rename = |marked| {
        client.response(
            "textDocument/rename",
            with(client.at(shared, marked), "newName", json!("New")),
        )
    };
    let refusal = rename("|Base");
    assert!(refusal["error"]["message"].as_str().unwrap().contains("One.td:2"), "{refusal}");
    assert!(rename("|Spare")["result"]["changes"].is_object());
}

#[test]
fn formatting() {
    let mut client = Client::start(&Tree::new(&[]));
    client.open_with("a.td", "def A {\nint x;\nint y=1;\n}\n");
    let params =
        with(client.document("a.td"), "options", json!({ "tabSize": 4, "insertSpaces": true }));
    let edits = client.request("textDocument/formatting", params.clone());
    assert_eq!(apply(client.text("a.td"), &edits), "def A {\n  int x;\n  int y = 1;\n}\n");
    let edits = client.request(
        "textDocument/rangeFormatting",
        with(params, "range", client.range("a.td", 8..15)),
    );
    assert_eq!(apply(client.text("a.td"), &edits), "def A {\n  int x;\nint y=1;\n}\n");
}

#[test]
fn each_kind_of_hint_can_be_turned_off() {
    let (_tree, mut client) = toy();
    let mut count = hint_labels(&mut client).len();
    let mut settings = json!({ "tdls": { "inlayHints": {} } });
    for kind in ["templateArguments", "patternTypes", "samples", "patternCoverage"] {
        settings["tdls"]["inlayHints"][kind] = false.into();
        client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        let before = std::mem::replace(&mut count, hint_labels(&mut client).len());
        assert!(count < before, "{kind}");
    }
    assert_eq!(count, 0);
}

#[test]
fn samples_follow_edits_and_the_chosen_subtarget() {
    let options = json!({ "inlayHints": { "templateArguments": false, "patternTypes": false, "patternCoverage": false } });
    let (_tree, mut client) = toy_with(full_capabilities(), options);
    client.edit(TOY, 0..0, "// @sample (add (mul i32:$x, i32:$y), i32:$z)\n");
    let choices = client.request("tdls/subtargets", client.document(TOY));
    assert_eq!(choices["processors"], json!(["generic", "toy1", "toy2"]));
    for (cpu, winner) in [("toy1", "ADDrr"), ("toy2", "MAC")] {
        client.request(
            "tdls/setSubtarget",
            with(client.document(TOY), "subtarget", json!(format!("-mcpu={cpu}"))),
        );
        client.settle();
        let labels = hint_labels(&mut client);
        assert!(labels[0].contains(winner), "{labels:?}");
    }

    client.replace(TOY, "(i32 100)) => ADDri", "(i32 100)) => ADDrr");
    client.settle();
    assert_eq!(client.diagnostics()[TOY].as_array().unwrap().len(), 1);
}

#[test]
fn explanations_and_coverage() {
    let (_tree, mut client) = toy();
    let explanation = client.request("tdls/explainSelection", client.at(TOY, "i32:$c|) => MAC"));
    assert_eq!(
        (&explanation["verdict"], &explanation["root"]),
        (&json!("selected"), &json!("MAC"))
    );
    let decision = &explanation["decisions"][0];
    assert_eq!(client.places(&json!([decision["location"]])), [place(&client, "def |MAC")]);
    assert_eq!(client.request("tdls/explainSelection", client.at(TOY, "def |MAC")), Value::Null);

    let question = |client: &Client, text: &str| with(client.document(TOY), "text", json!(text));
    assert_eq!(
        client.request("tdls/select", question(&client, "(sub i32:$a, i32:$b)"))[0]["root"],
        "SUBrr"
    );
    assert_eq!(
        client.response("tdls/select", question(&client, "(nothing"))["error"]["code"],
        -32803
    );

    let coverage = client.request("tdls/coverage", client.document(TOY));
    let selected = |marked: &str| {
        let is_there =
            |it: &&Value| client.places(&json!([it["location"]])) == [place(&client, marked)];
        coverage.as_array().unwrap().iter().find(is_there).unwrap()["selected"].clone()
    };
    assert_eq!([selected("def |MAC"), selected("def |SUBrr")], [1, 0]);
}

#[test]
fn a_type_error_in_a_pattern_comes_and_goes() {
    let (_tree, mut client) = toy();
    let wrong = "def : Pat<(add GPR:$a, VR:$b), (ADDrr $a, $b)>;\n";
    client.append(TOY, wrong);
    client.settle();
    assert_eq!(each(&client.diagnostics()[TOY], "severity"), [1]);
    client.replace(TOY, wrong, "");
    client.settle();
    assert_eq!(client.diagnostic_places(), [""; 0]);
}

#[test]
fn cpp_files_get_definitions_and_hovers_and_nothing_else() {
    let tree = Tree::example();
    let mut client = Client::start(&tree);
    client.open_with("New.cpp", "int opcode = Toy::SUBrr;\n");
    let params = client.at("New.cpp", "Toy::SU|Brr");
    let definition = client.request("textDocument/definition", params.clone());
    assert_eq!(client.name(&definition[0]["uri"]), TOY);
    assert!(client.request("textDocument/hover", params.clone()).to_string().contains("SUBrr"));
    assert_eq!(client.request("textDocument/completion", params.clone()), Value::Null);
    assert_eq!(
        client.request("textDocument/definition", client.at("New.cpp", "op|code")),
        Value::Null
    );

    let settings = json!({ "tdls": { "cpp": { "navigation": false } } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    assert_eq!(client.request("textDocument/definition", params), Value::Null);
}

#[test]
fn a_client_gets_only_the_kinds_of_symbols_that_it_knows() {
    const CONSTANT: u32 = 14;
    const ENUM_MEMBER: u32 = 22;
    for (known, kind) in [(json!(null), CONSTANT), (json!([CONSTANT, ENUM_MEMBER]), ENUM_MEMBER)] {
        let symbol = json!({ "symbolKind": { "valueSet": known } });
        let (_tree, mut client) = toy_with(json!({ "workspace": { "symbol": symbol } }), json!({}));
        let found = client.request("workspace/symbol", json!({ "query": "R15" }));
        assert_eq!((&found[0]["name"], &found[0]["kind"]), (&json!("R15"), &json!(kind)));
    }
}
