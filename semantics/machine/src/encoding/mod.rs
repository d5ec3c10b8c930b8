//! Encodings: which bits of an instruction are fixed, and which hold its operands.

mod conflicts;
mod fields;
mod variable_length;

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::finding::Finding;
use super::{ByMode, Flag, HwModes, Instruction, ModeId, Target};
use evaluate::{Record, RecordId, Value, ValueKind, World};
use names::locate::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodingBit {
    Fixed(bool),
    /// A bit of the field at this position in [`Encoding::fields`].
    Field {
        field: u32,
        bit: u32,
    },
    /// Left as `?`, or computed by an expression.
    Free,
}

/// A part of an encoding that an operand fills.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodingField {
    pub name: String,
    /// Runs of bits, lowest first: where each lies in the instruction, and its first bit in the field.
    pub runs: Vec<(Range<u32>, u32)>,
    /// The string that first names it, if the encoding is a dag.
    mention: Option<Site>,
}

#[derive(Clone, Debug)]
pub struct Encoding {
    /// The record that has the `Inst`: the instruction, or an `InstructionEncoding`.
    pub record: RecordId,
    /// Lowest first.
    pub bits: Vec<EncodingBit>,
    pub fields: Vec<EncodingField>,
}

impl Encoding {
    pub(crate) fn read(record: Record) -> Option<Self> {
        Self::read_checked(record, &mut Vec::new())
    }

    fn read_checked(record: Record, findings: &mut Vec<Finding>) -> Option<Self> {
        let mut encoding = Self { record: record.id(), bits: Vec::new(), fields: Vec::new() };
        let value = record.get("Inst")?;
        if value.dag().is_some() {
            variable_length::read(record, value, &mut encoding, findings)?;
        } else {
            value.bits()?.iter().for_each(|bit| encoding.push(bit));
        }
        Some(encoding)
    }

    fn push(&mut self, bit: Value) {
        match bit.kind() {
            ValueKind::Bit(value) => self.bits.push(EncodingBit::Fixed(value)),
            ValueKind::VarBit { name, bit } => self.push_field_bit(name, bit as u32),
            ValueKind::Var(name) => self.push_field_bit(name, 0),
            _ => self.bits.push(EncodingBit::Free),
        }
    }

    fn push_field_bit(&mut self, name: &str, bit: u32) {
        let field = self.fields.iter().rposition(|field| field.name == name).unwrap_or_else(|| {
            self.fields.push(EncodingField {
                name: name.to_owned(),
                runs: Vec::new(),
                mention: None,
            });
            self.fields.len() - 1
        });
        let position = self.bits.len() as u32;
        let runs = &mut self.fields[field].runs;
        match runs.last_mut() {
            Some((run, first)) if run.end == position && *first + run.len() as u32 == bit => {
                run.end += 1
            }
            _ => runs.push((position..position + 1, bit)),
        }
        self.bits.push(EncodingBit::Field { field: field as u32, bit });
    }
}

/// Highest bit first, as in a manual: `0000001 rs2{4...0} ??? rd`.
impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let continues = |low: &EncodingBit, high: &EncodingBit| match (*low, *high) {
            (EncodingBit::Field { field, bit }, _) => {
                *high == EncodingBit::Field { field, bit: bit + 1 }
            }
            _ => std::mem::discriminant(low) == std::mem::discriminant(high),
        };
        for (index, run) in self.bits.chunk_by(continues).rev().enumerate() {
            formatter.write_str(if index == 0 { "" } else { " " })?;
            if let EncodingBit::Field { field, bit } = run[0] {
                let name = &self.fields[field as usize].name;
                match run.len() as u32 {
                    1 => write!(formatter, "{name}{{{bit}}}")?,
                    length => write!(formatter, "{name}{{{}...{bit}}}", bit + length - 1)?,
                }
                continue;
            }
            for bit in run.iter().rev() {
                formatter.write_str(match bit {
                    EncodingBit::Fixed(true) => "1",
                    EncodingBit::Fixed(false) => "0",
                    _ => "?",
                })?;
            }
        }
        Ok(())
    }
}

/// The records that hold an instruction's encodings.
pub(crate) fn records<'w>(instruction: Record<'w>, modes: &HwModes) -> ByMode<Record<'w>> {
    match instruction.def("EncodingInfos") {
        Some(table) => modes.select(table, Some),
        None => ByMode::uniform(instruction),
    }
}

/// One way to encode one instruction.
struct Entry<'a> {
    instruction: &'a Instruction,
    record: Record<'a>,
    /// `None` if the instruction has this encoding in every mode.
    mode: Option<ModeId>,
    encoding: Encoding,
}

pub(crate) fn check(world: &World, target: &Target) -> Vec<Finding> {
    let mut additional: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for record in world.derived_in_order("AdditionalEncoding") {
        additional.entry(record.def("AliasOf").map(Record::id)).or_default().push(record);
    }
    let mut findings = Vec::new();
    let mut unfilled = Vec::new();
    let filling = fields::Checker::new(world, target);
    let mut decoders = conflicts::Decoders::new(world, target);
    for instruction in
        target.instructions().iter().filter(|it| !it.has(Flag::IsPseudo) && !it.is_broken)
    {
        let own = world.record(instruction.record);
        let by_mode = records(own, target.modes());
        let by_mode =
            by_mode.iter().map(|(mode, &record)| (record, (record != own).then_some(mode), true));
        // An additional encoding is only ever decoded.
        let additional = additional.get(&Some(own.id())).into_iter().flatten();
        for (record, mode, is_emitted) in
            by_mode.chain(additional.map(|&record| (record, None, false)))
        {
            let encoding =
                Encoding::read_checked(record, &mut findings).filter(|_| !record.is_broken());
            let Some(encoding) = encoding else { continue };
            let entry = Entry { instruction, record, mode, encoding };
            if is_emitted && unfilled.len() < evaluate::limits::DIAGNOSTICS {
                filling.check(&entry, &mut unfilled);
            }
            decoders.add(&entry);
        }
    }
    findings.extend(if_generated(world, Tool::Emitter, unfilled));
    findings.extend(if_generated(world, Tool::Decoder, decoders.conflicts()));
    findings
}

/// What LLVM can generate from the encodings.
#[derive(Clone, Copy)]
enum Tool {
    Emitter,
    Decoder,
}

impl Tool {
    /// Whether any record has a setting that only this tool reads.
    fn is_customized(self, world: &World) -> bool {
        let fields = match self {
            Self::Emitter => ["EncoderMethod", "PostEncoderMethod"],
            Self::Decoder => ["DecoderMethod", "DecoderNamespace"],
        };
        let fields = fields.map(|field| world.name(field));
        let mut records =
            world.derived_in_order("DAGOperand").chain(world.derived_in_order("Instruction"));
        records.any(|record| {
            fields.iter().any(|&field| record.string(field).is_some_and(|text| !text.is_empty()))
        })
    }
}

/// The errors that `tool` would give, or one warning if the target evidently does without it.
///
/// Only the build files say which tools are generated. But a target that customizes only the other
/// one, and breaks this one's rules again and again, has never run it.
fn if_generated(world: &World, tool: Tool, mut errors: Vec<Finding>) -> Vec<Finding> {
    const AGAIN_AND_AGAIN: usize = 5;
    let (name, other) = match tool {
        Tool::Emitter => ("an emitter", Tool::Decoder),
        Tool::Decoder => ("a disassembler", Tool::Emitter),
    };
    if errors.len() < AGAIN_AND_AGAIN || tool.is_customized(world) || !other.is_customized(world) {
        return errors;
    }
    let reason = format!(
        "this and {} more would be errors if the target generated {name}",
        errors.len() - 1
    );
    vec![errors.swap_remove(0).softened(&reason)]
}
