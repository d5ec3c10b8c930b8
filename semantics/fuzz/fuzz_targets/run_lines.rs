//! Any text is read as a lit test: its `RUN` lines, and the functions of its module.

#![no_main]

use project::lit::{Module, invocations};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, _) = evaluate::decode(bytes);
    assert!(text.contains("RUN:") || invocations(&text).is_empty());
    let module = Module::new(&text);
    for line in 0..=text.lines().count() {
        assert!(module.function_at(line).is_none_or(|name| module.names().any(|it| it == name)));
    }
});
