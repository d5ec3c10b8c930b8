//! Searchable tables: `GenericTable`, `GenericEnum`, `SearchIndex` and the older `SearchableTable`.
//!
//! Mirrors the behaviour of `SearchableTableEmitter.cpp`.

pub(super) mod codes;
mod columns;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use columns::ColumnKind;

use super::fields::{self, Checked, Named, the};
use super::{Backend, Build};
use crate::Finding;
use evaluate::{Class, Record, RecordId, ValueKind, World};
use names::locate::Site;

/// The shape and the entries of one table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The name of each column, and what it holds unless a mistake leaves that in doubt.
    pub columns: Vec<(String, Option<ColumnKind>)>,
    /// In the order of their definition.
    pub entries: Vec<RecordId>,
    /// Where the columns are listed.
    site: Site,
}

pub(super) fn check(world: &World, _: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
    let records = |class| world.derived_in_order(class).filter(|it: &Record| !it.is_broken());
    for record in records("GenericEnum") {
        let members = fields::filter_class(record, &codes::BAD_TABLE).map(|it| members(world, it));
        let checked = members.and_then(|it| check_enum(record, ["NameField", "ValueField"], &it));
        findings.extend(checked.err().map(|it| *it));
    }
    let mut tables = FxHashMap::default();
    for record in records("GenericTable") {
        let Some(table) = Table::read(record, &mut findings) else { continue };
        if record.get("PrimaryKey").is_some_and(|key| !key.is_unset()) {
            findings.extend(table.check_primary_key(record).err().map(|it| *it));
        }
        tables.insert(record.id(), table);
    }
    for index in records("SearchIndex") {
        let checked = fields::require(index, &["Table", "Key"]).and_then(|()| {
            let table = index.def("Table").and_then(|it| tables.get(&it.id()));
            table.map_or(Ok(()), |table| table.check_key(index, "Key", "EarlyOut"))
        });
        findings.extend(checked.err().map(|it| *it));
    }
    check_table_classes(world, &mut findings);
    findings.into_iter().map(|it| it.rejected_by(&[Backend::SearchableTables])).collect()
}

fn members<'w>(world: &'w World, class: Class) -> Vec<Record<'w>> {
    world.derived_in_order(class.key()).filter(|it| !it.is_broken()).collect()
}

/// The fields of `record` in `settings` say which fields of a member give its name and number.
fn check_enum(record: Record, settings: [&'static str; 2], members: &[Record]) -> Checked<()> {
    for (setting, is_number) in settings.into_iter().zip([false, true]) {
        let Some(named) = Named::of(record, setting).filter(|it| !it.text.is_empty()) else {
            continue;
        };
        let key = record.world().name(named.text);
        for &member in members {
            let value =
                member.get(key).ok_or_else(|| named.missing(&codes::BAD_TABLE, member, members))?;
            let fits = match value.kind() {
                ValueKind::Unresolved => true,
                ValueKind::Int(_) | ValueKind::Bits(_) => is_number,
                ValueKind::String(_) => !is_number,
                _ => false,
            };
            if !fits {
                let wanted = if is_number { "an `int` or `bits`" } else { "a string" };
                let message = format!(
                    "an enum needs {wanted} in `{}`, but {} has `{value}`",
                    named.text,
                    the(member)
                );
                let site = Site::field(member.id(), named.text.to_owned());
                let site = if value.is_unset() { site } else { site.declaration() };
                let finding = Finding::new(&codes::BAD_TABLE, site, message)
                    .with_note(named.site, "the field is named here");
                return Err(
                    if is_number { finding.softened(fields::ASSERTED) } else { finding }.into()
                );
            }
        }
    }
    Ok(())
}

/// A class whose only parent is `SearchableTable` is a table of its records, with all its fields.
fn check_table_classes(world: &World, findings: &mut Vec<Finding>) {
    let is_table = |class: &Class| class.parents().map(Class::name).eq(["SearchableTable"]);
    let mut classes = IndexMap::<_, _, FxBuildHasher>::default();
    let mut types = rustc_hash::FxHashSet::default();
    for record in world
        .derived_in_order("SearchableTable")
        .filter(|it| types.insert(it.record_type().index()))
    {
        classes.extend(record.classes().into_iter().filter(is_table).map(|it| (it.name(), it)));
    }
    for class in classes.into_values() {
        let entries = members(world, class);
        let Some(&first) = entries.first() else { continue };
        findings.extend(
            check_enum(first, ["EnumNameField", "EnumValueField"], &entries).err().map(|it| *it),
        );
        let is_column =
            |name: &&str| !matches!(*name, "SearchableFields" | "EnumNameField" | "EnumValueField");
        let named =
            |text| Named { text, site: Site::field(first.id(), str::to_owned(text)).declaration() };
        let columns: Vec<_> =
            class.fields().map(|it| it.name).filter(is_column).map(named).collect();
        let table = Table::of(first, &columns, &entries, Site::record(first.id()), findings);
        let checked = fields::require(first, &["SearchableFields"])
            .and_then(|()| table.check_key(first, "SearchableFields", ""));
        findings.extend(checked.err().map(|it| *it));
    }
}

impl Table {
    /// Reads a `GenericTable`, and adds its mistakes to `findings`.
    pub fn read(record: Record, findings: &mut Vec<Finding>) -> Option<Self> {
        let entries = fields::require(record, &["Fields"]).and_then(|()| entries(record));
        let entries = entries.map_err(|it| findings.push(*it)).ok()?;
        let site = Site::field(record.id(), "Fields");
        Some(Self::of(record, &Named::all(record, "Fields"), &entries, site, findings))
    }

    fn of(
        record: Record,
        columns: &[Named],
        entries: &[Record],
        site: Site,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let mut column = |named: &Named| {
            let kind = columns::read(record, named, entries).map_err(|it| findings.push(*it));
            (named.text.to_owned(), kind.ok().flatten())
        };
        let columns = columns.iter().map(&mut column).collect();
        Self { columns, entries: entries.iter().map(|it| it.id()).collect(), site }
    }

    fn kind_of(&self, key: &Named) -> Checked<Option<ColumnKind>> {
        let column = self.columns.iter().find(|(name, _)| name == key.text);
        column.map(|&(_, kind)| kind).ok_or_else(|| {
            let message =
                format!("a key must be a column of its table, and `{}` is none", key.text);
            let names = self.columns.iter().map(|(name, _)| name.as_str());
            key.unknown(&codes::BAD_TABLE_KEY, message, names)
                .with_note(self.site.clone(), "the columns")
                .into()
        })
    }

    fn reject_key(&self, key: &Named, message: String) -> Box<Finding> {
        let finding = Finding::new(&codes::BAD_TABLE_KEY, key.site.clone(), message);
        let declaration =
            self.entries.first().map(|&it| Site::field(it, key.text.to_owned()).declaration());
        declaration.into_iter().fold(finding, |it, site| it.with_note(site, "the field")).into()
    }

    fn check_key(
        &self,
        record: Record,
        list: &'static str,
        early_out: &'static str,
    ) -> Checked<()> {
        for (position, key) in Named::all(record, list).iter().enumerate() {
            let name = key.text;
            match self.kind_of(key)? {
                Some(ColumnKind::Bits(width)) if width > 64 => {
                    return Err(self.reject_key(
                        key,
                        format!("a key has at most 64 bits, and `{name}` has {width}"),
                    ));
                }
                Some(ColumnKind::String)
                    if position == 0 && record.bit(early_out) == Some(true) =>
                {
                    return Err(self.reject_key(
                        key,
                        format!("`{early_out}` compares numbers, and `{name}` is a string"),
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_primary_key(&self, record: Record) -> Checked<()> {
        fields::require(record, &["PrimaryKey", "PrimaryKeyName"])?;
        self.check_key(record, "PrimaryKey", "PrimaryKeyEarlyOut")?;
        for key in Named::all(record, "PrimaryKey") {
            if self.kind_of(&key)? == Some(ColumnKind::String) {
                let message = format!(
                    "the string `{}` cannot be a primary key; a `SearchIndex` can search by it",
                    key.text
                );
                return Err(self.reject_key(&key, message));
            }
        }
        Ok(())
    }
}

/// The records of the `FilterClass` that the `FilterClassField` lets in.
fn entries(table: Record<'_>) -> Checked<Vec<Record<'_>>> {
    let world = table.world();
    let class = fields::filter_class(table, &codes::BAD_TABLE)?;
    let all = members(world, class);
    let mut entries = all.clone();
    if let Some(named) = Named::of(table, "FilterClassField") {
        let key = world.name(named.text);
        for &entry in &all {
            let value =
                entry.get(key).ok_or_else(|| named.missing(&codes::BAD_TABLE, entry, &all))?;
            if !matches!(value.kind(), ValueKind::Bit(_) | ValueKind::Unresolved) {
                let message = format!(
                    "`{}` chooses the entries, so it must be a `bit`, not `{value}`",
                    named.text
                );
                let site = Site::field(entry.id(), named.text.to_owned());
                return Err(Finding::new(&codes::BAD_TABLE, named.site, message)
                    .with_note(site, "the value")
                    .into());
            }
        }
        entries.retain(|entry| entry.bit(key) != Some(false));
    }
    if entries.is_empty() && !world.derived_in_order(class.key()).any(Record::is_broken) {
        let reason =
            if all.is_empty() { "no record is a" } else { "`FilterClassField` leaves out every" };
        let message = format!("{} has no entries: {reason} `{}`", the(table), class.name());
        return Err(Finding::new(
            &codes::BAD_TABLE,
            Site::field(table.id(), "FilterClass"),
            message,
        )
        .into());
    }
    Ok(entries)
}
