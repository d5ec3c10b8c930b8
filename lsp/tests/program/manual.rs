//! The commands that the manual shows for the example target.

use std::path::Path;
use std::process::Command;

/// Splits at spaces, but not inside single quotes.
fn words(command: &str) -> Vec<&str> {
    let parts = command.split('\'').enumerate();
    let split = |(position, part): (usize, _)| match position % 2 {
        0 => str::split_whitespace(part).collect(),
        _ => vec![part],
    };
    parts.flat_map(split).collect()
}

#[test]
fn each_command_succeeds_and_prints_what_the_manual_shows() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut count = 0;
    for page in project.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if page.extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        for example in std::fs::read_to_string(&page).unwrap().split("\n$ tdls ").skip(1) {
            let mut lines = example.lines().take_while(|line| !line.starts_with("```"));
            let command = lines.next().unwrap();
            if !command.contains("examples/toy") {
                continue;
            }
            let mut tdls = Command::new(env!("CARGO_BIN_EXE_tdls"));
            tdls.args(words(command)).current_dir(&project).env_remove("CLICOLOR_FORCE");
            let output = tdls.output().unwrap();
            assert!(output.status.success(), "{command}: {output:?}");
            let printed = String::from_utf8(output.stdout).unwrap();
            for line in lines {
                assert!(printed.contains(line.trim()), "{command} lacks `{line}`:\n{printed}");
            }
            count += 1;
        }
    }
    assert!(count >= 5, "only {count} examples were found");
}
