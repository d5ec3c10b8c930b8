//! One function for each request, which calls a feature and converts its answer.

mod text;

use super::dispatch::{Handler, Needs, typed};
use super::extensions;

pub(super) fn for_method(method: &str) -> Option<Handler> {
    use Handler::{Root, State, Text};
    Some(match method {
        "textDocument/formatting" => Text(typed(text::formatting)),
        "textDocument/rangeFormatting" => Text(typed(text::range_formatting)),
        "tdls/status" => State(extensions::status),
        "tdls/roots" => State(extensions::roots),
        "tdls/setRoot" => State(extensions::set_root),
        "tdls/subtargets" => Root(Needs::Last, typed(extensions::subtargets)),
        "tdls/setSubtarget" => State(extensions::set_subtarget),
        _ => return None,
    })
}

/// Everything else in a C++ file is left to its own server.
pub(super) fn serves_cpp(method: &str) -> bool {
    matches!(method, "textDocument/definition" | "textDocument/hover")
}
