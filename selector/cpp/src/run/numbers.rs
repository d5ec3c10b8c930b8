//! `APInt` and `APFloat`.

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

    pub fn unsigned(self) -> u128 {
        self.bits
    }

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    /// Wider than a `double`. Its bits are not modelled.
    Wide,
}

impl FloatFormat {
    /// The `APFloat` function that names the format, and the bits of its exponent and fraction.
    const LAYOUTS: [(FloatFormat, &str, u32, u32); 4] = [
        (FloatFormat::Half, "IEEEhalf", 5, 10),
        (FloatFormat::BFloat, "BFloat", 8, 7),
        (FloatFormat::Single, "IEEEsingle", 8, 23),
        (FloatFormat::Double, "IEEEdouble", 11, 52),
    ];

    pub fn of_type(name: &str) -> FloatFormat {
        match name {
            "f16" => FloatFormat::Half,
            "bf16" => FloatFormat::BFloat,
            "f32" => FloatFormat::Single,
            "f64" => FloatFormat::Double,
            _ => FloatFormat::Wide,
        }
    }

    /// An `fltSemantics` is held as the name of its function.
    pub fn of_semantics(semantics: &Value) -> Option<FloatFormat> {
        let Value::Text(name) = semantics else { return None };
        Self::LAYOUTS.iter().find(|layout| layout.1 == &**name).map(|layout| layout.0)
    }

    fn layout(self) -> Option<(&'static str, u32, u32)> {
        Self::LAYOUTS
            .iter()
            .find(|layout| layout.0 == self)
            .map(|&(_, name, exponent, fraction)| (name, exponent, fraction))
    }

    /// The nearest value of this format, ties to even.
    pub fn round(self, value: f64) -> f64 {
        self.encode(value).and_then(|bits| self.decode(bits.unsigned())).unwrap_or(value)
    }

    pub fn encode(self, value: f64) -> Option<ApInt> {
        let (_, exponent_bits, fraction_bits) = self.layout()?;
        let width = 1 + exponent_bits + fraction_bits;
        if self == FloatFormat::Double {
            return ApInt::new(value.to_bits().into(), width);
        }
        let infinity = ((1u128 << exponent_bits) - 1) << fraction_bits;
        let magnitude = if value.is_nan() {
            infinity | 1 << (fraction_bits - 1)
        } else {
            let least = 2 - (1 << (exponent_bits - 1));
            let exponent = (((value.to_bits() >> 52) & 0x7ff) as i32 - 1023).clamp(least, 256);
            let significand =
                (value.abs() * 2f64.powi(fraction_bits as i32 - exponent)).round_ties_even();
            // The leading one of a normal number carries into the exponent.
            (significand as u128)
                .saturating_add(((exponent - least) as u128) << fraction_bits)
                .min(infinity)
        };
        ApInt::new(u128::from(value.is_sign_negative()) << (width - 1) | magnitude, width)
    }

    pub fn decode(self, bits: u128) -> Option<f64> {
        let (_, exponent_bits, fraction_bits) = self.layout()?;
        if self == FloatFormat::Double {
            return Some(f64::from_bits(bits as u64));
        }
        let fraction =
            (bits & ((1 << fraction_bits) - 1)) as f64 / f64::from(1u32 << fraction_bits);
        let (all, bias) = ((1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
        let magnitude = match (bits >> fraction_bits) as i32 & all {
            0 => fraction * 2f64.powi(1 - bias),
            exponent if exponent != all => (1.0 + fraction) * 2f64.powi(exponent - bias),
            _ if fraction == 0.0 => f64::INFINITY,
            _ => f64::NAN,
        };
        Some(if bits >> (exponent_bits + fraction_bits) & 1 == 1 { -magnitude } else { magnitude })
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

    pub(super) fn float_method(
        &self,
        value: f64,
        format: FloatFormat,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        Some(match (name, arguments) {
            ("isZero", []) => (value == 0.0).into(),
            ("isNegative", []) => value.is_sign_negative().into(),
            ("isNaN", []) => value.is_nan().into(),
            ("isInfinity", []) => value.is_infinite().into(),
            ("isInteger", []) => (value.fract() == 0.0).into(),
            ("convertToDouble", []) => Value::Float(value, FloatFormat::Double),
            ("convertToFloat", []) => Value::Float(value, FloatFormat::Single),
            ("getSemantics", []) => Value::Text(format.layout()?.0.into()),
            ("bitcastToAPInt", []) => Value::ApInt(format.encode(value)?),
            ("isDenormal", []) => {
                let fraction_bits = format.layout()?.2;
                (value != 0.0 && format.encode(value.abs())?.bits >> fraction_bits == 0).into()
            }
            ("getExactLog2Abs", []) => {
                let is_power = value.is_normal() && value.to_bits() << 12 == 0;
                (if is_power { value.abs().log2().round() as i32 } else { i32::MIN }).into()
            }
            ("isExactlyValue" | "bitwiseIsEqual", [other]) => {
                let other = match other {
                    Value::Float(other, _) => *other,
                    other => other.integer()? as f64,
                };
                (format.round(other).to_bits() == value.to_bits()).into()
            }
            _ => return None,
        })
    }
}
