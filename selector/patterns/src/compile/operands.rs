//! Finds the named inputs of a source tree, and checks that each name means one thing.

use evaluate::Name;

use crate::compiler::{Compiler, Outcome};
use crate::draft::{DraftId, Head};
use crate::{NodeKind, codes};

/// The first node with each name, with its fragments inlined.
pub(super) type Inputs = Vec<(Name, DraftId)>;

impl Compiler<'_, '_> {
    /// Fails only on a limit or on a broken fragment.
    pub(super) fn find_inputs(&mut self, written: DraftId, inputs: &mut Inputs) -> Outcome {
        let mut id = written;
        if self.draft[id].name.is_some() && !self.draft[id].is_leaf() {
            id = self.inline_all(&[id])?.first().copied().unwrap_or(id);
        }
        for child in self.draft.child_list(id) {
            self.find_inputs(child, inputs)?;
        }

        let node = self.draft[id];
        let Some(name) = node.name else {
            if let Some(NodeKind::RegisterClass(class)) =
                node.kind().filter(|_| self.is_class_or_operand(id))
            {
                let class = self.context.world.record(class).name();
                self.refuse(
                    &codes::BAD_LEAF,
                    id,
                    format!("this input needs a name, as in `{class}:$x`"),
                );
            }
            return Ok(());
        };
        match node.head {
            Head::Node(NodeKind::Unset) => {
                let name = self.text(name);
                let message = format!(
                    "in a source, `${name}` needs a register class or type, as in `i32:${name}`"
                );
                self.refuse(&codes::BAD_LEAF, id, message);
            }
            Head::Node(NodeKind::Any(record))
                if self.context.world.record(record).given_name() == "srcvalue" =>
            {
                return Ok(());
            }
            _ => {}
        }
        match inputs.iter().find(|input| input.0 == name) {
            None => inputs.push((name, id)),
            Some(&(_, first)) => {
                if let (Some(earlier), Some(later)) = (self.draft[first].record(), node.record())
                    && earlier != later
                {
                    let message = format!(
                        "`${}` is {} here, but {} before; one name is one node, so write it the same way",
                        self.text(name),
                        self.quoted(later),
                        self.quoted(earlier),
                    );
                    let problem = self.problem(&codes::OPERAND_MISMATCH, id, message);
                    self.report(problem.note(self.head(first), "its first use"));
                }
            }
        }
        Ok(())
    }

    /// A pointer class may go without a name; the other kinds of register class may not.
    fn is_class_or_operand(&self, node: DraftId) -> bool {
        self.draft[node]
            .record()
            .is_some_and(|record| !self.context.world.record(record).is_a("PointerLikeRegClass"))
    }
}
