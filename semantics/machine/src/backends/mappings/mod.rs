//! `InstrMapping`: tables that lead from an instruction to its relatives.
//!
//! Mirrors the behaviour of `CodeGenMapTable.cpp`.

pub(super) mod codes;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::fields::{self, Checked, Named};
use super::{Backend, Build};
use crate::finding::counted;
use crate::{Finding, Target};
use evaluate::{List, Name, Record, RecordId, Value, ValueId, World};
use names::locate::Site;

/// The rows of one `InstrMapping`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mapping {
    rows: Vec<Row>,
}

/// The instructions that agree in all `RowFields`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Row {
    keys: SmallVec<[RecordId; 1]>,
    /// Each with its index in `ValueCols`.
    values: SmallVec<[(usize, RecordId); 2]>,
}

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let records = world.derived_in_order("InstrMapping").filter(|it| !it.is_broken());
    let mistakes = records.filter_map(|record| match Mapping::read(record) {
        Ok(mapping) => mapping.ambiguity(record),
        Err(finding) => Some(*finding),
    });
    mistakes.map(|it| it.rejected_by(&[Backend::InstrInfo])).collect()
}

impl Mapping {
    /// Sorts the records of its `FilterClass` into rows.
    pub fn read(record: Record) -> Result<Self, Box<Finding>> {
        let world = record.world();
        let class = fields::filter_class(record, &codes::BAD_MAPPING)?;
        fields::require(record, &["RowFields", "ColFields", "KeyCol", "ValueCols"])?;
        let members: Vec<_> =
            world.derived_in_order(class.key()).filter(|it| !it.is_broken()).collect();
        let columns = columns(record, !members.is_empty())?;
        let [row_fields, column_fields] = ["RowFields", "ColFields"].map(|list| {
            let named = Named::all(record, list).into_iter();
            named.map(|named| (world.name(named.text), named)).collect::<Vec<_>>()
        });
        let value_of = |member, (key, named): &(Option<Name>, Named)| {
            Record::get(member, *key)
                .ok_or_else(|| Box::new(named.missing(&codes::BAD_MAPPING, member, &members)))
        };

        let mut rows = IndexMap::<SmallVec<[ValueId; 4]>, Row, FxBuildHasher>::default();
        // Values are compared as text, so each combination is spelled only once.
        let mut matches = FxHashMap::<SmallVec<[Option<ValueId>; 2]>, Vec<usize>>::default();
        for &member in &members {
            let row = row_fields
                .iter()
                .map(|it| value_of(member, it).map(Value::id))
                .collect::<Checked<_>>()?;
            let values =
                column_fields.iter().map(|(key, _)| member.get(*key).map(Value::id)).collect();
            let found = match matches.entry(values) {
                std::collections::hash_map::Entry::Occupied(entry) => entry.into_mut(),
                std::collections::hash_map::Entry::Vacant(entry) => {
                    let spell =
                        |index: usize| value_of(member, &column_fields[index]).map(spelling);
                    entry.insert(matching_columns(&columns, column_fields.len(), spell)?)
                }
            };
            if found.is_empty() {
                continue;
            }
            let row = rows.entry(row).or_default();
            for &column in found.iter() {
                match column.checked_sub(1) {
                    None => row.keys.push(member.id()),
                    Some(column) => row.values.push((column, member.id())),
                }
            }
        }
        Ok(Self { rows: rows.into_values().filter(|row| !row.keys.is_empty()).collect() })
    }

    /// What `instruction` is mapped to, each with its index in `ValueCols`.
    pub fn relatives(&self, instruction: RecordId) -> &[(usize, RecordId)] {
        let row = self.rows.iter().find(|row| row.keys.contains(&instruction));
        row.map_or(&[], |row| &row.values)
    }

    /// One clash is blamed on the later instruction, and several on the mapping.
    fn ambiguity(&self, record: Record) -> Option<Finding> {
        let mut clashes = self.rows.iter().flat_map(|row| {
            let mut firsts = FxHashMap::default();
            row.values.iter().filter_map(move |&(column, value)| {
                let first = *firsts.entry(column).or_insert(value);
                (first != value).then_some([row.keys[0], first, value])
            })
        });
        let [key, first, second] = clashes.next()?.map(|it| record.world().record(it));
        let mut message = format!(
            "`{}` maps `{}` to both `{}` and `{}`, which agree in all `RowFields` and `ColFields`",
            record.name(),
            key.name(),
            first.name(),
            second.name(),
        );
        let row_fields = Site::field(record.id(), "RowFields");
        let note = |finding: Finding, it: Record| {
            finding.with_note(Site::record(it.id()), format!("`{}`", it.name()))
        };
        Some(match clashes.count() {
            0 => note(
                Finding::new(&codes::AMBIGUOUS_MAPPING, Site::record(second.id()), message),
                first,
            )
            .with_note(row_fields, "the fields of a row"),
            more => {
                message += &format!("; {} too", counted(more, "more pair does", "more pairs do"));
                note(
                    note(Finding::new(&codes::AMBIGUOUS_MAPPING, row_fields, message), first),
                    second,
                )
            }
        })
    }
}

fn spelling(value: Value) -> String {
    value.string().map_or_else(|| value.to_string(), str::to_owned)
}

/// `KeyCol`, then the `ValueCols`.
fn columns(record: Record<'_>, has_members: bool) -> Checked<Vec<List<'_>>> {
    let width = record.list("ColFields").len();
    let reject = |site: Site, given: usize| {
        let message =
            format!("this has {}, but `ColFields` has {width}", counted(given, "value", "values"));
        let finding = Finding::new(&codes::BAD_MAPPING, site, message);
        Err(finding.with_note(Site::field(record.id(), "ColFields"), "the fields").into())
    };
    let site = Site::field(record.id(), "ValueCols");
    let mut columns = vec![record.list("KeyCol")];
    if columns[0].len() < width && has_members {
        return reject(Site::field(record.id(), "KeyCol"), columns[0].len());
    }
    for (index, column) in record.list("ValueCols").iter().filter_map(Value::list).enumerate() {
        if column.len() != width {
            return reject(site.child(index), column.len());
        }
        columns.push(column);
    }
    if columns.len() == 1 {
        return Err(Finding::new(
            &codes::BAD_MAPPING,
            site,
            "a mapping needs a column in `ValueCols` to map to",
        )
        .into());
    }
    Ok(columns)
}

/// The indices of the columns that a record stands in. As in LLVM, a field is needed only if those
/// before it have matched the key.
fn matching_columns(
    columns: &[List],
    width: usize,
    spell: impl Fn(usize) -> Checked<String>,
) -> Checked<Vec<usize>> {
    let mut found = Vec::new();
    'columns: for (index, column) in columns.iter().enumerate() {
        for (field, wanted) in column.iter().take(width).enumerate() {
            match spell(field) {
                Ok(value) if value == spelling(wanted) => {}
                Err(finding) if index == 0 => return Err(finding),
                _ => continue 'columns,
            }
        }
        found.push(index);
    }
    Ok(found)
}
