//! Finds the `case` for a value without comparing it with every label.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::*;
use crate::ValueType;
use crate::syntax::{Expression, Switch};

/// The entries of a `switch` whose labels are all constants of one kind.
pub(crate) enum Cases {
    Integers(FxHashMap<i128, usize>),
    Symbols(FxHashMap<Name, (SymbolKind, usize)>),
    Types(FxHashMap<ValueType, usize>),
}

impl Cases {
    fn new(labels: &[(Value, usize)]) -> Option<Cases> {
        let integer = |(label, entry): &(Value, usize)| {
            // The type in which negative labels are compared depends on the value.
            Some((
                label.integer().filter(|label| i32::try_from(*label).is_ok_and(|it| it >= 0))?,
                *entry,
            ))
        };
        let symbol = |(label, entry): &(Value, usize)| match label {
            Value::Symbol(Symbol { kind, name }) if *kind != SymbolKind::Other => {
                Some((name.clone(), (*kind, *entry)))
            }
            _ => None,
        };
        let ty = |(label, entry): &(Value, usize)| match label {
            Value::Type(ty) => Some((*ty, *entry)),
            _ => None,
        };
        let labels = || labels.iter();
        (labels().map(integer).collect::<Option<_>>().map(Cases::Integers))
            .or_else(|| labels().map(symbol).collect::<Option<_>>().map(Cases::Symbols))
            .or_else(|| labels().map(ty).collect::<Option<_>>().map(Cases::Types))
    }

    /// The entry, or `Some(None)` if no label is equal. `None` if only comparing can tell.
    pub(super) fn entry(&self, value: &Value) -> Option<Option<usize>> {
        Some(match (self, value) {
            (Cases::Integers(entries), Value::Integer(value, _)) => entries.get(value).copied(),
            (Cases::Symbols(entries), Value::Symbol(symbol))
                if symbol.kind != SymbolKind::Other =>
            {
                entries.get(&symbol.name).filter(|(kind, _)| *kind == symbol.kind).map(|it| it.1)
            }
            (Cases::Types(entries), Value::Type(ty)) => entries.get(ty).copied(),
            _ => return None,
        })
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn cases(&mut self, switch: &Switch) -> Run<Option<Arc<Cases>>> {
        if let Some(known) = self.program.cases.get(&switch.id) {
            return Ok(known);
        }
        let mut labels = Vec::new();
        for (label, entry) in &switch.labels {
            // A local constant may hang on a template's argument.
            let is_fixed = match label {
                Expression::Name(path) => {
                    !path.scope.is_empty() || self.local(&path.name).is_none()
                }
                other => matches!(other, Expression::Integer(..)),
            };
            labels.push((if is_fixed { self.value(label)? } else { Value::Void }, *entry));
        }
        Ok(self.program.cases.insert(switch.id, Cases::new(&labels).map(Arc::new)))
    }
}
