//! Makes a sample that a given pattern matches.

use std::sync::Arc;

use evaluate::Name;
use rustc_hash::FxHashMap;

use super::remedy::Effort;
use super::run::Run;
use super::{Detail, Selector, Settings, Stage, Subtarget};
use crate::cpp::Answer;
use crate::dag::{Dag, Extension, Indexing, Opcode, Ordering, Payload, Type, Value};
use crate::sample::{Sample, attribute_names, read_sample};
use crate::subtarget::Requirement;
use patterns::{BuiltinCheck, ConstraintKind, Node, NodeKind, PatternId};

/// A sample that is made from a pattern.
#[derive(Clone, Debug)]
pub struct Example {
    /// The given settings, with the features that the pattern needs.
    pub settings: Settings,
    /// Its text.
    pub dag: String,
}

impl Selector<'_> {
    /// Constants and attributes are found by trying them on the pattern's C++. A `ComplexPattern`
    /// gets a plain register, which it may well reject.
    /// `meanings` are those of the user's settings.
    pub fn example(self, meanings: &[Arc<Subtarget>], pattern: PatternId) -> Option<Example> {
        let integers = self.patterns.get(pattern).source().descendants().filter_map(|node| {
            let is_immediate = node.opcode() == Some(Opcode::TargetConstant.name());
            let ty = self.type_of(*node.types().first().filter(|_| !is_immediate)?);
            self.may_be_pointer(ty).then_some(ty)
        });
        let integers: Vec<Type> = integers.collect();
        let fits = |subtarget: &&Arc<Subtarget>| {
            subtarget.pointer_type().is_none()
                || integers.iter().all(|&ty| self.is_type_legal(subtarget, ty) != Some(false))
        };
        let mut ordered = meanings.iter().filter(fits).chain(meanings);
        let found = ordered.find_map(|subtarget| self.settings_for(subtarget.settings(), pattern));
        let settings = found.or_else(|| Some(meanings.first()?.settings().clone()))?;
        let subtarget = self.subtarget(&settings).ok()?;
        let is_beaten = |dag: &String| {
            let sample = read_sample(self, &subtarget, dag).ok();
            let selection = sample.map(|it| self.select(&subtarget, &it, Detail::Winner));
            selection.is_none_or(|it| it.main().and_then(|main| main.winner()) != Some(pattern))
        };
        // The smallest constants often have code of their own.
        let first = self.example_text(&subtarget, pattern, 0);
        let has_constant = self
            .patterns
            .get(pattern)
            .source()
            .descendants()
            .any(|it| it.opcode() == Some(Opcode::Constant.name()));
        let second =
            (has_constant && is_beaten(&first)).then(|| self.example_text(&subtarget, pattern, 2));
        Some(Example { dag: second.filter(|it| !is_beaten(it)).unwrap_or(first), settings })
    }

    fn example_text(self, subtarget: &Subtarget, pattern: PatternId, skipped: usize) -> String {
        let source = self.patterns.get(pattern).source();
        let write = |extra| {
            let mut writer = Writer {
                selector: self,
                subtarget,
                extra,
                uses: FxHashMap::default(),
                written: FxHashMap::default(),
                fresh: 0,
                skipped,
            };
            for name in source.descendants().filter_map(|node| node.name()) {
                *writer.uses.entry(name).or_default() += 1;
            }
            let dag = writer.node(source);
            if dag.starts_with('(') { dag } else { format!("({} {dag})", writer.ty(source)) }
        };
        let passes_code = |text: &String| {
            let Ok(Sample { mut dag, focus: Some(root), .. }) = read_sample(self, subtarget, text)
            else {
                return false;
            };
            let failure =
                Run { selector: self, subtarget, dag: &mut dag, root }.try_pattern(pattern).failure;
            failure.is_none_or(|failure| {
                self.program(pattern).steps[failure.step].check.stage() > Stage::Code
            })
        };
        let has_code = |node: &Node<'_>| {
            node.children().len() > 0 && node.predicates().any(|call| call.predicate.has_code)
        };
        let mut tested = source.descendants().filter(has_code).peekable();
        let plain = write(None);
        if tested.peek().is_none() || passes_code(&plain) {
            return plain;
        }
        let extras =
            tested.flat_map(|node| attribute_names().map(move |name| (node.index(), name)));
        extras.map(|extra| write(Some(extra))).find(passes_code).unwrap_or(plain)
    }

    /// A predicate that no feature turns on, such as one on an option of the compiler, is assumed.
    fn settings_for(self, given: &Settings, pattern: PatternId) -> Option<Settings> {
        let mut settings = given.clone();
        for _ in 0..=self.program(pattern).requirements.len() {
            let subtarget = self.subtarget(&settings).ok()?;
            match self.enable(&subtarget, pattern, Effort::AnyArchitecture) {
                Ok((features, _)) => return Some(settings.with_features(&features)),
                Err(Some(Requirement::Predicate(record)))
                    if subtarget.pointer_type().is_none()
                        || !self.asks_for_architecture(record) =>
                {
                    settings.assumptions.push((self.name_of(record), true))
                }
                Err(_) => break,
            }
        }
        None
    }
}

struct Writer<'a> {
    selector: Selector<'a>,
    subtarget: &'a Subtarget,
    /// One more attribute, for the node with this index.
    extra: Option<(usize, &'static str)>,
    uses: FxHashMap<Name, usize>,
    /// What to write when a name comes again.
    written: FxHashMap<Name, String>,
    fresh: usize,
    /// How many of the smallest integers to leave untried.
    skipped: usize,
}

impl Writer<'_> {
    fn ty(&self, node: Node<'_>) -> Type {
        let selector = self.selector;
        match node.types().first() {
            Some(&ty) if selector.is_pointer(ty) => {
                self.subtarget.pointer_type().unwrap_or_else(|| self.likely_pointer())
            }
            Some(&ty) => selector.type_of(ty),
            None => Type::CHAIN,
        }
    }

    fn likely_pointer(&self) -> Type {
        let selector = self.selector;
        let legal = selector.legal_types(self.subtarget.mode()).into_iter();
        let is_wide = selector.target.subtargets().features().any(|(_, feature)| {
            feature.name.contains("64") && self.subtarget.has_feature(feature.record)
        });
        let widths = legal.map(|ty| selector.type_of(ty)).filter(|&ty| selector.may_be_pointer(ty));
        let distance =
            |ty: &Type| ty.bits().map(|bits| bits.abs_diff(if is_wide { 64 } else { 32 }));
        widths.min_by_key(distance).unwrap_or(Type::I32)
    }

    fn name(&mut self, node: Node<'_>) -> String {
        node.name().map(|name| self.selector.world.text(name).to_owned()).unwrap_or_else(|| {
            self.fresh += 1;
            format!("in{}", self.fresh)
        })
    }

    fn node(&mut self, node: Node<'_>) -> String {
        if let Some(again) = node.name().and_then(|name| self.written.get(&name)) {
            return again.clone();
        }
        let text = self.first_use(node);
        let Some(name) = node.name().filter(|name| self.uses[name] > 1) else { return text };
        let has_operands = node.children().len() > 0 && node.opcode().is_some();
        let label = self.selector.world.text(name);
        self.written.insert(name, if has_operands { format!("${label}") } else { text.clone() });
        if has_operands { format!("{text}:${label}") } else { text }
    }

    fn first_use(&mut self, node: Node<'_>) -> String {
        let ty = self.ty(node);
        match node.kind() {
            NodeKind::Operator(record) | NodeKind::Intrinsic(record) => {
                self.operator(node, &self.selector.name_of(record), ty)
            }
            NodeKind::Integer(value) if ty.is_integer() => {
                format!("({ty} {})", ty.wrap(value.into()))
            }
            NodeKind::Integer(value) => format!("({ty} {value})"),
            NodeKind::CondCode(record) => self.selector.name_of(record),
            NodeKind::ValueType(record) if node.name().is_none() => self.selector.name_of(record),
            NodeKind::AllOnes(record) | NodeKind::AllZeros(record) => {
                format!("({ty} {})", self.selector.name_of(record))
            }
            _ if ty == Type::CHAIN => "bb".to_owned(),
            _ => format!("{ty}:${}", self.name(node)),
        }
    }

    fn operator(&mut self, node: Node<'_>, name: &str, ty: Type) -> String {
        let opcode = Opcode::named(node.opcode().unwrap_or_default());
        let integers = || {
            let near_powers = (0..ty.scalar_bits().unwrap_or(64).min(64)).flat_map(|bit| {
                let power = 1i128 << bit;
                [power, power - 1, power + 1, -power, -power - 1]
            });
            let shifted_masks = (1..8)
                .flat_map(|byte| [0xff << (8 * byte), 0xffff << (8 * byte), !(0xff << (8 * byte))]);
            (1..=64)
                .chain([0])
                .chain((-16..0).rev())
                .chain(near_powers)
                .chain(shifted_masks)
                .skip(self.skipped)
                .map(|value| Payload::Integer(ty.wrap(value)))
        };
        let floats =
            [1.0f64, 0.0, -0.0, 0.5, -0.5, 2.0, -1.0].map(|value| Payload::Float(value.to_bits()));
        match opcode {
            Opcode::Constant => return format!("({ty} {})", self.accepted(node, ty, integers())),
            Opcode::TargetConstant => {
                return format!("({ty} (timm {}))", self.accepted(node, ty, integers()));
            }
            Opcode::ConstantFp => {
                return format!("({ty} {})", self.accepted(node, ty, floats.into_iter()));
            }
            Opcode::ConditionCode => {
                let codes = self
                    .selector
                    .world
                    .derived_in_order("CondCode")
                    .map(|code| Payload::Condition(code.name().into()));
                return self.accepted(
                    node,
                    ty,
                    [Payload::Condition("SETEQ".into())].into_iter().chain(codes),
                );
            }
            Opcode::ValueType => {
                return self.accepted(
                    node,
                    ty,
                    ["i8", "i16", "i32", "f32"]
                        .map(|name| Payload::Type(Type::named(name)))
                        .into_iter(),
                );
            }
            Opcode::BasicBlock => return name.to_owned(),
            _ => {}
        }
        let mut attributes = self.attributes(node, ty);
        let is_indexed = opcode == Opcode::Store && !node.types().is_empty();
        let name = match opcode {
            Opcode::Load | Opcode::Store if !is_indexed => {
                self.access_fragment(node, name, &mut attributes)
            }
            _ => name.to_owned(),
        };
        let attributes = if attributes.is_empty() {
            String::new()
        } else {
            format!("[{}]", attributes.join(", "))
        };
        let operands: Vec<String> = node.children().map(|child| self.node(child)).collect();
        let text =
            format!("({})", format!("{name}{attributes} {}", operands.join(", ")).trim_end());
        let profile = node.kind().record().and_then(|record| self.selector.patterns.node(record));
        let is_tied = profile.into_iter().flat_map(|profile| profile.constraints.iter()).any(|constraint| {
    matches!(constraint.kind, ConstraintKind::SameAs(other) if constraint.operand.min(other) == 0 && constraint.operand.max(other) >= node.types().len())
});
        if ty == Type::CHAIN || is_tied { text } else { format!("({ty} {text})") }
    }

    /// The first of `payloads` that no predicate of the leaf rejects.
    fn accepted(
        &self,
        node: Node<'_>,
        ty: Type,
        payloads: impl Iterator<Item = Payload>,
    ) -> String {
        let world = self.selector.world;
        let mut dag = Dag::default();
        let values: Vec<Value> = payloads
            .map(|payload| dag.leaf(Opcode::named(node.opcode().unwrap_or_default()), ty, payload))
            .collect();
        let is_accepted = |value: &&Value| {
            let mut answer = |fragment| {
                self.subtarget.interpreter().node_predicate(
                    None,
                    world.record(fragment),
                    &mut dag,
                    **value,
                    &[],
                )
            };
            node.predicates().all(|call| {
                !call.predicate.has_code || !matches!(answer(call.predicate.record), Answer::No(_))
            })
        };
        values
            .iter()
            .find(is_accepted)
            .or(values.first())
            .and_then(|&value| super::text::literal(&dag, value))
            .unwrap_or_default()
    }

    /// `sextloadi8` reads better than `ld[sext, mem=i8]`, if the target has such a fragment.
    fn access_fragment(&self, node: Node<'_>, name: &str, attributes: &mut Vec<String>) -> String {
        let take = |attributes: &[String], prefix: &str| {
            attributes
                .iter()
                .find_map(|attribute| attribute.strip_prefix(prefix).map(str::to_owned))
        };
        let base =
            if node.opcode().map(Opcode::named) == Some(Opcode::Load) { "load" } else { "store" };
        let kinds = [("anyext", "ext"), ("sext", "sext"), ("zext", "zext"), ("trunc", "trunc")];
        let kind = kinds.into_iter().find(|(attribute, _)| take(attributes, attribute).is_some());
        let fragment = match kind {
            Some((_, prefix)) => {
                format!("{prefix}{base}{}", take(attributes, "mem=").unwrap_or_default())
            }
            None => base.to_owned(),
        };
        if !self.selector.world.def(&fragment).is_some_and(|record| record.is_a("PatFrags")) {
            return name.to_owned();
        }
        if let Some((kind, _)) = kind {
            attributes.retain(|attribute| attribute != kind && !attribute.starts_with("mem="));
        }
        fragment
    }

    fn attributes(&self, node: Node<'_>, ty: Type) -> Vec<String> {
        let selector = self.selector;
        let accessed =
            if ty == Type::CHAIN || node.opcode().map(Opcode::named) == Some(Opcode::Store) {
                node.children().next().map_or(ty, |value| self.ty(value))
            } else {
                ty
            };
        let mut attributes = Vec::new();
        let mut ordering = None::<Ordering>;
        let mut order = |wanted: Ordering| {
            ordering = Some(ordering.map_or(wanted, |earlier| earlier.merged(wanted)))
        };
        for check in node.predicates().flat_map(|call| call.predicate.checks.iter()) {
            match *check {
                BuiltinCheck::AddressSpaces(ref spaces) if !spaces.contains(&0) => {
                    attributes.extend(spaces.first().map(|space| format!("addrspace={space}")))
                }
                BuiltinCheck::MinAlignment(bytes) => attributes.push(format!("align={bytes}")),
                BuiltinCheck::MemoryType(ty) => {
                    attributes.push(format!("mem={}", selector.type_of(ty)))
                }
                BuiltinCheck::ScalarMemoryType(element) => {
                    let element = selector.type_of(element);
                    attributes.push(format!(
                        "mem={}",
                        accessed
                            .lanes()
                            .map_or(element, |lanes| element.vector(lanes, accessed.is_scalable()))
                    ));
                }
                BuiltinCheck::Extension(extension) => match extension {
                    Extension::None => {}
                    Extension::Any => attributes.push("anyext".to_owned()),
                    Extension::Sign => attributes.push("sext".to_owned()),
                    Extension::Zero => attributes.push("zext".to_owned()),
                },
                BuiltinCheck::Truncating(true) => attributes.push("trunc".to_owned()),
                BuiltinCheck::Ordering(wanted) => order(wanted.into()),
                BuiltinCheck::AcquireOrStronger(true) => order(Ordering::Acquire),
                BuiltinCheck::ReleaseOrStronger(true) => order(Ordering::Release),
                BuiltinCheck::NoUse => attributes.push("uses=0".to_owned()),
                _ => {}
            }
        }
        let changes_width =
            attributes.iter().any(|attribute| attribute.ends_with("ext") || attribute == "trunc");
        if changes_width && !attributes.iter().any(|attribute| attribute.starts_with("mem=")) {
            attributes.push("mem=i8".to_owned());
        }
        attributes.extend(ordering.map(|ordering| ordering.name().to_owned()));
        if node.opcode().map(Opcode::named) == Some(Opcode::Store) && !node.types().is_empty() {
            attributes.push(Indexing::NAMES[0].0.to_owned());
        }
        if let Some((_, extra)) = self.extra.filter(|&(index, _)| index == node.index()) {
            attributes.retain(|attribute| {
                Indexing::named(attribute).and(Indexing::named(extra)).is_none()
            });
            attributes.push(extra.to_owned());
        }
        if node.types().len() > 1 {
            let types: Vec<String> =
                node.types().iter().map(|&ty| selector.type_of(ty).to_string()).collect();
            attributes.extend(
                (!types.contains(&"iPTR".to_owned())).then(|| format!("types={}", types.join(" "))),
            );
        }
        attributes.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}
