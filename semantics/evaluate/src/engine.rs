//! The state of one run, its budget, and the making of values.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::Observer;
use crate::construct::finish::Finishing;
use crate::construct::instance::Recursion;
use crate::explain::lost::LostNames;
use crate::explain::report::Blame;
use crate::limits;
use crate::read::scope::Scopes;
use crate::read::unit::{Feed, Reading, RunProgress};
use crate::reuse::intern::Index;
use crate::reuse::journal::Log;
use crate::reuse::sheet::Sheets;
use crate::rewrite::apply::Applications;
use crate::rewrite::convert::SubtypeCache;
use crate::rewrite::substitute::Substitutions;
use crate::store::*;
use crate::world::Tables;

/// Steps between two looks at the limits and at the observer.
const CHECK_INTERVAL: u64 = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The statement hit a limit. What is left of it fails quickly and in silence.
    Limit,
    Cancelled,
}

/// An open `defset`.
pub(crate) struct Defset {
    pub(crate) element_type: TypeId,
    pub(crate) span: Span,
    pub(crate) elements: Vec<ValueId>,
}

/// The records of one class, as far as `!instances` has looked.
#[derive(Default)]
pub(crate) struct Derived {
    pub(crate) scanned: usize,
    pub(crate) records: Vec<RecordId>,
}

/// What one run hands to the next.
#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) store: Store,
    pub(crate) index: Index,
    pub(crate) sheets: Sheets,
}

pub(crate) struct Engine<'o> {
    pub(crate) store: Store,
    pub(crate) index: Index,
    pub(crate) sheets: Sheets,
    pub(crate) tables: Tables,
    pub(crate) version: Option<u32>,
    pub(crate) observer: &'o mut dyn Observer,

    pub(crate) feed: Feed<'o>,
    pub(crate) reading: Option<Reading>,
    pub(crate) progress: RunProgress<'o>,
    pub(crate) scopes: Scopes,
    pub(crate) defsets: Vec<Defset>,
    pub(crate) lost: LostNames,
    /// The numbers of named records that are spelled `anonymous_N`.
    pub(crate) squatters: BTreeSet<u32>,
    /// Whether the name of any record is a text with `anonymous_` in it.
    pub(crate) has_lookalikes: bool,
    pub(crate) derived: FxHashMap<Name, Derived>,
    /// Bytes of the records, classes and multiclasses.
    pub(crate) field_memory: usize,

    /// What the current top-level statement has read and done.
    pub(crate) log: Log,
    pub(crate) substitutions: Substitutions,
    pub(crate) applications: Applications,
    pub(crate) subtypes: SubtypeCache,
    /// The records in their final pass. Each waits for the next, which is an instance.
    pub(crate) finishing: Vec<Finishing>,
    pub(crate) blames: Vec<Blame>,
    /// The text that is being evaluated.
    pub(crate) here: Span,
    pub(crate) recursion: Recursion,
    /// While positive, errors are not reported, because the text has a syntax error.
    pub(crate) muted: u32,
    pub(crate) halt: Option<Halt>,
    steps: u64,
    next_check: u64,
}

impl<'o> Engine<'o> {
    pub(crate) fn new(
        memory: Memory,
        feed: Feed<'o>,
        version: Option<u32>,
        observer: &'o mut dyn Observer,
    ) -> Self {
        Self {
            store: memory.store,
            index: memory.index,
            sheets: memory.sheets,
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
            has_lookalikes: false,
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

    pub(crate) fn into_parts(self) -> (Memory, Tables) {
        (Memory { store: self.store, index: self.index, sheets: self.sheets }, self.tables)
    }

    /// Whether the project's LLVM is known to be older than `version`.
    pub(crate) fn is_before(&self, version: u32) -> bool {
        self.version.is_some_and(|known| known < version)
    }

    /// Whether the project's LLVM is known to be `version` or newer.
    pub(crate) fn is_since(&self, version: u32) -> bool {
        self.version.is_some_and(|known| known >= version)
    }

    pub(crate) fn reset_budget(&mut self) {
        (self.steps, self.next_check, self.halt) = (0, CHECK_INTERVAL, None);
    }

    /// Accounts for work. Returns whether it may go on.
    #[inline]
    pub(crate) fn step(&mut self, count: usize) -> bool {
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

    pub(crate) fn check_memory(&mut self) {
        if self.store.size() + self.field_memory + self.log.prototype_memory > limits::MEMORY {
            self.exceed("the values take", limits::MEMORY, "bytes of memory");
        }
    }

    /// Makes a node as it is, without folding it.
    #[inline]
    pub(crate) fn node(&mut self, kind: Kind, type_id: TypeId, operands: &[ValueId]) -> ValueId {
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
    pub(crate) fn int(&mut self, value: i64) -> ValueId {
        ValueId::small_int(value)
            .unwrap_or_else(|| self.node(Kind::LargeInt, TypeId::INT, &large_int_parts(value)))
    }

    pub(crate) fn name(&mut self, text: &str) -> Name {
        self.store.names.intern(text.as_bytes())
    }

    /// Whether a string may have this many bytes. If not, that is reported.
    pub(crate) fn allows_string(&mut self, length: usize) -> bool {
        if length > limits::STRING_LENGTH {
            self.exceed("a string has", limits::STRING_LENGTH, "bytes");
        }
        self.step(length / 32)
    }

    pub(crate) fn string(&mut self, text: &[u8], is_code: bool) -> ValueId {
        if !self.allows_string(text.len()) {
            return ValueId::FAILED;
        }
        ValueId::formatted(self.store.names.intern(text), is_code)
    }

    /// Whether a list may have this many elements. If not, that is reported.
    pub(crate) fn allows_list(&mut self, length: u64) -> bool {
        if length > limits::LIST_LENGTH as u64 {
            self.exceed("a list has", limits::LIST_LENGTH, "elements");
        }
        self.halt.is_none()
    }

    pub(crate) fn list(&mut self, element_type: TypeId, elements: &[ValueId]) -> ValueId {
        let list_type = self.list_type(element_type);
        self.list_of_type(list_type, elements)
    }

    pub(crate) fn list_of_type(&mut self, list_type: TypeId, elements: &[ValueId]) -> ValueId {
        if !self.allows_list(elements.len() as u64) {
            return ValueId::FAILED;
        }
        self.node(Kind::List, list_type, elements)
    }

    /// `bits` from single bits, lowest first.
    pub(crate) fn bits(&mut self, bits: &[ValueId]) -> ValueId {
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
    pub(crate) fn bits_of_number(&mut self, number: i64, width: u32) -> ValueId {
        if width <= PACKED_WIDTH {
            return ValueId::packed_bits(width, number as u32);
        }
        let bit = |position| ValueId::bit(position < 64 && number >> position & 1 != 0);
        let bits: smallvec::SmallVec<[ValueId; 64]> = (0..width).map(bit).collect();
        self.bits(&bits)
    }

    /// A reference to a field or loop variable.
    pub(crate) fn variable(&mut self, name: Name, type_id: TypeId) -> ValueId {
        self.node(
            Kind::Variable,
            type_id,
            &[ValueId::string(name), ValueId::number(Mask::plain_bit(name))],
        )
    }

    /// A template's `NAME`.
    pub(crate) fn implicit_name(&mut self, template: &Template) -> ValueId {
        self.node(
            Kind::Variable,
            TypeId::STRING,
            &[template.implicit_name, ValueId::number(template.mask_bit)],
        )
    }

    pub(crate) fn anonymous_name(&mut self, label: Label) -> ValueId {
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
    pub(crate) fn operands(&self, value: ValueId, kind: Kind) -> Option<Operands> {
        self.store.operands(value, kind).map(Operands::from_slice)
    }
}

pub(crate) type Operands = smallvec::SmallVec<[ValueId; 16]>;
