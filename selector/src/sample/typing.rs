//! Infers the types that a sample leaves out.
//!
//! First the profiles of the nodes decide, as they do in patterns. Where they leave a choice, the
//! target's patterns do: if all its shifts of an `i32` take an `i8` amount, so does the sample's.

use evaluate::RecordId;
use machine::{ModeId, ValueTypeId};
use rustc_hash::FxHashSet;

use super::Problem;
use super::draft::{Draft, Drafts, Port, Shape};
use crate::context::Selector;
use crate::dag::{Opcode, Payload, Type};
use crate::subtarget::Subtarget;
use patterns::{ConstraintKind, ModeCondition, Solver, TypeVariable};

/// The types of the values of each draft.
pub(super) fn infer(
    selector: Selector<'_>,
    subtarget: &Subtarget,
    made: &mut Drafts,
) -> Result<Vec<Vec<Type>>, Problem> {
    // LLVM does not hold real nodes to their profiles, and several records with other profiles can
    // share an opcode. So a node that breaks its profile gets a second try without it.
    let mode = subtarget.mode();
    let mut exempt = FxHashSet::default();
    let mut first_problem = None;
    loop {
        let mut typing = Typing {
            selector,
            subtarget,
            mode,
            drafts: &made.drafts,
            solver: selector.patterns.solver(selector.world, mode),
            variables: Vec::new(),
        };
        let conflict = (0..made.drafts.len())
            .find_map(|index| Some((index, typing.add(index, exempt.contains(&index)).err()?)));
        let Some((index, problem)) = conflict else {
            return typing.settle().map_err(|problem| first_problem.unwrap_or(problem));
        };
        let (is_generic, is_shared) = match &made.drafts[index].shape {
            Shape::Operator { opcode, .. } => {
                (opcode.is_generic(), has_several_profiles(selector, opcode.name()))
            }
            _ => (true, false),
        };
        if is_generic && !is_shared || !exempt.insert(index) {
            return Err(first_problem.unwrap_or(problem));
        }
        if !is_shared {
            made.warnings.push(problem.clone());
        }
        first_problem.get_or_insert(problem);
    }
}

fn has_several_profiles(selector: Selector<'_>, opcode: &str) -> bool {
    let profile = |&node: &RecordId| {
        selector.world.record(node).get("TypeProfile").map(|profile| profile.id())
    };
    let nodes = selector.vocabulary().nodes(opcode);
    nodes.iter().any(|node| profile(node) != profile(&nodes[0]))
}

struct Typing<'a> {
    selector: Selector<'a>,
    subtarget: &'a Subtarget,
    mode: ModeId,
    drafts: &'a [Draft],
    solver: Solver<'a>,
    variables: Vec<Vec<TypeVariable>>,
}

impl Typing<'_> {
    fn variable(&self, port: Port) -> TypeVariable {
        self.variables[port.draft][port.result]
    }

    fn label(&self, draft: &Draft) -> String {
        match (&draft.name, &draft.shape) {
            (Some(name), _) => format!("`${name}`"),
            (_, Shape::Operator { record, .. }) => {
                format!("the result of `{}`", self.selector.name_of(*record))
            }
            (_, Shape::Integer { value, .. }) => format!("`{value}`"),
            (_, Shape::Float(value)) => format!("`{value:?}`"),
            (_, Shape::Register(Some(name)) | Shape::Condition(name)) => format!("`{name}`"),
            _ => "this operand".to_owned(),
        }
    }

    fn solve(&mut self, range: &std::ops::Range<usize>) -> Result<(), Problem> {
        self.solver.solve().map_err(|conflict| Problem::new(range.clone(), conflict.message))
    }

    fn add(&mut self, index: usize, is_exempt: bool) -> Result<(), Problem> {
        let draft = &self.drafts[index];
        let label = self.label(draft);
        let results: Vec<_> = match draft.shape {
            Shape::ValueType(ty) => vec![self.solver.value_type_operand(ty)],
            _ => (0..draft.values).map(|_| self.solver.variable(&label)).collect(),
        };
        self.variables.push(results.clone());
        for (result, types, range) in &draft.stated {
            if let [ty] = types[..] {
                self.solver.require(results[*result], ty);
                self.solve(range)?;
            }
        }
        let operands: Vec<_> = draft.operands.iter().map(|&port| self.variable(port)).collect();
        match draft.shape {
            Shape::Condition(_) => {
                if let Some(other) = self.selector.target.value_types().named("Other") {
                    self.solver.require(results[0], other);
                }
            }
            Shape::Operator { record, .. } if is_exempt => {
                self.tie_results(record, draft, &results, &operands)
            }
            Shape::Operator { record, ref opcode, .. } => {
                let patterns = self.selector.patterns;
                let (values, count) = match patterns.node(record) {
                    Some(node) => (node.results, node.operands),
                    None => (
                        results.len(),
                        patterns
                            .intrinsic(self.selector.world, record)
                            .map(|intrinsic| intrinsic.parameter_count()),
                    ),
                };
                let listed = count.map_or(operands.len(), |count| count.min(operands.len()));
                self.solver.node(record, &results[..values], &operands[..listed]);
                if let (Opcode::Load, &[_, address], &[base, offset]) =
                    (opcode, &results[..], &operands[..])
                {
                    self.solver.same(address, base);
                    self.solver.same(offset, base);
                }
            }
            _ => {}
        }
        self.solve(&draft.range)
    }

    /// Keeps of a profile only what gives an untyped result the type of an operand.
    fn tie_results(
        &mut self,
        record: RecordId,
        draft: &Draft,
        results: &[TypeVariable],
        operands: &[TypeVariable],
    ) {
        let Some(node) = self.selector.patterns.node(record) else { return };
        for (result, &variable) in results.iter().enumerate() {
            let tied = node.constraints.iter().find_map(|constraint| {
                let ConstraintKind::SameAs(other) = constraint.kind else { return None };
                let (one, other) = (constraint.operand, other);
                operands
                    .get(one.max(other).checked_sub(results.len())?)
                    .filter(|_| one.min(other) == result)
            });
            if let Some(&operand) =
                tied.filter(|_| !draft.stated.iter().any(|(stated, ..)| *stated == result))
            {
                self.solver.same(variable, operand);
            }
        }
    }

    /// The concrete types that are left for a value.
    fn choices(&self, port: Port) -> Vec<ValueTypeId> {
        let draft = &self.drafts[port.draft];
        let selector = self.selector;
        let mut choices = self.solver.candidates(self.variable(port));
        let is_pointer = choices.iter().any(|&ty| selector.is_pointer(ty));
        if choices.is_empty() || is_pointer {
            choices = selector.legal_types(self.mode);
            let may_be_pointer = |ty| match self.subtarget.pointer_type() {
                Some(pointer) => ty == pointer,
                None => selector.may_be_pointer(ty),
            };
            choices.retain(|&ty| !is_pointer || may_be_pointer(selector.type_of(ty)));
        }
        if choices.len() > 1 {
            choices.retain(|&choice| {
                let ty = selector.type_of(choice);
                let is_stated = draft.stated.iter().all(|(result, types, _)| {
                    *result != port.result || types.len() == 1 || types.contains(&choice)
                });
                is_stated
                    && match draft.shape {
                        Shape::Integer { .. } => ty.is_integer() && !ty.is_vector(),
                        Shape::Float(_) => ty.is_float() && !ty.is_vector(),
                        Shape::Uniform { .. } => ty.is_vector(),
                        _ => true,
                    }
            });
        }
        // A register class may list types that only other subtargets use.
        let is_legal = |&ty: &ValueTypeId| {
            selector.is_type_legal(self.subtarget, selector.type_of(ty)) != Some(false)
        };
        if choices.len() > 1 && self.class_types(port).is_some() && choices.iter().any(is_legal) {
            choices.retain(is_legal);
        }
        choices
    }

    /// The types of the register class that is written for a value, if it has several.
    fn class_types(&self, port: Port) -> Option<&[ValueTypeId]> {
        let mut stated = self.drafts[port.draft].stated.iter();
        let found = stated.find(|(result, types, _)| *result == port.result && types.len() > 1);
        found.map(|(_, types, _)| &types[..])
    }

    /// A value of a register class that may have several of its types takes the first.
    fn first_of_class(&self, port: Port) -> Option<ValueTypeId> {
        let choices = self.choices(port);
        self.class_types(port)?.iter().copied().find(|ty| choices.contains(ty))
    }

    fn ports(&self) -> Vec<Port> {
        let ports = |(draft, node): (usize, &Draft)| {
            (0..node.values).map(move |result| Port { draft, result })
        };
        self.drafts.iter().enumerate().flat_map(ports).collect()
    }

    fn choose(&mut self, port: Port, ty: ValueTypeId) -> Result<(), Problem> {
        self.solver.require(self.variable(port), ty);
        self.solve(&self.drafts[port.draft].range)
    }

    fn is_open(&self, port: Port) -> bool {
        let is_typed =
            |draft: &Draft| !matches!(draft.shape, Shape::ValueType(_) | Shape::Condition(_));
        is_typed(&self.drafts[port.draft])
            && !matches!(self.solver.candidates(self.variable(port))[..], [ty] if !self.selector.is_pointer(ty))
    }

    /// The types that the patterns of a node have for `port`, given the node's other types. Those of
    /// the subtarget count, or all if it has none.
    fn types_in_patterns(&self, index: usize, port: Port) -> Option<Vec<ValueTypeId>> {
        let draft = &self.drafts[index];
        let Shape::Operator { record, opcode, payload, .. } = &draft.shape else { return None };
        let results = (0..draft.values).map(|result| Port { draft: index, result });
        let ports: Vec<Port> = results.chain(draft.operands.iter().copied()).collect();
        let position = ports.iter().position(|&other| other == port)?;
        let choices: Vec<_> = ports.iter().map(|&port| self.choices(port)).collect();
        let patterns = self.selector.patterns;
        let candidates = match payload {
            Payload::Intrinsic(_) => patterns.intrinsic_candidates(*record),
            _ => patterns.candidates(opcode.name()),
        };
        let types = candidates.iter().filter_map(|&id| {
            let pattern = patterns.get(id);
            let is_in_mode = match pattern.mode() {
                ModeCondition::Any => true,
                ModeCondition::In(mode) => mode == self.mode,
                ModeCondition::Default { except } => !except.contains(&self.mode),
            };
            let source = pattern.source();
            let operands = source.children().map(|child| child.types().first().copied());
            let types: Vec<_> = (0..draft.values)
                .map(|result| source.types().get(result).copied())
                .chain(operands)
                .collect();
            let fits =
                |((ty, choices), &port): ((&Option<ValueTypeId>, &Vec<ValueTypeId>), &Port)| {
                    let is_marker = matches!(
                        self.drafts[port.draft].shape,
                        Shape::ValueType(_) | Shape::Condition(_)
                    );
                    is_marker
                        || ty
                            .is_some_and(|ty| self.selector.is_pointer(ty) || choices.contains(&ty))
                };
            let applies = is_in_mode
                && source.opcode().is_some()
                && types.iter().zip(&choices).zip(&ports).all(fits);
            let ty = types
                .get(position)
                .copied()
                .flatten()
                .filter(|&ty| applies && !self.selector.is_pointer(ty))?;
            Some((ty, self.selector.is_enabled(self.subtarget, pattern)))
        });
        let types: Vec<_> = types.collect();
        let has_enabled = types.iter().any(|&(_, is_enabled)| is_enabled);
        let mut types: Vec<_> = types
            .into_iter()
            .filter(|&(_, is_enabled)| is_enabled == has_enabled)
            .map(|(ty, _)| ty)
            .collect();
        types.sort_unstable();
        types.dedup();
        Some(types)
    }

    /// A type for `port` that needs no guess.
    fn forced(&self, port: Port) -> Option<ValueTypeId> {
        let only = |types: Vec<ValueTypeId>| (types.len() == 1).then(|| types[0]);
        only(self.choices(port)).or_else(|| {
            (0..self.drafts.len()).find_map(|index| only(self.types_in_patterns(index, port)?))
        })
    }

    /// A constant that may have any of several types, as the amount of a shift may, takes its user's.
    fn of_user(&self, port: Port) -> Option<ValueTypeId> {
        let user = self
            .drafts
            .iter()
            .position(|draft| draft.operands.contains(&port) && draft.values > 0)?;
        let [ty] = self.choices(Port { draft: user, result: 0 })[..] else { return None };
        let in_patterns = self.types_in_patterns(user, port)?;
        let is_constant = matches!(self.drafts[port.draft].shape, Shape::Integer { .. });
        (is_constant
            && self.choices(port).contains(&ty)
            && (in_patterns.is_empty() || in_patterns.contains(&ty)))
        .then_some(ty)
    }

    fn settle(&mut self) -> Result<Vec<Vec<Type>>, Problem> {
        let mut open = self.ports();
        loop {
            open.retain(|&port| self.is_open(port));
            let Some(&first) = open.first() else { break };
            // A later result that nothing uses matters to no pattern that the others leave.
            let is_unused = |port: &Port| {
                port.result > 0 && !self.drafts.iter().any(|draft| draft.operands.contains(port))
            };
            let forced = open.iter().find_map(|&port| Some((port, self.forced(port)?)));
            let free = || {
                open.iter()
                    .copied()
                    .filter(is_unused)
                    .find_map(|port| Some((port, *self.choices(port).first()?)))
            };
            let inherited = || open.iter().find_map(|&port| Some((port, self.of_user(port)?)));
            let listed = || open.iter().find_map(|&port| Some((port, self.first_of_class(port)?)));
            let Some((port, ty)) = forced.or_else(free).or_else(inherited).or_else(listed) else {
                return Err(self.unclear(first));
            };
            self.choose(port, ty)?;
            open.retain(|&other| other != port);
        }
        let mut types = vec![Vec::new(); self.drafts.len()];
        for port in self.ports() {
            let draft = &self.drafts[port.draft];
            let chosen = self.solver.candidates(self.variable(port)).first().copied();
            let ty = chosen.map_or(Type::CHAIN, |ty| self.selector.type_of(ty));
            let excludes = |(result, types, _): &&(usize, Vec<ValueTypeId>, _)| {
                *result == port.result
                    && types.len() > 1
                    && chosen.is_some_and(|ty| !types.contains(&ty))
            };
            if let Some((_, _, range)) = draft.stated.iter().find(excludes) {
                return Err(Problem::new(
                    range.clone(),
                    format!("this register class holds no `{ty}`"),
                ));
            }
            types[port.draft].push(ty);
        }
        Ok(types)
    }

    fn unclear(&self, port: Port) -> Problem {
        const SHOWN: usize = 5;
        let draft = &self.drafts[port.draft];
        let choices: Vec<_> = self
            .choices(port)
            .into_iter()
            .map(|ty| self.selector.type_of(ty).to_string())
            .collect();
        let example = choices
            .iter()
            .find(|ty| *ty == "i32")
            .or(choices.first())
            .map_or("i32", String::as_str);
        let how = match (&draft.shape, &draft.name) {
            (Shape::Input, Some(name)) => format!("{example}:${name}"),
            (Shape::Integer { value, is_target: false }, _) => format!("({example} {value})"),
            _ => format!("({example} ...)"),
        };
        let among = match choices.len() {
            0 => String::new(),
            1..=SHOWN => format!(" among {}", choices.join(", ")),
            count => format!(" among {} and {} more", choices[..SHOWN].join(", "), count - SHOWN),
        };
        let message = format!(
            "nothing decides the type of {}{among}; give it, as in `{how}`",
            self.label(draft)
        );
        Problem::new(draft.range.clone(), message)
    }
}
