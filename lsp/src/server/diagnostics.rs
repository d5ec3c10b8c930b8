//! Publishes diagnostics as each stage yields them. Until a slower stage has caught up, its last
//! findings stay, moved along with the text.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use evaluate::{Diagnostic, File, Fix, Note, Place, Program, Severity};
use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{self as lsp, Url};

use super::convert::{Converter, range_in};
use super::state::State;
use ide::analysis::{Area, Shift, Snapshot, shown};
use project::lines::Lines;

/// From a file of an older program to its current text. Most layers are of the same program.
type Shifts = FxHashMap<(*const Program, File), Option<Shift>>;

/// Diagnostics, and the text that their places refer to.
struct Layer(Arc<Program>, Vec<Diagnostic>);

impl Layer {
    /// Those of the program itself are left out, as they are always known for the current text.
    fn of_evaluation(program: Arc<Program>, diagnostics: &[Diagnostic]) -> Self {
        let known: FxHashSet<_> = program.diagnostics().iter().collect();
        let diagnostics = diagnostics.iter().filter(|it| !known.contains(it)).cloned().collect();
        Self(program, diagnostics)
    }

    fn moved_to(&self, current: &Program, shifts: &mut Shifts) -> Vec<Diagnostic> {
        let mut moved = |place: Place| {
            let shift = || {
                Some(Shift::of(&self.0.source(place.file)?.text, &current.source(place.file)?.text))
            };
            Some(Place {
                range: shifts
                    .entry((Arc::as_ptr(&self.0), place.file))
                    .or_insert_with(shift)
                    .as_ref()?
                    .forward(place.range)?,
                ..place
            })
        };
        let diagnostic = |old: &Diagnostic| {
            let mut new = Diagnostic { place: moved(old.place)?, ..old.clone() };
            new.notes
                .retain_mut(|Note { place, .. }| moved(*place).map(|it| *place = it).is_some());
            new.fixes.retain_mut(|Fix { place, .. }| moved(*place).map(|it| *place = it).is_some());
            Some(new)
        };
        self.1.iter().filter_map(diagnostic).collect()
    }
}

/// What the background stages of a root last found.
#[derive(Clone, Default)]
pub(super) struct Findings {
    language: Option<Arc<Layer>>,
    areas: BTreeMap<Area, Arc<Layer>>,
}

impl Findings {
    pub(super) fn edit_evaluated(
        &mut self,
        program: Arc<Program>,
        edited: Place,
        diagnostics: Vec<Diagnostic>,
    ) {
        let mut layer = Layer::of_evaluation(program, &diagnostics);
        let fresh: FxHashSet<_> = layer.1.iter().map(|it| it.place).collect();
        let is_redone = |place: Place| {
            fresh.contains(&place)
                || place.file == edited.file && place.range.start() < edited.range.end()
        };
        let old = self
            .language
            .take()
            .map(|old| old.moved_to(&layer.0, &mut Shifts::default()))
            .unwrap_or_default();
        layer.1.extend(old.into_iter().filter(|it| !is_redone(it.place)));
        self.language = Some(Arc::new(layer));
    }

    pub(super) fn evaluated(&mut self, program: Arc<Program>, diagnostics: &[Diagnostic]) {
        self.language = Some(Arc::new(Layer::of_evaluation(program, diagnostics)));
    }

    pub(super) fn found(
        &mut self,
        area: Area,
        program: Arc<Program>,
        diagnostics: Vec<Diagnostic>,
    ) {
        self.areas.insert(area, Arc::new(Layer(program, diagnostics)));
    }

    pub(super) fn has(&self, area: Area) -> bool {
        self.areas.contains_key(&area)
    }

    /// After a fault, nothing will come to replace them.
    pub(super) fn forget_areas(&mut self) {
        self.areas.clear();
    }

    /// Everything that the user is to see, placed in the current text.
    pub(super) fn current(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        let program = snapshot.program();
        let mut shifts = Shifts::default();
        let layers = self.language.iter().chain(self.areas.values());
        let all = program
            .diagnostics()
            .iter()
            .cloned()
            .chain(layers.flat_map(|it| it.moved_to(program, &mut shifts)));
        shown(snapshot, all)
    }
}

/// What the client was last told of each file, and the version that it was about.
pub(super) type Published = BTreeMap<Url, (Option<i32>, Vec<lsp::Diagnostic>)>;

impl State {
    pub(super) fn publish_diagnostics(&mut self) {
        let mut all = Published::new();
        // An open file hears of its own root; any other file, of the first root that includes it.
        let mut owners: FxHashMap<PathBuf, _> =
            self.documents.values().filter_map(|it| Some((it.path.clone()?, it.root?))).collect();
        for (&id, root) in &self.roots {
            let converter = self.converter(root.snapshot());
            for diagnostic in root.findings.current(&root.snapshot()) {
                let path = converter.snapshot.path(diagnostic.place.file);
                if *owners.entry(path.to_owned()).or_insert(id) == id
                    && let Some(uri) = self.uris.uri(path)
                {
                    all.entry(uri).or_default().1.extend(to_lsp(&converter, &diagnostic));
                }
            }
        }
        for problem in &self.problems {
            let Some(uri) = self.uris.uri(&problem.path) else { continue };
            let range = range_in(
                &Lines::new(problem.text.clone()),
                problem.range.clone(),
                self.client.unit,
            );
            let (severity, source) =
                (Some(lsp::DiagnosticSeverity::ERROR), Some("tdls".to_owned()));
            let diagnostic = lsp::Diagnostic::new(
                range,
                severity,
                None,
                source,
                problem.message.clone(),
                None,
                None,
            );
            all.entry(uri).or_default().1.push(diagnostic);
        }
        for (uri, document) in &self.documents {
            // A clean file is told so too, once that is known.
            let root = document.root.and_then(|id| self.roots.get(&id));
            let is_known = root
                .zip(document.path.as_ref())
                .is_some_and(|(root, path)| root.database.has_world() && root.includes(path));
            if is_known || all.contains_key(uri) {
                all.entry(uri.clone()).or_default().0 = Some(document.version);
            }
        }

        let cleared =
            self.published.iter().filter(|(uri, old)| !all.contains_key(uri) && !old.1.is_empty());
        let nothing = (None, Vec::new());
        let changed = all.iter().filter(|(uri, new)| self.published.get(uri) != Some(new));
        for (uri, (version, diagnostics)) in cleared.map(|(uri, _)| (uri, &nothing)).chain(changed)
        {
            let params =
                lsp::PublishDiagnosticsParams::new(uri.clone(), diagnostics.clone(), *version);
            self.outbox.notify::<PublishDiagnostics>(params);
        }
        self.published = all;
    }
}

pub(super) fn to_lsp(converter: &Converter, diagnostic: &Diagnostic) -> Option<lsp::Diagnostic> {
    let mut message = diagnostic.message.clone();
    let mut related = Vec::new();
    for note in &diagnostic.notes {
        let Some(location) = converter.location(note.place) else { continue };
        if converter.client.related_information {
            related.push(lsp::DiagnosticRelatedInformation {
                location,
                message: note.message.clone(),
            });
        } else if let Some(name) = converter.snapshot.path(note.place.file).file_name() {
            message += &format!(
                "\n{}:{}: {}",
                name.display(),
                location.range.start.line + 1,
                note.message
            );
        }
    }
    Some(lsp::Diagnostic {
        range: converter.range(diagnostic.place)?,
        severity: Some(match diagnostic.severity {
            Severity::Error => lsp::DiagnosticSeverity::ERROR,
            Severity::Warning => lsp::DiagnosticSeverity::WARNING,
            Severity::Note => lsp::DiagnosticSeverity::INFORMATION,
        }),
        code: Some(lsp::NumberOrString::String(diagnostic.code.name.to_owned())),
        code_description: converter
            .client
            .code_links
            .then(|| super::reference::link(diagnostic.code.name))
            .flatten()
            .map(|href| lsp::CodeDescription { href }),
        source: Some("tdls".to_owned()),
        message,
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..lsp::Diagnostic::default()
    })
}
