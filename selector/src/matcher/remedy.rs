//! Finds the features that would turn a pattern on.
//!
//! A `Predicate` is C++, so the search is by experiment: change a feature, and run it again. Only
//! the features are tried that it mentions, or that the getters which it calls do.

use std::collections::BTreeSet;
use std::sync::Arc;

use evaluate::{RecordId, Value};
use machine::FeatureId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::Stage;
use super::run::Run;
use super::{Selector, Subtarget};
use crate::context::lock;
use crate::cpp::Answer;
use crate::dag::Type;
pub(super) use crate::subtarget::Effort;
use crate::subtarget::Requirement;
use patterns::PatternId;

/// How many getters may lie between a predicate and a feature.
const GETTER_DEPTH: usize = 4;

/// For how many different lists of requirements features are sought at one node. Each search makes
/// subtargets, whose cost grows with the number of features.
const MOST_SEARCHES: usize = 100;

/// The requirements for which features were sought at one node.
#[derive(Default)]
pub(super) struct Searches(FxHashSet<Vec<Requirement>>);

impl Searches {
    /// Whether features may be sought for this pattern too.
    pub(super) fn allow(&mut self, selector: Selector<'_>, pattern: PatternId) -> bool {
        let requirements = &selector.program(pattern).requirements;
        self.0.contains(requirements)
            || self.0.len() < MOST_SEARCHES && self.0.insert(requirements.clone())
    }
}

/// A pattern that would match with other features.
#[derive(Clone, Debug)]
pub struct Remedy {
    /// The pattern that would then match.
    pub pattern: PatternId,
    /// What to append to `-mattr`.
    pub features: String,
}

/// By LLVM's habit, such features are called `64bit` or `thumb-mode`.
fn is_architectural(name: &str) -> bool {
    let is_width = |digits: &str| digits.parse::<u32>().is_ok();
    name.ends_with("-mode") || name.strip_suffix("bit").is_some_and(is_width)
}

impl Selector<'_> {
    /// Those of `patterns` that fail only for the subtarget, each change of features once.
    pub(super) fn remedies(
        self,
        run: &mut Run<'_>,
        illegal_type: Option<Type>,
        patterns: &[PatternId],
    ) -> Vec<Remedy> {
        // Integers that are wider than a pointer come with another architecture.
        let widest = run.subtarget.pointer_type().and_then(Type::bits).unwrap_or(64);
        let is_too_wide = |ty: Type| self.may_be_pointer(ty) && ty.bits() > Some(widest);
        if illegal_type.is_some_and(is_too_wide) {
            return Vec::new();
        }
        let (mut found, mut searches) = (Vec::new(), Searches::default());
        for &pattern in patterns {
            let stage = run
                .try_pattern(pattern)
                .failure
                .map(|failure| self.program(pattern).steps[failure.step].check.stage());
            if stage == Some(Stage::Subtarget)
                && searches.allow(self, pattern)
                && let Ok((features, changed)) = self.enable(run.subtarget, pattern, Effort::All)
                && let trial =
                    (Run { selector: self, subtarget: &changed, dag: run.dag, root: run.root })
                        .try_pattern(pattern)
                && trial.failure.is_none()
            {
                let is_unlikely = trial.doubts.iter().any(|doubt| !doubt.is_likely);
                let rating =
                    (is_unlikely, features.matches(',').count(), distance(run.subtarget, &changed));
                found.push((rating, Remedy { pattern, features }));
            }
        }
        found.sort_by_key(|(rating, _)| *rating);
        let mut seen = FxHashSet::default();
        found
            .into_iter()
            .map(|(_, remedy)| remedy)
            .filter(|remedy| seen.insert(remedy.features.clone()))
            .collect()
    }

    /// What to append to `-mattr` so that no requirement of the pattern fails. Empty if none does.
    pub(super) fn features_for(self, subtarget: &Subtarget, pattern: PatternId) -> Option<String> {
        self.enable(subtarget, pattern, Effort::All).ok().map(|(features, _)| features)
    }

    /// The change of features and its outcome; or else the requirement that no feature meets.
    pub(super) fn enable(
        self,
        subtarget: &Subtarget,
        pattern: PatternId,
        effort: Effort,
    ) -> Result<(String, Arc<Subtarget>), Option<Requirement>> {
        let requirements = &self.program(pattern).requirements;
        let mut changes: Vec<String> = Vec::new();
        let mut current = self.subtarget(subtarget.settings()).map_err(|_| None)?;
        while let Some(unmet) = self.first_unmet(&current, requirements) {
            // One change can undo another, so there is a limit.
            let change = self
                .change_for(&current, unmet, effort)
                .filter(|_| changes.len() <= 2 * requirements.len())
                .ok_or(unmet)?;
            current = self.changed(&current, &change).ok_or(unmet)?;
            changes.push(change);
        }
        Ok((changes.join(","), current))
    }

    fn changed(self, subtarget: &Subtarget, change: &str) -> Option<Arc<Subtarget>> {
        self.subtarget(&subtarget.settings().with_features(change)).ok()
    }

    fn change_for(
        self,
        subtarget: &Subtarget,
        requirement: Requirement,
        effort: Effort,
    ) -> Option<String> {
        let key = (requirement, effort);
        if let Some(known) = lock(&subtarget.remedies).get(&key) {
            return known.clone();
        }
        let features = self.target.subtargets();
        let toggle = |feature: FeatureId| {
            format!(
                "{}{}",
                if subtarget.has_feature(features[feature].record) { '-' } else { '+' },
                features[feature].name
            )
        };
        // Where neither a triple nor a feature has chosen an architecture, one may still be added.
        let has_architecture = subtarget.pointer_type().is_some()
            || features.features().any(|(_, feature)| {
                feature.name.ends_with("-mode") && subtarget.has_feature(feature.record)
            });
        let is_allowed = |&feature: &FeatureId| {
            effort == Effort::AnyArchitecture && subtarget.pointer_type().is_none()
                || !is_architectural(&features[feature].name)
                || !has_architecture && !subtarget.has_feature(features[feature].record)
        };
        let toggles = |depth| -> Vec<String> {
            let mentioned = self.mentioned(requirement.record(), depth).into_iter();
            mentioned.filter(is_allowed).map(toggle).collect()
        };
        let best = |changes: Vec<String>| {
            let rated = changes.into_iter().filter_map(|change| {
                let changed = self.changed(subtarget, &change)?;
                let is_doubtful = match self.meets(&changed, requirement) {
                    Answer::Yes(_) => false,
                    Answer::Unknown(_) => true,
                    Answer::No(_) => return None,
                };
                Some(((is_doubtful, distance(subtarget, &changed)), change))
            });
            rated.min_by_key(|(rating, _)| *rating).map(|(_, change)| change)
        };
        let mentioned = toggles(0);
        let pairs = || {
            let after = |index: usize| mentioned.iter().take(8).skip(index + 1);
            mentioned
                .iter()
                .enumerate()
                .flat_map(|(index, first)| {
                    after(index).map(move |second| format!("{first},{second}"))
                })
                .collect()
        };
        let additions = || {
            vec![
                mentioned
                    .iter()
                    .filter(|change| change.starts_with('+'))
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(","),
            ]
        };
        let all = || if effort == Effort::Mentioned { Vec::new() } else { toggles(GETTER_DEPTH) };
        let change = best(mentioned.clone())
            .or_else(|| best(pairs()))
            .or_else(|| best(additions()))
            .or_else(|| best(all()));
        lock(&subtarget.remedies).insert(key, change.clone());
        change
    }

    /// Whether a `Predicate` asks for an architecture.
    pub(super) fn asks_for_architecture(self, predicate: RecordId) -> bool {
        let mut mentioned = self.mentioned(predicate, GETTER_DEPTH).into_iter();
        mentioned.any(|feature| is_architectural(&self.target.subtargets()[feature].name))
    }

    /// The features by each name that C++ may have for them, in lower case.
    fn feature_names(self) -> FxHashMap<String, Vec<FeatureId>> {
        let mut names = FxHashMap::<_, Vec<_>>::default();
        for (id, feature) in self.target.subtargets().features() {
            for name in [&*self.name_of(feature.record), &feature.field_name, &feature.value] {
                if name.len() > 2 && !["true", "false"].contains(&name) {
                    names.entry(name.to_lowercase()).or_default().push(id);
                }
            }
        }
        names
    }

    /// The features that a `Predicate` or `HwMode` names, as records or within its C++, whose calls
    /// are followed to this depth.
    fn mentioned(self, record: RecordId, depth: usize) -> Vec<FeatureId> {
        let record = self.world.record(record);
        let all = self.target.subtargets();
        let mut found = Vec::new();
        let mut code = String::new();
        for part in record.defs("Predicates").chain([record]) {
            code += part.string("CondString").unwrap_or_default();
            let mut pending: Vec<Value<'_>> = part.get("AssemblerCondDag").into_iter().collect();
            while let Some(value) = pending.pop() {
                found.extend(value.def().and_then(|feature| all.feature_of(feature.id())));
                pending.extend(
                    value
                        .dag()
                        .into_iter()
                        .flat_map(|dag| dag.arguments().rev())
                        .map(|argument| argument.value),
                );
            }
        }
        let listed = record.string("Features").unwrap_or_default().split(',');
        found.extend(
            listed.filter_map(|name| all.feature_named(name.trim().trim_start_matches(['+', '-']))),
        );
        let code = self.cache.library.with_getters(code, depth).to_lowercase();
        let names = self.cache.feature_names.get_or_init(|| self.feature_names());
        let words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        // A getter puts `has` or `is` before the name.
        let endings = words.flat_map(|word| (0..word.len()).map(move |start| &word[start..]));
        let named: BTreeSet<_> = endings.filter_map(|ending| names.get(ending)).flatten().collect();
        found.extend(named);
        found.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

/// How many features differ.
fn distance(one: &Subtarget, other: &Subtarget) -> usize {
    let missing = |from: &Subtarget, to: &Subtarget| {
        from.interpreter().features().iter().filter(|&&feature| !to.has_feature(feature)).count()
    };
    missing(one, other) + missing(other, one)
}
