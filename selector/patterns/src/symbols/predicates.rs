//! The conditions that a fragment puts on the node at its root.

use evaluate::{Record, RecordId};
use machine::ValueTypeId;
use names::locate::Site;

use super::Reader;
use crate::Extension;
use crate::codes;
use crate::problem::Problem;

/// What a fragment asks of a node beyond its shape.
#[derive(Debug)]
pub struct NodePredicate {
    /// The fragment.
    pub record: RecordId,
    /// Whether it has `PredicateCode` or `ImmediateCode`, which runs after the checks.
    pub has_code: bool,
    /// Whether that code gets the fragment's operands.
    pub uses_operands: bool,
    /// Those that its fields ask for, without C++.
    pub checks: Box<[BuiltinCheck]>,
}

/// A condition that a fragment states with a field rather than with code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinCheck {
    /// The access is to one of these.
    AddressSpaces(Box<[i64]>),
    /// In bytes.
    MinAlignment(i64),
    /// `MemoryVT`.
    MemoryType(ValueTypeId),
    /// `ScalarMemoryVT`.
    ScalarMemoryType(ValueTypeId),
    /// The access leaves its address as it is.
    Unindexed,
    /// The load extends in this way.
    Extension(Extension),
    /// Whether the store truncates.
    Truncating(bool),
    /// The atomic access has exactly this ordering.
    Ordering(AtomicOrdering),
    /// Whether the ordering is at least acquire.
    AcquireOrStronger(bool),
    /// Whether the ordering is at least release.
    ReleaseOrStronger(bool),
    /// The first result has no user.
    NoUse,
    /// The first result has one user.
    OneUse,
}

/// The orderings that a fragment can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOrdering {
    /// `monotonic`.
    Monotonic,
    /// `acquire`.
    Acquire,
    /// `release`.
    Release,
    /// `acq_rel`.
    AcquireRelease,
    /// `seq_cst`.
    SequentiallyConsistent,
}

const LOAD: &str = "IsLoad";
const STORE: &str = "IsStore";
const ATOMIC: &str = "IsAtomic";
const ANY_ACCESS: &[&str] = &[LOAD, STORE, ATOMIC];

/// A check, the field that asks for it, and the kinds of access to which it applies.
type Request = (BuiltinCheck, &'static str, &'static [&'static str]);

impl Reader<'_> {
    /// `None` if the fragment accepts every node of its shape.
    pub(super) fn predicate(&mut self, record: Record) -> Option<NodePredicate> {
        let is_set = |field: &str| record.bit(field) == Some(true);
        let has_text = |field| record.string(field).is_some_and(|code| !code.is_empty());
        let accesses: Vec<_> = ANY_ACCESS.iter().copied().filter(|field| is_set(field)).collect();
        let has_code = has_text("PredicateCode") || has_text("ImmediateCode");
        let uses = [("HasNoUse", BuiltinCheck::NoUse), ("HasOneUse", BuiltinCheck::OneUse)];
        let uses: Vec<_> =
            uses.into_iter().filter(|entry| is_set(entry.0)).map(|entry| entry.1).collect();
        if !has_code && accesses.is_empty() && uses.is_empty() {
            return None;
        }

        let mut requests = self.memory_checks(record);
        let mut refuse = |field: &'static str, message: String| {
            let site = Site::field(record.id(), field);
            self.latent_problems.push(Problem::new(&codes::BAD_FRAGMENT, site, message));
        };
        if let [first, second, ..] = accesses[..] {
            refuse(second, format!("`{first}` and `{second}` exclude each other"));
        }
        let mut extensions =
            requests.iter().filter(|request| matches!(request.0, BuiltinCheck::Extension(_)));
        if let (Some((_, first, _)), Some((_, second, _))) = (extensions.next(), extensions.next())
        {
            refuse(second, format!("`{first}` and `{second}` exclude each other"));
        }
        requests.retain(|(check, field, applies_to)| {
            let applies = applies_to.iter().any(|access| accesses.contains(access));
            // LLVM ignores these two where they do not apply.
            let is_optional =
                matches!(check, BuiltinCheck::AddressSpaces(_) | BuiltinCheck::MinAlignment(_));
            if !applies && !is_optional {
                refuse(field, format!("`{field}` needs `{}` to be set", applies_to.join("` or `")));
            }
            applies
        });
        if let [access] = accesses[..]
            && self.memory_checks(record).is_empty()
        {
            let message =
                format!("`{access}` checks nothing by itself; add a field such as `MemoryVT`");
            let site = Site::field(record.id(), access);
            self.latent_problems.push(Problem::new(&codes::BAD_FRAGMENT, site, message));
        }
        Some(NodePredicate {
            record: record.id(),
            has_code,
            uses_operands: is_set("PredicateCodeUsesOperands"),
            checks: requests.into_iter().map(|request| request.0).chain(uses).collect(),
        })
    }

    fn memory_checks(&self, record: Record) -> Vec<Request> {
        use BuiltinCheck as Check;
        let mut requests: Vec<Request> = Vec::new();
        let mut request = |field, applies_to, check: &dyn Fn(evaluate::Value) -> Option<Check>| {
            requests
                .extend(record.get(field).and_then(check).map(|check| (check, field, applies_to)));
        };
        let value_type = |value: evaluate::Value| {
            self.symbols.value_types.of_record(value.def()?.id())?.simple().copied()
        };
        let when_set = |value: evaluate::Value, check| value.bit()?.then_some(check);

        request("AddressSpaces", ANY_ACCESS, &|value| {
            Some(Check::AddressSpaces(
                value.list()?.iter().filter_map(|space| space.int()).collect(),
            ))
        });
        request("MinAlignment", ANY_ACCESS, &|value| {
            value.int().filter(|&bytes| bytes > 0).map(Check::MinAlignment)
        });
        request("MemoryVT", ANY_ACCESS, &|value| value_type(value).map(Check::MemoryType));
        for (field, ordering) in [
            ("IsAtomicOrderingMonotonic", AtomicOrdering::Monotonic),
            ("IsAtomicOrderingAcquire", AtomicOrdering::Acquire),
            ("IsAtomicOrderingRelease", AtomicOrdering::Release),
            ("IsAtomicOrderingAcquireRelease", AtomicOrdering::AcquireRelease),
            ("IsAtomicOrderingSequentiallyConsistent", AtomicOrdering::SequentiallyConsistent),
        ] {
            request(field, &[ATOMIC], &|value| when_set(value, Check::Ordering(ordering)));
        }
        request("IsAtomicOrderingAcquireOrStronger", &[ATOMIC], &|value| {
            value.bit().map(Check::AcquireOrStronger)
        });
        request("IsAtomicOrderingReleaseOrStronger", &[ATOMIC], &|value| {
            value.bit().map(Check::ReleaseOrStronger)
        });
        request("IsUnindexed", &[LOAD, STORE], &|value| when_set(value, Check::Unindexed));
        for (field, extension) in [
            ("IsNonExtLoad", Extension::None),
            ("IsAnyExtLoad", Extension::Any),
            ("IsSignExtLoad", Extension::Sign),
            ("IsZeroExtLoad", Extension::Zero),
        ] {
            request(field, &[LOAD, ATOMIC], &|value| when_set(value, Check::Extension(extension)));
        }
        request("IsTruncStore", &[STORE], &|value| value.bit().map(Check::Truncating));
        request("ScalarMemoryVT", &[LOAD, STORE], &|value| {
            value_type(value).map(Check::ScalarMemoryType)
        });
        requests
    }
}
