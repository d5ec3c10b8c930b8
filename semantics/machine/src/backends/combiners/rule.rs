//! A `GICombineRule`: its parts, and what must hold between them.

use super::pattern::{Kind, Pattern, Patterns, Type, Types, unknown_name};
use super::read::{Reader, is_named};
use super::{EMITTER, Mistake, codes, fail, mistake};
use crate::Finding;
use crate::backends::required::{is_before_llvm, unset_fields};
use evaluate::{Record, ValueKind};
use names::locate::Site;

pub(super) struct Rule<'w> {
    pub(super) record: Record<'w>,
    pub(super) root_name: &'w str,
    /// The index of the root in `matched`.
    pub(super) root: usize,
    /// The `GIDefMatchData` that its C++ shares.
    pub(super) data: Vec<(&'w str, Site)>,
    pub(super) matched: Patterns<'w>,
    pub(super) applied: Patterns<'w>,
    pub(super) types: Types<'w>,
}

type Names<'w> = Vec<(&'w str, Site)>;

impl<'w> Rule<'w> {
    pub(super) fn read(reader: &mut Reader<'w>, record: Record<'w>) -> Result<Self, Mistake> {
        let ((root_name, root_site), data) = read_definitions(record)?;
        let [matched, applied] = read_actions(reader, record)?;
        check_side(&matched, "match", |kind| matches!(kind, Kind::Replace | Kind::Erase))?;
        check_side(&applied, "apply", |kind| matches!(kind, Kind::AnyOpcode | Kind::Fragment(_)))?;
        let (matched, applied) = (Patterns::new(matched)?, Patterns::new(applied)?);
        let types = Types::new(matched.operands().chain(applied.operands()))?;

        let Some(root) = matched.named(root_name).or_else(|| matched.definition(root_name)) else {
            let message =
                format!("the root `${root_name}` must name a matched pattern, or an output of one");
            let outputs = matched.all.iter().flat_map(Pattern::outputs).map(|it| it.name);
            let known = matched.all.iter().map(|it| it.name).chain(outputs).flatten();
            return unknown_name(root_site.name(), root_name, message, known);
        };
        Ok(Self { record, root_name, root, data, matched, applied, types })
    }

    pub(super) fn root(&self) -> &Pattern<'w> {
        &self.matched.all[self.root]
    }

    pub(super) fn check(&self) -> Result<(), Mistake> {
        self.check_types()?;
        self.check_permutations()?;
        let is_code = self.applied.all[0].is_code();
        let odd = self.applied.all.iter().find(|it| it.is_code() != is_code);
        let is_lenient = is_before_llvm(self.record.world(), 19);
        match (odd, self.data.first()) {
            (Some(_), _) if is_lenient => return Ok(()),
            (Some(odd), _) => {
                return mistake(
                    &codes::BAD_RULE,
                    &odd.site,
                    "`apply` has either C++ or instructions, not both",
                );
            }
            (None, Some((_, site))) if !is_code && !is_lenient => {
                return mistake(
                    &codes::BAD_RULE,
                    site,
                    "match data needs an `apply` that is written in C++",
                );
            }
            _ => {}
        }
        self.check_match()?;
        if is_code { Ok(()) } else { self.check_apply() }
    }

    fn check_types(&self) -> Result<(), Mistake> {
        let sides = self.matched.all.iter().map(|it| (true, it));
        for (is_matched, pattern) in sides.chain(self.applied.all.iter().map(|it| (false, it))) {
            for (index, operand) in pattern.operands.iter().enumerate() {
                let Some((found, site)) = self.types.of(operand) else { continue };
                let message = match found {
                    Type::Value(_) => continue,
                    Type::Of(_) if is_matched => {
                        "`GITypeOf` is only for what `apply` makes".to_owned()
                    }
                    Type::Of(name) if !self.matched.has_operand(name) => {
                        format!("`${name}` is not a matched operand")
                    }
                    Type::Of(name) => match self.types.of_name(name) {
                        Some((Type::Variadic(..), _)) => {
                            format!("`${name}` is variadic, so it has no one type")
                        }
                        _ => continue,
                    },
                    _ if index < pattern.output_count => "an output cannot be variadic".to_owned(),
                    _ if is_matched && index + 1 < pattern.operands.len() => {
                        "only the last operand can be variadic".to_owned()
                    }
                    _ if matches!(pattern.kind, Kind::Instruction { is_variadic: true, .. }) => {
                        continue;
                    }
                    _ => "only an instruction with `variable_ops` takes a variadic operand"
                        .to_owned(),
                };
                let finding = Finding::new(&codes::BAD_TYPE, operand.site.clone(), message);
                return fail(match *site == operand.site {
                    true => finding,
                    false => finding.with_note(site.clone(), "the type is given here"),
                });
            }
        }
        Ok(())
    }

    fn check_permutations(&self) -> Result<(), Mistake> {
        let counts = self.matched.all.iter().filter_map(|pattern| match &pattern.kind {
            Kind::Fragment(fragment) => Some(fragment.alternatives.len() as i64),
            _ => None,
        });
        let count = counts.fold(1, i64::saturating_mul);
        match self.record.int("MaxPermutations") {
            Some(most @ 1..) if count > most => {
                let message = format!(
                    "the fragments of this rule combine in {count} ways, but `MaxPermutations` is {most}"
                );
                mistake(&codes::BAD_RULE, &Site::record(self.record.id()), message)
            }
            _ => Ok(()),
        }
    }
}

/// The root, and the match data.
fn read_definitions(record: Record<'_>) -> Result<((&str, Site), Names<'_>), Mistake> {
    let Some(list) = record.dag("Defs") else {
        return mistake(
            &codes::BAD_RULE,
            &Site::record(record.id()),
            "this is neither a rule nor a group of rules",
        );
    };
    let site = Site::field(record.id(), "Defs");
    if !is_named(list.operator(), "defs") {
        return mistake(
            &codes::BAD_RULE,
            &site.operator(),
            "the first dag of a rule starts with `defs`",
        );
    }
    let (mut root, mut data) = (None, Vec::new());
    for (index, argument) in list.arguments().enumerate() {
        let entry = (argument.name().unwrap_or_default(), site.clone().child(index));
        match argument.value.kind() {
            ValueKind::Def(kind) if kind.name() == "root" && root.is_none() => root = Some(entry),
            ValueKind::Def(kind) if kind.name() == "root" => {
                return mistake(&codes::BAD_RULE, &entry.1, "a rule has only one root");
            }
            ValueKind::Def(kind) if kind.is_a("GIDefMatchData") => {
                unset_fields(kind, &["Type"], EMITTER).into_iter().try_for_each(fail)?;
                data.push(entry);
            }
            ValueKind::Def(kind) if kind.is_broken() => return Err(None),
            ValueKind::Unresolved => return Err(None),
            _ => {
                return mistake(
                    &codes::BAD_RULE,
                    &entry.1,
                    "expected `root` or a `GIDefMatchData`",
                );
            }
        }
    }
    match root {
        Some(root) => Ok((root, data)),
        None => mistake(&codes::BAD_RULE, &site, "a rule needs a root, as in `(defs root:$root)`"),
    }
}

/// What is matched, and what is applied.
fn read_actions<'w>(
    reader: &mut Reader<'w>,
    record: Record<'w>,
) -> Result<[Vec<Pattern<'w>>; 2], Mistake> {
    let fields =
        if record.get("Action0").is_some() { ["Action0", "Action1"] } else { ["Match", "Apply"] };
    let [Some(first), Some(second)] = fields.map(|field| record.dag(field)) else {
        return Err(None);
    };
    let [first_site, second_site] = fields.map(|field| Site::field(record.id(), field));
    let is_alone = is_named(second.operator(), "empty_action");
    if is_named(first.operator(), "combine") && is_alone {
        let patterns = reader.patterns(first, &first_site, false)?;
        let (code, matched): (Vec<_>, Vec<_>) = patterns.into_iter().partition(Pattern::is_code);
        if code.is_empty() || matched.is_empty() {
            return mistake(
                &codes::BAD_RULE,
                &first_site,
                "`combine` needs both a pattern and C++ code",
            );
        }
        return Ok([matched, code]);
    }
    let message = "a rule has a `match` and then an `apply`, or only a `combine`";
    if !is_named(first.operator(), "match") || is_alone {
        return mistake(&codes::BAD_RULE, &first_site.operator(), message);
    } else if !is_named(second.operator(), "apply") {
        return mistake(&codes::BAD_RULE, &second_site.operator(), message);
    }
    Ok([reader.patterns(first, &first_site, false)?, reader.patterns(second, &second_site, false)?])
}

fn check_side(
    patterns: &[Pattern],
    side: &str,
    is_banned: fn(&Kind) -> bool,
) -> Result<(), Mistake> {
    for (index, pattern) in patterns.iter().enumerate() {
        if is_banned(&pattern.kind) {
            return mistake(
                &codes::BAD_PATTERN,
                &pattern.site.clone().operator(),
                format!("this cannot stand in `{side}`"),
            );
        }
        if let Some(name) =
            pattern.name.filter(|_| patterns[..index].iter().any(|it| it.name == pattern.name))
        {
            return mistake(
                &codes::BAD_NAME,
                &pattern.site,
                format!("`{side}` already has a pattern named `${name}`"),
            );
        }
    }
    Ok(())
}
