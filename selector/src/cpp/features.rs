//! The feature bits of a subtarget, as LLVM's `MCSubtargetInfo.cpp` works them out, and as C++ sees them.

use std::collections::BTreeSet;
use std::sync::Arc;

use cpp::run::{Operand, Run, SymbolKind, Value};
use evaluate::{RecordId, World};
use machine::{FeatureId, Processor, Subtargets};

use super::host::Llvm;

pub(crate) const BITSET: &str = "FeatureBitset";

/// The processor of this name, or the one for which it is an alias.
pub(crate) fn processor<'s>(
    world: &World,
    all: &'s Subtargets,
    name: &str,
) -> Option<&'s Processor> {
    let mut aliases = world.derived_in_order("ProcessorAlias");
    let alias = aliases.find(|alias| alias.string("Name") == Some(name));
    let name = alias.and_then(|alias| alias.string("Alias")).unwrap_or(name);
    all.processors().iter().find(|processor| processor.name == name)
}

/// The features of `cpu`, the tuning of `tune_cpu`, and then `list` from left to right. Like `llc`,
/// it passes over names that the target lacks. The records are sorted.
pub(crate) fn enabled(
    world: &World,
    all: &Subtargets,
    [cpu, tune_cpu, list]: [&str; 3],
) -> Vec<RecordId> {
    let add = |set: &mut BTreeSet<FeatureId>, mut pending: Vec<FeatureId>| {
        while let Some(feature) = pending.pop() {
            if set.insert(feature) {
                pending.extend(&all[feature].implies);
            }
        }
    };
    let mut set = BTreeSet::new();
    let [cpu, tune_cpu] = [cpu, tune_cpu].map(|name| processor(world, all, name));
    add(&mut set, cpu.map(|cpu| cpu.features.clone()).unwrap_or_default());
    add(&mut set, tune_cpu.map(|cpu| cpu.tune_features.clone()).unwrap_or_default());
    for entry in list.split(',').map(str::trim) {
        let name = entry.strip_prefix(['+', '-']).unwrap_or(entry);
        let Some(feature) = all.feature_named(name).filter(|_| !name.is_empty()) else { continue };
        if !entry.starts_with('-') {
            add(&mut set, vec![feature]);
            continue;
        }
        let mut removed = vec![feature];
        while let Some(gone) = removed.pop() {
            if set.remove(&gone) {
                removed.extend(set.iter().filter(|&&other| all[other].implies.contains(&gone)));
            }
        }
    }
    let mut records: Vec<_> = set.into_iter().map(|feature| all[feature].record).collect();
    records.sort_unstable();
    records
}

impl Llvm<'_, '_> {
    /// One bit for each `SubtargetFeature`, in the order of their records. A list keeps the bits
    /// on which two paths agree.
    pub(crate) fn bitset(&self, is_set: impl Fn(RecordId) -> Value) -> Value {
        let features = self.host.library.getters(self.host.world).features.iter();
        Value::record(BITSET, [("__Bits", Value::list(features.map(|&feature| is_set(feature))))])
    }

    fn bit_number(&self, feature: &Value) -> Option<usize> {
        let Value::Symbol(symbol) = feature else { return None };
        let record =
            self.host.world.def(&symbol.name).filter(|_| symbol.kind == SymbolKind::Record);
        self.host.library.getters(self.host.world).features.binary_search(&record?.id()).ok()
    }

    /// The features that are surely on.
    pub(crate) fn set_bits(&self, bitset: &Value) -> Vec<RecordId> {
        let features = self.host.library.getters(self.host.world).features.iter().enumerate();
        let is_set = |number| bit(bitset, number).and_then(Value::integer) == Some(1);
        features.filter(|&(number, _)| is_set(number)).map(|(_, &feature)| feature).collect()
    }

    pub(crate) fn bitset_method(
        &mut self,
        receiver: &Operand,
        name: &str,
        arguments: &[Value],
    ) -> Run<Option<Value>> {
        let name = if name == "operator[]" { "test" } else { name };
        let ("test" | "set" | "reset" | "flip", [feature]) = (name, arguments) else {
            return Ok(None);
        };
        let mut bitset = self.load(receiver);
        let found = self.bit_number(feature).and_then(|at| Some((at, bit(&bitset, at)?.clone())));
        let Some((number, old)) = found else {
            let unknown = self.unknown_from([&bitset, feature], || "a feature is not known".into());
            if name != "test" {
                self.store(receiver, unknown.clone())?;
            }
            return Ok(Some(unknown));
        };
        let new = match (name, old.integer()) {
            ("test", _) => return Ok(Some(old)),
            ("flip", Some(old)) => (old == 0).into(),
            ("flip", None) => old,
            _ => (name == "set").into(),
        };
        if let Some(Value::List(bits)) = bitset.part_mut(0) {
            Arc::make_mut(bits).items[number] = new;
        }
        self.store(receiver, bitset.clone())?;
        Ok(Some(bitset))
    }
}

fn bit(bitset: &Value, number: usize) -> Option<&Value> {
    Some(bitset.part(0)?.0.part(number)?.0)
}
