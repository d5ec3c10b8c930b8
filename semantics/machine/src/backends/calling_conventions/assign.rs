//! Runs a convention on the types of some arguments, as `CCState` does for the generated code.

use evaluate::{Record, RecordId, World};
use names::locate::Site;
use rustc_hash::FxHashSet;

use super::kind_of;
use crate::{ModeId, RegisterId, Target, UnitId, ValueTypeId};

/// Conventions may delegate in a circle.
const MOST_STEPS: usize = 100_000;
const DEPTH: usize = 200;
/// How many ways through undecided conditions are tried for one argument.
const MOST_WAYS: usize = 64;

/// An argument without attributes, of a C function that has a fixed number of them.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Counted from 0.
    pub index: usize,
    /// As it was given.
    pub value_type: ValueTypeId,
    /// What the rules so far have made of it.
    pub location_type: ValueTypeId,
}

/// Where an argument goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Into a register.
    Register(RegisterId),
    /// To this offset in the area for arguments.
    Stack(u64),
    /// No rule takes it.
    Unhandled,
    /// It hangs on C++, for this reason.
    Unknown(String),
}

/// A rule that applied to an argument.
#[derive(Clone, Debug)]
pub struct Step {
    /// The convention that has it.
    pub convention: RecordId,
    /// Where it is listed there.
    pub site: Site,
    /// What it did.
    pub text: String,
}

/// The way of one argument.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// Where it ends.
    pub destination: Destination,
    /// The type that it has there.
    pub location_type: ValueTypeId,
    /// A pointer to it is passed.
    pub is_indirect: bool,
    /// In order.
    pub steps: Vec<Step>,
}

/// What only the target's C++ knows.
#[derive(Clone, Copy)]
pub struct Oracle<'a> {
    /// Answers the C++ of a condition, or says why it cannot.
    pub decide: &'a dyn Fn(&str, Argument) -> Result<bool, String>,
    /// That of the data layout, in bytes.
    pub alignment: &'a dyn Fn(ValueTypeId) -> Option<u64>,
}

#[derive(Clone)]
struct State<'a> {
    world: &'a World,
    target: &'a Target,
    mode: ModeId,
    oracle: Oracle<'a>,
    taken: FxHashSet<UnitId>,
    stack: u64,
    steps: Vec<Step>,
    is_indirect: bool,
    budget: usize,
    /// How the undecided conditions are taken, in turn. The rest are taken to fail.
    guesses: Vec<bool>,
    /// For each of those met: why it is undecided, and the steps up to it.
    doubts: Vec<(String, Vec<Step>)>,
}

/// The way of each argument, in order.
pub fn assign(
    target: &Target,
    mode: ModeId,
    convention: Record,
    types: &[ValueTypeId],
    oracle: Oracle,
) -> Vec<Assignment> {
    let (taken, steps, guesses, doubts) = Default::default();
    let (world, stack, is_indirect, budget) = (convention.world(), 0, false, MOST_STEPS);
    let mut state = State {
        world,
        target,
        mode,
        oracle,
        taken,
        stack,
        steps,
        is_indirect,
        budget,
        guesses,
        doubts,
    };
    let mut is_lost = false;
    let assign = |(index, &value_type): (usize, &ValueTypeId)| {
        let argument = Argument { index, value_type, location_type: value_type };
        let found = match is_lost {
            true => Err(("an earlier argument may have taken any place".to_owned(), Vec::new())),
            false => state.place(convention, argument),
        };
        let assignment = found.unwrap_or_else(|(reason, steps)| Assignment {
            destination: Destination::Unknown(reason),
            location_type: value_type,
            is_indirect: false,
            steps,
        });
        is_lost = matches!(assignment.destination, Destination::Unknown(_));
        assignment
    };
    types.iter().enumerate().map(assign).collect()
}

fn names(action: Record, field: &str) -> String {
    let names = action
        .list(field)
        .iter()
        .map(|it| it.string().map_or_else(|| it.to_string(), str::to_owned));
    names.collect::<Vec<_>>().join(", ")
}

/// A rule in words, with its conditions first.
pub fn describe(rule: Record) -> String {
    let words = |action: Record| {
        let text = |field| {
            action
                .get(field)
                .map(|it| it.string().map_or_else(|| it.to_string(), str::to_owned))
                .unwrap_or_default()
        };
        match kind_of(action).map_or("", |(kind, _)| kind) {
            "CCIfType" => format!("`{}`", names(action, "VTs")),
            "CCIf" => format!(
                "if `{}`",
                text("Predicate").rsplit_once("Subtarget").map_or(
                    text("Predicate"),
                    |(_, call)| call.rsplit(").").next().unwrap_or(call).to_owned()
                )
            ),
            "CCDelegateTo" => format!("as in `{}`", text("CC")),
            "CCAssignToStack" | "CCAssignToStackWithShadow" => "on the stack".to_owned(),
            "CCPassByVal" => "copied to the stack".to_owned(),
            "CCPassIndirect" => format!("by a pointer of type `{}`", text("DestTy")),
            "CCCustom" => format!("as `{}` decides", text("FuncName")),
            _ if action.get("RegList").is_some() => format!("in `{}`", names(action, "RegList")),
            _ if action.get("DestTy").is_some() => format!("as `{}`", text("DestTy")),
            _ => "as C++ decides".to_owned(),
        }
    };
    std::iter::successors(Some(rule), |it| it.def("SubAction"))
        .take(DEPTH)
        .map(words)
        .collect::<Vec<_>>()
        .join(": ")
}

impl State<'_> {
    /// Tries each undecided condition both ways. It fails with the one that makes a difference.
    fn place(
        &mut self,
        convention: Record,
        argument: Argument,
    ) -> Result<Assignment, (String, Vec<Step>)> {
        let follow = |guesses| {
            let (mut state, mut argument) = (Self { guesses, ..self.clone() }, argument);
            let destination = state.run(convention, &mut argument, 0);
            (state, argument, destination.unwrap_or(Destination::Unhandled))
        };
        let (first, Argument { location_type, .. }, destination) = follow(Vec::new());
        let mut pending = first.other_guesses();
        for tried in 0.. {
            let Some(guesses) = pending.pop() else { break };
            let (mut other, _, elsewhere) = follow(guesses);
            let is_same = (&other.taken, other.stack, other.is_indirect, &elsewhere)
                == (&first.taken, first.stack, first.is_indirect, &destination);
            if !is_same || tried == MOST_WAYS {
                return Err(other.doubts.swap_remove(other.guesses.len() - 1));
            }
            pending.extend(other.other_guesses());
        }
        let State { taken, stack, steps, is_indirect, .. } = first;
        (self.taken, self.stack) = (taken, stack);
        Ok(Assignment { destination, location_type, is_indirect, steps })
    }

    /// The ways that leave this one at a condition for which it had no guess, the earliest last.
    fn other_guesses(&self) -> Vec<Vec<bool>> {
        let way = |turn| {
            let before = self.guesses.iter().copied().chain(std::iter::repeat(false)).take(turn);
            before.chain([true]).collect()
        };
        (self.guesses.len()..self.doubts.len()).rev().map(way).collect()
    }

    /// `None` if no rule takes the argument.
    fn run(
        &mut self,
        convention: Record,
        argument: &mut Argument,
        depth: usize,
    ) -> Option<Destination> {
        if convention.bit("Custom") == Some(true) {
            return Some(Destination::Unknown(format!(
                "`{}` is written in C++",
                convention.name()
            )));
        }
        convention.defs("Actions").enumerate().find_map(|(index, rule)| {
            let step = Step {
                convention: convention.id(),
                site: Site::field(convention.id(), "Actions").child(index),
                text: describe(rule),
            };
            self.apply(rule, step, argument, depth)
        })
    }

    fn type_of(&self, record: Record) -> Option<ValueTypeId> {
        self.target.value_types().of_record(record.id())?.get(self.mode).copied()
    }

    fn apply(
        &mut self,
        action: Record,
        mut step: Step,
        argument: &mut Argument,
        depth: usize,
    ) -> Option<Destination> {
        self.budget = self.budget.saturating_sub(1);
        if self.budget == 0 || depth > DEPTH {
            return Some(Destination::Unknown("the rules go round in a circle".to_owned()));
        }
        let kind = kind_of(action).map_or("", |(kind, _)| kind);
        let holds = match (kind, action.string("Predicate").unwrap_or_default()) {
            ("CCIfType", _) => Some(Ok(action
                .defs("VTs")
                .any(|it| self.type_of(it) == Some(argument.location_type)))),
            // The numbers of the conventions are in a header that need not be there.
            ("CCIf", code) if action.is_a("CCIfCC") => Some(Ok(code.trim_end().ends_with("::C"))),
            ("CCIf", code) => Some((self.oracle.decide)(code, *argument)),
            _ => None,
        };
        let destination = match (holds, kind) {
            (Some(Ok(holds)), _) => {
                return self.apply(
                    action.def("SubAction").filter(|_| holds)?,
                    step,
                    argument,
                    depth + 1,
                );
            }
            (Some(Err(reason)), _) if self.may_apply(action, *argument) => {
                let holds = self.guesses.get(self.doubts.len()) == Some(&true);
                self.doubts.push((reason, [&self.steps[..], std::slice::from_ref(&step)].concat()));
                if holds {
                    return self.apply(action.def("SubAction")?, step, argument, depth + 1);
                }
                step.text += ", which is undecided and changes no place";
                None
            }
            (Some(Err(_)), _) => return None,
            (None, "CCDelegateTo") => {
                self.steps.push(step);
                // A delegate that fails leaves the type as it was.
                let (mut own, was_indirect) = (*argument, self.is_indirect);
                let destination = self.run(action.def("CC")?, &mut own, depth + 1);
                (*argument, self.is_indirect) = if destination.is_some() {
                    (own, self.is_indirect)
                } else {
                    (*argument, was_indirect)
                };
                return destination;
            }
            (None, "CCAssignToStack" | "CCAssignToStackWithShadow") => {
                self.registers(action, "ShadowRegList").into_iter().for_each(|it| self.take(it));
                Some(self.reserve(action, argument.location_type))
            }
            _ if action.get("RegList").is_some() => {
                let register = self.first_free(action).map(Destination::Register);
                step.text += if register.is_none() { ", which are taken" } else { "" };
                let is_lost = register.is_some() && kind == "CCAssignToRegAndStack";
                let slot = is_lost.then(|| self.reserve(action, argument.location_type));
                slot.filter(|it| matches!(it, Destination::Unknown(_))).or(register)
            }
            _ if let Some(ty) = action.def("DestTy").and_then(|it| self.type_of(it)) => {
                argument.location_type = ty;
                self.is_indirect |= kind == "CCPassIndirect";
                None
            }
            _ => Some(Destination::Unknown(
                action
                    .string("FuncName")
                    .map_or("C++ decides".to_owned(), |name| format!("`{name}` decides, in C++")),
            )),
        };
        self.steps.push(step);
        destination
    }

    /// Whether the conditions inside an undecided one leave its action any chance.
    fn may_apply(&self, action: Record, argument: Argument) -> bool {
        std::iter::successors(action.def("SubAction"), |it| it.def("SubAction")).take(DEPTH).all(
            |inner| match inner.string("Predicate") {
                _ if inner.is_a("CCIfType") => {
                    inner.defs("VTs").any(|it| self.type_of(it) == Some(argument.location_type))
                }
                Some(code) => (self.oracle.decide)(code, argument) != Ok(false),
                None => true,
            },
        )
    }

    fn registers(&self, action: Record, field: &str) -> Vec<RegisterId> {
        let registers = self.target.registers();
        let register = |value: evaluate::Value| match value.string() {
            Some(name) => registers.iter().find(|(_, it)| it.name == name).map(|(id, _)| id),
            None => registers.register_of(value.def()?.id()),
        };
        self.world.record(action.id()).list(field).iter().filter_map(register).collect()
    }

    fn take(&mut self, register: RegisterId) {
        self.taken.extend(self.target.registers().hierarchy().units(register));
    }

    fn first_free(&mut self, action: Record) -> Option<RegisterId> {
        let is_free = |&(_, register): &(usize, RegisterId)| {
            !self.target.registers().hierarchy().units(register).any(|it| self.taken.contains(&it))
        };
        let (index, register) =
            self.registers(action, "RegList").into_iter().enumerate().find(is_free)?;
        [register]
            .iter()
            .chain(self.registers(action, "ShadowRegList").get(index))
            .for_each(|&it| self.take(it));
        Some(register)
    }

    /// A size or alignment of zero is the data layout's. That is at most the type's size.
    fn reserve(&mut self, action: Record, ty: ValueTypeId) -> Destination {
        let natural = u64::from(self.target.value_types()[ty].size.div_ceil(8)).max(1);
        let [size, alignment] = ["Size", "Align"].map(|field| {
            action
                .int(field)
                .and_then(|it| u32::try_from(it).ok())
                .filter(|&it| it > 0)
                .map(u64::from)
        });
        let laid_out = (self.oracle.alignment)(ty);
        let size = size.or(laid_out.map(|it| natural.next_multiple_of(it)));
        let alignment = alignment.or(laid_out);
        let offset = self.stack.next_multiple_of(alignment.unwrap_or(natural.next_power_of_two()));
        if alignment.is_none() && offset != self.stack
            || size.is_none() && !natural.is_power_of_two()
        {
            return Destination::Unknown(
                "the data layout decides its slot on the stack".to_owned(),
            );
        }
        self.stack = offset + size.unwrap_or(natural);
        Destination::Stack(offset)
    }
}
