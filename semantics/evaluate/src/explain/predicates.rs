//! The warning for an enclosing `let` that replaces the `Predicates` that a record asked for.
//!
//! A record asks with a parent that has no other field, such as `Requires<[HasMul]>`. A list that
//! a larger class brings along is a default, and is meant to be replaced.

use super::report::Report;
use crate::codes;
use crate::engine::Engine;
use crate::read::scope::LetMode;
use crate::store::*;

#[derive(Clone, Copy)]
pub(crate) struct Replaced {
    asked: ValueId,
    given: ValueId,
    let_span: Span,
}

impl Engine<'_> {
    fn predicates(&self, draft: &Draft) -> Option<ValueId> {
        Some(draft.values[self.store.layout(draft.header.layout).slot(Name::PREDICATES)?])
    }

    /// Applies the enclosing `let`s, and tells whether they replaced `Predicates`.
    pub(crate) fn apply_lets_and_watch(&mut self, draft: &mut Draft) -> Option<Replaced> {
        let asked = self.predicates(draft);
        self.apply_lets(draft);
        let (asked, given) = (asked?, self.predicates(draft)?);
        let mut lets = self.scopes.lets.iter().rev();
        let item =
            lets.find(|item| item.name == Name::PREDICATES && item.mode == LetMode::Replace)?;
        (asked != given).then_some(Replaced { asked, given, let_span: item.name_span })
    }

    pub(crate) fn warn_of_replaced_predicates(&mut self, draft: &Draft, replaced: Replaced) {
        let lists = [replaced.asked, replaced.given].map(|list| {
            self.store.operands(list, Kind::List).filter(|_| self.store.is_concrete(list))
        });
        let [Some(asked), Some(given)] = lists else { return };
        let lost: Vec<_> =
            asked.iter().copied().filter(|predicate| !given.contains(predicate)).collect();
        // If the body sets the list again, the author knows.
        if lost.is_empty()
            || self.predicates(draft) != Some(replaced.given)
            || !self.asks_for_predicates(draft)
        {
            return;
        }
        let lost: Vec<_> =
            lost.into_iter().map(|predicate| format!("`{}`", self.show(predicate))).collect();
        let message = format!(
            "the enclosing `let Predicates` replaces this record's own list, so it loses {}",
            lost.join(", ")
        );
        let own =
            self.store.frames(draft.header.origin).find(|frame| frame.kind != OriginKind::Foreach);
        let report = Report::new(
            &codes::REPLACED_PREDICATES,
            own.map_or(self.here, |frame| frame.span),
            message,
        );
        self.report(report.note(replaced.let_span, "the `let` is here"));
    }

    fn asks_for_predicates(&mut self, draft: &Draft) -> bool {
        let parents = self.store.lineage(draft.header.lineage).parents.clone();
        parents.into_iter().any(|parent| {
            self.find_class(parent).is_some_and(|class| {
                class.body.values.len() == 1 && self.predicates(&class.body).is_some()
            })
        })
    }
}
