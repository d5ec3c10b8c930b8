//! Turns typed drafts into the DAG that LLVM would have: with chains, glue and shared nodes.

use rustc_hash::FxHashMap;

use super::draft::{Draft, Drafts, Port, Shape, draft};
use super::term::Term;
use super::{Problem, Sample, keep_alive, typing};
use crate::context::Selector;
use crate::cpp::Answer;
use crate::dag::{Dag, Indexing, Node, NodeId, Opcode, Payload, Type, Value};
use crate::subtarget::Subtarget;
use patterns::Property;

pub(super) fn build(
    selector: Selector<'_>,
    subtarget: &Subtarget,
    term: &Term,
) -> Result<Sample, Problem> {
    let mode = subtarget.mode();
    let mut made = draft(selector, mode, term)?;
    let types = typing::infer(selector, subtarget, &mut made)?;
    let mut builder = Builder::build(selector, &made, &types)?;

    // Fragments such as `or_disjoint` say in C++ what their node is like. Find out by asking it.
    for index in 0..made.drafts.len() {
        for (fragment, range) in made.drafts[index].claims.clone() {
            let fragment = selector.world.record(fragment);
            let holds = |builder: &mut Builder<'_>| {
                let value = builder.nodes[index].into();
                !matches!(
                    subtarget.interpreter().node_predicate(
                        None,
                        fragment,
                        &mut builder.dag,
                        value,
                        &[]
                    ),
                    Answer::No(_)
                )
            };
            if holds(&mut builder) {
                continue;
            }
            let varied =
                made.drafts[index].attributes.variations().into_iter().find_map(|attributes| {
                    made.drafts[index].attributes = attributes;
                    let mut varied = Builder::build(selector, &made, &types).ok()?;
                    holds(&mut varied).then_some(varied)
                });
            let message = format!("the C++ of `{}` rejects this node", fragment.name());
            builder = varied.ok_or_else(|| Problem::new(range, message))?;
        }
    }

    let Builder { dag, nodes, .. } = builder;
    let mut labels = FxHashMap::default();
    for (draft, &node) in made.drafts.iter().zip(&nodes) {
        if let Some(name) = &draft.name {
            labels.entry(node).or_insert_with(|| format!("${name}"));
        }
    }
    let focus = made.roots.last().map(|root| nodes[root.draft]);
    Ok(Sample {
        dag,
        focus,
        title: None,
        labels,
        is_logged: false,
        is_excerpt: false,
        warnings: made.warnings,
        gaps: Vec::new(),
    })
}

struct Builder<'a> {
    selector: Selector<'a>,
    dag: Dag,
    /// The node of each draft.
    nodes: Vec<NodeId>,
}

impl<'a> Builder<'a> {
    fn build(
        selector: Selector<'a>,
        made: &Drafts,
        types: &[Vec<Type>],
    ) -> Result<Builder<'a>, Problem> {
        let mut builder = Builder { selector, dag: Dag::default(), nodes: Vec::new() };
        for (draft, types) in made.drafts.iter().zip(types) {
            let node = builder
                .node(draft, types)
                .map_err(|message| Problem::new(draft.range.clone(), message))?;
            builder.nodes.push(node);
        }
        let mut alive = Vec::new();
        for &root in &made.roots {
            let draft = &made.drafts[root.draft];
            let is_unused = draft.attributes.uses == Some(0) && root.result < draft.values;
            if is_unused && !draft.has(Property::HasChain) && draft.values == 1 {
                return Err(Problem::new(
                    draft.range.clone(),
                    "a node without users and without a chain is never selected",
                ));
            }
            alive.push(builder.value(Port {
                result: if is_unused {
                    builder.dag[builder.nodes[root.draft]].types.len() - 1
                } else {
                    root.result
                },
                ..root
            }));
        }
        keep_alive(&mut builder.dag, &alive);
        for (draft, &node) in made.drafts.iter().zip(&builder.nodes) {
            let Some(wanted) = draft.attributes.uses else { continue };
            let found = builder.dag.use_count(node.into());
            let message =
                format!("`uses={wanted}`, but the sample itself uses this node {found} times");
            let missing = wanted
                .checked_sub(found)
                .ok_or_else(|| Problem::new(draft.range.clone(), message))?;
            alive.extend(std::iter::repeat_n(Value::from(node), missing));
            keep_alive(&mut builder.dag, &alive);
        }
        Ok(builder)
    }

    fn value(&self, port: Port) -> Value {
        self.nodes[port.draft].result(port.result)
    }

    fn node(&mut self, draft: &Draft, types: &[Type]) -> Result<NodeId, String> {
        let ty = types.first().copied().unwrap_or(Type::CHAIN);
        let value = match &draft.shape {
            Shape::Operator { opcode, payload, .. } => {
                return self.operator(draft, opcode, payload, types);
            }
            Shape::Input => {
                let name = draft.name.clone().unwrap_or_else(|| format!("in{}", self.nodes.len()));
                let register = self.dag.leaf(Opcode::Register, ty, Payload::Virtual(name.into()));
                let mut copy = Node::new(
                    Opcode::CopyFromReg,
                    [ty, Type::CHAIN],
                    [Dag::ENTRY.into(), register],
                );
                copy.divergence = draft.attributes.divergence;
                self.dag.add(copy).into()
            }
            Shape::Integer { .. } | Shape::Float(_) if ty.is_vector() => {
                return Err(format!(
                    "a constant is a scalar, not a `{ty}`; use `build_vector` or `splat_vector`"
                ));
            }
            &Shape::Integer { value, is_target: false } if ty.is_float() => {
                self.float(value as f64, ty)
            }
            &Shape::Float(value) if ty.is_float() => self.float(value, ty),
            Shape::Float(value) => return Err(format!("`{value:?}` is no `{ty}`")),
            &Shape::Integer { value, is_target } => {
                if !ty.is_integer()
                    || (ty.wrap(value) != value && ty.unsigned(value) != value as u128)
                {
                    return Err(format!("`{value}` does not fit in `{ty}`"));
                }
                if is_target {
                    self.dag.target_constant(value, ty)
                } else {
                    self.dag.constant(value, ty)
                }
            }
            &Shape::Uniform { is_ones } => self.uniform(is_ones, ty)?,
            Shape::Register(name) => self.dag.register(name.as_deref(), ty),
            Shape::Condition(name) => {
                self.dag.leaf(Opcode::ConditionCode, Type::CHAIN, Payload::Condition(name.clone()))
            }
            &Shape::ValueType(ty) => self.dag.leaf(
                Opcode::ValueType,
                Type::CHAIN,
                Payload::Type(self.selector.type_of(ty)),
            ),
        };
        Ok(value.node)
    }

    fn float(&mut self, value: f64, ty: Type) -> Value {
        let value = if ty.name() == "f32" { f64::from(value as f32) } else { value };
        self.dag.leaf(Opcode::ConstantFp, ty, Payload::Float(value.to_bits()))
    }

    fn uniform(&mut self, is_ones: bool, ty: Type) -> Result<Value, String> {
        let lanes =
            ty.lanes().ok_or_else(|| format!("this stands for a vector, not for `{ty}`"))?;
        let element = match is_ones {
            false if ty.is_float() => self.float(0.0, ty.scalar()),
            true if ty.is_float() => {
                self.dag.leaf(Opcode::ConstantFp, ty.scalar(), Payload::Float(u64::MAX))
            }
            _ => self.dag.constant(-i128::from(is_ones), ty.scalar()),
        };
        let node = match ty.is_scalable() {
            true => Node::new(Opcode::SplatVector, [ty], [element]),
            false => {
                Node::new(Opcode::BuildVector, [ty], std::iter::repeat_n(element, lanes as usize))
            }
        };
        Ok(self.dag.add(node).into())
    }

    fn operator(
        &mut self,
        draft: &Draft,
        opcode: &Opcode,
        payload: &Payload,
        types: &[Type],
    ) -> Result<NodeId, String> {
        let attributes = &draft.attributes;
        let written: Vec<Value> = draft.operands.iter().map(|&port| self.value(port)).collect();
        let mut node = Node::new(opcode.clone(), types.iter().copied(), []);
        node.flags = attributes.flags;
        let is_plain =
            opcode.is_generic() && *payload == Payload::None && !draft.has(Property::HasChain);
        node.divergence =
            attributes.divergence.or_else(|| self.inherited_divergence(&written, is_plain));
        if written.is_empty() && matches!(payload, Payload::Index(_) | Payload::Symbol { .. }) {
            node.divergence = Some(false);
        }
        if draft.has(Property::HasChain) {
            node.types.push(Type::CHAIN);
            node.operands.push(match draft.chains[..] {
                [] => Dag::ENTRY.into(),
                [chain] => self.value(chain),
                _ => self
                    .dag
                    .add(Node::new(
                        Opcode::TokenFactor,
                        [Type::CHAIN],
                        draft.chains.iter().map(|&chain| self.value(chain)).collect::<Vec<_>>(),
                    ))
                    .into(),
            });
        }
        if draft.has(Property::OutGlue) {
            node.types.push(Type::GLUE);
        }
        if node.types.is_empty() {
            // Its profile lists nothing, but every real node has a result.
            node.types.push(Type::GLUE);
        }
        match (payload, &attributes.mask) {
            (Payload::Intrinsic(_), _) => node.operands.push(self.dag.leaf(
                Opcode::TargetConstant,
                Type::I64,
                payload.clone(),
            )),
            (_, Some(mask)) => node.payload = Payload::Shuffle(mask.clone()),
            _ => node.payload = payload.clone(),
        }
        for (index, &operand) in written.iter().enumerate() {
            node.operands.push(self.as_passed(draft, index, operand));
        }

        let has_memory = draft.has(Property::MemOperand) || attributes.access.ty.is_some();
        if has_memory {
            let is_store = types.is_empty() || *opcode == Opcode::Store;
            let accessed = if is_store {
                written.first().map(|&value| self.dag.type_of(value))
            } else {
                types.first().copied()
            };
            let memory = attributes.access.complete(
                accessed.unwrap_or(Type::UNTYPED),
                opcode.generic_name().is_some_and(|name| name.starts_with("ATOMIC_")),
            );
            let mut memory = memory.ok_or("give the type in memory, as in `[mem=i8]`")?;
            match (opcode, &written[..]) {
                (Opcode::Load, &[address]) | (Opcode::Store, &[_, address]) => {
                    node.operands.push(self.dag.undef(self.dag.type_of(address)))
                }
                (Opcode::Load | Opcode::Store, _) => {
                    memory.indexing = attributes.access.indexing.unwrap_or(Indexing::PreIncrement)
                }
                _ => {}
            }
            node.memory = Some(memory);
        }
        node.operands.extend(draft.glue.map(|glue| self.value(glue)));
        Ok(self.dag.add(node))
    }

    /// Only the target knows whether a node that is not `plain` starts or ends divergence.
    fn inherited_divergence(&self, operands: &[Value], is_plain: bool) -> Option<bool> {
        let any = |wanted| operands.iter().any(|&operand| self.dag[operand].divergence == wanted);
        if is_plain && any(Some(true)) {
            Some(true)
        } else {
            (is_plain && !any(None)).then_some(false)
        }
    }

    /// An intrinsic's `ImmArg` is always a target constant, so the sample need not say so.
    fn as_passed(&mut self, draft: &Draft, index: usize, operand: Value) -> Value {
        let Shape::Operator { record, payload: Payload::Intrinsic(_), .. } = draft.shape else {
            return operand;
        };
        let intrinsic = self.selector.patterns.intrinsic(self.selector.world, record);
        match self.dag[operand].integer() {
            Some(value) if intrinsic.is_some_and(|intrinsic| intrinsic.is_immediate(index)) => {
                self.dag.target_constant(value, self.dag.type_of(operand))
            }
            _ => operand,
        }
    }
}
