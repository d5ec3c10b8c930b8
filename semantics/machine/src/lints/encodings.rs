//! Whether an encoding holds all that its instruction says.

use evaluate::{Record, ValueKind, World};
use names::locate::{self, Site};
use rustc_hash::FxHashMap;

use super::{Habit, codes, has_text, is_implied, real_instructions, tolerated};
use crate::{Encoding, EncodingBit, Finding, Instruction, Operand, Target};

pub(super) fn check(world: &World, target: &Target) -> Vec<Finding> {
    let mut findings = Vec::new();
    let (mut unset, mut unencoded, mut narrowed) =
        (Habit::default(), Habit::default(), Habit::default());
    let tolerated = tolerated(world, target);
    let mut clashes = FxHashMap::default();
    let is_positional = crate::encoding::is_positional(world, target);
    for (instruction, record) in real_instructions(world, target) {
        let Some(bits) = record.get("Inst").and_then(|it| it.bits()) else { continue };
        let Some(encoding) = Encoding::read(record) else { continue };
        let is_blank = encoding.bits.iter().all(|&bit| bit == EncodingBit::Free);
        if is_blank || record.def("EncodingInfos").is_some() {
            continue;
        }
        let size = record.int("Size").and_then(|it| usize::try_from(it).ok()).filter(|&it| it > 0);
        let width = size.map_or(bits.len(), |size| size.saturating_mul(8).min(bits.len()));
        findings.extend(short_size(record, &encoding, width));
        if has_text(record, "PostEncoderMethod") {
            continue;
        }
        let free = || (0..width).filter(|&it| encoding.bits[it] == EncodingBit::Free);
        let kinds = || free().filter_map(|it| bits.get(it)).map(|it| it.kind());
        // An expression may use any operand.
        if kinds().any(|kind| !matches!(kind, ValueKind::Unset)) {
            continue;
        }
        unset.note((), free().next().map(|_| (record, free().collect::<Vec<_>>())));
        // A field without an operand is an error, or else takes the next one.
        let operands = &instruction.operands;
        if is_positional || encoding.fields.iter().any(|it| operands.find(&it.name).is_none()) {
            continue;
        }
        for (index, operand) in operands.all().iter().enumerate() {
            match encoding.mask_of(&operand.name) {
                0 if is_implied(operand, instruction, world, target) => {}
                // One that is not printed either is a placeholder.
                0 if !is_printed(record, operand) => {}
                // The operands of such a target follow the opcode in C++.
                0 if encoding.fields.is_empty() && tolerated != usize::MAX => {}
                0 => unencoded.note(operand.record, Some((instruction, index))),
                mask => {
                    unencoded.note(operand.record, None);
                    let clash = clashes
                        .entry((operand.record, mask))
                        .or_insert_with(|| clash(world, target, operand, mask));
                    narrowed.note(
                        operand.record,
                        clash.map(|names| narrow(record, &encoding, operand, names)),
                    );
                }
            }
        }
    }
    findings.extend(narrowed.exceptions(tolerated, 100));
    // Who writes `?` means it.
    let is_meant = |record| locate::definition_text(record).is_some_and(|it| it.contains('?'));
    findings.extend(unset.exceptions(tolerated, 200).filter(|it| !is_meant(it.0)).map(
        |(record, bits)| {
            let message = format!("`{}` leaves {} unset", record.name(), positions(&bits));
            Finding::new(&codes::UNSET_ENCODING_BITS, Site::record(record.id()), message)
        },
    ));
    findings.extend(unencoded.exceptions(tolerated, 100).filter_map(|it| not_encoded(world, it)));
    findings
}

fn is_printed(record: Record, operand: &Operand) -> bool {
    super::syntax::split(record.string("AsmString").unwrap_or_default()).1.contains(&&*operand.name)
}

fn not_encoded(world: &World, (instruction, index): (&Instruction, usize)) -> Option<Finding> {
    let (record, name) =
        (world.record(instruction.record), &instruction.operands.all()[index].name);
    // Such a method can make the operand from other bits.
    (!has_text(record, "DecoderMethod")).then(|| {
        let message =
            format!("no bit of `Inst` holds `${name}` of `{}`, and it is not tied", record.name());
        Finding::new(&codes::UNENCODED_OPERAND, Site::record(record.id()), message)
            .with_note(instruction.operands.site(record.id(), index), "the operand")
    })
}

fn short_size(record: Record, encoding: &Encoding, width: usize) -> Option<Finding> {
    let is_used =
        |&at: &usize| !matches!(encoding.bits[at], EncodingBit::Free | EncodingBit::Fixed(false));
    let lost: Vec<_> = (width..encoding.bits.len()).filter(is_used).collect();
    // With nothing below, the target aligns short instructions at the top.
    (!lost.is_empty() && (0..width).any(|it| is_used(&it))).then(|| {
        let message = format!(
            "`{}` has a `Size` of {width} bits, which leaves out {}",
            record.name(),
            positions(&lost)
        );
        Finding::new(&codes::SHORT_SIZE, Site::record(record.id()), message)
    })
}

/// Two registers of the operand's class that differ only outside `mask`.
fn clash<'t>(
    world: &World,
    target: &'t Target,
    operand: &Operand,
    mask: u64,
) -> Option<[&'t str; 2]> {
    let (record, registers) = (world.record(operand.record), target.registers());
    let class = registers.class_of(record.def("RegClass").unwrap_or(record).id())?;
    let mut seen = FxHashMap::default();
    let members = registers[class].members.iter().filter(|_| !has_text(record, "EncoderMethod"));
    members.map(|&it| &registers[it]).find_map(|register| {
        let number = register.encoding? as u64;
        let &mut (first, name) = seen.entry(number & mask).or_insert((number, &*register.name));
        (first != number).then_some([name, &*register.name])
    })
}

fn narrow(
    record: Record,
    encoding: &Encoding,
    operand: &Operand,
    [first, second]: [&str; 2],
) -> Finding {
    let message = format!(
        "`{first}` and `{second}` get one encoding as `${}` of `{}`\nits `Inst` is {encoding}",
        operand.name,
        record.name()
    );
    Finding::new(&codes::NARROW_FIELD, Site::record(record.id()), message)
}

/// `Inst{31...30, 7}`, from rising positions.
fn positions(bits: &[usize]) -> String {
    let runs = bits.chunk_by(|low, high| low + 1 == *high).rev().map(|run| match run {
        [low, .., high] => format!("{high}...{low}"),
        _ => run[0].to_string(),
    });
    format!("`Inst{{{}}}`", runs.collect::<Vec<_>>().join(", "))
}
