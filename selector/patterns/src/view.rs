//! Patterns and their nodes, as the rest of the program reads them.

use std::fmt;

use evaluate::{Name, RecordId, World};
use machine::{ModeId, ValueTypeId};
use names::locate::Site;

use super::compiled::{Compiled, Form, StoredNode};
use super::kind::Mark;
use super::symbols::{Operator, Symbols};
use super::types::{TypeSet, modes_in};
use super::unit::Anchor;
use super::{NodeKind, NodePredicate, Properties};

/// A pattern by its rank: a lower one is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PatternId(pub(crate) u32);

impl PatternId {
    /// Its rank, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The hardware modes in which a pattern is tried.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModeCondition {
    /// Its types are the same in all.
    Any,
    /// Only in this one.
    In(ModeId),
    /// When none of these modes holds.
    Default {
        /// The modes that have a pattern of their own.
        except: Vec<ModeId>,
    },
}

/// One source tree with one type for each node, and the result that replaces it.
#[derive(Clone, Copy)]
pub struct Pattern<'s> {
    pub(crate) id: PatternId,
    pub(crate) compiled: &'s Compiled,
    pub(crate) form: &'s Form,
    pub(crate) mode: ModeId,
}

impl<'s> Pattern<'s> {
    pub(crate) fn new(id: PatternId, compiled: &'s Compiled, form: u32, mode: ModeId) -> Self {
        Self { id, compiled, form: &compiled.forms[form as usize], mode }
    }

    /// Its rank.
    pub fn id(self) -> PatternId {
        self.id
    }

    /// The `Pat`, or the instruction whose own pattern this is.
    pub fn record(self) -> RecordId {
        self.compiled.unit.record
    }

    /// Where its source is written.
    pub fn site(self) -> Site {
        self.compiled.unit.first_site()
    }

    /// The tree that it matches.
    pub fn source(self) -> Node<'s> {
        Node::root(self.compiled, self.form.start, self.mode)
    }

    /// The tree that it emits.
    pub fn result(self) -> Node<'s> {
        Node::root(self.compiled, 0, self.mode)
    }

    /// The `Predicate` records, as listed.
    pub fn predicates(self) -> &'s [RecordId] {
        &self.compiled.predicates
    }

    /// In which hardware modes it is tried.
    pub fn mode(self) -> ModeCondition {
        match (self.form.is_split(), self.mode) {
            (false, _) => ModeCondition::Any,
            (true, ModeId::DEFAULT) => {
                ModeCondition::Default { except: modes_in(self.form.modes & !1).collect() }
            }
            (true, mode) => ModeCondition::In(mode),
        }
    }

    /// The modes that its types mention, and in which they contradict each other.
    pub fn lost_modes(self) -> impl Iterator<Item = ModeId> {
        modes_in(if self.form.is_split() { self.form.modes & !self.form.viable_modes } else { 0 })
    }

    /// With [`Self::added_complexity`].
    pub fn complexity(self) -> i64 {
        self.form.complexity.into()
    }

    /// `AddedComplexity`.
    pub fn added_complexity(self) -> i64 {
        self.compiled.added_complexity.into()
    }

    /// 1 for each instruction of the result, and 10 more for each that has a custom inserter.
    pub fn cost(self) -> u32 {
        self.compiled.cost
    }

    /// The sum of its instructions' `CodeSize`.
    pub fn code_size(self) -> u32 {
        self.compiled.code_size
    }

    /// Whether its operands are commuted or regrouped from what is written.
    pub fn is_variant(self) -> bool {
        self.form.is_variant
    }

    /// The registers that the pattern sets besides the instruction's outputs.
    pub fn implicit_results(self) -> &'s [RecordId] {
        &self.compiled.implicit_results
    }
}

/// A node of a pattern's source or result.
#[derive(Clone, Copy)]
pub struct Node<'s> {
    compiled: &'s Compiled,
    root: u32,
    index: u32,
    mode: ModeId,
}

/// A predicate on a node.
pub struct PredicateCall<'s> {
    /// What is asked.
    pub predicate: &'s NodePredicate,
    /// The operands of the fragment, if the predicate uses them.
    pub operands: Vec<Node<'s>>,
}

impl<'s> Node<'s> {
    pub(crate) fn root(compiled: &'s Compiled, index: u32, mode: ModeId) -> Self {
        Self { compiled, root: index, index, mode }
    }

    pub(crate) fn symbols(self) -> &'s Symbols {
        &self.compiled.symbols
    }

    pub(crate) fn data(self) -> &'s StoredNode {
        &self.compiled.nodes[self.index as usize]
    }

    pub(crate) fn marks(self) -> &'s [Mark] {
        self.data().marks.of(&self.compiled.marks)
    }

    /// The node this many places further in pre-order.
    pub(crate) fn offset(self, offset: usize) -> Self {
        Self { index: self.index + offset as u32, ..self }
    }

    /// The number of nodes in its tree.
    pub(crate) fn size(self) -> usize {
        self.data().size.into()
    }

    /// Different for each node of a pattern.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// What it is.
    pub fn kind(self) -> NodeKind {
        self.data().kind
    }

    /// Its `$name`.
    pub fn name(self) -> Option<Name> {
        self.compiled.name(self.data())
    }

    /// The type of each result, without chain and glue. A pointer may still be `iPTR`.
    pub fn types(self) -> &'s [ValueTypeId] {
        self.data().types.of(self.compiled.row(self.mode))
    }

    /// Like [`Self::types`], except that a transform which a fragment brings in can be left with a
    /// choice. Nothing depends on its type, so LLVM does not mind.
    pub(crate) fn candidate_types(self) -> impl Iterator<Item = TypeSet> {
        let columns = self.data().types.of(&self.compiled.columns);
        columns.iter().map(move |&types| self.symbols().types.get(types).get(self.mode))
    }

    /// Its operands in order.
    pub fn children(self) -> Children<'s> {
        Children { next: self.offset(1), end: self.offset(self.size()).index }
    }

    /// Its operand at `index`.
    pub fn child(self, index: usize) -> Option<Self> {
        self.children().nth(index)
    }

    /// The nodes of its tree, each before its children.
    pub fn descendants(self) -> impl ExactSizeIterator<Item = Node<'s>> + Clone {
        (0..self.size()).map(move |offset| self.offset(offset))
    }

    /// In the order in which LLVM checks them: those of inner fragments first.
    pub fn predicates(self) -> impl Iterator<Item = PredicateCall<'s>> + Clone {
        self.marks().iter().filter_map(move |mark| {
            let &Mark::Predicate { fragment, scope } = mark else { return None };
            let operand = |index| {
                let wanted = Mark::Argument { scope: scope?, index };
                // A commuted variant can move an operand out from under its predicate's node.
                let mut nodes =
                    self.descendants().chain(Self { index: self.root, ..self }.descendants());
                nodes.find(|node| node.marks().contains(&wanted))
            };
            let operands = (0..u16::MAX).map_while(operand).collect();
            Some(PredicateCall { predicate: self.symbols().predicate(fragment)?, operands })
        })
    }

    /// Those of its node, intrinsic or complex pattern.
    pub fn properties(self) -> Properties {
        self.symbols().properties(self.kind())
    }

    /// Of an `SDNode` or intrinsic.
    pub fn opcode(self) -> Option<&'s str> {
        match self.symbols().operator(self.kind().record()?)? {
            Operator::Node(info) => Some(&info.opcode),
            Operator::Intrinsic(info) => Some(&info.opcode),
            _ => None,
        }
    }

    pub(crate) fn anchor(self) -> Anchor {
        self.data().anchor
    }

    /// Where it is written, or where the fragment that it comes from is used.
    pub fn site(self, world: &World) -> Site {
        self.compiled.unit.site(world, self.anchor())
    }

    /// Its tree in the syntax of TableGen, with the predicates of inlined fragments in braces.
    pub fn display(self, world: &World) -> impl fmt::Display {
        fmt::from_fn(move |formatter| super::print::readable(self, world, formatter))
    }
}

/// The operands of a [`Node`].
#[derive(Clone)]
pub struct Children<'s> {
    next: Node<'s>,
    end: u32,
}

impl<'s> Iterator for Children<'s> {
    type Item = Node<'s>;

    fn next(&mut self) -> Option<Node<'s>> {
        let child = Some(self.next).filter(|child| child.index < self.end)?;
        self.next = child.offset(child.size());
        Some(child)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.clone().fold(0, |count, _| count + 1);
        (count, Some(count))
    }
}

impl ExactSizeIterator for Children<'_> {}
