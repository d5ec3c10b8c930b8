//! The warning for an enclosing `let` or a later parent that replaces the `Predicates` that a record
//! asked for.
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
    span: Span,
    is_by_parent: bool,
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
        (asked != given).then_some(Replaced {
            asked,
            given,
            span: item.name_span,
            is_by_parent: false,
        })
    }

    /// The `Predicates` of the open record.
    pub(crate) fn open_predicates(&self) -> Option<ValueId> {
        self.predicates(&self.scopes.record.as_ref()?.draft)
    }

    /// Whether the parent at `span` has replaced the list that the open record had `before` it.
    pub(crate) fn replaced_by_parent(
        &self,
        before: Option<ValueId>,
        span: Span,
    ) -> Option<Replaced> {
        let (asked, given) = (before?, self.open_predicates()?);
        (asked != given).then_some(Replaced { asked, given, span, is_by_parent: true })
    }

    pub(crate) fn warn_of_replaced_predicates(&mut self, draft: &Draft, replaced: Replaced) {
        let lists = [replaced.asked, replaced.given].map(|list| {
            self.store.operands(list, Kind::List).filter(|_| self.store.is_concrete(list))
        });
        let [Some(asked), Some(given)] = lists else { return };
        let lost: Vec<_> =
            asked.iter().copied().filter(|predicate| !given.contains(predicate)).collect();
        let is_emptied = given.is_empty();
        // If the body sets the list again, the author knows.
        if lost.is_empty()
            || self.predicates(draft) != Some(replaced.given)
            || !(replaced.is_by_parent && is_emptied || self.asks_for_predicates(draft, replaced))
        {
            return;
        }
        let lost: Vec<_> =
            lost.into_iter().map(|predicate| format!("`{}`", self.show(predicate))).collect();
        let culprit =
            if replaced.is_by_parent { "a later parent" } else { "the enclosing `let Predicates`" };
        let message =
            format!("{culprit} replaces this record's own list, so it loses {}", lost.join(", "));
        let own =
            self.store.frames(draft.header.origin).find(|frame| frame.kind != OriginKind::Foreach);
        let report = Report::new(
            &codes::REPLACED_PREDICATES,
            own.map_or(self.here, |frame| frame.span),
            message,
        );
        let note = if replaced.is_by_parent {
            "this parent sets `Predicates` again"
        } else {
            "the `let` is here"
        };
        self.report(report.note(replaced.span, note));
    }

    /// Among parents, an earlier one asks with a list that it has from its arguments.
    fn asks_for_predicates(&mut self, draft: &Draft, replaced: Replaced) -> bool {
        let parents = self.store.lineage(draft.header.lineage).parents.clone();
        let lists = parents.into_iter().filter_map(|parent| {
            let class = self.find_class(parent)?;
            Some((class.body.values.len() == 1, self.predicates(&class.body)?))
        });
        let lists: Vec<_> = lists.collect();
        match lists[..] {
            [.., (_, earlier), _] if replaced.is_by_parent => !self.store.is_concrete(earlier),
            _ => lists.iter().any(|&(is_alone, _)| is_alone),
        }
    }
}
