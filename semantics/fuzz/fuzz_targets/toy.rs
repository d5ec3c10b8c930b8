//! The example target with its C++, for the fuzzers whose input means something only for a target.

use std::cell::RefCell;

use ide::analysis::fixture;
use semantics::fixture::Editor;

macro_rules! example {
    ($($name:literal),*) => {
        concat!($("//- ", $name, "\n", include_str!(concat!("../../../examples/toy/", $name))),*)
    };
}

const FILES: &str = concat!(
    example!(
        "Toy.td",
        "ToyISelDAGToDAG.cpp",
        "ToyISelLowering.cpp",
        "ToyISelLowering.h",
        "ToySubtarget.cpp",
        "ToySubtarget.h",
        "ToyTargetMachine.cpp"
    ),
    "//- llvm/TargetParser/Triple.h\n",
    include_str!("../../../examples/toy/include/llvm/TargetParser/Triple.h"),
);

/// A database keeps the key of every question, so one serves only this many inputs.
const USES: usize = 500;

/// Lends out the evaluated example.
pub fn with_toy(work: impl FnOnce(&mut Editor)) {
    thread_local! {
        static TOY: RefCell<(Editor, usize)> = RefCell::new((fixture::editor(FILES), 0));
    }
    TOY.with_borrow_mut(|(editor, uses)| {
        *uses += 1;
        if *uses % USES == 0 {
            *editor = fixture::editor(FILES);
        }
        work(editor);
    });
}
