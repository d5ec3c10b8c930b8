//! Pointers, iterators and the heap.
//!
//! An iterator into a list that has a place is a pointer to its element. One into a temporary list
//! is a cursor, which holds a copy of the list and can only read.

use std::sync::Arc;

use super::*;

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// `new`
    pub(crate) fn allocate(&mut self, value: Value) -> Value {
        match &mut self.memory[self.fixed_cells].value {
            Value::List(heap) if heap.items.len() < MAX_LIST_LENGTH => {
                Arc::make_mut(heap).items.push(value);
                Value::Pointer(Address::of(self.fixed_cells).part(heap.items.len() - 1))
            }
            heap => heap.cause().cloned().map_or(Value::Void, Value::Unknown),
        }
    }

    /// The list whose element, or end, is at an address, and the index in it.
    pub(super) fn list_around(&self, address: &Address) -> Option<(Address, usize)> {
        address.whole().filter(|(whole, _)| matches!(self.peek(whole), Some((Value::List(_), _))))
    }

    /// The list that an iterator or a pointer to an element walks, and where it stands.
    pub(super) fn position(&self, iterator: &Value) -> Option<(Arc<List>, usize)> {
        match iterator {
            Value::Cursor(list, at) => Some((list.clone(), *at)),
            Value::List(list) => Some((list.clone(), 0)),
            Value::Pointer(address) => {
                match address.whole().map(|(list, at)| (self.peek(&list), at))? {
                    (Some((Value::List(list), _)), at) => Some((list.clone(), at)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// `iterator + step`
    pub(super) fn advanced(&self, iterator: &Value, step: i128) -> Option<Value> {
        let moved = |at: usize| u32::try_from(at as i128 + step).ok().map(|at| at as usize);
        Some(match iterator {
            Value::Pointer(_) if step == 0 => iterator.clone(),
            Value::Pointer(address) => {
                let (list, at) = self.list_around(address)?;
                Value::Pointer(list.part(moved(at)?))
            }
            _ => {
                let (list, at) = self.position(iterator)?;
                Value::Cursor(list, moved(at)?)
            }
        })
    }

    /// The items from an iterator up to another, or a number of them.
    pub(super) fn range(&self, first: &Value, end: &Value) -> Option<Value> {
        let (list, start) = self.position(first)?;
        let end = match end.index() {
            Some(count) => start.checked_add(count)?,
            None => self.position(end)?.1,
        };
        Some(Value::list(list.items.get(start..end)?.to_vec()))
    }

    /// A value that stays true once the cells from `first` on are gone. They may be copies of
    /// objects that C++ would still have, such as the elements behind an `ArrayRef`.
    pub(super) fn outliving(&self, value: Value, first: usize) -> Value {
        match &value {
            Value::Pointer(address) if address.cell >= first => match self.position(&value) {
                Some((list, at)) => Value::Cursor(list, at),
                None => self.load(&Operand::Place(address.clone())),
            },
            Value::Alias(address) if address.cell >= first => {
                self.load(&Operand::Place(address.clone()))
            }
            _ => value,
        }
    }

    pub(super) fn address_of(&self, operand: Operand) -> Run<Value> {
        match operand {
            Operand::Place(address) => Ok(match self.peek(&address) {
                Some((node, Shape::NodeReference)) => node.clone(),
                _ => Value::Pointer(address),
            }),
            Operand::Within(_, cause) | Operand::Either(_, cause) => Err(Stop::Stuck(cause)),
            // Objects that have no cell stand for their own pointers.
            Operand::Value(value) => Ok(value),
        }
    }

    pub(super) fn dereference(&mut self, pointer: Operand) -> Run<Operand> {
        Ok(match (self.load(&pointer), &pointer) {
            (Value::Pointer(address), _) => Operand::Place(address),
            (Value::Node(value), _) => Value::NodePointer(value.node).into(),
            (node @ (Value::NodePointer(_) | Value::Symbol(_)), _) => node.into(),
            (Value::Optional(_) | Value::List(_), Operand::Place(address)) => {
                Operand::Place(address.part(0))
            }
            (Value::Optional(inner), _) => Value::clone(&inner).into(),
            (Value::List(list), _) if !list.items.is_empty() => list.items[0].clone().into(),
            (Value::Cursor(list, at), _) if at < list.items.len() => list.items[at].clone().into(),
            (Value::Object(_), _) => {
                self.member_operator(&pointer, "operator*", &[])?.unwrap_or(pointer)
            }
            (other, _) => {
                self.unknown_from([&other], || "a null pointer is followed".into()).into()
            }
        })
    }
}
