//! The `Constraints` and `DisableEncoding` strings of an instruction.

use super::operands::{Constraint, Operands, PartIndex};
use crate::codes;
use crate::finding::Finding;
use evaluate::Record;
use names::locate::Site;

const BLANKS: [char; 2] = [' ', '\t'];
const EARLY_CLOBBER: &str = "@earlyclobber";

/// Adds the constraints to `operands`. `is_lenient` allows `$a =$b`, as old versions of LLVM do.
pub(super) fn apply(
    instruction: Record,
    operands: &mut Operands,
    is_lenient: bool,
    findings: &mut Vec<Finding>,
) {
    let constraints = Text::of(instruction, "Constraints");
    for entry in constraints.whole.split(',').filter(|entry| !entry.is_empty()) {
        let applied = match entry.trim_start_matches(BLANKS).strip_prefix(EARLY_CLOBBER) {
            Some(operand) => constraints.early_clobber(entry, operand, operands),
            None => constraints.tie(entry, operands, is_lenient),
        };
        findings.extend(applied.err().map(|finding| *finding));
    }
    let disabled = Text::of(instruction, "DisableEncoding");
    for entry in disabled.whole.split([' ', '\t', ',']).filter(|entry| !entry.is_empty()) {
        match disabled.operand(entry, operands) {
            Ok(part) => operands.part_mut(part).is_unencoded = true,
            Err(finding) => findings.push(*finding),
        }
    }
}

type Checked<T> = Result<T, Box<Finding>>;

/// A string field. Its methods take slices of `whole`, and report mistakes at those slices.
struct Text<'w> {
    instruction: Record<'w>,
    field: &'static str,
    whole: &'w str,
}

impl<'w> Text<'w> {
    fn of(instruction: Record<'w>, field: &'static str) -> Self {
        Self { instruction, field, whole: instruction.string(field).unwrap_or_default() }
    }

    fn site(&self, slice: &str) -> Site {
        Site::field(self.instruction.id(), self.field).substring(self.whole, slice)
    }

    fn reject<T>(&self, slice: &str, message: impl Into<String>) -> Checked<T> {
        Err(Finding::new(&codes::BAD_CONSTRAINT, self.site(slice), message).into())
    }

    fn early_clobber(&self, entry: &str, operand: &str, operands: &mut Operands) -> Checked<()> {
        if entry.starts_with(BLANKS) {
            return self.reject(entry, "LLVM allows no space before `@earlyclobber`");
        }
        if !operand.starts_with(BLANKS) || operand.trim().is_empty() {
            return self.reject(entry, "expected `@earlyclobber $output`");
        }
        let operand = operand.trim_start_matches(BLANKS);
        let part = self.operand(operand, operands)?;
        self.constrain(operand, part, Constraint::EarlyClobber, operands)
    }

    fn tie(&self, entry: &str, operands: &mut Operands, is_lenient: bool) -> Checked<()> {
        let Some((left, right)) = entry.split_once('=') else {
            return self.reject(entry, "expected `$input = $output` or `@earlyclobber $output`");
        };
        if !left.ends_with(BLANKS) || !(is_lenient || right.starts_with(BLANKS)) {
            return self.reject(entry, "LLVM needs a space on each side of this `=`");
        }
        let left = left.split(BLANKS).find(|word| !word.is_empty()).unwrap_or(left);
        let right = right.trim_start_matches(BLANKS);
        if left.trim().is_empty() || right.is_empty() {
            return self.reject(entry, "expected an operand on each side of this `=`");
        }
        let mut sides =
            [(self.operand(left, operands)?, left), (self.operand(right, operands)?, right)];
        sides.sort_unstable();
        let [(output, output_name), (input, input_name)] = sides;

        let output_count = operands.outputs().len();
        if output.0 >= output_count || input.0 < output_count {
            let both = if input.0 < output_count { "outputs" } else { "inputs" };
            let message = format!(
                "`{left}` and `{right}` are both {both}; a tie joins an input to an output"
            );
            return self.reject(entry.trim(), message);
        }
        let tie = Constraint::TiedTo(operands.all()[output.0].flat_index + output.1);
        let is_tied = |operand: &&super::Operand| {
            operand.parts.iter().any(|part| part.constraint == Some(tie))
        };
        if let Some(other) = operands.all().iter().find(is_tied) {
            let message = format!("`{output_name}` is already tied to `${}`", other.name);
            return self.reject(output_name, message);
        }
        self.constrain(input_name, input, tie, operands)
    }

    fn constrain(
        &self,
        written: &str,
        part: PartIndex,
        constraint: Constraint,
        operands: &mut Operands,
    ) -> Checked<()> {
        let slot = &mut operands.part_mut(part).constraint;
        match slot {
            Some(Constraint::TiedTo(_)) => {
                self.reject(written, format!("`{written}` is already tied"))
            }
            Some(Constraint::EarlyClobber) => {
                self.reject(written, format!("`{written}` is already early-clobber"))
            }
            None => {
                *slot = Some(constraint);
                Ok(())
            }
        }
    }

    /// The machine operand that `$operand` or `$operand.part` names.
    fn operand(&self, written: &str, operands: &Operands) -> Checked<PartIndex> {
        let Some(path) = written.strip_prefix('$') else {
            return self.reject(written, format!("an operand name starts with `$`: `${written}`"));
        };
        if path.ends_with(BLANKS) {
            let message = format!("LLVM allows no space after `{}`", written.trim_end());
            return self.reject(written, message);
        }
        let (name, part_name) =
            path.split_once('.').map_or((path, None), |(name, part)| (name, Some(part)));
        let Some((index, part)) = operands.find(name) else {
            let site = self.site(&written[..=name.len()]);
            return Err(operands
                .unknown_name(&codes::BAD_CONSTRAINT, self.instruction, site, name)
                .into());
        };
        let operand = &operands.all()[index];
        let is_alias = &*operand.name != name;
        let named_part =
            |wanted| operand.parts.iter().position(|part| part.name.as_deref() == Some(wanted));
        let choices = || {
            let names = operand.parts.iter().filter_map(|part| part.name.as_deref());
            let paths: Vec<_> = names.map(|part| format!("`${name}.{part}`")).collect();
            if paths.is_empty() { String::new() } else { format!("; it has {}", paths.join(", ")) }
        };
        match part_name {
            None if is_alias || operand.parts.len() == 1 => Ok((index, part)),
            None => self
                .reject(written, format!("`{written}` is compound, so name one part{}", choices())),
            Some(wanted) if is_alias => {
                self.reject(written, format!("`${name}` has no part `{wanted}`"))
            }
            Some(wanted) => match named_part(wanted) {
                Some(part) => Ok((index, part)),
                None => {
                    self.reject(written, format!("`${name}` has no part `{wanted}`{}", choices()))
                }
            },
        }
    }
}
