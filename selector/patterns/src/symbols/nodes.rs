//! What `SDNode` and `ComplexPattern` records say about the nodes that they match.

use std::sync::Arc;

use evaluate::{Name, Record, RecordId};
use machine::{ByMode, ValueTypeId};
use names::locate::Site;

use super::Reader;
use crate::codes;
use crate::problem::{Problem, counted, quoted};
use crate::types::Types;

/// An `SDNodeProperty`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// `SDNPCommutative`.
    Commutative,
    /// `SDNPAssociative`.
    Associative,
    /// `SDNPHasChain`.
    HasChain,
    /// `SDNPOutGlue`.
    OutGlue,
    /// `SDNPInGlue`.
    InGlue,
    /// `SDNPOptInGlue`.
    OptInGlue,
    /// `SDNPMayStore`.
    MayStore,
    /// `SDNPMayLoad`.
    MayLoad,
    /// `SDNPSideEffect`.
    SideEffect,
    /// `SDNPMemOperand`.
    MemOperand,
    /// `SDNPVariadic`.
    Variadic,
}

impl Property {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "SDNPCommutative" => Self::Commutative,
            "SDNPAssociative" => Self::Associative,
            "SDNPHasChain" => Self::HasChain,
            "SDNPOutGlue" => Self::OutGlue,
            "SDNPInGlue" => Self::InGlue,
            "SDNPOptInGlue" => Self::OptInGlue,
            "SDNPMayStore" => Self::MayStore,
            "SDNPMayLoad" => Self::MayLoad,
            "SDNPSideEffect" => Self::SideEffect,
            "SDNPMemOperand" => Self::MemOperand,
            "SDNPVariadic" => Self::Variadic,
            _ => return None,
        })
    }
}

/// A set of [`Property`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Properties(u16);

impl Properties {
    /// Whether the set holds `property`.
    pub fn has(self, property: Property) -> bool {
        self.0 >> property as u16 & 1 == 1
    }

    /// With `property` set or cleared.
    pub(crate) fn with(self, property: Property, is_set: bool) -> Self {
        Self(self.0 & !(1 << property as u16) | u16::from(is_set) << property as u16)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn read(record: Record) -> Self {
        (record.defs("Properties").filter_map(|property| Property::named(property.given_name())))
            .fold(Self::default(), |all, property| all.with(property, true))
    }
}

/// An `SDTypeConstraint`. Its numbers count the node's results first, then its operands.
#[derive(Clone, Debug)]
pub struct TypeConstraint {
    /// Counted over the results and then the operands.
    pub operand: usize,
    /// What it asks.
    pub kind: ConstraintKind,
    /// The `SDTypeConstraint`.
    pub record: RecordId,
    /// The type that the kind names, if it names one.
    pub(crate) types: Types,
}

/// What a constraint asks of a type. A number names another result or operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConstraintKind {
    /// `SDTCisVT`.
    Type(ByMode<ValueTypeId>),
    /// `SDTCisPtrTy`.
    Pointer,
    /// `SDTCisInt`.
    Integer,
    /// `SDTCisFP`.
    Float,
    /// `SDTCisVec`.
    Vector,
    /// `SDTCisSameAs`.
    SameAs(usize),
    /// The operand is a value type, such as the `i8` of `sext_inreg`, narrower than this one's type.
    TypeSmallerThan(usize),
    /// `SDTCisOpSmallerThanOp`.
    SmallerThan(usize),
    /// `SDTCisEltOfVec`.
    ElementOf(usize),
    /// `SDTCisSubVecOfVec`.
    SubvectorOf(usize),
    /// `SDTCVecEltisVT`.
    ElementType(ByMode<ValueTypeId>),
    /// `SDTCisSameNumEltsAs`.
    SameLengthAs(usize),
    /// `SDTCisSameSizeAs`.
    SameSizeAs(usize),
}

impl ConstraintKind {
    /// The second value that the constraint is about.
    pub fn other(&self) -> Option<usize> {
        match *self {
            Self::SameAs(other)
            | Self::TypeSmallerThan(other)
            | Self::SmallerThan(other)
            | Self::ElementOf(other)
            | Self::SubvectorOf(other)
            | Self::SameLengthAs(other)
            | Self::SameSizeAs(other) => Some(other),
            _ => None,
        }
    }
}

/// An `SDNode`.
#[derive(Debug)]
pub struct NodeInfo {
    /// Such as `ISD::ADD`. Several records can share one.
    pub opcode: Arc<str>,
    /// Without chain and glue, as are the operands.
    pub results: usize,
    /// `None` if any number will do.
    pub operands: Option<usize>,
    /// Its `Properties`.
    pub properties: Properties,
    /// Those of its type profile.
    pub constraints: Box<[TypeConstraint]>,
    pub(crate) opcode_key: Name,
    pub(crate) profile: RecordId,
    pub(crate) role: NodeRole,
}

/// The nodes that LLVM knows by the name of their record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeRole {
    /// `imm`.
    Constant,
    /// Another leaf that a result may hand to an instruction.
    Operand,
    Bitconvert,
    Other,
}

impl NodeRole {
    fn of(name: &str) -> Self {
        match name {
            "imm" => Self::Constant,
            "bitconvert" => Self::Bitconvert,
            "timm" | "fpimm" | "bb" | "vt" | "mcsym" | "tglobaladdr" | "tglobaltlsaddr"
            | "tconstpool" | "tjumptable" | "tframeindex" | "texternalsym" | "tblockaddress" => {
                Self::Operand
            }
            _ => Self::Other,
        }
    }
}

/// A `ComplexPattern`.
#[derive(Debug)]
pub struct ComplexInfo {
    /// The C++ function that does the matching.
    pub function: Box<str>,
    /// How many machine operands it yields.
    pub operands: usize,
    /// The `SDNode`s for which it is tried at the root of a pattern.
    pub roots: Box<[RecordId]>,
    /// Its `Properties`.
    pub properties: Properties,
    /// What it adds to a pattern's complexity.
    pub complexity: i64,
    pub(crate) types: Types,
    /// As an operator, one that is `untyped` leaves its type to the pattern around it.
    pub(crate) is_untyped: bool,
}

/// More results than any node has, and few enough that a typo does no harm.
const RESULT_LIMIT: usize = 512;

impl Reader<'_> {
    pub(super) fn node(&mut self, record: Record) -> Option<NodeInfo> {
        let profile = super::follow(record, "TypeProfile")?;
        let opcode = record.string("Opcode")?;
        let results = usize::try_from(profile.int("NumResults")?).ok();
        let Some(results) = results.filter(|&results| results <= RESULT_LIMIT) else {
            let message = format!("a node has between 0 and {RESULT_LIMIT} results");
            let site = Site::field(profile.id(), "NumResults");
            self.problems.push(Problem::new(&codes::BAD_NODE, site, message));
            return None;
        };
        let constraints = profile.defs("Constraints").enumerate().map(|(index, constraint)| {
            self.constraint(constraint, &Site::field(profile.id(), "Constraints").child(index))
        });
        let constraints: Vec<_> = constraints.collect();
        Some(NodeInfo {
            opcode: opcode.into(),
            results,
            operands: usize::try_from(profile.int("NumOperands")?).ok(),
            properties: Properties::read(record),
            constraints: constraints.into_iter().collect::<Option<_>>()?,
            opcode_key: record.world().name(opcode)?,
            profile: profile.id(),
            role: NodeRole::of(record.given_name()),
        })
    }

    fn constraint(&mut self, record: Record, site: &Site) -> Option<TypeConstraint> {
        type Binary = fn(usize) -> ConstraintKind;
        const BINARY: [(&str, &str, Binary); 7] = [
            ("SDTCisSameAs", "OtherOperandNum", ConstraintKind::SameAs),
            ("SDTCisVTSmallerThanOp", "OtherOperandNum", ConstraintKind::TypeSmallerThan),
            ("SDTCisOpSmallerThanOp", "BigOperandNum", ConstraintKind::SmallerThan),
            ("SDTCisEltOfVec", "OtherOpNum", ConstraintKind::ElementOf),
            ("SDTCisSubVecOfVec", "OtherOpNum", ConstraintKind::SubvectorOf),
            ("SDTCisSameNumEltsAs", "OtherOperandNum", ConstraintKind::SameLengthAs),
            ("SDTCisSameSizeAs", "OtherOperandNum", ConstraintKind::SameSizeAs),
        ];
        const UNARY: [(&str, ConstraintKind); 4] = [
            ("SDTCisPtrTy", ConstraintKind::Pointer),
            ("SDTCisInt", ConstraintKind::Integer),
            ("SDTCisFP", ConstraintKind::Float),
            ("SDTCisVec", ConstraintKind::Vector),
        ];
        // A number that is out of range is a mistake only where the node is used.
        let number = |field| Some(usize::try_from(record.int(field)?).unwrap_or(usize::MAX));
        let table = &*self.symbols.value_types;
        let named_type = || table.of_record(record.def("VT")?.id()).cloned();
        let mut refuse = |message: String| {
            self.problems.push(Problem::new(&codes::BAD_NODE, site.clone(), message));
            None
        };

        let kind = if let Some((_, field, kind)) = BINARY.iter().find(|entry| record.is_a(entry.0))
        {
            kind(number(*field)?)
        } else if let Some((_, kind)) = UNARY.into_iter().find(|entry| record.is_a(entry.0)) {
            kind
        } else if record.is_a("SDTCisVT") {
            let types = named_type()?;
            if types.iter().any(|(_, &id)| table[id].name == "isVoid") {
                return refuse("no value has the type `isVoid`".into());
            }
            ConstraintKind::Type(types)
        } else if record.is_a("SDTCVecEltisVT") {
            let types = named_type()?;
            let is_element = |id: ValueTypeId| {
                !table[id].is_vector && (table[id].is_integer || table[id].is_float)
            };
            if let Some((_, &id)) = types.iter().find(|&(_, &id)| !is_element(id)) {
                let name = &table[id].name;
                return refuse(format!(
                    "`{name}` cannot be the element of a vector; use an integer or floating-point scalar"
                ));
            }
            ConstraintKind::ElementType(types)
        } else {
            // A later LLVM or a fork may know more kinds, but the bare class says nothing.
            if record.parents().all(|class| class.name() == "SDTypeConstraint") {
                return refuse(format!("{} is no known kind of type constraint", quoted(record)));
            }
            ConstraintKind::SameAs(number("OperandNum")?)
        };
        let types = match &kind {
            ConstraintKind::Type(types) | ConstraintKind::ElementType(types) => self.types([types]),
            // Where LLVM knows capabilities, a legal one may be an address too.
            ConstraintKind::Pointer if self.symbols.value_types.named("cPTR").is_some() => {
                self.named_type("pAny")
            }
            ConstraintKind::Pointer => self.named_type("iPTR"),
            _ => Types::UNKNOWN,
        };
        Some(TypeConstraint { operand: number("OperandNum")?, kind, record: record.id(), types })
    }

    pub(super) fn complex(&mut self, record: Record) -> Option<ComplexInfo> {
        let operands = record.int("NumOperands")?;
        let value_type = record.def("Ty")?;
        let Ok(count) = u16::try_from(operands) else {
            let message = format!("a `ComplexPattern` cannot yield {operands} operands");
            let site = Site::field(record.id(), "NumOperands");
            self.problems.push(Problem::new(&codes::BAD_NODE, site, message));
            return None;
        };
        for (index, property) in record.defs("Properties").enumerate() {
            use Property::{Associative, Commutative, InGlue, OutGlue};
            if let Some(Commutative | Associative | InGlue | OutGlue) =
                Property::named(property.given_name())
            {
                let message =
                    format!("a `ComplexPattern` cannot have the property {}", quoted(property));
                let site = Site::field(record.id(), "Properties").child(index);
                self.problems.push(Problem::new(&codes::BAD_NODE, site, message));
            }
        }
        let types = self.value_type(value_type);
        Some(ComplexInfo {
            function: record.string("SelectFunc")?.into(),
            operands: count.into(),
            roots: record.defs("RootNodes").map(Record::id).collect(),
            properties: Properties::read(record),
            complexity: record
                .int("Complexity")
                .filter(|&given| given != -1)
                .unwrap_or(3 * operands),
            types,
            is_untyped: types == self.named_type("Untyped"),
        })
    }
}

impl NodeInfo {
    /// Where the constraint with this index is written.
    pub(crate) fn constraint_site(&self, index: usize) -> Site {
        Site::field(self.profile, "Constraints").child(index)
    }

    /// "1 result and 2 operands".
    pub(crate) fn shape(&self, operands: usize) -> String {
        format!("{} and {}", counted(self.results, "result"), counted(operands, "operand"))
    }
}
