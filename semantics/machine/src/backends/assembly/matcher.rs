//! What the generated assembler asks of instructions and aliases.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::alias::{is_implied, is_parsed_in_parts, tied_to};
use super::text::AsmText;
use super::tokens::{Alphabet, Token};
use super::{Alias, AliasValue, codes, writer};
use crate::backends::fields::{self, Checked};
use crate::{Finding, Flag, Instruction, Operands, Target};
use evaluate::{Name, Record, RecordId, World, closest_name};
use names::locate::Site;

const HIDE: &str = "`isCodeGenOnly` hides an instruction from it";

pub(super) fn check<'t>(
    target: &Target,
    parser: Record,
    instructions: impl Iterator<Item = &'t Instruction> + Clone,
    aliases: &[Alias],
    findings: &mut Vec<Finding>,
) {
    let world = parser.world();
    let register_names: FxHashSet<_> =
        target.registers().iter().map(|(_, register)| &*register.asm_name).collect();
    let [asm_string, variant_name] = ["AsmString", "AsmVariantName"].map(|field| world.name(field));
    let is_standard = fields::is_standard(world);
    for variant in world.record(target.record()).defs("AssemblyParserVariants") {
        let mut matcher = Matcher {
            world,
            variant,
            alphabet: Alphabet::of(variant),
            has_mnemonic_first: parser.bit("HasMnemonicFirst") != Some(false),
            checks_ties: parser.bit("ReportMultipleNearMisses") != Some(true),
            comment: variant.string("CommentDelimiter").unwrap_or_default(),
            register_prefix: variant.string("RegisterPrefix").unwrap_or_default(),
            register_names: &register_names,
            two_operand_alias: world.name("TwoOperandAliasConstraint"),
            parsable: FxHashSet::default(),
        };
        let (number, name) = (variant.int("Variant").unwrap_or(0), variant.string("Name"));
        let text_of = |record: RecordId| {
            let record = world.record(record);
            let wanted = record.string(variant_name).filter(|it| !it.is_empty());
            let is_matched = (wanted.is_none() || wanted == name) && !is_standard(record);
            Some(AsmText::new(record, record.string(asm_string).filter(|_| is_matched)?, number))
        };
        let instructions = instructions.clone();
        for instruction in instructions.filter(|it| !it.is_broken && !it.has(Flag::IsCodeGenOnly)) {
            let checked =
                text_of(instruction.record).map(|it| matcher.instruction(&it, instruction));
            findings.extend(checked.and_then(Result::err).map(|it| *it));
            if findings.len() > evaluate::limits::DIAGNOSTICS {
                return;
            }
        }
        for alias in aliases {
            let found = text_of(alias.record).zip(target.instructions().get(alias.instruction));
            let checked = found.map(|(text, it)| matcher.alias(&text, alias, &it.operands));
            findings.extend(checked.and_then(Result::err).map(|it| *it));
        }
    }
}

/// A `$name` or `${name}` in an assembly string.
struct Reference<'t> {
    name: &'t str,
    /// From the `$` to the end of the name.
    range: Range<usize>,
}

struct Matcher<'a, 'w> {
    world: &'w World,
    variant: Record<'w>,
    alphabet: Alphabet,
    has_mnemonic_first: bool,
    /// Whether an alias may repeat an operand where its instruction ties two.
    checks_ties: bool,
    comment: &'w str,
    register_prefix: &'w str,
    register_names: &'a FxHashSet<&'a str>,
    two_operand_alias: Option<Name>,
    /// The classes of operands that are known to be in order.
    parsable: FxHashSet<RecordId>,
}

impl Matcher<'_, '_> {
    /// The words after the mnemonic.
    fn words(&self, text: &AsmText) -> Checked<Vec<Token>> {
        let mut tokens = self.alphabet.split(text)?;
        let Some(first) = tokens.first() else {
            let record = fields::the(text.record);
            let hint =
                if text.record.is_a("Instruction") { format!("; {HIDE}") } else { String::new() };
            let message = format!("{record} has no text for the assembler to match{hint}");
            // An empty string is mostly a class's default, which is right for its other records.
            return Err(Finding::new(
                &codes::BAD_ASM_STRING,
                Site::record(text.record.id()),
                message,
            )
            .with_note(text.site(0..0), "its text")
            .into());
        };
        if self.has_mnemonic_first {
            if text.text.as_bytes()[first.range.start] == b'$' {
                let message = "the assembler expects a mnemonic first, not an operand";
                return Err(text.reject(first.range.clone(), message).into());
            }
            tokens.remove(0);
        }
        if let Some(at) = text.text.find('\n') {
            let message = format!("the assembler matches only single lines; {HIDE}");
            return Err(text.reject(at..at + 1, message).into());
        }
        if let Some(at) = text.text.find(self.comment).filter(|_| !self.comment.is_empty()) {
            let message = format!("`{}` starts a comment for the assembler; {HIDE}", self.comment);
            let setting = Site::field(self.variant.id(), "CommentDelimiter");
            return Err(text
                .reject(at..at + self.comment.len(), message)
                .with_note(setting, "it is set here")
                .into());
        }
        Ok(tokens)
    }

    /// `None` for an instruction that repeats an operand, which LLVM leaves out of the assembler.
    fn references<'t>(
        &self,
        text: &'t AsmText,
        may_repeat: impl Fn() -> bool,
    ) -> Checked<Option<Vec<Reference<'t>>>> {
        let mut words = FxHashSet::default();
        let mut references = Vec::new();
        for Token { range, is_isolated } in self.words(text)? {
            let word = text.text.get(range.clone()).unwrap_or_default();
            let Some(rest) = word.strip_prefix('$') else { continue };
            if word.contains(':') {
                let message = match rest.starts_with('{') {
                    true => format!("the assembler cannot match the modifier in `{word}`; {HIDE}"),
                    false => format!(
                        "the assembler takes all of `{word}` for a name; put the name in `${{...}}`"
                    ),
                };
                return Err(text.reject(range, message).into());
            }
            if !words.insert(word) && !may_repeat() {
                return Ok(None);
            }
            if rest.starts_with(|it: char| it.is_ascii_digit())
                || is_isolated && self.is_register(word)
            {
                continue;
            }
            references.push(match rest.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
                Some(name) => Reference { name, range: range.start..range.end - 1 },
                None => Reference { name: rest, range },
            });
        }
        Ok(Some(references))
    }

    fn is_register(&self, word: &str) -> bool {
        word.strip_prefix(self.register_prefix)
            .is_some_and(|name| self.register_names.contains(name))
    }

    fn instruction(&mut self, text: &AsmText, instruction: &Instruction) -> Checked<()> {
        let has_converter =
            || text.record.string("AsmMatchConverter").is_some_and(|it| !it.is_empty());
        let Some(references) = self.references(text, has_converter)? else { return Ok(()) };
        let operands = &instruction.operands;
        for Reference { name, range } in &references {
            let Some((index, operand)) = operands.named(name) else {
                return Err(unknown_operand(text, name, range.clone(), operands).into());
            };
            let site = || operands.site(instruction.record, index);
            if operand.parts.len() > 1 && is_parsed_in_parts(self.world.record(operand.record)) {
                operand.parts.iter().try_for_each(|part| self.check_class(part.record, site))?;
            } else {
                self.check_class(operand.record, site)?;
            }
        }
        match text.record.string(self.two_operand_alias).filter(|it| !it.is_empty()) {
            Some(constraint) => {
                check_two_operand_alias(text.record, constraint, &references, operands)
            }
            None => Ok(()),
        }
    }

    fn check_class(&mut self, class: RecordId, site: impl Fn() -> Site) -> Checked<()> {
        if self.parsable.contains(&class) {
            return Ok(());
        }
        let record = self.world.record(class);
        let is_register = ["RegisterClass", "RegisterClassLike", "RegisterOperand"]
            .iter()
            .any(|&it| record.is_a(it));
        if record.is_a("Operand") {
            fields::require(record, &["ParserMatchClass"])?;
        } else if !is_register && !record.is_broken() {
            let message = format!(
                "the assembler cannot parse a `{}`; it needs a register class or an `Operand`",
                record.name()
            );
            return Err(Finding::new(&codes::BAD_ASM_OPERAND_CLASS, site(), message).into());
        }
        self.parsable.insert(class);
        Ok(())
    }

    fn alias(&mut self, text: &AsmText, alias: &Alias, operands: &Operands) -> Checked<()> {
        let references = self.references(text, || true)?.unwrap_or_default();
        let written = || {
            alias.operands.iter().filter_map(|operand| match &operand.value {
                AliasValue::Written { name, class } => Some((name.as_str(), *class, operand)),
                _ => None,
            })
        };
        for Reference { name, range } in &references {
            let Some((_, class, operand)) = written().find(|(it, ..)| it == name) else {
                let meant = closest_name(name, written().map(|(it, ..)| it));
                let message = format!("the result of this alias has no operand `${name}`");
                let finding = Finding::new(
                    &crate::codes::UNKNOWN_ASM_OPERAND,
                    text.site(range.clone()),
                    message,
                );
                return Err(finding
                    .with_suggestion(&format!("${name}"), meant.map(|it| format!("${it}")))
                    .into());
            };
            self.check_class(class, || operand.site.clone())?;
        }
        for (name, _, operand) in written() {
            let first_part = written().find(|&(it, ..)| it == name).and_then(|(.., it)| it.part);
            let message = if name.is_empty() {
                "this needs a name that the text of the alias uses".to_owned()
            } else if !references.iter().any(|it| it.name == name) {
                format!("the text of this alias has no `${name}` to give this its value")
            } else if first_part != operand.part {
                format!("`${name}` may repeat only as the same part of an operand")
            } else {
                continue;
            };
            let finding = Finding::new(&codes::BAD_ALIAS, operand.site.clone(), message);
            return Err(finding.with_note(text.site(0..0), "the text").into());
        }
        self.check_repeats(text, alias, operands, &references)
    }

    /// The text may name an operand once, and once more for each input that is tied to it.
    fn check_repeats(
        &self,
        text: &AsmText,
        alias: &Alias,
        operands: &Operands,
        references: &[Reference],
    ) -> Checked<()> {
        let mut given = Vec::new();
        let mut ties = FxHashMap::<&str, usize>::default();
        for (index, operand) in operands.all().iter().enumerate() {
            if let Some(output) = tied_to(operand) {
                if let Some(&Some(name)) = given.get(output) {
                    *ties.entry(name).or_default() += usize::from(self.checks_ties);
                }
                given.push(None);
            }
            if !is_implied(operand, operands) {
                given.extend(alias.operands.iter().filter(|it| it.operand == index).map(|it| {
                    match &it.value {
                        AliasValue::Written { name, .. } => Some(name.as_str()),
                        _ => None,
                    }
                }));
            }
        }
        let mut counts = FxHashMap::<&str, usize>::default();
        for Reference { name, range } in references {
            let count = counts.entry(name).or_default();
            *count += 1;
            if *count > 1 + ties.get(name).copied().unwrap_or(0) {
                let message = format!(
                    "nothing makes the assembler compare this `${name}` with the one before"
                );
                return Err(
                    Finding::new(&codes::BAD_ALIAS, text.site(range.clone()), message).into()
                );
            }
        }
        Ok(())
    }
}

/// The assembler's names end only at a separator, so they can be longer than the printer's.
fn unknown_operand(
    text: &AsmText,
    name: &str,
    range: Range<usize>,
    operands: &Operands,
) -> Finding {
    let length =
        name.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(name.len());
    let (printed, rest) = name.split_at(length);
    if name.is_empty() {
        return text.reject(range, format!("the assembler cannot match a lone `$`; {HIDE}"));
    }
    if operands.named(printed).is_none() {
        return writer::unknown_operand(
            text,
            range.start..range.end - rest.len(),
            printed,
            operands,
        );
    }
    let message = format!("the assembler takes all of `${name}` for the name of an operand");
    Finding::new(&crate::codes::UNKNOWN_ASM_OPERAND, text.site(range), message)
        .with_suggestion(&format!("${name}"), Some(format!("${{{printed}}}{rest}")))
}

fn check_two_operand_alias(
    record: Record,
    constraint: &str,
    references: &[Reference],
    operands: &Operands,
) -> Checked<()> {
    let reject = |slice: &str, message: String| {
        let site =
            Site::field(record.id(), "TwoOperandAliasConstraint").substring(constraint, slice);
        Err(Finding::new(&codes::BAD_ALIAS, site, message).into())
    };
    let names = constraint
        .split_once('=')
        .and_then(|(left, right)| Some([left.split_once('$')?.1, right.split_once('$')?.1]));
    let Some([left, right]) = names else {
        return reject(constraint, "expected `$omitted = $repeated`".to_owned());
    };
    // An input that is tied goes by the name of its output.
    let known_as = |reference: &Reference| {
        let (_, operand) = operands.named(reference.name)?;
        let owner = |flat| operands.all().iter().rfind(|it| it.flat_index <= flat);
        Some(&*tied_to(operand).and_then(owner).unwrap_or(operand).name)
    };
    for name in [left.rsplit_once([' ', '\t']).map_or(left, |(name, _)| name), right] {
        if !references.iter().any(|it| known_as(it) == Some(name)) {
            return reject(
                name,
                format!("the text of `{}` has no untied operand `${name}`", record.name()),
            );
        }
    }
    Ok(())
}
