//! `tdls patterns --global-isel`.

use std::cmp::Reverse;
use std::io::Write;

use ide::selection::counted;
use indexmap::IndexMap;
use patterns::{GlobalIsel, LlvmFormat, Pattern, PatternSet, Skip};
use serde_json::json;

use super::{Arguments, Printer};
use crate::cli::Error;

/// How many culprits each reason lists.
const LISTED: usize = 5;

pub(super) fn print(
    printer: &Printer,
    set: &PatternSet,
    patterns: &[Pattern],
    arguments: &Arguments,
    out: &mut impl Write,
) -> Result<(), Error> {
    let (world, importer) = (printer.world, GlobalIsel::new(printer.world, set));
    if arguments.llvm_format {
        let format = LlvmFormat::new(world, set);
        let mut imported = patterns.iter().filter(|&&pattern| importer.skip(pattern).is_none());
        return Ok(imported.try_for_each(|&pattern| writeln!(out, "{}", format.rule(pattern)))?);
    }
    let written = patterns.iter().filter(|pattern| !pattern.is_variant());
    let verdicts: Vec<_> = written.map(|&pattern| (pattern, importer.skip(pattern))).collect();
    if arguments.json {
        let entry = |&(pattern, skip): &(Pattern, Option<Skip>)| {
            json!({
                "record": printer.name(pattern.record()),
                "place": printer.place(pattern),
                "mode": printer.mode(pattern),
                "source": pattern.source().display(world).to_string(),
                "imported": skip.is_none(),
                "reason": skip.map(|it| it.obstacle.words()[0]),
                "culprit": skip.and_then(|it| it.culprit).map(|it| printer.name(it)),
                "message": skip.map(|it| it.describe(world)),
            })
        };
        let lines: Vec<_> = verdicts.iter().map(|it| entry(it).to_string()).collect();
        return Ok(writeln!(out, "[\n{}\n]", lines.join(",\n"))?);
    }

    let mut reasons = IndexMap::<_, IndexMap<_, Vec<_>>>::new();
    for &(pattern, skip) in &verdicts {
        if !arguments.names.is_empty() {
            let verdict =
                skip.map_or("imported".to_owned(), |it| format!("skipped: {}", it.describe(world)));
            writeln!(
                out,
                "{}: {}\n    {verdict}",
                printer.place(pattern),
                pattern.source().display(world)
            )?;
        }
        if let Some(Skip { obstacle, culprit }) = skip {
            let name = culprit.map(|it| patterns::short_name(world.record(it)));
            reasons.entry(obstacle).or_default().entry(name).or_default().push(pattern);
        }
    }
    let total = |culprits: &IndexMap<_, Vec<_>>| culprits.values().map(Vec::len).sum::<usize>();
    let imported = verdicts.len() - reasons.values().map(total).sum::<usize>();
    writeln!(
        out,
        "GlobalISel imports {imported} of {}, not counting commuted variants.",
        counted(verdicts.len(), "pattern")
    )?;
    reasons.sort_by_key(|_, culprits| Reverse(total(culprits)));
    for (obstacle, culprits) in reasons.iter_mut().filter(|_| arguments.names.is_empty()) {
        let [_, fault, cure] = obstacle.words();
        writeln!(
            out,
            "\n{:7}  {} {fault}{}{cure}",
            total(culprits),
            obstacle.subject(),
            if cure.is_empty() { "" } else { "; " }
        )?;
        culprits.sort_by_key(|_, patterns| Reverse(patterns.len()));
        for (name, patterns) in culprits.iter().take(LISTED) {
            let name = name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
            writeln!(out, "{:14}  {name}as at {}", patterns.len(), printer.place(patterns[0]))?;
        }
    }
    Ok(())
}
