//! The names of intrinsics, and of their builtins.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Intrinsic, READERS, codes};
use crate::Finding;
use crate::backends::required::is_before_llvm;
use crate::backends::{Backend, Build};
use evaluate::{Record, World, closest_name};
use names::locate::Site;

pub(super) fn check(world: &World, all: &[Intrinsic], build: &Build) -> Vec<Finding> {
    let mut findings: Vec<_> = all.iter().filter_map(|it| check_spelling(world, it)).collect();
    if !is_before_llvm(world, 20) {
        findings.extend(check_clashes(world, all));
        findings.extend(check_overloads(world, all));
    }
    let mut findings: Vec<_> = findings.into_iter().map(|it| it.rejected_by(READERS)).collect();
    for field in ["ClangBuiltinName", "GCCBuiltinName", "MSBuiltinName"] {
        findings.extend(check_builtins(world, all, field));
    }
    findings.extend(check_requested_prefixes(all, build));
    findings
}

/// Where the IR name is written.
fn name_site(world: &World, intrinsic: &Intrinsic) -> Site {
    match world.record(intrinsic.record).string("LLVMName") {
        Some("") | None => Site::record(intrinsic.record),
        Some(_) => Site::field(intrinsic.record, "LLVMName"),
    }
}

fn check_spelling(world: &World, intrinsic: &Intrinsic) -> Option<Finding> {
    let Intrinsic { record, name, target_prefix: prefix } = intrinsic;
    let own = world.record(*record).name();
    if !own.starts_with("int_") {
        let message = "the record of an intrinsic needs a name that starts with `int_`";
        let finding = Finding::new(&codes::BAD_NAME, Site::record(*record), message);
        let is_named = !world.record(*record).is_anonymous();
        return Some(finding.with_suggestion(&own, is_named.then(|| format!("int_{own}"))));
    }
    let message = match name.strip_prefix("llvm.") {
        None => format!("the name `{name}` must start with `llvm.`"),
        Some(_) if prefix.is_empty() => return None,
        Some(rest) if rest.strip_prefix(&**prefix).is_some_and(|it| it.starts_with('.')) => {
            return None;
        }
        Some(_) => format!(
            "its `TargetPrefix` asks for a name that starts with `llvm.{prefix}.`, but it is `{name}`"
        ),
    };
    let finding = Finding::new(&codes::BAD_NAME, name_site(world, intrinsic), message);
    Some(match prefix.is_empty() {
        true => finding,
        false => finding.with_note(Site::field(*record, "TargetPrefix"), "the prefix is set here"),
    })
}

fn check_clashes(world: &World, all: &[Intrinsic]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for twins in all.chunk_by(|left, right| left.name == right.name) {
        findings.extend(twins[1..].iter().map(|twin| {
            let message = format!("there is already an intrinsic named `{}`", twin.name);
            Finding::new(&codes::NAME_CLASH, name_site(world, twin), message)
                .with_note(name_site(world, &twins[0]), "the first is here")
        }));
    }
    let (common, specific) = all.split_at(all.partition_point(|it| it.target_prefix.is_empty()));
    let prefixes: FxHashSet<_> = specific.iter().map(|it| &*it.target_prefix).collect();
    for intrinsic in common {
        if let Some(prefix) = intrinsic.name.split('.').nth(1).filter(|it| prefixes.contains(it)) {
            let message = format!(
                "`{}` is named like an intrinsic of a target, so it needs `TargetPrefix = \"{prefix}\"`",
                intrinsic.name
            );
            findings.push(Finding::new(&codes::BAD_NAME, name_site(world, intrinsic), message));
        }
    }
    findings
}

/// The IR spells the types of an overloaded intrinsic after its name, so no other may look so.
fn check_overloads(world: &World, all: &[Intrinsic]) -> Vec<Finding> {
    let [info, flag] = ["TypeInfo", "isOverloaded"].map(|field| world.name(field));
    let is_overloaded = |record: Record| record.def(info).unwrap_or(record).bit(flag) == Some(true);
    let mut findings = Vec::new();
    for group in all.chunk_by(|left, right| left.target_prefix == right.target_prefix) {
        let mut overloaded: Option<&Intrinsic> = None;
        for intrinsic in group {
            let Some(base) = overloaded else {
                overloaded = is_overloaded(world.record(intrinsic.record)).then_some(intrinsic);
                continue;
            };
            let rest = intrinsic.name.strip_prefix(&base.name).and_then(|it| it.strip_prefix('.'));
            match rest.and_then(|rest| rest.split('.').next()) {
                // LLVM forgets to ask whether this one is overloaded itself.
                None => overloaded = None,
                Some(suffix) if looks_like_type(suffix) => {
                    let message = format!(
                        "`{}` reads as the overloaded `{}` with the type `{suffix}`",
                        intrinsic.name, base.name
                    );
                    let finding =
                        Finding::new(&codes::NAME_CLASH, name_site(world, intrinsic), message);
                    findings
                        .push(finding.with_note(Site::record(base.record), "that is defined here"));
                }
                Some(_) => {}
            }
        }
    }
    findings
}

fn looks_like_type(suffix: &str) -> bool {
    const NAMED: [&str; 10] =
        ["isVoid", "Metadata", "f16", "f32", "f64", "f80", "f128", "bf16", "ppcf128", "x86amx"];
    match suffix.as_bytes() {
        [b'a' | b'v', b'0'..=b'9', ..] | [b'n', b'x', b'v', b'0'..=b'9', ..] => true,
        [b'p' | b'i', width @ ..] if !width.is_empty() && width.iter().all(u8::is_ascii_digit) => {
            true
        }
        _ => suffix.contains('_') || NAMED.contains(&suffix),
    }
}

fn check_builtins<'a>(world: &World, all: &'a [Intrinsic], field: &'static str) -> Vec<Finding> {
    let key = world.name(field);
    let mut firsts = FxHashMap::default();
    let repeat = |intrinsic: &'a Intrinsic| {
        let record = world.record(intrinsic.record);
        let builtin = record.string(key).filter(|name| !name.is_empty())?;
        let other = firsts.insert((&*intrinsic.target_prefix, builtin), record)?;
        let mut both = [other, record];
        both.sort_by_key(|record| record.order());
        let message = format!("`{builtin}` is already the builtin of `{}`", both[0].name());
        let [first, second] = both.map(|record| Site::field(record.id(), field));
        let finding = Finding::new(&codes::NAME_CLASH, second, message);
        Some(finding.with_note(first, "it is given here").rejected_by(&[Backend::IntrinsicImpl]))
    };
    all.iter().filter_map(repeat).collect()
}

/// The build makes a header for each `-intrinsic-prefix`.
fn check_requested_prefixes(all: &[Intrinsic], build: &Build) -> Vec<Finding> {
    let requested =
        build.runs_of(Backend::IntrinsicEnums).filter_map(|run| run.option("intrinsic-prefix"));
    let mut prefixes: Vec<_> = all.iter().map(|it| &*it.target_prefix).collect();
    prefixes.dedup();
    let reject = |prefix: &str| {
        let meant = closest_name(prefix, prefixes.iter().copied());
        let nearest = all.iter().find(|it| Some(&*it.target_prefix) == meant).or(all.last())?;
        let message = format!(
            "the build asks for the intrinsics of `{prefix}`, but none has that `TargetPrefix`"
        );
        Some(Finding::new(&codes::BAD_NAME, Site::field(nearest.record, "TargetPrefix"), message))
    };
    requested.filter(|it| !it.is_empty() && !prefixes.contains(it)).filter_map(reject).collect()
}
