//! Whether a pattern guarantees what its instructions need, and a predicate what it says.

use evaluate::{Record, RecordId};
use machine::lints::{MISSING_PREDICATE, Needs, PREDICATE_MISMATCH, is_young};
use machine::{Condition, Finding, ModeId, ValueTypeId};
use names::locate::Site;
use patterns::{ModeCondition, Node, NodeKind, Pattern};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;

/// What the C++ of each `Predicate` asks of the features.
pub(super) struct Conditions<'a> {
    subject: Subject<'a>,
    by_predicate: FxHashMap<RecordId, Condition>,
    needs: Needs<'a>,
}

impl<'a> Conditions<'a> {
    pub(super) fn new(subject: Subject<'a>) -> Self {
        let subtargets = subject.target.subtargets();
        let getter = |name: &str| subject.library.returned_by(name);
        let read = |it: Record| (it.id(), Condition::of_code(it, subtargets, &getter));
        let by_predicate = subject.world.derived_in_order("Predicate").map(read).collect();
        Self { subject, by_predicate, needs: Needs::new(subject.world, subtargets) }
    }

    pub(super) fn of(&self, predicate: RecordId) -> &Condition {
        self.by_predicate.get(&predicate).unwrap_or(&Condition::Opaque)
    }

    /// What turns a mode on.
    pub(super) fn of_mode(&self, mode: ModeId) -> Condition {
        let (mode, subtargets) =
            (&self.subject.target.modes()[mode], self.subject.target.subtargets());
        let wanted = mode
            .features
            .split(',')
            .filter_map(|it| subtargets.feature_named(it.trim().strip_prefix('+')?));
        let predicates = mode.predicates.iter().map(|&it| self.of(it).clone());
        Condition::All(wanted.map(Condition::Feature).chain(predicates).collect())
    }

    fn given(&self, predicates: &[RecordId], mode: ModeId) -> Condition {
        let predicates = predicates.iter().map(|&it| self.of(it).clone());
        Condition::All(predicates.chain([self.of_mode(mode)]).collect())
    }
}

fn mode_of(pattern: Pattern) -> ModeId {
    match pattern.mode() {
        ModeCondition::In(mode) => mode,
        _ => ModeId::DEFAULT,
    }
}

/// Whether LLVM's own lowering can make this tree. A target makes its nodes only where it may.
pub(super) fn is_generic(source: Node) -> bool {
    source.descendants().all(|it| it.opcode().is_none_or(|opcode| opcode.starts_with("ISD::")))
}

/// What a target's lowering can make illegal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part<'a> {
    Type(ValueTypeId),
    /// With the type of its first operand.
    Operation(&'a str, Option<ValueTypeId>),
}

fn operation<'a>(source: Node<'a>) -> Option<Part<'a>> {
    let opcode = source.opcode().filter(|it| !it.contains("INTRINSIC"))?;
    Some(Part::Operation(opcode, source.child(0).and_then(|it| it.types().first().copied())))
}

pub(super) fn check(subject: Subject) -> Vec<Finding> {
    let conditions = Conditions::new(subject);
    let mut findings = mismatches(&conditions);
    let (mut lacking, field) = (FxHashMap::default(), subject.world.name("Predicates"));
    let mut suspects = Vec::new();
    // The predicates of the patterns that are in order.
    let mut sound = FxHashMap::<Part, FxHashSet<&[RecordId]>>::default();
    for pattern in subject.patterns.written() {
        let (predicates, mode) = (pattern.predicates(), mode_of(pattern));
        let mut has_needs = !predicates.is_empty();
        let mut has_instruction = false;
        let suspect = pattern.result().descendants().find_map(|node| {
            let NodeKind::Instruction(record) = node.kind() else { return None };
            let instruction = subject.world.record(record);
            has_needs |= !instruction.list(field).is_empty();
            has_instruction |= record == pattern.record();
            let key = (predicates, mode, instruction.get(field)?.id());
            let lacking = *lacking.entry(key).or_insert_with(|| {
                let given = conditions.given(predicates, mode);
                // The others choose between instructions, and do not say what the machine has.
                let needed =
                    instruction.defs(field).filter(|it| it.dag("AssemblerCondDag").is_some());
                let needed: Vec<_> =
                    needed.map(|it| (it, conditions.of(it.id()).clone())).collect();
                conditions.needs.first_lacking(&given, &needed)
            });
            Some((pattern, node, instruction, lacking?))
        });
        match suspect {
            Some(suspect) => suspects.push(suspect),
            None if has_needs || has_instruction => {
                let ty = pattern.source().types().first().copied().map(Part::Type);
                for part in ty.into_iter().chain(operation(pattern.source())) {
                    sound.entry(part).or_default().insert(predicates);
                }
            }
            None => {}
        }
    }
    let (mut is_legal, is_young) = (FxHashMap::default(), is_young(subject.world, subject.target));
    for (pattern, node, instruction, predicate) in suspects {
        let (predicates, mode) = (pattern.predicates(), mode_of(pattern));
        // A part that no pattern selects under these predicates is taken to be illegal.
        let is_legal = |part| {
            *is_legal.entry((part, predicates, mode)).or_insert_with(|| {
                let given = conditions.given(predicates, mode);
                let is_met = |list: &&[RecordId]| {
                    let needed = conditions.given(list, mode);
                    needed.is_transparent() && !conditions.needs.may_lack(&given, &needed)
                };
                sound.get(&part).map_or(is_young, |lists| lists.iter().any(is_met))
            })
        };
        let source = pattern.source();
        let types = source.descendants().flat_map(Node::types).copied().map(Part::Type);
        if is_generic(source) && types.chain(operation(source)).all(is_legal) {
            let message = format!(
                "this pattern selects `{}` without `{}`, which that instruction needs",
                instruction.name(),
                predicate.name()
            );
            let finding =
                Finding::new(&MISSING_PREDICATE, node.site(subject.world).operator(), message);
            let site = Site::field(instruction.id(), "Predicates");
            findings.push(finding.with_note(site, "the instruction's predicates"));
        }
    }
    findings
}

fn mismatches(conditions: &Conditions) -> Vec<Finding> {
    let subtargets = conditions.subject.target.subtargets();
    let mismatch = |predicate: Record| {
        let (code, assembler) =
            (conditions.of(predicate.id()), Condition::of_assembler(predicate, subtargets)?);
        let is_at_odds = !code.features().is_empty()
            && conditions.needs.may_lack(code, &assembler)
            // An assembler may ask for more, to choose between encodings.
            && conditions.needs.may_lack(&assembler, code);
        (is_at_odds && !predicate.is_broken()).then(|| {
            let message = format!(
                "the C++ of `{}` asks for {}, but the assembler asks for {}",
                predicate.name(),
                code.describe(subtargets),
                assembler.describe(subtargets)
            );
            Finding::new(&PREDICATE_MISMATCH, Site::record(predicate.id()), message)
        })
    };
    conditions.subject.world.derived_in_order("Predicate").filter_map(mismatch).collect()
}
