//! Names that an earlier error may have kept from being defined. Their uses are not errors.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::engine::Engine;
use crate::reuse::journal::Effect;
use crate::store::{Kind, ValueId};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum LostName {
    /// A whole file is missing.
    Anything,
    /// A word in text that did not parse.
    Word(String),
    /// The known parts of a record's name, in order.
    Record(Vec<String>),
}

#[derive(Default)]
pub(crate) struct LostNames(FxHashSet<Arc<LostName>>);

impl LostNames {
    pub(crate) fn add(&mut self, name: Arc<LostName>) {
        self.0.insert(name);
    }

    pub(crate) fn covers(&self, name: &str, is_record: bool) -> bool {
        self.0.iter().any(|lost| match &**lost {
            LostName::Anything => true,
            LostName::Word(word) => word == name,
            LostName::Record(parts) => is_record && has_parts(name, parts),
        })
    }
}

fn has_parts(name: &str, parts: &[String]) -> bool {
    // A multiclass may put text before `NAME`, but a letter or two occur in too many names.
    let is_telling = parts.iter().map(String::len).sum::<usize>() > 2;
    let is_anchored =
        parts.first().is_none_or(|first| name.starts_with(first) || name.ends_with(first));
    let after = |rest: &'_ str, part: &String| rest.find(part).map(|found| found + part.len());
    (is_telling || is_anchored)
        && parts
            .iter()
            .try_fold(0, |start, part| Some(start + after(&name[start..], part)?))
            .is_some()
}

impl Engine<'_> {
    pub(crate) fn lose(&mut self, name: LostName) {
        self.perform(Effect::Lost(Arc::new(name)));
    }

    /// Notes that records with this name, or names built from it, were not defined.
    pub(crate) fn lose_records(&mut self, name: ValueId) {
        const MOST_PARTS: usize = 16;
        let (mut parts, mut pending) = (Vec::new(), vec![name]);
        for _ in 0..4 * MOST_PARTS {
            let Some(part) = pending.pop() else { break };
            if part == ValueId::FAILED || self.store.label(part).is_some() {
                return;
            }
            parts.extend(part.as_string().map(|text| self.text(text)));
            pending.extend(
                self.store.operands(part, Kind::StrConcat).unwrap_or_default().iter().rev(),
            );
        }
        self.lose(LostName::Record(parts));
    }
}
