//! The patterns of a rule or fragment, and the names that join them.

use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fragment::Fragment;
use super::{Mistake, codes, fail, mistake};
use crate::Finding;
use evaluate::{Record, closest_name};
use names::locate::Site;

pub(super) struct Pattern<'w> {
    pub(super) site: Site,
    /// From `(...):$name`.
    pub(super) name: Option<&'w str>,
    pub(super) kind: Kind<'w>,
    /// The outputs come first.
    pub(super) operands: Vec<Operand<'w>>,
    pub(super) output_count: usize,
    /// The patterns whose flags `MIFlags` copies.
    pub(super) flag_sources: Vec<(&'w str, Site)>,
}

pub(super) enum Kind<'w> {
    /// An instruction or an intrinsic.
    Instruction {
        record: Record<'w>,
        is_variadic: bool,
    },
    Fragment(Rc<Fragment<'w>>),
    /// `GIReplaceReg`.
    Replace,
    /// `GIEraseRoot`.
    Erase,
    /// `wip_match_opcode`.
    AnyOpcode,
    Code(&'w str),
}

pub(super) struct Operand<'w> {
    pub(super) site: Site,
    pub(super) name: Option<&'w str>,
    pub(super) is_immediate: bool,
    pub(super) written_type: Option<Type<'w>>,
    /// Operands of a generic instruction that have one `typeN` have one type.
    pub(super) type_variable: Option<&'w str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type<'w> {
    Value(Record<'w>),
    /// `GITypeOf`.
    Of(&'w str),
    /// `GIVariadic`, with its bounds.
    Variadic(i64, i64),
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(record) => write!(formatter, "`{}`", record.name()),
            Self::Of(name) => write!(formatter, "the type of `${name}`"),
            Self::Variadic(least, most) => write!(formatter, "`GIVariadic<{least}, {most}>`"),
        }
    }
}

impl<'w> Pattern<'w> {
    pub(super) fn is_code(&self) -> bool {
        matches!(self.kind, Kind::Code(_))
    }

    pub(super) fn is_instruction(&self) -> bool {
        matches!(self.kind, Kind::Instruction { .. })
    }

    pub(super) fn outputs(&self) -> &[Operand<'w>] {
        &self.operands[..self.output_count]
    }

    pub(super) fn inputs(&self) -> &[Operand<'w>] {
        &self.operands[self.output_count..]
    }

    pub(super) fn unreachable<T>(&self) -> Result<T, Mistake> {
        let message = "nothing leads from the root to this pattern; a pattern that the root leads \
                       to must use one of its outputs";
        mistake(&codes::UNREACHABLE, &self.site, message)
    }
}

/// The patterns of a `match`, an `apply`, or an alternative of a fragment.
pub(super) struct Patterns<'w> {
    pub(super) all: Vec<Pattern<'w>>,
    /// Each operand name, with the pattern that has it as an output, if one does.
    names: IndexMap<&'w str, Option<usize>, FxBuildHasher>,
}

impl<'w> Patterns<'w> {
    pub(super) fn new(all: Vec<Pattern<'w>>) -> Result<Self, Mistake> {
        let mut names = IndexMap::<_, Option<usize>, _>::default();
        for (index, pattern) in all.iter().enumerate() {
            for (position, operand) in pattern.operands.iter().enumerate() {
                let Some(name) = operand.name else { continue };
                let definition = names.entry(name).or_default();
                if position < pattern.output_count
                    && let Some(first) = definition.replace(index)
                {
                    let message = format!("`${name}` is already an output");
                    let finding = Finding::new(&codes::BAD_NAME, operand.site.clone(), message);
                    return fail(finding.with_note(all[first].site.clone(), "of this pattern"));
                }
            }
        }
        Ok(Self { all, names })
    }

    pub(super) fn has_operand(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(super) fn operand_names(&self) -> impl Iterator<Item = &'w str> {
        self.names.keys().copied()
    }

    /// The pattern that has this operand as an output.
    pub(super) fn definition(&self, name: &str) -> Option<usize> {
        *self.names.get(name)?
    }

    pub(super) fn named(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|pattern| pattern.name == Some(name))
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = &Operand<'w>> {
        self.all.iter().flat_map(|pattern| &pattern.operands)
    }
}

/// A type that is written at one use of a name holds for all.
pub(super) struct Types<'w>(FxHashMap<&'w str, (Type<'w>, Site)>);

impl<'w> Types<'w> {
    pub(super) fn new<'a>(operands: impl Iterator<Item = &'a Operand<'w>>) -> Result<Self, Mistake>
    where
        'w: 'a,
    {
        let mut types = FxHashMap::default();
        for operand in operands {
            let (Some(name), Some(own)) = (operand.name, operand.written_type) else { continue };
            let (first, site) = types.entry(name).or_insert_with(|| (own, operand.site.clone()));
            if *first != own {
                let message = format!("`${name}` cannot have both {own} and {first}");
                let finding = Finding::new(&codes::BAD_TYPE, operand.site.clone(), message);
                return fail(finding.with_note(site.clone(), "the other type is given here"));
            }
        }
        Ok(Self(types))
    }

    /// With the place that gives it.
    pub(super) fn of<'a>(&'a self, operand: &'a Operand<'w>) -> Option<(Type<'w>, &'a Site)> {
        match operand.name {
            Some(name) => self.of_name(name),
            None => Some((operand.written_type?, &operand.site)),
        }
    }

    pub(super) fn of_name(&self, name: &str) -> Option<(Type<'w>, &Site)> {
        self.0.get(name).map(|(found, site)| (*found, site))
    }
}

/// Fails at a `$name` that is none of `known`.
pub(super) fn unknown_name<'a, T>(
    site: Site,
    name: &str,
    message: String,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<T, Mistake> {
    let meant = closest_name(name, known).map(|meant| format!("${meant}"));
    fail(Finding::new(&codes::BAD_NAME, site, message).with_suggestion(&format!("${name}"), meant))
}
