//! Every feature at any place of damaged text gives places that exist, and never panics.

use evaluate::{Place, TextRange, TextSize};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{TOY, whole_root};
use crate::analysis::Position;
use crate::analysis::fixture::Fixture;
use crate::*;

fn ask_at(fixture: &Fixture, position: Position) {
    let snapshot = &fixture.snapshot;
    let here = |range| Place { file: position.file, range };
    let cursor = here(TextRange::empty(position.offset));
    let mut places = hierarchy::implementations(snapshot, position);
    places.extend(definition::definition(snapshot, position).into_iter().flat_map(|it| it.targets));
    places.extend(references::highlights(snapshot, position).iter().map(|it| it.place));
    places.extend(hover::hover(snapshot, position).map(|it| here(it.range)));
    places.extend(rename::prepare(snapshot, position).ok().map(here));
    places.extend(quick_fixes::fixes(snapshot, cursor).iter().map(|fix| fix.place));
    places.extend(hierarchy::item_at(snapshot, position).map(|item| item.place));
    let completions = completion::complete(snapshot, position);
    assert!(completions.range.contains_inclusive(position.offset));
    places.push(here(completions.range));
    let ranges = selection_ranges::selection_ranges(&snapshot.tree(position.file), position.offset);
    assert!(ranges.is_sorted_by(|inner, outer| outer.contains_range(*inner)));
    if let Some(signature) = signature_help::signature(snapshot, position) {
        assert!(signature.active < Some(signature.parameters.len()));
    }
    for place in places.into_iter().chain(ranges.into_iter().map(here)) {
        assert!(snapshot.text(place.file).get(std::ops::Range::from(place.range)).is_some());
    }
}

fn ask_of_file(fixture: &Fixture) {
    let (snapshot, whole) = (&fixture.snapshot, whole_root(fixture));
    let tokens = semantic_tokens::tokens(snapshot, whole.file, None);
    assert!(tokens.is_sorted_by(|left, right| left.range.end() <= right.range.start()));
    let hints =
        [inlay_hints::argument_names(snapshot, whole), inlay_hints::pattern_types(snapshot, whole)];
    assert!(hints.iter().flatten().all(|hint| whole.range.contains_inclusive(hint.offset)));
    assert!(outline::outline(&snapshot.tree(whole.file)).iter().all(|it| !it.name.is_empty()));
    assert!(folding::folds(&snapshot.tree(whole.file)).is_sorted_by_key(|it| it.range.start()));
    assert!(expansion::lenses(snapshot, whole.file).is_sorted_by_key(|it| it.range.start()));
}

proptest! {
    #![proptest_config(Config {
        cases: 10,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn damaged_text(
        edits in prop::collection::vec((0..TOY.len(), 0..12_usize, "[-<>(){}\"$!#;:,.\né ]|let |def |\\[\\{"), 1..12),
        is_evaluated: bool,
    ) {
        let mut text = TOY.to_owned();
        for (offset, length, replacement) in &edits {
            text.replace_range(text.floor_char_boundary(*offset)..text.floor_char_boundary(offset + length), replacement);
        }
        let fixture = Fixture::edited(if is_evaluated { &text } else { TOY }, &text);
        let file = fixture.snapshot.root().file;
        ask_of_file(&fixture);
        for offset in edits.iter().flat_map(|(offset, ..)| [offset.saturating_sub(3), offset + 1]) {
            let offset = fixture.snapshot.text(file).floor_char_boundary(offset);
            ask_at(&fixture, Position { file, offset: TextSize::new(offset as u32) });
        }
    }
}

#[test]
fn long_and_circular_chains_end() {
    let chain: String =
        (1..400).map(|n| format!("  defvar v{n} = v{} # v{};\n", n - 1, n - 1)).collect();
    let texts = [
        format!("class C;\nmulticlass M<string v0> {{\n{chain}  def {{ C c = !ca<|>st<C>(v399); }}\n}}"),
        "multiclass M { def a; defm b : M; defm c : M; }\nlet <|>x = 1 in defm : M;".to_owned(),
        "defvar a = [b, b];\ndefvar b = [a, a];\ndefvar c = a[0].<|>x;".to_owned(),
        "def sequence;\ndef { dag d = (sequence \"<|>R%u\", -9223372036854775808, 9223372036854775807); }".to_owned(),
        format!("def a;\ndefvar v = {}<|>a{};", "[a # ".repeat(120), "]".repeat(120)),
        format!("defvar l = [];\ndefvar v = {}l{} # <|>l;", "[".repeat(30), "] # l # l".repeat(30)),
        "<|>".to_owned(),
    ];
    for text in texts {
        let fixture = Fixture::new(&text);
        ask_of_file(&fixture);
        ask_at(&fixture, fixture.cursor());
    }
}
