//! `SDValue`, and `SDNode` with all its subclasses.

use crate::cpp::host::Llvm;
use crate::dag::{self, Node, NodeId, Opcode, Payload};
use cpp::run::{ApInt, FloatFormat};
use cpp::run::{Mode, SymbolKind, Value};
use cpp::syntax::{Expression, Path};

/// The opcodes of each subclass, without `ISD::` and `Target`.
const SUBCLASSES: [(&str, &[&str]); 31] = [
    ("ConstantSDNode", &["Constant"]),
    ("ConstantFPSDNode", &["ConstantFP"]),
    ("LoadSDNode", &["LOAD"]),
    ("StoreSDNode", &["STORE"]),
    ("LSBaseSDNode", &["LOAD", "STORE"]),
    ("MaskedLoadSDNode", &["MLOAD"]),
    ("MaskedStoreSDNode", &["MSTORE"]),
    ("MaskedGatherSDNode", &["MGATHER"]),
    ("MaskedScatterSDNode", &["MSCATTER"]),
    ("FrameIndexSDNode", &["FrameIndex"]),
    ("GlobalAddressSDNode", &["GlobalAddress", "GlobalTLSAddress"]),
    ("ExternalSymbolSDNode", &["ExternalSymbol"]),
    ("ConstantPoolSDNode", &["ConstantPool"]),
    ("JumpTableSDNode", &["JumpTable"]),
    ("BlockAddressSDNode", &["BlockAddress"]),
    ("BasicBlockSDNode", &["BasicBlock"]),
    ("MCSymbolSDNode", &["MCSymbol"]),
    ("RegisterSDNode", &["Register"]),
    ("CondCodeSDNode", &["CONDCODE"]),
    ("VTSDNode", &["VALUETYPE"]),
    ("BuildVectorSDNode", &["BUILD_VECTOR"]),
    ("ShuffleVectorSDNode", &["VECTOR_SHUFFLE"]),
    ("MaskedGatherScatterSDNode", &["MGATHER", "MSCATTER"]),
    ("MaskedLoadStoreSDNode", &["MLOAD", "MSTORE"]),
    ("AddrSpaceCastSDNode", &["ADDRSPACECAST"]),
    ("RegisterMaskSDNode", &["RegisterMask", "REGISTERMASK"]),
    ("MDNodeSDNode", &["MDNODE_SDNODE", "MDNODE"]),
    ("SrcValueSDNode", &["SRCVALUE"]),
    ("TargetIndexSDNode", &["Index"]),
    ("VPLoadSDNode", &["VP_LOAD"]),
    ("VPStoreSDNode", &["VP_STORE"]),
];

/// Whether nothing is known of the node, not even its opcode.
fn is_opaque(node: &Node) -> bool {
    node.is(Opcode::Opaque)
}

pub(crate) fn is_instance(node: &Node, class: &str) -> Option<bool> {
    if is_opaque(node) {
        return None;
    }
    let generic = node.opcode.generic_name();
    Some(match class {
        "SDNode" => true,
        "MachineSDNode" => node.is_machine(),
        "MemSDNode" => node.memory.is_some() && !node.is_machine(),
        "AtomicSDNode" => {
            node.memory.is_some() && generic.is_some_and(|name| name.starts_with("ATOMIC_"))
        }
        "MemIntrinsicSDNode" => {
            node.memory.is_some()
                && !node.is_machine()
                && generic.is_none_or(|name| name.starts_with("INTRINSIC") || name == "PREFETCH")
        }
        _ => {
            let (_, opcodes) = SUBCLASSES.iter().find(|(name, _)| *name == class)?;
            generic
                .is_some_and(|name| opcodes.contains(&name.strip_prefix("Target").unwrap_or(name)))
        }
    })
}

impl Llvm<'_, '_> {
    /// `isa` and `dyn_cast`.
    pub(super) fn test_class(&mut self, function: &str, value: &Value, classes: &[Value]) -> Value {
        let is_cast = function.starts_with("dyn_cast");
        let node = match value {
            Value::NodePointer(node) => Some(*node),
            // Most symbols are used as what they are.
            Value::Symbol(_) if self.mode == Mode::Likely => {
                return if is_cast { value.clone() } else { true.into() };
            }
            Value::Null => return if is_cast { Value::Null } else { false.into() },
            _ => None,
        };
        let holds = classes.iter().try_fold(false, |holds, class| match class {
            Value::Function(class) => {
                Some(holds | is_instance(&self.host.dag[node?], &class.0.name)?)
            }
            _ => None,
        });
        match (holds, node) {
            (Some(true), Some(node)) if is_cast => Value::NodePointer(node),
            (Some(_), _) if is_cast => Value::Null,
            (Some(holds), _) => holds.into(),
            (None, _) => {
                self.unknown_from([value], || format!("this `{function}` is not modelled"))
            }
        }
    }

    pub(super) fn value_method(
        &mut self,
        value: dag::Value,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        Some(match (name, arguments) {
            ("getNode", []) => Value::NodePointer(value.node),
            ("get", []) => Value::Node(value),
            ("getResNo", []) => value.result.into(),
            ("getValue", [result]) => Value::Node(value.node.result(result.index()?)),
            ("getValueType" | "getSimpleValueType", []) => {
                Value::Type(self.host.dag.type_of(value))
            }
            ("hasOneUse", []) => (self.host.dag.use_count(value) == 1).into(),
            ("use_empty", []) => (self.host.dag.use_count(value) == 0).into(),
            _ => return self.node_method(value.node, name, arguments),
        })
    }

    pub(super) fn node_method(
        &mut self,
        id: NodeId,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let node = &self.host.dag[id];
        if is_opaque(node) {
            return Some(
                self.unknown(
                    "the node comes from C++ that was not decided, or is not in the sample",
                ),
            );
        }
        let uses = self.host.dag.uses(id);
        // LLVM keeps the newest use first.
        let newest_first = || {
            let mut uses = uses.to_vec();
            uses.sort_unstable_by_key(|used| std::cmp::Reverse((used.user, used.operand)));
            uses.into_iter()
        };
        let uses_of = |result: &Value| Some(self.host.dag.use_count(id.result(result.index()?)));
        Some(match (name, arguments) {
            // LLVM keeps the complement of a machine opcode, which equals no other.
            ("getOpcode", []) if node.is_machine() => {
                Value::symbol(SymbolKind::Opcode, format!("~{}", node.opcode))
            }
            ("getOpcode", []) => Value::symbol(SymbolKind::Opcode, node.opcode.shared_name()),
            ("isMachineOpcode", []) => node.is_machine().into(),
            ("isTargetOpcode", []) => matches!(node.opcode, Opcode::Target(_)).into(),
            ("getMachineOpcode", []) if node.is_machine() => {
                Value::symbol(SymbolKind::Record, node.opcode.shared_name())
            }
            ("getConstantOperandVal", [index])
                if let Some(&operand) =
                    index.index().and_then(|index| node.operands.get(index))
                    && let Some(value) = self.host.dag[operand].integer() =>
            {
                (self.host.dag.type_of(operand).unsigned(value) as u64).into()
            }
            ("getNumOperands", []) => (node.operands.len() as u32).into(),
            ("getOperand", [index]) => {
                match index.index().and_then(|index| node.operands.get(index)) {
                    Some(&operand) => Value::Node(operand),
                    None => self.unknown_from([index], || "the node has no such operand".into()),
                }
            }
            ("ops" | "op_values", []) => {
                Value::list(node.operands.iter().map(|&operand| Value::Node(operand)))
            }
            ("getNumValues", []) => (node.types.len() as u32).into(),
            ("getValueType" | "getSimpleValueType", [index]) => {
                Value::Type(*node.types.get(index.index()?)?)
            }
            ("isDivergent", []) => node.divergence.map_or_else(
                || self.unknown("the sample does not say whether the value is divergent"),
                Value::from,
            ),
            ("hasOneUse", []) => (uses.len() == 1).into(),
            ("use_empty", []) => uses.is_empty().into(),
            ("use_size", []) => (uses.len() as u64).into(),
            ("hasNUsesOfValue", [count, result]) => (uses_of(result)? == count.index()?).into(),
            ("hasAnyUseOfValue", [result]) => (uses_of(result)? > 0).into(),
            ("users", []) => Value::list(newest_first().map(|used| Value::NodePointer(used.user))),
            ("uses", []) => Value::list(newest_first().map(|used| {
                Value::record(
                    "SDUse",
                    [("User", Value::NodePointer(used.user)), ("Number", used.operand.into())],
                )
            })),
            ("__flags", []) => u32::from(node.flags.bits()).into(),
            ("__height", []) => self.host.dag.height(id).into(),
            ("__reaches", [Value::NodePointer(goal)]) => {
                self.host.dag.reaches(vec![id], *goal, None).into()
            }
            ("__nodeNumber", []) => (id.index() as i32).into(),
            ("getGluedUser", []) => {
                self.host.dag.glued_user(id).map_or(Value::Null, Value::NodePointer)
            }
            ("getVTList" | "values", []) => {
                Value::list(node.types.iter().map(|&ty| Value::Type(ty)))
            }
            ("isStrictFPOpcode", []) => {
                node.opcode.generic_name().is_some_and(|name| name.starts_with("STRICT_")).into()
            }
            ("isTargetStrictFPOpcode", []) => {
                matches!(&node.opcode, Opcode::Target(name) if name.contains("::STRICT_")).into()
            }
            ("getTargetFlags", []) if !matches!(node.payload, Payload::Opaque(_)) => {
                node.target_flags.into()
            }
            ("__hasMemory", []) => node.memory.is_some().into(),
            (_, []) => return self.memory_fact(id, name).or_else(|| self.payload_fact(id, name)),
            _ => return None,
        })
    }

    fn memory_fact(&self, id: NodeId, name: &str) -> Option<Value> {
        let memory = self.host.dag[id].memory?;
        Some(match name {
            "getMemOperand" | "getPointerInfo" => Value::NodePointer(id),
            "getMemoryVT" => Value::Type(memory.ty),
            "getAlign" | "getAlignment" | "getBaseAlign" | "getOriginalAlign" => {
                memory.alignment.into()
            }
            "getAddressSpace" | "getAddrSpace" => memory.address_space.into(),
            "getExtensionType" => (memory.extension as i32).into(),
            "getAddressingMode" => (memory.indexing as i32).into(),
            "getSuccessOrdering" | "getMergedOrdering" => (memory.ordering as i32).into(),
            "isTruncatingStore" => memory.is_truncating.into(),
            "isVolatile" => memory.is_volatile.into(),
            "isNonTemporal" => memory.is_non_temporal.into(),
            "__hasTargetFlags" => memory.has_target_flags.into(),
            "isInvariant" => memory.is_invariant.into(),
            "isDereferenceable" => memory.is_dereferenceable.into(),
            "isExpandingLoad" | "isCompressingStore" => memory.is_packed.into(),
            "isIndexSigned" => (!memory.has_unsigned_index).into(),
            _ => return None,
        })
    }

    fn payload_fact(&mut self, id: NodeId, name: &str) -> Option<Value> {
        let ty = self.host.dag.type_of(id.into());
        Some(match (&self.host.dag[id].payload, name) {
            (Payload::Integer(value), "getSExtValue") => (*value as i64).into(),
            (Payload::Integer(value), "getZExtValue" | "getAsZExtVal") => {
                (ty.unsigned(*value) as u64).into()
            }
            (Payload::Integer(value), "getAPIntValue" | "getAsAPIntVal") => {
                Value::ApInt(ApInt::new(*value as u128, ty.scalar_bits()?)?)
            }
            (
                Payload::Intrinsic(record) | Payload::Record(record),
                "getZExtValue" | "getSExtValue" | "getAsZExtVal",
            ) => Value::symbol(SymbolKind::Record, record.clone()),
            (Payload::Float(bits), "getValueAPF") => {
                let format = FloatFormat::of_type(ty.name())?;
                Value::Float(format.round(f64::from_bits(*bits)), format)
            }
            (_, "__isFloat") => self.host.dag[id].float().is_some().into(),
            (Payload::Condition(code), "get") => {
                let path = Path { scope: "ISD".into(), ..Path::plain(code) };
                self.value(&Expression::Name(path))
                    .ok()
                    .filter(|number| number.integer().is_some())?
            }
            (Payload::Type(ty), "getVT") => Value::Type(*ty),
            (Payload::Register(None), "getReg") => 0u32.into(),
            (Payload::Register(Some(record)), "getReg") => {
                Value::symbol(SymbolKind::Record, record.clone())
            }
            (Payload::Virtual(name), "getReg") => {
                Value::symbol(SymbolKind::VirtualRegister, name.clone())
            }
            (
                Payload::Symbol { name, .. },
                "getGlobal" | "getSymbol" | "getConstVal" | "getBlockAddress" | "getMCSymbol"
                | "getBasicBlock",
            ) => Value::symbol(SymbolKind::Entity, name.clone()),
            (Payload::Index(index), "getIndex") => (*index as i32).into(),
            (Payload::Symbol { offset, .. }, "getOffset") => (*offset).into(),
            (Payload::Integer(_), "isOpaque") => self.host.dag[id].is_opaque_constant.into(),
            (Payload::AddressSpaces { from, .. }, "getSrcAddressSpace") => (*from).into(),
            (Payload::AddressSpaces { to, .. }, "getDestAddressSpace") => (*to).into(),
            (Payload::Alignment(bytes), "getAlign") => (*bytes).into(),
            (Payload::Shuffle(mask), "getMask") => {
                Value::list(mask.iter().map(|&lane| lane.into()))
            }
            _ => return None,
        })
    }
}
