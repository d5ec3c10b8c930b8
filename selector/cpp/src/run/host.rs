//! What running code asks of the program around it.

use std::sync::Arc;

use super::{Address, Call, Cause, Machine, Operand, Run, Shape, Value};
use crate::source::Item;
use crate::syntax::{Binary, Expression, Name, Path};
use crate::{Memo, NodeId, ValueType};

/// LLVM's classes, and what `llvm-tblgen` would generate.
///
/// The host lives inside the [`Machine`], so its functions take the machine and may run more code.
/// Its own state, such as the DAG, is not copied at an unknown branch. So before a change that
/// other code could see, it must ask [`Machine::doubt`], and give up if the change hangs on one.
/// It may then undo its changes and run the code again, along one path.
///
/// Each function gives `None` where it has nothing to say.
pub trait Host<'a>: Sized {
    /// Called now and then in a long run. It may unwind.
    fn check_cancelled(&self);

    /// The user's word on the result of a function.
    fn assumed(&self, function: &str) -> Option<bool>;

    /// The value that the command line gives the `cl::opt` of this name.
    fn option(&self, name: &str) -> Option<i64>;

    /// What a type of this name is, if the interpreter holds its values natively.
    fn shape(name: &str, argument: &dyn Fn(usize) -> Shape) -> Option<Shape>;

    /// The class of the model that has the methods of a value which is not an object.
    fn model_class(value: &Value) -> &'static str;

    /// The only object of a class, such as the subtarget.
    fn sole_object(&self, class: &str) -> Option<Address>;

    /// Where to keep what the getters of an object give, if it no longer changes.
    fn getters(&self, object: &Address) -> Option<&'a Memo<Name, Value>>;

    /// The object that an undeclared variable of `.td` code must be, if it has this method.
    fn owner_of(&self, method: &str) -> Option<Address>;

    /// Whether a node is of a subclass of `SDNode`.
    fn is_instance(&self, node: NodeId, class: &str) -> Option<bool>;

    /// The number behind a value type or a symbol.
    fn number(&self, value: &Value) -> Option<i128>;

    /// The value type with this number.
    fn numbered_type(&self, number: i128) -> Option<ValueType>;

    /// An operator on a symbol, where that needs no number.
    fn symbol_operator(&self, operator: Binary, left: &Value, right: &Value) -> Option<Value>;

    /// A call whose arguments are not evaluated as usual.
    fn special_form(
        machine: &mut Machine<'a, Self>,
        path: &Path,
        arguments: &[Expression],
    ) -> Run<Option<Operand>>;

    /// A free or static function. It hides those in the files.
    fn function(machine: &mut Machine<'a, Self>, scope: &str, call: Call<'_>)
    -> Run<Option<Value>>;

    /// A method of a node, a value type or an object. It hides those in the files.
    fn method(
        machine: &mut Machine<'a, Self>,
        receiver: &Operand,
        call: Call<'_>,
    ) -> Run<Option<Operand>>;

    /// A method that no file declares.
    fn generated_method(
        machine: &mut Machine<'a, Self>,
        this: &Address,
        call: Call<'_>,
    ) -> Option<Value>;

    /// A function that no file defines.
    fn generated_function(machine: &mut Machine<'a, Self>, call: Call<'_>) -> Run<Option<Value>>;

    /// A call of this name was not run, or not to its end. Stops the run if it could have changed
    /// the host's own state.
    fn allow_skipping(&self, function: &str, cause: &Arc<Cause>) -> Run<()>;

    /// What stands in for the unknown result of a getter that `.td` code calls.
    fn undecided_getter(
        machine: &mut Machine<'a, Self>,
        this: &Address,
        name: &str,
    ) -> Option<Value>;

    /// What a getter with an unknown result probably gives.
    fn likely_getter(machine: &mut Machine<'a, Self>, this: &Address, name: &str) -> Option<bool>;

    /// A constant that hides those in the files.
    fn constant(machine: &mut Machine<'a, Self>, path: &Path) -> Option<Value>;

    /// A constant that no file declares.
    fn generated_constant(machine: &mut Machine<'a, Self>, path: &Path) -> Option<Value>;

    /// The value of a declaration, where its text does not tell it.
    fn declared_value(machine: &mut Machine<'a, Self>, item: Item<'_>) -> Option<Value>;

    /// A constructor passed over this text.
    fn note_skipped(&mut self, text: &str, cause: &Arc<Cause>);

    /// A constructor passed over a member of this class.
    fn note_unconstructed(machine: &mut Machine<'a, Self>, class: &str, arguments: &[Operand]);

    /// Code that was not run may have changed this object.
    fn note_forgotten(&mut self, object: &Address, cause: &Arc<Cause>);
}
