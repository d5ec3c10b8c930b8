//! Tests of the features, through fixtures with a `<|>` cursor.

mod completion;
mod definition;
mod editing;
mod hover;
mod live;
mod references;
mod rename;
mod robustness;
mod structure;

use evaluate::{Place, TextRange, TextSize};

use crate::analysis::fixture::Fixture;

const TOY: &str = include_str!("../../../../examples/toy/Toy.td");

/// The example target, with more text after it. That text is in `main.td`, from line 2.
fn toy(text: &str) -> Fixture {
    Fixture::new(&format!(
        "include \"Toy.td\"\n{}\n//- Toy.td\n{TOY}",
        text.trim_start_matches('\n')
    ))
}

fn whole_root(fixture: &Fixture) -> Place {
    let file = fixture.snapshot.root().file;
    Place { file, range: TextRange::up_to(TextSize::of(fixture.snapshot.text(file))) }
}

/// The text of some places. Unlike their lines, it does not change when the example does.
fn texts(fixture: &Fixture, places: impl IntoIterator<Item = Place>) -> Vec<&str> {
    places.into_iter().map(|place| &fixture.snapshot.text(place.file)[place.range]).collect()
}

/// The root's text with some edits, which are in order.
fn edited(fixture: &Fixture, edits: impl IntoIterator<Item = (TextRange, String)>) -> String {
    let mut text = fixture.snapshot.text(fixture.snapshot.root().file).to_owned();
    for (range, replacement) in edits.into_iter().collect::<Vec<_>>().into_iter().rev() {
        text.replace_range(std::ops::Range::<usize>::from(range), &replacement);
    }
    text
}
