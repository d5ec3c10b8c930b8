//! A fault in a root's setup gets one message with its cure, and the build decides the roots.

use expect_test::expect;
use serde_json::json;

use crate::client::Client;
use crate::commands::run;
use crate::features::{apply, with};
use crate::tree::Tree;

/// The first line of each error.
fn errors(tree: &Tree, arguments: &str) -> String {
    let (status, _, text) = run(tree, &format!("check {arguments}"));
    let lines: String = text.split_inclusive('\n').filter(|it| it.contains(" error: ")).collect();
    assert_eq!(status, i32::from(!lines.is_empty()), "{text}");
    lines
}

const EXTRA: &str = "def SRArr : RegReg<0x70, \"sra\", sra>;\n\
    def : Pat<(rotr GPR:$a, GPR:$b), (ADDrr $a, $b)>;\n";

#[test]
fn a_file_that_no_root_includes_is_offered_to_one() {
    let tree = Tree::example();
    tree.write("parts/Extra.td", EXTRA);
    expect![[r#"
        parts/Extra.td:1:13: error: `RegReg` is unknown because no root includes this file; add `include "parts/Extra.td"` to `Toy.td` [not-included]
    "#]]
    .assert_eq(&errors(&tree, "parts/Extra.td").replace('\\', "/"));

    let mut client = Client::start(&tree);
    client.open("parts/Extra.td");
    client.settle();
    assert_eq!(client.diagnostic_places(), ["parts/Extra.td:0:12"]);
    let params = with(client.whole("parts/Extra.td"), "context", json!({ "diagnostics": [] }));
    let actions = client.request("textDocument/codeAction", params);
    let edits = &actions[0]["edit"]["changes"][client.uri("Toy.td").as_str().unwrap()];
    tree.write("Toy.td", &apply(&tree.read("Toy.td"), edits));
    client.wait_until(|it| it.diagnostics().is_empty());
    assert_eq!(client.root_of("parts/Extra.td"), "Toy.td");
}

#[test]
fn a_stray_file_keeps_the_errors_that_no_root_would_cure() {
    let tree = Tree::example();
    tree.write("Alone.td", "def A : NowhereToBeFound;\n");
    assert!(errors(&tree, "Alone.td").ends_with("[unknown-class]\n"));
    tree.write("Extra.td", &format!("{EXTRA}def B {{ int = 1; }}\n"));
    let found = errors(&tree, "Extra.td");
    let lines: Vec<_> = found.lines().collect();
    assert!(lines.len() == 2 && lines[0].ends_with("[not-included]"), "{found}");
    assert!(lines[1].starts_with("Extra.td:3:"), "{found}");
}

#[test]
fn missing_headers_are_one_error() {
    let text = "include \"llvm/Target/Target.td\"\ninclude \"llvm/TableGen/SearchableTable.td\"\n\
        def R0 : Register<\"r0\">;\ndef Wren : Target;\n";
    expect![[r#"
        Wren.td:1:9: error: cannot find `llvm/Target/Target.td`, nor any other header of `llvm`; install its development package, or name its `include` folder with `-I`, or in the include folders of `tdls.toml` [missing-include]
    "#]]
    .assert_eq(&errors(&Tree::new(&[("Wren.td", text)]), "Wren.td -I ."));
}

#[test]
fn a_generated_include_is_said_to_be_unbuilt() {
    let tree = Tree::new(&[
        ("Wren.td", "include \"Opcodes.td\"\ndef A : Opcode<1>;\ndefvar b = OP_ADD;\n"),
        ("CMakeLists.txt", "add_custom_command(OUTPUT Opcodes.td COMMAND make_opcodes)\n"),
    ]);
    expect![[r#"
        Wren.td:1:9: error: `Opcodes.td` is generated, and is not built yet; build the project, and if the file is still not found, name the build's `include` folder with `-I`, or in the include folders of `tdls.toml` [missing-include]
    "#]]
    .assert_eq(&errors(&tree, "Wren.td"));

    tree.write("CMakeLists.txt", "# Opcodes.td\n");
    let found = errors(&tree, "Wren.td");
    assert!(found.ends_with("[missing-include]\n") && !found.contains("generated"), "{found}");
}

#[test]
fn an_llvm_that_is_too_old_is_one_error_unless_it_works() {
    let tree = Tree::new(&[
        ("CMakeLists.txt", "set(LLVM_VERSION_MAJOR 3)\n"),
        ("include/llvm/Old.td", "class Old { int a = \"\"; int b = \"\"; }\n"),
        ("lib/Wren/Wren.td", "include \"llvm/Old.td\"\nmulticlass M { def #NAME# : Old; }\n"),
    ]);
    expect![[r#"
        lib/Wren/Wren.td:1:9: error: these headers are those of LLVM 3, and tdls can check only LLVM 14 and later; to port the target, name the headers of a newer LLVM with `-I`, or in the include folders of `tdls.toml` [unsupported-in-version]
    "#]]
    .assert_eq(&errors(&tree, "lib/Wren/Wren.td").replace('\\', "/"));

    tree.write("include/llvm/Old.td", "class Old;\n");
    tree.write("lib/Wren/Wren.td", "include \"llvm/Old.td\"\ndef A : Old;\n");
    assert_eq!(errors(&tree, "lib/Wren/Wren.td"), "");
}

#[test]
fn files_for_a_newer_llvm_are_one_error_but_a_few_slips_are_not() {
    let uses = |count| (0..count).map(|it| format!("defvar v{it} = !toupper(\"a\");\n"));
    let tree = Tree::new(&[("tdls.toml", "llvm-version = 16\n")]);
    tree.write("a.td", &uses(3).collect::<String>());
    assert_eq!(errors(&tree, "a.td").lines().count(), 3);
    tree.write("a.td", &uses(30).collect::<String>());
    let found = errors(&tree, "a.td");
    assert!(found.lines().count() == 1 && found.contains("With 30 such errors"), "{found}");
}

#[test]
fn cmake_decides_the_root_of_a_part_and_of_cpp() {
    let cmake = "set(LLVM_TARGET_DEFINITIONS Big.td)\n\
        tablegen(LLVM BigGenInstrInfo.inc -gen-instr-info)\n\
        tablegen(LLVM BigGenRegisterInfo.inc -gen-register-info)\n\
        set(LLVM_TARGET_DEFINITIONS Small.td)\n\
        tablegen(LLVM SmallGenInstrInfo.inc -gen-instr-info)\n";
    let instruction = |name| {
        format!("class Instruction;\ndef {name} : Instruction {{ string Namespace = \"Wren\"; }}\n")
    };
    let tree = Tree::new(&[
        ("Wren/CMakeLists.txt", cmake),
        ("Wren/Big.td", &format!("class Base;\ninclude \"Wren.td\"\n{}", instruction("ADD"))),
        ("Wren/Small.td", &instruction("ADD")),
        ("Wren/Wren.td", "include \"Part.td\"\n"),
        ("Wren/Part.td", "def A : Base;\n"),
        ("Wren/Lowering.cpp", "#include \"SmallGenInstrInfo.inc\"\nint a = Wren::ADD;\n"),
    ]);
    let mut client = Client::start(&tree);
    client.open("Wren/Part.td");
    client.open("Wren/Lowering.cpp");
    client.settle();
    assert_eq!(client.root_of("Wren/Part.td"), "Wren/Big.td");
    let found = client.request("textDocument/definition", client.at("Wren/Lowering.cpp", "|ADD"));
    assert_eq!(client.places(&found), ["Wren/Small.td:1:4"]);
}

#[test]
fn a_target_of_features_alone_is_wrong_only_for_a_build_that_needs_more() {
    let tree = Tree::example();
    tree.write("Bare.td", "include \"llvm/Target/Target.td\"\ndef Bare : Target;\n");
    for (backend, is_accepted) in
        [("subtarget", true), ("register-info", false), ("emitter", false)]
    {
        let call = format!("tablegen(LLVM Bare.inc -gen-{backend})");
        tree.write("CMakeLists.txt", &format!("set(LLVM_TARGET_DEFINITIONS Bare.td)\n{call}\n"));
        assert_eq!(errors(&tree, "Bare.td").is_empty(), is_accepted, "{backend}");
    }
}
