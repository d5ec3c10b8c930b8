//! The fields whose strings a backend takes for names.

use evaluate::{Class, Record};

/// What a string is the name of.
#[derive(Clone, Copy)]
pub enum StringName<'w> {
    /// A class.
    Class,
    /// A field of the records of this class.
    Field(Class<'w>),
    /// A `GenericEnum`.
    Enum,
}

/// For each class, those of its fields that name fields of other records.
const NAMES_OF_FIELDS: [(&str, &[&str]); 4] = [
    ("InstrMapping", &["RowFields", "ColFields"]),
    ("GenericTable", &["Fields", "PrimaryKey", "FilterClassField"]),
    ("GenericEnum", &["NameField", "ValueField"]),
    ("SearchIndex", &["Key"]),
];

/// The fields of `record` that hold a name or a list of names, and what those are the names of.
pub fn string_names(record: Record<'_>) -> Vec<(&str, StringName<'_>)> {
    let Some((_, fields)) = NAMES_OF_FIELDS.iter().find(|(class, _)| record.is_a(*class)) else {
        return Vec::new();
    };
    let filter = record.def("Table").unwrap_or(record).string("FilterClass");
    let class = filter.and_then(|name| record.world().class(name));
    let of_fields = fields.iter().filter_map(|&field| Some((field, StringName::Field(class?))));
    let types = record.fields().map(|field| field.name).filter(|name| name.starts_with("TypeOf_"));
    of_fields
        .chain(types.map(|it| (it, StringName::Enum)))
        .chain([("FilterClass", StringName::Class)])
        .collect()
}
