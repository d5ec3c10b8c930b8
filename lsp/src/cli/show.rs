//! `tdls show`.

use std::io::Write;

use super::input::Input;
use super::select::options::SubtargetOptions;
use super::{Error, Outcome, report, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A record, or a name such as that of -mcpu or -mattr, a mnemonic, or `llvm.sqrt`.
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Print one JSON object a line.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subtarget: SubtargetOptions,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load_with(false, |database, recipe| {
        let mut recipe = recipe.clone();
        recipe.settings.subtarget = arguments.subtarget.over(recipe.settings.subtarget.as_deref());
        ide::analysis::configure(database, &recipe);
        Ok(())
    })?;
    let errors: Vec<_> =
        snapshot.world().diagnostics().iter().filter(|it| it.is_error()).cloned().collect();
    let status = report::diagnostics(&snapshot, &errors);
    if arguments.subtarget.is_given() {
        arguments.subtarget.open(&snapshot)?;
    }
    let found = arguments.names.iter().map(|name| ide::show::show(&snapshot, name));
    let found: Vec<_> = found.collect::<Result<_, _>>().map_err(Error::input)?;
    let mut out = stdout();
    for (index, shown) in found.iter().flatten().enumerate() {
        if arguments.json {
            writeln!(out, "{}", serde_json::to_string(shown)?)?;
            continue;
        }
        let place = shown
            .location
            .as_ref()
            .map(|it| format!("{}:{}\n", report::display_path(&it.path), it.line));
        let text = report::printable(&ide::plain(&shown.markdown));
        writeln!(
            out,
            "{}{}{}",
            if index == 0 { "" } else { "\n" },
            place.unwrap_or_default(),
            text.trim_end()
        )?;
    }
    Ok(status)
}
