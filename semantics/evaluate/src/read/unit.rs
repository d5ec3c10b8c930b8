//! Walks a program file by file, and splits it into units: the statements that the journal knows.

use std::sync::Arc;

use rowan::{TextRange, TextSize};
use rustc_hash::FxHashMap;
use syntax::Cursor;

use crate::Progress;
use crate::engine::{Engine, Halt};
use crate::explain::lost::LostName;
use crate::explain::report::Report;
use crate::program::{Includer, Inclusion};
use crate::reuse::journal::{Effect, Entry};
use crate::reuse::sheet::Sheet;
use crate::splice::{Pieces, Spliced};
use crate::store::{Span, UnitId};
use crate::{File, Place, Program, Source, codes, limits};

/// The files of the program, which may still be loading on another thread.
pub(crate) struct Feed<'o> {
    incoming: Box<dyn Iterator<Item = Inclusion> + 'o>,
    count: usize,
    /// Each with its index, until its `include` is met.
    arrived: FxHashMap<Includer, (usize, Inclusion)>,
}

impl<'o> Feed<'o> {
    pub(crate) fn new(incoming: impl Iterator<Item = Inclusion> + 'o) -> Self {
        Self { incoming: Box::new(incoming), count: 0, arrived: FxHashMap::default() }
    }

    /// Lets the loader finish, also if evaluation has stopped early.
    pub(crate) fn drain(&mut self) {
        self.incoming.by_ref().for_each(drop);
    }

    fn take(&mut self, from: Includer) -> Option<Reading> {
        while !self.arrived.contains_key(&from) {
            let inclusion = self.incoming.next()?;
            self.arrived.insert(inclusion.from, (self.count, inclusion));
            self.count += 1;
        }
        let (inclusion, Inclusion { source, spliced, .. }) = self.arrived.remove(&from)?;
        let (source, pieces) = match spliced {
            Some(Spliced { source, pieces }) => (source, Some(pieces)),
            None => (source?, None),
        };
        let (unit, start, sheet) = (UnitId::new(0), 0.into(), Sheet::default());
        Some(Reading { inclusion, source, pieces, sheet, unit, start })
    }
}

/// The text that is being read.
pub(crate) struct Reading {
    inclusion: usize,
    pub(crate) source: Arc<Source>,
    /// Of a text that is spliced.
    pieces: Option<Pieces>,
    /// Empty unless a journal is kept.
    pub(crate) sheet: Sheet,
    unit: UnitId,
    start: TextSize,
}

impl Reading {
    fn place(&self, range: TextRange) -> Place {
        self.pieces.as_ref().map_or(Place { file: self.source.file, range }, |it| it.place(range))
    }
}

/// How far a run has come.
#[derive(Default)]
pub(crate) struct RunProgress<'o> {
    /// `None` while it is still loading.
    pub(crate) program: Option<&'o Program>,
    pub(crate) reports: Vec<Report>,
    /// Of other reports, and of errors.
    pub(crate) report_counts: [usize; 2],
    pub(crate) evaluated: usize,
    pub(crate) includes: usize,
    /// Statements that govern the one being evaluated within its unit, and that one.
    nesting: u32,
    runaways: u32,
    pub(crate) bytes_done: usize,
    bytes_reported: usize,
    /// The last statement with new text, until the observer has been told of it.
    edit: Option<Place>,
    has_told_of_edit: bool,
}

impl RunProgress<'_> {
    fn has_given_up(&self) -> bool {
        self.runaways >= limits::RUNAWAY_STATEMENTS
    }
}

impl Engine<'_> {
    pub(crate) fn evaluate_program(&mut self) {
        self.sheets.start_run();
        self.read_file(None);
    }

    /// Whether no further statement is to be read.
    pub(crate) fn is_stopped(&self) -> bool {
        self.halt == Some(Halt::Cancelled) || self.progress.has_given_up()
    }

    pub(crate) fn include(&mut self, statement: Cursor<'_>) {
        let (reading, place) = (self.reading(), self.reading().place(statement.range()));
        // Of the includes in text that was spliced in, only those that failed are left.
        let from =
            (place.file == reading.source.file).then_some((reading.inclusion, place.range.end()));
        // A unit's text does not say what it includes.
        self.log.is_volatile = true;
        self.progress.includes += 1;
        self.read_file(from);
    }

    fn read_file(&mut self, from: Includer) {
        let Some(mut reading) = self.feed.take(from) else {
            return self.lost.add(Arc::new(LostName::Anything));
        };
        let source = reading.source.clone();
        let key = self.log.is_recording.then(|| {
            let key;
            (key, reading.sheet) = self.sheets.open(&source);
            key
        });
        let is_unchanged = reading.sheet.is_unchanged && reading.pieces.is_none();
        let outer = self.reading.replace(reading);
        if self.progress.nesting > 0 {
            self.enter_unit(TextRange::up_to(TextSize::of(&*source.text)));
            self.statements(source.parse.cursor());
        } else if is_unchanged {
            self.unchanged_statements(source.parse.cursor());
        } else {
            self.statements(source.parse.cursor());
        }
        if source.hides_its_end() {
            self.lost.add(Arc::new(LostName::Anything));
        }
        if let Some((key, reading)) = key.zip(std::mem::replace(&mut self.reading, outer)) {
            self.sheets.close(key, reading.sheet);
        }
    }

    #[inline]
    pub(crate) fn reading(&self) -> &Reading {
        self.reading.as_ref().expect("a file is being read")
    }

    pub(crate) fn reading_mut(&mut self) -> &mut Reading {
        self.reading.as_mut().expect("a file is being read")
    }

    #[inline]
    pub(crate) fn span(&self, range: TextRange) -> Span {
        let reading = self.reading();
        Span { unit: reading.unit, range: range.checked_sub(reading.start).unwrap_or_default() }
    }

    pub(crate) fn starts_with_identifier(&self, range: TextRange) -> bool {
        !self.reading().source.text[range].starts_with(['"', '!', '[', '(', '{', '?'])
    }

    /// The first two words on the line from `range` on.
    pub(crate) fn first_words(&self, range: TextRange) -> Vec<String> {
        let rest = self.reading().source.text[range.start().into()..].chars();
        let line: String = rest.take(200).take_while(|&character| character != '\n').collect();
        let words =
            line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        words.filter(|word| !word.is_empty()).take(2).map(str::to_owned).collect()
    }

    /// Whether two spans of the current unit start on different lines.
    pub(crate) fn are_on_different_lines(&self, first: Span, second: Span) -> bool {
        let reading = self.reading();
        let between = TextRange::empty(first.range.start()).cover_offset(second.range.start());
        first.unit != reading.unit
            || second.unit != reading.unit
            || reading.source.text[between + reading.start].contains(['\n', '\r'])
    }

    /// An error may be marked right after the text that it is about, as a missing `;` is.
    pub(crate) fn has_syntax_error(&self, range: TextRange) -> bool {
        let parse = &self.reading().source.parse;
        !parse.errors().is_empty()
            && !parse
                .errors_in(TextRange::new(range.start(), range.end() + TextSize::new(1)))
                .is_empty()
    }

    /// Evaluates text, in silence if it has a syntax error. Returns whether it has none.
    pub(crate) fn guarded(&mut self, range: TextRange, evaluate: impl FnOnce(&mut Self)) -> bool {
        let is_damaged = self.has_syntax_error(range);
        self.muted += u32::from(is_damaged);
        evaluate(self);
        self.muted -= u32::from(is_damaged);
        !is_damaged
    }

    /// An effect on the scope outlives the unit only if the unit's own statement has it.
    pub(crate) fn perform_in_scope(&mut self, effect: Effect) {
        if self.progress.nesting == 1 && self.scopes.record.is_none() {
            self.perform(effect)
        } else {
            self.apply_effect(&effect)
        }
    }

    /// Makes the text in `range` the current unit, and takes its entry.
    fn enter_unit(&mut self, range: TextRange) -> Option<Entry> {
        let reading = self.reading.as_mut()?;
        let (id, entry) = if self.log.is_recording {
            let unit = reading.sheet.meet(&reading.source, range, || self.sheets.new_id());
            (unit.id, unit.entry.take())
        } else {
            (self.sheets.new_id(), None)
        };
        self.tables.units.set(id.index(), (reading.source.file, range.start()));
        self.tables.splices.extend(reading.pieces.clone().map(|pieces| (id.index(), pieces)));
        (reading.unit, reading.start) = (id, range.start());
        entry
    }

    /// Evaluates a statement, or replays it. Inside another unit it is simply evaluated.
    pub(crate) fn in_unit(&mut self, range: TextRange, evaluate: impl FnOnce(&mut Self)) {
        self.progress.nesting += 1;
        if self.progress.nesting > 1 {
            self.here = self.span(range);
            evaluate(self);
        } else if self.halt != Some(Halt::Cancelled) {
            self.top_level_unit(range, evaluate);
        }
        self.progress.nesting -= 1;
    }

    fn top_level_unit(&mut self, range: TextRange, evaluate: impl FnOnce(&mut Self)) {
        let entry = self.enter_unit(range);
        let file = self.reading().source.file;
        let is_new = entry.is_none();
        let mut entry = entry.unwrap_or_default();
        let is_damaged = self.has_syntax_error(range);
        if is_damaged || !self.replay(&mut entry) {
            self.note_evaluation(is_new, entry.premises.is_some(), self.reading().place(range));
            self.here = self.span(range);
            self.record_entry(self.reading().unit, &mut entry, |engine| {
                // Recovery looks beyond the statement, so its text does not fix its tree.
                engine.log.is_volatile = is_damaged;
                evaluate(engine);
            });
            if self.halt == Some(Halt::Limit) {
                self.note_runaway(&mut entry, range);
            } else if self.halt.is_none() && self.observer.is_cancelled() {
                self.halt = Some(Halt::Cancelled);
            }
        }
        let errors = self.progress.report_counts[1];
        self.collect_reports(&entry.reports);
        if is_new && self.sheets.run > 1 && self.progress.report_counts[1] > errors {
            self.tell_of_edit();
        }
        let sheet = &mut self.reading_mut().sheet;
        if let Some(unit) = sheet.units[..sheet.met].last_mut() {
            unit.entry = Some(entry);
        }
        self.note_bytes(file, range.len().into());
    }

    fn note_runaway(&mut self, entry: &mut Entry, range: TextRange) {
        self.halt = None;
        self.progress.runaways += 1;
        if self.progress.has_given_up() {
            let message = format!(
                "evaluation stops here, at the limit of {} statements that pass a limit",
                limits::RUNAWAY_STATEMENTS
            );
            entry.reports.push(Report::new(
                &codes::LIMIT,
                self.span(TextRange::empty(range.end())),
                message,
            ));
        }
    }

    /// When an edit starts to ripple through old statements, what is known so far is published.
    fn note_evaluation(&mut self, is_new: bool, was_reusable: bool, place: Place) {
        let progress = &mut self.progress;
        progress.evaluated += 1;
        if is_new {
            progress.edit = Some(place);
        } else if was_reusable {
            self.tell_of_edit();
        }
    }

    fn tell_of_edit(&mut self) {
        let RunProgress { edit, program, has_told_of_edit, .. } = self.progress;
        if let (Some(edit), Some(program), false, None) =
            (edit, program, has_told_of_edit, self.halt)
        {
            self.progress.has_told_of_edit = true;
            let diagnostics = self.diagnostics(program);
            self.observer.edit_evaluated(edit, diagnostics);
        }
    }

    fn note_bytes(&mut self, file: File, bytes: usize) {
        const INTERVAL: usize = 64 << 10;
        let progress = &mut self.progress;
        progress.bytes_done += bytes;
        if let Some(program) =
            progress.program.filter(|_| progress.bytes_done >= progress.bytes_reported + INTERVAL)
        {
            progress.bytes_reported = progress.bytes_done;
            let total: usize = program.sources().iter().map(|source| source.text.len()).sum();
            self.observer.progress(Progress {
                file,
                fraction: (progress.bytes_done as f32 / total as f32).min(1.0),
            });
        }
    }
}
