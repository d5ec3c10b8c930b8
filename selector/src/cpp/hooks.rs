//! Runs the functions through which LLVM lets a target select by hand.

use std::cell::Cell;
use std::sync::Arc;

use cpp::last_name;
use cpp::run::{Address, Cause, Mode, Operand, Run, Shape, Stop, Value};
use cpp::source::Item;
use evaluate::{Record, World};
use machine::Target;
use rustc_hash::FxHashSet;

use super::host::{Llvm, SELECTOR};
use super::{Answer, Code, CppPlace, Hook, Interpreter, Library, Undecided};
use crate::dag::{Dag, NodeId};

const STEPS_FOR_A_DAG: usize = 4_000_000;
const STEPS_FOR_A_NODE: usize = 10_000;

/// What a hook does at a branch on something unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Following {
    /// It runs all arms, and fails if a change of the DAG hangs on the branch.
    Exactly,
    /// Each unknown condition goes its likelier way.
    Likeliest,
}

/// What the runs of the hooks on one DAG share.
pub struct Hooks<'a> {
    interpreter: &'a Interpreter,
    world: &'a World,
    target: &'a Target,
    /// So that a hook which never returns costs little more for a large DAG than for a small one.
    steps_left: Cell<u32>,
}

/// What C++ did to the DAG, with the line that did it.
#[derive(Debug, Default)]
pub struct Effects {
    /// The machine nodes.
    pub made: Vec<(NodeId, CppPlace)>,
    /// Each node that the code replaced, and the line that did it.
    pub replaced: Vec<(NodeId, CppPlace)>,
}

/// The generated matcher, as `Select` calls it.
pub type SelectCode<'a> = dyn FnMut(&mut Dag, NodeId) + 'a;

/// Whether a function of LLVM's changes the nodes that a DAG has.
fn is_rewriter(name: &str) -> bool {
    [
        "ReplaceAllUses",
        "ReplaceUses",
        "ReplaceNode",
        "UpdateNodeOperands",
        "MorphNodeTo",
        "SelectNodeTo",
        "SelectCode",
        "mutateStrict",
    ]
    .iter()
    .any(|start| name.starts_with(start))
        || name == "setRoot"
}

impl Library {
    /// Whether text names a function that `is_wanted`, or one of the target's that leads to one.
    fn leads_to(&self, text: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![text], FxHashSet::default());
        while let Some(text) = pending.pop() {
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            let heads = text.split_inclusive(['(', '<']);
            for name in heads
                .filter_map(|head| head.trim_end_matches(['(', '<']).rsplit(|c| !is_word(c)).next())
            {
                if is_wanted(name) {
                    return true;
                }
                if let Some(index) = self.index().filter(|_| seen.insert(name)) {
                    let functions =
                        index.named(name).filter(|item| item.has_body() && self.is_own(*item));
                    pending.extend(functions.map(Item::text));
                }
            }
        }
        false
    }

    /// Whether a call of this name could change the DAG.
    pub(crate) fn may_rewrite(&self, function: &str) -> bool {
        let known = self.rewriters.get(function);
        known.unwrap_or_else(|| {
            self.rewriters.insert(function.into(), self.leads_to(function, is_rewriter))
        })
    }
}

impl<'a> Hooks<'a> {
    /// For one subtarget's C++.
    pub fn new(
        interpreter: &'a Interpreter,
        world: &'a World,
        target: &'a Target,
        dag: &Dag,
    ) -> Self {
        let steps =
            u32::try_from(STEPS_FOR_A_DAG + STEPS_FOR_A_NODE * dag.len()).unwrap_or(u32::MAX);
        Hooks { interpreter, world, target, steps_left: Cell::new(steps) }
    }

    /// The target's `PreprocessISelDAG`. After an error, the DAG may be half changed.
    pub fn preprocess(&self, dag: &mut Dag, following: Following) -> Result<Effects, Undecided> {
        if !self.interpreter.has_hook(Hook::Preprocess) {
            return Ok(Effects::default());
        }
        self.run_hook(dag, Hook::Preprocess, &[], following, None)
    }

    /// The target's `Select`, or `select_code` at once if its C++ is not there.
    pub fn select(
        &self,
        dag: &mut Dag,
        node: NodeId,
        following: Following,
        select_code: &mut SelectCode<'_>,
    ) -> Result<Effects, Undecided> {
        if !self.interpreter.has_hook(Hook::Select) {
            select_code(dag, node);
            return Ok(Effects::default());
        }
        self.run_hook(
            dag,
            Hook::Select,
            &[Value::NodePointer(node).into()],
            following,
            Some(select_code),
        )
    }

    fn run_hook(
        &self,
        dag: &mut Dag,
        hook: Hook,
        arguments: &[Operand],
        following: Following,
        select_code: Option<&mut SelectCode<'_>>,
    ) -> Result<Effects, Undecided> {
        let is_exact =
            following == Following::Exactly && self.interpreter.assumed(hook.function()).is_none();
        let mut machine = self.interpreter.selecting_machine(
            self.world,
            dag,
            if is_exact { Mode::Exact } else { Mode::Likely },
        );
        machine.host.target = Some(self.target);
        let granted = machine.steps_left.min(self.steps_left.get());
        machine.steps_left = granted;
        machine.host.select_code = select_code.map(|it| it as &mut SelectCode<'_>);
        let outcome =
            machine.method(Operand::Place(Address::of(SELECTOR)), hook.function(), &[], arguments);
        self.steps_left.set(self.steps_left.get().saturating_sub(granted - machine.steps_left));
        let cause = match outcome {
            Ok(_) => return Ok(machine.host.effects),
            Err(Stop::Stuck(cause) | Stop::Abandoned(cause)) => cause,
            Err(Stop::Ended) => {
                machine.host.ended.take().unwrap_or_else(|| machine.cause("it does not return"))
            }
        };
        let place = cause.place.clone().or_else(|| self.interpreter.library.hook(hook).pop());
        Err(Undecided { name: hook.to_string(), reason: cause.reason.clone(), place, likely: None })
    }
}

impl Interpreter {
    /// Whether the target defines a hook, and no assumption turns it off.
    fn has_hook(&self, hook: Hook) -> bool {
        let functions = self.library.methods(&self.library.classes().selector, hook.function());
        functions.iter().any(|&item| item.has_body() && self.library.is_own(item))
            && self.assumed(hook.function()) != Some(false)
    }

    /// Whether LLVM makes a strict floating-point node an ordinary one before it selects it.
    pub fn relaxes(&self, world: &World, dag: &mut Dag, node: NodeId) -> Answer {
        const NAME: &str = "relaxesStrictFloats";
        match self.assumed(NAME) {
            Some(holds) => Answer::known(holds, None),
            None if self.library.index().is_none() => Answer::No(None),
            None => {
                let code = Code::test(
                    world,
                    "return __relaxes(N);",
                    vec![("N", Value::NodePointer(node))],
                );
                self.test(&code, dag, |_| NAME.to_owned()).0
            }
        }
    }

    /// Whether an `SDNodeXForm` could give anything but an immediate.
    pub fn may_make_instructions(&self, transform: Record<'_>) -> bool {
        let code = transform.string("XFormFunction").unwrap_or_default();
        self.library
            .leads_to(code, |name| matches!(name, "getMachineNode" | "getConstant" | "getBitcast"))
    }

    /// The selector as its `runOnMachineFunction` leaves it for LLVM's own. Where the target has
    /// several, as for its instruction sets, it is the only one that gets that far.
    pub(super) fn selector(&self, world: &World) -> &Value {
        self.selector.get_or_init(|| {
            let declared = &self.library.classes().selector;
            let mut classes = self.library.family(declared);
            classes
                .truncate(classes.iter().position(|class| class == declared).unwrap_or(0).max(1));
            let ready = classes.iter().filter_map(|class| {
                let mut dag = Dag::default();
                let subtarget = self.subtarget(world).object.clone();
                let mut machine = self.machine(world, &mut dag, Mode::Constructor, subtarget);
                machine.host.is_constructing = false;
                drop(Llvm(&mut machine).start_selector(class));
                machine.host.started_selector
            });
            match (&ready.collect::<Vec<_>>()[..], &classes[..]) {
                ([only], _) => only.clone(),
                (_, [only]) => Value::opaque(only.clone(), true),
                _ => Value::opaque(declared.clone(), false),
            }
        })
    }
}

impl Llvm<'_, '_> {
    fn start_selector(&mut self, class: &Arc<str>) -> Run<()> {
        let this = Address::of(SELECTOR);
        self.memory[SELECTOR].value = self.blank_object(class)?;
        self.run_outer_constructor(&this, class, |_, _| None)?;
        let function = Value::opaque("MachineFunction", true).into();
        self.method(Operand::Place(this), "runOnMachineFunction", &[], &[function]).map(drop)
    }

    /// The methods of `SelectionDAGISel` that are written in Rust.
    pub(crate) fn selector_method(
        &mut self,
        name: &str,
        arguments: &[Value],
    ) -> Run<Option<Value>> {
        match (name, arguments) {
            ("SelectCode", [node]) => {
                let is_assembly = |&node: &NodeId| {
                    self.host.dag[node]
                        .opcode
                        .generic_name()
                        .is_some_and(|name| name.starts_with("INLINEASM"))
                };
                if matches!(node, Value::NodePointer(node) if is_assembly(node)) {
                    let (this, node) =
                        (Operand::Place(Address::of(SELECTOR)), [node.clone().into()]);
                    self.method(this, "__selectMemoryOperands", &[], &node)?;
                }
                self.allow_change(name, arguments)?;
                let host = &mut self.host;
                match (node, &mut host.select_code) {
                    (Value::NodePointer(node), Some(select_code)) => select_code(host.dag, *node),
                    _ => {
                        return Err(Stop::Abandoned(
                            self.cause("`SelectCode` is called inside a pattern, or on no node"),
                        ));
                    }
                }
            }
            ("__start", []) => {
                let Value::Object(mut object) = self.memory[SELECTOR].value.clone() else {
                    return Ok(None);
                };
                let library = self.host.library;
                // What LLVM's own class holds, and what is not known, are better told by their declarations.
                Arc::make_mut(&mut object).fields.retain(|field| {
                    let declared = library.members(
                        &object_class(&self.memory[SELECTOR].value),
                        &field.name,
                        |_| true,
                    );
                    let is_vague = matches!(
                        (&field.value, &field.shape),
                        (Value::Unknown(_), _) | (Value::Null, Shape::Pointer(_))
                    );
                    !is_vague && declared.iter().any(|&item| library.is_own(item))
                });
                self.host.started_selector = Some(Value::Object(object));
                return Err(Stop::Ended);
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::Void))
    }

    /// Stops the run unless a change of the DAG surely happens, and on known arguments.
    pub(crate) fn allow_change(&self, function: &str, arguments: &[Value]) -> Run<()> {
        fn unknown(value: &Value) -> Option<Arc<Cause>> {
            match value {
                Value::List(list) => list.items.iter().find_map(unknown),
                _ => value.cause().cloned(),
            }
        }
        let doubt = self.doubt().or_else(|| arguments.iter().find_map(unknown));
        let is_null = arguments.first().is_some_and(|first| matches!(first, Value::Null));
        let null =
            || is_null.then(|| self.cause(format!("`{}` is given no node", last_name(function))));
        doubt.or_else(null).map_or(Ok(()), |cause| Err(Stop::Abandoned(cause)))
    }
}

fn object_class(object: &Value) -> Arc<str> {
    if let Value::Object(object) = object { object.class.clone() } else { Arc::default() }
}
