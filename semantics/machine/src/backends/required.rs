//! What every backend asks of the records that it reads.

use super::Backend;
use crate::{Finding, codes};
use evaluate::{Record, Value, World};
use names::locate::Site;

/// Those of `fields` that are `?`, or are lists with a `?` in them. One that the record lacks is
/// no mistake, since fields come and go with LLVM's versions.
pub(super) fn unset_fields(
    record: Record,
    fields: &[&'static str],
    backends: &'static [Backend],
) -> Vec<Finding> {
    let unset_element = |value: Value| value.list()?.iter().position(Value::is_unset);
    // Most records have no `?` at all, which shows without looking up names.
    let has_gap = |value: Value| value.is_unset() || unset_element(value).is_some();
    if fields.is_empty() || record.is_broken() || !record.values().any(has_gap) {
        return Vec::new();
    }
    let check = |&field: &&'static str| {
        let value = record.get(field)?;
        let site = Site::field(record.id(), field);
        let (site, message) = match value.is_unset() {
            true => (site, format!("`{field}` needs a value")),
            false => (site.child(unset_element(value)?), format!("`{field}` cannot hold a `?`")),
        };
        Some(Finding::new(&codes::UNSET_FIELD, site, message).rejected_by(backends))
    };
    fields.iter().filter_map(check).collect()
}

/// [`unset_fields`] for all records of a class.
pub(super) fn unset_in_class(
    world: &World,
    class: &str,
    fields: &[&'static str],
    backends: &'static [Backend],
) -> Vec<Finding> {
    world
        .derived_in_order(class)
        .flat_map(|record| unset_fields(record, fields, backends))
        .collect()
}

/// Whether the project is known to use an older LLVM than `version`.
pub(super) fn is_before_llvm(world: &World, version: u32) -> bool {
    world.program().root().version.is_some_and(|own| own < version)
}
