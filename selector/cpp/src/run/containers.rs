//! Lists, optionals and registers.

use std::sync::Arc;

use super::{Host, List, MAX_LIST_LENGTH, Machine, Operand, Run, Shape, SymbolKind, Value};
use crate::syntax::Binary;

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn list_method(
        &mut self,
        receiver: &Operand,
        list: &Arc<List>,
        name: &str,
        arguments: &[Value],
    ) -> Run<Option<Operand>> {
        let length = list.items.len();
        let item = |index: usize| match receiver {
            Operand::Place(address) => Operand::Place(address.part(index)),
            _ => list.items[index].clone().into(),
        };
        let iterator = |index: usize| match receiver {
            Operand::Place(address) => Value::Pointer(address.part(index)),
            _ => Value::Cursor(list.clone(), index),
        };
        let slice = |range: Option<&[Value]>| range.map(|items| Value::list(items.to_vec()).into());
        let number = arguments.first().and_then(Value::index);
        Ok(match (name, arguments) {
            ("size", []) => Some(Value::from(length as u64).into()),
            ("empty", []) => Some(Value::from(length == 0).into()),
            ("begin" | "cbegin" | "data", []) => Some(iterator(0).into()),
            ("end" | "cend", []) => Some(iterator(length).into()),
            ("__isMap", []) => Some(Value::from(matches!(list.element, Shape::Entry(_))).into()),
            ("__element", []) => match &list.element {
                Shape::Entry(shape) => Some(self.construct(shape, &[])?.into()),
                Shape::Any => None,
                shape => Some(self.construct(shape, &[])?.into()),
            },
            ("__splice", [_, count, Value::List(new)]) => {
                let new = self.convert(
                    Value::list(new.items.clone()),
                    &Shape::List(Arc::new(list.element.clone())),
                )?;
                let range = number
                    .zip(count.index())
                    .map(|(start, count)| start..start.saturating_add(count));
                match (range, new) {
                    (Some(range), Value::List(new))
                        if range.end <= length && length + new.items.len() < MAX_LIST_LENGTH =>
                    {
                        self.edit(receiver, list, |items| {
                            drop(items.splice(range, new.items.iter().cloned()))
                        })
                    }
                    _ => None,
                }
            }
            ("slice", [_, count]) => slice(
                number
                    .zip(count.index())
                    .and_then(|(start, count)| list.items.get(start..)?.get(..count)),
            ),
            ("front", []) if length > 0 => Some(item(0)),
            ("back", []) if length > 0 => Some(item(length - 1)),
            ("drop_front", []) => slice(list.items.get(1..)),
            ("drop_front" | "slice", [_]) => {
                slice(number.and_then(|start| list.items.get(start..)))
            }
            ("take_front", [_]) => slice(number.map(|count| &list.items[..count.min(length)])),
            ("at", [key]) if matches!(list.element, Shape::Entry(_)) => {
                Some(self.map_entry(receiver, list, key.clone())?)
            }
            ("at", [_]) => number.filter(|&index| index < length).map(item),
            ("resize", [_, filler @ ..]) if let Some(count @ ..=MAX_LIST_LENGTH) = number => {
                let filler: Vec<Operand> = filler.iter().cloned().map(Operand::Value).collect();
                let filler = self.construct(&list.element, &filler)?;
                self.edit(receiver, list, |items| items.resize(count, filler))
            }
            ("reserve", [_]) => Some(Value::Void.into()),
            ("clear", []) => self.edit(receiver, list, |items| items.clear()),
            ("pop_back" | "pop_back_val", []) if length > 0 => self
                .edit(receiver, list, |items| drop(items.pop()))
                .and(Some(list.items[length - 1].clone().into())),
            ("push_back" | "emplace_back", _) if length < MAX_LIST_LENGTH => {
                let new = match arguments {
                    [only] if name == "push_back" || list.element == Shape::Any => {
                        self.convert(only.clone(), &list.element)?
                    }
                    _ => {
                        let arguments: Vec<Operand> =
                            arguments.iter().cloned().map(Operand::Value).collect();
                        self.construct(&list.element, &arguments)?
                    }
                };
                self.edit(receiver, list, |items| items.push(new)).map(|_| item(length))
            }
            _ => None,
        })
    }

    /// `map[key]`
    pub(crate) fn map_entry(&mut self, receiver: &Operand, map: &List, key: Value) -> Run<Operand> {
        let doubt = |cause| match receiver {
            Operand::Place(address) => Operand::Within(address.clone(), cause),
            _ => Value::Unknown(cause).into(),
        };
        for (index, entry) in map.items.iter().enumerate() {
            let (Some((known, _)), Some((value, _))) = (entry.part(0), entry.part(1)) else {
                return Ok(doubt(self.cause("an entry of a map is not known")));
            };
            match (self.binary(Binary::Equal, known, &key), receiver) {
                (Value::Unknown(cause), _) => return Ok(doubt(cause)),
                (Value::Integer(0, _), _) => {}
                (_, Operand::Place(address)) => {
                    return Ok(Operand::Place(address.part(index).part(1)));
                }
                _ => return Ok(value.clone().into()),
            }
        }
        let (Operand::Place(address), Shape::Entry(shape)) = (receiver, &map.element) else {
            return Ok(self.unknown("a map lacks the key").into());
        };
        let items = vec![key, self.construct(shape, &[])?];
        let entry = List { items, element: Shape::clone(shape), is_braces: false };
        self.edit(receiver, map, |entries| entries.push(Value::List(Arc::new(entry))));
        Ok(Operand::Place(address.part(map.items.len()).part(1)))
    }

    fn edit(
        &mut self,
        receiver: &Operand,
        list: &List,
        change: impl FnOnce(&mut Vec<Value>),
    ) -> Option<Operand> {
        let Operand::Place(address) = receiver else { return None };
        let mut list = list.clone();
        change(&mut list.items);
        self.put(address, Value::List(Arc::new(list)));
        Some(Value::Void.into())
    }

    pub(super) fn plain_method(
        &self,
        object: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        Some(match (object, name, arguments) {
            (Value::Null, "getNode" | "get", []) => Value::Null,
            (Value::Null, "has_value" | "hasValue", []) => false.into(),
            (Value::Null, "value_or" | "getValueOr", [other]) => other.clone(),
            (Value::Null, "valueOrOne", []) => 1u64.into(),
            (Value::Optional(_), "has_value" | "hasValue", []) => true.into(),
            (Value::Optional(inner), "value" | "value_or" | "getValueOr" | "valueOrOne", _) => {
                Value::clone(inner)
            }
            (Value::Symbol(symbol), "isVirtual", []) => {
                (symbol.kind == SymbolKind::VirtualRegister).into()
            }
            (Value::Symbol(symbol), "isPhysical", []) => (symbol.kind == SymbolKind::Record).into(),
            (Value::Integer(0, _), "isVirtual" | "isPhysical", []) => false.into(),
            _ => return None,
        })
    }
}
