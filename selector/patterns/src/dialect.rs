//! Where older versions of LLVM accept patterns that newer ones refuse.

use evaluate::World;

/// Told from the fields of LLVM's own classes, so that it is right for forks and needs no setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    /// Until LLVM 14, `iPTR` matches any type, and not only integers.
    pub(crate) pointer_matches_anything: bool,
    /// Until LLVM 19, an instruction's pattern may list `(implicit REGISTER)`.
    pub(crate) has_implicit: bool,
    /// Until LLVM 20, a literal is checked only against types narrower than 32 bits, and a needless
    /// `bitconvert` is dropped even if it has a predicate.
    pub(crate) is_lenient: bool,
}

impl Dialect {
    pub(crate) fn of(world: &World) -> Self {
        let has =
            |class, field| world.class(class).is_some_and(|class| class.field(field).is_some());
        // A library that is not LLVM's lacks most fields, and gets today's rules.
        let lacks = |class, field| has("PatFrags", "GISelPredicateCode") && !has(class, field);
        Self {
            pointer_matches_anything: lacks("PatFrags", "HasNoUse"),
            has_implicit: lacks("ComplexPattern", "WantsRoot"),
            is_lenient: lacks("PatLeaf", "GISelLeafPredicateCode"),
        }
    }
}
