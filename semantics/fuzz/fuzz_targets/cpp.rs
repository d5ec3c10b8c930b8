//! Any text in the place of the selector's C++ is read and run, and leaves a sample an answer.

#![no_main]

use ide::analysis::{Snapshot, fixture};
use ide::selection::explain_text;

const SAMPLE: &str = "(store (mul (load (add i32:$p, (i32 8))), (i32 70000)), i32:$q)";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, _) = evaluate::decode(bytes);
    tdls_fuzz::with_toy(|toy| {
        toy.write(fixture::path("ToyISelDAGToDAG.cpp"), Some(&text));
        // The text may also define a subtarget that refuses, which gives a message.
        match explain_text(&Snapshot::new(&toy.database), SAMPLE, None) {
            Ok(explanations) => assert_eq!(explanations.len(), 1),
            Err(message) => assert!(!message.is_empty()),
        }
    });
});
