//! Runs C++ on values that may be unknown.
//!
//! At a branch whose condition is unknown, every arm runs on its own copy of the memory, and the
//! copies are joined where the arms meet: what they disagree on becomes unknown. So a known result
//! holds on every path. A function with something that we cannot run gives an unknown result, and
//! leaves unknown all that it could have written.

mod calls;
mod cases;
mod classes;
mod containers;
mod conversions;
mod expressions;
mod floats;
mod host;
mod names;
mod numbers;
mod operators;
mod overloaded;
mod overloads;
mod pointers;
mod statements;
mod text;
mod value;

use std::ops::Range;
use std::sync::Arc;

pub use calls::Call;
pub(crate) use cases::Cases;
pub use floats::FloatFormat;
pub use host::Host;
pub use numbers::ApInt;
pub use operators::compare;
pub use value::*;

use crate::Program;
use crate::source::{CppPlace, SourceFile};
use crate::syntax::Name;

/// Statements and expressions that one question may take.
const MAX_STEPS: u32 = 1_000_000;
/// Constructors loop over all operations and types.
const MAX_CONSTRUCTOR_STEPS: u32 = 30_000_000;
const MAX_CALL_DEPTH: usize = 100;
/// Longer lists are unknown.
pub(crate) const MAX_LIST_LENGTH: usize = 1 << 16;

/// Why a path does not go on.
#[derive(Debug)]
pub enum Stop {
    /// It reached `llvm_unreachable`, or waits in an [`Exit`] for the other paths.
    Ended,
    /// The current function cannot be run.
    Stuck(Arc<Cause>),
    /// Nothing that the whole run finds can be trusted.
    Abandoned(Arc<Cause>),
}

/// The result of code whose path may stop.
pub type Run<T> = Result<T, Stop>;

/// The joined paths that left by `return`, `break` or `continue` under an unknown condition.
struct Exit {
    result: Value,
    memory: Vec<Cell>,
    cause: Arc<Cause>,
}

#[derive(Clone, Default)]
struct Frame {
    site: Site,
    /// Its first cell.
    base: usize,
    /// Indices into the exits.
    returns: usize,
    breaks: usize,
    continues: usize,
    result: Shape,
    gives_reference: bool,
}

/// What a run does with what it does not know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Takes no unknown condition for granted.
    Exact,
    /// Follows the usual arm of each unknown branch. Its result only orders what is possible.
    Likely,
    /// Builds the subtarget or the lowering. Their member objects are not constructed, and a
    /// statement that we cannot run only makes unknown what it names.
    Constructor,
}

/// One run.
pub struct Machine<'a, H> {
    /// Stands in for LLVM.
    pub host: H,
    /// Where names are looked up.
    pub program: &'a Program,
    /// How unknown conditions are met.
    pub mode: Mode,
    /// All variables.
    pub memory: Vec<Cell>,
    /// The `return` that gave the last result.
    pub decided: Option<(&'a Arc<SourceFile>, Range<usize>)>,
    /// In `Mode::Likely`: `.td` code took a branch for which nothing spoke.
    pub chose_blindly: bool,
    /// How many cells hold the host's objects, which outlive the run. The heap is the next.
    fixed_cells: usize,
    frame: Frame,
    exits: Vec<Option<Exit>>,
    /// The unknown condition under which the current arm runs.
    doubt: Option<Arc<Cause>>,
    /// The last statement of the target's own code that began.
    position: Option<(&'a Arc<SourceFile>, Range<usize>)>,
    /// The file of the current function, unless it is `.td` code or our model of LLVM.
    file: Option<&'a Arc<SourceFile>>,
    depth: usize,
    /// Statements and expressions that the run may still take.
    pub steps_left: u32,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// The `objects` fill the first cells of the memory. Code runs at `site` until it calls a function.
    pub fn new(
        host: H,
        program: &'a Program,
        mode: Mode,
        objects: impl IntoIterator<Item = Value>,
        site: Site,
    ) -> Self {
        let mut memory = Vec::with_capacity(32);
        let cell = |value| Cell { name: Name::default(), shape: Shape::Any, value };
        memory.extend(objects.into_iter().chain([Value::list([])]).map(cell));
        Machine {
            host,
            program,
            mode,
            decided: None,
            chose_blindly: false,
            fixed_cells: memory.len() - 1,
            frame: Frame { site, base: memory.len(), ..Frame::default() },
            memory,
            exits: vec![None],
            doubt: None,
            position: None,
            file: None,
            depth: 0,
            steps_left: if mode == Mode::Constructor { MAX_CONSTRUCTOR_STEPS } else { MAX_STEPS },
        }
    }

    /// The statement of the target's code that runs.
    pub fn place(&self) -> Option<CppPlace> {
        self.position.as_ref().map(|(file, range)| file.place(range.clone()))
    }

    /// A reason for something unknown, at the current statement.
    pub fn cause(&self, reason: impl Into<String>) -> Arc<Cause> {
        Arc::new(Cause { reason: reason.into(), place: self.place(), call: None })
    }

    /// An unknown value, with its reason.
    pub fn unknown(&self, reason: impl Into<String>) -> Value {
        Value::Unknown(self.cause(reason))
    }

    /// An unknown that comes from the first unknown input, if there is one.
    pub fn unknown_from<'v>(
        &self,
        inputs: impl IntoIterator<Item = &'v Value>,
        reason: impl FnOnce() -> String,
    ) -> Value {
        let inherited = inputs.into_iter().find(|input| input.cause().is_some());
        inherited.cloned().unwrap_or_else(|| self.unknown(reason()))
    }

    /// The unknown condition, if any, on which it hangs whether the current statement runs.
    pub fn doubt(&self) -> Option<Arc<Cause>> {
        let waiting = || self.exits.iter().flatten().next().map(|exit| exit.cause.clone());
        self.doubt.clone().or_else(waiting)
    }

    /// Whether the current function is the code of a record.
    pub fn in_td_code(&self) -> bool {
        self.frame.site.file.is_none()
    }

    fn step(&mut self) -> Run<()> {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.steps_left.is_multiple_of(1 << 12) {
            self.host.check_cancelled();
        }
        if self.steps_left == 0 {
            return Err(Stop::Abandoned(self.cause("the code runs for too long")));
        }
        Ok(())
    }

    /// Adds a variable.
    pub fn define(&mut self, name: Name, shape: Shape, value: Value) -> Address {
        self.memory.push(Cell { name, shape, value });
        Address::of(self.memory.len() - 1)
    }

    fn peek(&self, address: &Address) -> Option<(&Value, &Shape)> {
        let cell = self.memory.get(address.cell)?;
        let mut found = (&cell.value, &cell.shape);
        for &index in &address.path {
            if found.0.cause().is_some() {
                return Some((found.0, &Shape::Any));
            }
            found = found.0.part(index as usize)?;
        }
        Some(found)
    }

    /// Reads an operand.
    pub fn load(&self, operand: &Operand) -> Value {
        match operand {
            Operand::Value(value) => value.clone(),
            Operand::Within(_, cause) => Value::Unknown(cause.clone()),
            Operand::Either(places, cause) => {
                let [mut first, second] =
                    places.clone().map(|place| self.load(&Operand::Place(place)));
                first.join(&second, cause);
                first
            }
            Operand::Place(address) => match self.peek(address) {
                Some((value, _)) => value.clone(),
                None => self.unknown("a reference outlives its object"),
            },
        }
    }

    /// Reads each operand.
    pub fn load_all(&self, operands: &[Operand]) -> smallvec::SmallVec<[Value; 4]> {
        operands.iter().map(|operand| self.load(operand)).collect()
    }

    /// Writes without conversion.
    pub fn put(&mut self, address: &Address, value: Value) {
        let cell = self.memory.get_mut(address.cell).map(|cell| &mut cell.value);
        let part = address.path.iter().fold(cell, |whole, &index| whole?.part_mut(index as usize));
        if let Some(part) = part {
            *part = value;
        }
    }

    /// An assignment, with its conversion.
    pub fn store(&mut self, target: &Operand, value: Value) -> Run<()> {
        match target {
            Operand::Place(address) => {
                let shape = self.peek(address).map(|(_, shape)| shape.clone()).unwrap_or_default();
                let value = self.convert(value, &shape)?;
                self.put(address, value);
            }
            Operand::Within(address, cause) => self.put(address, Value::Unknown(cause.clone())),
            Operand::Either(places, cause) => {
                places.iter().for_each(|place| self.put(place, Value::Unknown(cause.clone())))
            }
            // A part of something unknown stays unknown.
            Operand::Value(_) => {}
        }
        Ok(())
    }

    /// Makes unknown all that a function could write through this argument.
    pub fn forget(&mut self, argument: &Operand, cause: &Arc<Cause>) {
        match (self.load(argument), argument) {
            (Value::Pointer(address), _) => {
                // A pointer to an element reaches the others too.
                let list = self
                    .list_around(&address)
                    .filter(|(list, _)| list.cell != self.fixed_cells || !list.path.is_empty());
                self.forget_place(&list.map_or(address, |(list, _)| list), cause);
            }
            (Value::Closure(closure), _) => {
                for cell in &closure.captured {
                    if let Value::Alias(address) = &cell.value {
                        self.forget_place(address, cause);
                    }
                }
            }
            (Value::NodePointer(_), _) | (_, Operand::Value(_)) => {}
            (_, Operand::Either(places, _)) => {
                places.iter().for_each(|place| self.forget_place(place, cause))
            }
            (_, Operand::Place(address) | Operand::Within(address, _)) => {
                self.forget_place(address, cause);
            }
        }
    }

    fn forget_place(&mut self, address: &Address, cause: &Arc<Cause>) {
        let has_no_state =
            matches!(self.peek(address), Some((Value::Object(o), _)) if o.fields.is_empty());
        // Only its own constructor changes the subtarget.
        let is_fixed = address.cell < self.fixed_cells
            && (address.path.is_empty() || self.mode != Mode::Constructor);
        if !has_no_state && !is_fixed {
            self.put(address, Value::Unknown(cause.clone()));
        }
    }

    /// Runs each of `count` arms from the current memory, and joins those that go on.
    pub(crate) fn explore(
        &mut self,
        cause: &Arc<Cause>,
        count: usize,
        mut arm: impl FnMut(&mut Self, usize) -> Run<Value>,
    ) -> Run<Value> {
        let before = self.memory.clone();
        let outer = self.doubt.replace(cause.clone());
        let mut joined = None;
        let mut failure = None;
        for index in 0..count {
            if index > 0 {
                self.memory.clone_from(&before);
            }
            match arm(self, index) {
                Ok(result) => self.join_into(&mut joined, result, cause),
                Err(Stop::Ended) => {}
                Err(stop) => {
                    failure = Some(stop);
                    break;
                }
            }
        }
        self.doubt = outer;
        match (failure, joined) {
            (Some(stop), _) => Err(stop),
            (None, None) => Err(Stop::Ended),
            (None, Some(exit)) => {
                self.memory = exit.memory;
                Ok(exit.result)
            }
        }
    }

    fn join_into(&self, exit: &mut Option<Exit>, result: Value, cause: &Arc<Cause>) {
        match exit {
            Some(exit) => {
                exit.result.join(&result, cause);
                join_cells(&mut exit.memory, &self.memory, cause);
            }
            None => {
                *exit = Some(Exit { result, memory: self.memory.clone(), cause: cause.clone() })
            }
        }
    }

    /// Parks the current path in an exit, until the other paths arrive there.
    fn park(&mut self, exit: usize, result: Value, cause: &Arc<Cause>) {
        let mut parked = self.exits[exit].take();
        self.join_into(&mut parked, result, cause);
        self.exits[exit] = parked;
    }

    /// Joins the paths parked in an exit with the one that arrives, if one does.
    fn resume(&mut self, exit: Option<Exit>, arrived: Run<Value>) -> Run<Value> {
        let Some(mut exit) = exit else { return arrived };
        match arrived {
            Ok(result) => {
                exit.result.join(&result, &exit.cause);
                join_cells(&mut exit.memory, &self.memory, &exit.cause);
            }
            Err(Stop::Ended) => {}
            Err(stop) => return Err(stop),
        }
        self.memory = exit.memory;
        Ok(exit.result)
    }

    /// Runs `body` in a new frame, and joins its returns.
    fn in_frame(
        &mut self,
        site: Site,
        result: Shape,
        body: impl FnOnce(&mut Self) -> Run<Value>,
    ) -> Run<Value> {
        if self.depth >= MAX_CALL_DEPTH {
            return Err(Stop::Abandoned(self.cause("calls nest too deeply")));
        }
        let file = site.file.as_ref().and_then(|file| self.program.indexed_file(file));
        let (base, returns) = (self.memory.len(), self.exits.len());
        let frame = Frame {
            site,
            base,
            returns,
            breaks: returns,
            continues: returns,
            result,
            gives_reference: false,
        };
        let outer = (
            std::mem::replace(&mut self.frame, frame),
            std::mem::replace(&mut self.file, file),
            self.position.clone(),
        );
        self.exits.push(None);
        self.depth += 1;
        let arrived = body(self);
        self.depth -= 1;
        let exit = self.exits.drain(returns..).next().flatten();
        let result = self.resume(exit, arrived);
        self.memory.truncate(base);
        (self.frame, self.file, self.position) = outer;
        result
    }
}

/// Runs one level of a recursion whose depth the input decides, on more stack if little is left.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, work)
}
