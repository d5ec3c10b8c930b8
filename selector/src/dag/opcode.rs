//! What a node does.

use std::fmt;
use std::sync::{Arc, LazyLock};

macro_rules! opcodes {
    ($($variant:ident = $name:literal,)*) => {
        /// The opcode of a node. Those that the selector itself must know have their own variants,
        /// so make one from text only with [`Opcode::named`].
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
            /// Not LLVM's: a value of which nothing is known, such as the output of undecided C++.
            Opaque,
            /// Any other of `ISD`, with that namespace.
            Generic(Arc<str>),
            /// One of the target's own, with its namespace.
            Target(Arc<str>),
            /// An instruction, by the name of its record.
            Machine(Arc<str>),
        }

        impl Opcode {
            /// From the `Opcode` field of an `SDNode` record, such as `ISD::ADD`.
            pub fn named(name: &str) -> Opcode {
                match name {
                    $($name => Opcode::$variant,)*
                    _ if name.starts_with(GENERIC) => Opcode::Generic(name.into()),
                    _ => Opcode::Target(name.into()),
                }
            }

            /// The name, without making a copy of it.
            pub(crate) fn shared_name(&self) -> Arc<str> {
                match self {
                    $(Opcode::$variant => {
                        static NAME: LazyLock<Arc<str>> = LazyLock::new(|| $name.into());
                        NAME.clone()
                    })*
                    Opcode::Opaque => self.name().into(),
                    Opcode::Generic(name) | Opcode::Target(name) | Opcode::Machine(name) => name.clone(),
                }
            }

            /// As C++ and the `Opcode` field spell it, or the name of the instruction.
            pub fn name(&self) -> &str {
                match self {
                    $(Opcode::$variant => $name,)*
                    Opcode::Opaque => "opaque",
                    Opcode::Generic(name) | Opcode::Target(name) | Opcode::Machine(name) => name,
                }
            }
        }
    };
}

const GENERIC: &str = "ISD::";

opcodes! {
    EntryToken = "ISD::EntryToken",
    TokenFactor = "ISD::TokenFactor",
    CopyFromReg = "ISD::CopyFromReg",
    CopyToReg = "ISD::CopyToReg",
    Register = "ISD::Register",
    Constant = "ISD::Constant",
    TargetConstant = "ISD::TargetConstant",
    ConstantFp = "ISD::ConstantFP",
    TargetConstantFp = "ISD::TargetConstantFP",
    ConditionCode = "ISD::CONDCODE",
    ValueType = "ISD::VALUETYPE",
    BasicBlock = "ISD::BasicBlock",
    FrameIndex = "ISD::FrameIndex",
    TargetFrameIndex = "ISD::TargetFrameIndex",
    Undef = "ISD::UNDEF",
    Load = "ISD::LOAD",
    Store = "ISD::STORE",
    And = "ISD::AND",
    Or = "ISD::OR",
    Bitcast = "ISD::BITCAST",
    BuildVector = "ISD::BUILD_VECTOR",
    SplatVector = "ISD::SPLAT_VECTOR",
    IntrinsicWoChain = "ISD::INTRINSIC_WO_CHAIN",
    IntrinsicWChain = "ISD::INTRINSIC_W_CHAIN",
    IntrinsicVoid = "ISD::INTRINSIC_VOID",
    SignExtendInreg = "ISD::SIGN_EXTEND_INREG",
}

impl Opcode {
    /// The enumerator of `ISD`, such as `ADD`, if the opcode is one of LLVM's own.
    pub fn generic_name(&self) -> Option<&str> {
        match self {
            Opcode::Opaque | Opcode::Target(_) | Opcode::Machine(_) => None,
            _ => self.name().get(GENERIC.len()..),
        }
    }

    /// Whether it is one of LLVM's own, in `ISD`.
    pub fn is_generic(&self) -> bool {
        self.generic_name().is_some()
    }

    /// The name of the instruction, if the opcode is one.
    pub fn instruction(&self) -> Option<&Arc<str>> {
        if let Opcode::Machine(name) = self { Some(name) } else { None }
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
