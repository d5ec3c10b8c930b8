//! Template arguments: their declarations, and the values that a use gives them.

use std::sync::Arc;

use syntax::{Cursor, SyntaxKind, literal};

use super::scope::{Let, LetMode, OpenTemplate};
use crate::codes;
use crate::engine::{Engine, Operands};
use crate::explain::report::{Namespace, Report};
use crate::rewrite::fold::Context;
use crate::rewrite::substitute::Bindings;
use crate::store::*;

/// Whether the arguments of a use are cast to the types of their parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Casting {
    Cast,
    /// As `llvm-tblgen` passes them to the parents of a multiclass.
    AsWritten,
}

impl Engine<'_> {
    /// Opens a class or multiclass, as yet without parameters.
    pub(crate) fn open_template(
        &mut self,
        statement: Cursor<'_>,
        name: Name,
        span: Span,
        is_multiclass: bool,
    ) {
        let template = Template {
            name,
            span,
            parameters: Vec::new(),
            implicit_name: self.qualify(name, is_multiclass, "NAME"),
            mask_bit: Mask::argument_bit(name, is_multiclass),
            is_partial: statement
                .node(SyntaxKind::ParameterList)
                .is_some_and(|list| self.has_syntax_error(list.range())),
        };
        self.scopes.template =
            Some(OpenTemplate { template: Arc::new(template), is_multiclass, is_used: Vec::new() });
    }

    fn qualify(&mut self, owner: Name, is_multiclass: bool, name: &str) -> ValueId {
        let separator: &[u8] = if is_multiclass { b"::" } else { b":" };
        let text = [self.store.names.bytes(owner), separator, name.as_bytes()].concat();
        ValueId::string(self.store.names.intern(&text))
    }

    pub(crate) fn declare_parameters(&mut self, statement: Cursor<'_>) {
        for node in statement.items(SyntaxKind::ParameterList, SyntaxKind::Parameter) {
            let type_id = self.type_of_node(node.type_node());
            let (Some(token), Some(open)) = (node.name(), &self.scopes.template) else { continue };
            let (template, is_multiclass) = (open.template.clone(), open.is_multiclass);
            let (name, span) = (self.name(token.text), self.span(token.range));
            if let Some(first) = template.parameters.iter().find(|parameter| parameter.name == name)
            {
                let message = format!("there is already a template argument `{}`", token.text);
                self.report(
                    Report::new(&codes::DUPLICATE_DEFINITION, span, message)
                        .note(first.span, "the first is here"),
                );
            }
            self.check_not_reserved(name, span);
            let qualified = self.qualify(template.name, is_multiclass, token.text);
            let variable = self.node(
                Kind::Variable,
                type_id,
                &[qualified, ValueId::number(template.mask_bit)],
            );
            let mut default = self.coerce(ValueId::UNSET, type_id).unwrap_or_default();
            // It is not in scope in its own default, where its name may mean a record.
            if node.has(SyntaxKind::Equals) {
                let item = Let {
                    name: qualified.as_string().unwrap_or(name),
                    bits: Vec::new(),
                    value: self.value(node.value(), Some(type_id)),
                    mode: LetMode::Replace,
                    name_span: span,
                    value_span: self.span(node.value().unwrap_or(node).range()),
                };
                default =
                    self.assign(FieldShape { name, type_id, is_lenient: false }, default, &item);
            }
            let is_optional = self.is_complete(default);
            drop(template);
            if let Some(open) = &mut self.scopes.record {
                open.snapshot = None;
            }
            if let Some(open) = &mut self.scopes.template {
                let parameter =
                    Parameter { name, qualified, variable, type_id, default, is_optional, span };
                Arc::make_mut(&mut open.template).parameters.push(parameter);
                open.is_used.push(false);
            }
        }
    }

    /// The pass for a parent also goes over the defaults of the open class. It has no variable
    /// that they could hold, but it simplifies `!and(0, x)` and the like.
    pub(crate) fn simplify_defaults(&mut self) {
        let Some(open) = self.scopes.template.as_ref().filter(|open| !open.is_multiclass) else {
            return;
        };
        let defaults =
            open.template.parameters.iter().map(|parameter| parameter.default).enumerate();
        let unsimplified: Vec<_> = defaults
            .filter(|&(_, default)| self.store.mask(default) & Mask::ANY_PASS != 0)
            .collect();
        for (position, default) in unsimplified {
            let mut pass = self.pass(Bindings::default(), Context::RECORD);
            let (simplified, type_id) =
                (self.substitute(default, &mut pass), self.store.type_of(default));
            let default = self.coerce(simplified, type_id).unwrap_or(simplified);
            let is_optional = self.is_complete(default);
            if let (Some(open), Some(record)) = (&mut self.scopes.template, &mut self.scopes.record)
            {
                let parameter = &mut Arc::make_mut(&mut open.template).parameters[position];
                (parameter.default, parameter.is_optional, record.snapshot) =
                    (default, is_optional, None);
            }
        }
    }

    pub(crate) fn check_not_reserved(&mut self, name: Name, span: Span) {
        if name == Name::NAME {
            self.error(
                &codes::DUPLICATE_DEFINITION,
                span,
                "`NAME` is built in, and cannot be declared".into(),
            );
        }
    }

    /// Whether `llvm-tblgen` takes this as a default. One with a `?` in it does not count, and
    /// neither do some operators.
    fn is_complete(&mut self, value: ValueId) -> bool {
        let mut pending = vec![value];
        while let Some(value) = pending.pop().filter(|_| self.step(1)) {
            use Kind::*;
            match self.store.node(value).map(|node| (node.kind(), node.operands())) {
                Some((Foldl | IsA | Exists | Instances, _)) => return false,
                Some((
                    Bits | List | Cond | Foreach | Filter | Sort | If | MakeDag | Range | Subst
                    | Substr | Find | SetDagArg | SetDagName,
                    operands,
                )) => {
                    pending.extend_from_slice(operands);
                }
                _ if value == ValueId::UNSET => return false,
                _ => {}
            }
        }
        true
    }

    /// Closes the class or multiclass, and warns of the arguments that it never used.
    pub(crate) fn close_template(&mut self, statement: Cursor<'_>) -> Option<Arc<Template>> {
        let OpenTemplate { template, is_used, .. } = self.scopes.template.take()?;
        let is_sound = !self.has_syntax_error(statement.range())
            && self.log.reports.iter().all(|report| report.severity != crate::Severity::Error);
        for (parameter, _) in
            template.parameters.iter().zip(is_used).filter(|(_, is_used)| is_sound && !is_used)
        {
            let message =
                format!("template argument `{}` is never used", self.text(parameter.name));
            self.error(&codes::UNUSED_ARGUMENT, parameter.span, message);
        }
        Some(template)
    }

    /// Evaluates the arguments of an unknown class, for their own mistakes.
    pub(crate) fn skip_arguments(&mut self, node: Cursor<'_>) {
        for argument in node.node(SyntaxKind::ArgumentList).into_iter().flat_map(Cursor::nodes) {
            let value = if argument.kind() == SyntaxKind::NamedArgument {
                argument.value()
            } else {
                Some(argument)
            };
            self.value(value, Some(TypeId::UNKNOWN));
        }
    }

    /// The arguments of a `Parent` or `ClassValue`, as pairs of a value and its position or
    /// qualified name. One that is missing or wrong is [`ValueId::FAILED`].
    pub(crate) fn arguments(
        &mut self,
        node: Cursor<'_>,
        template: &Template,
        casting: Casting,
    ) -> Operands {
        let mut pairs = Operands::new();
        let mut is_given =
            smallvec::SmallVec::<[bool; 32]>::from_elem(false, template.parameters.len());
        let (mut has_named, mut is_sound) = (false, !template.is_partial);
        let written = node.node(SyntaxKind::ArgumentList).into_iter().flat_map(Cursor::nodes);
        for (position, argument) in written.enumerate() {
            let is_named = argument.kind() == SyntaxKind::NamedArgument;
            let value_node = if is_named { argument.value() } else { Some(argument) };
            let slot = if is_named {
                self.named_slot(argument, template)
            } else {
                self.positional_slot(argument, position, has_named, template)
            };
            has_named |= is_named;
            let slot = slot.and_then(|slot| {
                if !std::mem::replace(&mut is_given[slot], true) {
                    return Ok(slot);
                }
                let message = format!(
                    "template argument `{}` is given twice",
                    self.text(template.parameters[slot].name)
                );
                Err(Report::new(&codes::BAD_ARGUMENT, self.span(argument.range()), message).into())
            });
            match slot {
                Ok(slot) => {
                    let parameter = &template.parameters[slot];
                    let value = self.argument(value_node, template, parameter, casting, is_named);
                    pairs.extend([
                        value,
                        if is_named { parameter.qualified } else { ValueId::number(slot) },
                    ]);
                }
                Err(report) => {
                    if std::mem::replace(&mut is_sound, false) {
                        self.report(*report);
                    }
                    self.value(value_node, Some(TypeId::UNKNOWN));
                }
            }
        }
        let missing: Vec<_> = template
            .parameters
            .iter()
            .zip(is_given)
            .filter(|(parameter, is_given)| !is_given && !parameter.is_optional)
            .collect();
        pairs.extend(
            missing.iter().flat_map(|(parameter, _)| [ValueId::FAILED, parameter.qualified]),
        );
        if let [(first, _), ..] = missing[..]
            && is_sound
        {
            let names: Vec<_> = missing
                .iter()
                .map(|(parameter, _)| format!("`{}`", self.text(parameter.name)))
                .collect();
            let plural = if names.len() > 1 { "s" } else { "" };
            let message = format!(
                "`{}` needs a value for the template argument{plural} {}",
                self.text(template.name),
                names.join(", ")
            );
            let report = Report::new(&codes::MISSING_ARGUMENT, self.span(node.range()), message);
            self.report(report.note(first.span, format!("{} is declared here", names[0])));
        }
        pairs
    }

    fn positional_slot(
        &self,
        argument: Cursor<'_>,
        position: usize,
        has_named: bool,
        template: &Template,
    ) -> Result<usize, Box<Report>> {
        let span = self.span(argument.range());
        if has_named {
            let message = "an argument without a name cannot follow a named one".into();
            return Err(Report::new(&codes::BAD_ARGUMENT, span, message).into());
        }
        let count = template.parameters.len();
        if position < count {
            return Ok(position);
        }
        let (name, plural) = (self.text(template.name), if count == 1 { "" } else { "s" });
        let report = Report::new(
            &codes::BAD_ARGUMENT,
            span,
            format!("`{name}` takes {count} template argument{plural}, but is given more"),
        );
        Err(report.note(template.span, format!("`{name}` is defined here")).into())
    }

    fn named_slot(
        &mut self,
        argument: Cursor<'_>,
        template: &Template,
    ) -> Result<usize, Box<Report>> {
        let (text, range) = argument
            .tokens()
            .next()
            .map_or(("", argument.range()), |token| (token.text, token.range));
        let (name, span) = (self.name(&literal::string(text)), self.span(range));
        self.unsupported(span, "a named template argument", 17);
        template.parameters.iter().position(|parameter| parameter.name == name).ok_or_else(|| {
            let message = format!(
                "`{}` has no template argument `{}`",
                self.text(template.name),
                self.text(name)
            );
            let suggestion =
                self.closest(name, template.parameters.iter().map(|parameter| parameter.name));
            Report::new(&codes::BAD_ARGUMENT, span, message).suggest(suggestion).into()
        })
    }

    fn argument(
        &mut self,
        node: Option<Cursor<'_>>,
        template: &Template,
        parameter: &Parameter,
        casting: Casting,
        is_named: bool,
    ) -> ValueId {
        let Some(node) = node else { return ValueId::FAILED };
        let (value, span) =
            (self.value(Some(node), Some(parameter.type_id)), self.span(node.range()));
        if is_named && value == ValueId::UNSET {
            return self.error(
                &codes::BAD_ARGUMENT,
                span,
                "a named template argument cannot be `?`".into(),
            );
        }
        if casting == Casting::AsWritten {
            return value;
        }
        let Some(cast) = self.cast(value, parameter.type_id) else {
            let (name, owner) = (self.text(parameter.name), self.text(template.name));
            let message = format!(
                "template argument `{name}` of `{owner}` needs {}, but {}",
                self.a_type(parameter.type_id),
                self.what_is(value)
            );
            self.report(
                Report::new(&codes::TYPE_MISMATCH, span, message)
                    .note(parameter.span, format!("`{name}` is declared here")),
            );
            return ValueId::FAILED;
        };
        if cast != value {
            self.remember_written(cast, span);
        }
        cast
    }

    /// The class that a `Parent` or `ClassValue` names, with its arguments.
    pub(crate) fn class_use(&mut self, node: Cursor<'_>) -> Option<(Arc<ClassData>, Operands)> {
        let token = node.name()?;
        let name = self.name(token.text);
        let Some(class) = self.find_class(name) else {
            self.unknown_name(Namespace::Class, name, self.span(token.range));
            self.skip_arguments(node);
            return None;
        };
        let arguments = self.arguments(node, &class.template, Casting::Cast);
        Some((class, arguments))
    }

    pub(crate) fn class_value(&mut self, node: Cursor<'_>) -> ValueId {
        let Some((class, arguments)) = self.class_use(node) else { return ValueId::FAILED };
        self.here = self.span(node.name().map_or(node.range(), |name| name.range));
        self.substitutions.folding = ValueId::ABSENT;
        let mut operands = Operands::from_slice(&self.here.to_operands());
        operands.push(ValueId::string(class.template.name));
        operands.extend_from_slice(&arguments);
        self.instance(class.type_id, &operands)
    }
}
