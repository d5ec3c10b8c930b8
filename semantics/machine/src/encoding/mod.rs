//! Encodings: which bits of an instruction are fixed, and which hold its operands.
//!
//! Mirrors `llvm/utils/TableGen/CodeEmitterGen.cpp` and `DecoderEmitter.cpp`.

mod conflicts;
mod decoder;
mod decoding;
mod fields;
mod variable_length;

use std::fmt;
use std::ops::Range;

pub use decoder::{Decoded, Decoder};
pub(crate) use fields::is_positional;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::backends::fields::is_standard;
use super::backends::{Backend, Build, stated_version};
use super::finding::Finding;
use super::{ByMode, Flag, HwModes, Instruction, ModeId, Target};
use evaluate::{Record, RecordId, Value, ValueKind, World};
use names::locate::Site;

/// What one bit of `Inst` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodingBit {
    /// A constant.
    Fixed(bool),
    /// A bit of the field at this position in [`Encoding::fields`].
    Field {
        /// An index into the encoding's fields.
        field: u32,
        /// Which bit of that field.
        bit: u32,
    },
    /// Left as `?`, or computed by an expression.
    Free,
}

/// A part of an encoding that an operand fills.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodingField {
    /// That of the record's field, and so of an operand.
    pub name: String,
    /// Runs of bits, lowest first: where each lies in the instruction, and its first bit in the field.
    pub runs: SmallVec<[(Range<u32>, u32); 2]>,
    /// The string that first names it, if the encoding is a dag.
    mention: Option<Site>,
}

/// The bits of an instruction's `Inst`.
#[derive(Clone, Debug)]
pub struct Encoding {
    /// The record that has the `Inst`: the instruction, or an `InstructionEncoding`.
    pub record: RecordId,
    /// Lowest first.
    pub bits: Vec<EncodingBit>,
    /// Those that the bits refer to.
    pub fields: Vec<EncodingField>,
}

impl Encoding {
    /// Of a record that has an `Inst`.
    pub fn read(record: Record) -> Option<Self> {
        Self::read_checked(record, &mut Vec::new())
    }

    fn read_checked(record: Record, findings: &mut Vec<Finding>) -> Option<Self> {
        let mut encoding = Self { record: record.id(), bits: Vec::new(), fields: Vec::new() };
        let value = record.get("Inst")?;
        if value.dag().is_some() {
            variable_length::read(record, value, &mut encoding, findings)?;
        } else {
            let (bits, mut last) = (value.bits()?, None);
            encoding.bits.reserve_exact(bits.len());
            for bit in bits.iter() {
                // Most bits of a field follow another, and then its name need not be looked up.
                let variable = bit.variable();
                match (variable, encoding.bits.last()) {
                    (Some((name, Some(bit))), Some(&EncodingBit::Field { field, .. }))
                        if last == Some(name) =>
                    {
                        encoding.extend_field(field as usize, bit as u32)
                    }
                    _ => encoding.push(bit),
                }
                last = variable.map(|(name, _)| name);
            }
        }
        Some(encoding)
    }

    /// The bits of the field `name` that the encoding holds.
    pub fn mask_of(&self, name: &str) -> u64 {
        let runs = self.fields.iter().filter(|it| it.name == name).flat_map(|it| &it.runs);
        let bits = runs.flat_map(|(run, first)| *first..first + run.len() as u32);
        bits.fold(0, |mask, bit| mask | 1 << bit.min(63))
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
                runs: SmallVec::new(),
                mention: None,
            });
            self.fields.len() - 1
        });
        self.extend_field(field, bit);
    }

    fn extend_field(&mut self, field: usize, bit: u32) {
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
    is_dag: bool,
}

const EMITTER: &[Backend] = &[Backend::Emitter];
const DECODER: &[Backend] = &[Backend::Disassembler];
const BOTH: &[Backend] = &[Backend::Emitter, Backend::Disassembler];

/// Whether `-gen-disassembler` decodes by `Inst`. For the other targets it has code of its own.
pub(crate) fn has_generic_decoder(world: &World) -> bool {
    let [inst, size] = ["Inst", "Size"].map(|field| world.name(field));
    world.derived_in_order("InstructionEncoding").chain(world.derived_in_order("Instruction")).any(
        |record| {
            record.get(inst).is_some_and(|it| it.dag().is_some() || record.int(size) != Some(0))
        },
    )
}

pub(crate) fn check(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let mut additional: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for record in world.derived_in_order("AdditionalEncoding") {
        additional.entry(record.def("AliasOf").map(Record::id)).or_default().push(record);
    }
    let [inst, size] = ["Inst", "Size"].map(|field| world.name(field));
    let is_standard = is_standard(world);
    let is_variable = world.derived_in_order("Instruction").any(|it| it.dag(inst).is_some());
    let surely_emits = build.surely_runs(Backend::Emitter, world);
    let surely_decodes =
        build.surely_runs(Backend::Disassembler, world) && has_generic_decoder(world);
    let (mut of_both, mut of_emitter, mut of_decoder) = (Vec::new(), Vec::new(), Vec::new());
    let filling = fields::Checker::new(world, target);
    let mut decoding = decoding::Checker::new(world);
    let mut decoders = conflicts::Decoders::new(world, target);
    for instruction in
        target.instructions().iter().filter(|it| !it.has(Flag::IsPseudo) && !it.is_broken)
    {
        let own = world.record(instruction.record);
        if is_standard(own) {
            continue;
        }
        let is_hidden =
            instruction.has(Flag::IsCodeGenOnly) || instruction.has(Flag::IsAsmParserOnly);
        let by_mode = records(own, target.modes());
        let by_mode =
            by_mode.iter().map(|(mode, &record)| (record, (record != own).then_some(mode), true));
        // An additional encoding is only ever decoded.
        let additional = additional.get(&Some(own.id())).into_iter().flatten();
        let all = by_mode.chain(additional.map(|&record| (record, None, false)));
        for (record, mode, is_emitted) in all.filter(|(record, ..)| !record.is_broken()) {
            let is_dag = record.dag(inst).is_some();
            let is_decoded = !is_hidden && (is_variable || record.int(size) != Some(0));
            let is_full = of_both.len() + of_emitter.len() > evaluate::limits::DIAGNOSTICS;
            if !is_dag && record.get(inst).is_none_or(|it| it.bits().is_none()) {
                if !is_full && (is_emitted && surely_emits || is_decoded && surely_decodes) {
                    of_both.push(missing(record));
                }
                continue;
            }
            if is_variable && !is_dag && !is_full && surely_emits {
                let message = "other instructions have a dag for `Inst`, so this one needs one too";
                let site = Site::field(record.id(), "Inst").declaration();
                of_emitter.push(Finding::new(&crate::codes::BAD_ENCODING, site, message));
            }
            let Some(encoding) = Encoding::read_checked(record, &mut of_both) else { continue };
            let entry = Entry { instruction, record, mode, encoding, is_dag };
            if is_emitted && !is_full {
                filling.check(&entry, if is_dag { &mut of_both } else { &mut of_emitter });
            }
            if is_decoded && entry.encoding.bits.iter().any(|&bit| bit != EncodingBit::Free) {
                decoders.add(&entry);
                if surely_decodes && of_decoder.len() < evaluate::limits::DIAGNOSTICS {
                    decoding.check(&entry, &mut of_decoder);
                }
            }
        }
    }
    let mut conflicts = decoders.conflicts();
    if let Some(version) = stated_version(world).filter(|&version| version < 21)
        && build.runs(Backend::Disassembler, world)
    {
        let reason = format!("LLVM {version} goes on, and decodes neither");
        conflicts = conflicts.into_iter().map(|it| it.softened(&reason)).collect();
    }
    of_decoder.extend(conflicts);
    let groups = [(BOTH, of_both), (EMITTER, of_emitter), (DECODER, of_decoder)];
    groups.into_iter().flat_map(|(backends, it)| if_generated(world, build, backends, it)).collect()
}

fn missing(record: Record) -> Finding {
    let message = format!(
        "`{}` has no bits in `Inst`; an instruction without an encoding is `isPseudo`",
        record.name()
    );
    Finding::new(&crate::codes::BAD_ENCODING, Site::record(record.id()), message)
}

/// A target that does without a backend may break its rules everywhere, so one warning is enough.
fn if_generated(
    world: &World,
    build: &Build,
    backends: &'static [Backend],
    mut errors: Vec<Finding>,
) -> Vec<Finding> {
    if errors.len() < 2 || backends.iter().any(|&it| build.runs(it, world)) {
        return errors.into_iter().map(|it| it.rejected_by(backends)).collect();
    }
    let reason = format!(
        "this and {} more are errors if the build runs `{}`",
        errors.len() - 1,
        backends[0]
    );
    vec![errors.swap_remove(0).softened(&reason)]
}
