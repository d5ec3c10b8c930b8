//! Which generic operations on which value types have a pattern, for one subtarget.

use std::collections::{BTreeMap, BTreeSet};

use machine::ValueTypeId;

use super::program::{Check, Stage};
use super::{Selector, Subtarget, text};
use crate::cpp::{Action, Answer, Lowering};
use crate::dag::{Opcode, Type};
use patterns::{NodeKind, PatternId};

/// From least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// No pattern selects it.
    Nothing,
    /// Only for special operands, such as a constant, or as the root of a larger pattern.
    Partial,
    /// For any operands, if undecided C++ allows it.
    Conditional,
    /// For any operands.
    Pattern,
}

/// One operation on one type.
#[derive(Clone, Debug)]
pub struct Cell {
    /// What selects it.
    pub support: Support,
    /// The first pattern that gives this support.
    pub pattern: Option<PatternId>,
    /// `None` without the target's C++.
    pub lowering: Option<Lowering>,
    /// Ordinary code gives rise to the operation without the target's asking.
    is_expected: bool,
}

/// What becomes of an operation, all told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// The patterns decide.
    Matched(Support),
    /// The legalizer replaces it, or may.
    Lowered(Action),
    /// It has a `case` in the target's `Select`, and no pattern for all operands.
    SelectedByHand,
    /// It is legal, and has neither a pattern nor C++: a likely "Cannot select".
    Unselectable,
}

impl Cell {
    /// What becomes of the operation there.
    pub fn treatment(&self) -> Treatment {
        match &self.lowering {
            Some(lowering) if lowering.setting.action != Action::Legal => {
                Treatment::Lowered(lowering.setting.action)
            }
            Some(lowering) if self.support <= Support::Partial && lowering.has_selecting_case() => {
                Treatment::SelectedByHand
            }
            Some(lowering)
                if self.support == Support::Nothing
                    && self.is_expected
                    && lowering.needs_pattern() =>
            {
                Treatment::Unselectable
            }
            _ => Treatment::Matched(self.support),
        }
    }

    /// Whether undecided C++ may set another action.
    pub fn is_undecided(&self) -> bool {
        self.lowering.as_ref().is_some_and(|lowering| {
            lowering.undecided.iter().any(|(setting, _)| setting.action != lowering.setting.action)
        })
    }
}

/// LLVM's operations by the target's legal types.
#[derive(Clone, Debug)]
pub struct Matrix {
    /// The types for which the subtarget has any pattern.
    pub types: Vec<Type>,
    /// Each operation by its record's name, with a cell for each type that its profile allows.
    pub rows: Vec<(String, Vec<Option<Cell>>)>,
}

/// Whether ordinary code gives rise to the operation on `ty`, where these are the legal types. Many
/// operations are Legal by default on types that they never have, or unless the target asks for them.
fn is_expected(opcode: &str, ty: Type, legal: &[Type]) -> bool {
    const ON_REQUEST: [&str; 18] = [
        "ADDRSPACECAST",
        "ATOMIC_",
        "BF16_TO_FP",
        "BITCAST",
        "FP16_TO_FP",
        "FPTRUNC_ROUND",
        "FP_TO_BF16",
        "FP_TO_FP16",
        "GET_ACTIVE_LANE_MASK",
        "LOCAL_RECOVER",
        "MGATHER",
        "MLOAD",
        "MSCATTER",
        "MSTORE",
        "PARTIAL_REDUCE_",
        "PTRADD",
        "SIGN_EXTEND_INREG",
        "STRICT_",
    ];
    let name = opcode.trim_start_matches("ISD::");
    let width = ty.scalar_bits().unwrap_or(0);
    let is_alike =
        |other: &&Type| other.lanes() == ty.lanes() && other.is_scalable() == ty.is_scalable();
    let alike = legal.iter().filter(is_alike);
    let mut widths = alike
        .clone()
        .filter(|other| other.is_float() == ty.is_float())
        .filter_map(|other| other.scalar_bits());
    let is_part = |part: &Type, whole: &Type| {
        part.is_vector()
            && (part.scalar(), part.is_scalable()) == (whole.scalar(), whole.is_scalable())
            && part.lanes() < whole.lanes()
    };
    match name {
        _ if ON_REQUEST.iter().any(|prefix| name.starts_with(prefix)) => false,
        "VSCALE" => false,
        "ANY_EXTEND" | "SIGN_EXTEND" | "ZERO_EXTEND" | "FP_EXTEND" => {
            widths.any(|other| other < width)
        }
        "TRUNCATE" | "FP_ROUND" => widths.any(|other| other > width),
        "FP_TO_SINT" | "FP_TO_UINT" | "SINT_TO_FP" | "UINT_TO_FP" => {
            width > 1 && alike.into_iter().any(|other| other.is_float())
        }
        "CONCAT_VECTORS" | "INSERT_SUBVECTOR" => legal.iter().any(|other| is_part(other, &ty)),
        "EXTRACT_SUBVECTOR" => legal.iter().any(|other| is_part(&ty, other)),
        "BR_CC" | "SDIVREM" | "UDIVREM" | "SET_FPENV" | "SET_FPMODE" | "GET_FPENV"
        | "GET_FPMODE" => !ty.is_vector(),
        // They shift what is too wide for any register.
        "SHL_PARTS" | "SRA_PARTS" | "SRL_PARTS" => {
            !ty.is_vector() && widths.all(|other| other <= width)
        }
        "BUILD_VECTOR" | "VECTOR_SHUFFLE" => ty.is_vector() && !ty.is_scalable(),
        "SPLAT_VECTOR" => ty.is_scalable(),
        "STEP_VECTOR" => ty.is_scalable() && ty.is_integer() && width > 1,
        "VECTOR_REVERSE" | "VECTOR_SPLICE" => ty.is_scalable(),
        "VSELECT" => ty.is_vector(),
        "BSWAP" => width >= 16,
        "AND" | "OR" | "XOR" | "SELECT" | "LOAD" | "STORE" => true,
        // Arithmetic on single bits is folded to logic.
        _ => width > 1,
    }
}

impl Selector<'_> {
    /// Tries each operation on each legal type.
    pub fn matrix(self, subtarget: &Subtarget) -> Matrix {
        let mut rows: BTreeMap<String, (&str, BTreeMap<ValueTypeId, Cell>)> = BTreeMap::new();
        let mut types = BTreeSet::new();
        for record in self.world.derived_in_order("SDNode") {
            let Some(node) = self.patterns.node(record.id()) else { continue };
            let is_operation = node.operands != Some(0)
                && node.opcode.starts_with("ISD::")
                && !node.opcode.contains("INTRINSIC");
            let needs_no_pattern =
                node.opcode.starts_with("ISD::Assert") || &*node.opcode == "ISD::FREEZE";
            if !is_operation
                || needs_no_pattern
                || self.vocabulary().nodes(&node.opcode).first() != Some(&record.id())
            {
                continue;
            }
            let mut cells: BTreeMap<ValueTypeId, Cell> = BTreeMap::new();
            for &pattern in self.patterns.candidates(&node.opcode) {
                let (Some(ty), support) =
                    (self.operation_type(pattern), self.support(subtarget, pattern))
                else {
                    continue;
                };
                if support > cells.get(&ty).map_or(Support::Nothing, |cell| cell.support) {
                    cells.insert(
                        ty,
                        Cell { support, pattern: Some(pattern), lowering: None, is_expected: true },
                    );
                    types.insert(ty);
                }
            }
            rows.insert(
                text::opcode_name(self, &Opcode::named(&node.opcode)),
                (&node.opcode, cells),
            );
        }
        let lowering = |opcode: &str, ty: ValueTypeId| {
            subtarget.interpreter().lowering(self.world, opcode, self.type_of(ty))
        };
        let is_illegal = |ty| {
            lowering(Opcode::Load.name(), ty)
                .is_some_and(|lowering| matches!(lowering.is_type_legal, Answer::No(_)))
        };
        types.retain(|&ty| self.type_of(ty).bits().is_some() && !is_illegal(ty));
        let legal: Vec<Type> = types.iter().map(|&ty| self.type_of(ty)).collect();
        let rows = rows.into_iter().map(|(name, (opcode, mut cells))| {
            let cell = |&ty: &ValueTypeId| {
                let empty = || {
                    self.allows(subtarget, opcode, ty).then_some(Cell {
                        support: Support::Nothing,
                        pattern: None,
                        lowering: None,
                        is_expected: is_expected(opcode, self.type_of(ty), &legal),
                    })
                };
                Some(Cell { lowering: lowering(opcode, ty), ..cells.remove(&ty).or_else(empty)? })
            };
            (name, types.iter().map(cell).collect())
        });
        Matrix { rows: rows.collect(), types: legal }
    }

    /// LLVM's legalizer knows most operations by the type of their result, and these by an operand's.
    pub(super) fn keyed_operand(opcode: &str) -> Option<usize> {
        match opcode.strip_prefix("ISD::")?.trim_start_matches("STRICT_") {
            "STORE" | "ATOMIC_STORE" | "MSTORE" | "SETCC" | "FSETCC" | "FSETCCS" | "SINT_TO_FP"
            | "UINT_TO_FP" | "EXTRACT_VECTOR_ELT" | "LROUND" | "LLROUND" | "LRINT" | "LLRINT"
            | "IS_FPCLASS" | "MSCATTER" | "FP_TO_FP16" | "FP_TO_BF16" | "SETCCCARRY"
            | "SET_FPENV" | "SET_FPMODE" => Some(0),
            "BR_CC" => Some(1),
            name => name.starts_with("VECREDUCE_").then_some(usize::from(name.contains("SEQ"))),
        }
    }

    fn operation_type(self, pattern: PatternId) -> Option<ValueTypeId> {
        let source = self.patterns.get(pattern).source();
        let keyed = source
            .opcode()
            .and_then(Self::keyed_operand)
            .and_then(|index| source.children().nth(index));
        keyed.unwrap_or(source).types().first().copied()
    }

    /// Whether the profile of an opcode lets the operation have this type.
    pub(crate) fn allows(self, subtarget: &Subtarget, opcode: &str, ty: ValueTypeId) -> bool {
        let Some((&record, node)) = self
            .vocabulary()
            .nodes(opcode)
            .first()
            .and_then(|record| Some((record, self.patterns.node(*record)?)))
        else {
            return false;
        };
        if ["VECTOR", "VECREDUCE"].iter().any(|word| opcode.contains(word))
            && !self.type_of(ty).is_vector()
        {
            return false;
        }
        if opcode == "ISD::SIGN_EXTEND_INREG" {
            // Its second operand is a type, which no variable can stand for.
            return self.type_of(ty).is_integer();
        }
        let mut solver = self.patterns.solver(self.world, subtarget.mode());
        let variables: Vec<_> =
            (0..node.results + node.operands.unwrap_or(0)).map(|_| solver.variable("")).collect();
        let keyed = Self::keyed_operand(opcode)
            .map(|index| node.results + index)
            .or((node.results > 0).then_some(0));
        let Some(&keyed) = keyed.and_then(|index| variables.get(index)) else { return false };
        solver.require(keyed, ty);
        solver.node(record, &variables[..node.results], &variables[node.results..]);
        solver.solve().is_ok()
    }

    fn support(self, subtarget: &Subtarget, id: PatternId) -> Support {
        let pattern = self.patterns.get(id);
        let mut support = Support::Pattern;
        for requirement in self.requirements(pattern) {
            match self.meets(subtarget, requirement) {
                Answer::Yes(_) => {}
                Answer::No(_) => return Support::Nothing,
                Answer::Unknown(_) => support = Support::Conditional,
            }
        }
        let source = pattern.source();
        if matches!(source.kind(), NodeKind::Complex(_) | NodeKind::ComplexOperator(_)) {
            return Support::Partial;
        }
        let is_access =
            matches!(source.opcode().map(Opcode::named), Some(Opcode::Load | Opcode::Store));
        let limit = |step: &super::program::Step| match &step.check {
            // These operands are always leaves of their kind, and a condition is part of the operation.
            Check::Opcode(opcode)
                if step.slot == 0
                    || [
                        Opcode::BasicBlock,
                        Opcode::TargetConstant,
                        Opcode::ConditionCode,
                        Opcode::ValueType,
                    ]
                    .contains(opcode) =>
            {
                Support::Pattern
            }
            Check::Exists | Check::Condition(_) | Check::ValueType(_) => Support::Pattern,
            Check::Complex(_) if is_access => Support::Pattern,
            Check::Complex(_) | Check::Code { .. } => Support::Conditional,
            check if matches!(check.stage(), Stage::Shape | Stage::Values) => Support::Partial,
            _ => Support::Pattern,
        };
        self.program(id).steps.iter().map(limit).fold(support, Support::min)
    }
}
