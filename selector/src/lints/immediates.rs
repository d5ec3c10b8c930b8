//! Which numbers an operand takes, found by running its predicate on telling ones.

use evaluate::{Record, RecordId};
use machine::backends::assembly::{Alias, AliasValue};
use machine::lints::{IMMEDIATE_OUT_OF_RANGE, NARROW_FIELD, real_instructions};
use machine::{Encoding, Finding, OperandKind};
use names::locate::Site;
use rustc_hash::FxHashMap;

use super::Subject;
use crate::cpp::Interpreter;
use crate::dag::{Dag, Type};

/// Ranges end at or beside a power of two. These are the smallest first.
pub(super) fn probes(bits: u32) -> impl Iterator<Item = i64> {
    let powers = (0..bits.clamp(2, 34) - 1).map(|it| 1_i64 << it);
    powers
        .flat_map(|it| [it - 1, it, -it, -it - 1])
        .filter(move |it| bits > 33 || *it >= -(1 << (bits.max(2) - 1)))
}

pub(super) fn check(subject: Subject) -> Vec<Finding> {
    let mut immediates = Immediates::new(subject);
    [immediates.narrow_fields(), immediates.aliases()].concat()
}

pub(super) struct Immediates<'a> {
    subject: Subject<'a>,
    interpreter: Interpreter,
    answers: FxHashMap<(&'a str, Type, i64), Option<bool>>,
    taken: FxHashMap<(RecordId, i64), Option<bool>>,
}

impl<'a> Immediates<'a> {
    pub(super) fn new(subject: Subject<'a>) -> Self {
        let interpreter = Interpreter::new(subject.library.clone(), "", &[], &[]);
        Self { subject, interpreter, answers: FxHashMap::default(), taken: FxHashMap::default() }
    }

    /// The code of a predicate on integers whose answer is the same for every subtarget.
    pub(super) fn code(&self, leaf: RecordId) -> Option<&'a str> {
        let record = self.subject.world.record(leaf);
        let code = record.string("ImmediateCode").filter(|_| record.bit("IsAPFloat") != Some(true));
        code.filter(|it| !it.trim().is_empty() && !it.contains("Subtarget"))
    }

    /// Whether the predicate of `leaf` accepts a constant. `None` if that is not known.
    pub(super) fn accepts(&mut self, leaf: RecordId, value: i64, ty: Type) -> Option<bool> {
        let Subject { world, target, .. } = self.subject;
        *self.answers.entry((self.code(leaf)?, ty, value)).or_insert_with(|| {
            let mut dag = Dag::default();
            let constant = dag.constant(value.into(), ty);
            self.interpreter
                .node_predicate(Some(target), world.record(leaf), &mut dag, constant, &[])
                .truth()
        })
    }

    /// Like [`Self::accepts`], for the value in an instruction. That is not what the predicate is
    /// about if the operand has a transform.
    fn takes(&mut self, operand: RecordId, value: i64) -> Option<bool> {
        self.taken.get(&(operand, value)).copied().unwrap_or_else(|| {
            let ty = self.type_of(self.subject.world.record(operand));
            let answer = ty.and_then(|ty| self.accepts(operand, value, ty));
            *self.taken.entry((operand, value)).or_insert(answer)
        })
    }

    fn type_of(&self, operand: Record) -> Option<Type> {
        let transform = operand.def("OperandTransform").and_then(|it| it.string("XFormFunction"));
        let types = self.subject.target.value_types();
        let ids = types.of_record(operand.def("Type")?.id())?.iter().map(|(_, &id)| &types[id]);
        let widest = ids.filter(|it| it.is_integer && !it.is_vector).max_by_key(|it| it.size)?;
        transform.is_none_or(|it| it.trim().is_empty()).then(|| Type::named(&widest.name))
    }

    /// Why an operand that is encoded as it is cannot hold `value` in the bits of `mask`.
    pub(super) fn refusal(
        &mut self,
        instruction: Record,
        operand: &machine::Operand,
        value: i64,
    ) -> Option<String> {
        let record = self.subject.world.record(operand.record);
        match self.takes(operand.record, value) {
            Some(false) => Some(format!("`{}` refuses", record.name())),
            None if !(-1..=1).contains(&value)
                && is_plain(record)
                && instruction.get("Inst").is_some_and(|it| it.dag().is_none()) =>
            {
                let mask = Encoding::read(instruction)?.mask_of(&operand.name);
                let width =
                    Some(u64::BITS - mask.leading_zeros()).filter(|it| (1..32).contains(it))?;
                let is_whole = mask.count_ones() == width;
                let fits = (-(1 << (width - 1))..1 << width).contains(&value);
                (is_whole && !fits).then(|| format!("does not fit its {width} bits"))
            }
            _ => None,
        }
    }

    /// Two values that the operand takes, and that the bits of `mask` cannot tell apart.
    fn clash(&mut self, operand: Record, mask: u64) -> Option<[i64; 2]> {
        let ty = self.type_of(operand)?;
        let width = u64::BITS - mask.leading_zeros();
        let mut taken = Vec::new();
        for value in probes(ty.bits()?.min(width + 3)) {
            if self.accepts(operand.id(), value, ty)? {
                taken.push(value);
            }
        }
        // Without an end to the range, the predicate leaves the limit to someone else.
        let far = 1 << (ty.bits()?.clamp(2, 63) - 2);
        if self.accepts(operand.id(), far, ty)? || self.accepts(operand.id(), -far, ty)? {
            return None;
        }
        if has_encoder(operand) {
            // No method fits a range without gaps into fewer bits than it needs.
            let (&low, &high) = (taken.iter().min()?, taken.iter().max()?);
            let is_dense = probes(ty.bits()?.min(width + 3))
                .all(|it| taken.contains(&it) || !(low..high).contains(&it));
            return (is_dense && (high - low) >> mask.count_ones().min(62) > 0)
                .then_some([low, high]);
        }
        // An instruction may hold a multiple of a stride as the number of strides.
        let stride = taken.iter().fold(0, |all, it| all | it).trailing_zeros() % i64::BITS;
        let mask = if mask & 1 == 1 { mask << stride } else { mask };
        let mut seen = FxHashMap::default();
        taken
            .into_iter()
            .map(|it| [*seen.entry(it as u64 & mask).or_insert(it), it])
            .find(|[a, b]| a != b)
    }

    /// The fields that are too narrow for their immediates.
    fn narrow_fields(&mut self) -> Vec<Finding> {
        let Subject { world, target, .. } = self.subject;
        let (mut findings, mut clashes) = (Vec::new(), FxHashMap::default());
        for (instruction, record) in real_instructions(world, target) {
            let operands = instruction.operands.inputs().iter();
            let operands: Vec<_> = operands
                .filter(|it| it.kind == OperandKind::Operand && self.code(it.record).is_some())
                .collect();
            if operands.is_empty()
                || record.string("PostEncoderMethod").is_some_and(|it| !it.is_empty())
            {
                continue;
            }
            let Some(encoding) = Encoding::read(record) else { continue };
            for operand in operands {
                let (mask, class) = (encoding.mask_of(&operand.name), world.record(operand.record));
                let clash = clashes.entry((operand.record, mask));
                if let Some([first, second]) =
                    *clash.or_insert_with(|| (mask != 0).then(|| self.clash(class, mask))?)
                {
                    let message = format!(
                        "`{}` takes {first} and {second}, which is more than the {} bits of `${}` in `{}` can hold\nits `Inst` is {encoding}",
                        class.name(),
                        mask.count_ones(),
                        operand.name,
                        record.name()
                    );
                    findings.push(Finding::new(&NARROW_FIELD, Site::record(record.id()), message));
                }
            }
        }
        findings
    }

    /// The numbers in aliases that their operands refuse.
    fn aliases(&mut self) -> Vec<Finding> {
        let Subject { world, target, .. } = self.subject;
        let mut findings = Vec::new();
        let has_number = |it: &Record| {
            it.dag("ResultInst").is_some_and(|it| it.arguments().any(|it| it.value.int().is_some()))
        };
        for record in
            world.derived_in_order("InstAlias").filter(|it| !it.is_broken()).filter(has_number)
        {
            let Ok(Some(alias)) = Alias::read(record, target) else { continue };
            let Some(instruction) = target.instructions().get(alias.instruction) else { continue };
            for given in alias.operands.iter().filter(|it| it.part.is_none()) {
                let AliasValue::Immediate(value) = given.value else { continue };
                let operand = &instruction.operands.all()[given.operand];
                if let Some(refusal) = self.refusal(world.record(alias.instruction), operand, value)
                {
                    let message = format!(
                        "this gives `${}` the value {value}, which {refusal}",
                        operand.name
                    );
                    findings.push(Finding::new(
                        &IMMEDIATE_OUT_OF_RANGE,
                        given.site.clone(),
                        message,
                    ));
                }
            }
        }
        findings
    }
}

/// Whether nothing of the target's own gives the value a meaning.
fn is_plain(operand: Record) -> bool {
    let parser = operand.def("ParserMatchClass");
    operand.get("ImmediateCode").is_none()
        && !has_encoder(operand)
        && parser.is_none_or(|it| it.given_name() == "ImmAsmOperand")
}

fn has_encoder(operand: Record) -> bool {
    operand.string("EncoderMethod").is_some_and(|it| !it.is_empty())
}
