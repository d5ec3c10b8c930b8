//! Names that evaluation puts together: in casts, by pasting, and in `(sequence ...)`.
//!
//! Values carry no positions, so the record that `!cast<T>("A" # x)` found cannot be looked up.
//! But it ends up in a field of a record that the enclosing statement made. So the answer is
//! those records that such fields mention, that are a `T`, and whose name fits `A*`.

use evaluate::{File, Record, RecordId, TextRange, TextSize, Value};
use names::{Meaning, Type};
use rustc_hash::FxHashSet;
use semantics::{Db, FileInput};
use syntax::ast::{self, Navigate, Node, Token};
use syntax::{BangOperator, ResultType, SyntaxNode};

use super::{Mention, Resolver, Symbol};
use crate::analysis::Snapshot;

/// What is known of a string: pieces of text with unknown text between them.
#[derive(Clone, Debug)]
struct Shape(Vec<String>);

impl Shape {
    fn push_text(&mut self, text: &str) {
        self.0.last_mut().expect("a shape has a piece").push_str(text);
    }

    fn push_unknown(&mut self) {
        self.0.push(String::new());
    }

    fn exact(&self) -> Option<&str> {
        if let [only] = &self.0[..] { Some(only) } else { None }
    }

    fn has_text(&self) -> bool {
        self.0.iter().any(|piece| !piece.is_empty())
    }

    fn fits(&self, name: &str) -> bool {
        let [first, middle @ .., last] = &self.0[..] else { return self.exact() == Some(name) };
        let inner = name.strip_prefix(first.as_str()).and_then(|it| it.strip_suffix(last.as_str()));
        let after =
            |rest: &'_ str, piece: &String| rest.find(piece.as_str()).map(|at| at + piece.len());
        inner.is_some_and(|inner| {
            middle.iter().try_fold(0, |at, piece| Some(at + after(&inner[at..], piece)?)).is_some()
        })
    }
}

/// A cast or `sequence`, with what it could name.
struct Site {
    node: TextRange,
    /// The expression or format that gives the name.
    name: TextRange,
    class: Option<String>,
    shape: Shape,
}

/// The sites of one file.
#[salsa::tracked(returns(deref), no_eq)]
fn sites(db: &dyn Db, input: FileInput) -> Vec<Site> {
    let (snapshot, file) = (Snapshot::new(db), input.file(db));
    let resolver = Resolver::new(&snapshot);
    let text = snapshot.text(file).as_bytes();
    let starts = ["!cast", "!exists", "sequence"].into_iter();
    let sites = starts.flat_map(|word| memchr::memmem::find_iter(text, word)).filter_map(|at| {
        let range = TextRange::empty(TextSize::new(at as u32));
        let value = match resolver.token_at(evaluate::Place { file, range })? {
            Token::Bang(bang) => bang.parent_as()?,
            Token::Name(name) => name.parent_ancestors().nth(2)?.to()?,
            _ => return None,
        };
        resolver.site(file, &value).filter(|site| site.shape.has_text())
    });
    sites.collect()
}

/// What one of a file's [`sites`] was found to name.
#[salsa::tracked(returns(deref))]
fn found(db: &dyn Db, input: FileInput, index: usize) -> Vec<RecordId> {
    let (snapshot, site) = (Snapshot::new(db), sites(db, input).get(index));
    let find = |site| Resolver::new(&snapshot).records_found_at(input.file(db), site);
    site.map(find).unwrap_or_default()
}

impl<'s> Resolver<'s> {
    /// The records that a string, or a word that stands for itself, helps to name.
    pub(super) fn computed_name(&self, file: File, token: &Token) -> Option<Mention> {
        let is_joining = |value: &ast::Value| match value {
            ast::Value::Operation(operation) => {
                operation.operator().is_some_and(|it| it.info().result == ResultType::String)
            }
            value => matches!(value, ast::Value::Paste(_)),
        };
        let mut whole: ast::Value = token.parent_as()?;
        while let Some(outer) = whole.parent_as().filter(is_joining) {
            whole = outer;
        }
        let outer = whole.parent()?;
        let records = match (outer.typed(), outer.to()) {
            (Node::Def(_) | Node::Defm(_), _) => self.records_made_by(file, &outer),
            (Node::DagArgument(argument), _) => self.records_named_by(file, &argument.parent_as()?),
            (_, Some(cast)) if self.site(file, &cast).is_some() => {
                self.records_named_by(file, &cast)
            }
            _ => self.records_passed_as_text(file, &whole),
        };
        let symbols = records.into_iter().map(Symbol::Record).collect();
        Some(Mention { range: token.text_range(), symbols })
    }

    /// The records that a cast or `sequence` names, or may name if nothing kept its result.
    pub(crate) fn records_named_by(&self, file: File, value: &ast::Value) -> Vec<RecordId> {
        let Some(site) = self.site(file, value) else { return Vec::new() };
        let found = self.records_found_at(file, &site);
        match &site.class {
            Some(class) if found.is_empty() && site.shape.has_text() => {
                let named = self.world.derived_in_order(class).filter(|it| !it.is_anonymous());
                named.filter(|record| site.shape.fits(&record.name())).map(Record::id).collect()
            }
            _ => found.to_vec(),
        }
    }

    /// The records that a string names which is cast somewhere else, as a template argument may be.
    fn records_passed_as_text(&self, file: File, value: &ast::Value) -> Vec<RecordId> {
        let shape = self.shape(file, value);
        let is_unknown_name = shape.exact().is_some_and(|name| self.world.def(name).is_none());
        let Some(statement) = value.enclosing_statement() else { return Vec::new() };
        if !shape.has_text() || is_unknown_name {
            return Vec::new();
        }
        // A record that the statement makes or spells out is mentioned for that reason alone.
        let spelled = statement.descendants().filter_map(|it| it.to::<ast::Identifier>());
        let spelled = spelled.filter_map(|it| self.world.def(it.name()?.text()));
        let mut explained: FxHashSet<_> = spelled.map(Record::id).collect();
        explained.extend(self.records_made_by(file, &statement));
        self.mentioned(file, value, |it| !explained.contains(&it.id()) && shape.fits(&it.name()))
    }

    /// The names in the casts and `sequence`s of a file that find one of these records.
    ///
    /// A cast of a bare variable spells no part of a name, and so is no use of one.
    pub(crate) fn computed_uses(&self, file: File, records: &[Record]) -> Vec<TextRange> {
        let (db, input) = (self.snapshot.db(), self.snapshot.db().input(file));
        let names: Vec<_> = records.iter().map(|record| record.name()).collect();
        let wanted: FxHashSet<_> = records.iter().map(|record| record.id()).collect();
        let could_find = |site: &Site| {
            records.iter().zip(&names).any(|(record, name)| {
                site.shape.fits(name) && site.class.as_ref().is_none_or(|class| record.is_a(class))
            })
        };
        let finds = |&(index, site): &(usize, &Site)| {
            could_find(site) && found(db, input, index).iter().any(|id| wanted.contains(id))
        };
        sites(db, input).iter().enumerate().filter(finds).map(|(_, site)| site.name).collect()
    }

    fn site(&self, file: File, value: &ast::Value) -> Option<Site> {
        let (name, class, shape) = match value {
            ast::Value::Dag(dag) if dag.has_operator(&["sequence"]) => {
                let format = dag.arguments().next()?.value()?;
                let pieces = self.shape(file, &format).0;
                let pieces = pieces.iter().flat_map(|piece| piece.split("%u")).map(str::to_owned);
                (format, None, Shape(pieces.collect()))
            }
            ast::Value::Operation(cast)
                if matches!(cast.operator()?, BangOperator::Cast | BangOperator::Exists) =>
            {
                let class = cast.ty()?.to::<ast::NamedType>()?.name()?;
                let name = cast.operands().next()?;
                if matches!(self.type_of(file, &name), Type::Record(_) | Type::Def(_)) {
                    return None;
                }
                let shape = self.shape(file, &name);
                (name, Some(class.text().to_owned()), shape)
            }
            _ => return None,
        };
        Some(Site { node: value.text_range(), name: name.text_range(), class, shape })
    }

    fn records_found_at(&self, file: File, site: &Site) -> Vec<RecordId> {
        if let Some(name) = site.shape.exact() {
            return self.world.def(name).map(Record::id).into_iter().collect();
        }
        let Some(node) =
            self.tree_around(file, site.node.start()).covering_element(site.node).into_node()
        else {
            return Vec::new();
        };
        let Some(class) = &site.class else {
            return node.to().map_or(Vec::new(), |dag| self.sequence(file, &dag, &site.shape));
        };
        let class = self.world.name(class);
        self.mentioned(file, &node, |it| it.is_a(class) && site.shape.fits(&it.name()))
    }

    /// The records of `(sequence format, from, to, stride)`.
    fn sequence(&self, file: File, dag: &ast::Dag, shape: &Shape) -> Vec<RecordId> {
        let mut found = FxHashSet::default();
        let mut records = Vec::new();
        let mut expand = |format: &str, numbers: &[i64]| {
            let (from, to, stride) = match *numbers {
                [from, to] => (from, to, 1),
                [from, to, stride] => (from, to, stride.unsigned_abs().max(1)),
                _ => return,
            };
            // A sequence cannot name more records than there are.
            let steps = (from.abs_diff(to) / stride).min(self.world.record_bound() as u64);
            for step in 0..=steps {
                let offset = i128::from(step * stride) * if from <= to { 1 } else { -1 };
                let name = format.replace("%u", &(i128::from(from) + offset).to_string());
                records
                    .extend(self.world.def(&name).map(Record::id).filter(|&id| found.insert(id)));
            }
        };
        let arguments: Vec<_> = dag.arguments().filter_map(|argument| argument.value()).collect();
        let integer = |value: &ast::Value| value.to::<ast::IntegerLiteral>()?.value();
        let numbers: Option<Vec<_>> = arguments.iter().skip(1).map(integer).collect();
        let format = arguments.first().and_then(|it| it.to::<ast::StringLiteral>());
        if let (Some(format), Some(numbers)) = (format, numbers) {
            expand(&format.value(), &numbers);
            return records;
        }
        self.visit_values(file, dag, |value| {
            let is_sequence = |it: Record| it.name() == "sequence";
            let Some(dag) = value.dag().filter(|dag| dag.operator().def().is_some_and(is_sequence))
            else {
                return;
            };
            let numbers: Vec<_> = dag.arguments().filter_map(|it| it.value.int()).collect();
            let format = dag.argument(0).and_then(|it| it.value.string());
            if let Some(format) = format.filter(|format| shape.fits(format)) {
                expand(format, &numbers);
            }
        });
        records
    }

    /// The wanted named records among the values into which the text of `node` can flow.
    fn mentioned(
        &self,
        file: File,
        node: &SyntaxNode,
        is_wanted: impl Fn(Record<'s>) -> bool,
    ) -> Vec<RecordId> {
        let mut found = Vec::new();
        self.visit_values(file, node, |value| {
            found.extend(
                value.def().filter(|&it| !it.is_anonymous() && is_wanted(it)).map(Record::id),
            );
        });
        found
    }

    /// Visits each distinct record, dag and list in what the text of `node` can flow into.
    fn visit_values(&self, file: File, node: &SyntaxNode, mut visit: impl FnMut(Value<'s>)) {
        let mut seen = FxHashSet::default();
        let mut walk = |roots: &mut dyn Iterator<Item = Value<'s>>| {
            let mut pending: Vec<_> = roots.collect();
            pending.reverse();
            while let Some(value) = pending.pop() {
                let (record, dag, list) = (value.def(), value.dag(), value.list());
                if (record.is_none() && dag.is_none() && list.is_none()) || !seen.insert(value.id())
                {
                    continue;
                }
                visit(value);
                let start = pending.len();
                pending.extend(
                    record.filter(|it| it.is_anonymous()).into_iter().flat_map(Record::values),
                );
                pending.extend(dag.map(|dag| dag.operator()));
                pending.extend(dag.into_iter().flat_map(|dag| dag.arguments()).map(|it| it.value));
                pending.extend(list.into_iter().flat_map(|list| list.iter()));
                pending[start..].reverse();
            }
        };
        let global = node.enclosing_statement().and_then(|it| it.to::<ast::Defvar>()?.name());
        walk(
            &mut global.and_then(|name| Some(self.world.variable(name.text())?.value)).into_iter(),
        );
        for id in self.records_through(file, node) {
            self.snapshot.check_cancelled();
            walk(&mut self.world.record(id).values());
        }
    }

    fn shape(&self, file: File, value: &ast::Value) -> Shape {
        let mut shape = Shape(vec![String::new()]);
        // Variables that double each other would make the shape grow without bound.
        let mut budget = 256;
        self.add_shape(file, value, &mut shape, &mut budget);
        shape
    }

    fn add_shape(&self, file: File, value: &ast::Value, shape: &mut Shape, budget: &mut usize) {
        let Some(left) = budget.checked_sub(1) else { return shape.push_unknown() };
        *budget = left;
        let parts: Vec<_> = match value {
            ast::Value::StringLiteral(string) => return shape.push_text(&string.value()),
            ast::Value::IntegerLiteral(integer) => {
                return shape.push_text(&integer.value().unwrap_or_default().to_string());
            }
            ast::Value::Identifier(identifier) => {
                let name = identifier.to_string();
                match self.local(file, identifier, &name) {
                    None if self.is_literal_text(file, identifier) => {
                        return shape.push_text(&name);
                    }
                    Some(Meaning::Declared(local))
                        if let Some(value) =
                            local.node().to::<ast::Defvar>().and_then(|it| it.value()) =>
                    {
                        return self.add_shape(local.file, &value, shape, budget);
                    }
                    _ => return shape.push_unknown(),
                }
            }
            ast::Value::Paste(paste) => paste.operands().collect(),
            ast::Value::Operation(it) if it.operator() == Some(BangOperator::StrConcat) => {
                it.operands().collect()
            }
            _ => return shape.push_unknown(),
        };
        parts.iter().for_each(|part| self.add_shape(file, part, shape, budget));
    }
}
