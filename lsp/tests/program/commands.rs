//! The command line.

use std::io::Read;
use std::process::{Command, Stdio};

use expect_test::expect;

use crate::tree::Tree;

pub fn command(tree: &Tree, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdls"));
    command.args(arguments.split_whitespace()).current_dir(&tree.top);
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

/// The exit status, standard output and standard error.
pub fn run(tree: &Tree, arguments: &str) -> (i32, String, String) {
    let output = command(tree, arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_example_is_clean_from_any_of_its_files() {
    let tree = Tree::example();
    for file in ["Toy.td", "include/llvm/Target/Target.td"] {
        assert_eq!(run(&tree, &format!("check {file}")), (0, String::new(), String::new()));
    }
}

#[test]
fn diagnostics_start_with_their_place() {
    let tree = Tree::new(&[("a.td", "class Shape;\ndef A;\n\tdef A;\n/* é */ def B : Shap;\n")]);
    let (status, output, errors) = run(&tree, "check a.td");
    assert_eq!((status, &*output), (1, ""));
    expect![[r#"
        a.td:3:6: error: `A` is already defined [duplicate-definition]
        3 |     def A;
          |         ^
        a.td:2:5: note: the first definition is here
        2 | def A;
          |     ^
        a.td:4:17: error: unknown class `Shap`; did you mean `Shape`? [unknown-class]
        4 | /* é */ def B : Shap;
          |                 ^^^^ Change to `Shape`
    "#]]
    .assert_eq(&errors);
}

#[test]
fn colour_follows_the_environment() {
    let tree = Tree::new(&[("a.td", "def A : B;")]);
    let is_coloured = |variables: &[&str]| {
        let output =
            command(&tree, "check a.td").envs(variables.iter().map(|name| (name, "1"))).output();
        output.unwrap().stderr.contains(&0x1b)
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!is_coloured(&[]));
}

#[test]
fn a_code_can_be_turned_off_or_made_an_error() {
    let tree = Tree::new(&[("a.td", "class C<int unused>;\n")]);
    let (status, _, errors) = run(&tree, "check a.td");
    assert!(status == 0 && errors.contains(": warning: "), "{errors}");
    let code = errors.split(['[', ']']).nth(1).unwrap();
    assert_eq!(run(&tree, &format!("check a.td --deny {code}")).0, 1);
    assert_eq!(run(&tree, &format!("check a.td --allow {code}")).2, "");
    tree.write("tdls.toml", &format!("diagnostics.{code} = \"off\""));
    assert_eq!(run(&tree, "check a.td").2, "");
}

#[test]
fn flags_come_in_any_order_and_with_or_without_a_space() {
    let tree = Tree::new(&[
        ("a.td", "include \"b.td\""),
        ("far/off/b.td", "#ifdef X\ndef A;\n#endif\ndef B;"),
    ]);
    for arguments in ["a.td -I far/off -D X --count", "-DX -Ifar/off --count a.td"] {
        assert_eq!(
            run(&tree, &format!("records {arguments}")),
            (0, "2\n".to_owned(), String::new())
        );
    }
}

#[test]
fn with_include_folders_the_file_is_the_root() {
    let tree =
        Tree::new(&[("t/Main.td", "class C;\ninclude \"Part.td\""), ("t/Part.td", "def A : C;")]);
    assert_eq!(run(&tree, "check t/Part.td").0, 0);
    assert_eq!(run(&tree, "check t/Part.td -I t").0, 1);
    // As in llvm-tblgen, the including file's folder is not searched.
    assert_eq!(run(&tree, "check t/Main.td -I .").0, 1);
}

#[test]
fn an_installed_llvm_supplies_headers_and_its_version() {
    let program = format!("sdk/bin/llvm-config{}", std::env::consts::EXE_SUFFIX);
    let tree = Tree::new(&[
        (&program, ""),
        ("sdk/include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 16\n"),
        ("sdk/include/llvm/Only/Here.td", "class Here;"),
        (
            "backend/a.td",
            "include \"llvm/Only/Here.td\"\ndef A : Here { string s = !toupper(\"a\"); }",
        ),
    ]);
    let output = command(&tree, "check backend/a.td")
        .env("PATH", tree.top.join("sdk/bin"))
        .output()
        .unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(
        errors.matches("error:").count() == 1 && errors.contains("[unsupported-in-version]"),
        "{errors}"
    );
}

#[test]
fn subtarget_flags_may_be_written_as_for_llc() {
    let tree = Tree::example();
    let mut command = command(&tree, "select Toy.td --brief -mcpu=toy1 -mattr=+mac");
    let output = command.args(["--dag", "(add (mul i32:$a, i32:$b), i32:$c)"]).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("MAC"));
}

#[test]
fn a_wrong_call_exits_with_two() {
    let tree = Tree::new(&[("a.td", "")]);
    for arguments in [
        "check",
        "check b.td",
        "check .",
        "check a.td -A nothing",
        "check a.td -D A=1",
        "chek a.td",
        "fmt b.td",
    ] {
        let (status, _, errors) = run(&tree, arguments);
        assert!(status == 2 && errors.starts_with("error: "), "{arguments}: {errors}");
    }
}

#[test]
fn a_bad_setting_stops_the_command() {
    let tree = Tree::new(&[("a.td", ""), ("tdls.toml", "\nllvm-version = 3\n")]);
    let (status, _, errors) = run(&tree, "check a.td");
    assert!(
        status == 1 && errors.starts_with("tdls.toml:2:16: error: `llvm-version`: "),
        "{errors}"
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let tree = Tree::new(&[("a.td", "foreach i = 0...20000 in def A#i { int Field = i; }")]);
    let mut child = command(&tree, "records a.td")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
fn version_and_completions() {
    let tree = Tree::new(&[]);
    assert_eq!(run(&tree, "--version").1, format!("tdls {}\n", env!("CARGO_PKG_VERSION")));
    assert!(run(&tree, "completions bash").1.contains("--llvm-version"));
}

#[test]
fn fmt_checks_then_writes_and_spares_broken_files() {
    let tree = Tree::new(&[("a.td", "def A;\ndef  B:C;\n"), ("broken.td", "def  A {\n")]);
    let (status, _, errors) = run(&tree, "fmt --check a.td");
    assert!(status == 1 && errors.starts_with("a.td:2:4: error: "), "{errors}");
    assert_eq!(tree.read("a.td"), "def A;\ndef  B:C;\n");

    assert_eq!(run(&tree, "fmt broken.td a.td").0, 1);
    assert_eq!(
        (&*tree.read("a.td"), &*tree.read("broken.td")),
        ("def A;\ndef B : C;\n", "def  A {\n")
    );
    assert_eq!(run(&tree, "fmt --check a.td").0, 0);
}

#[cfg(unix)]
#[test]
fn fmt_keeps_links_permissions_and_latin_1() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let tree = Tree::new(&[]);
    let (file, link) = (tree.top.join("a.td"), tree.top.join("link.td"));
    std::fs::write(&file, b"def  A; // caf\xe9\n").unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("a.td", &link).unwrap();
    assert_eq!(run(&tree, "fmt link.td").0, 0);
    assert_eq!(std::fs::read(&file).unwrap(), b"def A; // caf\xe9\n");
    assert!(link.is_symlink() && file.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
}
