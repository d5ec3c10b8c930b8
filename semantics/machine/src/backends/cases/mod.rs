//! Tests through text.
//!
//! A file of cases starts with the calls of its build and with what its cases share. Each case
//! starts with `//--- title`, and the `//|` lines after it are its diagnostics. `UPDATE_EXPECT=1`
//! rewrites them, and `.ci/check_backend_cases.py` holds them against llvm-tblgen.

use std::fmt::Write;

use expect_test::{ExpectFile, expect_file};

use super::{Build, Check};
use crate::Target;
use evaluate::{World, fixture};

/// The program in which `case.td` holds `text`.
pub(super) fn world(shared: &str, text: &str) -> World {
    let world = fixture::world(&format!(
        "//- main.td\ninclude \"target.td\"\ninclude \"shared.td\"\ninclude \"case.td\"\n\
         //- case.td\n{text}\n//- shared.td\n{shared}\n//- target.td\n{}\n\
         //- llvm/Target/Target.td\n{}\n//- llvm/Target/GlobalISel/Combine.td\n",
        include_str!("target.td"),
        include_str!("library.td"),
    ));
    // The stand-in ignores some of its arguments, which gives warnings.
    assert!(!world.has_errors(), "{}in:\n{text}", fixture::render(&world, world.diagnostics()));
    world
}

fn check_cases(checks: &[Check], file: ExpectFile) {
    let data = file.data();
    let (shared, cases) = data.split_once("\n//--- ").expect("the file has a case");
    let build = Build::of(shared.lines().filter_map(|line| line.strip_prefix("// llvm-tblgen ")));
    let mut out = shared.to_owned();
    for case in cases.split("\n//--- ") {
        let (title, rest) = case.split_once('\n').expect("a case has text");
        let text =
            rest.lines().filter(|line| !line.starts_with("//|")).collect::<Vec<_>>().join("\n");
        let world = world(shared, &text);
        let target = Target::new(&world);
        let findings: Vec<_> =
            checks.iter().flat_map(|it| it.run(&world, target.as_ref(), &build)).collect();
        writeln!(out, "\n//--- {title}\n{}", text.trim_end()).unwrap();
        // Places in the library change with it.
        let rendered = fixture::render(&world, &crate::place_all(&world, findings.iter()));
        for line in rendered.lines().filter(|line| !line.starts_with("  llvm/")) {
            writeln!(out, "//| {}", line.replace("case.td:", "")).unwrap();
        }
    }
    file.assert_eq(&out);
}

#[test]
fn schedules() {
    check_cases(&[Check::Schedules], expect_file!["schedules.td"]);
}

#[test]
fn combiners() {
    check_cases(&[Check::Combiners], expect_file!["combiners.td"]);
}

#[test]
fn intrinsics() {
    check_cases(&[Check::Intrinsics], expect_file!["intrinsics.td"]);
}

#[test]
fn the_small_backends() {
    use Check::{
        Exegesis, GlobalIsel, MacroFusion, NodeInfo, Packetizer, RegisterBanks, Subtarget,
    };
    let checks =
        [Exegesis, GlobalIsel, MacroFusion, NodeInfo, Packetizer, RegisterBanks, Subtarget];
    check_cases(&checks, expect_file!["others.td"]);
}
