//! Calling conventions: lists of actions that give each argument its place.
//!
//! Mirrors the behaviour of `CallingConvEmitter.cpp`.

mod assign;
pub(super) mod codes;
mod overflow;

pub use assign::{Argument, Assignment, Destination, Oracle, Step, assign, describe};
pub(crate) use overflow::overflows;
use rustc_hash::FxHashSet;

use super::fields::{self, Checked, Named};
use super::{Backend, Build};
use crate::finding::counted;
use crate::{Finding, Target};
use evaluate::{Record, World};
use names::locate::Site;

/// Each kind of action, with the fields that it needs. A subclass stands before its parent.
const KINDS: &[(&str, &[&str])] = &[
    ("CCIfType", &["VTs", "SubAction"]),
    ("CCIf", &["Predicate", "SubAction"]),
    ("CCDelegateTo", &["CC"]),
    ("CCAssignToRegAndStack", &["RegList", "Size", "Align"]),
    ("CCAssignToReg", &["RegList"]),
    ("CCAssignToRegTuple", &["RegList"]),
    ("CCAssignToRegWithShadow", &["RegList", "ShadowRegList"]),
    ("CCAssignToStack", &["Size", "Align"]),
    ("CCAssignToStackWithShadow", &["Size", "Align", "ShadowRegList"]),
    ("CCPromoteToType", &["DestTy"]),
    ("CCPromoteToUpperBitsInType", &["DestTy"]),
    ("CCBitConvertToType", &["DestTy"]),
    ("CCTruncToType", &["DestTy"]),
    ("CCPassIndirect", &["DestTy"]),
    ("CCPassByVal", &["Size", "Align"]),
    ("CCCustom", &["FuncName"]),
];

fn kind_of(action: Record) -> Option<(&'static str, &'static [&'static str])> {
    KINDS.iter().copied().find(|(class, _)| action.is_a(*class))
}

/// The actions of `convention` in their order, each followed by those that it guards.
fn actions(convention: Record<'_>) -> impl Iterator<Item = Record<'_>> {
    convention.defs("Actions").flat_map(|action| {
        // An action can name itself.
        let mut seen = FxHashSet::default();
        std::iter::successors(Some(action), |it| it.def("SubAction"))
            .take_while(move |it| seen.insert(it.id()))
    })
}

pub(super) fn check(world: &World, target: &Target, _: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut seen = FxHashSet::default();
    let is_generated = |it: &Record| it.bit("Custom") != Some(true) && !it.is_broken();
    for convention in world.derived_in_order("CallingConv").filter(is_generated) {
        findings.extend(fields::unset(convention, "Actions"));
        for action in actions(convention).filter(|it| !it.is_broken() && seen.insert(it.id())) {
            findings.extend(check_action(action, target).err().map(|it| *it));
        }
    }
    findings.into_iter().map(|it| it.rejected_by(&[Backend::CallingConv])).collect()
}

fn check_action(action: Record, target: &Target) -> Checked<()> {
    let code = &codes::BAD_CALLING_CONVENTION;
    let Some((kind, needed)) = kind_of(action) else {
        return check_other(action);
    };
    fields::require(action, needed)?;
    let site = |field| Site::field(action.id(), field);
    match kind {
        "CCAssignToRegWithShadow" => {
            let [registers, shadows] = ["RegList", "ShadowRegList"].map(|it| action.list(it).len());
            if shadows != registers && (shadows != 0 || registers == 1) {
                let message = format!(
                    "this has {} for {}; each needs one",
                    counted(shadows, "shadow", "shadows"),
                    counted(registers, "register", "registers"),
                );
                let finding = Finding::new(code, site("ShadowRegList"), message);
                return Err(finding.with_note(site("RegList"), "the registers").into());
            }
        }
        "CCAssignToRegTuple" => {
            let names = || target.registers().iter().map(|(_, register)| &*register.name);
            for named in Named::all(action, "RegList") {
                if !names().any(|name| name == named.text) {
                    let message = format!("there is no register `{}`", named.text);
                    return Err(named.unknown(code, message, names()).into());
                }
            }
        }
        "CCPromoteToUpperBitsInType" => {
            let types = target.value_types();
            let id =
                action.def("DestTy").and_then(|it| types.of_record(it.id())?.simple().copied());
            if let Some(float) = id.map(|id| &types[id]).filter(|it| it.is_float) {
                let message = format!(
                    "only an integer has upper bits to promote to, and `{}` is none",
                    float.name
                );
                return Err(Finding::new(code, site("DestTy"), message).into());
            }
        }
        _ => {}
    }
    Ok(())
}

/// A fork that declares another kind beside LLVM's has also taught its backend that kind.
fn check_other(action: Record) -> Checked<()> {
    let library = action.world().class("CCAction").map(|class| class.place().file);
    let is_kind = |class: evaluate::Class| {
        !matches!(class.name(), "CCAction" | "CCPredicateAction")
            && Some(class.place().file) == library
    };
    if action.classes().into_iter().any(is_kind) {
        return Ok(());
    }
    let message = match action.is_a("CCPredicateAction") {
        true => "this condition tests nothing; derive it from `CCIf` or `CCIfType`",
        false => {
            "this action is of no kind that LLVM knows; `CCCustom` calls a function of the target"
        }
    };
    Err(Finding::new(&codes::BAD_CALLING_CONVENTION, Site::record(action.id()), message).into())
}
