//! Compiles one record: reads its trees, inlines fragments, infers types, checks what comes out,
//! and adds the variants.

mod instruction;
mod never;
mod operands;
mod store;
mod validate;
mod variants;

use evaluate::{Dag, Name, Record, RecordId, Value};
use names::locate::Site;

use super::compiled::Compiled;
use super::compiler::{Compiler, Outcome};
use super::draft::{DraftId, DraftIds, Head};
use super::kind::Mark;
use super::parse::{Cursor, Side};
use super::problem::Problem;
use super::types::Types;
use super::unit::UnitKind;
use super::{NodeKind, codes};

/// The finished trees of a unit.
#[derive(Default)]
struct Trees {
    /// The result of a pattern, or the default values of an operand.
    results: DraftIds,
    sources: Vec<Source>,
    implicit_results: Vec<RecordId>,
}

struct Source {
    root: DraftId,
    is_variant: bool,
}

impl Compiler<'_, '_> {
    pub(crate) fn compile(mut self) -> Compiled {
        let trees = match self.unit.kind {
            UnitKind::Instruction => self.instruction(),
            UnitKind::Standalone => self.standalone(),
            UnitKind::Defaults => self.defaults(),
            UnitKind::Fragment => unreachable!("fragments are prepared before the patterns"),
        };
        self.store(trees)
    }

    fn standalone(&mut self) -> Outcome<Trees> {
        let record = self.record();
        let source = record.get("PatternToMatch").filter(|source| source.dag().is_some());
        let Some(source) = source else {
            let message = "this pattern has no source: `PatternToMatch` is not set";
            return Err(self.report(Problem::new(
                &codes::BAD_OPERATOR,
                Site::record(record.id()),
                message,
            )));
        };
        let results = record.list("ResultInstrs");
        if results.is_empty() || self.context.symbols.mentions_null_fragment(source) {
            return Ok(Trees::default());
        }
        let mut cursor = Cursor::default();
        let source = self.parse(&mut cursor, source, Side::Source)?;
        let results = results.iter().map(|result| self.parse(&mut cursor, result, Side::Result));
        let results: DraftIds = results.collect::<Outcome<_>>()?;
        if let Some(&second) = results.get(1) {
            let message = "a pattern has one result; nest the instructions instead of listing them";
            self.report(Problem::new(&codes::BAD_RESULT, self.site(second), message));
        }
        self.check()?;
        self.find_inputs(source, &mut Vec::new())?;
        self.pattern(source, results[0], Vec::new())
    }

    fn defaults(&mut self) -> Outcome<Trees> {
        let mut cursor = Cursor::default();
        let mut results = DraftIds::new();
        for argument in self.record().dag("DefaultOps").into_iter().flat_map(Dag::arguments) {
            let tree = self.parse_named(&mut cursor, argument, Side::Result)?;
            self.check()?;
            let tree = self.only_result(tree)?;
            results.push(self.infer_alone(tree)?);
        }
        match self.first_ambiguous(&results) {
            Some(open) => Err(self.report_ambiguity(open)),
            None => Ok(Trees { results, ..Trees::default() }),
        }
    }

    /// The stages that instructions and standalone patterns share.
    fn pattern(
        &mut self,
        source: DraftId,
        result: DraftId,
        implicit_results: Vec<RecordId>,
    ) -> Outcome<Trees> {
        let mut sources = self.inline_all(&[source])?;
        let mut result = self.only_result(result)?;
        if sources.is_empty() {
            return self.check().map(|()| Trees::default());
        }
        self.check_bound(&sources, result);
        self.infer_pattern(&mut sources, &mut result)?;
        if self.draft.walk(result).any(|node| self.draft.transform(node).is_some()) {
            result = self.spell_out_transforms(result);
            result = self.infer_alone(result)?;
        }

        let mut trees = Trees {
            results: DraftIds::from_slice(&[result]),
            sources: Vec::new(),
            implicit_results,
        };
        let kept = self.keep_matchable(&sources, result);
        for &root in &kept {
            self.validate(root, result);
        }
        self.check()?;
        self.warn_if_hopeless(&kept, result);
        trees.sources.extend(kept.iter().map(|&root| Source { root, is_variant: false }));
        for root in kept {
            trees.sources.extend(
                self.variants(root)?.into_iter().map(|root| Source { root, is_variant: true }),
            );
        }
        Ok(trees)
    }

    fn only_result(&mut self, result: DraftId) -> Outcome<DraftId> {
        let inlined = self.inline_all(&[result])?;
        if let &[only] = &inlined[..] {
            return Ok(only);
        }
        let has_choice = |&node: &DraftId| match self.draft[node].head {
            Head::Fragment(fragment) => {
                self.finished(fragment).is_some_and(|used| used.body.alternatives.len() != 1)
            }
            _ => false,
        };
        let culprit = self.draft.walk(result).find(has_choice).unwrap_or(result);
        let message = format!(
            "{} must stand for exactly one tree to be used in a result",
            self.label(culprit)
        );
        Err(self.refuse(&codes::BAD_RESULT, culprit, message))
    }

    /// Makes a node of each transform that a fragment left on a node of the result.
    fn spell_out_transforms(&mut self, node: DraftId) -> DraftId {
        for (index, child) in self.draft.child_list(node).into_iter().enumerate() {
            let child = self.spell_out_transforms(child);
            self.draft.set_child(node, index, child);
        }
        self.wrap_in_transform(node)
    }

    fn wrap_in_transform(&mut self, node: DraftId) -> DraftId {
        let Some(transform) = self.draft.transform(node) else { return node };
        self.draft
            .edit_marks(node, |marks| marks.retain(|mark| !matches!(mark, Mark::Transform(_))));
        let inner = self.draft[node];
        let outer = self.draft.add(
            Head::Node(NodeKind::Transform(transform)),
            inner.anchor,
            &[node],
            inner.results.len(),
        );
        self.draft[outer].via = inner.via;
        outer
    }

    /// The first node of a tree of whose type nothing at all is known.
    fn first_untyped(&self, root: DraftId) -> Option<DraftId> {
        self.draft
            .walk(root)
            .find(|&node| self.draft.types(node).any(|types| types == Types::UNKNOWN))
    }
}

/// Whether the `Pattern` of an instruction, which `field` names, has any tree.
pub(crate) fn has_pattern(instruction: Record, field: Option<Name>) -> bool {
    let trees = instruction.get(field).and_then(Value::list);
    trees.is_some_and(|trees| !trees.is_empty())
}
