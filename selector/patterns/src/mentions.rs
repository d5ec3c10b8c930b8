//! What an editor asks about the patterns of a record.

use std::collections::BTreeMap;

use evaluate::{RecordId, World};
use fixedbitset::FixedBitSet;
use names::locate::Site;

use super::compiled::{Compiled, StoredNode};
use super::compiler::Context;
use super::infer::{describe_types_briefly, describe_types_quoting};
use super::unit::{Anchor, UnitKind};
use super::{NodeKind, PatternSet};

/// The inferred types of a value that is written in a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedSite {
    /// Where it is written.
    pub site: Site,
    /// `$name`, or the operator or leaf.
    pub label: String,
    /// For each result, plain text such as "i32" or "i32 (i64 in Wide)".
    pub types: Vec<String>,
    /// The same without the names of modes: "i32/i64".
    pub brief: String,
    /// Whether the source already says the type, with a cast or as in `i32:$x`.
    pub written: bool,
}

impl PatternSet {
    /// The types of the values in the patterns of `record`, in the order in which they are written.
    pub fn node_types(&self, world: &World, record: RecordId) -> Vec<TypedSite> {
        let units = self.ranking.listed.iter().zip(&*self.ranking.units);
        let units = units.filter(|(listed, _)| **listed == record);
        units.flat_map(|(_, compiled)| self.typed_sites(world, compiled)).collect()
    }

    fn typed_sites(&self, world: &World, compiled: &Compiled) -> Vec<TypedSite> {
        // The first node at an anchor is the root of what is written there. The result of an
        // instruction's own pattern is not written anywhere.
        let mut nodes: BTreeMap<Anchor, &StoredNode> = BTreeMap::new();
        let sources = compiled
            .forms
            .iter()
            .filter(|form| !form.is_variant)
            .flat_map(|form| compiled.source(form));
        for node in sources
            .chain(compiled.result().iter().filter(|_| compiled.unit.kind != UnitKind::Instruction))
        {
            nodes.entry(node.anchor).or_insert(node);
        }

        let context = Context { world, symbols: &compiled.symbols };
        let mut typed = Vec::new();
        let mut follows_cast = false;
        for (anchor, (site, value)) in (0..=u16::MAX).map(Anchor).zip(compiled.unit.values(world)) {
            let head = value.dag().map_or(value, |dag| dag.operator());
            let is_cast =
                value.dag().is_some() && head.def().is_none_or(|head| head.is_a("ValueType"));
            let is_cast_operand = std::mem::replace(&mut follows_cast, is_cast);
            let Some(node) = nodes.get(&anchor) else { continue };
            let types = node.types.of(&compiled.columns);
            if types.is_empty() {
                continue;
            }
            let brief: Vec<_> =
                types.iter().map(|&it| describe_types_briefly(context, it)).collect();
            let stands_for_itself = match node.kind {
                NodeKind::ValueType(_) | NodeKind::CondCode(_) | NodeKind::SubRegIndex(_) => true,
                kind => matches!(kind, NodeKind::RegisterClass(_)) && compiled.name(node).is_none(),
            };
            typed.push(TypedSite {
                site,
                label: compiled
                    .name(node)
                    .map_or_else(|| head.to_string(), |name| format!("${}", world.text(name))),
                types: types.iter().map(|&it| describe_types_quoting(context, it, "")).collect(),
                brief: brief.join(", "),
                written: is_cast_operand || stands_for_itself,
            });
        }
        typed
    }

    /// The instructions and `Pat`s whose patterns mention `record`, directly or through fragments.
    /// An instruction's own pattern counts as mentioning it.
    pub fn users(&self, record: RecordId) -> Vec<RecordId> {
        self.users_of_any(&[record])
    }

    /// Those that mention any of `records`.
    pub fn users_of_any(&self, records: &[RecordId]) -> Vec<RecordId> {
        let mut marked = FixedBitSet::new();
        records.iter().for_each(|record| marked.grow_and_insert(record.index()));
        self.definitions.mark_users(&mut marked);
        let mut users: Vec<_> = (self.ranking.units.iter())
            .filter(|compiled| compiled.unit.kind != UnitKind::Defaults)
            .filter(|compiled| compiled.mentions.iter().any(|it| marked.contains(it.index())))
            .map(|compiled| compiled.unit.record)
            .collect();
        users.dedup();
        users
    }
}
