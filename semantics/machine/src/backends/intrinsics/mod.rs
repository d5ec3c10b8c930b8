//! Intrinsics, as `CodeGenIntrinsics.cpp` and `IntrinsicEmitter.cpp` read them.

pub(super) mod codes;
mod names;
mod signature;

use super::{Backend, Build};
use crate::Finding;
use evaluate::{Record, RecordId, Value, World};

/// The backends that read all intrinsics.
const READERS: &[Backend] = &[
    Backend::IntrinsicEnums,
    Backend::IntrinsicImpl,
    Backend::DagIsel,
    Backend::InstrInfo,
    Backend::GlobalIsel,
    Backend::FastIsel,
];

/// Whether an `LLVMType` takes a number among the overloaded types of its intrinsic.
pub fn is_overloaded(declared: Record) -> bool {
    declared.is_a("LLVMAnyType")
        || declared.is_a("LLVMPartiallyDependentType")
        || declared.bit("isAny") == Some(true)
}

/// The field that numbers the overloaded type which an `LLVMType` follows, if it follows one.
pub fn followed_type(declared: Record) -> Option<Value> {
    let is_dependent = declared.is_a("LLVMDependentType") || declared.is_a("LLVMMatchType");
    is_dependent.then(|| declared.get("OverloadIndex").or_else(|| declared.get("Number")))?
}

/// An `Intrinsic` record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intrinsic {
    /// Its record.
    pub record: RecordId,
    /// As the IR spells it, such as `llvm.sqrt`.
    pub name: String,
    /// Empty if it belongs to no target.
    pub target_prefix: Box<str>,
}

/// As the IR spells an intrinsic, such as `llvm.sqrt`.
pub fn name_of(record: evaluate::Record) -> String {
    match record.string("LLVMName").filter(|name| !name.is_empty()) {
        Some(name) => name.to_owned(),
        None => ["llvm.", record.name().get(4..).unwrap_or_default()].concat().replace('_', "."),
    }
}

/// All intrinsics, in the order of `Intrinsic::ID`: those of no target first, then by name.
pub fn read(world: &World) -> Vec<Intrinsic> {
    let prefix = world.name("TargetPrefix");
    let read = |record: evaluate::Record| Intrinsic {
        record: record.id(),
        name: name_of(record),
        target_prefix: record.string(prefix).unwrap_or_default().into(),
    };
    let mut all: Vec<_> = world.derived_in_order("Intrinsic").map(read).collect();
    all.sort_by(|left, right| {
        let has_target = |it: &Intrinsic| !it.target_prefix.is_empty();
        (has_target(left), &left.name).cmp(&(has_target(right), &right.name))
    });
    all
}

pub(super) fn check(world: &World, build: &Build) -> Vec<Finding> {
    // Other programs than LLVM have classes of this name.
    if world.class("Intrinsic").is_none_or(|class| class.field("LLVMName").is_none()) {
        return Vec::new();
    }
    let mut all = read(world);
    all.retain(|intrinsic| !world.record(intrinsic.record).is_broken());
    let mut findings = names::check(world, &all, build);
    findings.extend(signature::check(world, &all));
    findings
}
