//! Bounds that turn runaway input into an error. `docs/limits.md` lists them for users.

/// In bytes.
pub const FILE_SIZE: usize = 256 << 20;
pub(crate) const INCLUDE_DEPTH: usize = 200;
/// A few files that each include the next one twice would otherwise never end.
pub(crate) const INCLUSIONS: usize = 100_000;
/// `Class<args>` instances that wait for one another.
pub(crate) const RECURSION: u32 = 4_000;
/// Operators, variables and instances that wait for one another.
pub(crate) const SUBSTITUTION_DEPTH: u32 = 100_000;
/// For one top-level statement.
pub(crate) const STEPS: u64 = 100_000_000;
/// Statements that may hit a limit before evaluation stops.
pub(crate) const RUNAWAY_STATEMENTS: u32 = 3;
pub(crate) const RECORDS: usize = 3_000_000;
/// Records that one multiclass or loop body holds before they are defined.
pub(crate) const PROTOTYPES: usize = 1_000_000;
/// Loops and branches that wait inside one another, through any number of multiclasses.
pub(crate) const LOOP_DEPTH: usize = 256;
pub(crate) const LIST_LENGTH: usize = 4_000_000;
/// In bytes.
pub const STRING_LENGTH: usize = 64 << 20;
/// Of a `bits` type.
pub const BITS_WIDTH: usize = 65_536;
pub(crate) const VALUE_DEPTH: u32 = 4_000;
/// The parts of a known value, counted as it would print. One that waits for variables may be
/// far larger in real targets, but its parts are shared and visited once.
pub(crate) const VALUE_SIZE: u32 = 1 << 26;
/// Bytes of values and fields.
pub(crate) const MEMORY: usize = 1 << 30;
pub(crate) const TYPES: usize = 1_000_000;
/// That one stage reports.
pub const DIAGNOSTICS: usize = 1_000;
