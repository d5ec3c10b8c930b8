//! Requests whose answers are places.

use evaluate::Place;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tower_lsp::lsp_types::request::GotoImplementationParams;
use tower_lsp::lsp_types::{self as lsp, GotoDefinitionResponse};

use super::kinds;
use crate::server::convert::offset_in;
use crate::server::dispatch::{Context, Subject};
use ide::analysis::{Position, Snapshot};
use ide::cpp::{self, CppLocation, Destination};
use ide::hierarchy::{self, Item};
use ide::references::{self, Role};
use ide::{definition, links, selection, workspace_symbols};

const MOST_SYMBOLS: usize = 256;

impl Context<'_> {
    fn locations(&self, places: impl IntoIterator<Item = Place>) -> Vec<lsp::Location> {
        places.into_iter().filter_map(|place| self.convert.location(place)).collect()
    }

    fn cpp_location(&self, location: &CppLocation) -> Option<lsp::Location> {
        self.convert.location_in(&location.path, location.range.into())
    }
}

/// What several roots find, with the places in the files that they share listed once.
fn of_all_roots(
    contexts: &[Context],
    find: impl Fn(&Context) -> Option<Vec<lsp::Location>>,
) -> Vec<lsp::Location> {
    let mut locations: Vec<_> = contexts.iter().filter_map(find).flatten().collect();
    if contexts.len() > 1 {
        let mut seen = FxHashSet::default();
        locations.retain(|it| {
            seen.insert((it.uri.clone(), it.range.start.line, it.range.start.character))
        });
    }
    locations
}

pub(super) fn definition(
    context: &Context,
    params: lsp::GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (snapshot, position) = (&context.snapshot, params.text_document_position_params.position);
    if let Subject::Cpp(path, lines) = &context.subject {
        let places = cpp::definition_in_cpp(
            snapshot,
            path,
            offset_in(lines, position, context.client().unit),
        );
        return (!places.is_empty()).then(|| context.locations(places).into());
    }
    let position = context.position(position)?;
    if let Some(places) = selection::definition(snapshot, position) {
        return Some(context.locations(places).into());
    }
    let destinations = cpp::definition(snapshot, position);
    if !destinations.is_empty() {
        let locations = destinations.iter().filter_map(|destination| match destination {
            Destination::Cpp(location) => context.cpp_location(location),
            Destination::TableGen(place) => context.convert.location(*place),
        });
        return Some(GotoDefinitionResponse::Array(locations.collect()));
    }
    let found = definition::definition(snapshot, position)?;
    let locations = context.locations(found.targets);
    if !context.client().definition_links {
        return Some(locations.into());
    }
    let origin_selection_range =
        context.convert.range(Place { file: position.file, range: found.origin });
    let links = locations.into_iter().map(|lsp::Location { uri, range }| lsp::LocationLink {
        origin_selection_range,
        target_uri: uri,
        target_range: range,
        target_selection_range: range,
    });
    Some(GotoDefinitionResponse::Link(links.collect()))
}

pub(super) fn references(contexts: &[Context], params: lsp::ReferenceParams) -> Vec<lsp::Location> {
    of_all_roots(contexts, |context| {
        let snapshot = &context.snapshot;
        let found = references::references(
            snapshot,
            context.position(params.text_document_position.position)?,
        )?;
        let uses = found
            .uses
            .iter()
            .filter(|it| params.context.include_declaration || it.role != Role::Declaration);
        let mut locations = context.locations(uses.map(|it| it.place));
        for &record in &found.records {
            snapshot.check_cancelled();
            let mut uses = cpp::uses(snapshot, record);
            if context.options.generated_references {
                uses.extend(cpp::generated_uses(snapshot, record, &[]));
            }
            locations.extend(uses.iter().filter_map(|it| context.cpp_location(it)));
        }
        Some(locations)
    })
}

pub(super) fn highlights(
    context: &Context,
    params: lsp::DocumentHighlightParams,
) -> Option<Vec<lsp::DocumentHighlight>> {
    let position = context.position(params.text_document_position_params.position)?;
    let highlights =
        references::highlights(&context.snapshot, position).into_iter().filter_map(|it| {
            let kind = match it.role {
                Role::Declaration | Role::Write => lsp::DocumentHighlightKind::WRITE,
                Role::Read => lsp::DocumentHighlightKind::READ,
            };
            Some(lsp::DocumentHighlight {
                range: context.convert.range(it.place)?,
                kind: Some(kind),
            })
        });
    Some(highlights.collect())
}

pub(super) fn implementations(
    contexts: &[Context],
    params: GotoImplementationParams,
) -> Vec<lsp::Location> {
    of_all_roots(contexts, |context| {
        let position = context.position(params.text_document_position_params.position)?;
        Some(context.locations(hierarchy::implementations(&context.snapshot, position)))
    })
}

fn hierarchy_items(
    context: &Context,
    position: lsp::Position,
    find: impl FnOnce(&Snapshot, Position) -> Vec<Item>,
) -> Option<Vec<lsp::TypeHierarchyItem>> {
    let items =
        find(&context.snapshot, context.position(position)?).into_iter().filter_map(|item| {
            let lsp::Location { uri, range: selection_range } =
                context.convert.location(item.place)?;
            let range = context
                .convert
                .range(Place { range: item.extent.cover(item.place.range), ..item.place })?;
            let kind = kinds::symbol(item.kind, &context.client().document_symbols);
            Some(lsp::TypeHierarchyItem {
                name: item.name,
                kind,
                tags: None,
                detail: None,
                uri,
                range,
                selection_range,
                data: None,
            })
        });
    Some(items.collect())
}

pub(super) fn hierarchy_item(
    context: &Context,
    params: lsp::TypeHierarchyPrepareParams,
) -> Option<Vec<lsp::TypeHierarchyItem>> {
    let find =
        |snapshot: &Snapshot, position| Vec::from_iter(hierarchy::item_at(snapshot, position));
    hierarchy_items(context, params.text_document_position_params.position, find)
        .filter(|it| !it.is_empty())
}

pub(super) fn supertypes(
    context: &Context,
    params: lsp::TypeHierarchySupertypesParams,
) -> Option<Vec<lsp::TypeHierarchyItem>> {
    let find = |snapshot: &Snapshot, position| {
        hierarchy::supertypes(snapshot, position, &params.item.name)
    };
    hierarchy_items(context, params.item.selection_range.start, find)
}

pub(super) fn subtypes(
    context: &Context,
    params: lsp::TypeHierarchySubtypesParams,
) -> Option<Vec<lsp::TypeHierarchyItem>> {
    hierarchy_items(context, params.item.selection_range.start, hierarchy::subtypes)
}

pub(super) fn links(
    context: &Context,
    _: lsp::DocumentLinkParams,
) -> Option<Vec<lsp::DocumentLink>> {
    let file = context.file()?;
    let links = links::links(&context.snapshot, file).into_iter().filter_map(|(range, target)| {
        let (range, target) =
            (context.convert.range(Place { file, range })?, context.convert.uri(target));
        Some(lsp::DocumentLink { range, target, tooltip: None, data: None })
    });
    Some(links.collect())
}

/// `SymbolInformation` without its deprecated field.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Symbol {
    pub(super) name: String,
    pub(super) kind: lsp::SymbolKind,
    pub(super) location: lsp::Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) container_name: Option<String>,
}

pub(super) fn workspace_symbols(
    contexts: &[Context],
    params: lsp::WorkspaceSymbolParams,
) -> Vec<Symbol> {
    let mut ranked = Vec::new();
    let mut seen = FxHashSet::default();
    for context in contexts {
        for (rank, item) in
            workspace_symbols::search(&context.snapshot, &params.query).into_iter().enumerate()
        {
            let Some(location) = context.convert.location(item.place) else { continue };
            if seen.insert((item.name.clone(), location.uri.clone())) {
                ranked.push((
                    rank,
                    Symbol {
                        name: item.name,
                        kind: kinds::symbol(item.kind, &context.client().workspace_symbols),
                        location,
                        container_name: None,
                    },
                ));
            }
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(MOST_SYMBOLS).map(|(_, symbol)| symbol).collect()
}

#[derive(serde::Deserialize, serde::Serialize)]
pub(super) struct NameParams {
    name: String,
}

pub(super) fn definition_of_name(
    context: &Context,
    NameParams { name }: NameParams,
) -> Option<lsp::Location> {
    let world = context.snapshot.world();
    let place =
        world.def(&name).map(|it| it.place()).or_else(|| Some(world.class(&name)?.place()))?;
    context.convert.location(context.snapshot.to_current(place)?)
}
