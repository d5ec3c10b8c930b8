//! `SelectionDAG`: makes nodes, and tells what is known of their bits.

use crate::cpp::host::Llvm;
use crate::dag::{self, Node, Opcode, Payload, Type};
use cpp::run::ApInt;
use cpp::run::{Mode, Run, Stop, SymbolKind, Value};

/// The nodes and types in the arguments after the location, which come singly or in lists.
fn types_and_operands(arguments: &[Value]) -> Option<(Vec<Type>, Vec<dag::Value>)> {
    let (mut types, mut operands) = (Vec::new(), Vec::new());
    for argument in arguments {
        let items = match argument {
            Value::List(list) => &list.items[..],
            single => std::slice::from_ref(single),
        };
        for item in items {
            match item {
                Value::Type(ty) => types.push(*ty),
                Value::Node(operand) => operands.push(*operand),
                _ => return None,
            }
        }
    }
    Some((types, operands))
}

impl Llvm<'_, '_> {
    pub(super) fn dag_method(&mut self, name: &str, arguments: &[Value]) -> Run<Option<Value>> {
        const REWRITERS: [&str; 5] =
            ["ReplaceAllUses", "UpdateNodeOperands", "MorphNodeTo", "SelectNodeTo", "DeleteNode"];
        if REWRITERS.iter().any(|rewriter| name.starts_with(rewriter)) {
            if self.mode == Mode::Likely {
                return Ok(Some(Value::Void));
            }
            return Err(Stop::Abandoned(
                self.cause(format!("`{name}` rewrites the DAG while a pattern is matched")),
            ));
        }
        let result = match name {
            "computeKnownBits"
            | "ComputeNumSignBits"
            | "MaskedValueIsZero"
            | "MaskedValueIsAllOnes" => self
                .analysis(name, arguments)
                .ok_or("LLVM may know more about the bits of a node than tdls does"),
            "getConstant"
            | "getSignedConstant"
            | "getTargetConstant"
            | "getSignedTargetConstant"
            | "getTargetConstantFP"
            | "getRegister"
            | "getUNDEF"
            | "getFrameIndex"
            | "getTargetFrameIndex" => self
                .leaf(name, arguments)
                .map(Value::Node)
                .ok_or("the value of a new node is not modelled"),
            "getNode" | "getMachineNode" => {
                self.operator(arguments).ok_or("a new node is not modelled")
            }
            "getVTList" => Ok(Value::list(arguments.to_vec())),
            "getEntryNode" => Ok(Value::Node(dag::Dag::ENTRY.into())),
            _ => return Ok(None),
        };
        Ok(Some(result.unwrap_or_else(|reason| self.unknown_from(arguments, || reason.into()))))
    }

    fn analysis(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let [Value::Node(value), rest @ ..] = arguments else { return None };
        let known = self.host.dag.known_bits(*value);
        let trusts = self.mode == Mode::Likely;
        // Only a search from depth 0 goes as far as ours.
        let rest = if let [rest @ .., Value::Integer(0, _)] = rest { rest } else { rest };
        match (name, rest) {
            ("computeKnownBits", []) if known.is_complete || trusts => {
                let bits = |bits| ApInt::new(bits, known.width).map(Value::ApInt);
                Some(Value::record(
                    "KnownBits",
                    [("Zero", bits(known.zero)?), ("One", bits(known.one)?)],
                ))
            }
            ("ComputeNumSignBits", []) => {
                let (count, is_complete) = self.host.dag.sign_bits(*value);
                (is_complete || trusts).then_some(count.into())
            }
            ("MaskedValueIsZero", [Value::ApInt(mask)]) => {
                known.are_zero(mask.unsigned()).map(Value::from)
            }
            ("MaskedValueIsAllOnes", [Value::ApInt(mask)]) => {
                known.are_one(mask.unsigned()).map(Value::from)
            }
            _ => None,
        }
    }

    fn leaf(&mut self, name: &str, arguments: &[Value]) -> Option<dag::Value> {
        let at = arguments.iter().position(|argument| matches!(argument, Value::Type(_)))?;
        let Value::Type(ty) = arguments[at] else { return None };
        let is_target =
            name.contains("Target") || arguments.get(at + 1).map_or(Some(0), Value::integer)? != 0;
        let either = |target, plain| if is_target { target } else { plain };
        Some(match (name, &arguments[0]) {
            ("getUNDEF", _) => self.host.dag.undef(ty),
            ("getRegister", Value::Integer(0, _)) => self.host.dag.register(None, ty),
            ("getRegister", Value::Symbol(register)) if register.kind == SymbolKind::Record => {
                self.host.dag.register(Some(&register.name), ty)
            }
            ("getRegister", _) => return None,
            ("getFrameIndex" | "getTargetFrameIndex", index) => {
                let index = Payload::Index(index.integer()? as i64);
                self.host.dag.leaf(either(Opcode::TargetFrameIndex, Opcode::FrameIndex), ty, index)
            }
            ("getTargetConstantFP", Value::Float(value, _)) => {
                self.host.dag.leaf(Opcode::TargetConstantFp, ty, Payload::Float(value.to_bits()))
            }
            // A subregister index, a register class or the like, whose number we do not have.
            (_, Value::Symbol(symbol)) if is_target => {
                self.host.dag.leaf(Opcode::TargetConstant, ty, Payload::Opaque(symbol.name.clone()))
            }
            (_, value) if ty.is_integer() && !ty.is_vector() => {
                let value = match value {
                    Value::ApInt(value) => value.signed(),
                    value => value.integer()?,
                };
                self.host.dag.leaf(
                    either(Opcode::TargetConstant, Opcode::Constant),
                    ty,
                    Payload::Integer(ty.wrap(value)),
                )
            }
            _ => return None,
        })
    }

    fn operator(&mut self, arguments: &[Value]) -> Option<Value> {
        let [Value::Symbol(opcode), _location, rest @ ..] = arguments else { return None };
        let (types, operands) = types_and_operands(rest)?;
        Some(match opcode.kind {
            SymbolKind::Record => {
                Value::NodePointer(self.host.dag.machine(&opcode.name, types, operands))
            }
            SymbolKind::Opcode => {
                // LLVM folds constants and conversions as it makes a node, and we do not.
                let may_fold = operands
                    .iter()
                    .all(|&operand| self.host.dag[operand].operands.is_empty())
                    || matches!(operands[..], [only] if !self.host.dag[only].is(Opcode::CopyFromReg) || Some(&self.host.dag.type_of(only)) == types.first());
                if may_fold && self.mode != Mode::Likely {
                    return None;
                }
                Value::Node(
                    self.host
                        .dag
                        .add(Node::new(Opcode::named(&opcode.name), types, operands))
                        .into(),
                )
            }
            _ => return None,
        })
    }
}
