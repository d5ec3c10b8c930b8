//! What happens around the matcher, and so may make its answer beside the point.

use super::{Decision, Selection, Selector, Subtarget, Verdict, text};
use crate::cpp::{Action, Answer, CppPlace, Hook};
use crate::dag::{Dag, Extension, Opcode, Payload, Type};
use crate::sample::Sample;

/// A sentence without its full stop, with names in backquotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub text: String,
    pub place: Option<CppPlace>,
}

impl Selector<'_> {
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
        for warning in &sample.warnings {
            add(format!("a node breaks its profile: {}", warning.message), None);
        }
        for decision in
            selection.decisions.iter().filter(|decision| decision.node.index() < sample.dag.len())
        {
            let is_main = selection.main().is_some_and(|main| main.node == decision.node);
            self.remark_on(subtarget, &sample.dag, decision, is_main, &mut add);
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

    fn remark_on(
        self,
        subtarget: &Subtarget,
        dag: &Dag,
        decision: &Decision,
        is_main: bool,
        add: &mut impl FnMut(String, Option<CppPlace>),
    ) {
        let node = &dag[decision.node];
        let name = match node.payload {
            Payload::None => text::node_label(self, dag, decision.node),
            _ => text::opcode_name(self, &node.opcode),
        };
        let operand = |index: usize| text::shown_operands(dag, decision.node).nth(index);
        let ty = match operand(1).map(|second| &dag[second].payload) {
            Some(&Payload::Type(inner)) if node.is(Opcode::SignExtendInreg) => inner,
            _ => dag.type_of(
                Self::keyed_operand(node.opcode.name())
                    .and_then(operand)
                    .unwrap_or(decision.node.into()),
            ),
        };
        let subject =
            if ty == Type::CHAIN { format!("`{name}`") } else { format!("`{name}` on `{ty}`") };
        let is_unmatched = decision.verdict() == Verdict::None;
        let result = dag.type_of(decision.node.into());
        if is_unmatched
            && decision.remedies.is_empty()
            && result.bits().is_some()
            && !self
                .legal_types(subtarget.mode())
                .into_iter()
                .any(|legal| self.type_of(legal) == result)
        {
            return add(
                format!(
                    "no register class holds `{result}`, so LLVM changes the type before selection"
                ),
                None,
            );
        }

        let Some(lowering) = subtarget.interpreter().lowering(self.world, node.opcode.name(), ty)
        else {
            if is_unmatched && decision.remedies.is_empty() {
                add(
                    format!(
                        "if the target compiles {subject}, it lowers it before selection or selects it in C++"
                    ),
                    None,
                );
            }
            return;
        };
        // Extending loads and truncating stores have tables of their own.
        let is_resized = node
            .memory
            .is_some_and(|memory| memory.is_truncating || memory.extension != Extension::None);
        if node.opcode.is_generic() && !is_resized {
            if ty == result
                && ty != Type::CHAIN
                && let Answer::No(_) = lowering.is_type_legal
            {
                return add(
                    format!(
                        "`{ty}` is not a legal type in this subtarget, so LLVM changes it before selection"
                    ),
                    None,
                );
            }
            match lowering.setting.action {
                Action::Legal if is_unmatched && lowering.needs_pattern() => {
                    add(
                        format!(
                            "{subject} is Legal here, and no C++ selects it: a likely \"Cannot select\""
                        ),
                        lowering.setting.place.clone(),
                    );
                }
                Action::Legal => {}
                Action::Custom => add(
                    format!("{subject} is custom-lowered here, so it may not reach the selector"),
                    lowering.setting.place.clone(),
                ),
                action => add(
                    format!("{subject} is {action} here, so it does not reach the selector"),
                    lowering.setting.place.clone(),
                ),
            }
            for (setting, undecided) in lowering
                .undecided
                .iter()
                .filter(|(setting, _)| is_main && setting.action != lowering.setting.action)
            {
                add(
                    format!(
                        "{subject} may be {} here; that is not decided: {}",
                        setting.action, undecided.reason
                    ),
                    setting.place.clone(),
                );
            }
        }
        for (hook, place) in lowering.cases {
            let is_relevant = match hook {
                Hook::Select => is_main || is_unmatched,
                Hook::LowerOperation => lowering.setting.action == Action::Custom,
                Hook::PerformDagCombine => is_main && lowering.is_combined.truth() != Some(false),
                Hook::Preprocess | Hook::ReplaceNodeResults | Hook::CustomInserter => false,
            };
            if is_relevant {
                add(
                    format!(
                        "the target's `{hook}` has a case for `{name}`, which runs before any pattern"
                    ),
                    Some(place),
                );
            }
        }
    }
}
