//! The operators that classes define.

use super::*;
use crate::program::Wanted;
use crate::syntax::{Binary, Path};

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// The class of an object that was constructed, and so does not stand for a pointer to itself.
    fn constructed_class(&self, operand: &Operand) -> Option<Name> {
        let value = match operand {
            Operand::Value(value) => value,
            Operand::Place(address) => self.peek(address)?.0,
            _ => return None,
        };
        match value {
            Value::Object(object) if !object.fields.is_empty() => Some(object.class.clone()),
            _ => None,
        }
    }

    /// Calls an operator that is a method, if the object has it.
    pub(super) fn member_operator(
        &mut self,
        object: &Operand,
        name: &str,
        arguments: &[Operand],
    ) -> Run<Option<Operand>> {
        match self.constructed_class(object) {
            Some(class) if !self.program.methods(&class, name).is_empty() => {
                self.method(object.clone(), name, &[], arguments).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Calls an operator with two operands, if a class defines it.
    pub(super) fn overloaded(
        &mut self,
        name: &str,
        operands: &[Operand; 2],
    ) -> Run<Option<Operand>> {
        let Some(class) = operands.iter().find_map(|operand| self.constructed_class(operand))
        else {
            return Ok(None);
        };
        if let Some(result) = self.member_operator(&operands[0], name, &operands[1..])? {
            return Ok(Some(result));
        }
        let Some(declared) = self.program.class(&class) else { return Ok(None) };
        let mut items =
            self.program.resolve(&Path::plain(name), &Site::of(declared), Wanted::Function);
        // Any other would be a template, or take the object by a conversion.
        items.retain(|item| {
            let parameters = overloads::function_of(*item).map_or(&[][..], |it| &it.parameters);
            parameters.len() == 2
                && parameters.iter().any(|it| *it.ty.path.name == *declared.name())
        });
        if items.is_empty() {
            return Ok(None);
        }
        self.call_overloaded(&items, None, Call { name, templates: &[], arguments: operands })
            .map(Some)
    }

    /// `left operator right`
    pub(super) fn operate(&mut self, operator: Binary, operands: [Value; 2]) -> Run<Value> {
        if operands.iter().any(|operand| matches!(operand, Value::Object(_)))
            && let Some(result) =
                self.overloaded(operator.functions()[0], &operands.clone().map(Operand::Value))?
        {
            return Ok(self.load(&result));
        }
        Ok(self.binary(operator, &operands[0], &operands[1]))
    }
}
