//! Walks a `match` from its root, and finds the names that its C++ may use.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::fragment::Fragment;
use super::pattern::{Kind, Pattern, Patterns, Type, Types};
use super::rule::Rule;
use super::{Mistake, codes, fail, mistake};
use crate::Finding;
use evaluate::closest_name;

/// How long a chain of patterns is followed.
const DEPTH_LIMIT: usize = 200;

type Names<'w> = IndexSet<&'w str, FxBuildHasher>;

/// A walk through the patterns of a rule, or of one alternative of a fragment.
struct Walk<'a, 'w> {
    patterns: &'a Patterns<'w>,
    types: Option<&'a Types<'w>>,
    is_reached: Vec<bool>,
    /// The operands that were met.
    bound: Names<'w>,
}

impl<'w> Rule<'w> {
    pub(super) fn check_match(&self) -> Result<(), Mistake> {
        let root = self.root();
        let mut walk = Walk::new(&self.matched, Some(&self.types));
        match &root.kind {
            Kind::Code(_) => {
                return mistake(&codes::BAD_RULE, &root.site, "C++ code cannot be the root");
            }
            Kind::Fragment(fragment) if fragment.output_count == 0 => {
                return mistake(
                    &codes::BAD_RULE,
                    &root.site,
                    "a fragment without outputs cannot be the root",
                );
            }
            _ => walk.visit(self.root, 0)?,
        }
        for (index, pattern) in self.matched.all.iter().enumerate() {
            if let Some((_, site)) = pattern.flag_sources.first() {
                return mistake(
                    &codes::BAD_PATTERN,
                    site,
                    "only `apply` can copy the flags of an instruction",
                );
            }
            match &pattern.kind {
                _ if walk.is_reached[index] => {}
                Kind::Code(_) => {}
                Kind::AnyOpcode => {
                    return mistake(
                        &codes::BAD_RULE,
                        &pattern.site,
                        "`wip_match_opcode` must be the root",
                    );
                }
                Kind::Fragment(fragment) if fragment.output_count == 0 => walk.visit(index, 0)?,
                _ => return pattern.unreachable(),
            }
        }
        let mut names = walk.names();
        names.extend(self.data.iter().map(|(name, _)| *name));
        self.matched.all.iter().chain(&self.applied.all).try_for_each(|it| check_code(it, &names))
    }
}

impl<'a, 'w> Walk<'a, 'w> {
    fn new(patterns: &'a Patterns<'w>, types: Option<&'a Types<'w>>) -> Self {
        Self {
            patterns,
            types,
            is_reached: vec![false; patterns.all.len()],
            bound: Names::default(),
        }
    }

    /// What `${name}` may stand for.
    fn names(self) -> Names<'w> {
        let is_named = |it: &&Pattern| {
            matches!(it.kind, Kind::Instruction { .. } | Kind::AnyOpcode | Kind::Fragment(_))
        };
        let mut names = self.bound;
        names.extend(self.patterns.all.iter().filter(is_named).filter_map(|it| it.name));
        names
    }

    fn visit(&mut self, index: usize, depth: usize) -> Result<(), Mistake> {
        if depth == DEPTH_LIMIT {
            return Err(None);
        } else if std::mem::replace(&mut self.is_reached[index], true) {
            return Ok(());
        }
        let pattern = &self.patterns.all[index];
        if let Kind::Fragment(fragment) = &pattern.kind {
            return self.visit_fragment(pattern, fragment);
        }
        for (position, operand) in pattern.operands.iter().enumerate() {
            let Some(name) = operand.name else { continue };
            let is_repeat = !self.bound.insert(name);
            let is_variadic =
                matches!(self.types.and_then(|it| it.of(operand)), Some((Type::Variadic(..), _)));
            let definition =
                self.patterns.definition(name).filter(|_| position >= pattern.output_count);
            let message = match definition {
                _ if is_variadic && is_repeat => {
                    format!("the variadic `${name}` can be matched only once")
                }
                None => continue,
                Some(_) if is_variadic => continue,
                Some(_) if operand.is_immediate => {
                    format!("`${name}` names a number, so it cannot also be an output")
                }
                Some(_) if is_repeat => format!(
                    "`${name}` is the output of a pattern, so only one operand can match it"
                ),
                Some(definition) => {
                    self.visit(definition, depth + 1)?;
                    continue;
                }
            };
            return mistake(&codes::BAD_NAME, &operand.site, message);
        }
        Ok(())
    }

    /// The walk ends here: what defines an input of a fragment is not reached through it.
    fn visit_fragment(
        &mut self,
        call: &Pattern<'w>,
        fragment: &Fragment<'w>,
    ) -> Result<(), Mistake> {
        for patterns in &fragment.alternatives {
            for (argument, parameter) in call.operands.iter().zip(&fragment.parameters) {
                if let Some(name) = argument.name.filter(|it| !self.bound.contains(it))
                    && !patterns.has_operand(parameter.name)
                {
                    let message = format!(
                        "nothing has matched `${name}` yet, so each alternative of the fragment must"
                    );
                    let finding = Finding::new(&codes::BAD_NAME, argument.site.clone(), message);
                    let note = format!("this one has no `${}`", parameter.name);
                    return fail(finding.with_note(patterns.all[0].site.clone(), note));
                }
            }
            let mut walk = Walk::new(patterns, None);
            let root = fragment.parameters.iter().find(|parameter| parameter.is_root);
            if let Some(root) = root.and_then(|root| patterns.definition(root.name)) {
                walk.visit(root, 0)?;
            }
            let mut left = patterns.all.iter().zip(&walk.is_reached);
            if let Some((pattern, _)) = left.find(|(it, is_reached)| !**is_reached && !it.is_code())
            {
                return pattern.unreachable();
            }
            let mut names = walk.names();
            names.extend(fragment.parameters.iter().map(|parameter| parameter.name));
            patterns.all.iter().try_for_each(|pattern| check_code(pattern, &names))?;
        }
        self.bound.extend(call.operands.iter().filter_map(|operand| operand.name));
        Ok(())
    }
}

/// Each `${name}` in C++ must be known, as in `CodeExpander.cpp`.
fn check_code(pattern: &Pattern, names: &Names) -> Result<(), Mistake> {
    let Kind::Code(code) = pattern.kind else { return Ok(()) };
    let mut rest = code;
    while let Some(start) = rest.find(['$', '\\']) {
        rest = &rest[start..];
        let Some(inner) = rest.strip_prefix("${") else {
            let is_escape = rest.starts_with("\\$") || rest.starts_with("\\\\");
            rest = &rest[1 + usize::from(is_escape)..];
            continue;
        };
        let (name, after) = inner.split_once('}').unwrap_or((inner, ""));
        if !names.contains(name) {
            let written = &rest[..rest.len() - after.len()];
            let shown = written.lines().next().unwrap_or_default();
            let message = format!("`{shown}` is no matched operand, pattern or match data");
            let meant = closest_name(name, names.iter().copied()).map(|it| format!("${{{it}}}"));
            let finding = Finding::new(
                &codes::BAD_NAME,
                pattern.site.clone().substring(code, written),
                message,
            );
            return fail(finding.with_suggestion(written, meant));
        }
        rest = after;
    }
    Ok(())
}
