//! Gives a record the fields of a parent, and sets its fields.

use crate::codes;
use crate::engine::{Engine, Operands};
use crate::explain::report::{Activity, Report};
use crate::read::scope::{Let, LetMode};
use crate::rewrite::fold::Context;
use crate::rewrite::substitute::Bindings;
use crate::store::*;

impl Template {
    /// Binds each parameter to its default, then to its argument. `arguments` are pairs of a value
    /// and its position or qualified name.
    pub(crate) fn bind(&self, arguments: &[ValueId]) -> Bindings {
        let given = |position: usize, parameter: &Parameter| {
            let is_for = |pair: &&[ValueId]| {
                pair[1] == ValueId::number(position) || pair[1] == parameter.qualified
            };
            arguments
                .chunks(2)
                .nth(position)
                .filter(is_for)
                .or_else(|| arguments.chunks(2).find(is_for))
                .map(|pair| pair[0])
        };
        let values = self.parameters.iter().enumerate().map(|(position, parameter)| {
            (parameter.qualified, given(position, parameter).unwrap_or(parameter.default))
        });
        Bindings::of_template(values, self.mask_bit)
    }

    /// The same, with `NAME`.
    pub(crate) fn bind_named(&self, arguments: &[ValueId], name: ValueId) -> Bindings {
        let mut bindings = self.bind(arguments);
        bindings.set(self.implicit_name, self.mask_bit, name);
        bindings
    }
}

impl Engine<'_> {
    /// Makes `class` a parent of `draft`. `name` is what the class's `NAME` stands for.
    pub(crate) fn inherit(
        &mut self,
        draft: &mut Draft,
        class: &ClassData,
        arguments: &[ValueId],
        name: ValueId,
        span: Span,
    ) {
        let class_name = class.template.name;
        if let Some(message) = self.repeated_parent(draft.header.lineage, class) {
            self.error(&codes::DUPLICATE_PARENT, span, message);
            return;
        }
        self.merge_fields(draft, &class.body, span);
        draft.checks.extend_from_slice(&class.body.checks);
        self.step(draft.checks.len() * 4);
        draft.header.is_broken |= class.body.header.is_broken;
        draft.header.has_lost_let |= class.body.header.has_lost_let;
        let mut pass = self.pass(class.template.bind_named(arguments, name), Context::RECORD);
        self.blaming(Activity::Record(draft.header.origin, draft.header.name), |engine| {
            engine.blaming(Activity::Class(span, class_name), |engine| {
                engine.substitute_draft(draft, &mut pass)
            });
        });
        draft.header.lineage = self.extend_lineage(draft.header.lineage, class_name);
    }

    /// Marks a record whose parent was not found.
    pub(crate) fn inherit_unknown(&mut self, draft: &mut Draft) {
        draft.header.is_broken = true;
        if !self.store.lineage(draft.header.lineage).parents.contains(&Name::UNKNOWN_CLASS) {
            draft.header.lineage = self.extend_lineage(draft.header.lineage, Name::UNKNOWN_CLASS);
        }
    }

    fn repeated_parent(&mut self, lineage: LineageId, class: &ClassData) -> Option<String> {
        if lineage == LineageId::EMPTY {
            return None;
        }
        let (own, name) = (self.store.lineage(lineage).type_id, class.template.name);
        if self.type_derives(own, name) {
            return Some(format!("this record already derives from `{}`", self.text(name)));
        }
        if !self.is_before(21) {
            return None;
        }
        let mut shared: Vec<_> = class
            .ancestors
            .iter()
            .copied()
            .filter(|&ancestor| ancestor != Name::UNKNOWN_CLASS)
            .collect();
        shared.retain(|&ancestor| self.type_derives(own, ancestor));
        let shared = shared.into_iter().map(|ancestor| self.text(ancestor)).min()?;
        Some(format!(
            "this record already derives from `{shared}`; only LLVM 21 and later let two parents share a class"
        ))
    }

    /// A field that the record already has keeps its position and type, and takes the new value.
    fn merge_fields(&mut self, draft: &mut Draft, class: &Draft, span: Span) {
        if draft.values.is_empty() {
            draft.header.layout = class.header.layout;
            draft.values.clone_from(&class.values);
            return;
        }
        let merge = self.merge_layouts(draft.header.layout, class.header.layout);
        for (class_slot, (&slot, &value)) in merge.slots.iter().zip(&class.values).enumerate() {
            if slot as usize == draft.values.len() {
                draft.values.push(value);
                continue;
            }
            let own = self.store.layout(merge.layout).fields[slot as usize];
            let new = self.store.layout(class.header.layout).fields[class_slot];
            draft.values[slot as usize] = if own.type_id == new.type_id {
                value
            } else {
                self.redeclare(own, new.type_id, value, span)
            };
        }
        draft.header.layout = merge.layout;
    }

    /// The value of field `own` after a second declaration with another type.
    pub(crate) fn redeclare(
        &mut self,
        own: FieldShape,
        type_id: TypeId,
        value: ValueId,
        span: Span,
    ) -> ValueId {
        self.coerce(value, own.type_id).unwrap_or_else(|| {
            let (name, old, new) = (
                self.text(own.name),
                self.store.type_text(own.type_id),
                self.store.type_text(type_id),
            );
            self.error(
                &codes::TYPE_MISMATCH,
                span,
                format!("field `{name}` is declared as `{new}`, but is already a `{old}`"),
            )
        })
    }

    /// Applies the enclosing `let`s, outermost first.
    pub(crate) fn apply_lets(&mut self, draft: &mut Draft) {
        let lets = std::mem::take(&mut self.scopes.lets);
        for item in &lets {
            let layout = self.store.layout(draft.header.layout);
            if let Some(slot) = layout.slot(item.name) {
                draft.values[slot] = self.assign(layout.fields[slot], draft.values[slot], item);
            } else if !draft.header.is_broken {
                draft.header.has_lost_let = true;
                let names: Vec<_> = layout.fields.iter().map(|field| field.name).collect();
                let mut report =
                    self.unknown_field(draft.header.name, item.name, item.name_span, names);
                let frames = self.store.frames(draft.header.origin);
                if let Some(frame) = frames
                    .filter(|frame| frame.kind != OriginKind::Foreach)
                    .find(|frame| Some(frame.span.unit) == self.log.unit)
                {
                    report = report.note(frame.span, "the `let` applies to this record");
                }
                self.report(report);
            }
        }
        self.scopes.lets = lets;
    }

    pub(crate) fn unknown_field(
        &mut self,
        owner: ValueId,
        name: Name,
        span: Span,
        fields: Vec<Name>,
    ) -> Report {
        let owner = owner
            .as_string()
            .map_or("this record".into(), |owner| format!("`{}`", self.text(owner)));
        let message = format!("{owner} has no field `{}`", self.text(name));
        self.step(fields.len() * 16);
        Report::new(&codes::UNKNOWN_FIELD, span, message).suggest(self.closest(name, fields))
    }

    /// The value of `field` after `item`.
    pub(crate) fn assign(&mut self, field: FieldShape, current: ValueId, item: &Let) -> ValueId {
        if item.value == ValueId::FAILED {
            return ValueId::FAILED;
        }
        if !item.bits.is_empty() {
            return self.assign_bits(field, current, item);
        }
        if item.value.is_open() && self.store.variable_name(item.value) == Some(item.name) {
            let message = format!("`{}` is set to itself", self.text(item.name));
            let report = Report::new(&codes::SELF_REFERENCE, item.value_span, message);
            self.report_assignment(report, item);
            return ValueId::FAILED;
        }
        let Some(value) = self.coerce(item.value, field.type_id) else {
            let message = self.field_mismatch(field, item.value);
            self.report_assignment(
                Report::new(&codes::TYPE_MISMATCH, item.value_span, message),
                item,
            );
            return ValueId::FAILED;
        };
        if !self.store.is_concrete(value) {
            self.log
                .written
                .extend([value, ValueId::string(field.name)].map(|key| (key, item.value_span)));
        }
        let operands = match item.mode {
            LetMode::Replace => return value,
            LetMode::Append => [current, value],
            LetMode::Prepend => [value, current],
        };
        let kind = match self.store.type_data(field.type_id) {
            TypeData::List(_) => Kind::ListConcat,
            TypeData::String => Kind::StrConcat,
            TypeData::Dag => Kind::Con,
            TypeData::Unknown => return ValueId::FAILED,
            _ => {
                let message = format!(
                    "only a list, string or dag can be added to, but `{}` is {}",
                    self.text(field.name),
                    self.a_type(field.type_id)
                );
                return self.error(&codes::TYPE_MISMATCH, item.name_span, message);
            }
        };
        self.here = item.value_span;
        if current == ValueId::UNSET {
            value
        } else {
            self.apply(kind, field.type_id, &operands, Context::RECORD)
        }
    }

    /// `llvm-tblgen` points at the name, which may be on another line.
    fn report_assignment(&mut self, report: Report, item: &Let) {
        let is_apart = self.are_on_different_lines(item.name_span, item.value_span);
        self.report(if is_apart {
            report.note(item.name_span, "in the value of this field")
        } else {
            report
        });
    }

    fn assign_bits(&mut self, field: FieldShape, current: ValueId, item: &Let) -> ValueId {
        let name = |engine: &Self| engine.text(field.name);
        let Some(width) = self.store.bits_width(current) else {
            if current == ValueId::FAILED || field.type_id == TypeId::UNKNOWN {
                return ValueId::FAILED;
            }
            let message = format!(
                "only `bits` can be set in part, but `{}` is {}",
                name(self),
                self.a_type(field.type_id)
            );
            return self.error(&codes::TYPE_MISMATCH, item.name_span, message);
        };
        let part_type = self.bits_type(item.bits.len());
        let Some(part) = self.cast(item.value, part_type) else {
            let message = format!(
                "this range of `{}` has {} bits, but {}",
                name(self),
                item.bits.len(),
                self.what_is(item.value)
            );
            self.report_assignment(
                Report::new(&codes::TYPE_MISMATCH, item.value_span, message),
                item,
            );
            return ValueId::FAILED;
        };
        self.remember_written(part, item.value_span);
        let mut bits: Operands = smallvec::smallvec![ValueId::ABSENT; width];
        for (source, &target) in item.bits.iter().enumerate() {
            let problem = match bits.get(target) {
                None => format!("`{}` has {width} bits, so it has no bit {target}", name(self)),
                Some(&ValueId::ABSENT) => {
                    bits[target] = self.bit_of(part, source);
                    continue;
                }
                Some(_) => format!("bit {target} of `{}` is set twice", name(self)),
            };
            return self.error(&codes::BAD_RANGE, item.name_span, problem);
        }
        for (position, bit) in
            bits.iter_mut().enumerate().filter(|(_, bit)| **bit == ValueId::ABSENT)
        {
            *bit = self.store.bits_element(current, position).unwrap_or(ValueId::UNSET);
        }
        self.bits(&bits)
    }
}
