//! Code that looks at nodes and makes them.

use expect_test::expect;

use super::{Demo, show};
use crate::dag::{Dag, Extension, Memory, Node, Opcode, Payload, Type, Value};

fn register(dag: &mut Dag, name: &str) -> Value {
    let register = dag.leaf(Opcode::Register, Type::I32, Payload::Virtual(name.into()));
    dag.add(Node::new(Opcode::CopyFromReg, [Type::I32, Type::CHAIN], [Dag::ENTRY.into(), register]))
        .into()
}

fn with_constant(dag: &mut Dag, opcode: &str, left: Value, right: i128) -> Value {
    let right = dag.constant(right, Type::I32);
    dag.add(Node::new(Opcode::named(opcode), [Type::I32], [left, right])).into()
}

fn load(dag: &mut Dag, address: Value) -> Value {
    let memory = Some(Memory { extension: Extension::Sign, ..Memory::plain(Type::named("i8")) });
    let operands = [Dag::ENTRY.into(), address, dag.undef(Type::I32)];
    dag.add(Node { memory, ..Node::new(Opcode::Load, [Type::I32, Type::CHAIN], operands) }).into()
}

fn describe(dag: &Dag, value: Value) -> String {
    let operands: String =
        dag[value].operands.iter().map(|&operand| format!(" {}", describe(dag, operand))).collect();
    match &dag[value].payload {
        _ if dag[value].is(Opcode::CopyFromReg) => "x".to_owned(),
        Payload::None => format!("({}{operands})", dag[value].opcode),
        payload => format!("{}:{payload:?}", dag[value].opcode),
    }
}

#[test]
fn immediates_come_as_their_leaf_asks() {
    let demo = Demo::new(
        "def plain : ImmLeaf<[{ return Imm == -1; }]>;
         def wide : ImmLeaf<[{ return Imm.getZExtValue() == 255; }], 1>;
         def float : ImmLeaf<[{ return Imm.bitcastToAPInt() == 0x3800; }], 0, 1>;",
        "",
    );
    let (interpreter, mut dag) = (demo.interpreter(""), Dag::default());
    let (ones, one) = (dag.constant(255, Type::named("i8")), dag.constant(1, Type::named("i8")));
    let mut half = |value: f64| {
        dag.leaf(Opcode::ConstantFp, Type::named("f16"), Payload::Float(value.to_bits()))
    };
    for (name, good, bad) in
        [("float", half(0.5), half(2.0)), ("plain", ones, one), ("wide", ones, one)]
    {
        let answers = [good, bad].map(|value| {
            interpreter.node_predicate(None, demo.record(name), &mut dag, value, &[]).truth()
        });
        assert_eq!(answers, [Some(true), Some(false)], "{name}");
    }
}

#[test]
fn facts_about_nodes() {
    let facts = [
        "N->getOpcode() == ISD::ADD && Op.getValueType() == MVT::i32 && !N->getFlags().hasNoSignedWrap()",
        "isa<LoadSDNode>(N->getOperand(0)) && !isa<StoreSDNode>(N->getOperand(0)) && N->getConstantOperandVal(1) == 4",
        "cast<LoadSDNode>(N->getOperand(0))->getExtensionType() == ISD::SEXTLOAD",
        "cast<MemSDNode>(Operands[0])->getAlign() == Align(1) && Operands[0]->getMemoryVT().getStoreSize() == 1",
        "Operands[0].hasOneUse() && *Operands[0]->user_begin() == N && Operands[0]->use_begin()->getOperandNo() == 0",
        "CurDAG->MaskedValueIsZero(Operands[0]->getBasePtr(), APInt(32, 7))",
        "CurDAG->computeKnownBits(Operands[0]->getBasePtr()).countMinTrailingZeros() == 3",
        "Operands[0]->use_begin()->getNode() != N && (*Operands[0]->use_begin())->getOpcode() == ISD::ADD",
        "CurDAG->computeKnownBits(N->getOperand(1), 0).isConstant()",
        "CurDAG->ComputeNumSignBits(Operands[0]) == 25 && CurDAG->isBaseWithConstantOffset(Op)",
    ];
    for fact in facts {
        let demo = Demo::new(&format!("def fact : PatFrag<[{{ return {fact}; }}]>;"), "");
        let mut dag = Dag::default();
        let x = register(&mut dag, "x");
        let address = with_constant(&mut dag, "ISD::SHL", x, 3);
        let loaded = load(&mut dag, address);
        let sum = with_constant(&mut dag, "ISD::ADD", loaded, 4);
        dag.set_root(sum.node);
        assert_eq!(
            show(&demo.interpreter("").node_predicate(
                None,
                demo.record("fact"),
                &mut dag,
                sum,
                &[loaded]
            )),
            "yes",
            "{fact}"
        );
    }
}

#[test]
fn the_bits_of_a_target_node_are_not_guessed() {
    let demo = Demo::new(
        "def even : PatFrag<[{ return CurDAG->MaskedValueIsZero(Op, APInt(32, 1)); }]>;",
        "",
    );
    let mut dag = Dag::default();
    let x = register(&mut dag, "x");
    let value = with_constant(&mut dag, "DemoISD::SCALE", x, 2);
    let answer =
        demo.interpreter("").node_predicate(None, demo.record("even"), &mut dag, value, &[]);
    expect!["even, likely no: LLVM may know more about the bits of a node than tdls does"]
        .assert_eq(&show(&answer));
}

#[test]
fn transforms_make_nodes() {
    let demo = Demo::new(
        "def lane0 : SubRegIndex; def lane1 : SubRegIndex; def lane10 : SubRegIndex; def lane2 : SubRegIndex;
         def negated : SDNodeXForm<[{ return CurDAG->getTargetConstant(-N->getZExtValue(), SDLoc(N), MVT::i8); }]>;
         def lane : SDNodeXForm<[{ return CurDAG->getTargetConstant(Demo::lane0 + N->getZExtValue(), SDLoc(N), MVT::i32); }]>;
         def encoded : SDNodeXForm<[{ return getImm(encode(N->getZExtValue())); }]>;",
        "",
    );
    let (interpreter, mut dag) = (demo.interpreter(""), Dag::default());
    let two = dag.constant(2, Type::I32);
    let made = ["negated", "lane", "encoded"].map(|name| {
        match interpreter.transform(demo.record(name), &mut dag, two) {
            Ok(made) => describe(&dag, made),
            Err(undecided) => undecided.to_string(),
        }
    });
    expect![[r#"
        ISD::TargetConstant:Integer(-2)
        ISD::TargetConstant:Record("lane2")
        `getImm` needs the target's C++ files, which were not found"#]]
    .assert_eq(&made.join("\n"));
}

const SELECTOR: &str = "//- demo/DemoISel.cpp
static bool isSmall(SDValue V) {
  auto *C = dyn_cast<ConstantSDNode>(V);
  return C && isInt<8>(C->getSExtValue());
}
class DemoISel : public SelectionDAGISel {
  bool selectAddress(SDValue N, SDValue &Base, SDValue &Offset) {
    if (N.getOpcode() != ISD::ADD)
      return false;
    if (!isSmall(N.getOperand(1)) && !TM.isPositionIndependent())
      return false;
    Base = SDValue(CurDAG->getMachineNode(Demo::MOVE, SDLoc(N), MVT::i32, N.getOperand(0)), 0);
    Offset = CurDAG->getRegister(Demo::ZERO, MVT::i32);
    return true;
  }
  template <int Count> bool selectShift(SDValue N, SDValue &Value) {
    Value = N.getOperand(0);
    return N.getConstantOperandVal(1) == Count;
  }
  bool selectRewritten(SDValue N, SDValue &Value) {
    CurDAG->ReplaceAllUsesWith(N, Value = N.getOperand(0));
    return true;
  }
  virtual bool selectWide(SDValue N) { llvm_unreachable(\"a subclass has it\"); }
  bool IsProfitableToFold(SDValue N, SDNode *U, SDNode *Root) const override {
    return !isSmall(U->getOperand(1));
  }
#include \"DemoGenDAGISel.inc\"
};
class WideISel : public DemoISel {
  bool selectWide(SDValue N) override { return true; }
};
";

const PATTERNS: &str = r#"
def MOVE : Instruction; def ZERO : Register;
def address : ComplexPattern<2, "selectAddress">;
def shift : ComplexPattern<1, "selectShift<4>">;
def rewritten : ComplexPattern<1, "selectRewritten">;
def wide : ComplexPattern<0, "selectWide">;
"#;

#[test]
fn complex_patterns_give_their_outputs_and_the_line_that_decided() {
    let (with_cpp, without) = (Demo::new(PATTERNS, SELECTOR), Demo::new(PATTERNS, ""));
    let questions = [
        (&with_cpp, "", "address", "ISD::ADD", 4),
        (&with_cpp, "", "address", "ISD::SUB", 4),
        (&with_cpp, "", "address", "ISD::ADD", 400),
        (&with_cpp, "isPositionIndependent=true", "address", "ISD::ADD", 400),
        (&with_cpp, "", "shift", "ISD::SHL", 4),
        (&with_cpp, "", "rewritten", "ISD::SHL", 4),
        (&with_cpp, "", "wide", "ISD::SHL", 4),
        (&without, "", "shift", "ISD::SHL", 4),
        (&without, "selectShift=true", "shift", "ISD::SHL", 4),
    ];
    let answers = questions.map(|(demo, settings, pattern, opcode, constant)| {
        let mut dag = Dag::default();
        let x = register(&mut dag, "x");
        let value = with_constant(&mut dag, opcode, x, constant);
        let (answer, outputs) = demo.interpreter(settings).complex_pattern(
            None,
            demo.record(pattern),
            &mut dag,
            value.node,
            None,
            value,
        );
        let outputs: Vec<_> = outputs
            .values
            .into_iter()
            .map(|output| output.map_or("?".to_owned(), |output| describe(&dag, output)))
            .collect();
        format!("{} [{}]", show(&answer), outputs.join(", "))
    });
    expect![[r#"
        yes at DemoISel.cpp:13 [(MOVE x), ISD::Register:Register(Some("ZERO"))]
        no at DemoISel.cpp:8 [?, ?]
        selectAddress, likely no: the relocation model depends on the triple and on options (DemoISel.cpp:9) [?, ?]
        yes at DemoISel.cpp:13 [(MOVE x), ISD::Register:Register(Some("ZERO"))]
        yes at DemoISel.cpp:17 [x]
        yes at DemoISel.cpp:21 [x]
        yes at DemoISel.cpp:30 []
        selectShift: `selectShift` needs the target's C++ files, which were not found [?]
        yes [?]"#]].assert_eq(&answers.join("\n"));
}

#[test]
fn the_target_may_refuse_to_fold_a_load() {
    let answers = [(SELECTOR, 4), (SELECTOR, 400), ("", 4)].map(|(cpp, constant)| {
        let (demo, mut dag) = (Demo::new("", cpp), Dag::default());
        let x = register(&mut dag, "x");
        let loaded = load(&mut dag, x);
        let sum = with_constant(&mut dag, "ISD::ADD", loaded, constant).node;
        dag.set_root(sum);
        demo.interpreter("").may_fold(&demo.world, &mut dag, loaded, sum, sum).truth()
    });
    assert_eq!(answers, [Some(false), Some(true), Some(true)]);
}
