//! The trees of the unit that is being compiled.
//!
//! Nodes live in one arena that is reused from unit to unit. The alternatives of a pattern share
//! the nodes that they have in common, and so share their types, as they do in LLVM.

use std::ops::Range;

use evaluate::{Name, RecordId};
use smallvec::SmallVec;

use super::NodeKind;
use super::infer::{Slot, SlotId};
use super::kind::Mark;
use super::types::Types;
use super::unit::Anchor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DraftId(u32);

pub(crate) type DraftIds = SmallVec<[DraftId; 8]>;

/// A [`NodeKind`], or one of the things that no finished pattern holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head {
    Node(NodeKind),
    Fragment(RecordId),
    Set,
    Implicit,
    /// Stands in for a mistake, so that the rest of the tree is still checked.
    Invalid,
}

/// A run of one of the arena's lists.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Run {
    start: u32,
    len: u32,
}

impl Run {
    fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = list.len();
        list.extend(items);
        Self { start: start as u32, len: (list.len() - start) as u32 }
    }

    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct DraftNode {
    pub(crate) head: Head,
    pub(crate) name: Option<Name>,
    /// Where it is written, or where the fragment that it comes from is used.
    pub(crate) anchor: Anchor,
    /// That fragment.
    pub(crate) via: Option<RecordId>,
    pub(crate) children: Run,
    /// A type slot for each result.
    pub(crate) results: Run,
    marks: Run,
    /// The number of nodes in its tree, when it was made.
    pub(crate) size: u32,
}

impl DraftNode {
    pub(crate) fn kind(&self) -> Option<NodeKind> {
        if let Head::Node(kind) = self.head { Some(kind) } else { None }
    }

    pub(crate) fn record(&self) -> Option<RecordId> {
        if let Head::Fragment(fragment) = self.head {
            Some(fragment)
        } else {
            self.kind()?.record()
        }
    }

    pub(crate) fn is_leaf(&self) -> bool {
        self.kind().is_some_and(NodeKind::is_leaf)
    }

    pub(crate) fn slots(&self) -> impl ExactSizeIterator<Item = SlotId> + Clone + use<> {
        self.results.range().map(SlotId::new)
    }

    pub(crate) fn slot(&self, result: usize) -> Option<SlotId> {
        self.results.range().nth(result).map(SlotId::new)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    nodes: Vec<DraftNode>,
    links: Vec<DraftId>,
    marks: Vec<Mark>,
    pub(crate) slots: Vec<Slot>,
}

impl Draft {
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.links.clear();
        self.marks.clear();
        self.slots.clear();
    }

    /// How much has been put in it.
    pub(crate) fn extent(&self) -> usize {
        self.nodes.len() + self.links.len() + self.slots.len() + self.marks.len()
    }

    pub(crate) fn add(
        &mut self,
        head: Head,
        anchor: Anchor,
        children: &[DraftId],
        results: usize,
    ) -> DraftId {
        let results = Run::append(&mut self.slots, std::iter::repeat_n(Slot::default(), results));
        let (run, via) = (Run::default(), None);
        self.push(
            DraftNode {
                head,
                name: None,
                anchor,
                via,
                children: run,
                results,
                marks: run,
                size: 1,
            },
            children,
        )
    }

    fn push(&mut self, mut node: DraftNode, children: &[DraftId]) -> DraftId {
        node.children = Run::append(&mut self.links, children.iter().copied());
        node.size = children.iter().fold(1, |size, &child| self[child].size.saturating_add(size));
        self.nodes.push(node);
        DraftId(self.nodes.len() as u32 - 1)
    }

    /// `model` with other children. It keeps the type slots of `model`.
    pub(crate) fn alias(&mut self, model: DraftId, children: &[DraftId]) -> DraftId {
        self.push(self[model], children)
    }

    /// `model` with other children, and type slots of its own.
    pub(crate) fn copy(&mut self, model: DraftId, children: &[DraftId]) -> DraftId {
        let mut node = self[model];
        let start = self.slots.len() as u32;
        self.slots.extend_from_within(node.results.range());
        node.results.start = start;
        self.push(node, children)
    }

    pub(crate) fn copy_tree(&mut self, root: DraftId) -> DraftId {
        let children: DraftIds =
            self.child_list(root).into_iter().map(|child| self.copy_tree(child)).collect();
        self.copy(root, &children)
    }

    /// A node of another draft, with these children.
    pub(crate) fn import(&mut self, from: &Self, model: DraftId, children: &[DraftId]) -> DraftId {
        let mut node = from[model];
        node.results =
            Run::append(&mut self.slots, from.slots[node.results.range()].iter().copied());
        node.marks = Run::append(&mut self.marks, from.marks(model).iter().copied());
        self.push(node, children)
    }

    pub(crate) fn import_tree(&mut self, from: &Self, root: DraftId) -> DraftId {
        let children: DraftIds =
            from.children(root).iter().map(|&child| self.import_tree(from, child)).collect();
        self.import(from, root, &children)
    }

    pub(crate) fn children(&self, node: DraftId) -> &[DraftId] {
        &self.links[self[node].children.range()]
    }

    /// The children, for a loop that changes the draft.
    pub(crate) fn child_list(&self, node: DraftId) -> DraftIds {
        DraftIds::from_slice(self.children(node))
    }

    pub(crate) fn set_child(&mut self, node: DraftId, index: usize, child: DraftId) {
        let range = self[node].children.range();
        self.links[range][index] = child;
    }

    pub(crate) fn marks(&self, node: DraftId) -> &[Mark] {
        &self.marks[self[node].marks.range()]
    }

    pub(crate) fn has_predicate(&self, node: DraftId) -> bool {
        self.marks(node).iter().any(|mark| matches!(mark, Mark::Predicate { .. }))
    }

    pub(crate) fn transform(&self, node: DraftId) -> Option<RecordId> {
        self.marks(node)
            .iter()
            .find_map(|mark| if let Mark::Transform(record) = mark { Some(*record) } else { None })
    }

    /// Runs are shared between copies, so a change makes a new one.
    pub(crate) fn edit_marks(
        &mut self,
        node: DraftId,
        edit: impl FnOnce(&mut SmallVec<[Mark; 4]>),
    ) {
        let mut marks = SmallVec::from_slice(self.marks(node));
        edit(&mut marks);
        self[node].marks = Run::append(&mut self.marks, marks);
    }

    pub(crate) fn types(&self, node: DraftId) -> impl ExactSizeIterator<Item = Types> + Clone {
        self.slots[self[node].results.range()].iter().map(|slot| slot.types)
    }

    /// The nodes of a tree, each before its children.
    pub(crate) fn walk(&self, root: DraftId) -> impl Iterator<Item = DraftId> {
        let mut pending: SmallVec<[DraftId; 32]> = SmallVec::from_slice(&[root]);
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            self.children(node).iter().rev().for_each(|&child| pending.push(child));
            Some(node)
        })
    }

    /// Whether it is the root of what its anchor stands for, and not inside an inlined fragment.
    pub(crate) fn is_outermost(&self, node: DraftId) -> bool {
        let is_parent = |other: &DraftNode| self.links[other.children.range()].contains(&node);
        !self.nodes.iter().any(|other| {
            other.anchor == self[node].anchor && other.via.is_some() && is_parent(other)
        })
    }

    /// The node whose result `slot` types, and which result that is.
    pub(crate) fn owner(&self, slot: SlotId) -> Option<(DraftId, usize)> {
        self.nodes.iter().enumerate().find_map(|(index, node)| {
            Some((DraftId(index as u32), node.slots().position(|own| own == slot)?))
        })
    }
}

impl std::ops::Index<DraftId> for Draft {
    type Output = DraftNode;

    fn index(&self, id: DraftId) -> &DraftNode {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::IndexMut<DraftId> for Draft {
    fn index_mut(&mut self, id: DraftId) -> &mut DraftNode {
        &mut self.nodes[id.0 as usize]
    }
}
