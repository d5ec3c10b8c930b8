//! `APInt`.

use super::{Host, Machine, Value};

/// An integer of up to 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ApInt {
    bits: u128,
    width: u32,
}

impl ApInt {
    /// What `APInt()` makes.
    pub const BIT: ApInt = ApInt { bits: 0, width: 1 };

    /// The low `width` of these bits. `None` for a width that is not modelled.
    pub fn new(bits: u128, width: impl TryInto<u32>) -> Option<ApInt> {
        let width = width.try_into().ok().filter(|width| (1..=128).contains(width))?;
        Some(ApInt { bits: 0, width }.with(bits))
    }

    /// Another value of the same width.
    pub fn with(self, bits: u128) -> ApInt {
        ApInt { bits: bits << self.spare() >> self.spare(), ..self }
    }

    fn spare(self) -> u32 {
        128 - self.width
    }

    /// In bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The value, extended with zeros.
    pub fn unsigned(self) -> u128 {
        self.bits
    }

    /// The value, extended with its sign.
    pub fn signed(self) -> i128 {
        (self.bits << self.spare()) as i128 >> self.spare()
    }

    /// The bit counts that `APInt` and `bit.h` share, by name.
    pub fn count(self, name: &str) -> Option<u32> {
        Some(match name {
            "countl_zero" | "countLeadingZeros" => self.bits.leading_zeros() - self.spare(),
            "countl_one" | "countLeadingOnes" => (self.bits << self.spare()).leading_ones(),
            "countr_zero" | "countTrailingZeros" => self.bits.trailing_zeros().min(self.width),
            "countr_one" | "countTrailingOnes" => self.bits.trailing_ones(),
            "popcount" | "countPopulation" => self.bits.count_ones(),
            "getActiveBits" | "bit_width" => 128 - self.bits.leading_zeros(),
            _ => return None,
        })
    }

    /// The permutations of bits that `APInt` and `bit.h` share, by name.
    pub fn permute(self, name: &str, amount: Option<i128>) -> Option<ApInt> {
        let rotated = |left: i128| {
            let left = left.rem_euclid(self.width.into()) as u32;
            self.bits << left | self.bits.checked_shr(self.width - left).unwrap_or(0)
        };
        Some(self.with(match name {
            "rotl" => rotated(amount?),
            "rotr" => rotated(-amount?),
            "byteSwap" | "byteswap" => self.bits.swap_bytes() >> self.spare(),
            "reverseBits" => self.bits.reverse_bits() >> self.spare(),
            _ => return None,
        }))
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn wide_integer_method(
        &self,
        value: ApInt,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let Some(argument) = arguments.first() else {
            return Some(match name {
                "getBitWidth" => value.width.into(),
                "getZExtValue" => (value.bits as u64).into(),
                "getSExtValue" => (value.signed() as i64).into(),
                _ => match value.count(name) {
                    Some(count) => count.into(),
                    None => Value::ApInt(value.permute(name, None)?),
                },
            });
        };
        let (unsigned, signed) = match argument {
            Value::ApInt(other) => (other.bits, other.signed()),
            Value::Integer(number, _) => (u128::from(*number as u64), i128::from(*number as i64)),
            // The model's methods hand on an unknown, but these have no body there.
            Value::Unknown(_)
                if self.program.model_methods("APInt", name).is_empty()
                    && !name.starts_with("set") =>
            {
                return self
                    .wide_integer_method(value, name, &[Value::from(1)])
                    .map(|_| argument.clone());
            }
            _ => return None,
        };
        let count = u32::try_from(unsigned).unwrap_or(u32::MAX);
        let bits = match name {
            "ult" => return Some((value.bits < unsigned).into()),
            "ugt" => return Some((value.bits > unsigned).into()),
            "slt" => return Some((value.signed() < signed).into()),
            "sgt" => return Some((value.signed() > signed).into()),
            "zext" | "trunc" | "zextOrTrunc" => {
                return ApInt::new(value.bits, count).map(Value::ApInt);
            }
            "sext" | "sextOrTrunc" => {
                return ApInt::new(value.signed() as u128, count).map(Value::ApInt);
            }
            "shl" => value.bits.checked_shl(count).unwrap_or(0),
            "lshr" => value.bits.checked_shr(count).unwrap_or(0),
            "ashr" => (value.signed() >> count.min(127)) as u128,
            "udiv" => value.bits.checked_div(unsigned)?,
            "sdiv" => value.signed().checked_div(signed)? as u128,
            // The remainder by a plain integer is one too.
            "urem" if argument.integer().is_some() => {
                return Some((value.bits.checked_rem(unsigned)? as u64).into());
            }
            "srem" if argument.integer().is_some() => {
                return Some((value.signed().checked_rem(signed)? as i64).into());
            }
            "urem" => value.bits.checked_rem(unsigned)?,
            "srem" => value.signed().checked_rem(signed)? as u128,
            _ => value.permute(name, Some(signed))?.bits,
        };
        Some(Value::ApInt(value.with(bits)))
    }
}
