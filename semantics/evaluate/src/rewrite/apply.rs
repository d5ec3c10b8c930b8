//! Applies the body of `!foreach` or the like to one element, and remembers recent results.
//!
//! Classes map the same few bodies over the same few records, for thousands of lists.

use super::fold::Context;
use super::substitute::Bindings;
use crate::engine::Engine;
use crate::store::*;

const SLOT_BITS: u32 = 11;

#[derive(Clone, Copy, Default)]
struct Application {
    /// The body, the variable's name and the element.
    key: [ValueId; 3],
    epoch: u32,
    result: ValueId,
}

pub(crate) struct Applications {
    /// Lossy: a later one takes over the slot.
    recent: Box<[Application]>,
    /// Counts what a second evaluation must do again, or might do otherwise: reports, and looks
    /// into a record that is not finished.
    pub(crate) impurities: u64,
}

impl Default for Applications {
    fn default() -> Self {
        Self { recent: vec![Application::default(); 1 << SLOT_BITS].into(), impurities: 0 }
    }
}

impl Engine<'_> {
    /// The value of `body` with `variable` set to `item`.
    pub(crate) fn apply_body(
        &mut self,
        body: ValueId,
        variable: Name,
        item: ValueId,
        context: Context,
    ) -> ValueId {
        self.step(1);
        // A lookup by name sees more records as they are defined.
        let is_stable = !item.is_open() && self.store.mask(body) & Mask::FINAL_PASS == 0;
        let (key, epoch) = ([body, ValueId::string(variable), item], self.log.epoch);
        let slot = (ValueId::hash_pair(body, item) >> (u32::BITS - SLOT_BITS)) as usize;
        let recent = self.applications.recent[slot];
        if (recent.key, recent.epoch) == (key, epoch) {
            return recent.result;
        }

        let impurities = self.applications.impurities;
        let mut bindings = Bindings::default();
        bindings.set_plain(variable, item);
        let mut pass = self.pass(bindings, context);
        let result = self.substitute(body, &mut pass);
        if is_stable && impurities == self.applications.impurities && self.halt.is_none() {
            self.applications.recent[slot] = Application { key, epoch, result };
        }
        result
    }
}
