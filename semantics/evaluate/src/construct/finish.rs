//! The final pass of a record, in which its fields see one another, and its entry into the tables.

use crate::engine::Engine;
use crate::explain::report::{Activity, Report};
use crate::reuse::journal::{Effect, Question};
use crate::rewrite::substitute::{Bindings, Progress};
use crate::store::*;
use crate::{codes, limits};

/// A record in its final pass.
pub(crate) struct Finishing {
    pub(crate) draft: Draft,
    pub(crate) id: Option<RecordId>,
    /// The anonymous name that its prototype had, and the one that it has.
    pub(crate) renamed: Option<(Label, Label)>,
    /// By slot, what other fields saw of a field. Empty until one looks.
    pub(crate) looked_up: Vec<(Progress, ValueId)>,
}

impl Engine<'_> {
    /// Completes a `def`.
    pub(crate) fn define(&mut self, draft: Draft) {
        self.blaming(Activity::Record(draft.header.origin, draft.header.name), |engine| {
            engine.finishing.push(Finishing {
                draft,
                id: None,
                renamed: None,
                looked_up: Vec::new(),
            });
            if let Some(id) = engine.settle_name() {
                engine.resolve_fields(id, Bindings::default());
                engine.check_resolved();
                engine.run_checks();
                engine.check_defsets(id);
                let data = engine.record_data(id);
                engine.perform(Effect::Def(id, data));
            }
            engine.finishing.pop();
        });
    }

    fn current(&mut self) -> &mut Finishing {
        self.finishing.last_mut().expect("a record is being finished")
    }

    pub(crate) fn has_room_for_record(&mut self) -> bool {
        let has_room = self.tables.order.len() < limits::RECORDS;
        if !has_room {
            self.exceed("the program has", limits::RECORDS, "records");
        }
        has_room
    }

    /// Gives the record its final name and its handle, unless the name is unusable.
    fn settle_name(&mut self) -> Option<RecordId> {
        let RecordHeader { mut name, lineage, is_anonymous, .. } = self.current().draft.header;
        if !self.has_room_for_record() {
            return None;
        }
        if let Some(mut label) = self.store.label(name).filter(|_| is_anonymous) {
            // The first record from a prototype keeps its number. Later ones take new numbers.
            if self.is_taken(label) {
                let new = self.new_label();
                self.current().renamed = Some((label, new));
                label = new;
            }
            self.log.settle(Question::IsTaken(label));
            name = ValueId::label(label);
        } else if let Some(list) = self.claim_numbered(name) {
            name = list;
        } else {
            if name.is_open() {
                let mut pass = self.final_pass(Bindings::default());
                name = self.substitute(name, &mut pass);
            }
            name = ValueId::string(self.check_name(name)?);
        }
        self.current().draft.header.name = name;
        Some(self.def_identity(name, self.store.lineage(lineage).type_id))
    }

    fn check_name(&mut self, name: ValueId) -> Option<Name> {
        let Some(text) = name.as_string() else {
            if name != ValueId::FAILED {
                self.report_stuck("the name of this record", name);
                self.lose_records(name);
            }
            return None;
        };
        let Some(previous) = self.find_def(text) else { return Some(text) };
        let mut report = self.blamed_from(
            &codes::DUPLICATE_DEFINITION,
            None,
            format!("`{}` is already defined", self.text(text)),
        );
        let origin = self.read_record(previous).map(|(header, _)| header.origin)?;
        for frame in
            self.store.frames(origin).filter(|frame| frame.kind != OriginKind::Foreach).take(1)
        {
            let is_same = frame.span == report.span;
            report = report.note(
                frame.span,
                if is_same {
                    "this gives the name more than once"
                } else {
                    "the first definition is here"
                },
            );
        }
        self.report(report);
        None
    }

    /// Fields are resolved in order and in place, so a later one sees the result of an earlier one.
    pub(crate) fn resolve_fields(&mut self, id: RecordId, bindings: Bindings) {
        self.current().id = Some(id);
        let top = self.finishing.len() - 1;
        let draft = &self.finishing[top].draft;
        let (layout, count) = (draft.header.layout, draft.values.len());
        let first_open = draft.values.iter().position(|value| value.is_open());
        if first_open.is_some() || !draft.checks.is_empty() {
            let mut pass = self.final_pass(bindings);
            let mut next = first_open;
            while let Some(slot) = next {
                let value = self.finishing[top].draft.values[slot];
                let value = self.substitute_field(layout, slot, value, &mut pass);
                let values = &mut self.finishing[top].draft.values;
                values[slot] = value;
                let after = slot + 1;
                next = values[after..].iter().position(|it| it.is_open()).map(|gap| after + gap);
            }
            self.blame_field(None);
            let mut checks = std::mem::take(&mut self.current().draft.checks);
            checks.iter_mut().for_each(|check| self.substitute_check(check, &mut pass));
            self.current().draft.checks = checks;
        }
        self.step(4 + count / 8);
    }

    /// Asserts and dumps, after one more pass that sees the finished fields.
    pub(crate) fn run_checks(&mut self) {
        let mut checks = std::mem::take(&mut self.current().draft.checks);
        if checks.is_empty() {
            return;
        }
        self.current().looked_up.clear();
        let mut pass = self.final_pass(Bindings::default());
        checks.sort_by_key(|check| check.condition.is_none());
        for mut check in checks {
            self.substitute_check(&mut check, &mut pass);
            self.run_check(check);
        }
    }

    pub(crate) fn run_check(&mut self, check: Check) {
        let text = check
            .message
            .as_string()
            .map(|text| String::from_utf8_lossy(self.store.names.bytes(text)));
        let (code, message) = match (check.condition, text) {
            (Some(ValueId::FAILED), _) => return,
            (Some(condition), text) => match (self.store.numeric(condition), text) {
                (Some(0), Some(text)) => (&codes::ASSERTION, format!("assertion failed: {text}")),
                (Some(0), None) => (&codes::ASSERTION, "assertion failed".into()),
                (Some(_), _) => return,
                (None, _) if !self.store.is_concrete(condition) => (
                    &codes::UNRESOLVED,
                    format!(
                        "the condition of this `assert` is not known: `{}`",
                        self.show(condition)
                    ),
                ),
                (None, _) => (
                    &codes::TYPE_MISMATCH,
                    format!("`assert` needs a number, but {}", self.what_is(condition)),
                ),
            },
            (None, Some(text)) => {
                return self.report(Report::new(&codes::DUMP, check.span, text.into_owned()));
            }
            (None, None) if check.message == ValueId::FAILED => return,
            (None, None) if !self.store.is_concrete(check.message) => {
                return self.report_stuck("the text of this `dump`", check.message);
            }
            (None, None) => (
                &codes::TYPE_MISMATCH,
                format!("`dump` needs a string, but {}", self.what_is(check.message)),
            ),
        };
        let note =
            if check.condition.is_some() { "the `assert` is here" } else { "the `dump` is here" };
        let report = self.blamed_from(code, Some((check.span, note.into())), message);
        self.report(report);
    }

    fn check_defsets(&mut self, id: RecordId) {
        let record = ValueId::def(id);
        for position in 0..self.defsets.len() {
            let (wanted, span) = (self.defsets[position].element_type, self.defsets[position].span);
            if !self.is_a(self.store.type_of(record), wanted) {
                let message = format!(
                    "the `defset` needs {}, but {}",
                    self.a_type(wanted),
                    self.what_is(record)
                );
                let report = self.blamed_from(&codes::TYPE_MISMATCH, None, message);
                self.report(report.note(span, "the `defset` is here"));
            }
        }
    }

    /// The record as the tables keep it. If an earlier run gave the same, that copy is used.
    pub(crate) fn record_data(&mut self, id: RecordId) -> RecordData {
        let Draft { mut header, ref values, .. } = self.finishing[self.finishing.len() - 1].draft;
        header.is_broken |= header.has_lost_let || values.contains(&ValueId::FAILED);
        let earlier = self
            .store
            .record(id)
            .filter(|earlier| *earlier.header() == header && earlier.values() == values);
        earlier.cloned().unwrap_or_else(|| RecordData::new(header, values))
    }
}
