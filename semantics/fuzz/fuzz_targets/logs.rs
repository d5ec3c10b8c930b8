//! Any pasted text gives explanations, or a message.

#![no_main]

use ide::analysis::Snapshot;
use ide::selection::explain_text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, _) = evaluate::decode(bytes);
    tdls_fuzz::with_toy(|toy| match explain_text(&Snapshot::new(&toy.database), &text, None) {
        Ok(explanations) => explanations.iter().for_each(|it| _ = it.markdown()),
        Err(message) => assert!(!message.is_empty()),
    });
});
