//! What is known of the bits of a value. The DAG tells it for the common operations, and
//! `model/analysis.h` for the others, with the target's own hooks.

use cpp::run::{ApInt, Cause, Mode, Operand, Run, Value};
use cpp::syntax::Path;
use std::sync::Arc;

use crate::cpp::host::Llvm;
use crate::dag::{self, Hints, KnownBits};

impl Llvm<'_, '_> {
    /// With the reason why LLVM may know more, if one is known.
    pub(crate) fn known_bits(
        &mut self,
        value: dag::Value,
        depth: u32,
    ) -> Run<(KnownBits, Option<Arc<Cause>>)> {
        let mut hints = Hints::default();
        let known = self.host.dag.known_bits_at(value, depth, &hints);
        let wanted = hints.wanted.take();
        if wanted.is_empty() {
            return Ok((known, None));
        }
        let mut cause = None;
        for (other, depth) in wanted {
            let arguments = [Value::Node(other), depth.into()].map(Operand::Value);
            let hint = self.call(&Path::plain("__otherKnownBits"), &arguments)?;
            let hint = self.load(&hint);
            let parts = [0, 1].map(|index| hint.part(index).map_or(&hint, |(part, _)| part));
            match (parts, self.host.dag.type_of(other).scalar_bits()) {
                ([Value::ApInt(zero), Value::ApInt(one)], Some(width)) => {
                    let (zero, one) = (zero.unsigned(), one.unsigned());
                    hints.given.push((
                        other,
                        depth,
                        KnownBits { zero, one, width, is_complete: true },
                    ));
                }
                _ => cause = parts.iter().find_map(|part| part.cause()).cloned(),
            }
        }
        Ok((self.host.dag.known_bits_at(value, depth, &hints), cause))
    }

    /// The methods of `SelectionDAG` that ask about bits.
    pub(super) fn bits_method(&mut self, name: &str, arguments: &[Value]) -> Run<Value> {
        let (value, mask, depth) = match arguments {
            [Value::Node(value), rest @ ..] => match rest {
                [] => (*value, None, 0),
                [Value::ApInt(mask)] => (*value, Some(mask.unsigned()), 0),
                [Value::Integer(depth, _)] => (*value, None, *depth),
                [Value::ApInt(mask), Value::Integer(depth, _)] => {
                    (*value, Some(mask.unsigned()), *depth)
                }
                _ => {
                    return Ok(
                        self.unknown_from(arguments, || format!("this `{name}` is not modelled"))
                    );
                }
            },
            _ => return Ok(self.unknown_from(arguments, || format!("`{name}` is given no value"))),
        };
        let (mut known, cause) = self.known_bits(value, depth as u32)?;
        known.is_complete |= self.mode == Mode::Likely;
        let bits = |bits| ApInt::new(bits, known.width).map(Value::ApInt);
        let answer = match (name, mask) {
            ("MaskedValueIsZero", Some(mask)) => known.are_zero(mask).map(Value::from),
            ("MaskedValueIsAllOnes", Some(mask)) => known.are_one(mask).map(Value::from),
            // Here the mask names the lanes that are asked about, and only all of them are modelled.
            _ if mask.is_some_and(|lanes| {
                lanes.count_ones() < self.host.dag.type_of(value).lanes().unwrap_or(1)
            }) =>
            {
                None
            }
            _ => (bits(known.zero).zip(bits(known.one)).filter(|_| known.is_complete))
                .map(|(zero, one)| Value::record("KnownBits", [("Zero", zero), ("One", one)])),
        };
        let unknown = || self.unknown("LLVM may know more about the bits of a node than tdls does");
        Ok(answer.or(cause.map(Value::Unknown)).unwrap_or_else(unknown))
    }
}
