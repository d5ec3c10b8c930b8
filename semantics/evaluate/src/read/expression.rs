//! The values and types that text spells.
//!
//! `expected` is the type that the place wants. It types an empty list, and little else: the
//! caller still casts the result.

use std::borrow::Cow;

use rowan::TextRange;
use smallvec::SmallVec;
use syntax::{Cursor, SyntaxKind, literal};

use crate::codes;
use crate::engine::{Engine, Operands};
use crate::explain::report::{Namespace, Report};
use crate::rewrite::fold::Context;
use crate::store::*;

/// How an identifier that is not a local name is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// As a record or global variable.
    Value,
    /// As text: in the name of a record, and to the right of `#`.
    Name,
}

impl Engine<'_> {
    pub(crate) fn context(&self) -> Context {
        Context {
            in_record: self.scopes.record.is_some() || self.scopes.is_in_binder(),
            ..Context::OUTSIDE
        }
    }

    /// Applies an operator that is written at `range`.
    pub(crate) fn apply_at(
        &mut self,
        range: TextRange,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
    ) -> ValueId {
        let span = self.span(range);
        (self.here, self.substitutions.folding) = (span, ValueId::ABSENT);
        let value = self.apply(kind, type_id, operands, self.context());
        self.remember_written(value, span);
        value
    }

    #[inline]
    pub(crate) fn remember_written(&mut self, value: ValueId, span: Span) {
        if !self.store.is_concrete(value) {
            self.log.written.push((value, span));
        }
    }

    pub(crate) fn mismatch(&mut self, range: TextRange, wanted: &str, value: ValueId) -> ValueId {
        let message = format!("expected {wanted}, but {}", self.what_is(value));
        let code =
            if value == ValueId::UNSET { &codes::UNTYPED_VALUE } else { &codes::TYPE_MISMATCH };
        self.error(code, self.span(range), message)
    }

    /// A missing node has had its syntax error.
    #[inline]
    pub(crate) fn value(&mut self, node: Option<Cursor<'_>>, expected: Option<TypeId>) -> ValueId {
        node.map_or(ValueId::FAILED, |node| self.value_in(node, expected, Mode::Value))
    }

    pub(crate) fn value_in(
        &mut self,
        node: Cursor<'_>,
        expected: Option<TypeId>,
        mode: Mode,
    ) -> ValueId {
        let text = || node.tokens().next().map_or("", |token| token.text);
        match node.kind() {
            SyntaxKind::Identifier => self.identifier(text(), node.range(), mode),
            SyntaxKind::IntegerLiteral => {
                literal::integer(text()).map_or(ValueId::FAILED, |number| self.int(number))
            }
            SyntaxKind::BoolLiteral => self.int((text() == "true").into()),
            SyntaxKind::Unset => ValueId::UNSET,
            SyntaxKind::BinaryLiteral => {
                self.here = self.span(node.range());
                literal::binary(text()).map_or(ValueId::FAILED, |(bits, width)| {
                    self.bits_of_number(bits as i64, width as u32)
                })
            }
            SyntaxKind::StringLiteral => {
                let parts = node
                    .tokens()
                    .filter(|token| token.kind == SyntaxKind::String)
                    .map(|token| literal::string(token.text));
                let joined = parts.reduce(|joined, part| Cow::Owned(joined.into_owned() + &part));
                self.string(joined.unwrap_or_default().as_bytes(), false)
            }
            SyntaxKind::CodeLiteral => match literal::code(text()) {
                // The records do not depend on how an editor ends lines.
                code if code.contains('\r') => {
                    self.string(code.replace("\r\n", "\n").replace('\r', "\n").as_bytes(), true)
                }
                code => self.string(code.as_bytes(), true),
            },
            _ => crate::with_stack(|| self.compound(node, expected, mode)),
        }
    }

    fn compound(&mut self, node: Cursor<'_>, expected: Option<TypeId>, mode: Mode) -> ValueId {
        let subject = |engine: &mut Self| {
            node.value().map_or(ValueId::FAILED, |base| engine.value_in(base, expected, mode))
        };
        self.here = self.span(node.range());
        match node.kind() {
            SyntaxKind::Dag => self.dag(node),
            SyntaxKind::List => self.list_literal(node, expected),
            SyntaxKind::Bits => self.bits_literal(node),
            SyntaxKind::Operation => self.operation(node, expected),
            SyntaxKind::ClassValue => self.class_value(node),
            SyntaxKind::Paste => self.paste(node, expected, mode),
            SyntaxKind::FieldAccess => {
                let record = subject(self);
                self.field_access(node, record)
            }
            SyntaxKind::BitSlice => {
                let bits = subject(self);
                self.bit_slice(node, bits)
            }
            SyntaxKind::ListSlice => {
                let list = subject(self);
                self.list_slice(node, list)
            }
            _ => ValueId::FAILED,
        }
    }

    fn identifier(&mut self, text: &str, range: TextRange, mode: Mode) -> ValueId {
        let name = self.name(text);
        if let Some(value) = self.find_local(name) {
            return value;
        }
        if mode == Mode::Name {
            return ValueId::string(name);
        }
        if let Some(value) = self.find_global(name) {
            return value;
        }
        // A `def` may mention itself. The reference waits for its final pass.
        let own = self.scopes.record.as_ref().map(|open| open.draft.header);
        if let Some(own) =
            own.filter(|own| self.scopes.template.is_none() && own.name == ValueId::string(name))
        {
            return self.node(Kind::Cast, self.store.lineage(own.lineage).type_id, &[own.name]);
        }
        if !self.scopes.may_lack_names() {
            self.unknown_name(Namespace::Value, name, self.span(range));
        }
        ValueId::FAILED
    }

    fn dag(&mut self, node: Cursor<'_>) -> ValueId {
        let mut operands = Operands::new();
        for argument in node.nodes().filter(|child| child.kind() == SyntaxKind::DagArgument) {
            let mut pair = [ValueId::UNSET, ValueId::ABSENT];
            for child in argument.children() {
                match child {
                    rowan::NodeOrToken::Node(value) => {
                        if operands.is_empty() && value.kind() == SyntaxKind::List {
                            self.unsupported(
                                self.span(value.range()),
                                "a list as the operator of a dag",
                                20,
                            );
                        }
                        pair[0] = self.value(Some(value), None);
                    }
                    rowan::NodeOrToken::Token(name) if name.kind == SyntaxKind::VarName => {
                        pair[1] = ValueId::string(self.name(name.text.trim_start_matches('$')));
                    }
                    rowan::NodeOrToken::Token(_) => {}
                }
            }
            operands.extend_from_slice(&pair);
        }
        if operands.is_empty() || self.muted > 0 {
            ValueId::FAILED
        } else {
            self.node(Kind::Dag, TypeId::DAG, &operands)
        }
    }

    fn list_literal(&mut self, node: Cursor<'_>, expected: Option<TypeId>) -> ValueId {
        let wanted =
            expected.map(|expected| self.store.element_type(expected).unwrap_or(TypeId::UNKNOWN));
        let elements: Operands =
            node.values().map(|element| self.value(Some(element), wanted)).collect();
        let given = node.type_node().map(|given| self.type_of_node(Some(given)));
        if let Some(expected) = expected.filter(|&expected| {
            expected != TypeId::UNKNOWN && self.store.element_type(expected).is_none()
        }) {
            let message = format!("expected {}, but this is a list", self.a_type(expected));
            return self.error(&codes::TYPE_MISMATCH, self.span(node.range()), message);
        }

        let mut common = TypeId::UNKNOWN;
        let mut is_mismatched = false;
        for (position, &element) in elements.iter().enumerate() {
            let own = self.store.type_of(element);
            if own == common {
                continue;
            }
            let joined = self.common_type(common, own);
            let unmet = match joined {
                Some(joined) => given.or(wanted).filter(|&target| {
                    !self.is_convertible(joined, target) && !self.is_convertible(own, target)
                }),
                None => Some(
                    given
                        .or(wanted)
                        .filter(|&target| !self.is_convertible(own, target))
                        .unwrap_or(common),
                ),
            };
            match unmet {
                Some(target) => {
                    let range = node.values().nth(position).map_or(node.range(), Cursor::range);
                    self.mismatch(range, &self.a_type(target), element);
                    is_mismatched = true;
                }
                None => common = joined.unwrap_or(common),
            }
        }
        if is_mismatched || elements.contains(&ValueId::FAILED) {
            return ValueId::FAILED;
        }
        let Some(element_type) = given.or((common != TypeId::UNKNOWN).then_some(common)).or(wanted)
        else {
            if elements.iter().any(|&element| element != ValueId::UNSET) {
                return ValueId::FAILED;
            }
            let message =
                "nothing gives the type of this list; write it after the list, as in `[]<int>`";
            return self.error(&codes::UNTYPED_VALUE, self.span(node.range()), message.into());
        };
        let list = self.list(element_type, &elements);
        match wanted {
            Some(wanted) if !self.is_convertible(element_type, wanted) => self.mismatch(
                node.range(),
                &format!("a `list<{}>`", self.store.type_text(wanted)),
                list,
            ),
            _ => list,
        }
    }

    fn bits_literal(&mut self, node: Cursor<'_>) -> ValueId {
        let mut bits = Operands::new();
        for part in node.values() {
            let value = self.value(Some(part), None);
            // Before LLVM 22, only a variable or literal may stand for several bits.
            let may_be_wide = !self.is_before(22) || self.store.kind(value) == Some(Kind::Variable);
            let declared_width =
                self.store.type_width(self.store.type_of(value)).map(|width| width as usize);
            let declared_width = declared_width.filter(|&width| {
                may_be_wide
                    && (width != 1
                        || self.is_since(22)
                        || self.store.kind(value) == Some(Kind::Variable))
            });
            match self.store.bits_width(value).or(declared_width) {
                Some(width) if bits.len() <= crate::limits::BITS_WIDTH => {
                    bits.extend((0..width).rev().map(|position| self.bit_of(value, position)));
                }
                Some(_) => {}
                None => {
                    let bit = self
                        .cast(value, TypeId::BIT)
                        .unwrap_or_else(|| self.mismatch(part.range(), "a `bit` or `bits`", value));
                    self.remember_written(bit, self.span(part.range()));
                    bits.push(bit);
                }
            }
        }
        bits.reverse();
        self.here = self.span(node.range());
        self.bits(&bits)
    }

    /// `#` joins lists or strings, from the right. What it joins is decided by its left operand.
    fn paste(&mut self, node: Cursor<'_>, mut expected: Option<TypeId>, mut mode: Mode) -> ValueId {
        let mut parts = SmallVec::<[(ValueId, TextRange); 8]>::new();
        for operand in node.values() {
            let value = self.value_in(operand, expected, mode);
            // After an error, nothing tells whether the rest is text.
            if self.store.element_type(self.store.type_of(value)).is_some() {
                mode = Mode::Value;
            } else {
                (expected, mode) =
                    ((value == ValueId::FAILED).then_some(TypeId::UNKNOWN), Mode::Name);
            }
            parts.push((
                if value == ValueId::UNSET {
                    self.mismatch(operand.range(), "text or a list", value)
                } else {
                    value
                },
                operand.range(),
            ));
        }
        let is_trailing =
            node.tokens().filter(|token| token.kind == SyntaxKind::Hash).count() == parts.len();
        if is_trailing && mode == Mode::Name {
            parts.push((ValueId::string(Name::EMPTY), node.range()));
        }
        let joined = parts.into_iter().rev().reduce(|(right, right_range), (left, left_range)| {
            let (list_type, range) = (self.store.type_of(left), left_range.cover(right_range));
            let joined = if self.store.element_type(list_type).is_none() {
                let operands = [self.as_text(left, left_range), self.as_text(right, right_range)];
                self.apply_at(range, Kind::StrConcat, TypeId::STRING, &operands)
            } else if self.store.type_of(right) == TypeId::UNKNOWN
                || self.store.element_type(self.store.type_of(right)).is_some()
            {
                self.apply_at(range, Kind::ListConcat, list_type, &[left, right])
            } else {
                self.mismatch(right_range, "a list", right)
            };
            (joined, range)
        });
        joined.map_or(ValueId::FAILED, |(value, _)| value)
    }

    fn as_text(&mut self, value: ValueId, range: TextRange) -> ValueId {
        if self.store.type_of(value) == TypeId::STRING {
            value
        } else {
            self.apply_at(range, Kind::Cast, TypeId::STRING, &[value])
        }
    }

    fn field_access(&mut self, node: Cursor<'_>, record: ValueId) -> ValueId {
        let Some(token) = node.name().filter(|_| record != ValueId::FAILED) else {
            return ValueId::FAILED;
        };
        let (name, type_id) = (self.name(token.text), self.store.type_of(record));
        let mut headers = SmallVec::<[RecordHeader; 2]>::new();
        if let Some(id) = record.as_def() {
            headers.extend(self.read_record(id).map(|(header, _)| *header));
        } else {
            let classes = SmallVec::<[Name; 2]>::from_slice(
                self.store.type_classes(type_id).unwrap_or_default(),
            );
            headers.extend(
                classes.into_iter().filter_map(|class| Some(self.find_class(class)?.body.header)),
            );
        }
        let layouts = || headers.iter().map(|header| self.store.layout(header.layout));
        if let Some(field) = layouts().find_map(|layout| Some(layout.fields[layout.slot(name)?])) {
            return self.apply_at(
                node.range(),
                Kind::Field,
                field.type_id,
                &[record, ValueId::string(name)],
            );
        }
        let suggestion =
            self.closest(name, layouts().flat_map(|layout| &layout.fields).map(|field| field.name));
        if record == ValueId::UNSET
            || !(headers.iter().any(|header| header.is_broken) || self.is_uncertain(type_id))
        {
            let message = format!("{}, which has no field `{}`", self.what_is(record), token.text);
            self.report(
                Report::new(&codes::UNKNOWN_FIELD, self.span(token.range), message)
                    .suggest(suggestion),
            );
        }
        ValueId::FAILED
    }

    /// A missing or unknown type is [`TypeId::UNKNOWN`].
    pub(crate) fn type_of_node(&mut self, node: Option<Cursor<'_>>) -> TypeId {
        let Some((node, first)) = node.and_then(|node| Some((node, node.tokens().next()?))) else {
            return TypeId::UNKNOWN;
        };
        match first.kind {
            SyntaxKind::BitKeyword => TypeId::BIT,
            SyntaxKind::IntKeyword => TypeId::INT,
            SyntaxKind::DagKeyword => TypeId::DAG,
            SyntaxKind::StringKeyword | SyntaxKind::CodeKeyword => TypeId::STRING,
            SyntaxKind::ListKeyword => {
                match crate::with_stack(|| self.type_of_node(node.type_node())) {
                    TypeId::UNKNOWN => TypeId::UNKNOWN,
                    element => self.list_type(element),
                }
            }
            SyntaxKind::BitsKeyword => {
                let width =
                    node.token(SyntaxKind::Integer).and_then(|width| literal::integer(width.text));
                self.here = self.span(node.range());
                width.map_or(TypeId::UNKNOWN, |width| {
                    self.bits_type(usize::try_from(width).unwrap_or(usize::MAX))
                })
            }
            _ => {
                let name = self.name(first.text);
                let found =
                    self.find_type_alias(name).or_else(|| Some(self.find_class(name)?.type_id));
                found.unwrap_or_else(|| {
                    self.unknown_name(Namespace::Type, name, self.span(first.range));
                    TypeId::UNKNOWN
                })
            }
        }
    }
}
