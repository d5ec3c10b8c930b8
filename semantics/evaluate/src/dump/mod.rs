//! The records of a world in `llvm-tblgen`'s two formats.

mod json;

use std::borrow::Cow;
use std::io::{self, Write};

pub use json::json;

use crate::store::Printer;
use crate::{Class, Record, World, limits};

/// Writes what `llvm-tblgen --print-records` does.
pub fn text(world: &World, out: &mut dyn Write) -> io::Result<()> {
    let mut printer = world.printer(limits::MEMORY);
    printer.text("------------- Classes -----------------\n");
    for class in world.classes() {
        print_class(world, &mut printer, class);
        drain_if_full(&mut printer.out, out)?;
    }
    printer.text("------------- Defs -----------------\n");
    for (name, record) in records_by_name(world) {
        printer.text("def ");
        printer.out.extend_from_slice(&name);
        printer.body(record.parent_names(), record.layout(), record.data.values());
        drain_if_full(&mut printer.out, out)?;
    }
    out.write_all(&printer.out)
}

fn print_class(world: &World, printer: &mut Printer<'_>, class: Class<'_>) {
    printer.text("class ");
    printer.name(class.key());
    let parameters = &class.data.template.parameters;
    for (position, parameter) in parameters.iter().enumerate() {
        printer.text(if position == 0 { "<" } else { ", " });
        let name = parameter.qualified.as_string().unwrap_or(parameter.name);
        printer.declaration(parameter.type_id, name, parameter.default);
    }
    if !parameters.is_empty() {
        printer.text(">");
    }
    let body = &class.data.body;
    printer.body(class.parent_names(), world.store.layout(body.header.layout), &body.values);
}

/// In byte order.
fn records_by_name(world: &World) -> Vec<(Cow<'_, [u8]>, Record<'_>)> {
    let mut records: Vec<_> = world.defs().map(|record| (record.name_bytes(), record)).collect();
    records.sort_unstable_by(|left, right| left.0.cmp(&right.0));
    records
}

/// Called after each class and record. A printer stops at the limit, so what is longer is cut.
fn drain_if_full(text: &mut Vec<u8>, out: &mut dyn Write) -> io::Result<()> {
    if text.len() > limits::MEMORY {
        let message = format!("a record prints as more than the limit of {} bytes", limits::MEMORY);
        return Err(io::Error::other(message));
    }
    if text.len() >= 1 << 16 {
        out.write_all(text)?;
        text.clear();
    }
    Ok(())
}
