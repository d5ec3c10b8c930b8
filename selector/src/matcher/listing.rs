//! Prints a selected DAG in the manner of MIR.

use evaluate::RecordId;
use machine::{Constraint, Flag, Instruction};
use rustc_hash::FxHashMap;

use super::emit::value_count;
use super::select::needs_selection;
use super::{Decision, Selector, text};
use crate::cpp::CppPlace;
use crate::dag::{Dag, Memory, Node, NodeId, Opcode, Ordering, Payload, Type, Value};
use crate::sample::LIVE_OUT;

/// One line of selected code.
#[derive(Clone, Debug)]
pub struct Line {
    /// Without a line end.
    pub text: String,
    /// `None` for a copy that the selector adds, and for a node that no pattern matches.
    pub instruction: Option<String>,
    /// The index of the [`Decision`] that made it.
    pub decision: Option<usize>,
    /// The line of the target's `Select` that made it, if no pattern did.
    pub by_hand: Option<CppPlace>,
    /// C++ replaces the instruction straight after selection.
    pub has_custom_inserter: bool,
}

/// What made a node.
pub(super) struct Origin {
    pub decision: usize,
    pub place: Option<CppPlace>,
}

pub(super) fn list(
    selector: Selector<'_>,
    dag: &Dag,
    decisions: &[Decision],
    origins: &FxHashMap<NodeId, Origin>,
) -> Vec<Line> {
    let order = dag.operands_first(dag.root());
    let numbered = order.iter().filter_map(|&node| match &dag[node].payload {
        Payload::Virtual(name) => name.parse::<u32>().ok(),
        _ => None,
    });
    let next = numbered.max().map_or(0, |last| u64::from(last) + 1);
    let mut listing = Listing {
        selector,
        dag,
        names: FxHashMap::default(),
        next,
        lines: Vec::new(),
        decision: None,
    };
    for id in order {
        let node = &dag[id];
        listing.decision = origins.get(&id).map(|origin| origin.decision);
        if node.is_machine() {
            listing.instruction(id, origins.get(&id).and_then(|origin| origin.place.clone()));
        } else if needs_selection(dag, id) {
            listing.decision = decisions.iter().position(|decision| decision.node == id);
            listing.unselected(id);
        } else {
            listing.copy(id);
        }
    }
    listing.lines
}

/// The lower-case name of the register class that an operand record stands for.
fn class_name(selector: Selector<'_>, record: RecordId) -> Option<String> {
    let record = selector.world.record(record);
    let class = if record.is_a("RegisterOperand") { record.def("RegClass")? } else { record };
    class.is_a("RegisterClass").then(|| class.name().to_lowercase())
}

struct Listing<'a> {
    selector: Selector<'a>,
    dag: &'a Dag,
    names: FxHashMap<Value, String>,
    next: u64,
    lines: Vec<Line>,
    decision: Option<usize>,
}

impl Listing<'_> {
    fn push(&mut self, text: String) {
        self.lines.push(Line {
            text,
            instruction: None,
            decision: self.decision,
            by_hand: None,
            has_custom_inserter: false,
        });
    }

    fn define(&mut self, value: Value, class: Option<String>) -> String {
        let name = format!("%{}", self.next);
        self.next += 1;
        self.names.insert(value, name.clone());
        class.map_or(name.clone(), |class| format!("{name}:{class}"))
    }

    fn operand(&self, value: Value) -> String {
        let node = &self.dag[value];
        match (self.names.get(&value), &node.payload) {
            (Some(name), _) => name.clone(),
            (_, Payload::Record(name)) => match self.selector.world.def(name) {
                Some(index) if index.is_a("SubRegIndex") => format!("%subreg.{name}"),
                record => record
                    .and_then(|it| class_name(self.selector, it.id()))
                    .unwrap_or_else(|| name.to_string()),
            },
            (_, Payload::Opaque(name)) if name.is_empty() => String::new(),
            (_, Payload::Opaque(name)) if node.operands.is_empty() => format!("<{name}>"),
            (_, Payload::Opaque(name)) => {
                format!("<{name}({})>", self.operands(value.node).join(", "))
            }
            _ => text::node_label(self.selector, self.dag, value.node),
        }
    }

    fn operands(&self, node: NodeId) -> Vec<String> {
        text::shown_operands(self.dag, node).map(|operand| self.operand(operand)).collect()
    }

    fn copy(&mut self, id: NodeId) {
        let node = &self.dag[id];
        let Some(&register) = node.operands.get(1) else { return };
        let (name, payload) = (self.operand(register), &self.dag[register].payload);
        match (&node.opcode, node.operands.get(2)) {
            (Opcode::CopyFromReg, _) if matches!(payload, Payload::Virtual(_)) => {
                _ = self.names.insert(id.into(), name)
            }
            (Opcode::CopyFromReg, _) => {
                let defined = self.define(id.into(), None);
                self.push(format!("{defined} = COPY {name}"));
            }
            (Opcode::CopyToReg, Some(&value))
                if *payload != Payload::Virtual(LIVE_OUT.into()) && self.operand(value) != name =>
            {
                self.push(format!("{name} = COPY {}", self.operand(value)));
            }
            _ => {}
        }
    }

    fn unselected(&mut self, id: NodeId) {
        let operands = self.operands(id).join(", ");
        let label = text::node_label(self.selector, self.dag, id);
        let defined: Vec<_> = (0..value_count(&self.dag[id]))
            .map(|result| self.define(id.result(result), None))
            .collect();
        self.push(assignment(
            &defined,
            format!("<no pattern: {}>", format!("{label} {operands}").trim_end()),
        ));
    }

    fn instruction(&mut self, id: NodeId, by_hand: Option<CppPlace>) {
        let (selector, node) = (self.selector, &self.dag[id]);
        let instruction = selector
            .world
            .def(node.opcode.name())
            .and_then(|record| selector.target.instructions().get(record.id()));
        let outputs = instruction.map_or(&[][..], |instruction| instruction.operands.outputs());
        let mut operands = self.operands(id);
        // These two name their class as an operand, where MIR has it on the result.
        let stated_class = match node.opcode.name() {
            "COPY_TO_REGCLASS" => operands.pop(),
            "REG_SEQUENCE" if !operands.is_empty() => Some(operands.remove(0)),
            _ => None,
        };
        let explicit = if instruction.is_some() { outputs.len() } else { value_count(node) };
        let class = |result: usize| {
            stated_class.clone().or_else(|| class_name(selector, outputs.get(result)?.record))
        };
        let defined: Vec<_> =
            (0..explicit).map(|result| self.define(id.result(result), class(result))).collect();
        if let Some(instruction) = instruction {
            self.add_constraints(instruction, &mut operands);
        }
        operands.retain(|operand| !operand.is_empty());

        let flags: String = node.flags.names().map(|flag| format!("{flag} ")).collect();
        let name = match node.opcode.name() {
            "COPY_TO_REGCLASS" => "COPY",
            name => name,
        };
        let access =
            node.memory.map(|memory| access(memory, node, instruction)).unwrap_or_default();
        let text =
            format!("{}{access}", format!("{flags}{name} {}", operands.join(", ")).trim_end());
        self.lines.push(Line {
            text: assignment(&defined, text),
            instruction: Some(node.opcode.to_string()),
            decision: self.decision,
            by_hand,
            has_custom_inserter: instruction
                .is_some_and(|instruction| instruction.has(Flag::UsesCustomInserter)),
        });

        let implicit = instruction.map_or(&[][..], |instruction| &instruction.implicit_defs);
        for (result, &register) in (explicit..value_count(node)).zip(implicit) {
            let (value, register) = (id.result(result), self.register(register));
            let is_copy_back = |user: NodeId| {
                self.dag[user].is(Opcode::CopyToReg)
                    && self.dag[user]
                        .operands
                        .get(1)
                        .is_some_and(|&to| self.operand(to) == register)
            };
            if self
                .dag
                .uses(id)
                .iter()
                .all(|used| used.result != value.result || is_copy_back(used.user))
            {
                self.names.insert(value, register);
            } else {
                let defined = self.define(value, None);
                self.push(format!("{defined} = COPY {register}"));
            }
        }
    }

    fn register(&self, record: RecordId) -> String {
        format!("${}", self.selector.name_of(record).to_lowercase())
    }

    /// Marks tied inputs, and appends the implicit operands.
    fn add_constraints(&self, instruction: &Instruction, operands: &mut Vec<String>) {
        let parts = instruction.operands.inputs().iter().flat_map(|operand| &operand.parts);
        for (part, operand) in parts.zip(operands.iter_mut()) {
            if let Some(Constraint::TiedTo(output)) = part.constraint
                && !operand.is_empty()
            {
                *operand += &format!("(tied-def {output})");
            }
        }
        operands.extend(
            instruction
                .implicit_defs
                .iter()
                .map(|&register| format!("implicit-def {}", self.register(register))),
        );
        operands.extend(
            instruction
                .implicit_uses
                .iter()
                .map(|&register| format!("implicit {}", self.register(register))),
        );
    }
}

fn assignment(defined: &[String], text: String) -> String {
    if defined.is_empty() { text } else { format!("{} = {text}", defined.join(", ")) }
}

fn access(memory: Memory, node: &Node, instruction: Option<&Instruction>) -> String {
    let stated = instruction.map(|instruction| {
        (instruction.may_load == Some(true), instruction.may_store == Some(true))
    });
    let kind = match stated {
        Some((true, true)) => "load store",
        Some((false, true)) => "store",
        Some((true, false)) => "load",
        _ if value_count(node) == 0 => "store",
        _ => "load",
    };
    let volatile = if memory.is_volatile { "volatile " } else { "" };
    let ordering =
        (memory.ordering != Ordering::NotAtomic).then(|| format!(" {}", memory.ordering.name()));
    let size = memory
        .ty
        .bits()
        .filter(|_| memory.ty != Type::UNTYPED)
        .map_or("unknown-size".to_owned(), |bits| format!("(s{bits})"));
    format!(" :: ({volatile}{kind}{} {size})", ordering.unwrap_or_default())
}
