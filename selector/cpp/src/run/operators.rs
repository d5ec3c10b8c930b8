//! Unary and binary operators, with C++'s integer conversions.

use std::cmp::Ordering;

use super::expressions::truth_value;
use super::*;
use crate::syntax::{Binary, IntegerType, Unary};

pub(super) fn promoted(ty: IntegerType) -> IntegerType {
    if ty.bits < 32 { IntegerType::INT } else { ty }
}

/// The usual arithmetic conversions.
pub(super) fn common_type(left: IntegerType, right: IntegerType) -> IntegerType {
    let (left, right) = (promoted(left), promoted(right));
    match left.bits.cmp(&right.bits) {
        Ordering::Greater => left,
        Ordering::Less => right,
        Ordering::Equal => IntegerType { is_signed: left.is_signed && right.is_signed, ..left },
    }
}

pub(super) fn is_comparison(operator: Binary) -> bool {
    compare(operator, Ordering::Equal).is_some()
}

/// Whether a comparison holds for operands in this order. `None` for other operators.
pub fn compare(operator: Binary, ordering: Ordering) -> Option<bool> {
    Some(match operator {
        Binary::Equal => ordering.is_eq(),
        Binary::NotEqual => ordering.is_ne(),
        Binary::Less => ordering.is_lt(),
        Binary::LessOrEqual => ordering.is_le(),
        Binary::Greater => ordering.is_gt(),
        Binary::GreaterOrEqual => ordering.is_ge(),
        _ => return None,
    })
}

/// None where C++ leaves the result undefined. Overflow wraps, as it does in a release build.
fn integers(
    operator: Binary,
    left: (i128, IntegerType),
    right: (i128, IntegerType),
) -> Option<Value> {
    if let Binary::ShiftLeft | Binary::ShiftRight = operator {
        let ty = promoted(left.1);
        let count = u8::try_from(right.0).ok().filter(|&count| count < ty.bits)?;
        let shifted = if operator == Binary::ShiftLeft { left.0 << count } else { left.0 >> count };
        return Some(Value::Integer(ty.wrap(shifted), ty));
    }
    let ty = common_type(left.1, right.1);
    let (left, right) = (ty.wrap(left.0), ty.wrap(right.0));
    let result = match operator {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left.wrapping_mul(right),
        Binary::Divide => left.checked_div(right)?,
        Binary::Remainder => left.checked_rem(right)?,
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        _ => return compare(operator, left.cmp(&right)).map(Value::from),
    };
    Some(Value::Integer(ty.wrap(result), ty))
}

fn floats(operator: Binary, left: f64, right: f64) -> Option<Value> {
    let result = match operator {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left * right,
        Binary::Divide => left / right,
        _ => match left.partial_cmp(&right) {
            Some(ordering) => return compare(operator, ordering).map(Value::from),
            None => return is_comparison(operator).then(|| (operator == Binary::NotEqual).into()),
        },
    };
    Some(Value::Float(result, FloatFormat::Double))
}

fn wide_integers(operator: Binary, left: ApInt, right: u128) -> Option<Value> {
    let count = u32::try_from(right).unwrap_or(u32::MAX);
    let bits = match operator {
        Binary::Equal => return Some((left.unsigned() == right).into()),
        Binary::NotEqual => return Some((left.unsigned() != right).into()),
        Binary::Add => left.unsigned().wrapping_add(right),
        Binary::Subtract => left.unsigned().wrapping_sub(right),
        Binary::Multiply => left.unsigned().wrapping_mul(right),
        Binary::And => left.unsigned() & right,
        Binary::Or => left.unsigned() | right,
        Binary::Xor => left.unsigned() ^ right,
        Binary::ShiftLeft => left.unsigned().checked_shl(count).unwrap_or(0),
        _ => return None,
    };
    Some(Value::ApInt(left.with(bits)))
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn unary(&mut self, operator: Unary, operand: &Value) -> Value {
        match (operator, operand) {
            (Unary::Not, Value::ApInt(value)) => (value.unsigned() == 0).into(),
            (Unary::Not, _) => truth_value(self.truth(operand).map(|holds| !holds)),
            (_, Value::Integer(value, ty)) => {
                let result = match operator {
                    Unary::Negate => -value,
                    Unary::Complement => !value,
                    _ => *value,
                };
                Value::Integer(promoted(*ty).wrap(result), promoted(*ty))
            }
            (Unary::Negate, Value::Float(value, format)) => Value::Float(-value, *format),
            (Unary::Negate, Value::ApInt(value)) => {
                Value::ApInt(value.with(value.unsigned().wrapping_neg()))
            }
            (Unary::Complement, Value::ApInt(value)) => Value::ApInt(value.with(!value.unsigned())),
            (Unary::Plus, _) => operand.clone(),
            _ => self
                .unknown_from([operand], || "an operator is not modelled for its operand".into()),
        }
    }

    /// A built-in operator. Its result may be unknown.
    pub fn binary(&mut self, operator: Binary, left: &Value, right: &Value) -> Value {
        self.known_binary(operator, left, right).unwrap_or_else(|| {
            self.unknown_from([left, right], || match (left, right) {
                (Value::Integer(..), Value::Integer(..)) => "C++ leaves a result undefined".into(),
                (Value::Symbol(symbol), _) | (_, Value::Symbol(symbol)) => {
                    format!("the number of `{}` is not known", symbol.name)
                }
                _ => "an operator is not modelled for its operands".into(),
            })
        })
    }

    fn known_binary(&mut self, operator: Binary, left: &Value, right: &Value) -> Option<Value> {
        match (left, right) {
            (Value::Integer(a, a_type), Value::Integer(b, b_type)) => {
                return integers(operator, (*a, *a_type), (*b, *b_type));
            }
            (Value::Unknown(_), _) | (_, Value::Unknown(_)) => return None,
            (Value::Text(_), _) | (_, Value::Text(_)) if operator == Binary::Add => {
                return text::concatenated(left, right);
            }
            (Value::Float(a, _), Value::Float(b, _)) => return floats(operator, *a, *b),
            (Value::Float(a, _), Value::Integer(b, _)) => return floats(operator, *a, *b as f64),
            (Value::Integer(a, _), Value::Float(b, _)) => return floats(operator, *a as f64, *b),
            (Value::ApInt(a), Value::ApInt(b)) => return wide_integers(operator, *a, b.unsigned()),
            (Value::ApInt(a), Value::Integer(b, _)) => {
                return wide_integers(operator, *a, u128::from(*b as u64));
            }
            (Value::Integer(a, _), Value::ApInt(b)) if operator != Binary::ShiftLeft => {
                let a = u128::from(*a as u64);
                return match operator {
                    Binary::Subtract => wide_integers(operator, b.with(a), b.unsigned()),
                    _ => wide_integers(operator, *b, a),
                };
            }
            (Value::Cursor(..) | Value::Pointer(_) | Value::List(_), Value::Integer(step, _))
                if matches!(operator, Binary::Add | Binary::Subtract) =>
            {
                return self.advanced(left, if operator == Binary::Add { *step } else { -step });
            }
            (Value::Pointer(a), Value::Pointer(b))
                if matches!(operator, Binary::Equal | Binary::NotEqual) =>
            {
                return Some(((a == b) == (operator == Binary::Equal)).into());
            }
            (
                Value::Cursor(..) | Value::Pointer(_),
                Value::Cursor(..) | Value::Pointer(_) | Value::List(_),
            ) => {
                let index =
                    |iterator| Some((self.position(iterator)?.1 as i128, IntegerType::INT64));
                return integers(operator, index(left)?, index(right)?);
            }
            (Value::List(a), Value::List(b)) if is_comparison(operator) => {
                for (a, b) in a.items.iter().zip(&b.items) {
                    if self.known_binary(Binary::Equal, a, b)?.integer()? == 0 {
                        return self.known_binary(operator, a, b);
                    }
                }
                return compare(operator, a.items.len().cmp(&b.items.len())).map(Value::from);
            }
            (Value::Optional(inner), other) if !matches!(other, Value::Null) => {
                return self.known_binary(operator, inner, other);
            }
            (other, Value::Optional(inner)) if !matches!(other, Value::Null) => {
                return self.known_binary(operator, other, inner);
            }
            _ => {}
        }
        if let Binary::Equal | Binary::NotEqual = operator
            && let Some(is_equal) = self.equality(left, right)
        {
            return Some((is_equal == (operator == Binary::Equal)).into());
        }
        if let Some(value) = self.host.symbol_operator(operator, left, right) {
            return Some(value);
        }
        integers(operator, self.number(left)?, self.number(right)?)
    }

    fn equality(&mut self, left: &Value, right: &Value) -> Option<bool> {
        Some(match (left, right) {
            (Value::Null, Value::Null) => true,
            // The end of a list of uses is a null pointer.
            (Value::Cursor(list, at), Value::Null) | (Value::Null, Value::Cursor(list, at)) => {
                *at >= list.items.len()
            }
            (Value::Null, Value::Object(object)) | (Value::Object(object), Value::Null) => {
                return object.is_exact.then_some(false);
            }
            // An empty optional equals no value, but a null pointer equals 0.
            (Value::Null, Value::Integer(0, _)) | (Value::Integer(0, _), Value::Null) => {
                return None;
            }
            (Value::Null, _) | (_, Value::Null) => false,
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Type(a), Value::Type(b)) => a == b,
            (Value::Node(a), Value::Node(b)) => a == b,
            (Value::NodePointer(a), Value::NodePointer(b)) => a == b,

            (Value::Symbol(a), Value::Symbol(b)) => {
                let may_be_aliases = a.kind == SymbolKind::Other || b.kind == SymbolKind::Other;
                return (a == b || !may_be_aliases).then_some(a == b);
            }
            // Code uses 0 and -1 for "none" among generated constants.
            (Value::Symbol(symbol), Value::Integer(number, ty))
            | (Value::Integer(number, ty), Value::Symbol(symbol))
                if symbol.kind != SymbolKind::Other && (*number == 0 || *number == ty.wrap(-1)) =>
            {
                false
            }
            _ => return None,
        })
    }

    /// The number behind an enumerator.
    pub fn number(&mut self, value: &Value) -> Option<(i128, IntegerType)> {
        match value {
            Value::Integer(value, ty) => Some((*value, *ty)),
            Value::Type(_) | Value::Symbol(_) => Some((self.host.number(value)?, IntegerType::INT)),
            _ => None,
        }
    }
}
