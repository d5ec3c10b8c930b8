//! Every diagnostic code.

use evaluate::Code;
use machine::backends::Check;

/// The codes of each area, under the heading that it has in the reference.
pub fn areas() -> [(&'static str, Vec<&'static Code>); 6] {
    let of_backends = Check::ALL.iter().flat_map(|check| check.codes()).copied();
    [
        ("The language", evaluate::CODES.to_vec()),
        ("[Registers, instructions and subtargets](target-checks.md)", machine::CODES.to_vec()),
        ("[The other backends](backends.md)", of_backends.collect()),
        ("[Patterns](pattern-checks.md)", patterns::CODES.to_vec()),
        ("[What LLVM accepts in silence](lints.md)", machine::lints::CODES.to_vec()),
        ("[Samples](selection.md)", crate::sample::codes::CODES.to_vec()),
    ]
}

/// The codes of all areas.
pub fn codes() -> impl Iterator<Item = &'static Code> {
    areas().into_iter().flat_map(|(_, codes)| codes)
}
