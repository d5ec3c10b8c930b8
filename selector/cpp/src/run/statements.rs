//! Control flow.

use std::sync::Arc;

use super::*;
use crate::program::Wanted;
use crate::syntax::{
    Binary, Expression, Initializer, Loop, Path, Statement, StatementKind, Switch, Variable,
};

/// How a statement ends, on a path that no unknown condition has split from the others.
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
    Goto(Name),
}

/// What a loop does after one turn.
enum Turn {
    Again,
    Leave(Flow),
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Runs the body of a function, or a code block.
    pub fn body(&mut self, body: &Statement) -> Run<Value> {
        Ok(match self.statement(body)? {
            Flow::Return(value) => value,
            Flow::Goto(_) => return Err(self.unsupported("goto")),
            _ => Value::Void,
        })
    }

    /// Runs `.td` code with these variables.
    pub fn code(&mut self, body: &Statement, result: Shape, variables: Vec<Cell>) -> Run<Value> {
        self.in_frame(self.frame.site.clone(), result, |machine| {
            machine.memory.extend(variables);
            machine.body(body)
        })
    }

    fn statement(&mut self, statement: &Statement) -> Run<Flow> {
        self.step()?;
        self.move_to(statement);
        match with_stack(|| self.statement_kind(statement)) {
            Err(Stop::Stuck(cause)) if self.mode == Mode::Constructor => {
                self.skip(statement, cause)
            }
            flow => flow,
        }
    }

    fn move_to(&mut self, statement: &Statement) {
        if let Some(file) = self.file {
            self.position = Some((file, statement.range.clone()));
        }
    }

    /// Passes over a statement of a constructor, and forgets every variable and field that it names.
    fn skip(&mut self, statement: &Statement, cause: Arc<Cause>) -> Run<Flow> {
        let text = self.file.and_then(|file| file.text().get(statement.range.clone()));
        let words = text.unwrap_or("return").split(|c: char| !c.is_alphanumeric() && c != '_');
        if words.clone().any(|word| matches!(word, "return" | "goto")) {
            return Err(Stop::Stuck(cause));
        }
        for word in words {
            let macros = self.program.resolve(&Path::plain(word), &self.frame.site, Wanted::Macro);
            if let Some(item) = macros.first() {
                self.host.note_skipped(item.text(), &cause);
            }
            if let Some(place) = self.local(word).or_else(|| self.own_field(word)) {
                self.forget(&Operand::Place(place), &cause);
            }
        }
        if let StatementKind::Declare(variables) = &statement.kind {
            for variable in variables {
                self.define(variable.name.clone(), Shape::Any, Value::Unknown(cause.clone()));
            }
        }
        self.host.note_skipped(text.unwrap_or_default(), &cause);
        Ok(Flow::Next)
    }

    fn statement_kind(&mut self, statement: &Statement) -> Run<Flow> {
        match &statement.kind {
            StatementKind::Expression(expression) => drop(self.operand(expression)?),
            StatementKind::Declare(variables) => {
                for variable in variables {
                    self.declare(variable)?;
                }
            }
            StatementKind::Alias(name, ty) => {
                let shape = Value::Shape(self.shape(ty));
                self.define(name.clone(), Shape::Any, shape);
            }
            StatementKind::Block(statements) => return self.block(statements, 0),
            StatementKind::If { condition, then, otherwise } => {
                let arm = |machine: &mut Self, holds: bool| match (holds, otherwise) {
                    (true, _) => machine.statement(then),
                    (false, Some(otherwise)) => machine.statement(otherwise),
                    (false, None) => Ok(Flow::Next),
                };
                return match self.condition(condition)? {
                    Ok(holds) => arm(self, holds),
                    Err(cause) => self.branch(&cause, 2, |machine, index| arm(machine, index == 0)),
                };
            }
            StatementKind::Switch(switch) => {
                return self.breakable(|machine| machine.switch(switch));
            }
            StatementKind::Loop(header) => return self.breakable(|machine| machine.repeat(header)),
            StatementKind::ForEach { variable, list, body } => {
                return self.breakable(|machine| machine.for_each(variable, list, body));
            }
            StatementKind::Return(value) => return self.give(statement, value.as_ref()),
            StatementKind::Labeled(_, statement) => return self.statement(statement),
            StatementKind::Goto(label) => return Ok(Flow::Goto(label.clone())),
            StatementKind::Break => return Ok(Flow::Break),
            StatementKind::Continue => return Ok(Flow::Continue),
            StatementKind::Unsupported(text) => return Err(self.unsupported(text)),
        }
        Ok(Flow::Next)
    }

    pub(super) fn unsupported(&self, text: &str) -> Stop {
        Stop::Stuck(self.cause(format!("`{text}` is C++ that tdls cannot run")))
    }

    fn give(&mut self, statement: &Statement, value: Option<&Expression>) -> Run<Flow> {
        self.decided = None;
        let result = match value {
            Some(value) => match self.operand(value)? {
                Operand::Place(address) if self.frame.gives_reference => Value::Alias(address),
                Operand::Within(_, cause) | Operand::Either(_, cause)
                    if self.frame.gives_reference =>
                {
                    Value::Unknown(cause)
                }
                result => self.load(&result),
            },
            None => Value::Void,
        };
        let result = self.outliving(result, self.frame.base);
        // Where a function only hands on the result of another, the other's line decided.
        let hands_on = matches!(value, Some(Expression::Call(..))) && self.decided.is_some();
        if !hands_on && !self.in_td_code() {
            self.decided = self.file.map(|file| (file, statement.range.clone()));
        }
        let shape =
            if let Value::Alias(_) = result { Shape::Any } else { self.frame.result.clone() };
        Ok(Flow::Return(self.convert(result, &shape)?))
    }

    /// Runs statements from the one at `next`. A `goto` may lead forwards to another of them.
    fn block(&mut self, statements: &[Statement], mut next: usize) -> Run<Flow> {
        let scope = self.memory.len();
        let mut flow = Ok(Flow::Next);
        while let (Some(statement), Ok(Flow::Next)) = (statements.get(next), &flow) {
            flow = self.statement(statement);
            next += 1;
            if let Ok(Flow::Goto(wanted)) = &flow
                && let Some(distance) = statements[next..].iter().position(
                    |later| matches!(&later.kind, StatementKind::Labeled(label, _) if label == wanted),
                )
            {
                (flow, next) = (Ok(Flow::Next), next + distance);
            }
        }
        self.memory.truncate(scope);
        flow
    }

    /// Explores arms that are statements. One that jumps waits at its destination.
    fn branch(
        &mut self,
        cause: &Arc<Cause>,
        count: usize,
        mut arm: impl FnMut(&mut Self, usize) -> Run<Flow>,
    ) -> Run<Flow> {
        self.explore(cause, count, |machine, index| {
            let (exit, result) = match arm(machine, index)? {
                Flow::Next => return Ok(Value::Void),
                Flow::Break => (machine.frame.breaks, Value::Void),
                Flow::Continue => (machine.frame.continues, Value::Void),
                Flow::Return(result) => (machine.frame.returns, result),
                Flow::Goto(_) => return Err(Stop::Stuck(cause.clone())),
            };
            machine.park(exit, result, cause);
            Err(Stop::Ended)
        })?;
        Ok(Flow::Next)
    }

    /// Closes the innermost exit, where `flow` and the parked paths meet.
    fn meet(&mut self, flow: Run<Flow>) -> Run<Flow> {
        let Some(exit) = self.exits.pop().flatten() else { return flow };
        let cause = exit.cause.clone();
        let arrived = match flow {
            Ok(Flow::Next) => Ok(Value::Void),
            Ok(jump) => {
                let (exit, result) = match jump {
                    Flow::Return(result) => (self.frame.returns, result),
                    Flow::Goto(_) => return Err(Stop::Stuck(cause)),
                    Flow::Break => (self.frame.breaks, Value::Void),
                    _ => (self.frame.continues, Value::Void),
                };
                self.park(exit, result, &cause);
                Err(Stop::Ended)
            }
            Err(stop) => Err(stop),
        };
        self.resume(Some(exit), arrived).map(|_| Flow::Next)
    }

    fn breakable(&mut self, body: impl FnOnce(&mut Self) -> Run<Flow>) -> Run<Flow> {
        let scope = self.memory.len();
        let outer = std::mem::replace(&mut self.frame.breaks, self.exits.len());
        self.exits.push(None);
        let flow =
            body(self).map(|flow| if matches!(flow, Flow::Break) { Flow::Next } else { flow });
        self.frame.breaks = outer;
        let flow = self.meet(flow);
        self.memory.truncate(scope);
        flow
    }

    fn turn(&mut self, body: &Statement) -> Run<Turn> {
        let scope = self.memory.len();
        let outer = std::mem::replace(&mut self.frame.continues, self.exits.len());
        self.exits.push(None);
        let flow = self.statement(body);
        let flow = flow.map(|flow| if matches!(flow, Flow::Continue) { Flow::Next } else { flow });
        self.frame.continues = outer;
        let flow = self.meet(flow);
        self.memory.truncate(scope);
        Ok(match flow? {
            Flow::Next => Turn::Again,
            flow => Turn::Leave(flow),
        })
    }

    fn switch(&mut self, switch: &Switch) -> Run<Flow> {
        let value = self.value(&switch.value)?;
        let mut entries = Vec::new();
        let mut doubt = None;
        let default = switch.default.unwrap_or(switch.body.len());
        if let Some(entry) = self.cases(switch)?.and_then(|cases| cases.entry(&value)) {
            return self.block(&switch.body, entry.unwrap_or(default));
        }
        for (label, entry) in &switch.labels {
            let label = self.value(label)?;
            let is_equal = self.binary(Binary::Equal, &value, &label);
            match self.truth(&is_equal) {
                Ok(false) => {}
                Ok(true) => {
                    // No two labels are equal, so the undecided ones are not.
                    return self.block(&switch.body, *entry);
                }
                Err(cause) => {
                    entries.push(*entry);
                    doubt = Some(cause);
                }
            }
        }
        let Some(cause) = doubt else { return self.block(&switch.body, default) };
        entries.push(default);
        entries.sort_unstable();
        entries.dedup();
        self.branch(&cause, entries.len(), |machine, index| {
            machine.block(&switch.body, entries[index])
        })
    }

    /// For a loop with an unknown number of turns: joins the memory with that of the earlier
    /// turns, and ends the path once another turn can change nothing.
    fn widen(&mut self, earlier: &mut Option<Vec<Cell>>, cause: &Arc<Cause>) -> Run<()> {
        match earlier {
            None => *earlier = Some(self.memory.clone()),
            Some(earlier) => {
                if !join_cells(earlier, &self.memory, cause) {
                    return Err(Stop::Ended);
                }
                self.memory.clone_from(earlier);
            }
        }
        Ok(())
    }

    fn repeat(&mut self, header: &Loop) -> Run<Flow> {
        let is_endless = matches!(header.condition, None | Some(Expression::Integer(1, _)));
        let mut earlier = None;
        let mut skips_test = header.runs_first;
        loop {
            let holds = match &header.condition {
                Some(condition) if !std::mem::take(&mut skips_test) => self.condition(condition)?,
                _ => Ok(true),
            };
            match holds {
                Ok(false) => return Ok(Flow::Next),
                Ok(true) => {
                    if let Some(cause) = self.parked_cause().filter(|_| is_endless) {
                        self.widen(&mut earlier, &cause)?;
                    }
                }
                Err(cause) => {
                    self.park(self.frame.breaks, Value::Void, &cause);
                    self.widen(&mut earlier, &cause)?;
                }
            }
            if let Turn::Leave(flow) = self.turn(&header.body)? {
                return Ok(flow);
            }
            if let Some(update) = &header.update {
                self.operand(update)?;
            }
        }
    }

    /// Why some path may have left the current loop already.
    fn parked_cause(&self) -> Option<Arc<Cause>> {
        let exits = [self.frame.breaks, self.frame.returns];
        exits.iter().find_map(|&exit| Some(self.exits[exit].as_ref()?.cause.clone()))
    }

    fn for_each(&mut self, variable: &Variable, list: &Expression, body: &Statement) -> Run<Flow> {
        let mut place = self.operand(list)?;
        if let Value::Object(_) = self.load(&place) {
            place = self.call(&Path::plain("__items"), &[place])?;
        }
        let scope = self.memory.len();
        let shape = self.shape(&variable.ty);
        let turn = |machine: &mut Self, item: Operand| {
            machine.bind(variable, shape.clone(), item)?;
            let turn = machine.turn(body);
            machine.memory.truncate(scope);
            turn
        };
        let cause = match self.load(&place) {
            Value::List(list) => {
                for (index, item) in list.items.iter().enumerate() {
                    let item = match &place {
                        Operand::Place(address) => Operand::Place(address.part(index)),
                        _ => Operand::Value(item.clone()),
                    };
                    if let Turn::Leave(flow) = turn(self, item)? {
                        return Ok(flow);
                    }
                }
                return Ok(Flow::Next);
            }
            _ if self.mode == Mode::Likely => return Ok(Flow::Next),
            Value::Unknown(cause) => cause,
            _ => self.cause("the range of a loop is not modelled"),
        };
        let mut earlier = None;
        loop {
            self.park(self.frame.breaks, Value::Void, &cause);
            self.widen(&mut earlier, &cause)?;
            if let Turn::Leave(flow) = turn(self, Value::Unknown(cause.clone()).into())? {
                return Ok(flow);
            }
        }
    }

    fn declare(&mut self, variable: &Variable) -> Run<()> {
        let shape = self.shape(&variable.ty);
        let initial = match &variable.initializer {
            Initializer::Value(value)
                if variable.ty.is_reference
                    || variable.ty.is_pointer && variable.ty.lengths.is_empty() =>
            {
                self.operand(value)?
            }
            _ => self.initial_value(variable, &shape)?.into(),
        };
        self.bind(variable, shape, initial)
    }

    /// Defines a variable or a parameter.
    pub(super) fn bind(&mut self, variable: &Variable, shape: Shape, initial: Operand) -> Run<()> {
        let ty = &variable.ty;
        let holds_list = |address| matches!(self.peek(address), Some((Value::List(_), _)));
        // These look at the elements of the argument, and may change them.
        let is_view = &*ty.path.name == "MutableArrayRef" || matches!(ty.lengths[..], [None, ..]);
        // A constant reference may be bound to a converted copy.
        let refers = |address| match (&shape, self.peek(address)) {
            (Shape::Any, _) | (_, Some((Value::List(_), _))) => true,
            (
                Shape::Class(_),
                Some((Value::Object(_) | Value::Pointer(_) | Value::Unknown(_), _)),
            ) => true,
            _ => !ty.is_const || ty.is_pointer,
        };
        let address = match initial {
            Operand::Value(node @ Value::NodePointer(_))
                if ty.is_reference
                    && !ty.is_pointer
                    && matches!(shape, Shape::Any | Shape::NodePointer) =>
            {
                self.define(variable.name.clone(), Shape::NodeReference, node)
            }
            Operand::Place(ref address)
                if matches!(shape, Shape::Pointer(_))
                    && !ty.is_reference
                    && holds_list(address) =>
            {
                self.define(variable.name.clone(), shape, Value::Pointer(address.part(0)))
            }
            Operand::Place(ref address)
                if ty.is_reference && refers(address) || is_view && holds_list(address) =>
            {
                self.define(variable.name.clone(), shape, Value::Alias(address.clone()));
                address.clone()
            }
            Operand::Within(_, cause) | Operand::Either(_, cause)
                if variable.ty.is_reference && !variable.ty.is_const =>
            {
                return Err(Stop::Stuck(cause));
            }
            initial => {
                let value = self.convert(self.load(&initial), &shape)?;
                let shape = match shape {
                    Shape::Any => self.shape_of(&value),
                    Shape::NodePointer if !ty.is_pointer => Shape::NodeReference,
                    shape => shape,
                };
                self.define(variable.name.clone(), shape, value)
            }
        };
        for (index, name) in variable.bindings.iter().enumerate() {
            self.define(name.clone(), Shape::Any, Value::Alias(address.part(index)));
        }
        Ok(())
    }
}
