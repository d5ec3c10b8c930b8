//! The interpreter, tested through `.td` and C++ text.

mod language;
mod lowering;
mod nodes;
mod subtarget;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use evaluate::World;

use super::{Answer, Index, Interpreter, Library, Sources};

const CLASSES: &str = r#"
class ValueType<int size, int value> { int Size = size; int Value = value; }
def i1 : ValueType<1, 2>; def i8 : ValueType<8, 5>; def i32 : ValueType<32, 7>; def i64 : ValueType<64, 8>;
def f32 : ValueType<32, 12>; def v4i32 : ValueType<128, 62>; def nxv2i64 : ValueType<128, 160>;
def all_of; def any_of; def not;
class SubtargetFeature<string name, string slot, string value> {
  string Name = name; string FieldName = slot; string Value = value;
}
class Predicate<string condition, dag assembler = (all_of)> {
  string CondString = condition; dag AssemblerCondDag = assembler;
}
class HwMode<string features, list<Predicate> predicates> {
  string Features = features; list<Predicate> Predicates = predicates;
}
class PatFrag<code text> { code PredicateCode = text; }
class ImmLeaf<code text, bit wide = 0, bit float = 0> {
  code ImmediateCode = text; bit IsAPInt = wide; bit IsAPFloat = float;
}
class SDNodeXForm<code text> { code XFormFunction = text; }
class ComplexPattern<int count, string function> { int NumOperands = count; string SelectFunc = function; }
class Named { string Namespace = "Demo"; }
class Register : Named; class Instruction : Named; class SubRegIndex : Named;
class Target;
def Demo : Target;
"#;

/// C++ files that start at `//- NAME` lines.
struct Files(Vec<(PathBuf, Arc<str>)>);

impl Files {
    fn new(text: &str) -> Files {
        let files = text.split("//- ").skip(1).filter_map(|file| file.split_once('\n'));
        Files(files.map(|(name, text)| (name.into(), text.into())).collect())
    }

    fn index(&self) -> Index {
        Index::build(self, Path::new("demo"), &["include".into()])
    }
}

impl Sources for Files {
    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.0
            .iter()
            .map(|(path, _)| path.clone())
            .filter(|path| path.starts_with(folder))
            .collect()
    }

    fn file(&self, wanted: &Path) -> Option<Arc<super::SourceFile>> {
        let (path, text) = self.0.iter().find(|(path, _)| path == wanted)?;
        Some(Arc::new(super::SourceFile::new(path, text.clone())))
    }
}

struct Demo {
    world: World,
    library: Arc<Library>,
}

impl Demo {
    fn new(tablegen: &str, cpp: &str) -> Demo {
        let world = evaluate::fixture::world(&format!("{CLASSES}{tablegen}"));
        assert_eq!(evaluate::fixture::render(&world, world.diagnostics()), "");
        let library = Library::new(&world, Some(Arc::new(Files::new(cpp).index())));
        Demo { world, library: Arc::new(library) }
    }

    fn record(&self, name: &str) -> evaluate::Record<'_> {
        self.world.def(name).unwrap()
    }

    /// `settings` holds the CPU, the names of feature records, and `name=true` assumptions.
    fn interpreter(&self, settings: &str) -> Interpreter {
        let words: Vec<&str> = settings.split_whitespace().collect();
        let features: Vec<_> = words
            .iter()
            .filter_map(|word| self.world.def(word))
            .map(|record| record.id())
            .collect();
        let assumptions = words.iter().filter_map(|word| word.split_once('='));
        let assumptions: Vec<_> =
            assumptions.map(|(name, value)| (name.to_owned(), value == "true")).collect();
        Interpreter::new(
            self.library.clone(),
            words.first().unwrap_or(&""),
            &features,
            &assumptions,
        )
    }
}

fn show(answer: &Answer) -> String {
    match answer {
        Answer::Yes(None) => "yes".to_owned(),
        Answer::No(None) => "no".to_owned(),
        Answer::Yes(Some(place)) => format!("yes at {place}"),
        Answer::No(Some(place)) => format!("no at {place}"),
        Answer::Unknown(undecided) => {
            let likely = undecided
                .likely
                .map_or("", |likely| if likely { ", likely yes" } else { ", likely no" });
            format!("{}{likely}: {undecided}", undecided.name)
        }
    }
}

#[test]
fn an_index_holds_the_headers_that_are_included() {
    let text = "//- demo/A.cpp\n#include \"llvm/B.h\"\nint a();\n//- include/llvm/B.h\nint b();\n//- include/llvm/C.h\n";
    let first = Files::new(text).index();
    assert_eq!(first.own_files().len(), 1);
    assert_eq!(
        (first.named("b").count(), first.file(Path::new("include/llvm/C.h")).is_some()),
        (1, false)
    );
}

#[test]
fn the_whole_model_parses() {
    use cpp::source::Kind;
    for item in super::llvm::model().declarations() {
        let parsed = format!("{:?}", item.parsed());
        let is_read = !parsed.contains("Unreadable") && !parsed.contains("Unsupported");
        assert!(
            is_read || matches!(item.kind(), Kind::Class { .. } | Kind::Enum),
            "{}::{}",
            item.scope(),
            item.name()
        );
    }
}
