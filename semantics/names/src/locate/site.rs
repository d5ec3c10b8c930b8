//! A symbolic address of a part of a record.

use std::borrow::Cow;

use smallvec::SmallVec;

use evaluate::RecordId;

/// A record, one of its fields, or a part of that field's value.
///
/// It is cheap to make and holds no position, so it stays true while the text around it moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The record that has the part.
    pub record: RecordId,
    /// `None` for the record as a whole.
    pub field: Option<Cow<'static, str>>,
    /// The indices of list elements and dag arguments that lead from the field's value.
    pub path: SmallVec<[u32; 4]>,
    /// What is meant of the value there.
    pub part: Part,
}

/// Which part of the value at the end of a [`Site`]'s path is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// All of it.
    Whole,
    /// The operator of a dag.
    Operator,
    /// The record that is this leaf, or this dag's operator, where it is spelled out. That may be
    /// in the arguments of a `defm`.
    Choice,
    /// The `$name` that a dag gives this argument.
    Name,
    /// These bytes of a string.
    Substring {
        /// The offset of the first byte.
        start: u32,
        /// The offset after the last.
        end: u32,
    },
    /// The declaration of the field, rather than its value.
    Declaration,
}

impl Site {
    /// A record as a whole.
    pub fn record(record: RecordId) -> Self {
        Self { record, field: None, path: SmallVec::new(), part: Part::Whole }
    }

    /// The value of a field.
    pub fn field(record: RecordId, field: impl Into<Cow<'static, str>>) -> Self {
        Self { field: Some(field.into()), ..Self::record(record) }
    }

    /// An element of this list, or an argument of this dag.
    #[must_use]
    pub fn child(mut self, index: usize) -> Self {
        self.path.push(index as u32);
        self
    }

    /// See [`Part::Operator`].
    #[must_use]
    pub fn operator(self) -> Self {
        Self { part: Part::Operator, ..self }
    }

    /// See [`Part::Choice`].
    #[must_use]
    pub fn choice(self) -> Self {
        Self { part: Part::Choice, ..self }
    }

    /// See [`Part::Name`].
    #[must_use]
    pub fn name(self) -> Self {
        Self { part: Part::Name, ..self }
    }

    /// See [`Part::Declaration`].
    #[must_use]
    pub fn declaration(self) -> Self {
        Self { part: Part::Declaration, ..self }
    }

    /// The part of this string, `whole`, that `slice` borrows.
    #[must_use]
    pub fn substring(self, whole: &str, slice: &str) -> Self {
        let start = slice.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
        if start > whole.len() {
            return self;
        }
        Self {
            part: Part::Substring { start: start as u32, end: (start + slice.len()) as u32 },
            ..self
        }
    }
}
