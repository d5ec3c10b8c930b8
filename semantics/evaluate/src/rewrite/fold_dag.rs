//! The operators on dags. A dag's operands are pairs of a value and a name, the operator first.

use crate::codes;
use crate::engine::{Engine, Operands};
use crate::store::*;

fn as_name(value: ValueId) -> ValueId {
    if value.as_string().is_some() { value } else { ValueId::ABSENT }
}

fn name_or_unset(name: ValueId) -> ValueId {
    if name == ValueId::ABSENT { ValueId::UNSET } else { name }
}

impl Engine<'_> {
    pub(crate) fn fold_dag(
        &mut self,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
    ) -> Option<ValueId> {
        if kind == Kind::MakeDag {
            return self.make_dag(operands[0], operands[1], operands[2]);
        }
        let mut dag = self.operands(operands[0], Kind::Dag)?;
        match kind {
            Kind::Con => return self.concatenate(dag, operands),
            Kind::GetDagOp
                if dag[0] == ValueId::UNSET || self.is_a(self.store.type_of(dag[0]), type_id) =>
            {
                return Some(dag[0]);
            }
            Kind::GetDagOp => {
                let message = format!(
                    "`!getdagop` needs {}, but {}",
                    self.a_type(type_id),
                    self.what_is(dag[0])
                );
                return Some(self.fail(&codes::TYPE_MISMATCH, message));
            }
            Kind::GetDagOpName => return Some(name_or_unset(dag[1])),
            Kind::SetDagOp => {
                dag[0] = ValueId::def(operands[1].as_def()?);
                if !self.keeps_operator_names() {
                    dag[1] = ValueId::ABSENT;
                }
            }
            Kind::SetDagOpName if operands[1] == ValueId::UNSET => dag[1] = ValueId::ABSENT,
            Kind::SetDagOpName => dag[1] = ValueId::string(operands[1].as_string()?),
            _ => {
                let Some(position) = self.argument_position(kind, &dag, operands[1])? else {
                    return Some(ValueId::FAILED);
                };
                match kind {
                    Kind::GetDagName => return Some(name_or_unset(dag[position + 1])),
                    Kind::GetDagArg => {
                        let fits = self.is_convertible(self.store.type_of(dag[position]), type_id);
                        return Some(if fits { dag[position] } else { ValueId::UNSET });
                    }
                    Kind::SetDagArg => dag[position] = operands[2],
                    _ => dag[position + 1] = as_name(operands[2]),
                }
            }
        }
        Some(self.node(Kind::Dag, TypeId::DAG, &dag))
    }

    /// Before LLVM 22, `!con` and `!setdagop` drop the `$name` of the operator.
    fn keeps_operator_names(&self) -> bool {
        self.is_since(22)
    }

    /// Where the argument with this index or name is among the operands. `None` while the key is
    /// unknown, and `Some(None)` after an error.
    fn argument_position(
        &mut self,
        kind: Kind,
        dag: &[ValueId],
        key: ValueId,
    ) -> Option<Option<usize>> {
        let count = dag.len() / 2 - 1;
        let index = match key.as_string() {
            Some(name) => dag[2..].chunks(2).position(|pair| pair[1].as_string() == Some(name)),
            None => usize::try_from(self.store.int(key)?).ok().filter(|&index| index < count),
        };
        if index.is_none() {
            let (dag, key) = (self.node(Kind::Dag, TypeId::DAG, dag), self.show(key));
            let message = format!(
                "`{}` finds no argument {key} in `{}`",
                kind.operator_name(),
                self.show(dag)
            );
            self.fail(&codes::BAD_OPERATION, message);
        }
        Some(index.map(|index| 2 + 2 * index))
    }

    fn concatenate(&mut self, mut left: Operands, operands: &[ValueId]) -> Option<ValueId> {
        let right = self.store.operands(operands[1], Kind::Dag)?;
        if ![left[0], right[0]]
            .iter()
            .all(|&operator| operator == ValueId::UNSET || operator.as_def().is_some())
        {
            return None;
        }
        if left[0] == ValueId::UNSET {
            left[0] = right[0];
        } else if right[0] != ValueId::UNSET && right[0] != left[0] {
            let (left, right) = (self.show(operands[0]), self.show(operands[1]));
            let message =
                format!("`!con` cannot join dags with different operators: `{left}` and `{right}`");
            return Some(self.fail(&codes::BAD_OPERATION, message));
        }
        if !self.keeps_operator_names() {
            left[1] = ValueId::ABSENT;
        } else if left[1] == ValueId::ABSENT {
            left[1] = right[1];
        }
        left.extend_from_slice(&right[2..]);
        Some(self.node(Kind::Dag, TypeId::DAG, &left))
    }

    /// Either list may be `?`, which stands for a list of `?`.
    fn make_dag(
        &mut self,
        operator: ValueId,
        arguments: ValueId,
        names: ValueId,
    ) -> Option<ValueId> {
        let list = |value| {
            if value == ValueId::UNSET {
                Some(None)
            } else {
                self.store.operands(value, Kind::List).map(Some)
            }
        };
        let (arguments, names) = (list(arguments)?, list(names)?);
        let count = arguments.or(names)?.len();
        if names.is_some_and(|names| names.len() != count) {
            return None;
        }
        let mut dag = Operands::from_slice(&[operator, ValueId::ABSENT]);
        for position in 0..count {
            let [argument, name] =
                [arguments, names].map(|list| list.map_or(ValueId::UNSET, |list| list[position]));
            if name != ValueId::UNSET {
                name.as_string()?;
            }
            dag.extend([argument, as_name(name)]);
        }
        Some(self.node(Kind::Dag, TypeId::DAG, &dag))
    }
}
