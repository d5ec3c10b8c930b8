//! The reference of diagnostics: its examples are run, and its page is generated from them.
//!
//! In `examples.txt`, `=== PRELUDE` names what the examples below it follow, and `--- CODE FLAG...`
//! starts one, with the backends that its build runs. `«wrong¦right»` marks where the two differ.
//! The page shows the first example of a code.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::process::Command;

use crate::tree::Tree;

const INTRODUCTION: &str = "\
# Diagnostics

<!-- Generated. Refresh with `UPDATE_EXPECT=1 cargo test -p tdls reference`. -->

Each diagnostic has a code, which never changes. `--allow CODE` turns one off and `--deny CODE` makes it an error. The
table `diagnostics` of [`tdls.toml` or the editor's settings](configuration.md) does the same. A comment above or after a
statement turns codes off inside it, and a quick fix writes that comment:

```text
// tdls: allow same-syntax, unprinted-operand: the parser in C++ chooses between them
```

The checks beyond the language run only if the program defines a `Target`. They leave out a record that an error
of the language has broken, and what rests on it. In the editor, patterns are checked once a file is open that bears on
them.
";

const EXAMPLES_INTRODUCTION: &str = "
## Examples

The `-` lines get the diagnostic, and the `+` lines get none. Tests run each example after a small target, which defines
names such as `GPR` and `I`. `//- NAME` starts another file.
";

const LIBRARIES: &[(&str, &str)] = &[
    ("llvm/Toy.td", include_str!("../../../examples/toy/include/llvm/Target/Target.td")),
    ("llvm/Assembly.td", include_str!("../../../semantics/machine/src/tests/verdicts/library.td")),
    ("llvm/Backends.td", include_str!("../../../semantics/machine/src/backends/cases/library.td")),
    ("llvm/none.td", ""),
    ("llvm/target.td", include_str!("reference/target.td")),
    ("llvm/models.td", include_str!("reference/models.td")),
];

struct Example {
    prelude: &'static str,
    backends: Vec<&'static str>,
    text: &'static str,
}

fn examples() -> Vec<(&'static str, Example)> {
    let mut examples = Vec::new();
    for group in include_str!("reference/examples.txt").split("=== ").skip(1) {
        let mut parts = group.split("\n--- ");
        let prelude = parts.next().unwrap().trim();
        for (heading, text) in parts.map(|it| it.split_once('\n').unwrap()) {
            let (code, backends) = heading.split_once(' ').unwrap_or((heading, ""));
            let backends = backends.split(", ").filter(|it| !it.is_empty()).collect();
            examples.push((code, Example { prelude, backends, text: text.trim_end() }));
        }
    }
    examples
}

fn version(text: &str, is_right: bool) -> String {
    let choose =
        |(index, part): (usize, &'_ str)| match part.split_once('¦').filter(|_| index % 2 == 1) {
            Some((wrong, right)) => if is_right { right } else { wrong }.to_owned(),
            None => part.to_owned(),
        };
    text.split(['«', '»']).enumerate().map(choose).collect()
}

/// What `tdls check` says of the example's own files.
fn diagnostics(code: &str, example: &Example, is_right: bool) -> Vec<String> {
    let tree = Tree::new(LIBRARIES);
    let text = format!(
        "main.td\ninclude \"{}.td\"\n{}\n",
        example.prelude,
        version(example.text, is_right)
    );
    for (name, text) in text.split("//- ").map(|it| it.split_once('\n').unwrap()) {
        tree.write(&format!("own/{name}"), text);
    }
    let root = tree.top.join("own/main.td");
    let saved = tree.read("own/main.td");
    match code {
        "file-encoding" if !is_right => {
            let units = "\u{feff}".encode_utf16().chain(saved.encode_utf16());
            std::fs::write(root, units.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
        }
        "byte-order-mark" if !is_right => std::fs::write(root, format!("\u{feff}{saved}")).unwrap(),
        _ => {}
    }
    let version = if code == "unsupported-in-version" { 16 } else { 21 };
    let folders = r#"include-folders = ["llvm", "own"]"#;
    let backends = &example.backends;
    tree.write(
        "tdls.toml",
        &format!("{folders}\nllvm-version = {version}\nbackends = {backends:?}\n"),
    );
    let mut tdls = Command::new(env!("CARGO_BIN_EXE_tdls"));
    tdls.args(["check", "own/main.td"]).current_dir(&tree.top).env_remove("CLICOLOR_FORCE");
    let printed = String::from_utf8(tdls.output().unwrap().stderr).unwrap();
    let is_shown =
        |line: &&str| line.contains("error: ") || line.starts_with("own") && line.ends_with(']');
    printed.lines().filter(is_shown).map(str::to_owned).collect()
}

#[test]
fn each_wrong_example_gets_its_code_and_each_right_one_gets_none() {
    let mut failures = String::new();
    for (code, example) in examples() {
        let [wrong, right] = [false, true].map(|is_right| diagnostics(code, &example, is_right));
        if !wrong.iter().any(|it| it.ends_with(&format!("[{code}]"))) || !right.is_empty() {
            writeln!(failures, "{code}\n  wrong: {wrong:?}\n  right: {right:?}").unwrap();
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn the_page_has_every_code_with_its_example() {
    let (mut tables, mut shown) = (INTRODUCTION.to_owned(), EXAMPLES_INTRODUCTION.to_owned());
    let mut examples = BTreeMap::from_iter(examples().into_iter().rev());
    for (heading, codes) in selector::areas() {
        write!(tables, "\n## {heading}\n\n| Code | Severity | Meaning |\n|---|---|---|\n").unwrap();
        for evaluate::Code { name, severity, summary } in codes {
            let severity = format!("{severity:?}").to_lowercase();
            writeln!(tables, "| `{name}` | {severity} | {} |", summary.replace('|', "\\|"))
                .unwrap();
            write!(shown, "\n### `{name}`\n\n{summary}\n\n```diff\n").unwrap();
            for line in examples
                .remove(name)
                .unwrap_or_else(|| panic!("`{name}` has no example"))
                .text
                .lines()
            {
                let sides = [('-', false), ('+', true)]
                    .map(|(sign, is_right)| (sign, version(line, is_right)));
                match sides[0].1 == sides[1].1 {
                    true => writeln!(shown, " {line}").unwrap(),
                    false => (sides.iter().filter(|it| !it.1.trim().is_empty()))
                        .for_each(|(sign, line)| writeln!(shown, "{sign}{line}").unwrap()),
                }
            }
            shown += "```\n";
        }
    }
    assert_eq!(examples.keys().next(), None, "no code has this name");
    expect_test::expect_file!["../../../docs/diagnostics.md"].assert_eq(&(tables + &shown));
}

#[test]
fn no_two_codes_share_a_name() {
    let mut names = BTreeSet::new();
    assert_eq!(selector::codes().map(|code| code.name).find(|name| !names.insert(*name)), None);
}
