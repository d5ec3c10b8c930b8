//! Parses the given files, and prints their syntax errors and the parser's speed.

use std::time::{Duration, Instant};

fn main() -> std::io::Result<()> {
    let (mut bytes, mut time) = (0, Duration::ZERO);
    for path in std::env::args().skip(1) {
        let content = std::fs::read(&path)?;
        let text = String::from_utf8_lossy(&content);
        let start = Instant::now();
        let parse = tdls_syntax::parse(&text, &[]);
        time += start.elapsed();
        bytes += text.len();
        for error in parse.errors() {
            let line = text[..error.range.start().into()].matches('\n').count() + 1;
            println!("{path}:{line}: {}", error.message);
        }
    }
    println!("{bytes} bytes at {:.0} MB/s", bytes as f64 / 1e6 / time.as_secs_f64());
    Ok(())
}
