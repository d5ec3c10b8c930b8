//! The everyday questions about a target, on the command line and on hover.

use serde_json::{Value, json};

use crate::client::{Client, full_capabilities};
use crate::lit::{assert_fails, assert_has, column, json, output};
use crate::selection::json_lines;
use crate::tree::Tree;

/// What the example's library lacks, with the fields that LLVM's backends read.
const CLASSES: &str = r#"
class CCAction;
class CallingConv<list<CCAction> rules> { list<CCAction> Actions = rules; bit Custom = 0; }
class CCIfType<list<ValueType> types, CCAction inner> : CCAction {
  list<ValueType> VTs = types;
  CCAction SubAction = inner;
}
class CCIf<string test, CCAction inner> : CCAction { string Predicate = test; CCAction SubAction = inner; }
class CCAssignToReg<list<Register> all> : CCAction { list<Register> RegList = all; }
class CCAssignToRegWithShadow<list<Register> all, list<Register> shadows> : CCAction {
  list<Register> RegList = all;
  list<Register> ShadowRegList = shadows;
}
class CCAssignToStack<int size, int alignment> : CCAction { int Size = size; int Align = alignment; }
class CCPromoteToType<ValueType type> : CCAction { ValueType DestTy = type; }
class CCDelegateTo<CallingConv other> : CCAction { CallingConv CC = other; }
class CCCustom<string name> : CCAction { string FuncName = name; }

class GINodeEquiv<Instruction generic, SDNode node> { Instruction I = generic; SDNode Node = node; }
def G_ANY : Instruction { let OutOperandList = (outs); let InOperandList = (ins); let isPseudo = 1; }
"#;

const CONVENTIONS: &str = r#"
// Singles fill the gaps that a vector leaves, as in Arm's standard for VFP registers.
def Filling : CallingConv<[
  CCIfType<[f32], CCAssignToReg<[L0, L1, L2, L3, L4, L5, L6, L7]>>,
  CCIfType<[v4i32], CCAssignToReg<[V0, V1]>>,
  CCIfType<[v4i32], CCAssignToStack<16, 16>>,
  CCAssignToStack<4, 4>]>;
// An argument uses up its position in both lists, as in Microsoft's convention for x64.
def Positional : CallingConv<[
  CCIfType<[i8], CCPromoteToType<i32>>,
  CCIfType<[i32], CCAssignToRegWithShadow<[R1, R2], [L0, L1]>>,
  CCIfType<[f32], CCAssignToRegWithShadow<[L0, L1], [R1, R2]>>,
  CCIfType<[i64], CCCustom<"splitPair">>,
  CCDelegateTo<Filling>]>;
def Doubtful : CallingConv<[
  CCIf<"isOdd()", CCIfType<[i8], CCPromoteToType<i32>>>,
  CCIf<"isEven()", CCIfType<[i32], CCAssignToReg<[R1]>>>,
  CCIf<"isOdd()", CCIfType<[f32], CCPromoteToType<i16>>>,
  CCAssignToStack<4, 4>]>;
"#;

fn example() -> Tree {
    let tree = Tree::example();
    tree.append(CLASSES);
    tree.append(CONVENTIONS);
    tree
}

fn places(tree: &Tree, question: &str) -> String {
    let answer = json(tree, &format!("call {question}"));
    let place = |it: &Value| {
        let found = ["register", "stack", "unknown"].into_iter().find_map(|key| it.get(key));
        found.unwrap().to_string().replace('"', "")
    };
    answer["arguments"].as_array().unwrap().iter().map(place).collect::<Vec<_>>().join(" | ")
}

#[test]
fn arguments_go_through_overlap_shadows_promotion_and_delegation() {
    let tree = example();
    assert_eq!(places(&tree, "Filling f32 v4i32 f32 i32 v4i32 i32"), "L0 | V1 | L1 | 0 | 16 | 32");
    assert_eq!(places(&tree, "Positional f32 i8 i32 f32"), "L0 | R2 | 0 | L2");
    let steps = ["i8 => R1", "i8: as i32", "as in Filling", "v4i32 => V1"];
    assert_has(&output(&tree, "call Positional i8 v4i32"), &steps);
}

#[test]
fn a_place_is_unknown_only_if_cpp_can_change_it() {
    let tree = example();
    let lost = "R1 | `splitPair` decides, in C++ | an earlier argument may have taken any place";
    assert_eq!(places(&tree, "Positional i32 i64 i32"), lost);
    assert_eq!(places(&tree, "Doubtful f32 i16"), "0 | 4");
    assert_has(&places(&tree, "Doubtful i32"), &["isEven"]);
    // Only both conditions together lead to the register.
    assert!(json(&tree, "call Doubtful i8")["arguments"][0]["unknown"].is_string());
}

#[test]
fn a_word_gives_its_instruction_and_fields() {
    let tree = Tree::example();
    // The opcode, `rd`, `ra` and `rb` of `FormatR`, from the top.
    let found = json(&tree, "decode 0x06123000")["matches"].take();
    assert_eq!(column(&found, "instruction"), json!(["SUBrr"]));
    assert_eq!(column(&found[0]["fields"], "register"), json!(["R1", "R2", "R3"]));
    assert_has(
        &output(&tree, "decode 64 00 12 10 --endian little"),
        &["ADDri rd=R1 ra=R2 value=100"],
    );
    assert_has(&output(&tree, "decode 10 12 00 64 --endian big"), &["ADDri rd=R1 ra=R2 value=100"]);

    let near = json(&tree, "decode 0x06123001");
    assert_eq!(near["matches"], json!([]));
    assert_eq!(near["nearest"][0]["instruction"], "SUBrr");
    assert_eq!(near["nearest"][0]["wrong_bits"], json!([0]));
}

#[test]
fn bytes_of_unknown_order_are_read_both_ways() {
    let tree = Tree::example();
    std::fs::remove_file(tree.top.join("ToyTargetMachine.cpp")).unwrap();
    assert_has(&output(&tree, "decode 11 00 00 10"), &["=> ADDri", "or, as big-endian, ANDri"]);
}

#[test]
fn only_an_assembler_predicate_keeps_a_word_from_decoding() {
    let tree = Tree::example();
    assert_eq!(
        json(&tree, "decode 0x21123000 --mcpu generic")["matches"][0]["instruction"],
        "MULrr"
    );
    let assembler = "def all_of;\ndef HasMul : Predicate<\"Subtarget->hasMul()\"> {\n  \
                     bit AssemblerMatcherPredicate = 1;\n  dag AssemblerCondDag = (all_of FeatureMul);\n}";
    tree.edit("def HasMul : Predicate<\"Subtarget->hasMul()\">;", assembler);
    let without = json(&tree, "decode 0x21123000 --mcpu generic");
    assert_eq!(without["matches"], json!([]));
    assert_eq!(without["nearest"][0]["needs"], "+mul");
    assert_eq!(json(&tree, "decode 0x21123000 --mcpu toy2")["matches"][0]["instruction"], "MULrr");
}

#[test]
fn records_are_found_by_the_names_that_users_type() {
    let tree = Tree::example();
    let shown = json_lines(&output(&tree, "show toy2 +mul HasMac rotl addi --mcpu toy1 --json"));
    let [processor, feature, predicate, node, mnemonic] = &shown[..] else { panic!("{shown:?}") };
    assert_eq!(processor["facts"]["Features"], json!(["mac", "vector", "mul (by mac)"]));
    assert_eq!(feature["name"], "FeatureMul");
    assert_eq!(feature["facts"]["Implied by"], json!(["mac"]));
    assert_eq!(feature["facts"]["Processors"], json!(["toy1", "toy2"]));
    assert_eq!(feature["facts"]["Enables 1 instruction"], json!(["MULrr"]));
    assert!(predicate["facts"]["Holds"][0].as_str().unwrap().starts_with("no"), "{predicate}");
    assert_eq!(node["facts"]["Custom"], json!(["i32"]));
    assert_eq!(node["facts"]["Its custom lowering names"], json!(["SWAP (toy_swap)"]));
    assert_eq!(mnemonic["name"], "ADDri");
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let tree = example();
    assert_fails(&tree, "show vectr", 1, "did you mean `vector`?");
    assert_fails(&tree, "show HasMac --mcpu toy22", 1, "did you mean `toy2`?");
    assert_fails(&tree, "call Filing i32", 1, "did you mean `Filling`?");
    assert_fails(&tree, "call Filling v4i33", 1, "did you mean `v4i32`?");
    assert_fails(&tree, "decode 0xfoo", 2, "is no word");
}

const EQUIVALENTS: &str = "foreach node = [add, sub, ld, imm] in def : GINodeEquiv<G_ANY, node>;";

#[test]
fn global_isel_says_what_a_pattern_lacks() {
    let tree = example();
    tree.append(EQUIVALENTS);
    let verdict = |name: &str| {
        let found = json(&tree, &format!("patterns {name} --global-isel"))[0].take();
        json!([found["imported"], found["reason"], found["culprit"]])
    };
    assert_eq!(verdict("SUBrr"), json!([true, null, null]));
    assert_eq!(verdict("SWAP"), json!([false, "node", "toy_swap"]));
    assert_eq!(verdict("LW"), json!([false, "complex-pattern", "Address"]));
    assert_has(
        &output(&tree, "patterns --global-isel"),
        &["add a `GINodeEquiv`", "Address, as at"],
    );
    tree.append("def : GINodeEquiv<G_ANY, toy_swap>;");
    assert_eq!(verdict("SWAP"), json!([true, null, null]));
}

#[test]
fn the_hint_on_global_isel_is_off_unless_asked_for() {
    let tree = example();
    tree.append(EQUIVALENTS);
    for (options, is_shown) in
        [(Value::Null, false), (json!({ "inlayHints": { "globalIsel": true } }), true)]
    {
        let mut client = Client::with(&tree, full_capabilities(), options);
        client.open("Toy.td");
        client.settle();
        let hints = client.request("textDocument/inlayHint", client.whole("Toy.td")).to_string();
        assert_eq!(
            hints.contains("GlobalISel skips this: toy_swap has no generic opcode"),
            is_shown
        );
    }
}

#[test]
fn hover_answers_and_follows_the_chosen_subtarget() {
    let tree = example();
    tree.append(EQUIVALENTS);
    let mut client = Client::start(&tree);
    client.open("Toy.td");
    let hover = |client: &mut Client, marked: &str| {
        client.settle();
        let found = client.request("textDocument/hover", client.at("Toy.td", marked));
        found["contents"]["value"].as_str().unwrap().to_owned()
    };
    assert_has(&hover(&mut client, "|def : ProcessorModel<\"toy2\""), &["-mcpu=toy2", "(by mac)"]);
    assert_has(&hover(&mut client, "def |FeatureMac"), &["Implies: [mul]", "`MAC`"]);
    assert_has(
        &hover(&mut client, "def |Positional"),
        &["1. `i8`: as `i32`", "5. as in `Filling`"],
    );
    assert_has(
        &hover(&mut client, "def |toy_swap"),
        &["1 result, 1 operand", "the result is `i32`"],
    );
    assert_has(&hover(&mut client, "|def SWAP"), &["GlobalISel skips this", "GINodeEquiv"]);
    assert_has(&hover(&mut client, "def |HasMul"), &["Holds: no"]);

    let mut params = client.document("Toy.td");
    params["subtarget"] = "+mac".into();
    assert_eq!(client.request("tdls/setSubtarget", params)["subtarget"], "-mattr=+mac");
    assert_has(&hover(&mut client, "def |HasMul"), &["Holds: yes"]);
}

#[test]
fn the_editor_can_ask_for_names_subtargets_and_targets() {
    let tree = Tree::example();
    let mut client = Client::start(&tree);
    client.open("Toy.td");
    client.settle();
    let symbols = client.request("workspace/symbol", json!({ "query": "toy2" }));
    assert_has(&column(&symbols, "name").to_string(), &["toy2"]);

    let mut params = client.document("Toy.td");
    params["name"] = "SUBrr".into();
    let line =
        client.text("Toy.td").lines().position(|line| line.starts_with("def SUBrr")).unwrap();
    let location = client.request("tdls/definitionOfName", params);
    assert_eq!(client.places(&json!([location])), [format!("Toy.td:{line}:4")]);

    let found = client.request("tdls/subtargetAt", client.at("Toy.td", "|=> VMOV"));
    assert_eq!(found, json!({ "subtarget": "-mcpu=generic -mattr=+vector", "isWritten": true }));

    let mut params = client.document("a.ll");
    params["text"] = "target triple = \"toy\"".into();
    let targets = client.request("tdls/targets", params);
    assert_eq!(targets, json!({ "roots": [client.uri("Toy.td")], "sure": true }));
}
