//! What GlobalISel can emit.

use machine::{Operand, Operands, RegisterClassId, SubRegIndexId};

use super::source::Names;
use super::{GlobalIsel, Imported, Obstacle, Skip, is_register_class, refuse, require};
use crate::symbols::is_filled_by_default;
use crate::{BuiltinCheck, Node, NodeKind, Pattern};

impl GlobalIsel<'_> {
    pub(super) fn result(&self, pattern: Pattern, names: &Names) -> Imported {
        let (source, root) = (pattern.source(), pattern.result());
        if root.kind().is_leaf() {
            return require(
                self.leaf(root).is_some_and(is_register_class),
                Obstacle::ResultOperand,
                root,
            );
        }
        let (outputs, implicit) = (self.operands(root)?.outputs().len(), self.implicit_defs(root));
        let is_unused =
            source.predicates().any(|call| call.predicate.checks.contains(&BuiltinCheck::NoUse));
        let wanted = source.types().len();
        require(
            outputs + implicit >= wanted || outputs + implicit == 0 && is_unused,
            Obstacle::Results,
            root,
        )?;
        let kept = outputs.min(wanted);
        (0..kept).try_for_each(|index| self.class_of_output(root, index).map(drop))?;
        self.build(root, kept, names)?;
        let register = pattern.implicit_results().first();
        register.map_or(Ok(()), |&it| {
            Err(Skip { obstacle: Obstacle::PhysicalRegister, culprit: Some(it) })
        })
    }

    fn operands(&self, node: Node) -> Imported<&Operands> {
        let found =
            node.kind().record().and_then(|record| self.set.target.instructions().get(record));
        found.map_or_else(|| refuse(Obstacle::ResultOperand, node), |it| Ok(&*it.operands))
    }

    fn implicit_defs(&self, node: Node) -> usize {
        node.kind()
            .record()
            .and_then(|record| self.set.target.instructions().get(record))
            .map_or(0, |it| it.implicit_defs.len())
    }

    /// The first `kept` outputs have their registers already.
    fn build(&self, node: Node, kept: usize, names: &Names) -> Imported {
        let operands = self.operands(node)?;
        for (index, output) in operands.outputs().iter().enumerate().skip(kept) {
            if self.world.record(output.record).is_a("OptionalDefOperand") {
                let is_register = |it: Node| {
                    matches!(it.kind(), NodeKind::Register(_) | NodeKind::ZeroRegister(_))
                };
                require(
                    self.set.default_operands(output.record).all(is_register),
                    Obstacle::Results,
                    node,
                )?;
            } else {
                node.types().get(index).map_or_else(
                    || refuse(Obstacle::Results, node),
                    |&ty| self.require_type(ty, false),
                )?;
            }
        }
        let children: Vec<_> = node.children().collect();
        match (self.operator(node), &children[..]) {
            ("EXTRACT_SUBREG", &[whole, index]) => {
                let (class, index) = (self.class_of(whole), self.index(index)?);
                if !whole.kind().is_leaf() {
                    self.build_inner(whole, names)?;
                }
                let class = class?;
                let fits = self
                    .classes
                    .split(class, index)
                    .is_some_and(|(fitting, _)| fitting == class || !whole.kind().is_leaf());
                require(fits, Obstacle::RegisterClass, whole)
            }
            ("REG_SEQUENCE", [class, pairs @ ..]) => {
                self.class_of(*class)?;
                pairs.chunks_exact(2).try_for_each(|pair| {
                    self.render(pair[0], names).and(self.index(pair[1]).map(drop))
                })
            }
            ("COPY_TO_REGCLASS", &[value, class]) => {
                self.render(value, names).and(self.class_of(class).map(drop))
            }
            (name, _) => {
                self.render_inputs(node, operands.inputs(), names)?;
                match (name, &children[..]) {
                    ("INSERT_SUBREG" | "SUBREG_TO_REG", &[_, part, _]) => {
                        self.class_of(part).and(self.class_of_output(node, 0)).map(drop)
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    fn build_inner(&self, node: Node, names: &Names) -> Imported {
        let ty = node
            .types()
            .first()
            .filter(|_| self.operands(node).is_ok_and(|it| !it.outputs().is_empty()));
        ty.map_or_else(|| refuse(Obstacle::Results, node), |&ty| self.require_type(ty, false))?;
        self.build(node, 1, names)
    }

    fn render_inputs(&self, node: Node, inputs: &[Operand], names: &Names) -> Imported {
        let has_default =
            |operand: &Operand| is_filled_by_default(self.world.record(operand.record));
        let first_optional =
            inputs.iter().rposition(|it| !has_default(it)).map_or(0, |last| last + 1);
        let mut children = node.children();
        for (index, input) in inputs.iter().enumerate() {
            match (!has_default(input) || index >= first_optional)
                .then(|| children.next())
                .flatten()
            {
                Some(child) => self.render(child, names)?,
                None => self
                    .set
                    .default_operands(input.record)
                    .try_for_each(|it| self.render(it, names))?,
            }
        }
        // So the parts of a compound operand cannot be given one by one.
        require(children.next().is_none(), Obstacle::ResultOperand, node)
    }

    fn render(&self, node: Node, names: &Names) -> Imported {
        let Some(name) = node.name() else {
            return match node.kind() {
                NodeKind::Integer(_)
                | NodeKind::Register(_)
                | NodeKind::ZeroRegister(_)
                | NodeKind::SubRegIndex(_) => Ok(()),
                NodeKind::UndefinedInput(_) => {
                    node.types().iter().try_for_each(|&ty| self.require_type(ty, false))
                }
                NodeKind::Transform(_) => {
                    require(self.is_translated(node), Obstacle::Transform, node)
                }
                NodeKind::Instruction(_) => self.build_inner(node, names),
                _ => refuse(Obstacle::ResultOperand, node),
            };
        };
        let is_copied = match node.kind() {
            _ if names.yielded.contains_key(&name) => true,
            NodeKind::Complex(_) => {
                return require(self.is_translated(node), Obstacle::ComplexPattern, node);
            }
            NodeKind::Operator(_) => {
                matches!(self.operator(node), "imm" | "fpimm" | "bb" | "timm" | "tframeindex")
            }
            NodeKind::ValueType(_) => true,
            NodeKind::Unset => names.operands.contains(&name),
            _ => self.leaf(node).is_some_and(is_register_class),
        };
        require(is_copied, Obstacle::ResultOperand, node)
    }

    fn index(&self, node: Node) -> Imported<SubRegIndexId> {
        let index = self.leaf(node).and_then(|it| self.set.target.registers().index_of(it.id()));
        index.map_or_else(|| refuse(Obstacle::ResultOperand, node), Ok)
    }

    fn class_of(&self, node: Node) -> Imported<RegisterClassId> {
        match node.kind() {
            NodeKind::Instruction(_) if !node.types().is_empty() => self.class_of_output(node, 0),
            _ => self
                .leaf(node)
                .and_then(|it| self.classes.named(it))
                .map_or_else(|| refuse(Obstacle::RegisterClass, node), Ok),
        }
    }

    fn class_of_output(&self, node: Node, output: usize) -> Imported<RegisterClassId> {
        let children: Vec<_> = node.children().collect();
        let around = |index| self.classes.around(*node.types().first()?, self.index(index).ok()?);
        let class = match (self.operator(node), &children[..]) {
            ("REG_SEQUENCE", &[class, ..]) | ("COPY_TO_REGCLASS", &[_, class]) => {
                self.leaf(class).and_then(|it| self.classes.named(it))
            }
            ("INSERT_SUBREG", &[whole, _, index]) => {
                self.class_of(whole).ok().or_else(|| around(index))
            }
            ("SUBREG_TO_REG", &[_, _, index]) => around(index),
            ("EXTRACT_SUBREG", &[whole, index]) => {
                self.classes.split(self.class_of(whole)?, self.index(index)?).map(|(_, part)| part)
            }
            _ => self
                .operands(node)?
                .all()
                .get(output)
                .and_then(|it| self.classes.named(self.world.record(it.record))),
        };
        class.map_or_else(|| refuse(Obstacle::RegisterClass, node), Ok)
    }
}
