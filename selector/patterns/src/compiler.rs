//! The state that all stages of compiling a unit share.
//!
//! The stages are in their own modules: [`super::parse`], [`super::inline`], [`super::infer`] and
//! [`super::compile`].

use std::sync::Arc;

use evaluate::{Code, Name, Record, RecordId, World};
use names::locate::Site;

use super::draft::{Draft, DraftId};
use super::fragments::Fragments;
use super::problem::{Problem, quoted};
use super::symbols::{Symbol, Symbols};
use super::types::TypeCache;
use super::unit::{Anchor, Unit};
use super::{NodeKind, codes, limits};

/// The unit has a mistake that makes further work pointless. It has been reported, or it follows
/// from one that is reported elsewhere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Failed;

pub(crate) type Outcome<T = ()> = Result<T, Failed>;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) world: &'a World,
    pub(crate) symbols: &'a Arc<Symbols>,
}

/// What a thread keeps from one unit to the next.
pub(crate) struct Workbench<'a> {
    draft: Draft,
    cache: TypeCache<'a>,
}

impl<'a> Workbench<'a> {
    pub(crate) fn new(context: Context<'a>) -> Self {
        Self { draft: Draft::default(), cache: TypeCache::new(&context.symbols.types) }
    }
}

pub(crate) struct Compiler<'a, 'b> {
    pub(crate) context: Context<'a>,
    pub(crate) fragments: &'b Fragments,
    pub(crate) unit: Unit,
    pub(crate) draft: &'b mut Draft,
    pub(crate) cache: &'b mut TypeCache<'a>,
    pub(crate) problems: Vec<Problem>,
    /// The records that the unit mentions.
    mentions: Vec<RecordId>,
    has_failed: bool,
    reports: usize,
    pub(crate) scopes: u32,
}

impl<'a, 'b> Compiler<'a, 'b> {
    pub(crate) fn new(
        context: Context<'a>,
        fragments: &'b Fragments,
        bench: &'b mut Workbench<'a>,
        unit: Unit,
    ) -> Self {
        bench.draft.clear();
        Self {
            context,
            fragments,
            unit,
            draft: &mut bench.draft,
            cache: &mut bench.cache,
            problems: Vec::new(),
            mentions: Vec::with_capacity(32),
            has_failed: context.world.record(unit.record).is_broken(),
            reports: 0,
            scopes: 0,
        }
    }

    pub(crate) fn record(&self) -> Record<'a> {
        self.context.world.record(self.unit.record)
    }

    /// Reads what `record` means, and notes that the unit mentions it.
    pub(crate) fn symbol(&mut self, record: Record) -> &'a Symbol {
        self.mentions.push(record.id());
        let symbol = self.context.symbols.read(record);
        self.has_failed |= symbol.is_broken;
        symbol
    }

    pub(crate) fn mention(&mut self, record: RecordId) {
        self.mentions.push(record);
    }

    pub(crate) fn take_mentions(&mut self) -> Box<[RecordId]> {
        self.mentions.sort_unstable();
        self.mentions.dedup();
        self.mentions.drain(..).collect()
    }

    pub(crate) fn report(&mut self, problem: Problem) -> Failed {
        self.has_failed |= problem.is_error();
        // The alternatives of a pattern repeat its mistakes.
        let is_repeat =
            |earlier: &Problem| (earlier.code, &earlier.site) == (problem.code, &problem.site);
        if !self.has_reported_enough()
            && !self.problems.iter().any(is_repeat)
            && !self.record().is_broken()
        {
            self.problems.push(problem);
        }
        self.reports += 1;
        Failed
    }

    /// From then on, problems are dropped, so their places and words are not worth finding.
    fn has_reported_enough(&self) -> bool {
        self.reports >= limits::REPORTS
    }

    /// Gives up without a word, because of a mistake that is reported elsewhere.
    pub(crate) fn abandon(&mut self) -> Failed {
        self.has_failed = true;
        Failed
    }

    /// Ends a stage, which goes on after a mistake in order to find all of them.
    pub(crate) fn check(&self) -> Outcome {
        if self.has_failed { Err(Failed) } else { Ok(()) }
    }

    pub(crate) fn too_large(&mut self, what: &str) -> Failed {
        self.report(Problem::new(
            &codes::TOO_LARGE,
            self.unit.first_site(),
            format!("this pattern {what}"),
        ))
    }

    pub(crate) fn site_of(&self, anchor: Anchor) -> Site {
        self.unit.site(
            self.context.world,
            if self.has_reported_enough() { Anchor::default() } else { anchor },
        )
    }

    pub(crate) fn head_of(&self, anchor: Anchor) -> Site {
        self.unit.head(
            self.context.world,
            if self.has_reported_enough() { Anchor::default() } else { anchor },
        )
    }

    pub(crate) fn site(&self, node: DraftId) -> Site {
        self.site_of(self.draft[node].anchor)
    }

    /// The operator of a node, or the leaf.
    pub(crate) fn head(&self, node: DraftId) -> Site {
        self.head_of(self.draft[node].anchor)
    }

    /// A problem at a node. If the node comes from a fragment, a note leads there.
    pub(crate) fn problem(
        &self,
        code: &'static Code,
        node: DraftId,
        message: impl Into<String>,
    ) -> Problem {
        let problem = Problem::new(code, self.head(node), message);
        match self.draft[node].via {
            Some(fragment) => problem
                .note(Site::record(fragment), format!("{} is defined here", self.quoted(fragment))),
            None => problem,
        }
    }

    pub(crate) fn refuse(
        &mut self,
        code: &'static Code,
        node: DraftId,
        message: impl Into<String>,
    ) -> Failed {
        self.report(self.problem(code, node, message))
    }

    pub(crate) fn quoted(&self, record: RecordId) -> String {
        quoted(self.context.world.record(record))
    }

    pub(crate) fn text(&self, name: Name) -> &'a str {
        self.context.world.text(name)
    }

    /// How a message refers to a node: "`$x`", "`add`", "`ld` in `load`".
    pub(crate) fn label(&self, id: DraftId) -> String {
        let node = &self.draft[id];
        match (node.name, node.kind(), node.record(), node.via) {
            (Some(name), ..) => format!("`${}`", self.text(name)),
            (.., Some(fragment)) if self.has_reported_enough() || self.draft.is_outermost(id) => {
                self.quoted(fragment)
            }
            (_, _, Some(record), Some(fragment)) => {
                format!("{} in {}", self.quoted(record), self.quoted(fragment))
            }
            (_, _, Some(record), None) => self.quoted(record),
            (_, Some(NodeKind::Integer(value)), _, Some(fragment)) => {
                format!("`{value}` in {}", self.quoted(fragment))
            }
            (_, Some(NodeKind::Integer(value)), ..) => format!("`{value}`"),
            _ => "this operand".to_owned(),
        }
    }
}
