//! An `apply` that is written as instructions.

use rustc_hash::FxHashSet;

use super::pattern::{Kind, Operand, Pattern, unknown_name};
use super::rule::Rule;
use super::{Mistake, codes, fail, mistake};
use crate::Finding;

impl Rule<'_> {
    pub(super) fn check_apply(&self) -> Result<(), Mistake> {
        let all = &self.applied.all;
        if let Kind::AnyOpcode = self.root().kind {
            let message = "`wip_match_opcode` matches no operands, so its `apply` must be C++";
            return mistake(&codes::BAD_RULE, &all[0].site, message);
        }
        if let Some(erase) = all.iter().find(|it| matches!(it.kind, Kind::Erase)) {
            let message = match self.root() {
                _ if all.len() > 1 => "`GIEraseRoot` must be all that is applied",
                root if !root.is_instruction() || root.output_count > 0 => {
                    "`GIEraseRoot` needs a root that is an instruction without outputs"
                }
                _ => return Ok(()),
            };
            return mistake(&codes::BAD_RULE, &erase.site, message);
        }

        let mut pending = self.replacements()?;
        pending.extend((0..all.len()).filter(|&index| matches!(all[index].kind, Kind::Replace)));
        let mut is_reached = vec![false; all.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_reached[index], true) {
                self.check_applied(&all[index])?;
                pending.extend(
                    all[index].inputs().iter().filter_map(|it| self.applied.definition(it.name?)),
                );
            }
        }
        is_reached
            .iter()
            .position(|is_reached| !is_reached)
            .map_or(Ok(()), |it| all[it].unreachable())
    }

    /// The patterns that take the place of the root.
    fn replacements(&self) -> Result<Vec<usize>, Mistake> {
        let (root, name) = (self.root(), self.root_name);
        let mut whole = self.applied.all[0].site.clone();
        whole.path.clear();
        let named = self.applied.named(name);
        if root.output_count == 0 {
            return match named {
                Some(named) => Ok(vec![named]),
                None => mistake(
                    &codes::BAD_NAME,
                    &whole,
                    format!(
                        "the root has no outputs, so name the pattern that replaces it `${name}`"
                    ),
                ),
            };
        }
        let is_needed = |&(index, _): &(usize, &Operand)| match &root.kind {
            Kind::Fragment(fragment) => fragment.parameters[index].is_root,
            _ => true,
        };
        let mut found = Vec::new();
        for (_, output) in root.outputs().iter().enumerate().filter(is_needed) {
            let name = output.name.unwrap_or_default();
            let Some(definition) = self.applied.definition(name) else {
                let message =
                    format!("the root is erased, so `apply` must define its output `${name}` anew");
                let finding = Finding::new(&codes::BAD_NAME, whole, message);
                return fail(finding.with_note(output.site.clone(), "that output is here"));
            };
            found.push(definition);
        }
        match named.filter(|named| !found.contains(named)) {
            Some(named) => {
                let message = format!(
                    "this is named `${name}` like the root, but defines none of its outputs"
                );
                mistake(&codes::BAD_NAME, &self.applied.all[named].site, message)
            }
            None => Ok(found),
        }
    }

    fn check_applied(&self, pattern: &Pattern) -> Result<(), Mistake> {
        for (name, site) in &pattern.flag_sources {
            if !self.matched.named(name).is_some_and(|it| self.matched.all[it].is_instruction()) {
                let known = self.matched.all.iter().filter_map(|it| it.name);
                return unknown_name(
                    site.clone(),
                    name,
                    format!("no matched instruction is named `${name}`"),
                    known,
                );
            }
        }
        let is_constant = matches!(pattern.kind, Kind::Instruction { record, .. } if record.name() == "G_CONSTANT");
        for (index, operand) in pattern.operands.iter().enumerate() {
            let Operand { site, is_immediate, .. } = operand;
            match operand.name {
                Some(_) if *is_immediate => {
                    return mistake(
                        &codes::BAD_NAME,
                        site,
                        "a number in `apply` cannot have a name",
                    );
                }
                None if is_constant && operand.written_type.is_none() => {
                    return mistake(
                        &codes::BAD_TYPE,
                        site,
                        "this constant needs a type, as in `(i32 0)`",
                    );
                }
                None => {}
                Some(name) if index < pattern.output_count => {
                    self.check_output(pattern, operand, name)?
                }
                Some(name)
                    if self.applied.definition(name).is_some()
                        || self.matched.has_operand(name) => {}
                Some(name) => {
                    let message = format!("`${name}` is neither matched nor defined in `apply`");
                    return unknown_name(site.clone(), name, message, self.matched.operand_names());
                }
            }
        }
        Ok(())
    }

    fn check_output(
        &self,
        pattern: &Pattern,
        operand: &Operand,
        name: &str,
    ) -> Result<(), Mistake> {
        if self.matched.definition(name) == Some(self.root) {
            return Ok(());
        }
        if self.matched.has_operand(name) || !pattern.is_instruction() {
            let message = format!(
                "`apply` can only replace the outputs of the root, and `${name}` is not one"
            );
            return mistake(&codes::BAD_NAME, &operand.site, message);
        }
        if self.types.of_name(name).is_some() || self.shares_type_with_match(name) {
            return Ok(());
        }
        let message = format!(
            "the new register `${name}` needs a type, as in `i32:${name}` or `GITypeOf<\"$x\">:${name}`"
        );
        mistake(&codes::BAD_TYPE, &operand.site, message)
    }

    /// Whether generic instructions tie the type of `name` to that of a matched operand.
    fn shares_type_with_match(&self, name: &str) -> bool {
        let mut seen = FxHashSet::from_iter([name]);
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            for Pattern { operands, .. } in &self.applied.all {
                let is_own = |it: &&Operand| it.name == Some(name) && it.type_variable.is_some();
                for own in operands.iter().filter(is_own) {
                    let alike = operands.iter().filter(|it| it.type_variable == own.type_variable);
                    pending.extend(alike.filter_map(|it| it.name).filter(|it| seen.insert(it)));
                }
            }
        }
        seen.iter().any(|name| self.matched.has_operand(name))
    }
}
