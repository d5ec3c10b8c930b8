//! Find references, and highlight them in one file.
//!
//! There is no index to keep fresh: the text is searched for the name, which takes well under a
//! millisecond for a whole target, and each whole word that is found is resolved.

use evaluate::{File, Place, Record, RecordId, TextRange, TextSize};
use names::DeclarationKind;
use rustc_hash::FxHashSet;
use syntax::ast::{Node, Token};

use super::resolve::{Resolver, Symbol, owner_of_operand};
use super::{definition, instregex};
use crate::analysis::{Position, Snapshot};

/// One mention of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The name, or the text that it is built from.
    pub place: Place,
    /// What the mention does.
    pub role: Role,
}

/// What a mention does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It introduces the name.
    Declaration,
    /// A `let`, a named argument, or a field that is declared again.
    Write,
    /// Any other use.
    Read,
}

/// All mentions in a root.
pub struct References {
    /// In the order of the files and their text.
    pub uses: Vec<Reference>,
    /// The records that were asked for, which C++ may use too.
    pub records: Vec<RecordId>,
}

/// The mentions of what is named at a cursor, in all files.
pub fn references(snapshot: &Snapshot, position: Position) -> Option<References> {
    let resolver = Resolver::new(snapshot);
    let symbols = resolver.mention_at(position)?.symbols;
    Some(with_regexes(&resolver, &symbols))
}

/// The same in the cursor's file alone.
pub fn highlights(snapshot: &Snapshot, position: Position) -> Vec<Reference> {
    let resolver = Resolver::new(snapshot);
    let Some(mention) = resolver.mention_at(position) else { return Vec::new() };
    find(&resolver, &mention.symbols, &[position.file])
}

/// The references to every record, class, multiclass, type or global variable of a name.
pub fn by_name(snapshot: &Snapshot, name: &str) -> Option<References> {
    let resolver = Resolver::new(snapshot);
    use DeclarationKind::{Class, Multiclass, TypeAlias, Variable};
    let kinds = [Class, Multiclass, TypeAlias, Variable];
    let declared = kinds.iter().filter_map(|&it| resolver.global(it, snapshot.root().file, name));
    let record = snapshot.world().def(name).map(|record| Symbol::Record(record.id()));
    let symbols: Vec<_> = record.into_iter().chain(declared.map(Symbol::Declared)).collect();
    (!symbols.is_empty()).then(|| with_regexes(&resolver, &symbols))
}

/// An `instregex` mentions an instruction without spelling its name.
fn with_regexes(resolver: &Resolver, symbols: &[Symbol]) -> References {
    let mut all = in_all_files(resolver, symbols);
    if let [only] = all.records[..] {
        let places = instregex::uses(resolver.snapshot, resolver.world.record(only));
        all.uses.extend(places.into_iter().map(|place| Reference { place, role: Role::Read }));
        let files: Vec<_> = resolver.snapshot.files().collect();
        let position = |file| files.iter().position(|&it| it == file);
        all.uses.sort_by_cached_key(|it| (position(it.place.file), it.place.range.start()));
        all.uses.dedup_by_key(|it| it.place);
    }
    all
}

pub(super) fn in_all_files(resolver: &Resolver, symbols: &[Symbol]) -> References {
    let files: Vec<_> = resolver.snapshot.files().collect();
    References {
        uses: find(resolver, symbols, &files),
        records: symbols.iter().filter_map(Symbol::record).collect(),
    }
}

fn find(resolver: &Resolver, symbols: &[Symbol], files: &[File]) -> Vec<Reference> {
    let definitions = definition::places(resolver, symbols);
    let declared = definitions.iter().filter(|place| !place.range.is_empty());
    let mut found: Vec<_> =
        declared.map(|&place| Reference { place, role: Role::Declaration }).collect();
    let read = |place| Reference { place, role: Role::Read };

    let records = symbols.iter().filter_map(Symbol::record).map(|id| resolver.world.record(id));
    let records: Vec<Record> = records.filter(|record| !record.is_anonymous()).collect();
    let mut words: FxHashSet<String> = records.iter().map(|it| it.name().into_owned()).collect();
    for symbol in symbols {
        match symbol {
            Symbol::Declared(declaration) => drop(words.insert(declaration.name().to_owned())),
            Symbol::ImplicitName(..) => {
                words.insert("NAME".to_owned());
                found.clear();
            }
            Symbol::Operand(file, owner, name) => {
                let binders = definitions.iter().filter_map(|place| {
                    Some((place.file, owner_of_operand(&resolver.token_at(*place)?)?))
                });
                for (file, owner) in binders.chain([(*file, owner.clone())]) {
                    let uses = resolver.operand_uses(&owner, name).into_iter();
                    found.extend(uses.map(|(_, range)| read(Place { file, range })));
                }
            }
            Symbol::Macro(name) => {
                found.extend(resolver.directives(name).into_iter().map(|(place, _)| read(place)));
            }
            Symbol::File(file) => {
                let includes = resolver.snapshot.program().includes();
                found.extend(includes.filter(|it| it.1 == *file).map(|(place, _)| read(place)));
            }
            Symbol::Record(_) | Symbol::Operator(_) => {}
        }
    }

    let search = Search { words, records, wanted: symbols.iter().filter_map(Key::of).collect() };
    let (db, snapshot_of) = (resolver.snapshot.db(), resolver.snapshot.for_helpers());
    let by_file = db.in_parallel(files, |db, &file| search.in_file(&snapshot_of(db), file));
    found.extend(by_file.into_iter().flatten());

    let rank = |file| files.iter().position(|&listed| listed == file);
    found.retain(|reference| files.contains(&reference.place.file));
    found.sort_by_cached_key(|it| (rank(it.place.file), it.place.range.start(), it.role));
    found.dedup_by_key(|it| (it.place.file, it.place.range.start()));
    found
}

/// A symbol that a name can stand for, without the tree that ties it to one thread.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Record(RecordId),
    Declared(DeclarationKind, Place),
    ImplicitName(Place),
}

impl Key {
    fn of(symbol: &Symbol) -> Option<Self> {
        match symbol {
            Symbol::Record(id) => Some(Self::Record(*id)),
            Symbol::Declared(it) => Some(Self::Declared(it.kind, it.place())),
            Symbol::ImplicitName(file, template) => {
                Some(Self::ImplicitName(Place { file: *file, range: template.text_range() }))
            }
            _ => None,
        }
    }
}

/// The words to look for in each file, and what they must stand for.
struct Search<'w> {
    words: FxHashSet<String>,
    records: Vec<Record<'w>>,
    wanted: FxHashSet<Key>,
}

impl Search<'_> {
    fn wants(&self, symbols: &[Symbol]) -> bool {
        symbols.iter().filter_map(Key::of).any(|key| self.wanted.contains(&key))
    }

    fn in_file(&self, snapshot: &Snapshot, file: File) -> Vec<Reference> {
        let (resolver, mut found) = (Resolver::new(snapshot), Vec::new());
        let read = |range| Reference { place: Place { file, range }, role: Role::Read };
        if !self.records.is_empty() {
            found.extend(resolver.computed_uses(file, &self.records).into_iter().map(read));
        }
        for range in occurrences(snapshot.text(file), &self.words) {
            // Asked for only here, so that a file without the word never gets a lossless tree.
            let Some(token) = resolver.token_at(Place { file, range }) else { continue };
            let fills_quotes = token.text_range().len() == range.len() + TextSize::of("\"\"");
            if fills_quotes && let Some(mention) = resolver.name_in_string(file, &token) {
                found.extend(self.wants(&mention.symbols).then(|| read(range)));
                continue;
            }
            let named = match &token {
                Token::Name(name) => resolver.resolve(file, name),
                Token::Quoted(_) if fills_quotes && !self.records.is_empty() => {
                    let mention = resolver.mention_at(Position { file, offset: range.start() });
                    mention.map(|mention| mention.symbols).unwrap_or_default()
                }
                _ => continue,
            };
            if self.wants(&named) {
                let place = Place { file, range: token.text_range() };
                found.push(Reference { place, role: role_of(&token) });
            }
        }
        found
    }
}

fn role_of(token: &Token) -> Role {
    match token.holder() {
        Node::Class(_) => Role::Declaration,
        Node::Field(_) | Node::FieldLet(_) | Node::LetItem(_) | Node::NamedArgument(_) => {
            Role::Write
        }
        _ => Role::Read,
    }
}

/// Where any of some words stands in a text, as a whole word.
pub(super) fn occurrences(text: &str, words: &FxHashSet<String>) -> Vec<TextRange> {
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let bytes = text.as_bytes();
    let Some(prefix) = words.iter().map(String::as_bytes).reduce(|common, word| {
        &common[..common.iter().zip(word).take_while(|(left, right)| left == right).count()]
    }) else {
        return Vec::new();
    };
    let starts = memchr::memmem::find_iter(bytes, prefix);
    let starts = starts.filter(|&start| !bytes[..start].last().is_some_and(is_word_byte));
    let ranges = starts.map(|start| {
        start..start + bytes[start..].iter().take_while(|it| is_word_byte(it)).count()
    });
    let found = ranges.filter(|range| !range.is_empty() && words.contains(&text[range.clone()]));
    let size = |offset: usize| TextSize::new(offset as u32);
    found.map(|range| TextRange::new(size(range.start), size(range.end))).collect()
}
