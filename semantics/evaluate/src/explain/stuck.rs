//! Finds and explains the values that are still unknown when a record is complete.

use crate::codes;
use crate::engine::Engine;
use crate::store::*;

impl Engine<'_> {
    /// Checks the fields of the record that is being finished.
    pub(crate) fn check_resolved(&mut self) {
        let top = self.finishing.len() - 1;
        let draft = &self.finishing[top].draft;
        let layout = self.store.layout(draft.header.layout);
        let mut stuck = Vec::new();
        for (slot, &value) in draft.values.iter().enumerate().filter(|(_, value)| value.is_node()) {
            if !self.is_resolved(value, layout) && !layout.fields[slot].is_lenient {
                stuck.push((slot, layout.fields[slot].name, value));
            }
        }
        if stuck.is_empty() {
            return;
        }
        // An earlier error may have lost what would have given the values.
        let is_explained = draft.header.is_broken;
        for (slot, name, value) in stuck {
            if !is_explained {
                self.blame_field(Some(name));
                self.report_stuck(&format!("field `{}`", self.text(name)), value);
            }
            self.finishing[top].draft.values[slot] = ValueId::FAILED;
        }
        self.blame_field(None);
    }

    /// Bits may refer to fields that have no value: that is how encodings name their operands.
    #[inline]
    fn is_resolved(&self, value: ValueId, layout: &Layout) -> bool {
        self.store.is_concrete(value) || self.names_only_fields(value, layout)
    }

    fn names_only_fields(&self, value: ValueId, layout: &Layout) -> bool {
        let Some(bits) = self.store.operands(value, Kind::Bits) else { return false };
        let mut last_base = ValueId::ABSENT;
        bits.iter().filter(|bit| bit.is_node()).all(|&bit| {
            match self.store.operands(bit, Kind::BitOf) {
                Some(&[base, _]) => {
                    std::mem::replace(&mut last_base, base) == base
                        || self
                            .store
                            .variable_name(base)
                            .is_some_and(|name| layout.slot(name).is_some())
                }
                _ => self.store.kind(bit) == Some(Kind::Variable) || self.store.is_concrete(bit),
            }
        })
    }

    /// Reports that `what` is `value`, at the part that keeps it from being known.
    pub(crate) fn report_stuck(&mut self, what: &str, value: ValueId) {
        let path = self.path_to_cause(value);
        let reason = self.why_stuck(path[path.len() - 1]);
        let written = path
            .iter()
            .rev()
            .find_map(|&part| self.written_at(part))
            .or_else(|| self.written_field());
        let message = format!("{what} cannot be worked out: {reason}");
        let report = self.blamed_from(
            &codes::UNRESOLVED,
            written.map(|span| (span, "in this expression".into())),
            message,
        );
        self.report(report);
    }

    /// From `value` down to a part that is stuck although its own operands are not.
    fn path_to_cause(&self, value: ValueId) -> Vec<ValueId> {
        let stuck_operand = |&value: &ValueId| {
            let node = self.store.node(value)?;
            let count = if node.kind() == Kind::If {
                1
            } else {
                node.kind().body_position().unwrap_or(usize::MAX)
            };
            let stuck = || {
                node.operands()
                    .iter()
                    .take(count)
                    .copied()
                    .filter(|&operand| !self.store.is_concrete(operand))
            };
            // In `bits`, plain references are fine.
            let is_reference = |bit| {
                let base =
                    self.store.operands(bit, Kind::BitOf).map_or(bit, |operands| operands[0]);
                node.kind() == Kind::Bits && self.store.kind(base) == Some(Kind::Variable)
            };
            stuck().find(|&operand| !is_reference(operand)).or_else(|| stuck().next())
        };
        std::iter::successors(Some(value), stuck_operand).collect()
    }

    fn why_stuck(&mut self, cause: ValueId) -> String {
        let text = self.show(cause);
        let Some(node) = self.store.node(cause) else { return format!("it is `{text}`") };
        let (kind, type_id, first) =
            (node.kind(), node.type_id(), node.operands().first().copied().unwrap_or_default());
        let length = self.store.operands(first, Kind::List).map(<[_]>::len);
        match (kind, length) {
            (Kind::Variable, _) if text.ends_with(":NAME") => {
                "`NAME` has no value inside a `Class<args>` record".into()
            }
            (Kind::Variable, _) => {
                let field =
                    self.finishing.last().zip(first.as_string()).and_then(|(finishing, name)| {
                        Some(
                            finishing.draft.values
                                [self.store.layout(finishing.draft.header.layout).slot(name)?],
                        )
                    });
                let is_cycle = field.is_some_and(|value| {
                    value != ValueId::UNSET && self.store.bits_width(value).is_none()
                });
                format!("`{text}` {}", if is_cycle { "depends on itself" } else { "has no value" })
            }
            _ if node.operands().contains(&ValueId::UNSET) => {
                format!("`{text}` has an operand that is `?`")
            }
            (Kind::Cast, _)
                if self.store.numeric(first).is_some()
                    && self.store.type_classes(type_id).is_none() =>
            {
                format!("{} does not fit in {}", self.show(first), self.a_type(type_id))
            }
            (Kind::Cast, _)
                if first.as_string().is_some() && self.store.type_classes(type_id).is_some() =>
            {
                format!("no record is named {}", self.show(first))
            }
            (Kind::Cast, _) => {
                format!("{}, which cannot become {}", self.what_is(first), self.a_type(type_id))
            }
            (Kind::Head | Kind::Tail, Some(0)) => {
                format!("`{}` is given an empty list", kind.operator_name())
            }
            (Kind::Element | Kind::Slice, Some(length)) => {
                format!("the index in `{text}` is outside a list of {length}")
            }
            (Kind::Field, _) => format!("`{text}` is itself unknown"),
            (Kind::MakeDag, _) => format!("the lists of `{text}` differ in length"),
            _ => format!("`{text}` has no result"),
        }
    }
}
