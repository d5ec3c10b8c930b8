//! What a node has besides its operands, written in brackets: `(load[align=1, volatile] i32:$p)`.

use std::str::FromStr;
use std::sync::Arc;

use evaluate::closest_name;

use super::term::Attribute;
use super::{Problem, Word};
use crate::dag::{Extension, Flags, Indexing, Memory, Ordering, Type};

const OF_ANY_NODE: [&str; 5] = ["uses", "types", "mask", "divergent", "uniform"];
const OF_MEMORY: [&str; 10] = [
    "mem",
    "align",
    "addrspace",
    "volatile",
    "nontemporal",
    "invariant",
    "anyext",
    "sext",
    "zext",
    "trunc",
];

/// More users than this tell no pattern anything new.
const USE_LIMIT: usize = 100;

/// What may stand in a node's square brackets.
pub fn attribute_names() -> impl Iterator<Item = &'static str> {
    let orderings = Ordering::NAMES.map(|(name, _)| name);
    let indexings = Indexing::NAMES.map(|(name, _)| name);
    OF_ANY_NODE.into_iter().chain(Flags::NAMES).chain(OF_MEMORY).chain(orderings).chain(indexings)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Attributes {
    pub flags: Flags,
    pub divergence: Option<bool>,
    /// How many users the first result has in all.
    pub uses: Option<usize>,
    /// The types of the results.
    pub types: Vec<Word>,
    pub mask: Option<Arc<[i32]>>,
    pub access: Access,
}

/// What is stated about a memory operand. The rest follows from the node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Access {
    pub ty: Option<Type>,
    pub element: Option<Type>,
    pub extension: Option<Extension>,
    pub is_truncating: bool,
    pub indexing: Option<Indexing>,
    pub alignment: Option<u64>,
    pub least_alignment: u64,
    pub address_space: u32,
    pub ordering: Option<Ordering>,
    pub is_volatile: bool,
    pub is_non_temporal: bool,
    pub is_invariant: bool,
}

impl Access {
    /// The memory operand of a node that loads or stores a `value`, unless its type is missing.
    pub(super) fn complete(self, value: Type, is_atomic: bool) -> Option<Memory> {
        let extension = self.extension.unwrap_or(Extension::None);
        let of_elements = self.element.map(|element| match value.lanes() {
            Some(lanes) => element.vector(lanes, value.is_scalable()),
            None => element,
        });
        let keeps_width = extension == Extension::None && !self.is_truncating;
        let plain = Memory::plain(self.ty.or(of_elements).or(keeps_width.then_some(value))?);
        Some(Memory {
            extension,
            is_truncating: self.is_truncating,
            indexing: self.indexing.unwrap_or(Indexing::Unindexed),
            alignment: self.alignment.unwrap_or(plain.alignment.max(self.least_alignment)),
            address_space: self.address_space,
            ordering: self.ordering.unwrap_or(if is_atomic {
                Ordering::Monotonic
            } else {
                Ordering::NotAtomic
            }),
            is_volatile: self.is_volatile,
            is_non_temporal: self.is_non_temporal,
            is_invariant: self.is_invariant,
            ..plain
        })
    }
}

fn number<T: FromStr>(
    attribute: &Attribute,
    what: &str,
    allows: impl Fn(&T) -> bool,
) -> Result<T, Problem> {
    let Attribute { name, values } = attribute;
    let parsed = match &values[..] {
        [value] => value.text.parse().ok().filter(allows),
        _ => None,
    };
    let range = values.last().unwrap_or(name).range.clone();
    parsed.ok_or_else(|| Problem::new(range, format!("`{}=` takes {what}", name.text)))
}

impl Attributes {
    pub(super) fn read(&mut self, attribute: &Attribute, has_memory: bool) -> Result<(), Problem> {
        let Attribute { name, values } = attribute;
        let fail =
            |message: &str| Problem::new(name.range.clone(), format!("`{}` {message}", name.text));
        let word = name.text.as_str();
        if !attribute_names().any(|known| known == word) {
            return Err(fail("is not an attribute").suggest(closest_name(word, attribute_names())));
        }
        if !has_memory && !OF_ANY_NODE.contains(&word) && !Flags::NAMES.contains(&word) {
            return Err(fail("needs a node with a memory operand"));
        }
        let access = &mut self.access;
        match word {
            "uses" => {
                let what = format!("a number up to {USE_LIMIT}");
                self.uses = Some(number(attribute, &what, |&count| count <= USE_LIMIT)?);
            }
            "align" => {
                let is_power = |bytes: &u64| bytes.is_power_of_two();
                access.alignment = Some(number(attribute, "a power of two", is_power)?);
            }
            "addrspace" => access.address_space = number(attribute, "a number", |_| true)?,
            "types" | "mask" if values.is_empty() => return Err(fail("takes values after `=`")),
            "types" => self.types = values.clone(),
            "mask" => {
                let lane = |lane: &Word| match lane.text.as_str() {
                    "u" => Ok(-1),
                    text => text.parse().map_err(|_| {
                        Problem::new(lane.range.clone(), "expected the number of a lane, or `u`")
                    }),
                };
                self.mask = Some(values.iter().map(lane).collect::<Result<_, _>>()?);
            }
            "mem" => {
                let ty = values.first().map(|name| Type::named(&name.text));
                let ty = ty.filter(|ty| ty.bits().is_some() && values.len() == 1);
                access.ty = Some(ty.ok_or_else(|| fail("takes a value type, as in `mem=i8`"))?);
            }
            _ if !values.is_empty() => return Err(fail("takes no value")),
            "divergent" | "uniform" => self.divergence = Some(word == "divergent"),
            "volatile" => access.is_volatile = true,
            "nontemporal" => access.is_non_temporal = true,
            "invariant" => access.is_invariant = true,
            "anyext" => access.extension = Some(Extension::Any),
            "sext" => access.extension = Some(Extension::Sign),
            "zext" => access.extension = Some(Extension::Zero),
            "trunc" => access.is_truncating = true,
            _ => {
                self.flags.set(word);
                access.ordering = Ordering::named(word).or(access.ordering);
                access.indexing = Indexing::named(word).or(access.indexing);
            }
        }
        Ok(())
    }

    /// Each with one more fact stated, to find the node that a fragment's C++ asks for.
    pub(super) fn variations(&self) -> Vec<Attributes> {
        let names =
            attribute_names().filter(|name| !["anyext", "sext", "zext", "trunc"].contains(name));
        let with = |name: &str| {
            let mut varied = self.clone();
            varied.read(&Attribute { name: Word::at(name, 0), values: Vec::new() }, true).ok()?;
            Some(varied)
        };
        names.filter_map(with).collect()
    }
}
