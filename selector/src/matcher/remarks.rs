//! What happens around the matcher, and so may make its answer beside the point.

use super::select::intrinsic_name;
use super::{Decision, Selection, Selector, Settings, Subtarget, Verdict, text};
use crate::cpp::{Action, Answer, CppPlace, Hook, Setting};
use crate::dag::{Dag, Extension, Opcode, Payload, Type};
use crate::sample::Sample;

/// A sentence without its full stop, with names in backquotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// For the user.
    pub text: String,
    /// The C++ that it is about.
    pub place: Option<CppPlace>,
}

impl Selector<'_> {
    /// What the user should know beside a selection.
    pub fn remarks(
        self,
        subtarget: &Subtarget,
        sample: &Sample,
        selection: &Selection,
    ) -> Vec<Remark> {
        let mut remarks = Vec::new();
        let mut add = |text: String, place: Option<CppPlace>| {
            let remark = Remark { text, place };
            if !remarks.contains(&remark) {
                remarks.push(remark);
            }
        };
        // A log shows what came through legalization, so only a failure needs a word on that.
        let is_in_question =
            |decision: &Decision| !sample.is_logged || decision.verdict() == Verdict::None;
        let illegal = match selection.decisions.iter().any(is_in_question) {
            true => self.illegal_types(subtarget, sample),
            false => Vec::new(),
        };
        for &ty in &illegal {
            add(self.remark_on_illegal(subtarget, ty), None);
        }
        if let Some(unapplied) = &subtarget.unapplied {
            let text = format!(
                "the triple is not applied, since {}; give the features that it implies with `-mattr`",
                unapplied.reason
            );
            add(text, unapplied.place.clone());
        }
        for unknown in self.unknown_names(subtarget.settings()) {
            add(format!("llc passes over a name, since {unknown}"), None);
        }
        for gap in &sample.gaps {
            add(format!("the answer is not certain: {}", gap.reason), None);
        }
        for rewrite in selection.rewrites.iter().filter(|it| it.node.index() < sample.dag.len()) {
            let node = text::node_label(self, &sample.dag, rewrite.node);
            add(
                format!("`{}` rewrites `{node}` by hand before any pattern sees it", rewrite.hook),
                Some(rewrite.place.clone()),
            );
        }
        for warning in &sample.warnings {
            add(format!("a node breaks its profile: {}", warning.message), None);
        }
        for decision in
            selection.decisions.iter().filter(|decision| decision.node.index() < sample.dag.len())
        {
            let is_main = selection.main().is_some_and(|main| main.node == decision.node);
            if illegal.is_empty() && is_in_question(decision) {
                self.remark_on(subtarget, &sample.dag, decision, is_main, &mut add);
            }
        }
        let library = subtarget.interpreter().library();
        for name in selection
            .lines
            .iter()
            .filter(|line| line.has_custom_inserter)
            .filter_map(|line| line.instruction.as_deref())
        {
            for place in library.cases(Hook::CustomInserter, name) {
                add(format!("a custom inserter expands {name}"), Some(place));
            }
        }
        if sample.is_excerpt
            && selection.main().is_some_and(|main| main.verdict() == Verdict::Selected)
        {
            let text = "llc found no match, so check -mcpu and -mattr; the message also does not show other users of these nodes";
            add(text.to_owned(), None);
        }
        remarks
    }

    fn remark_on_illegal(self, subtarget: &Subtarget, ty: Type) -> String {
        let mut text = match subtarget.interpreter().is_type_legal(self.world, ty) {
            Some(Answer::No(_)) => format!("`{ty}` is not a legal type in this subtarget"),
            _ => format!("no register class holds `{ty}` in this subtarget"),
        };
        text += ", so LLVM changes it before selection";
        let has_type = |triple: &String| {
            let other = self.subtarget(&Settings::default().with_triple(triple));
            other.is_ok_and(|other| {
                other.pointer_type() == Some(ty) && self.is_type_legal(&other, ty) == Some(true)
            })
        };
        if subtarget.pointer_type().is_some()
            && self.may_be_pointer(ty)
            && let Some(triple) = self.triples().into_iter().find(has_type)
        {
            text += &format!("; it is legal with `-mtriple={triple}`");
        }
        text
    }

    fn remark_on(
        self,
        subtarget: &Subtarget,
        dag: &Dag,
        decision: &Decision,
        is_main: bool,
        add: &mut impl FnMut(String, Option<CppPlace>),
    ) {
        let (node, interpreter) = (&dag[decision.node], subtarget.interpreter());
        let name = match node.payload {
            Payload::None => text::node_label(self, dag, decision.node),
            _ => text::opcode_name(self, &node.opcode),
        };
        let intrinsic = intrinsic_name(dag, node);
        let operand = |index: usize| text::shown_operands(dag, decision.node).nth(index);
        let ty = match operand(1).map(|second| &dag[second].payload) {
            Some(&Payload::Type(inner)) if node.is(Opcode::SignExtendInreg) => inner,
            _ if intrinsic.is_some() => Type::CHAIN,
            _ => dag.type_of(
                Self::keyed_operand(node.opcode.name())
                    .and_then(operand)
                    .unwrap_or(decision.node.into()),
            ),
        };
        let subject =
            if ty == Type::CHAIN { format!("`{name}`") } else { format!("`{name}` on `{ty}`") };
        let is_unmatched = decision.verdict() == Verdict::None;
        let Some(mut lowering) = interpreter.lowering(self.world, node.opcode.name(), ty) else {
            if is_unmatched && decision.remedies.is_empty() {
                let text = format!(
                    "if the target compiles {subject}, it lowers it before selection or selects it in C++"
                );
                add(text, None);
            }
            return;
        };
        // All intrinsics share a few opcodes, so only C++ that names this one bears on it.
        if let Some(record) = intrinsic {
            let named =
                interpreter.library().mentions("Intrinsic", record.trim_start_matches("int_"));
            let is_lowered = |place: &&CppPlace| {
                let mut cases =
                    lowering.cases.iter().filter(|(hook, _)| *hook == Hook::LowerOperation);
                cases.any(|(_, case)| case.path == place.path)
            };
            if let Some(place) = named.iter().find(is_lowered) {
                let text = format!(
                    "the target's lowering names {subject}, so it may not reach the selector"
                );
                add(text, Some(place.clone()));
            }
            return;
        }
        // The legalizer leaves a constant alone if the target can make it.
        if node.is(Opcode::ConstantFp) && lowering.setting.action == Action::Expand {
            match interpreter.is_float_legal(self.world, &mut dag.clone(), decision.node.into()) {
                Answer::Yes(_) => return,
                Answer::No(_) => {}
                Answer::Unknown(undecided) => {
                    let legal = Setting { action: Action::Legal, place: None };
                    lowering.undecided =
                        vec![(std::mem::replace(&mut lowering.setting, legal), undecided)];
                }
            }
        }
        // Extending loads and truncating stores have tables of their own.
        let is_resized = node
            .memory
            .is_some_and(|memory| memory.is_truncating || memory.extension != Extension::None);
        let Setting { action, place } = lowering.setting.clone();
        if node.opcode.is_generic() && !is_resized {
            let effect = match action {
                Action::Legal if is_unmatched && lowering.needs_pattern() => {
                    Some("Legal here, and no C++ selects it: a likely \"Cannot select\"".to_owned())
                }
                Action::Legal => None,
                Action::Custom => {
                    Some("custom-lowered here, so it may not reach the selector".to_owned())
                }
                action => Some(format!("{action} here, so it does not reach the selector")),
            };
            if let Some(effect) = effect {
                add(format!("{subject} is {effect}"), place);
            }
            let is_same_call =
                |one: &(Setting, _), other: &(Setting, _)| one.0.place == other.0.place;
            for alike in lowering.undecided.chunk_by(is_same_call).filter(|_| is_main) {
                let (setting, undecided) = &alike[0];
                let action = if alike.len() == 1 {
                    setting.action.to_string()
                } else {
                    "lowered".to_owned()
                };
                let text = format!(
                    "{subject} may be {action} here; that is not decided: {}",
                    undecided.reason
                );
                add(text, setting.place.clone());
            }
        }
        for (hook, place) in lowering.cases {
            let is_relevant = hook == Hook::LowerOperation && action == Action::Custom
                || hook == Hook::PerformDagCombine
                    && is_main
                    && lowering.is_combined.truth() != Some(false);
            if is_relevant {
                let text = format!(
                    "the target's `{hook}` has a case for `{name}`, which runs before any pattern"
                );
                add(text, Some(place));
            }
        }
    }
}
