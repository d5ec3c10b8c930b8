//! TableGen's types, interned.

use super::{Name, Store, index_type};

index_type! {
    pub(crate) struct TypeId
}

/// `bits<0>` to `bits<64>` have fixed handles.
const FIXED_WIDTHS: u32 = 65;
const FIRST_BITS: u32 = 6;

impl TypeId {
    /// The type of `?` and of a failed value. Nothing is wrong with it in any position.
    pub(crate) const UNKNOWN: Self = Self(0);
    pub(crate) const BIT: Self = Self(1);
    pub(crate) const INT: Self = Self(2);
    pub(crate) const STRING: Self = Self(3);
    pub(crate) const DAG: Self = Self(4);
    pub(crate) const ANY_RECORD: Self = Self(5);

    /// Whether it is neither a list nor of a class, as far as the handle shows.
    pub(crate) const fn is_simple(self) -> bool {
        self.0 < FIRST_BITS + FIXED_WIDTHS
    }

    pub(crate) const fn narrow_bits(width: u32) -> Option<Self> {
        if width < FIXED_WIDTHS { Some(Self(FIRST_BITS + width)) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeData {
    Unknown,
    Bit,
    Int,
    String,
    Dag,
    Bits(u32),
    List(TypeId),
    /// A record that derives from all of these classes, which are sorted by their text.
    Record(Box<[Name]>),
}

impl TypeData {
    /// In the order of the constants of [`TypeId`].
    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        [Self::Unknown, Self::Bit, Self::Int, Self::String, Self::Dag, Self::Record(Box::default())]
            .into_iter()
            .chain((0..FIXED_WIDTHS).map(Self::Bits))
    }
}

impl Store {
    #[inline]
    pub(crate) fn type_data(&self, id: TypeId) -> &TypeData {
        &self.types[id.index()]
    }

    #[inline]
    pub(crate) fn element_type(&self, id: TypeId) -> Option<TypeId> {
        match self.type_data(id) {
            TypeData::List(element) => Some(*element),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn type_width(&self, id: TypeId) -> Option<u32> {
        match id.0.checked_sub(FIRST_BITS)? {
            width @ ..FIXED_WIDTHS => Some(width),
            _ => match self.type_data(id) {
                TypeData::Bits(width) => Some(*width),
                _ => None,
            },
        }
    }

    #[inline]
    pub(crate) fn type_classes(&self, id: TypeId) -> Option<&[Name]> {
        match self.type_data(id) {
            TypeData::Record(classes) => Some(classes),
            _ => None,
        }
    }

    pub(crate) fn type_text(&self, id: TypeId) -> String {
        match self.type_data(id) {
            TypeData::Unknown => "?".into(),
            TypeData::Bit => "bit".into(),
            TypeData::Int => "int".into(),
            TypeData::String => "string".into(),
            TypeData::Dag => "dag".into(),
            TypeData::Bits(width) => format!("bits<{width}>"),
            TypeData::List(_) => {
                // `deftype` can nest lists deeper than the stack would allow.
                let (mut depth, mut element) = (0, id);
                while let Some(inner) = self.element_type(element) {
                    (depth, element) = (depth + 1, inner);
                }
                format!("{}{}{}", "list<".repeat(depth), self.type_text(element), ">".repeat(depth))
            }
            TypeData::Record(classes) => {
                let names: Vec<_> = classes.iter().map(|&class| self.names.text(class)).collect();
                match names[..] {
                    [only] => only.into(),
                    _ => format!("{{{}}}", names.join(", ")),
                }
            }
        }
    }
}
