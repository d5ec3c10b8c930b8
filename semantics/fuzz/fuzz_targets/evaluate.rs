//! Any bytes parse, print back unchanged, and evaluate to records or to errors at real places.

#![no_main]

use evaluate::{dump, fixture};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, _) = evaluate::decode(bytes);
    assert_eq!(syntax::parse(&text, &[]).syntax().to_string(), text);

    let world = fixture::world(&text);
    fixture::render(&world, world.diagnostics());
    if !world.has_errors() {
        dump::text(&world, &mut std::io::sink()).unwrap();
        dump::json(&world, &mut std::io::sink()).unwrap();
    }
});
