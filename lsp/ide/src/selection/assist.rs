//! Hover, definition and completion inside the comments that hold samples.
//!
//! Each gives `None` elsewhere, where the features of the language apply.

use std::ops::Range;

use evaluate::{OriginKind, Place, Record, TextRange, TextSize, World};
use selector::sample::{self, DIRECTIVES, OPERAND_CLASSES, OPERATOR_CLASSES, WrittenSample};

use super::samples::{SampleFile, text_range};
use super::{Breadth, Session};
use crate::analysis::{Position, Snapshot};
use project::lines::Unit;

/// What a completion in a sample is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A word of the samples' own syntax.
    Keyword,
    /// The name of a record.
    Record,
    /// A `$name`.
    Variable,
    /// A processor, a feature or an assumption.
    Setting,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub detail: String,
    pub kind: CompletionKind,
}

#[derive(Clone, Debug)]
pub struct Completions {
    /// What an item replaces. The client filters by it.
    pub range: TextRange,
    pub items: Vec<Completion>,
}

/// What may stand at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expected {
    Directive,
    Option,
    Triple,
    Processor,
    Feature,
    Assumption,
    Operator,
    Operand,
    Name,
    Attribute,
    Instruction,
}

struct Cursor<'f> {
    expected: Expected,
    word: Range<usize>,
    sample: Option<&'f WrittenSample>,
}

fn word_around(text: &str, offset: usize, belongs: impl Fn(char) -> bool + Copy) -> Range<usize> {
    text[..offset].trim_end_matches(belongs).len()
        ..text.len() - text[offset..].trim_start_matches(belongs).len()
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn cursor<'f>(
    snapshot: &Snapshot,
    file: Option<&'f SampleFile>,
    position: Position,
) -> Option<Cursor<'f>> {
    let (text, offset) = (snapshot.text(position.file), usize::from(position.offset));
    // White space that was just typed is not yet part of the sample.
    let typed = TextSize::of(text.get(..offset)?.trim_end_matches([' ', '\t']));
    let sample = file.and_then(|file| file.sample_at(typed));
    if let Some(sample) = sample.filter(|sample| offset > sample.range.start + DIRECTIVES[0].len())
    {
        let word = word_around(text, offset, is_in_name);
        return Some(Cursor {
            expected: in_sample(&text[sample.range.start..word.start]),
            word,
            sample: Some(sample),
        });
    }
    let lines = snapshot.lines(position.file)?;
    let line = lines.range(lines.line_and_column(offset, Unit::Byte).0);
    let before = text
        .get(line.start..offset)?
        .trim_start()
        .strip_prefix("//")?
        .trim_start_matches(['/', ' ', '\t']);
    let mut word = word_around(text, offset, |c| is_in_name(c) || matches!(c, '-' | '.'));
    let expected = match before.split_once([' ', '\t']) {
        None if before.starts_with('@') => {
            word.start = offset - before.len();
            Expected::Directive
        }
        Some(("@assume", _)) if !text[..word.start].ends_with('=') => Expected::Assumption,
        Some(("@subtarget", rest)) => {
            match rest.rsplit([' ', '\t']).next()?.trim_start_matches('-').split_once('=') {
                Some(("mtriple", _)) => Expected::Triple,
                Some(("mcpu", _)) => Expected::Processor,
                Some(("mattr", _)) => {
                    word.start +=
                        usize::from(text[word.clone()].starts_with('-') && word.start < offset);
                    Expected::Feature
                }
                _ => Expected::Option,
            }
        }
        _ => return None,
    };
    Some(Cursor { expected, word, sample: None })
}

fn in_sample(before: &str) -> Expected {
    let last = before.trim_end_matches([' ', '\t', '\r', '\n', '/']);
    if before.contains("=>") {
        Expected::Instruction
    } else if before.rfind('[') > before.rfind(']') {
        Expected::Attribute
    } else if before.ends_with('$') {
        Expected::Name
    } else if last.ends_with('(') {
        Expected::Operator
    } else {
        Expected::Operand
    }
}

/// The `$name`s of a sample, each with its offset in the file.
fn names(sample: &WrittenSample) -> impl Iterator<Item = (&str, usize)> {
    sample.dag.match_indices('$').map(|(at, _)| {
        let word = word_around(&sample.dag, at + 1, is_in_name);
        (&sample.dag[word.clone()], sample.start + word.start)
    })
}

/// The C++ functions that the `.td` files name for `ComplexPattern`s, and the records with C++ in them.
pub(super) fn assumable_names(world: &World) -> indexmap::IndexSet<String> {
    let functions =
        world.derived_in_order("ComplexPattern").filter_map(|record| record.string("SelectFunc"));
    let has_code = |record: &Record<'_>| {
        ["PredicateCode", "ImmediateCode", "CondString"]
            .iter()
            .any(|&field| record.string(field).is_some_and(|code| !code.is_empty()))
    };
    let records =
        ["PatFrags", "Predicate"].into_iter().flat_map(|class| world.derived_in_order(class));
    functions
        .map(str::to_owned)
        .chain(
            records
                .filter(|record| !record.is_anonymous())
                .filter(has_code)
                .map(|record| record.name().into_owned()),
        )
        .collect()
}

/// What can be written at a place in a sample. `None` outside samples.
pub fn completions(snapshot: &Snapshot, position: Position) -> Option<Completions> {
    let file = SampleFile::of(snapshot, position.file);
    let cursor = cursor(snapshot, file.as_deref(), position)?;
    let mut items = Vec::new();
    let mut add = |kind, label: &str, detail: &str| {
        items.push(Completion { label: label.to_owned(), detail: detail.to_owned(), kind })
    };
    let mut add_records = |classes: &[&str]| {
        for &class in classes {
            for record in
                snapshot.world().derived_in_order(class).filter(|record| !record.is_anonymous())
            {
                add(
                    CompletionKind::Record,
                    &record.name(),
                    record.string("Opcode").filter(|_| class == "SDNode").unwrap_or(class),
                );
            }
        }
    };
    let subtargets = || snapshot.target().map(|target| target.subtargets());
    match cursor.expected {
        Expected::Operator => add_records(&OPERATOR_CLASSES),
        Expected::Operand => add_records(&OPERAND_CLASSES),
        Expected::Instruction => add_records(&["Instruction"]),
        Expected::Directive => {
            DIRECTIVES.iter().for_each(|directive| add(CompletionKind::Keyword, directive, ""))
        }
        Expected::Option => sample::option_names()
            .for_each(|name| add(CompletionKind::Keyword, &format!("-{name}="), "")),
        Expected::Triple => Session::new(snapshot)?
            .selector()
            .triples()
            .iter()
            .for_each(|triple| add(CompletionKind::Setting, triple, "triple")),
        Expected::Attribute => {
            sample::attribute_names().for_each(|name| add(CompletionKind::Keyword, name, ""))
        }
        Expected::Assumption => assumable_names(snapshot.world())
            .iter()
            .for_each(|name| add(CompletionKind::Setting, name, "")),
        Expected::Processor => subtargets()?
            .processors()
            .iter()
            .for_each(|cpu| add(CompletionKind::Setting, &cpu.name, "processor")),
        Expected::Feature => subtargets()?.features().for_each(|(_, feature)| {
            add(CompletionKind::Setting, &feature.name, &feature.description)
        }),
        Expected::Name => {
            let others = cursor
                .sample
                .into_iter()
                .flat_map(names)
                .filter(|&(_, at)| at != cursor.word.start);
            let distinct: indexmap::IndexSet<&str> = others.map(|(name, _)| name).collect();
            distinct.iter().for_each(|name| add(CompletionKind::Variable, name, ""));
        }
    }
    Some(Completions { range: text_range(&cursor.word), items })
}

/// The definitions of the name at a place in a sample. `None` outside samples.
pub fn definition(snapshot: &Snapshot, position: Position) -> Option<Vec<Place>> {
    let file = SampleFile::of(snapshot, position.file)?;
    let cursor = cursor(snapshot, Some(&file), position)?;
    let (world, word) = (snapshot.world(), &snapshot.text(position.file)[cursor.word.clone()]);
    let record = match cursor.expected {
        Expected::Name => {
            let (_, start) = names(cursor.sample?).find(|&(name, _)| name == word)?;
            return Some(vec![Place {
                file: position.file,
                range: text_range(&(start..start + word.len())),
            }]);
        }
        Expected::Directive => {
            let (session, written) = (Session::new(snapshot)?, file.sample_at(position.offset)?);
            let winner = session.answer(&file, written)?.ok()?.selection.main()?.winner()?;
            Some(world.record(session.patterns.get(winner).record()))
        }
        Expected::Processor => snapshot
            .target()?
            .subtargets()
            .processors()
            .iter()
            .find(|cpu| cpu.name == word)
            .map(|cpu| world.record(cpu.record)),
        Expected::Feature => {
            let subtargets = snapshot.target()?.subtargets();
            subtargets.feature_named(word).map(|feature| world.record(subtargets[feature].record))
        }
        Expected::Assumption => {
            let calls = |record: &Record<'_>| {
                record
                    .string("SelectFunc")
                    .is_some_and(|function| function.split('<').next() == Some(word))
            };
            world.def(word).or_else(|| world.derived_in_order("ComplexPattern").find(calls))
        }
        Expected::Operator | Expected::Operand | Expected::Instruction | Expected::Attribute => {
            world.def(word)
        }
        Expected::Option | Expected::Triple => None,
    };
    let origins = record
        .into_iter()
        .flat_map(Record::origin)
        .filter(|origin| !matches!(origin.kind, OriginKind::Foreach | OriginKind::Multiclass));
    Some(origins.filter_map(|origin| snapshot.to_current(origin.place)).collect())
}

/// The reasons for a sample's answer, or what a feature is, as Markdown.
pub fn hover(snapshot: &Snapshot, position: Position) -> Option<(TextRange, String)> {
    let file = SampleFile::of(snapshot, position.file)?;
    if let Some(written) = file.sample_at(position.offset) {
        let explanation =
            Session::new(snapshot)?.explain_sample(&file, written, Breadth::Notable, &[]).ok()?;
        return Some((text_range(&written.range), explanation.markdown()));
    }
    let cursor = cursor(snapshot, Some(&file), position)?;
    let (subtargets, word) =
        (snapshot.target()?.subtargets(), &snapshot.text(position.file)[cursor.word.clone()]);
    let (heading, enabled) = match cursor.expected {
        Expected::Feature => (
            format!("`{word}`: {}", subtargets[subtargets.feature_named(word)?].description),
            subtargets.enabled("", word),
        ),
        Expected::Processor => (format!("Processor `{word}`"), subtargets.enabled(word, "")),
        _ => return None,
    };
    let enabled = enabled.ok()?;
    let implied: Vec<String> = enabled
        .iter()
        .map(|feature| &subtargets[feature].name)
        .filter(|name| *name != word)
        .map(|name| format!("`{name}`"))
        .collect();
    let text = if implied.is_empty() {
        heading
    } else {
        format!("{heading}\n\nTurns on {}.", implied.join(", "))
    };
    Some((text_range(&cursor.word), text))
}
