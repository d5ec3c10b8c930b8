//! Nodes: their form in the pool, what can be asked of them, and how they are hash-consed.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::*;
use crate::limits;
use crate::store::{Slots, Store, TypeId};

// A node's header: kind, flags and length; type and depth; mask; size.
pub(super) const HEADER: usize = 4;
const KIND_BITS: u32 = 0x7f;
const CONCRETE: u32 = 0x80;
/// Those of the longest dag.
const MOST_OPERANDS: usize = 2 * limits::LIST_LENGTH + 2;
const SPREAD: u32 = 0x100;
const LENGTH_SHIFT: u32 = 9;
const _: () = assert!(MOST_OPERANDS < 1 << (u32::BITS - LENGTH_SHIFT));
const DEPTH_SHIFT: u32 = 20;
const LARGE_INT_SHIFT: u32 = 22;

#[derive(Clone, Copy)]
pub(crate) struct Node<'s> {
    header: &'s [ValueId; HEADER],
    rest: &'s [ValueId],
}

impl<'s> Node<'s> {
    #[inline]
    pub(crate) fn kind(self) -> Kind {
        Kind::ALL[(self.header[0].0 & KIND_BITS) as usize]
    }

    #[inline]
    pub(crate) fn is(self, kind: Kind) -> bool {
        self.header[0].0 & KIND_BITS == kind as u32
    }

    /// Only a list or `bits` can be without one.
    #[inline]
    pub(crate) fn first(self) -> ValueId {
        self.rest[0]
    }

    #[inline]
    pub(crate) fn operands(self) -> &'s [ValueId] {
        &self.rest[..(self.header[0].0 >> LENGTH_SHIFT) as usize]
    }

    /// A copy of the operands and their number, if they are few. Copying a fixed length is quicker.
    #[inline]
    pub(crate) fn few_operands(self) -> Option<([ValueId; 8], usize)> {
        let count = (self.header[0].0 >> LENGTH_SHIFT) as usize;
        self.rest.first_chunk().filter(|few| count <= few.len()).map(|few| (*few, count))
    }

    #[inline]
    pub(crate) fn type_id(self) -> TypeId {
        TypeId::new((self.header[1].0 & ((1 << DEPTH_SHIFT) - 1)) as usize)
    }

    #[inline]
    pub(crate) fn mask(self) -> u32 {
        self.header[2].0
    }

    #[inline]
    pub(crate) fn depth(self) -> u32 {
        self.header[1].0 >> DEPTH_SHIFT
    }

    /// The number of parts, with shared ones counted each time.
    #[inline]
    pub(crate) fn size(self) -> u32 {
        self.header[3].0
    }

    /// Whether it is `bits` that spell out one value: `{ x{2}, x{1}, x{0} }`.
    #[inline]
    pub(crate) fn is_spread(self) -> bool {
        self.header[0].0 & SPREAD != 0
    }

    fn is_concrete(self) -> bool {
        self.header[0].0 & CONCRETE != 0
    }
}

/// Why a node was not made.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    FailedOperand,
    TooDeep,
    TooLarge,
}

/// Finds the node with given contents. Only the evaluator needs it.
#[derive(Default)]
pub(crate) struct NodeIndex {
    /// By ordinal, the first node that has this one as its newest operand. Trees are made
    /// from the leaves up, so this finds room for many nodes without a cache miss in `table`.
    first_users: Slots<ValueId>,
    /// All other nodes, with their hashes.
    table: HashTable<(u32, ValueId)>,
    /// Whether an instance takes the place of the first identical expression, as LLVM's dumps
    /// show. That depends on the order of evaluation, so it is for a single run only.
    pub(crate) first_place_wins: bool,
}

impl Store {
    #[inline]
    pub(crate) fn node(&self, value: ValueId) -> Option<Node<'_>> {
        if !value.is_node() {
            return None;
        }
        let (header, rest) = self.nodes.from(value.payload()).split_first_chunk()?;
        Some(Node { header, rest })
    }

    /// The operands of `value`, if it is a node of this kind.
    #[inline]
    pub(crate) fn operands(&self, value: ValueId, kind: Kind) -> Option<&[ValueId]> {
        let node = self.node(value)?;
        node.is(kind).then(|| node.operands())
    }

    #[inline]
    pub(crate) fn kind(&self, value: ValueId) -> Option<Kind> {
        self.node(value).map(Node::kind)
    }

    #[inline]
    pub(crate) fn mask(&self, value: ValueId) -> u32 {
        if value.is_open() { self.node(value).map_or(0, Node::mask) } else { 0 }
    }

    /// Whether no reference or stuck operator is left. `?` is concrete.
    #[inline]
    pub(crate) fn is_concrete(&self, value: ValueId) -> bool {
        self.node(value).is_none_or(Node::is_concrete)
    }

    #[inline(always)]
    pub(crate) fn type_of(&self, value: ValueId) -> TypeId {
        match value.tag() {
            STRING | CODE => TypeId::STRING,
            INT => TypeId::INT,
            DEF => self.record_types[value.payload() as usize],
            PACKED_BITS => {
                TypeId::narrow_bits(value.payload() >> PACKED_WIDTH).unwrap_or(TypeId::UNKNOWN)
            }
            CLOSED_NODE | OPEN_NODE => self.node(value).map_or(TypeId::UNKNOWN, Node::type_id),
            _ if value.as_bit().is_some() => TypeId::BIT,
            _ => TypeId::UNKNOWN,
        }
    }

    /// The number, if `value` is an `int`.
    #[inline]
    pub(crate) fn int(&self, value: ValueId) -> Option<i64> {
        if value.tag() == INT {
            let unused = u32::BITS - TAG_SHIFT;
            return Some(i64::from((value.0 << unused) as i32 >> unused));
        }
        let parts = self.operands(value, Kind::LargeInt)?;
        Some(
            parts
                .iter()
                .rev()
                .fold(0, |sum, part| (sum << LARGE_INT_SHIFT) | part.as_number() as i64),
        )
    }

    /// The number, if `value` is an `int`, a `bit`, or `bits` that are all known.
    #[inline]
    pub(crate) fn numeric(&self, value: ValueId) -> Option<i64> {
        if let Some(bit) = value.as_bit() {
            return Some(i64::from(bit));
        }
        if let Some((_, bits)) = value.as_packed_bits() {
            return Some(i64::from(bits));
        }
        if value.is_open() {
            return None;
        }
        self.int(value).or_else(|| {
            let mut bits = self.operands(value, Kind::Bits)?.iter().enumerate();
            // Positions past 63 wrap, as they do in `llvm-tblgen`.
            bits.try_fold(0, |sum, (position, bit)| {
                Some(sum | i64::from(bit.as_bit()?) << (position % 64))
            })
        })
    }

    /// The width, if `value` is a sequence of single bits.
    #[inline]
    pub(crate) fn bits_width(&self, value: ValueId) -> Option<usize> {
        match value.as_packed_bits() {
            Some((width, _)) => Some(width as usize),
            None => self.operands(value, Kind::Bits).map(<[_]>::len),
        }
    }

    /// One bit of a sequence of bits.
    #[inline]
    pub(crate) fn bits_element(&self, value: ValueId, position: usize) -> Option<ValueId> {
        value
            .packed_bit(position)
            .or_else(|| self.operands(value, Kind::Bits)?.get(position).copied())
    }

    pub(crate) fn variable_name(&self, value: ValueId) -> Option<Name> {
        self.operands(value, Kind::Variable)?[0].as_string()
    }

    pub(crate) fn label(&self, value: ValueId) -> Option<Label> {
        Some(Label::new(self.operands(value, Kind::AnonymousName)?[0].as_number()))
    }

    /// Whether `value` stands for its own lowest bit. Other values are wrapped as `value{0}`.
    pub(crate) fn is_own_bit(&self, value: ValueId) -> bool {
        self.node(value).is_none_or(|node| {
            node.type_id() == TypeId::BIT && !matches!(node.kind(), Kind::Cond | Kind::Foldl)
        })
    }

    /// Adds the names of the variables that occur free in `value` and have a bit in `mask`.
    pub(crate) fn free_variables(&self, value: ValueId, mask: u32, names: &mut Vec<ValueId>) {
        // Only large parts are worth remembering.
        const SHARED_SIZE: u32 = 64;
        let mut visited = rustc_hash::FxHashSet::default();
        let mut pending = smallvec::SmallVec::<[ValueId; 32]>::from_slice(&[value]);
        while let Some(value) = pending.pop() {
            let Some(node) = self.node(value).filter(|node| node.mask() & mask != 0) else {
                continue;
            };
            if node.size() > SHARED_SIZE && !visited.insert(value) {
                continue;
            }
            let operands = node.operands();
            match (node.kind(), node.kind().body_position()) {
                (Kind::Variable | Kind::AnonymousName, _) if names.contains(&operands[0]) => {}
                (Kind::Variable | Kind::AnonymousName, _) => names.push(operands[0]),
                (_, Some(body)) => {
                    let mut inner = Vec::new();
                    crate::with_stack(|| self.free_variables(operands[body], mask, &mut inner));
                    names.extend(inner.into_iter().filter(|name| !operands[body..].contains(name)));
                    pending.extend_from_slice(&operands[..body]);
                }
                _ => pending.extend(operands.iter().copied().filter(|operand| operand.is_open())),
            }
        }
    }

    /// The mask of a body, less the variables that are bound around it.
    fn mask_outside(&self, body: ValueId, bound: &[ValueId]) -> u32 {
        let bit = |name: &ValueId| name.as_string().map_or(0, |name| 1 << Mask::plain_bit(name));
        let bound_bits = bound.iter().map(bit).fold(0, |mask, bit| mask | bit);
        let mut free = Vec::new();
        self.free_variables(body, bound_bits, &mut free);
        let others = free.iter().filter(|name| !bound.contains(name)).map(bit);
        others.fold(self.mask(body) & !bound_bits, |mask, bit| mask | bit)
    }

    /// What makes a node change although none of its operands does.
    fn own_mask(&self, kind: Kind, type_id: TypeId, operands: &[ValueId]) -> u32 {
        match kind {
            Kind::Variable => 1 << operands[1].as_number(),
            Kind::AnonymousName => Mask::ANONYMOUS_NAME,
            Kind::Exists | Kind::Instances => Mask::FINAL_PASS,
            Kind::Cast if self.type_classes(type_id).is_some() => Mask::FINAL_PASS,
            Kind::And if self.numeric(operands[0]) == Some(0) => Mask::ANY_PASS,
            Kind::Or if self.numeric(operands[0]) == Some(-1) => Mask::ANY_PASS,
            Kind::Bits if operands.iter().any(|&bit| bit.is_node() && !self.is_own_bit(bit)) => {
                Mask::ANY_PASS
            }
            _ => 0,
        }
    }

    fn are_spread(&self, bits: &[ValueId]) -> bool {
        let parts = |bit: &ValueId| self.operands(*bit, Kind::BitOf);
        let Some(&[base, _]) = bits.first().and_then(parts) else { return false };
        let is_in_place =
            |(position, bit)| parts(bit).is_some_and(|it| it == [base, ValueId::number(position)]);
        bits.iter().enumerate().all(is_in_place)
    }

    fn header(
        &self,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
    ) -> Result<[u32; HEADER], Refusal> {
        let mut concrete =
            matches!(kind, Kind::LargeInt | Kind::Bits | Kind::List | Kind::Dag | Kind::Cond);
        let (mut mask, mut depth, mut size) = (0, 0, 1 + operands.len() as u64);
        for &operand in operands {
            if let Some(node) = self.node(operand) {
                concrete &= node.is_concrete();
                mask |= node.mask();
                depth = depth.max(node.depth());
                size += u64::from(node.size());
            } else if operand == ValueId::FAILED {
                return Err(Refusal::FailedOperand);
            }
        }
        if depth >= limits::VALUE_DEPTH {
            return Err(Refusal::TooDeep);
        }
        if (concrete && size > u64::from(limits::VALUE_SIZE)) || operands.len() > MOST_OPERANDS {
            return Err(Refusal::TooLarge);
        }
        if let Some(body) = kind.body_position() {
            let outside = self.mask_outside(operands[body], &operands[body + 1..]);
            mask =
                operands[..body].iter().fold(outside, |mask, &operand| mask | self.mask(operand));
        }
        Ok([
            kind as u32
                | if concrete { CONCRETE } else { 0 }
                | if kind == Kind::Bits && self.are_spread(operands) { SPREAD } else { 0 }
                | (operands.len() as u32) << LENGTH_SHIFT,
            type_id.index() as u32 | (depth + 1) << DEPTH_SHIFT,
            mask | self.own_mask(kind, type_id, operands),
            u32::try_from(size).unwrap_or(u32::MAX),
        ])
    }

    pub(crate) fn intern_node(
        &mut self,
        index: &mut NodeIndex,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
    ) -> Result<ValueId, Refusal> {
        let ignored =
            if kind == Kind::Instance && index.first_place_wins { INSTANCE_PLACE } else { 0 };
        let is_wanted = |value: ValueId| {
            self.node(value).is_some_and(|node| {
                node.is(kind)
                    && node.type_id() == type_id
                    && node.operands()[ignored..] == operands[ignored..]
            })
        };
        let address =
            |operand: &ValueId| if operand.is_node() { operand.payload() as i32 } else { -1 };
        if let Ok(newest) = usize::try_from(operands.iter().map(address).fold(-1, i32::max)) {
            let newest = newest / HEADER;
            match index.first_users.get(newest) {
                None => {
                    let user = self.push_node(kind, type_id, operands)?;
                    index.first_users.set(newest, user);
                    return Ok(user);
                }
                Some(user) if is_wanted(user) => return Ok(user),
                Some(_) => {}
            }
        }

        let hash = hash_node(kind, type_id, &operands[ignored..]);
        let same = |&(other, value): &(u32, ValueId)| other == hash && is_wanted(value);
        if let Some(&(_, value)) = index.table.find(widen(hash), same) {
            return Ok(value);
        }
        let value = self.push_node(kind, type_id, operands)?;
        index.table.insert_unique(widen(hash), (hash, value), |&(hash, _)| widen(hash));
        Ok(value)
    }

    fn push_node(
        &mut self,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
    ) -> Result<ValueId, Refusal> {
        let header = self.header(kind, type_id, operands)?;
        let address = self.nodes.push(&header.map(ValueId), operands);
        Ok(ValueId::tagged(if header[2] == 0 { CLOSED_NODE } else { OPEN_NODE }, address))
    }
}

/// Spreads a stored 32-bit hash over the bits that the table reads.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x1_0000_0001)
}

#[inline]
fn hash_node(kind: Kind, type_id: TypeId, operands: &[ValueId]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write_u64((kind as u64) << 32 | type_id.index() as u64);
    let (pairs, odd) = operands.as_chunks();
    for [first, second] in pairs {
        hasher.write_u64(u64::from(first.0) << 32 | u64::from(second.0));
    }
    odd.iter().for_each(|last| hasher.write_u32(last.0));
    hasher.finish() as u32
}

/// The operands of a [`Kind::LargeInt`].
pub(crate) fn large_int_parts(value: i64) -> [ValueId; 3] {
    [0, 1, 2].map(|part| {
        ValueId::number(
            (value as u64 >> (part * LARGE_INT_SHIFT)) as usize % (1 << LARGE_INT_SHIFT),
        )
    })
}
