//! Register banks, as `RegisterBankEmitter.cpp` reads them.

pub(super) mod codes;

use super::required::{is_before_llvm, unset_in_class};
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::World;
use names::locate::Site;

const EMITTER: &[Backend] = &[Backend::RegisterBank];

pub(super) fn check(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let mut findings = unset_in_class(world, "RegisterBank", &["Name", "RegisterClasses"], EMITTER);
    let mut reject = |site, message: String| {
        findings.push(Finding::new(&codes::EMPTY_BANK, site, message).rejected_by(EMITTER));
    };
    let banks: Vec<_> = world.derived_in_order("RegisterBank").collect();
    for bank in banks.iter().filter(|bank| !bank.is_broken()) {
        if bank.get("RegisterClasses").and_then(|it| it.list()).is_some_and(|it| it.is_empty()) {
            let message = "a bank needs at least one register class, which gives its size";
            reject(Site::field(bank.id(), "RegisterClasses"), message.to_owned());
        }
    }
    // Since LLVM 20 a table divides by the logarithm of their number.
    if banks.is_empty() && build.runs(Backend::RegisterBank, world) && !is_before_llvm(world, 20) {
        let message =
            format!("the build runs `{}`, but there is no `RegisterBank`", Backend::RegisterBank);
        reject(Site::record(target.record()), message);
    }
    findings
}
