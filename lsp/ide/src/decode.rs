//! Which instruction a word is on a subtarget, or which it nearly is.

use std::str::FromStr;

use machine::{Condition, Decoded, Decoder};
use selector::matcher::Subtarget;
use serde::Serialize;

use crate::selection::{Location, Session, statement};

/// How many near misses are listed, and in how many bits one may differ.
const NEAREST: usize = 5;
const TOLERANCE: u32 = 2;

/// What the user has given.
#[derive(Debug, PartialEq, Eq)]
pub enum Word {
    /// As the disassembler has it after reading.
    Number(u128),
    /// In the order of memory.
    Bytes(Vec<u8>),
}

impl FromStr for Word {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pieces: Vec<_> =
            text.split([' ', '\t', ',', '[', ']']).filter(|it| !it.is_empty()).collect();
        let digits =
            |piece: &str| piece.trim_start_matches("0x").trim_start_matches("0X").replace('_', "");
        let word = match pieces[..] {
            // Eight digits that start so are what objdump prints.
            [only]
                if let Some(bits) = only
                    .strip_prefix("0b")
                    .filter(|it| it.len() > 6 && it.bytes().all(|it| b"01_".contains(&it))) =>
            {
                u128::from_str_radix(&bits.replace('_', ""), 2).ok().map(Self::Number)
            }
            [only] => u128::from_str_radix(&digits(only), 16).ok().map(Self::Number),
            // Of halfwords objdump prints the most significant first, and of whole words the least.
            [first, ..] if let width @ (4 | 8) = digits(first).len() => {
                let mut groups: Vec<_> = pieces.iter().map(|it| digits(it)).collect();
                if width == 8 {
                    groups.reverse();
                }
                let is_even = groups.iter().all(|it| it.len() == width);
                u128::from_str_radix(&groups.concat(), 16)
                    .ok()
                    .filter(|_| is_even)
                    .map(Self::Number)
            }
            [_, ..] if pieces.len() <= 16 => pieces
                .iter()
                .map(|it| u8::from_str_radix(&digits(it), 16).ok())
                .collect::<Option<_>>()
                .map(Self::Bytes),
            _ => None,
        };
        word.ok_or_else(|| format!("`{text}` is no word; write up to 128 bits as in 0x00a00513, or as bytes as in \"13 05 a0 00\""))
    }
}

/// The answer for one word.
#[derive(Serialize)]
pub struct Decoding {
    /// The decoder's likeliest choice first. Its C++ may still refuse or change it.
    pub matches: Vec<Match>,
    /// If nothing matches: what would with other features, or with a bit or two changed.
    pub nearest: Vec<Match>,
    /// How bytes were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub byte_order: Option<&'static str>,
    /// What the bytes are if they are read as big-endian, where the order is not known and both fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub big_endian: Vec<Match>,
}

/// One instruction.
#[derive(Serialize)]
pub struct Match {
    /// Its name.
    pub instruction: String,
    /// In the order of its operands.
    pub fields: Vec<Field>,
    /// The features that the assembler asks for, as in `+a and -b`.
    pub needs: String,
    /// The bits of the word that would have to change.
    pub wrong_bits: Vec<u32>,
    /// The disassembler takes it with a warning.
    pub soft_failure: bool,
    /// Of its statement.
    pub location: Option<Location>,
}

/// The bits of a word that an operand fills.
#[derive(Serialize)]
pub struct Field {
    /// As the encoding has it.
    pub name: String,
    /// Before any `DecoderMethod`.
    pub value: u128,
    /// The register that has this number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub register: Option<String>,
}

/// An error if the records do not hold the target's encodings. `is_little_endian` overrides the
/// data layout.
pub fn decode(
    session: &Session,
    subtarget: &Subtarget,
    words: &[Word],
    is_little_endian: Option<bool>,
) -> Result<Vec<Decoding>, String> {
    let selector = session.selector();
    let (world, target, features) = (selector.world, selector.target, selector.target.subtargets());
    let decoder = Decoder::new(world, target, subtarget.mode()).ok_or_else(|| {
        format!("the instructions of {} have no `Inst` of a known size: C++ decides how long each is and what its bytes mean", target.name())
    })?;
    let needs = |it: &Decoded| Condition::required_by(world.record(it.encoding), features);
    let is_enabled = |it: &Decoded| {
        needs(it).holds(&|feature| subtarget.has_feature(features[feature].record)) != Some(false)
    };
    // C++ chooses among the tables, and mostly by what these predicates ask.
    let is_foreign = |it: &Decoded| {
        world
            .record(it.encoding)
            .defs("Predicates")
            .any(|it| selector.holds(subtarget, it.id()).truth() == Some(false))
    };
    let describe = |it: &Decoded| Match {
        instruction: world.record(it.instruction).name().into_owned(),
        fields: (it.fields.iter())
            .map(|(name, value, register)| Field {
                name: name.clone(),
                value: *value,
                register: register.map(|it| target.registers()[it].name.clone()),
            })
            .collect(),
        needs: needs(it).describe(features),
        wrong_bits: (0..u128::BITS).filter(|bit| it.wrong_bits >> bit & 1 == 1).collect(),
        soft_failure: it.is_soft_failure,
        location: Location::of(session.snapshot, statement(world, it.instruction)),
    };
    let of_number = |word, size, byte_order| {
        let mut matches = decoder.decode(word, size, 0);
        matches.retain(is_enabled);
        matches.sort_by_key(is_foreign);
        let mut nearest =
            if matches.is_empty() { decoder.decode(word, size, TOLERANCE) } else { Vec::new() };
        nearest.sort_by_key(|it| (it.wrong_bits.count_ones(), !is_enabled(it)));
        Decoding {
            matches: matches.iter().map(describe).collect(),
            nearest: nearest.iter().take(NEAREST).map(describe).collect(),
            byte_order,
            big_endian: Vec::new(),
        }
    };
    let of_bytes = |bytes: &[u8], is_little: bool| {
        let push = |word: u128, &byte: &u8| word << 8 | u128::from(byte);
        let word =
            if is_little { bytes.iter().rev().fold(0, push) } else { bytes.iter().fold(0, push) };
        of_number(
            word,
            Some(bytes.len()),
            Some(if is_little { "little-endian" } else { "big-endian" }),
        )
    };
    let decoding = |word: &Word| match (word, is_little_endian.or(subtarget.is_little_endian())) {
        (Word::Number(word), _) => of_number(*word, None, None),
        (Word::Bytes(bytes), Some(is_little)) => of_bytes(bytes, is_little),
        (Word::Bytes(bytes), None) => match (of_bytes(bytes, true), of_bytes(bytes, false)) {
            (little, big) if little.matches.is_empty() && !big.matches.is_empty() => big,
            (little, big) => Decoding { big_endian: big.matches, ..little },
        },
    };
    Ok(words.iter().map(decoding).collect())
}

#[cfg(test)]
mod tests {
    use super::Word;

    #[test]
    fn a_word_may_be_written_as_objdump_prints_it() {
        let read = |text: &str| text.parse::<Word>().ok();
        assert_eq!(read("00a00513"), Some(Word::Number(0x00a0_0513)));
        assert_eq!(read("0b1010_0000"), Some(Word::Number(0xa0)));
        assert_eq!(read("0b101000"), Some(Word::Number(0x0b10_1000)));
        assert_eq!(read("f000 f800"), Some(Word::Number(0xf000_f800)));
        assert_eq!(read("D1010000 00020501"), Some(Word::Number(0x0002_0501_d101_0000)));
        assert_eq!(read("[0x13,0x05]"), Some(Word::Bytes(vec![0x13, 0x05])));
        assert_eq!(["", "f000 f8", "1 234", &"f".repeat(33)].map(read), [None, None, None, None]);
    }
}
