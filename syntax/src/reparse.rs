//! Parses an edited text by redoing only the statements around the edit.
//!
//! The piece that is parsed again has an unchanged statement at each end, or ends the text. If those come out as
//! before, the parser is in the same state there as in a whole parse, and so the rest is too.

use std::sync::{Arc, OnceLock};

use rowan::{GreenNode, TextRange, TextSize};

use crate::parse::Parsed;
use crate::skeleton::Element;
use crate::{Macro, Parse, parse_lazily};

/// A directive can change the meaning of text that is far away.
pub(crate) fn has_directive(text: &str) -> bool {
    let is_directive =
        |rest: &str| ["#if", "#else", "#endif", "#define"].iter().any(|it| rest.starts_with(it));
    text.match_indices('#').any(|(start, _)| is_directive(&text[start..]))
}

impl Parse {
    /// Equal to [`parse_lazily`], and quicker if this is the parse of nearly the same text.
    pub fn reparse(&self, text: Arc<str>, macros: &[Macro]) -> Parse {
        match spliced(&self.0, &text, macros) {
            Some(parsed) => Parse(Arc::new(parsed)),
            None => parse_lazily(text, macros),
        }
    }
}

/// How many bytes two texts share at their start, and how many of the rest at their end.
pub fn common_ends(old: &str, new: &str) -> [usize; 2] {
    // Whole blocks compare far quicker than single bytes.
    const BLOCK: usize = 256;
    fn shared<T: PartialEq>(pairs: impl Iterator<Item = (T, T)>) -> usize {
        pairs.take_while(|(old, new)| old == new).count()
    }
    let (bytes, new) = (old.as_bytes(), new.as_bytes());
    let start = BLOCK * shared(bytes.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)));
    let start = old.floor_char_boundary(start + shared(bytes[start..].iter().zip(&new[start..])));
    let (rest, new) = (&bytes[start..], &new[start..]);
    let end = BLOCK * shared(rest.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)));
    let (rest, new) = (&rest[..rest.len() - end], &new[..new.len() - end]);
    let end = end + shared(rest.iter().rev().zip(new.iter().rev()));
    [start, old.len() - old.ceil_char_boundary(old.len() - end)]
}

pub(crate) fn spliced(old: &Parsed, text: &Arc<str>, macros: &[Macro]) -> Option<Parsed> {
    if !old.is_local || old.macros != macros {
        return None;
    }
    let [prefix, suffix] = common_ends(&old.text, text);
    let edit = prefix..old.text.len() - suffix;
    // The line on which the edit ends may have got another indentation.
    let rest = &old.text.as_bytes()[edit.end..];
    let line_end = edit.end + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    let statements = old.skeleton.children(old.skeleton.root());
    let before = statements.partition_point(|it| usize::from(it.range.end()) < edit.start);
    let first = statements[..before].iter().rposition(|it| it.kind.is_statement())?;
    let last = statements.partition_point(|it| usize::from(it.range.start()) <= line_end);
    let (head, tail) = (statements[first], statements.get(last));

    let start = old.text[..head.range.start().into()].trim_end_matches([' ', '\t']);
    let starts_line = start.is_empty() || start.ends_with('\n');
    let end = tail.map_or(TextSize::of(&*old.text), |tail| tail.range.end());
    let region = TextRange::new(TextSize::of(start), end);
    let growth = u32::from(TextSize::of(&**text)).wrapping_sub(TextSize::of(&*old.text).into());
    let piece = &text[start.len()..text.len() - (old.text.len() - usize::from(region.end()))];
    if !starts_line
        || has_directive(piece)
        || has_directive(&old.text[region])
        || old.events.iter().any(|it| region.contains_range(it.range))
        || macros.iter().any(|it| it.from > region.start())
    {
        return None;
    }

    let parse = parse_lazily(piece.into(), &[]);
    let (new, offset) = (&*parse.0, u32::from(region.start()));
    let is_as_before = |tail: &Element| {
        let range = moved(tail.range, growth.wrapping_sub(offset));
        let last = new.skeleton.children(new.skeleton.root()).last();
        tail.kind.is_statement()
            && last.is_some_and(|it| (it.kind, it.range) == (tail.kind, range))
            && old.errors.iter().all(|it| !tail.range.contains(it.range.start()))
            && new.errors.iter().all(|it| it.range.end() <= range.start())
    };
    if !new.is_local || !new.events.is_empty() || !tail.is_none_or(is_as_before) {
        return None;
    }

    let shift =
        |range: TextRange| if range.start() < region.end() { range } else { moved(range, growth) };
    let earlier = old.errors.iter().filter(|it| it.range.start() < region.start()).cloned();
    let inside = new.errors.iter().map(|it| it.moved(|range| moved(range, offset)));
    let later = old.errors.iter().filter(|it| tail.is_some() && it.range.start() >= region.end());
    let mut events = old.events.clone();
    events.iter_mut().for_each(|event| event.range = shift(event.range));
    let replaced = TextRange::new(head.range.start(), region.end());
    let green = old.green.get().map(|green| splice_green(green, replaced, &parse));
    Some(Parsed {
        text: text.clone(),
        skeleton: old.skeleton.splice(
            first..last + usize::from(tail.is_some()),
            &new.skeleton,
            offset,
            growth,
        ),
        macros: macros.to_vec(),
        green: green.map_or_else(OnceLock::new, OnceLock::from),
        sections: OnceLock::new(),
        errors: earlier.chain(inside).chain(later.map(|it| it.moved(shift))).collect(),
        inactive: old.inactive.iter().map(|&range| shift(range)).collect(),
        events,
        is_local: true,
    })
}

/// `distance` wraps around if it is negative.
pub(crate) fn moved(range: TextRange, distance: u32) -> TextRange {
    let [start, end] = [range.start(), range.end()].map(|it| u32::from(it).wrapping_add(distance));
    TextRange::new(start.into(), end.into())
}

fn splice_green(old: &GreenNode, replaced: TextRange, piece: &Parse) -> GreenNode {
    let ends = old.children().scan(TextSize::new(0), |end, child| {
        *end += child.text_len();
        Some(*end)
    });
    let ends: Vec<_> = ends.collect();
    let [first, last] =
        [replaced.start(), replaced.end()].map(|at| ends.partition_point(|&end| end <= at));
    let piece = piece.syntax();
    let piece = piece.green();
    // The indentation before the first statement is part of a token that stays.
    let children = piece.children().skip_while(|it| it.as_token().is_some());
    old.splice_children(first..last, children.map(|it| it.to_owned()))
}
