//! `MVT` and `EVT`.

use evaluate::World;
use rustc_hash::FxHashMap;

use crate::cpp::host::Llvm;
use crate::dag::Type;
use cpp::run::Value;

struct Facts {
    ty: Type,
    number: i32,
    size: u64,
    /// Whether loops over all types visit it.
    is_normal: bool,
}

/// The `ValueType` records, in the order of `MVT`'s enum.
pub(crate) struct Types {
    all: Vec<Facts>,
    positions: FxHashMap<Type, usize>,
}

impl Types {
    pub(crate) fn new(world: &World) -> Types {
        let records = world.derived_in_order("ValueType");
        let records =
            records.filter(|record| !record.is_a("HwModeSelect") && !record.is_a("PtrValueType"));
        let mut all: Vec<Facts> = (1..)
            .zip(records)
            .map(|(position, record)| Facts {
                ty: Type::named(&record.name()),
                number: record.int("Value").map_or(position, |number| number as i32),
                size: record.int("Size").unwrap_or(0) as u64,
                is_normal: record.bit("isNormalValueType").unwrap_or(true),
            })
            .collect();
        all.sort_by_key(|facts| facts.number);
        let positions =
            all.iter().enumerate().map(|(position, facts)| (facts.ty, position)).collect();
        Types { all, positions }
    }

    fn facts(&self, ty: Type) -> Option<&Facts> {
        self.positions.get(&ty).map(|&position| &self.all[position])
    }

    pub(crate) fn number(&self, ty: Type) -> Option<i32> {
        self.facts(ty).map(|facts| facts.number)
    }

    pub(crate) fn numbered(&self, number: i128) -> Option<Type> {
        let position = self.all.binary_search_by_key(&number, |facts| facts.number.into());
        position.ok().map(|position| self.all[position].ty)
    }

    /// The types in a range that `MVT` names by words, such as `integer_fixedlen_vector`.
    fn family(&self, name: &str) -> Option<Vec<Type>> {
        let words: Vec<&str> = name.split('_').filter(|word| !word.is_empty()).collect();
        let test = |word: &str, ty: Type| {
            Some(match word {
                "all" => true,
                "integer" => ty.is_integer(),
                "fp" => ty.is_float(),
                "vector" => ty.is_vector(),
                "fixedlen" => !ty.is_scalable(),
                "scalable" => ty.is_scalable(),
                _ => return None,
            })
        };
        let is_scalar = matches!(words[..], ["integer" | "fp"]);
        let mut family = Vec::new();
        for facts in
            self.all.iter().filter(|facts| facts.is_normal && !(is_scalar && facts.ty.is_vector()))
        {
            if words.iter().try_fold(true, |fits, word| Some(fits & test(word, facts.ty)?))? {
                family.push(facts.ty);
            }
        }
        Some(family)
    }

    /// `MVT::name`
    pub(super) fn constant(&self, name: &str) -> Option<Value> {
        let ty = Type::named(name);
        if ty == Type::INVALID || self.facts(ty).is_some() || ty.bits().is_some() {
            return Some(Value::Type(ty));
        }
        let (end, family) = name.strip_suffix("VALUETYPE")?.split_once('_')?;
        let family = self.family(&family.to_ascii_lowercase())?;
        match end {
            "FIRST" => family.first(),
            "LAST" => family.last(),
            _ => None,
        }
        .map(|&ty| Value::Type(ty))
    }
}

impl Llvm<'_, '_> {
    pub(super) fn type_method(&self, ty: Type, name: &str, arguments: &[Value]) -> Option<Value> {
        let facts = || self.host.library.types(self.host.world).facts(ty);
        let size = || {
            ty.bits()
                .map(u64::from)
                .or_else(|| facts().map(|facts| facts.size).filter(|&size| size > 0))
        };
        if !arguments.is_empty() {
            return None;
        }
        Some(match name {
            "getSimpleVT" => Value::Type(ty),
            "isSimple" | "isValid" => facts().is_some().into(),
            "isVector" => ty.is_vector().into(),
            "isScalableVector" => ty.is_scalable().into(),
            "isInteger" => ty.is_integer().into(),
            "isFloatingPoint" => ty.is_float().into(),
            "getScalarType" | "getVectorElementType" => Value::Type(ty.scalar()),
            "getVectorNumElements" | "getVectorMinNumElements" => ty.lanes()?.into(),
            "getScalarSizeInBits" => ty.scalar_bits().map(u64::from).or_else(size)?.into(),
            "getSizeInBits" if !ty.is_scalable() => size()?.into(),
            "__leastSize" => size()?.into(),
            _ => return None,
        })
    }

    /// The static functions of `MVT` and `EVT`. Those of `EVT` take a context first.
    pub(super) fn type_function(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        if let Some(family) = name.strip_suffix("valuetypes") {
            let family = self.host.library.types(self.host.world).family(family)?;
            return Some(Value::list(family.into_iter().map(Value::Type)));
        }
        let count = |value: &Value| u32::try_from(value.integer()?).ok();
        let arguments = match arguments {
            [Value::Object(context), rest @ ..] if &*context.class == "LLVMContext" => rest,
            all => all,
        };
        Some(Value::Type(match (name, arguments) {
            ("getIntegerVT", [bits]) => Type::integer(count(bits)?),
            ("getFloatingPointVT", [bits]) => Type::named(&format!("f{}", count(bits)?)),
            ("getVectorVT", [Value::Type(element), Value::Object(lanes)]) => {
                match &lanes.fields[..] {
                    [least, scalable] => {
                        element.vector(count(&least.value)?, count(&scalable.value)? != 0)
                    }
                    _ => return None,
                }
            }
            ("getVectorVT", [Value::Type(element), lanes]) => element.vector(count(lanes)?, false),
            ("getVectorVT", [Value::Type(element), lanes, scalable]) => {
                element.vector(count(lanes)?, count(scalable)? != 0)
            }
            ("getScalableVectorVT", [Value::Type(element), lanes]) => {
                element.vector(count(lanes)?, true)
            }
            _ => return None,
        }))
    }
}
