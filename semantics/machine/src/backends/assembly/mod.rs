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
    let mut findings = Vec::new();
    let mut aliases = Vec::new();
    for record in world.derived_in_order("InstAlias").filter(|it| !it.is_broken()) {
        match Alias::read(record, target) {
            Ok(alias) => aliases.extend(alias),
            Err(it) => {
                findings.push(it.rejected_by(if is_printed(record) { BOTH } else { MATCHER }))
            }
        }
    }

    let mut of_writer = Vec::new();
    let record = world.record(target.record());
    let mut writers = chosen(record, "AssemblyWriters", Backend::AsmWriter, build, &mut of_writer);
    writers.dedup();
    writer::check(world, target, &writers, &aliases, &mut of_writer);
    register_names::check_printed(world, target, &mut of_writer);
    findings.extend(of_writer.into_iter().map(|it| it.rejected_by(WRITER)));

    // A target without an assembler breaks its rules everywhere, and has no use for them.
    if build.runs(Backend::AsmMatcher, world) {
        let mut of_matcher = Vec::new();
        for parser in chosen(record, "AssemblyParsers", Backend::AsmMatcher, build, &mut of_matcher)
        {
            matcher::check(target, parser, &aliases, &mut of_matcher);
            register_names::check_matched(target, parser, &mut of_matcher);
        }
        mnemonics::check(record, &mut of_matcher);
        for class in world.derived_in_order("AsmOperandClass").filter(|it| !it.is_broken()) {
            if class.defs("SuperClasses").next() == Some(class) {
                let site = Site::field(class.id(), "SuperClasses").child(0);
                let message = "a class cannot be its own first superclass";
                of_matcher.push(Finding::new(&codes::BAD_ASM_OPERAND_CLASS, site, message));
            }
            of_matcher
                .extend(fields::require(class, &["Name", "SuperClasses"]).err().map(|it| *it));
        }
        findings.extend(of_matcher.into_iter().map(|it| it.rejected_by(MATCHER)));
    }
    findings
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
    chosen
}
