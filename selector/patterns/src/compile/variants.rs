//! The commuted and regrouped forms of a source tree, in the order in which LLVM makes them.

use evaluate::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::compiler::{Compiler, Outcome};
use crate::draft::{DraftId, DraftIds, Head};
use crate::inline::{Choices, Combinations};
use crate::kind::Mark;
use crate::types::Types;
use crate::{NodeKind, Properties, Property, limits};

/// Trees of one class match the same DAGs. Names matter only where they tie two leaves together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Class(u32);

#[derive(PartialEq, Eq, Hash)]
struct Shape {
    head: Head,
    tie: Option<Name>,
    types: SmallVec<[Types; 2]>,
    marks: SmallVec<[Mark; 2]>,
    children: SmallVec<[Class; 4]>,
}

#[derive(Default)]
struct Classes {
    ties: SmallVec<[Name; 4]>,
    by_shape: FxHashMap<Shape, Class>,
    of_node: FxHashMap<DraftId, Class>,
}

/// The distinct forms of one tree.
#[derive(Default)]
struct Forms {
    trees: Choices,
    seen: FxHashSet<Class>,
}

impl Compiler<'_, '_> {
    /// The forms of `root` that differ from it and from each other.
    pub(super) fn variants(&mut self, root: DraftId) -> Outcome<Choices> {
        if !self.can_vary(root) {
            return Ok(Choices::new());
        }
        let leaves = self
            .draft
            .walk(root)
            .map(|node| &self.draft[node])
            .filter(|node| node.is_leaf() && node.record().is_some());
        let names: SmallVec<[Name; 8]> = leaves.filter_map(|node| node.name).collect();
        let ties = names
            .iter()
            .enumerate()
            .filter(|&(index, name)| names[..index].contains(name))
            .map(|(_, &name)| name);
        let mut classes = Classes { ties: ties.collect(), ..Classes::default() };

        let mut forms = self.forms(root, &mut classes)?;
        let original = self.class(root, &mut classes);
        forms.retain(|form| self.class(*form, &mut classes) != original);
        if forms.len() * self.draft[root].size as usize > limits::DRAFT / 4 {
            return Err(self.too_large("has too many commuted variants for its size"));
        }
        Ok(forms)
    }

    fn properties(&self, node: DraftId) -> Properties {
        self.draft[node]
            .kind()
            .map(|kind| self.context.symbols.properties(kind))
            .unwrap_or_default()
    }

    fn can_vary(&self, root: DraftId) -> bool {
        self.draft.walk(root).filter(|&node| self.draft[node].children.len() > 1).any(|node| {
            let properties = self.properties(node);
            properties.has(Property::Commutative) || properties.has(Property::Associative)
        })
    }

    fn forms(&mut self, node: DraftId, classes: &mut Classes) -> Outcome<Choices> {
        if !self.can_vary(node)
            || matches!(self.draft[node].kind(), Some(NodeKind::ComplexOperator(_)))
        {
            return Ok(smallvec![node]);
        }
        let properties = self.properties(node);
        let mut terms = DraftIds::new();
        if properties.has(Property::Associative) {
            self.gather_terms(node, node, &mut terms);
        }
        // LLVM regroups exactly three terms, and leaves longer chains as they are written.
        let is_regrouped = terms.len() == 3;
        let operands = if is_regrouped { terms } else { self.draft.child_list(node) };
        let mut choices = operands
            .iter()
            .map(|&operand| self.forms(operand, classes))
            .collect::<Outcome<Vec<_>>>()?;

        let mut forms = Forms::default();
        if is_regrouped {
            let mut pairs = Vec::new();
            for [first, second, rest] in
                [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0]]
            {
                let mut pair = Forms::default();
                self.combine(node, &[&choices[first], &choices[second]], &mut pair, classes)?;
                pairs.push((pair.trees, &choices[rest]));
            }
            for (pair, rest) in &pairs {
                self.combine(node, &[pair, rest], &mut forms, classes)?;
            }
            for (pair, rest) in &pairs {
                self.combine(node, &[rest, pair], &mut forms, classes)?;
            }
            return Ok(forms.trees);
        }
        self.combine(node, &choices, &mut forms, classes)?;
        let is_register =
            |&operand: &DraftId| matches!(self.draft[operand].kind(), Some(NodeKind::Register(_)));
        if properties.has(Property::Commutative)
            && operands.get(..2).is_some_and(|swapped| !swapped.iter().any(is_register))
        {
            choices.swap(0, 1);
            self.combine(node, &choices, &mut forms, classes)?;
        }
        Ok(forms.trees)
    }

    /// The operands of the chain of `top`'s operator. A node that has a name or predicate ends it.
    fn gather_terms(&self, top: DraftId, node: DraftId, terms: &mut DraftIds) {
        let is_link = self.draft[node].head == self.draft[top].head
            && self.draft[node].name.is_none()
            && !self.draft.marks(node).iter().any(Mark::is_significant);
        match *self.draft.children(node) {
            [left, right] if is_link => {
                [left, right].into_iter().for_each(|child| self.gather_terms(top, child, terms))
            }
            _ => terms.push(node),
        }
    }

    /// Adds `model` with each combination of `choices` as its children.
    fn combine(
        &mut self,
        model: DraftId,
        choices: &[impl AsRef<[DraftId]>],
        forms: &mut Forms,
        classes: &mut Classes,
    ) -> Outcome {
        let mut combinations = Combinations::new(choices);
        while let Some(children) = combinations.next() {
            let tree = self.draft.alias(model, children);
            self.check_extent()?;
            if self.constant_on_left(model, children).is_none()
                && forms.seen.insert(self.class(tree, classes))
            {
                forms.trees.push(tree);
            }
            if forms.trees.len() > limits::VARIANTS {
                return Err(self
                    .too_large(&format!("has more than {} commuted variants", limits::VARIANTS)));
            }
        }
        Ok(())
    }

    fn class(&mut self, id: DraftId, classes: &mut Classes) -> Class {
        if let Some(&class) = classes.of_node.get(&id) {
            return class;
        }
        let node = self.draft[id];
        let shape = Shape {
            children: self
                .draft
                .child_list(id)
                .into_iter()
                .map(|child| self.class(child, classes))
                .collect(),
            head: node.head,
            tie: node.name.filter(|name| node.is_leaf() && classes.ties.contains(name)),
            types: self.draft.types(id).map(|types| self.cache.reduced(types)).collect(),
            marks: self.draft.marks(id).iter().copied().filter(Mark::is_significant).collect(),
        };
        let next = Class(classes.by_shape.len() as u32);
        let class = *classes.by_shape.entry(shape).or_insert(next);
        classes.of_node.insert(id, class);
        class
    }
}
