//! The columns of a table: what each holds, if all entries agree on it.

use super::codes;
use crate::Finding;
use crate::backends::fields::{self, Checked, Named, the};
use evaluate::{Class, Record, TypeKind, Value, ValueKind};
use names::locate::Site;

/// What a column of a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// A `bit`, or `bits` of this width.
    Bits(u32),
    /// A `string` or `code`.
    String,
    /// An instruction, an intrinsic, or a member of a `GenericEnum`.
    Enumerated,
}

/// The kind of the column `named` of `table`. `None` if an error leaves it in doubt.
pub(super) fn read(
    table: Record,
    named: &Named,
    entries: &[Record],
) -> Checked<Option<ColumnKind>> {
    let enumeration = enumeration(table, named.text)?;
    let key = table.world().name(named.text);
    let mut first = None;
    let mut checked = rustc_hash::FxHashSet::default();
    for &entry in entries {
        let value =
            entry.get(key).ok_or_else(|| named.missing(&codes::BAD_TABLE, entry, entries))?;
        if !checked.insert(value.id()) {
            continue;
        }
        let cell = Cell { entry, named, value };
        let Some(kind) = cell.kind(enumeration, entries)? else { return Ok(None) };
        let (first_kind, first) = *first.get_or_insert((kind, entry));
        if kind != first_kind {
            let types = [entry, first].map(|it| it.get(key).unwrap_or(value).value_type());
            let message = format!(
                "`{}` is a `{}` here, but a `{}` in {}",
                named.text,
                types[0],
                types[1],
                the(first)
            );
            return Err(cell.reject(cell.site().declaration(), message));
        }
    }
    Ok(first.map(|(kind, _)| kind))
}

/// The class of the `GenericEnum` that the table's `TypeOf_` field names for `column`.
fn enumeration<'w>(table: Record<'w>, column: &str) -> Checked<Option<Class<'w>>> {
    let world = table.world();
    let field = format!("TypeOf_{column}");
    let Some(value) = table.get(&field) else { return Ok(None) };
    let text = value.string().unwrap_or_default();
    match world.def(text).filter(|it| it.is_a("GenericEnum")) {
        Some(record) => fields::filter_class(record, &codes::BAD_TABLE).map(Some),
        None if text == "code" => Ok(None),
        None => {
            let message =
                format!("`{field}` must be a string that names a `GenericEnum`, or \"code\"");
            let names: Vec<_> = world.derived_in_order("GenericEnum").map(Record::name).collect();
            let named = Named { text, site: Site::field(table.id(), field).substring(text, text) };
            Err(named.unknown(&codes::BAD_TABLE, message, names.iter().map(|it| &**it)).into())
        }
    }
}

/// Whether a value has no `?` in it.
pub(super) fn is_complete(value: Value) -> bool {
    !value.is_unset()
        && (value.int().is_some() || value.bits().is_none_or(|it| !it.iter().any(Value::is_unset)))
}

struct Cell<'a, 'w> {
    entry: Record<'w>,
    named: &'a Named<'a>,
    value: Value<'w>,
}

impl Cell<'_, '_> {
    fn site(&self) -> Site {
        Site::field(self.entry.id(), self.named.text.to_owned())
    }

    fn reject(&self, site: Site, message: String) -> Box<Finding> {
        Finding::new(&codes::BAD_TABLE, site, message)
            .with_note(self.named.site.clone(), "the column")
            .into()
    }

    fn kind(&self, enumeration: Option<Class>, entries: &[Record]) -> Checked<Option<ColumnKind>> {
        let name = self.named.text;
        let declaration = || self.site().declaration();
        if !is_complete(self.value) {
            let message =
                format!("{} needs a value for `{name}`, which a table lists", the(self.entry));
            let is_set = |it: &Record| it.get(name).is_some_and(is_complete);
            let site = if entries.iter().any(is_set) {
                Site::record(self.entry.id())
            } else {
                declaration()
            };
            return Err(self.reject(site, message));
        }
        let is_numbered = |it: Record| it.is_a("Instruction") || it.is_a("Intrinsic");
        let advice = match (self.value.kind(), enumeration) {
            (ValueKind::Unresolved, _) => return Ok(None),
            (ValueKind::Def(it), Some(class)) if !it.is_a(class.key()) && !it.is_broken() => {
                let message = format!(
                    "`{}` is no `{}`, so the column's enum lacks it",
                    it.name(),
                    class.name()
                );
                return Err(self.reject(self.site(), message));
            }
            (ValueKind::Def(it), _) if enumeration.is_some() || is_numbered(it) => {
                return Ok(Some(ColumnKind::Enumerated));
            }
            (_, Some(class)) => format!("`TypeOf_{name}` asks for a `{}`", class.name()),
            (ValueKind::Def(_), None) => {
                format!("a `TypeOf_{name}` in the table can name a `GenericEnum` for it")
            }
            (ValueKind::String(_), _) => return Ok(Some(ColumnKind::String)),
            _ => match self.value.value_type().kind() {
                TypeKind::Bit => return Ok(Some(ColumnKind::Bits(1))),
                TypeKind::Bits(width) => return Ok(Some(ColumnKind::Bits(width))),
                TypeKind::Int => "`bits<N>` says how wide it is".to_owned(),
                _ => "it can hold `bit`, `bits`, `string`, `code`, instructions and intrinsics"
                    .to_owned(),
            },
        };
        let written = self.entry.field(name).map_or(self.value.value_type(), |it| it.declared_type);
        Err(self.reject(
            declaration(),
            format!("a table cannot hold the `{written}` field `{name}`; {advice}"),
        ))
    }
}
