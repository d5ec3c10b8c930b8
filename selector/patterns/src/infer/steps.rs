//! Type constraints as a flat list of steps over slots, and the loop that applies them.

use evaluate::RecordId;

use crate::symbols::{ConstraintKind, TypeConstraint};
use crate::types::{Kind, Relation, TypeCache, Types};
use crate::unit::Anchor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SlotId(u32);

impl SlotId {
    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The types that one result of one node may still have, and what last narrowed them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) types: Types,
    pub(crate) reason: Reason,
}

impl std::ops::Index<SlotId> for Vec<Slot> {
    type Output = Slot;

    fn index(&self, id: SlotId) -> &Slot {
        &self.as_slice()[id.index()]
    }
}

impl std::ops::IndexMut<SlotId> for Vec<Slot> {
    fn index_mut(&mut self, id: SlotId) -> &mut Slot {
        &mut self.as_mut_slice()[id.index()]
    }
}

/// Why a step exists. It is only a few numbers; the words are found when there is a conflict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reason {
    pub(crate) cause: Cause,
    pub(crate) anchor: Anchor,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Stated by the caller.
    #[default]
    Given,
    Cast,
    /// The register class, operand or other record that is written there.
    Leaf(RecordId),
    Literal,
    /// A constraint in the type profile of an `SDNode`.
    Constraint {
        node: RecordId,
        index: u16,
    },
    /// The signature of an intrinsic, or a rule of a special instruction.
    Operator(RecordId),
    Operand {
        instruction: RecordId,
        index: u16,
    },
    ImplicitDef(RecordId),
    Fragment(RecordId),
    /// Nodes with one name have one type.
    Name,
    /// The result has the types of the source that it replaces.
    Replacement,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    Is(Types),
    Has(Kind),
    /// Narrows this slot by the other, but not the other by this.
    Follows(SlotId),
    Same(SlotId),
    /// This slot is the first side of the relation.
    Relates(Relation, SlotId),
    /// This slot is the second side of the relation, and the first is fixed.
    BoundBy(Relation, Types),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) slot: SlotId,
    pub(crate) rule: Rule,
    pub(crate) reason: Reason,
}

/// A step that leaves no type in any mode. The slots are as they were before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conflict(pub(crate) Step);

/// Whether a step that leaves no type is a [`Conflict`], or empties its slots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    Strict,
    Lenient,
}

/// One value that a node's constraints speak of.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    pub(crate) slot: SlotId,
    /// The type that it names, if it is a value type written as an operand.
    pub(crate) named_type: Option<Types>,
}

/// Why a constraint does not apply to a node.
pub(crate) enum Misfit {
    NoSuchOperand(usize),
    NotAValueType,
}

impl Step {
    pub(crate) fn of_constraint(
        constraint: &TypeConstraint,
        reason: Reason,
        port: impl Fn(usize) -> Option<Port>,
    ) -> Result<Self, Misfit> {
        let port = |number| port(number).ok_or(Misfit::NoSuchOperand(number));
        let own = port(constraint.operand)?;
        let relates = |relation, other| Ok(Rule::Relates(relation, port(other)?.slot));
        let rule = match constraint.kind {
            ConstraintKind::Type(_) | ConstraintKind::Pointer => Rule::Is(constraint.types),
            ConstraintKind::Integer => Rule::Has(Kind::Integer),
            ConstraintKind::Float => Rule::Has(Kind::Float),
            ConstraintKind::Vector => Rule::Has(Kind::Vector),
            ConstraintKind::SameAs(other) => Rule::Same(port(other)?.slot),
            ConstraintKind::SmallerThan(other) => relates(Relation::Smaller, other)?,
            ConstraintKind::ElementOf(other) => relates(Relation::Element, other)?,
            ConstraintKind::SubvectorOf(other) => relates(Relation::Subvector, other)?,
            ConstraintKind::SameLengthAs(other) => relates(Relation::SameLength, other)?,
            ConstraintKind::SameSizeAs(other) => relates(Relation::SameSize, other)?,
            ConstraintKind::ElementType(_) => Rule::BoundBy(Relation::Element, constraint.types),
            ConstraintKind::TypeSmallerThan(other) => {
                let rule =
                    Rule::BoundBy(Relation::Smaller, own.named_type.ok_or(Misfit::NotAValueType)?);
                return Ok(Self { slot: port(other)?.slot, rule, reason });
            }
        };
        Ok(Self { slot: own.slot, rule, reason })
    }

    /// Whether it narrowed anything.
    #[inline]
    #[expect(clippy::ptr_arg, reason = "a `SlotId` indexes the vector")]
    pub(crate) fn apply(
        &self,
        slots: &mut Vec<Slot>,
        cache: &mut TypeCache,
        strictness: Strictness,
    ) -> Result<bool, Conflict> {
        let own = slots[self.slot];
        let narrowed = |types, reason| Slot { types, reason };
        let (new, other) = match self.rule {
            Rule::Is(types) => (narrowed(cache.meet(own.types, types), self.reason), None),
            Rule::Has(kind) => (narrowed(cache.restrict(own.types, kind), self.reason), None),
            Rule::Follows(id) => {
                (narrowed(cache.meet(own.types, slots[id].types), slots[id].reason), None)
            }
            Rule::Same(id) => {
                let types = cache.meet(own.types, slots[id].types);
                let back = narrowed(cache.meet(slots[id].types, types), own.reason);
                (narrowed(types, slots[id].reason), Some((id, back)))
            }
            Rule::Relates(relation, id) => {
                let [first, second] = cache.relate([own.types, slots[id].types], relation);
                (narrowed(first, self.reason), Some((id, narrowed(second, self.reason))))
            }
            Rule::BoundBy(relation, fixed) => {
                let [first, second] = cache.relate([fixed, own.types], relation);
                if first.is_impossible() && strictness == Strictness::Strict {
                    return Err(Conflict(*self));
                }
                (narrowed(second, self.reason), None)
            }
        };
        let is_impossible =
            new.types.is_impossible() || other.is_some_and(|(_, slot)| slot.types.is_impossible());
        if is_impossible && strictness == Strictness::Strict {
            return Err(Conflict(*self));
        }
        let mut has_narrowed = false;
        for (id, slot) in std::iter::once((self.slot, new)).chain(other) {
            let old = &mut slots[id];
            if old.types != slot.types {
                // A step that only brings in a mode is not the reason for the types.
                let is_news = cache.reduced(old.types) != cache.reduced(slot.types);
                *old = Slot {
                    types: slot.types,
                    reason: if is_news { slot.reason } else { old.reason },
                };
                has_narrowed = true;
            }
        }
        Ok(has_narrowed)
    }
}

/// One pass over `steps`. Whether it narrowed anything.
pub(crate) fn apply_all(
    steps: &[Step],
    slots: &mut Vec<Slot>,
    cache: &mut TypeCache,
    strictness: Strictness,
) -> Result<bool, Conflict> {
    steps.iter().try_fold(false, |has_narrowed, step| {
        Ok(step.apply(slots, cache, strictness)? | has_narrowed)
    })
}
