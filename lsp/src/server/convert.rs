//! Between our places and the protocol's URIs, lines and columns.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use semantics::{File, Place, TextRange, TextSize};
use tower_lsp::lsp_types::{self as lsp, Url};

use super::capabilities::Client;
use super::uris::Uris;
use crate::analysis::Sources;
use crate::lines::{Lines, Unit};
use crate::project::files::{Files, canonical};

pub(super) fn position_in(lines: &Lines, offset: usize, unit: Unit) -> lsp::Position {
    let (line, column) = lines.line_and_column(offset, unit);
    lsp::Position::new(line as u32, column as u32)
}

pub(super) fn range_in(lines: &Lines, range: Range<usize>, unit: Unit) -> lsp::Range {
    lsp::Range::new(position_in(lines, range.start, unit), position_in(lines, range.end, unit))
}

pub(super) fn offset_in(lines: &Lines, position: lsp::Position, unit: Unit) -> TextSize {
    TextSize::new(lines.offset(position.line as usize, position.character as usize, unit) as u32)
}

pub(super) fn text_range_in(lines: &Lines, range: lsp::Range, unit: Unit) -> TextRange {
    let [start, end] = [range.start, range.end].map(|position| offset_in(lines, position, unit));
    TextRange::new(start.min(end), start.max(end))
}

type Known = Option<(Url, Arc<Lines>)>;

/// Converts the places of one root. Those in files that it no longer includes give `None`.
pub(super) struct Converter {
    pub(super) sources: Arc<Sources>,
    pub(super) client: Arc<Client>,
    pub(super) uris: Arc<Uris>,
    disk: Files,
    files: RefCell<FxHashMap<File, Known>>,
    other_files: RefCell<FxHashMap<PathBuf, Known>>,
}

impl Converter {
    pub(super) fn new(
        sources: Arc<Sources>,
        client: Arc<Client>,
        uris: Arc<Uris>,
        disk: Files,
    ) -> Self {
        Self {
            sources,
            client,
            uris,
            disk,
            files: RefCell::default(),
            other_files: RefCell::default(),
        }
    }

    fn with_file<T>(&self, file: File, convert: impl FnOnce(&Url, &Lines) -> T) -> Option<T> {
        let find = || Some((self.uris.uri(self.sources.path(file)?)?, self.sources.lines(file)?));
        self.files
            .borrow_mut()
            .entry(file)
            .or_insert_with(find)
            .as_ref()
            .map(|(uri, lines)| convert(uri, lines))
    }

    pub(super) fn uri(&self, file: File) -> Option<Url> {
        self.with_file(file, |uri, _| uri.clone())
    }

    pub(super) fn range(&self, place: Place) -> Option<lsp::Range> {
        self.with_file(place.file, |_, lines| range_in(lines, place.range.into(), self.client.unit))
    }

    pub(super) fn location(&self, place: Place) -> Option<lsp::Location> {
        Some(lsp::Location::new(self.uri(place.file)?, self.range(place)?))
    }

    /// For a file that is no part of the program, such as C++.
    pub(super) fn location_in(&self, path: &Path, range: Range<usize>) -> Option<lsp::Location> {
        let find = || {
            let path = canonical(path);
            Some((self.uris.uri(&path)?, Arc::new(Lines::new(self.disk.read_text(&path)?))))
        };
        let mut files = self.other_files.borrow_mut();
        let (uri, lines) = files.entry(path.to_owned()).or_insert_with(find).as_ref()?;
        Some(lsp::Location::new(uri.clone(), range_in(lines, range, self.client.unit)))
    }

    pub(super) fn offset(&self, file: File, position: lsp::Position) -> Option<TextSize> {
        self.with_file(file, |_, lines| offset_in(lines, position, self.client.unit))
    }

    pub(super) fn place(&self, file: File, range: lsp::Range) -> Option<Place> {
        self.with_file(file, |_, lines| Place {
            file,
            range: text_range_in(lines, range, self.client.unit),
        })
    }
}
