//! Walks a value and the text that wrote it side by side.
//!
//! Nothing is evaluated. Where the text has a choice, such as `!if`, or joins pieces, such as
//! `!con`, the value tells which literal is meant.

use syntax::{SyntaxKind, TextRange, TextSize};

use super::bindings::{Bindings, DEPTH_LIMIT, Mention};
use super::written::Written;
use super::{Part, Site};
use evaluate::{Place, Value, World};

/// The place of `site`, or of the nearest enclosing value that is written out.
pub(super) fn search(world: &World, site: &Site) -> Option<Place> {
    let record = world.record(site.record);
    let field = site.field.as_deref()?;
    let bindings = Bindings::new(record);
    if site.part == Part::Declaration {
        return bindings.field(field, Mention::Declaration)?.token_place(SyntaxKind::Ident);
    }
    let search = Search { bindings };
    let mut value = record.get(field)?;
    let mut written = search.bindings.field(field, Mention::Assignment)?.values().last()?;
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
            Part::Name => written.token_place(SyntaxKind::VarName),
            Part::Operator => Some(self.literal(written, value)?.children().next()?.place()),
            Part::Choice => {
                let (written, value) = match value.dag() {
                    Some(dag) => (self.literal(written, value)?.children().next()?, dag.operator()),
                    None => (written.clone(), value),
                };
                self.nearest(&written, value)
            }
            Part::Substring { start, end } => {
                self.substring(written, value.string()?, start as usize..end as usize)
            }
            // A leaf belongs to the dag that it stands in, wherever its record was chosen.
            _ if written.kind() == SyntaxKind::DagArgument && value.dag().is_none() => {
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
        match written.kind() {
            SyntaxKind::DagArgument => written.values().next(),
            _ => self.bindings.meaning(written, depth),
        }
    }

    /// The expressions that `written` may turn out to be and, if `joined`, those that it may
    /// be joined from.
    fn pieces(&self, written: &Written, joined: bool) -> Vec<Written> {
        let mut pieces = Vec::new();
        let mut pending = vec![(written.clone(), 0)];
        while let Some((written, depth)) = pending.pop() {
            let operands: Vec<_> = match (written.kind(), written.operator().as_deref()) {
                _ if depth == DEPTH_LIMIT || self.bindings.step().is_none() => Vec::new(),
                (_, Some("!if")) => written.values().skip(1).collect(),
                (_, Some("!cond" | "!switch")) => {
                    written.children().filter_map(|arm| arm.values().last()).collect()
                }
                (_, Some("!con" | "!listconcat" | "!strconcat")) | (SyntaxKind::Paste, _)
                    if joined =>
                {
                    written.values().collect()
                }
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
        let holder = literal.node.parent().map(|holder| holder.kind());
        matches!(holder, Some(SyntaxKind::Field | SyntaxKind::Parameter))
            && literal.node.first_child().is_none()
            && self.bindings.makers.iter().all(|maker| maker.file != literal.file)
    }

    /// Whether `literal` could be `value`, without looking into their parts.
    fn has_shape(&self, literal: &Written, value: Value) -> bool {
        match literal.kind() {
            SyntaxKind::Dag => {
                value.dag().is_some_and(|dag| dag.len() + 1 == elements(literal).count())
            }
            SyntaxKind::List => {
                value.list().is_some_and(|list| list.len() == elements(literal).count())
            }
            SyntaxKind::Identifier => value.def().is_some_and(|def| literal.is_named(&def.name())),
            SyntaxKind::ClassValue => {
                value.def().is_some_and(|def| literal.name().is_some_and(|class| def.is_a(&class)))
            }
            SyntaxKind::StringLiteral | SyntaxKind::CodeLiteral => value.string().is_some(),
            SyntaxKind::IntegerLiteral | SyntaxKind::BinaryLiteral | SyntaxKind::BoolLiteral => {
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
        match (literal.kind(), value.dag(), value.list()) {
            _ if depth == DEPTH_LIMIT => 0,
            (SyntaxKind::Dag | SyntaxKind::List, ..) if !self.has_shape(literal, value) => 2,
            (SyntaxKind::Dag, Some(dag), _) => (elements(literal))
                .zip(std::iter::once(dag.head()).chain(dag.arguments()))
                .map(|(it, argument)| {
                    usize::from(!has_name(&it, argument.name())) + inner(&it, argument.value)
                })
                .sum(),
            (SyntaxKind::List, _, Some(list)) => {
                elements(literal).zip(list.iter()).map(|(it, element)| inner(&it, element)).sum()
            }
            (SyntaxKind::Identifier, ..) => {
                let def = literal.name().and_then(|name| self.bindings.world.def(&name));
                usize::from(def.is_some_and(|def| value.def() != Some(def)))
            }
            (SyntaxKind::StringLiteral, ..) => {
                let text = literal.token(SyntaxKind::String);
                usize::from(text.is_none_or(|text| {
                    value.string() != Some(&syntax::literal::string(text.text()))
                }))
            }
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
        let literals = pieces
            .iter()
            .filter(|piece| matches!(piece.kind(), SyntaxKind::Dag | SyntaxKind::List));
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
            for token in piece.tokens() {
                let text = match token.kind() {
                    SyntaxKind::String => syntax::literal::string(token.text()),
                    SyntaxKind::Code => syntax::literal::code(token.text()).into(),
                    _ => continue,
                };
                if whole.contains(&*text) {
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
    literal
        .children()
        .filter(|child| child.kind().is_value() || child.kind() == SyntaxKind::DagArgument)
}

fn has_name(argument: &Written, name: Option<&str>) -> bool {
    argument.token(SyntaxKind::VarName).as_ref().and_then(|token| token.text().strip_prefix('$'))
        == name
}
