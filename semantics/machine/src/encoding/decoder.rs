//! From a word back to the instructions that it can be, as the tables of `DecoderEmitter.cpp` have them.

use std::cmp::Reverse;

use evaluate::{Record, RecordId, World};

use super::{Encoding, EncodingBit, has_generic_decoder, records};
use crate::backends::fields::is_standard;
use crate::{Flag, ModeId, RegisterId, Target};

struct Entry {
    instruction: RecordId,
    /// In bytes.
    size: usize,
    fixed: u128,
    ones: u128,
    /// Those of the fixed bits that may be wrong.
    soft: u128,
    /// Its bits are in the order of the word.
    encoding: Encoding,
}

/// All encodings of a target in one hardware mode.
pub struct Decoder<'t> {
    world: &'t World,
    target: &'t Target,
    entries: Vec<Entry>,
}

/// An instruction that a word is, or nearly is.
pub struct Decoded {
    /// Its record.
    pub instruction: RecordId,
    /// The record that has the encoding and its `Predicates`.
    pub encoding: RecordId,
    /// In bytes.
    pub size: usize,
    /// The bits of the word that would have to be different.
    pub wrong_bits: u128,
    /// A bit that should have its value has not, which the disassembler only warns of.
    pub is_soft_failure: bool,
    /// Each field with its value, and the register that has this number in the operand's class.
    pub fields: Vec<(String, u128, Option<RegisterId>)>,
}

impl<'t> Decoder<'t> {
    /// `None` if the target's encodings are not in its records. Those over 128 bits are left out.
    pub fn new(world: &'t World, target: &'t Target, mode: ModeId) -> Option<Self> {
        let is_reversed = world
            .record(target.record())
            .def("InstructionSet")
            .and_then(|it| it.bit("isLittleEndianEncoding"))
            == Some(true);
        let is_standard = is_standard(world);
        let is_decoded = |record: &Record| {
            let hidden = [Flag::IsPseudo, Flag::IsCodeGenOnly, Flag::IsAsmParserOnly];
            !is_standard(*record)
                && target
                    .instructions()
                    .get(record.id())
                    .is_some_and(|it| !hidden.iter().any(|&flag| it.has(flag)))
        };
        let own = world
            .derived_in_order("Instruction")
            .filter_map(|it| Some((it, *records(it, target.modes()).get(mode)?)));
        let additional = world
            .derived_in_order("AdditionalEncoding")
            .filter_map(|it| Some((it.def("AliasOf")?, it)));
        let entry = |(instruction, record): (Record, Record)| {
            let mut encoding = Encoding::read(record)?;
            let is_dag = record.dag("Inst").is_some();
            let size = if is_dag {
                encoding.bits.len().div_ceil(8)
            } else {
                usize::try_from(record.int("Size")?).ok()?
            };
            if is_reversed && !is_dag {
                encoding.bits.reverse();
            }
            encoding.bits.truncate(Some(size).filter(|size| (1..=16).contains(size))? * 8);
            let mask = |is_set: &dyn Fn(usize, EncodingBit) -> bool| {
                encoding
                    .bits
                    .iter()
                    .enumerate()
                    .fold(0, |mask, (at, &bit)| mask | u128::from(is_set(at, bit)) << at)
            };
            let soft = record.get("SoftFail").and_then(|it| it.bits());
            let fixed = mask(&|_, bit| matches!(bit, EncodingBit::Fixed(_)));
            let (ones, soft) = (
                mask(&|_, bit| bit == EncodingBit::Fixed(true)),
                mask(&|at, _| soft.and_then(|it| it.get(at)?.bit()) == Some(true)),
            );
            (fixed != 0).then(|| Entry {
                instruction: instruction.id(),
                size,
                fixed,
                ones,
                soft,
                encoding,
            })
        };
        let entries =
            own.chain(additional).filter(|(it, _)| is_decoded(it)).filter_map(entry).collect();
        has_generic_decoder(world).then_some(Self { world, target, entries })
    }

    /// The instructions that differ from `word` in at most `tolerance` bits, the likeliest first.
    /// `size` is that of the word in bytes, if it is known.
    pub fn decode(&self, word: u128, size: Option<usize>, tolerance: u32) -> Vec<Decoded> {
        let fits = |entry: &&Entry| {
            size.map_or(word.checked_shr(entry.size as u32 * 8).unwrap_or(0) == 0, |size| {
                size == entry.size
            })
        };
        let wrong = |entry: &Entry| (word ^ entry.ones) & entry.fixed;
        let mut found: Vec<_> = self
            .entries
            .iter()
            .filter(fits)
            .filter(|it| (wrong(it) & !it.soft).count_ones() <= tolerance)
            .collect();
        // The decoder tries the special case before the general one.
        found.sort_by_key(|it| {
            (
                (wrong(it) & !it.soft).count_ones(),
                it.size,
                Reverse((it.fixed & !it.soft).count_ones()),
            )
        });
        let decoded = |entry: &Entry| Decoded {
            instruction: entry.instruction,
            encoding: entry.encoding.record,
            size: entry.size,
            wrong_bits: wrong(entry) & !entry.soft,
            is_soft_failure: wrong(entry) & entry.soft != 0,
            fields: self.fields(entry, word),
        };
        found.into_iter().map(decoded).collect()
    }

    fn fields(&self, entry: &Entry, word: u128) -> Vec<(String, u128, Option<RegisterId>)> {
        let mut values = vec![(0u128, 0u128); entry.encoding.fields.len()];
        for (at, bit) in entry.encoding.bits.iter().enumerate() {
            if let EncodingBit::Field { field, bit: bit @ ..128 } = *bit {
                let (value, mask) = &mut values[field as usize];
                (*value, *mask) = (*value | (word >> at & 1) << bit, *mask | 1 << bit);
            }
        }
        let operands = self.target.instructions().get(entry.instruction).map(|it| &it.operands);
        let mut fields: Vec<_> = (entry.encoding.fields.iter().zip(values))
            .map(|(field, (value, mask))| {
                let part = operands.and_then(|it| Some((it.find(&field.name)?, it)));
                let class = part.filter(|((index, _), all)| {
                    all.all()[*index].parts.len() == 1 || all.named(&field.name).is_none()
                });
                let register = class.and_then(|(part, all)| {
                    self.register(self.world.record(all.part(part).record), value, mask)
                });
                (part.map(|(index, _)| index), (field.name.clone(), value, register))
            })
            .collect();
        fields.sort_by_key(|(index, _)| *index);
        fields.into_iter().map(|(_, field)| field).collect()
    }

    /// The only register of the operand's class that has these bits. C++ may number them otherwise.
    fn register(&self, operand: Record, value: u128, mask: u128) -> Option<RegisterId> {
        if operand.string("EncoderMethod").is_some_and(|method| !method.is_empty()) {
            return None;
        }
        let registers = self.target.registers();
        let class = registers.class_of(operand.def("RegClass").unwrap_or(operand).id())?;
        let mut fitting = registers[class].members.iter().filter(|&&it| {
            registers[it].encoding.is_some_and(|number| number as u128 & mask == value)
        });
        fitting.next().copied().filter(|_| fitting.next().is_none())
    }
}
