//! Whether aliases and instructions keep the predicates that they need.

use evaluate::{Record, Value, World};
use fixedbitset::FixedBitSet;
use names::locate::{self, Site};
use rustc_hash::FxHashMap;

use super::{Habit, codes, tolerated};
use crate::{Condition, FeatureId, Finding, Processor, Subtargets, Target};

/// Decides whether one condition guarantees others.
pub struct Needs<'a> {
    subtargets: &'a Subtargets,
    universal: Vec<FeatureId>,
    processors: Vec<FixedBitSet>,
    /// The features that no processor has and that the assembler tests both ways. The triple sets them.
    modes: Vec<FeatureId>,
}

impl<'a> Needs<'a> {
    /// For the features and processors of a target.
    pub fn new(world: &World, subtargets: &'a Subtargets) -> Self {
        let features = |it: &Processor| subtargets.implied(it.features.iter().copied());
        let processors: Vec<_> = subtargets.processors().iter().map(features).collect();
        let tests = world.derived_in_order("Predicate");
        let tests = tests.filter_map(|it| Condition::of_assembler(it, subtargets));
        let is_rare = |it: FeatureId| processors.iter().all(|on| !on.contains(it.index()));
        let modes = tests.flat_map(|it| it.features()).filter(|&(it, is_on)| !is_on && is_rare(it));
        let modes = modes.map(|(it, _)| it).collect();
        Self { subtargets, universal: subtargets.universal(), processors, modes }
    }

    /// Whether `given` surely can hold while a feature that `needed` asks for is off.
    pub fn may_lack(&self, given: &Condition, needed: &Condition) -> bool {
        given.may_lack(needed, &self.universal, self.subtargets)
    }

    /// The first of `needed` that may be lacking, unless the processors speak against that.
    pub fn first_lacking<T: Copy>(
        &self,
        given: &Condition,
        needed: &[(T, Condition)],
    ) -> Option<T> {
        let holds = |it: &Condition, on: &FixedBitSet| {
            it.holds(&|it| on.contains(it.index())) == Some(true)
        };
        let asks = |it: &Condition| it.features().iter().any(|it| it.1);
        let fitting = || self.processors.iter().filter(|on| asks(given) && holds(given, on));
        let has_part = needed.iter().any(|(_, it)| asks(it) && !self.may_lack(given, it));
        let is_lacking = |(_, needed): &&(T, Condition)| {
            // What no processor has is a mode or an option, which the other needs then bring.
            let is_switch = || has_part && !self.processors.iter().any(|on| holds(needed, on));
            self.may_lack(given, needed)
                && !needed.features().iter().all(|it| it.1 && self.modes.contains(&it.0))
                && (fitting().next().is_none()
                    || !fitting().all(|on| holds(needed, on)) && !is_switch())
        };
        needed.iter().find(is_lacking).map(|it| it.0)
    }
}

pub(super) fn check(world: &World, target: &Target) -> Vec<Finding> {
    let (subtargets, mut findings) = (target.subtargets(), Vec::new());
    let needs = Needs::new(world, subtargets);
    let list = |record: Record| record.get("Predicates").map(Value::id);

    let mut lacking = FxHashMap::default();
    for alias in world.derived_in_order("InstAlias").filter(|it| !it.is_broken()) {
        let Some(result) = alias.dag("ResultInst").and_then(|it| it.operator().def()) else {
            continue;
        };
        let lacking = *lacking.entry((list(alias), list(result))).or_insert_with(|| {
            let given = Condition::required_by(alias, subtargets);
            let needed = result
                .defs("Predicates")
                .filter_map(|it| Some((it, Condition::of_assembler(it, subtargets)?)));
            needs.first_lacking(&given, &needed.collect::<Vec<_>>())
        });
        findings.extend(lacking.filter(|_| !result.is_broken()).map(|predicate| {
            let message = format!(
                "the assembler takes this alias without `{}`, which `{}` needs",
                predicate.name(),
                result.name()
            );
            let site = Site::field(alias.id(), "ResultInst").operator();
            Finding::new(&codes::MISSING_PREDICATE, site, message)
                .with_note(Site::field(result.id(), "Predicates"), "the instruction's predicates")
        }));
    }

    let (mut lost, mut replacing) = (FxHashMap::default(), Habit::default());
    for record in world.derived_in_order("Requires").filter(|it| !it.is_broken()) {
        let key = (record.record_type().index(), list(record));
        let lost = *lost.entry(key).or_insert_with(|| lost_to_later_parent(record, target, &needs));
        // An enclosing `let` is meant to replace the default of a class.
        let is_own = || {
            let place = locate::locate(world, &Site::field(record.id(), "Predicates"));
            locate::is_in_definition(record, place)
        };
        replacing.note(
            (),
            lost.filter(|_| is_own()).map(|(class, predicate)| {
                let message = format!(
                    "`Requires` replaces the `Predicates` of `{class}`, so this loses `{}`",
                    predicate.name()
                );
                Finding::new(&evaluate::REPLACED_PREDICATES, Site::record(record.id()), message)
            }),
        );
    }
    findings.extend(replacing.exceptions(tolerated(world, target), 200));
    findings
}

/// A class before `Requires`, and a predicate of it that the record's list neither implies nor
/// rules out. The evaluator reports the lists that a class has from its arguments.
fn lost_to_later_parent<'w>(
    record: Record<'w>,
    target: &Target,
    needs: &Needs,
) -> Option<(&'w str, Record<'w>)> {
    let subtargets = target.subtargets();
    let mut lists =
        record.parents().rev().filter_map(|it| Some((it.name(), it.field("Predicates")?)));
    lists.next().filter(|(name, _)| *name == "Requires")?;
    let (class, earlier) = lists.next()?;
    let given = Condition::required_by(record, subtargets);
    let is_lost = |&predicate: &Record| {
        let needed = Condition::of_assembler(predicate, subtargets);
        needed.is_some_and(|it| needs.may_lack(&given, &it))
    };
    let is_known =
        record.defs("Predicates").all(|it| Condition::of_assembler(it, subtargets).is_some());
    let lost = earlier.value.list()?.iter().filter_map(Value::def).find(is_lost)?;
    is_known.then_some((class, lost))
}
