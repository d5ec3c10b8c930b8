//! `Class<args>` as a value: an anonymous record, made once its arguments are known.

use super::finish::Finishing;
use crate::engine::{Engine, Halt, Operands};
use crate::explain::report::{Activity, Report};
use crate::reuse::journal::Effect;
use crate::rewrite::fold::Context;
use crate::rewrite::substitute::Bindings;
use crate::store::*;
use crate::{codes, limits};

/// The instances that are being made.
#[derive(Default)]
pub(crate) struct Recursion {
    depth: u32,
    has_overflowed: bool,
    /// Arguments and fields are substituted in one pass, so that a field can decide an `!if`
    /// before its arms make instances. `llvm-tblgen` has no such mode.
    is_lazy: bool,
}

impl Engine<'_> {
    /// The record that `Class<args>` stands for, or the expression itself while it has variables.
    pub(crate) fn instance(&mut self, type_id: TypeId, operands: &[ValueId]) -> ValueId {
        let mask = operands.iter().fold(0, |mask, &operand| mask | self.store.mask(operand));
        if mask & Mask::VARIABLES == 0
            || (mask & Mask::ANY_PASS != 0 && self.are_variables_idle(operands))
        {
            self.known_instance(type_id, operands)
        } else {
            self.node(Kind::Instance, type_id, operands)
        }
    }

    /// The variable in `!and(0, x)` does not keep an instance waiting, but stays in its arguments.
    fn are_variables_idle(&mut self, operands: &[ValueId]) -> bool {
        let mut simplified = Operands::from_slice(operands);
        let mut pass = self.pass(Bindings::default(), Context::OUTSIDE);
        let (_, has_dropped) = self.substitute_arguments(&mut simplified, &mut pass);
        !has_dropped
            && simplified.iter().all(|&operand| self.store.mask(operand) & Mask::VARIABLES == 0)
    }

    fn known_instance(&mut self, type_id: TypeId, operands: &[ValueId]) -> ValueId {
        // Instances are shared by the form of their arguments, wherever they are written.
        let mut key = Operands::from_slice(operands);
        if !self.index.nodes.first_place_wins {
            key[..INSTANCE_PLACE].fill(ValueId::ABSENT);
        }
        let key = self.node(Kind::Instance, type_id, &key);
        if key == ValueId::FAILED {
            return key;
        }
        let id = self.instance_identity(key, type_id);
        if self.instance_exists(id) {
            return ValueId::def(id);
        }
        let first =
            self.store.operands(key, Kind::Instance).filter(|_| self.index.nodes.first_place_wins);
        let span = Span::from_operands(first.unwrap_or(operands));
        let class = operands[INSTANCE_PLACE].as_string().and_then(|name| self.find_class(name));
        let Some(class) = class.filter(|_| self.has_room_for_record()) else {
            return ValueId::FAILED;
        };
        if self.recursion.depth >= limits::RECURSION {
            return self.refuse_recursion(class.template.name, span);
        }
        let folding = self.substitutions.folding;
        let make = |engine: &mut Self| {
            engine.recursion.depth += 1;
            engine.blaming(Activity::Class(span, class.template.name), |engine| {
                crate::with_stack(|| {
                    engine.instantiate(id, &class, &operands[INSTANCE_PLACE + 1..], span)
                });
            });
            engine.recursion.depth -= 1;
        };
        make(self);
        if self.recursion.depth == 0 && self.recursion.has_overflowed {
            self.retry_lazily(make);
        }
        self.substitutions.folding = folding;
        if self.tables.exists(id) { ValueId::def(id) } else { ValueId::FAILED }
    }

    /// A recursion that only a field stops is endless in the usual passes. It is still given its
    /// evident meaning, with a warning.
    fn retry_lazily(&mut self, make: impl Fn(&mut Self)) {
        let Some(refusal) = self.log.reports.pop_if(|_| self.halt == Some(Halt::Limit)) else {
            return;
        };
        (self.halt, self.recursion.is_lazy) = (None, true);
        make(self);
        self.recursion = Recursion::default();
        let message = "`llvm-tblgen` never ends this recursion, because it makes both arms of an `!if` \
            that tests a field; test a template argument or a `defvar` instead";
        self.report(Report {
            notes: refusal.notes,
            ..Report::new(&codes::BREAKS_LLVM, refusal.span, message.into())
        });
    }

    fn refuse_recursion(&mut self, class: Name, span: Span) -> ValueId {
        let message = format!(
            "`{}` is instantiated inside itself more than the limit of {} times",
            self.text(class),
            limits::RECURSION
        );
        let mut report = Report::new(&codes::LIMIT, span, message);
        let first = self.blames.iter().find_map(|blame| match blame.activity {
            Activity::Class(first, _) if first != span => Some(first),
            _ => None,
        });
        report.notes.extend(first.map(|first| (first, "the recursion starts here".into())));
        self.recursion.has_overflowed = true;
        self.halt_with(report);
        ValueId::FAILED
    }

    /// Its number comes before those of the instances that its fields make. Its `NAME` stays
    /// unresolved, and so may its fields.
    fn instantiate(&mut self, id: RecordId, class: &ClassData, arguments: &[ValueId], span: Span) {
        let frame =
            Frame { kind: OriginKind::Instance, span, listed: Some(span.range), inner: None };
        let header = RecordHeader {
            name: ValueId::label(self.new_label()),
            lineage: self.extend_lineage(LineageId::EMPTY, class.template.name),
            origin: self.origin(frame),
            is_anonymous: true,
            ..class.body.header
        };
        let mut draft =
            Draft { header, values: class.body.values.clone(), checks: class.body.checks.clone() };
        let mut bindings = class.template.bind(arguments);
        if !self.recursion.is_lazy {
            let mut pass = self.pass(std::mem::take(&mut bindings), Context::RECORD);
            self.substitute_draft(&mut draft, &mut pass);
        }

        self.finishing.push(Finishing { draft, id: None, renamed: None, looked_up: Vec::new() });
        self.resolve_fields(id, bindings);
        if self.halt.is_none() {
            let data = self.record_data(id);
            self.perform(Effect::Instance(id, data));
            self.run_checks();
        }
        self.finishing.pop();
    }
}
