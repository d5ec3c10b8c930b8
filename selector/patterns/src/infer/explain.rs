//! Puts a conflict between type constraints into words.

use indexmap::IndexSet;
use machine::ModeId;

use super::steps::{Cause, Conflict, Reason, Rule, Slot, SlotId, Step};
use crate::compiler::Context;
use crate::problem::{listed, quoted};
use crate::types::{Kind, Relation, TypeCache, TypeSet, Types};

pub(super) struct Explanation {
    /// The value that is most likely wrong.
    pub(super) culprit: SlotId,
    pub(super) message: String,
    /// What each side of the conflict rests on, with the words for a note there.
    pub(super) grounds: Vec<(Reason, String)>,
}

pub(super) struct Explainer<'a> {
    pub(super) context: Context<'a>,
    pub(super) slots: &'a Vec<Slot>,
    /// The words for the value in a slot.
    pub(super) label: &'a dyn Fn(SlotId) -> String,
}

impl Explainer<'_> {
    /// `steps` are those among which the conflict arose.
    pub(super) fn explain(&self, Conflict(step): Conflict, steps: &[Step]) -> Explanation {
        let step = self.plainer(step, steps).unwrap_or(step);
        let who = self.source(step.reason.cause);
        let partner_label = |partner| match (self.label)(partner) {
            label if label == format!("the result of {who}") => "its result".to_owned(),
            label => label,
        };
        let (culprit, partner, demand) = match step.rule {
            Rule::Is(types) => (step.slot, None, self.demand_of_types(step.reason.cause, types)),
            Rule::Has(kind) => (step.slot, None, format!("{who} needs {} here", kind_words(kind))),
            Rule::BoundBy(Relation::Element, fixed) => {
                (step.slot, None, format!("{who} needs a vector of {} here", self.types(fixed)))
            }
            Rule::BoundBy(_, fixed) => (
                step.slot,
                None,
                format!("{who} needs a type here that is wider than {}", self.types(fixed)),
            ),
            Rule::Follows(source) => {
                (step.slot, Some(source), format!("in the source it is {}", self.fact(source)))
            }
            Rule::Same(other) => {
                let (culprit, partner) = self.later_and_earlier(step, other);
                let partner = self.tied_operand(partner, step, steps);
                let fact = self.fact(partner);
                let demand = match step.reason.cause {
                    Cause::Name => format!("its other use is {fact}"),
                    Cause::Replacement => {
                        format!("it replaces {}, which is {fact}", (self.label)(partner))
                    }
                    _ => format!(
                        "{who} needs it to have the type of {}, which is {fact}",
                        partner_label(partner)
                    ),
                };
                (culprit, Some(partner), demand)
            }
            Rule::Relates(relation, other) => {
                let (culprit, partner) = self.later_and_earlier(step, other);
                let words = relation_words(relation, culprit == step.slot);
                let demand = format!(
                    "{who} needs it to {words} {}, which is {}",
                    partner_label(partner),
                    self.fact(partner)
                );
                (culprit, Some(partner), demand)
            }
        };

        let (label, own) = ((self.label)(culprit), self.slots[culprit]);
        let mut sides = std::iter::once(culprit).chain(partner);
        if let Some(empty) = sides.clone().find(|&side| self.slots[side].types.is_impossible()) {
            let reason = self.slots[empty].reason;
            let message = format!("no type of this target fits {}", self.source(reason.cause));
            return Explanation { culprit: empty, message, grounds: vec![(reason, String::new())] };
        }
        let message = match own.types {
            Types::UNKNOWN => format!(
                "{label} can have none of the types that the target's register classes hold: {demand}"
            ),
            _ => format!("{label} is {}, but {demand}", self.fact(culprit)),
        };
        let known =
            sides.by_ref().map(|side| self.slots[side]).filter(|slot| slot.types != Types::UNKNOWN);
        let mut grounds: Vec<_> = known
            .map(|slot| {
                (
                    slot.reason,
                    format!(
                        "{} makes it {}",
                        self.source(slot.reason.cause),
                        self.types(slot.types)
                    ),
                )
            })
            .collect();
        if !matches!(step.reason.cause, Cause::Name | Cause::Replacement) {
            grounds.push((step.reason, format!("{who} asks for this")));
        }
        Explanation { culprit, message, grounds }
    }

    /// "`add` needs an integer" says more than "`add` needs the type of its other operand". So if
    /// the node has a constraint on one value that a side of a failed equality breaks, that is told.
    fn plainer(&self, failed: Step, steps: &[Step]) -> Option<Step> {
        let Rule::Same(other) = failed.rule else { return None };
        let tied = tied_slots(failed, steps);
        let mut cache = TypeCache::new(&self.context.symbols.types);
        siblings(failed, steps).filter(|step| tied.contains(&step.slot)).find_map(|step| {
            let breaks = |slot: &SlotId| match step.rule {
                Rule::Has(kind) => cache.restrict(self.slots[*slot].types, kind).is_impossible(),
                Rule::Is(types) => cache.meet(self.slots[*slot].types, types).is_impossible(),
                _ => false,
            };
            let broken = [failed.slot, other].into_iter().filter(breaks).min()?;
            Some(Step { slot: self.tied_operand(broken, failed, steps), ..*step })
        })
    }

    /// The operand that `slot` has its types from, by an equality of the node of `failed`.
    fn tied_operand(&self, slot: SlotId, failed: Step, steps: &[Step]) -> SlotId {
        let has_same_origin = |other: &SlotId| self.slots[*other] == self.slots[slot];
        // An operand gets its slot before its node does.
        tied_slots(failed, steps).into_iter().filter(has_same_origin).min().unwrap_or(slot)
    }

    /// The two values of a step. The later is more likely the odd one.
    fn later_and_earlier(&self, step: Step, other: SlotId) -> (SlotId, SlotId) {
        let constraint = match step.reason.cause {
            Cause::Constraint { node, index } => self
                .context
                .symbols
                .node(node)
                .and_then(|info| info.constraints.get(usize::from(index))),
            _ => None,
        };
        let is_later =
            constraint.is_some_and(|constraint| Some(constraint.operand) > constraint.kind.other());
        if is_later { (step.slot, other) } else { (other, step.slot) }
    }

    fn demand_of_types(&self, cause: Cause, types: Types) -> String {
        let who = self.source(cause);
        if types.is_impossible() {
            return format!("{who} needs a kind of type that no register class holds");
        }
        let types = self.types(types);
        match cause {
            Cause::Given => format!("it must be {types}"),
            Cause::Cast => format!("it is cast to {types}"),
            Cause::Leaf(_) | Cause::Operand { .. } | Cause::ImplicitDef(_) => {
                format!("{who} is {types}")
            }
            _ => format!("{who} needs {types} here"),
        }
    }

    /// "i32 because of `GPR`".
    fn fact(&self, slot: SlotId) -> String {
        match self.slots[slot] {
            Slot { types: Types::UNKNOWN, .. } => {
                "one of the types that a register class holds".to_owned()
            }
            Slot { types, reason: Reason { cause: Cause::Given, .. } } => self.types(types),
            Slot { types, reason: Reason { cause: Cause::Literal, .. } } => {
                format!("{} as an integer literal", self.types(types))
            }
            Slot { types, reason } => {
                format!("{} because of {}", self.types(types), self.source(reason.cause))
            }
        }
    }

    fn source(&self, cause: Cause) -> String {
        let name = |record| quoted(self.context.world.record(record));
        let instruction = |record| self.context.symbols.instruction(record);
        match cause {
            Cause::Given | Cause::Name | Cause::Replacement => "its use".to_owned(),
            Cause::Cast => "the cast".to_owned(),
            Cause::Literal => "an integer literal".to_owned(),
            Cause::Leaf(record)
            | Cause::Operator(record)
            | Cause::Constraint { node: record, .. } => name(record),
            Cause::Fragment(record) => format!("the fragment {}", name(record)),
            Cause::Operand { instruction: record, index } => {
                let operand = instruction(record)
                    .and_then(|found| found.operands.all().get(usize::from(index)));
                format!(
                    "operand `${}` of {}",
                    operand.map_or("", |operand| &operand.name),
                    name(record)
                )
            }
            Cause::ImplicitDef(record) => {
                let register =
                    instruction(record).and_then(|found| found.implicit_defs.first().copied());
                format!(
                    "the implicit def {} of {}",
                    register.map(name).unwrap_or_default(),
                    name(record)
                )
            }
        }
    }

    fn types(&self, types: Types) -> String {
        describe_types(self.context, types)
    }
}

/// The steps from the type profile that `step` is from, at the same node.
fn siblings(step: Step, steps: &[Step]) -> impl Iterator<Item = &Step> {
    steps.iter().filter(move |other| match (step.reason.cause, other.reason.cause) {
        (Cause::Constraint { node, .. }, Cause::Constraint { node: same, .. }) => {
            node == same && step.reason.anchor == other.reason.anchor
        }
        _ => false,
    })
}

/// The slots that the node of `step` wants to be equal to that of `step`.
fn tied_slots(step: Step, steps: &[Step]) -> Vec<SlotId> {
    let pair = |step: &Step| {
        if let Rule::Same(other) = step.rule { Some([step.slot, other]) } else { None }
    };
    let mut tied = Vec::new();
    for pair in pair(&step).into_iter().chain(siblings(step, steps).filter_map(pair)) {
        if tied.is_empty() || pair.iter().any(|slot| tied.contains(slot)) {
            tied.extend(pair);
        }
    }
    if siblings(step, steps).next().is_some() { tied } else { Vec::new() }
}

/// "i32", "i32 or f32", "i32 (i64 in `Wide`)".
pub(crate) fn describe_types(context: Context, types: Types) -> String {
    describe_types_quoting(context, types, "`")
}

/// The same, with `quote` around the name of each mode.
pub(crate) fn describe_types_quoting(context: Context, types: Types, quote: &str) -> String {
    let table = &context.symbols.types;
    let words = |set: TypeSet| {
        let names: Vec<_> = set.iter().map(|id| table.universe[id].name.clone()).collect();
        if names.is_empty() { "nothing".to_owned() } else { listed(&names, "or") }
    };
    let types = table.get(types);
    let default = types.get(ModeId::DEFAULT);
    let others = types.entries().iter().filter(|(_, set)| *set != default);
    let others: Vec<_> = others
        .map(|&(mode, set)| {
            format!("{} in {quote}{}{quote}", words(set), context.symbols.modes[mode].name)
        })
        .collect();
    match (others.is_empty(), default.is_empty()) {
        (true, _) => words(default),
        (false, true) => others.join(", "),
        (false, false) => format!("{} ({})", words(default), others.join(", ")),
    }
}

/// Each type that some mode has: "i32/i64".
pub(crate) fn describe_types_briefly(context: Context, types: Types) -> String {
    let table = &context.symbols.types;
    let types = table.get(types);
    let sets = types.entries().iter().map(|&(_, set)| set);
    let sets = [types.get(ModeId::DEFAULT)].into_iter().chain(sets);
    let ids: IndexSet<_> = sets.flat_map(|set| set.iter().collect::<Vec<_>>()).collect();
    ids.into_iter().map(|id| &*table.universe[id].name).collect::<Vec<_>>().join("/")
}

fn kind_words(kind: Kind) -> &'static str {
    match kind {
        Kind::Integer => "an integer",
        Kind::Float => "a floating-point type",
        Kind::Vector => "a vector",
    }
}

/// What one side of `relation` must do, up to the name of the other side.
fn relation_words(relation: Relation, is_first: bool) -> &'static str {
    match (relation, is_first) {
        (Relation::Smaller, true) => "be a narrower type of the same kind as",
        (Relation::Smaller, false) => "be a wider type of the same kind as",
        (Relation::Element, true) => "be an element of",
        (Relation::Element, false) => "be a vector with elements of the type of",
        (Relation::Subvector, true) => "be a shorter vector with the same elements as",
        (Relation::Subvector, false) => "be a longer vector with the same elements as",
        (Relation::SameLength, _) => "have as many elements as",
        (Relation::SameSize, _) => "have the size of",
    }
}
