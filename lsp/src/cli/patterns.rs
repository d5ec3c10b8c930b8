//! `tdls patterns`: the selection patterns in the order in which they are tried.

mod global_isel;

use std::io::{self, Write};

use evaluate::{Diagnostic, RecordId, World};
use machine::Target;
use patterns::{LlvmFormat, ModeCondition, Node, NodeKind, Pattern, PatternSet};
use serde::Serialize;

use super::filter::fits;
use super::input::Input;
use super::{Error, Outcome, report, stdout};
use ide::analysis::Snapshot;
use project::lines::Unit;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Print only the patterns that mention one of these records: an instruction, node, fragment,
    /// register class or predicate. A `*` stands for any text.
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Print a JSON array with the typed trees.
    #[arg(long, conflicts_with = "llvm_format")]
    json: bool,
    /// Print the `// Src:` and `// Dst:` comments of `llvm-tblgen -gen-dag-isel`, or those of `-gen-global-isel`.
    #[arg(long)]
    llvm_format: bool,
    /// Say which patterns GlobalISel imports, and why it skips the others.
    #[arg(long)]
    global_isel: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let world = snapshot.world();
    // A pattern with an error is missing from the output. Warnings are left to `tdls check`.
    let report_errors = |mut diagnostics: Vec<Diagnostic>| {
        diagnostics.retain(Diagnostic::is_error);
        report::diagnostics(&snapshot, &diagnostics)
    };
    let status = report_errors(world.diagnostics().to_vec());
    let (Some(target), Some(set)) = (snapshot.target(), snapshot.patterns()) else {
        return Err(Error::input("the file defines no `Target`, so it has no patterns"));
    };
    let mut status = status.max(report_errors(patterns::errors(snapshot.db())));
    if target.instructions().iter().any(|instruction| instruction.is_broken) {
        status = status.max(report_errors(snapshot.db().target_diagnostics().to_vec()));
    }

    let patterns = select(world, set, &arguments.names)?;
    let printer = Printer { snapshot: &snapshot, world, target };
    let mut out = stdout();
    if arguments.global_isel {
        global_isel::print(&printer, set, &patterns, &arguments, &mut out)?;
    } else if arguments.llvm_format {
        let format = LlvmFormat::new(world, set);
        patterns
            .iter()
            .filter(|&&pattern| format.lists(pattern))
            .try_for_each(|&pattern| writeln!(out, "{}", format.display(pattern)))?;
    } else if arguments.json {
        printer.json(&patterns, &mut out)?;
    } else {
        printer.table(&patterns, &mut out)?;
    }
    out.flush()?;
    Ok(status)
}

fn select<'s>(
    world: &World,
    set: &'s PatternSet,
    names: &[String],
) -> Result<Vec<Pattern<'s>>, Error> {
    if names.is_empty() {
        return Ok(set.patterns().collect());
    }
    let mut wanted = Vec::new();
    for name in names {
        let earlier = wanted.len();
        wanted.extend(
            world.defs().filter(|record| fits(name, &record.name())).map(|record| record.id()),
        );
        if wanted.len() == earlier {
            let known: Vec<_> = world.defs().map(|record| record.name()).collect();
            let hint = evaluate::closest_name(name, known.iter().map(|known| &**known));
            let hint =
                hint.map(|closest| format!("; did you mean `{closest}`?")).unwrap_or_default();
            return Err(Error::usage(format!("no record is called `{name}`{hint}")));
        }
    }
    let mut records = set.users_of_any(&wanted);
    records.extend(wanted);
    records.sort_unstable();
    Ok(set.patterns().filter(|pattern| records.binary_search(&pattern.record()).is_ok()).collect())
}

struct Printer<'a> {
    snapshot: &'a Snapshot<'a>,
    world: &'a World,
    target: &'a Target,
}

#[derive(Serialize)]
struct JsonPattern<'a> {
    rank: usize,
    record: String,
    place: String,
    complexity: i64,
    cost: u32,
    code_size: u32,
    variant: bool,
    mode: Option<&'a str>,
    predicates: Vec<String>,
    implicit_results: Vec<String>,
    source: JsonNode<'a>,
    result: JsonNode<'a>,
}

#[derive(Serialize)]
struct JsonNode<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    types: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    predicates: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operands: Vec<JsonNode<'a>>,
}

impl<'a> Printer<'a> {
    fn table(&self, patterns: &[Pattern], out: &mut impl Write) -> io::Result<()> {
        writeln!(out, " RANK  COMPLEXITY  COST  PATTERN")?;
        for &pattern in patterns {
            let (rank, source) = (pattern.id().index() + 1, pattern.source().display(self.world));
            writeln!(out, "{rank:5}  {:10}  {:4}  {source}", pattern.complexity(), pattern.cost())?;
            writeln!(out, "{:27}=> {}", "", pattern.result().display(self.world))?;
            let predicates = self.names(pattern.predicates());
            let remarks = [
                Some(self.place(pattern)),
                pattern.is_variant().then(|| "commuted".to_owned()),
                self.mode(pattern).map(|mode| format!("in {mode}")),
                (!predicates.is_empty()).then(|| format!("if {}", predicates.join(", "))),
            ];
            writeln!(
                out,
                "{:27}{}",
                "",
                remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
            )?;
        }
        Ok(())
    }

    /// One pattern a line, so that a large target is never held in memory as JSON.
    fn json(&self, patterns: &[Pattern], out: &mut impl Write) -> Result<(), Error> {
        write!(out, "[")?;
        for (index, &pattern) in patterns.iter().enumerate() {
            writeln!(out, "{}", if index == 0 { "" } else { "," })?;
            let entry = JsonPattern {
                rank: pattern.id().index() + 1,
                record: self.name(pattern.record()),
                place: self.place(pattern),
                complexity: pattern.complexity(),
                cost: pattern.cost(),
                code_size: pattern.code_size(),
                variant: pattern.is_variant(),
                mode: self.mode(pattern),
                predicates: self.names(pattern.predicates()),
                implicit_results: self.names(pattern.implicit_results()),
                source: self.json_node(pattern.source()),
                result: self.json_node(pattern.result()),
            };
            write!(out, "{}", serde_json::to_string(&entry)?)?;
        }
        Ok(writeln!(out, "\n]")?)
    }

    fn json_node(&self, node: Node) -> JsonNode<'a> {
        JsonNode {
            record: node.kind().record().map(|record| self.name(record)),
            value: if let NodeKind::Integer(value) = node.kind() { Some(value) } else { None },
            name: node.name().map(|name| self.world.text(name)),
            types: node
                .types()
                .iter()
                .map(|&id| self.target.value_types()[id].name.as_str())
                .collect(),
            predicates: node.predicates().map(|call| self.name(call.predicate.record)).collect(),
            operands: node.children().map(|child| self.json_node(child)).collect(),
        }
    }

    fn name(&self, record: RecordId) -> String {
        self.world.record(record).name().into_owned()
    }

    fn names(&self, records: &[RecordId]) -> Vec<String> {
        records.iter().map(|&record| self.name(record)).collect()
    }

    fn mode(&self, pattern: Pattern) -> Option<&'a str> {
        match pattern.mode() {
            ModeCondition::Any => None,
            ModeCondition::In(mode) => Some(&self.target.modes()[mode].name),
            ModeCondition::Default { .. } => Some("DefaultMode"),
        }
    }

    /// `FILE:LINE` of the outermost `def` or `defm` that made the pattern.
    fn place(&self, pattern: Pattern) -> String {
        let record = self.world.record(pattern.record());
        let statement = record.origin().find(|origin| origin.kind != evaluate::OriginKind::Foreach);
        let place = statement.map_or(record.place(), |origin| origin.place);
        let line = self
            .snapshot
            .lines(place.file)
            .map_or(0, |lines| lines.line_and_column(place.range.start().into(), Unit::Byte).0);
        format!(
            "{}:{}",
            self.snapshot.path(place.file).file_name().unwrap_or_default().display(),
            line + 1
        )
    }
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(fits("ADD", "ADD") && !fits("ADD", "ADDI"));
        assert!(fits("ADD*", "ADD") && fits("*rr", "ADD32rr") && fits("A*32*r", "ADD32rr"));
        assert!(!fits("AB*BA", "ABA") && !fits("A*8*r", "ADD32rr"));
    }
}
