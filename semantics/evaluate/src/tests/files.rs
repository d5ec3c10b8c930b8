//! Includes, macros, and files as people save them.

use expect_test::expect;

use super::{check, diagnostics, records, value};
use crate::{World, dump, fixture};

fn saved(bytes: impl Into<Vec<u8>>) -> World {
    let (mut files, root) = fixture::files("");
    files.set("main.td", bytes);
    crate::evaluate(files, &root, None)
}

const CLEAN: &str =
    "// comment\n#ifndef GUARD\nclass C { code Body = [{\n  one\n}]; }\n#endif\ndef A : C;\n";

#[test]
fn line_ends_tabs_and_comments_do_not_matter() {
    let json = |world: &World| {
        let mut out = Vec::new();
        dump::json(world, &mut out).unwrap();
        out
    };
    let clean = saved(CLEAN);
    let variants: [Vec<u8>; 5] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace("def A : ", "\tdef\tA\t:\t").into(),
        CLEAN.trim_end().into(),
        [b"// caf\xe9 ", CLEAN.as_bytes()].concat(),
    ];
    for variant in variants {
        let world = saved(variant);
        assert_eq!(
            (diagnostics(&world), records(&world), json(&world)),
            ("".into(), records(&clean), json(&clean))
        );
    }
}

#[test]
fn a_byte_that_is_not_utf_8_is_replaced() {
    assert_eq!(value(&saved(*b"def A { string S = \"caf\xe9\"; }"), "A.S"), "\"caf\u{fffd}\"");
}

#[test]
fn byte_order_marks() {
    let marked = saved(format!("\u{feff}{CLEAN}"));
    assert_eq!(records(&marked), records(&saved(CLEAN)));
    assert_eq!(
        marked.diagnostics().iter().map(|it| it.code.name).collect::<Vec<_>>(),
        ["byte-order-mark"]
    );

    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let world =
            saved(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>());
        assert!(
            matches!(world.diagnostics(), [only] if only.is_error() && only.message.contains("UTF-16"))
        );
        assert_eq!(records(&world), records(&saved(CLEAN)));
    }
}

#[test]
fn an_include_can_define_a_macro_for_the_rest_of_the_file() {
    let world = fixture::world(
        "//- main.td\n#ifdef WIDE\ndef Before;\n#endif\ninclude \"guarded.td\"\ninclude \"guarded.td\"\n\
         #ifdef WIDE\ndef After;\n#endif\n\
         //- guarded.td\n#ifndef WIDE\n#define WIDE\ndef Once;\ninclude \"guarded.td\"\n#endif\n",
    );
    assert_eq!(diagnostics(&world), "");
    assert_eq!(world.defs().map(|record| record.name()).collect::<Vec<_>>(), ["Once", "After"]);
}

#[test]
fn an_include_takes_the_scope_that_it_stands_in() {
    let world = fixture::world(
        "//- main.td\nclass Op<int n> { int N = n; int Size = 0; }\n\
         let Size = 2 in { foreach i = [5] in { include \"body.td\" } }\n\
         multiclass M<int i> { include \"body.td\" }\ndefm M : M<7>;\n\
         //- body.td\ndef R#i : Op<i>;\n",
    );
    assert_eq!(
        [value(&world, "R5.Size"), value(&world, "MR7.N"), diagnostics(&world)],
        ["2", "7", ""]
    );
    assert_eq!(fixture::position(&world, world.def("MR7").unwrap().place()), "body.td:1:5");
}

#[test]
fn an_include_cycle_is_one_error() {
    check(
        "//- a.td\ninclude \"b.td\"\ndef A;\n//- b.td\ninclude \"a.td\"\n",
        expect![[r#"
        b.td:1:9 `"a.td"` error[include-cycle]: `a.td` includes itself; guard it with `#ifndef`
    "#]],
    );
}

#[test]
fn a_comment_cannot_end_in_the_includer() {
    let world = fixture::world("//- main.td\ninclude \"open.td\" */\n//- open.td\n/* Begun here\n");
    assert!(diagnostics(&world).starts_with("open.td:1:1"), "{}", diagnostics(&world));
}

pub(super) const SPLICED: &str = r#"//- main.td
#define WIDE
class Op<int n> {
  include "fields.td"
  list<int> L = [0, include "numbers.td" 9];
}
def A : include "parent.td" { let Size = Twice; }
include "last.td"
//- fields.td
#ifdef WIDE
int Size = 8;
#else
int Size = 4;
#endif
int Twice = !mul(include "name.td", 2); // No line end follows.
//- name.td
n
//- numbers.td
1, 2,
//- parent.td
Op<3>
//- last.td
def B : Op<5>;
"#;

/// The values are those of `llvm-tblgen` 21.
#[test]
fn an_include_may_stand_in_a_body_a_value_or_a_head() {
    let world = fixture::world(SPLICED);
    assert_eq!(diagnostics(&world), "");
    let values = ["A.Size", "A.L", "B.Size", "B.Twice"].map(|path| value(&world, path));
    assert_eq!(values, ["6", "[0, 1, 2, 9]", "8", "10"]);
    assert_eq!(fixture::position(&world, world.def("A").unwrap().place()), "main.td:6:5");
}

#[test]
fn a_mistake_in_spliced_text_is_placed_in_its_own_file() {
    let places = |text: &str| {
        let world = fixture::world(text);
        let found = world.diagnostics().iter();
        found
            .map(|it| format!("{} {}", fixture::position(&world, it.place), it.code.name))
            .collect::<Vec<_>>()
    };
    assert_eq!(places(&SPLICED.replace("1, 2,", "1, Two,")), ["numbers.td:1:4 unknown-name"]);
    assert_eq!(places(&SPLICED.replace("= 8;", "= 8 8;")), ["fields.td:2:14 syntax"]);
    assert_eq!(places(&SPLICED.replace("= Twice", "= Thrice")), ["main.td:6:42 unknown-name"]);
    let missing = "class C { include \"gone.td\" }\ndef A : C { let X = 1; }";
    assert_eq!(places(missing), ["main.td:1:19 missing-include"]);
    let endless = "def A { include \"main.td\" }";
    assert_eq!(places(endless), ["main.td:1:17 include-cycle"]);
}
