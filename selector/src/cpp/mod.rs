//! Runs the C++ that decides whether a pattern matches: the code in `.td` files, and whatever it
//! calls in the target's own files.
//!
//! Every question has three answers. What cannot be followed is unknown, with what it hangs on.
//! Nothing here knows any one target; LLVM's target-independent API is modelled in [`llvm`].
//! The crate `tdls-cpp` reads and interprets the code, and [`host`] connects it to that model.

mod data_layout;
mod features;
mod getters;
mod hooks;
mod host;
mod invocation;
mod library;
mod llvm;
mod lowering;
mod navigation;
mod subtarget;
mod target_machine;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

use cpp::Memo;
use cpp::run::{Cause, Cell, Mode, Shape, Stop, Value};
pub use cpp::source::{CppPlace, Index, QualifiedName, SourceFile, Sources, is_cpp_file};
use cpp::syntax::{IntegerType, Name};
use evaluate::{Record, RecordId, World};
pub(crate) use features::processor;
pub use hooks::{Effects, Following, Hooks};
pub(crate) use invocation::Invocation;
pub use invocation::OPTIONS;
pub use library::Library;
pub use llvm::generated_record;
use lowering::Actions;
pub use lowering::{Action, Lowering, Setting};
pub use navigation::Hook;
pub(crate) use subtarget::Refusal;
use subtarget::Subtarget;

use machine::Target;

use crate::dag::{self, Dag, NodeId};

/// More outputs than any addressing mode has.
const MAX_OUTPUTS: i64 = 64;

/// Whether some C++ holds. The place is the line of a C++ file that decided, if one did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// With the `return` that says so.
    Yes(Option<CppPlace>),
    /// Likewise.
    No(Option<CppPlace>),
    /// The code could not be followed.
    Unknown(Undecided),
}

impl Answer {
    fn known(holds: bool, place: Option<CppPlace>) -> Answer {
        if holds { Answer::Yes(place) } else { Answer::No(place) }
    }

    /// Why there is no answer, if there is none.
    pub fn undecided(self) -> Option<Undecided> {
        if let Answer::Unknown(undecided) = self { Some(undecided) } else { None }
    }

    /// `None` if it is not known.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Answer::Yes(_) => Some(true),
            Answer::No(_) => Some(false),
            Answer::Unknown(_) => None,
        }
    }
}

/// What an answer hangs on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecided {
    /// An assumption of this name settles it.
    pub name: String,
    /// A clause, such as "`isOSDarwin` depends on the target triple".
    pub reason: String,
    /// Where the interpreter lost track, if that is in a C++ file.
    pub place: Option<CppPlace>,
    /// The answer under the usual circumstances. It may order candidates, and decides nothing.
    pub likely: Option<bool>,
}

impl fmt::Display for Undecided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)?;
        self.place.iter().try_for_each(|place| write!(f, " ({place})"))
    }
}

/// The operands that a `ComplexPattern` gives.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// `None` for one that is not known.
    pub values: Vec<Option<dag::Value>>,
    /// What they hang on, although the pattern surely matches. They are then the likeliest.
    pub undecided: Option<Undecided>,
}

/// Runs C++ for one subtarget of one [`World`], under some assumptions.
pub struct Interpreter {
    library: Arc<Library>,
    invocation: Invocation,
    /// Sorted.
    features: Vec<RecordId>,
    assumptions: Vec<(String, bool)>,
    subtarget: OnceLock<Subtarget>,
    actions: OnceLock<Option<Actions>>,
    selector: OnceLock<Value>,
    getters: Memo<Name, Value>,
    conditions: Memo<RecordId, Answer>,
}

/// A piece of `.td` code, and the variables that LLVM declares for it.
struct Code<'c> {
    world: &'c World,
    target: Option<&'c Target>,
    text: &'c str,
    variables: Vec<(&'c str, Value)>,
    /// How many `SDValue`s, from `Output0` on, it fills in.
    outputs: usize,
    result: Shape,
}

struct Outcome {
    result: Result<Value, Arc<Cause>>,
    outputs: Vec<Option<dag::Value>>,
    unknown_output: Option<Arc<Cause>>,
    decided: Option<CppPlace>,
    chose_blindly: bool,
}

impl<'c> Code<'c> {
    fn test(world: &'c World, text: &'c str, variables: Vec<(&'c str, Value)>) -> Code<'c> {
        Code {
            world,
            target: None,
            text,
            variables,
            outputs: 0,
            result: Shape::Integer(IntegerType::BOOL),
        }
    }
}

/// The variables by which LLVM's versions hand a node to `.td` code.
fn node_variables(value: dag::Value) -> Vec<(&'static str, Value)> {
    let node = Value::NodePointer(value.node);
    vec![("Op", Value::Node(value)), ("V", Value::Node(value)), ("Node", node.clone()), ("N", node)]
}

fn code_field<'w>(record: Record<'w>, field: &str) -> Option<&'w str> {
    record.string(field).filter(|code| !code.trim().is_empty())
}

impl Interpreter {
    /// `features` are the enabled `SubtargetFeature`s, with all that they imply. An assumption names
    /// a record, a `SelectFunc`, or any C++ function; the last of a name counts.
    pub fn new(
        library: Arc<Library>,
        cpu: &str,
        features: &[RecordId],
        assumptions: &[(String, bool)],
    ) -> Interpreter {
        let mut features = features.to_vec();
        features.sort_unstable();
        Interpreter {
            library,
            invocation: Invocation { cpu: cpu.into(), ..Invocation::default() },
            features,
            assumptions: assumptions.to_vec(),
            subtarget: OnceLock::new(),
            actions: OnceLock::new(),
            selector: OnceLock::new(),
            getters: Memo::default(),
            conditions: Memo::default(),
        }
    }

    /// The C++ that it runs.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The `CondString` of a `Predicate`.
    pub fn predicate(&self, predicate: Record<'_>) -> Answer {
        self.conditions.get(&predicate.id()).unwrap_or_else(|| {
            let text =
                format!("return {}\n;", code_field(predicate, "CondString").unwrap_or("true"));
            let code = Code::test(predicate.world(), &text, Vec::new());
            self.conditions
                .insert(predicate.id(), self.test_record(predicate, &code, &mut Dag::default()))
        })
    }

    /// The `Predicate` of a `CCIf`, for an argument with this number, alignment, given type and
    /// current type.
    pub(crate) fn argument_test(
        &self,
        world: &World,
        code: &str,
        index: usize,
        alignment: u64,
        types: [dag::Type; 2],
    ) -> Answer {
        let test = code.replace("ArgFlags.getNonZeroOrigAlign()", &format!("Align({alignment})"));
        let text = format!("__CallState State; __ArgumentFlags ArgFlags; return {test}\n;");
        let variables = vec![
            ("ValNo", (index as i32).into()),
            ("ValVT", Value::Type(types[0])),
            ("LocVT", Value::Type(types[1])),
        ];
        let name = |cause: &Cause| cause.call.as_deref().unwrap_or(code).to_owned();
        self.test(&Code::test(world, &text, variables), &mut Dag::default(), name).0
    }

    /// The `Features` and `Predicates` of a `HwMode`.
    pub fn mode(&self, mode: Record<'_>) -> Answer {
        let known = self.conditions.get(&mode.id());
        known.unwrap_or_else(|| self.conditions.insert(mode.id(), self.test_mode(mode)))
    }

    fn test_mode(&self, mode: Record<'_>) -> Answer {
        let world = mode.world();
        let has = |name: &str| {
            self.features
                .iter()
                .any(|&id| world.get_record(id).and_then(|f| f.string("Name")) == Some(name))
        };
        let wanted = mode
            .string("Features")
            .unwrap_or_default()
            .split(',')
            .map(str::trim)
            .filter(|feature| !feature.is_empty());
        let mut wanted = wanted
            .map(|feature| (feature.trim_start_matches(['+', '-']), !feature.starts_with('-')));
        let has_features =
            Answer::known(wanted.all(|(name, is_wanted)| has(name) == is_wanted), None);
        let answers = mode
            .defs("Predicates")
            .map(|predicate| self.predicate(predicate))
            .chain([has_features]);
        let strength = |answer: &Answer| {
            [Some(false), None, Some(true)].iter().position(|&truth| truth == answer.truth())
        };
        match self.assumed(&mode.name()) {
            Some(holds) => Answer::known(holds, None),
            None => answers.min_by_key(strength).unwrap_or(Answer::Yes(None)),
        }
    }

    /// The `PredicateCode` or `ImmediateCode` of a fragment, without its built-in checks.
    /// `operands` are for `PredicateCodeUsesOperands`. Without a `target`, what C++ asks about register
    /// classes and the operands of instructions is unknown.
    pub fn node_predicate(
        &self,
        target: Option<&Target>,
        fragment: Record<'_>,
        dag: &mut Dag,
        value: dag::Value,
        operands: &[dag::Value],
    ) -> Answer {
        let mut variables = node_variables(value);
        variables
            .push(("Operands", Value::list(operands.iter().map(|&operand| Value::Node(operand)))));
        let text =
            match (code_field(fragment, "ImmediateCode"), code_field(fragment, "PredicateCode")) {
                (Some(code), _) => {
                    let immediate = match (fragment.bit("IsAPFloat"), fragment.bit("IsAPInt")) {
                        (Some(true), _) => "APFloat Imm = N->getValueAPF();",
                        (_, Some(true)) => "APInt Imm = N->getAPIntValue();",
                        _ => "int64_t Imm = N->getSExtValue();",
                    };
                    &format!("{immediate} {code}")
                }
                (None, Some(code)) => code,
                (None, None) => return Answer::Yes(None),
            };
        self.test_record(
            fragment,
            &Code { target, ..Code::test(fragment.world(), text, variables) },
            dag,
        )
    }

    /// The node that an `SDNodeXForm` makes of a value.
    pub fn transform(
        &self,
        transform: Record<'_>,
        dag: &mut Dag,
        value: dag::Value,
    ) -> Result<dag::Value, Undecided> {
        let Some(text) = code_field(transform, "XFormFunction") else { return Ok(value) };
        let code = Code {
            result: Shape::Node,
            ..Code::test(transform.world(), text, node_variables(value))
        };
        let (reason, place) = match self.run(&code, dag, Mode::Exact).result {
            Ok(Value::Node(made)) => return Ok(made),
            Ok(_) => ("it gives no node for this value".to_owned(), None),
            Err(cause) => (cause.reason.clone(), cause.place.clone()),
        };
        Err(Undecided { name: transform.name().into_owned(), reason, place, likely: None })
    }

    /// The `SelectFunc` of a `ComplexPattern`, with its `NumOperands` outputs. Those of an unknown
    /// answer are the likeliest.
    pub fn complex_pattern(
        &self,
        target: Option<&Target>,
        pattern: Record<'_>,
        dag: &mut Dag,
        root: NodeId,
        parent: Option<NodeId>,
        value: dag::Value,
    ) -> (Answer, Outputs) {
        let function = pattern.string("SelectFunc").unwrap_or_default().trim();
        let has = |property: &str| pattern.defs("Properties").any(|each| each.name() == property);
        // Before LLVM 20 these are properties.
        let wants = |what: &str| {
            pattern.bit(format!("Wants{what}").as_str()) == Some(true)
                || has(&format!("SDNPWant{what}"))
        };
        let count = pattern.int("NumOperands").unwrap_or(0).clamp(0, MAX_OUTPUTS) as usize;
        let outputs = count + usize::from(has("SDNPHasChain"));
        let inputs = ["Root", "Parent"]
            .into_iter()
            .filter(|what| wants(what))
            .chain(["N"])
            .map(str::to_owned);
        let arguments: Vec<String> =
            inputs.chain((0..outputs).map(|index| format!("Output{index}"))).collect();
        let text = format!("return {function}({});", arguments.join(", "));
        let variables = vec![
            ("Root", Value::NodePointer(root)),
            ("Parent", parent.map_or(Value::Null, Value::NodePointer)),
            ("N", Value::Node(value)),
        ];
        let code = Code { outputs, target, ..Code::test(pattern.world(), &text, variables) };
        let name = function.split('<').next().unwrap_or_default();
        let assumed =
            [&*pattern.name(), function, name].into_iter().find_map(|name| self.assumed(name));
        let (answer, mut outputs) = self.test(&code, dag, |_| name.to_owned());
        outputs.values.resize(count, None);
        (assumed.map_or(answer, |holds| Answer::known(holds, None)), outputs)
    }

    /// The target's `IsProfitableToFold`, for a value that `user` takes inside the match at `root`.
    pub fn may_fold(
        &self,
        world: &World,
        dag: &mut Dag,
        value: dag::Value,
        user: NodeId,
        root: NodeId,
    ) -> Answer {
        const HOOK: &str = "IsProfitableToFold";
        let variables = vec![
            ("N", Value::Node(value)),
            ("U", Value::NodePointer(user)),
            ("Root", Value::NodePointer(root)),
        ];
        let text = format!("return {HOOK}(N, U, Root);");
        self.test(&Code::test(world, &text, variables), dag, |_| HOOK.to_owned()).0
    }

    /// LLVM's `computeKnownBits`, with what the target adds for its own nodes.
    pub fn known_bits(&self, world: &World, dag: &mut Dag, value: dag::Value) -> dag::KnownBits {
        let mut machine = self.selecting_machine(world, dag, Mode::Exact);
        let known = host::Llvm(&mut machine).known_bits(value, 0);
        known.map_or_else(|_| machine.host.dag.known_bits(value), |(known, _)| known)
    }

    /// What becomes of an operation before it is selected. None without the target's C++.
    pub fn lowering(&self, world: &World, opcode: &str, ty: dag::Type) -> Option<Lowering> {
        let cases = Hook::OF_NODES.into_iter().chain([Hook::Preprocess]).flat_map(|hook| {
            self.library.cases(hook, opcode).into_iter().map(move |place| (hook, place))
        });
        Some(self.actions(world)?.lowering(opcode, ty, cases.collect()))
    }

    /// The target's `isFPImmLegal`, for a floating-point constant.
    pub fn is_float_legal(&self, world: &World, dag: &mut Dag, constant: dag::Value) -> Answer {
        const HOOK: &str = "isFPImmLegal";
        let text = format!(
            "return __lowering()->{HOOK}(N->getValueAPF(), N->getValueType(0), shouldOptForSize(MF));"
        );
        self.test(&Code::test(world, &text, node_variables(constant)), dag, |_| HOOK.to_owned()).0
    }

    /// Whether the target gives the type a register class. None without its C++.
    pub fn is_type_legal(&self, world: &World, ty: dag::Type) -> Option<Answer> {
        Some(self.actions(world)?.is_type_legal(ty))
    }

    fn assumed(&self, name: &str) -> Option<bool> {
        self.assumptions.iter().rfind(|(assumed, _)| assumed == name).map(|&(_, holds)| holds)
    }

    fn has_feature(&self, feature: RecordId) -> bool {
        self.features.binary_search(&feature).is_ok()
    }

    fn subtarget(&self, world: &World) -> &Subtarget {
        self.subtarget.get_or_init(|| Subtarget::new(self, world))
    }

    fn actions(&self, world: &World) -> Option<&Actions> {
        self.actions.get_or_init(|| Actions::new(self, world)).as_ref()
    }

    fn test_record(&self, record: Record<'_>, code: &Code<'_>, dag: &mut Dag) -> Answer {
        if let Some(holds) = self.assumed(&record.name()) {
            return Answer::known(holds, None);
        }
        // An anonymous fragment is better known by its class.
        let class = record
            .parents()
            .next()
            .filter(|_| record.is_anonymous())
            .map(|class| class.name().to_string());
        let name = |cause: &Cause| match (&cause.call, &class) {
            (Some(call), Some(_)) => call.to_string(),
            _ => record.name().into_owned(),
        };
        match self.test(code, dag, name).0 {
            Answer::Unknown(undecided) => match self.assumed(&undecided.name) {
                Some(holds) => Answer::known(holds, None),
                None => Answer::Unknown(undecided),
            },
            known => known,
        }
    }

    fn test(
        &self,
        code: &Code<'_>,
        dag: &mut Dag,
        name: impl Fn(&Cause) -> String,
    ) -> (Answer, Outputs) {
        let before = dag.checkpoint();
        let exact = self.run(code, dag, Mode::Exact);
        let undecided = |cause: &Cause, likely| Undecided {
            name: name(cause),
            reason: cause.reason.clone(),
            place: cause.place.clone(),
            likely,
        };
        let holds = |value: &Value| value.integer() != Some(0);
        let known =
            exact.result.as_ref().map(|value| Answer::known(holds(value), exact.decided.clone()));
        if let (Ok(known @ Answer::No(_)), _) | (Ok(known), None) = (&known, &exact.unknown_output)
        {
            return (known.clone(), Outputs { values: exact.outputs, undecided: None });
        }
        dag.roll_back(before);
        let usual = self.run(code, dag, Mode::Likely);
        let likely = usual.result.ok().filter(|_| !usual.chose_blindly).map(|value| holds(&value));
        let answer = known.unwrap_or_else(|cause| Answer::Unknown(undecided(cause, likely)));
        let cause = exact.unknown_output.as_ref().or(exact.result.as_ref().err());
        (
            answer,
            Outputs { values: usual.outputs, undecided: cause.map(|cause| undecided(cause, None)) },
        )
    }

    fn run(&self, code: &Code<'_>, dag: &mut Dag, mode: Mode) -> Outcome {
        let body = self.library.body(code.text);
        let mut machine = self.selecting_machine(code.world, dag, mode);
        machine.host.target = code.target;
        let mut variables: Vec<Cell> = code
            .variables
            .iter()
            .map(|(name, value)| Cell {
                name: (*name).into(),
                shape: Shape::Any,
                value: value.clone(),
            })
            .collect();
        let first_output = machine.memory.len();
        for index in 0..code.outputs {
            let output = machine.define(Name::default(), Shape::Node, Value::Null);
            variables.push(Cell {
                name: format!("Output{index}").into(),
                shape: Shape::Node,
                value: Value::Alias(output),
            });
        }
        let result = match machine.code(&body, code.result.clone(), variables) {
            Ok(Value::Unknown(cause)) | Err(Stop::Stuck(cause) | Stop::Abandoned(cause)) => {
                Err(cause)
            }
            Ok(Value::Void) => Err(machine.cause("the code ends without a `return`")),
            Err(Stop::Ended) => {
                Err(machine.cause("the code reaches `llvm_unreachable` or a fatal error"))
            }
            Ok(value) => Ok(value),
        };
        // A match is only as sure as its outputs, which may be instructions or leave nodes to select.
        let unknown_output =
            machine.memory.iter().skip(first_output).find_map(|cell| cell.value.cause());
        let unknown_output = unknown_output.cloned();
        let outputs = machine.memory.iter().skip(first_output).map(|cell| match cell.value {
            Value::Node(output) if result.is_ok() => Some(output),
            _ => None,
        });
        Outcome {
            unknown_output,
            outputs: outputs.collect(),
            decided: machine.decided.map(|(file, range)| file.place(range)),
            chose_blindly: machine.chose_blindly,
            result,
        }
    }
}
