//! `tdls decode`.

use std::io::Write;

use ide::decode::{Decoding, Match, Word, decode};

use super::input::{Input, quiet_target};
use super::select::options::SubtargetOptions;
use super::{Error, Outcome, Status, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A word in hexadecimal or after `0b`, or its bytes in the order of memory, as in "13 05 a0 00".
    #[arg(required = true, value_name = "WORD")]
    words: Vec<String>,
    /// The order of the bytes [default: that of the triple's data layout, or else both].
    #[arg(long, value_name = "ORDER", value_parser = ["little", "big"])]
    endian: Option<String>,
    /// Print one JSON object for each word.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subtarget: SubtargetOptions,
}

pub(crate) fn run(mut arguments: Arguments) -> Outcome {
    // Bytes that were pasted without quotes.
    if arguments.words.iter().all(|word| word.len() == 2) {
        arguments.words = vec![arguments.words.join(" ")];
    }
    let words: Vec<Word> = arguments
        .words
        .iter()
        .map(|it| it.parse())
        .collect::<Result<_, _>>()
        .map_err(Error::Usage)?;
    let snapshot = arguments.input.load()?;
    quiet_target(&snapshot, machine::Part::Instructions)?;
    let (session, subtarget) = arguments.subtarget.open(&snapshot)?;
    let is_little_endian = arguments.endian.map(|it| it == "little");
    let decodings = decode(&session, &subtarget, &words, is_little_endian).map_err(Error::input)?;
    let mut out = stdout();
    for (text, decoding) in arguments.words.iter().zip(decodings) {
        if arguments.json {
            writeln!(out, "{}", serde_json::to_string(&decoding)?)?;
            continue;
        }
        let Decoding { matches, nearest, byte_order, big_endian } = &decoding;
        let order = byte_order.map(|order| format!(", read as {order}")).unwrap_or_default();
        writeln!(out, "{text}{order}{}", if matches.is_empty() { ": no instruction" } else { "" })?;
        for (index, found) in matches.iter().enumerate() {
            writeln!(out, "  {} {}", if index == 0 { "=>" } else { "or" }, line(found))?;
        }
        for found in big_endian {
            writeln!(out, "  or, as big-endian, {}", line(found))?;
        }
        nearest.iter().try_for_each(|found| writeln!(out, "  nearly {}", line(found)))?;
    }
    Ok(Status::Success)
}

fn line(found: &Match) -> String {
    let fields = found.fields.iter().map(|it| {
        format!(" {}={}", it.name, it.register.clone().unwrap_or_else(|| it.value.to_string()))
    });
    let bits: Vec<_> = found.wrong_bits.iter().map(u32::to_string).collect();
    let remarks = [
        Some(&found.needs).filter(|it| !it.is_empty()).map(|needs| format!("needs {needs}")),
        (!bits.is_empty()).then(|| format!("but for bit {}", bits.join(" and "))),
        found.soft_failure.then(|| "with a bit that should be otherwise".to_owned()),
        found.location.as_ref().map(|it| it.short()),
    ];
    format!(
        "{}{}  ({})",
        found.instruction,
        fields.collect::<String>(),
        remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
    )
}
