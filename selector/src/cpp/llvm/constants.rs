//! The constants that LLVM's headers and `llvm-tblgen` define.

use evaluate::{Record, World};
use rustc_hash::FxHashMap;

use crate::cpp::host::Llvm;
use crate::cpp::target_machine::attribute_name;
use cpp::last_name;
use cpp::run::{SymbolKind, Value};
use cpp::source::{Index, Kind};
use cpp::syntax::{IntegerType, Name, Path};

/// LLVM's own opcodes, numbered in the order of `ISD::NodeType`. That serves loops over ranges of
/// them; the true numbers are higher after the opcodes that macros declare.
#[derive(Default)]
pub(crate) struct Opcodes {
    names: Vec<Name>,
    numbers: FxHashMap<Name, u32>,
}

impl Opcodes {
    pub(crate) fn new(index: Option<&Index>) -> Opcodes {
        let enumerators = index.into_iter().flat_map(Index::declarations);
        let names: Vec<Name> = enumerators
            .filter(|item| {
                matches!(item.kind(), Kind::Enumerator { .. }) && &**item.scope() == "ISD::NodeType"
            })
            .map(|item| format!("ISD::{}", item.name()).into())
            .collect();
        Opcodes { numbers: names.iter().cloned().zip(0..).collect(), names }
    }

    pub(crate) fn number(&self, opcode: &str) -> Option<u32> {
        self.numbers.get(opcode).copied()
    }

    /// The name of an opcode, which may be held as a number.
    pub(crate) fn name(&self, opcode: &Value) -> Option<Name> {
        match opcode {
            Value::Symbol(symbol) if symbol.kind == SymbolKind::Opcode => Some(symbol.name.clone()),
            _ => self.names.get(opcode.index()?).cloned(),
        }
    }
}

/// The record for which `llvm-tblgen` generates `scope::name`.
pub fn generated_record<'w>(world: &'w World, scope: &str, name: &str) -> Option<Record<'w>> {
    let scope = last_name(scope);
    let is_in_scope = |record: &Record<'_>| match record.string("Namespace") {
        // Every target has LLVM's generic instructions in its namespace too.
        Some(namespace) => {
            namespace == scope || namespace == "TargetOpcode" && is_target_namespace(world, scope)
        }
        None => record.is_a("SubtargetFeature") && is_target_namespace(world, scope),
    };
    match scope {
        "Intrinsic" => world.def(&format!("int_{name}")),
        "MVT" => world.derived_in_order("ValueType").find(|record| {
            record
                .string("LLVMName")
                .map_or_else(|| record.name() == name, |spelled| spelled == name)
                && !record.is_a("HwModeSelect")
        }),
        _ => {
            let class = name.strip_suffix("RegClassID").or_else(|| name.strip_suffix("RegClass"));
            let class = class
                .and_then(|class| world.def(class))
                .filter(|record| record.is_a("RegisterClass"));
            class.or_else(|| world.def(name).filter(|record| !record.is_a("RegisterClass"))).filter(
                |record| {
                    // A subregister index often has no namespace, and then takes that of the registers.
                    is_in_scope(record)
                        || record.is_a("SubRegIndex") && is_target_namespace(world, scope)
                },
            )
        }
    }
}

fn is_target_namespace(world: &World, scope: &str) -> bool {
    world.def(scope).is_some_and(|record| record.is_a("Target"))
        || world
            .derived_in_order("Register")
            .next()
            .is_some_and(|register| register.string("Namespace") == Some(scope))
}

/// The least or greatest value of a type.
fn limit(ty: IntegerType, is_greatest: bool) -> Value {
    let bits = ty.bits - u8::from(ty.is_signed);
    let value = match (is_greatest, ty.is_signed) {
        (true, _) => (1 << bits) - 1,
        (false, true) => -(1 << bits),
        (false, false) => 0,
    };
    Value::Integer(value, ty)
}

pub(super) fn numeric_limit(ty: IntegerType, function: &str) -> Option<Value> {
    matches!(function, "max" | "min" | "lowest").then(|| limit(ty, function == "max"))
}

impl Llvm<'_, '_> {
    /// A constant whose declaration in LLVM's headers, if they are there, is of no use to us.
    pub(crate) fn llvm_constant(&self, path: &Path) -> Option<Value> {
        match (&*path.scope, &*path.name) {
            ("MVT" | "MVT::SimpleValueType", name) => {
                self.host.library.types(self.host.world).constant(name)
            }
            ("StringRef" | "std::string", "npos") => Some(u64::MAX.into()),
            ("Attribute", name) if name != "AttrKind" => Some(attribute_name(name)),
            ("std", "nullopt") | ("", "None") => {
                (!path.scope.is_empty() || self.in_td_code()).then_some(Value::Null)
            }
            ("", name) => {
                let (ty, end) =
                    name.rsplit_once('_').filter(|(_, end)| matches!(*end, "MAX" | "MIN"))?;
                let ty = match ty {
                    "INT" => IntegerType::INT,
                    "UINT" => IntegerType::UNSIGNED,
                    "LLONG" => IntegerType::INT64,
                    "ULLONG" => IntegerType::UINT64,
                    _ => IntegerType::named(&format!("{}_t", ty.to_ascii_lowercase()))?,
                };
                let value = limit(ty, end == "MAX").integer()?;
                Some(Value::Integer(value, if ty.bits < 32 { IntegerType::INT } else { ty }))
            }
            _ => None,
        }
    }

    /// A constant that is in no file, because `llvm-tblgen` generates it or its header is missing.
    pub(crate) fn generated_constant(&self, path: &Path) -> Option<Value> {
        let (scope, name) = (&*path.scope, &*path.name);
        let scope = scope.strip_suffix("::NodeType").unwrap_or(scope);
        if scope.ends_with("ISD") && !matches!(name, "NodeType" | "CondCode") {
            return Some(Value::symbol(SymbolKind::Opcode, format!("{scope}::{name}")));
        }
        if last_name(scope) == "OpName" {
            return Some(Value::symbol(SymbolKind::Entity, name));
        }
        let is_generic = |record: &Record<'_>| record.string("Namespace") == Some("TargetOpcode");
        if !scope.is_empty()
            && (name == "INSTRUCTION_LIST_END"
                || self.host.world.def(name).is_some_and(|it| is_generic(&it)))
        {
            return Some(Value::symbol(SymbolKind::Record, name));
        }
        if matches!(name, "NoRegister" | "NoSubRegister" | "not_intrinsic") {
            return Some(Value::from(0u32));
        }
        let used = self.used_namespaces();
        let mut scopes = std::iter::once(scope)
            .chain(used.iter().map(|name| &**name).filter(|_| scope.is_empty()));
        let record = scopes.find_map(|scope| generated_record(self.host.world, scope, name))?;
        Some(Value::symbol(SymbolKind::Record, record.name()))
    }
}
