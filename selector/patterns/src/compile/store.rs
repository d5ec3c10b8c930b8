//! Packs the finished trees of a draft into a [`Compiled`], with the figures that rank them.

use std::hash::{Hash, Hasher};

use evaluate::{Name, Record, Value};
use machine::ValueTypeId;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::{Source, Trees};
use crate::compiled::{Compiled, Form, Root, Span, StoredNode};
use crate::compiler::{Compiler, Outcome};
use crate::draft::DraftId;
use crate::kind::Mark;
use crate::symbols::Operator;
use crate::types::{Kind, Types, modes_in};
use crate::{NodeKind, Properties, flags, limits};

#[derive(Default)]
struct Packer {
    nodes: Vec<StoredNode>,
    names: SmallVec<[Name; 16]>,
    marks: SmallVec<[Mark; 8]>,
    columns: SmallVec<[Types; 8]>,
}

impl Compiler<'_, '_> {
    pub(super) fn store(mut self, trees: Outcome<Trees>) -> Compiled {
        let compiled = trees.and_then(|trees| self.pack(&trees));
        let mut compiled = compiled.unwrap_or_else(|_| Compiled {
            has_failed: true,
            ..Compiled::empty(self.unit, self.context.symbols)
        });
        compiled.mentions = self.take_mentions();
        compiled.problems = self.problems.into();
        compiled
    }

    fn pack(&mut self, trees: &Trees) -> Outcome<Compiled> {
        let roots =
            || trees.results.iter().copied().chain(trees.sources.iter().map(|source| source.root));
        let mut packer = Packer::default();
        packer.nodes.reserve_exact(
            roots().map(|root| self.draft[root].size as usize).sum::<usize>().min(limits::DRAFT),
        );
        for &result in &trees.results {
            self.pack_tree(result, &mut packer)?;
        }
        let result_len = packer.nodes.len();
        let mut forms = SmallVec::<[Form; 1]>::with_capacity(trees.sources.len());
        for source in &trees.sources {
            let start = packer.nodes.len();
            self.pack_tree(source.root, &mut packer)?;
            forms.push(self.form(source, trees.results[0], start, &packer));
        }

        let rows = forms.iter().fold(1, |rows, form| rows | form.modes);
        let rows =
            trees.results.iter().fold(rows, |rows, &result| rows | self.mentioned_modes(result));
        let mut types = Vec::with_capacity(rows.count_ones() as usize * packer.columns.len());
        for mode in modes_in(rows) {
            // No pattern is made for a mode in which a type is missing, so any filler will do.
            let in_mode = |&column| {
                self.cache.get(column).get(mode).iter().next().unwrap_or(ValueTypeId::from_index(0))
            };
            types.extend(packer.columns.iter().map(in_mode));
        }
        let instructions = packer.nodes[..result_len].iter().filter_map(|node| match node.kind {
            NodeKind::Instruction(record) => self.context.symbols.signature(record),
            _ => None,
        });
        let record = self.record();
        Ok(Compiled {
            has_settled_flags: flags::are_settled(
                self.context.symbols,
                &packer.nodes[..result_len],
                &forms,
            ),
            cost: instructions.clone().map(|signature| signature.cost).sum(),
            // LLVM adds these as unsigned numbers of 32 bits.
            code_size: instructions
                .fold(0, |size: u32, signature| size.wrapping_add(signature.code_size as u32)),
            added_complexity: record.int("AddedComplexity").unwrap_or(0) as i32,
            predicate_list: record.get("Predicates").map(Value::id),
            predicates: record.defs("Predicates").map(Record::id).collect(),
            implicit_results: trees.implicit_results[..].into(),
            nodes: packer.nodes.into(),
            result_len: result_len as u32,
            names: packer.names[..].into(),
            marks: packer.marks[..].into(),
            columns: packer.columns[..].into(),
            rows,
            types: types.into(),
            forms,
            ..Compiled::empty(self.unit, self.context.symbols)
        })
    }

    fn pack_tree(&mut self, id: DraftId, packer: &mut Packer) -> Outcome {
        let node = self.draft[id];
        let Some(kind) = node.kind() else { return Err(self.abandon()) };
        let types: SmallVec<[_; 2]> =
            self.draft.types(id).map(|types| self.cache.reduced(types)).collect();
        let spans = (|| {
            let name = Span::find_or_append(&mut packer.names, node.name.as_slice())?;
            let marks = Span::find_or_append(&mut packer.marks, self.draft.marks(id))?;
            Some((name, marks, Span::find_or_append(&mut packer.columns, &types)?))
        })();
        let (Some((name, marks, types)), ..limits::DRAFT) = (spans, packer.nodes.len()) else {
            return Err(self.too_large("expands to too many alternatives and variants"));
        };
        let position = packer.nodes.len();
        packer.nodes.push(StoredNode { kind, size: 0, anchor: node.anchor, name, marks, types });
        for child in self.draft.child_list(id) {
            self.pack_tree(child, packer)?;
        }
        packer.nodes[position].size = (packer.nodes.len() - position) as u16;
        Ok(())
    }

    fn form(&mut self, source: &Source, result: DraftId, start: usize, packer: &Packer) -> Form {
        let nodes = &packer.nodes[start..];
        let symbols = self.context.symbols;
        let mut hasher = FxHasher::default();
        let mut effects = Properties::default();
        for node in nodes {
            (node.kind, node.size, node.types.of(&packer.columns)).hash(&mut hasher);
            node.marks
                .of(&packer.marks)
                .iter()
                .filter(|mark| mark.is_significant())
                .for_each(|mark| mark.hash(&mut hasher));
            effects = effects.union(
                match (node.kind, node.kind.record().and_then(|record| symbols.operator(record))) {
                    (_, Some(Operator::Node(info))) => info.properties,
                    (_, Some(Operator::Intrinsic(info))) => info.effects,
                    (NodeKind::Complex(_), Some(Operator::Complex(info))) => info.properties,
                    _ => Properties::default(),
                },
            );
        }
        let added = self.record().int("AddedComplexity").unwrap_or(0);
        let viable_modes = self.viable_modes(source.root, result);
        let value = self.draft.types(source.root).next().unwrap_or_default();
        let [vector_modes, float_modes] = [Kind::Vector, Kind::Float].map(|kind| {
            let (value, of_kind) = (self.cache.get(value), symbols.types.universe.of_kind(kind));
            modes_in(viable_modes)
                .filter(|&mode| value.get(mode).overlaps(of_kind))
                .map(|mode| 1 << mode.index())
                .sum()
        });
        Form {
            start: start as u32,
            is_variant: source.is_variant,
            modes: self.mentioned_modes(source.root) | self.mentioned_modes(result),
            viable_modes,
            vector_modes,
            float_modes,
            complexity: self.complexity(source.root).wrapping_add(added) as i32,
            root: match nodes[0].kind {
                NodeKind::Operator(record) if let Some(info) = symbols.node(record) => {
                    Root::Opcode(info.opcode_key)
                }
                other => Root::Other(other.record()),
            },
            effects,
            hash: hasher.finish(),
        }
    }

    /// A bit for each mode that a type of the tree has an entry for.
    fn mentioned_modes(&mut self, root: DraftId) -> u64 {
        let types = self.draft.walk(root).flat_map(|node| self.draft.types(node));
        types.fold(0, |modes, types| {
            modes | if types.depends_on_mode() { self.cache.get(types).modes() } else { 1 }
        })
    }

    /// Of the modes that a pattern mentions, those in which each of its nodes has a type.
    pub(super) fn viable_modes(&mut self, source: DraftId, result: DraftId) -> u64 {
        let mut modes = (self.mentioned_modes(source) | self.mentioned_modes(result)).max(1);
        if modes > 1 {
            let nodes = self.draft.walk(source).chain(self.draft.walk(result));
            for types in nodes
                .flat_map(|node| self.draft.types(node))
                .filter(|types| types.depends_on_mode())
            {
                let types = self.cache.get(types);
                modes = modes_in(modes)
                    .filter(|&mode| !types.get(mode).is_empty())
                    .map(|mode| 1 << mode.index())
                    .sum();
            }
        }
        modes
    }

    /// How much of the DAG a tree covers, by LLVM's measure.
    fn complexity(&mut self, id: DraftId) -> i64 {
        const NODE: i64 = 3;
        const LITERAL: i64 = 2;
        let own = match self.draft[id].kind() {
            Some(NodeKind::Complex(record) | NodeKind::ComplexOperator(record)) => {
                return NODE.wrapping_add(
                    self.context.symbols.complex(record).map_or(0, |info| info.complexity),
                );
            }
            Some(NodeKind::Integer(_)) => NODE + LITERAL,
            // The number of the intrinsic is a literal operand.
            Some(NodeKind::Intrinsic(_)) => NODE + NODE + LITERAL,
            _ => NODE,
        };
        let other = self.context.symbols.value_types.named("Other");
        let mut total = own + i64::from(self.draft.has_predicate(id));
        for child in self.draft.child_list(id) {
            total = total.wrapping_add(match self.draft[child].kind() {
                Some(NodeKind::Integer(_)) => NODE + LITERAL,
                Some(NodeKind::Complex(_)) => self.complexity(child),
                Some(NodeKind::AllOnes(_) | NodeKind::AllZeros(_)) => NODE + 1,
                Some(kind) if kind.is_leaf() => self.draft.has_predicate(child).into(),
                _ => {
                    let types = self.draft.types(child).next().unwrap_or_default();
                    let is_value =
                        other.is_none_or(|other| !self.cache.get(types).all().contains(other));
                    if is_value { self.complexity(child) } else { 0 }
                }
            });
        }
        total
    }
}
