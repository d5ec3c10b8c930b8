//! Which edited statement made a record change.

use std::path::PathBuf;

use evaluate::{File, OriginKind, Place, Record, TextRange};
use indexmap::IndexMap;
use names::locate::{self, Site};
use project::lines::Unit;
use serde::Serialize;
use syntax::ast::{self, Navigate, Statement};

use super::Pair;
use crate::analysis::{Shift, Snapshot};
use crate::header::header;
use crate::markdown::abridge;

/// A statement, in the current text unless it is gone.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Cause {
    pub(super) path: PathBuf,
    pub(super) line: usize,
    pub(super) statement: String,
    /// The line is that of the older text.
    pub(super) in_base: bool,
    /// The number of the edit that touches it, which is the same for both texts.
    #[serde(skip)]
    pub(super) edit: Option<usize>,
}

/// The statements of one side that an edit touches.
pub(super) struct Edits<'a> {
    snapshot: &'a Snapshot<'a>,
    is_base: bool,
    /// With the number of the edit, and the range whose records it governs.
    statements: IndexMap<Place, (usize, Statement, TextRange)>,
}

pub(super) fn edits<'a>(snapshots: Pair<&'a Snapshot<'a>>) -> Pair<Edits<'a>> {
    let mut sides = [0, 1].map(|side| Edits {
        snapshot: snapshots[side],
        is_base: side == 0,
        statements: IndexMap::new(),
    });
    let mut number = 0;
    for new in snapshots[1].world().sources() {
        let old = snapshots[0].file(&new.canonical_path).and_then(|file| snapshots[0].source(file));
        let Some(old) = old.filter(|old| old.text != new.text) else { continue };
        for ranges in Shift::of(&old.text, &new.text).changes() {
            sides[0].add(number, old.file, ranges[0]);
            sides[1].add(number, new.file, ranges[1]);
            number += 1;
        }
    }
    sides
}

impl Edits<'_> {
    fn add(&mut self, number: usize, file: File, edit: TextRange) {
        let is_touched =
            |range: TextRange| range.start() < edit.end() && edit.start() < range.end();
        let statements =
            self.snapshot.tree(file).nodes_in(edit).filter_map(|node| node.to::<Statement>());
        for statement in statements
            .filter(|it| it.parent_as::<ast::Body>().is_none() && is_touched(it.text_range()))
        {
            if statement.inner_statements().any(|inner| is_touched(inner.text_range())) {
                continue;
            }
            // A variable governs the statements beside it.
            let scope = statement.parent().filter(|_| matches!(statement, Statement::Defvar(_)));
            let scope = scope
                .filter(|it| !it.is::<ast::SourceFile>())
                .map_or(statement.text_range(), |it| it.text_range());
            self.statements
                .insert(Place { file, range: statement.text_range() }, (number, statement, scope));
        }
    }

    fn around(&self, place: Place) -> Option<(File, &Statement, usize)> {
        let mut edited = self.statements.iter().rev();
        let found = edited
            .find(|(own, (.., scope))| own.file == place.file && scope.contains_range(place.range));
        found.map(|(own, (number, statement, _))| (own.file, statement, *number))
    }

    /// `field` is one that has changed.
    pub(super) fn cause(&self, record: Record, field: Option<&str>) -> Option<Cause> {
        let origins: Vec<_> = record
            .origin()
            .filter(|it| it.kind != OriginKind::Foreach)
            .map(|it| it.place)
            .collect();
        let classes =
            || record.classes().into_iter().rev().find_map(|class| self.around(class.place()));
        let only = || {
            let (own, (number, statement, _)) =
                self.statements.first().filter(|_| self.statements.len() == 1)?;
            Some((own.file, statement, *number))
        };
        let value = || {
            self.around(locate::locate(
                record.world(),
                &Site::field(record.id(), field?.to_owned()),
            ))
        };
        let edited = origins
            .iter()
            .rev()
            .find_map(|&place| self.around(place))
            .or_else(classes)
            .or_else(only)
            .or_else(value);
        let (file, statement, edit) = match edited {
            Some((file, statement, number)) => (file, statement.clone(), Some(number)),
            None => {
                let own = origins.first()?;
                (
                    own.file,
                    self.snapshot
                        .tree(own.file)
                        .token_after(own.range.start())?
                        .holder()
                        .enclosing_statement()?,
                    None,
                )
            }
        };
        let (line, _) = self
            .snapshot
            .lines(file)?
            .line_and_column(statement.text_range().start().into(), Unit::Byte);
        let path = self.snapshot.path(file).to_owned();
        Some(Cause {
            path,
            line: line + 1,
            statement: abridge(&header(&statement)),
            in_base: self.is_base,
            edit,
        })
    }
}
