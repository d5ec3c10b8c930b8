//! An `include` inside a body or a value, whose file makes sense only in its includer's text.
//!
//! `llvm-tblgen` includes in its lexer. Here each file has a tree of its own, so such an includer
//! is parsed once more with the included text in place, and the evaluator reads that.

use std::sync::Arc;

use rowan::{TextRange, TextSize};
use rustc_hash::FxHashMap;
use syntax::{Cursor, EventKind, Macro, Parse, SyntaxKind};

use crate::program::{Inclusion, Source};
use crate::{Place, limits};

/// A file with some of its includes replaced by their text.
#[derive(Clone, Debug)]
pub(crate) struct Spliced {
    pub(crate) source: Arc<Source>,
    pub(crate) pieces: Pieces,
}

/// Where each stretch of a spliced text starts in it, and where it comes from. Never empty.
#[derive(Clone, Debug)]
pub(crate) struct Pieces(Arc<[(TextSize, Place)]>);

impl Pieces {
    /// Where a range of the spliced text is written. One that ends in another file is cut short.
    pub(crate) fn place(&self, range: TextRange) -> Place {
        let first = self.0.partition_point(|(start, _)| *start <= range.start()) - 1;
        let last = self.0.partition_point(|(start, _)| *start < range.end()).saturating_sub(1);
        let within = |index: usize, offset: TextSize| {
            let (start, piece) = self.0[index];
            piece.range.start() + piece.range.len().min(offset - start)
        };
        let (file, start) = (self.0[first].1.file, within(first, range.start()));
        let last = (first..=last).rfind(|&index| self.0[index].1.file == file).unwrap_or(first);
        Place { file, range: TextRange::new(start, within(last, range.end()).max(start)) }
    }
}

/// Whether `range` lies in the body of a class or `def`.
pub(crate) fn is_in_body(parse: &Parse, range: TextRange) -> bool {
    fn child(node: Cursor<'_>, range: TextRange) -> Option<Cursor<'_>> {
        node.nodes().find(|child| child.range().contains_range(range))
    }
    std::iter::successors(Some(parse.cursor()), |&node| child(node, range))
        .any(|node| node.kind() == SyntaxKind::Body)
}

/// Whether an `include` of the file may stand inside a statement. Anywhere but among the items of
/// a body, that makes a syntax error of the file alone.
pub(crate) fn may_be_needed(parse: &Parse) -> bool {
    let mut includes = parse.events().iter().filter(|event| event.kind == EventKind::Include);
    includes.any(|event| !parse.errors().is_empty() || is_in_body(parse, event.range))
}

/// Whether a file holds something other than statements.
pub(crate) fn is_fragment(parse: &Parse) -> bool {
    let first = parse.cursor().nodes().next();
    first.map_or(parse.events().is_empty(), |first| !first.kind().is_statement())
}

/// The inclusion `host`, with the includes whose paths stand at `paths` replaced, and all within
/// those. `None` if the text would be larger than a file may be.
pub(crate) fn splice(
    inclusions: &[Inclusion],
    host: usize,
    paths: &[TextRange],
) -> Option<Spliced> {
    let later = inclusions.iter().enumerate().skip(host + 1);
    let found = later.filter(|(_, it)| it.source.is_some());
    let mut splicer = Splicer {
        inclusions,
        by_includer: found.filter_map(|(index, it)| Some((it.from?, index))).collect(),
        text: String::new(),
        macros: Vec::new(),
        pieces: Vec::new(),
    };
    splicer
        .add(host, &|path| paths.binary_search_by_key(&path.start(), |it| it.start()).is_ok())?;
    let Splicer { text, macros, pieces, .. } = splicer;
    let source = inclusions[host].source.as_ref()?.with_text(text.into(), macros);
    Some(Spliced { source: Arc::new(source), pieces: Pieces(pieces.into()) })
}

struct Splicer<'a> {
    inclusions: &'a [Inclusion],
    by_includer: FxHashMap<(usize, TextSize), usize>,
    text: String,
    macros: Vec<Macro>,
    pieces: Vec<(TextSize, Place)>,
}

impl Splicer<'_> {
    fn add(&mut self, index: usize, is_replaced: &dyn Fn(TextRange) -> bool) -> Option<()> {
        let source = self.inclusions[index].source.as_ref()?;
        let (tree, mut copied) = (source.parse.syntax(), TextSize::new(0));
        for event in source.parse.events().iter().filter(|it| it.kind == EventKind::Include) {
            let included = self.by_includer.get(&(index, event.range.end())).copied();
            let Some(included) = included.filter(|_| is_replaced(event.range)) else { continue };
            let path = tree.token_at_offset(event.range.start()).right_biased();
            let keyword = std::iter::successors(path, |token| token.prev_token())
                .find(|token| token.kind() == SyntaxKind::IncludeKeyword)?;
            self.copy(source, TextRange::new(copied, keyword.text_range().start()))?;
            self.add(included, &|_| true)?;
            copied = event.range.end();
        }
        self.copy(source, TextRange::new(copied, TextSize::of(&*source.text)))
    }

    fn copy(&mut self, source: &Source, range: TextRange) -> Option<()> {
        let start = TextSize::of(&self.text);
        let defined = source.macros.iter().filter(|it| range.contains_inclusive(it.from));
        let moved = |it: &Macro| Macro { from: start + (it.from - range.start()), ..it.clone() };
        self.macros.extend(defined.map(moved));
        self.pieces.push((start, Place { file: source.file, range }));
        // The line end closes a last comment, and lets a directive come first.
        self.text.extend([&source.text[range], "\n"]);
        (self.text.len() <= limits::FILE_SIZE).then_some(())
    }
}
