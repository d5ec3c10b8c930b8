//! The same inference for values that are not part of a pattern, such as those of a sample.

use evaluate::RecordId;
use machine::{ModeId, ValueTypeId};

use super::explain::Explainer;
use super::steps::{Cause, Port, Reason, Rule, Slot, SlotId, Step, Strictness, apply_all};
use crate::compiler::Context;
use crate::limits;
use crate::symbols::Operator;
use crate::types::{Kind, ModeTypes, TypeCache, Types};
use crate::unit::Anchor;

/// The type of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeVariable(SlotId);

/// Constraints that no type meets.
#[derive(Clone, Debug)]
pub struct TypeConflict {
    /// The value that is most likely wrong.
    pub variable: TypeVariable,
    /// Which constraints, in words.
    pub message: String,
}

/// Finds the types of values in one hardware mode, from the constraints of the nodes on them.
pub struct Solver<'a> {
    context: Context<'a>,
    mode: ModeId,
    cache: TypeCache<'a>,
    slots: Vec<Slot>,
    /// For each slot: its words in a message, and the type that it names if it is a value type.
    values: Vec<(String, Option<Types>)>,
    /// What the caller states comes first, because inference invents only legal types.
    given: Vec<Step>,
    steps: Vec<Step>,
    nodes: u16,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(context: Context<'a>, mode: ModeId) -> Self {
        let cache = TypeCache::new(&context.symbols.types);
        Self {
            context,
            mode,
            cache,
            slots: Vec::new(),
            values: Vec::new(),
            given: Vec::new(),
            steps: Vec::new(),
            nodes: 0,
        }
    }

    /// A value of which nothing is known. Messages call it `label`.
    pub fn variable(&mut self, label: &str) -> TypeVariable {
        self.slots.push(Slot::default());
        self.values.push((label.to_owned(), None));
        TypeVariable(SlotId::new(self.slots.len() - 1))
    }

    /// An operand that is a value type itself, such as the `i8` of `sext_inreg`.
    pub fn value_type_operand(&mut self, named: ValueTypeId) -> TypeVariable {
        let table = &*self.context.symbols.value_types;
        let variable = self.variable(&format!("`{}`", table[named].name));
        self.values[variable.0.index()].1 = Some(self.only(named));
        table.named("Other").into_iter().for_each(|other| self.require(variable, other));
        variable
    }

    /// States the type of a value.
    pub fn require(&mut self, variable: TypeVariable, value_type: ValueTypeId) {
        self.given.push(Step {
            slot: variable.0,
            rule: Rule::Is(self.only(value_type)),
            reason: Reason::default(),
        });
    }

    /// States that two values have one type.
    pub fn same(&mut self, variable: TypeVariable, other: TypeVariable) {
        self.steps.push(Step {
            slot: other.0,
            rule: Rule::Same(variable.0),
            reason: Reason::default(),
        });
    }

    /// The value is an integer literal.
    pub(crate) fn integer(&mut self, variable: TypeVariable) {
        let reason = Reason { cause: Cause::Literal, anchor: Anchor::default() };
        self.steps.push(Step { slot: variable.0, rule: Rule::Has(Kind::Integer), reason });
    }

    /// Adds the constraints of an `SDNode` or intrinsic. Those on values that are not given are
    /// left out.
    pub fn node(&mut self, record: RecordId, results: &[TypeVariable], operands: &[TypeVariable]) {
        self.nodes = self.nodes.wrapping_add(1);
        let reason = |cause| Reason { cause, anchor: Anchor(self.nodes) };
        let Context { world, symbols } = self.context;
        let steps: Vec<_> = match &symbols.read(world.record(record)).operator {
            Some(Operator::Node(info)) => {
                let port = |number: usize| {
                    let TypeVariable(slot) = match number.checked_sub(info.results) {
                        Some(operand) => *operands.get(operand)?,
                        None => *results.get(number)?,
                    };
                    Some(Port { slot, named_type: self.values[slot.index()].1 })
                };
                let step = |(index, constraint)| {
                    let cause = Cause::Constraint { node: record, index: index as u16 };
                    Step::of_constraint(constraint, reason(cause), port).ok()
                };
                info.constraints.iter().enumerate().filter_map(step).collect()
            }
            Some(Operator::Intrinsic(info)) => (results.iter().zip(&info.results))
                .chain(operands.iter().zip(&info.parameters))
                .map(|(variable, &types)| Step {
                    slot: variable.0,
                    rule: Rule::Is(types),
                    reason: reason(Cause::Operator(record)),
                })
                .collect(),
            _ => Vec::new(),
        };
        for mut step in steps {
            if let Rule::Is(types) | Rule::BoundBy(_, types) = &mut step.rule
                && types.depends_on_mode()
            {
                let in_mode = ModeTypes::uniform(self.cache.get(*types).get(self.mode));
                *types = self.context.symbols.types.intern(&in_mode);
            }
            self.steps.push(step);
        }
    }

    /// Narrows the types as far as the constraints go. More can be added afterwards.
    pub fn solve(&mut self) -> Result<(), TypeConflict> {
        let is_equality = |step: &&Step| matches!(step.rule, Rule::Same(_));
        let spreading: Vec<_> =
            self.given.iter().chain(self.steps.iter().filter(is_equality)).copied().collect();
        for steps in [&spreading, &self.steps] {
            for _ in 0..limits::PASSES {
                match apply_all(steps, &mut self.slots, &mut self.cache, Strictness::Strict) {
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(conflict) => {
                        let label = |slot: SlotId| self.values[slot.index()].0.clone();
                        let explainer =
                            Explainer { context: self.context, slots: &self.slots, label: &label };
                        let explanation = explainer.explain(conflict, &self.steps);
                        return Err(TypeConflict {
                            variable: TypeVariable(explanation.culprit),
                            message: explanation.message,
                        });
                    }
                }
            }
        }
        Ok(())
    }

    /// The types that are left, which may be just `iPTR`. Empty if nothing is known.
    pub fn candidates(&self, variable: TypeVariable) -> Vec<ValueTypeId> {
        self.context.symbols.types.get(self.slots[variable.0].types).get(self.mode).iter().collect()
    }

    fn only(&self, value_type: ValueTypeId) -> Types {
        self.context.symbols.types.intern(&ModeTypes::uniform([value_type].into_iter().collect()))
    }
}
