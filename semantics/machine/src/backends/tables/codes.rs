//! The kinds of mistake in searchable tables.

evaluate::declare_codes! {
    BAD_TABLE = Error "bad-table"
        "A `GenericTable` or `GenericEnum` has no entries, or names a class or field that it cannot use.";
    BAD_TABLE_KEY = Error "bad-table-key"
        "A table cannot be searched by the fields of a `PrimaryKey` or `SearchIndex`.";
}
