//! The mistakes in the target model.
//!
//! A finding holds no position, so it outlives edits elsewhere. Only the placing is done anew.

use evaluate::Diagnostic;
use machine::backends::Check;
use machine::backends::schedules::Depth;
use machine::{Finding, Part};

use crate::{Database, Db};

#[salsa::tracked(returns(deref), no_eq)]
fn findings(db: &dyn Db, _: (), part: Part) -> Vec<Finding> {
    let Some(target) = db.target() else { return Vec::new() };
    if part == Part::Registers {
        db.infer_registers(|registers| _ = registers.hierarchy());
    }
    let build = &db.root_settings().build;
    db.read(|world| build.weigh(world, target.findings(world, part)))
}

#[salsa::tracked(returns(deref))]
fn backend_findings(db: &dyn Db, _: (), check: Check) -> Vec<Finding> {
    let (target, build) = (db.target(), &db.root_settings().build);
    db.read(|world| check.run(world, target, build))
}

/// [`Check::Schedules`] by stages, which share their models with the editor's questions.
#[salsa::tracked(returns(deref))]
fn schedule_findings(db: &dyn Db, _: (), depth: Depth) -> Vec<Finding> {
    if db.target().is_none() {
        return Vec::new();
    }
    let (schedules, build) = (crate::model::schedules(db, (), depth), &db.root_settings().build);
    db.read(|world| build.weigh(world, schedules.added_findings(world)))
}

#[salsa::tracked(returns(deref))]
fn target_diagnostics(db: &dyn Db) -> Vec<Diagnostic> {
    let of_parts = Part::ALL.into_iter().flat_map(|part| findings(db, (), part));
    let checks: Vec<_> = Check::ALL.iter().copied().filter(|&it| it != Check::Schedules).collect();
    let of_backends = db.fetch_all(&checks, |db, &check| backend_findings(db, (), check).to_vec());
    let mut all = machine::place_all(db.world(), of_parts.chain(of_backends.iter().flatten()));
    all.extend(db.root_settings().build.missing_target(db.world()));
    all
}

impl Database {
    /// The mistakes in all parts of the target and for all backends, placed in the text of the world.
    /// Those of scheduling models are left to [`Self::schedule_diagnostics`].
    pub fn target_diagnostics(&self) -> &[Diagnostic] {
        target_diagnostics(self)
    }

    /// The models are large, and no other finding should wait for them.
    pub fn schedule_diagnostics(&self, depths: &[Depth]) -> Vec<Diagnostic> {
        let findings = depths.iter().flat_map(|&depth| schedule_findings(self, (), depth));
        machine::place_all(self.world(), findings)
    }

    /// The same for some parts.
    pub fn diagnostics_of(&self, parts: &[Part]) -> Vec<Diagnostic> {
        let of_part = |&part| findings(self, (), part);
        machine::place_all(self.world(), parts.iter().flat_map(of_part))
    }
}
