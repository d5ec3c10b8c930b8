//! Chooses among the functions of one name.

use smallvec::SmallVec;

use super::conversions::Fit;
use super::*;
use crate::Items;
use crate::source::Item;
use crate::syntax::{Expression, Function, Initializer, Parsed, Variable};

pub(super) fn function_of(item: Item<'_>) -> Option<&Function> {
    match item.parsed() {
        Parsed::Function(function) => Some(function),
        _ => None,
    }
}

fn has_same_parameters(a: &Function, b: &Function) -> bool {
    let is_same = |(a, b): (&Variable, &Variable)| {
        a.ty.integer == b.ty.integer && (a.ty.integer.is_some() || a.ty.path.name == b.ty.path.name)
    };
    a.parameters.len() == b.parameters.len() && a.parameters.iter().zip(&b.parameters).all(is_same)
}

/// One overload. Default arguments and `virtual` are on its declaration.
#[derive(Clone, Copy)]
pub(super) struct Overload<'a> {
    pub(super) item: Item<'a>,
    pub(super) function: &'a Function,
    declared: &'a Function,
}

/// A function with its declaration, either of which may give a default.
#[derive(Clone, Copy)]
pub(super) struct Signature<'f>(pub(super) [&'f Function; 2]);

impl<'a> Overload<'a> {
    pub(super) fn signature(self) -> Signature<'a> {
        Signature([self.function, self.declared])
    }
}

impl<'f> Signature<'f> {
    pub(super) fn default(self, index: usize) -> Option<&'f Expression> {
        self.0.iter().find_map(|function| match &function.parameters.get(index)?.initializer {
            Initializer::Value(default) => Some(default),
            _ => None,
        })
    }

    pub(super) fn template_default(self, index: usize) -> Option<&'f Expression> {
        self.0.iter().find_map(|function| function.template_parameters.get(index)?.default.as_ref())
    }

    fn takes(self, call: Call<'_>) -> bool {
        let Function { parameters, template_parameters, .. } = self.0[0];
        let is_deducible =
            |index: usize| template_parameters[index].ty.is_none() && !parameters.is_empty();
        call.arguments.len() <= parameters.len()
            && call.templates.len() <= template_parameters.len()
            && (call.arguments.len()..parameters.len()).all(|index| self.default(index).is_some())
            && (call.templates.len()..template_parameters.len())
                .all(|index| is_deducible(index) || self.template_default(index).is_some())
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    fn argument_fit(&self, argument: &Operand, parameter: &Variable, site: &Site) -> Fit {
        let (value, shape) = (self.load(argument), self.shape_at(&parameter.ty, site, 0));
        let declared = match argument {
            Operand::Place(address) => self.peek(address).map(|(_, declared)| declared),
            _ => None,
        };
        match (&value, &shape) {
            // Only a variable tells an empty `SDValue` from a null pointer, which is far more common.
            (Value::Null, Shape::Node) if declared == Some(&Shape::Node) => Fit::Exact,
            (Value::Null, Shape::NodePointer | Shape::Pointer(_))
                if declared != Some(&Shape::Node) =>
            {
                Fit::Exact
            }
            (Value::NodePointer(node), Shape::NodePointer)
                if self.host.is_instance(*node, &parameter.ty.path.name) == Some(false) =>
            {
                Fit::No
            }
            _ => self.fit(&value, &shape),
        }
    }

    /// The overloads that suit the arguments best. None if one of them cannot be read.
    pub(super) fn best_overloads(
        &self,
        items: &Items<'a>,
        call: Call<'_>,
    ) -> Option<SmallVec<[Overload<'a>; 2]>> {
        let mut overloads: SmallVec<[Overload<'a>; 2]> = SmallVec::new();
        for with_body in [true, false] {
            for &item in items.iter().filter(|item| item.has_body() == with_body) {
                let function = function_of(item)?;
                let defined =
                    overloads.iter_mut().find(|o| has_same_parameters(o.function, function));
                match defined {
                    Some(overload) if !with_body => overload.declared = function,
                    Some(overload) if overload.function.is_const != function.is_const => {}
                    _ => overloads.push(Overload { item, function, declared: function }),
                }
            }
        }
        overloads.retain(|overload| overload.signature().takes(call));
        if overloads.len() > 1 {
            let score =
                |overload: &Overload<'a>| {
                    let site = Site::of(overload.item);
                    let fits =
                        overload.function.parameters.iter().zip(call.arguments).map(
                            |(parameter, argument)| self.argument_fit(argument, parameter, &site),
                        );
                    fits.map(|fit| (fit != Fit::No).then_some(fit as u32)).sum::<Option<u32>>()
                };
            let best = overloads.iter().map(score).max().flatten();
            overloads.retain(|overload| score(overload) == best);
        }
        Some(overloads)
    }
}
