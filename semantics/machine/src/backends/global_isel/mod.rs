//! The records that tell `GlobalISelEmitter.cpp` how to import patterns.

use super::required::unset_in_class;
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::World;

/// The fields that it reads of every record of a class.
const REQUIRED: [(&str, &[&str]); 6] = [
    ("GINodeEquiv", &["Node"]),
    ("GIComplexPatternEquiv", &["SelDAGEquivalent"]),
    ("GISDNodeXFormEquiv", &["SelDAGEquivalent"]),
    ("GIComplexOperandMatcher", &["MatcherFn"]),
    ("GICustomOperandRenderer", &["RendererFn"]),
    ("PatFrags", &["GISelPredicateCode", "ImmediateCode"]),
];

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let check = |(class, fields)| unset_in_class(world, class, fields, &[Backend::GlobalIsel]);
    REQUIRED.into_iter().flat_map(check).collect()
}
