//! A root file with its includes followed and its macros applied.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rowan::{TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{ErrorKind, Event, EventKind, Macro, Parse, SyntaxError};

use crate::splice::{self, Spliced};
use crate::{Code, Contents, Diagnostic, Encoding, File, Files, Place, codes, limits};

/// What `llvm-tblgen` would be given on its command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// The file that includes all others.
    pub file: File,
    /// Searched in order. `llvm-tblgen` tries the working directory first, which is the empty path.
    pub include_folders: Vec<PathBuf>,
    /// Defined before the first line.
    pub macros: Vec<String>,
    /// The major version of LLVM. Without one, whatever any version accepts is accepted.
    pub version: Option<u32>,
}

/// A file as one program reads it.
#[derive(Debug)]
pub struct Source {
    /// Its number.
    pub file: File,
    /// As it was found, which need not be canonical.
    pub path: PathBuf,
    /// The one spelling that all paths of the file share.
    pub canonical_path: Arc<Path>,
    /// Decoded.
    pub text: Arc<str>,
    /// How its bytes became the text.
    pub encoding: Encoding,
    /// Those that other files, or the root's settings, define for it.
    pub macros: Vec<Macro>,
    /// With those macros applied.
    pub parse: Tree,
}

/// A file's [`Parse`]. A single run lets go of it to save memory, and it is parsed again when
/// something asks for it.
#[derive(Debug)]
pub struct Tree {
    parse: OnceLock<Parse>,
    text: Arc<str>,
    macros: Vec<Macro>,
}

impl std::ops::Deref for Tree {
    type Target = Parse;

    fn deref(&self) -> &Parse {
        self.parse.get_or_init(|| syntax::parse_lazily(self.text.clone(), &self.macros))
    }
}

/// Without a look at the trees, which follow from the rest.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        (self.file, &self.path, &self.macros, self.encoding)
            == (other.file, &other.path, &other.macros, other.encoding)
            && Arc::ptr_eq(&self.text, &other.text)
    }
}

impl Source {
    fn without_tree(&self) -> Self {
        self.with_text(self.text.clone(), self.macros.clone())
    }

    pub(crate) fn with_text(&self, text: Arc<str>, macros: Vec<Macro>) -> Self {
        let parse = Tree { parse: OnceLock::new(), text: text.clone(), macros: macros.clone() };
        let (path, canonical_path) = (self.path.clone(), self.canonical_path.clone());
        Self { parse, path, canonical_path, text, macros, ..*self }
    }

    /// Whether a mistake keeps the rest of the file from being read.
    pub(crate) fn hides_its_end(&self) -> bool {
        self.parse.errors().iter().any(|error| {
            let is_string = self.text[error.range.start().into()..].starts_with('"');
            error.kind == ErrorKind::Directive
                || (error.kind == ErrorKind::Unterminated && !is_string)
        })
    }
}

/// The inclusion that has an `include`, and where that statement ends. The root has none.
pub(crate) type Includer = Option<(usize, TextSize)>;

/// One reading of a file. A file that is included twice has two.
#[derive(Clone, Debug)]
pub(crate) struct Inclusion {
    pub(crate) from: Includer,
    /// `None` if the `include` failed.
    pub(crate) source: Option<Arc<Source>>,
    /// What is evaluated in its place, if it has an `include` inside a statement.
    pub(crate) spliced: Option<Spliced>,
}

/// The files of a root, parsed. It does not borrow them.
#[derive(Debug)]
pub struct Program {
    root: Root,
    inclusions: Vec<Inclusion>,
    sources: Vec<Arc<Source>>,
    by_file: FxHashMap<File, usize>,
    by_path: FxHashMap<Arc<Path>, File>,
    includes: Vec<(Place, File)>,
    spellings: Vec<(PathBuf, File)>,
    diagnostics: Vec<Diagnostic>,
}

impl Program {
    /// What was loaded.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Each file once, in the order of inclusion.
    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    /// `None` if the program does not include the file.
    pub fn source(&self, file: File) -> Option<&Arc<Source>> {
        self.by_file.get(&file).map(|&index| &self.sources[index])
    }

    /// The file at a canonical path, if the program includes it.
    pub fn file(&self, path: &Path) -> Option<File> {
        self.by_path.get(path).copied()
    }

    /// The quoted path of each `include`, and the file that it found.
    pub fn includes(&self) -> impl Iterator<Item = (Place, File)> {
        self.includes.iter().copied()
    }

    /// Each path at which an `include` found a file.
    pub fn spellings(&self) -> impl Iterator<Item = (&Path, File)> {
        self.spellings.iter().map(|(path, file)| (&**path, *file))
    }

    /// What is wrong with the files' encodings, syntax and includes. A `World` repeats these.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn inclusions(&self) -> &[Inclusion] {
        &self.inclusions
    }
}

/// Follows the includes of `root`, and parses each file with the macros that reach it.
pub fn load(files: &dyn Files, root: &Root) -> Arc<Program> {
    Arc::new(load_with(files, root, None))
}

/// Takes each inclusion, in order and as early as can be. Returns whether to keep its tree.
type Announce<'a> = &'a mut dyn FnMut(Inclusion) -> bool;

/// With `announce`, `files` is not asked for trees.
pub(crate) fn load_with<'a>(
    files: &'a dyn Files,
    root: &Root,
    announce: Option<Announce<'a>>,
) -> Program {
    let program = Program {
        root: root.clone(),
        inclusions: Vec::new(),
        sources: Vec::new(),
        by_file: FxHashMap::default(),
        by_path: FxHashMap::default(),
        includes: Vec::new(),
        spellings: Vec::new(),
        diagnostics: Vec::new(),
    };
    let defined = root.macros.iter().cloned().collect();
    let mut loader = Loader {
        files,
        program,
        defined,
        open: Vec::new(),
        unsettled: 0,
        splicing: 0,
        announced: 0,
        announce,
    };
    loader.read(root.file, files.path(root.file).to_path_buf(), None);

    let mut program = loader.program;
    let mut files = FxHashSet::default();
    let sources = program.inclusions.iter().filter_map(|inclusion| inclusion.source.clone());
    program.sources = sources.filter(|source| files.insert(source.file)).collect();
    for (index, source) in program.sources.iter().enumerate() {
        program.by_file.insert(source.file, index);
        program.by_path.insert(source.canonical_path.clone(), source.file);
    }
    let mut seen = FxHashSet::default();
    program.diagnostics.retain(|diagnostic| seen.insert((diagnostic.code.name, diagnostic.place)));
    program
}

struct Loader<'a> {
    files: &'a dyn Files,
    program: Program,
    defined: BTreeSet<String>,
    /// The files that are being read, each with the number of macros that were defined at its start.
    open: Vec<(File, usize)>,
    /// How many reasons there are that their trees may yet change: a test of a macro after an
    /// `include`, or an `include` that may be spliced.
    unsettled: usize,
    /// How many of them are included inside a statement.
    splicing: usize,
    announced: usize,
    announce: Option<Announce<'a>>,
}

impl Loader<'_> {
    fn add(&mut self, inclusion: Inclusion) {
        self.program.inclusions.push(inclusion);
        self.announce_settled();
    }

    fn announce_settled(&mut self) {
        let Some(announce) = self.announce.as_mut().filter(|_| self.unsettled == 0) else { return };
        for kept in &mut self.program.inclusions[self.announced..] {
            if !announce(kept.clone()) {
                kept.source = kept.source.as_ref().map(|source| Arc::new(source.without_tree()));
            }
            kept.spliced = None;
        }
        self.announced = self.program.inclusions.len();
    }

    fn parse(&self, file: File, path: &Path, macros: Vec<Macro>) -> Arc<Source> {
        let Contents { text, encoding } = self.files.contents(file);
        let parse = match self.announce {
            Some(_) => syntax::parse_lazily(text.clone(), &macros),
            None => self.files.parse(file, macros.clone()),
        };
        let parse = Tree { parse: parse.into(), text: text.clone(), macros: macros.clone() };
        let canonical_path = self.files.path(file);
        Arc::new(Source { file, path: path.into(), canonical_path, text, encoding, macros, parse })
    }

    /// The defined macros that the file may test. Leaving out the others lets roots share its tree.
    fn relevant_macros(&self, file: File) -> Vec<Macro> {
        let tested = self.files.tested_macros(file);
        let relevant = tested.iter().filter(|&name| self.defined.contains(name));
        relevant.map(|name| Macro { name: name.clone(), from: 0.into() }).collect()
    }

    fn read(&mut self, file: File, path: PathBuf, from: Includer) {
        let mut source = self.parse(file, &path, self.relevant_macros(file));
        let is_test = |event: &Event| matches!(event.kind, EventKind::Test { .. });
        let mut events = source.parse.events().iter();
        let mut is_unsettled =
            events.any(|event| event.kind == EventKind::Include) && events.any(is_test);
        let index = self.program.inclusions.len();
        let mut may_splice = splice::may_be_needed(&source.parse);
        self.unsettled += usize::from(is_unsettled) + usize::from(may_splice);
        self.add(Inclusion { from, source: Some(source.clone()), spliced: None });

        if self.announce.is_none() {
            self.files.parse_ahead(&|| self.likely_trees(source.parse.events()));
        }
        self.open.push((file, self.defined.len()));
        let (mut position, mut last_include, mut inner) = (0, TextSize::new(0), Vec::new());
        while let Some(event) = source.parse.events().get(position).cloned() {
            let was_test = is_test(&event);
            match event.kind {
                EventKind::Define => _ = self.defined.insert(event.name),
                EventKind::Include => {
                    last_include = event.range.end();
                    let is_inner = may_splice && self.is_inside_statement(&source.parse, &event);
                    inner.extend(is_inner.then_some(event.range));
                    self.splicing += usize::from(is_inner);
                    self.include(index, Place { file, range: event.range }, &event);
                    self.splicing -= usize::from(is_inner);
                }
                // An included file has defined it. The events before this one stay as they are.
                EventKind::Test { defined: false }
                    if self.defined.contains(&event.name)
                        && source.macros.iter().all(|known| known.name != event.name) =>
                {
                    let macros =
                        [&source.macros[..], &[Macro { name: event.name, from: last_include }]]
                            .concat();
                    source = self.parse(file, &path, macros);
                    if !may_splice && splice::may_be_needed(&source.parse) {
                        may_splice = true;
                        self.unsettled += 1;
                    }
                    continue;
                }
                EventKind::Test { .. } => {}
            }
            position += 1;
            if is_unsettled && was_test && !source.parse.events()[position..].iter().any(is_test) {
                is_unsettled = false;
                self.settle(index, source.clone());
            }
        }
        self.open.pop();

        let is_whole = self.splicing == 0;
        if is_whole && !inner.is_empty() {
            self.splice(index, file, &inner);
        }
        self.check(&source, is_whole && inner.is_empty());
        if may_splice {
            self.settle(index, source);
        }
    }

    fn is_inside_statement(&self, parse: &Parse, include: &Event) -> bool {
        let is_fragment =
            |(file, _)| splice::is_fragment(&self.files.parse(file, self.relevant_macros(file)));
        splice::is_in_body(parse, include.range)
            || !parse.errors().is_empty() && self.find(&include.name).is_ok_and(is_fragment)
    }

    fn splice(&mut self, index: usize, file: File, paths: &[TextRange]) {
        let Some(spliced) = splice::splice(&self.program.inclusions, index, paths) else {
            let message = format!(
                "with its includes, this file has more than the limit of {} bytes",
                limits::FILE_SIZE
            );
            let place = Place { file, range: paths[0] };
            return self.program.diagnostics.push(Diagnostic::new(&codes::LIMIT, place, message));
        };
        let errors = spliced.source.parse.errors().iter().take(limits::DIAGNOSTICS);
        let errors = errors.filter(|error| error.kind != ErrorKind::Directive);
        self.program
            .diagnostics
            .extend(errors.map(|it| syntax_error(it, |range| spliced.pieces.place(range))));
        self.program.inclusions[index].spliced = Some(spliced);
    }

    /// The trees of the included files, on the guess that none defines a macro for another.
    fn likely_trees(&self, events: &[Event]) -> Vec<(File, Vec<Macro>)> {
        let includes = events.iter().filter(|event| event.kind == EventKind::Include);
        let files = includes.take(limits::INCLUSIONS).filter_map(|it| self.find(&it.name).ok());
        files.map(|(file, _)| (file, self.relevant_macros(file))).collect()
    }

    /// The tree of an inclusion can no longer change.
    fn settle(&mut self, index: usize, source: Arc<Source>) {
        self.program.inclusions[index].source = Some(source);
        self.unsettled -= 1;
        self.announce_settled();
    }

    fn include(&mut self, parent: usize, place: Place, event: &Event) {
        let from = Some((parent, event.range.end()));
        let found = self.find(&event.name);
        self.program.spellings.extend(found.iter().map(|(file, path)| (path.clone(), *file)));
        match found
            .and_then(|(file, path)| self.admit(file, place, &event.name).map(|()| (file, path)))
        {
            Ok((file, path)) => crate::with_stack(|| self.read(file, path, from)),
            Err((code, message)) => {
                self.program.diagnostics.push(Diagnostic::new(code, place, message));
                self.add(Inclusion { from, source: None, spliced: None });
            }
        }
    }

    fn find(&self, name: &str) -> Result<(File, PathBuf), (&'static Code, String)> {
        let absolute = Path::new(name).is_absolute().then(PathBuf::new);
        let mut failure = None;
        for path in self
            .program
            .root
            .include_folders
            .iter()
            .chain(&absolute)
            .map(|folder| folder.join(name))
        {
            match self.files.find(&path) {
                Ok(file) => return Ok((file, path)),
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                    ) => {}
                Err(error) => {
                    failure = failure.or(Some(format!("cannot read `{}`: {error}", path.display())))
                }
            }
        }
        let not_found = || {
            format!(
                "cannot find `{name}`; add the folder that holds it with `-I`, or to the include folders in `tdls.toml`"
            )
        };
        Err((&codes::MISSING_INCLUDE, failure.unwrap_or_else(not_found)))
    }

    fn admit(
        &mut self,
        file: File,
        place: Place,
        name: &str,
    ) -> Result<(), (&'static Code, String)> {
        let over = |what: &str, limit: usize| {
            Err((&codes::LIMIT, format!("{what} more than the limit of {limit}")))
        };
        if self.program.inclusions.len() >= limits::INCLUSIONS {
            return over("the program includes files", limits::INCLUSIONS)
                .map_err(|(code, text)| (code, text + " times"));
        }
        if self.open.len() >= limits::INCLUDE_DEPTH {
            return over("includes nest", limits::INCLUDE_DEPTH)
                .map_err(|(code, text)| (code, text + " levels"));
        }
        self.program.includes.push((place, file));
        // With no new macro, the file would come to this `include` again.
        if self.open.contains(&(file, self.defined.len())) {
            return Err((
                &codes::INCLUDE_CYCLE,
                format!("`{name}` includes itself; guard it with `#ifndef`"),
            ));
        }
        Ok(())
    }

    /// Reports what is wrong with the file alone. Its grammar counts only if it `stands_alone`.
    fn check(&mut self, source: &Source, stands_alone: bool) {
        let at = |range| Place { file: source.file, range };
        let diagnostics = &mut self.program.diagnostics;
        if source.encoding == Encoding::Utf16 {
            let message =
                "this file is saved as UTF-16, which TableGen cannot read; save it as UTF-8";
            diagnostics.push(Diagnostic::new(&codes::ENCODING, at(TextRange::default()), message));
        }
        // An editor may hand over the mark with the text.
        if source.encoding == Encoding::MarkedUtf8 || source.parse.has_byte_order_mark() {
            let length = if source.parse.has_byte_order_mark() {
                TextSize::of('\u{feff}')
            } else {
                0.into()
            };
            let place = at(TextRange::up_to(length));
            let message =
                "`llvm-tblgen` rejects this file's byte-order mark; save it as UTF-8 without one";
            let diagnostic = Diagnostic::new(&codes::BYTE_ORDER_MARK, place, message);
            diagnostics.push(match place.range.is_empty() {
                true => diagnostic,
                false => diagnostic.with_fix("Remove the byte-order mark", place, ""),
            });
        }
        let errors = source.parse.errors().iter().take(limits::DIAGNOSTICS);
        // Neither a token nor a directive's region goes on in another file.
        let is_own = |kind| matches!(kind, ErrorKind::Directive | ErrorKind::Unterminated);
        let errors = errors.filter(|error| stands_alone || is_own(error.kind));
        diagnostics.extend(errors.map(|error| syntax_error(error, at)));
        let end = TextSize::of(&*source.text);
        let ends_skipped = source
            .parse
            .inactive_ranges()
            .last()
            .is_some_and(|last| source.text[last.end().into()..].trim_start() == "#endif");
        if let Some(version) =
            self.program.root.version.filter(|&version| ends_skipped && version <= 22)
        {
            let message = format!(
                "LLVM {version} fails on a skipped region whose `#endif` ends the file; add a line end"
            );
            let diagnostic = Diagnostic::new(
                &codes::UNSUPPORTED,
                at(TextRange::new(end - TextSize::of("#endif"), end)),
                message,
            );
            diagnostics.push(diagnostic.with_fix(
                "Add a line end",
                at(TextRange::empty(end)),
                "\n",
            ));
        }
    }
}

fn syntax_error(error: &SyntaxError, at: impl Fn(TextRange) -> Place) -> Diagnostic {
    let code = match error.kind {
        ErrorKind::Directive => &codes::PREPROCESSOR,
        ErrorKind::MisplacedStatement => &codes::MISPLACED_STATEMENT,
        ErrorKind::Operands => &codes::OPERAND_COUNT,
        ErrorKind::NestingLimit => &codes::LIMIT,
        _ => &codes::SYNTAX,
    };
    let diagnostic = Diagnostic::new(code, at(error.range), &error.message);
    error
        .note
        .into_iter()
        .fold(diagnostic, |diagnostic, (range, note)| diagnostic.with_note(at(range), note))
}
