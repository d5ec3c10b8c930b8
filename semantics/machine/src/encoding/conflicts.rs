//! Finds the encodings that LLVM's generated decoder cannot tell apart.
//!
//! The decoder is a tree that switches on runs of bits, so this splits the encodings of each table
//! in the same way until every group has one member or no run divides it. Each encoding is looked
//! at once for each level of the tree, and never compared with all the others.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{EncodingBit, Entry};
use crate::finding::Finding;
use crate::{ModeId, Target, codes};
use evaluate::{Record, World};
use names::locate::Site;

/// One bit for each of an instruction's, lowest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Mask(SmallVec<[u64; 2]>);

impl Mask {
    fn of(positions: impl IntoIterator<Item = usize>) -> Self {
        let mut words: SmallVec<[u64; 2]> = smallvec![];
        for position in positions {
            words.resize(words.len().max(position / 64 + 1), 0);
            words[position / 64] |= 1 << (position % 64);
        }
        Self(words)
    }

    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let indices = 0..self.0.len().max(other.0.len());
        let mut words: SmallVec<_> =
            indices.map(|index| operation(self.word(index), other.word(index))).collect();
        while words.last() == Some(&0) {
            words.pop();
        }
        Self(words)
    }

    fn and(&self, other: &Self) -> Self {
        self.combine(other, |left, right| left & right)
    }

    fn or(&self, other: &Self) -> Self {
        self.combine(other, |left, right| left | right)
    }

    fn without(&self, other: &Self) -> Self {
        self.combine(other, |left, right| left & !right)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn has(&self, position: usize) -> bool {
        self.word(position / 64) >> (position % 64) & 1 != 0
    }

    /// The stretches of adjacent bits, lowest first.
    fn runs(&self) -> Vec<Self> {
        let positions: Vec<_> =
            (0..self.0.len() * 64).filter(|&position| self.has(position)).collect();
        positions
            .chunk_by(|low, high| low + 1 == *high)
            .map(|run| Self::of(run.iter().copied()))
            .collect()
    }
}

struct Candidate<'w> {
    instruction: Record<'w>,
    /// The record that has the `Inst`.
    record: Record<'w>,
    width: usize,
    fixed: Mask,
    ones: Mask,
    /// As they are written, with those that `Size` or `SoftFail` hides from the decoder.
    all_fixed: Mask,
    all_ones: Mask,
}

/// Encodings share a decoder if they have the same namespace, mode and size.
type TableKey<'w> = (&'w str, Option<ModeId>, i64);

pub(super) struct Decoders<'w> {
    world: &'w World,
    /// The decoder then reads the bits of each encoding from the other end.
    is_reversed: bool,
    tables: BTreeMap<TableKey<'w>, Vec<Candidate<'w>>>,
}

impl<'w> Decoders<'w> {
    pub(super) fn new(world: &'w World, target: &Target) -> Self {
        let settings = world.record(target.record()).def("InstructionSet");
        let is_reversed =
            settings.and_then(|settings| settings.bit("isLittleEndianEncoding")) == Some(true);
        Self { world, is_reversed, tables: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, entry: &Entry<'w>) {
        let Entry { instruction, record, encoding, .. } = entry;
        let size = record.int("Size").unwrap_or(0);
        let is_dag = entry.is_dag;
        let width = encoding.bits.len();
        let decoded: Range<usize> =
            0..if is_dag { width } else { usize::try_from(size).unwrap_or(0).saturating_mul(8) };
        if decoded.is_empty() {
            return;
        }
        // A `SoftFail` bit should have its value, but the instruction decodes without it too.
        let soft = record
            .get("SoftFail")
            .filter(|soft| soft.int() != Some(0))
            .and_then(|soft| soft.bits());
        let is_soft = |position| soft.and_then(|soft| soft.get(position)?.bit()) == Some(true);
        let is_reversed = self.is_reversed && !is_dag;
        let fixed = encoding.bits.iter().enumerate().filter_map(|(position, bit)| match *bit {
            EncodingBit::Fixed(value) => {
                Some((if is_reversed { width - 1 - position } else { position }, value))
            }
            _ => None,
        });
        let all = fixed.clone();
        let fixed =
            fixed.filter(|&(position, _)| decoded.contains(&position) && !is_soft(position));
        let candidate = Candidate {
            instruction: self.world.record(instruction.record),
            record: *record,
            width,
            all_fixed: Mask::of(all.clone().map(|(position, _)| position)),
            all_ones: Mask::of(all.filter_map(|(position, value)| value.then_some(position))),
            fixed: Mask::of(fixed.clone().map(|(position, _)| position)),
            ones: Mask::of(fixed.filter_map(|(position, value)| value.then_some(position))),
        };
        let namespace = record.string("DecoderNamespace").unwrap_or_default();
        self.tables.entry((namespace, entry.mode, size)).or_default().push(candidate);
    }

    pub(super) fn conflicts(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (&(namespace, mode, size), own) in &self.tables {
            // A mode's table also has the encodings that do not depend on the mode.
            let common = mode.and_then(|_| self.tables.get(&(namespace, None, size)));
            let table = own.iter().chain(common.into_iter().flatten()).collect();
            for mut group in inseparable_groups(table) {
                group.sort_by_key(|candidate| candidate.record.order());
                findings.extend(
                    (1..group.len()).map(|later| self.conflict(&group[..later], group[later])),
                );
            }
        }
        findings
    }

    fn conflict(&self, earlier: &[&Candidate], later: &Candidate) -> Finding {
        let is_same =
            |other: &Candidate| (&other.fixed, &other.ones) == (&later.fixed, &later.ones);
        // The group may be huge, and its start is enough to find a good example.
        let other = earlier.iter().take(16).find(|other| is_same(other)).unwrap_or(&earlier[0]);
        let names = [other, later].map(|candidate| candidate.instruction.name());
        let hiding = hiding_field(other, later);
        let reason = match hiding {
            Some(("Size", _)) => "they differ only in bits beyond their `Size`",
            Some(_) => "they differ only in `SoftFail` bits",
            None if is_same(other) => "they have the same fixed bits",
            None => "no run of fixed bits divides them",
        };
        let site = hiding
            .map_or(Site::record(later.record.id()), |(field, it)| Site::field(it.id(), field));
        let mut message =
            format!("the decoder cannot tell `{}` from `{}`: {reason}", names[1], names[0]);
        let name_width = names[0].len().max(names[1].len());
        for (name, candidate) in names.iter().zip([other, later]) {
            message += &format!("\n  {name:name_width$}  {}", self.picture(candidate));
        }
        Finding::new(&codes::ENCODING_CONFLICT, site, message)
            .with_note(Site::record(other.record.id()), format!("the encoding of `{}`", names[0]))
    }

    /// The fixed bits, with a dot for each other, highest first and in bytes.
    fn picture(&self, candidate: &Candidate) -> String {
        let mut picture = String::new();
        for written in (0..candidate.width).rev() {
            let position = if self.is_reversed { candidate.width - 1 - written } else { written };
            picture.push(match (candidate.fixed.has(position), candidate.ones.has(position)) {
                (false, _) => '.',
                (true, false) => '0',
                (true, true) => '1',
            });
            picture.extend((written % 8 == 0 && written > 0).then_some(' '));
        }
        picture
    }
}

/// The field that hides from the decoder a bit in which the two differ, and the record that has it.
fn hiding_field<'w>(
    left: &Candidate<'w>,
    right: &Candidate<'w>,
) -> Option<(&'static str, Record<'w>)> {
    let differing = left.all_ones.combine(&right.all_ones, |left, right| left ^ right);
    let differing = differing.and(&left.all_fixed).and(&right.all_fixed);
    let hider = [right, left].into_iter().find(|it| !differing.without(&it.fixed).is_empty())?;
    let size = usize::try_from(hider.record.int("Size")?).ok()?.saturating_mul(8);
    let is_inside = (0..size.min(hider.width)).any(|position| differing.has(position));
    Some((if is_inside { "SoftFail" } else { "Size" }, hider.record))
}

type Group<'a, 'w> = Vec<&'a Candidate<'w>>;

fn inseparable_groups<'a, 'w>(table: Group<'a, 'w>) -> Vec<Group<'a, 'w>> {
    let mut inseparable = Vec::new();
    let mut pending = vec![(table, Mask::default())];
    while let Some((group, tested)) = pending.pop() {
        if group.len() < 2 {
            continue;
        }
        let Some(bits) = next_test(&group, &tested) else {
            inseparable.push(group);
            continue;
        };
        for (value, members) in split(&group, &bits) {
            pending
                .push((members, if value.is_some() { tested.or(&bits) } else { tested.clone() }));
        }
    }
    inseparable
}

/// The members by their value in `bits`, or under `None` if not all of those are fixed.
fn split<'a, 'w>(group: &Group<'a, 'w>, bits: &Mask) -> BTreeMap<Option<Mask>, Group<'a, 'w>> {
    let mut parts = BTreeMap::<_, Group>::new();
    for &member in group {
        let value = bits.without(&member.fixed).is_empty().then(|| member.ones.and(bits));
        parts.entry(value).or_default().push(member);
    }
    parts
}

/// The bits that the decoder looks at next: those that all members fix, or else the run that
/// takes the most values among the members that fix all of it.
fn next_test(group: &Group, tested: &Mask) -> Option<Mask> {
    let untested = group.iter().map(|member| member.fixed.without(tested));
    let in_all = untested.clone().reduce(|all, fixed| all.and(&fixed))?;
    if !in_all.is_empty() {
        return Some(in_all);
    }
    let in_some = untested.reduce(|some, fixed| some.or(&fixed))?;
    let values = |run: &Mask| split(group, run).keys().flatten().count();
    let scored = in_some.runs().into_iter().rev().map(|run| (values(&run), run));
    let best = scored.filter(|&(values, _)| values > 0).max_by_key(|&(values, _)| values);
    best.map(|(_, run)| run).or_else(|| {
        // For exactly three, LLVM makes a last try with the lowest run that one of them fixes.
        let mut three = Some(group).filter(|group| group.len() == 3)?.clone();
        three.sort_by_cached_key(|member| member.instruction.name());
        three.iter().find_map(|member| member.fixed.without(tested).runs().into_iter().next())
    })
}
