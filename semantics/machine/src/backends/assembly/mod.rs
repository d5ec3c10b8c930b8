//! Assembly syntax: what the generated printer writes and the generated assembler matches.
//!
//! Mirrors the behaviour of `AsmWriterEmitter.cpp` and `AsmMatcherEmitter.cpp`.

mod alias;
pub(super) mod codes;
mod matcher;
mod mnemonics;
pub(crate) mod predicates;
mod register_names;
mod text;
mod tokens;
mod writer;

pub use alias::{Alias, AliasOperand, AliasValue};
pub(super) use alias::{result_instruction, tied_to};

use super::{Backend, Build, fields};
use crate::{Finding, Target};
use evaluate::{Record, World};
use names::locate::Site;

const WRITER: &[Backend] = &[Backend::AsmWriter];
const MATCHER: &[Backend] = &[Backend::AsmMatcher];
const BOTH: &[Backend] = &[Backend::AsmWriter, Backend::AsmMatcher];

pub(super) fn check(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let (record, mut of_writer) = (world.record(target.record()), Vec::new());
    let writers = chosen(record, "AssemblyWriters", Backend::AsmWriter, build, &mut of_writer);
    writer::check(world, target, &writers, &mut of_writer);
    register_names::check_printed(world, target, &mut of_writer);

    // A target without an assembler breaks its rules everywhere, and has no use for them.
    let mut of_matcher = Vec::new();
    if build.runs(Backend::AsmMatcher, world) {
        for parser in chosen(record, "AssemblyParsers", Backend::AsmMatcher, build, &mut of_matcher)
        {
            matcher::check(target, parser, target.instructions().iter(), &[], &mut of_matcher);
            register_names::check_matched(target, parser, &mut of_matcher);
        }
        for class in world.derived_in_order("AsmOperandClass").filter(|it| !it.is_broken()) {
            if class.defs("SuperClasses").next() == Some(class) {
                let site = Site::field(class.id(), "SuperClasses").child(0);
                let message = "a class cannot be its own first superclass";
                of_matcher.push(Finding::new(&codes::BAD_ASM_OPERAND_CLASS, site, message));
            }
            of_matcher
                .extend(fields::require(class, &["Name", "SuperClasses"]).err().map(|it| *it));
        }
    }
    rejected(of_writer, of_matcher).collect()
}

pub(super) fn check_aliases(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let (mut findings, mut aliases) = (Vec::new(), Vec::new());
    for record in world.derived_in_order("InstAlias").filter(|it| !it.is_broken()) {
        match Alias::read(record, target) {
            Ok(alias) => aliases.extend(alias),
            Err(it) => {
                findings.push(it.rejected_by(if is_printed(record) { BOTH } else { MATCHER }))
            }
        }
    }
    // A wrong choice is a finding of `check`.
    let record = world.record(target.record());
    let chosen = |list, backend| chosen(record, list, backend, build, &mut Vec::new());
    let (mut of_writer, mut of_matcher) = (Vec::new(), Vec::new());
    writer::check_aliases(&chosen("AssemblyWriters", Backend::AsmWriter), &aliases, &mut of_writer);
    if build.runs(Backend::AsmMatcher, world) {
        for parser in chosen("AssemblyParsers", Backend::AsmMatcher) {
            matcher::check(target, parser, std::iter::empty(), &aliases, &mut of_matcher);
        }
        mnemonics::check(record, &mut of_matcher);
    }
    findings.extend(rejected(of_writer, of_matcher));
    findings
}

fn rejected(of_writer: Vec<Finding>, of_matcher: Vec<Finding>) -> impl Iterator<Item = Finding> {
    let of_writer = of_writer.into_iter().map(|it| it.rejected_by(WRITER));
    of_writer.chain(of_matcher.into_iter().map(|it| it.rejected_by(MATCHER)))
}

/// Whether the printer prefers `alias` to its instruction.
fn is_printed(alias: Record) -> bool {
    alias.int("EmitPriority").is_none_or(|priority| priority > 0)
}

/// The writers or parsers in the target's `list` that the build generates, or else all.
fn chosen<'w>(
    target: Record<'w>,
    list: &'static str,
    backend: Backend,
    build: &Build,
    findings: &mut Vec<Finding>,
) -> Vec<Record<'w>> {
    let all: Vec<_> = target.defs(list).collect();
    if build.runs_of(backend).next().is_none() || target.get(list).is_none() || target.is_broken() {
        return all;
    }
    let mut chosen = Vec::new();
    for number in build.runs_of(backend).map(|run| run.number()) {
        match all.get(number) {
            Some(&record) => chosen.push(record),
            None => {
                let count = all.len();
                let message = format!(
                    "the build generates entry {number} of `{list}`, counted from 0, but it has {count}"
                );
                let site = Site::field(target.id(), list);
                findings.push(Finding::new(&crate::codes::BAD_TARGET, site, message));
            }
        }
    }
    chosen.dedup();
    chosen
}
