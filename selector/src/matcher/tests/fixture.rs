//! The test machine, built once.

use std::fmt::Write;
use std::sync::{LazyLock, Mutex};

use semantics::Database;
use semantics::fixture::Editor;

use crate::matcher::{Detail, Selection, Selector, Settings};
use crate::sample::{Problem, Question, WrittenSettings};

static MACHINE: LazyLock<Mutex<Database>> = LazyLock::new(|| Mutex::new(machine_with("")));

pub(super) fn editor_with(more: &str) -> Editor {
    let includes = include_str!("../../../../examples/toy/include/llvm/Target/Target.td");
    Editor::of(&format!("{}\n{more}\n//- Target.td\n{includes}", include_str!("machine.td")))
}

pub(super) fn machine_with(more: &str) -> Database {
    let database = editor_with(more).database;
    let world = database.world();
    let mut errors = [world.diagnostics(), &patterns::errors(&database)].concat();
    errors.retain(|found| found.is_error());
    assert_eq!(evaluate::fixture::render(world, &errors), "");
    database
}

pub(super) fn selector() -> Selector<'static> {
    thread_local! {
        static OWN: &'static Database = Box::leak(Box::new(MACHINE.lock().unwrap().clone()));
    }
    Selector::new(OWN.with(|database| *database)).unwrap()
}

/// `settings` are features, or assumptions if they have a `=`.
pub(super) fn select(settings: &str, text: &str) -> Result<Vec<Selection>, Problem> {
    let mut written = WrittenSettings::default();
    match settings.contains('=') {
        true => written.read_assumptions(settings, 0)?,
        false => written.read_subtarget(&format!("-mattr={settings}"), 0)?,
    }
    let subtarget = selector().subtarget(&Settings::from(&written)).unwrap();
    let (subtarget, Question::Dags(samples)) = selector().read_question(&subtarget, text)? else {
        panic!("no DAG")
    };
    let select = |sample| {
        let [quick, full] = [Detail::Winner, Detail::Reasons]
            .map(|detail| selector().select(&subtarget, sample, detail));
        assert!(
            quick.instructions().eq(full.instructions()),
            "asking for reasons changes no answer"
        );
        full
    };
    Ok(samples.iter().map(select).collect())
}

/// The instructions of a sample, in order.
pub(super) fn instructions(settings: &str, text: &str) -> String {
    select(settings, text).unwrap()[0].instructions().collect::<Vec<_>>().join(" ")
}

/// The summary, the code and the notable candidates; or the error with the text that it marks.
pub(super) fn report(settings: &str, text: &str) -> String {
    let selections = match select(settings, text) {
        Ok(selections) => selections,
        Err(problem) => return format!("`{}`: {}\n", &text[problem.range], problem.message),
    };
    let mut out = String::new();
    for selection in selections {
        let main = selection.main().unwrap();
        _ = writeln!(out, "{}", main.summary(selector()));
        for line in &selection.lines {
            _ = writeln!(out, "    {}", line.text);
        }
        for candidate in main.notable() {
            _ = writeln!(out, "  {}: {}", selector().title_of(candidate.pattern), candidate.reason);
        }
    }
    out
}
