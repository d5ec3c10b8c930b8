//! The operands that an assembly string prints.

use super::Operands;
use crate::codes;
use crate::finding::Finding;
use evaluate::Record;
use names::locate::Site;

/// Finds each `$name` and `${name:modifier}` that is no operand.
pub(super) fn check(
    instruction: Record,
    text: &str,
    operands: &Operands,
    findings: &mut Vec<Finding>,
) {
    let bytes = text.as_bytes();
    let mut position = 0;
    while let Some(found) =
        bytes.get(position..).and_then(|rest| memchr::memchr2(b'$', b'\\', rest))
    {
        let start = position + found;
        // `$$` and `\$` print a dollar sign.
        if bytes[start] == b'\\' || bytes.get(start + 1) == Some(&b'$') {
            position = start + 2;
            continue;
        }
        let name_start = start + 1 + usize::from(bytes.get(start + 1) == Some(&b'{'));
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        position = name_start + bytes[name_start..].iter().take_while(is_name).count();
        let name = &text[name_start..position];
        if !name.is_empty() && operands.find(name).is_none() {
            let site =
                Site::field(instruction.id(), "AsmString").substring(text, &text[start..position]);
            findings.push(operands.unknown_name(
                &codes::UNKNOWN_ASM_OPERAND,
                instruction,
                site,
                name,
            ));
        }
    }
}
