//! Typed indices into the tables of a target.

/// Declares a dense index, so that it can also number the bits of a bit set.
macro_rules! define_id {
    ($(#[$attribute:meta])* $name:ident($width:ty)) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name($width);

        impl $name {
            /// The handle of this position.
            pub const fn from_index(index: usize) -> Self {
                Self(index as $width)
            }

            /// Its position in its table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

define_id! {
    /// A machine value type. The order is that of LLVM's `MVT` enumeration.
    ValueTypeId(u16)
}
define_id! {
    /// A hardware mode, with the number that LLVM gives it.
    ModeId(u16)
}
define_id! {
    /// A register, declared or made by `RegisterTuples`. The order is LLVM's.
    RegisterId(u32)
}
define_id! {
    /// A register class. Inferred classes come after the declared ones.
    RegisterClassId(u32)
}
define_id! {
    /// A subregister index. Inferred indices come after the declared ones.
    SubRegIndexId(u32)
}
define_id! {
    /// A register unit: two registers overlap if they share one.
    UnitId(u32)
}
define_id! {
    /// A subtarget feature.
    FeatureId(u32)
}

impl ModeId {
    /// The mode that holds when no other does.
    pub const DEFAULT: Self = Self(0);
}

/// Lets a table be indexed by an id: `types[id]`.
macro_rules! index_by {
    ($table:ty, $field:ident: $id:ty => $item:ty) => {
        impl std::ops::Index<$id> for $table {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    };
}
pub(crate) use index_by;
