//! Substitution passes.
//!
//! `llvm-tblgen` rewrites values in a fixed series of passes, and folds an operator in the pass
//! that changes one of its operands. Anonymous numbers show when each `Class<args>` folded, so the
//! same passes run here in the same order. The speed comes from leaving out what changes nothing:
//! masks skip the parts that a pass cannot affect, and a memo visits shared parts once.

use smallvec::SmallVec;

use super::fold::Context;
use crate::engine::{Engine, Operands};
use crate::store::*;
use crate::{codes, limits};

const MEMO_SLOTS: usize = 1 << 12;
/// Levels of substitution between two looks at the stack.
const STACK_CHECK_INTERVAL: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Remembered {
    value: ValueId,
    stamp: u32,
    result: ValueId,
    /// A fold below it had operands with variables.
    has_dropped: bool,
}

/// What all passes share.
pub(crate) struct Substitutions {
    /// Lossy: a later value takes over the slot. A stamp tells the passes apart.
    memo: Box<[Remembered]>,
    last_stamp: u32,
    depth: u32,
    /// Counts references to a variable whose own value is being worked out. A result that met one
    /// depends on where the walk began, and is not remembered.
    cycles: u64,
    /// Counts folds whose operands had variables.
    drops: u64,
    /// Inside the arguments of an instance, the variables of such operands. One that a pass has
    /// met keeps the instance from being made, even if it is gone from the result.
    dropped: Vec<ValueId>,
    /// The node that is being folded, as it was before this pass.
    pub(crate) folding: ValueId,
}

impl Default for Substitutions {
    fn default() -> Self {
        Self {
            memo: vec![Remembered::default(); MEMO_SLOTS].into(),
            last_stamp: 0,
            depth: 0,
            cycles: 0,
            drops: 0,
            dropped: Vec::new(),
            folding: ValueId::ABSENT,
        }
    }
}

impl Substitutions {
    /// Reserves one stamp for each [`Position`].
    fn new_stamp(&mut self) -> u32 {
        self.last_stamp = self.last_stamp.checked_add(4).unwrap_or_else(|| {
            self.memo.fill(Remembered::default());
            4
        });
        self.last_stamp
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Waiting,
    Working,
    Done,
}

#[derive(Clone, Copy)]
struct Binding {
    name: ValueId,
    value: ValueId,
    /// A value may mention other variables of the pass, and is substituted when first needed.
    progress: Progress,
}

impl Binding {
    fn new(name: ValueId, value: ValueId) -> Self {
        Self {
            name,
            value,
            progress: if value.is_open() { Progress::Waiting } else { Progress::Done },
        }
    }
}

/// Values for template arguments or loop variables.
#[derive(Clone, Default)]
pub(crate) struct Bindings {
    items: SmallVec<[Binding; 10]>,
    mask: u32,
}

impl Bindings {
    /// The names must differ.
    pub(crate) fn of_template(
        values: impl Iterator<Item = (ValueId, ValueId)>,
        mask_bit: usize,
    ) -> Self {
        Self {
            items: values.map(|(name, value)| Binding::new(name, value)).collect(),
            mask: 1 << mask_bit,
        }
    }

    pub(crate) fn set(&mut self, name: ValueId, mask_bit: usize, value: ValueId) {
        let binding = Binding::new(name, value);
        match self.items.iter_mut().find(|item| item.name == name) {
            Some(item) => *item = binding,
            None => self.items.push(binding),
        }
        self.mask |= 1 << mask_bit;
    }

    pub(crate) fn set_plain(&mut self, name: Name, value: ValueId) {
        self.set(ValueId::string(name), Mask::plain_bit(name), value);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Top,
    /// In the body of `!foreach` or the like.
    Body,
    /// In the arguments of an instance, where no pass is final.
    Arguments,
}

/// What changes as a pass descends.
#[derive(Clone, Copy)]
struct View {
    position: Position,
    /// The variables that operators around here bind are `shadowed[first_shadowed..]`.
    first_shadowed: usize,
    shadow_mask: u32,
    shadow_stamp: u32,
}

pub(crate) struct Pass {
    bindings: Bindings,
    /// How many bindings are being substituted themselves.
    working: usize,
    /// In a record's final pass, its position in `Engine::finishing`. Its fields are the variables.
    record: Option<usize>,
    pub(crate) context: Context,
    mask: u32,
    stamp: u32,
    shadowed: SmallVec<[ValueId; 4]>,
    view: View,
}

impl Pass {
    const TOP: View =
        View { position: Position::Top, first_shadowed: 0, shadow_mask: 0, shadow_stamp: 0 };

    fn context(&self) -> Context {
        Context {
            is_final: self.context.is_final && self.view.position != Position::Arguments,
            ..self.context
        }
    }

    /// A bit that refers to an unset bit of a field stays a reference: encodings rely on it.
    pub(crate) fn keeps_unset_bits(&self) -> bool {
        self.record.is_some() && self.view.position == Position::Top
    }
}

impl Engine<'_> {
    pub(crate) fn pass(&mut self, bindings: Bindings, context: Context) -> Pass {
        let forced = if context.is_final { Mask::FINAL_PASS | Mask::ANONYMOUS_NAME } else { 0 };
        Pass {
            mask: bindings.mask | forced | Mask::ANY_PASS,
            bindings,
            working: 0,
            record: None,
            context,
            stamp: self.substitutions.new_stamp(),
            shadowed: SmallVec::new(),
            view: Pass::TOP,
        }
    }

    /// The final pass of the last record in `finishing`.
    pub(crate) fn final_pass(&mut self, bindings: Bindings) -> Pass {
        let own = self.finishing.last().and_then(|finishing| finishing.id);
        let context = Context { is_final: true, own, ..Context::RECORD };
        let pass = self.pass(bindings, context);
        Pass { record: Some(self.finishing.len() - 1), mask: pass.mask | Mask::PLAIN, ..pass }
    }

    pub(crate) fn substitute_draft(&mut self, draft: &mut Draft, pass: &mut Pass) {
        draft.header.name = self.substitute(draft.header.name, pass);
        self.step(1 + draft.values.len() / 8);
        for (slot, value) in draft.values.iter_mut().enumerate() {
            if value.is_open() {
                *value = self.substitute_field(draft.header.layout, slot, *value, pass);
            }
        }
        self.blame_field(None);
        for check in &mut draft.checks {
            self.substitute_check(check, pass);
        }
    }

    pub(crate) fn substitute_check(&mut self, check: &mut Check, pass: &mut Pass) {
        check.condition = check.condition.map(|condition| self.substitute(condition, pass));
        check.message = self.substitute(check.message, pass);
    }

    #[inline(always)]
    pub(crate) fn substitute_field(
        &mut self,
        layout: LayoutId,
        slot: usize,
        value: ValueId,
        pass: &mut Pass,
    ) -> ValueId {
        if self.store.mask(value) & pass.mask == 0 {
            return value;
        }
        self.substitute_reached_field(self.store.layout(layout).fields[slot], value, pass)
    }

    #[inline(never)]
    fn substitute_reached_field(
        &mut self,
        field: FieldShape,
        value: ValueId,
        pass: &mut Pass,
    ) -> ValueId {
        self.blame_field(Some(field.name));
        let result = self.substitute(value, pass);
        if result == value {
            return value;
        }
        self.coerce(result, field.type_id).unwrap_or_else(|| {
            self.substitutions.folding = value;
            let message = self.field_mismatch(field, result);
            self.fail(&codes::TYPE_MISMATCH, message)
        })
    }

    #[inline(always)]
    pub(crate) fn substitute(&mut self, value: ValueId, pass: &mut Pass) -> ValueId {
        if !value.is_open() {
            return value;
        }
        match self.store.node(value) {
            Some(node) if node.mask() & pass.mask == 0 => value,
            Some(node) if node.is(Kind::Variable) => {
                self.look_up(node.first(), pass).unwrap_or(value)
            }
            Some(node) if node.is(Kind::Field) && node.depth() == 2 => {
                self.substitute_plain_field(value, pass)
            }
            Some(node) => self.substitute_or_recall(value, node.mask(), pass),
            None => value,
        }
    }

    /// A short cut for `variable.Field`, the most frequent operator by far.
    #[inline(never)]
    fn substitute_plain_field(&mut self, value: ValueId, pass: &mut Pass) -> ValueId {
        let Some(&[variable, name]) = self.store.operands(value, Kind::Field) else { return value };
        let record = self
            .substitute(variable, pass)
            .as_def()
            .filter(|&record| Some(record) != pass.context.own);
        let field =
            record.zip(name.as_string()).and_then(|(record, name)| self.read_field(record, name));
        match field {
            Some(field) if self.store.is_concrete(field) => field,
            _ => self.substitute_or_recall(value, self.store.mask(value), pass),
        }
    }

    #[inline(never)]
    fn substitute_or_recall(&mut self, value: ValueId, mask: u32, pass: &mut Pass) -> ValueId {
        let is_shadowed = mask & pass.view.shadow_mask != 0;
        let stamp = if is_shadowed { pass.view.shadow_stamp } else { pass.stamp }
            + pass.view.position as u32;
        // The parts of one expression lie together, and so do their slots.
        let slot = value.ordinal() % MEMO_SLOTS;
        let remembered = self.substitutions.memo[slot];
        if (remembered.value, remembered.stamp) == (value, stamp)
            && !(remembered.has_dropped && pass.view.position == Position::Arguments)
        {
            self.substitutions.drops += u64::from(remembered.has_dropped);
            return remembered.result;
        }

        let Substitutions { cycles, drops, depth, .. } = self.substitutions;
        let result = if depth % STACK_CHECK_INTERVAL == STACK_CHECK_INTERVAL - 1 || !self.step(1) {
            self.descend(value, pass)
        } else {
            self.substitutions.depth = depth + 1;
            let result = self.substitute_node(value, pass);
            self.substitutions.depth = depth;
            result
        };
        if cycles == self.substitutions.cycles {
            let has_dropped = drops != self.substitutions.drops;
            self.substitutions.memo[slot] = Remembered { value, stamp, result, has_dropped };
        }
        result
    }

    /// Goes one level deeper, within the limits and with room on the stack.
    #[inline(never)]
    fn descend(&mut self, value: ValueId, pass: &mut Pass) -> ValueId {
        let depth = self.substitutions.depth;
        if depth >= limits::SUBSTITUTION_DEPTH {
            return self.exceed(
                "values depend on one another through",
                limits::SUBSTITUTION_DEPTH as usize,
                "levels",
            );
        }
        if !self.step(1) {
            return ValueId::FAILED;
        }
        self.substitutions.depth = depth + 1;
        let result = crate::with_stack(|| self.substitute(value, pass));
        self.substitutions.depth = depth;
        result
    }

    /// The value of a variable, if the pass has one.
    #[inline(never)]
    fn look_up(&mut self, name: ValueId, pass: &mut Pass) -> Option<ValueId> {
        if pass.view.shadow_mask != 0 && pass.shadowed[pass.view.first_shadowed..].contains(&name) {
            return None;
        }
        let Some(position) = pass.bindings.items.iter().position(|binding| binding.name == name)
        else {
            return self.look_up_field(pass.record?, name.as_string()?, pass);
        };
        let Binding { value, progress, .. } = pass.bindings.items[position];
        match progress {
            Progress::Done => Some(value),
            Progress::Working => {
                self.substitutions.cycles += 1;
                None
            }
            // The last binding that is not being worked on is taken as it stands.
            Progress::Waiting if pass.bindings.items.len() - pass.working == 1 => {
                self.substitutions.cycles += u64::from(pass.working > 0);
                Some(value)
            }
            Progress::Waiting => {
                pass.bindings.items[position].progress = Progress::Working;
                pass.working += 1;
                let value = self.substitute_from_top(value, pass);
                pass.working -= 1;
                pass.bindings.items[position] = Binding { name, value, progress: Progress::Done };
                Some(value)
            }
        }
    }

    #[inline]
    fn look_up_field(&mut self, record: usize, name: Name, pass: &mut Pass) -> Option<ValueId> {
        let finishing = &mut self.finishing[record];
        let slot = self.store.layout(finishing.draft.header.layout).slot(name)?;
        let value = finishing.draft.values[slot];
        match finishing.looked_up.get(slot) {
            Some(&(Progress::Done, known)) => return Some(known),
            Some((Progress::Working, _)) => {
                self.substitutions.cycles += 1;
                return None;
            }
            _ if !value.is_open() => return (value != ValueId::UNSET).then_some(value),
            _ => {}
        }
        finishing
            .looked_up
            .resize(finishing.draft.values.len(), (Progress::Waiting, ValueId::UNSET));
        finishing.looked_up[slot].0 = Progress::Working;
        let value = self.substitute_from_top(value, pass);
        self.finishing[record].looked_up[slot] = (Progress::Done, value);
        Some(value)
    }

    /// The value of a variable does not see the operators around the place that uses it.
    #[inline(never)]
    fn substitute_from_top(&mut self, value: ValueId, pass: &mut Pass) -> ValueId {
        if self.store.mask(value) & pass.mask == 0 {
            return value;
        }
        let top = View { first_shadowed: pass.shadowed.len(), ..Pass::TOP };
        let view = std::mem::replace(&mut pass.view, top);
        let result = self.descend(value, pass);
        pass.view = view;
        result
    }

    /// Returns whether any of them changed.
    #[inline(always)]
    fn substitute_all(&mut self, values: &mut [ValueId], pass: &mut Pass) -> bool {
        let mut is_changed = false;
        for value in values.iter_mut().filter(|value| value.is_open()) {
            let result = self.substitute(*value, pass);
            is_changed |= std::mem::replace(value, result) != result;
        }
        is_changed
    }

    #[inline(always)]
    fn substitute_node(&mut self, value: ValueId, pass: &mut Pass) -> ValueId {
        let Some(node) = self.store.node(value) else { return value };
        if node.is_spread() {
            return self.substitute_spread(value, node.first(), node.operands().len(), pass);
        }
        let (kind, type_id) = (node.kind(), node.type_id());
        let (mut few, mut many);
        let operands = match node.few_operands() {
            Some((copy, count)) => {
                few = copy;
                &mut few[..count]
            }
            None => {
                many = Operands::from_slice(node.operands());
                &mut many[..]
            }
        };
        let is_changed = match kind {
            Kind::AnonymousName => return self.substitute_anonymous_name(value, pass),
            Kind::Bits => {
                return self.substitute_bits(
                    value,
                    operands,
                    (ValueId::ABSENT, ValueId::ABSENT),
                    pass,
                );
            }
            Kind::Instance => return self.substitute_instance(value, type_id, operands, pass),
            Kind::BitOf => {
                let base = self.substitute(operands[0], pass);
                self.note_dropped(None, &[base], pass);
                return if base == operands[0] {
                    value
                } else {
                    self.bit_of(base, operands[1].as_number())
                };
            }
            Kind::List => {
                return if self.substitute_all(operands, pass) {
                    self.node(kind, type_id, operands)
                } else {
                    value
                };
            }
            Kind::Dag => {
                // The arguments come before the operator.
                let is_changed = self.substitute_all(&mut operands[2..], pass)
                    | self.substitute_all(&mut operands[..1], pass);
                return if is_changed { self.node(kind, type_id, operands) } else { value };
            }
            Kind::If => {
                let is_changed = self.substitute_all(&mut operands[..1], pass);
                if let Some(condition) = self.store.numeric(operands[0]) {
                    return self.substitute(operands[if condition != 0 { 1 } else { 2 }], pass);
                }
                is_changed | self.substitute_all(&mut operands[1..], pass)
            }
            Kind::And | Kind::Or if !self.is_before(20) => {
                let is_changed = self.substitute_all(&mut operands[..1], pass);
                let decisive = if kind == Kind::And { 0 } else { -1 };
                if self.store.numeric(operands[0]) == Some(decisive) {
                    return self.int(decisive);
                }
                is_changed | self.substitute_all(&mut operands[1..], pass)
            }
            Kind::Cond if self.is_since(24) => {
                return self.substitute_cond(value, type_id, operands, pass);
            }
            Kind::Cast
                if pass.context().is_final
                    && operands[0].is_open()
                    && let Some(record) = self.cast_numbered(operands[0], type_id) =>
            {
                return record;
            }
            Kind::Cast | Kind::Exists | Kind::Instances => {
                self.substitute_all(operands, pass) || pass.context().is_final
            }
            _ => match kind.body_position() {
                Some(body) => {
                    let is_changed = self.substitute_all(&mut operands[..body], pass);
                    let result = self.substitute_body(operands[body], &operands[body + 1..], pass);
                    is_changed | (std::mem::replace(&mut operands[body], result) != result)
                }
                None => self.substitute_all(operands, pass),
            },
        };
        if !is_changed {
            return value;
        }
        self.substitutions.folding = value;
        match self.fold(kind, type_id, operands, pass.context()) {
            Some(result) => {
                self.note_dropped(kind.body_position(), operands, pass);
                result
            }
            None => self.node(kind, type_id, operands),
        }
    }

    /// A `!cond` loses the arms after one whose condition holds, without a look at them.
    #[inline(never)]
    fn substitute_cond(
        &mut self,
        value: ValueId,
        type_id: TypeId,
        arms: &mut [ValueId],
        pass: &mut Pass,
    ) -> ValueId {
        let (mut is_changed, mut kept) = (false, 0);
        for arm in arms.chunks_mut(2) {
            is_changed |= self.substitute_all(arm, pass);
            kept += arm.len();
            if self.store.numeric(arm[0]).is_some_and(|condition| condition != 0) {
                is_changed = true;
                break;
            }
        }
        if !is_changed {
            return value;
        }
        self.substitutions.folding = value;
        match self.fold(Kind::Cond, type_id, &arms[..kept], pass.context()) {
            Some(result) => {
                self.note_dropped(None, &arms[..kept], pass);
                result
            }
            None => self.node(Kind::Cond, type_id, &arms[..kept]),
        }
    }

    /// Notes the variables of operands that are about to be folded away.
    #[inline]
    pub(crate) fn note_dropped(&mut self, body: Option<usize>, operands: &[ValueId], pass: &Pass) {
        if operands.iter().any(|operand| operand.is_open()) {
            self.note_open_dropped(body, operands, pass);
        }
    }

    #[inline(never)]
    fn note_open_dropped(&mut self, body: Option<usize>, operands: &[ValueId], pass: &Pass) {
        for (position, &operand) in operands.iter().enumerate() {
            if self.store.mask(operand) & Mask::VARIABLES == 0 {
                continue;
            }
            self.substitutions.drops += 1;
            if pass.view.position == Position::Arguments {
                let mut names = Vec::new();
                self.store.free_variables(operand, Mask::VARIABLES, &mut names);
                names.retain(|name| body != Some(position) || !operands[position..].contains(name));
                self.substitutions.dropped.append(&mut names);
            }
        }
    }

    #[inline(never)]
    fn substitute_body(&mut self, body: ValueId, bound: &[ValueId], pass: &mut Pass) -> ValueId {
        let (view, first_dropped) = (pass.view, self.substitutions.dropped.len());
        if view.position == Position::Top {
            pass.view.position = Position::Body;
        }
        pass.view.shadow_stamp = self.substitutions.new_stamp();
        for name in bound {
            pass.view.shadow_mask |= name.as_string().map_or(0, |name| 1 << Mask::plain_bit(name));
        }
        pass.shadowed.extend_from_slice(bound);
        let result = self.substitute(body, pass);
        pass.shadowed.truncate(pass.shadowed.len() - bound.len());
        pass.view = view;
        let dropped = &mut self.substitutions.dropped;
        dropped.extract_if(first_dropped.., |name| bound.contains(name)).for_each(drop);
        result
    }

    /// Returns whether an argument of an instance changed, and whether a variable was dropped.
    pub(crate) fn substitute_arguments(
        &mut self,
        operands: &mut [ValueId],
        pass: &mut Pass,
    ) -> (bool, bool) {
        let (view, first_dropped) = (pass.view, self.substitutions.dropped.len());
        pass.view.position = Position::Arguments;
        let is_changed = self.substitute_all(&mut operands[INSTANCE_PLACE + 1..], pass);
        pass.view = view;
        let has_dropped = self.substitutions.dropped.len() > first_dropped;
        if view.position != Position::Arguments {
            self.substitutions.dropped.truncate(first_dropped);
        }
        (is_changed, has_dropped)
    }

    #[inline(never)]
    fn substitute_instance(
        &mut self,
        value: ValueId,
        type_id: TypeId,
        operands: &mut [ValueId],
        pass: &mut Pass,
    ) -> ValueId {
        let (is_changed, has_dropped) = self.substitute_arguments(operands, pass);
        if !is_changed {
            value
        } else if has_dropped {
            self.node(Kind::Instance, type_id, operands)
        } else {
            self.instance(type_id, operands)
        }
    }

    /// An anonymous name becomes text in the final pass, when its record can no longer be renamed.
    #[inline(never)]
    fn substitute_anonymous_name(&mut self, value: ValueId, pass: &Pass) -> ValueId {
        let Some(label) = self.store.label(value) else { return value };
        let renamed = pass.record.and_then(|record| self.finishing[record].renamed);
        match renamed {
            Some((old, new)) if old == label => self.label_text(new),
            _ if pass.context().is_final => self.label_text(label),
            _ => value,
        }
    }
}
