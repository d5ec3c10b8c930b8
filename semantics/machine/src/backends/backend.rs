//! The backends of `llvm-tblgen`, as `llvm/utils/TableGen` registers them.

use std::fmt;

macro_rules! backends {
    ($($variant:ident $flag:literal,)*) => {
        /// A backend of `llvm-tblgen`. Its options are in a [`Run`](super::Run).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Backend {
            $(#[doc = concat!("`", $flag, "`")] $variant,)*
        }

        impl Backend {
            /// Every backend whose errors tdls knows.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The flag that chooses it, such as `-gen-asm-writer`.
            pub fn flag(self) -> &'static str {
                match self {
                    $(Self::$variant => $flag,)*
                }
            }
        }
    };
}

backends! {
    AsmMatcher "-gen-asm-matcher",
    AsmWriter "-gen-asm-writer",
    CallingConv "-gen-callingconv",
    CompressInstEmitter "-gen-compress-inst-emitter",
    DagIsel "-gen-dag-isel",
    DfaPacketizer "-gen-dfa-packetizer",
    Disassembler "-gen-disassembler",
    Emitter "-gen-emitter",
    Exegesis "-gen-exegesis",
    FastIsel "-gen-fast-isel",
    GlobalIsel "-gen-global-isel",
    GlobalIselCombiner "-gen-global-isel-combiner",
    InstrInfo "-gen-instr-info",
    IntrinsicEnums "-gen-intrinsic-enums",
    IntrinsicImpl "-gen-intrinsic-impl",
    MacroFusionPred "-gen-macro-fusion-pred",
    PseudoLowering "-gen-pseudo-lowering",
    RegisterBank "-gen-register-bank",
    RegisterInfo "-gen-register-info",
    SdNodeInfo "-gen-sd-node-info",
    SearchableTables "-gen-searchable-tables",
    Subtarget "-gen-subtarget",
}

impl Backend {
    /// The backend that `flag` chooses. It may start with two dashes, one or none.
    pub fn from_flag(flag: &str) -> Option<Self> {
        let name = flag.trim_start_matches('-');
        Self::ALL.iter().copied().find(|backend| &backend.flag()[1..] == name)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.flag())
    }
}
