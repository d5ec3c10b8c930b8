//! Links statements to the records that they made.

use evaluate::{File, OriginKind, Place, Record, RecordId, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::Db;
use syntax::SyntaxNode;
use syntax::ast::{Navigate, Node, Statement};

use super::Resolver;

/// The records whose origin passes through the `def`, `defm` or parent multiclass named at a place.
#[salsa::tracked(returns(ref), no_eq)]
fn origins(db: &dyn Db) -> FxHashMap<(File, TextSize), Vec<RecordId>> {
    let mut origins = FxHashMap::<_, Vec<_>>::default();
    let mut chain = Vec::new();
    for record in db.world().defs() {
        chain.clear();
        chain.extend(record.origin().filter(|origin| origin.kind != OriginKind::Foreach));
        if chain.last().is_some_and(|last| last.kind == OriginKind::Instance) {
            continue;
        }
        for origin in &chain {
            let made = origins.entry((origin.place.file, origin.place.range.start())).or_default();
            if made.last() != Some(&record.id()) {
                made.push(record.id());
            }
        }
    }
    origins
}

impl Resolver<'_> {
    /// Passes on the records of each `def`, `defm` and parent multiclass in a statement.
    fn visit_made(&self, file: File, statement: &SyntaxNode, visit: &mut dyn FnMut(&[RecordId])) {
        let origins = origins(self.snapshot.db());
        let mut pending = vec![statement.typed()];
        while let Some(node) = pending.pop() {
            match &node {
                Node::Def(_) | Node::Defm(_) | Node::Parent(_) => {
                    let name = Place { file, range: node.name_range() };
                    let key = self.snapshot.to_evaluated(name).map(|it| (file, it.range.start()));
                    visit(key.and_then(|key| origins.get(&key)).map_or(&[], Vec::as_slice));
                }
                _ => {
                    let multiclass =
                        node.to::<Statement>().filter(|it| matches!(it, Statement::Multiclass(_)));
                    pending
                        .extend(multiclass.iter().flat_map(Statement::parents).map(Node::Parent));
                    pending.extend(node.inner_statements().map(|inner| inner.typed()));
                }
            }
        }
    }

    /// The records that the `def`s and `defm`s of a statement made, in the order of definition.
    pub(crate) fn records_made_by(&self, file: File, statement: &SyntaxNode) -> Vec<RecordId> {
        let mut records = Vec::new();
        self.visit_made(file, statement, &mut |made| records.extend_from_slice(made));
        records.sort_by_cached_key(|&id| self.world.record(id).order());
        records.dedup();
        records
    }

    pub(crate) fn first_made_by(&self, file: File, statement: &SyntaxNode) -> Option<RecordId> {
        let mut first = None;
        self.visit_made(file, statement, &mut |made| first = first.or(made.first().copied()));
        first
    }

    pub(crate) fn count_made_by(&self, file: File, statement: &SyntaxNode) -> usize {
        let mut count = 0;
        self.visit_made(file, statement, &mut |made| count += made.len());
        count
    }

    /// The records into which the text of `node` can flow.
    pub(crate) fn records_through(&self, file: File, node: &SyntaxNode) -> Vec<RecordId> {
        let Some(statement) = node.enclosing_statement() else { return Vec::new() };
        match &statement {
            Statement::Class(class) => {
                let Some(name) = class.name() else { return Vec::new() };
                self.world.derived_in_order(name.text()).map(Record::id).collect()
            }
            Statement::Defvar(_) | Statement::Assert(_) | Statement::Dump(_) => {
                let outer = statement.parent().and_then(|it| it.enclosing_statement());
                outer.map_or(Vec::new(), |outer| self.records_made_by(file, &outer))
            }
            _ => self.records_made_by(file, &statement),
        }
    }

    /// The names of the `defm`s and `def`s that made some records: first the outermost of each
    /// record, then the next, and so on.
    pub(crate) fn chains(&self, records: &[RecordId]) -> Vec<Place> {
        let mut links = Vec::new();
        let mut seen = FxHashSet::default();
        for &id in records {
            let is_naming = |kind| !matches!(kind, OriginKind::Foreach | OriginKind::Multiclass);
            let chain = self.world.record(id).origin().filter(|origin| is_naming(origin.kind));
            let places = chain.map(|origin| origin.place).enumerate();
            links.extend(places.filter(|&(_, place)| seen.insert(place)));
        }
        links.sort_by_key(|&(level, _)| level);
        links.into_iter().filter_map(|(_, place)| self.snapshot.to_current(place)).collect()
    }
}
