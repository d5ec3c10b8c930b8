//! Matches what the user has typed against names.

use evaluate::RecordId;
use semantics::Db;

/// How well a name matches, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    Exact,
    Prefix,
    PrefixInAnyCase,
    Part,
    /// The letters come in order, with others between them.
    Scattered,
}

pub(super) fn find(query: &str, name: &str) -> Option<Match> {
    let (query, name) = (query.as_bytes(), name.as_bytes());
    let mut rest = name;
    let is_later = |wanted: &u8| {
        let found = memchr::memchr2(wanted.to_ascii_lowercase(), wanted.to_ascii_uppercase(), rest);
        found.map(|position| rest = &rest[position + 1..]).is_some()
    };
    if !query.iter().all(is_later) {
        return None;
    }
    Some(if name == query {
        Match::Exact
    } else if name.starts_with(query) {
        Match::Prefix
    } else {
        match name.windows(query.len()).position(|part| part.eq_ignore_ascii_case(query)) {
            Some(0) => Match::PrefixInAnyCase,
            Some(_) => Match::Part,
            None => Match::Scattered,
        }
    })
}

/// Keeps the `limit` least items, in order. Returns whether any were dropped.
pub(super) fn keep_best<T, K: Ord>(
    items: &mut Vec<T>,
    limit: usize,
    key: impl Fn(&T) -> K,
) -> bool {
    let has_more = items.len() > limit;
    if has_more {
        items.select_nth_unstable_by_key(limit, &key);
        items.truncate(limit);
    }
    items.sort_by_key(key);
    has_more
}

/// The records that have a name, which on a large target is one in five.
#[salsa::tracked(returns(deref))]
pub(super) fn named_records(db: &dyn Db) -> Vec<(Box<str>, RecordId)> {
    db.read(|world| {
        let named = world.defs().filter(|record| !record.is_anonymous());
        named.map(|record| (record.name().into(), record.id())).collect()
    })
}
