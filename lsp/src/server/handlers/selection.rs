//! The requests that explain selections and report coverage. See docs/protocol.md.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types as lsp;

use crate::server::dispatch::{Context, refusal, unwritable};
use crate::server::extensions::DocumentParams;
use ide::selection::{self, Breadth, Explanation, Functions, NO_TARGET, Session};
use project::lit::Llc;

pub(super) fn explain(
    context: &Context,
    params: lsp::TextDocumentPositionParams,
) -> Result<Option<Value>> {
    let explanation =
        context.position(params.position).and_then(|it| selection::explain(&context.snapshot, it));
    explanation
        .transpose()
        .map_err(refusal)?
        .map(|explanation| to_json(context, &explanation))
        .transpose()
}

#[derive(Deserialize, Serialize)]
pub(super) struct SelectParams {
    text: String,
    subtarget: Option<String>,
}

pub(super) fn select(context: &Context, params: SelectParams) -> Result<Vec<Value>> {
    let explanations =
        selection::explain_text(&context.snapshot, &params.text, params.subtarget.as_deref());
    explanations.map_err(refusal)?.iter().map(|explanation| to_json(context, explanation)).collect()
}

#[derive(Deserialize, Serialize)]
pub(super) struct IrParams {
    text: String,
    line: usize,
}

pub(super) fn select_ir(context: &Context, params: IrParams) -> Result<Vec<Value>> {
    let session = Session::new(&context.snapshot).ok_or_else(|| refusal(NO_TARGET))?;
    let settings = match context.options.is_trusted {
        true => context.snapshot.settings(),
        false => &context.options.context.settings,
    };
    let llc = Llc::find(settings).map_err(refusal)?;
    // The module says what it is for, better than a choice that was made for samples.
    let (given, function) = (Default::default(), Functions::AtLine(params.line.saturating_add(1)));
    let found = selection::explain_ir(
        &session,
        &params.text,
        &given,
        &llc,
        &function,
        Breadth::Notable,
        &[],
    );
    found.map_err(refusal)?.0.iter().map(|explanation| to_json(context, explanation)).collect()
}

#[derive(Deserialize, Serialize)]
pub(super) struct DiffParams {
    base: Option<String>,
}

pub(super) fn diff(context: &Context, params: DiffParams) -> Result<Value> {
    let name = params.base.as_deref().unwrap_or("HEAD");
    let diff = ide::diff::diff(&context.snapshot, context.base, name).map_err(refusal)?;
    Ok(json!({ "markdown": diff.markdown(false) }))
}

pub(super) fn subtarget_at(
    context: &Context,
    params: lsp::TextDocumentPositionParams,
) -> Option<Value> {
    let (subtarget, is_written) =
        selection::subtarget_at(&context.snapshot, context.position(params.position)?);
    Some(json!({ "subtarget": subtarget, "isWritten": is_written }))
}

pub(super) fn coverage(context: &Context, _: DocumentParams) -> Vec<Value> {
    let statements = selection::coverage(&context.snapshot).into_iter().filter_map(|it| {
        let location = context.convert.location(it.place)?;
        Some(json!({ "location": location, "patterns": it.patterns, "selected": it.selected, "samples": it.samples }))
    });
    statements.collect()
}

/// The JSON of `tdls select --json`, with the protocol's locations and ready-made renderings.
fn to_json(context: &Context, explanation: &Explanation) -> Result<Value> {
    let mut value = serde_json::to_value(explanation).map_err(unwritable)?;
    convert_locations(context, &mut value);
    value["markdown"] = explanation.markdown().into();
    value["text"] = explanation.plain().into();
    value["dot"] = explanation.dot().into();
    Ok(value)
}

fn convert_locations(context: &Context, value: &mut Value) {
    #[derive(Deserialize)]
    struct Counted {
        path: PathBuf,
        line: usize,
        column: usize,
    }
    match value {
        Value::Object(fields) if fields.contains_key("path") => {
            let location =
                Counted::deserialize(&*value).ok().and_then(|Counted { path, line, column }| {
                    context.convert.location_at(
                        &path,
                        line.saturating_sub(1),
                        column.saturating_sub(1),
                    )
                });
            *value = json!(location);
        }
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| convert_locations(context, field))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| convert_locations(context, item)),
        _ => {}
    }
}
