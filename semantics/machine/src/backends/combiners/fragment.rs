//! A `GICombinePatFrag`: alternatives that a rule can use like one instruction.

use super::pattern::{Patterns, Type, Types};
use super::read::{Reader, is_named};
use super::{EMITTER, Mistake, codes, fail, mistake};
use crate::Finding;
use crate::backends::required::unset_fields;
use evaluate::Record;
use names::locate::Site;

pub(super) struct Fragment<'w> {
    /// The outputs come first.
    pub(super) parameters: Vec<Parameter<'w>>,
    pub(super) output_count: usize,
    pub(super) alternatives: Vec<Patterns<'w>>,
}

pub(super) struct Parameter<'w> {
    pub(super) name: &'w str,
    site: Site,
    pub(super) is_root: bool,
    pub(super) is_immediate: bool,
}

impl<'w> Fragment<'w> {
    pub(super) fn read(reader: &mut Reader<'w>, record: Record<'w>) -> Result<Self, Mistake> {
        let fields = ["OutOperands", "InOperands", "Alternatives"];
        if let Some(finding) = unset_fields(record, &fields, EMITTER).into_iter().next() {
            return fail(finding);
        }
        let mut parameters = read_parameters(record, "OutOperands", "outs")?;
        let output_count = parameters.len();
        parameters.extend(read_parameters(record, "InOperands", "ins")?);
        let mut alternatives = Vec::new();
        for (index, alternative) in record.list("Alternatives").iter().enumerate() {
            let site = Site::field(record.id(), "Alternatives").child(index);
            let dag = alternative.dag().ok_or(None)?;
            if !is_named(dag.operator(), "pattern") {
                return mistake(
                    &codes::BAD_FRAGMENT,
                    &site.operator(),
                    "an alternative starts with `pattern`",
                );
            }
            let patterns = Patterns::new(reader.patterns(dag, &site, true)?)?;
            let is_special = |it: Type| !matches!(it, Type::Value(_));
            if let Some(operand) =
                patterns.operands().find(|it| it.written_type.is_some_and(is_special))
            {
                return mistake(
                    &codes::BAD_TYPE,
                    &operand.site,
                    "a fragment can only have plain types",
                );
            }
            Types::new(patterns.operands())?;
            alternatives.push(patterns);
        }
        let this = Self { parameters, output_count, alternatives };
        (0..this.parameters.len()).try_for_each(|index| this.check_parameter(index))?;
        if output_count > 0 && this.parameters.iter().filter(|it| it.is_root).count() != 1 {
            let site = Site::field(record.id(), "OutOperands");
            return mistake(&codes::BAD_FRAGMENT, &site, "exactly one output must be the `root`");
        }
        Ok(this)
    }

    fn check_parameter(&self, index: usize) -> Result<(), Mistake> {
        let &Parameter { name, ref site, is_root, is_immediate } = &self.parameters[index];
        let reject = |message: String| Finding::new(&codes::BAD_FRAGMENT, site.clone(), message);
        let is_output = index < self.output_count;
        if self.parameters[..index].iter().any(|earlier| earlier.name == name) {
            return fail(reject(format!("there is already a parameter `${name}`")));
        } else if is_output && is_immediate {
            return fail(reject("an output cannot be a `gi_imm`".to_owned()));
        } else if !is_output && is_root {
            return fail(reject("only an output can be the `root`".to_owned()));
        }
        for patterns in &self.alternatives {
            let definition = patterns.definition(name).map(|index| &patterns.all[index]);
            let message = match definition {
                None if is_output => format!("each alternative must define the output `${name}`"),
                Some(_) if !is_output => {
                    format!("`${name}` is an input, so no pattern may define it")
                }
                Some(pattern) if is_root && pattern.output_count != 1 => {
                    format!("the root `${name}` must be the only output of its instruction")
                }
                _ => continue,
            };
            let place = definition.unwrap_or(&patterns.all[0]).site.clone();
            return fail(reject(message).with_note(place, "this alternative breaks that"));
        }
        Ok(())
    }
}

fn read_parameters<'w>(
    record: Record<'w>,
    field: &'static str,
    operator: &str,
) -> Result<Vec<Parameter<'w>>, Mistake> {
    let (list, site) = (record.dag(field).ok_or(None)?, Site::field(record.id(), field));
    if !is_named(list.operator(), operator) {
        return mistake(
            &codes::BAD_FRAGMENT,
            &site.operator(),
            format!("this list starts with `{operator}`"),
        );
    }
    let read = |(index, argument): (usize, evaluate::Argument<'w>)| {
        let site = site.clone().child(index);
        let [is_root, is_immediate, is_operand] =
            ["root", "gi_imm", "gi_mo"].map(|kind| is_named(argument.value, kind));
        match argument
            .name()
            .filter(|_| is_root || is_immediate || is_operand || argument.value.is_unset())
        {
            Some(name) => Ok(Parameter { name, site, is_root, is_immediate }),
            None => {
                let message =
                    "a parameter is `$name`, `root:$name`, `gi_imm:$name` or `gi_mo:$name`";
                mistake(&codes::BAD_FRAGMENT, &site, message)
            }
        }
    };
    list.arguments().enumerate().map(read).collect()
}
