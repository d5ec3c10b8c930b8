//! What a `Predicate` asks of the features, for the assembler and in its C++.

use evaluate::{Record, Value};
use fixedbitset::FixedBitSet;

use crate::{FeatureId, Subtargets};

/// Deeper conditions are opaque.
const DEPTH: u32 = 12;

/// A formula over features.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The subtarget has it.
    Feature(FeatureId),
    /// The opposite.
    Not(Box<Condition>),
    /// With no parts, it always holds.
    All(Vec<Condition>),
    /// With no parts, it never does.
    Any(Vec<Condition>),
    /// Something that is not about features alone, or is not understood.
    Opaque,
}

/// Gives the expression that a getter of the subtarget returns, if C++ defines it.
pub type Getter<'a> = &'a dyn Fn(&str) -> Option<String>;

/// One way for a condition to hold.
#[derive(Clone, Default)]
struct Case {
    has: Vec<FeatureId>,
    lacks: Vec<FeatureId>,
    is_opaque: bool,
}

impl Condition {
    /// What the assembler asks for a record that has `Predicates`.
    pub fn required_by(record: Record, subtargets: &Subtargets) -> Self {
        Self::All(
            record.defs("Predicates").filter_map(|it| Self::of_assembler(it, subtargets)).collect(),
        )
    }

    /// `None` unless it is an `AssemblerPredicate`.
    pub fn of_assembler(predicate: Record, subtargets: &Subtargets) -> Option<Self> {
        let value = predicate.get("AssemblerCondDag").filter(|it| it.dag().is_some())?;
        Some(Self::of_value(value, subtargets, &mut 1000))
    }

    /// Parts are shared, so a small dag can stand for any number of them.
    fn of_value(value: Value, subtargets: &Subtargets, room: &mut usize) -> Self {
        *room = room.saturating_sub(1);
        let Some(dag) = value.dag().filter(|_| *room > 0) else {
            return value
                .def()
                .and_then(|it| subtargets.feature_of(it.id()))
                .map_or(Self::Opaque, Self::Feature);
        };
        let parts = dag.arguments().map(|it| Self::of_value(it.value, subtargets, room)).collect();
        match dag.operator().def().map(Record::given_name) {
            Some("all_of") => Self::All(parts),
            Some("any_of") => Self::Any(parts),
            Some("not") => Self::Not(Self::Any(parts).into()),
            _ => Self::Opaque,
        }
    }

    /// What its `CondString` asks, as far as that is made of getters, `&&`, `||` and `!`.
    pub fn of_code(predicate: Record, subtargets: &Subtargets, getter: Getter) -> Self {
        match predicate.string("CondString").unwrap_or_default().trim() {
            "" => Self::All(Vec::new()),
            code => Self::parse(code, subtargets, getter, DEPTH, &mut 1000),
        }
    }

    fn parse(
        code: &str,
        subtargets: &Subtargets,
        getter: Getter,
        depth: u32,
        room: &mut usize,
    ) -> Self {
        let code = code.trim();
        *room = room.saturating_sub(1);
        if depth == 0 || *room == 0 || outer_parts(code, "?").len() > 1 {
            return Self::Opaque;
        }
        let mut inner = |code: &str| Self::parse(code, subtargets, getter, depth - 1, room);
        for (operator, join) in [("||", Self::Any as fn(_) -> _), ("&&", Self::All)] {
            if let parts @ [_, _, ..] = &outer_parts(code, operator)[..] {
                return join(parts.iter().map(|part| inner(part)).collect());
            }
        }
        if ["==", "!=", " <", " >"].iter().any(|operator| outer_parts(code, operator).len() > 1) {
            return Self::Opaque;
        }
        if let Some(negated) = code.strip_prefix('!') {
            return Self::Not(inner(negated).into());
        }
        if let Some(enclosed) = code.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            return inner(enclosed);
        }
        let (call, name) = (code.strip_suffix("()"), code.trim_end_matches("()"));
        let name = name.strip_prefix("Subtarget->").unwrap_or(name);
        let is_field = |field: &str| match call {
            None => field == name,
            Some(_) => field.get(1..) == name.get(1..) && field.eq_ignore_ascii_case(name),
        };
        let setting = |value: &str| {
            let setters = subtargets.features().filter(|(_, it)| {
                it.value == value && !name.is_empty() && is_field(&it.field_name)
            });
            Some(setters.map(|(id, _)| Self::Feature(id)).collect::<Vec<_>>())
                .filter(|it| !it.is_empty())
                .map(Self::Any)
        };
        match (code, call.and_then(|_| getter(name))) {
            ("true" | "1", _) => Self::All(Vec::new()),
            ("false" | "0", _) => Self::Any(Vec::new()),
            (_, Some(body)) => inner(&body),
            _ => setting("true")
                .or_else(|| Some(Self::Not(setting("false")?.into())))
                .unwrap_or(Self::Opaque),
        }
    }

    /// `None` if that hangs on something opaque.
    pub fn holds(&self, has: &dyn Fn(FeatureId) -> bool) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Feature(feature) => return Some(has(*feature)),
            Self::Not(inner) => return inner.holds(has).map(|holds| !holds),
            Self::Opaque => return None,
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let answers: Vec<_> = parts.iter().map(|part| part.holds(has)).collect();
        if answers.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            answers.iter().all(Option::is_some).then_some(!decisive)
        }
    }

    /// The features that it names, each with whether it asks for it or against it.
    pub fn features(&self) -> Vec<(FeatureId, bool)> {
        match self {
            Self::Feature(feature) => vec![(*feature, true)],
            Self::Not(inner) => inner
                .features()
                .into_iter()
                .map(|(feature, is_wanted)| (feature, !is_wanted))
                .collect(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::features).collect(),
            Self::Opaque => Vec::new(),
        }
    }

    /// Whether it is about features alone.
    pub fn is_transparent(&self) -> bool {
        match self {
            Self::Feature(_) => true,
            Self::Not(inner) => inner.is_transparent(),
            Self::All(parts) | Self::Any(parts) => parts.iter().all(Self::is_transparent),
            Self::Opaque => false,
        }
    }

    /// `+a and (+b or -c)`. Empty if it always holds.
    pub fn describe(&self, subtargets: &Subtargets) -> String {
        self.words(subtargets, true).0
    }

    /// With the word that joins the outermost parts, if there are several.
    fn words(&self, subtargets: &Subtargets, is_wanted: bool) -> (String, &'static str) {
        let parts = match self {
            Self::Feature(feature) => {
                return (
                    format!("{}{}", if is_wanted { '+' } else { '-' }, subtargets[*feature].name),
                    "",
                );
            }
            Self::Not(inner) => return inner.words(subtargets, !is_wanted),
            Self::Opaque => return ("something else".to_owned(), ""),
            Self::All(parts) | Self::Any(parts) => parts,
        };
        let joint = if matches!(self, Self::All(_)) == is_wanted { " and " } else { " or " };
        let mut parts: Vec<_> = parts
            .iter()
            .map(|it| it.words(subtargets, is_wanted))
            .filter(|it| !it.0.is_empty())
            .collect();
        if parts.len() <= 1 {
            return parts.pop().unwrap_or_default();
        }
        let enclosed = parts.into_iter().map(|(text, own)| {
            if own.is_empty() || own == joint { text } else { format!("({text})") }
        });
        (enclosed.collect::<Vec<_>>().join(joint), joint)
    }

    /// `None` if there are too many.
    fn cases(&self, is_wanted: bool) -> Option<Vec<Case>> {
        let only = |has, lacks, is_opaque| Some(vec![Case { has, lacks, is_opaque }]);
        let parts = match self {
            Self::Feature(feature) if is_wanted => return only(vec![*feature], Vec::new(), false),
            Self::Feature(feature) => return only(Vec::new(), vec![*feature], false),
            Self::Not(inner) => return inner.cases(!is_wanted),
            Self::Opaque => return only(Vec::new(), Vec::new(), true),
            Self::All(parts) | Self::Any(parts) => parts,
        };
        let is_product = matches!(self, Self::All(_)) == is_wanted;
        parts.iter().try_fold(
            if is_product { vec![Case::default()] } else { Vec::new() },
            |so_far, part| {
                let own = part.cases(is_wanted)?;
                let both = |left: &Case, right: &Case| Case {
                    has: [&left.has[..], &right.has].concat(),
                    lacks: [&left.lacks[..], &right.lacks].concat(),
                    is_opaque: left.is_opaque || right.is_opaque,
                };
                let all: Vec<_> = match is_product {
                    true => so_far
                        .iter()
                        .flat_map(|left| own.iter().map(move |right| both(left, right)))
                        .collect(),
                    false => [so_far, own].concat(),
                };
                (all.len() <= 256).then_some(all)
            },
        )
    }

    /// Whether this surely can hold while a feature that `required` asks for is off. Features in
    /// `given` count as on, and so does what any feature implies.
    pub fn may_lack(&self, required: &Self, given: &[FeatureId], subtargets: &Subtargets) -> bool {
        self.cases(true).into_iter().flatten().filter(|case| !case.is_opaque).any(|case| {
            let on: FixedBitSet = subtargets.implied(case.has.iter().chain(given).copied());
            !case.lacks.iter().any(|it| on.contains(it.index())) && required.lacks_in(&on)
        })
    }

    /// What it asks to be off counts as off.
    fn lacks_in(&self, on: &FixedBitSet) -> bool {
        match self {
            Self::Feature(feature) => !on.contains(feature.index()),
            Self::All(parts) => parts.iter().any(|part| part.lacks_in(on)),
            Self::Any(parts) => parts.iter().all(|part| part.lacks_in(on)),
            Self::Not(_) | Self::Opaque => false,
        }
    }
}

/// Splits at an operator, but not inside parentheses.
fn outer_parts<'c>(code: &'c str, operator: &str) -> Vec<&'c str> {
    let (mut parts, mut depth, mut start) = (Vec::new(), 0, 0);
    for (at, byte) in code.bytes().enumerate() {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if depth == 0 && at >= start && code.as_bytes()[at..].starts_with(operator.as_bytes()) {
            parts.push(&code[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&code[start..]);
    parts
}
