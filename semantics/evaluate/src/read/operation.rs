//! The bang operators in the text: the types of their operands and results.

use smallvec::SmallVec;
use syntax::{BangOperator, Cursor, SyntaxKind};

use crate::codes;
use crate::engine::{Engine, Operands};
use crate::explain::report::Report;
use crate::store::*;

/// One use of an operator.
struct Call<'a, 't> {
    node: Cursor<'t>,
    operands: &'a [Cursor<'t>],
    expected: Option<TypeId>,
    /// In `<...>` after the name.
    type_argument: Option<TypeId>,
}

/// What an operand must be.
#[derive(Clone, Copy)]
enum Need {
    Anything,
    /// Anything but `?`.
    Typed,
    /// Of this type, or convertible to it.
    Like(TypeId),
    Exactly(TypeId),
    /// The same, or `?`.
    Optional(TypeId),
    List,
    /// A position or a name.
    Key,
}

impl Engine<'_> {
    /// `value` if its type passes `test`. Otherwise that is reported.
    pub(crate) fn require(
        &mut self,
        value: ValueId,
        node: Cursor<'_>,
        wanted: &str,
        test: impl FnOnce(&mut Self, TypeId) -> bool,
    ) -> ValueId {
        if self.passes(value, test) { value } else { self.mismatch(node.range(), wanted, value) }
    }

    fn passes(&mut self, value: ValueId, test: impl FnOnce(&mut Self, TypeId) -> bool) -> bool {
        let own = self.store.type_of(value);
        if own == TypeId::UNKNOWN { value != ValueId::UNSET } else { test(self, own) }
    }

    fn is_list(&self, type_id: TypeId) -> bool {
        self.store.element_type(type_id).is_some()
    }

    fn operand(&mut self, node: Cursor<'_>, need: Need) -> ValueId {
        let value =
            self.value(Some(node), if let Need::Like(wanted) = need { Some(wanted) } else { None });
        let (is_met, wanted) = match need {
            Need::Anything => return value,
            Need::Optional(_) if value == ValueId::UNSET => return value,
            Need::Typed => return self.require(value, node, "a value", |_, _| true),
            Need::List => {
                return self.require(value, node, "a list", |engine, own| engine.is_list(own));
            }
            Need::Key => {
                return self.require(value, node, "an `int` or a `string`", |_, own| {
                    matches!(own, TypeId::INT | TypeId::STRING)
                });
            }
            Need::Like(wanted) => (
                self.passes(value, |engine, own| engine.common_type(wanted, own).is_some()),
                wanted,
            ),
            Need::Exactly(wanted) | Need::Optional(wanted) => {
                (self.passes(value, |_, own| own == wanted), wanted)
            }
        };
        if is_met { value } else { self.mismatch(node.range(), &self.a_type(wanted), value) }
    }

    /// The last need also holds for all operands after it.
    fn operands_of(&mut self, call: &Call<'_, '_>, needs: &[Need]) -> Operands {
        let needs = needs.iter().chain(needs.last().into_iter().cycle());
        call.operands.iter().zip(needs).map(|(&node, &need)| self.operand(node, need)).collect()
    }

    /// An operator whose result type does not depend on its operands.
    fn simple(
        &mut self,
        call: &Call<'_, '_>,
        kind: Kind,
        result: TypeId,
        needs: &[Need],
    ) -> ValueId {
        let operands = self.operands_of(call, needs);
        self.apply_at(call.node.range(), kind, result, &operands)
    }

    /// `llvm-tblgen` holds the result of some operators against their place before any suffix or
    /// `#` is applied, so `string s = !add(1, 2) # "x"` is an error.
    fn fits_place(&mut self, call: &Call<'_, '_>, result: TypeId) -> bool {
        let Some(expected) =
            call.expected.filter(|&expected| !self.is_convertible(result, expected))
        else {
            return true;
        };
        let message =
            format!("expected {}, but this gives {}", self.a_type(expected), self.a_type(result));
        self.error(&codes::TYPE_MISMATCH, self.span(call.node.range()), message);
        false
    }

    /// More than two operands are grouped from the right.
    fn chain(
        &mut self,
        call: &Call<'_, '_>,
        kind: Kind,
        result: TypeId,
        operands: Operands,
    ) -> ValueId {
        if !self.fits_place(call, result) {
            return ValueId::FAILED;
        }
        let joined = operands
            .into_iter()
            .rev()
            .reduce(|right, left| self.apply_at(call.node.range(), kind, result, &[left, right]));
        joined.unwrap_or(ValueId::FAILED)
    }

    fn binary(
        &mut self,
        call: &Call<'_, '_>,
        kind: Kind,
        result: TypeId,
        needs: &[Need],
    ) -> ValueId {
        let operands = self.operands_of(call, needs);
        self.chain(call, kind, result, operands)
    }

    pub(crate) fn operation(&mut self, node: Cursor<'_>, expected: Option<TypeId>) -> ValueId {
        let Some(bang) = node.token(SyntaxKind::Bang) else { return ValueId::FAILED };
        let Some(operator) = BangOperator::from_text(bang.text) else { return ValueId::FAILED };
        let operands: SmallVec<[_; 6]> = node
            .nodes()
            .filter(|child| child.kind().is_value() || child.kind() == SyntaxKind::Arm)
            .collect();
        let info = operator.info();
        if !(info.min_operands..=info.max_operands).contains(&operands.len()) {
            return ValueId::FAILED;
        }
        if self.version.is_some() {
            let span = self.span(bang.range);
            self.unsupported(span, bang.text, info.since);
            if bang.text[1..] != *info.name {
                self.removed(span, &format!("`{}`", bang.text), 22, &format!("`!{}`", info.name));
            }
        }
        if let Some(code) = node.type_node().filter(|given| given.has(SyntaxKind::CodeKeyword)) {
            let message = "a bang operator cannot take the type `code`".into();
            let report = Report::new(&codes::TYPE_MISMATCH, self.span(code.range()), message);
            self.report(report.suggest(Some("string".into())));
        }
        let type_argument = node.type_node().map(|given| self.type_of_node(Some(given)));
        let value =
            self.call(operator, &Call { node, operands: &operands, expected, type_argument });
        if type_argument == Some(TypeId::UNKNOWN) { ValueId::FAILED } else { value }
    }

    fn call(&mut self, operator: BangOperator, call: &Call<'_, '_>) -> ValueId {
        use {BangOperator as Bang, Need::*};
        let (bit, int, string, dag) = (TypeId::BIT, TypeId::INT, TypeId::STRING, TypeId::DAG);
        let given = call.type_argument.unwrap_or(TypeId::UNKNOWN);
        let mut arithmetic = |kind| self.binary(call, kind, int, &[Like(int)]);
        match operator {
            Bang::Add => arithmetic(Kind::Add),
            Bang::Sub => arithmetic(Kind::Sub),
            Bang::Mul => arithmetic(Kind::Mul),
            Bang::Div => arithmetic(Kind::Div),
            Bang::And => arithmetic(Kind::And),
            Bang::Or => arithmetic(Kind::Or),
            Bang::Xor => arithmetic(Kind::Xor),
            Bang::Shl => arithmetic(Kind::Shl),
            Bang::Sra => arithmetic(Kind::Sra),
            Bang::Srl => arithmetic(Kind::Srl),
            Bang::Not => self.simple(call, Kind::Not, int, &[Anything]),
            Bang::LogTwo => self.simple(call, Kind::LogTwo, int, &[Anything]),
            Bang::Eq => self.comparison(call, Kind::Eq),
            Bang::Ne => self.comparison(call, Kind::Ne),
            Bang::Le => self.comparison(call, Kind::Le),
            Bang::Lt => self.comparison(call, Kind::Lt),
            Bang::Ge => self.comparison(call, Kind::Ge),
            Bang::Gt => self.comparison(call, Kind::Gt),

            Bang::If => self.choice(call),
            Bang::Cond | Bang::Switch => self.cases(call, operator == Bang::Switch),
            Bang::Cast => self.simple(call, Kind::Cast, given, &[Anything]),
            Bang::Initialized => self.simple(call, Kind::Initialized, int, &[Anything]),
            Bang::IsA => self.query(call, Kind::IsA, int, Anything),
            Bang::Exists => self.query(call, Kind::Exists, int, Exactly(string)),
            Bang::Instances => {
                let result = self.list_type(given);
                self.query(call, Kind::Instances, result, Exactly(string))
            }
            Bang::Size => self.measure(call, Kind::Size),
            Bang::Empty => self.measure(call, Kind::Empty),

            Bang::StrConcat => self.binary(call, Kind::StrConcat, string, &[Like(string)]),
            Bang::Match => self.binary(call, Kind::Match, bit, &[Like(string)]),
            Bang::Repr => self.simple(call, Kind::Repr, string, &[Anything]),
            Bang::ToLower => self.simple(call, Kind::ToLower, string, &[Anything]),
            Bang::ToUpper => self.simple(call, Kind::ToUpper, string, &[Anything]),
            Bang::Substr => self.with_default(call, Kind::Substr, string, Optional(int), i64::MAX),
            Bang::Find => self.with_default(call, Kind::Find, int, Optional(string), 0),
            Bang::Interleave => self.interleave_call(call),
            Bang::Subst => self.subst_call(call),

            Bang::Head => self.list_part(call, Kind::Head),
            Bang::Tail => self.list_part(call, Kind::Tail),
            Bang::ListFlatten => self.list_part(call, Kind::ListFlatten),
            Bang::ListConcat => self.lists(call, Kind::ListConcat),
            Bang::ListRemove => self.lists(call, Kind::ListRemove),
            Bang::ListSplat => {
                let operands = self.operands_of(call, &[Typed, Exactly(int)]);
                let result = self.list_type(self.store.type_of(operands[0]));
                self.chain(call, Kind::ListSplat, result, operands)
            }
            Bang::Range => self.range_call(call),
            Bang::Foreach => self.iteration(call, Kind::Foreach),
            Bang::Filter => self.iteration(call, Kind::Filter),
            Bang::Sort => self.iteration(call, Kind::Sort),
            Bang::Foldl => self.foldl(call),

            Bang::Con => self.binary(call, Kind::Con, dag, &[Like(dag)]),
            Bang::Dag => self.dag_call(call),
            Bang::GetDagOp
                if given != TypeId::UNKNOWN && self.store.type_classes(given).is_none() =>
            {
                self.error(
                    &codes::TYPE_MISMATCH,
                    self.span(call.node.range()),
                    "the type of `!getdagop` must be a class".into(),
                )
            }
            Bang::GetDagOp => self.simple(
                call,
                Kind::GetDagOp,
                call.type_argument.unwrap_or(TypeId::ANY_RECORD),
                &[Anything],
            ),
            Bang::SetDagOp => {
                self.binary(call, Kind::SetDagOp, dag, &[Like(dag), Like(TypeId::ANY_RECORD)])
            }
            Bang::GetDagOpName => self.simple(call, Kind::GetDagOpName, string, &[Anything]),
            Bang::SetDagOpName => {
                self.binary(call, Kind::SetDagOpName, dag, &[Like(dag), Like(string)])
            }
            Bang::GetDagArg => self.binary(call, Kind::GetDagArg, given, &[Like(dag), Typed]),
            Bang::GetDagName => {
                self.binary(call, Kind::GetDagName, string, &[Like(dag), Like(int)])
            }
            Bang::SetDagArg => self.simple(call, Kind::SetDagArg, dag, &[Anything, Key, Anything]),
            Bang::SetDagName => {
                self.simple(call, Kind::SetDagName, dag, &[Anything, Key, Optional(string)])
            }
        }
    }

    fn comparison(&mut self, call: &Call<'_, '_>, kind: Kind) -> ValueId {
        let is_equality = matches!(kind, Kind::Eq | Kind::Ne);
        let wanted =
            if is_equality { "a number, a string or a record" } else { "a number or a string" };
        let left = self.operand(call.operands[0], Need::Anything);
        let left = self.require(left, call.operands[0], wanted, |engine, own| {
            own == TypeId::STRING
                || engine.is_convertible(own, TypeId::INT)
                || (is_equality && engine.store.type_classes(own).is_some())
        });
        let right = self.operand(call.operands[1], Need::Like(self.store.type_of(left)));
        self.chain(call, kind, TypeId::BIT, Operands::from_slice(&[left, right]))
    }

    /// The type that all of the results of `!if` or `!cond` fit.
    fn result_type(
        &mut self,
        call: &Call<'_, '_>,
        results: &[(ValueId, Cursor<'_>)],
    ) -> Option<TypeId> {
        let mut common = TypeId::UNKNOWN;
        for &(result, node) in results {
            let Some(joined) = self.common_type(common, self.store.type_of(result)) else {
                self.mismatch(
                    node.range(),
                    &format!("{}, like the results before it", self.a_type(common)),
                    result,
                );
                return None;
            };
            common = joined;
        }
        if results.iter().all(|&(result, _)| result == ValueId::UNSET) {
            self.error(
                &codes::UNTYPED_VALUE,
                self.span(call.node.range()),
                "every result is `?`, so this has no type".into(),
            );
            return None;
        }
        Some(common)
    }

    fn choice(&mut self, call: &Call<'_, '_>) -> ValueId {
        let condition = self.operand(call.operands[0], Need::Anything);
        let results = [1, 2].map(|position| {
            (self.value(Some(call.operands[position]), call.expected), call.operands[position])
        });
        let Some(result) = self.result_type(call, &results) else { return ValueId::FAILED };
        self.apply_at(call.node.range(), Kind::If, result, &[condition, results[0].0, results[1].0])
    }

    /// `!switch(key, case: value, default)` is a `!cond` that compares the key with each case.
    fn cases(&mut self, call: &Call<'_, '_>, is_switch: bool) -> ValueId {
        let key = is_switch.then(|| self.operand(call.operands[0], Need::Typed));
        let (mut arms, mut results) = (Operands::new(), Vec::new());
        for &arm in &call.operands[usize::from(is_switch)..] {
            let mut parts = arm.values();
            let (condition, result) = match (arm.kind(), parts.next(), key) {
                (SyntaxKind::Arm, Some(case), Some(key)) => {
                    let case_value = self.operand(case, Need::Like(self.store.type_of(key)));
                    (
                        self.apply_at(case.range(), Kind::Eq, TypeId::BIT, &[key, case_value]),
                        parts.next(),
                    )
                }
                (SyntaxKind::Arm, condition, _) => (self.value(condition, None), parts.next()),
                _ => (self.int(1), Some(arm)),
            };
            let value = self.value(result, call.expected);
            arms.extend([condition, value]);
            results.push((value, result.unwrap_or(arm)));
        }
        let Some(result) = self.result_type(call, &results) else { return ValueId::FAILED };
        self.apply_at(call.node.range(), Kind::Cond, result, &arms)
    }

    /// An operator that asks about its type argument.
    fn query(&mut self, call: &Call<'_, '_>, kind: Kind, result: TypeId, need: Need) -> ValueId {
        let subject = match call.operands.first() {
            Some(&subject) => self.operand(subject, need),
            None => ValueId::string(self.name(".*")),
        };
        let Some(asked) = call.type_argument else { return ValueId::FAILED };
        self.apply_at(call.node.range(), kind, result, &[subject, ValueId::number(asked.index())])
    }

    fn measure(&mut self, call: &Call<'_, '_>, kind: Kind) -> ValueId {
        let subject = self.operand(call.operands[0], Need::Anything);
        let subject =
            self.require(subject, call.operands[0], "a string, a list or a dag", |engine, own| {
                matches!(own, TypeId::STRING | TypeId::DAG) || engine.is_list(own)
            });
        self.apply_at(call.node.range(), kind, TypeId::INT, &[subject])
    }

    /// `!substr` and `!find`: a string, a second operand, and a number that may be left out.
    fn with_default(
        &mut self,
        call: &Call<'_, '_>,
        kind: Kind,
        result: TypeId,
        second: Need,
        default: i64,
    ) -> ValueId {
        let mut operands = self.operands_of(
            call,
            &[Need::Optional(TypeId::STRING), second, Need::Optional(TypeId::INT)],
        );
        if operands.len() == 2 {
            operands.push(self.int(default));
        }
        if self.fits_place(call, result) {
            self.apply_at(call.node.range(), kind, result, &operands)
        } else {
            ValueId::FAILED
        }
    }

    fn interleave_call(&mut self, call: &Call<'_, '_>) -> ValueId {
        let mut operands = self.operands_of(call, &[Need::Anything, Need::Exactly(TypeId::STRING)]);
        operands[0] = self.require(
            operands[0],
            call.operands[0],
            "a list of strings or numbers",
            |engine, own| {
                engine.store.element_type(own).is_some_and(|element| {
                    element == TypeId::STRING || engine.is_convertible(element, TypeId::INT)
                })
            },
        );
        self.chain(call, Kind::Interleave, TypeId::STRING, operands)
    }

    fn subst_call(&mut self, call: &Call<'_, '_>) -> ValueId {
        let target = self.operand(call.operands[0], Need::Anything);
        let [replacement, subject] =
            [1, 2].map(|position| self.value(Some(call.operands[position]), call.expected));
        let subject = self.require(subject, call.operands[2], "a value", |_, _| true);
        self.apply_at(
            call.node.range(),
            Kind::Subst,
            self.store.type_of(subject),
            &[target, replacement, subject],
        )
    }

    fn list_part(&mut self, call: &Call<'_, '_>, kind: Kind) -> ValueId {
        let (node, list) = (call.operands[0], self.operand(call.operands[0], Need::List));
        // Of a known list, the first element gives the type.
        let element = match self.store.operands(list, Kind::List) {
            Some([]) => {
                return self.error(
                    &codes::BAD_OPERATION,
                    self.span(node.range()),
                    format!("`{}` is given an empty list", kind.operator_name()),
                );
            }
            Some([ValueId::UNSET, ..]) => {
                return self.mismatch(node.range(), "a first element with a type", ValueId::UNSET);
            }
            Some(&[first, ..]) => self.store.type_of(first),
            None => self.store.element_type(self.store.type_of(list)).unwrap_or(TypeId::UNKNOWN),
        };
        let is_element = kind == Kind::Head || (kind == Kind::ListFlatten && self.is_list(element));
        let result = if is_element { element } else { self.list_type(element) };
        self.apply_at(call.node.range(), kind, result, &[list])
    }

    /// Each operand is expected to be like all before it.
    fn lists(&mut self, call: &Call<'_, '_>, kind: Kind) -> ValueId {
        let (mut common, mut operands) = (call.expected, Operands::new());
        for &node in call.operands {
            let list = self.operand(node, common.map_or(Need::List, Need::Like));
            let own = self.store.type_of(list);
            common = common.map_or(Some(own), |common| self.common_type(common, own));
            operands.push(list);
        }
        let unchecked = Call { expected: None, ..*call };
        self.chain(&unchecked, kind, common.unwrap_or(TypeId::UNKNOWN), operands)
    }

    fn range_call(&mut self, call: &Call<'_, '_>) -> ValueId {
        let (range, result) = (call.node.range(), self.list_type(TypeId::INT));
        let (zero, one) = (self.int(0), self.int(1));
        let operands = if let [only] = *call.operands {
            let end = self.operand(only, Need::Anything);
            let end = self.require(end, only, "an `int` or a list", |engine, own| {
                own == TypeId::INT || engine.is_list(own)
            });
            let is_list = self.is_list(self.store.type_of(end));
            [
                zero,
                if is_list { self.apply_at(range, Kind::Size, TypeId::INT, &[end]) } else { end },
                one,
            ]
        } else {
            let given = self.operands_of(call, &[Need::Exactly(TypeId::INT)]);
            if let Some(step) = call.operands.get(2) {
                self.unsupported(self.span(step.range()), "the step of `!range`", 18);
            }
            [given[0], given[1], given.get(2).copied().unwrap_or(one)]
        };
        self.apply_at(range, Kind::Range, result, &operands)
    }

    fn dag_call(&mut self, call: &Call<'_, '_>) -> ValueId {
        let names_type = self.list_type(TypeId::STRING);
        let mut operands =
            self.operands_of(call, &[Need::Anything, Need::Anything, Need::Optional(names_type)]);
        if operands[1] != ValueId::UNSET || operands[2] == ValueId::UNSET {
            operands[1] = self.require(operands[1], call.operands[1], "a list", |engine, own| {
                engine.is_list(own)
            });
        }
        self.apply_at(call.node.range(), Kind::MakeDag, TypeId::DAG, &operands)
    }

    /// Evaluates `body` with variables bound. Returns it, followed by their names.
    fn bound_body(
        &mut self,
        variables: &[(Cursor<'_>, TypeId)],
        body: Cursor<'_>,
        expected: Option<TypeId>,
    ) -> Operands {
        let saved = self.scopes.enter_record();
        let mut names = Operands::new();
        for &(node, type_id) in variables {
            let Some(token) = node.name().filter(|_| node.kind() == SyntaxKind::Identifier) else {
                names.push(ValueId::FAILED);
                continue;
            };
            let name = self.name(token.text);
            if self.open_field(name).is_some()
                || (self.scopes.is_bound(name) && !names.contains(&ValueId::string(name)))
            {
                let message = format!("`{}` is already a field or a variable here", token.text);
                self.error(&codes::DUPLICATE_DEFINITION, self.span(token.range), message);
            }
            let variable = self.variable(name, type_id);
            self.scopes.bind_in_operator(name, variable);
            names.push(ValueId::string(name));
        }
        names.insert(0, self.value(Some(body), expected));
        self.scopes.restore(saved);
        names
    }

    fn iteration(&mut self, call: &Call<'_, '_>, kind: Kind) -> ValueId {
        let &[variable, subject_node, body_node] = call.operands else { return ValueId::FAILED };
        let subject = self.operand(subject_node, Need::Anything);
        let wanted = if kind == Kind::Foreach { "a list or a dag" } else { "a list" };
        let subject = self.require(subject, subject_node, wanted, |engine, own| {
            engine.is_list(own) || (kind == Kind::Foreach && own == TypeId::DAG)
        });
        let subject_type = self.store.type_of(subject);
        let item_type = self.store.element_type(subject_type).unwrap_or(subject_type);
        let body_expected = match (kind, call.expected) {
            _ if subject_type == TypeId::DAG => None,
            (Kind::Foreach, Some(expected)) => {
                Some(self.store.element_type(expected).unwrap_or(TypeId::UNKNOWN))
            }
            (Kind::Filter, Some(_)) => Some(TypeId::INT),
            _ => None,
        };
        let mut operands = self.bound_body(&[(variable, item_type)], body_node, body_expected);
        let mut result = subject_type;
        if kind == Kind::Foreach && subject_type != TypeId::DAG {
            operands[0] = self.require(operands[0], body_node, "a value", |_, _| true);
            result = self.list_type(self.store.type_of(operands[0]));
        } else if kind == Kind::Sort {
            operands[0] =
                self.require(operands[0], body_node, "a number or a string", |engine, own| {
                    own == TypeId::STRING || engine.is_convertible(own, TypeId::INT)
                });
        }
        operands.insert(0, subject);
        // Only whether it is a list counts here.
        let shape =
            if subject_type == TypeId::DAG { TypeId::DAG } else { self.list_type(TypeId::UNKNOWN) };
        if operands.contains(&ValueId::FAILED)
            || (subject_type != TypeId::UNKNOWN
                && call.expected.is_some_and(|expected| !self.is_a(shape, expected))
                && !self.fits_place(call, result))
        {
            return ValueId::FAILED;
        }
        self.apply_at(call.node.range(), kind, result, &operands)
    }

    fn foldl(&mut self, call: &Call<'_, '_>) -> ValueId {
        let &[start, list, accumulator, variable, body] = call.operands else {
            return ValueId::FAILED;
        };
        let (start, list) = (self.operand(start, Need::Typed), self.operand(list, Need::List));
        let result = self.store.type_of(start);
        let item_type =
            self.store.element_type(self.store.type_of(list)).unwrap_or(TypeId::UNKNOWN);
        let mut operands =
            self.bound_body(&[(accumulator, result), (variable, item_type)], body, None);
        if result != TypeId::UNKNOWN && !self.passes(operands[0], |_, own| own == result) {
            return self.mismatch(
                body.range(),
                &format!("{}, exactly like the start of `!foldl`", self.a_type(result)),
                operands[0],
            );
        }
        operands.insert_from_slice(0, &[start, list]);
        self.apply_at(call.node.range(), Kind::Foldl, result, &operands)
    }
}
