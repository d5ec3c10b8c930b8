//! Makes the subtarget object by running its constructor.
//!
//! With a triple, the arguments are those that the target machine gives it, and the constructor
//! decides the features. Without one, the features are as given, and the triple is unknown.

use std::sync::Arc;

use cpp::run::{Address, Cause, Cell, Mode, Object, Operand, Run, Shape, Stop, Value};
use cpp::syntax::{Binary, Expression, Name, Parsed, StatementKind, parse_expression};
use evaluate::{RecordId, World};
use machine::Subtargets;

use super::data_layout::DataLayout;
use super::features::enabled;
use super::getters::field_name;
use super::host::{Llvm, Machine, SUBTARGET, TARGET_MACHINE};
use super::target_machine::Obstacle;
use super::{CppPlace, Interpreter, Invocation, Undecided};
use crate::dag::Dag;

/// The field that stands for the bits of `MCSubtargetInfo`.
const FEATURE_BITS: &str = "__FeatureBits";

/// The subtarget and its target machine after their constructors.
pub(crate) struct Subtarget {
    pub(crate) object: Value,
    pub(crate) machine: Value,
    /// None without a triple.
    pub(crate) machine_class: Option<Name>,
    pub(crate) layout: Option<DataLayout>,
    /// Without a triple, what the features tell of its width.
    pub(crate) is_64_bit: Option<bool>,
}

/// What the constructors have done so far.
#[derive(Default)]
pub(crate) struct Construction<'a> {
    /// With a triple, what the names of processors and features mean.
    names: Option<&'a Subtargets>,
    /// What the subtarget was last made from.
    arguments: Option<Vec<Operand>>,
    /// What `ParseSubtargetFeatures` last turned on.
    parsed: Option<Vec<RecordId>>,
    /// The fatal error with which the latest path ended.
    error: Option<Arc<Cause>>,
}

/// Why `llc` would stop.
#[derive(Clone, Debug)]
pub(crate) enum Refusal {
    /// The triple is of another target.
    Foreign,
    Fatal {
        message: String,
        place: Option<CppPlace>,
    },
}

impl Subtarget {
    /// For no triple.
    pub(crate) fn new(interpreter: &Interpreter, world: &World) -> Subtarget {
        let construct = |is_64_bit| {
            let mut dag = Dag::default();
            let mut machine = interpreter.constructing(world, &mut dag);
            machine.host.is_64_bit = is_64_bit;
            let is_refused = Llvm(&mut machine).construct_without_triple();
            (machine.host.asked_width, is_refused, Subtarget::left_by(&mut machine))
        };
        let (asked_width, _, open) = construct(None);
        if !asked_width {
            return open;
        }
        // A constructor that refuses these features for one width has told us the other.
        match [Some(false), Some(true)].map(construct) {
            [(_, false, only), (_, true, _)] | [(_, true, _), (_, false, only)] => only,
            _ => open,
        }
    }

    fn left_by(machine: &mut Machine<'_>) -> Subtarget {
        Subtarget {
            object: machine.memory[SUBTARGET].value.clone(),
            machine: machine.memory[TARGET_MACHINE].value.clone(),
            machine_class: machine.host.target_machine.clone(),
            layout: Llvm(machine).data_layout(),
            is_64_bit: machine.host.is_64_bit,
        }
    }
}

impl Interpreter {
    fn constructing<'a>(&'a self, world: &'a World, dag: &'a mut Dag) -> Machine<'a> {
        let blank = Value::opaque(self.library.classes().subtarget.clone(), true);
        self.machine(world, dag, Mode::Constructor, blank)
    }

    /// The plainest triple of each architecture that the target's C++ registers.
    pub(crate) fn triples(&self, world: &World) -> Vec<String> {
        Llvm(&mut self.constructing(world, &mut Dag::default())).triples()
    }

    /// Tells the interpreter of the command line and the function. If they name a triple, the
    /// target's constructors decide the features. Gives the reason if those cannot be run.
    pub(crate) fn invoke(
        &mut self,
        world: &World,
        names: &Subtargets,
        invocation: Invocation,
    ) -> Result<Option<Undecided>, Refusal> {
        let given = |name| invocation.attribute(name).unwrap_or_default();
        let (cpu, list) = (given("target-cpu"), given("target-features"));
        let tune_cpu = invocation.attribute("tune-cpu").unwrap_or_else(|| cpu.clone());
        self.features = enabled(world, names, [&cpu, &tune_cpu, &list]);
        self.invocation = invocation;
        if self.invocation.triple.is_empty() && self.invocation.option("march").is_empty() {
            return Ok(None);
        }
        let mut dag = Dag::default();
        let mut machine = self.constructing(world, &mut dag);
        machine.host.construction.names = Some(names);
        let cause = match Llvm(&mut machine).construct_for_triple() {
            Ok(features) => {
                let subtarget = Subtarget::left_by(&mut machine);
                (self.features, self.subtarget) = (features, subtarget.into());
                return Ok(None);
            }
            Err(Obstacle::Foreign) => return Err(Refusal::Foreign),
            Err(Obstacle::Stop(Stop::Stuck(cause) | Stop::Abandoned(cause))) => cause,
            Err(Obstacle::Stop(Stop::Ended)) => match machine.host.construction.error.take() {
                Some(error) => {
                    let Cause { reason, place, .. } = Cause::clone(&error);
                    return Err(Refusal::Fatal { message: reason, place });
                }
                None => machine.cause("a constructor reaches `llvm_unreachable`"),
            },
        };
        let Cause { reason, place, .. } = Cause::clone(&cause);
        Ok(Some(Undecided { name: "triple".to_owned(), reason, place, likely: None }))
    }

    /// The `SubtargetFeature`s that are on, sorted.
    pub(crate) fn features(&self) -> &[RecordId] {
        &self.features
    }

    /// The order of bytes, if the triple is known.
    pub(crate) fn is_little_endian(&self) -> Option<bool> {
        Some(self.subtarget.get()?.layout.as_ref()?.is_little_endian)
    }

    /// The alignment in bytes of an integer (`i`), float (`f`) or vector (`v`), if the triple is known.
    pub(crate) fn alignment(&self, kind: char, bits: u32) -> Option<u32> {
        Some(self.subtarget.get()?.layout.as_ref()?.alignment(kind, bits))
    }

    /// The width of a pointer in an address space, if the triple is known.
    pub(crate) fn pointer_bits(&self, space: u32) -> Option<u32> {
        Some(self.subtarget.get()?.layout.as_ref()?.pointer_bits(space))
    }
}

impl Llvm<'_, '_> {
    pub(crate) fn note_unconstructed(&mut self, class: &str, arguments: &[Operand]) {
        let kept = |argument: &Operand| match (argument, self.load(argument)) {
            (Operand::Place(place), _) if *place == Address::of(TARGET_MACHINE) => argument.clone(),
            (_, value) => value.into(),
        };
        if class == &*self.host.library.classes().subtarget {
            self.host.construction.arguments = Some(arguments.iter().map(kept).collect());
        }
    }

    pub(crate) fn note_fatal_error(&mut self, function: &str, arguments: &[Expression]) {
        if self.host.is_constructing {
            let message = match arguments.first().map(|message| self.value(message)) {
                Some(Ok(Value::Text(text))) => text.trim_end_matches("\\n").to_owned(),
                _ => "a fatal error".to_owned(),
            };
            self.host.construction.error =
                (function != "llvm_unreachable").then(|| self.cause(message));
        }
    }

    /// Runs `getSubtargetImpl` for the arguments that it would make the subtarget from.
    fn ask_for_subtarget(&mut self, machine: Operand) -> Run<()> {
        let memory = self.memory.clone();
        let function = Value::opaque("Function", true).into();
        let outcome = self.method(machine, "getSubtargetImpl", &[], &[function]);
        self.memory = memory;
        outcome.map(drop)
    }

    /// With the generated fields, as they are before any feature is applied.
    fn blank_subtarget(&mut self, class: &Name, mut fields: Vec<Cell>) {
        fields.extend(self.feature_fields(&fields));
        let value = self.bitset(|feature| self.host.interpreter.has_feature(feature).into());
        fields.push(Cell { name: FEATURE_BITS.into(), shape: Shape::Any, value });
        self.memory[SUBTARGET].value =
            Value::Object(Arc::new(Object { class: class.clone(), fields, is_exact: true }));
    }

    fn declared_fields(&mut self, class: &Name) -> Run<Vec<Cell>> {
        Ok(match self.blank_object(class)? {
            Value::Object(object) => Arc::unwrap_or_clone(object).fields,
            _ => Vec::new(),
        })
    }

    /// Gives the features that are on.
    fn construct_for_triple(&mut self) -> Result<Vec<RecordId>, Obstacle> {
        let class = &self.host.library.classes().subtarget;
        self.construct_target_machine()?;
        self.ask_for_subtarget(Operand::Place(Address::of(TARGET_MACHINE)))?;
        let Some(arguments) = self.host.construction.arguments.take() else {
            return Err(
                Stop::Stuck(self.cause(format!("nothing is seen to make a `{class}`"))).into()
            );
        };
        let fields = self.declared_fields(class)?;
        self.blank_subtarget(class, fields);
        self.run_constructor(&Address::of(SUBTARGET), class, &arguments)?;
        self.run_setters(class)?;
        Ok(match (self.load(&self.feature_bits()), self.host.construction.parsed.take()) {
            (Value::Unknown(_), Some(parsed)) => parsed,
            (Value::Unknown(cause), None) => return Err(Stop::Stuck(cause).into()),
            (bits, _) => self.set_bits(&bits),
        })
    }

    /// Says whether the constructor reports a fatal error.
    fn construct_without_triple(&mut self) -> bool {
        let class = &self.host.library.classes().subtarget;
        drop(self.assume_target_machine());
        let fixed = self.memory.clone();
        let outcome = self.run_without_triple(class);
        if !matches!(outcome, Ok(true)) {
            // The features alone still give the fields that they name.
            self.memory = fixed;
            self.blank_subtarget(class, Vec::new());
            drop(self.apply_features(self.host.interpreter.features.clone()));
        }
        matches!(outcome, Err(Stop::Ended))
    }

    /// Says whether the constructor came to apply the features.
    fn run_without_triple(&mut self, class: &Name) -> Run<bool> {
        let made = format!("make_unique<{class}>");
        let makers = self.host.library.index().map(|index| index.named("getSubtargetImpl"));
        if let Some(maker) = makers.into_iter().flatten().find(|item| item.text().contains(&made)) {
            drop(self.ask_for_subtarget(Value::opaque(maker.scope().clone(), true).into()));
        }
        let given = self.host.construction.arguments.take().unwrap_or_default();
        let given = self.load_all(&given);
        let fields = self.declared_fields(class)?;
        self.blank_subtarget(class, fields);
        let cpu = self.host.interpreter.invocation.attribute("target-cpu").unwrap_or_default();
        let cpu = Value::Text(cpu.into());
        let has_run =
            self.run_outer_constructor(&Address::of(SUBTARGET), class, |index, parameter| {
                let is_cpu = ["cpu", "gpu"]
                    .iter()
                    .any(|word| parameter.to_ascii_lowercase().ends_with(word));
                let number = || given.get(index).filter(|value| value.integer().is_some());
                is_cpu.then_some(&cpu).or_else(number).cloned()
            })?;
        self.run_setters(class)?;
        Ok(has_run && self.host.construction.parsed.is_some())
    }

    /// Runs the calls such as `I->setFoo(Option)` that follow the constructor in
    /// `getSubtargetImpl`.
    fn run_setters(&mut self, class: &Name) -> Run<()> {
        let made = format!("make_unique<{class}>");
        let makers = self.host.library.index().map(|index| index.named("getSubtargetImpl"));
        for maker in makers.into_iter().flatten().filter(|item| item.text().contains(&made)) {
            let Parsed::Function(function) = maker.parsed() else { continue };
            let Some(StatementKind::Block(body)) = function.body.as_ref().map(|it| &it.kind) else {
                continue;
            };
            for statement in body {
                if let StatementKind::Expression(Expression::Method(_, method, arguments)) =
                    &statement.kind
                    && method.name.starts_with("set")
                    && !self.program.methods(class, &method.name).is_empty()
                {
                    let arguments = self.operands(arguments)?;
                    let subtarget = Operand::Place(Address::of(SUBTARGET));
                    self.method(subtarget, &method.name, &[], &arguments)?;
                }
            }
        }
        Ok(())
    }

    fn feature_bits(&self) -> Operand {
        let field = self.field_address(&Address::of(SUBTARGET), FEATURE_BITS);
        field.map_or_else(|| self.unknown("the subtarget is not made yet").into(), Operand::Place)
    }

    fn parse_features(&mut self, arguments: &[Value]) -> Run<()> {
        let features = match (self.host.construction.names, arguments) {
            (None, _) => self.host.interpreter.features.clone(),
            (Some(names), [Value::Text(cpu), Value::Text(tune_cpu), Value::Text(list)]) => {
                enabled(self.host.world, names, [cpu, tune_cpu, list])
            }
            (Some(_), _) => {
                let unknown = arguments.iter().find_map(Value::cause).cloned();
                let cause = unknown.unwrap_or_else(|| self.cause("the features are no string"));
                return Err(Stop::Abandoned(cause));
            }
        };
        self.apply_features(features)
    }

    /// What `ParseSubtargetFeatures` does with the bits: a flag is set, and a level is raised.
    fn apply_features(&mut self, features: Vec<RecordId>) -> Run<()> {
        let bits = self.bitset(|feature| features.binary_search(&feature).is_ok().into());
        let place = self.feature_bits();
        self.store(&place, bits)?;
        self.host.construction.parsed = Some(features.clone());
        let world = self.host.world;
        for feature in features.into_iter().filter_map(|id| world.get_record(id)) {
            let Some(field) = self.field_address(&Address::of(SUBTARGET), field_name(feature))
            else {
                continue;
            };
            let field = Operand::Place(field);
            let value = match feature.string("Value").unwrap_or_default() {
                "true" => true.into(),
                "false" => false.into(),
                level => {
                    let level = match parse_expression(level) {
                        Parsed::Expression(level) => self.value(&level)?,
                        _ => self.unknown(format!(
                            "the value of `{}` is not a C++ expression",
                            feature.name()
                        )),
                    };
                    let old = self.load(&field);
                    match self.binary(Binary::Less, &old, &level) {
                        Value::Integer(0, _) => old,
                        Value::Integer(..) => level,
                        unknown => unknown,
                    }
                }
            };
            self.store(&field, value)?;
        }
        Ok(())
    }

    /// The methods that `MCSubtargetInfo` has for its bits.
    pub(crate) fn subtarget_method(
        &mut self,
        name: &str,
        arguments: &[Value],
    ) -> Run<Option<Value>> {
        let on_bits = |machine: &mut Self, name| {
            let bits = machine.feature_bits();
            machine.bitset_method(&bits, name, arguments)
        };
        match (name, arguments) {
            ("ParseSubtargetFeatures", _) => self.parse_features(arguments)?,
            ("getFeatureBits", []) => return Ok(Some(self.load(&self.feature_bits()))),
            ("setFeatureBits", [bits]) => {
                let place = self.feature_bits();
                self.store(&place, bits.clone())?;
            }
            ("hasFeature", [_]) => return on_bits(self, "test"),
            ("ToggleFeature", [_]) => return on_bits(self, "flip"),
            _ => return Ok(None),
        }
        Ok(Some(Value::Void))
    }
}
