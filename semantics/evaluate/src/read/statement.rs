//! Statements, and those that govern others: `let`, `defset`, `foreach` and `if`.

use std::sync::Arc;

use syntax::{Cursor, SyntaxKind};

use crate::codes;
use crate::construct::expand::for_each_draft;
use crate::engine::Engine;
use crate::explain::lost::LostName;
use crate::reuse::journal::Effect;
use crate::rewrite::fold::Context;
use crate::store::*;

impl Engine<'_> {
    /// The statements of a file or block.
    pub(crate) fn statements(&mut self, block: Cursor<'_>) {
        for statement in block.nodes() {
            if self.is_stopped() {
                break;
            }
            crate::with_stack(|| self.statement(statement));
        }
    }

    pub(crate) fn governed(&mut self, node: Cursor<'_>) {
        if node.kind() == SyntaxKind::Block {
            self.statements(node)
        } else {
            crate::with_stack(|| self.statement(node))
        }
    }

    fn statement(&mut self, statement: Cursor<'_>) {
        // Each statement inside a top-level `let` or `defset` is a unit of its own.
        match statement.kind() {
            SyntaxKind::Include => self.include(statement),
            SyntaxKind::Let => self.let_statement(statement),
            SyntaxKind::Defset => self.defset(statement),
            _ => self.in_unit(statement.range(), |engine| engine.plain_statement(statement)),
        }
    }

    fn plain_statement(&mut self, statement: Cursor<'_>) {
        statement.prefetch();
        let mut guarded = |evaluate: fn(&mut Self, Cursor<'_>)| {
            _ = self.guarded(statement.range(), |engine| evaluate(engine, statement))
        };
        match statement.kind() {
            SyntaxKind::Defm => guarded(Self::defm),
            SyntaxKind::Defvar => guarded(Self::defvar),
            SyntaxKind::Deftype => guarded(Self::deftype),
            SyntaxKind::Assert | SyntaxKind::Dump => guarded(Self::check),
            SyntaxKind::Def => self.def(statement),
            SyntaxKind::Class => self.class(statement),
            SyntaxKind::Multiclass => self.multiclass(statement),
            SyntaxKind::Foreach => self.foreach(statement),
            SyntaxKind::If => self.if_statement(statement),
            _ => self.stray_text(statement),
        }
    }

    /// Text that did not parse may have been meant to define its first few words.
    fn stray_text(&mut self, node: Cursor<'_>) {
        // The words may lie beyond the unit.
        self.log.is_volatile = true;
        let words = self.first_words(node.range());
        for word in &words {
            self.lose(LostName::Word(word.clone()));
        }
        if let [_, name] = &words[..] {
            let name = ValueId::string(self.name(name));
            self.lose_records(name);
        }
    }

    fn deftype(&mut self, statement: Cursor<'_>) {
        let type_id = self.type_of_node(statement.type_node());
        let Some(token) = statement.name() else { return };
        let (name, span) = (self.name(token.text), self.span(token.range));
        self.unsupported(self.span(statement.keyword()), "`deftype`", 19);
        if self.find_type_alias(name).is_some() || self.find_class(name).is_some() {
            return self.already_defined("a type", name, span, None);
        }
        if self.store.type_classes(type_id).is_some() {
            let range = statement.type_node().unwrap_or(statement).range();
            self.error(
                &codes::TYPE_MISMATCH,
                self.span(range),
                "`deftype` cannot name a class".into(),
            );
        }
        self.perform(Effect::TypeAlias(Box::new((name, type_id, span))));
    }

    fn let_statement(&mut self, statement: Cursor<'_>) {
        let saved = self.scopes.save();
        self.in_unit(statement.head(), |engine| {
            engine.guarded(statement.head(), |engine| {
                for node in statement.nodes().filter(|node| node.kind() == SyntaxKind::LetItem) {
                    engine.let_item(node);
                }
            });
        });
        let Some(inner) = statement.governed().next() else { return self.scopes.restore(saved) };
        if inner.kind() == SyntaxKind::Block {
            self.scopes.enter();
            self.scopes.surround("block");
            self.statements(inner);
            self.scopes.restore(saved);
        } else {
            self.governed(inner);
            self.scopes.leave_lets(saved);
        }
    }

    fn let_item(&mut self, node: Cursor<'_>) {
        if let Some(range) = node.node(SyntaxKind::RangeList) {
            let span = self.span(range.range());
            if range.has(SyntaxKind::LeftBrace) {
                self.unsupported(span, "a range in braces in an enclosing `let`", 23);
            } else {
                self.removed(span, "a range in angle brackets", 23, "it in braces");
            }
        }
        // What has no `=` yet may be half a name, and would be an unknown field of every record.
        if let Some(item) = self.assignment(node, None).filter(|_| node.has(SyntaxKind::Equals)) {
            self.perform_in_scope(Effect::Let(Arc::new(item)));
        }
    }

    fn defset(&mut self, statement: Cursor<'_>) {
        let saved = self.scopes.save();
        let open_count = self.defsets.len();
        self.in_unit(statement.head(), |engine| {
            engine.guarded(statement.head(), |engine| {
                let list_type = engine.type_of_node(statement.type_node());
                let element_type = engine.store.element_type(list_type).unwrap_or(TypeId::UNKNOWN);
                if list_type != TypeId::UNKNOWN && element_type == TypeId::UNKNOWN {
                    let span = engine.span(statement.type_node().unwrap_or(statement).range());
                    engine.error(
                        &codes::TYPE_MISMATCH,
                        span,
                        "the type of a `defset` must be a list".into(),
                    );
                }
                let span =
                    engine.span(statement.name().map_or(statement.keyword(), |name| name.range));
                engine.perform_in_scope(Effect::OpenDefset(Box::new((element_type, span))));
            });
        });
        if let Some(block) = statement.governed().next() {
            self.governed(block);
        }
        self.scopes.leave_lets(saved);
        let (Some(defset), Some(name)) =
            (self.defsets.drain(open_count..).next(), statement.name())
        else {
            return;
        };
        self.in_unit(name.range, |engine| {
            // Its value comes from the statements inside it, which no read describes.
            engine.log.is_volatile = true;
            let is_typed = defset.element_type != TypeId::UNKNOWN;
            let list = if is_typed {
                engine.list(defset.element_type, &defset.elements)
            } else {
                ValueId::FAILED
            };
            let name = engine.name(name.text);
            engine.define_global(name, list, defset.span);
        });
    }

    /// The statements of a loop or branch, with the loop's variable if it has one.
    fn loop_body(
        &mut self,
        node: Option<Cursor<'_>>,
        variable: Option<(Name, ValueId)>,
    ) -> Vec<Prototype> {
        let saved = self.scopes.enter();
        if let Some((name, value)) = variable {
            self.scopes.bind(name, value);
        }
        // A `defvar` may hide the loop's variable.
        self.scopes.enter();
        self.scopes.bodies.push(Vec::new());
        if let Some(node) = node {
            self.governed(node);
        }
        self.scopes.restore(saved);
        self.scopes.bodies.pop().unwrap_or_default()
    }

    fn foreach(&mut self, statement: Cursor<'_>) {
        let mut list = ValueId::FAILED;
        if !self.guarded(statement.head(), |engine| list = engine.foreach_list(statement)) {
            list = ValueId::FAILED;
        }
        let item_type =
            self.store.element_type(self.store.type_of(list)).unwrap_or(TypeId::UNKNOWN);
        let name = statement.name().map(|token| self.name(token.text));
        let variable = name.map(|name| (name, self.variable(name, item_type)));
        let mut body = self.loop_body(statement.governed().next(), variable);

        let span = self.span(statement.name().map_or(statement.keyword(), |token| token.range));
        for_each_draft(&mut body, &mut |draft| {
            draft.header.origin = self.origin(Frame {
                kind: OriginKind::Foreach,
                span,
                listed: None,
                inner: Some(draft.header.origin),
            });
        });
        self.here = span;
        self.add(Prototype::Loop(Box::new(Loop { span, variable: name, list, body })));
    }

    fn foreach_list(&mut self, statement: Cursor<'_>) -> ValueId {
        if let Some(range) =
            statement.node(SyntaxKind::RangeList).or_else(|| statement.node(SyntaxKind::Range))
        {
            let Some(numbers) = self.constant_range(range) else { return ValueId::FAILED };
            let numbers: Vec<_> =
                numbers.into_iter().map(|number| self.int(number as i64)).collect();
            return self.list(TypeId::INT, &numbers);
        }
        let Some(node) = statement.value() else { return ValueId::FAILED };
        let value = self.value(Some(node), None);
        match self.store.int(value) {
            Some(0..) => self.list(TypeId::INT, &[value]),
            _ => self.require(value, node, "a list or a range", |engine, own| {
                engine.store.element_type(own).is_some()
            }),
        }
    }

    /// Each branch is a loop over one element or none.
    fn if_statement(&mut self, statement: Cursor<'_>) {
        let mut condition = ValueId::FAILED;
        if !self
            .guarded(statement.head(), |engine| condition = engine.value(statement.value(), None))
        {
            condition = ValueId::FAILED;
        }
        let span = self.span(statement.keyword());
        let (once, never) = (self.list(TypeId::BIT, &[ValueId::TRUE]), self.list(TypeId::BIT, &[]));
        for (branch, lists) in statement.governed().zip([[once, never], [never, once]]) {
            let list = self.apply(
                Kind::If,
                self.store.type_of(once),
                &[condition, lists[0], lists[1]],
                Context::OUTSIDE,
            );
            let body = self.loop_body(Some(branch), None);
            self.here = span;
            self.add(Prototype::Loop(Box::new(Loop { span, variable: None, list, body })));
        }
    }
}
