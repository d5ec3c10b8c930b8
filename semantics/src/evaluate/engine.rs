//! The state of one run, its budget, and the making of values.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Observer;
use super::apply::Applications;
use super::convert::SubtypeCache;
use super::finish::Finishing;
use super::instance::Recursion;
use super::intern::Index;
use super::journal::Log;
use super::lost::LostNames;
use super::report::Blame;
use super::scope::Scopes;
use super::substitute::Substitutions;
use super::unit::{Feed, Reading, RunProgress, Units};
use crate::limits;
use crate::store::*;
use crate::world::Tables;

/// Steps between two looks at the limits and at the observer.
const CHECK_INTERVAL: u64 = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// The statement hit a limit. What is left of it fails quickly and in silence.
    Limit,
    Cancelled,
}

/// An open `defset`.
pub(super) struct Defset {
    pub(super) element_type: TypeId,
    pub(super) span: Span,
    pub(super) elements: Vec<ValueId>,
}

/// The records of one class, as far as `!instances` has looked.
#[derive(Default)]
pub(super) struct Derived {
    pub(super) scanned: usize,
    pub(super) records: Vec<RecordId>,
}

/// What one run hands to the next.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) store: Store,
    pub(super) index: Index,
    pub(super) units: Units,
}

pub(super) struct Engine<'o> {
    pub(super) store: Store,
    pub(super) index: Index,
    pub(super) units: Units,
    pub(super) tables: Tables,
    pub(super) version: Option<u32>,
    pub(super) observer: &'o mut dyn Observer,

    pub(super) feed: Feed<'o>,
    pub(super) reading: Option<Reading>,
    pub(super) progress: RunProgress<'o>,
    pub(super) scopes: Scopes,
    pub(super) defsets: Vec<Defset>,
    pub(super) lost: LostNames,
    /// The numbers of named records that are spelled `anonymous_N`.
    pub(super) squatters: BTreeSet<u32>,
    pub(super) derived: FxHashMap<Name, Derived>,
    /// Bytes of the records, classes and multiclasses.
    pub(super) field_memory: usize,

    /// What the current top-level statement has read and done.
    pub(super) log: Log,
    pub(super) substitutions: Substitutions,
    pub(super) applications: Applications,
    pub(super) subtypes: SubtypeCache,
    /// The records in their final pass. Each waits for the next, which is an instance.
    pub(super) finishing: Vec<Finishing>,
    pub(super) blames: Vec<Blame>,
    /// The text that is being evaluated.
    pub(super) here: Span,
    pub(super) recursion: Recursion,
    /// While positive, errors are not reported, because the text has a syntax error.
    pub(super) muted: u32,
    pub(super) halt: Option<Halt>,
    steps: u64,
    next_check: u64,
}

impl<'o> Engine<'o> {
    pub(super) fn new(
        memory: Memory,
        feed: Feed<'o>,
        version: Option<u32>,
        observer: &'o mut dyn Observer,
    ) -> Self {
        Self {
            store: memory.store,
            index: memory.index,
            units: memory.units,
            feed,
            reading: None,
            progress: RunProgress::default(),
            applications: Applications::default(),
            subtypes: SubtypeCache::default(),
            tables: Tables::default(),
            version,
            observer,
            scopes: Scopes::default(),
            defsets: Vec::new(),
            lost: LostNames::default(),
            squatters: BTreeSet::new(),
            derived: FxHashMap::default(),
            field_memory: 0,
            log: Log::default(),
            substitutions: Substitutions::default(),
            finishing: Vec::new(),
            blames: Vec::new(),
            here: Span { unit: UnitId::new(0), range: Default::default() },
            recursion: Recursion::default(),
            muted: 0,
            halt: None,
            steps: 0,
            next_check: CHECK_INTERVAL,
        }
    }

    pub(super) fn into_parts(self) -> (Memory, Tables) {
        (Memory { store: self.store, index: self.index, units: self.units }, self.tables)
    }

    /// Whether the project's LLVM is known to be older than `version`.
    pub(super) fn is_before(&self, version: u32) -> bool {
        self.version.is_some_and(|known| known < version)
    }

    /// Whether the project's LLVM is known to be `version` or newer.
    pub(super) fn is_since(&self, version: u32) -> bool {
        self.version.is_some_and(|known| known >= version)
    }

    pub(super) fn reset_budget(&mut self) {
        (self.steps, self.next_check, self.halt) = (0, CHECK_INTERVAL, None);
    }

    /// Accounts for work. Returns whether it may go on.
    #[inline]
    pub(super) fn step(&mut self, count: usize) -> bool {
        self.steps += count as u64;
        if self.steps >= self.next_check {
            self.check_budget();
        }
        self.halt.is_none()
    }

    #[cold]
    fn check_budget(&mut self) {
        self.next_check = self.steps + CHECK_INTERVAL;
        if self.observer.is_cancelled() {
            self.halt = Some(Halt::Cancelled);
        } else if self.steps > limits::STEPS {
            self.exceed("this statement takes", limits::STEPS as usize, "steps");
        } else {
            self.check_memory();
        }
    }

    pub(super) fn check_memory(&mut self) {
        if self.store.size() + self.field_memory + self.log.prototype_memory > limits::MEMORY {
            self.exceed("the values take", limits::MEMORY, "bytes of memory");
        }
    }

    /// Makes a node as it is, without folding it.
    #[inline]
    pub(super) fn node(&mut self, kind: Kind, type_id: TypeId, operands: &[ValueId]) -> ValueId {
        if !self.step(1 + operands.len() / 4) {
            return ValueId::FAILED;
        }
        match self.store.intern_node(&mut self.index.nodes, kind, type_id, operands) {
            Ok(value) => value,
            Err(Refusal::FailedOperand) => ValueId::FAILED,
            Err(Refusal::TooDeep) => {
                self.exceed("a value nests", limits::VALUE_DEPTH as usize, "levels")
            }
            Err(Refusal::TooLarge) => {
                self.exceed("a value has", limits::VALUE_SIZE as usize, "parts")
            }
        }
    }

    #[inline]
    pub(super) fn int(&mut self, value: i64) -> ValueId {
        ValueId::small_int(value)
            .unwrap_or_else(|| self.node(Kind::LargeInt, TypeId::INT, &large_int_parts(value)))
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        self.store.names.intern(text.as_bytes())
    }

    /// Whether a string may have this many bytes. If not, that is reported.
    pub(super) fn allows_string(&mut self, length: usize) -> bool {
        if length > limits::STRING_LENGTH {
            self.exceed("a string has", limits::STRING_LENGTH, "bytes");
        }
        self.step(length / 32)
    }

    pub(super) fn string(&mut self, text: &[u8], is_code: bool) -> ValueId {
        if !self.allows_string(text.len()) {
            return ValueId::FAILED;
        }
        ValueId::formatted(self.store.names.intern(text), is_code)
    }

    /// Whether a list may have this many elements. If not, that is reported.
    pub(super) fn allows_list(&mut self, length: u64) -> bool {
        if length > limits::LIST_LENGTH as u64 {
            self.exceed("a list has", limits::LIST_LENGTH, "elements");
        }
        self.halt.is_none()
    }

    pub(super) fn list(&mut self, element_type: TypeId, elements: &[ValueId]) -> ValueId {
        let list_type = self.list_type(element_type);
        self.list_of_type(list_type, elements)
    }

    pub(super) fn list_of_type(&mut self, list_type: TypeId, elements: &[ValueId]) -> ValueId {
        if !self.allows_list(elements.len() as u64) {
            return ValueId::FAILED;
        }
        self.node(Kind::List, list_type, elements)
    }

    /// `bits` from single bits, lowest first.
    pub(super) fn bits(&mut self, bits: &[ValueId]) -> ValueId {
        let pack = |packed: u32, bit: &ValueId| Some(packed << 1 | u32::from(bit.as_bit()?));
        if bits.len() <= PACKED_WIDTH as usize
            && let Some(packed) = bits.iter().rev().try_fold(0, pack)
        {
            return ValueId::packed_bits(bits.len() as u32, packed);
        }
        let type_id = self.bits_type(bits.len());
        self.node(Kind::Bits, type_id, bits)
    }

    /// The lowest `width` bits of `number`. Those past the 64th are zero.
    pub(super) fn bits_of_number(&mut self, number: i64, width: u32) -> ValueId {
        if width <= PACKED_WIDTH {
            return ValueId::packed_bits(width, number as u32);
        }
        let bit = |position| ValueId::bit(position < 64 && number >> position & 1 != 0);
        let bits: smallvec::SmallVec<[ValueId; 64]> = (0..width).map(bit).collect();
        self.bits(&bits)
    }

    /// A reference to a field or loop variable.
    pub(super) fn variable(&mut self, name: Name, type_id: TypeId) -> ValueId {
        self.node(
            Kind::Variable,
            type_id,
            &[ValueId::string(name), ValueId::number(Mask::plain_bit(name))],
        )
    }

    /// A template's `NAME`.
    pub(super) fn implicit_name(&mut self, template: &Template) -> ValueId {
        self.node(
            Kind::Variable,
            TypeId::STRING,
            &[template.implicit_name, ValueId::number(template.mask_bit)],
        )
    }

    pub(super) fn anonymous_name(&mut self, label: Label) -> ValueId {
        // Not through `node`: a record keeps its name even when the budget has run out.
        let operands = [ValueId::number(label.index())];
        let name = self.store.intern_node(
            &mut self.index.nodes,
            Kind::AnonymousName,
            TypeId::STRING,
            &operands,
        );
        name.unwrap_or(ValueId::FAILED)
    }

    /// A copy of the operands, so that the store can grow while they are in use.
    #[inline]
    pub(super) fn operands(&self, value: ValueId, kind: Kind) -> Option<Operands> {
        self.store.operands(value, kind).map(Operands::from_slice)
    }
}

pub(super) type Operands = smallvec::SmallVec<[ValueId; 16]>;
