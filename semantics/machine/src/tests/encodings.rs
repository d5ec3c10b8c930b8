use expect_test::expect;

use super::{check, model};

/// On one line, so that the lines of a test keep their numbers.
const FORMATS: &str = "\
class Byte<bits<8> value> : Op<(outs), (ins)> { let Size = 1; field bits<8> Inst = value; } \
class Format<bits<2> opcode, dag inputs> : Op<(outs GPR:$rd), inputs> { let Size = 1; \
bits<3> rd; bits<3> rs; field bits<8> Inst = { opcode, rs{0}, rs{2...1}, rd }; } \
def ascend; def descend; def operand; def slice;";

fn encoding(text: &str) -> String {
    let (world, target) = model(&format!("{FORMATS} {text}"));
    let instruction = target.instructions().get(world.def("A").unwrap().id()).unwrap();
    target.encodings(&world, instruction).simple().unwrap().to_string()
}

#[test]
fn bits_are_fixed_free_or_fields() {
    assert_eq!(encoding("def A : Format<2, (ins GPR:$rs)>;"), "10 rs{0} rs{2...1} rd{2...0}");
    assert_eq!(encoding("def A : Byte<{1, 0, ?, ?, 0, 0, 0, 1}>;"), "10 ?? 0001");
}

#[test]
fn a_dag_gives_a_variable_length_encoding() {
    let text = r#"def A : Op<(outs GPR:$d), (ins i32imm:$k)> {
      dag Inst = (ascend (descend 0b01, (operand "$d", 3)), (slice "$k", 15, 8));
    }"#;
    assert_eq!(encoding(text), "k{15...8} 01 d{2...0}");
}

#[test]
fn malformed_dags() {
    let text = r#"
def A : Op<(outs), (ins)> { dag Inst = (ascend 0b1, (operand "$d")); }
def B : Op<(outs), (ins)> { dag Inst = (ascend 5); }
def C : Op<(outs GPR:$d), (ins)> { dag Inst = (ascend 0b1, (operand "$x", 3)); }
"#;
    check(
        &format!("{FORMATS}{text}"),
        expect![[r#"
            main.td:2:53 `(operand "$d")` error[bad-encoding]: `operand` takes an operand's name and a number of bits
            main.td:3:48 `5` error[bad-encoding]: expected bits, such as `0b01`, or a dag
            main.td:4:69 `"$x"` error[unfilled-encoding-field]: `C` has no operand `$x`; it has `$d`
        "#]],
    );
}

#[test]
fn a_field_needs_an_operand() {
    let text = r#"
def A : Format<0, (ins GPR:$src)>;
def B : Format<1, (ins)>;
def C : Format<2, (ins GPR:$rs)> { bit wide; let Inst{7} = wide; }
def D : Format<3, (ins GPR:$rs)> { string DisableEncoding = "$rs"; }
let isPseudo = true in def E : Format<3, (ins)>;
"#;
    check(
        &format!("{FORMATS}{text}"),
        expect![[r#"
        main.td:2:28 `$src` error[unfilled-encoding-field]: `A` has no operand `$rs` to fill the field `rs` in `Inst{5, 4...3}`, and its `$src` fills no field
          main.td:1:220 `rs` note: the field is declared here
        main.td:3:5 `B` error[unfilled-encoding-field]: `B` has no operand `$rs` to fill the field `rs` in `Inst{5, 4...3}`
          main.td:1:220 `rs` note: the field is declared here
        main.td:4:40 `wide` error[unfilled-encoding-field]: `C` has no operand `$wide` to fill the field `wide` in `Inst{7}`
        main.td:5:61 `"$rs"` error[bad-encoding]: `$rs` is disabled here, but `Inst` uses it in `Inst{5, 4...3}`
    "#]],
    );
}

#[test]
fn old_targets_fill_fields_by_position() {
    let library = super::LIBRARY.replace(
        "class InstrInfo {",
        "class InstrInfo { bit decodePositionallyEncodedOperands = 0;",
    );
    let program = super::program(&format!("{FORMATS} def A : Format<0, (ins GPR:$src)>;"));
    let (world, target) = super::read(&program.replace(super::LIBRARY, &library));
    assert_eq!(super::diagnostics(&world, &target), "");
}

#[test]
fn a_target_with_only_a_decoder_gets_one_warning() {
    let text = r#"
foreach i = 0...5 in let DecoderNamespace = "N" # i in def A#i : Format<0, (ins)>;
"#;
    check(
        &format!("{FORMATS}{text}"),
        expect![[r#"
            main.td:2:60 `A#i` warning[unfilled-encoding-field]: `A0` has no operand `$rs` to fill the field `rs` in `Inst{5, 4...3}` (this and 5 more are errors if the build runs `-gen-emitter`)
              main.td:1:220 `rs` note: the field is declared here
        "#]],
    );
}

#[test]
fn conflicts_show_the_bits() {
    let text = "
def ADD : Format<1, (ins GPR:$rs)>;
def SUB : Format<1, (ins GPR:$rs)>;
def Left : Byte<{1, 1, 0, ?, ?, ?, ?, ?}>;
def Right : Byte<{1, 1, ?, 1, ?, ?, ?, ?}>;
";
    check(
        &format!("{FORMATS}{text}"),
        expect![[r#"
            main.td:5:5 `Right` error[encoding-conflict]: the decoder cannot tell `Right` from `Left`: no run of fixed bits divides them
              Left   110.....
              Right  11.1....
              main.td:4:5 `Left` note: the encoding of `Left`
            main.td:3:5 `SUB` error[encoding-conflict]: the decoder cannot tell `SUB` from `ADD`: they have the same fixed bits
              ADD  01......
              SUB  01......
              main.td:2:5 `ADD` note: the encoding of `ADD`
        "#]],
    );
}

#[test]
fn what_the_decoder_can_tell_apart() {
    model(&format!(
        r#"{FORMATS}
        def General : Format<1, (ins GPR:$rs)>;
        def Special : Byte<0b01000000>;
        let DecoderNamespace = "Other" in def Elsewhere : Format<1, (ins GPR:$rs)>;
        let isCodeGenOnly = true in def Twin : Format<1, (ins GPR:$rs)>;
        let Size = 2 in def Longer : Format<1, (ins GPR:$rs)>;"#
    ));
}

#[test]
fn soft_bits_tell_nothing_apart() {
    let text = "
def A : Byte<0b00000000> { field bits<8> SoftFail = 1; }
def B : Byte<0b00000001> { field bits<8> SoftFail = 1; }
";
    check(
        &format!("{FORMATS}{text}"),
        expect![[r#"
            main.td:3:53 `1` error[encoding-conflict]: the decoder cannot tell `B` from `A`: they differ only in `SoftFail` bits
              A  0000000.
              B  0000000.
              main.td:2:5 `A` note: the encoding of `A`
        "#]],
    );
}

#[test]
fn each_mode_has_its_own_decoder() {
    let text = r#"
def M1 : HwMode<"", []>; def M2 : HwMode<"", []>;
class Code<int value> { int Size = 1; bits<8> Inst = value; }
class Table<list<Code> codes> : HwModeSelect<[M1, M2]> { list<Code> Objects = codes; }
def One : Code<1>; def Two : Code<2>; def Three : Code<3>;
def A : Op<(outs), (ins)> { Table EncodingInfos = Table<[One, Two]>; }
def B : Op<(outs), (ins)> { Table EncodingInfos = Table<[Two, Three]>; }
def C : Byte<3>;
"#;
    check(
        &format!("{FORMATS}{text}"),
        expect![[r#"
            main.td:8:5 `C` error[encoding-conflict]: the decoder cannot tell `C` from `B`: they have the same fixed bits
              B  00000011
              C  00000011
              main.td:5:43 `Three` note: the encoding of `B`
        "#]],
    );
}
