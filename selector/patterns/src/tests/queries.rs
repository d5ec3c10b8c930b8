//! What the matcher and the editor ask of a pattern set.

use evaluate::World;
use expect_test::expect;
use machine::ModeId;
use names::locate::locate;

use super::build;
use crate::{InferredFlags, PatternId, PatternSet};

fn id(world: &World, name: &str) -> evaluate::RecordId {
    world.def(name).expect("the record is defined").id()
}

fn sources(world: &World, set: &PatternSet, ids: &[PatternId]) -> String {
    ids.iter().map(|&id| format!("{}\n", set.get(id).source().display(world))).collect()
}

#[test]
fn finds_candidates_by_opcode() {
    let (world, set) = build(
        r#"def plus : SDNode<"ISD::ADD", SDTIntBinOp>;
           def sum : ComplexPattern<i32, 2, "selectSum", [add, plus, or]>;
           def : Pat<(plus GPR:$x, GPR:$y), (ADD $x, $y)>;
           def : Pat<(add GPR:$x, small:$k), (ADDI $x, imm:$k)>;
           def : Pat<(i32 sum:$m), (LOAD sum:$m)>;
           def : Pat<(i32 7), (NEG R0)>;"#,
    );
    expect![[r#"
        (i32 sum:$m)
        (i32 (add GPR:$x, imm{small}:$k))
        (i32 (plus GPR:$x, GPR:$y))
    "#]]
    .assert_eq(&sources(&world, &set, set.candidates("ISD::ADD")));
    assert_eq!(sources(&world, &set, set.candidates("ISD::Constant")), "(i32 7)\n");
}

#[test]
fn gives_a_predicate_its_operands_in_every_variant() {
    let (world, set) = build(
        r#"let PredicateCodeUsesOperands = 1 in
           def ordered : PatFrag<(ops node:$a, node:$b), (add node:$a, node:$b), [{ return f(Operands); }]>;
           def wrapped : PatFrag<(ops node:$a, node:$b), (ineg (ordered node:$b, node:$a))>;
           def : Pat<(wrapped GPR:$x, (not GPR:$y)), (ADD $x, $y)>;"#,
    );
    assert_eq!(set.len(), 2);
    for pattern in set.patterns() {
        let call = pattern.source().child(1).unwrap().predicates().next().unwrap();
        let operands: Vec<_> =
            call.operands.iter().map(|node| node.display(&world).to_string()).collect();
        assert_eq!(operands, ["(i32 (xor GPR:$y, -1))", "(i32 GPR:$x)"]);
    }
}

#[test]
fn types_what_is_written() {
    let (world, set) = build(
        "def P : Pat<(i64 (zext (i32 (load address:$m)))),
                 (SUBREG_TO_REG (i64 0), (LOAD address:$m), low)>;",
    );
    let line = |typed: crate::TypedSite| {
        let place = evaluate::fixture::position(&world, locate(&world, &typed.site));
        format!(
            "{place} {}: {}{}\n",
            typed.label,
            typed.types.join(", "),
            if typed.written { " (written)" } else { "" }
        )
    };
    expect![[r#"
        case.td:1:18 zext: i64 (written)
        case.td:1:29 load: i32 (written)
        case.td:1:35 $m: i32
        case.td:2:18 SUBREG_TO_REG: i64
        case.td:2:38 0: i64 (written)
        case.td:2:42 LOAD: i32
        case.td:2:48 $m: i32
        case.td:2:61 low: i32 (written)
    "#]]
    .assert_eq(&set.node_types(&world, id(&world, "P")).into_iter().map(line).collect::<String>());
}

#[test]
fn finds_users_through_fragments() {
    let (world, set) = build(
        "def A : Pat<(not GPR:$x), (NEG $x)>;
         def B : Pat<(xor GPR:$x, GPR:$y), (ADD $x, $y)>;
         def C : Pat<(ineg GPR:$x), (NEG $x)>;",
    );
    assert_eq!(set.users(id(&world, "xor")), [id(&world, "A"), id(&world, "B")]);
    assert_eq!(set.users(id(&world, "NEG")), [id(&world, "A"), id(&world, "C")]);
}

#[test]
fn infers_flags_from_the_first_pattern() {
    let (world, set) = build("def P : Pat<(i32 (load address:$m)), (LOAD address:$m)>;");
    let from = id(&world, "P");
    let flags = InferredFlags { may_load: true, may_store: false, has_side_effects: false, from };
    assert_eq!(set.inferred_flags(id(&world, "LOAD")), Some(flags));
    assert_eq!(set.inferred_flags(id(&world, "ADD")), None);
}

#[test]
fn solves_the_types_of_a_sample() {
    let (world, set) = build("");
    let named = |name| set.target.value_types().named(name).unwrap();
    let mut solver = set.solver(&world, ModeId::DEFAULT);
    let [sum, left, right] = ["the sum", "`$a`", "`$b`"].map(|label| solver.variable(label));
    solver.node(id(&world, "add"), &[sum], &[left, right]);
    // No register class holds this type.
    solver.require(left, named("i16"));
    solver.solve().unwrap();
    assert_eq!(solver.candidates(sum), [named("i16")]);

    solver.require(right, named("f32"));
    assert_eq!(solver.solve().unwrap_err().message, "`$b` is i16, but it must be f32");
}
