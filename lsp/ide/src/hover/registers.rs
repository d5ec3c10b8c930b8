//! Registers, their classes and subregister indices, and value types.

use evaluate::Record;
use machine::{BitRange, IndexOrigin, ModeId, RegisterId, SubRegIndexId, Target, ValueType};

use crate::markdown::{Markdown, code, codes, count, escape, some};

pub(super) fn register(target: &Target, record: Record, out: &mut Markdown) {
    let registers = target.registers();
    let Some(id) = registers.register_of(record.id()) else { return };
    if let Some(diagram) = diagram(target, id) {
        out.block("text", &diagram);
    }
    let register = &registers[id];
    let owners = registers.hierarchy().super_registers(id).map(|(_, owner)| &registers[owner].name);
    out.facts([
        (
            "Assembly",
            Some(&register.asm_name).filter(|it| !it.is_empty()).map(code).unwrap_or_default(),
        ),
        ("Encoding", register.encoding.map(|number| number.to_string()).unwrap_or_default()),
        ("Part of", some(owners.map(code), 8)),
        ("Classes", codes(registers.classes_of(id).iter().map(|&class| &registers[class].name))),
    ]);
}

/// A bar for the register and one for each subregister, with the highest bit on the left.
fn diagram(target: &Target, id: RegisterId) -> Option<String> {
    const CELLS: u32 = 32;
    const MOST_ROWS: usize = 16;
    let (registers, hierarchy) = (target.registers(), target.registers().hierarchy());
    let span = |index: SubRegIndexId| {
        let BitRange { offset, size } = hierarchy[index].range(ModeId::DEFAULT);
        let (start, size) = (u32::from(offset?), u32::from(size.filter(|&size| size > 0)?));
        Some((start, start + size))
    };
    let parts =
        hierarchy.subregisters(id).iter().filter(|(_, part)| !registers[*part].is_artificial);
    let mut parts: Vec<_> = parts.map(|&(index, part)| (span(index), index, part)).collect();
    if parts.is_empty() {
        return None;
    }
    parts
        .sort_by_key(|(span, ..)| std::cmp::Reverse(span.map(|(start, end)| (end - start, start))));
    let reach = parts.iter().filter_map(|(span, ..)| Some((*span)?.1)).max().unwrap_or(1);
    let sizes =
        registers.classes_of(id).iter().map(|&it| registers[it].size(ModeId::DEFAULT).register);
    let size = sizes.filter(|&size| size >= reach).min().unwrap_or(reach);

    let mut rows = vec![(&registers[id].name, Some((0, size)), "")];
    rows.extend(
        parts.iter().map(|&(span, index, part)| {
            (&registers[part].name, span, hierarchy[index].name.as_str())
        }),
    );
    let hidden = rows.len().saturating_sub(MOST_ROWS);
    rows.truncate(MOST_ROWS);
    let width = rows.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
    let lines = rows.iter().map(|(name, span, index)| {
        let (start, end) = span.unwrap_or_default();
        let scale = |bit: u32| u64::from(bit) * u64::from(CELLS);
        let cells = scale(start) / u64::from(size)..scale(end).div_ceil(u64::from(size));
        let bar: String =
            (0..CELLS).rev().map(|it| if cells.contains(&it.into()) { '█' } else { '·' }).collect();
        let bits = span.map_or("?".to_owned(), |(start, end)| format!("{}-{start}", end - 1));
        format!("{name:width$} {bar} {bits:>7} {index}").trim_end().to_owned()
    });
    let more = (hidden > 0).then(|| format!("and {hidden} more"));
    Some(lines.chain(more).collect::<Vec<_>>().join("\n"))
}

pub(super) fn class(target: &Target, record: Record, out: &mut Markdown) {
    let registers = target.registers();
    let record = record.def("RegClass").unwrap_or(record);
    let Some(class) = registers.class_of(record.id()).map(|id| &registers[id]) else { return };
    let types = class.types.iter().map(|it| target.value_types().describe(it, target.modes()));
    let members = codes(class.members.iter().map(|&member| &registers[member].name));
    out.facts([
        ("Types", codes(types.collect::<indexmap::IndexSet<_>>())),
        ("Size", by_mode(target, |mode| format!("{} bits", class.size(mode).register))),
        ("Members", members),
        ("Allocatable", if class.is_allocatable { "" } else { "no" }.to_owned()),
    ]);
}

/// A fact in the default mode, and in the modes where it differs.
fn by_mode(target: &Target, fact: impl Fn(ModeId) -> String) -> String {
    let default = fact(ModeId::DEFAULT);
    let others = target.modes().iter().map(|(id, mode)| (fact(id), mode));
    let others = others.filter(|(other, _)| *other != default);
    let others = some(others.map(|(other, mode)| format!("{other} in {}", code(&mode.name))), 4);
    if others.is_empty() { default } else { format!("{default} ({others})") }
}

pub(super) fn subregister_index(target: &Target, id: SubRegIndexId, out: &mut Markdown) {
    let hierarchy = target.registers().hierarchy();
    let index = &hierarchy[id];
    let name = |id: SubRegIndexId| code(&hierarchy[id].name);
    out.paragraph(&match &index.origin {
        IndexOrigin::Declared(_) => String::new(),
        IndexOrigin::Composed { outer, inner } => {
            format!("Inferred: the {} part of the {} part.", name(*inner), name(*outer))
        }
        IndexOrigin::Concatenated(parts) => {
            format!("Inferred: {} together.", some(parts.iter().map(|&part| name(part)), 32))
        }
    });
    let bits =
        |bits: Option<u16>| bits.map_or("unknown".to_owned(), |bits| count(bits.into(), "bit"));
    let compositions = hierarchy.indices().filter_map(|(inner, _)| {
        Some(format!("its {} is {}", name(inner), name(hierarchy.compose(id, inner)?)))
    });
    out.facts([
        ("Offset", by_mode(target, |mode| bits(index.range(mode).offset))),
        ("Size", by_mode(target, |mode| bits(index.range(mode).size))),
        ("Lanes", code(format!("{:#x}", index.lane_mask))),
        ("Compositions", some(compositions, 6)),
    ]);
}

pub(super) fn value_type(target: &Target, record: Record, out: &mut Markdown) {
    let types = target.value_types();
    let Some(own) = types.of_record(record.id()) else { return };
    let shape = by_mode(target, |mode| {
        own.get(mode).map_or("none".to_owned(), |&id| shape(target, &types[id]))
    });
    let holds = |held: &machine::ByMode<_>| {
        target
            .modes()
            .iter()
            .any(|(mode, _)| own.get(mode).is_some() && held.get(mode) == own.get(mode))
    };
    let classes = target.registers().classes().filter(|(_, class)| class.types.iter().any(holds));
    let classes =
        Some(codes(classes.map(|(_, class)| &class.name))).filter(|list| !list.is_empty());
    out.facts([("Shape", shape), ("Classes", classes.unwrap_or("none holds it".to_owned()))]);
}

fn shape(target: &Target, value_type: &ValueType) -> String {
    let ValueType { size, element_count, .. } = *value_type;
    match value_type.element.map(|element| escape(&target.value_types()[element].name)) {
        Some(element) if value_type.is_scalable => {
            format!("vscale × {element_count} × {element}, at least {size} bits")
        }
        Some(element) => format!("{element_count} × {element}, {size} bits"),
        None if value_type.is_overloaded => "a placeholder for several types".to_owned(),
        None if value_type.is_integer => format!("{size}-bit integer"),
        None if value_type.is_float => format!("{size}-bit floating point"),
        None if size > 0 => format!("{size} bits"),
        None => "no fixed size".to_owned(),
    }
}
