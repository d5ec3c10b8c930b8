//! Random edits, with every kind of request at random places between them.

use std::collections::BTreeMap;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::client::Client;
use crate::tree::Tree;

const METHODS: [&str; 24] = [
    "textDocument/codeAction",
    "textDocument/codeLens",
    "textDocument/completion",
    "textDocument/definition",
    "textDocument/documentHighlight",
    "textDocument/documentLink",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/formatting",
    "textDocument/hover",
    "textDocument/implementation",
    "textDocument/inlayHint",
    "textDocument/prepareRename",
    "textDocument/prepareTypeHierarchy",
    "textDocument/rangeFormatting",
    "textDocument/references",
    "textDocument/rename",
    "textDocument/selectionRange",
    "textDocument/semanticTokens/full",
    "textDocument/signatureHelp",
    "workspace/symbol",
    "tdls/coverage",
    "tdls/expansion",
    "tdls/explainSelection",
];

const INSERTIONS: [&str; 20] = [
    "",
    "",
    "",
    ";",
    "{",
    "}",
    "(",
    ")",
    "<",
    ">",
    ",",
    "\"",
    "\n",
    "é😀",
    "#",
    "$x",
    "i32",
    "!cast<",
    "def ",
    "\n// @sample (add i32:$a, ",
];

/// A request that an edit overtook, and one that was refused for a reason.
const EXPECTED_ERRORS: [i64; 2] = [-32801, -32803];

struct Random(TestRng);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn range(&mut self, text: &str, longest: usize) -> std::ops::Range<usize> {
        let start = text.floor_char_boundary(self.below(text.len() + 1));
        start..text.floor_char_boundary(start + self.below(longest + 1))
    }
}

fn params(client: &Client, name: &str, random: &mut Random) -> Value {
    let range = client.range(name, random.range(client.text(name), 2_000));
    json!({
        "textDocument": { "uri": client.uri(name) },
        "position": range["start"],
        "positions": [range["start"], range["end"]],
        "range": range,
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        "options": { "tabSize": 2, "insertSpaces": true },
        "newName": "Renamed",
        "query": "ad",
    })
}

fn run(seed: u8, rounds: usize) {
    let tree = Tree::example();
    let mut random = Random(TestRng::from_seed(RngAlgorithm::XorShift, &[seed; 16]));
    let mut client = Client::start(&tree);
    let entries = std::fs::read_dir(&tree.top)
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = entries.filter(|name| name.ends_with(".td")).collect();
    names.sort();
    names.iter().for_each(|name| client.open(name));
    client.settle();

    let mut undo: Vec<(&String, _, String)> = Vec::new();
    for _ in 0..rounds {
        let mut asked = BTreeMap::new();
        for _ in 0..=random.below(3) {
            let name = &names[random.below(names.len())];
            // Undoing keeps most of the target whole, so that the later stages have work to do.
            if let Some((name, range, old)) = undo.pop_if(|_| random.below(5) < 2) {
                client.edit(name, range, &old);
            } else {
                let range = random.range(client.text(name), 6);
                let borrowed = client.text(name)[random.range(client.text(name), 40)].to_owned();
                let new = INSERTIONS
                    .get(random.below(INSERTIONS.len() + 4))
                    .copied()
                    .unwrap_or(&borrowed);
                undo.push((
                    name,
                    range.start..range.start + new.len(),
                    client.text(name)[range.clone()].to_owned(),
                ));
                client.edit(name, range, new);
            }
            for method in METHODS {
                let params = params(&client, name, &mut random);
                asked.insert(client.ask(method, params.clone()), (method, params));
            }
        }
        for _ in 0..asked.len() {
            let response = client.next_response();
            let (method, params) = &asked[&response["id"].as_u64().unwrap()];
            let code = response["error"]["code"].as_i64();
            assert!(
                code.is_none_or(|it| EXPECTED_ERRORS.contains(&it)),
                "seed {seed}: {method} {params}\n{response}"
            );
        }
    }
    client.settle();
    assert_eq!(client.heard("window/showMessage").next(), None, "seed {seed}");

    let mut fresh = Client::start(&tree);
    // A file that an edit cut off must not find its old root on the disk.
    names.iter().for_each(|name| tree.write(name, client.text(name)));
    names.iter().for_each(|name| fresh.open(name));
    fresh.settle();
    assert_eq!(client.diagnostics(), fresh.diagnostics(), "seed {seed}");
    for name in &names {
        let hints = [&mut client, &mut fresh]
            .map(|it| it.request("textDocument/inlayHint", it.whole(name)));
        assert_eq!(hints[0], hints[1], "seed {seed}: {name}");
    }
}

#[test]
fn random_edits_end_where_a_fresh_server_starts() {
    run(1, 10);
}

#[test]
#[ignore = "takes minutes; run it with `-- --ignored`"]
fn so_do_many_more() {
    (2..30).for_each(|seed| run(seed, 12));
}
