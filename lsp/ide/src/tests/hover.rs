use expect_test::{Expect, expect};

use super::toy;
use crate::analysis::fixture::Fixture;
use crate::hover::hover;

fn check(fixture: &Fixture, expected: Expect) {
    let markdown = hover(&fixture.snapshot, fixture.cursor()).unwrap().markdown;
    // Lines of the example move as it grows.
    let mut parts = markdown.split("Toy.td:");
    let first = parts.next().unwrap().to_owned();
    let rest = parts.map(|part| format!("Toy.td{}", part.trim_start_matches(char::is_numeric)));
    expected.assert_eq(&(first + &rest.collect::<String>() + "\n"));
}

#[test]
fn a_class_with_its_comment() {
    let text = "//===---===//\n// Not this.\n\n/// Holds <b>two</b>\n/// *things*.\n\
                class Pair<int a, /* second */ string b = \"x\"> : Base<a> { int x = a; }\ndef : <|>Pair<1>;";
    check(
        &Fixture::new(&format!("class Base<int n>;\n{text}")),
        expect![[r#"
        ```tablegen
        class Pair<int a, string b = "x"> : Base
        ```

        Holds \<b\>two\</b\>
        \*things\*.
    "#]],
    );
}

#[test]
fn variables_and_template_arguments() {
    check(
        &Fixture::new("defvar n = !add(1, 2); // Three.\ndefvar m = <|>n;"),
        expect![[r#"
        ```tablegen
        defvar n = !add(1, 2)
        ```

        Three.

        - Type: `int`
        - Value: `3`
    "#]],
    );
    check(
        &Fixture::new("foreach s = [\"a\"] in def X#<|>s;"),
        expect![[r#"
        ```tablegen
        foreach s = ["a"]
        ```

        - Type: `string`
    "#]],
    );
    check(
        &Fixture::new("class A<\n  int n, // How many.\n  int m> { int x = <|>n; }"),
        expect![[r#"
            ```tablegen
            int n
            ```

            How many.

            A template argument of `class A`.
        "#]],
    );
}

#[test]
fn a_field_with_who_set_and_overrode_it() {
    let text = r#"
class A {
  // In bytes.
  int Size = 4;
}
class B : A { let Size = 8; }
multiclass M { def _x : B { let Size = 2; } }
let Size = 16 in defm X : M;
defvar v = X_x.<|>Size;
"#;
    check(
        &Fixture::new(text),
        expect![[r#"
            ```tablegen
            // class A
            int Size = 4
            ```

            In bytes.

            In `X_x`: `16`

            1. `int Size = 4` in `class A` ([main.td:3](<file:///fixture/main.td#L3>)), overridden
            2. `let Size = 8` in `class B` ([main.td:5](<file:///fixture/main.td#L5>)), overridden
            3. `let Size = 2` in `def _x` ([main.td:6](<file:///fixture/main.td#L6>)), overridden
            4. `Size = 16` in an enclosing `let` ([main.td:7](<file:///fixture/main.td#L7>))
        "#]],
    );
}

#[test]
fn a_field_of_many_records() {
    let text = "class A<int n> { bits<4> <|>v = n; }\ndef a : A<1>;\nforeach i = 0...2 in def b#i : A<10>;";
    check(
        &Fixture::new(text),
        expect![[r#"
        ```tablegen
        // class A
        bits<4> v = n
        ```

        Final values: `0b1010` (`0xa`) in 3 records, `0b0001` (`0x1`) in `a`
    "#]],
    );
}

#[test]
fn a_register_with_its_parts() {
    check(
        &toy("defvar v = <|>V1;"),
        expect![[r#"
            ```tablegen
            def V1 : ToyReg
            ```

            ```text
            V1 ████████████████████████████████   127-0
            L7 ████████························  127-96 sub_lane3
            L6 ········████████················   95-64 sub_lane2
            L5 ················████████········   63-32 sub_lane1
            L4 ························████████    31-0 sub_lane0
            ```

            - Assembly: `v1`
            - Encoding: 1
            - Classes: `VR`

            Made by `def V#i` ([Toy.td](<file:///fixture/Toy.td#L57>)).
        "#]],
    );
}

#[test]
fn a_register_class() {
    check(
        &toy("defvar v = <|>GPR;"),
        expect![[r#"
        ```tablegen
        def GPR : RegisterClass<"Toy", [i32], 32, (add (sequence "R%u", 1, 15), R0)>
        ```

        - Types: `i32`
        - Size: 32 bits
        - Members: `R1`, `R2`, `R3`, `R4`, `R5`, `R6`, `R7`, `R8`, `R9`, `R10`, `R11`, `R12` and 4 more
    "#]],
    );
}

#[test]
fn a_subregister_index() {
    check(
        &toy("defvar v = <|>sub_hi;"),
        expect![[r#"
        ```tablegen
        def sub_hi : SubRegIndex<32, 32>
        ```

        - Offset: 32 bits
        - Size: 32 bits
        - Lanes: `0x1`
    "#]],
    );
}

#[test]
fn a_value_type() {
    check(
        &toy("defvar v = <|>v4i1;"),
        expect![[r#"
        ```tablegen
        def v4i1 : VTVec<4, i1, 9>
        ```

        - Shape: 4 × i1, 4 bits
        - Classes: `MASK`
    "#]],
    );
}

#[test]
fn an_instruction_with_its_encoding() {
    check(
        &toy("defvar v = <|>MAC;"),
        expect![[r#"
        ```tablegen
        def MAC : FormatR
        ```

        - Assembly: `mac $rd, $ra, $rb`
        - Outputs: `GPR:$rd`
        - Inputs: `GPR:$sum` (tied to `$rd`), `GPR:$ra`, `GPR:$rb`
        - Predicates: `HasMac`
        - Size: 4 bytes

        ```text
         31      24 23 20 19 16 15 12 11           0
        │ 00100010 │ rd  │ ra  │ rb  │ 000000000000 │
        ```
    "#]],
    );
    check(
        &toy("defvar v = <|>LW;"),
        expect![[r#"
        ```tablegen
        def LW : Load<0x30, "lw", load>
        ```

        - Assembly: `lw $rd, $address`
        - Outputs: `GPR:$rd`
        - Inputs: `memory:$address`
        - Flags: `mayLoad` (from its pattern)
        - Size: 4 bytes

        ```text
         31      24 23 20 19 16 15    0
        │ 00110000 │ rd  │ ra  │ value │
        ```
    "#]],
    );
}

#[test]
fn an_anonymous_operand_shows_its_class() {
    let fixture =
        toy("def <|>I : Instruction { let OutOperandList = (outs RegisterOperand<GPR>:$rd);\n\
         let InOperandList = (ins Operand<i32>:$k); }");
    let markdown = hover(&fixture.snapshot, fixture.cursor()).unwrap().markdown;
    assert!(
        markdown.contains("`RegisterOperand<GPR>:$rd`\n- Inputs: `Operand<…>:$k`"),
        "{markdown}"
    );
}

#[test]
fn a_pattern_node_with_its_type() {
    check(
        &toy("def : Pat<(<|>sra GPR:$a, GPR:$b), (SRLrr $a, $b)>;"),
        expect![[r#"
            ```tablegen
            def sra : SDNode<"ISD::SRA", SDTIntShiftOp>
            ```

            - Opcode: `ISD::SRA`
            - Shape: 1 result, 2 operands
            - Types: the result is integer, the result has the type of operand 0, operand 1 is integer

            Type here: `i32`
        "#]],
    );
    check(
        &toy("def : Pat<(sra GPR:$a, GPR:$b), (SRLrr $a, $<|>b)>;"),
        expect![[r#"
        ```tablegen
        GPR:$b
        ```

        Type here: `i32`
    "#]],
    );
}

#[test]
fn a_feature() {
    check(
        &toy("defvar v = <|>FeatureMul;"),
        expect![[r#"
            ```tablegen
            def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Integer multiplication">
            ```

            Integer multiplication

            - Turned on by: `-mattr=+mul`
            - Implied by: [mac](<file:///fixture/Toy.td#L11>)
            - Processors: [toy1](<file:///fixture/Toy.td#L20>), [toy2](<file:///fixture/Toy.td#L21>)
            - Predicates: [HasMul](<file:///fixture/Toy.td#L15>)
            - Enables 1 instruction: `MULrr`
        "#]],
    );
}

#[test]
fn operators_casts_and_numbers() {
    check(
        &Fixture::new("defvar v = !ra<|>nge(2);"),
        expect![[r#"
        ```tablegen
        !range(int start = 0, int end, int step = 1) -> list<int>
        ```

        The integers from the start to just before the end. For a list, its indices. Since LLVM 17.
    "#]],
    );
    check(
        &toy("foreach i = [1, 2] in def { Register r = !<|>cast<Register>(\"M\"#i); }"),
        expect![[r#"
            2 records: `M1`, `M2`
        "#]],
    );
    check(
        &Fixture::new("defvar v = 0x<|>2a;"),
        expect![[r#"
        `42` = `0x2a` = `0b101010`
    "#]],
    );
}
