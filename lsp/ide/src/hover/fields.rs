//! A field's final value, and who set and overrode it.

use evaluate::{File, Place, Record, ValueKind};
use indexmap::IndexMap;
use names::{Declaration, Setter, Type};
use syntax::ast::{Assignment, Node, Token};

use super::{location, owner};
use crate::comments::documentation;
use crate::header::header;
use crate::markdown::{Markdown, abridge, code, count, some};
use crate::resolve::Resolver;

pub(super) fn field(
    resolver: &Resolver,
    declaration: &Declaration,
    file: File,
    token: &Token,
    out: &mut Markdown,
) {
    let (node, name) = (declaration.node(), declaration.name());
    let comment = owner(&node).map(|owner| format!("// {owner}\n")).unwrap_or_default();
    out.block("tablegen", &(comment + &abridge(&header(&node))));
    out.text(&documentation(&node).unwrap_or_default());

    let records = records_in_view(resolver, file, token);
    let key = resolver.world.name(name);
    let mut by_value = IndexMap::<_, Vec<Record>>::new();
    for record in records {
        if let Some(value) = record.get(key) {
            by_value.entry(value.id()).or_default().push(record);
        }
    }
    let show = |record: Record| record.get(key).map(show_value).unwrap_or_default();
    match by_value.values().collect::<Vec<_>>()[..] {
        [] => {}
        [records] if records.len() == 1 => {
            out.paragraph(&format!("In {}: {}", code(records[0].name()), show(records[0])));
            history(resolver, &resolver.setters(records[0], name), out);
        }
        [records] => {
            out.paragraph(&format!(
                "In all {}: {}",
                count(records.len(), "record"),
                show(records[0])
            ));
        }
        _ => {
            by_value.sort_by_cached_key(|_, records| std::cmp::Reverse(records.len()));
            let values = by_value.values().map(|records| match records[..] {
                [only] => format!("{} in {}", show(only), code(only.name())),
                _ => format!("{} in {}", show(records[0]), count(records.len(), "record")),
            });
            out.paragraph(&format!("Final values: {}", some(values, 4)));
        }
    }
}

/// The records whose field the name under the cursor is.
fn records_in_view<'s>(resolver: &Resolver<'s>, file: File, token: &Token) -> Vec<Record<'s>> {
    match token.holder() {
        Node::FieldAccess(access) => {
            match access.base().map(|base| resolver.type_of(file, &base)) {
                Some(Type::Def(record)) => vec![record],
                _ => Vec::new(),
            }
        }
        node => {
            let records = resolver.records_through(file, &node).into_iter();
            records.map(|id| resolver.world.record(id)).collect()
        }
    }
}

/// Known bits are easier to read as one number.
fn show_value(value: evaluate::Value) -> String {
    match (value.kind(), value.int()) {
        (ValueKind::Bits(bits), Some(number)) if bits.len() <= 64 => {
            format!("`0b{number:0width$b}` (`{number:#x}`)", width = bits.len())
        }
        _ => code(value.to_string()),
    }
}

fn history(resolver: &Resolver, setters: &[Setter], out: &mut Markdown) {
    let last_whole = setters.iter().rposition(|setter| setter.node.is_whole()).unwrap_or(0);
    let lines = setters.iter().enumerate().map(|(index, Setter { file, node })| {
        let owner = match node {
            Assignment::LetItem(_) => "an enclosing `let`".to_owned(),
            _ => code(owner(node).unwrap_or_default()),
        };
        let place = location(resolver.snapshot, Place { file: *file, range: node.text_range() });
        let fate = if index < last_whole { ", overridden" } else { "" };
        format!("{}. {} in {owner} ({place}){fate}", index + 1, code(header(node)))
    });
    out.paragraph(&lines.collect::<Vec<_>>().join("\n"));
}
