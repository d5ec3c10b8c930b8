//! Replaces each use of a fragment by the fragment's trees.

use evaluate::RecordId;
use smallvec::{SmallVec, smallvec};

use super::compiler::{Compiler, Outcome};
use super::draft::{Draft, DraftId, DraftIds, Head};
use super::fragments::Body;
use super::infer::{Cause, Reason};
use super::kind::{Mark, Scope};
use super::limits;
use super::unit::{Unit, UnitKind};

pub(crate) type Choices = SmallVec<[DraftId; 2]>;

/// One use of a fragment.
struct Call<'b> {
    node: DraftId,
    fragment: RecordId,
    body: &'b Body,
    arguments: DraftIds,
}

impl Compiler<'_, '_> {
    /// A tree for each choice of the alternatives of the fragments in `roots`.
    pub(crate) fn inline_all(&mut self, roots: &[DraftId]) -> Outcome<DraftIds> {
        let mut trees = DraftIds::new();
        for &root in roots {
            trees.extend(self.inline(root, 0)?);
        }
        self.check_size(&trees)?;
        Ok(trees)
    }

    fn inline(&mut self, node: DraftId, depth: usize) -> Outcome<Choices> {
        if depth > limits::DEPTH {
            let what = format!(
                "nests more than {} deep with its fragments inlined; does one use itself?",
                limits::DEPTH
            );
            return Err(self.too_large(&what));
        }
        if let Head::Fragment(fragment) = self.draft[node].head {
            return self.inline_call(node, fragment, depth);
        }
        let children = self.draft.child_list(node);
        if children.is_empty() {
            return Ok(smallvec![node]);
        }
        let mut choices: SmallVec<[Choices; 8]> = SmallVec::new();
        for child in children {
            choices.push(self.inline(child, depth + 1)?);
        }
        let mut trees = Choices::new();
        let mut combinations = Combinations::new(&choices);
        while let Some(children) = combinations.next() {
            trees.push(self.draft.copy(node, children));
            self.check_extent()?;
        }
        self.check_size(&trees)?;
        Ok(trees)
    }

    fn inline_call(&mut self, node: DraftId, fragment: RecordId, depth: usize) -> Outcome<Choices> {
        let written;
        let body = match self.finished(fragment) {
            Some(finished) if finished.is_broken => return Err(self.abandon()),
            Some(finished) => &finished.body,
            None => {
                written = self.unfinished_body(fragment)?;
                &written
            }
        };
        let mut call = Call { node, fragment, body, arguments: self.draft.child_list(node) };
        let predicate = self.context.symbols.predicate(fragment);
        let mut marks: SmallVec<[Mark; 4]> = SmallVec::new();
        if let Some(predicate) = predicate {
            let scope = predicate.uses_operands.then(|| self.bind_operands(&mut call.arguments));
            marks.push(Mark::Predicate { fragment, scope });
        }
        // A transform on the use is lost, as in LLVM.
        marks.extend(
            self.draft
                .marks(node)
                .iter()
                .copied()
                .filter(|mark| !matches!(mark, Mark::Transform(_))),
        );

        let mut trees = Choices::new();
        for &alternative in &body.alternatives {
            let root = self.instantiate(&call, alternative);
            self.check_extent()?;
            self.draft[root].name = self.draft[node].name;
            if !marks.is_empty() {
                self.draft.edit_marks(root, |own| own.extend_from_slice(&marks));
            }
            for (own, given) in self.draft[root].slots().zip(self.draft[node].slots()) {
                let given = self.draft.slots[given];
                self.require(own, given.types, given.reason)?;
            }
            trees.extend(self.inline(root, depth + 1)?);
        }
        Ok(trees)
    }

    /// A fragment that is prepared after the one that is being compiled, as it is written.
    fn unfinished_body(&mut self, record: RecordId) -> Outcome<Body> {
        let unit = std::mem::replace(&mut self.unit, Unit { record, kind: UnitKind::Fragment });
        let draft = std::mem::take(self.draft);
        let reported = self.problems.len();
        let written = self.written_fragment();
        // Its mistakes are reported when its own turn comes.
        self.problems.truncate(reported);
        self.unit = unit;
        let draft = std::mem::replace(self.draft, draft);
        written.map(|(alternatives, parameters)| Body { draft, alternatives, parameters })
    }

    /// Marks the operands of a call, so that the predicate's code can be given them.
    fn bind_operands(&mut self, arguments: &mut [DraftId]) -> Scope {
        self.scopes += 1;
        let scope = Scope { owner: self.unit.record, number: self.scopes };
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = self.draft.copy_tree(*argument);
            self.draft.edit_marks(*argument, |marks| {
                marks.push(Mark::Argument { scope, index: index as u16 })
            });
        }
        scope
    }

    /// Copies a tree of the fragment, with the call's arguments for its parameters. The types of
    /// a parameter do not carry over: LLVM drops the cast in `(i32 node:$x)` here.
    fn instantiate(&mut self, call: &Call, model: DraftId) -> DraftId {
        let from: &Draft = &call.body.draft;
        let mut children = DraftIds::new();
        for &child in from.children(model) {
            let parameter = from[child]
                .name
                .and_then(|name| call.body.parameters.iter().position(|&own| own == name));
            let argument = parameter.filter(|_| self.parameter_of(from, child).is_some());
            children.push(match argument.and_then(|index| call.arguments.get(index)) {
                Some(&argument) => self.keep_bindings(from, child, argument),
                None => self.instantiate(call, child),
            });
        }
        let copy = self.draft.import(from, model, &children);
        let used = self.draft[call.node];
        let fragment = used.via.unwrap_or(call.fragment);
        (self.draft[copy].anchor, self.draft[copy].via) = (used.anchor, Some(fragment));
        for slot in self.draft[copy].slots() {
            self.draft.slots[slot].reason =
                Reason { cause: Cause::Fragment(fragment), anchor: used.anchor };
        }
        copy
    }

    /// A parameter can be the operand of a predicate that is already inlined in the fragment.
    fn keep_bindings(&mut self, from: &Draft, parameter: DraftId, argument: DraftId) -> DraftId {
        let bindings = from.marks(parameter);
        if bindings.is_empty() {
            return argument;
        }
        let alias = self.draft.alias(argument, &self.draft.child_list(argument));
        self.draft.edit_marks(alias, |marks| {
            marks.extend(bindings.iter().copied().filter(|mark| !mark.is_significant()))
        });
        alias
    }

    pub(crate) fn check_extent(&mut self) -> Outcome {
        if self.draft.extent() > limits::DRAFT {
            return Err(self.too_large("expands to too many alternatives and variants"));
        }
        Ok(())
    }

    fn check_size(&mut self, trees: &[DraftId]) -> Outcome {
        let sizes = trees.iter().map(|&tree| self.draft[tree].size as usize);
        if sizes.clone().any(|size| size > limits::TREE_NODES) {
            Err(self.too_large(&format!(
                "has more than {} nodes with its fragments inlined",
                limits::TREE_NODES
            )))
        } else if sizes.sum::<usize>() > limits::ALTERNATIVE_NODES {
            Err(self.too_large(&format!(
                "has too many alternatives: more than {} nodes in all",
                limits::ALTERNATIVE_NODES
            )))
        } else {
            Ok(())
        }
    }
}

/// Every way to pick one node from each list, with the last list changing fastest.
pub(crate) struct Combinations<'c, L> {
    lists: &'c [L],
    /// `None` before the first combination.
    positions: Option<SmallVec<[usize; 8]>>,
    picked: DraftIds,
}

impl<'c, L: AsRef<[DraftId]>> Combinations<'c, L> {
    pub(crate) fn new(lists: &'c [L]) -> Self {
        Self { lists, positions: None, picked: DraftIds::new() }
    }

    pub(crate) fn next(&mut self) -> Option<&[DraftId]> {
        let Some(positions) = &mut self.positions else {
            self.picked = self
                .lists
                .iter()
                .map(|list| list.as_ref().first().copied())
                .collect::<Option<_>>()?;
            self.positions = Some(smallvec![0; self.lists.len()]);
            return Some(&self.picked);
        };
        let has_more = |&index: &usize| positions[index] + 1 < self.lists[index].as_ref().len();
        let advanced = (0..self.lists.len()).rev().find(has_more)?;
        positions[advanced] += 1;
        positions[advanced + 1..].fill(0);
        for index in advanced..self.lists.len() {
            self.picked[index] = self.lists[index].as_ref()[positions[index]];
        }
        Some(&self.picked)
    }
}
