//! What only some backend rejects. Each verdict is that of llvm-tblgen on the same text.

use evaluate::fixture;
use expect_test::{Expect, expect};
use machine::Target;
use machine::backends::Build;

use crate::check_backends;

#[track_caller]
fn check(backend: &str, text: &str, expected: Expect) {
    let (world, set) = super::build(text);
    let target = Target::new(&world).expect("the program has a target");
    let findings = check_backends(&world, &target, &set, &Build::of([backend]));
    expected.assert_eq(&fixture::render(&world, &machine::place_all(&world, findings.iter())));
}

const TWINS: &str = "\
def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>;
def : Pat<(sub i32:$a, i32:$b), (ADD $a, $b)>;";

#[test]
fn fast_isel_needs_distinct_patterns() {
    check(
        "-gen-fast-isel",
        TWINS,
        expect![[r#"
        case.td:2:11 `(sub i32:$a, i32:$b)` error[fast-isel-clash]: FastISel cannot tell this pattern from another with the same node, types and predicates
          case.td:1:11 `(sub GPR:$a, GPR:$b)` note: the other pattern is here
    "#]],
    );
    check("-gen-dag-isel", TWINS, expect![""]);
}

#[test]
fn fast_isel_skips_what_is_not_simple() {
    check(
        "-gen-fast-isel",
        "def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>;
         def : Pat<(sub GPR:$a, GPR:$b), (ADD $b, $a)>;
         def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, (NEG $b))>;
         def : Pat<(sub GPR:$a, imm:$b), (ADDI $a, imm:$b)>;
         def : Pat<(sub GPR:$a, small:$b), (ADDI $a, imm:$b)>;
         def : Pat<(sub GPR:$a, imm:$b), (ADDI $a, (negate imm:$b))>;
         def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>, Requires<[HasFast]>;",
        expect![""],
    );
}

#[test]
fn fast_isel_tries_the_later_of_two_equals_first() {
    check(
        "-gen-fast-isel",
        "def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>, Requires<[HasFast]>;
def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>;",
        expect![[r#"
            case.td:1:11 `(sub GPR:$a, GPR:$b)` error[fast-isel-clash]: FastISel would never try this pattern, since it first tries another with the same node and types, and without predicates; raise `AddedComplexity`
              case.td:2:11 `(sub GPR:$a, GPR:$b)` note: the other pattern is here
        "#]],
    );
}

#[test]
fn a_predicate_gets_one_class_of_node() {
    let fragment = "def either : PatFrags<(ops), [(undef), (i32 imm)], [{ return true; }]>;";
    check("-gen-dag-isel", fragment, expect![""]);
    check(
        "-gen-dag-isel",
        &format!("{fragment}\ndef : Pat<(sub GPR:$a, (either)), (NEG $a)>;"),
        expect![[r#"
            case.td:1:40 `(i32 imm)` error[bad-fragment]: the predicate gets one class of node, but this is a `ConstantSDNode` and the first is a `SDNode`
        "#]],
    );
}

#[test]
fn a_constant_is_no_access() {
    check(
        "-gen-dag-isel",
        "def tiny : ImmLeaf<i32, [{ return Imm < 4; }]> { let MemoryVT = i8; }
def : Pat<(sub GPR:$a, tiny:$b), (ADDI $a, imm:$b)>;",
        expect![[r#"
            case.td:1:65 `i8` error[bad-fragment]: a constant is no memory access, so it cannot have `MemoryVT`
        "#]],
    );
}

#[test]
fn global_isel_tells_instructions_from_operands() {
    const EQUIVALENTS: &str = r#"
class GINodeEquiv<SDNode original> { SDNode Node = original; }
class GISDNodeXFormEquiv<SDNodeXForm original> { SDNodeXForm SelDAGEquivalent = original; }
def late : SDNodeXForm<timm, [{ return N; }]>;
def : GINodeEquiv<sub>; def : GINodeEquiv<imm>;
def : GISDNodeXFormEquiv<negate>; def : GISDNodeXFormEquiv<late>;"#;
    let sound = "def : Pat<(sub GPR:$a, imm:$b), (ADDI $a, (late imm:$b))>;
        def : Pat<(sub GPR:$a, timm:$b), (ADDI $a, (late timm:$b))>;
        def : Pat<(i32 imm:$b), (ADDI R0, (negate imm:$b))>;
        // `xor` has no equivalent, so this is skipped.
        def : Pat<(xor GPR:$a, timm:$b), (ADDI GPR:$a, imm:$b)>;";
    check("-gen-global-isel", &format!("{EQUIVALENTS}\n{sound}"), expect![""]);
    let broken = "\
def : Pat<(sub GPR:$a, timm:$b), (ADDI GPR:$a, imm:$b)>;
def : Pat<(sub GPR:$a, timm:$b), (ADDI GPR:$a, (negate timm:$b))>;
def : Pat<(sub GPR:$a, 3), (ADDI GPR:$a, (late (i32 3)))>;
def : Pat<(i32 imm:$b), (ADDI R0, timm:$b)>;";
    check(
        "-gen-global-isel",
        &format!("{EQUIVALENTS}\n{broken}"),
        expect![[r#"
            case.td:7:48 `imm:$b` error[global-isel-operand]: GlobalISel needs this to be an `imm` in the source too; write it the same on both sides
            case.td:8:48 `(negate timm:$b)` error[global-isel-operand]: GlobalISel needs an `imm` in the source for this transform; for a `timm`, declare it as `SDNodeXForm<timm, ...>`
            case.td:9:42 `(late (i32 3))` error[global-isel-operand]: GlobalISel needs a `$name` of the source as the operand of a transform of `timm`
            case.td:10:35 `timm:$b` error[global-isel-operand]: this names the root of the source, which GlobalISel has only as an instruction; write `imm`, or a transform of `imm`
        "#]],
    );
}
