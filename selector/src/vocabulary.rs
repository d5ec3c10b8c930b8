//! The names that dumps use, and the records that they stand for.

use std::sync::Arc;

use evaluate::{RecordId, World, closest_name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dag::{Opcode, Type};

/// Generic opcodes whose name in dumps does not tell their own.
const RENAMED: [(&str, &str); 18] = [
    ("OpaqueConstant", "Constant"),
    ("OpaqueTargetConstant", "TargetConstant"),
    ("ValueType", "VALUETYPE"),
    ("MDNode", "MDNODE_SDNODE"),
    ("SrcValue", "SRCVALUE"),
    ("Prefetch", "PREFETCH"),
    ("MemBarrier", "MEMBARRIER"),
    ("PCMarker", "PCMARKER"),
    ("ReadCycleCounter", "READCYCLECOUNTER"),
    ("ReadSteadyCounter", "READSTEADYCOUNTER"),
    ("masked_load", "MLOAD"),
    ("masked_store", "MSTORE"),
    ("masked_gather", "MGATHER"),
    ("masked_scatter", "MSCATTER"),
    ("call_setup", "PREALLOCATED_SETUP"),
    ("call_alloc", "PREALLOCATED_ARG"),
    ("histogram", "EXPERIMENTAL_VECTOR_HISTOGRAM"),
    ("find_last_active", "VECTOR_FIND_LAST_ACTIVE"),
];

/// The generic opcodes that dumps print in capitals, besides those that start with `EH_`.
const IN_CAPITALS: [&str; 11] = [
    "ADDROFRETURNADDR",
    "BUILD_VECTOR",
    "FRAMEADDR",
    "FRAME_TO_ARGS_OFFSET",
    "GLOBAL_OFFSET_TABLE",
    "JUMP_TABLE_DEBUG_INFO",
    "LOCAL_RECOVER",
    "READ_REGISTER",
    "RETURNADDR",
    "SPONENTRY",
    "WRITE_REGISTER",
];

#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// The `SDNode` records of each opcode, in the order of their definition.
    nodes: FxHashMap<Arc<str>, Vec<RecordId>>,
    /// The generic opcodes, by [`folded`] name.
    generic: FxHashMap<String, Arc<str>>,
    /// The target's opcodes, by their names without the namespace.
    own: FxHashMap<String, Arc<str>>,
    /// The namespace of the last of them.
    namespace: String,
    instructions: FxHashSet<String>,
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
            if namespace == "ISD" {
                vocabulary.generic.entry(folded(name)).or_insert_with(|| opcode.into());
            } else {
                vocabulary.own.entry(name.to_owned()).or_insert_with(|| opcode.into());
                namespace.clone_into(&mut vocabulary.namespace);
            }
            vocabulary.nodes.entry(opcode.into()).or_default().push(record.id());
        }
        for record in world.derived_in_order("Register") {
            vocabulary.registers.insert(record.name().to_lowercase(), record.name().into());
        }
        for record in world.derived_in_order("Intrinsic") {
            let name = machine::backends::intrinsics::name_of(record);
            vocabulary.intrinsics.insert(name, (record.id(), record.name().into()));
        }
        vocabulary.instructions =
            world.derived_in_order("Instruction").map(|record| record.name().into()).collect();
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

    /// The opcode that a dump calls `name`. Some targets print their own without a namespace, as
    /// all print their instructions; `has_namespaces` says that this one does not.
    pub(crate) fn opcode_of_dumped(&self, name: &str, has_namespaces: bool) -> Opcode {
        let generic = |name: &str| Opcode::named(&format!("ISD::{name}"));
        let is_capitals = !name.contains(|c: char| c.is_ascii_lowercase());
        let is_generic = !is_capitals || IN_CAPITALS.contains(&name) || name.starts_with("EH_");
        let own = self.own.get(name);
        match self.generic.get(&folded(name)).filter(|_| is_generic) {
            _ if name.contains("::") => Opcode::named(name),
            _ if self.condition_codes.contains(name) => Opcode::ConditionCode,
            _ if let Some((_, own)) = RENAMED.iter().find(|(dumped, _)| *dumped == name) => {
                generic(own)
            }
            Some(opcode) => Opcode::named(opcode),
            None if IN_CAPITALS.contains(&name) => generic(name),
            None if self.instructions.contains(name) && (has_namespaces || own.is_none()) => {
                Opcode::Machine(name.into())
            }
            None if !is_generic => match own {
                Some(opcode) => Opcode::named(opcode),
                None => Opcode::named(&format!("{}::{name}", self.namespace)),
            },
            None if let Some(operation) = name.strip_prefix("Atomic") => {
                let operation = operation.to_uppercase().replace("LOAD", "LOAD_");
                generic(
                    format!("ATOMIC_{}", operation.replace("CMP", "CMP_")).trim_end_matches('_'),
                )
            }
            // Those such as `TokenFactor` and `AssertZext` are spelled as in C++.
            None if name.starts_with(|c: char| c.is_ascii_uppercase()) => generic(name),
            None => generic(&name.to_uppercase().replace('.', "_")),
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
