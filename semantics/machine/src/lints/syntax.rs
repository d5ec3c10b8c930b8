//! Whether an assembly string says all of its instruction, and of no other.

use evaluate::{Record, RecordId, World};
use names::locate::Site;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Habit, codes, has_text, is_implied, real_instructions, tolerated};
use crate::backends::{Backend, Build};
use crate::{Encoding, Finding, Instruction, Operand, Target};

pub(super) fn check(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let (mut twins, tolerated) = (Habit::default(), tolerated(world, target));
    let (mut unprinted, mut first_by_syntax) = (Habit::default(), FxHashMap::default());
    let may_assemble = !build.is_known() || build.runs(Backend::AsmMatcher, world);
    // C++ can choose between instructions by these.
    let telling =
        ["Predicates", "TSFlags", "AsmVariantName", "Constraints"].map(|it| world.name(it));
    for (instruction, record) in real_instructions(world, target) {
        let text = record.string("AsmString").unwrap_or_default();
        if text.is_empty() || has_text(record, "AsmMatchConverter") {
            continue;
        }
        let (words, names) = split(text);
        let named = |name: &&str| Some(instruction.operands.find(name)?.0);
        // An unknown name is an error.
        let Some(printed) = names.iter().map(named).collect::<Option<SmallVec<[_; 8]>>>() else {
            continue;
        };
        let operands = instruction.operands.all();
        // One that is not encoded either is a placeholder.
        let is_encoded =
            |it: &Operand| Encoding::read(record).is_some_and(|code| code.mask_of(&it.name) != 0);
        for (index, operand) in operands.iter().enumerate() {
            if printed.contains(&index) {
                unprinted.note(operand.record, None);
            } else if !is_implied(operand, instruction, world, target)
                && (tolerated == usize::MAX || is_encoded(operand))
            {
                unprinted.note(operand.record, Some((instruction, index)));
            }
        }
        if may_assemble {
            let classes = printed.iter().map(|&it| match_class(world.record(operands[it].record)));
            let fields = telling.map(|field| record.get(field).map(|it| it.id()));
            let first = *first_by_syntax
                .entry((words, classes.collect::<Vec<_>>(), fields))
                .or_insert(record);
            let is_same_code =
                record.get("Inst").is_some() && record.get("Inst") == first.get("Inst");
            twins.note((), (first != record && !is_same_code).then(|| {
                let message = format!(
                    "`{}` has the text and the operands of `{}`, so the assembler never takes one of them",
                    record.name(),
                    first.name()
                );
                let finding = Finding::new(&codes::SAME_SYNTAX, Site::record(record.id()), message);
                finding.with_note(Site::record(first.id()), "the other instruction") }));
        }
    }
    let unprinted = unprinted.exceptions(tolerated, 100).map(|it| not_printed(world, it));
    unprinted.chain(twins.exceptions(tolerated, 200)).collect()
}

fn not_printed(world: &World, (instruction, index): (&Instruction, usize)) -> Finding {
    let (record, name) =
        (world.record(instruction.record), &instruction.operands.all()[index].name);
    let message =
        format!("the assembly string of `{}` lacks `${name}`, which is not tied", record.name());
    Finding::new(&codes::UNPRINTED_OPERAND, Site::record(record.id()), message)
        .with_note(instruction.operands.site(record.id(), index), "the operand")
}

/// What the assembler parses an operand as.
fn match_class(operand: Record) -> RecordId {
    operand.def("ParserMatchClass").or_else(|| operand.def("RegClass")).unwrap_or(operand).id()
}

/// The text with `$` for each operand and without blanks, and the names of those operands.
pub(super) fn split(text: &str) -> (String, SmallVec<[&str; 8]>) {
    let (mut words, mut names) = (String::with_capacity(text.len()), SmallVec::new());
    for (index, mut piece) in text.split('$').enumerate() {
        if index > 0 {
            let rest = piece.strip_prefix('{').unwrap_or(piece);
            let end = rest
                .find(|it: char| !it.is_ascii_alphanumeric() && it != '_')
                .unwrap_or(rest.len());
            let is_braced = rest.len() < piece.len();
            names.extend((end > 0).then(|| &rest[..end]));
            piece = &rest[end..];
            piece = piece.strip_prefix('}').filter(|_| is_braced).unwrap_or(piece);
            words.push('$');
        }
        words.extend(piece.split_ascii_whitespace().flat_map(|word| [word, " "]));
    }
    (words, names)
}
