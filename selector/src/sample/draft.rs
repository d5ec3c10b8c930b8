//! Resolves the names of DAG text, and gives nodes whose types are still open.

use std::ops::Range;
use std::sync::Arc;

use evaluate::{Record, RecordId, closest_name};
use machine::{ModeId, ValueTypeId};
use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::literals::{Literal, literal};
use super::term::{Attribute, DEPTH_LIMIT, SEQUENCE, Term, TermKind};
use super::{OPERAND_CLASSES, OPERATOR_CLASSES, Problem, Word, fragments};
use crate::context::Selector;
use crate::dag::{Opcode, Payload};
use patterns::{Properties, Property};

/// Types are solved again for each node, to know which one is at fault.
const DRAFT_LIMIT: usize = 1000;

/// One result of a [`Draft`], counted as in the DAG: values, then the chain, then glue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Port {
    pub draft: usize,
    pub result: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// An `SDNode` or an intrinsic.
    Operator {
        record: RecordId,
        opcode: Opcode,
        properties: Properties,
        payload: Payload,
    },
    /// A value in a virtual register.
    Input,
    /// A constant; an integer becomes floating-point if its type says so.
    Integer {
        value: i128,
        is_target: bool,
    },
    Float(f64),
    /// A vector with all bits clear or all set.
    Uniform {
        is_ones: bool,
    },
    Register(Option<Arc<str>>),
    Condition(Arc<str>),
    ValueType(ValueTypeId),
}

#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub range: Range<usize>,
    pub shape: Shape,
    pub name: Option<String>,
    /// How many results are values.
    pub values: usize,
    pub operands: Vec<Port>,
    pub chains: Vec<Port>,
    pub glue: Option<Port>,
    pub attributes: Attributes,
    /// The types that the text allows for a result, and where it says so.
    pub stated: Vec<(usize, Vec<ValueTypeId>, Range<usize>)>,
    /// The fragments that were written for this node, and whose C++ must hold for it.
    pub claims: Vec<(RecordId, Range<usize>)>,
}

impl Draft {
    pub(super) fn has(&self, property: Property) -> bool {
        matches!(self.shape, Shape::Operator { properties, .. } if properties.has(property))
    }

    fn glue_result(&self) -> Option<usize> {
        self.has(Property::OutGlue).then(|| self.values + usize::from(self.has(Property::HasChain)))
    }
}

/// The nodes of a sample, each after its operands.
#[derive(Debug, Default)]
pub(super) struct Drafts {
    pub drafts: Vec<Draft>,
    /// The values that leave the basic block. The answer is about the last.
    pub roots: Vec<Port>,
    pub warnings: Vec<Problem>,
}

pub(super) fn draft(selector: Selector<'_>, mode: ModeId, term: &Term) -> Result<Drafts, Problem> {
    let mut drafter = Drafter {
        selector,
        mode,
        made: Drafts::default(),
        names: FxHashMap::default(),
        chains: Vec::new(),
        depth: 0,
    };
    let items = match &term.kind {
        TermKind::Apply { operator, operands, .. }
            if operator.text == SEQUENCE && !operands.is_empty() =>
        {
            &operands[..]
        }
        _ => std::slice::from_ref(term),
    };
    for item in items {
        let first = drafter.made.drafts.len();
        let root = drafter.term(item)?;
        drafter.made.roots.push(root);
        let chained = drafter
            .made
            .drafts
            .iter()
            .enumerate()
            .skip(first)
            .filter(|(_, draft)| draft.has(Property::HasChain));
        let chains: Vec<_> =
            chained.map(|(draft, node)| Port { draft, result: node.values }).collect();
        if !chains.is_empty() {
            drafter.chains = chains;
        }
    }
    Ok(drafter.made)
}

pub(super) fn wrong_count(
    name: &str,
    wanted: usize,
    found: usize,
    range: &Range<usize>,
) -> Problem {
    let plural = if wanted == 1 { "" } else { "s" };
    Problem::new(range.clone(), format!("`{name}` takes {wanted} operand{plural}, but has {found}"))
}

struct Drafter<'a> {
    selector: Selector<'a>,
    mode: ModeId,
    made: Drafts,
    /// With the place of the name that defined it.
    names: FxHashMap<String, (Port, Range<usize>)>,
    /// The chains of the earlier items of a sequence.
    chains: Vec<Port>,
    depth: usize,
}

impl<'a> Drafter<'a> {
    fn term(&mut self, term: &Term) -> Result<Port, Problem> {
        self.depth += 1;
        if self.depth > 2 * DEPTH_LIMIT || self.made.drafts.len() > DRAFT_LIMIT {
            let message = format!(
                "a sample may have {DRAFT_LIMIT} nodes, and a fragment may not contain itself"
            );
            return Err(Problem::new(term.range.clone(), message));
        }
        let mut port = self.named_term(term)?;
        if let Some(result) = term.result {
            let draft = &self.made.drafts[port.draft];
            let count = draft.values
                + usize::from(draft.has(Property::HasChain))
                + usize::from(draft.has(Property::OutGlue));
            if result >= count {
                let message = format!(
                    "this node has no result {result}; its results are counted from 0, and it has {count}"
                );
                return Err(Problem::new(term.range.clone(), message));
            }
            port.result = result;
        }
        self.depth -= 1;
        Ok(port)
    }

    fn named_term(&mut self, term: &Term) -> Result<Port, Problem> {
        let Some(name) = &term.name else { return self.unnamed_term(term, None) };
        let types = match &term.kind {
            TermKind::Unset => Some(Vec::new()),
            TermKind::Word(word) => self.types_of_leaf(self.record(word, &OPERAND_CLASSES)?),
            _ => None,
        };
        let earlier = self.names.get(&name.text).cloned();
        let port = match (earlier, &types) {
            // A fragment that uses a parameter twice repeats the very same text.
            (Some((port, range)), _) if types.is_some() || range == name.range => port,
            (Some(_), _) => {
                let message = format!(
                    "`${0}` already names a node; write `${0}` alone to use it again",
                    name.text
                );
                return Err(Problem::new(name.range.clone(), message));
            }
            (None, Some(_)) => self.leaf(Shape::Input, &term.range),
            (None, None) => self.unnamed_term(term, Some(&name.text))?,
        };
        if self.names.get(&name.text).is_some_and(|(inner, _)| *inner != port) {
            return Err(Problem::new(
                name.range.clone(),
                format!("`${}` is used inside the node that it names", name.text),
            ));
        }
        self.names.entry(name.text.clone()).or_insert((port, name.range.clone()));
        self.made.drafts[port.draft].name.get_or_insert_with(|| name.text.clone());
        if let Some(types) = types.filter(|types| !types.is_empty()) {
            self.state(
                Port { result: term.result.unwrap_or(port.result), ..port },
                types,
                &term.range,
            )?;
        }
        Ok(port)
    }

    fn unnamed_term(&mut self, term: &Term, name: Option<&str>) -> Result<Port, Problem> {
        let range = &term.range;
        match &term.kind {
            TermKind::Integer(value) => {
                Ok(self.leaf(Shape::Integer { value: *value, is_target: false }, range))
            }
            TermKind::Float(value) => Ok(self.leaf(Shape::Float(*value), range)),
            TermKind::Unset => Ok(self.leaf(Shape::Input, range)),
            TermKind::Symbol(symbol) => {
                let example = if symbol.starts_with('@') {
                    "(globaladdr @name)"
                } else {
                    "(externalsym \"name\")"
                };
                Err(Problem::new(
                    range.clone(),
                    format!("a symbol needs an operator, as in `{example}`"),
                ))
            }
            TermKind::Word(word) => self.word(word, name, range),
            TermKind::Apply { operator, .. } if operator.text == SEQUENCE => Err(Problem::new(
                operator.range.clone(),
                "`!seq` stands outermost, and holds at least one dag",
            )),
            TermKind::Apply { operator, attributes, operands } => {
                let record = self.record(operator, &OPERATOR_CLASSES)?;
                let port = self.apply(record, operator, operands, name, range)?;
                self.read_attributes(port, attributes)?;
                Ok(port)
            }
        }
    }

    fn record(&self, word: &Word, classes: &[&str]) -> Result<Record<'a>, Problem> {
        let world = self.selector.world;
        world.def(&word.text).ok_or_else(|| {
            let names: Vec<_> = classes
                .iter()
                .flat_map(|&class| world.derived_in_order(class))
                .map(Record::name)
                .collect();
            // Users know many nodes from dumps, by names that are not those of their records.
            let vocabulary = self.selector.vocabulary();
            let dumped = vocabulary
                .nodes(vocabulary.opcode_of_dumped(&word.text, false).name())
                .first()
                .map(|&node| world.record(node).name());
            let suggestion = dumped
                .as_deref()
                .or_else(|| closest_name(&word.text, names.iter().map(|name| &**name)));
            Problem::new(word.range.clone(), format!("no record is named `{}`", word.text))
                .suggest(suggestion)
        })
    }

    fn value_type(&self, record: Record<'_>) -> Option<ValueTypeId> {
        self.selector.target.value_types().of_record(record.id())?.get(self.mode).copied()
    }

    /// The types that `record:$name` allows, if it stands for a value in a register. Empty means any.
    fn types_of_leaf(&self, record: Record<'_>) -> Option<Vec<ValueTypeId>> {
        let registers = self.selector.target.registers();
        let class = if record.is_a("RegisterOperand") { record.def("RegClass")? } else { record };
        if let Some(class) = registers.class_of(class.id()) {
            return Some(
                registers[class].types.iter().filter_map(|ty| ty.get(self.mode).copied()).collect(),
            );
        }
        self.value_type(record)
            .map(|ty| vec![ty])
            .or_else(|| (record.name() == "node").then(Vec::new))
    }

    fn state(
        &mut self,
        port: Port,
        types: Vec<ValueTypeId>,
        range: &Range<usize>,
    ) -> Result<(), Problem> {
        let draft = &mut self.made.drafts[port.draft];
        if port.result >= draft.values {
            return Err(Problem::new(range.clone(), "there is no value here to give a type to"));
        }
        draft.stated.push((port.result, types, range.clone()));
        Ok(())
    }

    fn leaf(&mut self, shape: Shape, range: &Range<usize>) -> Port {
        self.made.drafts.push(Draft {
            range: range.clone(),
            shape,
            name: None,
            values: 1,
            operands: Vec::new(),
            chains: Vec::new(),
            glue: None,
            attributes: Attributes::default(),
            stated: Vec::new(),
            claims: Vec::new(),
        });
        Port { draft: self.made.drafts.len() - 1, result: 0 }
    }

    fn word(
        &mut self,
        word: &Word,
        name: Option<&str>,
        range: &Range<usize>,
    ) -> Result<Port, Problem> {
        if let ("inf" | "nan", Ok(value)) = (word.text.as_str(), word.text.parse()) {
            return Ok(self.leaf(Shape::Float(value), range));
        }
        let record = self.record(word, &OPERAND_CLASSES)?;
        let shape = match word.text.as_str() {
            "immAllOnesV" => Shape::Uniform { is_ones: true },
            "immAllZerosV" => Shape::Uniform { is_ones: false },
            "zero_reg" => Shape::Register(None),
            text if record.is_a("CondCode") => Shape::Condition(text.into()),
            text if record.is_a("Register") => Shape::Register(Some(text.into())),
            _ if let Some(ty) = self.value_type(record) => Shape::ValueType(ty),
            text if self.types_of_leaf(record).is_some() => {
                let problem = Problem::new(range.clone(), "a value in a register needs a name");
                return Err(problem.suggest(Some(&format!("{text}:$x"))));
            }
            text if record.is_a("ImmLeaf") => {
                let message =
                    format!("`{text}` stands for many constants; a sample needs one, such as `4`");
                return Err(Problem::new(range.clone(), message));
            }
            _ => return self.apply(record, word, &[], name, range),
        };
        Ok(self.leaf(shape, range))
    }

    fn apply(
        &mut self,
        record: Record<'a>,
        operator: &Word,
        operands: &[Term],
        name: Option<&str>,
        range: &Range<usize>,
    ) -> Result<Port, Problem> {
        let patterns = self.selector.patterns;
        let text = &operator.text;
        let fail = |message: String| Err(Problem::new(operator.range.clone(), message));
        if let Some(ty) = self.value_type(record) {
            let [operand] = operands else {
                return Err(wrong_count(text, 1, operands.len(), range));
            };
            let port = self.term(operand)?;
            self.state(port, vec![ty], range)?;
            return Ok(port);
        }
        if record.is_a("PatFrags") {
            return self.fragment(record, operands, range);
        }
        if let Some(node) = patterns.node(record.id()) {
            let payload =
                match literal(&Opcode::named(&node.opcode), operator, operands, name, range)? {
                    Some(Literal::Constant(shape)) => return Ok(self.leaf(shape, range)),
                    Some(Literal::Payload(payload)) => Some(payload),
                    None => None,
                };
            let operands = if payload.is_some() { &[] } else { operands };
            let shape = Shape::Operator {
                record: record.id(),
                opcode: Opcode::named(&node.opcode),
                properties: node.properties,
                payload: payload.unwrap_or(Payload::None),
            };
            return self.operator(shape, node.results, node.operands, operator, operands, range);
        }
        if let Some(intrinsic) = patterns.intrinsic(self.selector.world, record.id()) {
            let payload = Payload::Intrinsic(text.as_str().into());
            let shape = Shape::Operator {
                record: record.id(),
                opcode: Opcode::named(&intrinsic.opcode),
                properties: intrinsic.properties,
                payload,
            };
            return self.operator(
                shape,
                intrinsic.result_count(),
                Some(intrinsic.parameter_count()),
                operator,
                operands,
                range,
            );
        }
        if record.is_a("Instruction") {
            fail(format!("`{text}` is an instruction, but a sample is the DAG before selection"))
        } else if record.is_a("ComplexPattern") || record.is_a("Operand") {
            fail(format!(
                "`{text}` stands for many operands; a sample needs one, such as `(i32 4)` or `i32:$x`"
            ))
        } else {
            fail(format!("`{text}` is not an `SDNode`, a fragment, an intrinsic or a value type"))
        }
    }

    fn fragment(
        &mut self,
        record: Record<'a>,
        operands: &[Term],
        range: &Range<usize>,
    ) -> Result<Port, Problem> {
        // `(simm12 5)` is the constant 5, with the claim that it fits.
        let is_immediate = record.is_a("ImmLeaf")
            && matches!(operands, [Term { kind: TermKind::Integer(_) | TermKind::Float(_), .. }]);
        let parameters = record.dag("Operands").map_or(0, |parameters| parameters.len());
        let (chain, own) = match operands {
            _ if is_immediate => (None, &[][..]),
            [first, rest @ ..] if rest.len() == parameters => (self.chain(first)?, rest),
            _ => (None, operands),
        };
        let mut body = fragments::expand(
            record,
            if chain.is_some() || is_immediate { own } else { operands },
            range,
        )?;
        if is_immediate
            && let TermKind::Apply { operands: inner, .. } = &mut body.kind
            && let [Term { kind, .. }] = &mut inner[..]
            && let TermKind::Word(operator) = kind
        {
            *kind = TermKind::Apply {
                operator: operator.clone(),
                attributes: Vec::new(),
                operands: operands.to_vec(),
            };
        }
        let port = self.term(&body)?;
        if let Some(chain) = chain {
            let draft = &mut self.made.drafts[port.draft];
            if !draft.has(Property::HasChain) || port.draft <= chain.draft {
                return Err(Problem::new(
                    range.clone(),
                    format!("`{}` takes no chain", record.name()),
                ));
            }
            draft.chains = vec![chain];
        }
        if let Some(predicate) = self.selector.patterns.predicate(record.id()) {
            let draft = &mut self.made.drafts[port.draft];
            for check in predicate.checks.iter() {
                fragments::satisfy(self.selector, &mut draft.attributes, check);
            }
            if predicate.has_code && !predicate.uses_operands {
                draft.claims.push((record.id(), range.clone()));
            }
        }
        Ok(port)
    }

    /// The chain that a term stands for, if it stands for one.
    fn chain(&mut self, term: &Term) -> Result<Option<Port>, Problem> {
        let port = self.term(term)?;
        let source = &self.made.drafts[port.draft];
        Ok((source.has(Property::HasChain) && port.result == source.values).then_some(port))
    }

    fn operator(
        &mut self,
        shape: Shape,
        values: usize,
        count: Option<usize>,
        operator: &Word,
        terms: &[Term],
        range: &Range<usize>,
    ) -> Result<Port, Problem> {
        let ports = terms.iter().map(|term| self.term(term)).collect::<Result<Vec<_>, _>>()?;
        let port = self.leaf(shape, range);
        let mut draft = Draft { values, ..self.made.drafts[port.draft].clone() };
        let takes_glue = draft.has(Property::InGlue) || draft.has(Property::OptInGlue);
        for (index, (operand, term)) in ports.into_iter().zip(terms).enumerate() {
            let source = &self.made.drafts[operand.draft];
            // A node without values is written for its glue in the last place, and for its chain in the first.
            let glue = source
                .glue_result()
                .filter(|&glue| term.result.is_none() || glue == operand.result);
            match glue {
                _ if operand.result < source.values => draft.operands.push(operand),
                Some(result) if takes_glue && index + 1 == terms.len() => {
                    draft.glue = Some(Port { result, ..operand })
                }
                _ if index == 0
                    && draft.has(Property::HasChain)
                    && source.has(Property::HasChain)
                    && operand.result == source.values =>
                {
                    draft.chains.push(operand)
                }
                _ => {
                    let message = format!(
                        "this is no value, and `{}` takes no chain or glue here",
                        operator.text
                    );
                    return Err(Problem::new(term.range.clone(), message));
                }
            }
        }
        if draft.chains.is_empty() && draft.has(Property::HasChain) {
            draft.chains = self.chains.clone();
        }
        if let Some(count) = count {
            self.check_count(&mut draft, count, operator)?;
        }
        self.made.drafts[port.draft] = draft;
        Ok(port)
    }

    /// Real nodes often have more operands than their profiles list, since no pattern looks at them.
    fn check_count(
        &mut self,
        draft: &mut Draft,
        count: usize,
        operator: &Word,
    ) -> Result<(), Problem> {
        let Shape::Operator { opcode, .. } = &draft.shape else { return Ok(()) };
        let problem = wrong_count(&operator.text, count, draft.operands.len(), &draft.range);
        let Some(extra) = draft.operands.get(count..) else { return Err(problem) };
        let is_marker = |port: &Port| {
            matches!(
                self.made.drafts[port.draft].shape,
                Shape::Integer { is_target: true, .. } | Shape::ValueType(_)
            )
        };
        if *opcode == Opcode::Load && extra.len() == 1 {
            // An indexed load, which also gives the new address.
            draft.values += 1;
        } else if !draft.has(Property::Variadic) && !extra.iter().all(is_marker) {
            let is_open_ended = ["FP_ROUND", "INTRINSIC", "CONCAT_VECTORS"]
                .iter()
                .any(|name| opcode.name().contains(name));
            if opcode.is_generic() && !is_open_ended {
                return Err(problem);
            }
            self.made.warnings.push(problem);
        }
        Ok(())
    }

    fn read_attributes(&mut self, port: Port, attributes: &[Attribute]) -> Result<(), Problem> {
        let draft = &mut self.made.drafts[port.draft];
        let has_memory = draft.has(Property::MemOperand)
            || matches!(draft.shape, Shape::Operator { payload: Payload::Intrinsic(_), .. })
                && draft.has(Property::HasChain);
        for attribute in attributes {
            draft.attributes.read(attribute, has_memory)?;
        }
        for (result, word) in std::mem::take(&mut draft.attributes.types).into_iter().enumerate() {
            let ty = self.value_type(self.record(&word, &["ValueType"])?);
            let ty = ty.ok_or_else(|| {
                Problem::new(word.range.clone(), format!("`{}` is not a value type", word.text))
            })?;
            self.state(Port { result, ..port }, vec![ty], &word.range)?;
        }
        Ok(())
    }
}
