//! Outlines, folds, selections, colours, links, symbols and expansions.

use expect_test::expect;

use super::{edited, toy, whole_root};
use crate::analysis::fixture::Fixture;
use crate::outline::{Entry, outline};
use crate::{expansion, folding, links, selection_ranges, semantic_tokens, workspace_symbols};

const TEXT: &str = r#"// One
// Two
include "a.td"
include "b.td"
#ifdef A
def off;
#else
class A<int n> {
  list<int> all = [
    n];
}
#endif
let all = [] in {
  multiclass M { def _#NAME : A<1>; }
  foreach i = [1] in
    def : A<i>;
}
"#;

#[test]
fn outlines() {
    fn show(entries: &[Entry], depth: usize) -> String {
        let line = |it: &Entry| {
            assert!(it.extent.contains_range(it.range));
            let inner = show(&it.children, depth + 2);
            format!("{:depth$}{:?} `{}` {}", "", it.kind, it.name, it.detail).trim_end().to_owned()
                + "\n"
                + &inner
        };
        entries.iter().map(line).collect()
    }
    expect![[r#"
        Class `A`
          Field `all` list<int>
        Multiclass `M`
          Record `_#NAME` A
        Block `foreach i = [1]`
          Record `def : A<i>`
    "#]]
    .assert_eq(&show(&outline(&syntax::parse(TEXT, &[]).syntax()), 0));
}

#[test]
fn folds() {
    let line = |offset: evaluate::TextSize| TEXT[..offset.into()].matches('\n').count() + 1;
    let folds = folding::folds(&syntax::parse(TEXT, &[]).syntax()).into_iter();
    let folds = folds
        .map(|it| format!("{}-{} {:?}\n", line(it.range.start()), line(it.range.end()), it.kind));
    expect![[r#"
        1-2 Comment
        3-4 Includes
        5-6 Region
        7-11 Region
        8-11 Code
        9-10 Code
        13-17 Code
        15-16 Code
    "#]]
    .assert_eq(&folds.collect::<String>());
}

#[test]
fn selections_grow() {
    let fixture = Fixture::new("def : A<1, (op \"a<|>b\":$x)>; ");
    let (cursor, snapshot) = (fixture.cursor(), &fixture.snapshot);
    let ranges = selection_ranges::selection_ranges(&snapshot.tree(cursor.file), cursor.offset);
    let texts =
        ranges.into_iter().map(|range| format!("[{}]\n", &snapshot.text(cursor.file)[range]));
    expect![[r#"
        [ab]
        ["ab"]
        ["ab":$x]
        [op "ab":$x]
        [(op "ab":$x)]
        [1, (op "ab":$x)]
        [<1, (op "ab":$x)>]
        [A<1, (op "ab":$x)>]
        [: A<1, (op "ab":$x)>]
        [def : A<1, (op "ab":$x)>;]
        [def : A<1, (op "ab":$x)>; ]
    "#]]
    .assert_eq(&texts.collect::<String>());
}

#[test]
fn colours_tell_kinds_of_record_apart() {
    let fixture = toy("#ifdef OFF\ndef off;\n#endif\n\
         multiclass M<int n> { def x : ToyReg<\"$x\", n> { let Namespace = NAME; } }\ndefm X : M<1>;\n\
         def : Pat<(i32 (trunc PAIR:$p)), (ADDrr R0, (EXTRACT_SUBREG $p, sub_lo))>;");
    let file = whole_root(&fixture).file;
    let tokens = semantic_tokens::tokens(&fixture.snapshot, file, None);
    let labels = tokens.iter().map(|it| {
        let mark = if it.is_declaration { "!" } else { "" };
        (evaluate::TextRange::empty(it.range.end()), format!("«{:?}{mark}»", it.kind))
    });
    expect![[r#"
        include "Toy.td"
        #ifdef OFF«Macro»
        def off;
        #endif
        multiclass M«Multiclass!»<int n«TemplateArgument!»> { def x«Register!» : ToyReg«Class»<"$x«Operand»", n«TemplateArgument»> { let Namespace«Field» = NAME«TemplateArgument»; } }
        defm X«Register!» : M«Multiclass»<1>;
        def : Pat«Class»<(i32«ValueType» (trunc«Node» PAIR«RegisterClass»:$p«Operand»)), (ADDrr«Instruction» R0«Register», (EXTRACT_SUBREG«Instruction» $p«Operand», sub_lo«SubRegIndex»))>;
    "#]].assert_eq(&edited(&fixture, labels));
    assert_eq!(
        semantic_tokens::tokens(&fixture.snapshot, file, Some(tokens[3].range)),
        [tokens[3]]
    );
    let inactive = semantic_tokens::inactive(&fixture.snapshot, file);
    assert_eq!(&fixture.snapshot.text(file)[inactive[0]], "def off;");
}

#[test]
fn links_lead_to_the_includes_that_were_found() {
    let fixture = Fixture::new("include \"a.td\"\ninclude \"missing.td\"\n//- a.td\n");
    let file = fixture.file("main.td");
    let [(range, target)] = links::links(&fixture.snapshot, file)[..] else { panic!("one link") };
    assert_eq!((&fixture.snapshot.text(file)[range], target), ("a.td", fixture.file("a.td")));
}

const GENERATED: &str = r#"
class I<int n> { int size = n; }
multiclass Sizes {
  foreach m = [1, 2] in
    def _M#m : I<m> { I other = I<9>; }
}
multiclass Unused { def x; }
<|>defm PseudoVADD_VV : Sizes;
defm PseudoVSUB_VV : Sizes;
"#;

#[test]
fn symbols_include_generated_names() {
    let fixture = Fixture::new(GENERATED);
    let search = |query| {
        let items = workspace_symbols::search(&fixture.snapshot, query).into_iter();
        items
            .map(|it| format!("{query}: {} {}\n", it.name, fixture.show(it.place)))
            .collect::<String>()
    };
    expect![[r#"
        PseudoVADD_VV_M1: PseudoVADD_VV_M1 main.td:7:6 `PseudoVADD_VV`
        vsub m2: PseudoVSUB_VV_M2 main.td:8:6 `PseudoVSUB_VV`
        size: Sizes main.td:2:12 `Sizes`
    "#]]
    .assert_eq(&["PseudoVADD_VV_M1", "vsub m2", "size"].map(search).concat());
}

#[test]
fn expansions_and_their_counts() {
    let fixture = Fixture::new(GENERATED);
    let file = fixture.cursor().file;
    let lenses = expansion::lenses(&fixture.snapshot, file).into_iter();
    let lenses = lenses.map(|it| {
        format!("{} {}\n", fixture.show(evaluate::Place { file, range: it.range }), it.count)
    });
    expect![[r#"
        main.td:3:3 `foreach` 4
        main.td:6:21 `def` 0
    "#]]
    .assert_eq(&lenses.collect::<String>());
    expect![[r#"
        // defm PseudoVADD_VV : Sizes
        // 2 records from main.td:7

        def PseudoVADD_VV_M1 {	// I
          int size = 1;
          I other = anonymous_0;
        }

        def PseudoVADD_VV_M2 {	// I
          int size = 2;
          I other = anonymous_0;
        }
    "#]]
    .assert_eq(&expansion::expand(&fixture.snapshot, fixture.cursor()).unwrap().text);
}
