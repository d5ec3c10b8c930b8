//! `tdls coverage --matrix`: generic operations against value types.

use std::io::Write;

use selector::cpp::Action;
use selector::matcher::{Cell, Matrix, Subtarget, Support, Treatment};
use serde_json::json;

use crate::cli::Error;
use ide::selection::{Palette, Session, cpp_location};

/// Tables of more types than this are split.
const COLUMNS: usize = 12;

/// The word for a treatment, in the table and in JSON, and what it means.
fn describe(treatment: Treatment) -> (&'static str, &'static str) {
    match treatment {
        Treatment::Matched(Support::Pattern) => ("pattern", "a pattern takes any operands"),
        Treatment::Matched(Support::Conditional) => {
            ("maybe", "a pattern takes any operands if its C++ agrees")
        }
        Treatment::Matched(Support::Partial) => ("partial", "patterns take only special operands"),
        Treatment::Matched(Support::Nothing) | Treatment::Lowered(Action::Legal) => {
            ("-", "no pattern")
        }
        Treatment::Lowered(Action::Custom) => ("custom", "the target's C++ lowers it first"),
        Treatment::Lowered(Action::Expand) => ("expand", "LLVM expands it first"),
        Treatment::Lowered(Action::Promote) => ("promote", "LLVM does it in another type"),
        Treatment::Lowered(Action::LibCall) => ("libcall", "LLVM calls a library"),
        Treatment::SelectedByHand => {
            ("c++", "the target's `Select` or `PreprocessISelDAG` has a case for it")
        }
        Treatment::Unselectable => {
            ("MISSING", "legal, with neither a pattern nor C++: a likely \"Cannot select\"")
        }
    }
}

pub(super) fn print(
    out: &mut impl Write,
    session: &Session<'_>,
    subtarget: &Subtarget,
    as_json: bool,
    lists_all: bool,
) -> Result<(), Error> {
    let matrix = session.selector().matrix(subtarget);
    if as_json {
        write_json(out, session, subtarget, &matrix)
    } else {
        write_tables(out, &matrix, lists_all)
    }
}

fn write_json(
    out: &mut impl Write,
    session: &Session<'_>,
    subtarget: &Subtarget,
    matrix: &Matrix,
) -> Result<(), Error> {
    let mut cells = Vec::new();
    for (operation, row) in &matrix.rows {
        for (ty, cell) in
            matrix.types.iter().zip(row).filter_map(|(ty, cell)| Some((ty, cell.as_ref()?)))
        {
            let (word, _) = describe(cell.treatment());
            cells.push(json!({
                "operation": operation,
                "type": ty.name(),
                "treatment": if word == "-" { "nothing".to_owned() } else { word.to_lowercase() },
                "undecided": cell.is_undecided(),
                "instruction": cell.pattern.and_then(|pattern| session.selector().instruction_of(pattern)),
                "location": cell.pattern.and_then(|pattern| session.pattern_location(pattern)),
                "cpp": cell.lowering.as_ref().and_then(|lowering| lowering.setting.place.as_ref()).map(cpp_location),
            }));
        }
    }
    let types: Vec<_> = matrix.types.iter().map(|ty| ty.name()).collect();
    Ok(writeln!(
        out,
        "{}",
        json!({ "subtarget": subtarget.settings().to_string(), "types": types, "cells": cells })
    )?)
}

fn write_tables(out: &mut impl Write, matrix: &Matrix, lists_all: bool) -> Result<(), Error> {
    let Palette { strong, faint, good, doubtful, bad } = Palette::for_stdout();
    let style = |treatment: Treatment| match treatment {
        Treatment::Matched(Support::Pattern) => good,
        Treatment::Matched(Support::Conditional | Support::Partial)
        | Treatment::Lowered(Action::Custom)
        | Treatment::SelectedByHand => doubtful,
        Treatment::Unselectable => bad,
        _ => faint,
    };
    let is_telling = |cell: &Cell| {
        lists_all
            || !matches!(
                cell.treatment(),
                Treatment::Matched(Support::Nothing) | Treatment::Lowered(Action::Expand)
            )
    };
    let names = matrix.rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut legend = indexmap::IndexSet::new();
    for start in (0..matrix.types.len()).step_by(COLUMNS) {
        let columns = start..matrix.types.len().min(start + COLUMNS);
        let width = matrix.types[columns.clone()]
            .iter()
            .map(|ty| ty.name().len())
            .fold("pattern?".len(), usize::max);
        let heading: String = matrix.types[columns.clone()]
            .iter()
            .map(|ty| format!(" {:width$}", ty.name()))
            .collect();
        writeln!(out, "{:names$} {strong}{}{strong:#}", "", heading.trim_end())?;
        for (name, row) in matrix
            .rows
            .iter()
            .filter(|(_, row)| row[columns.clone()].iter().flatten().any(is_telling))
        {
            let mut line = format!("{name:names$} ");
            for cell in &row[columns.clone()] {
                let Some(cell) = cell else {
                    line += &" ".repeat(width + 1);
                    continue;
                };
                let ((word, meaning), style) =
                    (describe(cell.treatment()), style(cell.treatment()));
                legend.insert((word, meaning));
                legend.extend(
                    cell.is_undecided().then_some(("?", "undecided C++ may set another action")),
                );
                let word = format!("{word}{}", if cell.is_undecided() { "?" } else { "" });
                line += &format!(" {style}{word}{style:#}{}", " ".repeat(width - word.len()));
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        writeln!(out)?;
    }
    for (word, meaning) in &legend {
        writeln!(out, "{word:8} {faint}{meaning}{faint:#}")?;
    }
    if legend.is_empty() {
        writeln!(out, "This subtarget has no pattern for a generic operation.")?;
    } else if !lists_all {
        writeln!(
            out,
            "{faint}Operations that are expanded or have no pattern for any of a table's types are left out; --all lists them.{faint:#}"
        )?;
    }
    Ok(())
}
