//! `SelectionDAG`: makes nodes, and changes the DAG. `model/dag.h` has the rest of its methods.

use cpp::run::{Operand, Run, Shape, Stop, SymbolKind, Value};
use cpp::syntax::{IntegerType, Path};

use crate::cpp::host::Llvm;
use crate::dag::{self, Dag, Extension, Flags, Memory, Node, NodeId, Opcode, Payload, Type};

/// The items of an argument that is a list or a single value.
fn items(argument: &Value) -> &[Value] {
    match argument {
        Value::List(list) => &list.items,
        // `std::nullopt` stands for an empty list.
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

impl Llvm<'_, '_> {
    pub(super) fn dag_method(&mut self, name: &str, arguments: &[Value]) -> Run<Option<Value>> {
        let made = match (name, arguments) {
            ("computeKnownBits" | "MaskedValueIsZero" | "MaskedValueIsAllOnes", _) => {
                Some(self.bits_method(name, arguments)?)
            }
            ("getTargetConstant" | "getSignedTargetConstant", [value, _, Value::Type(ty), ..]) => {
                let number = match value {
                    Value::Object(_) => {
                        self.convert(value.clone(), &Shape::Integer(IntegerType::UINT64))?
                    }
                    _ => value.clone(),
                };
                Some(self.leaf(Opcode::TargetConstant, *ty, &number, &[]))
            }
            ("__leaf", [Value::Symbol(opcode), Value::Type(ty), value, rest @ ..]) => {
                Some(self.leaf(Opcode::named(&opcode.name), *ty, value, rest))
            }
            ("__leaf", _) => None,
            ("getMachineNode", [opcode, _, rest @ ..]) => self.node_of(opcode, rest).map(|node| {
                let id = self.host.dag.add(node);
                self.note_made(id);
                Value::NodePointer(id)
            }),
            ("getNode", [opcode, _, rest @ ..]) => match self.node_of(opcode, rest) {
                Some(node) => Some(self.folded(opcode, node)?),
                None => None,
            },
            ("__plain", [opcode, rest @ ..]) => {
                self.node_of(opcode, rest).map(|node| Value::Node(self.host.dag.add(node).into()))
            }
            ("__access", [opcode, types, operands, facts @ ..]) => {
                let node = self.node_of(opcode, &[types.clone(), operands.clone()]);
                node.zip(self.memory_of(facts)).map(|(node, memory)| {
                    Value::Node(self.host.dag.add(Node { memory: Some(memory), ..node }).into())
                })
            }
            ("getVTList", _) => Some(Value::list(arguments.iter().flat_map(items).cloned())),
            ("getEntryNode", []) => Some(Value::Node(Dag::ENTRY.into())),
            ("getRoot", []) => Some(Value::Node(self.host.dag.root().into())),
            ("__size", []) => Some((self.host.dag.len() as i32).into()),
            ("__node", [number]) => number
                .index()
                .filter(|&at| at < self.host.dag.len())
                .map(|at| Value::NodePointer(NodeId::new(at))),
            ("__step", [Value::Integer(from, _), Value::Integer(step, _)]) => {
                Some(self.next_alive(*from as i32, *step as i32).into())
            }
            (
                "__canFold",
                [
                    Value::NodePointer(node),
                    Value::NodePointer(user),
                    Value::NodePointer(root),
                    skips_chains,
                ],
            ) => skips_chains
                .integer()
                .map(|skips| self.host.dag.can_fold(*node, *user, *root, skips != 0).into()),
            ("setNodeMemRefs", [node, operands]) => {
                if let (Value::NodePointer(node), [Value::NodePointer(from), ..]) =
                    (node, items(operands))
                {
                    let remarks = Node {
                        memory: self.host.dag[*from].memory,
                        ..self.host.dag[*node].clone()
                    };
                    self.host.dag.annotate(*node, &remarks);
                }
                Some(Value::Void)
            }
            (
                "ReplaceAllUsesWith"
                | "ReplaceAllUsesOfValueWith"
                | "ReplaceAllUsesOfValuesWith"
                | "SelectNodeTo"
                | "MorphNodeTo"
                | "UpdateNodeOperands",
                _,
            ) => {
                self.allow_change(name, arguments)?;
                let refusal = || format!("this `{name}` is not modelled");
                Some(
                    self.change(name, arguments)
                        .ok_or_else(|| Stop::Abandoned(self.cause(refusal())))?,
                )
            }
            _ => return Ok(None),
        };
        let inputs = || arguments.iter().flat_map(items);
        Ok(Some(made.unwrap_or_else(|| {
            self.unknown_from(inputs(), || format!("this `{name}` is not modelled"))
        })))
    }

    /// The number of the next node that is alive, in a direction. Past the last there is -1.
    fn next_alive(&self, from: i32, step: i32) -> i32 {
        let count = self.host.dag.len() as i32;
        let start = if from < 0 && step < 0 { count } else { from };
        let numbers = (1..).map(|steps| start + steps * step.signum()).take(count as usize);
        let mut numbers = numbers.take_while(|number| (0..count).contains(number));
        numbers.find(|&number| self.host.dag.is_alive(NodeId::new(number as usize))).unwrap_or(-1)
    }

    fn note_made(&mut self, node: NodeId) {
        let place = self.place().filter(|_| self.host.select_code.is_some());
        self.host.effects.made.extend(place.map(|place| (node, place)));
    }

    /// A node without operands. If its value is not known, it equals no other.
    fn leaf(&mut self, opcode: Opcode, ty: Type, value: &Value, rest: &[Value]) -> Value {
        let number = |index: usize| rest.get(index).map_or(Some(0), Value::integer);
        let is_constant = matches!(opcode, Opcode::Constant | Opcode::TargetConstant);
        let payload = match (value, &opcode) {
            (Value::Null, Opcode::Undef) => Some(Payload::None),
            (Value::Integer(0, _), Opcode::Register) => Some(Payload::Register(None)),
            (Value::Symbol(register), Opcode::Register) => Some(match register.kind {
                SymbolKind::VirtualRegister => Payload::Virtual(register.name.clone()),
                _ => Payload::Register(Some(register.name.clone())),
            }),
            (Value::Text(name), Opcode::Register) => Some(Payload::Virtual(name.clone())),
            (_, Opcode::Register) => None,
            (Value::Integer(value, _), _) if is_constant => Some(Payload::Integer(ty.wrap(*value))),
            (Value::ApInt(value), _) if is_constant => {
                Some(Payload::Integer(ty.wrap(value.signed())))
            }
            (Value::Symbol(symbol), _) if is_constant => {
                let is_intrinsic =
                    self.host.world.def(&symbol.name).is_some_and(|it| it.is_a("Intrinsic"));
                // A subregister index or the like, whose number we do not have.
                Some(if is_intrinsic { Payload::Intrinsic } else { Payload::Record }(
                    symbol.name.clone(),
                ))
            }
            (_, _) if is_constant => None,
            (Value::Float(value, _), _) => Some(Payload::Float(value.to_bits())),
            (Value::Type(ty), _) => Some(Payload::Type(*ty)),
            (Value::Text(name), Opcode::ConditionCode) => Some(Payload::Condition(name.clone())),
            (Value::Integer(index, _), _) => Some(Payload::Index(*index as i64)),
            (Value::Text(name), _) => {
                Some(Payload::Symbol { name: format!("&{name}").into(), offset: 0 })
            }
            (Value::Symbol(symbol), _) => number(0)
                .map(|offset| Payload::Symbol { name: symbol.name.clone(), offset: offset as i64 }),
            _ => None,
        };
        let is_selected = !matches!(opcode, Opcode::Register) && !opcode.name().contains("Target");
        let node = Node::new(opcode, [ty], []);
        Value::Node(
            match payload.zip(number(1)) {
                Some((payload, flags)) => {
                    self.host.dag.add(Node { target_flags: flags as u32, ..node.with(payload) })
                }
                // Its instructions would hang on the value.
                None if is_selected => {
                    return self.unknown_from([value], || {
                        "the value of a new node is not modelled".into()
                    });
                }
                None => self.host.dag.add_distinct(node.with(Payload::Opaque("?".into()))),
            }
            .into(),
        )
    }

    /// From arguments that give types and operands, singly or in lists, and perhaps flags.
    fn node_of(&mut self, opcode: &Value, arguments: &[Value]) -> Option<Node> {
        let opcode = match opcode {
            Value::Symbol(symbol) if symbol.kind == SymbolKind::Record => {
                Opcode::Machine(symbol.name.clone())
            }
            other => Opcode::named(&self.host.library.opcodes().name(other)?),
        };
        let mut node = Node::new(opcode, [], []);
        for item in arguments.iter().flat_map(items) {
            match item {
                Value::Type(ty) => node.types.push(*ty),
                Value::Object(flags) if &*flags.class == "SDNodeFlags" => {
                    node.flags = Flags::of_bits(item.part(0)?.0.integer()? as u16);
                }
                other => node.operands.push(self.operand_of(other)?),
            }
        }
        let dag = &*self.host.dag;
        let values = node.operands.iter().filter(|&&operand| dag.type_of(operand) != Type::CHAIN);
        let divergences: Vec<_> = values.map(|&operand| dag[operand].divergence).collect();
        node.divergence = [Some(true), None]
            .into_iter()
            .find(|it| divergences.contains(it))
            .unwrap_or(Some(false));
        Some(node)
    }

    fn operand_of(&self, value: &Value) -> Option<dag::Value> {
        match (value, value.part(0), value.part(1)) {
            (Value::Node(value), ..) => Some(*value),
            // An `SDUse`.
            (Value::Object(_), Some((Value::NodePointer(user), _)), Some((number, _))) => {
                self.host.dag[*user].operands.get(number.index()?).copied()
            }
            _ => None,
        }
    }

    /// From the type in memory, the node whose memory operand it shares if there is one, the kind
    /// of extension, and whether it truncates.
    fn memory_of(&self, facts: &[Value]) -> Option<Memory> {
        let [Value::Type(ty), shared, extension, truncates] = facts else { return None };
        let memory = match shared {
            Value::NodePointer(node) => self.host.dag[*node].memory?,
            Value::Unknown(_) => return None,
            _ => Memory::plain(*ty),
        };
        let extensions = [Extension::None, Extension::Any, Extension::Sign, Extension::Zero];
        let extension = *extensions.get(extension.index()?)?;
        Some(Memory { ty: *ty, extension, is_truncating: truncates.integer()? != 0, ..memory })
    }

    /// `getNode`, which simplifies some of LLVM's own operations.
    fn folded(&mut self, opcode: &Value, node: Node) -> Run<Value> {
        if let (true, &[ty]) = (node.opcode.is_generic(), &node.types[..]) {
            let operands = Value::list(node.operands.iter().map(|&operand| Value::Node(operand)));
            let arguments = [opcode.clone(), Value::Type(ty), operands].map(Operand::Value);
            let folded = self.call(&Path::plain("__fold"), &arguments)?;
            match self.load(&folded) {
                Value::Null => {}
                folded => return Ok(folded),
            }
        }
        Ok(Value::Node(self.host.dag.add(node).into()))
    }

    pub(super) fn set_flags(&mut self, id: NodeId, arguments: &[Value]) -> Run<Option<Value>> {
        let mut node = self.host.dag[id].clone();
        let bits = arguments.first().and_then(Value::integer);
        node.flags = bits.map_or(node.flags, |bits| Flags::of_bits(bits as u16));
        if node.is_machine() {
            self.host.dag.annotate(id, &node);
        } else {
            self.allow_change("setFlags", arguments)?;
            self.host.dag.change(id, node);
        }
        Ok(Some(Value::Void))
    }

    fn change(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let (old, result) = match (name, arguments) {
            ("UpdateNodeOperands", [Value::NodePointer(old), rest @ ..]) => {
                let operands = rest.iter().flat_map(items).map(|item| self.operand_of(item));
                let node = Node {
                    operands: operands.collect::<Option<_>>()?,
                    ..self.host.dag[*old].clone()
                };
                return Some(Value::NodePointer(self.host.dag.change(*old, node)));
            }
            ("SelectNodeTo" | "MorphNodeTo", [Value::NodePointer(old), opcode, rest @ ..]) => {
                let (new, before) = (self.node_of(opcode, rest)?, self.host.dag[*old].clone());
                let payload = if new.is_machine() { Payload::None } else { before.payload.clone() };
                let node = Node {
                    opcode: new.opcode,
                    types: new.types,
                    operands: new.operands,
                    payload,
                    ..before
                };
                let new = self.host.dag.change(*old, node);
                if name == "MorphNodeTo" {
                    return Some(Value::NodePointer(new));
                }
                self.host.dag.replace_node(*old, new);
                self.note_made(new);
                (*old, Value::NodePointer(new))
            }
            (_, [Value::NodePointer(old), Value::NodePointer(new)]) => {
                self.host.dag.replace_node(*old, *new);
                (*old, Value::Void)
            }
            (_, [old, new, ..]) => {
                let values = |side: &Value| match side {
                    Value::NodePointer(node) => Some(
                        (0..self.host.dag[*node].types.len()).map(|at| node.result(at)).collect(),
                    ),
                    Value::Pointer(address) => {
                        Some(vec![self.operand_of(&self.load(&Operand::Place(address.clone())))?])
                    }
                    _ => items(side)
                        .iter()
                        .map(|item| self.operand_of(item))
                        .collect::<Option<Vec<_>>>(),
                };
                let (old, new) = (values(old)?, values(new)?);
                let count = arguments.get(2).map_or(Some(old.len()), Value::index)?;
                let pairs: Vec<_> =
                    old.iter().copied().zip(new.get(..count)?.iter().copied()).collect();
                self.host.dag.replace(&pairs);
                (old.first()?.node, Value::Void)
            }
            _ => return None,
        };
        let place = self.place();
        self.host.effects.replaced.extend(place.map(|place| (old, place)));
        Some(result)
    }
}
