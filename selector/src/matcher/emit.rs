//! Builds the machine nodes of a matched pattern, and puts them in place of the nodes that it covers.

use evaluate::RecordId;
use machine::Instruction;

use super::program::{Binding, Program, Slot};
use super::run::{Trial, chained_nodes};
use super::{Selector, Subtarget, checks, text};
use crate::cpp::{Outputs, Undecided};
use crate::dag::{Dag, Node, NodeId, Opcode, Payload, Type, Value};
use patterns::{self, NodeKind, Property};

/// What fills the next operands of an instruction.
pub(super) enum Filler<'s> {
    /// The default value of this operand record.
    Default(RecordId),
    /// `first_part` counts the parts of all operands, outputs too.
    Child { child: patterns::Node<'s>, first_part: usize },
}

/// How many machine operands a leaf of a pattern stands for.
pub(super) fn width(selector: Selector<'_>, node: patterns::Node<'_>) -> usize {
    match node.kind() {
        NodeKind::Complex(record) => {
            selector.patterns.complex(record).map_or(1, |info| info.operands)
        }
        NodeKind::Operand(record) => {
            selector.world.record(record).dag("MIOperandInfo").map_or(1, |parts| parts.len().max(1))
        }
        _ => 1,
    }
}

/// Deals the children of a result node out to the inputs of its instruction.
pub(super) fn fillers<'s>(
    program: &Program,
    instruction: &Instruction,
    node: patterns::Node<'s>,
) -> Vec<Filler<'s>> {
    let inputs = instruction.operands.inputs();
    // A pattern may override only those defaults that no operand without one follows.
    let overridable =
        inputs.iter().rposition(|operand| !operand.has_default).map_or(0, |last| last + 1);
    let mut children = node.children().peekable();
    let mut fillers = Vec::new();
    let mut part = inputs.first().map_or(0, |operand| operand.flat_index);
    for (index, operand) in inputs.iter().enumerate() {
        let end = operand.flat_index + operand.parts.len();
        if operand.has_default && part < end && (index < overridable || children.peek().is_none()) {
            fillers.push(Filler::Default(operand.record));
            part = end;
        }
        while part < end
            && let Some(child) = children.next()
        {
            fillers.push(Filler::Child { child, first_part: part });
            part += match child.name().and_then(|name| program.bindings.get(&name)) {
                Some(Binding::Outputs(_, outputs)) => outputs.len().max(1),
                _ => 1,
            };
        }
    }
    fillers.extend(children.map(|child| Filler::Child { child, first_part: part }));
    fillers
}

/// Rewrites the graph for a trial that did not fail. Gives the C++ for operands that was not
/// decided, and may make instructions.
pub(super) fn emit(
    selector: Selector<'_>,
    subtarget: &Subtarget,
    dag: &mut Dag,
    trial: &mut Trial,
) -> Vec<Undecided> {
    // A `ComplexPattern` may have replaced a value that the pattern had matched.
    trial.values.iter_mut().for_each(|value| *value = dag.current(*value));
    let trial = &*trial;
    let program = selector.program(trial.pattern);
    let pattern = selector.patterns.get(trial.pattern);
    let root = trial.values[0].node;
    let chained = chained_nodes(program, trial);
    let chain =
        (!chained.is_empty()).then(|| match checks::input_chains(dag, &chained).as_deref() {
            None | Some([]) => Dag::ENTRY.into(),
            Some(&[chain]) => chain,
            Some(chains) => dag
                .add(Node::new(Opcode::TokenFactor, [Type::CHAIN], chains.iter().copied()))
                .into(),
        });
    let mut emitter =
        Emitter { selector, subtarget, dag, program, trial, chain, undecided: Vec::new() };
    let result = pattern.result();
    let (values, new) = match result.kind() {
        NodeKind::Instruction(record) if result.name().is_none() => {
            let new = emitter.root_instruction(record, result, pattern.source());
            (
                (0..value_count(&emitter.dag[new])).map(|result| new.result(result)).collect(),
                Some(new),
            )
        }
        _ => (emitter.operands(result), None),
    };

    let mut undecided = emitter.undecided;
    undecided.extend(trial.outputs.iter().filter_map(|(.., outputs)| outputs.undecided.clone()));
    let mut pairs: Vec<(Value, Value)> =
        (0..value_count(&dag[root])).map(|result| root.result(result)).zip(values).collect();
    let result_of = |node: NodeId, ty: Type| {
        Some(node.result(dag[node].types.iter().rposition(|&found| found == ty)?))
    };
    let new_chain = new.and_then(|new| result_of(new, Type::CHAIN)).or(chain);
    pairs.extend(chained.iter().filter_map(|&node| result_of(node, Type::CHAIN).zip(new_chain)));
    pairs.extend(result_of(root, Type::GLUE).zip(new.and_then(|new| result_of(new, Type::GLUE))));
    dag.replace(&pairs);
    undecided
}

pub(super) fn value_count(node: &Node) -> usize {
    node.types.iter().take_while(|&&ty| ty != Type::CHAIN && ty != Type::GLUE).count()
}

struct Emitter<'a> {
    selector: Selector<'a>,
    subtarget: &'a Subtarget,
    dag: &'a mut Dag,
    program: &'a Program,
    trial: &'a Trial,
    /// What the matched nodes follow.
    chain: Option<Value>,
    undecided: Vec<Undecided>,
}

impl Emitter<'_> {
    fn root(&self) -> NodeId {
        self.trial.values[0].node
    }

    fn types(&self, node: patterns::Node<'_>) -> Vec<Type> {
        node.types().iter().map(|&ty| self.selector.type_of(ty)).collect()
    }

    /// The node of an instruction, with the operands that the result pattern gives it.
    fn instruction(&mut self, record: RecordId, node: patterns::Node<'_>) -> Node {
        let mut operands = Vec::new();
        let fillers = match self.selector.target.instructions().get(record) {
            Some(instruction) => fillers(self.program, instruction, node),
            None => Vec::new(),
        };
        for filler in fillers {
            match filler {
                Filler::Child { child, .. } => operands.extend(self.operands(child)),
                Filler::Default(operand) => {
                    for default in self.selector.patterns.default_operands(operand) {
                        operands.extend(self.operands(default));
                    }
                }
            }
        }
        Node::new(Opcode::Machine(self.selector.name_of(record).into()), self.types(node), operands)
    }

    fn touches_memory(&self, node: patterns::Node<'_>) -> bool {
        let NodeKind::Instruction(record) = node.kind() else { return false };
        let instruction = self.selector.target.instructions().get(record);
        let inferred = self.selector.patterns.inferred_flags(record);
        instruction
            .is_some_and(|found| found.may_load == Some(true) || found.may_store == Some(true))
            || inferred.is_some_and(|flags| flags.may_load || flags.may_store)
    }

    fn memory(&self) -> Option<crate::dag::Memory> {
        self.program.covered.iter().find_map(|&slot| self.dag[self.trial.values[slot]].memory)
    }

    fn root_instruction(
        &mut self,
        record: RecordId,
        node: patterns::Node<'_>,
        source: patterns::Node<'_>,
    ) -> NodeId {
        let old = self.dag[self.root()].clone();
        let mut machine = self.instruction(record, node);
        machine.flags = old.flags;
        // Further results of the source are implicit definitions, such as flags.
        machine
            .types
            .extend(old.types[..value_count(&old)].iter().skip(machine.types.len()).copied());
        if self.touches_memory(node) || !node.descendants().any(|inner| self.touches_memory(inner))
        {
            machine.memory = self.memory();
        }
        let is_glue = |dag: &Dag, value: &Value| dag.type_of(*value) == Type::GLUE;
        if source.properties().has(Property::Variadic) {
            let listed =
                source.children().len() + usize::from(source.properties().has(Property::HasChain));
            machine.operands.extend(
                old.operands
                    .iter()
                    .skip(listed)
                    .filter(|operand| !is_glue(self.dag, operand))
                    .copied(),
            );
        }

        let mut last_operands = self
            .program
            .covered
            .iter()
            .filter_map(|&slot| self.dag[self.trial.values[slot]].operands.last().copied());
        let mut glue = last_operands.rfind(|operand| is_glue(self.dag, operand));
        let mut chain = self.chain;
        for &(slot, register) in &self.program.physical_inputs {
            let value = self.trial.values[slot];
            let register =
                self.dag.register(Some(&self.selector.name_of(register)), self.dag.type_of(value));
            let operands =
                [chain.unwrap_or(Dag::ENTRY.into()), register, value].into_iter().chain(glue);
            let copy =
                self.dag.add(Node::new(Opcode::CopyToReg, [Type::CHAIN, Type::GLUE], operands));
            chain = chain.and(Some(copy.into()));
            glue = Some(copy.result(1));
        }
        machine.operands.extend(chain.into_iter().chain(glue));
        machine.types.extend(chain.map(|_| Type::CHAIN));
        machine.types.extend(old.types.last().copied().filter(|&ty| ty == Type::GLUE));
        self.dag.add(machine)
    }

    /// The machine operands that a node of the result stands for.
    fn operands(&mut self, node: patterns::Node<'_>) -> Vec<Value> {
        match node.name().and_then(|name| self.program.bindings.get(&name)) {
            Some(Binding::Outputs(slot, range)) => {
                return range.clone().map(|index| self.output(*slot, index)).collect();
            }
            Some(&Binding::Value(slot)) => {
                let value = self.trial.values[slot];
                let is_immediate = matches!(
                    node.opcode().map(Opcode::named),
                    Some(Opcode::Constant | Opcode::ConstantFp)
                );
                return vec![if is_immediate { self.as_immediate(value) } else { value }];
            }
            None => {}
        }
        let ty = self.types(node).first().copied().unwrap_or(Type::UNTYPED);
        vec![match node.kind() {
            NodeKind::Instruction(record) => {
                let mut machine = self.instruction(record, node);
                if let Some(chain) = self.chain.filter(|_| self.touches_memory(node)) {
                    machine.memory = self.memory();
                    machine.operands.push(chain);
                    machine.types.push(Type::CHAIN);
                }
                self.dag.add(machine).into()
            }
            NodeKind::Transform(record) => self.transform(record, node, ty),
            NodeKind::Integer(value) => self.dag.target_constant(value.into(), ty),
            NodeKind::Register(record) => {
                self.dag.register(Some(&self.selector.name_of(record)), ty)
            }
            NodeKind::ZeroRegister(_) => self.dag.register(None, ty),
            NodeKind::UndefinedInput(_) => self.dag.machine("IMPLICIT_DEF", [ty], []).into(),
            NodeKind::SubRegIndex(record) | NodeKind::RegisterClass(record) => {
                let record = self.selector.world.record(record);
                let name = record.def("RegClass").unwrap_or(record).name().into();
                self.dag.leaf(Opcode::TargetConstant, Type::I32, Payload::Record(name))
            }
            _ => self.opaque(node.display(self.selector.world).to_string(), ty, []),
        }]
    }

    fn opaque(&mut self, text: String, ty: Type, inputs: impl IntoIterator<Item = Value>) -> Value {
        self.dag
            .add(Node::new(Opcode::Opaque, [ty], inputs).with(Payload::Opaque(text.into())))
            .into()
    }

    /// A constant that is part of the instruction, and so is not selected on its own.
    fn as_immediate(&mut self, value: Value) -> Value {
        let target = match &self.dag[value].opcode {
            Opcode::Constant => Opcode::TargetConstant,
            Opcode::ConstantFp => Opcode::TargetConstantFp,
            Opcode::FrameIndex => Opcode::TargetFrameIndex,
            _ => return value,
        };
        self.dag.leaf(target, self.dag.type_of(value), self.dag[value].payload.clone())
    }

    fn transform(&mut self, record: RecordId, node: patterns::Node<'_>, ty: Type) -> Value {
        let world = self.selector.world;
        let name = self.selector.name_of(record);
        let Some(input) =
            node.children().next().and_then(|child| self.operands(child).first().copied())
        else {
            return self.opaque(name, ty, []);
        };
        let output = self.subtarget.interpreter().transform(world.record(record), self.dag, input);
        if let Err(undecided) = &output
            && self.subtarget.interpreter().may_make_instructions(world.record(record))
        {
            self.undecided.push(undecided.clone());
        }
        output.unwrap_or_else(|_| match &self.dag[input] {
            machine if machine.is_machine() => self.opaque(name, ty, [input]),
            _ => self.opaque(
                format!("{name}({})", text::brief(self.selector, self.dag, input)),
                ty,
                [],
            ),
        })
    }

    /// An output of a `ComplexPattern`. If none is known, the first stands for all, and keeps the
    /// values alive that the C++ most likely passes on.
    fn output(&mut self, slot: Slot, index: usize) -> Value {
        let value = self.trial.values[slot];
        let ty = self.dag.type_of(value);
        let Some((_, record, Outputs { values: outputs, .. })) =
            self.trial.outputs.iter().find(|(at, ..)| *at == slot)
        else {
            return value;
        };
        if let Some(known) = outputs.get(index).copied().flatten() {
            return known;
        }
        if outputs.iter().any(Option::is_some) {
            return self.opaque("?".to_owned(), ty, []);
        }
        if index > 0 {
            return self.opaque(String::new(), ty, []);
        }
        let node = &self.dag[value];
        let is_taken_apart = slot == 0
            || outputs.len() > 1
                && node.chain_result().is_none()
                && node.operands.iter().any(|&operand| self.dag[operand].operands.is_empty());
        let inputs = if is_taken_apart && !node.operands.is_empty() {
            node.operands.to_vec()
        } else {
            vec![value]
        };
        let inputs: Vec<Value> = inputs
            .into_iter()
            .map(|input| self.as_immediate(input))
            .filter(|&input| input != value || slot != 0)
            .collect();
        let function = self.selector.world.record(*record).string("SelectFunc").unwrap_or_default();
        self.opaque(function.to_owned(), ty, inputs)
    }
}
