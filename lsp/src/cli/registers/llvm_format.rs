//! The register model as `llvm-tblgen` dumps it for debugging.

use std::fmt::Display;
use std::io::{self, Write};

use machine::{ModeId, RegisterClassId, RegisterId, SubRegIndex, Target};

use crate::cli::filter::Filter;

pub(super) fn write(target: &Target, filter: &Filter, out: &mut impl Write) -> io::Result<()> {
    let registers = target.registers();
    for (id, _) in registers.lattice().iter().filter(|(_, class)| filter.admits(&class.name)) {
        class(target, id, out)?;
    }
    for (_, wanted) in
        registers.hierarchy().indices().filter(|(_, index)| filter.admits(&index.name))
    {
        index(target, wanted, out)?;
    }
    for (id, _) in registers.iter().filter(|(_, register)| filter.admits(&register.name)) {
        register(target, id, out)?;
    }
    Ok(())
}

fn by_mode<T: Display>(target: &Target, value: impl Fn(ModeId) -> T) -> String {
    let entries = target.modes().iter().map(|(id, mode)| {
        format!(" {}:{}", if id == ModeId::DEFAULT { "Default" } else { &mode.name }, value(id))
    });
    format!("{{{} }}", entries.collect::<String>())
}

fn spaced<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.flat_map(|name| [" ", name]).collect()
}

fn class(target: &Target, id: RegisterClassId, out: &mut impl Write) -> io::Result<()> {
    let registers = target.registers();
    let (lattice, hierarchy) = (registers.lattice(), registers.hierarchy());
    let class = &lattice[id];
    let (sized, allocated) = (&registers[class.sized_like], &registers[class.allocated_like]);
    let is_split = class.members.iter().any(|&member| hierarchy.has_disjoint_parts(member));
    let is_covered = class.members.iter().all(|&member| registers[member].is_covered);
    let base_order = allocated.base_class_order.filter(|_| class.allocated_like == id);
    let classes = |ids: &[RegisterClassId]| spaced(ids.iter().map(|&id| &lattice[id].name));

    writeln!(out, "RegisterClass {}:", class.name)?;
    writeln!(out, "\tSpillSize: {}", by_mode(target, |mode| sized.size(mode).spill))?;
    writeln!(out, "\tSpillAlignment: {}", by_mode(target, |mode| sized.size(mode).alignment))?;
    writeln!(out, "\tNumRegs: {}", class.members.len())?;
    writeln!(out, "\tLaneMask: {:016X}", class.lane_mask)?;
    writeln!(out, "\tHasDisjunctSubRegs: {}", u8::from(is_split))?;
    writeln!(out, "\tCoveredBySubRegs: {}", u8::from(is_covered))?;
    writeln!(out, "\tAllocatable: {}", u8::from(allocated.is_allocatable))?;
    writeln!(out, "\tAllocationPriority: {}", allocated.allocation_priority)?;
    writeln!(
        out,
        "\tBaseClassOrder: {}",
        base_order.map_or("None".into(), |order| order.to_string())
    )?;
    writeln!(
        out,
        "\tRegs:{}",
        spaced(class.members.iter().map(|&member| &registers[member].name))
    )?;
    writeln!(out, "\tSubClasses:{}", classes(&class.subclasses))?;
    writeln!(out, "\tSuperClasses:{}", classes(&class.superclasses))
}

fn index(target: &Target, index: &SubRegIndex, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "SubRegIndex {}:", index.name)?;
    writeln!(out, "\tLaneMask: {:016X}", index.lane_mask)?;
    writeln!(out, "\tAllSuperRegsCovered: {}", u8::from(index.has_covered_owners))?;
    writeln!(
        out,
        "\tOffset: {}",
        by_mode(target, |mode| index.range(mode).offset.unwrap_or(u16::MAX))
    )?;
    writeln!(out, "\tSize: {}", by_mode(target, |mode| index.range(mode).size.unwrap_or(u16::MAX)))
}

fn register(target: &Target, id: RegisterId, out: &mut impl Write) -> io::Result<()> {
    let registers = target.registers();
    let (register, hierarchy) = (&registers[id], registers.hierarchy());
    let costs: String = register.costs.iter().map(|cost| cost.to_string() + " ").collect();
    writeln!(out, "Register {}:", register.name)?;
    writeln!(out, "\tCostPerUse: {costs}")?;
    writeln!(out, "\tCoveredBySubregs: {}", u8::from(register.is_covered))?;
    writeln!(out, "\tHasDisjunctSubRegs: {}", u8::from(hierarchy.has_disjoint_parts(id)))?;
    for &(index, part) in hierarchy.subregisters(id) {
        writeln!(out, "\tSubReg {} = {}", hierarchy[index].name, registers[part].name)?;
    }
    hierarchy.units(id).try_for_each(|unit| writeln!(out, "\tRegUnit {}", unit.index()))
}
