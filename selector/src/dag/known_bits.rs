//! Which bits of a value are known, and whether LLVM could know more than we do.
//!
//! Checks on known bits are about what LLVM can prove, so ignorance is an answer only where LLVM
//! shares it. A node that is not modelled makes the result incomplete, and a check on it undecided.

use std::cell::RefCell;

use super::{Dag, Extension, Payload, Value};

/// LLVM gives up at this depth.
const DEPTH: u32 = 6;

/// For a vector, the bits that all elements share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that are surely clear.
    pub zero: u128,
    /// The bits that are surely set.
    pub one: u128,
    /// Of the value, in bits.
    pub width: u32,
    /// LLVM knows exactly these bits. If false, it may know more.
    pub is_complete: bool,
}

fn low_bits(count: u32) -> u128 {
    1u128.checked_shl(count).map_or(u128::MAX, |bit| bit - 1)
}

impl KnownBits {
    fn nothing(width: u32, is_complete: bool) -> KnownBits {
        KnownBits { zero: 0, one: 0, width, is_complete }
    }

    /// Whether LLVM proves that all bits of `mask` are 0. `None` if we cannot tell.
    pub fn are_zero(self, mask: u128) -> Option<bool> {
        self.proves(mask, self.zero, self.one)
    }

    /// Whether LLVM proves that all bits of `mask` are 1. `None` if we cannot tell.
    pub fn are_one(self, mask: u128) -> Option<bool> {
        self.proves(mask, self.one, self.zero)
    }

    fn proves(self, mask: u128, agreeing: u128, opposing: u128) -> Option<bool> {
        let missing = mask & low_bits(self.width) & !agreeing;
        if missing == 0 {
            Some(true)
        } else {
            (self.is_complete || missing & opposing != 0).then_some(false)
        }
    }

    fn map(self, width: u32, change: impl Fn(u128) -> u128) -> KnownBits {
        let all = low_bits(width);
        KnownBits { zero: change(self.zero) & all, one: change(self.one) & all, width, ..self }
    }

    /// Keeps the low `from` bits, and copies what is known of the highest of them upwards.
    fn extend_sign(self, from: u32, width: u32) -> KnownBits {
        let spare = 128 - from.clamp(1, 128);
        self.map(width, |bits| ((bits as i128) << spare >> spare) as u128)
    }

    fn with_zeros(self, zeros: u128) -> KnownBits {
        let zeros = zeros & low_bits(self.width);
        KnownBits { zero: self.zero | zeros, one: self.one & !zeros, ..self }
    }

    fn inverted(self) -> KnownBits {
        KnownBits { zero: self.one, one: self.zero, ..self }
    }

    fn common(self, other: KnownBits) -> KnownBits {
        self.joined(other, self.zero & other.zero, self.one & other.one)
    }

    fn joined(self, other: KnownBits, zero: u128, one: u128) -> KnownBits {
        KnownBits {
            zero,
            one,
            width: self.width,
            is_complete: self.is_complete && other.is_complete,
        }
    }

    /// A bit of a sum is known if both its inputs are, and the least and the greatest sum agree on it.
    fn sum(self, other: KnownBits, carry: u128) -> KnownBits {
        let least = self.one.wrapping_add(other.one).wrapping_add(carry);
        let greatest = (!self.zero).wrapping_add(!other.zero).wrapping_add(carry);
        let known = (self.zero | self.one) & (other.zero | other.one) & !(least ^ greatest);
        self.joined(other, known & !least, known & least)
    }

    /// The low bits follow from the known low bits of both sides, and the high from the greatest product.
    fn product(self, other: KnownBits) -> KnownBits {
        let all = low_bits(self.width);
        let greatest = (!self.zero & all).saturating_mul(!other.zero & all);
        let [(zeros, known), (other_zeros, other_known)] = [self, other]
            .map(|side| (side.zero.trailing_ones(), (side.zero | side.one).trailing_ones()));
        let low =
            low_bits(zeros + other_zeros + (known - zeros).min(other_known - other_zeros)) & all;
        let bits = (self.one & low_bits(known)).wrapping_mul(other.one & low_bits(other_known));
        self.joined(other, !bits & low, bits & low)
            .with_zeros(!low_bits(128 - greatest.leading_zeros()))
    }

    /// What holds for every amount that `amount` allows.
    fn shifted(self, amount: KnownBits, by: impl Fn(u32) -> KnownBits) -> KnownBits {
        let allowed = |&count: &u32| {
            u128::from(count) & amount.zero == 0 && !u128::from(count) & amount.one == 0
        };
        match (0..self.width).filter(allowed).map(by).reduce(KnownBits::common) {
            Some(known) => known.joined(amount, known.zero, known.one),
            None => KnownBits::nothing(self.width, false),
        }
    }
}

/// What is known of the nodes that are not modelled here, each at a depth of the search.
#[derive(Default)]
pub struct Hints {
    pub(crate) given: Vec<(Value, u32, KnownBits)>,
    /// Those that a search met and found no hint for.
    pub(crate) wanted: RefCell<Vec<(Value, u32)>>,
}

impl Hints {
    fn get(&self, value: Value, depth: u32) -> Option<KnownBits> {
        let given = self.given.iter().find(|hint| (hint.0, hint.1) == (value, depth));
        if given.is_none() {
            self.wanted.borrow_mut().push((value, depth));
        }
        given.map(|hint| hint.2)
    }
}

impl Dag {
    /// LLVM's `computeKnownBits`.
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.known_bits_at(value, 0, &Hints::default())
    }

    fn reads_constant_pool(&self, load: Value) -> bool {
        let is_pool = |value: &Value| self[*value].opcode.name().ends_with("ConstantPool");
        self[load]
            .operands
            .get(1)
            .is_some_and(|address| is_pool(address) || self[*address].operands.iter().any(is_pool))
    }

    pub(crate) fn known_bits_at(&self, value: Value, depth: u32, hints: &Hints) -> KnownBits {
        let node = &self[value];
        let ty = self.type_of(value);
        let Some(width) = ty.scalar_bits().filter(|width| (1..=128).contains(width)) else {
            return KnownBits::nothing(128, false);
        };
        if let Some(constant) = node.integer() {
            let one = ty.unsigned(constant);
            return KnownBits { zero: !one & low_bits(width), one, width, is_complete: true };
        }
        if depth >= DEPTH && node.float().is_none() {
            return KnownBits::nothing(width, true);
        }
        let unmodelled = KnownBits::nothing(width, false);
        let hinted = || hints.get(value, depth).unwrap_or(unmodelled);
        if value.result != 0 {
            return hinted();
        }
        let operand = |index: usize| {
            node.operands
                .get(index)
                .map_or(unmodelled, |&value| self.known_bits_at(value, depth + 1, hints))
        };
        let named_width = || match self[*node.operands.get(1)?].payload {
            Payload::Type(ty) => ty.scalar_bits(),
            _ => None,
        };
        let has = |flag| node.flags.has(flag);
        let sign = 1 << (width - 1);
        match node.opcode.generic_name().unwrap_or_default() {
            "CopyFromReg" | "UNDEF" => KnownBits::nothing(width, true),
            // Some targets tell LLVM what a load from the constant pool gives.
            "LOAD" if self.reads_constant_pool(value) => hinted(),
            "LOAD" => match node.memory {
                Some(memory) if memory.extension == Extension::Zero => {
                    KnownBits::nothing(width, !memory.has_range)
                        .with_zeros(!low_bits(memory.ty.scalar_bits().unwrap_or(width)))
                }
                memory => KnownBits::nothing(width, memory.is_none_or(|memory| !memory.has_range)),
            },
            "AND" => {
                let (left, right) = (operand(0), operand(1));
                left.joined(right, left.zero | right.zero, left.one & right.one)
            }
            "OR" => {
                let (left, right) = (operand(0), operand(1));
                left.joined(right, left.zero & right.zero, left.one | right.one)
            }
            "XOR" => {
                let (left, right) = (operand(0), operand(1));
                let zero = left.zero & right.zero | left.one & right.one;
                left.joined(right, zero, left.zero & right.one | left.one & right.zero)
            }
            "ADD" | "SUB" => {
                let (left, right) = (operand(0), operand(1));
                let is_sum = node.opcode.generic_name() == Some("ADD");
                let mut known =
                    if is_sum { left.sum(right, 0) } else { left.sum(right.inverted(), 1) };
                // Without wrapping, LLVM also learns high bits from the ranges of the operands.
                let bounds_unsigned = match is_sum {
                    true => {
                        left.one.saturating_add(right.one)
                            >= if has("nsw") { sign >> 1 } else { sign }
                    }
                    false => (!left.zero & low_bits(width)).saturating_sub(right.one) < sign,
                };
                let has_sign = |side: KnownBits| (side.zero | side.one) & sign != 0;
                known.is_complete &= !(has("nuw") && bounds_unsigned
                    || has("nsw") && has_sign(left) && has_sign(right));
                known
            }
            "MUL" => {
                let (left, right) = (operand(0), operand(1));
                let mut known = left.product(right);
                known.is_complete &= node.operands.first() != node.operands.get(1)
                    && !(has("nsw")
                        && (left.zero | left.one) & (right.zero | right.one) & sign != 0);
                known
            }
            "SHL" => {
                let left = operand(0);
                let mut known = left.shifted(operand(1), |count| {
                    left.map(width, |bits| bits << count).with_zeros(low_bits(count))
                });
                known.is_complete &=
                    !(has("nsw") && (has("nuw") || (left.zero | left.one) & sign != 0));
                known
            }
            "SRL" => {
                let left = operand(0);
                left.shifted(operand(1), |count| {
                    left.map(width, |bits| bits >> count)
                        .with_zeros(!low_bits(width.saturating_sub(count)))
                })
            }
            "SRA" => {
                let left = operand(0);
                left.shifted(operand(1), |count| {
                    left.map(width, |bits| bits >> count)
                        .extend_sign(width.saturating_sub(count), width)
                })
            }
            "ANY_EXTEND" | "TRUNCATE" | "SPLAT_VECTOR" => operand(0).map(width, |bits| bits),
            "ZERO_EXTEND" => {
                let source = operand(0);
                source.map(width, |bits| bits).with_zeros(!low_bits(source.width))
            }
            "SIGN_EXTEND" => {
                let source = operand(0);
                source.extend_sign(source.width, width)
            }
            "SIGN_EXTEND_INREG" | "AssertSext" => {
                named_width().map_or(unmodelled, |from| operand(0).extend_sign(from, width))
            }
            "AssertZext" => {
                named_width().map_or(unmodelled, |from| operand(0).with_zeros(!low_bits(from)))
            }
            "SELECT" | "VSELECT" => operand(1).common(operand(2)),
            "SELECT_CC" => operand(2).common(operand(3)),
            "BUILD_VECTOR" => (0..node.operands.len())
                .map(|index| operand(index).map(width, |bits| bits))
                .reduce(KnownBits::common)
                .unwrap_or(unmodelled),
            _ => hinted(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::dag::{Dag, Node, Opcode, Type, Value};

    fn binary(dag: &mut Dag, opcode: Opcode, left: Value, right: Value) -> Value {
        dag.add(Node::new(opcode, [Type::named("i8")], [left, right])).into()
    }

    /// A register of which the bits in `mask` are known to be those of `value`.
    fn partly_known(dag: &mut Dag, value: u8, mask: u8) -> Value {
        let byte = Type::named("i8");
        let register = dag.add_distinct(Node::new(Opcode::CopyFromReg, [byte], [])).into();
        let (keep, set) =
            (dag.constant((!mask).into(), byte), dag.constant((value & mask).into(), byte));
        let cleared = binary(dag, Opcode::And, register, keep);
        binary(dag, Opcode::Or, cleared, set)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn known_bits_agree_with_arithmetic(left: u8, right: u8, left_mask: u8, right_mask: u8) {
            let count = right % 8;
            for (opcode, right, result) in [
                ("ISD::ADD", right, left.wrapping_add(right)),
                ("ISD::SUB", right, left.wrapping_sub(right)),
                ("ISD::MUL", right, left.wrapping_mul(right)),
                ("ISD::XOR", right, left ^ right),
                ("ISD::SHL", count, left << count),
                ("ISD::SRL", count, left >> count),
                ("ISD::SRA", count, (left as i8 >> count) as u8),
            ] {
                let mut dag = Dag::default();
                let operands = (partly_known(&mut dag, left, left_mask), partly_known(&mut dag, right, right_mask));
                let value = binary(&mut dag, Opcode::named(opcode), operands.0, operands.1);
                let known = dag.known_bits(value);
                prop_assert_eq!(known.zero & u128::from(result), 0, "{}", opcode);
                prop_assert_eq!(known.one & u128::from(!result), 0, "{}", opcode);
            }
        }
    }

    #[test]
    fn a_target_node_leaves_the_question_open() {
        let mut dag = Dag::default();
        let known = partly_known(&mut dag, 0, 0xf0);
        assert_eq!(dag.known_bits(known).are_zero(0xf0), Some(true));
        assert_eq!(dag.known_bits(known).are_zero(0x01), Some(false));
        let custom = binary(&mut dag, Opcode::named("ToyISD::MIX"), known, known);
        assert_eq!(dag.known_bits(custom).are_zero(0x01), None);
    }
}
