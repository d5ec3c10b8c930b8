//! The names that dumps use, and the records that they stand for.

use std::sync::Arc;

use evaluate::{RecordId, World, closest_name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dag::{Opcode, Type};

/// Opcodes that may lack an `SDNode` record, or whose name in dumps is not their own.
const BUILT_IN: [(&str, &str); 14] = [
    ("TokenFactor", "ISD::TokenFactor"),
    ("CopyFromReg", "ISD::CopyFromReg"),
    ("CopyToReg", "ISD::CopyToReg"),
    ("Register", "ISD::Register"),
    ("TargetConstantFP", "ISD::TargetConstantFP"),
    ("OpaqueConstant", "ISD::Constant"),
    ("OpaqueTargetConstant", "ISD::TargetConstant"),
    ("AssertSext", "ISD::AssertSext"),
    ("AssertZext", "ISD::AssertZext"),
    ("masked_load", "ISD::MLOAD"),
    ("masked_store", "ISD::MSTORE"),
    ("masked_gather", "ISD::MGATHER"),
    ("masked_scatter", "ISD::MSCATTER"),
    ("histogram", "ISD::EXPERIMENTAL_VECTOR_HISTOGRAM"),
];

#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// The `SDNode` records of each opcode, in the order of their definition.
    nodes: FxHashMap<Arc<str>, Vec<RecordId>>,
    /// By [`folded`] name without the namespace; first for generic opcodes, then for the target's.
    opcodes: [FxHashMap<String, Arc<str>>; 2],
    condition_codes: FxHashSet<String>,
    /// By lower-case name.
    registers: FxHashMap<String, Arc<str>>,
    /// By name in IR.
    intrinsics: FxHashMap<String, (RecordId, Arc<str>)>,
    types: FxHashSet<Type>,
}

/// `AtomicLoadNand`, `atomic.load.nand` and `ATOMIC_LOAD_NAND` are the same opcode.
fn folded(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

impl Vocabulary {
    pub(crate) fn new(world: &World) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for record in world.derived_in_order("SDNode") {
            let Some(opcode) = record.string("Opcode") else { continue };
            let (namespace, name) = opcode.rsplit_once("::").unwrap_or(("", opcode));
            let opcodes = &mut vocabulary.opcodes[usize::from(namespace != "ISD")];
            opcodes.entry(folded(name)).or_insert_with(|| opcode.into());
            vocabulary.nodes.entry(opcode.into()).or_default().push(record.id());
        }
        for record in world.derived_in_order("Register") {
            vocabulary.registers.insert(record.name().to_lowercase(), record.name().into());
        }
        for record in world.derived_in_order("Intrinsic") {
            let name = match record.string("LLVMName").filter(|name| !name.is_empty()) {
                Some(name) => name.to_owned(),
                None => record.name().replacen("int_", "llvm_", 1).replace('_', "."),
            };
            vocabulary.intrinsics.insert(name, (record.id(), record.name().into()));
        }
        vocabulary.condition_codes =
            world.derived_in_order("CondCode").map(|code| code.name().to_lowercase()).collect();
        vocabulary.types =
            world.derived_in_order("ValueType").map(|ty| Type::named(&ty.name())).collect();
        vocabulary.types.extend([Type::CHAIN, Type::GLUE, Type::UNTYPED]);
        vocabulary
    }

    pub(crate) fn nodes(&self, opcode: &str) -> &[RecordId] {
        self.nodes.get(opcode).map_or(&[], Vec::as_slice)
    }

    /// The opcode that a dump calls `name`. One that no record has keeps a spelling of its own.
    pub(crate) fn opcode_of_dumped(&self, name: &str) -> Opcode {
        if let Some((_, opcode)) = BUILT_IN.into_iter().find(|(dumped, _)| *dumped == name) {
            return Opcode::named(opcode);
        }
        if self.condition_codes.contains(name) {
            return Opcode::ConditionCode;
        }
        if name.contains("::") {
            return Opcode::named(name);
        }
        // Some targets print their opcodes without a namespace, but then in capitals.
        let is_capitals = !name.contains(|c: char| c.is_ascii_lowercase());
        let [generic, target] = self.opcodes.each_ref().map(|opcodes| opcodes.get(&folded(name)));
        match if is_capitals { target.or(generic) } else { generic } {
            Some(opcode) => Opcode::named(opcode),
            None if is_capitals => Opcode::named(name),
            None => Opcode::named(&format!("ISD::{}", name.to_uppercase().replace('.', "_"))),
        }
    }

    /// The name of the record that a dump calls `name`, or `None` for no register.
    pub(crate) fn register(&self, name: &str) -> Option<Arc<str>> {
        (name != "noreg").then(|| self.registers.get(name).cloned().unwrap_or_else(|| name.into()))
    }

    /// The record of `llvm.NAME`, and its name. An overloaded intrinsic may have types appended.
    pub(crate) fn intrinsic(&self, name: &str) -> Option<(RecordId, Arc<str>)> {
        let mut prefixes =
            std::iter::successors(Some(name.trim()), |name| Some(name.rsplit_once('.')?.0));
        prefixes.find_map(|prefix| self.intrinsics.get(prefix).cloned())
    }

    pub(crate) fn closest_intrinsic(&self, name: &str) -> Option<&str> {
        closest_name(name, self.intrinsics.keys().map(String::as_str))
    }

    pub(crate) fn is_type(&self, ty: Type) -> bool {
        self.types.contains(&ty)
    }
}
