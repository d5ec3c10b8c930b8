//! Turns the dags of a record into draft trees, and checks what can be seen without types.

use evaluate::{Argument, Code, Dag, Name, Record, Value, ValueKind};
use names::locate::Site;
use smallvec::SmallVec;

use super::compiler::{Compiler, Outcome};
use super::draft::{DraftId, DraftIds, Head};
use super::infer::{Cause, Reason};
use super::problem::{Problem, Remedy, counted, quoted};
use super::symbols::{NodeRole, Operator};
use super::unit::{Anchor, UnitKind};
use super::{NodeKind, codes, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Source,
    Result,
}

/// The progress through the trees of one unit.
#[derive(Default)]
pub(crate) struct Cursor {
    /// Every value is counted, mistaken or not, as [`super::unit::Unit::values`] does.
    values: usize,
    /// Each name that a `ComplexPattern` operator has bound, and to which of its operands.
    complex_operands: SmallVec<[(Name, evaluate::RecordId, usize); 4]>,
}

/// A value as it stands in a tree.
#[derive(Clone, Copy)]
struct Written<'w> {
    value: Value<'w>,
    name: Option<Name>,
    side: Side,
    depth: usize,
}

impl<'a> Compiler<'a, '_> {
    /// Fails only on a limit. Other mistakes leave [`Head::Invalid`], and fail at the next check.
    pub(crate) fn parse(
        &mut self,
        cursor: &mut Cursor,
        value: Value<'a>,
        side: Side,
    ) -> Outcome<DraftId> {
        self.parse_named(cursor, Argument { value, key: None }, side)
    }

    pub(crate) fn parse_named(
        &mut self,
        cursor: &mut Cursor,
        argument: Argument<'a>,
        side: Side,
    ) -> Outcome<DraftId> {
        self.parse_value(
            cursor,
            Written { value: argument.value, name: argument.key, side, depth: 0 },
        )
    }

    fn parse_value(&mut self, cursor: &mut Cursor, written: Written<'a>) -> Outcome<DraftId> {
        if written.depth > limits::DEPTH {
            return Err(self.too_large(&format!("is nested more than {} deep", limits::DEPTH)));
        }
        if cursor.values == limits::TREE_NODES {
            return Err(self.too_large(&format!("has more than {} nodes", limits::TREE_NODES)));
        }
        let anchor = Anchor(cursor.values as u16);
        cursor.values += 1;

        if let Some(record) = written.value.def() {
            return Ok(self.parse_record(record, written, anchor));
        }
        let Some(dag) = written.value.dag() else { return Ok(self.parse_literal(written, anchor)) };
        let mut children = DraftIds::new();
        for Argument { value, key } in dag.arguments() {
            children.push(self.parse_value(
                cursor,
                Written { value, name: key, depth: written.depth + 1, ..written },
            )?);
        }
        let node = self.parse_dag(dag, written, anchor, &children);
        if let Some(NodeKind::ComplexOperator(complex)) =
            self.draft[node].kind().filter(|_| self.draft[node].anchor == anchor)
        {
            self.check_complex_operands(cursor, complex, &children);
        }
        Ok(node)
    }

    fn parse_record(&mut self, record: Record<'a>, written: Written, anchor: Anchor) -> DraftId {
        let symbol = self.symbol(record);
        match (&symbol.operator, symbol.leaf) {
            // `imm` is short for `(imm)`.
            (Some(operator @ (Operator::Node(_) | Operator::Fragment(_))), _) => {
                self.parse_operator(record, operator, written, anchor, &[])
            }
            (_, Some(leaf)) => self.add_named(Head::Node(leaf.kind), written.name, anchor, &[], 1),
            _ if symbol.is_broken => self.invalid(anchor),
            (Some(Operator::Instruction(_) | Operator::Intrinsic(_) | Operator::Transform), _) => {
                let message =
                    format!("{} is an operator; write `({} ...)`", quoted(record), record.name());
                self.mistake(&codes::BAD_LEAF, anchor, message)
            }
            _ => {
                let message = format!(
                    "{} cannot be an operand of a pattern{}; expected a register class, value type, \
                     operand, register or constant",
                    quoted(record),
                    described(record),
                );
                self.mistake(&codes::BAD_LEAF, anchor, message)
            }
        }
    }

    fn parse_literal(&mut self, written: Written, anchor: Anchor) -> DraftId {
        let message = match (written.value.int(), written.value.kind(), written.name) {
            (Some(value), _, None) => return self.add_named(Head::Node(NodeKind::Integer(value)), None, anchor, &[], 1),
            (_, ValueKind::Unset, Some(_)) => return self.add_named(Head::Node(NodeKind::Unset), written.name, anchor, &[], 1),
            (Some(_), _, Some(name)) => {
                format!("a constant cannot have a name; write `imm:${}` to match any constant", self.text(name))
            }
            (_, ValueKind::Unset, None) => "`?` needs a name here, as in `?:$x`".to_owned(),
            (_, ValueKind::Bits(_), _) => "these bits are not all known, so they are no constant".to_owned(),
            (_, ValueKind::String(_), _) => {
                "a string cannot be an operand of a pattern; `!cast` it to get the record of that name".to_owned()
            }
            (_, ValueKind::List(_), _) => "a list cannot be an operand of a pattern".to_owned(),
            // The evaluator has reported it.
(_, ValueKind::Unresolved, _) => return self.invalid(anchor),
            _ => format!("`{:.80}` has no value here", written.value.to_string()),
        };
        self.mistake(&codes::BAD_LEAF, anchor, message)
    }

    fn parse_dag(
        &mut self,
        dag: Dag<'a>,
        written: Written<'a>,
        anchor: Anchor,
        children: &[DraftId],
    ) -> DraftId {
        let Argument { value: operator, key: own_name } = dag.head();
        if let Some(types) = operator.list() {
            let types: Option<SmallVec<[_; 2]>> = types.iter().map(Value::def).collect();
            return self.parse_cast(&types.unwrap_or_default(), written, anchor, children);
        }
        let Some(record) = operator.def() else {
            if matches!(operator.kind(), ValueKind::Unresolved) {
                return self.invalid(anchor);
            }
            let message = format!(
                "the operator of a pattern must be a record, but is `{:.80}`",
                operator.to_string()
            );
            return self.mistake(&codes::BAD_OPERATOR, anchor, message);
        };
        let symbol = self.symbol(record);
        match &symbol.operator {
            Some(Operator::Cast(_)) => self.parse_cast(&[record], written, anchor, children),
            Some(operator) => {
                let written = Written { name: own_name.or(written.name), ..written };
                self.parse_operator(record, operator, written, anchor, children)
            }
            None if symbol.is_broken => self.invalid(anchor),
            None => {
                let expected = match written.side {
                    Side::Source => "an `SDNode`, fragment, intrinsic or `ComplexPattern`",
                    Side::Result => "an instruction, `OutPatFrag` or `SDNodeXForm`",
                };
                let message = format!(
                    "{} is not an operator{}; expected {expected}",
                    quoted(record),
                    described(record)
                );
                self.mistake(&codes::BAD_OPERATOR, anchor, message)
            }
        }
    }

    fn parse_cast(
        &mut self,
        types: &[Record],
        written: Written,
        anchor: Anchor,
        children: &[DraftId],
    ) -> DraftId {
        let &[operand] = children else {
            let dag = written.value.dag().expect("a cast is a dag");
            let site = self.site_of(anchor);
            self.report(match dag.head().name().filter(|_| children.is_empty()) {
                Some(name) => {
                    let new = format!("{}:${name}", dag.operator());
                    let message = format!(
                        "the parentheses make this a cast with nothing to cast; write `{new}`"
                    );
                    Problem::new(&codes::BAD_CAST, site, message)
                        .remedy(Remedy::Replace { old: format!("({new})"), new })
                }
                None => Problem::new(
                    &codes::BAD_CAST,
                    site,
                    format!("a cast takes 1 operand, but this one has {}", children.len()),
                ),
            });
            return self.invalid(anchor);
        };
        if let Some(name) = written.name {
            let message =
                format!("a cast cannot have a name; put `:${}` on its operand", self.text(name));
            self.report(Problem::new(&codes::BAD_CAST, self.site_of(anchor).name(), message));
        }
        let node = self.draft[operand];
        if node.head != Head::Invalid && (node.results.len() != types.len() || types.is_empty()) {
            let message = format!(
                "this cast gives {}, but {} has {}",
                counted(types.len(), "type"),
                self.label(operand),
                counted(node.results.len(), "result"),
            );
            return self.mistake(&codes::BAD_CAST, anchor, message);
        }
        for (slot, &record) in node.slots().zip(types) {
            let Some(Operator::Cast(types)) = self.symbol(record).operator else {
                return self.mistake(
                    &codes::BAD_CAST,
                    anchor,
                    format!("{} is not a value type", quoted(record)),
                );
            };
            // A conflict is reported, and fails the unit at its next check.
            let _ = self.require(slot, types, Reason { cause: Cause::Cast, anchor });
        }
        operand
    }

    fn parse_operator(
        &mut self,
        record: Record<'a>,
        operator: &Operator,
        written: Written,
        anchor: Anchor,
        children: &[DraftId],
    ) -> DraftId {
        if let Some(problem) = self.misplaced(record, operator, written) {
            let code = if matches!(operator, Operator::Set) {
                &codes::BAD_SET
            } else {
                &codes::BAD_OPERATOR
            };
            return self.mistake(code, anchor, problem);
        }
        let id = record.id();
        let node = |kind: fn(_) -> NodeKind| Head::Node(kind(id));
        let (head, results, operands) = match operator {
            Operator::Node(info) => (node(NodeKind::Operator), info.results, info.operands),
            Operator::Intrinsic(info) => {
                (node(NodeKind::Intrinsic), info.result_count(), Some(info.parameter_count()))
            }
            Operator::Instruction(signature) => {
                (node(NodeKind::Instruction), signature.result_count, None)
            }
            Operator::Complex(_) => (node(NodeKind::ComplexOperator), 1, None),
            Operator::Transform => (node(NodeKind::Transform), 1, Some(1)),
            Operator::Fragment(_) => (
                Head::Fragment(id),
                self.fragment_results(record, 0),
                record.dag("Operands").map(Dag::len),
            ),
            Operator::Set => (Head::Set, 0, None),
            Operator::Implicit => (Head::Implicit, 0, None),
            Operator::Cast(_) => unreachable!("casts are parsed apart"),
        };
        if let Some(expected) = operands.filter(|&expected| expected != children.len()) {
            let site = match children.get(expected) {
                Some(_) => self.site_of(anchor).child(expected),
                None => self.head_of(anchor),
            };
            let message = format!(
                "{} takes {}, but gets {}",
                quoted(record),
                counted(expected, "operand"),
                children.len()
            );
            let note = format!("{} is defined here", quoted(record));
            self.report(
                Problem::new(&codes::OPERAND_COUNT, site, message).note(Site::record(id), note),
            );
        }
        self.add_named(head, written.name, anchor, children, results)
    }

    /// Why `operator` may not stand here.
    fn misplaced(&self, record: Record, operator: &Operator, written: Written) -> Option<String> {
        let is_statement = self.unit.kind == UnitKind::Instruction && written.depth == 0;
        let what = match (operator, written.side) {
            (Operator::Set, _) if self.unit.kind == UnitKind::Standalone => {
                return Some(
                    "`set` belongs in the pattern of an instruction; the source of a `Pat` is just the value to match"
                        .to_owned(),
                );
            }
            (Operator::Implicit, _) if !self.context.symbols.dialect.has_implicit => {
                return Some(
                    "`implicit` is no longer part of patterns; list the register in `Defs`"
                        .to_owned(),
                );
            }
            (Operator::Set | Operator::Implicit, _) if !is_statement => {
                return Some(format!(
                    "{} must be outermost in the pattern of an instruction",
                    quoted(record)
                ));
            }
            (Operator::Instruction(_), Side::Source) => "an instruction",
            (Operator::Transform, Side::Source) => "a transform",
            (Operator::Intrinsic(_), Side::Result) => "an intrinsic",
            (Operator::Node(info), Side::Result)
                if matches!(info.role, NodeRole::Other | NodeRole::Bitconvert) =>
            {
                "a DAG node"
            }
            _ => return None,
        };
        Some(match written.side {
            Side::Source => format!("{} is {what}, which only a result can hold", quoted(record)),
            Side::Result => {
                format!("{} is {what}, but a result is made of instructions", quoted(record))
            }
        })
    }

    /// How many results a use of `record` has.
    fn fragment_results(&mut self, record: Record<'a>, depth: usize) -> usize {
        if let Some(fragment) = self.finished(record.id()) {
            return fragment.result_count;
        }
        let first =
            record.list("Fragments").get(0).and_then(Value::dag).filter(|_| depth < limits::DEPTH);
        let Some(operator) = first.map(Dag::operator) else { return 0 };
        let Some(inner) = operator.def() else {
            return operator.list().map_or(0, |types| types.len());
        };
        match &self.symbol(inner).operator {
            Some(Operator::Fragment(_)) => self.fragment_results(inner, depth + 1),
            Some(Operator::Node(info)) => info.results,
            Some(Operator::Intrinsic(info)) => info.result_count(),
            Some(Operator::Instruction(signature)) => signature.result_count,
            _ => 1,
        }
    }

    fn check_complex_operands(
        &mut self,
        cursor: &mut Cursor,
        complex: evaluate::RecordId,
        children: &[DraftId],
    ) {
        for (index, &child) in children.iter().enumerate() {
            let node = self.draft[child];
            let Some(name) = node.name else {
                if node.head != Head::Invalid {
                    let message = format!(
                        "the operands of {} name what it yields, so each needs a `$name`",
                        self.quoted(complex)
                    );
                    self.refuse(&codes::BAD_LEAF, child, message);
                }
                continue;
            };
            match cursor.complex_operands.iter().find(|bound| bound.0 == name) {
                None => cursor.complex_operands.push((name, complex, index)),
                Some(&bound) if bound == (name, complex, index) => {}
                Some(&(_, first, position)) => {
                    let message = format!(
                        "`${}` already names operand {} of {}, and cannot name another",
                        self.text(name),
                        position + 1,
                        self.quoted(first),
                    );
                    self.refuse(&codes::OPERAND_MISMATCH, child, message);
                }
            }
        }
    }

    fn add_named(
        &mut self,
        head: Head,
        name: Option<Name>,
        anchor: Anchor,
        children: &[DraftId],
        results: usize,
    ) -> DraftId {
        let node = self.draft.add(head, anchor, children, results);
        self.draft[node].name = name;
        node
    }

    fn invalid(&mut self, anchor: Anchor) -> DraftId {
        self.abandon();
        self.draft.add(Head::Invalid, anchor, &[], 1)
    }

    fn mistake(&mut self, code: &'static Code, anchor: Anchor, message: String) -> DraftId {
        self.report(Problem::new(code, self.head_of(anchor), message));
        self.invalid(anchor)
    }
}

/// " (its class is `Predicate`)".
fn described(record: Record) -> String {
    let class = record.parents().next().filter(|_| !record.is_anonymous());
    class.map_or_else(String::new, |class| format!(" (its class is `{}`)", class.name()))
}

/// The arguments of `tree` and of the dags in it. Of a tree that is too large, only the first.
pub(crate) fn arguments_in(tree: Value<'_>) -> impl Iterator<Item = Argument<'_>> {
    let mut pending: SmallVec<[Argument; 16]> = SmallVec::new();
    pending.push(Argument { value: tree, key: None });
    let arguments = std::iter::from_fn(move || {
        let argument = pending.pop()?;
        if let Some(dag) = argument.value.dag() {
            pending.extend(dag.arguments().take(limits::TREE_NODES));
        }
        Some(argument)
    });
    arguments.take(limits::TREE_NODES)
}

/// The `GPR:$d` of `(i32 GPR:$d)`.
pub(crate) fn without_casts(mut argument: Argument) -> Argument {
    let is_cast =
        |dag: &Dag| dag.operator().def().is_some_and(|operator| operator.is_a("ValueType"));
    while let Some(operand) = argument.value.dag().filter(is_cast).and_then(|cast| cast.argument(0))
    {
        argument = operand;
    }
    argument
}
