//! The opcodes that the selector itself must know, spelled as in the `Opcode` field of an `SDNode`.

pub const ENTRY_TOKEN: &str = "ISD::EntryToken";
pub const TOKEN_FACTOR: &str = "ISD::TokenFactor";
pub const COPY_FROM_REG: &str = "ISD::CopyFromReg";
pub const COPY_TO_REG: &str = "ISD::CopyToReg";
pub const REGISTER: &str = "ISD::Register";
pub const CONSTANT: &str = "ISD::Constant";
pub const TARGET_CONSTANT: &str = "ISD::TargetConstant";
pub const CONSTANT_FP: &str = "ISD::ConstantFP";
pub const TARGET_CONSTANT_FP: &str = "ISD::TargetConstantFP";
pub const CONDITION_CODE: &str = "ISD::CONDCODE";
pub const VALUE_TYPE: &str = "ISD::VALUETYPE";
pub const BASIC_BLOCK: &str = "ISD::BasicBlock";
pub const FRAME_INDEX: &str = "ISD::FrameIndex";
pub const TARGET_FRAME_INDEX: &str = "ISD::TargetFrameIndex";
pub const UNDEF: &str = "ISD::UNDEF";
pub const LOAD: &str = "ISD::LOAD";
pub const STORE: &str = "ISD::STORE";
pub const AND: &str = "ISD::AND";
pub const OR: &str = "ISD::OR";
pub const BITCAST: &str = "ISD::BITCAST";
pub const BUILD_VECTOR: &str = "ISD::BUILD_VECTOR";
pub const SPLAT_VECTOR: &str = "ISD::SPLAT_VECTOR";
pub const INTRINSIC_WO_CHAIN: &str = "ISD::INTRINSIC_WO_CHAIN";
pub const INTRINSIC_W_CHAIN: &str = "ISD::INTRINSIC_W_CHAIN";
pub const INTRINSIC_VOID: &str = "ISD::INTRINSIC_VOID";

/// Not LLVM's: a value of which nothing is known, such as the output of undecided C++.
pub const OPAQUE: &str = "opaque";
