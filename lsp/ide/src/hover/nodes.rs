//! The nodes that patterns match: their profiles, their lowering, and intrinsics.

use evaluate::Record;
use indexmap::IndexMap;
use machine::backends::intrinsics;
use selector::cpp::Action;

use super::link;
use crate::analysis::Snapshot;
use crate::markdown::{Markdown, code, codes, count, escape, some};
use crate::selection::{Session, cpp_location};

/// A node, fragment, intrinsic or `ComplexPattern`.
pub(super) fn node(snapshot: &Snapshot, record: Record, out: &mut Markdown) {
    if record.is_a("Intrinsic") {
        return intrinsic(record, out);
    }
    let profile = record.def("TypeProfile");
    let number = |field| profile?.int(field).map(usize::try_from);
    let results = number("NumResults").map(Result::unwrap_or_default);
    let shape = results.zip(number("NumOperands")).map(|(results, operands)| {
        let operands =
            operands.map_or("any number of operands".to_owned(), |it| count(it, "operand"));
        format!("{}, {operands}", count(results, "result"))
    });
    let fragments = record.list("Fragments").iter().map(|fragment| code(fragment.to_string()));
    out.facts([
        ("Opcode", record.string("Opcode").map(code).unwrap_or_default()),
        ("Shape", shape.unwrap_or_default()),
    ]);
    let constraints = profile.into_iter().flat_map(|it| it.defs("Constraints"));
    out.list("Types", constraints.filter_map(|it| constraint(it, results?)), 6);
    out.facts([
        ("Matches", some(fragments, 4)),
        ("Selected by", record.string("SelectFunc").map(code).unwrap_or_default()),
        ("Properties", codes(record.defs("Properties").map(Record::name))),
    ]);
    if let Some(opcode) = record
        .string("Opcode")
        .filter(|it| it.starts_with("ISD::") && number("NumOperands") != Some(Ok(0)))
    {
        lowering(snapshot, opcode, out);
    }
}

fn constraint(record: Record, results: usize) -> Option<String> {
    let value = |field| {
        let number = usize::try_from(record.int(field)?).ok()?;
        Some(match number.checked_sub(results) {
            Some(operand) => format!("operand {operand}"),
            None if results == 1 => "the result".to_owned(),
            None => format!("result {number}"),
        })
    };
    let relations = [
        ("SDTCisVT", "is"),
        ("SDTCVecEltisVT", "is a vector of"),
        ("SDTCisPtrTy", "is a pointer"),
        ("SDTCisInt", "is integer"),
        ("SDTCisFP", "is floating-point"),
        ("SDTCisVec", "is a vector"),
        ("SDTCisSameAs", "has the type of"),
        ("SDTCisVTSmallerThanOp", "names a type narrower than"),
        ("SDTCisOpSmallerThanOp", "is narrower than"),
        ("SDTCisEltOfVec", "is an element of"),
        ("SDTCisSubVecOfVec", "is a part of"),
        ("SDTCisSameNumEltsAs", "has as many elements as"),
        ("SDTCisSameSizeAs", "is as wide as"),
    ];
    let (_, relation) = relations.into_iter().find(|(class, _)| record.is_a(*class))?;
    let object = ["OtherOperandNum", "BigOperandNum", "OtherOpNum"].into_iter().find_map(value);
    let object = object.or_else(|| record.def("VT").map(|it| code(it.name())));
    Some(
        format!("{} {relation} {}", value("OperandNum")?, object.unwrap_or_default())
            .trim_end()
            .to_owned(),
    )
}

fn lowering(snapshot: &Snapshot, opcode: &str, out: &mut Markdown) -> Option<()> {
    let session = Session::new(snapshot).filter(|it| it.selector().has_cpp_files())?;
    let subtarget = session.default_subtarget().ok()?;
    let mut by_action = IndexMap::<_, Vec<_>>::new();
    for (ty, lowering) in session.selector().actions(&subtarget, opcode) {
        let label = format!(
            "{}{}",
            lowering.setting.action,
            if lowering.undecided.is_empty() { "" } else { ", probably" }
        );
        let shown = lowering
            .setting
            .place
            .map_or_else(|| escape(ty.name()), |it| cpp_location(&it).link(ty.name()));
        by_action.entry((lowering.setting.action == Action::Legal, label)).or_default().push(shown);
    }
    by_action.sort_keys();
    let flags = subtarget.settings().to_string();
    out.facts([(
        "Actions with",
        if flags.is_empty() || by_action.is_empty() { String::new() } else { code(flags) },
    )]);
    by_action.into_iter().for_each(|((_, label), types)| out.list(&label, types, 6));

    let nodes = || snapshot.world().derived_in_order("SDNode");
    let built =
        selector::library(snapshot.db()).lowered_to(opcode).into_iter().map(|(opcode, place)| {
            let (name, place) =
                (opcode.rsplit("::").next().unwrap_or_default(), cpp_location(&place));
            let record = nodes().find(|it| it.string("Opcode") == Some(&opcode));
            place.link(name)
                + &record
                    .map(|it| format!(" ({})", link(snapshot, it.id(), &it.name())))
                    .unwrap_or_default()
        });
    out.list("Its custom lowering names", built, 6);
    Some(())
}

fn intrinsic(record: Record, out: &mut Markdown) {
    out.facts([("In IR", code(intrinsics::name_of(record)))]);
    let mut overloaded = 0..;
    let mut types =
        |field| record.defs(field).map(|it| type_words(it, &mut overloaded)).collect::<Vec<_>>();
    let (results, mut parameters) = (types("RetTypes"), types("ParamTypes"));
    let mut properties = Vec::new();
    for property in record.defs("IntrProperties") {
        let class =
            property.parents().next().map(|it| it.name()).filter(|_| property.is_anonymous());
        let name = code(class.unwrap_or(property.given_name()));
        // Number 0 is the result.
        match property
            .int("ArgNo")
            .and_then(|it| parameters.get_mut(usize::try_from(it.checked_sub(1)?).ok()?))
        {
            Some(parameter) => *parameter += &format!(" ({name})"),
            None => properties.push(name),
        }
    }
    out.list("Takes", parameters, 10);
    out.list("Gives", results, 10);
    out.list("Properties", properties, 10);
}

/// Overloaded types are called `T0`, `T1` and so on, in the order in which they come.
fn type_words(declared: Record, overloaded: &mut std::ops::RangeFrom<usize>) -> String {
    let name_of =
        |record: Record| record.def("VT").map(|it| it.name().into_owned()).unwrap_or_default();
    let class = declared.parents().next().map(|it| it.name()).unwrap_or_default();
    if let Some(number) =
        ["Number", "OverloadIndex"].into_iter().find_map(|field| declared.int(field))
    {
        let element =
            declared.def("ElTy").map(|it| code(it.name())).unwrap_or("elements".to_owned());
        return match class {
            "LLVMMatchType" => format!("`T{number}`"),
            "LLVMExtendedType" => format!("`T{number}` widened"),
            "LLVMTruncatedType" => format!("`T{number}` narrowed"),
            "LLVMVectorElementType" => format!("an element of `T{number}`"),
            "LLVMScalarOrSameVectorWidth" => {
                format!("as many {element} as `T{number}` has elements")
            }
            _ => format!("{} of `T{number}`", code(class)),
        };
    }
    let any = match &*name_of(declared) {
        "Any" => "type",
        "iAny" => "integer",
        "fAny" => "floating-point type",
        "vAny" => "vector",
        "pAny" | "iPTRAny" => "pointer",
        "iPTR" => return "a pointer".to_owned(),
        "isVoid" if declared.given_name().contains("vararg") => return "any more".to_owned(),
        _ if declared.is_anonymous() => return code(name_of(declared)),
        _ => {
            return code(declared.given_name().trim_start_matches("llvm_").trim_end_matches("_ty"));
        }
    };
    format!("any {any} `T{}`", overloaded.next().unwrap_or_default())
}
