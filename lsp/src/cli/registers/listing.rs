//! The register model by name, as the tables and the JSON show it.

use machine::{ModeId, RegisterClassId, RegisterId, SubRegIndexId, Target};
use serde::Serialize;

use crate::cli::filter::Filter;

#[derive(Serialize)]
pub(super) struct Listing<'t> {
    pub(super) registers: Vec<Register<'t>>,
    pub(super) indices: Vec<Index<'t>>,
    pub(super) classes: Vec<Class<'t>>,
    pub(super) pressure_sets: Vec<PressureSet<'t>>,
}

#[derive(Serialize)]
pub(super) struct Register<'t> {
    pub(super) name: &'t str,
    pub(super) asm_name: &'t str,
    pub(super) encoding: Option<i64>,
    pub(super) subregisters: Vec<Subregister<'t>>,
    pub(super) aliases: Vec<&'t str>,
    pub(super) units: Vec<usize>,
    /// The declared ones.
    pub(super) classes: Vec<&'t str>,
}

#[derive(Serialize)]
pub(super) struct Subregister<'t> {
    pub(super) index: &'t str,
    pub(super) register: &'t str,
}

#[derive(Serialize)]
pub(super) struct Index<'t> {
    pub(super) name: &'t str,
    pub(super) ranges: Vec<Range<'t>>,
    /// In hexadecimal, since JSON's numbers cannot hold 64 bits.
    pub(super) lane_mask: String,
    pub(super) inferred_from: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Range<'t> {
    pub(super) mode: &'t str,
    pub(super) offset: Option<u16>,
    pub(super) size: Option<u16>,
}

#[derive(Serialize)]
pub(super) struct Class<'t> {
    pub(super) name: &'t str,
    pub(super) types: Vec<String>,
    pub(super) sizes: Vec<Size<'t>>,
    pub(super) allocatable: bool,
    /// In allocation order.
    pub(super) members: Vec<&'t str>,
    pub(super) lane_mask: String,
    pub(super) subclasses: Vec<&'t str>,
    pub(super) superclasses: Vec<&'t str>,
    pub(super) weight: i64,
    pub(super) weight_limit: u32,
    pub(super) pressure_sets: Vec<&'t str>,
    pub(super) inferred_from: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Size<'t> {
    pub(super) mode: &'t str,
    pub(super) register: u32,
    pub(super) spill: u32,
    pub(super) alignment: u32,
}

#[derive(Serialize)]
pub(super) struct PressureSet<'t> {
    pub(super) name: &'t str,
    pub(super) limit: u32,
}

impl<'t> Listing<'t> {
    pub(super) fn new(target: &'t Target, filter: &Filter) -> Self {
        let model = target.registers();
        let registers = model.iter().filter(|(_, register)| filter.admits(&register.name));
        let indices = model.hierarchy().indices().filter(|(_, index)| filter.admits(&index.name));
        let classes = model.lattice().iter().filter(|(_, class)| filter.admits(&class.name));
        let sets = model.pressure().sets().iter().filter(|set| filter.admits(&set.name));
        Self {
            registers: registers.map(|(id, _)| register(target, id)).collect(),
            indices: indices.map(|(id, _)| index(target, id)).collect(),
            classes: classes.map(|(id, _)| class(target, id)).collect(),
            pressure_sets: sets
                .map(|set| PressureSet { name: &set.name, limit: set.limit })
                .collect(),
        }
    }
}

/// The value in the default mode, and in each mode where it differs, with the mode's name.
fn by_mode<T: PartialEq>(
    target: &Target,
    value: impl Fn(ModeId) -> T,
) -> impl Iterator<Item = (&str, T)> {
    let default = value(ModeId::DEFAULT);
    let values = target.modes().iter().map(move |(id, mode)| (id, mode.name.as_str(), value(id)));
    let distinct = values.filter(move |(id, _, value)| *id == ModeId::DEFAULT || *value != default);
    distinct.map(|(_, name, value)| (name, value))
}

fn register(target: &Target, id: RegisterId) -> Register<'_> {
    let registers = target.registers();
    let (register, hierarchy) = (&registers[id], registers.hierarchy());
    let subregister = |&(index, part): &(SubRegIndexId, RegisterId)| Subregister {
        index: &hierarchy[index].name,
        register: &registers[part].name,
    };
    Register {
        name: &register.name,
        asm_name: &register.asm_name,
        encoding: register.encoding,
        subregisters: hierarchy.subregisters(id).iter().map(subregister).collect(),
        aliases: register.aliases.iter().map(|&alias| &*registers[alias].name).collect(),
        units: hierarchy.units(id).map(|unit| unit.index()).collect(),
        classes: registers.classes_of(id).iter().map(|&class| &*registers[class].name).collect(),
    }
}

fn index(target: &Target, id: SubRegIndexId) -> Index<'_> {
    let hierarchy = target.registers().hierarchy();
    let index = &hierarchy[id];
    let ranges = by_mode(target, |mode| index.range(mode));
    Index {
        name: &index.name,
        ranges: ranges
            .map(|(mode, range)| Range { mode, offset: range.offset, size: range.size })
            .collect(),
        lane_mask: format!("{:#x}", index.lane_mask),
        inferred_from: hierarchy.inferred_from(id),
    }
}

fn class(target: &Target, id: RegisterClassId) -> Class<'_> {
    let registers = target.registers();
    let (lattice, pressure) = (registers.lattice(), registers.pressure());
    let class = &lattice[id];
    let model = &registers[class.allocated_like];
    let members = model.members.iter().filter(|member| class.members.binary_search(member).is_ok());
    let sizes = by_mode(target, |mode| registers[class.sized_like].size(mode));
    let names = |ids: &[RegisterClassId]| {
        ids.iter().filter(|&&other| other != id).map(|&other| &*lattice[other].name).collect()
    };
    Class {
        name: &class.name,
        types: model
            .types
            .iter()
            .map(|types| target.value_types().describe(types, target.modes()))
            .collect(),
        sizes: sizes
            .map(|(mode, size)| Size {
                mode,
                register: size.register,
                spill: size.spill,
                alignment: size.alignment,
            })
            .collect(),
        allocatable: model.is_allocatable,
        members: members.map(|&member| &*registers[member].name).collect(),
        lane_mask: format!("{:#x}", class.lane_mask),
        subclasses: names(&class.subclasses),
        superclasses: names(&class.superclasses),
        weight: pressure[id].weight,
        weight_limit: pressure[id].limit,
        pressure_sets: pressure[id].sets.iter().map(|&set| &*pressure.sets()[set].name).collect(),
        inferred_from: lattice.inferred_from(id, registers.hierarchy()),
    }
}
