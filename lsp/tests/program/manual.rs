//! The examples of the README and the manual, run on the example target.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::client::Client;
use crate::tree::Tree;

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn page(name: &str) -> String {
    std::fs::read_to_string(project().join(name)).unwrap()
}

/// Their steps build on one another.
const WALKS: [&str; 2] = ["docs/adding-an-instruction.md", "docs/starting-a-target.md"];

fn pages() -> Vec<String> {
    let names = project().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| format!("docs/{}", name.display()));
    let names = names.filter(|name| name.ends_with(".md")).chain(["README.md".to_owned()]);
    names.filter(|name| !WALKS.contains(&name.as_str())).map(|name| page(&name)).collect()
}

/// The fenced blocks of a language.
fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Splits at spaces, but not inside single quotes.
fn words(command: &str) -> Vec<&str> {
    let parts = command.split('\'').enumerate();
    let split = |(position, part): (usize, _)| match position % 2 {
        0 => str::split_whitespace(part).collect(),
        _ => vec![part],
    };
    parts.flat_map(split).collect()
}

/// Runs a command, and looks for each line of `shown` in what it prints.
fn run(folder: &Path, command: &str, status: i32, shown: &str) -> String {
    let mut tdls = Command::new(env!("CARGO_BIN_EXE_tdls"));
    tdls.args(words(command)).current_dir(folder).env_remove("CLICOLOR_FORCE");
    let output = tdls.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{command}:\n{printed}");
    for line in shown.lines() {
        assert!(printed.contains(line.trim()), "{command} lacks `{line}`:\n{printed}");
    }
    printed
}

/// Puts the `+` lines of a block in the place of its `-` lines, or else at the end of its file.
fn apply(tree: &Tree, diff: &str) {
    let (name, lines) = diff.strip_prefix("+++ ").unwrap().split_once('\n').unwrap();
    let [old, new] = ['-', '+'].map(|sign| {
        lines.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
    });
    let text = std::fs::read_to_string(tree.top.join(name)).unwrap_or_default();
    if old.is_empty() {
        return tree.write(name, &format!("{text}\n{new}\n"));
    }
    assert_eq!(text.matches(&old).count(), 1, "{old}");
    tree.write(name, &text.replace(&old, &new));
}

#[test]
fn each_walk_through_goes_as_told() {
    for name in WALKS {
        let (tree, page) = (Tree::example(), page(name));
        tree.commit();
        for block in page.split("```").skip(1).step_by(2) {
            if let Some(diff) = block.strip_prefix("diff\n") {
                apply(&tree, diff);
                continue;
            }
            let commands = block.strip_prefix("console\n$ tdls ").expect("each block is a step");
            for example in commands.split("$ tdls ") {
                let (command, shown) = example.split_once('\n').unwrap();
                let printed = run(&tree.top, command, shown.contains("error:").into(), shown);
                assert_eq!(printed.is_empty(), shown.is_empty(), "{command}:\n{printed}");
            }
        }
    }
}

#[test]
fn each_command_succeeds_and_prints_what_is_shown() {
    let mut count = 0;
    for page in pages() {
        for example in page.split("\n$ tdls ").skip(1) {
            let example = example.split("```").next().unwrap();
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            run(&project(), command, 0, shown);
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} examples were found");
}

#[test]
fn the_first_command_of_the_readme_prints_what_is_shown() {
    let readme = page("README.md");
    let command = blocks(&readme, "sh")[0].lines().next().unwrap().split_once(" -- ").unwrap().1;
    run(&project(), command, 0, blocks(&readme, "text")[0]);
}

#[test]
fn each_block_of_tablegen_is_clean_in_the_example() {
    let pages = pages();
    let blocks: Vec<_> = pages.iter().flat_map(|page| blocks(page, "tablegen")).collect();
    assert!(blocks.len() >= 3);
    for block in blocks {
        let tree = Tree::example();
        tree.write("Toy.td", &(tree.read("Toy.td") + block));
        assert_eq!(run(&tree.top, "check Toy.td", 0, ""), "", "{block}");
    }
}

#[test]
fn the_manifest_that_is_shown_is_accepted() {
    let tree = Tree::example();
    tree.write("tdls.toml", blocks(&page("docs/configuration.md"), "toml")[0]);
    assert_eq!(run(&tree.top, "check Toy.td", 0, ""), "");
}

#[test]
fn each_mistake_is_reported_as_shown() {
    let mistakes = [
        ("docs/commands.md", "include \"Toy.td\"\ndef A;\ndef A;\n"),
        (
            "docs/pattern-checks.md",
            "include \"Toy.td\"\ndef : Pat<(add GPR:$x, VR:$y), (ADDrr $x, $y)>;\n",
        ),
        ("docs/target-checks.md", "include \"Toy.td\"\ndef SRA : RegReg<0, \"sra\", sra>;\n"),
    ];
    for (name, text) in mistakes {
        let tree = Tree::example();
        tree.write("a.td", text);
        run(&tree.top, "check a.td -I include", 1, blocks(&page(name), "text")[0]);
    }
}

#[test]
fn the_first_hint_is_as_promised() {
    let tree = Tree::example();
    let mut client = Client::start(&tree);
    client.open("Toy.td");
    let hint = |client: &mut Client| {
        client.settle();
        let end = client.text("Toy.td").trim_end().len();
        let mut params = client.document("Toy.td");
        params["range"] = client.range("Toy.td", end - 1..end);
        client.request("textDocument/inlayHint", params).to_string()
    };
    let guide = page("docs/getting-started.md");
    let sample = format!("{}\n", blocks(&guide, "tablegen")[0].trim());
    client.append("Toy.td", &sample);
    assert!(hint(&mut client).contains("ADDri"));
    client.replace("Toy.td", &sample, &sample.replace("100", "100000"));
    assert!(hint(&mut client).contains("ADDrr"));
}
