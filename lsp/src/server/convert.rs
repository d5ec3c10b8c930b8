//! Between our places and the protocol's URIs, lines and columns.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use evaluate::{File, Place, TextRange, TextSize};
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{self as lsp, Url};

use super::capabilities::Client;
use super::uris::Uris;
use ide::analysis::Snapshot;
use project::lines::{Lines, Unit};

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

/// Markdown, or for a client that cannot show it, the same without fences and escapes.
pub(super) fn markup(markdown: String, is_supported: bool) -> lsp::MarkupContent {
    if is_supported {
        return lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: markdown };
    }
    lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value: ide::plain(&markdown) }
}

type Addressed = (Url, Arc<Lines>);

/// Converts the places of one root. Those in files that it no longer includes give `None`.
pub(super) struct Converter<'db> {
    pub(super) snapshot: Snapshot<'db>,
    pub(super) client: Arc<Client>,
    pub(super) uris: Arc<Uris>,
    /// One answer may name a file thousands of times, and a URI is slow to make.
    files: RefCell<FxHashMap<File, Option<Addressed>>>,
}

impl<'db> Converter<'db> {
    pub(super) fn new(snapshot: Snapshot<'db>, client: Arc<Client>, uris: Arc<Uris>) -> Self {
        Self { snapshot, client, uris, files: RefCell::default() }
    }

    fn with_file<T>(&self, file: File, convert: impl FnOnce(&Url, &Lines) -> T) -> Option<T> {
        let find = || Some((self.uris.uri(self.snapshot.path(file))?, self.snapshot.lines(file)?));
        let mut files = self.files.borrow_mut();
        files.entry(file).or_insert_with(find).as_ref().map(|(uri, lines)| convert(uri, lines))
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

    /// For a file that need not be part of the program, such as C++.
    pub(super) fn location_in(&self, path: &Path, range: Range<usize>) -> Option<lsp::Location> {
        let (uri, lines) = self.any_file(path)?;
        Some(lsp::Location::new(uri, range_in(&lines, range, self.client.unit)))
    }

    /// The same for a line and a character in it, both counted from 0.
    pub(super) fn location_at(
        &self,
        path: &Path,
        line: usize,
        column: usize,
    ) -> Option<lsp::Location> {
        let offset = self.any_file(path)?.1.offset(line, column, Unit::Character);
        self.location_in(path, offset..offset)
    }

    fn any_file(&self, path: &Path) -> Option<(Url, Arc<Lines>)> {
        Some((self.uris.uri(self.snapshot.db().canonical(path))?, self.snapshot.lines_at(path)?))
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
