//! `tdls select --batch`: one JSON answer a line for each JSON question.

use std::collections::BTreeMap;
use std::io::{BufRead, Write};

use selector::matcher::Settings;
use serde::Deserialize;

use crate::cli::{Outcome, Status, stdout};
use ide::selection::{Breadth, Explanation, Session};

/// Other fields are ignored, so that a question can carry the caller's own.
#[derive(Deserialize)]
struct Question {
    dag: String,
    triple: Option<String>,
    cpu: Option<String>,
    features: Option<String>,
    abi: Option<String>,
    /// Those of the function.
    attributes: Option<BTreeMap<String, String>>,
    #[serde(default)]
    assume: BTreeMap<String, bool>,
    /// Whether to list the candidates with their reasons.
    #[serde(default)]
    reasons: bool,
}

pub(super) fn error(message: &str) -> serde_json::Value {
    serde_json::json!({ "verdict": "error", "message": message })
}

/// A bad question gets an answer too, and is no error of the command.
pub(super) fn serve(session: &Session<'_>, lists_all: bool) -> Outcome {
    let mut out = stdout();
    for line in std::io::stdin().lock().split(b'\n') {
        let bytes = line?;
        let (line, _) = evaluate::decode(&bytes);
        if line.trim().is_empty() {
            continue;
        }
        match answer(session, &line, lists_all) {
            Ok(explanation) => serde_json::to_writer(&mut out, &explanation)?,
            Err(message) => serde_json::to_writer(&mut out, &error(&message))?,
        }
        writeln!(out)?;
        // The caller may wait for this answer before it asks again.
        out.flush()?;
    }
    Ok(Status::Success)
}

fn answer(session: &Session<'_>, line: &str, lists_all: bool) -> Result<Explanation, String> {
    let question: Question =
        serde_json::from_str(line).map_err(|error| format!("not a question: {error}"))?;
    let mut settings = session.defaults.clone();
    if let Some(triple) = question.triple {
        settings = Settings { triple, assumptions: settings.assumptions, ..Settings::default() };
    }
    if let Some(cpu) = question.cpu {
        (settings.cpu, settings.features) = (cpu, String::new());
    }
    let abi = question.abi.filter(|abi| !abi.is_empty());
    settings.options.extend(abi.map(|abi| ("target-abi".to_owned(), abi)));
    settings.attributes.extend(question.attributes.into_iter().flatten());
    settings.assumptions.retain(|(name, _)| !question.assume.contains_key(name));
    settings.assumptions.extend(question.assume);
    let settings = settings.with_features(question.features.as_deref().unwrap_or_default());
    let subtarget =
        session.selector().subtarget(&settings).map_err(|unknown| unknown.to_string())?;
    let breadth = match (lists_all, question.reasons) {
        (true, _) => Breadth::All,
        (false, true) => Breadth::Notable,
        (false, false) => Breadth::Winner,
    };
    let explanations = session
        .explain_question(&subtarget, &question.dag, breadth, &[])
        .map_err(|problem| problem.message)?;
    match <[Explanation; 1]>::try_from(explanations) {
        Ok([explanation]) => Ok(explanation),
        Err(blocks) => {
            Err(format!("a question is about one basic block, but this dump has {}", blocks.len()))
        }
    }
}
