//! The body of a class or `def`, and the statements that may stand in one.

use rowan::TextRange;
use syntax::{Cursor, SyntaxKind};

use super::scope::{Let, LetMode};
use crate::codes;
use crate::engine::Engine;
use crate::explain::lost::LostName;
use crate::explain::report::Report;
use crate::reuse::journal::Effect;
use crate::rewrite::fold::Context;
use crate::rewrite::substitute::Bindings;
use crate::store::*;

impl Engine<'_> {
    pub(crate) fn body(&mut self, body: Cursor<'_>) {
        for item in body.nodes() {
            self.here = self.span(item.range());
            self.guarded(item.range(), |engine| match item.kind() {
                SyntaxKind::Field => engine.field(item),
                SyntaxKind::FieldLet => engine.field_let(item),
                SyntaxKind::Defvar => engine.defvar(item),
                SyntaxKind::Assert | SyntaxKind::Dump => engine.check(item),
                // One that finds its file is spliced, so this has failed.
                SyntaxKind::Include => {
                    engine.lose(LostName::Anything);
                    engine.mark_broken();
                }
                _ => engine.mark_broken(),
            });
        }
    }

    /// The open record may lack a field.
    fn mark_broken(&mut self) {
        if let Some(open) = &mut self.scopes.record {
            (open.draft.header.is_broken, open.snapshot) = (true, None);
        }
    }

    fn set_slot(&mut self, slot: usize, value: ValueId) {
        if let Some(open) = &mut self.scopes.record {
            (open.draft.values[slot], open.snapshot) = (value, None);
        }
    }

    fn slot_value(&self, slot: usize) -> ValueId {
        self.scopes.record.as_ref().map_or(ValueId::FAILED, |open| open.draft.values[slot])
    }

    fn field(&mut self, item: Cursor<'_>) {
        let type_id = self.type_of_node(item.type_node());
        let Some(token) = item.name().filter(|_| item.node(SyntaxKind::Error).is_none()) else {
            return self.mark_broken();
        };
        let (name, span) = (self.name(token.text), self.span(token.range));
        self.check_not_reserved(name, span);
        if self.scopes.has_in_this_scope(name) {
            self.already_defined("a variable", name, span, None);
        }
        let unset =
            if type_id == TypeId::UNKNOWN { None } else { self.coerce(ValueId::UNSET, type_id) };
        let unset = unset.unwrap_or(ValueId::FAILED);
        if let Some((slot, own)) = self.open_field(name) {
            if own.type_id == type_id && item.has(SyntaxKind::Equals) {
                self.warn_of_redeclared_field(item, token.range, name);
            }
            let value = self.redeclare(own, type_id, unset, span);
            self.set_slot(slot, value);
        } else if let Some(open) = &mut self.scopes.record {
            open.added.insert(
                name,
                FieldShape { name, type_id, is_lenient: item.has(SyntaxKind::FieldKeyword) },
            );
            open.draft.values.push(unset);
            open.snapshot = None;
        }
        if item.has(SyntaxKind::Equals) {
            self.assign_open(item, Some(type_id));
        }
    }

    fn warn_of_redeclared_field(&mut self, item: Cursor<'_>, name_range: TextRange, name: Name) {
        let name = self.text(name).to_owned();
        let span = self.span(TextRange::new(item.range().start(), name_range.end()));
        let message = format!("the record already has the field `{name}`, so this only sets it");
        let report = Report::new(&codes::REDECLARED_FIELD, span, message);
        self.report(report.suggest(Some(format!("let {name}"))));
    }

    fn field_let(&mut self, item: Cursor<'_>) {
        let Some(token) = item.name() else { return };
        let name = self.name(token.text);
        let field = self.open_field(name);
        if field.is_none()
            && let Some(header) = self
                .scopes
                .record
                .as_ref()
                .map(|open| open.draft.header)
                .filter(|header| !header.is_broken)
        {
            let report = self.unknown_field(
                header.name,
                name,
                self.span(token.range),
                self.open_field_names(),
            );
            self.report(report);
            self.scopes.record.iter_mut().for_each(|open| open.draft.header.has_lost_let = true);
        }
        self.assign_open(item, Some(field.map_or(TypeId::UNKNOWN, |(_, field)| field.type_id)));
    }

    fn assign_open(&mut self, node: Cursor<'_>, expected: Option<TypeId>) {
        let Some(item) = self.assignment(node, expected) else { return };
        if let Some((slot, field)) = self.open_field(item.name) {
            let value = self.assign(field, self.slot_value(slot), &item);
            self.set_slot(slot, value);
        }
    }

    /// What a `Field`, `FieldLet` or `LetItem` assigns.
    pub(crate) fn assignment(
        &mut self,
        node: Cursor<'_>,
        mut expected: Option<TypeId>,
    ) -> Option<Let> {
        let (mut name, mut mode, mut range, mut value_node) = (None, LetMode::Replace, None, None);
        for child in node.children() {
            match child {
                rowan::NodeOrToken::Token(token) => match token.kind {
                    SyntaxKind::Ident => name = name.or(Some(token)),
                    SyntaxKind::AppendKeyword => mode = LetMode::Append,
                    SyntaxKind::PrependKeyword => mode = LetMode::Prepend,
                    _ => {}
                },
                rowan::NodeOrToken::Node(child) if child.kind() == SyntaxKind::RangeList => {
                    range = Some(child)
                }
                rowan::NodeOrToken::Node(child) if child.kind().is_value() => {
                    value_node = value_node.or(Some(child))
                }
                rowan::NodeOrToken::Node(_) => {}
            }
        }
        let name_span = self.span(name?.range);
        let mut bits = range.map_or(Some(Vec::new()), |range| self.bit_positions(range));
        if mode != LetMode::Replace {
            self.unsupported(name_span, "`let append` or `let prepend`", 23);
            if range.is_some() {
                self.error(
                    &codes::BAD_RANGE,
                    name_span,
                    "`let append` and `let prepend` take no range of bits".into(),
                );
                bits = None;
            }
        }
        if range.is_some()
            && expected.is_some_and(|expected| self.store.type_width(expected).is_some())
        {
            expected =
                Some(bits.as_ref().map_or(TypeId::UNKNOWN, |bits| self.bits_type(bits.len())));
        }
        let value = self.value(value_node, expected);
        Some(Let {
            name: self.name(name?.text),
            value: if bits.is_some() { value } else { ValueId::FAILED },
            bits: bits.unwrap_or_default(),
            mode,
            name_span,
            value_span: value_node.map_or(name_span, |value| self.span(value.range())),
        })
    }

    pub(crate) fn defvar(&mut self, statement: Cursor<'_>) {
        let value = self.value(statement.value(), None);
        let Some(token) = statement.name() else { return };
        let (name, span) = (self.name(token.text), self.span(token.range));
        if self.scopes.open_class().is_some()
            && value.is_open()
            && self.store.mask(value) & Mask::VARIABLES != 0
        {
            self.unsupported(
                span,
                "a `defvar` that reads a template argument or field of its class",
                17,
            );
        }
        if self.scopes.is_outermost() {
            self.define_global(name, value, span);
        } else if self.scopes.has_in_this_scope(name) {
            self.already_defined("a variable", name, span, None);
        } else if self.open_field(name).is_some() {
            self.already_defined("a field", name, span, None);
        } else {
            self.perform_in_scope(Effect::Local(name, value));
        }
    }

    pub(crate) fn define_global(&mut self, name: Name, value: ValueId, span: Span) {
        match self.find_global(name) {
            Some(_) if self.tables.defs.get(name.index()).is_some() => {
                self.already_defined("a record", name, span, None)
            }
            Some(_) => self.already_defined("a variable", name, span, None),
            None => self.perform(Effect::Variable(Box::new((name, value, span)))),
        }
    }

    /// An `assert` or `dump`.
    pub(crate) fn check(&mut self, statement: Cursor<'_>) {
        let mut values = statement.values();
        let check = if statement.kind() == SyntaxKind::Assert {
            let condition = values.next();
            let span = self.span(condition.unwrap_or(statement).range());
            Check {
                span,
                condition: Some(self.value(condition, None)),
                message: self.value(values.next(), None),
            }
        } else {
            let span = self.span(statement.keyword());
            self.unsupported(span, "`dump`", 18);
            let mut message = self.value(values.next(), None);
            if message.as_def().is_some() {
                message = self.apply_at(statement.range(), Kind::Repr, TypeId::STRING, &[message]);
            }
            if self.scopes.record.is_none() {
                let mut pass =
                    self.pass(Bindings::default(), Context { is_final: true, ..Context::OUTSIDE });
                message = self.substitute(message, &mut pass);
            }
            Check { span, condition: None, message }
        };
        match &mut self.scopes.record {
            _ if self.muted > 0 => {}
            Some(open) => {
                open.draft.checks.push(check);
                open.snapshot = None;
            }
            None => self.add(Prototype::Check(check)),
        }
    }
}
