//! The declarations of a target's C++ files and of the headers that they include, by name.

use std::hash::{BuildHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::file::{CppPlace, SourceFile, is_target_parser};
use super::outline::{Declaration, Kind};
use super::tables::expand_tables;
use crate::syntax::{self, Name, Parsed};

/// Access to files. Unsaved text takes the place of what is on disk.
pub trait Sources {
    /// The files in a folder and its subfolders.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// A file whose text is as before should be the same `Arc`, which keeps all that was parsed.
    fn file(&self, path: &Path) -> Option<Arc<SourceFile>>;
}

/// The text to index for a file: in LLVM's target parser, the rows of a `.def` file stand in for
/// its `#include`.
pub fn with_tables(
    path: &Path,
    text: Arc<str>,
    include_folders: &[PathBuf],
    read: impl Fn(&Path) -> Option<Arc<str>>,
) -> Arc<str> {
    if !is_target_parser(path) {
        return text;
    }
    let folders = path.parent().into_iter().chain(include_folders.iter().map(PathBuf::as_path));
    expand_tables(text, |table| folders.clone().find_map(|folder| read(&joined(folder, table))))
}

/// Whether the extension is one that the index reads.
pub fn is_cpp_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["cpp", "cc", "h", "hpp", "def"].iter().any(|e| extension == *e))
}

/// Whether `scope` is `qualifier`, or ends with it.
pub(crate) fn is_within(scope: &str, qualifier: &str) -> bool {
    scope.strip_suffix(qualifier).is_some_and(|outer| outer.is_empty() || outer.ends_with("::"))
}

/// A declaration with its file.
#[derive(Clone, Copy)]
pub struct Item<'i> {
    /// Where it stands.
    pub file: &'i Arc<SourceFile>,
    /// What it declares.
    pub declaration: &'i Declaration,
}

impl<'i> Item<'i> {
    /// Without qualifiers.
    pub fn name(self) -> &'i str {
        self.declaration.name_in(self.file.text())
    }

    /// The whole declaration.
    pub fn text(self) -> &'i str {
        &self.file.text()[self.declaration.range.clone()]
    }

    /// The enclosing namespaces and classes.
    pub fn scope(self) -> &'i Name {
        &self.declaration.scope
    }

    /// What is declared.
    pub fn kind(self) -> &'i Kind {
        &self.declaration.kind
    }

    /// Whether it defines a function.
    pub fn has_body(self) -> bool {
        matches!(self.kind(), Kind::Function { has_body: true })
    }

    /// The scope that a class opens.
    pub fn inner_scope(self) -> Name {
        self.declaration.inner_scope(self.file.text())
    }

    pub(crate) fn is_constructor(self) -> bool {
        matches!(self.kind(), Kind::Function { .. }) && is_within(self.scope(), self.name())
    }

    /// The place of its name.
    pub fn place(self) -> CppPlace {
        self.file.place(self.declaration.name.clone())
    }

    /// Its syntax, parsed on the first call.
    pub fn parsed(self) -> &'i Parsed {
        self.declaration.parsed.get_or_init(|| {
            let range = self.declaration.range.clone();

            Box::new(match self.kind() {
                Kind::Class { .. } | Kind::Enum | Kind::Macro { has_parameters: true } => {
                    Parsed::Unreadable
                }
                Kind::Enumerator { .. } | Kind::Macro { .. } => {
                    syntax::parse_expression(self.text())
                }
                Kind::Function { .. } | Kind::Variable | Kind::Alias => {
                    let expanded = super::macros::expand(self.file, range);
                    let original = |offset| expanded.original(offset);
                    syntax::parse_declaration(
                        &expanded.text,
                        &original,
                        self.name(),
                        self.declaration.in_class,
                    )
                }
            })
        })
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.declaration, other.declaration)
    }
}

impl Eq for Item<'_> {}

impl Hash for Item<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.declaration, state);
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ItemId {
    file: u32,
    declaration: u32,
}

/// An immutable view of the C++ half of a target.
#[derive(Debug, Default)]
pub struct Index {
    /// The target's own files in path order, then the headers.
    files: Vec<Arc<SourceFile>>,
    own_count: usize,
    /// The number of each file, by its address.
    numbers: FxHashMap<usize, usize>,
    /// Keyed by the hash of the name, which spares a copy of every name.
    by_name: FxHashMap<u64, SmallVec<[ItemId; 2]>>,
    fields: FxHashMap<Name, Vec<ItemId>>,
    /// The classes that name a base, by the base's last name.
    derived: FxHashMap<Name, Vec<ItemId>>,
}

impl Index {
    /// Reads the C++ files in `folder`, and the headers that they include from `include_folders`.
    /// With a header of LLVM's target parser comes its source file.
    pub fn build(sources: &dyn Sources, folder: &Path, include_folders: &[PathBuf]) -> Index {
        let load = |path: &PathBuf| sources.file(path);
        let mut paths = sources.list(folder);
        paths.retain(|path| is_cpp_file(path));
        paths.sort();
        let mut files: Vec<Arc<SourceFile>> = paths.iter().filter_map(load).collect();
        let own_count = files.len();
        let mut seen: FxHashSet<PathBuf> = paths.into_iter().collect();
        let mut spellings: FxHashSet<String> = FxHashSet::default();
        let mut done = 0;
        while done < files.len() {
            let mut wanted = Vec::new();
            for file in &files[done..] {
                if file.is_header() && file.is_target_parser() {
                    wanted.extend(source_files(file.path(), include_folders));
                }
                for include in &file.outline().includes {
                    if is_cpp_file(Path::new(&include.path))
                        && spellings.insert(include.path.clone())
                    {
                        let folders = file.path().parent().into_iter().chain([folder]);
                        let folders = folders.chain(include_folders.iter().map(PathBuf::as_path));
                        let candidates: Vec<PathBuf> =
                            folders.map(|folder| joined(folder, &include.path)).collect();
                        if !candidates.iter().any(|path| seen.contains(path)) {
                            wanted.push(candidates);
                        }
                    }
                }
            }
            done = files.len();
            let found: Vec<_> =
                wanted.iter().filter_map(|candidates| candidates.iter().find_map(load)).collect();
            files.extend(found.into_iter().filter(|file| seen.insert(file.path().to_owned())));
        }
        Index::of_files(files, own_count)
    }

    /// An index of given files, of which the first `own_count` are the target's.
    pub fn of_files(files: Vec<Arc<SourceFile>>, own_count: usize) -> Index {
        let mut index = Index { own_count, ..Index::default() };
        for (file, source) in (0..).zip(&files) {
            index.numbers.insert(Arc::as_ptr(source).addr(), file as usize);
            for (number, declaration) in (0..).zip(&source.outline().declarations) {
                let id = ItemId { file, declaration: number };
                let name = declaration.name_in(source.text());
                index.by_name.entry(FxBuildHasher.hash_one(name)).or_default().push(id);
                match &declaration.kind {
                    Kind::Variable if declaration.in_class => {
                        index.fields.entry(declaration.scope.clone()).or_default().push(id);
                    }
                    Kind::Class { bases } => {
                        for base in bases {
                            index.derived.entry(base.clone()).or_default().push(id);
                        }
                    }
                    _ => {}
                }
            }
        }
        Index { files, ..index }
    }

    /// The files in the target's folders, without the headers from elsewhere.
    pub fn own_files(&self) -> &[Arc<SourceFile>] {
        &self.files[..self.own_count]
    }

    /// The target's own files, and then the headers that they include.
    pub fn files(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    /// The file at a path, if it is indexed.
    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        self.files.iter().find(|file| file.path() == path)
    }

    /// This index's own handle of a file.
    pub(crate) fn holding(&self, file: &Arc<SourceFile>) -> Option<&Arc<SourceFile>> {
        self.numbers.get(&Arc::as_ptr(file).addr()).map(|&number| &self.files[number])
    }

    pub(crate) fn is_own(&self, file: &Arc<SourceFile>) -> bool {
        self.numbers.get(&Arc::as_ptr(file).addr()).is_some_and(|&number| number < self.own_count)
    }

    pub(crate) fn id_of(&self, item: Item<'_>) -> Option<ItemId> {
        let file = *self.numbers.get(&Arc::as_ptr(item.file).addr())? as u32;
        let declaration = item.file.outline().declarations.element_offset(item.declaration)? as u32;
        Some(ItemId { file, declaration })
    }

    pub(crate) fn item(&self, id: ItemId) -> Item<'_> {
        let file = &self.files[id.file as usize];
        Item { file, declaration: &file.outline().declarations[id.declaration as usize] }
    }

    /// The declarations of a name, in any scope.
    pub fn named<'i>(&'i self, name: &str) -> impl Iterator<Item = Item<'i>> {
        let ids = self.by_name.get(&FxBuildHasher.hash_one(name));
        ids.into_iter().flatten().map(|&id| self.item(id)).filter(move |item| item.name() == name)
    }

    pub(crate) fn fields<'i>(&'i self, class: &str) -> impl Iterator<Item = Item<'i>> + use<'i> {
        self.fields.get(class).into_iter().flatten().map(|&id| self.item(id))
    }

    /// The classes that derive directly from one whose last name is `base`.
    pub fn derived<'i>(&'i self, base: &str) -> impl Iterator<Item = Item<'i>> + use<'i> {
        self.derived.get(base).into_iter().flatten().map(|&id| self.item(id))
    }

    /// All declarations, file by file.
    pub fn declarations(&self) -> impl Iterator<Item = Item<'_>> {
        self.files.iter().flat_map(|file| {
            file.outline().declarations.iter().map(|declaration| Item { file, declaration })
        })
    }
}

/// The places where each source file of a header may be. Before LLVM 16 they are in `Support`.
fn source_files(header: &Path, include_folders: &[PathBuf]) -> Vec<Vec<PathBuf>> {
    let stem = header.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let places = |stem: &str| {
        let folders = include_folders.iter().filter(|folder| header.starts_with(folder));
        let within = |folder: &PathBuf| {
            ["TargetParser", "Support"]
                .map(|part| joined(folder, &format!("../lib/{part}/{stem}.cpp")))
        };
        folders.flat_map(within).collect()
    };
    [stem].into_iter().chain((stem == "Triple").then_some("TargetDataLayout")).map(places).collect()
}

fn joined(folder: &Path, relative: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for component in Path::new(relative).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}
