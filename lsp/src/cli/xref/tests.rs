//! The three forms of a listing.

use expect_test::expect;

use super::*;
use ide::analysis::fixture::Fixture;

const FILES: &str = r#"
//- main.td
class Instruction { string Namespace = "T"; }
multiclass Both { def rr : Instruction; }
defm ADD : Both;
def Table { list<Instruction> Rows = [ADDrr, ADDrr]; }
//- T.cpp
bool small(unsigned Opcode) { return Opcode < T::ADDrr && "</pre><script>"; }
"#;

fn listing(name: &str) -> Listing {
    let mut listing = Listing::of_name(&Fixture::new(FILES).snapshot, name, None).unwrap();
    for file in &mut listing.files {
        file.path = Path::new(&file.path).file_name().unwrap().display().to_string();
    }
    listing
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn text_groups_lines_by_file() {
    expect![[r#"
        main.td
             2* multiclass Both { def rr : Instruction; }
             3* defm ADD : Both;
             4: def Table { list<Instruction> Rows = [ADDrr, ADDrr]; }

        T.cpp
             1: bool small(unsigned Opcode) { return Opcode < T::ADDrr && "</pre><script>"; }

        ADDrr: 3 uses in 2 files
    "#]]
    .assert_eq(&written(|out| listing("ADDrr").write_text(out)));
}

#[test]
fn json_has_every_place() {
    expect![[r#"
        {
          "name": "Both",
          "files": [
            {
              "path": "main.td",
              "entries": [
                {
                  "role": "definition",
                  "line": 2,
                  "column": 12,
                  "text": "Both",
                  "source_line": "multiclass Both { def rr : Instruction; }"
                },
                {
                  "role": "use",
                  "line": 3,
                  "column": 12,
                  "text": "Both",
                  "source_line": "defm ADD : Both;"
                }
              ]
            }
          ]
        }"#]]
    .assert_eq(&serde_json::to_string_pretty(&listing("Both")).unwrap());
}

#[test]
fn html_keeps_source_as_text_and_every_link_has_its_target() {
    let page = written(|out| html::write(&listing("ADDrr"), out));
    assert!(page.contains(r#"Opcode &lt; T::<mark class="use">ADDrr</mark> &amp;&amp; &quot;&lt;/pre&gt;&lt;script&gt;"#));
    assert!(!page.contains("<script") && !page.contains("src="));
    let links: Vec<&str> =
        page.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(links.contains(&"#f1-1"));
    for link in links {
        assert_eq!(
            page.matches(&format!("id=\"{}\"", link.strip_prefix('#').unwrap())).count(),
            1,
            "{link}"
        );
    }
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let Err(Error::Input(message)) = Listing::of_name(&Fixture::new(FILES).snapshot, "ADDr", None)
    else {
        panic!("the name is unknown");
    };
    assert_eq!(
        message,
        "no record, class, multiclass or variable is named `ADDr`; did you mean `ADDrr`?"
    );
}
