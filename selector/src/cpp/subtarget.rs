//! The subtarget object: its fields from the features and its constructor, and its getters.

use std::sync::Arc;

use evaluate::{Record, RecordId, World};
use rustc_hash::FxHashMap;

use super::Interpreter;
use crate::cpp::host::{Llvm, SUBTARGET};
use crate::dag::Dag;
use cpp::run::{
    Address, Call, Cause, Cell, Mode, Object, Operand, Run, Shape, Stop, SymbolKind, Value,
};
use cpp::syntax::{Binary, IntegerType, Name, Parsed, parse_expression};

/// Deeper conditions are not decided.
const MAX_CONDITION_DEPTH: u32 = 32;

/// How the `.td` files answer a getter of the subtarget.
enum Rule {
    /// The getter of a boolean field: the features that change it from its default.
    Field { default: bool, features: Vec<RecordId> },
    /// `hasX()`, where `X` is the `Value` of a feature.
    EnumValue(RecordId),
    /// A `Predicate` is just this call, or its negation, and has an `AssemblerCondDag`.
    AssemblerCondition { predicate: RecordId, is_negated: bool },
}

/// The rules by the name of the getter. The first kind of rule that has a name keeps it.
pub(crate) struct Getters {
    rules: FxHashMap<String, Rule>,
    /// The boolean fields with their defaults, in the order of the features.
    fields: Vec<(Name, bool)>,
}

pub(crate) fn field_name(feature: Record<'_>) -> &str {
    // Before LLVM 17 the field is called `Attribute`.
    feature.string("FieldName").or_else(|| feature.string("Attribute")).unwrap_or_default()
}

fn getter_name(field: &str) -> String {
    let mut letters = field.chars();
    letters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(letters).collect()
}

/// `object->name()` or `!object->name()`
fn lone_getter(condition: &str) -> Option<(&str, bool)> {
    let condition = condition.trim();
    let (object, name) = condition.trim_start_matches('!').strip_suffix("()")?.split_once("->")?;
    let is_word = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_word(object) && is_word(name)).then_some((name, condition.starts_with('!')))
}

impl Getters {
    pub(crate) fn new(world: &World) -> Getters {
        let mut getters = Getters { rules: FxHashMap::default(), fields: Vec::new() };
        let features = world.derived("SubtargetFeature");
        let value = |feature: &Record<'_>| feature.string("Value").unwrap_or_default().to_owned();
        let (flags, levels): (Vec<_>, Vec<_>) =
            features.into_iter().partition(|f| matches!(&*value(f), "true" | "false"));
        for feature in flags.into_iter().filter(|&feature| !field_name(feature).is_empty()) {
            let default = value(&feature) == "false";
            let rule = getters.rules.entry(getter_name(field_name(feature))).or_insert_with(|| {
                getters.fields.push((field_name(feature).into(), default));
                Rule::Field { default, features: Vec::new() }
            });
            if let Rule::Field { features, .. } = rule {
                features.push(feature.id());
            }
        }
        for feature in levels {
            getters
                .rules
                .entry(format!("has{}", value(&feature)))
                .or_insert(Rule::EnumValue(feature.id()));
        }
        for predicate in world.derived("Predicate") {
            if let Some((name, is_negated)) = predicate.string("CondString").and_then(lone_getter)
                && predicate.dag("AssemblerCondDag").is_some_and(|condition| !condition.is_empty())
            {
                let rule = Rule::AssemblerCondition { predicate: predicate.id(), is_negated };
                getters.rules.entry(name.to_owned()).or_insert(rule);
            }
        }
        getters
    }

    pub(crate) fn knows(&self, getter: &str) -> bool {
        self.rules.contains_key(getter)
    }

    /// The record from which the getter takes its answer.
    pub(crate) fn source(&self, getter: &str) -> Option<RecordId> {
        match self.rules.get(getter)? {
            Rule::Field { features, .. } => features.first().copied(),
            Rule::EnumValue(feature) => Some(*feature),
            Rule::AssemblerCondition { .. } => None,
        }
    }
}

/// The subtarget after its constructor.
pub(crate) struct Subtarget {
    pub(crate) object: Value,
    /// The features that the constructor toggles, each with the condition that it may hang on.
    pub(crate) toggled: Vec<(Name, Option<Arc<Cause>>)>,
    pub(crate) is_64_bit: Option<bool>,
    asked_width: bool,
    /// The constructor reports a fatal error.
    is_refused: bool,
}

impl Subtarget {
    pub(crate) fn new(interpreter: &Interpreter, world: &World) -> Subtarget {
        let open = Subtarget::construct(interpreter, world, None);
        if !open.asked_width {
            return open;
        }
        // A constructor that refuses these features for one width has told us the other.
        match [false, true]
            .map(|is_64_bit| Subtarget::construct(interpreter, world, Some(is_64_bit)))
        {
            [only, other] | [other, only] if other.is_refused && !only.is_refused => only,
            _ => open,
        }
    }

    fn construct(interpreter: &Interpreter, world: &World, is_64_bit: Option<bool>) -> Subtarget {
        let class = interpreter.library.classes().subtarget.clone();
        let mut dag = Dag::default();
        let blank = Value::opaque(class.clone(), true);
        let mut machine = interpreter.machine(world, &mut dag, Mode::Constructor, blank);
        machine.host.is_64_bit = is_64_bit;
        let fixed = machine.memory.clone();
        let outcome = Llvm(&mut machine).construct_subtarget(&class);
        if !matches!(outcome, Ok(true)) {
            // The features alone still give the fields that they name.
            machine.memory = fixed;
            machine.host.toggled.clear();
            let fields = Llvm(&mut machine).feature_fields(&[]);
            machine.memory[SUBTARGET].value =
                Value::Object(Arc::new(Object { class, fields, is_exact: true }));
            drop(Llvm(&mut machine).apply_features());
        }
        Subtarget {
            object: machine.memory.swap_remove(SUBTARGET).value,
            toggled: machine.host.toggled,
            is_64_bit,
            asked_width: machine.host.asked_width,
            is_refused: matches!(outcome, Err(Stop::Ended)),
        }
    }
}

impl Llvm<'_, '_> {
    /// The fields that `GET_SUBTARGETINFO_MACRO` declares, less those that are `declared` by hand.
    fn feature_fields(&self, declared: &[Cell]) -> Vec<Cell> {
        let fields = self.host.library.getters(self.host.world).fields.iter();
        let fields = fields.filter(|(name, _)| declared.iter().all(|cell| cell.name != *name));
        fields
            .map(|(name, default)| Cell {
                name: name.clone(),
                shape: Shape::Integer(IntegerType::BOOL),
                value: (*default).into(),
            })
            .collect()
    }

    /// The arguments with which `getSubtargetImpl` makes the subtarget of a function.
    fn subtarget_arguments(&mut self, class: &str) -> Option<Vec<Value>> {
        let mut makers =
            self.host.library.index()?.named("getSubtargetImpl").filter(|item| item.has_body());
        let made = format!("make_unique<{class}>");
        let maker = makers.find(|item| item.text().contains(&made))?;
        let memory = self.memory.clone();
        let machine = Value::opaque(maker.scope().clone(), true);
        let outcome = self.method(
            machine.into(),
            maker.name(),
            &[],
            &[Value::opaque("Function", true).into()],
        );
        self.memory = memory;
        outcome.ok().and(self.host.made_subtarget.take())
    }

    fn construct_subtarget(&mut self, class: &Name) -> Run<bool> {
        let given = self.subtarget_arguments(class).unwrap_or_default();
        let Value::Object(mut object) = self.blank_object(class)? else { return Ok(false) };
        let generated = self.feature_fields(&object.fields);
        Arc::make_mut(&mut object).fields.extend(generated);
        self.memory[SUBTARGET].value = Value::Object(object);
        let cpu = Value::Text(self.host.interpreter.cpu.clone());
        let has_run =
            self.run_outer_constructor(&Address::of(SUBTARGET), class, |index, parameter| {
                let is_cpu = ["cpu", "gpu"]
                    .iter()
                    .any(|word| parameter.to_ascii_lowercase().ends_with(word));
                let number = || given.get(index).filter(|value| value.integer().is_some());
                is_cpu.then_some(&cpu).or_else(number).cloned()
            })?;
        Ok(has_run && self.host.has_parsed_features)
    }

    /// What `ParseSubtargetFeatures` does: a flag is set, and a level is raised.
    fn apply_features(&mut self) -> Run<()> {
        self.host.has_parsed_features = true;
        let (interpreter, world) = (self.host.interpreter, self.host.world);
        for feature in interpreter.features.iter().filter_map(|&id| world.get_record(id)) {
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

    pub(crate) fn subtarget_method(
        &mut self,
        name: &str,
        arguments: &[Value],
    ) -> Run<Option<Value>> {
        Ok(Some(match (name, arguments) {
            ("ParseSubtargetFeatures", _) => self.apply_features().map(|()| Value::Void)?,
            ("getCPU" | "getTuneCPU", []) if !self.host.interpreter.cpu.is_empty() => {
                Value::Text(self.host.interpreter.cpu.clone())
            }
            ("getFeatureBits", []) => Value::opaque("FeatureBitset", true),
            ("hasFeature", [feature]) => self.has_feature(feature),
            ("ToggleFeature", [Value::Symbol(feature)]) => {
                let doubt = self.doubt();
                self.host.toggled.push((feature.name.clone(), doubt));
                Value::Void
            }
            _ => return Ok(None),
        }))
    }

    pub(crate) fn has_feature(&self, feature: &Value) -> Value {
        let record = match feature {
            Value::Symbol(symbol) if symbol.kind == SymbolKind::Record => {
                self.host.world.def(&symbol.name)
            }
            _ => None,
        };
        let Some(record) = record else {
            return self.unknown_from([feature], || "a feature is given by its number".into());
        };
        let mut holds = self.host.interpreter.has_feature(record.id());
        let toggled = self
            .host
            .interpreter
            .subtarget
            .get()
            .map_or(&self.host.toggled, |subtarget| &subtarget.toggled);
        for (_, doubt) in toggled.iter().filter(|(name, _)| **name == *record.name()) {
            match doubt {
                Some(cause) => return Value::Unknown(cause.clone()),
                None => holds = !holds,
            }
        }
        holds.into()
    }

    /// A getter that no C++ file declares.
    pub(crate) fn generated_getter(&mut self, call: Call<'_>) -> Option<Value> {
        let getters = self.host.library.getters(self.host.world);
        let field = match getters.rules.get(call.name).filter(|_| call.arguments.is_empty())? {
            Rule::Field { features, .. } => {
                self.host.world.get_record(*features.first()?).map(field_name)
            }
            _ => None,
        };
        let field = field.and_then(|name| self.field_address(&Address::of(SUBTARGET), name));
        match field.map(|field| self.load(&Operand::Place(field))) {
            Some(value) if value.cause().is_none() || !self.in_td_code() => Some(value),
            _ => self.getter_by_rule(call.name),
        }
    }

    pub(crate) fn getter_by_rule(&self, name: &str) -> Option<Value> {
        let has = |feature: &RecordId| self.host.interpreter.has_feature(*feature);
        let holds = match self.host.library.getters(self.host.world).rules.get(name)? {
            Rule::Field { default, features } => *default != features.iter().any(has),
            Rule::EnumValue(feature) => has(feature),
            Rule::AssemblerCondition { predicate, is_negated } => {
                let condition = self.host.world.get_record(*predicate)?.get("AssemblerCondDag")?;
                self.assembler_condition(condition, 0)? != *is_negated
            }
        };
        Some(holds.into())
    }

    fn assembler_condition(&self, condition: evaluate::Value<'_>, depth: u32) -> Option<bool> {
        if let Some(feature) = condition.def() {
            return Some(self.host.interpreter.has_feature(feature.id()));
        }
        let condition = condition.dag().filter(|_| depth < MAX_CONDITION_DEPTH)?;
        let parts =
            condition.arguments().map(|part| self.assembler_condition(part.value, depth + 1));
        let parts: Vec<bool> = parts.collect::<Option<_>>()?;
        match &*condition.operator().def()?.name() {
            "all_of" => Some(!parts.contains(&false)),
            "any_of" => Some(parts.contains(&true)),
            "not" => Some(!parts.contains(&true)),
            _ => None,
        }
    }

    /// What an undecided getter probably gives, to judge by its name. It only orders candidates.
    pub(crate) fn getter_by_resemblance(&self, name: &str) -> Option<bool> {
        fn stem(name: &str) -> String {
            let name = name.to_ascii_lowercase().replace(['-', '_'], "");
            ["get", "has", "is", "use"]
                .iter()
                .fold(&*name, |name, verb| name.strip_prefix(verb).unwrap_or(name))
                .to_owned()
        }
        let wanted = stem(name);
        if wanted.starts_with("little") {
            return Some(true);
        }
        let features = self.host.world.derived_in_order("SubtargetFeature");
        let mut similar = features.filter(|&f| {
            stem(field_name(f)) == wanted
                || f.string("Name").is_some_and(|name| stem(name) == wanted)
        });
        similar.next().map(|feature| self.host.interpreter.has_feature(feature.id()))
    }
}
