//! Turns the printed nodes of one DAG into the graph.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{Listing, Plain};
use super::memory::Access;
use super::syntax::{Head, Operand, Printed};
use super::{floats, intrinsic};
use crate::dag::{Dag, Node, NodeId, Opcode, Payload, Type, Value};
use crate::sample::{Gap, Problem, Sample, keep_alive, term};
use crate::vocabulary::Vocabulary;

/// Something that can be read in `count` ways.
pub(super) struct Choice {
    pub reason: String,
    pub count: usize,
}

struct Builder<'t> {
    vocabulary: &'t Vocabulary,
    dag: Dag,
    nodes: FxHashMap<&'t str, NodeId>,
    leaves: FxHashMap<&'t Head<'t>, NodeId>,
    /// The target prints its own opcodes with their namespace.
    has_namespaces: bool,
    /// LLVM counts more nodes than there are different texts.
    has_twins: bool,
    /// How many readings each choice has, by its reason.
    choices: IndexMap<String, usize>,
    chosen: &'t [usize],
    gaps: Vec<String>,
}

/// Whether two such leaves may be different nodes although they print alike.
fn may_have_twin(leaf: &Head<'_>) -> bool {
    let name = leaf.name.trim_start_matches("Target");
    let is_rounded =
        leaf.details.is_some_and(|text| text.contains('.') && !text.contains("0.000000"));
    matches!(name, "MCSymbol" | "RegisterMask" | "ConstantPool")
        || name == "ConstantFP" && is_rounded
}

/// The sample, with reading number `chosen[n]` of choice `n`, and else the first.
pub(super) fn build(
    vocabulary: &Vocabulary,
    text: &Plain,
    listing: &Listing<'_>,
    chosen: &[usize],
) -> Result<(Sample, Vec<Choice>), Problem> {
    let printed = &listing.nodes;
    let defined: FxHashMap<&str, usize> =
        printed.iter().enumerate().rev().map(|(index, node)| (node.id, index)).collect();
    let inputs = |index: usize| {
        printed[index].operands.iter().filter_map(|operand| match operand {
            Operand::Reference { id, .. } => defined.get(id).copied(),
            Operand::Leaf(_) => None,
        })
    };
    let leaves =
        printed.iter().flat_map(|node| &node.operands).filter_map(|operand| match operand {
            Operand::Leaf(leaf) => Some(leaf),
            Operand::Reference { .. } => None,
        });
    let mut seen = FxHashSet::default();
    let repeats = leaves.clone().filter(|leaf| !seen.insert(*leaf) && may_have_twin(leaf)).count();
    let missing = listing.count.unwrap_or(0).saturating_sub(defined.len() + seen.len());
    let heads = printed.iter().map(|node| &node.head).chain(leaves);
    let mut builder = Builder {
        vocabulary,
        dag: Dag::default(),
        nodes: FxHashMap::default(),
        leaves: FxHashMap::default(),
        has_namespaces: heads.into_iter().any(|head| head.name.contains("::")),
        has_twins: missing > 0,
        choices: IndexMap::new(),
        chosen,
        gaps: Vec::new(),
    };
    if missing > repeats {
        builder.gaps.push("the heading counts more nodes than were pasted".to_owned());
    } else if missing > 0 && missing < repeats {
        let is_different =
            builder.choose("the log prints different nodes alike".to_owned(), &[true, false]);
        builder.has_twins = is_different;
    }

    let used: FxHashSet<usize> = (0..printed.len()).flat_map(inputs).collect();
    let mut roots: Vec<usize> = match listing.is_failure {
        true => vec![0],
        false => defined.values().copied().filter(|index| !used.contains(index)).collect(),
    };
    roots.sort_unstable();
    let mut entered = vec![false; printed.len()];
    let mut stack = if roots.is_empty() { vec![0] } else { roots.clone() };
    while let Some(&index) = stack.last() {
        let node = &printed[index];
        let is_built = |index: &usize| builder.nodes.contains_key(printed[*index].id);
        let waiting: Vec<usize> = inputs(index).filter(|input| !is_built(input)).collect();
        if is_built(&index) {
            stack.pop();
        } else if waiting.is_empty() && !roots.is_empty() {
            let built = builder.node(node, listing);
            let built =
                built.map_err(|message| Problem::new(text.place(node.range.start), message))?;
            builder.nodes.insert(node.id, built);
        } else if std::mem::replace(&mut entered[index], true) {
            let message = format!("`{}` depends on itself", node.id);
            return Err(Problem::new(text.place(node.range.start), message));
        } else {
            stack.extend(waiting);
        }
    }

    let Builder { mut dag, nodes, choices, gaps, .. } = builder;
    let roots: Vec<NodeId> = roots.iter().map(|&index| nodes[printed[index].id]).collect();
    keep_alive(&mut dag, &roots.iter().map(|&root| root.into()).collect::<Vec<Value>>());
    let labels = nodes.into_iter().filter(|(id, _)| id.starts_with('t'));
    let sample = Sample {
        dag,
        focus: roots.last().copied().filter(|_| listing.title.is_none()),
        title: listing.title.map(str::to_owned),
        labels: labels.map(|(id, node)| (node, id.to_owned())).collect(),
        is_logged: true,
        is_excerpt: listing.is_failure,
        warnings: Vec::new(),
        gaps: gaps.into_iter().map(|reason| Gap { reason, other_roots: Vec::new() }).collect(),
    };
    Ok((sample, choices.into_iter().map(|(reason, count)| Choice { reason, count }).collect()))
}

impl<'t> Builder<'t> {
    /// One of `readings`, which is not empty. All that have the same reason are read alike.
    fn choose<T: Copy>(&mut self, reason: String, readings: &[T]) -> T {
        if readings.len() == 1 {
            return readings[0];
        }
        let (index, _) = self.choices.insert_full(reason, readings.len());
        let reading = self.chosen.get(index).and_then(|&reading| readings.get(reading));
        *reading.unwrap_or(&readings[0])
    }

    fn node(&mut self, printed: &'t Printed<'t>, listing: &Listing<'_>) -> Result<NodeId, String> {
        let head = &printed.head;
        if head.name == "EntryToken" {
            return Ok(Dag::ENTRY);
        }
        let mut node = self.bare_node(head)?;
        for (index, operand) in printed.operands.iter().enumerate() {
            // Chain operands are not expanded in an error message, nor is anything ten levels down.
            let is_chain =
                node.is(Opcode::TokenFactor) || index == 0 && node.types.contains(&Type::CHAIN);
            let value = match *operand {
                Operand::Leaf(ref leaf) => self.leaf(leaf)?.into(),
                Operand::Reference { id, result } => match self.nodes.get(id) {
                    Some(&Dag::ENTRY) => Dag::ENTRY.into(),
                    Some(&used) if result < self.dag[used].types.len() => used.result(result),
                    Some(_) => return Err(format!("`{id}` has no result {result}")),
                    None => {
                        if listing.title.is_some() && self.gaps.is_empty() {
                            self.gaps.push(format!("`{id}` is used, but was not pasted"));
                        }
                        match is_chain {
                            true => Dag::ENTRY.into(),
                            false => self.dag.leaf(
                                Opcode::Opaque,
                                Type::UNTYPED,
                                Payload::Opaque(id.into()),
                            ),
                        }
                    }
                },
            };
            node.operands.push(value);
        }
        if head.name.starts_with("llvm.") {
            self.name_intrinsic(&mut node, head.name)?;
        }
        let details = head.details.map(|text| text.trim_start_matches("Mem:"));
        if let Some(details) = details.filter(|text| text.starts_with('(')) {
            self.add_memory(&mut node, head, details)?;
        }
        Ok(if node.operands.is_empty() { self.dag.add(node) } else { self.dag.add_distinct(node) })
    }

    fn leaf(&mut self, head: &'t Head<'t>) -> Result<NodeId, String> {
        if self.has_twins && may_have_twin(head) {
            let node = self.bare_node(head)?;
            return Ok(self.dag.add_distinct(node));
        }
        if let Some(&known) = self.leaves.get(head) {
            return Ok(known);
        }
        let node = self.bare_node(head)?;
        let id = self.dag.add(node);
        // Wide floating-point constants that differ may be equal as doubles.
        let is_taken = head.name.ends_with("FP") && self.leaves.values().any(|&other| other == id);
        let id = if is_taken { self.dag.add_distinct(self.dag[id].clone()) } else { id };
        self.leaves.insert(head, id);
        Ok(id)
    }

    fn add_memory(
        &mut self,
        node: &mut Node,
        head: &Head<'_>,
        details: &str,
    ) -> Result<(), String> {
        let mut access = Access::read(details)
            .map_err(|part| format!("cannot read `{part}` in the memory operand"))?;
        let operands =
            node.operands.iter().filter(|&&operand| !self.dag[operand].is(Opcode::TargetConstant));
        let operands = operands.map(|&operand| self.dag.type_of(operand));
        let name = node.opcode.generic_name().unwrap_or_default();
        let values: Vec<Type> = match name {
            "STORE" | "MSTORE" | "MSCATTER" => operands.collect(),
            _ => node.types.iter().copied().chain(operands).collect(),
        };
        let value = values.iter().copied().find(|ty| ![Type::CHAIN, Type::GLUE].contains(ty));
        access.memory.ty =
            match (name, value, access.bits) {
                _ if access.is_typed => access.memory.ty,
                (
                    "LOAD" | "STORE" | "MLOAD" | "MSTORE" | "MGATHER" | "MSCATTER",
                    Some(value),
                    _,
                ) if value != Type::UNTYPED => value,
                (_, Some(value), Some(bits))
                    if name.starts_with("ATOMIC_") || node.is_machine() =>
                {
                    if value.bits() == Some(bits) { value } else { Type::integer(bits) }
                }
                _ if node.is_machine() => Type::UNTYPED,
                _ => {
                    let possible = access.possible_types(&values);
                    let reason = format!(
                        "the log does not say whether `{}` has `{}` in memory, or another type",
                        head.name, possible[0]
                    );
                    self.choose(reason, &possible)
                }
            };
        node.memory = Some(access.memory);
        Ok(())
    }

    /// A dump prints an intrinsic's name in place of the opcode, and its number as an operand.
    fn name_intrinsic(&mut self, node: &mut Node, name: &str) -> Result<(), String> {
        let (_, record) =
            intrinsic(self.vocabulary, name, 0..0).map_err(|problem| problem.message)?;
        let has_chain = node.types.contains(&Type::CHAIN);
        node.opcode = match node.types.first() {
            Some(&Type::CHAIN) => Opcode::IntrinsicVoid,
            _ if has_chain => Opcode::IntrinsicWChain,
            _ => Opcode::IntrinsicWoChain,
        };
        if let Some(number) = node.operands.get_mut(usize::from(has_chain)) {
            let ty = self.dag.type_of(*number);
            *number = self.dag.leaf(Opcode::TargetConstant, ty, Payload::Intrinsic(record));
        }
        Ok(())
    }

    fn ty(&self, name: &str) -> Result<Type, String> {
        let ty = Type::named(name);
        let is_known = ty.bits().is_some() || self.vocabulary.is_type(ty);
        is_known.then_some(ty).ok_or_else(|| format!("`{name}` is not a value type"))
    }

    fn bare_node(&mut self, head: &Head<'_>) -> Result<Node, String> {
        let types = head.types.iter().map(|name| self.ty(name)).collect::<Result<Vec<_>, _>>()?;
        if head.name.starts_with("<<") {
            self.gaps.push(format!("LLVM has no name for `{}`", head.name));
        }
        let opcode = self.vocabulary.opcode_of_dumped(head.name, self.has_namespaces);
        let mut node = Node::new(opcode, types, []);
        node.payload = self.payload(head, &node)?.ok_or_else(|| match head.details {
            Some(details) => format!("cannot read `{details}` as the details of `{}`", head.name),
            None => format!("`{}` lacks its details", head.name),
        })?;
        node.flags = head.flags;
        node.target_flags = head.target_flags;
        node.is_opaque_constant = head.name.starts_with("Opaque");
        node.divergence = Some(head.is_divergent);
        Ok(node)
    }

    fn payload(&mut self, head: &Head<'_>, node: &Node) -> Result<Option<Payload>, String> {
        let ty = node.types.first().copied().unwrap_or(Type::CHAIN);
        let symbol =
            |name: String| Some(Payload::Symbol { name: name.into(), offset: head.offset });
        let kind = node.opcode.generic_name().unwrap_or_default().trim_start_matches("Target");
        let Some(details) = head.details else {
            return Ok(match kind {
                "CONDCODE" => Some(Payload::Condition(head.name.to_uppercase().into())),
                "MCSymbol" => symbol("<mcsymbol>".to_owned()),
                "Constant" | "ConstantFP" | "FrameIndex" | "VALUETYPE" | "VECTOR_SHUFFLE"
                | "LOAD" | "STORE" | "GlobalAddress" | "ExternalSymbol" => None,
                _ => Some(Payload::None),
            });
        };
        Ok(match kind {
            "Constant" => term::integer(details).map(|value| Payload::Integer(ty.wrap(value))),
            "ConstantFP" => self.float(details, ty).map(|value| Payload::Float(value.to_bits())),
            "FrameIndex" | "JumpTable" => details.parse().ok().map(Payload::Index),
            "VALUETYPE" => Some(Payload::Type(self.ty(details)?)),
            "Register" => match details.strip_prefix('$') {
                Some(physical) => Some(Payload::Register(self.vocabulary.register(physical))),
                None => details.strip_prefix('%').map(|name| Payload::Virtual(name.into())),
            },
            "GlobalAddress" | "GlobalTLSAddress" => {
                details.find('@').and_then(|at| symbol(details[at..].to_owned()))
            }
            "ConstantPool" | "BlockAddress" | "Index" => {
                symbol(format!("<{}>", details.split_whitespace().collect::<Vec<_>>().join(" ")))
            }
            // Many blocks have no name, but each has its own address.
            "BasicBlock" => {
                details.split_whitespace().next().and_then(|name| symbol(format!("%bb.{name}")))
            }
            "ExternalSymbol" => symbol(format!("&{}", details.escape_debug())),
            "VECTOR_SHUFFLE" => {
                let lane = |lane: &str| if lane == "u" { Some(-1) } else { lane.parse().ok() };
                details.split(',').map(lane).collect::<Option<_>>().map(Payload::Shuffle)
            }
            "ADDRSPACECAST" => details.split_once(" -> ").and_then(|(from, to)| {
                Some(Payload::AddressSpaces { from: from.parse().ok()?, to: to.parse().ok()? })
            }),
            "AssertAlign" => details.parse().ok().map(Payload::Alignment),
            "MDNODE_SDNODE" | "SRCVALUE" | "LIFETIME_START" | "LIFETIME_END" => Some(Payload::None),
            _ => {
                (details.starts_with('(') || details.starts_with("Mem:(")).then_some(Payload::None)
            }
        })
    }

    /// `1.500000e+00`, or the bits of another format as `APFloat(15872)`.
    fn float(&mut self, text: &str, ty: Type) -> Option<f64> {
        if let Some(bits) = text.strip_prefix("APFloat(") {
            return Some(floats::of_bits(bits.strip_suffix(')')?.parse().ok()?, ty.name()));
        }
        let values = floats::rounded(text, ty.name() == "f32")?;
        Some(self.choose(format!("the log rounds the `{ty}` constant {text}"), &values))
    }
}
