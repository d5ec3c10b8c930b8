//! Hashes of what records mean, which can be compared between worlds and between runs.
//!
//! A record whose name holds an anonymous number stands for its contents, so neither renumbering
//! nor moving text changes a digest.

use std::path::Path;

use evaluate::{Class, File, Record, RecordId, Value, ValueId, ValueKind, World};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Database, Db};

const NUMBERED: &str = "anonymous_";

/// Three hashes of one record or value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest {
    /// Of its fields, in which a named record stands for its name.
    pub fields: u64,
    /// Of the classes that it has from LLVM's library. `SDTCisInt<0>` and `SDTCisFP<0>` differ only here.
    pub kinds: u64,
    /// Of both, with its name, and of all that it refers to in turn.
    pub deep: u64,
}

fn mix(left: u64, right: u64) -> u64 {
    xxh3_64_with_seed(&right.to_le_bytes(), left)
}

impl Digest {
    fn plain(hash: u64) -> Self {
        Self { fields: hash, kinds: 0, deep: hash }
    }

    fn text(text: &str) -> Self {
        Self::plain(xxh3_64(text.as_bytes()))
    }

    fn then(self, next: Self) -> Self {
        Self {
            fields: mix(self.fields, next.fields),
            kinds: self.kinds.wrapping_add(next.kinds),
            deep: mix(self.deep, next.deep),
        }
    }

    /// The order of fields means nothing.
    fn beside(self, other: Self) -> Self {
        Self {
            fields: self.fields.wrapping_add(other.fields),
            kinds: self.kinds.wrapping_add(other.kinds),
            deep: self.deep.wrapping_add(other.deep),
        }
    }
}

/// Whether the name of a record holds an anonymous number, as those of a nameless `defm` do too.
pub fn is_numbered(record: Record) -> bool {
    record.given_name().is_empty() || record.given_name().contains(NUMBERED)
}

/// The digests of one world.
#[derive(Default)]
pub struct Digests {
    records: Vec<Option<Digest>>,
    values: FxHashMap<ValueId, Digest>,
    parts: FxHashSet<RecordId>,
}

impl Digests {
    /// Of a record of that world.
    pub fn record(&self, record: RecordId) -> Digest {
        self.records[record.index()].unwrap_or_default()
    }

    /// Of the value of a field.
    pub fn value(&self, value: Value) -> Digest {
        match value.def() {
            Some(record) => self.mention(record),
            None => self.values.get(&value.id()).copied().unwrap_or_default(),
        }
    }

    /// Whether the record is numbered and another refers to it, so that it counts as a part of that one.
    pub fn is_part(&self, record: RecordId) -> bool {
        self.parts.contains(&record)
    }

    /// A record that is defined later, or is the one in hand, adds only its name.
    fn mention(&self, record: Record) -> Digest {
        let own = self.record(record.id());
        match is_numbered(record) {
            true => own,
            false => {
                let name = Digest::text(record.given_name());
                Digest { deep: mix(name.deep, own.deep), ..name }
            }
        }
    }

    fn new(world: &World, is_library: impl Fn(Class) -> bool) -> Self {
        let mut this = Self { records: vec![None; world.record_bound()], ..Self::default() };
        let mut kinds = FxHashMap::default();
        for record in world.defs() {
            let kind = *kinds.entry(record.record_type().index()).or_insert_with(|| {
                let classes = record.classes().into_iter().filter(|&class| is_library(class));
                classes.fold(0u64, |sum, class| sum.wrapping_add(xxh3_64(class.name().as_bytes())))
            });
            let name = if is_numbered(record) { "" } else { record.given_name() };
            let mut digest =
                Digest { fields: 0, kinds: kind, deep: mix(kind, Digest::text(name).deep) };
            for field in record.fields() {
                digest =
                    digest.beside(Digest::text(field.name).then(this.add(field.value, record)));
            }
            this.records[record.id().index()] = Some(digest);
        }
        this
    }

    fn add(&mut self, value: Value, owner: Record) -> Digest {
        if let Some(&known) = self.values.get(&value.id()) {
            return known;
        }
        let digest = match value.kind() {
            ValueKind::Def(record) => return self.add_mention(record, owner),
            ValueKind::Unset => Digest::plain(u64::MAX),
            ValueKind::Bit(bit) => Digest::plain(mix(1, bit.into())),
            ValueKind::Int(number) => Digest::plain(mix(1, number as u64)),
            ValueKind::String(text) => self.add_text(text, owner),
            ValueKind::Bits(bits) => {
                bits.iter().fold(Digest::plain(2), |all, bit| all.then(self.add(bit, owner)))
            }
            ValueKind::List(list) => {
                list.iter().fold(Digest::plain(3), |all, item| all.then(self.add(item, owner)))
            }
            ValueKind::Dag(dag) => [dag.head()].into_iter().chain(dag.arguments()).fold(
                Digest::plain(4),
                |all, argument| {
                    all.then(self.add(argument.value, owner))
                        .then(Digest::text(argument.name().unwrap_or_default()))
                },
            ),
            ValueKind::VarBit { name, bit } => Digest::text(name).then(Digest::plain(bit as u64)),
            ValueKind::Var(_) | ValueKind::Unresolved => {
                Digest::plain(5).then(self.add_text(&value.to_string(), owner))
            }
        };
        self.values.insert(value.id(), digest);
        digest
    }

    fn add_mention(&mut self, record: Record, owner: Record) -> Digest {
        if record != owner && is_numbered(record) {
            self.parts.insert(record.id());
        }
        self.mention(record)
    }

    fn add_text(&mut self, text: &str, owner: Record) -> Digest {
        // A checkout may have other line ends than its repository.
        if text.contains('\r') {
            return self.add_text(&text.replace('\r', ""), owner);
        }
        if !text.contains(NUMBERED) {
            return Digest::text(text);
        }
        let is_outside = |it: char| !it.is_alphanumeric() && it != '_';
        text.split_inclusive(is_outside).fold(Digest::default(), |all, piece| {
            let word = piece.trim_end_matches(is_outside);
            let digest = match word.contains(NUMBERED).then(|| owner.world().def(word)) {
                None => Digest::text(word),
                Some(None) => Digest::default(),
                Some(Some(record)) => self.add_mention(record, owner),
            };
            all.then(digest).then(Digest::text(&piece[word.len()..]))
        })
    }
}

#[salsa::tracked(returns(ref), no_eq)]
fn digests(db: &dyn Db) -> Digests {
    Digests::new(db.world(), |class| !db.is_own(class.place().file))
}

impl Database {
    /// Those of the latest evaluation.
    pub fn digests(&self) -> &Digests {
        digests(self)
    }

    /// Whether a file is the target's, and not one of LLVM's library.
    pub fn is_own(&self, file: File) -> bool {
        let inside = self.input(file).path(self).strip_prefix(self.root_folder());
        inside.is_ok_and(|path| !path.starts_with(Path::new("include")))
    }
}
