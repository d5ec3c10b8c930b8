//! Records that repeat or contradict others of their kind.

use evaluate::{Record, Value, World};
use names::locate::Site;
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes;
use crate::Finding;
use crate::backends::fields::the;
use crate::backends::tables::Table;
use crate::finding::counted;

pub(super) fn check(world: &World) -> Vec<Finding> {
    let records = |class| world.derived_in_order(class).filter(|it: &Record| !it.is_broken());
    let mut findings = node_profiles(records("SDNode"));
    findings.extend(records("GenericTable").flat_map(duplicate_keys));
    findings.extend(records("GICombiner").flat_map(repeated_rules));
    findings.extend(records("Intrinsic").filter_map(argument_out_of_range));
    findings
}

/// LLVM itself describes some of its own nodes in several ways.
fn node_profiles<'w>(nodes: impl Iterator<Item = Record<'w>>) -> Vec<Finding> {
    let mut firsts = FxHashMap::default();
    let differs = |node: Record<'w>| {
        let opcode =
            node.string("Opcode").filter(|it| it.contains("::") && !it.starts_with("ISD::"))?;
        let profile = node.def("TypeProfile")?;
        let count = |field| usize::try_from(profile.int(field)?).ok();
        let shape = [count("NumResults")?, count("NumOperands")?];
        if node.defs("Properties").any(|it| it.given_name() == "SDNPVariadic") {
            return None;
        }
        let (first, usual) = *firsts.entry(opcode).or_insert((node, shape));
        let words = |[results, operands]: [usize; 2]| {
            format!(
                "{} and {}",
                counted(results, "result", "results"),
                counted(operands, "operand", "operands")
            )
        };
        (shape != usual).then(|| {
            let message = format!(
                "`{opcode}` has {} here, but {} in {}",
                words(shape),
                words(usual),
                the(first)
            );
            Finding::new(&codes::CONFLICTING_NODE_PROFILES, Site::record(node.id()), message)
                .with_note(Site::record(first.id()), "the other description")
        })
    };
    nodes.filter_map(differs).collect()
}

fn duplicate_keys(record: Record) -> Vec<Finding> {
    let world = record.world();
    let names = |field| -> Vec<_> {
        record.list(field).iter().filter_map(Value::string).map(|it| world.name(it)).collect()
    };
    let (key, columns) = (names("PrimaryKey"), names("Fields"));
    if key.is_empty() || record.bit("PrimaryKeyReturnRange") == Some(true) {
        return Vec::new();
    }
    let mut errors = Vec::new();
    let Some(table) = Table::read(record, &mut errors).filter(|_| errors.is_empty()) else {
        return Vec::new();
    };
    let mut firsts = FxHashMap::default();
    let repeats = |entry: Record<'_>| {
        let values: Vec<_> = key.iter().map(|&it| entry.get(it).map(Value::id)).collect();
        let first = world.record(*firsts.entry(values).or_insert(entry.id()));
        columns.iter().any(|&it| entry.get(it) != first.get(it)).then(|| {
            let message = format!(
                "{} has the same primary key in `{}` as {}, so the lookup finds only one",
                the(entry),
                record.name(),
                the(first)
            );
            Finding::new(&codes::DUPLICATE_TABLE_KEY, Site::record(entry.id()), message)
                .with_note(Site::record(first.id()), "the other entry")
        })
    };
    let findings: Vec<_> =
        table.entries.iter().map(|&it| world.record(it)).filter_map(repeats).collect();
    // A table that does so throughout has its C++ walk on from the entry that it finds.
    if findings.len() > 2.max(table.entries.len() / 500) { Vec::new() } else { findings }
}

fn repeated_rules(combiner: Record) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(combiner, None)];
    while let Some((record, site)) = pending.pop() {
        if seen.insert(record.id()) {
            let members: Vec<_> = record.defs("Rules").enumerate().collect();
            let site = |index| Some(Site::field(record.id(), "Rules").child(index));
            pending.extend(members.into_iter().rev().map(|(index, it)| (it, site(index))));
        } else if let Some(site) = site {
            let message = format!("`{}` already has {}", combiner.name(), the(record));
            findings.push(Finding::new(&codes::REPEATED_COMBINE_RULE, site, message));
        }
    }
    findings
}

/// `ArgNo` counts the result as 0.
fn argument_out_of_range(intrinsic: Record) -> Option<Finding> {
    let parameters = intrinsic.list("ParamTypes");
    let mut numbers = intrinsic.defs("IntrProperties").map(|it| it.int("ArgNo")).enumerate();
    let (index, number) = numbers
        .find_map(|(index, it)| Some((index, it.filter(|&it| it > parameters.len() as i64)?)))?;
    let is_variadic = intrinsic.defs("ParamTypes").any(|it| it.given_name() == "llvm_vararg_ty");
    let message = format!(
        "`{}` has {}, counted from 0, so none is number {}",
        intrinsic.name(),
        counted(parameters.len(), "argument", "arguments"),
        number - 1
    );
    let site = Site::field(intrinsic.id(), "IntrProperties").child(index);
    (!is_variadic).then(|| Finding::new(&codes::ARGUMENT_OUT_OF_RANGE, site, message))
}
