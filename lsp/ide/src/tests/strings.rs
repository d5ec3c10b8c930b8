//! Names in the strings of mappings, tables and aliases.

use super::{edited, toy};
use crate::analysis::fixture::Fixture;
use crate::completion::complete;
use crate::definition::definition;
use crate::rename::rename;

const CLASSES: &str = "\
class InstrMapping { string FilterClass; list<string> RowFields; list<string> KeyCol; }
class GenericEnum { string FilterClass; }
class GenericTable { string FilterClass; list<string> Fields; }
class SearchIndex { GenericTable Table; list<string> Key; }
class Kin { string Family = \"\"; }
class Sized { bits<2> Width = 0; }
def a : Kin, Sized;
";

fn fixture(text: &str) -> Fixture {
    Fixture::new(&format!("{CLASSES}{text}"))
}

fn targets(text: &str) -> Vec<String> {
    let fixture = fixture(text);
    let found = definition(&fixture.snapshot, fixture.cursor());
    found.into_iter().flat_map(|it| it.targets).map(|place| fixture.show(place)).collect()
}

/// The last line after renaming to `New`, or the refusal.
fn renamed(fixture: &Fixture) -> String {
    match rename(&fixture.snapshot, fixture.cursor(), "New") {
        Ok(places) => {
            let text = edited(fixture, places.iter().map(|it| (it.range, "New".to_owned())));
            text.lines().last().unwrap().to_owned()
        }
        Err(refusal) => refusal.to_string(),
    }
}

#[test]
fn strings_lead_to_classes_fields_and_enums() {
    let mapping = |rest| format!(r#"def m : InstrMapping {{ let FilterClass = "Kin"; {rest} }}"#);
    assert_eq!(targets(&mapping("").replace("Kin", "K<|>in")), ["main.td:5:7 `Kin`"]);
    assert_eq!(targets(&mapping(r#"let RowFields = ["Fa<|>mily"];"#)), ["main.td:5:20 `Family`"]);
    assert_eq!(targets(&mapping(r#"let RowFields = ["Wi<|>dth"];"#)), ["main.td:6:23 `Width`"]);
    assert_eq!(targets(&mapping(r#"let KeyCol = ["Fa<|>mily"];"#)), [""; 0]);

    let table = r#"class T<list<string> names, string other = ""> : GenericTable { let FilterClass = "Kin"; let Fields = names; }"#;
    let after_table = |text| targets(&format!("{table}\n{text}"));
    assert_eq!(after_table(r#"def t : T<["Fa<|>mily"]>;"#), ["main.td:5:20 `Family`"]);
    assert_eq!(after_table(r#"def t : T<["Family"], "Fa<|>mily">;"#), [""; 0]);
    let index = r#"def t : T<[]>; def i : SearchIndex { let Table = t; let Key = ["Wi<|>dth"]; }"#;
    assert_eq!(after_table(index), ["main.td:6:23 `Width`"]);
    let typed = r#"def E : GenericEnum; def t : T<[]> { string TypeOf_Width = "<|>E"; }"#;
    assert_eq!(after_table(typed), ["main.td:9:5 `E`"]);
}

#[test]
fn strings_are_completed() {
    let labels = |rest: &str| {
        let fixture = fixture(&format!("def m : InstrMapping {{ let FilterClass = {rest}; }}"));
        let items = complete(&fixture.snapshot, fixture.cursor()).items;
        items.into_iter().map(|item| item.label).collect::<Vec<_>>()
    };
    assert_eq!(labels(r#""Ki<|>""#), ["Kin"]);
    assert_eq!(labels(r#""Kin"; let RowFields = ["<|>"]"#), ["Family", "Width"]);
}

#[test]
fn a_rename_follows_into_strings() {
    let table = |class, field, rest| {
        renamed(&fixture(&format!(
            r#"def t : GenericTable {{ let FilterClass = "{class}"; let Fields = ["{field}"]; {rest}}}"#
        )))
    };
    assert_eq!(
        table("Kin", "Fa<|>mily", "string s = a.Family; "),
        r#"def t : GenericTable { let FilterClass = "Kin"; let Fields = ["New"]; string s = a.New; }"#
    );
    assert_eq!(
        table("Kin", "Family", "K<|>in k; "),
        r#"def t : GenericTable { let FilterClass = "New"; let Fields = ["Family"]; New k; }"#
    );
    assert_eq!(
        table("Kin", "Fa<|>mily", r#"string TypeOf_Family = "code"; "#),
        "Cannot rename: `Family` is part of the name of the field at main.td:8."
    );
}

#[test]
fn an_operand_of_an_alias_is_renamed_with_its_text() {
    let class = "class InstAlias<string text, dag result> { string AsmString = text; dag ResultInst = result; }";
    let alias = |text: &str| {
        renamed(&toy(&format!(
            "{class} defvar tail = \", $a\";\ndef : InstAlias<{text}, (SRLrr GPR:$<|>a, GPR:$b)>;"
        )))
    };
    assert_eq!(
        alias(r#""s ${a}, $b""#),
        r#"def : InstAlias<"s ${New}, $b", (SRLrr GPR:$New, GPR:$b)>;"#
    );
    assert!(
        alias(r#"!strconcat("s $b", tail)"#)
            .starts_with("Cannot rename: `$a` is also in text from elsewhere")
    );
}
