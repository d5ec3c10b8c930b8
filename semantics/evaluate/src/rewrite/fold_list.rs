//! The operators on lists, and those that apply an expression to each element.

use rustc_hash::FxHashSet;

use super::fold::Context;
use super::substitute::Bindings;
use crate::codes;
use crate::engine::{Engine, Operands};
use crate::store::*;

/// What `!eq` compares of a value.
#[derive(PartialEq, Eq, Hash)]
enum Comparable {
    Number(i64),
    String(Name),
    Record(RecordId),
}

impl Engine<'_> {
    fn elements(&self, value: ValueId) -> Option<&[ValueId]> {
        self.store.operands(value, Kind::List)
    }

    fn element_at(&self, list: ValueId, index: ValueId) -> Option<ValueId> {
        self.elements(list)?.get(usize::try_from(self.store.int(index)?).ok()?).copied()
    }

    fn comparable(&self, value: ValueId) -> Option<Comparable> {
        (value.as_def().map(Comparable::Record))
            .or_else(|| value.as_string().map(Comparable::String))
            .or_else(|| self.store.numeric(value).map(Comparable::Number))
    }

    /// An index out of range, or the head of an empty list, stays stuck. That is an error only if
    /// it reaches a record: it may stand in an arm that is not chosen.
    pub(crate) fn fold_list(&mut self, kind: Kind, operands: &[ValueId]) -> Option<ValueId> {
        let first = operands[0];
        let mut list_type = self.store.type_of(first);
        let elements: Operands = match kind {
            Kind::Head => return self.elements(first)?.first().copied(),
            Kind::Element => return self.element_at(first, operands[1]),
            Kind::Tail => self.elements(first)?.get(1..)?.into(),
            Kind::Slice => {
                self.elements(first)?;
                self.elements(operands[1])?
                    .iter()
                    .map(|&index| self.element_at(first, index))
                    .collect::<Option<_>>()?
            }
            Kind::ListConcat => {
                let (left, right) = (self.elements(first)?, self.elements(operands[1])?);
                if right.is_empty() {
                    return Some(first);
                }
                let mut joined = Operands::from_slice(left);
                joined.extend_from_slice(right);
                joined
            }
            Kind::ListRemove => {
                let (all, removed) = (self.elements(first)?, self.elements(operands[1])?);
                let removed: FxHashSet<_> =
                    removed.iter().filter_map(|&item| self.comparable(item)).collect();
                let is_kept = |item: &ValueId| {
                    self.comparable(*item).is_none_or(|item| !removed.contains(&item))
                };
                let (kept, steps) =
                    (all.iter().copied().filter(is_kept).collect(), all.len() + removed.len());
                self.step(steps);
                kept
            }
            Kind::ListFlatten => {
                let lists = self.elements(first)?;
                list_type = self.store.element_type(list_type)?;
                if self.store.element_type(list_type).is_none() {
                    return Some(first);
                }
                let length = lists
                    .iter()
                    .map(|&list| Some(self.elements(list)?.len() as u64))
                    .sum::<Option<u64>>()?;
                if !self.allows_list(length) {
                    return Some(ValueId::FAILED);
                }
                self.elements(first)?
                    .iter()
                    .filter_map(|&list| self.elements(list))
                    .flatten()
                    .copied()
                    .collect()
            }
            Kind::ListSplat => {
                let count = self.store.int(operands[1]).filter(|_| first != ValueId::UNSET)?;
                let Ok(count) = u64::try_from(count) else {
                    return Some(self.fail(
                        &codes::BAD_OPERATION,
                        format!("the count of `!listsplat` is negative: {count}"),
                    ));
                };
                list_type = self.list_type(list_type);
                smallvec::smallvec![first; if self.allows_list(count) { count as usize } else { 0 }]
            }
            Kind::InclusiveRange => {
                return Some(
                    self.inclusive_range(self.store.int(first)?, self.store.int(operands[1])?),
                );
            }
            _ => {
                let (start, end, step) = (
                    self.store.int(first)?,
                    self.store.int(operands[1])?,
                    self.store.int(operands[2])?,
                );
                if step == 0 {
                    return Some(
                        self.fail(&codes::BAD_OPERATION, "the step of `!range` is 0".into()),
                    );
                }
                let count = if (start < end) == (step > 0) {
                    start.abs_diff(end).div_ceil(step.unsigned_abs())
                } else {
                    0
                };
                return Some(self.progression(start, step, count));
            }
        };
        Some(self.list_of_type(list_type, &elements))
    }

    /// Counts down if `end` is the lower.
    pub(crate) fn inclusive_range(&mut self, start: i64, end: i64) -> ValueId {
        self.progression(
            start,
            if start <= end { 1 } else { -1 },
            start.abs_diff(end).saturating_add(1),
        )
    }

    fn progression(&mut self, start: i64, step: i64, count: u64) -> ValueId {
        if !self.allows_list(count) {
            return ValueId::FAILED;
        }
        let numbers: Vec<_> = (0..count as i64)
            .map(|index| self.int(start.wrapping_add(index.wrapping_mul(step))))
            .collect();
        self.list(TypeId::INT, &numbers)
    }

    pub(crate) fn fold_iteration(
        &mut self,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
        context: Context,
    ) -> Option<ValueId> {
        if let &[start, list, body, accumulator, variable] = operands {
            let (accumulator, variable) = (accumulator.as_string()?, variable.as_string()?);
            return Some(self.operands(list, Kind::List)?.into_iter().fold(start, |sum, item| {
                let mut bindings = Bindings::default();
                bindings.set_plain(accumulator, sum);
                bindings.set_plain(variable, item);
                let mut pass = self.pass(bindings, context);
                self.step(1);
                self.substitute(body, &mut pass)
            }));
        }
        let (subject, body, variable) = (operands[0], operands[1], operands[2].as_string()?);
        if kind == Kind::Foreach && self.store.kind(subject) == Some(Kind::Dag) {
            return Some(self.map_dag(subject, body, variable, context));
        }
        let items = self.operands(subject, Kind::List)?;
        let mut results = Operands::with_capacity(items.len());
        for &item in &items {
            let result = self.apply_body(body, variable, item, context);
            if result == ValueId::FAILED && kind != Kind::Foreach {
                return Some(result);
            }
            if kind != Kind::Filter {
                results.push(result);
            } else if self.store.numeric(result)? != 0 {
                results.push(item);
            }
        }
        if kind == Kind::Sort {
            results = self.sort_by_keys(&items, &results)?;
        }
        Some(self.list_of_type(type_id, &results))
    }

    fn sort_by_keys(&self, items: &[ValueId], keys: &[ValueId]) -> Option<Operands> {
        if !keys.iter().all(|&key| self.order(keys[0], key).is_some()) {
            return None;
        }
        let mut pairs: Vec<_> = keys.iter().zip(items).collect();
        pairs.sort_by(|left, right| {
            self.order(*left.0, *right.0).unwrap_or(std::cmp::Ordering::Equal)
        });
        Some(pairs.into_iter().map(|(_, &item)| item).collect())
    }

    /// Applies `body` to the operator and the leaves of a dag.
    fn map_dag(
        &mut self,
        dag: ValueId,
        body: ValueId,
        variable: Name,
        context: Context,
    ) -> ValueId {
        let Some(mut operands) = self.operands(dag, Kind::Dag).filter(|_| self.halt.is_none())
        else {
            return ValueId::FAILED;
        };
        for (position, pair) in operands.chunks_mut(2).enumerate() {
            pair[0] = if position > 0 && self.store.kind(pair[0]) == Some(Kind::Dag) {
                crate::with_stack(|| self.map_dag(pair[0], body, variable, context))
            } else {
                self.apply_body(body, variable, pair[0], context)
            };
        }
        self.node(Kind::Dag, TypeId::DAG, &operands)
    }
}
