//! The memory operand of a node, as `MachineMemOperand::print` and the node's own class write it:
//! `(volatile load (s8) from %ir.p, align 4, addrspace 1), sext from i8, <post-inc>`.

use super::syntax::outside_quotes;
use crate::dag::{Extension, Indexing, Memory, Ordering, Type};

/// What the text says. It names the type in memory only where the value changes width.
pub(super) struct Access {
    pub memory: Memory,
    pub is_typed: bool,
    /// Of a scalable vector, the least.
    pub bits: Option<u32>,
}

/// The pieces of `text` between those `separator`s that stand outside brackets and quotes.
fn split_outside(text: &str, separator: char) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, character) in outside_quotes(text) {
        match character {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if character == separator && depth == 0 => {
                pieces.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(text[start..].trim());
    pieces
}

/// Of `s32`, `<4 x s32>` or `<vscale x 1 x s128>`.
fn size_in_bits(text: &str) -> Option<u32> {
    let factors = text.trim_matches(['<', '>']).split(" x ").filter(|factor| *factor != "vscale");
    let mut numbers = factors.map(|factor| factor.trim_start_matches(['s', 'i', 'f']).parse().ok());
    numbers.try_fold(1u32, |product, number| product.checked_mul(number?))
}

impl Access {
    /// An error is the part that is not understood.
    pub(super) fn read(details: &str) -> Result<Access, &str> {
        let mut access =
            Access { memory: Memory::plain(Type::UNTYPED), is_typed: false, bits: None };
        let parts = split_outside(details, ',');
        // A machine node may have several operands.
        let operand = split_outside(parts[0], ' ')[0];
        let inside = operand.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        let inside = split_outside(inside.ok_or(operand)?, ',');
        access.read_kind(inside[0])?;
        for part in inside[1..].iter().chain(&parts[1..]) {
            access.read_part(part).ok_or(*part)?;
        }
        Ok(access)
    }

    /// `volatile load seq_cst (s32) from %ir.p`
    fn read_kind<'t>(&mut self, text: &'t str) -> Result<(), &'t str> {
        let memory = &mut self.memory;
        for word in split_outside(text, ' ') {
            match word {
                "from" | "into" | "on" => break,
                "volatile" => memory.is_volatile = true,
                "non-temporal" => memory.is_non_temporal = true,
                "dereferenceable" => memory.is_dereferenceable = true,
                "invariant" => memory.is_invariant = true,
                "load" | "store" | "unknown-size" => {}
                _ if word.starts_with('"') => memory.has_target_flags = true,
                _ if word.starts_with("syncscope(") => {}
                // A compare-and-swap has two orderings, and patterns see them merged.
                _ if let Some(ordering) = Ordering::named(word) => {
                    memory.ordering = memory.ordering.merged(ordering);
                }
                _ => {
                    let size = word.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
                    self.bits = size_in_bits(size.ok_or(word)?);
                    memory.alignment = u64::from(self.bits.unwrap_or(8).div_ceil(8));
                }
            }
        }
        Ok(())
    }

    fn read_part(&mut self, text: &str) -> Option<()> {
        let memory = &mut self.memory;
        match text.split(' ').collect::<Vec<_>>()[..] {
            ["align", bytes] => memory.alignment = bytes.parse().ok()?,
            ["addrspace", space] => memory.address_space = space.parse().ok()?,
            ["!range", ..] => memory.has_range = true,
            ["expanding" | "compressing"] => memory.is_packed = true,
            [sign @ ("signed" | "unsigned"), "scaled" | "unscaled", "offset"] => {
                memory.has_unsigned_index = sign == "unsigned";
            }
            [change, "from" | "to", ty] => {
                match change {
                    "anyext" => memory.extension = Extension::Any,
                    "sext" => memory.extension = Extension::Sign,
                    "zext" => memory.extension = Extension::Zero,
                    "trunc" => memory.is_truncating = true,
                    _ => return None,
                }
                (memory.ty, self.is_typed) = (Type::named(ty), true);
            }
            ["basealign", _] => {}
            [metadata, ..] if metadata.starts_with('!') => {}
            [mode] => {
                let mode = mode.strip_prefix('<')?.strip_suffix('>')?;
                memory.indexing = Indexing::named(&mode.replace('-', "_"))?;
            }
            _ => return None,
        }
        Some(())
    }

    /// The types that the node may have in memory, the likeliest first. `values` are the types of
    /// its results and operands. There is at least one.
    pub(super) fn possible_types(&self, values: &[Type]) -> Vec<Type> {
        let sized = values.iter().copied().filter(|ty| ty.bits().is_some_and(|bits| bits > 0));
        let Some(value) = sized.clone().next() else { return vec![Type::UNTYPED] };
        let (element, is_scalable) = (value.scalar(), value.is_scalable());
        let of_width = |bits: u32| {
            let float =
                [16, 32, 64, 80, 128].contains(&bits).then(|| Type::named(&format!("f{bits}")));
            [Type::integer(bits)].into_iter().chain(float)
        };
        let mut all = indexmap::IndexSet::from([value, element]);
        for bits in self.bits.map_or(vec![8, 16, 32, 64], |bits| vec![bits]) {
            // A vector may have narrower elements in memory, or fewer.
            if let Some(lanes) = value.lanes() {
                let width = if self.bits.is_some() { bits / lanes } else { bits };
                let narrower =
                    width.is_power_of_two().then(|| of_width(width)).into_iter().flatten();
                all.extend(narrower.map(|element| element.vector(lanes, is_scalable)));
            }
            let lanes = element.bits().map(|width| bits / width).filter(|&lanes| lanes > 1);
            all.extend(lanes.map(|lanes| element.vector(lanes, is_scalable)));
            all.extend(of_width(bits));
        }
        all.extend(sized);
        all.retain(|ty| self.bits.is_none() || ty.bits() == self.bits);
        if all.is_empty() { vec![Type::UNTYPED] } else { all.into_iter().collect() }
    }
}
