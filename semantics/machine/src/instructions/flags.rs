//! The `bit` fields of an instruction.

macro_rules! flags {
    ($($flag:ident = $field:literal,)*) => {
        /// A `bit` field of `Instruction` that always has a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Flag {
            $(#[doc = concat!("`", $field, "`.")] $flag),*
        }

        impl Flag {
            pub(super) const ALL: &[Self] = &[$(Self::$flag),*];

            /// The name of the field.
            pub fn field(self) -> &'static str {
                match self {
                    $(Self::$flag => $field),*
                }
            }

            pub(super) fn mask(self) -> u64 {
                1 << self as u32
            }
        }
    };
}

flags! {
    IsPreISelOpcode = "isPreISelOpcode",
    IsReturn = "isReturn",
    IsBranch = "isBranch",
    IsEHScopeReturn = "isEHScopeReturn",
    IsIndirectBranch = "isIndirectBranch",
    IsCompare = "isCompare",
    IsMoveImm = "isMoveImm",
    IsMoveReg = "isMoveReg",
    IsBitcast = "isBitcast",
    IsSelect = "isSelect",
    IsBarrier = "isBarrier",
    IsCall = "isCall",
    IsAdd = "isAdd",
    IsTrap = "isTrap",
    CanFoldAsLoad = "canFoldAsLoad",
    MayRaiseFPException = "mayRaiseFPException",
    IsConvertibleToThreeAddress = "isConvertibleToThreeAddress",
    IsCommutable = "isCommutable",
    IsTerminator = "isTerminator",
    IsReMaterializable = "isReMaterializable",
    IsPredicable = "isPredicable",
    HasDelaySlot = "hasDelaySlot",
    UsesCustomInserter = "usesCustomInserter",
    HasPostISelHook = "hasPostISelHook",
    HasCtrlDep = "hasCtrlDep",
    IsNotDuplicable = "isNotDuplicable",
    IsConvergent = "isConvergent",
    IsAuthenticated = "isAuthenticated",
    IsAsCheapAsAMove = "isAsCheapAsAMove",
    HasExtraSrcRegAllocReq = "hasExtraSrcRegAllocReq",
    HasExtraDefRegAllocReq = "hasExtraDefRegAllocReq",
    IsRegSequence = "isRegSequence",
    IsExtractSubreg = "isExtractSubreg",
    IsInsertSubreg = "isInsertSubreg",
    IsPseudo = "isPseudo",
    IsMeta = "isMeta",
    VariadicOpsAreDefs = "variadicOpsAreDefs",
    IsCodeGenOnly = "isCodeGenOnly",
    IsAsmParserOnly = "isAsmParserOnly",
}
