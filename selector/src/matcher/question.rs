//! Reads a question, and finds it a triple where the user names none.

use std::sync::Arc;

use super::{Detail, Selector, Settings, Subtarget, Verdict};
use crate::dag::{Dag, Node, NodeId, Opcode, Payload, Type};
use crate::sample::{self, Judgement, Problem, Question, Sample};

/// What a text means, and the subtarget for which it does.
pub type Reading<T> = Result<(Arc<Subtarget>, T), Problem>;

impl Selector<'_> {
    /// Reads DAG text or pasted `llc` text, whichever it is.
    pub fn read_question(self, given: &Arc<Subtarget>, text: &str) -> Reading<Question> {
        let read = |subtarget: &Subtarget| {
            sample::read_question(self, subtarget, text, &|sample| self.judge(subtarget, sample))
        };
        self.suited(given, read, |question| match question {
            Question::Dags(samples) => samples,
            Question::Intrinsic(_) => &[],
        })
    }

    /// Reads DAG text.
    pub fn read_sample(self, given: &Arc<Subtarget>, text: &str) -> Reading<Sample> {
        let read = |subtarget: &Subtarget| sample::read_sample(self, subtarget, text);
        self.suited(given, read, std::slice::from_ref)
    }

    fn judge(self, subtarget: &Subtarget, sample: &Sample) -> Judgement {
        let selection = self.select(subtarget, sample, Detail::Winner);
        let decisions = selection.decisions.iter();
        Judgement {
            failures: decisions.filter(|decision| decision.verdict() == Verdict::None).count(),
            root: selection.main().and_then(|main| main.instruction(self)),
            instructions: selection.instructions().map(str::to_owned).collect(),
        }
    }

    /// The subtargets that settings may mean, the likeliest first. A processor or features without
    /// a triple are first taken to say all, as they do for a target without C++.
    pub fn meanings(self, given: &Arc<Subtarget>) -> impl Iterator<Item = Arc<Subtarget>> {
        let settings = given.settings();
        let with_triples = std::iter::once_with(move || {
            let triples = if settings.names_triple() { Vec::new() } else { self.triples() };
            let made = move |triple: String| self.subtarget(&settings.with_triple(&triple)).ok();
            triples.into_iter().filter_map(made).filter(|subtarget| subtarget.unapplied.is_none())
        });
        let mut with_triples = with_triples.flatten().peekable();
        let is_meant = !settings.is_open() || with_triples.peek().is_none();
        is_meant.then(|| given.clone()).into_iter().chain(with_triples)
    }

    /// The first of the meanings with the fewest illegal types.
    fn suited<T>(
        self,
        given: &Arc<Subtarget>,
        read: impl Fn(&Subtarget) -> Result<T, Problem>,
        samples: impl Fn(&T) -> &[Sample],
    ) -> Reading<T> {
        if given.settings().names_triple() {
            return read(given).map(|found| (given.clone(), found));
        }
        let mut best: Option<(usize, Reading<T>)> = None;
        for subtarget in self.meanings(given) {
            let reading = read(&subtarget).map(|found| (subtarget, found));
            let faults = reading.as_ref().map_or(usize::MAX, |(subtarget, found)| {
                let faults = |sample| {
                    self.illegal_types(subtarget, sample).len()
                        + usize::from(has_foreign_pointer(subtarget, sample))
                };
                samples(found).iter().map(faults).sum()
            });
            if best.as_ref().is_none_or(|(fewest, _)| faults < *fewest) {
                best = Some((faults, reading));
            }
            if faults == 0 {
                break;
            }
        }
        let reading = best.map(|(_, reading)| reading);
        let (subtarget, found) = reading.unwrap_or_else(|| Ok((given.clone(), read(given)?)))?;

        // Without C++ the default processor is not known, but most targets call it `generic`.
        let fails = |subtarget: &Subtarget, found: &T| {
            samples(found).iter().any(|sample| self.judge(subtarget, sample).failures > 0)
        };
        if subtarget.settings().is_open()
            && fails(&subtarget, &found)
            && let Ok(generic) =
                self.subtarget(&Settings { cpu: "generic".to_owned(), ..given.settings().clone() })
            && let Ok(other) = read(&generic)
            && !fails(&generic, &other)
        {
            return Ok((generic, other));
        }
        Ok((subtarget, found))
    }

    /// The types of the sample's values that surely do not reach selection, each once.
    pub(super) fn illegal_types(self, subtarget: &Subtarget, sample: &Sample) -> Vec<Type> {
        let dag = &sample.dag;
        let nodes = dag.operands_first(dag.root()).into_iter().rev();
        let types: indexmap::IndexSet<Type> =
            nodes.flat_map(|node| legalized_types(&dag[node])).collect();
        types.into_iter().filter(|&ty| self.is_type_legal(subtarget, ty) == Some(false)).collect()
    }

    /// Such a type among those of a node and its operands.
    pub(super) fn illegal_type_at(
        self,
        subtarget: &Subtarget,
        dag: &Dag,
        node: NodeId,
    ) -> Option<Type> {
        let nodes = [node].into_iter().chain(dag[node].operands.iter().map(|operand| operand.node));
        let mut types = nodes.flat_map(|node| legalized_types(&dag[node]));
        types.find(|&ty| self.is_type_legal(subtarget, ty) == Some(false))
    }
}

/// LLVM leaves the types of immediates, physical registers and instructions as they are.
fn legalized_types(node: &Node) -> impl Iterator<Item = Type> {
    let is_immediate = node.opcode.generic_name().is_some_and(|name| name.starts_with("Target"));
    let is_kept = is_immediate || node.is_machine() || matches!(node.payload, Payload::Register(_));
    node.types.iter().copied().filter(move |ty| !is_kept && ty.bits().is_some())
}

/// Whether the sample has an address of another width than the subtarget's.
fn has_foreign_pointer(subtarget: &Subtarget, sample: &Sample) -> bool {
    let (dag, Some(pointer)) = (&sample.dag, subtarget.pointer_type()) else { return false };
    dag.operands_first(dag.root()).into_iter().any(|node| {
        let is_default_space = dag[node].memory.is_some_and(|memory| memory.address_space == 0);
        let address = match dag[node].opcode {
            Opcode::Load if is_default_space => dag[node].operands.get(1).copied(),
            Opcode::Store if is_default_space => dag[node].operands.get(2).copied(),
            Opcode::FrameIndex => Some(node.into()),
            _ => None,
        };
        address.is_some_and(|address| ![pointer, Type::UNTYPED].contains(&dag.type_of(address)))
    })
}
