//! What happens to an operation before it reaches the matcher, as the constructor of the target's
//! `TargetLowering` sets it up.

use std::fmt;
use std::sync::Arc;

use evaluate::World;
use rustc_hash::FxHashMap;

use super::navigation::Hook;
use super::{Answer, CppPlace, Interpreter, Undecided};
use crate::cpp::host::{LOWERING, Llvm};
use crate::dag::{Dag, Type};
use cpp::run::{Address, Cause, Cell, Mode, Run, Stop, Value};
use cpp::source::{Item, Kind};
use cpp::syntax::Name;

/// LLVM's `LegalizeAction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum Action {
    Legal,
    Promote,
    Expand,
    LibCall,
    Custom,
}

impl Action {
    const ALL: [Action; 5] =
        [Action::Legal, Action::Promote, Action::Expand, Action::LibCall, Action::Custom];
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// An action, and the call that sets it. LLVM's defaults have no place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// What legalization does.
    pub action: Action,
    /// The call that says so, unless it is LLVM's default.
    pub place: Option<CppPlace>,
}

/// How the target treats one operation on one value type.
#[derive(Clone, Debug)]
pub struct Lowering {
    /// Whether the type has a register class. The place is that of `addRegisterClass`.
    pub is_type_legal: Answer,
    /// The last setting that surely applies.
    pub setting: Setting,
    /// The later settings that may change it, each with what it hangs on.
    pub undecided: Vec<(Setting, Undecided)>,
    /// Whether `setTargetDAGCombine` names the opcode.
    pub is_combined: Answer,
    /// The `case` labels for the opcode.
    pub cases: Vec<(Hook, CppPlace)>,
}

impl Lowering {
    /// Whether the operation surely reaches the matcher as it is, with no C++ to select it.
    pub fn needs_pattern(&self) -> bool {
        matches!(self.is_type_legal, Answer::Yes(_))
            && self.setting.action == Action::Legal
            && self.undecided.is_empty()
            && !self.has_selecting_case()
    }

    /// Whether `Select` or `PreprocessISelDAG` has a `case` for the opcode.
    pub fn has_selecting_case(&self) -> bool {
        self.cases.iter().any(|(hook, _)| matches!(hook, Hook::Select | Hook::Preprocess))
    }
}

/// One call of a setter.
#[derive(Clone)]
struct Event {
    /// Later calls have greater numbers.
    number: usize,
    /// None if the argument is unknown.
    action: Option<Action>,
    place: Option<CppPlace>,
    doubt: Option<Arc<Cause>>,
}

/// The calls of the constructor. A key of None stands for an argument that is unknown.
#[derive(Default)]
pub(crate) struct Actions {
    operations: FxHashMap<(Option<Name>, Option<Type>), Vec<Event>>,
    register_classes: FxHashMap<Option<Type>, Vec<Event>>,
    combines: FxHashMap<Option<Name>, Vec<Event>>,
    count: usize,
    /// The fields of the lowering after its constructor.
    fields: Vec<Cell>,
}

/// A call that surely happens hides those before it.
fn push(events: &mut Vec<Event>, event: Event) {
    if event.doubt.is_none() {
        events.clear();
    }
    if events.last().is_none_or(|last| (last.action, &last.place) != (event.action, &event.place)) {
        events.push(event);
    } else if let Some(last) = events.last_mut() {
        last.number = event.number;
    }
}

fn undecided(cause: &Cause, name: &str) -> Undecided {
    Undecided {
        name: name.to_owned(),
        reason: cause.reason.clone(),
        place: cause.place.clone(),
        likely: None,
    }
}

fn was_called<'e>(events: impl Iterator<Item = &'e Event> + Clone, setter: &str) -> Answer {
    match (
        events.clone().find(|event| event.doubt.is_none()),
        events.filter_map(|event| event.doubt.as_ref()).next(),
    ) {
        (Some(event), _) => Answer::Yes(event.place.clone()),
        (None, Some(cause)) => Answer::Unknown(undecided(cause, setter)),
        (None, None) => Answer::No(None),
    }
}

impl Actions {
    pub(crate) fn new(interpreter: &Interpreter, world: &World) -> Option<Actions> {
        interpreter.library.index()?;
        let subtarget = interpreter.subtarget(world).object.clone();
        let declared = &interpreter.library.classes().lowering;
        // The subtarget may have chosen among subclasses.
        let fields = if let Value::Object(object) = &subtarget { &object.fields[..] } else { &[] };
        let made = fields.iter().find_map(|cell| match &cell.value {
            Value::Object(made)
                if made.is_exact && interpreter.library.derives_from(&made.class, declared) =>
            {
                Some(made.class.clone())
            }
            _ => None,
        });
        let class = made.clone().unwrap_or_else(|| declared.clone());

        let mut dag = Dag::default();
        let mut machine = interpreter.machine(world, &mut dag, Mode::Constructor, subtarget);
        machine.host.actions = Some(Actions::default());
        let outcome = machine.blank_object(&class).and_then(|object| {
            machine.memory[LOWERING].value = object;
            machine.run_outer_constructor(&Address::of(LOWERING), &class, |_, _| None)
        });
        let is_subclassed = made.is_none() && !interpreter.library.descendants(&class).is_empty();
        let doubt = match outcome {
            Ok(false) => return None,
            Ok(true) => is_subclassed
                .then(|| machine.cause(format!("a subclass of `{class}` may be in use"))),
            Err(Stop::Ended) => {
                Some(machine.cause("the constructor reports an error for this subtarget"))
            }
            Err(Stop::Stuck(cause) | Stop::Abandoned(cause)) => Some(cause),
        };
        let mut actions = machine.host.actions?;
        if let (Value::Object(object), None) = (&machine.memory[LOWERING].value, &doubt) {
            actions.fields = object.fields.clone();
        }
        doubt.into_iter().for_each(|cause| actions.note_incomplete(cause));
        Some(actions)
    }

    fn event(
        &mut self,
        action: Option<Action>,
        place: Option<CppPlace>,
        doubt: Option<Arc<Cause>>,
    ) -> Event {
        self.count += 1;
        Event { number: self.count, action, place, doubt }
    }

    /// A statement that could not be run may have called the setters that it names.
    pub(crate) fn note_skipped(&mut self, text: &str, cause: Arc<Cause>) {
        let event = self.event(None, cause.place.clone(), Some(cause));
        if text.contains("setOperation") {
            self.operations.entry((None, None)).or_default().push(event.clone());
        }
        if text.contains("addRegisterClass") {
            self.register_classes.entry(None).or_default().push(event.clone());
        }
        if text.contains("setTargetDAGCombine") {
            self.combines.entry(None).or_default().push(event);
        }
    }

    pub(crate) fn note_incomplete(&mut self, cause: Arc<Cause>) {
        self.note_skipped("setOperationAction addRegisterClass setTargetDAGCombine", cause);
    }

    pub(crate) fn is_type_legal(&self, ty: Type) -> Answer {
        let events = [Some(ty), None].map(|key| self.register_classes.get(&key));
        was_called(events.into_iter().flatten().flatten(), "addRegisterClass")
    }

    fn settings(&self, opcode: &str, ty: Type) -> (Setting, Vec<(Setting, Undecided)>) {
        let opcode: Name = opcode.into();
        let keys = [
            (Some(opcode.clone()), Some(ty)),
            (Some(opcode.clone()), None),
            (None, Some(ty)),
            (None, None),
        ];
        let mut events: Vec<&Event> =
            keys.iter().filter_map(|key| self.operations.get(key)).flatten().collect();
        events.sort_by_key(|event| event.number);
        let mut sure = Setting { action: default_action(&opcode, ty), place: None };
        let mut possible = Vec::new();
        for event in events {
            let setting = |action| Setting { action, place: event.place.clone() };
            match (event.action, &event.doubt) {
                (Some(action), None) => (sure, possible) = (setting(action), Vec::new()),
                (action, doubt) => {
                    let actions = Action::ALL
                        .into_iter()
                        .filter(|&each| action.is_none_or(|action| action == each));
                    let doubts = actions.filter_map(|action| {
                        Some((setting(action), undecided(doubt.as_ref()?, "setOperationAction")))
                    });
                    possible.extend(doubts);
                }
            }
        }
        possible.retain(|(setting, _)| setting.action != sure.action);
        (sure, possible)
    }

    pub(crate) fn lowering(
        &self,
        opcode: &str,
        ty: Type,
        cases: Vec<(Hook, CppPlace)>,
    ) -> Lowering {
        let (setting, undecided) = self.settings(opcode, ty);
        let combines = [Some(opcode.into()), None].map(|key| self.combines.get(&key));
        // LLVM offers every node of the target's own to `PerformDAGCombine`.
        let is_combined = match opcode.starts_with("ISD::") {
            true => was_called(combines.into_iter().flatten().flatten(), "setTargetDAGCombine"),
            false => Answer::Yes(None),
        };
        Lowering { is_type_legal: self.is_type_legal(ty), setting, undecided, is_combined, cases }
    }
}

/// The items of an argument that is a list or a single value.
fn items(argument: &Value) -> &[Value] {
    match argument {
        Value::List(list) => &list.items,
        single => std::slice::from_ref(single),
    }
}

impl Llvm<'_, '_> {
    fn type_argument(&self, ty: &Value) -> Option<Type> {
        match ty {
            Value::Type(ty) => Some(*ty),
            number => self.host.library.types(self.host.world).numbered(number.integer()?),
        }
    }

    fn record_call(
        &mut self,
        action: Option<Action>,
        arguments: &[&Value],
        is_known: bool,
    ) -> Option<Event> {
        let inherited = || arguments.iter().find_map(|argument| argument.cause()).cloned();
        let unknown = || inherited().unwrap_or_else(|| self.cause("an argument is not modelled"));
        let doubt = if is_known { self.doubt() } else { Some(unknown()) };
        let place = self.place();
        Some(self.host.actions.as_mut()?.event(action, place, doubt))
    }

    fn set_operation_action(
        &mut self,
        opcodes: &Value,
        types: &Value,
        action: &Value,
    ) -> Option<()> {
        let known_action = action.index().and_then(|index| Action::ALL.get(index).copied());
        for opcode in items(opcodes) {
            for ty in items(types) {
                let key = (self.host.library.opcodes().name(opcode), self.type_argument(ty));
                let is_known = key.0.is_some() && key.1.is_some() && known_action.is_some();
                let event = self.record_call(known_action, &[opcode, ty, action], is_known)?;
                push(self.host.actions.as_mut()?.operations.entry(key).or_default(), event);
            }
        }
        Some(())
    }

    /// A table or a setting of LLVM's that the constructor of the lowering fills. The target's plain
    /// fields are not worth running it.
    pub(crate) fn lowering_field(&self, field: Item<'_>) -> Option<Value> {
        let is_field = matches!(field.kind(), Kind::Variable)
            && field.declaration.in_class
            && (self.host.library.is_own(field) || self.host.library.is_model(field));
        let is_table = || field.text().contains('<') || self.host.library.is_model(field);
        if self.host.is_constructing
            || !is_field
            || !is_table()
            || !self.host.library.derives_from(&self.host.library.classes().lowering, field.scope())
        {
            return None;
        }
        let cell = self
            .host
            .interpreter
            .actions(self.host.world)?
            .fields
            .iter()
            .find(|cell| &*cell.name == field.name())?;
        (matches!(cell.value, Value::List(_)) || self.host.library.is_model(field))
            .then(|| cell.value.clone())
    }

    /// Asks the calls so far inside the constructor, and all of them elsewhere.
    fn ask_actions(&self, question: impl FnOnce(&Actions) -> Option<Value>) -> Value {
        let finished = || self.host.interpreter.actions(self.host.world);
        let actions =
            if self.host.is_constructing { self.host.actions.as_ref() } else { finished() };
        actions.and_then(question).unwrap_or_else(|| {
            self.unknown("it hangs on how the target lowers an operation or type")
        })
    }

    pub(crate) fn lowering_method(
        &mut self,
        class: &str,
        name: &str,
        arguments: &[Value],
    ) -> Run<Option<Value>> {
        match (name, arguments) {
            ("setOperationAction", [opcodes, types, action]) => {
                _ = self.set_operation_action(opcodes, types, action)
            }
            ("addRegisterClass", [ty, _]) if self.host.actions.is_some() => {
                let key = self.type_argument(ty);
                if let (Some(event), Some(actions)) =
                    (self.record_call(None, &[ty], key.is_some()), &mut self.host.actions)
                {
                    push(actions.register_classes.entry(key).or_default(), event);
                }
            }
            ("setTargetDAGCombine", [opcodes]) => {
                for opcode in items(opcodes) {
                    let key = self.host.library.opcodes().name(opcode);
                    if let (Some(event), Some(actions)) =
                        (self.record_call(None, &[opcode], key.is_some()), &mut self.host.actions)
                    {
                        push(actions.combines.entry(key).or_default(), event);
                    }
                }
            }
            ("isTypeLegal", [Value::Type(ty)])
                if self.host.library.derives_from(class, "TargetLoweringBase") =>
            {
                return Ok(Some(
                    self.ask_actions(|actions| actions.is_type_legal(*ty).truth().map(Value::from)),
                ));
            }
            ("getOperationAction", [opcode, Value::Type(ty)]) => {
                return Ok(Some(self.ask_actions(|actions| {
                    let (sure, possible) =
                        actions.settings(&self.host.library.opcodes().name(opcode)?, *ty);
                    possible.is_empty().then(|| (sure.action as i32).into())
                })));
            }

            _ => return Ok(None),
        }
        Ok(Some(Value::Void))
    }
}

/// The action of an operation that the target does not mention, in LLVM 21.
fn default_action(opcode: &str, ty: Type) -> Action {
    const EXPANDED: &str = "ABDS ABDU ABS ADDC ADDE ATOMIC_CMP_SWAP_WITH_SUCCESS AVGCEILS AVGCEILU AVGFLOORS \
        AVGFLOORU BITREVERSE CONCAT_VECTORS CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF FCBRT FCEIL FEXP FEXP10 FEXP2 \
        FFLOOR FFREXP FGETSIGN FLDEXP FLOG FLOG10 FLOG2 FMAD FMAXIMUM FMAXIMUMNUM FMAXNUM FMAXNUM_IEEE \
        FMINIMUM FMINIMUMNUM FMINNUM FMINNUM_IEEE FMODF FNEARBYINT FPOWI FP_TO_SINT_SAT FP_TO_UINT_SAT FRINT \
        FROUND FROUNDEVEN FSHL FSHR FSINCOS FSINCOSPI FTRUNC GET_DYNAMIC_AREA_OFFSET GET_FPENV IS_FPCLASS \
        PARITY RESET_FPENV SADDO SADDO_CARRY SADDSAT SCMP SDIVFIX SDIVFIXSAT SETCCCARRY SET_FPENV SMAX SMIN \
        SMULFIX SMULFIXSAT SMULO SSHLSAT SSUBO SSUBO_CARRY SSUBSAT SUBC SUBE TRUNCATE_SSAT_S TRUNCATE_SSAT_U \
        TRUNCATE_USAT_U UADDO UADDO_CARRY UADDSAT UCMP UDIVFIX UDIVFIXSAT UMAX UMIN UMULFIX UMULFIXSAT UMULO \
        USHLSAT USUBO USUBO_CARRY USUBSAT VECTOR_COMPRESS VECTOR_FIND_LAST_ACTIVE VECTOR_SPLICE";
    let Some(name) = opcode.strip_prefix("ISD::") else { return Action::Legal };
    let is_one_of = |types: &[&str]| types.contains(&ty.name());
    let is_expanded = match name {
        "FACOS" | "FASIN" | "FATAN" | "FATAN2" | "FCOSH" | "FSINH" | "FTAN" | "FTANH"
            if is_one_of(&["f16"]) =>
        {
            return Action::Promote;
        }
        "LLRINT" | "LLROUND" | "LRINT" | "LROUND" if is_one_of(&["f32", "f64", "f128"]) => {
            return Action::LibCall;
        }
        "ATOMIC_SWAP" if ty.is_float() && !ty.is_vector() => return Action::Promote,
        "CLEAR_CACHE" if ty == Type::CHAIN => return Action::LibCall,
        "FACOS" | "FASIN" | "FATAN" | "FATAN2" | "FCOSH" | "FSINH" | "FTAN" | "FTANH" => true,
        "FCOPYSIGN" | "LLRINT" | "LLROUND" | "LRINT" | "LROUND" | "SIGN_EXTEND_INREG"
        | "SPLAT_VECTOR" => ty.is_vector(),
        "ConstantFP" => ty.is_float(),
        "FCANONICALIZE" => is_one_of(&["f16", "f32", "f64", "f128"]),
        "READCYCLECOUNTER" | "READSTEADYCOUNTER" => ty == Type::I64,
        "GET_FPMODE" | "SET_FPMODE" => is_one_of(&["i8", "i16", "i32", "i64"]),
        "DEBUGTRAP" | "GET_FPENV_MEM" | "PREFETCH" | "RESET_FPMODE" | "SET_FPENV_MEM" | "TRAP"
        | "UBSANTRAP" => ty == Type::CHAIN,
        _ => {
            ["STRICT_", "VECREDUCE_", "VP_"].iter().any(|family| name.starts_with(family))
                || name.ends_with("_EXTEND_VECTOR_INREG")
                || EXPANDED.split_whitespace().any(|expanded| expanded == name)
        }
    };
    if is_expanded || is_one_of(&["i2", "i4"]) { Action::Expand } else { Action::Legal }
}
