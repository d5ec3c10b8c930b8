//! Prototypes: the statements of multiclasses and loops, and their expansion.
//!
//! The body of a loop or multiclass is read once, into prototypes whose values hold its variables.
//! Each use copies them and substitutes.

use crate::engine::Engine;
use crate::explain::report::Activity;
use crate::limits;
use crate::rewrite::fold::Context;
use crate::rewrite::substitute::{Bindings, Pass};
use crate::store::*;

/// Where the statements of an expansion go.
pub(crate) struct Expansion {
    /// `None` defines each record at once.
    pub(crate) output: Option<Vec<Prototype>>,
    /// No later pass will know more, so each loop must unroll now.
    pub(crate) is_final: bool,
    /// Added to the origin of each record.
    pub(crate) frame: Option<Frame>,
    /// The loops around the output that are still waiting for their lists.
    depth: usize,
}

impl Expansion {
    pub(crate) fn new(output: Option<Vec<Prototype>>, is_final: bool) -> Self {
        Self { output, is_final, frame: None, depth: 0 }
    }
}

/// Visits each record, also inside loops.
pub(crate) fn for_each_draft(prototypes: &mut [Prototype], visit: &mut impl FnMut(&mut Draft)) {
    for prototype in prototypes {
        match prototype {
            Prototype::Record(draft) => visit(draft),
            Prototype::Loop(inner) => crate::with_stack(|| for_each_draft(&mut inner.body, visit)),
            Prototype::Check(_) | Prototype::Lost(_) => {}
        }
    }
}

impl Engine<'_> {
    /// Hands a finished statement to what encloses it, or carries it out.
    pub(crate) fn add(&mut self, prototype: Prototype) {
        let in_multiclass = self.scopes.template.is_some();
        let in_loop = self.scopes.bodies.len() > usize::from(in_multiclass);
        let mut expansion = Expansion::new(self.scopes.bodies.pop(), !in_multiclass);
        match prototype {
            // An outermost loop unrolls as far as it can, also inside a multiclass.
            Prototype::Loop(outermost) if !in_loop => {
                self.expand_loop(&outermost, &Bindings::default(), &mut expansion)
            }
            _ => self.emit(prototype, &mut expansion),
        }
        self.scopes.bodies.extend(expansion.output);
    }

    fn emit(&mut self, prototype: Prototype, expansion: &mut Expansion) {
        match (&mut expansion.output, prototype) {
            (Some(output), _) if output.len() >= limits::PROTOTYPES => {
                self.exceed("a multiclass or loop holds", limits::PROTOTYPES, "records");
            }
            (Some(output), prototype) => output.push(prototype),
            (None, Prototype::Record(draft)) => self.define(draft),
            (None, Prototype::Check(check)) => self.run_check(check),
            (None, Prototype::Lost(name)) => self.lose_records(name),
            (None, Prototype::Loop(inner)) => {
                self.expand_loop(&inner, &Bindings::default(), expansion)
            }
        }
    }

    pub(crate) fn expand(
        &mut self,
        prototypes: &[Prototype],
        bindings: &Bindings,
        expansion: &mut Expansion,
    ) {
        // While no record is defined in between, one pass serves all, and its memo with it.
        let mut shared: Option<Pass> = None;
        for (position, prototype) in prototypes.iter().enumerate() {
            if !self.step(4) {
                return self.abandon(&prototypes[position..], bindings, expansion);
            }
            let expanded = match prototype {
                Prototype::Record(draft) => {
                    let pass =
                        shared.get_or_insert_with(|| self.pass(bindings.clone(), Context::RECORD));
                    Prototype::Record(self.expand_draft(draft, pass, expansion))
                }
                Prototype::Loop(inner) => {
                    crate::with_stack(|| self.expand_loop(inner, bindings, expansion));
                    shared.take_if(|_| expansion.output.is_none());
                    continue;
                }
                Prototype::Check(check) => {
                    let (mut check, mut pass) =
                        (*check, self.pass(bindings.clone(), Context::OUTSIDE));
                    self.blaming(Activity::Expansion(check.span), |engine| {
                        engine.substitute_check(&mut check, &mut pass)
                    });
                    Prototype::Check(check)
                }
                Prototype::Lost(name) => {
                    Prototype::Lost(self.substitute_with(*name, bindings, Context::RECORD))
                }
            };
            self.emit(expanded, expansion);
            shared.take_if(|_| expansion.output.is_none());
        }
    }

    fn expand_draft(&mut self, prototype: &Draft, pass: &mut Pass, expansion: &Expansion) -> Draft {
        let mut draft = prototype.clone();
        if expansion.output.is_some() {
            self.log.prototype_memory += draft.size();
        }
        if let Some(frame) = expansion.frame {
            draft.header.origin = self.origin(Frame { inner: Some(draft.header.origin), ..frame });
        }
        self.blaming(Activity::Record(draft.header.origin, ValueId::ABSENT), |engine| {
            engine.substitute_draft(&mut draft, pass)
        });
        draft
    }

    fn substitute_with(
        &mut self,
        value: ValueId,
        bindings: &Bindings,
        context: Context,
    ) -> ValueId {
        if !value.is_open() {
            return value;
        }
        let mut pass = self.pass(bindings.clone(), context);
        self.substitute(value, &mut pass)
    }

    fn expand_loop(&mut self, prototype: &Loop, bindings: &Bindings, expansion: &mut Expansion) {
        // LLVM's list of locations leaves out a `defm` for the records in its loops.
        let frame = expansion.frame;
        expansion.frame = frame.map(|frame| Frame { listed: None, ..frame });
        let list = self.blaming(Activity::Expansion(prototype.span), |engine| {
            engine.loop_list(prototype, bindings, expansion.is_final)
        });
        if let Some(items) = self.operands(list, Kind::List) {
            let mut bindings = bindings.clone();
            for item in items {
                if let Some(variable) = prototype.variable {
                    bindings.set_plain(variable, item);
                }
                self.expand(&prototype.body, &bindings, expansion);
                if !self.step(1) {
                    self.abandon(&prototype.body, &bindings, expansion);
                    break;
                }
            }
        } else if list == ValueId::FAILED {
            self.abandon(&prototype.body, bindings, expansion);
        } else {
            self.keep_loop(prototype, list, bindings, expansion);
        }
        expansion.frame = frame;
    }

    /// Keeps a loop whose list is not known yet, with what is known substituted in its body.
    fn keep_loop(
        &mut self,
        prototype: &Loop,
        list: ValueId,
        bindings: &Bindings,
        expansion: &mut Expansion,
    ) {
        if expansion.depth >= limits::LOOP_DEPTH {
            self.exceed("loops and branches nest", limits::LOOP_DEPTH, "levels");
            return;
        }
        self.log.prototype_memory += size_of::<Loop>() + size_of::<Prototype>();
        let mut inner =
            Expansion { output: Some(Vec::new()), depth: expansion.depth + 1, ..*expansion };
        self.expand(&prototype.body, bindings, &mut inner);
        let body = inner.output.unwrap_or_default();
        self.emit(Prototype::Loop(Box::new(Loop { list, body, ..*prototype })), expansion);
    }

    fn loop_list(&mut self, prototype: &Loop, bindings: &Bindings, is_final: bool) -> ValueId {
        let mut list = self.substitute_with(prototype.list, bindings, Context::OUTSIDE);
        if !is_final {
            return list;
        }
        // The condition of an `if` gets a final pass of its own, in which `!exists` gives up.
        if let Some(mut operands) = self.operands(list, Kind::If) {
            operands[0] = self.substitute_with(
                operands[0],
                bindings,
                Context { is_final: true, ..Context::OUTSIDE },
            );
            list = self.apply(Kind::If, self.store.type_of(list), &operands, Context::OUTSIDE);
        }
        if list != ValueId::FAILED && self.store.kind(list) != Some(Kind::List) {
            let condition =
                self.store.operands(list, Kind::If).filter(|_| prototype.variable.is_none());
            match condition {
                Some(&[condition, ..]) => {
                    self.report_stuck("the condition of this `if`", condition)
                }
                _ => self.report_stuck("the list of this `foreach`", list),
            }
            return ValueId::FAILED;
        }
        list
    }

    /// Gives up on prototypes, and notes which names they would have defined.
    fn abandon(
        &mut self,
        prototypes: &[Prototype],
        bindings: &Bindings,
        expansion: &mut Expansion,
    ) {
        // After a limit there may be a million of them, and their names no longer resolve.
        if self.halt.is_some() {
            return self.lose_records(ValueId::UNSET);
        }
        for prototype in prototypes {
            let name = match prototype {
                Prototype::Record(draft) if !draft.header.is_anonymous => draft.header.name,
                Prototype::Lost(name) => *name,
                Prototype::Loop(inner) => {
                    crate::with_stack(|| self.abandon(&inner.body, bindings, expansion));
                    continue;
                }
                _ => continue,
            };
            let name = self.substitute_with(name, bindings, Context::RECORD);
            self.emit(Prototype::Lost(name), expansion);
        }
    }
}
