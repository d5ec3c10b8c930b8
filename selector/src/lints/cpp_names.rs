//! Where the `.td` files and the C++ beside them do not meet.
//!
//! Macros can declare anything, so a name counts as missing only if no file has the word at all.

use cpp::source::SourceFile;
use cpp::syntax::{Expression, Statement, StatementKind};
use evaluate::{Record, closest_name};
use machine::Finding;
use machine::lints::{
    Habit, MISSING_CUSTOM_INSERTER, MISSING_RETURN, UNKNOWN_CPP_NAME, UNUSED_DECODER_TABLE,
    real_instructions,
};
use names::locate::Site;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use crate::cpp::Hook;

/// The classes and fields whose code the selector gets, and whether that code must return.
const CODE: [(&str, &str, bool); 4] = [
    ("Predicate", "CondString", false),
    ("PatFrags", "PredicateCode", true),
    ("PatFrags", "ImmediateCode", true),
    ("SDNodeXForm", "XFormFunction", true),
];

pub(super) fn check(subject: Subject) -> Vec<Finding> {
    let Subject { world, library, .. } = subject;
    let (mut findings, mut names) = (Vec::new(), Names { subject, missing: FxHashMap::default() });
    let has_headers = library.has_all_headers();
    for (class, field, must_return) in CODE {
        let mut seen = FxHashSet::default();
        for record in world.derived_in_order(class).filter(|it| !it.is_broken()) {
            let Some(code) =
                record.string(field).filter(|it| !it.trim().is_empty() && seen.insert(*it))
            else {
                continue;
            };
            if must_return && may_lack_return(subject, code) {
                let message = "this code can end without a `return`";
                findings.push(Finding::new(
                    &MISSING_RETURN,
                    Site::field(record.id(), field),
                    message,
                ));
            }
            if has_headers {
                findings.extend(
                    calls(code)
                        .into_iter()
                        .find_map(|name| names.unknown(record, field, code, name)),
                );
            }
        }
    }
    for record in
        world.derived_in_order("ComplexPattern").filter(|it| has_headers && !it.is_broken())
    {
        let text = record.string("SelectFunc").unwrap_or_default();
        let name = text.split('<').next().unwrap_or_default().trim();
        findings.extend(names.unknown(record, "SelectFunc", text, name));
    }
    if let Some(index) = library.index() {
        findings.extend(custom_inserters(subject, index.own_files()));
        findings.extend(decoder_tables(subject, index.own_files()));
    }
    findings
}

/// The functions that `code` calls, but for those that it also uses as a variable or defines.
fn calls(code: &str) -> Vec<&str> {
    let file = SourceFile::new("".as_ref(), code.into());
    let words: Vec<_> = file
        .words()
        .map(|(_, range)| (&code[range.clone()], code[range.end..].starts_with('('), range.start))
        .collect();
    let is_declared = |start: usize| {
        let before = code[..start].trim_end();
        before.ends_with("std::")
            || !before.ends_with("return")
                && before.ends_with(|it: char| it.is_alphanumeric() || it == '_')
            || before.ends_with('>') && !before.ends_with("->")
    };
    let local: FxHashSet<_> =
        words.iter().filter(|it| !it.1 || is_declared(it.2)).map(|it| it.0).collect();
    words.into_iter().map(|it| it.0).filter(|it| !local.contains(it)).collect()
}

struct Names<'a> {
    subject: Subject<'a>,
    missing: FxHashMap<&'a str, bool>,
}

impl<'a> Names<'a> {
    fn unknown(
        &mut self,
        record: Record,
        field: &'static str,
        text: &str,
        name: &'a str,
    ) -> Option<Finding> {
        let Subject { world, library, .. } = self.subject;
        if !*self.missing.entry(name).or_insert_with(|| library.lacks(world, name)) {
            return None;
        }
        let getters = library.getters(world).generated();
        let declared = library.index()?.declarations().filter(|&it| library.is_own(it));
        let meant = closest_name(name, getters.chain(declared.map(|it| it.name())));
        let site = Site::field(record.id(), field).substring(text, name);
        let finding =
            Finding::new(&UNKNOWN_CPP_NAME, site, format!("the target's C++ has no `{name}`"));
        Some(finding.with_suggestion(name, meant.map(str::to_owned)))
    }
}

fn may_lack_return(subject: Subject, code: &str) -> bool {
    fn may_end(statement: &Statement) -> bool {
        match &statement.kind {
            // A call of a macro may return, or never come back.
            StatementKind::Expression(Expression::Call(path, _)) => {
                !path.name.contains('_') && &*path.name != "abort"
            }
            StatementKind::Expression(it) => !matches!(it, Expression::Unsupported(_)),
            StatementKind::Declare(_) => true,
            StatementKind::Block(statements) => statements.iter().all(may_end),
            StatementKind::If { then, otherwise, .. } => {
                may_end(then) || otherwise.as_deref().is_none_or(may_end)
            }
            _ => false,
        }
    }
    // Most code is one statement, and need not be parsed.
    !code.trim_start().starts_with("return") && may_end(&subject.library.body(code))
}

fn custom_inserters(subject: Subject, files: &[std::sync::Arc<SourceFile>]) -> Vec<Finding> {
    let Subject { world, library, target, .. } = subject;
    let inserted: Vec<_> = target
        .instructions()
        .iter()
        .filter(|it| it.has(machine::Flag::UsesCustomInserter) && !it.is_broken)
        .collect();
    let Some(hook) =
        library.hook(Hook::CustomInserter).into_iter().next().filter(|_| !inserted.is_empty())
    else {
        return Vec::new();
    };
    let files = files.iter().filter(|it| it.text().contains(Hook::CustomInserter.function()));
    let named: FxHashSet<_> = files.flat_map(|it| it.words()).map(|it| it.0).collect();
    // A target that leaves out many finds them by their flags, or pastes their names together.
    let mut habit = Habit::default();
    for record in inserted.into_iter().map(|it| world.record(it.record)) {
        if record.string("Namespace") != Some("TargetOpcode") {
            habit.note((), (!named.contains(record.given_name())).then_some(record));
        }
    }
    let unnamed = habit.exceptions(2, 10).map(|record| {
        let message = format!(
            "`{}` has `usesCustomInserter`, but `{}` ({hook}) has no `case` for it",
            record.name(),
            Hook::CustomInserter
        );
        Finding::new(&MISSING_CUSTOM_INSERTER, Site::record(record.id()), message)
    });
    unnamed.collect()
}

fn decoder_tables(subject: Subject, files: &[std::sync::Arc<SourceFile>]) -> Vec<Finding> {
    const PREFIX: &str = "DecoderTable";
    let include = format!("{}GenDisassemblerTables.inc", subject.target.name());
    let users: Vec<_> = files.iter().filter(|it| it.text().contains(&include)).collect();
    let used: FxHashSet<_> =
        users.iter().flat_map(|it| it.words()).filter_map(|it| it.0.strip_prefix(PREFIX)).collect();
    let is_pasted = users
        .iter()
        .any(|it| it.text().split(PREFIX).skip(1).any(|it| it.trim_start().starts_with("##")));
    if is_pasted || used.iter().all(|it| it.is_empty()) {
        return Vec::new();
    }
    // A target with many such tables parks there what would clash with other instructions.
    let (mut seen, mut habit) = (FxHashSet::default(), Habit::default());
    let unused = |(_, record): (_, Record)| {
        let namespace = record.string("DecoderNamespace")?;
        let width = record
            .int("Size")
            .filter(|&it| it > 0 && record.get("Inst").is_some_and(|it| it.bits().is_some()))?
            .saturating_mul(8);
        let table = format!("{namespace}{width}");
        let by_mode = || {
            used.iter().any(|it| it.strip_prefix(namespace).is_some_and(|it| it.starts_with('_')))
        };
        seen.insert(table.clone()).then_some(())?;
        Some((!used.contains(&*table) && !by_mode()).then(|| {
            let message = format!(
                "no C++ uses `{PREFIX}{table}`, so the disassembler never finds `{}`",
                record.name()
            );
            let site = if namespace.is_empty() {
                Site::record(record.id())
            } else {
                Site::field(record.id(), "DecoderNamespace")
            };
            Finding::new(&UNUSED_DECODER_TABLE, site, message)
        }))
    };
    real_instructions(subject.world, subject.target)
        .filter_map(unused)
        .for_each(|it| habit.note((), it));
    habit.exceptions(4, 10).collect()
}
