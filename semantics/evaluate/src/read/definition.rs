//! The statements that define records: `class`, `def`, `multiclass` and `defm`.

use std::sync::Arc;

use syntax::{Cursor, SyntaxKind};

use super::arguments::Casting;
use super::expression::Mode;
use super::scope::OpenRecord;
use crate::codes;
use crate::construct::expand::{Expansion, for_each_draft};
use crate::engine::Engine;
use crate::explain::lost::LostName;
use crate::explain::report::{Activity, Namespace, Report};
use crate::reuse::journal::Effect;
use crate::rewrite::fold::Context;
use crate::store::*;

fn parents(statement: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
    statement.items(SyntaxKind::ParentList, SyntaxKind::Parent)
}

impl Engine<'_> {
    pub(crate) fn already_defined(
        &mut self,
        what: &str,
        name: Name,
        span: Span,
        first: Option<Span>,
    ) {
        let mut report = Report::new(
            &codes::DUPLICATE_DEFINITION,
            span,
            format!("there is already {what} `{}`", self.text(name)),
        );
        report.notes.extend(first.map(|first| (first, "the first definition is here".into())));
        self.report(report);
    }

    /// The name of a class or multiclass, unless the statement is misplaced, which is a syntax error.
    fn template_name(&mut self, statement: Cursor<'_>) -> Option<(Name, Span)> {
        let token = statement.name()?;
        if !self.scopes.bodies.is_empty() {
            self.lose(LostName::Word(token.text.into()));
            return None;
        }
        Some((self.name(token.text), self.span(token.range)))
    }

    fn open_record(&mut self, name: ValueId, frame: Frame, ancestors: &[Name]) {
        let header = RecordHeader {
            name,
            layout: LayoutId::EMPTY,
            lineage: LineageId::EMPTY,
            origin: self.origin(frame),
            is_anonymous: false,
            is_broken: false,
            has_lost_let: false,
        };
        let draft = Draft { header, values: Vec::new(), checks: Vec::new() };
        self.scopes.record = Some(OpenRecord {
            draft,
            added: Default::default(),
            snapshot: None,
            ancestors: ancestors.into(),
        });
    }

    /// Works on the draft of the open record. A class that mentions itself meanwhile is as before.
    pub(crate) fn edit_record(&mut self, edit: impl FnOnce(&mut Self, &mut Draft)) {
        if self.scopes.open_class().is_some() {
            self.class_so_far();
        }
        let Some(open) = &mut self.scopes.record else { return };
        let mut draft = Draft { header: open.draft.header, values: Vec::new(), checks: Vec::new() };
        std::mem::swap(&mut open.draft, &mut draft);
        edit(self, &mut draft);
        if let Some(open) = &mut self.scopes.record {
            (open.draft, open.snapshot) = (draft, None);
        }
    }

    /// Parents from left to right, then the enclosing `let`s, then the body.
    fn fill_record(&mut self, statement: Cursor<'_>, name: ValueId) {
        let saved = self.scopes.enter_record();
        let mut replaced = None;
        let is_head_sound = self.guarded(statement.head(), |engine| {
            engine.declare_parameters(statement);
            for parent in parents(statement) {
                let before = engine.open_predicates();
                engine.add_parent(parent, name);
                replaced = engine.replaced_by_parent(before, engine.here).or(replaced);
            }
        });
        let has_lost_parents = statement
            .node(SyntaxKind::ParentList)
            .is_some_and(|list| list.has(SyntaxKind::Colon) && parents(statement).next().is_none());
        if !is_head_sound && (has_lost_parents || statement.node(SyntaxKind::Error).is_some()) {
            self.edit_record(Self::inherit_unknown);
        }
        if !self.scopes.lets.is_empty() {
            self.edit_record(|engine, draft| {
                replaced = engine.apply_lets_and_watch(draft).or(replaced)
            });
        }
        if let Some(body) = statement.node(SyntaxKind::Body) {
            self.body(body);
        }
        self.seal_open_record();
        if let Some(replaced) = replaced {
            self.edit_record(|engine, draft| engine.warn_of_replaced_predicates(draft, replaced));
        }
        self.scopes.restore(saved);
    }

    fn add_parent(&mut self, parent: Cursor<'_>, name: ValueId) {
        let span = self.span(parent.range());
        let used = self.class_use(parent).filter(|(class, _)| {
            let cycle = self.scopes.open_class().filter(|&open| class.derives_from(open));
            if let Some(open) = cycle {
                self.error(
                    &codes::DUPLICATE_PARENT,
                    span,
                    format!("`{}` cannot derive from itself", self.text(open)),
                );
            }
            cycle.is_none()
        });
        self.here = span;
        self.simplify_defaults();
        self.edit_record(|engine, draft| match &used {
            Some((class, arguments)) => engine.inherit(draft, class, arguments, name, span),
            None => engine.inherit_unknown(draft),
        });
        if let (Some(_), Some(open)) = (self.scopes.open_class(), &mut self.scopes.record) {
            open.ancestors = merge_ancestors(
                &open.ancestors,
                used.as_ref().map_or(&[Name::UNKNOWN_CLASS], |(class, _)| &class.ancestors),
            );
            self.log.epoch += 1;
            self.step(self.scopes.record.as_ref().map_or(0, |open| open.ancestors.len()));
        }
    }

    pub(crate) fn class(&mut self, statement: Cursor<'_>) {
        let Some((name, span)) = self.template_name(statement) else { return };
        // A class with nothing in it is a declaration, which a later definition completes.
        let defined = self.find_class(name).filter(|class| {
            !class.body.values.is_empty()
                || class.ancestors.len() > 1
                || !class.template.parameters.is_empty()
        });
        if let Some(first) = &defined {
            self.already_defined("a class", name, span, Some(first.template.span));
        } else if self.find_type_alias(name).is_some() {
            self.already_defined("a type", name, span, None);
        }
        self.open_template(statement, name, span, false);
        self.log.epoch += 1;
        self.open_record(
            ValueId::string(name),
            Frame { kind: OriginKind::Def, span, listed: None, inner: None },
            &[name],
        );
        let own_name = self.scopes.template.as_ref().map(|open| open.template.clone());
        let own_name = own_name.map_or(ValueId::FAILED, |template| self.implicit_name(&template));
        self.fill_record(statement, own_name);
        let class = self.class_so_far();
        self.scopes.record = None;
        self.close_template(statement);
        self.log.epoch += 1;
        if let Some(class) = class.filter(|_| defined.is_none()) {
            self.perform(Effect::Class(class));
        }
    }

    /// The name that a `def` or `defm` gives. In a multiclass it gains `NAME`, unless it has it.
    fn given_name(&mut self, statement: Cursor<'_>) -> Option<ValueId> {
        let node = statement.value()?;
        let name = self.value_in(node, Some(TypeId::STRING), Mode::Name);
        if name == ValueId::UNSET {
            return None;
        }
        let Some(multiclass) = self.scopes.open_multiclass() else {
            return Some(self.require(name, node, "a name", |_, own| own == TypeId::STRING));
        };
        let mut variables = Vec::new();
        self.store.free_variables(name, 1 << multiclass.mask_bit, &mut variables);
        Some(if variables.contains(&multiclass.implicit_name) { name } else { self.prefixed(name) })
    }

    fn prefixed(&mut self, name: ValueId) -> ValueId {
        let Some(multiclass) = self.scopes.open_multiclass() else { return name };
        let prefix = self.implicit_name(&multiclass);
        self.apply(Kind::StrConcat, TypeId::STRING, &[prefix, name], Context::RECORD)
    }

    /// An anonymous statement takes a number when it is read, even if it never makes a record.
    fn new_anonymous_name(&mut self) -> ValueId {
        let label = self.new_label();
        self.anonymous_name(label)
    }

    fn name_span(&self, statement: Cursor<'_>) -> Span {
        self.span(statement.value().map_or(statement.keyword(), Cursor::range))
    }

    pub(crate) fn def(&mut self, statement: Cursor<'_>) {
        let span = self.name_span(statement);
        self.here = span;
        let mut given = None;
        self.guarded(statement.head(), |engine| given = engine.given_name(statement));
        let name = given.unwrap_or_else(|| self.new_anonymous_name());
        let starts_with_identifier =
            statement.value().is_some_and(|name| self.starts_with_identifier(name.range()));
        let listed =
            if starts_with_identifier { span.range } else { self.span(statement.keyword()).range };
        self.open_record(
            name,
            Frame { kind: OriginKind::Def, span, listed: Some(listed), inner: None },
            &[],
        );
        self.edit_record(|_, draft| draft.header.is_anonymous = given.is_none());
        self.fill_record(statement, name);
        if let Some(OpenRecord { mut draft, .. }) = self.scopes.record.take() {
            draft.header.is_broken |= self.has_syntax_error(statement.range());
            self.here = span;
            self.add(Prototype::Record(draft));
        }
    }

    pub(crate) fn multiclass(&mut self, statement: Cursor<'_>) {
        let Some((name, span)) = self.template_name(statement) else { return };
        let defined = self.find_multiclass(name);
        if let Some(first) = &defined {
            self.already_defined("a multiclass", name, span, Some(first.template.span));
        }
        self.open_template(statement, name, span, true);
        self.scopes.bodies.push(Vec::new());
        let saved = self.scopes.enter_multiclass();
        self.guarded(statement.head(), |engine| {
            engine.declare_parameters(statement);
            for parent in parents(statement) {
                let Some(own) = engine.scopes.open_multiclass() else { return };
                let own_name = engine.implicit_name(&own);
                let frame = Frame {
                    kind: OriginKind::Multiclass,
                    span: engine.span(parent.range()),
                    listed: None,
                    inner: None,
                };
                let mut expansion = Expansion::new(Some(Vec::new()), false);
                expansion.frame = Some(frame);
                engine.use_multiclass(parent, own_name, Casting::AsWritten, &mut expansion);
                engine.scopes.bodies[0].extend(expansion.output.into_iter().flatten());
            }
        });
        if let Some(block) = statement.node(SyntaxKind::Block) {
            self.statements(block);
        }
        self.scopes.restore(saved);
        let mut prototypes = self.scopes.bodies.pop().unwrap_or_default();
        prototypes.shrink_to_fit();
        if let Some(template) = self.close_template(statement).filter(|_| defined.is_none()) {
            self.field_memory += self.log.prototype_memory;
            self.perform(Effect::Multiclass(Arc::new(MulticlassData { template, prototypes })));
        }
    }

    /// Expands the multiclass that `parent` names.
    fn use_multiclass(
        &mut self,
        parent: Cursor<'_>,
        name: ValueId,
        casting: Casting,
        expansion: &mut Expansion,
    ) {
        let Some(token) = parent.name() else { return };
        let key = self.name(token.text);
        let Some(multiclass) = self.find_multiclass(key) else {
            self.unknown_name(Namespace::Multiclass, key, self.span(token.range));
            self.skip_arguments(parent);
            expansion.output.iter_mut().for_each(|output| output.push(Prototype::Lost(name)));
            return;
        };
        let arguments = self.arguments(parent, &multiclass.template, casting);
        let bindings = multiclass.template.bind_named(&arguments, name);
        if arguments.contains(&ValueId::FAILED) {
            // The names may have depended on it.
            expansion.output.iter_mut().for_each(|output| output.push(Prototype::Lost(name)));
        }
        self.here = expansion.frame.map_or(self.here, |frame| frame.span);
        self.blaming(Activity::Expansion(self.here), |engine| {
            engine.expand(&multiclass.prototypes, &bindings, expansion)
        });
    }

    /// Multiclasses come first among the parents. The classes after them apply to each record.
    pub(crate) fn defm(&mut self, statement: Cursor<'_>) {
        let span = self.name_span(statement);
        self.here = span;
        let name = self.given_name(statement).unwrap_or_else(|| {
            let anonymous = self.new_anonymous_name();
            self.prefixed(anonymous)
        });
        let mut expansion = Expansion::new(Some(Vec::new()), self.scopes.bodies.is_empty());
        let mut parents = parents(statement).enumerate().peekable();
        while let Some((_, parent)) =
            parents.next_if(|&(position, parent)| position == 0 || !self.names_class(parent))
        {
            let listed = Some(self.span(parent.range()).range);
            expansion.frame = Some(Frame { kind: OriginKind::Defm, span, listed, inner: None });
            self.use_multiclass(parent, name, Casting::Cast, &mut expansion);
        }
        let mut prototypes = expansion.output.unwrap_or_default();
        if self.muted > 0 {
            prototypes.push(Prototype::Lost(name));
        }
        for (_, parent) in parents {
            let (used, span) = (self.class_use(parent), self.span(parent.range()));
            for_each_draft(&mut prototypes, &mut |draft| match &used {
                Some((class, arguments)) => {
                    self.inherit(draft, class, arguments, draft.header.name, span)
                }
                None => self.inherit_unknown(draft),
            });
        }
        self.here = span;
        self.blaming(Activity::Expansion(span), |engine| {
            for mut prototype in prototypes {
                if !engine.scopes.lets.is_empty() {
                    for_each_draft(std::slice::from_mut(&mut prototype), &mut |draft| {
                        if let Some(replaced) = engine.apply_lets_and_watch(draft) {
                            engine.warn_of_replaced_predicates(draft, replaced);
                        }
                    });
                }
                engine.add(prototype);
            }
        });
    }

    fn names_class(&mut self, parent: Cursor<'_>) -> bool {
        let name = parent.name().map(|token| self.name(token.text));
        name.is_some_and(|name| self.find_class(name).is_some())
    }
}
