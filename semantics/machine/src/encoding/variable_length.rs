//! Encodings that are written as a dag: `(descend 0b0101, (operand "$dst", 3))`.

use super::Encoding;
use crate::codes;
use crate::finding::Finding;
use evaluate::limits::BITS_WIDTH;
use evaluate::{Dag, Record, Value, ValueKind};
use names::locate::Site;

/// Appends the bits of `value`. `None` if it is malformed.
pub(super) fn read(
    record: Record,
    value: Value,
    encoding: &mut Encoding,
    findings: &mut Vec<Finding>,
) -> Option<()> {
    // Parts are shared, so a small dag can stand for any number of them.
    let mut steps = 0..BITS_WIDTH;
    let mut pending = vec![(value, Site::field(record.id(), "Inst"))];
    while let Some((value, site)) = pending.pop() {
        let outcome = match value.kind() {
            _ if steps.next().is_none() || encoding.bits.len() > BITS_WIDTH => {
                Err("this encoding is too long")
            }
            ValueKind::Bits(bits) if bits.iter().any(Value::is_unset) => {
                Err("each of these bits needs a value")
            }
            ValueKind::Bits(bits) => {
                bits.iter().for_each(|bit| encoding.push(bit));
                Ok(())
            }
            ValueKind::Bit(_) => {
                encoding.push(value);
                Ok(())
            }
            ValueKind::Dag(dag) => {
                let parts = dag
                    .arguments()
                    .enumerate()
                    .map(|(index, part)| (part.value, site.clone().child(index)));
                match &*dag.operator().def().map(Record::name).unwrap_or_default() {
                    "ascend" => {
                        pending.extend(parts.rev());
                        Ok(())
                    }
                    "descend" => {
                        pending.extend(parts);
                        Ok(())
                    }
                    "operand" | "slice" if dag.arguments().any(|it| is_unnamed_coder(it.value)) => {
                        Err("`encoder` and `decoder` take the name of a function")
                    }
                    "operand" => operand(dag, encoding)
                        .ok_or("`operand` takes an operand's name and a number of bits"),
                    "slice" => slice(dag, encoding)
                        .ok_or("`slice` takes an operand's name and two bit positions"),
                    _ => {
                        let message = "expected `ascend`, `descend`, `operand` or `slice`";
                        let finding = Finding::new(&codes::BAD_ENCODING, site.clone(), message);
                        findings.push(finding.softened("LLVM leaves these bits out"));
                        continue;
                    }
                }
            }
            ValueKind::Unresolved => return None,
            _ => Err("expected bits, such as `0b01`, or a dag"),
        };
        if let Some(field) = encoding.fields.last_mut().filter(|field| field.mention.is_none()) {
            field.mention = value.dag().map(|_| site.clone().child(0));
        }
        if let Err(message) = outcome {
            findings.push(Finding::new(&codes::BAD_ENCODING, site, message));
            return None;
        }
    }
    Some(())
}

fn is_unnamed_coder(value: Value) -> bool {
    value.dag().is_some_and(|dag| {
        dag.operator().def().is_some_and(|it| matches!(&*it.name(), "encoder" | "decoder"))
            && dag.argument(0).is_none_or(|name| name.value.string().is_none())
    })
}

fn number(dag: Dag, position: usize) -> Option<u32> {
    u16::try_from(dag.argument(position)?.value.int()?).ok().map(u32::from)
}

fn push_bits(dag: Dag, bits: impl Iterator<Item = u32>, encoding: &mut Encoding) -> Option<()> {
    let name = dag.argument(0)?.value.string()?.strip_prefix('$')?;
    bits.for_each(|bit| encoding.push_field_bit(name, bit));
    Some(())
}

fn operand(dag: Dag, encoding: &mut Encoding) -> Option<()> {
    push_bits(dag, 0..number(dag, 1).filter(|&width| width > 0)?, encoding)
}

fn slice(dag: Dag, encoding: &mut Encoding) -> Option<()> {
    let (first, second) = (number(dag, 1)?, number(dag, 2)?);
    push_bits(dag, first.min(second)..=first.max(second), encoding)
}
