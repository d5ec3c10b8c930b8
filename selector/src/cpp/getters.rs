//! The fields and getters that `llvm-tblgen` generates for a subtarget, and what the `.td` files
//! tell of the others.

use cpp::run::{Address, Call, Cell, Operand, Shape, Value};
use cpp::source::{Item, Kind};
use cpp::syntax::{IntegerType, Name};
use evaluate::{Record, RecordId, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Library;
use super::host::{Llvm, SUBTARGET};
use super::library::Classes;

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
    /// Every `SubtargetFeature`, sorted.
    pub(crate) features: Vec<RecordId>,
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
        let features = world.derived("SubtargetFeature");
        let mut getters = Getters {
            rules: FxHashMap::default(),
            fields: Vec::new(),
            features: features.iter().map(|feature| feature.id()).collect(),
        };
        getters.features.sort_unstable();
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

    /// Those that `llvm-tblgen` writes.
    pub(crate) fn generated(&self) -> impl Iterator<Item = &str> {
        let fields = self.rules.iter().filter(|(_, rule)| matches!(rule, Rule::Field { .. }));
        fields.map(|(name, _)| name.as_str())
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

impl Llvm<'_, '_> {
    /// The fields that `GET_SUBTARGETINFO_MACRO` declares, less those that are `declared` by hand.
    pub(crate) fn feature_fields(&self, declared: &[Cell]) -> Vec<Cell> {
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

    /// A getter that no C++ file declares.
    pub(crate) fn generated_getter(&mut self, call: Call<'_>) -> Option<Value> {
        let getters = self.host.library.getters(self.host.world);
        let field = match getters.rules.get(call.name).filter(|_| call.arguments.is_empty())? {
            Rule::Field { features, .. } => {
                self.host.world.get_record(*features.first()?).map(field_name)
            }
            _ if self.host.library.has_all_headers()
                && self.host.library.lacks(self.host.world, call.name) =>
            {
                return None;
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

impl Library {
    /// The expression of a getter of the subtarget that has nothing but a `return`.
    pub(crate) fn returned_by(&self, getter: &str) -> Option<String> {
        let getters = self
            .members(&self.classes().subtarget, getter, |it| matches!(it, Kind::Function { .. }));
        let Some(defined) = getters.iter().find(|it| it.has_body()) else {
            return getters.first().map(|_| "?".to_owned());
        };
        let body = defined.text().split_once('{')?.1.trim().strip_suffix('}')?.trim();
        let returned = body.strip_prefix("return").and_then(|it| it.strip_suffix(';'));
        // What is no expression is opaque.
        Some(returned.filter(|it| !it.contains(';')).unwrap_or("?").to_owned())
    }

    /// Whether the files of the selector and the subtarget were read, with all that they include.
    pub(crate) fn has_all_headers(&self) -> bool {
        *self.has_all_headers.get_or_init(|| {
            let Some(index) = self.index() else { return false };
            let declares = |file: &&std::sync::Arc<cpp::source::SourceFile>, class: &str| {
                index
                    .named(cpp::last_name(class))
                    .any(|it| self.is_own(it) && std::sync::Arc::ptr_eq(it.file, file))
            };
            let Classes { selector, subtarget, .. } = self.classes();
            let is_read = |path: &str| {
                let name = path.rsplit("../").next().unwrap_or(path);
                !cpp::source::is_cpp_file(path.as_ref())
                    || path.starts_with("llvm/Config/")
                    || path.ends_with(".inc")
                    || index.files().iter().any(|it| it.path().ends_with(name))
            };
            [selector, subtarget].into_iter().all(|class| {
                let mut files =
                    index.own_files().iter().filter(|it| declares(it, class)).peekable();
                files.peek().is_some()
                    && files.flat_map(|it| &it.outline().includes).all(|it| is_read(&it.path))
            })
        })
    }

    /// Whether neither a file that was read nor a backend of `llvm-tblgen` gives `name` a meaning.
    pub(crate) fn lacks(&self, world: &World, name: &str) -> bool {
        let Some(index) = self.index() else { return false };
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let finder = memchr::memmem::Finder::new(name);
        let has_word = |text: &str| {
            finder.find_iter(text.as_bytes()).any(|at| {
                !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
            })
        };
        let is_generated = || {
            let names = |class, field| {
                world.derived_in_order(class).any(|it| it.string(field) == Some(name))
            };
            name.starts_with("Predicate_")
                || self.getters(world).generated().any(|it| it == name)
                || world.def(name).is_some()
                || names("GenericTable", "PrimaryKeyName")
                || names("TIIPredicate", "FunctionName")
                || names("STIPredicateDecl", "Name")
        };
        !name.is_empty()
            && name.chars().all(is_word)
            && index.named(name).next().is_none()
            && !is_generated()
            && !index.files().iter().any(|it| has_word(it.text()))
    }

    /// `code`, and then the text of the subtarget's getters that it calls, down to `depth`.
    pub(crate) fn with_getters(&self, mut code: String, depth: usize) -> String {
        let (mut seen, mut start) = (FxHashSet::default(), 0);
        for _ in 0..depth {
            let calls = code[start..].split("()").filter_map(|before| {
                before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()
            });
            let getters = calls.filter(|name| seen.insert(name.to_string())).flat_map(|name| {
                self.members(&self.classes().subtarget, name, |kind| {
                    matches!(kind, Kind::Function { has_body: true })
                })
            });
            let texts: Vec<&str> =
                getters.filter(|&getter| self.is_own(getter)).map(Item::text).collect();
            start = code.len();
            code.extend(texts.into_iter().flat_map(|text| ["\n", text]));
        }
        code
    }
}
