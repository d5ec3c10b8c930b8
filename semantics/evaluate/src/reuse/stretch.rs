//! Replays many statements of an unchanged file at once.
//!
//! Neighbours read mostly the same, and much of it from one another. What is left of their reads
//! is checked once, and then their effects are applied without a look at their text.

use std::ops::Range;

use rustc_hash::FxHashSet;
use syntax::Cursor;

use super::journal::{Effect, Premises, Question, Read};
use crate::engine::Engine;
use crate::read::scope::Surroundings;

/// One changed answer sends a whole stretch back to its statements.
const MOST_UNITS: usize = 512;

/// Top-level statements that follow one another, and what they need of all that comes before.
pub(crate) struct Stretch {
    statements: usize,
    units: Range<usize>,
    premises: Premises,
}

/// How far a run had come before a statement.
#[derive(Clone, Copy)]
struct Mark {
    statement: usize,
    unit: usize,
    number: u32,
    position: u32,
    surroundings: Surroundings,
}

impl Engine<'_> {
    /// The statements of a file whose text is that of the last run.
    pub(crate) fn unchanged_statements(&mut self, file: Cursor<'_>) {
        let mut statements = file.nodes();
        let mut here = self.mark(0);
        // The statements since this one were all replayed.
        let mut start = here;
        while !self.is_stopped() {
            let (count, may_join) = if let Some(count) = self.replay_stretch(here.statement) {
                statements.nth(count - 1);
                (count, false)
            } else if let Some(statement) = statements.next() {
                let work = |engine: &Self| (engine.progress.evaluated, engine.progress.includes);
                let before = work(self);
                self.governed(statement);
                (1, work(self) == before && self.may_join(here))
            } else {
                break;
            };
            let next = self.mark(here.statement + count);
            if !may_join || next.unit - start.unit >= MOST_UNITS {
                self.join(start, if may_join { next } else { here });
                start = next;
            }
            here = next;
        }
        if !self.is_stopped() {
            self.join(start, here);
        }
    }

    fn mark(&self, statement: usize) -> Mark {
        Mark {
            statement,
            unit: self.reading().sheet.met,
            number: self.tables.labels.len() as u32,
            position: self.tables.order.len() as u32,
            surroundings: self.scopes.surroundings,
        }
    }

    fn premises_of(&self, units: Range<usize>) -> impl Iterator<Item = &Premises> {
        let units = self.reading().sheet.units[units].iter();
        units.filter_map(|unit| unit.entry.as_ref()?.premises.as_ref())
    }

    /// Whether the statement at `mark` leaves nothing in scope, and asks nothing that its
    /// neighbours could answer in part.
    fn may_join(&self, mark: Mark) -> bool {
        let mut reads =
            self.premises_of(mark.unit..self.reading().sheet.met).flat_map(|it| &it.reads);
        self.scopes.surroundings == mark.surroundings
            && !self.is_stopped()
            && !reads
                .any(|it| matches!(it, Read::Number(..) | Read::FirstNumber(_) | Read::Derived(..)))
    }

    fn join(&mut self, start: Mark, end: Mark) {
        if start.statement == end.statement {
            return;
        }
        // Whatever defines a name asks for it first, so the first answer is the one from outside.
        let mut asked = FxHashSet::default();
        let is_from_outside = |read: &&Read| match read.question() {
            question if !asked.insert(question) => false,
            Question::Record(id) => self.tables.positions.get(id.index()) < Some(start.position),
            Question::IsTaken(label) => self.tables.number(label) < start.number,
            _ => true,
        };
        let reads = self.premises_of(start.unit..end.unit).flat_map(|it| &it.reads);
        let premises = Premises {
            surroundings: start.surroundings,
            label_count: end.number - start.number,
            reads: reads.filter(is_from_outside).cloned().collect(),
        };
        let (statements, units) = (end.statement - start.statement, start.unit..end.unit);
        let stretches = &mut self.reading_mut().sheet.stretches;
        stretches.insert(start.statement, Stretch { statements, units, premises });
    }

    /// Returns how many statements it stands for. One that no longer holds is forgotten.
    fn replay_stretch(&mut self, statement: usize) -> Option<usize> {
        let mut stretch = self.reading_mut().sheet.stretches.remove(&statement)?;
        if stretch.units.start != self.reading().sheet.met || !self.hold(&mut stretch.premises) {
            return None;
        }
        let mut sheet = std::mem::take(&mut self.reading_mut().sheet);
        let file = self.reading().source.file;
        for unit in &sheet.units[stretch.units.clone()] {
            self.tables.units.set(unit.id.index(), (file, unit.range.start()));
            self.progress.bytes_done += usize::from(unit.range.len());
            let Some(entry) = &unit.entry else { continue };
            for effect in &entry.effects {
                // Their scopes end within the stretch.
                if !matches!(effect, Effect::Let(_) | Effect::Local(..)) {
                    self.apply_effect(effect);
                }
            }
            if !entry.reports.is_empty() {
                self.collect_reports(&entry.reports);
            }
        }
        let count = stretch.statements;
        sheet.met = stretch.units.end;
        sheet.stretches.insert(statement, stretch);
        self.reading_mut().sheet = sheet;
        Some(count)
    }
}
