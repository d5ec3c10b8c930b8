//! What the generated printer asks of assembly strings and aliases.

use rustc_hash::FxHashSet;

use super::predicates::{self, Grammar};
use super::text::AsmText;
use super::{Alias, AliasValue, codes, is_printed};
use crate::backends::fields::{self, Checked};
use crate::{Finding, Operands, Target};
use evaluate::{Record, World};

pub(super) fn check(
    world: &World,
    target: &Target,
    writers: &[Record],
    findings: &mut Vec<Finding>,
) {
    let mut variants: Vec<_> = writers.iter().map(variant).collect();
    variants.extend(writers.is_empty().then_some(0));
    let field = world.name("AsmString");
    for instruction in target.instructions().iter().filter(|it| !it.is_broken) {
        let record = world.record(instruction.record);
        let whole = record.string(field).unwrap_or_default();
        if memchr::memchr2(b'$', b'\\', whole.as_bytes()).is_none() {
            continue;
        }
        for &variant in &variants {
            check_text(&AsmText::new(record, whole, variant), &instruction.operands, findings);
        }
        if findings.len() > evaluate::limits::DIAGNOSTICS {
            break;
        }
    }
}

fn variant(writer: &Record) -> i64 {
    writer.int("Variant").unwrap_or(0)
}

pub(super) fn check_aliases(writers: &[Record], aliases: &[Alias], findings: &mut Vec<Finding>) {
    let mut seen = FxHashSet::default();
    for writer in writers {
        let world = writer.world();
        for alias in aliases.iter().filter(|it| is_worth_printing(world, it, variant(writer))) {
            findings.extend(check_immediates(alias));
            if writer.bit("PassSubtarget") == Some(true) {
                let required = predicates::of_assembler(world.record(alias.record));
                let unseen = required.filter(|it| seen.insert(it.id()));
                findings.extend(unseen.filter_map(|it| predicates::check(it, Grammar::Printer)));
            }
        }
    }
}

/// LLVM counts operands by blanks, and prints no alias that has more than its instruction.
fn is_worth_printing(world: &World, alias: &Alias, variant: i64) -> bool {
    let blanks = |record| {
        let record = world.record(record);
        let text = AsmText::new(record, record.string("AsmString").unwrap_or_default(), variant);
        text.text.matches([' ', '\t']).count()
    };
    is_printed(world.record(alias.record)) && blanks(alias.record) <= blanks(alias.instruction)
}

fn check_immediates(alias: &Alias) -> Option<Finding> {
    alias.operands.iter().find_map(|operand| {
        let AliasValue::Immediate(value) = operand.value else { return None };
        i32::try_from(value).is_err().then(|| {
            let message = format!(
                "the printer compares only signed 32-bit values, and {value} is none; \
                 an `EmitPriority` of 0 keeps the alias from being printed"
            );
            Finding::new(&codes::BAD_ALIAS, operand.site.clone(), message)
        })
    })
}

fn check_text(text: &AsmText, operands: &Operands, findings: &mut Vec<Finding>) {
    let bytes = text.text.as_bytes();
    let mut position = 0;
    while let Some(found) = memchr::memchr2(b'$', b'\\', &bytes[position..]) {
        let start = position + found;
        let end = match (bytes[start], bytes.get(start + 1)) {
            (b'$', Some(b'$')) | (b'\\', Some(b'n' | b't' | b'$' | b'{' | b'|' | b'}' | b'\\')) => {
                Ok(start + 2)
            }
            (b'\\', _) => {
                let message =
                    "a backslash here may only escape `n`, `t`, `$`, `{`, `|`, `}` or itself";
                Err(text.reject(start..start + 2, message).into())
            }
            _ => reference(text, start, operands, findings),
        };
        match end {
            Ok(end) => position = end,
            Err(finding) => return findings.push(*finding),
        }
    }
}

/// Checks the `$name` or `${name:modifier}` at `start`, and gives its end.
fn reference(
    text: &AsmText,
    start: usize,
    operands: &Operands,
    findings: &mut Vec<Finding>,
) -> Checked<usize> {
    let bytes = text.text.as_bytes();
    let word_end = |from: usize| {
        from + bytes[from..]
            .iter()
            .take_while(|it| it.is_ascii_alphanumeric() || **it == b'_')
            .count()
    };
    let is_braced = bytes.get(start + 1) == Some(&b'{');
    let name_start = start + 1 + usize::from(is_braced);
    let name_end = word_end(name_start);
    let mut end = name_end;
    if is_braced && bytes.get(end) == Some(&b':') {
        end = word_end(end + 1);
        if end == name_end + 1 {
            return Err(text.reject(start..end, "a modifier must follow this `:`").into());
        }
    }
    if is_braced && bytes.get(end) != Some(&b'}') {
        let message = format!("expected `}}` after `{}`", &text.text[start..end]);
        return Err(text.reject(start..end, message).into());
    }
    if end == name_start {
        let message = "this `$` names no operand; `$$` prints a dollar sign";
        return Err(text.reject(start..start + 1, message).into());
    }
    let name = &text.text[name_start..name_end];
    if !name.is_empty() && operands.named(name).is_none() {
        findings.push(unknown_operand(text, start..name_end, name, operands));
    }
    Ok(end + usize::from(is_braced))
}

/// The finding for a `name` that is no operand. `range` ends with the name.
pub(super) fn unknown_operand(
    text: &AsmText,
    range: std::ops::Range<usize>,
    name: &str,
    operands: &Operands,
) -> Finding {
    let (code, site) = (&crate::codes::UNKNOWN_ASM_OPERAND, text.site(range));
    match operands.find(name) {
        Some((whole, _)) => {
            let whole = &operands.all()[whole].name;
            let message = format!(
                "`${name}` is only a part of `${whole}`, and {} can print only whole operands",
                fields::the(text.record)
            );
            Finding::new(code, site, message)
        }
        None => operands.unknown_name(code, text.record, site, name),
    }
}
