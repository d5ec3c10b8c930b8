//! The names under which registers are printed and parsed.

use rustc_hash::FxHashMap;

use super::codes;
use crate::backends::required::unset;
use crate::finding::counted;
use crate::{Finding, Register, Target};
use evaluate::{Record, World};
use names::locate::Site;

/// With more clashes than this, the mistake is the parser's setting.
const MOST_SEPARATE_CLASHES: usize = 3;

/// The record that has `field` for `register`. A tuple takes its first member's, unless its
/// `RegisterTuples` has one.
fn holder<'w>(world: &'w World, target: &Target, register: &Register, field: &str) -> Record<'w> {
    let own = world.record(register.record);
    match register.subregisters.first() {
        Some(&(_, first)) if register.is_tuple && own.get(field).is_none() => {
            world.record(target.registers()[first].record)
        }
        _ => own,
    }
}

pub(super) fn check_printed(world: &World, target: &Target, findings: &mut Vec<Finding>) {
    let fields = ["RegAltNameIndices", "AltNames"].map(|field| world.name(field));
    for (_, register) in target.registers().iter().filter(|(_, it)| !it.is_tuple) {
        let record = world.record(register.record);
        let [indices, names] = fields.map(|field| record.list(field));
        let unnamed = indices.iter().enumerate().skip(names.len()).find(|(position, index)| {
            index.def().is_some_and(|it| it.name() != "NoRegAltName")
                && !indices.iter().take(*position).any(|earlier| earlier == *index)
        });
        if let Some((position, index)) = unnamed.filter(|_| !record.is_broken()) {
            let message = format!(
                "`{}` has {}, so none for `{index}`",
                register.name,
                counted(names.len(), "alternative name", "alternative names"),
            );
            let index = Site::field(record.id(), "RegAltNameIndices").child(position);
            let finding =
                Finding::new(&codes::BAD_REGISTER_NAME, Site::record(record.id()), message);
            findings.push(finding.with_note(index, "this asks for one"));
        }
    }
}

pub(super) fn check_matched(target: &Target, parser: Record, findings: &mut Vec<Finding>) {
    let world = parser.world();
    let mut registers: Vec<_> = target.registers().iter().map(|(_, it)| it).collect();
    registers.sort_by_key(|register| world.record(register.record).order());
    if parser.bit("ShouldEmitMatchRegisterName") == Some(true) {
        let names = registers.iter().map(|&register| {
            let field = if register.is_tuple { "RegAsmNames" } else { "AsmName" };
            (&*register.asm_name, register, Site::field(register.record, field))
        });
        report_clashes(names, parser, findings);
    }
    if parser.bit("ShouldEmitMatchRegisterAltName") == Some(true) {
        let holders = registers.iter().map(|it| holder(world, target, it, "AltNames"));
        findings
            .extend(holders.filter(|it| !it.is_broken()).filter_map(|it| unset(it, "AltNames")));
        let names = registers.iter().flat_map(|&register| {
            let record = holder(world, target, register, "AltNames");
            record.list("AltNames").iter().enumerate().map(move |(index, name)| {
                let site = Site::field(record.id(), "AltNames").child(index);
                (name.string().unwrap_or_default().trim(), register, site)
            })
        });
        report_clashes(names, parser, findings);
    }
}

fn report_clashes<'a>(
    names: impl Iterator<Item = (&'a str, &'a Register, Site)>,
    parser: Record,
    findings: &mut Vec<Finding>,
) {
    if parser.bit("AllowDuplicateRegisterNames") == Some(true) {
        return;
    }
    let mut owners = FxHashMap::default();
    let mut clashes = Vec::new();
    for (name, register, site) in names.filter(|(name, ..)| !name.is_empty()) {
        match owners.get(name) {
            Some(first) => clashes.push((name, register, site, Clone::clone(first))),
            None => _ = owners.insert(name, (register, site)),
        }
    }
    let count = clashes.len();
    let is_setting = count > MOST_SEPARATE_CLASHES;
    clashes.truncate(if is_setting { 1 } else { count });
    for (name, register, site, (first, first_site)) in clashes {
        let mut message = format!(
            "the assembler cannot tell `{}` from `{}`: both are `{name}`",
            register.name, first.name
        );
        if is_setting {
            message += &format!(", and {} more names clash", count - 1);
        }
        findings.push(
            Finding::new(&codes::BAD_REGISTER_NAME, site, message)
                .with_note(first_site, format!("the name of `{}`", first.name))
                .with_note(
                    Site::record(parser.id()),
                    "`AllowDuplicateRegisterNames` here would allow it",
                ),
        );
    }
}
