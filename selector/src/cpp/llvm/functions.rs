//! Free functions and macros.

use super::constants::numeric_limit;
use crate::cpp::host::{LOWERING, Llvm};
use cpp::run::{Address, Call, Mode, Operand, Run, Shape, Stop, Value};
use cpp::run::{ApInt, FloatFormat};
use cpp::syntax::{Expression, IntegerType, Path};

/// What the constructor of the lowering sets, in its longest loops, and we do not report.
const UNREPORTED_SETTERS: [&str; 10] = [
    "setLoadExtAction",
    "setAtomicLoadExtAction",
    "setTruncStoreAction",
    "setCondCodeAction",
    "setIndexedLoadAction",
    "setIndexedStoreAction",
    "setIndexedMaskedLoadAction",
    "setIndexedMaskedStoreAction",
    "setPartialReduceMLAAction",
    "AddPromotedToType",
];

impl Llvm<'_, '_> {
    /// The calls whose arguments are not evaluated as usual.
    pub(crate) fn llvm_special_form(
        &mut self,
        path: &Path,
        arguments: &[Expression],
    ) -> Run<Option<Operand>> {
        let value = match (&*path.name, arguments, &path.arguments[..]) {
            (
                "llvm_unreachable"
                | "report_fatal_error"
                | "reportFatalUsageError"
                | "reportFatalInternalError",
                ..,
            ) => {
                self.note_fatal_error(&path.name, arguments);
                self.host.ended = Some(self.cause(format!("it reaches `{}`", path.name)));
                return Err(Stop::Ended);
            }
            ("assert" | "LLVM_DEBUG" | "SDLoc", ..) => Value::Void,
            (
                "LLVM_LIKELY"
                | "LLVM_UNLIKELY"
                | "move"
                | "make_early_inc_range"
                | "const_cast"
                | "reinterpret_cast",
                [only],
                _,
            ) => return self.operand(only).map(Some),
            ("cast" | "cast_or_null" | "cast_if_present", [only], _) => self.node_operand(only)?,
            (
                "isa"
                | "isa_and_nonnull"
                | "isa_and_present"
                | "dyn_cast"
                | "dyn_cast_or_null"
                | "dyn_cast_if_present",
                [only],
                classes,
            ) => {
                let value = self.node_operand(only)?;
                let classes = self.values(classes)?;
                self.test_class(&path.name, &value, &classes)
            }
            (name, ..) if self.mode == Mode::Constructor && UNREPORTED_SETTERS.contains(&name) => {
                Value::Void
            }
            _ => return Ok(None),
        };
        Ok(Some(value.into()))
    }

    /// The casts take a value or a use for its node.
    fn node_operand(&mut self, operand: &Expression) -> Run<Value> {
        let operand = match self.value(operand)? {
            Value::Object(used) if &*used.class == "SDUse" => {
                self.unknown("LLVM's versions differ on whether a use is cast as its user")
            }
            Value::Pointer(address) => self.load(&Operand::Place(address)),
            other => other,
        };
        Ok(match operand {
            Value::Node(value) => Value::NodePointer(value.node),
            other => other,
        })
    }

    /// Runs a free or static function that is written in Rust, if there is one.
    pub(crate) fn llvm_function(&mut self, scope: &str, call: Call<'_>) -> Run<Option<Value>> {
        let arguments = self.load_all(call.arguments);
        Ok(match (scope, call.name, &arguments[..]) {
            ("MVT" | "EVT", name, arguments) => match self.type_function(name, arguments) {
                None if arguments.iter().any(|argument| argument.cause().is_some()) => {
                    Some(self.unknown_from(arguments, String::new))
                }
                found => found,
            },
            ("APFloat" | "APFloatBase", name, []) => Some(Value::Text(name.into()))
                .filter(|name| FloatFormat::of_semantics(name).is_some()),
            ("std::numeric_limits", name, []) => match call.templates {
                [Value::Shape(Shape::Integer(ty))] => numeric_limit(*ty, name),
                _ => None,
            },
            ("" | "std", "swap", [first, second]) => {
                self.store(&call.arguments[0], second.clone())?;
                self.store(&call.arguments[1], first.clone())?;
                Some(Value::Void)
            }
            ("std", "make_unique", _)
                if self.mode != Mode::Constructor && !self.host.is_constructing =>
            {
                match call.templates {
                    [Value::Shape(shape)] => Some(self.make(shape, call.arguments)?),
                    _ => None,
                }
            }
            (
                "",
                "__field" | "__has" | "__isA" | "__name" | "__composed" | "__members" | "__classes"
                | "__operands" | "__operandIndex",
                _,
            ) => {
                let found = self.record_function(call.name, &arguments);
                Some(found.unwrap_or_else(|| {
                    self.unknown_from(&arguments, || {
                        "the records do not give what C++ asks of them".into()
                    })
                }))
            }
            ("", "__is_node", [value]) => Some(matches!(value, Value::Node(_)).into()),
            ("", "__is_iterator", [value]) => Some(value.cause().map_or_else(
                || matches!(value, Value::Pointer(_) | Value::Cursor(..)).into(),
                |_| value.clone(),
            )),
            ("", "isInt" | "isUInt", [number @ Value::Integer(..)])
                if let [bits] = call.templates =>
            {
                bit_function(
                    if call.name == "isInt" { "isIntN" } else { "isUIntN" },
                    bits,
                    std::slice::from_ref(number),
                )
            }
            ("", "__has_lowering", []) => {
                Some((!self.host.library.is_modelled(&self.host.library.classes().lowering)).into())
            }
            ("", "__dag", []) => Some(super::dag_object()),
            ("std", "make_unique", _) => match call.templates {
                [Value::Shape(Shape::Class(class))] => {
                    self.note_unconstructed(class, call.arguments);
                    Some(Value::opaque(class.clone(), true))
                }
                _ => None,
            },
            ("" | "std", "bit_cast", [value]) => match (value, call.templates) {
                (Value::Integer(bits, _), [Value::Shape(Shape::Float(format))]) => {
                    format.decode(*bits as u128).map(|value| Value::Float(value, *format))
                }
                (Value::Float(value, format), [Value::Shape(Shape::Integer(ty))]) => {
                    format.encode(*value).map(|bits| Value::Integer(ty.wrap(bits.signed()), *ty))
                }
                (Value::Integer(bits, _), [Value::Shape(Shape::Integer(ty))]) => {
                    Some(Value::Integer(ty.wrap(*bits), *ty))
                }
                _ => None,
            },
            ("std", "make_pair" | "make_tuple", _) => Some(Value::list(arguments)),
            ("std", "tie", _) => Some(Value::list(arguments)),
            ("std", "get", [Value::List(tuple)]) => {
                call.templates.first().and_then(|index| tuple.items.get(index.index()?)).cloned()
            }
            ("", "__lowering", []) => Some(Value::Pointer(Address::of(LOWERING))),
            // What only the triple or the command line tells, with its usual value.
            ("", "__usually", [usual, Value::Text(reason)]) => {
                Some(self.usually(usual.clone(), reason))
            }
            ("", name, arguments)
                if name.starts_with("__")
                    && let Some(value) = self.machine_function(name, arguments)? =>
            {
                Some(value)
            }
            ("" | "std", name, [first, rest @ ..]) => {
                let first = match call.templates.first() {
                    Some(Value::Shape(shape @ Shape::Integer(_))) if is_bit_function(name) => {
                        self.convert(first.clone(), shape)?
                    }
                    _ => first.clone(),
                };
                match bit_function(name, &first, rest) {
                    None if is_bit_function(name) => Some(
                        self.unknown_from(&arguments, || format!("`{name}` is not modelled here")),
                    ),
                    found => found,
                }
            }
            _ => None,
        })
    }

    pub(crate) fn usually(&self, usual: Value, reason: &str) -> Value {
        if self.mode == Mode::Likely { usual } else { self.unknown(reason) }
    }

    /// Where no triple is known.
    pub(super) fn triple_method(&mut self, name: &str) -> Value {
        if let "isArch64Bit" | "isArch32Bit" = name {
            self.host.asked_width = true;
            if let Some(is_64_bit) = self.host.is_64_bit {
                return (is_64_bit == (name == "isArch64Bit")).into();
            }
        }
        if self.mode == Mode::Likely && name.starts_with("is") {
            return matches!(name, "isOSBinFormatELF" | "isLittleEndian").into();
        }
        self.unknown(format!("`{name}` depends on the target triple"))
    }
}

fn is_bit_function(name: &str) -> bool {
    matches!(name, "isIntN" | "isUIntN" | "rotl" | "rotr" | "byteswap" | "reverseBits")
        || name != "getActiveBits" && ApInt::BIT.count(name).is_some()
}

/// The functions that work on integers of any type.
fn bit_function(name: &str, first: &Value, rest: &[Value]) -> Option<Value> {
    let Value::Integer(value, ty) = *first else { return None };
    let second = rest.first().and_then(Value::integer);
    match name {
        "isIntN" => {
            let number = IntegerType::INT64.wrap(second?);
            Some(
                (value >= 64
                    || if value == 0 {
                        number == 0
                    } else {
                        matches!(number >> (value - 1).max(0), -1 | 0)
                    })
                .into(),
            )
        }
        "isUIntN" => {
            Some((value >= 64 || IntegerType::UINT64.wrap(second?) >> value.max(0) == 0).into())
        }
        _ => {
            let bits = ApInt::new(value as u128, ty.bits)?;
            match bits.count(name) {
                Some(count) => Some((count as i32).into()),
                None => Some(Value::Integer(
                    ty.wrap(bits.permute(name, second)?.unsigned() as i128),
                    ty,
                )),
            }
        }
    }
}
