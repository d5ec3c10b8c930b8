//! Predicates on instructions, which `PredicateExpander.cpp` turns into C++.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Owner, READERS, Schedules, TABLE_WRITER, codes, describe};
use crate::Finding;
use crate::backends::Backend;
use crate::backends::required::unset_fields;
use evaluate::{Record, World};
use names::locate::Site;

/// The classes that others derive from, and that say nothing themselves.
const ABSTRACT: [&str; 5] = [
    "MCInstPredicate",
    "MCOperandPredicate",
    "CheckOperandBase",
    "CheckPredicateSequence",
    "MCStatement",
];

/// The fields that lead to other predicates and statements.
const PARTS: [&str; 5] = ["Pred", "Predicates", "Cases", "DefaultCase", "CaseStmt"];

const LEAVES: [&str; 14] = [
    "OpIndex",
    "FirstIndex",
    "SecondIndex",
    "FunctionMapper",
    "Reg",
    "ImmVal",
    "NumOps",
    "ValidOpcodes",
    "Opcodes",
    "CodeBlock",
    "FunctionName",
    "MCInstFnName",
    "MachineInstrFnName",
    "TIIPtrName",
];

/// A scheduling predicate in a few words: its name, or else its C++ or the check that it makes.
pub fn predicate_text(predicate: Record) -> String {
    let named = [Some(predicate), predicate.def("Pred")]
        .into_iter()
        .flatten()
        .find(|it| !it.is_anonymous());
    match (named, predicate.string("Predicate")) {
        (Some(named), _) => named.name().into_owned(),
        (None, Some(code)) => code.split_whitespace().collect::<Vec<_>>().join(" "),
        (None, None) => {
            let class = predicate.def("Pred").unwrap_or(predicate).parents().next_back();
            format!("{}<...>", class.map_or("", |class| class.name()))
        }
    }
}

/// The mistakes in some predicates or statements and in their parts.
pub(in crate::backends) fn check_expansion<'w>(
    roots: impl IntoIterator<Item = Record<'w>>,
    backends: &'static [Backend],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending: Vec<_> = roots.into_iter().collect();
    while let Some(record) = pending.pop() {
        if record.is_broken() || !seen.insert(record.id()) {
            continue;
        }
        findings.extend(unset_fields(record, &PARTS, backends));
        findings.extend(unset_fields(record, &LEAVES, backends));
        let parts =
            PARTS.into_iter().flat_map(|it| record.def(it).into_iter().chain(record.defs(it)));
        let parts: Vec<_> = parts.collect();
        let mistake = |site, message: &str| {
            Finding::new(&codes::BAD_PREDICATE, site, message).rejected_by(backends)
        };
        if parts.contains(&record) {
            findings.push(mistake(Site::record(record.id()), "this predicate contains itself"));
        } else if record.classes().iter().all(|class| ABSTRACT.contains(&class.name())) {
            let message = "this is no kind of predicate or statement that LLVM can turn into C++";
            findings.push(mistake(Site::record(record.id()), message));
        }
        for field in ["Predicates", "ValidOpcodes"] {
            if record.get(field).and_then(|it| it.list()).is_some_and(|list| list.is_empty()) {
                let finding =
                    mistake(Site::field(record.id(), field), "this list must not be empty");
                findings.push(finding.softened("only the generated C++ fails to compile"));
            }
        }
        pending.extend(parts);
    }
    findings
}

impl Schedules {
    pub(super) fn check_predicates(&self, world: &World) -> Vec<Finding> {
        let mut findings = repeated_names(world, "TIIPredicate", "FunctionName");
        findings.extend(repeated_names(world, "STIPredicateDecl", "Name"));
        let bodies = world.derived_in_order("TIIPredicate").filter_map(|it| it.def("Body"));
        findings.extend(check_expansion(bodies, &[Backend::InstrInfo]));
        findings.extend(self.check_equivalences(world));

        let cases = self.cases.values().flatten();
        let used: FxHashSet<_> = cases.flat_map(|case| &case.predicates).map(|it| it.1).collect();
        let mut roots = Vec::new();
        for record in
            world.derived_in_order("SchedPredicateBase").filter(|it| used.contains(&it.id()))
        {
            findings.extend(unset_fields(record, &["Pred", "Predicate"], TABLE_WRITER));
            roots.extend(record.def("Pred"));
        }
        for record in world.derived_in_order("PredicateProlog") {
            findings.extend(unset_fields(record, &["Code"], TABLE_WRITER));
        }
        for function in world.derived_in_order("STIPredicate") {
            roots.extend(function.defs("Classes").filter_map(|class| class.def("Predicate")));
            roots.extend(function.def("Declaration").and_then(|it| it.def("DefaultReturnValue")));
        }
        findings.extend(check_expansion(roots, TABLE_WRITER));
        findings
    }

    fn check_equivalences(&self, world: &World) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mistake = |site, message: String| {
            Finding::new(&codes::BAD_PREDICATE, site, message).rejected_by(READERS)
        };
        for class in world.derived_in_order("InstructionEquivalenceClass") {
            findings.extend(unset_fields(class, &["Opcodes"], READERS));
            if class.get("Opcodes").and_then(|it| it.list()).is_some_and(|list| list.is_empty()) {
                let message = "this class needs at least one instruction".to_owned();
                findings.push(mistake(Site::field(class.id(), "Opcodes"), message));
            }
        }
        let mut firsts = FxHashMap::<_, Site>::default();
        for function in world.derived_in_order("STIPredicate") {
            findings.extend(unset_fields(function, &["Declaration", "Classes"], READERS));
            let (Some(declaration), Owner::Model(model)) =
                (function.def("Declaration"), self.owner(function))
            else {
                continue;
            };
            for class in function.defs("Classes") {
                findings.extend(unset_fields(class, &["Predicate", "OperandIndices"], READERS));
                if let Some(index) = class
                    .list("OperandIndices")
                    .iter()
                    .position(|it| it.int().is_some_and(|it| it < 0))
                {
                    let site = Site::field(class.id(), "OperandIndices").child(index);
                    findings.push(mistake(site, "operands are numbered from 0".to_owned()));
                }
                for (index, opcode) in class.defs("Opcodes").enumerate() {
                    let site = Site::field(class.id(), "Opcodes").child(index);
                    let key = (declaration.id(), model, opcode.id());
                    if let Some(first) = firsts.insert(key, site.clone()) {
                        let message = format!(
                            "{} is already in a class of `{}` for {}",
                            describe(world, opcode.id()),
                            declaration.string("Name").unwrap_or_default(),
                            self.model_name(world, model)
                        );
                        findings.push(
                            mistake(site, message).with_note(first, "it is also listed here"),
                        );
                    }
                }
            }
        }
        findings
    }
}

fn repeated_names(world: &World, class: &str, field: &'static str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut firsts = FxHashMap::default();
    for record in world.derived_in_order(class) {
        findings.extend(unset_fields(record, &[field, "Body"], READERS));
        let Some(name) = record.string(field) else { continue };
        let first = *firsts.entry(name).or_insert(record.id());
        if first != record.id() {
            let message = format!("there is already a `{class}` named `{name}`");
            let finding =
                Finding::new(&codes::BAD_PREDICATE, Site::field(record.id(), field), message)
                    .with_note(Site::field(first, field), "the first is here");
            findings.push(finding.rejected_by(READERS));
        }
    }
    findings
}
