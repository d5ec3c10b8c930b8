//! Subtarget features and processors, and the features that `-mcpu` and `-mattr` turn on.
//!
//! Mirrors `llvm/utils/TableGen/SubtargetEmitter.cpp` and `llvm/lib/MC/MCSubtargetInfo.cpp`.

use std::fmt;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::FeatureId;
use super::ids::index_by;
use evaluate::{Record, RecordId, World, closest_name};

/// A `SubtargetFeature`.
#[derive(Clone, Debug)]
pub struct Feature {
    /// Its record.
    pub record: RecordId,
    /// As spelled in `-mattr`.
    pub name: String,
    /// The member of the C++ subtarget that the feature sets.
    pub field_name: String,
    /// What it sets that member to.
    pub value: String,
    /// `Desc`.
    pub description: String,
    /// The features that it implies directly.
    pub implies: Vec<FeatureId>,
}

/// A CPU, as `-mcpu` names it.
#[derive(Clone, Debug)]
pub struct Processor {
    /// Its record.
    pub record: RecordId,
    /// As spelled in `-mcpu`.
    pub name: String,
    /// As listed, without what they imply.
    pub features: Vec<FeatureId>,
    /// Those that `-mtune` takes from it.
    pub tune_features: Vec<FeatureId>,
}

/// Features of one target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FeatureSet(FixedBitSet);

impl FeatureSet {
    /// Whether it is on.
    pub fn contains(&self, feature: FeatureId) -> bool {
        self.0.contains(feature.index())
    }

    /// Those that are on.
    pub fn iter(&self) -> impl Iterator<Item = FeatureId> {
        self.0.ones().map(FeatureId::from_index)
    }
}

/// What a name was meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// One for `-mcpu`.
    Processor,
    /// One for `-mattr`.
    Feature,
}

/// A name in `-mcpu` or `-mattr` that the target does not define.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    /// What it was meant to be.
    pub kind: NameKind,
    /// As it was given.
    pub name: String,
    /// The nearest that exists.
    pub suggestion: Option<String>,
}

impl UnknownName {
    fn new<'a>(kind: NameKind, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let other_case = known.clone().find(|known| known.eq_ignore_ascii_case(name));
        let longer = known.clone().filter(|known| name.len() > 2 && known.contains(name));
        let suggestion = (other_case.or_else(|| closest_name(name, known)))
            .or_else(|| longer.min_by_key(|known| (known.len(), *known)));
        Self { kind, name: name.to_owned(), suggestion: suggestion.map(str::to_owned) }
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            NameKind::Processor => "processor",
            NameKind::Feature => "feature",
        };
        write!(formatter, "the target has no {kind} `{}`", self.name)?;
        match &self.suggestion {
            Some(suggestion) => write!(formatter, "; did you mean `{suggestion}`?"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for UnknownName {}

/// The features and processors of a target.
#[derive(Debug, Default)]
pub struct Subtargets {
    features: Vec<Feature>,
    /// For each feature, those that imply it directly.
    implied_by: Vec<Vec<FeatureId>>,
    processors: Vec<Processor>,
    by_record: FxHashMap<RecordId, FeatureId>,
    by_name: FxHashMap<String, FeatureId>,
}

index_by!(Subtargets, features: FeatureId => Feature);

impl Subtargets {
    /// Reads every `SubtargetFeature` and `Processor`.
    pub fn read(world: &World) -> Self {
        let records = world.derived("SubtargetFeature");
        let ids = (0..records.len()).map(FeatureId::from_index);
        let by_record: FxHashMap<_, _> =
            records.iter().map(|record| record.id()).zip(ids).collect();
        let listed = |record: Record, field| -> Vec<_> {
            record.defs(field).filter_map(|feature| by_record.get(&feature.id()).copied()).collect()
        };
        let text = |record: Record, field| record.string(field).unwrap_or_default().to_owned();

        let mut this = Self { implied_by: vec![Vec::new(); records.len()], ..Self::default() };
        for &record in &records {
            let id = by_record[&record.id()];
            // `FieldName` was `Attribute` before LLVM 17.
            let field_name = record.string("FieldName").or_else(|| record.string("Attribute"));
            let feature = Feature {
                record: record.id(),
                name: text(record, "Name"),
                field_name: field_name.unwrap_or_default().to_owned(),
                value: text(record, "Value"),
                description: text(record, "Desc"),
                implies: listed(record, "Implies"),
            };
            for implied in &feature.implies {
                this.implied_by[implied.index()].push(id);
            }
            if !feature.name.is_empty() {
                this.by_name.entry(feature.name.to_lowercase()).or_insert(id);
            }
            this.features.push(feature);
        }
        let processor = |record: Record| Processor {
            record: record.id(),
            name: text(record, "Name"),
            features: listed(record, "Features"),
            tune_features: listed(record, "TuneFeatures"),
        };
        this.processors = world.derived_in_order("Processor").map(processor).collect();
        this.processors.sort_by(|left, right| left.name.cmp(&right.name));
        this.by_record = by_record;
        this
    }

    /// All of them.
    pub fn features(&self) -> impl ExactSizeIterator<Item = (FeatureId, &Feature)> + Clone {
        self.features.iter().enumerate().map(|(index, item)| (FeatureId::from_index(index), item))
    }

    /// Sorted by name.
    pub fn processors(&self) -> &[Processor] {
        &self.processors
    }

    /// By its name in `-mcpu`.
    pub fn processor_named(&self, name: &str) -> Result<&Processor, UnknownName> {
        self.processors.iter().find(|processor| processor.name == name).ok_or_else(|| {
            let known = self.processors.iter().map(|processor| processor.name.as_str());
            UnknownName::new(NameKind::Processor, name, known)
        })
    }

    /// `None` if the record is no feature.
    pub fn feature_of(&self, record: RecordId) -> Option<FeatureId> {
        self.by_record.get(&record).copied()
    }

    /// By its name in `-mattr`, where case does not matter.
    pub fn feature_named(&self, name: &str) -> Option<FeatureId> {
        self.by_name.get(&name.to_lowercase()).copied()
    }

    /// The features of `-mcpu=cpu -mattr=attributes`. Either may be empty.
    ///
    /// The processor's features come first, then the attributes from left to right: `+f` adds `f`
    /// with all that it implies, and `-f` removes `f` with all that implies it.
    pub fn enabled(&self, cpu: &str, attributes: &str) -> Result<FeatureSet, UnknownName> {
        let mut set = FixedBitSet::with_capacity(self.features.len());
        match self.processor_named(cpu) {
            Ok(processor) => {
                let own = processor.features.iter().chain(&processor.tune_features);
                set = self.reachable(own.copied(), |id| &self[id].implies);
            }
            // LLVM takes `generic` for no processor where the target does not define it.
            Err(_) if cpu.is_empty() || cpu == "generic" => {}
            Err(unknown) => return Err(unknown),
        }
        for (wanted, name) in signed_names(attributes) {
            let feature = self.feature_named(name).ok_or_else(|| {
                let known = self.features.iter().map(|feature| feature.name.as_str());
                UnknownName::new(NameKind::Feature, name, known)
            })?;
            if wanted {
                set.union_with(&self.reachable([feature], |id| &self[id].implies));
            } else {
                set.difference_with(&self.reachable([feature], |id| &self.implied_by[id.index()]));
            }
        }
        Ok(FeatureSet(set))
    }

    /// The features themselves and all that they imply.
    pub(crate) fn implied(&self, features: impl IntoIterator<Item = FeatureId>) -> FixedBitSet {
        self.reachable(features, |id| &self[id].implies)
    }

    /// The features themselves and all that they imply, nearest first, each with the one that implies it.
    pub fn derivation(&self, features: &[FeatureId]) -> IndexMap<FeatureId, Option<FeatureId>> {
        let mut found: IndexMap<_, _> = features.iter().map(|&feature| (feature, None)).collect();
        for index in 0.. {
            let Some((&feature, _)) = found.get_index(index) else { break };
            self[feature]
                .implies
                .iter()
                .for_each(|&implied| _ = found.entry(implied).or_insert(Some(feature)));
        }
        found
    }

    /// The features that imply this one, however indirectly.
    pub fn implying(&self, feature: FeatureId) -> FeatureSet {
        FeatureSet(self.reachable(self.implied_by[feature.index()].iter().copied(), |id| {
            &self.implied_by[id.index()]
        }))
    }

    /// The features that every processor has, as a base instruction set has one.
    pub fn universal(&self) -> Vec<FeatureId> {
        let sets = self.processors.iter().map(|it| self.implied(it.features.iter().copied()));
        sets.reduce(|all, own| &all & &own)
            .iter()
            .flat_map(FixedBitSet::ones)
            .map(FeatureId::from_index)
            .collect()
    }

    /// Whether `set` has each `+f` of `attributes` and no `-f`, as a hardware mode asks.
    pub fn satisfies(&self, set: &FeatureSet, attributes: &str) -> bool {
        signed_names(attributes).all(|(wanted, name)| {
            self.feature_named(name).is_some_and(|feature| set.contains(feature)) == wanted
        })
    }

    fn reachable<'s>(
        &self,
        start: impl IntoIterator<Item = FeatureId>,
        next: impl Fn(FeatureId) -> &'s Vec<FeatureId>,
    ) -> FixedBitSet {
        let mut seen = FixedBitSet::with_capacity(self.features.len());
        let mut pending: Vec<_> = start.into_iter().collect();
        while let Some(feature) = pending.pop() {
            if !seen.put(feature.index()) {
                pending.extend(next(feature));
            }
        }
        seen
    }
}

/// The entries of `+a,-b,c`. A name without a sign is wanted.
fn signed_names(attributes: &str) -> impl Iterator<Item = (bool, &str)> {
    let entries = attributes.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    entries.map(|entry| (!entry.starts_with('-'), entry.strip_prefix(['+', '-']).unwrap_or(entry)))
}
