//! One C++ file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::outline::{Outline, outline};
use super::tokens::{Token, Tokens};

/// A place in a C++ file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CppPlace {
    /// The file.
    pub path: Arc<Path>,
    /// Counted from 1.
    pub line: u32,
    /// In bytes.
    pub range: Range<usize>,
}

impl fmt::Display for CppPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.path.file_name().unwrap_or_default();
        write!(f, "{}:{}", name.display(), self.line)
    }
}

/// A use of `scope::name` outside comments and strings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QualifiedName<'t> {
    /// The last qualifier alone.
    pub scope: &'t str,
    /// The part after the scope.
    pub name: &'t str,
    /// The range of `name`.
    pub range: Range<usize>,
    /// Where `scope` begins.
    pub start: usize,
    /// Whether it follows `case`.
    pub is_case_label: bool,
}

/// The text of a C++ file with its outline. Parsed declarations live as long as it does.
#[derive(Debug)]
pub struct SourceFile {
    path: Arc<Path>,
    text: Arc<str>,
    outline: OnceLock<Outline>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// Nothing is scanned until it is asked for.
    pub fn new(path: &Path, text: Arc<str>) -> Self {
        SourceFile {
            path: path.into(),
            text,
            outline: OnceLock::new(),
            line_starts: OnceLock::new(),
        }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its whole text.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The place of a range of its bytes.
    pub fn place(&self, range: Range<usize>) -> CppPlace {
        let starts = self.line_starts.get_or_init(|| {
            memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1).collect()
        });
        let line = starts.partition_point(|&start| start <= range.start) as u32 + 1;
        CppPlace { path: self.path.clone(), line, range }
    }

    /// Every `scope::name` in the file, in order.
    pub fn qualified_names(&self) -> impl Iterator<Item = QualifiedName<'_>> {
        self.qualified_names_in(0..self.text.len())
    }

    /// The same in a range.
    pub fn qualified_names_in(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = QualifiedName<'_>> {
        let mut recent: [Option<Token<'_>>; 2] = [None; 2];
        let mut in_label = false;
        Tokens::new(&self.text, range).splitting_directives().filter_map(move |token| {
            let before = recent;
            recent = [before[1], Some(token)];
            in_label = token.text == "case" || in_label && (token.is_word() || token.text == "::");
            let [Some(scope), Some(separator)] = before else { return None };
            (separator.text == "::" && scope.is_word() && token.is_word()).then(|| QualifiedName {
                scope: scope.text,
                name: token.text,
                range: token.start..token.end(),
                start: scope.start,
                is_case_label: in_label,
            })
        })
    }

    /// The `case` labels in a function, without those of a `switch` inside another, which asks
    /// about an operand or a user.
    pub fn outer_case_labels(&self, function: Range<usize>) -> Vec<QualifiedName<'_>> {
        let mut nested: Vec<Range<usize>> = Vec::new();
        // For each open brace: whether it is that of a `switch`, and where it is.
        let mut open: Vec<(bool, usize)> = Vec::new();
        let mut after_switch = false;
        for token in Tokens::new(&self.text, function.clone()) {
            match token.text {
                "switch" => after_switch = true,
                "{" => open.push((std::mem::take(&mut after_switch), token.start)),
                "}" => {
                    if let Some((true, start)) = open.pop()
                        && open.iter().any(|&(is_switch, _)| is_switch)
                    {
                        nested.push(start..token.start);
                    }
                }
                _ => {}
            }
        }
        let is_outer =
            |name: &QualifiedName<'_>| !nested.iter().any(|range| range.contains(&name.start));
        self.qualified_names_in(function)
            .filter(|name| name.is_case_label && is_outer(name))
            .collect()
    }

    /// Every identifier in the file with its range, in order.
    pub fn words(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.words_in(0..self.text.len())
    }

    /// Every identifier in a range, with its own range.
    pub fn words_in(&self, range: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
        Tokens::new(&self.text, range)
            .splitting_directives()
            .filter(Token::is_word)
            .map(|token| (token.text, token.start..token.end()))
    }

    /// Whether a `using namespace` at the top of the file names this one.
    pub fn opens_namespace(&self, namespace: &str) -> bool {
        self.outline().used_namespaces.iter().any(|used| &**used == namespace)
    }

    /// What the file declares.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| outline(&self.text))
    }

    /// Whether the file is one of those in which LLVM reads triples and the names of processors.
    pub(crate) fn is_target_parser(&self) -> bool {
        is_target_parser(&self.path)
    }

    pub(crate) fn is_header(&self) -> bool {
        self.path.extension().is_none_or(|extension| extension != "cpp" && extension != "cc")
    }
}

pub(super) fn is_target_parser(path: &Path) -> bool {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    matches!(stem, "Triple" | "TargetDataLayout") || stem.contains("TargetParser")
}
