//! The interpreter: runs the checks of one pattern against one node, under three-valued logic.

use evaluate::RecordId;
use smallvec::SmallVec;

use super::program::{Check, Program, Slot, Stage, Step};
use super::{Selector, Subtarget, checks, likelihood};
use crate::cpp::{Answer, CppPlace, Outputs, Undecided};
use crate::dag::{Dag, NodeId, Opcode, Payload, Type, Value};
use crate::subtarget::Requirement;
use patterns::PatternId;

/// Something that a match hangs on, and that was not decided.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// What `@assume` takes to settle it.
    pub name: String,
    /// Why it was not decided.
    pub reason: String,
    /// The predicate, fragment or `ComplexPattern` whose check it is.
    pub record: Option<RecordId>,
    /// The C++ that could not be followed.
    pub place: Option<CppPlace>,
    /// Whether it is taken to hold.
    pub is_likely: bool,
    /// The check is a `ComplexPattern`, which matches, and not a condition, which holds.
    pub is_complex: bool,
    question: Question,
}

/// Two checks that ask the same get the same answer from LLVM, whatever that is.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Question {
    Subtarget(Requirement),
    /// The text of the C++ or the name of a function, and the values that it is given.
    About(String, SmallVec<[Value; 3]>),
}

impl Doubt {
    /// The doubt whether a hook, which could not be followed, takes a node.
    pub(super) fn of_hook(undecided: Undecided, is_likely: bool) -> Doubt {
        let Undecided { name, reason, place, .. } = undecided;
        let question = Question::About(name.clone(), SmallVec::new());
        Doubt { name, reason, record: None, place, is_likely, is_complex: false, question }
    }

    /// Whether the match needs what `name` stands for to be false, as that of a default mode does.
    pub fn is_negated(&self) -> bool {
        matches!(self.question, Question::Subtarget(Requirement::Mode(_, false)))
    }

    pub(super) fn asks_the_same_as(&self, other: &Doubt) -> bool {
        self.question == other.question
    }
}

/// The check that failed.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub step: usize,
    /// The line of C++ that said no.
    pub place: Option<CppPlace>,
}

/// How far one pattern got at one node.
#[derive(Clone, Debug)]
pub(super) struct Trial {
    pub pattern: PatternId,
    /// The value of each slot, as far as they were reached.
    pub values: SmallVec<[Value; 12]>,
    /// What each `ComplexPattern` gave.
    pub outputs: Vec<(Slot, RecordId, Outputs)>,
    pub doubts: Vec<Doubt>,
    pub failure: Option<Failure>,
}

pub(super) struct Run<'a> {
    pub selector: Selector<'a>,
    pub subtarget: &'a Subtarget,
    pub dag: &'a mut Dag,
    pub root: NodeId,
}

fn decided(holds: bool) -> Answer {
    if holds { Answer::Yes(None) } else { Answer::No(None) }
}

impl Run<'_> {
    pub(super) fn try_pattern(&mut self, pattern: PatternId) -> Trial {
        let program = self.selector.program(pattern);
        let mut trial = Trial {
            pattern,
            values: SmallVec::from_slice(&[self.root.into()]),
            outputs: Vec::new(),
            doubts: Vec::new(),
            failure: None,
        };
        let before = self.dag.checkpoint();
        for (index, step) in program.steps.iter().enumerate() {
            match self.check(program, step, &mut trial) {
                Answer::Yes(_) => {}
                Answer::No(place) => {
                    // LLVM asks about folding before it runs a `ComplexPattern`, which may change the DAG.
                    if step.check.stage() == Stage::Folding {
                        self.dag.roll_back(before);
                    }
                    trial.failure = Some(Failure { step: index, place });
                    break;
                }
                Answer::Unknown(undecided) => {
                    let doubt = self.doubt(program, step, &trial, undecided);
                    if !trial.doubts.iter().any(|earlier| earlier.asks_the_same_as(&doubt)) {
                        trial.doubts.push(doubt);
                    }
                }
            }
        }
        trial
    }

    fn check(&mut self, program: &Program, step: &Step, trial: &mut Trial) -> Answer {
        let (dag, world, interpreter) =
            (&*self.dag, self.selector.world, self.subtarget.interpreter());
        let (parent, index) = program.parents[step.slot];
        let parent = trial.values[parent];
        let Some(&value) = trial.values.get(step.slot) else {
            // The operands of a node that is not shown are as unknown as it is.
            let is_unseen = dag[parent].is(Opcode::Opaque);
            let operand = if is_unseen { Some(&parent) } else { dag[parent].operands.get(index) };
            trial.values.extend(operand.copied());
            return decided(operand.is_some());
        };
        let node = &dag[value];
        if node.is(Opcode::Opaque) && !matches!(step.check, Check::Same(_)) {
            return self.unknown("unseenNode", "the pasted text does not show this node", None);
        }
        decided(match &step.check {
            Check::Exists => true,
            Check::Opcode(opcode) => node.opcode == *opcode,
            Check::Intrinsic(name) => {
                matches!(&node.payload, Payload::Intrinsic(found) if found == name)
            }
            // As in LLVM, the first type is that of the value, whichever result that is.
            &Check::Type { result: 0, ty } => {
                dag.type_of(value) == ty || self.is_unchecked_constant(value, ty)
            }
            &Check::Type { result, ty } => node.types.get(result) == Some(&ty),
            Check::Pointer => return self.is_pointer(dag.type_of(value)),
            &Check::Same(other) => trial.values[other] == value,
            &Check::Integer(wanted) => node.integer() == Some(wanted.into()),
            &Check::Mask { is_and, mask } => match checks::mask_gap(dag, parent, mask) {
                None => false,
                Some((_, 0)) => true,
                Some((operand, gap)) => {
                    let known = interpreter.known_bits(world, self.dag, operand);
                    match if is_and { known.are_zero(gap) } else { known.are_one(gap) } {
                        Some(fits) => fits,
                        None => {
                            let reason = "LLVM may know more bits of the operand than tdls does";
                            return self.unknown("knownBits", reason, Some(false));
                        }
                    }
                }
            },
            Check::Condition(name) => {
                matches!(&node.payload, Payload::Condition(found) if found == name)
            }
            &Check::ValueType(ty) => match node.payload {
                Payload::Type(found) if ty == Type::POINTER => return self.is_pointer(found),
                ref payload => *payload == Payload::Type(ty),
            },
            &Check::Uniform { is_ones } => checks::is_uniform(dag, value, is_ones),
            Check::Field { check, .. } => {
                checks::field_holds(self.selector, dag, value.node, check)
            }
            Check::Code { fragment, operands } => {
                let operands: Vec<Value> =
                    operands.iter().map(|&slot| trial.values[slot]).collect();
                return interpreter.node_predicate(
                    Some(self.selector.target),
                    world.record(*fragment),
                    self.dag,
                    value,
                    &operands,
                );
            }
            &Check::Subtarget(requirement) => {
                return self.selector.meets(self.subtarget, requirement);
            }
            &Check::Complex(record) => {
                let parent = (step.slot != 0).then_some(parent.node);
                let (answer, outputs) = interpreter.complex_pattern(
                    Some(self.selector.target),
                    world.record(record),
                    self.dag,
                    self.root,
                    parent,
                    value,
                );
                trial.outputs.push((step.slot, record, outputs));
                return answer;
            }
            Check::Foldable => {
                match checks::folding_obstacle(dag, &path(program, trial, step.slot)) {
                    Some(_) => false,
                    None => {
                        return interpreter.may_fold(
                            world,
                            self.dag,
                            value,
                            parent.node,
                            self.root,
                        );
                    }
                }
            }
            Check::Unshared => dag.use_count(value) == 1,
            Check::ChainsMerge => {
                checks::input_chains(dag, &chained_nodes(program, trial)).is_some()
            }
        })
    }

    /// Where only one integer type is legal LLVM infers it, and never sees that a target constant has another.
    fn is_unchecked_constant(&self, value: Value, wanted: Type) -> bool {
        let is_scalar_integer = |ty: &Type| ty.is_integer() && !ty.is_vector();
        self.dag[value].is(Opcode::TargetConstant)
            && self.legal_types().filter(is_scalar_integer).eq([wanted])
    }

    fn legal_types(&self) -> impl Iterator<Item = Type> {
        self.selector
            .legal_types(self.subtarget.mode())
            .into_iter()
            .map(|ty| self.selector.type_of(ty))
    }

    fn is_pointer(&self, ty: Type) -> Answer {
        if let Some(pointer) = self.subtarget.pointer_type() {
            return decided(ty == pointer);
        }
        if !self.selector.may_be_pointer(ty) {
            return Answer::No(None);
        }
        if self.legal_types().filter(|&ty| self.selector.may_be_pointer(ty)).eq([ty]) {
            return Answer::Yes(None);
        }
        let address = |node: NodeId| {
            let node = &self.dag[node];
            let is_default_space = node.memory.is_some_and(|memory| memory.address_space == 0);
            let index = [Opcode::Load, Opcode::Store]
                .into_iter()
                .position(|opcode| node.is(opcode) && is_default_space)?;
            node.operands.get(index + 1).copied()
        };
        match self.dag.operands_first(self.root).into_iter().find_map(address) {
            Some(address) => decided(self.dag.type_of(address) == ty),
            None => self.unknown(
                &format!("isPointer<{ty}>"),
                "the width of `iPTR` is not in the `.td` files",
                Some(true),
            ),
        }
    }

    fn unknown(&self, name: &str, reason: &str, likely: Option<bool>) -> Answer {
        match self.subtarget.assumption(name) {
            Some(holds) => decided(holds),
            None => Answer::Unknown(Undecided {
                name: name.to_owned(),
                reason: reason.to_owned(),
                place: None,
                likely,
            }),
        }
    }

    fn doubt(&self, program: &Program, step: &Step, trial: &Trial, undecided: Undecided) -> Doubt {
        let world = self.selector.world;
        let (value, parent) = (trial.values[step.slot], trial.values[program.parents[step.slot].0]);
        let text = |record: RecordId, fields: &[&str]| {
            fields.iter().filter_map(|&field| world.record(record).string(field)).collect()
        };
        let (record, question) = match &step.check {
            &Check::Subtarget(requirement) => {
                (Some(requirement.record()), Question::Subtarget(requirement))
            }
            &Check::Complex(record) => (
                Some(record),
                Question::About(
                    text(record, &["SelectFunc"]),
                    [value, parent].into_iter().collect(),
                ),
            ),
            Check::Code { fragment, operands } => {
                let values =
                    operands.iter().map(|&slot| trial.values[slot]).chain([value]).collect();
                (
                    Some(*fragment),
                    Question::About(text(*fragment, &["PredicateCode", "ImmediateCode"]), values),
                )
            }
            other => {
                (None, Question::About(format!("{other:?}"), [value, parent].into_iter().collect()))
            }
        };
        Doubt {
            is_likely: undecided
                .likely
                .unwrap_or_else(|| likelihood::guess(self, program, step, trial)),
            name: undecided.name,
            reason: undecided.reason,
            place: undecided.place,
            is_complex: matches!(step.check, Check::Complex(_)),
            record,
            question,
        }
    }
}

/// The values from a slot up to the root.
pub(super) fn path(program: &Program, trial: &Trial, slot: Slot) -> Vec<Value> {
    let slots =
        std::iter::successors(Some(slot), |&slot| (slot != 0).then(|| program.parents[slot].0));
    slots.map(|slot| trial.values[slot]).collect()
}

pub(super) fn chained_nodes(program: &Program, trial: &Trial) -> Vec<NodeId> {
    program.chained.iter().map(|&slot| trial.values[slot].node).collect()
}
