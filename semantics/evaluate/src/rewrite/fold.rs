//! What each operator gives once its operands are known. Until then it is stuck.

use std::cmp::Ordering;

use crate::engine::Engine;
use crate::store::*;
use crate::{Severity, codes};

/// Where a fold happens. Lookups by name depend on it.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub(crate) in_record: bool,
    /// The record that is in its final pass.
    pub(crate) own: Option<RecordId>,
    /// What is not defined by now never will be.
    pub(crate) is_final: bool,
}

impl Context {
    pub(crate) const OUTSIDE: Self = Self { in_record: false, own: None, is_final: false };
    pub(crate) const RECORD: Self = Self { in_record: true, ..Self::OUTSIDE };
}

impl Engine<'_> {
    /// The result of an operator, or the operator itself if it is stuck.
    pub(crate) fn apply(
        &mut self,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
        context: Context,
    ) -> ValueId {
        self.fold(kind, type_id, operands, context)
            .unwrap_or_else(|| self.node(kind, type_id, operands))
    }

    pub(crate) fn fold(
        &mut self,
        kind: Kind,
        type_id: TypeId,
        operands: &[ValueId],
        context: Context,
    ) -> Option<ValueId> {
        use Kind::*;
        if operands.contains(&ValueId::FAILED) {
            return Some(ValueId::FAILED);
        }
        let first = operands[0];
        match kind {
            Cast => self.fold_cast(first, type_id, context),
            Field => self.fold_field(first.as_def()?, operands[1].as_string()?, context),
            If => Some(operands[if self.store.numeric(first)? != 0 { 1 } else { 2 }]),
            Cond => self.fold_cond(type_id, operands),
            Not => Some(self.truth(self.store.numeric(first)? == 0)),
            Initialized => {
                self.store.is_concrete(first).then(|| self.truth(first != ValueId::UNSET))
            }
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => Some(self.arithmetic(
                kind,
                self.store.numeric(first)?,
                self.store.numeric(operands[1])?,
            )),
            LogTwo => Some(match self.store.numeric(first)? {
                number @ ..=0 => {
                    self.fail(&codes::BAD_OPERATION, format!("`!logtwo` of {number} is undefined"))
                }
                number => self.int(number.ilog2().into()),
            }),
            Eq | Ne | Le | Lt | Ge | Gt => {
                self.fold_comparison(kind, first, operands[1]).map(ValueId::bit)
            }
            Size | Empty => {
                let size = self.size_of(first)?;
                Some(if kind == Size { self.int(size as i64) } else { self.truth(size == 0) })
            }
            IsA => self.fold_is_a(first, TypeId::new(operands[1].as_number())),
            Exists => {
                self.fold_exists(first.as_string()?, TypeId::new(operands[1].as_number()), context)
            }
            Instances if context.in_record && !context.is_final => None,
            Instances => {
                Some(self.fold_instances(first.as_string()?, TypeId::new(operands[1].as_number())))
            }
            Subst => self.fold_subst(type_id, operands),
            StrConcat | Interleave | Substr | Find | ToLower | ToUpper | Match | Repr => {
                self.fold_string(kind, operands)
            }
            Head | Tail | Element | Slice | ListConcat | ListSplat | ListRemove | ListFlatten
            | Range | InclusiveRange => self.fold_list(kind, operands),
            Foreach | Filter | Sort | Foldl => {
                self.fold_iteration(kind, type_id, operands, Context { is_final: false, ..context })
            }
            Con | MakeDag | GetDagOp | SetDagOp | GetDagOpName | SetDagOpName | GetDagArg
            | SetDagArg | GetDagName | SetDagName => self.fold_dag(kind, type_id, operands),
            LargeInt | Bits | List | Dag | Variable | BitOf | AnonymousName | Instance => None,
        }
    }

    /// Most tests give an `int`; only comparisons and `!match` give a `bit`.
    fn truth(&mut self, holds: bool) -> ValueId {
        self.int(holds.into())
    }

    fn size_of(&self, value: ValueId) -> Option<usize> {
        if let Some(text) = value.as_string() {
            return Some(self.store.names.bytes(text).len());
        }
        let node = self.store.node(value)?;
        match node.kind() {
            Kind::List => Some(node.operands().len()),
            Kind::Dag => Some(node.operands().len() / 2 - 1),
            _ => None,
        }
    }

    fn arithmetic(&mut self, kind: Kind, left: i64, right: i64) -> ValueId {
        if matches!(kind, Kind::Shl | Kind::Sra | Kind::Srl) && !(0..64).contains(&right) {
            let message =
                format!("the shift count of `{}` is {right}, outside 0..63", kind.operator_name());
            let mut report = self.blamed(&codes::SHIFT_COUNT, message);
            if self.is_since(22) {
                report.severity = Severity::Error;
            }
            self.report(report);
        }
        let result = match kind {
            Kind::Add => left.wrapping_add(right),
            Kind::Sub => left.wrapping_sub(right),
            Kind::Mul => left.wrapping_mul(right),
            Kind::And => left & right,
            Kind::Or => left | right,
            Kind::Xor => left ^ right,
            // The count wraps, as it does in `llvm-tblgen` on 64-bit processors.
            Kind::Shl => left.wrapping_shl(right as u32),
            Kind::Sra => left.wrapping_shr(right as u32),
            Kind::Srl => (left as u64).wrapping_shr(right as u32) as i64,
            _ => match left.checked_div(right) {
                Some(quotient) => quotient,
                None if right == 0 => {
                    return self.fail(&codes::BAD_OPERATION, format!("division of {left} by zero"));
                }
                None => {
                    return self.fail(
                        &codes::BAD_OPERATION,
                        format!("division of {left} by -1 overflows"),
                    );
                }
            },
        };
        self.int(result)
    }

    /// The order of two numbers or two strings.
    pub(crate) fn order(&self, left: ValueId, right: ValueId) -> Option<Ordering> {
        match (left.as_string(), right.as_string()) {
            (Some(left), Some(right)) => {
                Some(self.store.names.bytes(left).cmp(self.store.names.bytes(right)))
            }
            _ => Some(self.store.numeric(left)?.cmp(&self.store.numeric(right)?)),
        }
    }

    fn fold_comparison(&self, kind: Kind, left: ValueId, right: ValueId) -> Option<bool> {
        if let Kind::Eq | Kind::Ne = kind {
            let equal = match (left.as_string(), right.as_string()) {
                (Some(left), Some(right)) => left == right,
                _ if left.as_def().and(right.as_def()).is_some() => left == right,
                _ => self.store.numeric(left)? == self.store.numeric(right)?,
            };
            return Some(equal == (kind == Kind::Eq));
        }
        let order = self.order(left, right)?;
        Some(match kind {
            Kind::Le => order.is_le(),
            Kind::Lt => order.is_lt(),
            Kind::Ge => order.is_ge(),
            _ => order.is_gt(),
        })
    }

    fn fold_cond(&mut self, type_id: TypeId, arms: &[ValueId]) -> Option<ValueId> {
        for arm in arms.chunks(2) {
            if self.store.numeric(arm[0])? != 0 {
                return self
                    .convert(arm[1], type_id)
                    .or_else(|| self.cast_chosen_arm(arm[1], type_id));
            }
        }
        Some(self.fail(&codes::BAD_OPERATION, "no condition of this `!cond` is true".into()))
    }

    fn cast_chosen_arm(&mut self, value: ValueId, type_id: TypeId) -> Option<ValueId> {
        let message = format!(
            "`llvm-tblgen` crashes or loses the value here: this `!cond` gives {}, but {}; put a `!cast` on that result",
            self.a_type(type_id),
            self.what_is(value)
        );
        self.fail(&codes::BREAKS_LLVM, message);
        self.cast(value, type_id)
    }

    /// The record of that name. The one that is being defined counts only in its final pass.
    fn find_record(&mut self, name: Name, context: Context) -> Option<RecordId> {
        self.find_def(name).or_else(|| {
            let own = context.own.filter(|_| context.is_final)?;
            (self.record_name(own).as_string() == Some(name)).then_some(own)
        })
    }

    fn fold_cast(&mut self, value: ValueId, to: TypeId, context: Context) -> Option<ValueId> {
        if to == TypeId::STRING {
            if let Some(record) = value.as_def() {
                return Some(self.record_name(record));
            }
            if let Some(number) = self.store.numeric(value) {
                return Some(self.string(itoa::Buffer::new().format(number).as_bytes(), false));
            }
        }
        let Some(name) = value.as_string().filter(|_| self.store.type_classes(to).is_some()) else {
            return self.convert(value, to);
        };
        let Some(record) = self.find_record(name, context) else {
            return context.is_final.then(|| self.fail_unknown_record(name, to));
        };
        let record = ValueId::def(record);
        if !self.is_a(self.store.type_of(record), to) {
            let message =
                format!("`!cast` needs {}, but {}", self.a_type(to), self.what_is(record));
            return Some(self.fail(&codes::TYPE_MISMATCH, message));
        }
        Some(record)
    }

    fn fold_field(&mut self, record: RecordId, name: Name, context: Context) -> Option<ValueId> {
        if context.own == Some(record) {
            let (owner, field) = (self.show(ValueId::def(record)), self.text(name));
            let message = format!(
                "`{owner}` cannot read its own field `{field}` through its name; write just `{field}`"
            );
            return Some(self.fail(&codes::SELF_REFERENCE, message));
        }
        let Some(value) = self.read_field(record, name) else {
            // A class that was completed after the record was made has fields that the record lacks.
            let record = ValueId::def(record);
            if self.is_uncertain(self.store.type_of(record)) {
                return Some(ValueId::FAILED);
            }
            let message = format!("`{}` has no field `{}`", self.show(record), self.text(name));
            return Some(self.fail(&codes::UNKNOWN_FIELD, message));
        };
        self.store.is_concrete(value).then_some(value)
    }

    fn fold_is_a(&mut self, value: ValueId, wanted: TypeId) -> Option<ValueId> {
        let actual = self.store.type_of(value);
        if value == ValueId::UNSET {
            return None;
        }
        if self.is_convertible(actual, wanted) {
            return Some(if self.is_uncertain(actual) {
                ValueId::FAILED
            } else {
                self.truth(true)
            });
        }
        // An unresolved record may still turn out to be of a subclass.
        let is_settled = self.store.type_classes(wanted).is_none()
            || value.as_def().is_some()
            || (self.store.is_concrete(value) && !self.is_convertible(wanted, actual));
        is_settled.then(|| self.truth(false))
    }

    fn fold_exists(&mut self, name: Name, wanted: TypeId, context: Context) -> Option<ValueId> {
        let exists = match self.find_record(name, context) {
            Some(record) => self.is_a(self.store.type_of(ValueId::def(record)), wanted),
            None if context.is_final => false,
            None => return None,
        };
        Some(self.truth(exists))
    }

    fn fold_instances(&mut self, pattern: Name, element_type: TypeId) -> ValueId {
        let Some(regex) = self.regex(pattern) else { return ValueId::FAILED };
        let records = match self.store.type_classes(element_type) {
            Some(&[class]) => self.find_derived(class),
            _ => Vec::new(),
        };
        self.step(records.len() * 4);
        let mut matching = Vec::new();
        for record in records {
            if let Some(name) = self.record_name(record).as_string()
                && regex.is_match(self.store.names.bytes(name))
            {
                matching.push((name, ValueId::def(record)));
            }
        }
        let names = &self.store.names;
        matching.sort_by(|left, right| compare_numeric(names.bytes(left.0), names.bytes(right.0)));
        let elements: Vec<_> = matching.into_iter().map(|(_, record)| record).collect();
        self.list(element_type, &elements)
    }

    fn fold_subst(&mut self, type_id: TypeId, operands: &[ValueId]) -> Option<ValueId> {
        let &[target, replacement, value] = operands else { return None };
        if operands.iter().all(|operand| operand.as_def().is_some()) {
            return Some(if value == target { replacement } else { value });
        }
        if operands.iter().all(|&operand| self.store.kind(operand) == Some(Kind::Variable)) {
            let is_target = self.store.variable_name(value) == self.store.variable_name(target);
            let chosen =
                self.operands(if is_target { replacement } else { value }, Kind::Variable)?;
            return Some(self.node(Kind::Variable, type_id, &chosen));
        }
        Some(self.replace_all(target.as_string()?, replacement.as_string()?, value.as_string()?))
    }
}
