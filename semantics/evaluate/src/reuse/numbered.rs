//! Names that hold an anonymous number, as those that a nameless `defm` gives.
//!
//! As text, each would change whenever an anonymous record is added before it. So while a journal
//! is kept, such a name is a list of strings and labels, which each run spells anew.

use smallvec::SmallVec;

use super::journal::{Question, Read};
use crate::engine::Engine;
use crate::store::*;
use crate::world::has_number;

impl Engine<'_> {
    /// The list for a name that waits only for numbers. Two lists never spell the same text.
    fn numbered_name(&mut self, name: ValueId) -> Option<ValueId> {
        const MOST_PARTS: u32 = 64;
        let is_numbered =
            |node: Node| node.mask() == Mask::ANONYMOUS_NAME && node.size() < 4 * MOST_PARTS;
        if !self.log.is_recording || !self.store.node(name).is_some_and(is_numbered) {
            return None;
        }
        let (mut pending, mut parts) = (vec![name], SmallVec::<[ValueId; 8]>::new());
        let mut text = Vec::new();
        loop {
            let part = pending.pop();
            if let Some(piece) = part.and_then(ValueId::as_string) {
                text.extend_from_slice(self.store.names.bytes(piece));
                continue;
            }
            if let Some(operands) = part.and_then(|it| self.store.operands(it, Kind::StrConcat)) {
                pending.extend(operands.iter().rev());
                continue;
            }
            if has_number(&text)
                || !parts.is_empty() && text.first().is_some_and(u8::is_ascii_digit)
            {
                return None;
            }
            parts.push(self.string(&std::mem::take(&mut text), false));
            let Some(part) = part else { break };
            parts.push(ValueId::label(self.store.label(part)?));
        }
        Some(self.node(Kind::List, TypeId::STRING, &parts)).filter(|list| list.is_node())
    }

    /// The record of this list.
    pub(crate) fn peek_numbered(&self, list: ValueId) -> Option<RecordId> {
        self.tables.defs.get(self.tables.spellings.get(&list)?.index())
    }

    fn find_numbered(&mut self, list: ValueId) -> Option<RecordId> {
        let record = self.peek_numbered(list);
        self.log.read(Question::Numbered(list), || Read::Numbered(list, record));
        record
    }

    /// The list that a new record is to be known by. `None` if its name might be taken.
    pub(crate) fn claim_numbered(&mut self, name: ValueId) -> Option<ValueId> {
        let list = self.numbered_name(name).filter(|_| !self.has_lookalikes)?;
        self.log.read(Question::NoLookalikes, || Read::NoLookalikes);
        self.find_numbered(list).is_none().then(|| {
            self.spell(list);
            self.log.numbered.push(list);
            list
        })
    }

    /// What `!cast` of this name to `wanted` gives, if no number is needed to tell.
    pub(crate) fn cast_numbered(&mut self, name: ValueId, wanted: TypeId) -> Option<ValueId> {
        self.store.type_classes(wanted)?;
        let list = self.numbered_name(name)?;
        let record = ValueId::def(self.find_numbered(list)?);
        self.is_a(self.store.type_of(record), wanted).then_some(record)
    }

    /// The text of a list in this run. Not logged.
    pub(crate) fn spell(&mut self, list: ValueId) -> Name {
        let mut text = SmallVec::<[u8; 128]>::new();
        for &part in self.store.operands(list, Kind::List).unwrap_or_default() {
            text.extend_from_slice(&self.tables.name_bytes(&self.store, part));
        }
        let name = self.store.names.intern(&text);
        self.tables.spellings.insert(list, name);
        name
    }

    /// The same, for a statement whose outcome hangs on that text.
    pub(crate) fn read_spelling(&mut self, list: ValueId) -> Name {
        let parts = self.operands(list, Kind::List).unwrap_or_default();
        parts.into_iter().filter_map(ValueId::as_label).for_each(|label| _ = self.number(label));
        self.spell(list)
    }

    /// Before a lookup by text that might find, or with other numbers miss, one of the statement's own.
    pub(crate) fn read_own_spellings(&mut self) {
        for list in std::mem::take(&mut self.log.numbered) {
            let name = self.read_spelling(list);
            self.log.settle(Question::Def(name));
        }
    }
}
