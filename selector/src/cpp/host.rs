//! Connects the interpreter to LLVM's classes, the records and the DAG.

use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cpp::run::{
    Address, Call, Cause, Host, Mode, Operand, Run, Shape, Site, Stop, Symbol, SymbolKind, Value,
    compare,
};
use cpp::source::Item;
use cpp::syntax::{Binary, Expression, IntegerType, Name, Path};
use evaluate::World;

use super::hooks::{Effects, SelectCode};
use super::lowering::Actions;
use super::subtarget::Construction;
use super::{Interpreter, Library, llvm};
use crate::dag::{Dag, NodeId, Type};

/// The first cells of every memory.
pub(crate) const SUBTARGET: usize = 0;
/// The `SelectionDAGISel` in which `.td` code runs.
pub(crate) const SELECTOR: usize = 1;
pub(crate) const LOWERING: usize = 2;
pub(crate) const TARGET_MACHINE: usize = 3;

pub(crate) type Machine<'a> = cpp::run::Machine<'a, Surroundings<'a>>;

/// What one run sees of the compiler, and what it has done to it.
pub(crate) struct Surroundings<'a> {
    pub(crate) world: &'a World,
    pub(crate) library: &'a Library,
    pub(crate) interpreter: &'a Interpreter,
    pub(crate) dag: &'a mut Dag,
    /// What the constructor of the lowering has set so far.
    pub(crate) actions: Option<Actions>,
    /// The class of the target machine, if a triple chose it.
    pub(crate) target_machine: Option<Name>,
    /// What the constructors of the target machine and the subtarget have done so far.
    pub(crate) construction: Construction<'a>,
    /// Whether the triple is of a 64-bit machine, if that is known, and whether the code asked.
    pub(crate) is_64_bit: Option<bool>,
    pub(crate) asked_width: bool,
    /// The matcher, while the target's `Select` runs.
    pub(crate) select_code: Option<&'a mut SelectCode<'a>>,
    /// The model of the records, while a DAG is selected.
    pub(crate) target: Option<&'a machine::Target>,
    pub(crate) effects: Effects,
    /// Where the last path reached `llvm_unreachable` or a fatal error.
    pub(crate) ended: Option<Arc<Cause>>,
    /// The selector, once its `runOnMachineFunction` has called LLVM's.
    pub(crate) started_selector: Option<Value>,
    /// The run began as `Mode::Constructor`.
    pub(crate) is_constructing: bool,
}

/// A machine, with the methods that stand for LLVM's own code.
pub(crate) struct Llvm<'m, 'a>(pub(crate) &'m mut Machine<'a>);

impl<'a> Deref for Llvm<'_, 'a> {
    type Target = Machine<'a>;

    fn deref(&self) -> &Machine<'a> {
        self.0
    }
}

impl<'a> DerefMut for Llvm<'_, 'a> {
    fn deref_mut(&mut self) -> &mut Machine<'a> {
        self.0
    }
}

impl Interpreter {
    /// A machine for code that runs while a function is selected.
    pub(crate) fn selecting_machine<'a>(
        &'a self,
        world: &'a World,
        dag: &'a mut Dag,
        mode: Mode,
    ) -> Machine<'a> {
        let (subtarget, selector) =
            (self.subtarget(world).object.clone(), self.selector(world).clone());
        let mut machine = self.machine(world, dag, mode, subtarget);
        machine.memory[SELECTOR].value = selector;
        machine
    }

    pub(crate) fn machine<'a>(
        &'a self,
        world: &'a World,
        dag: &'a mut Dag,
        mode: Mode,
        subtarget: Value,
    ) -> Machine<'a> {
        let classes = self.library.classes();
        let built = self.subtarget.get();
        let objects = [
            subtarget,
            Value::opaque(classes.selector.clone(), false),
            Value::opaque(classes.lowering.clone(), false),
            built.map_or(Value::Null, |built| built.machine.clone()),
        ];
        let site =
            Site { file: None, scope: classes.selector.clone(), this: Some(Address::of(SELECTOR)) };
        let host = Surroundings {
            world,
            library: &self.library,
            interpreter: self,
            dag,
            actions: None,
            target_machine: built.and_then(|built| built.machine_class.clone()),
            construction: Construction::default(),
            is_64_bit: built.and_then(|built| built.is_64_bit),
            select_code: None,
            target: None,
            effects: Effects::default(),
            ended: None,
            started_selector: None,
            asked_width: false,
            is_constructing: mode == Mode::Constructor,
        };
        Machine::new(host, &self.library, mode, objects, site)
    }
}

impl Surroundings<'_> {
    /// `index + step`. Subregister indices are numbered in the order of their names.
    fn later_subregister_index(&self, index: &Symbol, step: i128) -> Option<Value> {
        self.world.def(&index.name).filter(|record| record.is_a("SubRegIndex"))?;
        let all = self.world.derived("SubRegIndex");
        let position = all.iter().position(|record| *record.name() == *index.name)?;
        let later = all.get(usize::try_from(position as i128 + step).ok()?)?;
        Some(Value::symbol(SymbolKind::Record, later.name()))
    }
}

/// The opcodes of a target come after all of LLVM's own.
fn opcode_order(opcode: &Value, bound: &Value) -> Option<Ordering> {
    let (Value::Symbol(opcode), Value::Symbol(bound)) = (opcode, bound) else { return None };
    let applies = &*bound.name == "ISD::BUILTIN_OP_END"
        && opcode.kind == SymbolKind::Opcode
        && opcode != bound;
    applies
        .then(|| if opcode.name.starts_with("ISD::") { Ordering::Less } else { Ordering::Greater })
}

impl<'a> Host<'a> for Surroundings<'a> {
    fn check_cancelled(&self) {
        self.world.check_cancelled();
    }

    fn assumed(&self, function: &str) -> Option<bool> {
        self.interpreter.assumed(function)
    }

    fn option(&self, name: &str) -> Option<i64> {
        self.interpreter.invocation.options.get(name)?.parse().ok()
    }

    fn shape(name: &str, argument: &dyn Fn(usize) -> Shape) -> Option<Shape> {
        Some(match name {
            "StringRef" | "StringLiteral" | "Twine" | "SmallString" => Shape::Text,
            "Triple" => Shape::Class(name.into()),
            "Optional" => Shape::Optional(Arc::new(argument(0))),
            "MVT" | "EVT" | "SimpleValueType" => Shape::ValueType,
            "SDValue" => Shape::Node,
            "SDLoc" | "DebugLoc" => Shape::Ignored,
            "SDUse" | "MCInstrDesc" | "function_ref" | "iterator_range" | "MachinePointerInfo" => {
                Shape::Any
            }
            "SDVTList" => Shape::List(Arc::new(Shape::ValueType)),
            "DenseMap" | "SmallDenseMap" | "MapVector" | "StringMap" => {
                Shape::List(Arc::new(Shape::Entry(Arc::new(argument(1)))))
            }
            "APInt" => Shape::ApInt,
            "APFloat" => Shape::ApFloat,
            "Register" | "MCRegister" | "MCPhysReg" => Shape::Integer(IntegerType::UNSIGNED),
            "TypeSize" => Shape::Integer(IntegerType::UINT64),
            "Align" => Shape::Alignment,
            "MaybeAlign" => Shape::Optional(Arc::new(Shape::Alignment)),
            "BitVector" | "SmallBitVector" => {
                Shape::List(Arc::new(Shape::Integer(IntegerType::BOOL)))
            }
            "ArrayRef" | "MutableArrayRef" | "SmallVector" | "SmallVectorImpl" | "SmallPtrSet"
            | "SmallPtrSetImpl" | "SmallSet" | "DenseSet" | "SmallDenseSet" | "SetVector"
            | "SmallSetVector" => Shape::List(Arc::new(argument(0))),
            name if name.ends_with("SDNode") && name != "HandleSDNode" => Shape::NodePointer,
            _ => return None,
        })
    }

    fn model_class(value: &Value) -> &'static str {
        llvm::model_class(value)
    }

    fn sole_object(&self, class: &str) -> Option<Address> {
        let classes = self.library.classes();
        let machine = self.target_machine.as_deref().unwrap_or("TargetMachine");
        let objects = [
            (&*classes.subtarget, SUBTARGET),
            (&classes.lowering, LOWERING),
            (machine, TARGET_MACHINE),
        ];
        let found = objects.into_iter().find(|(own, _)| self.library.derives_from(own, class));
        found.map(|(_, cell)| Address::of(cell))
    }

    fn getters(&self, object: &Address) -> Option<&'a cpp::Memo<Name, Value>> {
        let is_built = !self.is_constructing && self.interpreter.subtarget.get().is_some();
        (is_built && object.cell == SUBTARGET && object.path.is_empty())
            .then_some(&self.interpreter.getters)
    }

    fn owner_of(&self, method: &str) -> Option<Address> {
        self.library.getters(self.world).knows(method).then(|| Address::of(SUBTARGET))
    }

    fn is_instance(&self, node: NodeId, class: &str) -> Option<bool> {
        llvm::is_instance(&self.dag[node], class)
    }

    fn number(&self, value: &Value) -> Option<i128> {
        match value {
            Value::Type(ty) => self.library.types(self.world).number(*ty).map(i128::from),
            Value::Symbol(Symbol { kind: SymbolKind::Opcode, name }) => {
                self.library.opcodes().number(name).map(i128::from)
            }
            Value::Symbol(Symbol { kind: SymbolKind::Record, name }) => self.class_number(name),
            _ => None,
        }
    }

    fn numbered_type(&self, number: i128) -> Option<Type> {
        self.library.types(self.world).numbered(number)
    }

    fn symbol_operator(&self, operator: Binary, left: &Value, right: &Value) -> Option<Value> {
        if let (Value::Symbol(index), Binary::Add, Value::Integer(step, _)) =
            (left, operator, right)
        {
            return self.later_subregister_index(index, *step);
        }
        let order = opcode_order(left, right).or(opcode_order(right, left).map(Ordering::reverse));
        compare(operator, order?).map(Value::from)
    }

    fn special_form(
        machine: &mut Machine<'a>,
        path: &Path,
        arguments: &[Expression],
    ) -> Run<Option<Operand>> {
        Llvm(machine).llvm_special_form(path, arguments)
    }

    fn function(machine: &mut Machine<'a>, scope: &str, call: Call<'_>) -> Run<Option<Value>> {
        Llvm(machine).llvm_function(scope, call)
    }

    fn method(
        machine: &mut Machine<'a>,
        receiver: &Operand,
        call: Call<'_>,
    ) -> Run<Option<Operand>> {
        Llvm(machine).llvm_method(receiver, call)
    }

    fn generated_method(
        machine: &mut Machine<'a>,
        this: &Address,
        call: Call<'_>,
    ) -> Option<Value> {
        (*this == Address::of(SUBTARGET)).then(|| Llvm(machine).generated_getter(call))?
    }

    fn generated_function(machine: &mut Machine<'a>, call: Call<'_>) -> Run<Option<Value>> {
        Llvm(machine).generated_function(call)
    }

    fn allow_skipping(&self, function: &str, cause: &Arc<Cause>) -> Run<()> {
        // Only while a DAG is selected does it have any nodes.
        let is_selecting = self.dag.root() != Dag::ENTRY;
        match is_selecting && self.library.may_rewrite(function) {
            true => Err(Stop::Abandoned(cause.clone())),
            false => Ok(()),
        }
    }

    fn undecided_getter(machine: &mut Machine<'a>, this: &Address, name: &str) -> Option<Value> {
        (*this == Address::of(SUBTARGET)).then(|| Llvm(machine).getter_by_rule(name))?
    }

    fn likely_getter(machine: &mut Machine<'a>, this: &Address, name: &str) -> Option<bool> {
        (this.cell == SUBTARGET).then(|| Llvm(machine).getter_by_resemblance(name))?
    }

    fn constant(machine: &mut Machine<'a>, path: &Path) -> Option<Value> {
        Llvm(machine).llvm_constant(path)
    }

    fn generated_constant(machine: &mut Machine<'a>, path: &Path) -> Option<Value> {
        Llvm(machine).generated_constant(path)
    }

    fn declared_value(machine: &mut Machine<'a>, item: Item<'_>) -> Option<Value> {
        match machine.host.library.opcode_of(item) {
            Some(opcode) => Some(Value::symbol(SymbolKind::Opcode, opcode)),
            // These two are read at nearly every node.
            None if (&**item.scope(), item.name()) == ("SelectionDAGISel", "CurDAG") => {
                Some(llvm::dag_object())
            }
            None if (&**item.scope(), item.name()) == ("SelectionDAGISel", "OptLevel") => {
                const FUNCTION: &str = "__optimization";
                let kept = machine.host.getters(&Address::of(SUBTARGET));
                kept.and_then(|kept| kept.get(FUNCTION)).or_else(|| {
                    let level = machine.call(&Path::plain(FUNCTION), &[]).ok()?;
                    let level = machine.load(&level);
                    let kept = kept.filter(|_| level.integer().is_some());
                    Some(kept.map_or(level.clone(), |kept| kept.insert(FUNCTION.into(), level)))
                })
            }
            None => Llvm(machine).lowering_field(item),
        }
    }

    fn note_skipped(&mut self, text: &str, cause: &Arc<Cause>) {
        if let Some(actions) = &mut self.actions {
            actions.note_skipped(text, cause.clone());
        }
    }

    fn note_unconstructed(machine: &mut Machine<'a>, class: &str, arguments: &[Operand]) {
        Llvm(machine).note_unconstructed(class, arguments);
    }

    fn note_forgotten(&mut self, object: &Address, cause: &Arc<Cause>) {
        if let Some(actions) = self.actions.as_mut().filter(|_| object.cell == LOWERING) {
            actions.note_incomplete(cause.clone());
        }
    }
}
