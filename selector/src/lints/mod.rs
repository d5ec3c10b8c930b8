//! Mistakes that LLVM accepts in silence, and that show only with the patterns or the C++.

mod cpp_names;
mod immediates;
mod modes;
mod predicates;
mod results;

use evaluate::{Diagnostic, World};
use machine::Finding;
use machine::lints::Lint;
use patterns::PatternSet;
use semantics::{Database, Db};

use crate::cpp::Library;

/// What the lints here read.
#[derive(Clone, Copy)]
struct Subject<'a> {
    world: &'a World,
    target: &'a machine::Target,
    patterns: &'a PatternSet,
    library: &'a std::sync::Arc<Library>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Group {
    OfRecords(Lint),
    Predicates,
    Results,
    Immediates,
    Modes,
    CppNames,
}

#[salsa::tracked(returns(deref))]
fn findings(db: &dyn Db, _: (), group: Group) -> Vec<Finding> {
    let check = match group {
        Group::OfRecords(lint) => {
            return db.read(|world| lint.run(world, db.target(), &db.root_settings().build));
        }
        Group::Predicates => predicates::check,
        Group::Results => results::check,
        Group::Immediates => immediates::check,
        Group::Modes => modes::check,
        Group::CppNames => cpp_names::check,
    };
    let Some((target, patterns)) = db.target().zip(patterns::pattern_set(db)) else {
        return Vec::new();
    };
    if group == Group::Results {
        db.infer_registers(|registers| _ = registers.hierarchy());
    }
    let library = crate::library(db);
    db.read(|world| check(Subject { world, target, patterns, library }))
}

/// The warnings of all lints, placed in the text of the world.
pub fn diagnostics(db: &Database, with_patterns: bool) -> Vec<Diagnostic> {
    let of_patterns =
        [Group::Results, Group::Immediates, Group::Predicates, Group::Modes, Group::CppNames];
    let groups = Lint::ALL.iter().map(|&it| Group::OfRecords(it));
    let groups: Vec<_> = groups.chain(of_patterns.into_iter().filter(|_| with_patterns)).collect();
    let found = db.fetch_all(&groups, |db, &group| findings(db, (), group).to_vec());
    let mut placed = machine::place_all(db.world(), found.iter().flatten());
    // What LLVM's own files do is not for a target to mend.
    placed.retain(|it| db.is_own(it.place.file) || db.target().is_none());
    let order = |file| db.world().sources().iter().position(|it| it.file == file);
    placed.sort_by_cached_key(|it| (order(it.place.file), it.place.range.start(), it.code.name));
    placed
}
