//! The parts of the target model, each a query.

use std::sync::Arc;

use machine::backends::schedules::{Depth, Schedules};
use machine::{HwModes, Instructions, RegisterTypes, Registers, Subtargets, Target, ValueTypes};

use crate::{Database, Db};

#[salsa::tracked(returns(ref), no_eq)]
fn modes(db: &dyn Db) -> Arc<HwModes> {
    Arc::new(db.read(HwModes::read))
}

#[salsa::tracked(returns(ref), no_eq)]
fn value_types(db: &dyn Db) -> Arc<ValueTypes> {
    Arc::new(db.read(|world| ValueTypes::read(world, modes(db))))
}

#[salsa::tracked(returns(ref), no_eq)]
fn registers(db: &dyn Db) -> Arc<Registers> {
    Arc::new(db.read(|world| Registers::read(world, modes(db), value_types(db))))
}

#[salsa::tracked(returns(ref))]
fn register_types(db: &dyn Db) -> Arc<RegisterTypes> {
    Arc::new(registers(db).types())
}

#[salsa::tracked(returns(ref), no_eq)]
fn instructions(db: &dyn Db) -> Arc<Instructions> {
    Arc::new(db.read(Instructions::read))
}

#[salsa::tracked(returns(ref), no_eq)]
fn subtargets(db: &dyn Db) -> Arc<Subtargets> {
    Arc::new(db.read(Subtargets::read))
}

#[salsa::tracked(returns(ref), no_eq)]
pub(crate) fn schedules(db: &dyn Db, _: (), depth: Depth) -> Schedules {
    let before = depth.previous().map(|depth| schedules(db, (), depth).clone());
    db.read(|world| before.unwrap_or_default().deepened(world, depth))
}

#[salsa::tracked(returns(ref), no_eq)]
fn target(db: &dyn Db) -> Option<Target> {
    db.read(|world| {
        Some(Target::of_parts(
            world.derived_in_order("Target").next()?,
            modes(db).clone(),
            value_types(db).clone(),
            registers(db).clone(),
            instructions(db).clone(),
            subtargets(db).clone(),
        ))
    })
}

impl Database {
    /// All parts of the model. `None` if the program defines no `Target`.
    pub fn target(&self) -> Option<&Target> {
        target(self).as_ref()
    }

    /// One part, for a query that should not depend on the others.
    pub fn modes(&self) -> &Arc<HwModes> {
        modes(self)
    }

    /// One part, for a query that should not depend on the others.
    pub fn value_types(&self) -> &Arc<ValueTypes> {
        value_types(self)
    }

    /// One part, for a query that should not depend on the others.
    pub fn register_types(&self) -> &Arc<RegisterTypes> {
        register_types(self)
    }

    /// The scheduling models.
    pub fn schedules(&self) -> &Schedules {
        schedules(self, (), Depth::Whole)
    }

    /// Has a layer of [`Registers`] inferred. That can take seconds, and heeds no cancellation.
    pub fn infer_registers(&self, layer: fn(&Registers)) {
        let registers = registers(self).clone();
        self.detached(move || layer(&registers));
    }
}
