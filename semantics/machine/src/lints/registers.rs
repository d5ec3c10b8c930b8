//! Registers and classes that generate tables which cannot be right.

use evaluate::World;
use names::locate::Site;

use super::codes;
use crate::{Finding, ModeId, RegisterClass, Target};

pub(super) fn check(world: &World, target: &Target) -> Vec<Finding> {
    let registers = target.registers();
    let real = registers.iter().map(|(_, it)| it).filter(|it| !it.is_artificial && !it.is_tuple);
    let hollow = real.filter(|it| {
        !it.subregisters.is_empty()
            && it.subregisters.iter().all(|&(_, it)| registers[it].is_artificial)
    });
    let hollow = hollow.map(|it| {
        let message = format!(
            "all subregisters of `{}` are artificial, so it has no real register unit",
            it.name
        );
        Finding::new(&codes::ARTIFICIAL_SUBREGISTERS, Site::record(it.record), message)
    });
    hollow.chain(registers.classes().filter_map(|(_, it)| fixed_size(world, target, it))).collect()
}

fn fixed_size(world: &World, target: &Target, class: &RegisterClass) -> Option<Finding> {
    let (record, types) = (world.record(class.record), target.value_types());
    let first = class.types.first().filter(|_| !record.is_broken())?;
    let (usual, size) =
        (&types[*first.get(ModeId::DEFAULT)?], class.size(ModeId::DEFAULT).register);
    let is_stated =
        record.int("Size").is_some_and(|it| it != 0) || record.def("RegInfos").is_some();
    let (mode, other) =
        first.iter().map(|(mode, &it)| (mode, &types[it])).find(|&(mode, it)| {
            it.size != usual.size
                && class.size(mode).register == size
                && (it.size > size || !is_stated)
        })?;
    let message = format!(
        "`{}` holds {} in the mode `{}`, but has {size} bits in every mode; `RegInfos` gives the size in each",
        class.name,
        other.name,
        target.modes()[mode].name
    );
    Some(Finding::new(&codes::SIZE_IGNORES_MODE, Site::record(class.record), message))
}
