use super::{Site, locate};
use evaluate::{Code, RecordId, Severity, fixture};

const PRELUDE: &str = "
def add; def mul; def ins; def A; def B; def C;
class Holder<dag d> { dag D = d; list<dag> L = []; string S = \"\"; }
";

/// Checks that `site` in the record `name` lies at the text between the two `<|>`.
#[track_caller]
fn check(text: &str, name: &str, site: impl Fn(RecordId) -> Site) {
    let text = format!("{PRELUDE}{text}");
    let [before, marked, after] = text.split("<|>").collect::<Vec<_>>()[..] else {
        panic!("the fixture needs two markers");
    };
    let world = fixture::world(&[before, marked, after].concat());
    assert_eq!(fixture::render(&world, world.diagnostics()), "");
    let place = locate(&world, &site(world.def(name).unwrap().id()));
    let found = (usize::from(place.range.start()), super::text_at(&world, place).unwrap());
    assert_eq!(found, (before.len(), marked));
}

fn dag(record: RecordId) -> Site {
    Site::field(record, "D")
}

#[test]
fn follows_a_template_argument_into_a_dag() {
    check("def X : Holder<(add A, (mul <|>B:$b<|>, C))>;", "X", |x| dag(x).child(1).child(0));
    check("def X : Holder<(add A, (<|>mul<|> B, C))>;", "X", |x| dag(x).child(1).operator());
    check("def X : Holder<d = (add A:<|>$a<|>)>;", "X", |x| dag(x).child(0).name());
}

#[test]
fn the_last_assignment_wins() {
    check("let D = (add B) in def X : Holder<(add A)> { let D = <|>(add C)<|>; }", "X", dag);
    check("let D = (add C) in let D = <|>(add B)<|> in def X : Holder<(add A)>;", "X", dag);
    check(
        "multiclass M { def x : Holder<(add A)> { let D = (add B); } }
         let D = <|>(add C)<|> in defm X : M;",
        "Xx",
        dag,
    );
}

#[test]
fn follows_the_arguments_of_nested_defms() {
    check(
        "multiclass Other<dag d> { def o : Holder<d>; }
         multiclass Inner<dag d> { def i : Holder<(add A, d)>; }
         multiclass Middle<dag d> : Inner<d>;
         multiclass Outer<dag d> { defm m : Other<(mul A)>, Middle<d>; }
         defm X : Outer<(mul <|>B<|>)>;",
        "Xmi",
        |x| dag(x).child(1).child(0),
    );
}

#[test]
fn a_leaf_stays_in_the_dag_that_uses_it() {
    check(
        "class K; def K1 : K;
         multiclass M<K k> { def x : Holder<(add <|>k:$a<|>)>; }
         defm X : M<K1>;",
        "Xx",
        |x| dag(x).child(0),
    );
}

#[test]
fn a_choice_is_followed_to_the_defm() {
    let multiclass = "class K; def K1 : K; multiclass M<K k> { def x : Holder<(k (add k:$a))>; }";
    let text = format!("{multiclass} defm X : M<<|>K1<|>>;");
    check(&text, "Xx", |x| dag(x).choice());
    check(&text, "Xx", |x| dag(x).child(0).child(0).choice());
}

#[test]
fn follows_variables_and_fields_of_other_records() {
    check("defvar v = (add <|>A<|>); def X : Holder<v>;", "X", |x| dag(x).child(0));
    check("def X : Holder<?> { defvar v = (add <|>A<|>); let L = [v]; }", "X", |x| {
        Site::field(x, "L").child(0).child(0)
    });
    check("def Y : Holder<(add <|>A<|>)>; def X : Holder<Y.D>;", "X", |x| dag(x).child(0));
    check("def X : Holder<Holder<(add <|>A<|>)>.D>;", "X", |x| dag(x).child(0));
}

#[test]
fn an_inherited_field_hides_a_template_argument() {
    check(
        "class Base<dag d> { dag r = (add <|>A<|>, d); }
         class Sum<dag r> : Base<r>, Holder<r>;
         def X : Sum<(add B)>;",
        "X",
        |x| dag(x).child(0),
    );
}

#[test]
fn a_field_that_comes_later_hides_nothing() {
    check("defvar v = (add <|>A<|>); def X : Holder<v> { dag v = (add B); }", "X", |x| {
        dag(x).child(0)
    });
}

#[test]
fn a_name_in_another_record_means_the_field_of_that_record() {
    check(
        "def Y { dag f = (add <|>A<|>); dag g = f; }
         def X : Holder<Y.g> { dag f = (add B); }",
        "X",
        |x| dag(x).child(0),
    );
}

#[test]
fn the_value_chooses_among_arms() {
    check(
        "class Either<bit b> : Holder<!if(b, (add A, B), (add A, <|>C<|>))>; def X : Either<0>;",
        "X",
        |x| dag(x).child(1),
    );
}

#[test]
fn finds_an_argument_in_joined_dags() {
    check(
        "class More<bit b, dag d> : Holder<!con((ins A:$a), !if(b, (ins B:$b), (ins)), d)>;
         def X : More<0, (ins <|>C:$c<|>)>;",
        "X",
        |x| dag(x).child(1),
    );
}

#[test]
fn finds_a_repeated_word_in_a_joined_string() {
    let whole = "op\t$a, $a";
    check(
        r#"class Text<string s> : Holder<?> { let S = "op\t" # s; } def X : Text<"$a, <|>$a<|>">;"#,
        "X",
        |x| Site::field(x, "S").substring(whole, &whole[7..]),
    );
}

#[test]
fn stops_at_what_it_cannot_see_into() {
    check("def X : Holder<<|>!foreach(x, (add A), B)<|>>;", "X", |x| dag(x).child(0));
    check("def <|>X<|> : Holder<(add)>;", "X", |x| Site::field(x, "Missing"));
    check("def X : Holder<<|>(add)<|>>;", "X", |x| dag(x).child(7).child(1));
}

#[test]
fn finds_a_declaration_under_assignments() {
    check("class F { bits<2> <|>rd<|>; } def X : F { let rd = 1; }", "X", |x| {
        Site::field(x, "rd").declaration()
    });
}

#[test]
fn a_report_leads_to_the_defm() {
    static CODE: Code = Code { name: "test", severity: Severity::Error, summary: "" };
    let world = fixture::world(&format!(
        "{PRELUDE}multiclass M {{\n  def x : Holder<\n    (add A)>;\n}}\ndefm X : M;"
    ));
    let site = dag(world.def("Xx").unwrap().id()).child(0);
    expect_test::expect![[r#"
        main.td:6:10 `A` error[test]: wrong
          main.td:5:7 `x` note: in `Xx`
          main.td:8:6 `X` note: instantiated by this `defm`
    "#]]
    .assert_eq(&fixture::render(&world, &[super::report(&world, &CODE, "wrong", &site)]));
}
