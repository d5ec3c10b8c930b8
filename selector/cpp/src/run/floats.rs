//! `APFloat`. A value is held as the `double` that equals it, and `rustc_apfloat` does the rest.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{ApInt, Host, Machine, Operand, Run, Value};

/// LLVM's `fltSemantics`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
    DoubleDouble,
}

/// Runs `$work` with `$type` as the library's type for an IEEE format.
macro_rules! in_format {
    ($format:expr, $type:ident => $work:expr, $double_double:expr) => {
        match $format {
            FloatFormat::Half => {
                type $type = Half;
                $work
            }
            FloatFormat::BFloat => {
                type $type = BFloat;
                $work
            }
            FloatFormat::Single => {
                type $type = Single;
                $work
            }
            FloatFormat::Double => {
                type $type = Double;
                $work
            }
            FloatFormat::X87 => {
                type $type = X87DoubleExtended;
                $work
            }
            FloatFormat::Quad => {
                type $type = Quad;
                $work
            }
            FloatFormat::DoubleDouble => $double_double,
        }
    };
}

fn double(value: f64) -> Double {
    Double::from_bits(value.to_bits().into())
}

/// The nearest number of a format.
fn nearest<F: Float>(value: f64) -> F
where
    Double: FloatConvert<F>,
{
    double(value).convert(&mut false).value
}

/// The `double` that equals a number, if one does.
fn exactly(number: impl FloatConvert<Double>) -> Option<f64> {
    let mut is_inexact = false;
    let converted = number.convert(&mut is_inexact).value;
    (!is_inexact).then(|| f64::from_bits(converted.to_bits() as u64))
}

impl FloatFormat {
    /// With the value type and the `APFloat` function that name each.
    const NAMES: [(FloatFormat, &str, &str); 7] = [
        (FloatFormat::Half, "f16", "IEEEhalf"),
        (FloatFormat::BFloat, "bf16", "BFloat"),
        (FloatFormat::Single, "f32", "IEEEsingle"),
        (FloatFormat::Double, "f64", "IEEEdouble"),
        (FloatFormat::X87, "f80", "x87DoubleExtended"),
        (FloatFormat::Quad, "f128", "IEEEquad"),
        (FloatFormat::DoubleDouble, "ppcf128", "PPCDoubleDouble"),
    ];

    /// The format of a scalar value type.
    pub fn of_type(name: &str) -> Option<FloatFormat> {
        Self::NAMES.iter().find(|names| names.1 == name).map(|names| names.0)
    }

    /// An `fltSemantics` is held as the name of its function.
    pub fn of_semantics(semantics: &Value) -> Option<FloatFormat> {
        let Value::Text(name) = semantics else { return None };
        Self::NAMES.iter().find(|names| names.2 == &**name).map(|names| names.0)
    }

    /// The nearest value of this format, ties to even.
    pub fn round(self, value: f64) -> f64 {
        in_format!(self, F => exactly(nearest::<F>(value)).unwrap_or(value), value)
    }

    /// The bits of the nearest value.
    pub fn encode(self, value: f64) -> Option<ApInt> {
        in_format!(
            self,
            F => ApInt::new(nearest::<F>(value).to_bits(), F::BITS),
            ApInt::new(value.to_bits().into(), DoubleDouble::BITS)
        )
    }

    /// The number with these bits, if a `double` can hold it.
    pub fn decode(self, bits: u128) -> Option<f64> {
        let high = f64::from_bits((bits >> 64) as u64);
        in_format!(self, F => exactly(F::from_bits(bits)), (high == 0.0).then(|| f64::from_bits(bits as u64)))
    }
}

/// LLVM's `RoundingMode`, by its number.
fn rounding(mode: &Value) -> Option<Round> {
    let modes = [
        Round::TowardZero,
        Round::NearestTiesToEven,
        Round::TowardPositive,
        Round::TowardNegative,
        Round::NearestTiesToAway,
    ];
    modes.get(mode.index()?).copied()
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn float_method(
        &mut self,
        receiver: &Operand,
        name: &str,
        arguments: &[Operand],
    ) -> Run<Option<Value>> {
        let Value::Float(value, format) = self.load(receiver) else { return Ok(None) };
        let values = self.load_all(arguments);
        // The result, and what goes into the receiver or the first argument, and into the last.
        let changed = || match (name, &values[..]) {
            ("convert", [semantics, mode, _]) => {
                let (to, mode) = (FloatFormat::of_semantics(semantics)?, rounding(mode)?);
                let mut loses = false;
                let (status, new) = in_format!(to, F => {
                    let new: rustc_apfloat::StatusAnd<F> = double(value).convert_r(mode, &mut loses);
                    (new.status, exactly(new.value)?)
                }, return None);
                Some((status, receiver, Value::Float(new, to), loses))
            }
            ("convertToInteger", [Value::ApInt(into), mode, _]) => {
                let mut is_exact = false;
                let new =
                    double(value).to_i128_r(into.width() as usize, rounding(mode)?, &mut is_exact);
                // The sign of an `APSInt` is not modelled, so only a result that fits both is known.
                let fits = new.status != Status::INVALID_OP && value >= 0.0
                    || !is_exact && value.fract() != 0.0;
                fits.then(|| {
                    (
                        new.status,
                        &arguments[0],
                        Value::ApInt(into.with(new.value as u128)),
                        is_exact,
                    )
                })
            }
            _ => None,
        };
        let Some((status, target, new, flag)) = changed() else {
            return Ok(fact(value, format, name, &values));
        };
        self.store(target, new)?;
        if let Some(Value::Pointer(address)) = values.last() {
            self.put(address, flag.into());
        }
        Ok(Some(i32::from(status.bits()).into()))
    }
}

fn fact(value: f64, format: FloatFormat, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("isZero", []) => (value == 0.0).into(),
        ("isNegative", []) => value.is_sign_negative().into(),
        ("isNaN", []) => value.is_nan().into(),
        ("isInfinity", []) => value.is_infinite().into(),
        ("isInteger", []) => (value.fract() == 0.0).into(),
        ("convertToDouble", []) => Value::Float(value, FloatFormat::Double),
        ("convertToFloat", []) => Value::Float(value, FloatFormat::Single),
        ("getSemantics", []) => {
            Value::Text(FloatFormat::NAMES.iter().find(|names| names.0 == format)?.2.into())
        }
        ("bitcastToAPInt", []) => Value::ApInt(format.encode(value)?),
        ("isDenormal", []) => {
            in_format!(format, F => nearest::<F>(value).is_denormal(), return None).into()
        }
        ("__inverse", []) => {
            let inverse = in_format!(format, F => nearest::<F>(value).get_exact_inverse().map(exactly), return None);
            inverse.map_or(Some(Value::Null), |inverse| {
                Some(Value::Optional(Value::Float(inverse?, format).into()))
            })?
        }
        ("getExactLog2Abs", []) => {
            let exponent = double(value).ilogb();
            let is_power = double(value).is_finite_non_zero()
                && double(value).abs().scalbn(-exponent) == double(1.0);
            (if is_power { exponent } else { i32::MIN }).into()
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
