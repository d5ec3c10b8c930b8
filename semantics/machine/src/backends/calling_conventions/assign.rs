//! Runs a convention on the types of some arguments, as `CCState` does for the generated code.

use evaluate::{Record, RecordId, World};
use names::locate::Site;
use rustc_hash::FxHashSet;

use super::kind_of;
use crate::{ModeId, RegisterId, Target, UnitId, ValueTypeId};

/// Conventions may delegate in a circle.
const MOST_STEPS: usize = 100_000;
const DEPTH: usize = 200;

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

type Decide<'a> = &'a dyn Fn(&str, Argument) -> Result<bool, String>;

struct State<'a> {
    world: &'a World,
    target: &'a Target,
    mode: ModeId,
    decide: Decide<'a>,
    taken: FxHashSet<UnitId>,
    stack: u64,
    steps: Vec<Step>,
    is_indirect: bool,
    budget: usize,
}

/// `decide` answers the C++ of a condition, or says why it cannot.
pub fn assign(
    target: &Target,
    mode: ModeId,
    convention: Record,
    types: &[ValueTypeId],
    decide: Decide,
) -> Vec<Assignment> {
    let (taken, steps) = Default::default();
    let mut state = State {
        world: convention.world(),
        target,
        mode,
        decide,
        taken,
        stack: 0,
        steps,
        is_indirect: false,
        budget: 0,
    };
    let mut is_lost = false;
    let assign = |(index, &value_type): (usize, &ValueTypeId)| {
        let mut argument = Argument { index, value_type, location_type: value_type };
        (state.is_indirect, state.budget) = (false, MOST_STEPS);
        let destination = match is_lost {
            true => Destination::Unknown("an earlier argument may have taken any place".to_owned()),
            false => state.run(convention, &mut argument, 0).unwrap_or(Destination::Unhandled),
        };
        is_lost = matches!(destination, Destination::Unknown(_));
        Assignment {
            destination,
            location_type: argument.location_type,
            is_indirect: state.is_indirect,
            steps: std::mem::take(&mut state.steps),
        }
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
            ("CCIf", code) => Some((self.decide)(code, *argument)),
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
                Some(Destination::Unknown(reason))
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
                Some(code) => (self.decide)(code, argument) != Ok(false),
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
