//! `CompressPat`: a shorter instruction that stands for some uses of a longer one.
//!
//! Mirrors the behaviour of `CompressInstEmitter.cpp`.

pub(super) mod codes;
mod side;

use super::assembly::predicates::{self, Grammar};
use super::fields::Checked;
use super::{Backend, Build, llvm_version};
use crate::{Finding, Target};
use evaluate::{Record, RecordId, World, closest_name};
use names::locate::Site;
use side::{Side, Slot};

/// A pattern that is in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compression {
    /// The longer instruction.
    pub input: RecordId,
    /// The shorter one.
    pub output: RecordId,
    /// Whether the shorter is also printed as the longer.
    pub is_reversible: bool,
}

pub(super) fn check(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut required = indexmap::IndexSet::new();
    for pattern in world.derived_in_order("CompressPat").filter(|it| !it.is_broken()) {
        match Compression::read(pattern, target) {
            Ok(Some(it)) => {
                let input = it.is_reversible.then_some(it.input);
                let records = [pattern.id(), it.output].into_iter().chain(input);
                required.extend(records.flat_map(|it| predicates::of_assembler(world.record(it))));
            }
            Ok(None) => {}
            Err(finding) => findings.push(*finding),
        }
    }
    findings
        .extend(required.into_iter().filter_map(|it| predicates::check(it, Grammar::Compressor)));

    let target = world.record(target.record());
    let writer =
        target.defs("AssemblyWriters").next().filter(|it| it.bit("PassSubtarget") == Some(false));
    if let Some(writer) = writer.filter(|_| build.runs(Backend::CompressInstEmitter, world)) {
        let message =
            "compression tests features, so the first `AsmWriter` needs `PassSubtarget = 1`";
        let site = Site::field(writer.id(), "PassSubtarget");
        let finding = Finding::new(&codes::BAD_COMPRESSION, site, message);
        findings
            .push(finding.with_note(Site::field(target.id(), "AssemblyWriters"), "the writers"));
    }
    findings.into_iter().map(|it| it.rejected_by(&[Backend::CompressInstEmitter])).collect()
}

impl Compression {
    /// `None` if an error that is reported elsewhere leaves it in doubt.
    pub fn read(pattern: Record, target: &Target) -> Result<Option<Self>, Box<Finding>> {
        let sides =
            Side::read(pattern, "Input", target)?.zip(Side::read(pattern, "Output", target)?);
        let Some((input, output)) = sides else { return Ok(None) };
        check_sizes(&input, &output)?;
        check_names(&input, &output)?;
        let is_reversible = pattern.bit("isCompressOnly") != Some(true);
        check_tests(&output, &["MCOperandPredicate", "ImmediateCode"])?;
        if is_reversible {
            check_tests(&input, &["MCOperandPredicate"])?;
        }
        Ok(Some(Self {
            input: input.instruction.id(),
            output: output.instruction.id(),
            is_reversible,
        }))
    }
}

fn check_sizes(input: &Side, output: &Side) -> Checked<()> {
    let [long, short] = [input, output].map(|side| side.instruction.int("Size").unwrap_or(0));
    if short < long {
        return Ok(());
    }
    let message = format!(
        "`{}` has the `Size` {short}, which is not less than the {long} of `{}`",
        output.instruction.name(),
        input.instruction.name(),
    );
    let size = |side: &Side| Site::field(side.instruction.id(), "Size");
    Err(Finding::new(&codes::BAD_COMPRESSION, output.site.clone().operator(), message)
        .with_note(size(output), "the size of the output")
        .with_note(size(input), "the size of the input")
        .into())
}

/// Each name must stand on both sides, always with one class.
fn check_names(input: &Side, output: &Side) -> Checked<()> {
    let absent = |site: &Site, name: &str, from: &Side, what: &str| {
        let meant = closest_name(name, from.dag.arguments().filter_map(|it| it.name()));
        let message = format!("the {what} of this pattern has no `${name}`");
        let finding = Finding::new(&codes::BAD_COMPRESSION, site.clone().name(), message);
        Err(finding.with_suggestion(&format!("${name}"), meant.map(|it| format!("${it}"))).into())
    };
    let differs = |site: Site, value, other: &Slot, name: &str| {
        let message =
            format!("`${name}` is a `{value}` here, but also a `{}`", other.argument.value);
        Err(Finding::new(&codes::BAD_COMPRESSION, site, message)
            .with_note(other.site.clone(), "the other")
            .into())
    };
    let is_named = |slot: &Slot, name| slot.argument.name() == Some(name);
    for (index, argument) in input.dag.arguments().enumerate() {
        let Some(name) = argument.name() else { continue };
        let site = input.site.clone().child(index);
        let earlier = input.slots.iter().take(index).find(|it| is_named(it, name));
        if let Some((earlier, slot)) = earlier.zip(input.slots.get(index)) {
            if earlier.argument.value != argument.value {
                return differs(site, argument.value, earlier, name);
            }
            if !is_register(slot.class) {
                return Err(
                    slot.reject(format!("only a register can be repeated, and `${name}` is none"))
                );
            }
        }
        match output.slots.iter().rfind(|it| is_named(it, name)) {
            Some(other) if other.argument.value != argument.value => {
                return differs(site, argument.value, other, name);
            }
            Some(_) => {}
            None => return absent(&site, name, output, "output"),
        }
    }
    for slot in output.slots.iter().filter(|it| it.given_class().is_some()) {
        match slot.argument.name() {
            None => {
                return Err(
                    slot.reject("this needs the name of an operand of the input".to_owned())
                );
            }
            Some(name) if !input.dag.arguments().any(|it| it.name() == Some(name)) => {
                return absent(&slot.site, name, input, "input");
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn is_register(class: Record) -> bool {
    ["RegisterClass", "RegisterClassLike", "RegisterOperand"].iter().any(|&it| class.is_a(it))
}

/// The generated code tests that each number fits the instruction that it makes.
fn check_tests(side: &Side, tests: &[&str]) -> Checked<()> {
    let tests_given_class = llvm_version(side.instruction.world()) >= 22;
    for slot in &side.slots {
        let class = match slot.given_class() {
            Some(given) if tests_given_class => given,
            Some(_) => slot.class,
            None if slot.argument.value.int().is_some() && !tests_given_class => slot.class,
            None => continue,
        };
        let lacks = |test: &&&str| class.get(**test).is_none_or(|it| it.is_unset());
        if let Some(test) =
            tests.iter().find(lacks).filter(|_| !is_register(class) && !class.is_broken())
        {
            let source = if *test == "ImmediateCode" { "; an `ImmLeaf` has one" } else { "" };
            let message =
                format!("compression needs `{test}` to test a `{}`{source}", class.name());
            let finding = Finding::new(&codes::BAD_COMPRESSION, Site::record(class.id()), message);
            return Err(finding
                .with_note(slot.site.clone(), "it is tested here")
                .with_note(slot.operand.clone(), "the operand")
                .into());
        }
    }
    Ok(())
}
