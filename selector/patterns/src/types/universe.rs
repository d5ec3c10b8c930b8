//! The value types of one target, and what each kind of constraint leaves of a set of them.

use evaluate::World;
use machine::{ByMode, ValueType, ValueTypeId, ValueTypes};

use super::TypeSet;
use crate::dialect::Dialect;

/// A constraint on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Integer,
    Float,
    Vector,
}

/// A constraint between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    /// The first is narrower than the second.
    Smaller,
    /// The first is the element of the second.
    Element,
    /// The first is a shorter vector of the second's elements.
    Subvector,
    SameLength,
    SameSize,
}

/// A pointer type such as `iPTR`, which stands for one of several types until the DAG is built.
#[derive(Debug)]
struct Wildcard {
    id: ValueTypeId,
    stands_for: TypeSet,
}

#[derive(Debug)]
pub(crate) struct Universe {
    types: Vec<ValueType>,
    /// The types that a register class holds in some mode. Inference invents no others.
    pub(crate) legal: TypeSet,
    integers: TypeSet,
    floats: TypeSet,
    vectors: TypeSet,
    /// Vectors and tuples of vectors whose size is a multiple of a run-time constant.
    scalable: TypeSet,
    wildcards: Vec<Wildcard>,
    /// What each of `iAny` and its kin expands to.
    overloads: Vec<(ValueTypeId, TypeSet)>,
}

impl Universe {
    pub(crate) fn new(
        world: &World,
        table: &ValueTypes,
        legal: &[ByMode<ValueTypeId>],
        dialect: Dialect,
    ) -> Self {
        let select = |keep: &dyn Fn(&ValueType) -> bool| -> TypeSet {
            table.iter().filter(|(_, value_type)| keep(value_type)).map(|(id, _)| id).collect()
        };
        let has = |value_type: &ValueType, field| {
            world.record(value_type.record).int(field).is_some_and(|number| number != 0)
        };
        let legal: TypeSet =
            legal.iter().flat_map(|types| types.iter().map(|(_, &id)| id)).collect();
        let integers = select(&|value_type| value_type.is_integer);
        let floats = select(&|value_type| value_type.is_float);
        let vectors = select(&|value_type| value_type.is_vector);
        let capabilities = select(&|value_type| has(value_type, "isCheriCapability"));

        let addresses =
            if dialect.pointer_matches_anything { select(&|_| true) } else { integers - vectors };
        let wildcards = [("iPTR", addresses), ("cPTR", capabilities)]
            .into_iter()
            .filter_map(|(name, stands_for)| Some(Wildcard { id: table.named(name)?, stands_for }))
            .collect();
        let pointer: TypeSet = table.named("iPTR").into_iter().collect();
        let capability = table.named("cPTR").filter(|_| legal.overlaps(capabilities));
        let overloads = [
            ("pAny", pointer | capability.into_iter().collect()),
            ("iPTRAny", pointer),
            ("iAny", legal & integers),
            ("fAny", legal & floats),
            ("vAny", legal & vectors),
            ("Any", legal - pointer),
        ];
        Self {
            types: table.iter().map(|(_, value_type)| value_type.clone()).collect(),
            legal,
            integers: integers | pointer,
            floats,
            vectors,
            scalable: select(&|value_type| value_type.is_scalable || has(value_type, "NF")),
            wildcards,
            overloads: (overloads.into_iter())
                .filter_map(|(name, types)| Some((table.named(name)?, types)))
                .collect(),
        }
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> TypeSet {
        match kind {
            Kind::Integer => self.integers,
            Kind::Float => self.floats,
            Kind::Vector => self.vectors,
        }
    }

    /// Replaces `iAny` and its kin by the legal types that they stand for.
    pub(super) fn expand(&self, set: TypeSet) -> TypeSet {
        (self.overloads.iter().filter(|(id, _)| set.contains(*id)))
            .fold(set, |set, &(overload, types)| set.filter(|id| id != overload) | types)
    }

    /// The types that both sets allow.
    ///
    /// A pointer met with one integer type becomes that type. Met with several it stays a pointer,
    /// which counts as inferred.
    pub(super) fn meet(&self, left: TypeSet, right: TypeSet) -> TypeSet {
        let mut common = left & right;
        for wildcard in &self.wildcards {
            let matched = match (left.contains(wildcard.id), right.contains(wildcard.id)) {
                (true, false) => (right & wildcard.stands_for) - left,
                (false, true) => (left & wildcard.stands_for) - right,
                _ => continue,
            };
            if matched.len() > 1 {
                common.insert(wildcard.id);
            } else {
                common = common | matched;
            }
        }
        common
    }

    /// What is assumed of the two sides of `relation` when nothing is known about them.
    pub(super) fn assumptions(&self, relation: Relation) -> [TypeSet; 2] {
        match relation {
            Relation::Element => [self.legal - self.vectors, self.legal & self.vectors],
            Relation::Subvector => [self.legal & self.vectors; 2],
            _ => [self.legal; 2],
        }
    }

    /// Keeps the types of each side that have a partner on the other. `None` if the sides cannot
    /// even be compared, which LLVM refuses although another mode may be fine.
    pub(super) fn relate(&self, relation: Relation, sides: [TypeSet; 2]) -> Option<[TypeSet; 2]> {
        let size = |id| (self.scalable.contains(id), self[id].size);
        let length =
            |id| self[id].is_vector.then(|| (self[id].is_scalable, self[id].element_count));
        Some(match relation {
            Relation::Smaller => return self.order_by_size(sides),
            Relation::Element => partnered(sides, |part, whole| self[whole].element == Some(part)),
            Relation::Subvector => partnered(sides, |part, whole| {
                let (part, whole) = (&self[part], &self[whole]);
                part.is_vector
                    && (part.element, part.is_scalable) == (whole.element, whole.is_scalable)
                    && part.element_count < whole.element_count
            }),
            Relation::SameLength => partnered(sides, |left, right| length(left) == length(right)),
            Relation::SameSize => partnered(sides, |left, right| size(left) == size(right)),
        })
    }

    fn order_by_size(&self, [small, big]: [TypeSet; 2]) -> Option<[TypeSet; 2]> {
        if small.is_empty() || big.is_empty() {
            return Some([TypeSet::EMPTY; 2]);
        }
        // Where both are possible, LLVM settles on integers.
        let in_both = |family: TypeSet| small.overlaps(family) && big.overlaps(family);
        let mut family =
            [self.integers, self.floats].into_iter().find(|&family| in_both(family))?;
        if !in_both(family & self.vectors) {
            family = family - self.vectors;
        }
        let (mut small, mut big) = (small & family, big & family);

        // LLVM compares only with one extreme scalar and one extreme vector, and fixed vectors sort
        // before scalable ones. That leaves more types than a pairwise comparison would.
        let shape = |id: ValueTypeId| (self[id].is_vector, self[id].is_scalable);
        // A pointer has no size of its own, and llvm-tblgen takes it to be wider than any other type.
        let is_pointer = |id| self.wildcards.iter().any(|wildcard| wildcard.id == id);
        let width = |id: ValueTypeId| (is_pointer(id), self[id].scalar_size(), self[id].size);
        let order = |&id: &ValueTypeId| (shape(id), width(id));
        for group in [family - self.vectors, family & self.vectors] {
            if let Some(least) = (small & group).iter().min_by_key(order) {
                big = big.filter(|id| shape(id) != shape(least) || width(id) > width(least));
            }
            if let Some(most) = (big & group).iter().max_by_key(order) {
                small = small.filter(|id| shape(id) != shape(most) || width(id) < width(most));
            }
        }
        Some([small, big])
    }
}

fn partnered(
    [left, right]: [TypeSet; 2],
    fits: impl Fn(ValueTypeId, ValueTypeId) -> bool,
) -> [TypeSet; 2] {
    [
        left.filter(|own| right.iter().any(|other| fits(own, other))),
        right.filter(|own| left.iter().any(|other| fits(other, own))),
    ]
}

impl std::ops::Index<ValueTypeId> for Universe {
    type Output = ValueType;

    fn index(&self, id: ValueTypeId) -> &ValueType {
        &self.types[id.index()]
    }
}
