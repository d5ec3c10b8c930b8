//! Runaway input ends in an error that names its limit. These run on the test harness's small stack.

use super::{diagnostics, value};
use crate::fixture;

#[track_caller]
fn refused(text: &str, limit: &str) {
    let world = fixture::world(&format!("{text}\ndef After {{ int X = 1; }}"));
    let errors: Vec<_> =
        world.diagnostics().iter().filter(|diagnostic| diagnostic.is_error()).collect();
    assert!(
        matches!(errors[..], [only] if only.code.name == "limit-exceeded" && only.message.contains(limit)),
        "{}",
        diagnostics(&world)
    );
    assert_eq!(value(&world, "After.X"), "1");
}

fn chain(count: usize, first: &str, next: impl Fn(usize) -> String) -> String {
    format!("def A {{ {first} {} }}", (1..count).map(next).collect::<String>())
}

#[test]
fn sizes() {
    refused("foreach i = 0...2000000000 in def A#i;", "4000000 elements");
    refused("defvar x = !range(1000000000);", "4000000 elements");
    refused("defvar x = !listsplat(0, 1000000000);", "4000000 elements");
    refused("def A { bits<2000000000> X; }", "65536 bits");
    refused(
        &format!(
            "def op; {}",
            chain(40, "dag v0 = (op);", |i| format!("dag v{i} = (op v{0}, v{0});", i - 1))
        ),
        "parts",
    );
    refused("def op; defvar x = !foldl((op), !range(5000), inner, i, (op inner));", "4000 levels");
}

#[test]
fn recursion() {
    refused("class C<int n> { int X = C<!add(n, 1)>.X; } def A : C<0>;", "4000 times");
    refused(
        "class C<int n> { int X = !add(C<!mul(n, 2)>.X, C<!sub(n, 1)>.X); } def A : C<1>;",
        "4000 times",
    );
}

#[test]
fn branches_nested_through_multiclasses() {
    let level = |i| format!("multiclass M{i}<bit b> {{ if b then defm _ : M{}<b>; }}\n", i - 1);
    refused(
        &format!(
            "multiclass M0<bit b> {{ if b then def _; }}{}",
            (1..=256).map(level).collect::<String>()
        ),
        "256 levels",
    );
}

#[test]
fn deep_but_finite_input_is_accepted() {
    let recursive =
        "class C<int n> { int X = !if(n, !add(1, C<!sub(n, 1)>.X), 0); } def A : C<3000>;";
    assert_eq!(value(&fixture::world(recursive), "A.X"), "3000");

    // Each field waits for the next.
    let fields =
        chain(5000, "int v0;", |i| format!("int v{i} = 0; let v{} = !add(v{i}, 1);", i - 1));
    assert_eq!(value(&fixture::world(&fields), "A.v0"), "4999");

    let nested = fixture::world(
        "def op; def A { dag D = !foldl((op), !range(3900), inner, i, (op inner)); }",
    );
    assert_eq!(value(&nested, "A.D").matches("(op").count(), 3901);
}

#[test]
fn includes() {
    let files: String =
        (0..300).map(|i| format!("//- {i}.td\ninclude \"{}.td\"\n", i + 1)).collect();
    let world = fixture::world(&files);
    assert!(
        matches!(world.diagnostics(), [only] if only.message.contains("200 levels")),
        "{}",
        diagnostics(&world)
    );
}

#[test]
fn evaluation_stops_after_a_few_runaway_statements() {
    let world = fixture::world(
        &(0..10).map(|i| format!("defvar x{i} = !range(1000000000);\n")).collect::<String>(),
    );
    assert_eq!(world.diagnostics().len(), 4);
    assert!(world.diagnostics()[3].message.starts_with("evaluation stops here"));
}
