//! What a `CMakeLists.txt` says that the build runs for a root.
//!
//! Commands are followed in the order of the text, and every branch of an `if` counts.

use std::path::{Path, PathBuf};

use machine::backends::{Build, Run};
use rustc_hash::FxHashMap;
use tree_sitter::{Node, Parser};

/// Of the file that lists a target's calls of `llvm-tblgen`.
pub const NAME: &str = "CMakeLists.txt";

const ROOT: &str = "LLVM_TARGET_DEFINITIONS";
/// A variable that doubles itself again and again would otherwise fill the memory.
const LONGEST_VALUE: usize = 1 << 14;

/// One `tablegen(LLVM ...)`.
pub(crate) struct Call {
    /// Relative to the folder.
    pub(crate) root: PathBuf,
    /// The name of the generated file.
    pub(crate) output: String,
    /// `None` if a variable hides the backend.
    run: Option<Run>,
}

/// What the build runs for `root`, the name of a file beside `text`.
pub fn build(text: &str, root: &str) -> Build {
    let calls = text.contains(root).then(|| calls(text)).into_iter().flatten();
    let runs: Option<Vec<_>> =
        calls.filter(|it| it.root == Path::new(root)).map(|it| it.run).collect();
    runs.filter(|runs| !runs.is_empty()).map_or(Build::Unknown, |runs| Build::Known(runs.into()))
}

/// Whether `text` seems to make a file of this name: it mentions the name other than as a root,
/// or hands its stem to a function that adds a double extension such as `.gen.td`.
pub fn generates(text: &str, name: &str) -> bool {
    let lines = text.lines().filter(|line| !line.contains(ROOT));
    let code = lines.flat_map(|line| line.split('#').next());
    let is_separator = |it: char| !it.is_alphanumeric() && !"_-.".contains(it);
    let words: Vec<_> = code.flat_map(|line| line.split(is_separator)).collect();
    let (stem, extensions) = name.split_at(name.find('.').unwrap_or(0));
    words.contains(&name) || words.contains(&stem) && words.contains(&extensions)
}

/// Empty if they cannot be told.
pub(crate) fn calls(text: &str) -> Vec<Call> {
    let mut parser = Parser::new();
    let is_ready =
        text.contains(ROOT) && parser.set_language(&tree_sitter_cmake::LANGUAGE.into()).is_ok();
    let Some(tree) = is_ready.then(|| parser.parse(text, None)).flatten() else {
        return Vec::new();
    };
    let folders = ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"];
    let mut variables =
        Variables(folders.map(|it| (it.to_owned(), ".".to_owned())).into_iter().collect());
    let mut calls = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        match node.kind() {
            // Who calls it, and for which root, is not followed.
            "function_def" | "macro_def" if text[node.byte_range()].contains("tablegen") => {
                return Vec::new();
            }
            "function_def" | "macro_def" => continue,
            "normal_command" => {}
            _ => {
                pending.extend(children(node).into_iter().rev());
                continue;
            }
        }
        let (command, arguments) = variables.command(node, text);
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        match (&*command, &arguments[..]) {
            ("set", [name, values @ ..]) => variables.set(name, values),
            ("list", ["APPEND", name, values @ ..]) => {
                let old = variables.0.get(*name).cloned();
                variables.set(
                    name,
                    &old.as_deref().into_iter().chain(values.iter().copied()).collect::<Vec<_>>(),
                );
            }
            ("tablegen", ["LLVM", output, flags @ ..]) if let Some(root) = variables.root() => {
                let run = Run::new(flags.iter().copied());
                if run.is_some() || flags.iter().any(|it| it.contains("${")) {
                    calls.push(Call { root, output: (*output).to_owned(), run });
                }
            }
            _ => {}
        }
    }
    calls
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

struct Variables(FxHashMap<String, String>);

impl Variables {
    fn set(&mut self, name: &str, values: &[&str]) {
        match values.join(";") {
            value if value.len() <= LONGEST_VALUE => self.0.insert(name.to_owned(), value),
            _ => self.0.remove(name),
        };
    }

    fn root(&self) -> Option<PathBuf> {
        let path = Path::new(self.0.get(ROOT)?);
        Some(path.strip_prefix(".").unwrap_or(path).to_owned())
    }

    /// The command's name in lower case, and its arguments.
    fn command(&self, node: Node, text: &str) -> (String, Vec<String>) {
        let parts = children(node);
        let name = parts.first().map(|it| text[it.byte_range()].to_ascii_lowercase());
        let written =
            parts.into_iter().skip(1).flat_map(children).filter(|it| it.kind() == "argument");
        // The grammar splits `-combiners="A"` where CMake does not.
        let written: Vec<_> = written.map(|it| it.byte_range()).collect();
        let mut arguments = Vec::new();
        for pieces in written.chunk_by(|left, right| left.end == right.start) {
            let whole = &text[pieces[0].start..pieces[pieces.len() - 1].end];
            let expanded = self.expand(whole);
            let words = expanded.split(|it: char| it == ';' || it.is_whitespace());
            arguments.extend(words.map(|it| it.replace('"', "")).filter(|it| !it.is_empty()));
        }
        (name.unwrap_or_default(), arguments)
    }

    /// A variable that is not known stays as it is written.
    fn expand(&self, text: &str) -> String {
        let mut pieces = text.split("${");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = piece
                .split_once('}')
                .and_then(|(name, rest)| Some([self.0.get(name)?.as_str(), rest]));
            expanded
                .extend(known.filter(|_| expanded.len() <= LONGEST_VALUE).unwrap_or(["${", piece]));
        }
        expanded
    }
}

#[cfg(test)]
mod tests {
    use super::{Build, build};

    const TWO_ROOTS: &str = r#"
set(LLVM_TARGET_DEFINITIONS Toy.td)
tablegen(LLVM A.inc -gen-asm-writer) # tablegen(LLVM B.inc -gen-emitter)
#[[ tablegen(LLVM C.inc -gen-disassembler)
]]
TableGen (LLVM
   D.inc --gen-asm-writer   -asmwriternum=1)
set(FLAGS -gen-sd-node-info)
list(APPEND FLAGS -sdnode-namespace ToyISD)
if(WITH_NODES)
  tablegen(LLVM E.inc ${FLAGS})
endif()
set(LLVM_TARGET_DEFINITIONS "${CMAKE_CURRENT_SOURCE_DIR}/ToyGISel.td")
tablegen(LLVM F.inc -gen-global-isel-combiner
         -combiners="Early,Late")
"#;

    #[test]
    fn each_root_has_the_calls_after_its_definition() {
        let calls = [
            "-gen-asm-writer",
            "-gen-asm-writer -asmwriternum=1",
            "-gen-sd-node-info -sdnode-namespace=ToyISD",
        ];
        assert_eq!(build(TWO_ROOTS, "Toy.td"), Build::of(calls));
        assert_eq!(
            build(TWO_ROOTS, "ToyGISel.td"),
            Build::of(["-gen-global-isel-combiner -combiners=Early,Late"])
        );
    }

    #[test]
    fn what_cannot_be_followed_is_unknown() {
        let after = |text: &str| build(&format!("{TWO_ROOTS}{text}"), "ToyGISel.td");
        assert_eq!(build(TWO_ROOTS, "GISel.td"), Build::Unknown);
        assert_eq!(after("tablegen(LLVM G.inc ${ELSEWHERE})"), Build::Unknown);
        assert_eq!(
            after("macro(more)\n tablegen(LLVM G.inc -gen-emitter)\nendmacro()"),
            Build::Unknown
        );
    }

    #[test]
    fn broken_and_runaway_text_spares_the_calls_before_it() {
        for tail in
            ["add_llvm_target(Toy \"".to_owned(), "set(FLAGS ${FLAGS} ${FLAGS})\n".repeat(100)]
        {
            assert_eq!(build(&format!("{TWO_ROOTS}{tail}"), "Toy.td"), build(TWO_ROOTS, "Toy.td"));
        }
    }
}
