//! Substitution in `bits`, whose elements each refer to one bit of some value.

use super::substitute::Pass;
use crate::engine::Engine;
use crate::store::*;

impl Engine<'_> {
    /// A short cut for the value of a field such as `bits<8> Opcode = opcode`.
    #[inline(never)]
    pub(crate) fn substitute_spread(
        &mut self,
        value: ValueId,
        first: ValueId,
        width: usize,
        pass: &mut Pass,
    ) -> ValueId {
        let Some(&[base, _]) = self.store.operands(first, Kind::BitOf) else { return value };
        let whole = self.substitute(base, pass);
        self.note_dropped(None, &[whole], pass);
        if whole == base {
            return value;
        }
        let may_keep_some = whole.is_node() && pass.keeps_unset_bits();
        if self.store.bits_width(whole) == Some(width) && !may_keep_some {
            return whole;
        }
        let mut bits = self.operands(value, Kind::Bits).unwrap_or_default();
        self.substitute_bits(value, &mut bits, (base, whole), pass)
    }

    /// Neighbouring bits mostly come from one value: `last_base` is that, and what it became.
    #[inline(never)]
    pub(crate) fn substitute_bits(
        &mut self,
        value: ValueId,
        bits: &mut [ValueId],
        mut last_base: (ValueId, ValueId),
        pass: &mut Pass,
    ) -> ValueId {
        self.step(bits.len() / 4);
        let mut is_changed = false;
        for bit in bits.iter_mut().filter(|bit| bit.is_node()) {
            let result = if let Some(&[base, position]) = self.store.operands(*bit, Kind::BitOf) {
                if last_base.0 != base {
                    last_base = (base, self.substitute(base, pass));
                    self.note_dropped(None, &[last_base.1], pass);
                }
                if last_base.1 == base {
                    continue;
                }
                let (whole, position) = (last_base.1, position.as_number());
                whole.packed_bit(position).unwrap_or_else(|| self.bit_of(whole, position))
            } else {
                let whole = self.substitute(*bit, pass);
                self.bit_of(whole, 0)
            };
            if result != *bit && !(result == ValueId::UNSET && pass.keeps_unset_bits()) {
                *bit = result;
                is_changed = true;
            }
        }
        if is_changed { self.bits(bits) } else { value }
    }
}
