//! Ranges in the text: of bits, of list elements, and of loops.

use syntax::{Cursor, SyntaxKind};

use crate::engine::{Engine, Operands};
use crate::store::*;
use crate::{codes, limits};

fn pieces(list: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
    list.nodes().filter(|piece| piece.kind() == SyntaxKind::Range || piece.kind().is_value())
}

impl Engine<'_> {
    /// The two ends of a `Range`.
    fn range_ends<'t>(&mut self, range: Cursor<'t>) -> Option<[(ValueId, Cursor<'t>); 2]> {
        let mut ends = range.values();
        let (start, end) = (ends.next()?, ends.next()?);
        let mut values = [start, end].map(|end| (self.value(Some(end), None), end));
        // `4-7` is the two numbers 4 and -7.
        if !range.has(SyntaxKind::Ellipsis) && !range.has(SyntaxKind::Minus) {
            let end = self.store.int(values[1].0)?.wrapping_neg();
            values[1].0 = self.int(end);
            if end < 0 {
                self.error(
                    &codes::BAD_RANGE,
                    self.span(range.range()),
                    "expected `...` between the ends of this range".into(),
                );
                return None;
            }
        }
        Some(values)
    }

    fn range_bound(&mut self, value: ValueId, node: Cursor<'_>) -> Option<i64> {
        let message = match self.store.int(value) {
            Some(number @ 0..) => return Some(number),
            Some(number) => format!("a range cannot have the negative bound {number}"),
            None if value == ValueId::FAILED => return None,
            None if self.store.is_concrete(value) => {
                format!("expected an `int`, but {}", self.what_is(value))
            }
            None => format!(
                "the bounds of this range must be known here, but one is `{}`",
                self.show(value)
            ),
        };
        self.error(&codes::BAD_RANGE, self.span(node.range()), message);
        None
    }

    /// The numbers of a `RangeList` or a `Range`, in the order written. They must be known now.
    pub(crate) fn constant_range(&mut self, node: Cursor<'_>) -> Option<Vec<usize>> {
        let is_list = node.kind() == SyntaxKind::RangeList;
        let mut numbers = Some(Vec::new());
        for piece in pieces(node).filter(|_| is_list).chain((!is_list).then_some(node)) {
            let bounds = if piece.kind() == SyntaxKind::Range {
                self.range_ends(piece)
                    .map(|ends| ends.map(|(value, node)| self.range_bound(value, node)))
            } else {
                let value = self.value(Some(piece), None);
                Some([self.range_bound(value, piece); 2])
            };
            let (Some([Some(start), Some(end)]), Some(list)) = (bounds, &mut numbers) else {
                numbers = None;
                continue;
            };
            self.here = self.span(piece.range());
            let count = start.abs_diff(end) + 1;
            if !self.allows_list(count + list.len() as u64) || !self.step(count as usize) {
                return None;
            }
            let direction = if start <= end { 1 } else { -1 };
            list.extend((0..count as i64).map(|index| (start + index * direction) as usize));
        }
        numbers.filter(|numbers| !numbers.is_empty())
    }

    /// The positions of a `RangeList` of bits, for the lowest bit first.
    pub(crate) fn bit_positions(&mut self, list: Cursor<'_>) -> Option<Vec<usize>> {
        let mut positions = self.constant_range(list)?;
        if positions.len() > limits::BITS_WIDTH {
            self.bits_type(positions.len());
            return None;
        }
        positions.reverse();
        Some(positions)
    }

    pub(crate) fn bit_slice(&mut self, node: Cursor<'_>, subject: ValueId) -> ValueId {
        let Some(list) = node.node(SyntaxKind::RangeList) else { return ValueId::FAILED };
        let Some(positions) = self.bit_positions(list) else { return ValueId::FAILED };
        let type_id = self.store.type_of(subject);
        let width = match self.store.type_width(type_id) {
            Some(width) => width as usize,
            None if self.store.int(subject).is_some() => 64,
            None if type_id == TypeId::UNKNOWN && subject != ValueId::UNSET => {
                return ValueId::FAILED;
            }
            None => {
                return self.mismatch(
                    node.range(),
                    "`bits` or a known `int` to take bits of",
                    subject,
                );
            }
        };
        if let Some(position) = positions.iter().find(|&&position| position >= width) {
            let message =
                format!("`{}` has {width} bits, so it has no bit {position}", self.show(subject));
            return self.error(&codes::BAD_RANGE, self.span(list.range()), message);
        }
        let bits: Operands =
            positions.into_iter().map(|position| self.bit_of(subject, position)).collect();
        self.bits(&bits)
    }

    /// Indices may be unknown yet. One index alone, with no comma, gives an element.
    pub(crate) fn list_slice(&mut self, node: Cursor<'_>, list: ValueId) -> ValueId {
        let int_list = self.list_type(TypeId::INT);
        let (mut lists, mut singles) = (Operands::new(), Operands::new());
        for piece in pieces(node).skip(1) {
            let index = self.slice_piece(piece, int_list);
            if index.is_open() {
                self.unsupported(self.span(piece.range()), "an index that is not a constant", 17);
            }
            if self.store.type_of(index) != int_list {
                singles.push(index);
                continue;
            }
            if !singles.is_empty() {
                lists.push(self.list(TypeId::INT, &std::mem::take(&mut singles)));
            }
            lists.push(index);
        }
        let list_type = self.store.type_of(list);
        let Some(element_type) = self.store.element_type(list_type) else {
            let is_explained = list_type == TypeId::UNKNOWN && list != ValueId::UNSET;
            let range = node.value().map_or(node.range(), Cursor::range);
            return if is_explained {
                ValueId::FAILED
            } else {
                self.mismatch(range, "a list", list)
            };
        };
        if let ([], [index]) = (&lists[..], &singles[..]) {
            if !node.has(SyntaxKind::Comma) {
                return self.apply_at(node.range(), Kind::Element, element_type, &[list, *index]);
            }
            self.unsupported(self.span(node.range()), "a slice of one element", 17);
        }
        if !singles.is_empty() {
            lists.push(self.list(TypeId::INT, &singles));
        }
        let indices = lists.into_iter().reduce(|left, right| {
            self.apply_at(node.range(), Kind::ListConcat, int_list, &[left, right])
        });
        self.apply_at(
            node.range(),
            Kind::Slice,
            list_type,
            &[list, indices.unwrap_or(ValueId::FAILED)],
        )
    }

    /// An `int` or a `list<int>`.
    fn slice_piece(&mut self, piece: Cursor<'_>, int_list: TypeId) -> ValueId {
        if piece.kind() != SyntaxKind::Range {
            let index = self.value(Some(piece), None);
            return self.require(index, piece, "an `int` or a `list<int>`", |_, own| {
                own == TypeId::INT || own == int_list
            });
        }
        let Some(ends) = self.range_ends(piece) else { return ValueId::FAILED };
        let ends = ends.map(|(value, node)| {
            self.require(value, node, "an `int`", |_, own| own == TypeId::INT)
        });
        self.apply_at(piece.range(), Kind::InclusiveRange, int_list, &ends)
    }
}
