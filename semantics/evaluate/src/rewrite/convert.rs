//! How types relate, and how a value becomes one of another type.
//!
//! There are two strengths. To *convert* works on what is known now. To *cast* may also leave a
//! `!cast` that waits for a later pass, if the types allow it.

use super::fold::Context;
use crate::codes;
use crate::engine::{Engine, Operands};
use crate::store::*;

const SUBTYPE_SLOTS: usize = 1 << 10;

/// Recent answers to "is this record type that one?", each with its epoch.
pub(crate) struct SubtypeCache(Box<[(TypeId, TypeId, u32, bool)]>);

impl Default for SubtypeCache {
    fn default() -> Self {
        Self(vec![(TypeId::UNKNOWN, TypeId::UNKNOWN, 0, true); SUBTYPE_SLOTS].into())
    }
}

fn fits(number: i64, width: u32) -> bool {
    width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1)
}

impl Engine<'_> {
    /// Whether a record of this type derives from `class`.
    pub(crate) fn type_derives(&mut self, type_id: TypeId, class: Name) -> bool {
        (0..)
            .map_while(|position| {
                self.type_class(type_id, position).map(|own| self.class_derives(own, class))
            })
            .any(|derives| derives)
    }

    pub(crate) fn type_class(&self, type_id: TypeId, position: usize) -> Option<Name> {
        self.store.type_classes(type_id)?.get(position).copied()
    }

    /// Whether an error lost a parent of the type, so that nothing can be said against it.
    pub(crate) fn is_uncertain(&mut self, type_id: TypeId) -> bool {
        type_id == TypeId::UNKNOWN || self.type_derives(type_id, Name::UNKNOWN_CLASS)
    }

    fn is_subclass(&mut self, from: TypeId, to: TypeId) -> bool {
        let slot = (from.index() * 31 + to.index()) % SUBTYPE_SLOTS;
        let (cached_from, cached_to, epoch, answer) = self.subtypes.0[slot];
        if (cached_from, cached_to, epoch) == (from, to, self.log.epoch) {
            return answer;
        }
        let mut verdicts = (0..).map_while(|position| {
            self.type_class(to, position).map(|class| self.type_derives(from, class))
        });
        let answer = verdicts.all(|derives| derives) || self.is_uncertain(from);
        self.subtypes.0[slot] = (from, to, self.log.epoch, answer);
        answer
    }

    /// Strips the list levels that two types share.
    fn innermost(&self, mut from: TypeId, mut to: TypeId) -> (TypeId, TypeId, usize) {
        let mut depth = 0;
        while let (Some(from_element), Some(to_element)) =
            (self.store.element_type(from), self.store.element_type(to))
        {
            (from, to, depth) = (from_element, to_element, depth + 1);
        }
        (from, to, depth)
    }

    /// Whether a value of type `from` is one of type `to` as it stands.
    #[inline]
    pub(crate) fn is_a(&mut self, from: TypeId, to: TypeId) -> bool {
        if from == to {
            return true;
        }
        if from.is_simple() && to.is_simple() {
            return from == TypeId::UNKNOWN || to == TypeId::UNKNOWN;
        }
        self.is_compound_a(from, to)
    }

    fn is_compound_a(&mut self, from: TypeId, to: TypeId) -> bool {
        let (from, to, _) = self.innermost(from, to);
        match (self.store.type_data(from), self.store.type_data(to)) {
            (TypeData::Record(_), TypeData::Record(_)) => self.is_subclass(from, to),
            (TypeData::Unknown, _) | (_, TypeData::Unknown) => true,
            _ => false,
        }
    }

    /// Whether some values of type `from` can become one of type `to`.
    pub(crate) fn is_convertible(&mut self, from: TypeId, to: TypeId) -> bool {
        use TypeData::{Bit, Bits, Int};
        let (from, to, _) = self.innermost(from, to);
        match (self.store.type_data(from), self.store.type_data(to)) {
            (Int, Bit | Bits(_)) | (Bit | Bits(_), Int) | (Bit, Bits(1)) | (Bits(1), Bit) => true,
            _ => self.is_a(from, to),
        }
    }

    /// The type of a list or `!if` that holds both. Where either would do, the second wins.
    pub(crate) fn common_type(&mut self, first: TypeId, second: TypeId) -> Option<TypeId> {
        if first == second || second == TypeId::UNKNOWN {
            return Some(first);
        }
        let are_records = |engine: &Self, a, b| {
            engine.store.type_classes(a).and(engine.store.type_classes(b)).is_some()
        };
        if !are_records(self, first, second) {
            if self.is_convertible(first, second) {
                return Some(second);
            }
            if self.is_convertible(second, first) {
                return Some(first);
            }
        }
        let (first, second, depth) = self.innermost(first, second);
        let common =
            are_records(self, first, second).then(|| self.common_classes(first, second))?;
        Some((0..depth).fold(common, |element, _| self.list_type(element)))
    }

    /// The nearest classes of `first` that `second` also has.
    fn common_classes(&mut self, first: TypeId, second: TypeId) -> TypeId {
        let mut pending = self.store.type_classes(first).unwrap_or_default().to_vec();
        let mut common = Vec::new();
        if self.is_uncertain(first) || self.is_uncertain(second) {
            (pending, common) = (Vec::new(), vec![Name::UNKNOWN_CLASS]);
        }
        while let Some(class) = pending.pop().filter(|_| self.step(4)) {
            if self.type_derives(second, class) {
                common.push(class);
            } else if let Some(class) = self.find_class(class) {
                pending.extend_from_slice(&self.store.lineage(class.body.header.lineage).parents);
            }
        }
        self.record_type(common)
    }

    pub(crate) fn convert(&mut self, value: ValueId, to: TypeId) -> Option<ValueId> {
        let from = self.store.type_of(value);
        if from == to || from == TypeId::UNKNOWN || to == TypeId::UNKNOWN {
            return Some(value);
        }
        let to_width = self.store.type_width(to);
        if let Some(width) = self.store.bits_width(value) {
            return match to {
                TypeId::BIT if width == 1 => self.store.bits_element(value, 0),
                TypeId::INT => self.store.numeric(value).map(|number| self.int(number)),
                _ => None,
            };
        }
        if let Some(number) = self.store.numeric(value) {
            return match (to, to_width) {
                (TypeId::INT, _) => Some(self.int(number)),
                (TypeId::BIT, _) => (0..=1).contains(&number).then_some(ValueId::bit(number == 1)),
                (_, Some(width)) if from == TypeId::INT || width == 1 => {
                    fits(number, width).then(|| self.bits_of_number(number, width))
                }
                _ => None,
            };
        }
        if let Some(mut elements) = self.operands(value, Kind::List) {
            let element_type = self.store.element_type(to)?;
            let mut is_changed = false;
            for element in &mut elements {
                let converted = crate::with_stack(|| self.convert(*element, element_type))?;
                is_changed |= std::mem::replace(element, converted) != converted;
            }
            self.step(elements.len());
            return Some(if is_changed { self.list_of_type(to, &elements) } else { value });
        }
        if self.is_a(from, to) {
            return Some(value);
        }
        (from == TypeId::BIT && to_width == Some(1)).then(|| self.bits(&[value]))
    }

    #[inline]
    pub(crate) fn cast(&mut self, value: ValueId, to: TypeId) -> Option<ValueId> {
        let from = self.store.type_of(value);
        if self.is_a(from, to) {
            return Some(value);
        }
        self.convert(value, to).or_else(|| {
            self.is_convertible(from, to)
                .then(|| self.apply(Kind::Cast, to, &[value], Context::OUTSIDE))
        })
    }

    /// The value as a field of this type holds it: cast, and `bits` spelled out one by one.
    #[inline]
    pub(crate) fn coerce(&mut self, value: ValueId, to: TypeId) -> Option<ValueId> {
        if to == TypeId::BIT
            && let Some(number @ (0 | 1)) = self.store.int(value)
        {
            return Some(ValueId::bit(number == 1));
        }
        if value.as_packed_bits().is_some() && self.store.type_of(value) == to {
            return Some(value);
        }
        let value = self.cast(value, to)?;
        Some(match self.store.type_width(to) {
            Some(width) if value == ValueId::UNSET => {
                self.bits(&Operands::from_elem(value, width as usize))
            }
            Some(width) if self.store.bits_width(value).is_none() => {
                let bits: Operands =
                    (0..width as usize).map(|position| self.bit_of(value, position)).collect();
                self.bits(&bits)
            }
            _ => value,
        })
    }

    #[inline]
    pub(crate) fn bit_of(&mut self, value: ValueId, position: usize) -> ValueId {
        if value.as_bit().is_some() || value == ValueId::UNSET || value == ValueId::FAILED {
            return value;
        }
        self.store
            .bits_element(value, position)
            .unwrap_or_else(|| self.bit_of_whole(value, position))
    }

    /// One bit of a value that is not spelled out in bits.
    fn bit_of_whole(&mut self, value: ValueId, position: usize) -> ValueId {
        if let Some(number) = self.store.int(value) {
            return ValueId::bit(number >> (position % 64) & 1 != 0);
        }
        if self.store.is_concrete(value) && self.store.kind(value) != Some(Kind::Cond) {
            let message = format!("`{}` has no bit {position}", self.show(value));
            return self.fail(&codes::TYPE_MISMATCH, message);
        }
        if self.store.is_own_bit(value) {
            return value;
        }
        self.node(Kind::BitOf, TypeId::BIT, &[value, ValueId::number(position)])
    }
}
