//! What `llvm-tblgen` would generate from the records: their fields, and the functions of
//! `SearchableTableEmitter.cpp`.

use std::sync::Arc;

use cpp::run::{Call, Cell, Object, Run, Shape, SymbolKind, Value};
use cpp::syntax::{Binary, Name};
use evaluate::{Record, RecordId, ValueKind, World};

use machine::Target;

use crate::cpp::host::{Llvm, Surroundings};
use crate::dag::Type;

/// A `GenericTable`, as one of its functions searches it.
pub(crate) struct Table {
    class: Name,
    fields: Vec<Name>,
    /// The values of the key, and the record.
    rows: Vec<(Vec<Value>, RecordId)>,
}

/// A value of the records as C++ sees it.
fn converted(value: evaluate::Value<'_>) -> Option<Value> {
    Some(match value.kind() {
        ValueKind::Bit(bit) => bit.into(),
        ValueKind::Int(number) => number.into(),
        ValueKind::Bits(bits) => {
            let mut high_first = bits.iter().rev();
            let number =
                high_first.try_fold(0u64, |high, bit| Some(high << 1 | u64::from(bit.bit()?)))?;
            if bits.len() < 32 { (number as i32).into() } else { number.into() }
        }
        ValueKind::String(text) => Value::Text(text.into()),
        ValueKind::Def(record) if record.is_a("ValueType") && !record.is_a("HwModeSelect") => {
            Value::Type(Type::named(&record.name()))
        }
        ValueKind::Def(record) => Value::symbol(SymbolKind::Record, record.name()),
        ValueKind::List(items) => {
            Value::list(items.iter().map(converted).collect::<Option<Vec<_>>>()?)
        }
        ValueKind::Dag(dag) => {
            Value::list(dag.arguments().map(|it| converted(it.value)).collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}

fn strings(record: Record<'_>, field: &str) -> Vec<Name> {
    record.list(field).iter().filter_map(|item| item.string().map(Name::from)).collect()
}

impl Table {
    fn searched_by(world: &World, function: &str) -> Option<Table> {
        let mut tables = world.derived_in_order("GenericTable");
        let (table, key) =
            match tables.find(|table| table.string("PrimaryKeyName") == Some(function)) {
                Some(table) => (table, strings(table, "PrimaryKey")),
                None => {
                    let index = world.def(function).filter(|index| index.is_a("SearchIndex"))?;
                    (
                        index.def("Table").filter(|_| index.bit("ReturnRange") != Some(true))?,
                        strings(index, "Key"),
                    )
                }
            };
        let (class, filter) = (table.string("FilterClass")?, table.string("FilterClassField"));
        let records = world.derived_in_order(class).filter(|record| {
            !record.is_broken() && filter.is_none_or(|field| record.bit(field) == Some(true))
        });
        let row = |record: Record<'_>| {
            let values = key.iter().map(|field| converted(record.get(&**field)?));
            Some((values.collect::<Option<_>>()?, record.id()))
        };
        Some(Table {
            class: table.string("CppTypeName").unwrap_or(class).into(),
            fields: strings(table, "Fields"),
            rows: records
                .map(row)
                .collect::<Option<_>>()
                .filter(|_| table.bit("PrimaryKeyReturnRange") != Some(true))?,
        })
    }
}

impl Surroundings<'_> {
    /// The number that `llvm-tblgen` gives a register class.
    pub(crate) fn class_number(&self, name: &str) -> Option<i128> {
        let registers = self.target?.registers();
        let class = registers.class_of(self.world.def(name)?.id())?;
        registers.lattice().iter().position(|(id, _)| id == class).map(|number| number as i128)
    }
}

impl Llvm<'_, '_> {
    /// The functions by which the model reads records.
    pub(super) fn record_function(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let world = self.host.world;
        let record = |index: usize| match arguments.get(index)? {
            Value::Symbol(symbol) => world.def(&symbol.name),
            Value::Type(ty) => world.def(ty.name()),
            _ => None,
        };
        let symbol = |name: &str| Value::symbol(SymbolKind::Record, name);
        let registers = || self.host.target.map(Target::registers);
        let operands = || Some(&self.host.target?.instructions().get(record(0)?.id())?.operands);
        Some(match (name, arguments) {
            ("__field", [_, Value::Text(field)]) => converted(record(0)?.get(&**field)?)?,
            ("__has", [_, Value::Text(field)]) => {
                record(0)?.get(&**field).is_some_and(|it| !it.is_unset()).into()
            }
            ("__isA", [_, Value::Text(class)]) => record(0)?.is_a(&**class).into(),
            ("__name", [Value::Symbol(symbol)]) => Value::Text(symbol.name.clone()),
            ("__name", [Value::Type(ty)]) => Value::Text(ty.name().into()),
            ("__composed", _) => {
                let registers = registers()?;
                let [outer, inner] = [0, 1].map(|at| registers.index_of(record(at)?.id()));
                let composed = registers.hierarchy().compose(outer?, inner?)?;
                symbol(&registers.hierarchy().indices().find(|(id, _)| *id == composed)?.1.name)
            }
            ("__members", _) => {
                let registers = registers()?;
                let class = &registers[registers.class_of(record(0)?.id())?];
                Value::list(class.members.iter().map(|&member| symbol(&registers[member].name)))
            }
            ("__classes", _) => {
                let registers = registers()?;
                let classes = registers.classes_of(registers.register_of(record(0)?.id())?);
                Value::list(classes.iter().map(|&class| symbol(&registers[class].name)))
            }
            ("__operands", _) => {
                let parts = operands()?.all().iter().flat_map(|operand| &operand.parts);
                Value::list(parts.map(|part| symbol(&world.record(part.record).name())))
            }
            ("__operandIndex", [_, Value::Symbol(wanted)]) => operands()?
                .named(&wanted.name)
                .map_or(-1, |(_, operand)| operand.flat_index as i32)
                .into(),
            _ => return None,
        })
    }

    pub(crate) fn generated_function(&mut self, call: Call<'_>) -> Run<Option<Value>> {
        let (world, tables) = (self.host.world, &self.host.library.tables);
        let find =
            || tables.insert(call.name.into(), Table::searched_by(world, call.name).map(Arc::new));
        let Some(table) = tables.get(call.name).unwrap_or_else(find) else { return Ok(None) };
        let wanted = self.load_all(call.arguments);
        'rows: for (key, record) in &table.rows {
            let mut doubt = None;
            for (own, wanted) in key.iter().zip(&wanted) {
                let is_equal = match (own, wanted) {
                    (Value::Text(own), Value::Text(wanted)) => {
                        own.eq_ignore_ascii_case(wanted).into()
                    }
                    _ => self.binary(Binary::Equal, own, wanted),
                };
                match is_equal.integer() {
                    Some(0) => continue 'rows,
                    Some(_) => {}
                    None => doubt = Some(is_equal),
                }
            }
            return Ok(Some(doubt.unwrap_or_else(|| self.row(&table, world.record(*record)))));
        }
        Ok(Some(Value::Null))
    }

    fn row(&self, table: &Table, record: Record<'_>) -> Value {
        let cell = |name: &Name| {
            let value = record.get(&**name).and_then(converted);
            let value =
                value.unwrap_or_else(|| self.unknown(format!("a table does not give `{name}`")));
            Cell { name: name.clone(), shape: Shape::Any, value }
        };
        // The struct in C++ has the fields in the table's order, under names of its own.
        let class = self.host.library.index().and_then(|index| index.named(&table.class).next());
        let class = class.map_or(table.class.clone(), |class| class.inner_scope());
        let mut fields: Vec<Cell> = table.fields.iter().map(cell).collect();
        let declared = self.host.library.fields(&class);
        if declared.len() == fields.len() {
            fields
                .iter_mut()
                .zip(declared)
                .for_each(|(field, item)| field.name = item.name().into());
        }
        Value::Object(Arc::new(Object { class, fields, is_exact: true }))
    }
}
