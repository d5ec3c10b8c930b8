//! Walks a value and the text that wrote it side by side.
//!
//! Nothing is evaluated. Where the text has a choice, such as `!if`, or joins pieces, such as
//! `!con`, the value tells which literal is meant.

use syntax::ast::{self, Navigate, Node};
use syntax::{BangOperator, TextRange, TextSize};

use super::bindings::{Bindings, DEPTH_LIMIT, Mention};
use super::written::Written;
use super::{Part, Site};
use crate::Meaning;
use evaluate::{Place, Value, World};

/// The place of `site`, or of the nearest enclosing value that is written out.
pub(super) fn search(world: &World, site: &Site) -> Option<Place> {
    let record = world.record(site.record);
    let field = site.field.as_deref()?;
    let bindings = Bindings::new(record);
    if site.part == Part::Declaration {
        let declaration = bindings.field(field, Mention::Declaration)?;
        return Some(Place { file: declaration.file, range: declaration.node.name_range() });
    }
    let search = Search { bindings };
    let mut value = record.get(field)?;
    let mut written = search.bindings.field(field, Mention::Assignment)?.assigned()?;
    for &index in &site.path {
        let index = index as usize;
        let child = match value.dag() {
            Some(dag) => dag.argument(index).map(|argument| argument.value),
            None => value.list().and_then(|list| list.get(index)),
        };
        match child.and_then(|child| Some((child, search.child(&written, value, index)?))) {
            Some(found) => (value, written) = found,
            None => return search.nearest(&written, value),
        }
    }
    search.part(&written, value, site.part).or_else(|| search.nearest(&written, value))
}

struct Search<'w> {
    bindings: Bindings<'w>,
}

impl Search<'_> {
    fn part(&self, written: &Written, value: Value, part: Part) -> Option<Place> {
        match part {
            Part::Name => {
                Some(Place { file: written.file, range: operand_name(written)?.text_range() })
            }
            Part::Operator => Some(elements(&self.literal(written, value)?).next()?.place()),
            Part::Choice => {
                let (written, value) = match value.dag() {
                    Some(dag) => (elements(&self.literal(written, value)?).next()?, dag.operator()),
                    None => (written.clone(), value),
                };
                self.nearest(&written, value)
            }
            Part::Substring { start, end } => {
                self.substring(written, value.string()?, start as usize..end as usize)
            }
            // A leaf belongs to the dag that it stands in, wherever its record was chosen.
            _ if written.node.is::<ast::DagArgument>() && value.dag().is_none() => {
                Some(written.place())
            }
            _ => Some(self.literal(written, value)?.place()),
        }
    }

    /// The place for a value whose parts cannot be told apart. An expression in another file than
    /// the record says less about this record than the record's own name does.
    fn nearest(&self, written: &Written, value: Value) -> Option<Place> {
        let mut trail = vec![written.clone()];
        while let Some(meaning) = trail.last().and_then(|last| self.meaning(last, 0)) {
            trail.push(meaning);
        }
        trail.extend(self.literal(written, value));
        let is_near = |written: &&Written| {
            self.bindings.makers.iter().any(|maker| maker.file == written.file)
        };
        trail.iter().rfind(is_near).map(Written::place)
    }

    fn meaning(&self, written: &Written, depth: u32) -> Option<Written> {
        match &written.node {
            Node::DagArgument(argument) => Some(written.at(&*argument.value()?)),
            _ => self.bindings.meaning(written, depth),
        }
    }

    /// The expressions that `written` may turn out to be and, if `joined`, those that it may
    /// be joined from.
    fn pieces(&self, written: &Written, joined: bool) -> Vec<Written> {
        let mut pieces = Vec::new();
        let mut pending = vec![(written.clone(), 0)];
        while let Some((written, depth)) = pending.pop() {
            let at = |value: ast::Value| written.at(&value);
            let operands: Vec<_> = match &written.node {
                _ if depth == DEPTH_LIMIT || self.bindings.step().is_none() => Vec::new(),
                Node::Paste(paste) if joined => paste.operands().map(at).collect(),
                Node::Operation(operation) => match operation.operator() {
                    Some(
                        BangOperator::Con | BangOperator::ListConcat | BangOperator::StrConcat,
                    ) if joined => operation.operands().map(at).collect(),
                    _ => operation.alternatives().into_iter().flatten().map(at).collect(),
                },
                _ => self.meaning(&written, depth).into_iter().collect(),
            };
            if operands.is_empty() {
                pieces.push(written);
            }
            pending.extend(operands.into_iter().rev().map(|operand| (operand, depth + 1)));
        }
        pieces
    }

    /// The literal that wrote the whole of `value`.
    fn literal(&self, written: &Written, value: Value) -> Option<Written> {
        let mut literals = self.pieces(written, false);
        literals
            .retain(|literal| self.has_shape(literal, value) && !self.is_library_default(literal));
        if literals.len() > 1 {
            literals.sort_by_cached_key(|literal| self.differences(literal, value, 0));
        }
        literals.into_iter().next()
    }

    /// A default in a class of another file is nothing that the record's author wrote.
    fn is_library_default(&self, literal: &Written) -> bool {
        matches!(literal.node.parent_as(), Some(Node::Field(_) | Node::Parameter(_)))
            && literal.node.first_child().is_none()
            && self.bindings.makers.iter().all(|maker| maker.file != literal.file)
    }

    /// Whether `literal` could be `value`, without looking into their parts.
    fn has_shape(&self, literal: &Written, value: Value) -> bool {
        match &literal.node {
            Node::Dag(_) => {
                value.dag().is_some_and(|dag| dag.len() + 1 == elements(literal).count())
            }
            Node::List(_) => {
                value.list().is_some_and(|list| list.len() == elements(literal).count())
            }
            Node::Identifier(it) => {
                value.def().zip(it.name()).is_some_and(|(def, name)| def.name() == name.text())
            }
            Node::ClassValue(it) => {
                value.def().zip(it.name()).is_some_and(|(def, class)| def.is_a(class.text()))
            }
            Node::StringLiteral(_) | Node::CodeLiteral(_) => value.string().is_some(),
            Node::IntegerLiteral(_) | Node::BinaryLiteral(_) | Node::BoolLiteral(_) => {
                value.int().is_some()
            }
            _ => false,
        }
    }

    /// How many parts of `literal` are certainly not those of `value`.
    fn differences(&self, literal: &Written, value: Value, depth: u32) -> usize {
        let inner = |written: &Written, value| {
            let differences = |piece| self.differences(piece, value, depth + 1);
            self.pieces(written, false).iter().map(differences).min().unwrap_or(0)
        };
        match (&literal.node, value.dag(), value.list()) {
            _ if depth == DEPTH_LIMIT => 0,
            (Node::Dag(_) | Node::List(_), ..) if !self.has_shape(literal, value) => 2,
            (Node::Dag(_), Some(dag), _) => (elements(literal))
                .zip(std::iter::once(dag.head()).chain(dag.arguments()))
                .map(|(it, argument)| {
                    usize::from(!has_name(&it, argument.name())) + inner(&it, argument.value)
                })
                .sum(),
            (Node::List(_), _, Some(list)) => {
                elements(literal).zip(list.iter()).map(|(it, element)| inner(&it, element)).sum()
            }
            (Node::Identifier(it), ..) => {
                match self.bindings.resolver.value_named(literal.file, it) {
                    Some(Meaning::Record(id)) => {
                        usize::from(value.def().is_none_or(|def| def.id() != id))
                    }
                    _ => 0,
                }
            }
            (Node::StringLiteral(it), ..) => usize::from(value.string() != Some(&it.value())),
            _ => 0,
        }
    }

    /// The list element or `DagArgument` that wrote a child of `value`.
    fn child(&self, written: &Written, value: Value, index: usize) -> Option<Written> {
        let operators = usize::from(value.dag().is_some());
        if let Some(literal) = self.literal(written, value) {
            return elements(&literal).nth(index + operators);
        }
        // The value is joined from pieces, some perhaps left out, so the child is found by likeness.
        let children: Vec<_> = match value.dag() {
            Some(dag) => {
                dag.arguments().map(|argument| (argument.name(), argument.value)).collect()
            }
            None => value.list()?.iter().map(|element| (None, element)).collect(),
        };
        let (name, child) = children[index];
        let is_like = |candidate: &Written| {
            let is_child = |literal| self.differences(&literal, child, 0) == 0;
            has_name(candidate, name)
                && (name.is_some() || self.literal(candidate, child).is_some_and(is_child))
        };
        let pieces = self.pieces(written, true);
        let literals =
            pieces.iter().filter(|piece| matches!(piece.node, Node::Dag(_) | Node::List(_)));
        let candidates =
            literals.flat_map(|literal| elements(literal).skip(operators)).filter(is_like);
        let is_twin = |other: &&(_, _)| other.0 == name && (name.is_some() || other.1 == child);
        candidates.take(children[..=index].iter().filter(is_twin).count()).last()
    }

    /// The place of `whole[range]`, which is found as text because escapes shift the offsets.
    fn substring(
        &self,
        written: &Written,
        whole: &str,
        range: std::ops::Range<usize>,
    ) -> Option<Place> {
        let wanted = whole.get(range.clone()).filter(|wanted| !wanted.is_empty())?;
        let mut matches = Vec::new();
        for piece in self.pieces(written, true) {
            for token in piece.node.tokens() {
                if token.string_value().is_some_and(|text| whole.contains(&*text)) {
                    matches.extend(token.text().match_indices(wanted).map(|(offset, _)| {
                        let start = token.text_range().start() + TextSize::new(offset as u32);
                        Place {
                            file: piece.file,
                            range: TextRange::at(start, TextSize::of(wanted)),
                        }
                    }));
                }
            }
        }
        matches.into_iter().take(whole[..range.end].matches(wanted).count()).next_back()
    }
}

/// The elements of a list literal, or the operator and arguments of a dag literal.
fn elements(literal: &Written) -> impl Iterator<Item = Written> + use<> {
    let literal = literal.clone();
    let children = literal.node.children();
    let elements = children.filter(|it| it.is::<ast::Value>() || it.is::<ast::DagArgument>());
    elements.map(move |element| literal.at(&element))
}

fn operand_name(argument: &Written) -> Option<ast::OperandName> {
    argument.node.to::<ast::DagArgument>()?.name()
}

fn has_name(argument: &Written, name: Option<&str>) -> bool {
    operand_name(argument).as_ref().map(ast::OperandName::bare) == name
}
