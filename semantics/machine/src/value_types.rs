//! Machine value types.
//!
//! Mirrors `llvm/utils/TableGen/Basic/VTEmitter.cpp`.

use rustc_hash::FxHashMap;

use super::ids::index_by;
use super::{ByMode, HwModes, ValueTypeId};
use evaluate::{Record, RecordId, World};

/// A machine type, such as `i32` or `v4f32`.
#[derive(Clone, Debug)]
pub struct ValueType {
    /// Its `ValueType` record.
    pub record: RecordId,
    /// The name in LLVM's `MVT`, which for a few types is not the record's: `Other`, `Untyped`.
    pub name: String,
    /// In bits; the least size if the type is scalable.
    pub size: u32,
    /// The element of a vector.
    pub element: Option<ValueTypeId>,
    /// 1 for a scalar.
    pub element_count: u32,
    /// An integer, or a vector of them.
    pub is_integer: bool,
    /// A floating-point number, or a vector of them.
    pub is_float: bool,
    /// Whether it has elements.
    pub is_vector: bool,
    /// Whether its length is a multiple of `vscale`.
    pub is_scalable: bool,
    /// A placeholder such as `iAny`.
    pub is_overloaded: bool,
}

impl ValueType {
    /// The size of an element, or of the type itself if it is no vector.
    pub fn scalar_size(&self) -> u32 {
        self.size / self.element_count.max(1)
    }

    fn read(record: Record) -> Self {
        let own_name = record.name();
        let name = record.string("LLVMName").unwrap_or(match &*own_name {
            "OtherVT" => "Other",
            "FlagVT" => "Glue",
            "untyped" => "Untyped",
            "MetadataVT" => "Metadata",
            name => name,
        });
        // Before LLVM 17 a type has only a size and a number, and its name tells the rest.
        let spelled = Spelling::of(name);
        let number = |field| record.int(field).and_then(|number| u32::try_from(number).ok());
        let is_vector = record.bit("isVector").unwrap_or(spelled.element_count.is_some());
        let numbered = |prefix| {
            spelled
                .scalar
                .strip_prefix(prefix)
                .is_some_and(|size: &str| size.parse::<u32>().is_ok())
        };
        Self {
            record: record.id(),
            name: name.to_owned(),
            size: number("Size").unwrap_or(0),
            element: None,
            element_count: number("nElem")
                .or(spelled.element_count)
                .filter(|_| is_vector)
                .unwrap_or(1),
            is_integer: record.bit("isInteger").unwrap_or_else(|| numbered("i")),
            is_float: (record.bit("isFP"))
                .unwrap_or_else(|| ["f", "bf", "ppcf"].into_iter().any(numbered)),
            is_vector,
            is_scalable: record.bit("isScalable").unwrap_or(is_vector && name.starts_with("nx")),
            is_overloaded: record.bit("isOverloaded").unwrap_or(name.ends_with("Any")),
        }
    }
}

/// What a name such as `nxv4i32` says.
struct Spelling<'a> {
    element_count: Option<u32>,
    scalar: &'a str,
}

impl<'a> Spelling<'a> {
    fn of(name: &'a str) -> Self {
        let vector = name.strip_prefix("nxv").or_else(|| name.strip_prefix('v')).and_then(|rest| {
            let scalar = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let count = rest[..rest.len() - scalar.len()].parse().ok()?;
            Some(Self { element_count: Some(count), scalar })
        });
        vector.unwrap_or(Self { element_count: None, scalar: name })
    }
}

/// The distinct value types, and what each `ValueType` record stands for.
#[derive(Debug, Default)]
pub struct ValueTypes {
    types: Vec<ValueType>,
    by_record: FxHashMap<RecordId, ByMode<ValueTypeId>>,
    by_name: FxHashMap<String, ValueTypeId>,
    vectors: FxHashMap<(ValueTypeId, u32, bool), ValueTypeId>,
    address_spaces: FxHashMap<RecordId, u32>,
}

index_by!(ValueTypes, types: ValueTypeId => ValueType);

/// What makes two records the same type. Recent versions of LLVM no longer number the types.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Number(i64),
    Name(String),
}

impl ValueTypes {
    /// No more distinct types are told apart, so that a set of them has a fixed size.
    pub const CAPACITY: usize = 512;

    /// Reads every `ValueType`, and those that vary by mode.
    pub fn read(world: &World, modes: &HwModes) -> Self {
        let (tables, mut plain): (Vec<_>, Vec<_>) =
            world.derived_in_order("ValueType").partition(|record| record.is_a("HwModeSelect"));
        // The sort is stable, so of the records with one number the first defined names the type.
        plain.sort_by_key(|record| record.int("Value"));

        let mut this = Self::default();
        let mut identities = FxHashMap::default();
        for &record in &plain {
            let value_type = ValueType::read(record);
            let identity = (record.int("Value"))
                .map_or_else(|| Identity::Name(value_type.name.clone()), Identity::Number);
            let next = ValueTypeId::from_index(this.types.len());
            let is_new = !identities.contains_key(&identity);
            // This one only serves as an argument of `PtrValueType`.
            let is_no_type =
                identity == Identity::Number(0) || value_type.name == "INVALID_SIMPLE_VALUE_TYPE";
            if is_no_type || is_new && next.index() == Self::CAPACITY {
                continue;
            }
            let id = *identities.entry(identity).or_insert(next);
            if is_new {
                this.by_name.entry(value_type.name.clone()).or_insert(id);
                this.types.push(value_type);
            }
            this.by_name.entry(record.name().into_owned()).or_insert(id);
            this.by_record.insert(record.id(), ByMode::uniform(id));
        }
        this.link_elements(world);
        for &table in &tables {
            let types =
                modes.select(table, |object| this.of_record(object.id())?.simple().copied());
            if !types.is_empty() {
                this.by_record.insert(table.id(), types);
            }
        }
        let address_space =
            |record: &Record| Some((record.id(), u32::try_from(record.int("AddrSpace")?).ok()?));
        this.address_spaces = plain.iter().chain(&tables).filter_map(address_space).collect();
        this
    }

    fn link_elements(&mut self, world: &World) {
        for index in 0..self.types.len() {
            let vector = &self.types[index];
            let element = match world.record(vector.record).def("ElementType") {
                Some(element) => self.of_record(element.id()).and_then(ByMode::simple).copied(),
                None => self.named(Spelling::of(&vector.name).scalar),
            };
            if let Some(element) = element.filter(|_| vector.is_vector) {
                let shape = (element, vector.element_count, vector.is_scalable);
                self.vectors.entry(shape).or_insert(ValueTypeId::from_index(index));
                self.types[index].element = Some(element);
            }
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.types.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// All of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ValueTypeId, &ValueType)> + Clone {
        self.types.iter().enumerate().map(|(index, item)| (ValueTypeId::from_index(index), item))
    }

    /// By the name in `MVT`, or that of a record which does not depend on the mode.
    pub fn named(&self, name: &str) -> Option<ValueTypeId> {
        self.by_name.get(name).copied()
    }

    /// What a `ValueType`, `PtrValueType` or `ValueTypeByHwMode` stands for.
    pub fn of_record(&self, record: RecordId) -> Option<&ByMode<ValueTypeId>> {
        self.by_record.get(&record)
    }

    /// The address space of a `PtrValueType`.
    pub fn address_space(&self, record: RecordId) -> Option<u32> {
        self.address_spaces.get(&record).copied()
    }

    /// The vector type with these elements, if there is one.
    pub fn vector_of(
        &self,
        element: ValueTypeId,
        count: u32,
        scalable: bool,
    ) -> Option<ValueTypeId> {
        self.vectors.get(&(element, count, scalable)).copied()
    }

    /// `i32`, or `i32 (Wide: i64)` for a type that depends on the mode.
    pub fn describe(&self, types: &ByMode<ValueTypeId>, modes: &HwModes) -> String {
        let entry = |(mode, &id): (super::ModeId, &ValueTypeId)| match mode.index() {
            0 => self[id].name.clone(),
            _ => format!("({}: {})", modes[mode].name, self[id].name),
        };
        types.iter().map(entry).collect::<Vec<_>>().join(" ")
    }
}
