use std::fs;
use std::path::{Path, PathBuf};

use expect_test::{Expect, expect};

use super::files::{Files, canonical};
use super::{Context, Project, Recipe};

struct Tree {
    _folder: tempfile::TempDir,
    top: PathBuf,
}

impl Tree {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = canonical(folder.path()).join("a tree é");
        for (name, text) in files.iter().chain(&[(".git/HEAD", "")]) {
            fs::create_dir_all(top.join(name).parent().unwrap()).unwrap();
            fs::write(top.join(name), text).unwrap();
        }
        Self { _folder: folder, top }
    }

    fn ask<T>(&self, file: &str, question: impl FnOnce(&mut Project<'_>) -> T) -> T {
        let context = Context { workspace_folders: vec![self.top.clone()], ..Context::default() };
        question(&mut Project::around(
            &canonical(&self.top.join(file)),
            &Files::default(),
            &context,
        ))
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.top).unwrap().to_str().unwrap().replace('\\', "/")
    }

    /// The best root of `file`, as the flags that llvm-tblgen would need.
    fn root(&self, file: &str) -> String {
        let Recipe { path, settings } = self.ask(file, |project| project.roots().remove(0));
        let mut words = vec![self.name(&path)];
        words.extend(settings.include_folders.iter().map(|it| format!("-I{}", self.name(it))));
        words.extend(settings.macros.iter().map(|name| format!("-D{name}")));
        words.extend(settings.llvm_version.map(|version| format!("({version})")));
        words.extend(settings.subtarget);
        words.join(" ")
    }
}

const TARGET: &str = "include \"llvm/Target/Target.td\"\n";

fn checkout() -> Tree {
    let big = format!(
        "{TARGET}include \"Common.td\"\ninclude \"Sub/Banks.td\"\ninclude \"llvm/Target/Extra.td\""
    );
    Tree::new(&[
        ("cmake/Modules/LLVMVersion.cmake", "if(X)\n  set(LLVM_VERSION_MAJOR 19)\nendif()\n"),
        ("llvm/include/llvm/Target/Target.td", "include \"llvm/Target/Nodes.td\""),
        ("llvm/include/llvm/Target/Nodes.td", ""),
        ("llvm/include/llvm/Target/Extra.td", ""),
        ("llvm/lib/Target/Big/Big.td", &big),
        ("llvm/lib/Target/Big/Aged.td", &format!("{TARGET}include \"Common.td\"")),
        ("llvm/lib/Target/Big/Common.td", ""),
        ("llvm/lib/Target/Big/Sub/Banks.td", ""),
        ("llvm/lib/Target/Big/Stray.td", ""),
        ("llvm/test/TableGen/case.td", TARGET),
        ("mlir/include/mlir/IR/Base.td", "include \"llvm/Target/Nodes.td\""),
        ("mlir/include/mlir/Dialect/D/Ops.td", "include \"mlir/Dialect/D/Dialect.td\""),
        ("mlir/include/mlir/Dialect/D/Dialect.td", "include \"mlir/IR/Base.td\""),
    ])
}

#[test]
fn an_included_file_belongs_to_its_target() {
    let tree = checkout();
    let big = "llvm/lib/Target/Big/Big.td -Illvm/lib/Target/Big -Illvm/include (19)";
    for file in ["Big.td", "Common.td", "Sub/Banks.td"] {
        assert_eq!(tree.root(&format!("llvm/lib/Target/Big/{file}")), big);
    }
    assert!(tree.root("llvm/lib/Target/Big/Stray.td").contains("Stray.td"));
}

#[test]
fn a_header_loads_a_target_only_if_it_needs_one() {
    let tree = checkout();
    let root = |name: &str| tree.root(&format!("llvm/include/llvm/Target/{name}"));
    assert!(root("Target.td").starts_with("llvm/include/llvm/Target/Target.td"));
    assert!(root("Nodes.td").starts_with("llvm/include/llvm/Target/Target.td"));
    assert!(root("Extra.td").starts_with("llvm/lib/Target/Big/Big.td"));
}

#[test]
fn every_root_of_a_header_can_be_chosen() {
    let tree = checkout();
    let roots = tree.ask("llvm/include/llvm/Target/Target.td", |project| project.all_roots());
    let names: Vec<_> = roots.iter().map(|root| root.file_name().unwrap()).collect();
    assert_eq!(names, ["Target.td", "Aged.td", "Big.td"]);
}

#[test]
fn a_dialect_finds_the_headers_of_sibling_projects() {
    assert_eq!(
        checkout().root("mlir/include/mlir/Dialect/D/Dialect.td"),
        "mlir/include/mlir/Dialect/D/Ops.td -Imlir/include/mlir/Dialect/D -Imlir/include -Illvm/include (19)"
    );
}

#[test]
fn a_cycle_makes_the_file_its_own_root() {
    let tree = Tree::new(&[("s/a.td", "include \"b.td\""), ("s/b.td", "include \"a.td\"")]);
    assert_eq!(tree.root("s/b.td"), "s/b.td -Is");
}

#[test]
fn the_build_supplies_include_folders() {
    let entry =
        "--- !FileInfo:\n  filepath: \"../src/Main.td\"\n  includes: \"../far/sdk;../parts\"\n";
    let tree = Tree::new(&[
        ("build-debug/tablegen_compile_commands.yml", &entry.repeat(2)),
        ("src/Main.td", "include \"Sdk.td\"\ninclude \"Part.td\""),
        ("parts/Part.td", ""),
        ("far/sdk/Sdk.td", ""),
    ]);
    assert_eq!(tree.root("parts/Part.td"), "src/Main.td -Ifar/sdk -Iparts -Isrc");
}

#[test]
fn a_roots_own_settings_come_before_the_common_ones() {
    let manifest = r#"
        include-folders = ["sdk"]
        macros = ["ALL"]
        llvm-version = 17
        subtarget = "-mcpu=all"

        [[root]]
        file = "src/Zed.td"
        macros = ["OWN"]
        subtarget = "-mcpu=own"
    "#;
    let tree = Tree::new(&[
        ("tdls.toml", manifest),
        ("sdk/Sdk.td", ""),
        ("src/Abe.td", "include \"Sdk.td\""),
        ("src/Zed.td", "include \"Sdk.td\""),
    ]);
    assert_eq!(tree.root("sdk/Sdk.td"), "src/Zed.td -Isdk -Isrc -DOWN -DALL (17) -mcpu=own");
    assert_eq!(tree.root("src/Abe.td"), "src/Abe.td -Isdk -Isrc -DALL (17) -mcpu=all");
}

#[cfg(unix)]
#[test]
fn a_link_is_the_file_that_it_names() {
    let tree = Tree::new(&[("s/Main.td", "include \"Link.td\""), ("s/Real.td", "")]);
    std::os::unix::fs::symlink("Real.td", tree.top.join("s/Link.td")).unwrap();
    std::os::unix::fs::symlink("s", tree.top.join("t")).unwrap();
    assert_eq!(tree.root("t/Real.td"), "s/Main.td -Is");
    assert_eq!(canonical(&tree.top.join("t/../t/New.td")), tree.top.join("s/New.td"));
}

fn check_problems(file: &str, text: &str, expected: &Expect) {
    let tree = Tree::new(&[(file, text), ("a.td", "")]);
    let problems = tree.ask("a.td", |project| project.problems.clone());
    let line = |offset: usize| text[..offset].matches('\n').count() + 1;
    let lines = problems.iter().map(|it| format!("{}: {}\n", line(it.range.start), it.message));
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn each_bad_setting_names_its_key_and_line() {
    let manifest = r#"include-folder = ["x"]
macros = ["A=1", 2]
llvm-version = "new"
subtarget = "generic"
colour = true
[diagnostics]
no-such-thing = "loud"
[[root]]
include-folders = "x"
[[root]]
file = "b.td"
"#;
    check_problems(
        "tdls.toml",
        manifest,
        &expect![[r#"
            1: unknown key `include-folder`; did you mean `include-folders`?
            2: `macros`: `A=1` is not a macro name; TableGen's macros have no values
            2: `macros`: expected a string
            3: `llvm-version`: expected a major version of LLVM, 14 or later
            4: `subtarget`: expected an option such as `-mtriple=TRIPLE`, `-mcpu=NAME` or `-mattr=+FEATURE`, found `generic`
            5: unknown key `colour`; the keys here are include-folders, macros, llvm-version, subtarget, backends, diagnostics, samples, recording, llc, root, compile-commands
            7: `diagnostics`: no diagnostic has the code `no-such-thing`
            7: `no-such-thing`: expected "off", "warning" or "error"
            8: `root` needs a `file`
            9: `include-folders`: expected a list of folders
            11: `file`: there is no file `b.td`
        "#]],
    );
}

#[test]
fn broken_configuration_files_are_reported_once() {
    check_problems(
        "tdls.toml",
        "macros = []\nsubtarget = \"x\n",
        &expect![[r#"
        2: invalid basic string, expected `"`
    "#]],
    );
    check_problems(
        "tablegen_compile_commands.yml",
        "---\nfilepath: \"é\n",
        &expect![[r#"
        2: while scanning a quoted scalar, found unexpected end of stream
    "#]],
    );
}

#[test]
fn the_setting_comes_before_the_build_file() {
    let build = |manifest: &str| {
        let tree = Tree::new(&[
            ("A.td", ""),
            ("CMakeLists.txt", "set(LLVM_TARGET_DEFINITIONS A.td)\ntablegen(LLVM a -gen-emitter)"),
            ("tdls.toml", manifest),
        ]);
        tree.ask("A.td", |project| {
            let problems: Vec<_> = project.problems.iter().map(|it| it.message.clone()).collect();
            (project.roots().remove(0).settings.build, problems.concat())
        })
    };
    let of = |calls: &[&str]| super::settings::Build::of(calls.iter().copied());
    assert_eq!(build(""), (of(&["-gen-emitter"]), String::new()));
    assert_eq!(build("backends = ['-gen-own -x=1']"), (of(&["-gen-own -x=1"]), String::new()));
    assert!(build("backends = ['-gen-emiter']").1.ends_with("did you mean `-gen-emitter`?"));
}
