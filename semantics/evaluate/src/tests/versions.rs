//! What depends on the version of LLVM.

use super::value;
use crate::{World, fixture};

fn world(text: &str, version: Option<u32>) -> World {
    let (files, mut root) = fixture::files(text);
    root.version = version;
    crate::evaluate(files, &root, None)
}

/// Each text, with the first and last version that accepts it.
const FEATURES: [(&str, u32, u32); 19] = [
    ("defvar x = !div(4, 2);", 16, 99),
    ("defvar x = !toupper(\"a\");", 17, 99),
    ("class C<int a> { int x = a; } def : C<a = 1>;", 17, 99),
    ("class C<int i> { list<int> l = [1]; int x = l[i]; }", 17, 99),
    ("defvar l = [1]; defvar x = l[0,];", 17, 99),
    ("class C<int a> { defvar b = a; int x = b; }", 17, 99),
    ("defvar x = !range(0, 4, 2);", 18, 99),
    ("dump \"text\";", 18, 99),
    ("deftype Number = int;", 19, 99),
    ("def a; defvar x = ([a] 1);", 20, 99),
    ("defvar x = !match(\"a\", \"a\");", 21, 99),
    ("class A; class B : A; class C : A; def : B, C;", 21, 99),
    ("def a; defvar x = !getdagopname((a:$n));", 22, 99),
    ("defvar x = !shl(1, 64);", 14, 21),
    ("def a; defvar x = !getop((a));", 14, 21),
    ("class C { bits<4> F; } let F<3-0> = 1 in def : C;", 14, 22),
    ("class C { bits<4> F; } let F{3-0} = 1 in def : C;", 23, 99),
    ("class C { string S = \"\"; } def : C { let append S = \"a\"; }", 23, 99),
    ("#ifdef NEVER\ndef A;\n#endif", 23, 99),
];

#[test]
fn a_known_version_flags_what_it_would_reject() {
    for (text, first, last) in FEATURES {
        assert!(!world(text, None).has_errors(), "{text}");
        for version in [14, 16, 17, 18, 19, 20, 21, 22, 23] {
            assert_eq!(
                !world(text, Some(version)).has_errors(),
                (first..=last).contains(&version),
                "{text} in {version}"
            );
        }
    }
}

/// The expected values follow the descriptions in LLVM's Programmer's Reference.
#[test]
fn additions_after_22() {
    let world = world(
        r#"def op;
        class Op { list<int> L = [2]; string S = "b"; dag D = (op 2); list<int> None; }
        class Wide<int n> : Op { let append L = [n]; let prepend S = "a"; let append D = (op n); }
        let prepend L = [1], append S = "c" in def A : Wide<3> { let append None = [7]; }
        class Pick<int n> { string Word = !switch(n, 1: "one", 2: "two", "many"); }
        def B : Pick<2> { list<string> Sorted = !sort(s, ["ccc", "b", "aa", "a"], !size(s)); }
        def C : Pick<5> { list<string> Sorted = !sort(s, ["b", "c", "a"], s); }"#,
        None,
    );
    let values = ["A.L", "A.S", "A.D", "A.None", "B.Word", "C.Word", "B.Sorted", "C.Sorted"]
        .map(|path| value(&world, path));
    let expected = [
        "[1, 2, 3]",
        "\"abc\"",
        "(op 2, 3)",
        "[7]",
        "\"two\"",
        "\"many\"",
        r#"["b", "a", "aa", "ccc"]"#,
        r#"["a", "b", "c"]"#,
    ];
    assert_eq!(values, expected);
}

#[test]
fn results_that_changed() {
    let joined = "def op; def A { dag D = !con((op:$name 1), (op 2)); }";
    assert_eq!(value(&world(joined, Some(21)), "A.D"), "(op 1, 2)");
    assert_eq!(value(&world(joined, Some(22)), "A.D"), "(op:$name 1, 2)");

    let short_circuit = "class C<int n> { int X = !and(n, !div(1, n)); } def A : C<0>;";
    assert!(world(short_circuit, Some(19)).has_errors());
    assert_eq!(value(&world(short_circuit, Some(20)), "A.X"), "0");

    let later_arm =
        "class C<int n> { int X = !cond(!eq(n, 0): 0, true: !div(1, n)); } def A : C<0>;";
    assert!(world(later_arm, Some(22)).has_errors());
    assert_eq!(value(&world(later_arm, Some(24)), "A.X"), "0");
}

/// Clang's OpenCL builtins give a `!cond` that an argument decides to a class in a multiclass.
#[test]
fn a_cond_drops_the_arms_after_a_true_one() {
    let text = r#"class Extension<string name> { string Name = name; }
        class Join<Extension base, string more> {
          Extension Joined = Extension<!cond(!empty(more): base.Name, !empty(base.Name): more,
                                             true: base.Name # " " # more)>;
        }
        class Image<string kind, Extension own> {
          Extension Needs = !cond(!eq(kind, "3d"): Extension<"writes">, true: own);
        }
        def None : Extension<"">;
        def Half : Extension<"half">;
        multiclass M<Extension base> {
          def _a { string Name = Join<base, "atomic">.Joined.Name; }
          def _b { string Name = Image<"2d", base>.Needs.Name; }
        }
        defm N : M<None>;
        defm H : M<Half>;"#;
    for version in [22, 24] {
        let world = world(text, Some(version));
        let names = ["N_a.Name", "H_a.Name", "H_b.Name"].map(|path| value(&world, path));
        assert_eq!(names, [r#""atomic""#, r#""half atomic""#, r#""half""#]);
        assert!(!world.has_errors());
    }
}
