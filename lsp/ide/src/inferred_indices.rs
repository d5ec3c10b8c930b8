//! Subregister indices that no record defines, such as `sub_hi_then_sub_lo`.
//!
//! LLVM infers them, so they turn up in its output, and from there in comments and strings.

use evaluate::{RecordId, TextRange, TextSize};
use machine::{IndexOrigin, SubRegIndexId, Target};

use super::resolve::Resolver;
use crate::analysis::Position;

/// The inferred index whose name is the word at a cursor.
pub(super) fn at<'s>(
    resolver: &Resolver<'s>,
    position: Position,
) -> Option<(TextRange, &'s Target, SubRegIndexId)> {
    let text = resolver.snapshot.text(position.file);
    let (before, after) = text.split_at_checked(position.offset.into())?;
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let start = TextSize::of(before.trim_end_matches(is_word));
    let range =
        TextRange::new(start, TextSize::of(text) - TextSize::of(after.trim_start_matches(is_word)));
    // An inferred name starts with a declared one. Only then is the inference worth running.
    let word = &text[range];
    let is_index = |name: &str| resolver.world.def(name).is_some_and(|it| it.is_a("SubRegIndex"));
    word.match_indices('_').take(16).find(|&(end, _)| is_index(&word[..end]))?;
    let target = resolver.snapshot.target()?;
    let mut indices = target.registers().hierarchy().indices();
    let (id, _) = indices.find(|(_, index)| index.name == word && index.record().is_none())?;
    Some((range, target, id))
}

/// The declared indices that an index is made of, in order.
pub(super) fn parts(target: &Target, index: SubRegIndexId) -> Vec<RecordId> {
    let hierarchy = target.registers().hierarchy();
    let mut pending = vec![index];
    let mut seen = rustc_hash::FxHashSet::default();
    let mut parts = Vec::new();
    while let Some(index) = pending.pop() {
        match &hierarchy[index].origin {
            _ if !seen.insert(index) => {}
            IndexOrigin::Declared(record) => parts.push(*record),
            IndexOrigin::Composed { outer, inner } => pending.extend([*inner, *outer]),
            IndexOrigin::Concatenated(all) => pending.extend(all.iter().rev()),
        }
    }
    parts
}
