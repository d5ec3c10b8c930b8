//! A `PatFrags` in a sample stands for one concrete node that it would match.

use std::ops::Range;

use evaluate::{Record, Value, ValueKind};

use super::attributes::Attributes;
use super::term::{DEPTH_LIMIT, Term, TermKind};
use super::{Problem, Word};
use crate::context::Selector;
use crate::dag::Ordering;
use patterns::{self, BuiltinCheck};

/// The body of `fragment` with `operands` in place of its parameters. Its own parts get `range`.
pub(super) fn expand(
    fragment: Record<'_>,
    operands: &[Term],
    range: &Range<usize>,
) -> Result<Term, Problem> {
    let name = fragment.name();
    let parameters: Vec<_> = fragment
        .dag("Operands")
        .into_iter()
        .flat_map(|list| list.arguments())
        .map(|parameter| parameter.name())
        .collect();
    if parameters.len() != operands.len() {
        return Err(super::draft::wrong_count(&name, parameters.len(), operands.len(), range));
    }
    // `any_fadd` and its kin list the strict form first, but a user means the ordinary one.
    let is_strict = |body: &Value<'_>| {
        let operator = body.dag().and_then(|dag| dag.operator().def());
        operator
            .and_then(|node| node.string("Opcode"))
            .is_some_and(|opcode| opcode.contains("STRICT_"))
    };
    let bodies = fragment.list("Fragments");
    let body = bodies.iter().find(|body| !is_strict(body)).or(bodies.get(0));
    let mut expansion =
        Expansion { parameters: &parameters, operands, range, budget: 10 * DEPTH_LIMIT };
    body.and_then(|body| expansion.term(body, None, 0))
        .ok_or_else(|| Problem::new(range.clone(), format!("`{name}` stands for no node")))
}

struct Expansion<'a> {
    parameters: &'a [Option<&'a str>],
    operands: &'a [Term],
    range: &'a Range<usize>,
    budget: usize,
}

impl Expansion<'_> {
    fn term(&mut self, value: Value<'_>, name: Option<&str>, depth: usize) -> Option<Term> {
        self.budget = self.budget.checked_sub(1).filter(|_| depth < DEPTH_LIMIT)?;
        let word =
            |record: Record<'_>| Word { text: record.name().into(), range: self.range.clone() };
        let parameter =
            self.parameters.iter().position(|&parameter| name.is_some() && parameter == name);
        let kind = match (value.kind(), parameter) {
            (ValueKind::Def(ty), Some(index)) if ty.is_a("ValueType") => TermKind::Apply {
                operator: word(ty),
                attributes: Vec::new(),
                operands: vec![self.operands[index].clone()],
            },
            (ValueKind::Def(_) | ValueKind::Unset, Some(index)) => {
                return Some(self.operands[index].clone());
            }
            (ValueKind::Def(record), _) => TermKind::Word(word(record)),
            (ValueKind::Dag(dag), _) => TermKind::Apply {
                operator: word(dag.operator().def()?),
                attributes: Vec::new(),
                operands: dag
                    .arguments()
                    .map(|argument| self.term(argument.value, argument.name(), depth + 1))
                    .collect::<Option<_>>()?,
            },
            _ => TermKind::Integer(value.int()?.into()),
        };
        Some(Term { range: self.range.clone(), kind, name: None, result: None })
    }
}

/// States about a node what the fields of a fragment demand of it.
pub(super) fn satisfy(selector: Selector<'_>, attributes: &mut Attributes, check: &BuiltinCheck) {
    let access = &mut attributes.access;
    match *check {
        BuiltinCheck::AddressSpaces(ref spaces) => {
            access.address_space =
                spaces.first().and_then(|&space| space.try_into().ok()).unwrap_or(0);
        }
        BuiltinCheck::MinAlignment(bytes) => access.least_alignment = bytes.try_into().unwrap_or(0),
        BuiltinCheck::MemoryType(ty) => access.ty = Some(selector.type_of(ty)),
        BuiltinCheck::ScalarMemoryType(ty) => access.element = Some(selector.type_of(ty)),
        BuiltinCheck::Extension(extension) => access.extension = Some(extension),
        BuiltinCheck::Truncating(is_truncating) => access.is_truncating = is_truncating,
        BuiltinCheck::Ordering(ordering) => access.ordering = Some(ordering.into()),
        BuiltinCheck::AcquireOrStronger(true) => {
            access.ordering = Some(
                access
                    .ordering
                    .map_or(Ordering::Acquire, |stated| stated.merged(Ordering::Acquire)),
            )
        }
        BuiltinCheck::ReleaseOrStronger(true) => {
            access.ordering = Some(
                access
                    .ordering
                    .map_or(Ordering::Release, |stated| stated.merged(Ordering::Release)),
            )
        }
        BuiltinCheck::NoUse => attributes.uses = Some(0),
        BuiltinCheck::AcquireOrStronger(false)
        | BuiltinCheck::ReleaseOrStronger(false)
        | BuiltinCheck::Unindexed
        | BuiltinCheck::OneUse => {}
    }
}

impl From<patterns::AtomicOrdering> for Ordering {
    fn from(ordering: patterns::AtomicOrdering) -> Ordering {
        match ordering {
            patterns::AtomicOrdering::Monotonic => Ordering::Monotonic,
            patterns::AtomicOrdering::Acquire => Ordering::Acquire,
            patterns::AtomicOrdering::Release => Ordering::Release,
            patterns::AtomicOrdering::AcquireRelease => Ordering::AcquireRelease,
            patterns::AtomicOrdering::SequentiallyConsistent => Ordering::SequentiallyConsistent,
        }
    }
}
