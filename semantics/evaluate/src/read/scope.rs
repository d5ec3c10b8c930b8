//! What a name means at a place in the text, and what surrounds that place.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::Xxh3Default;

use crate::engine::Engine;
use crate::store::*;

/// A digest of the `let`s, local variables and `defset`s around a top-level statement.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Surroundings([u8; 16]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LetMode {
    Replace,
    Append,
    Prepend,
}

/// One assignment to a field.
#[derive(Hash)]
pub(crate) struct Let {
    pub(crate) name: Name,
    /// The positions that take the value's bits, lowest first. Empty for the whole field.
    pub(crate) bits: Vec<usize>,
    pub(crate) value: ValueId,
    pub(crate) mode: LetMode,
    pub(crate) name_span: Span,
    pub(crate) value_span: Span,
}

/// The class or `def` whose text is being read.
pub(crate) struct OpenRecord {
    pub(crate) draft: Draft,
    /// Fields declared in its body, which follow those of `draft`'s layout.
    pub(crate) added: IndexMap<Name, FieldShape, FxBuildHasher>,
    /// The class as it was last looked up, until it changes.
    pub(crate) snapshot: Option<Arc<ClassData>>,
    /// Of a class, as in [`ClassData`].
    pub(crate) ancestors: Box<[Name]>,
}

/// The class or multiclass whose text is being read.
pub(crate) struct OpenTemplate {
    pub(crate) template: Arc<Template>,
    pub(crate) is_multiclass: bool,
    /// For each parameter.
    pub(crate) is_used: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(crate) struct Local {
    name: Name,
    value: ValueId,
    /// Its position among the layers. Of two meanings of a name, the higher one counts.
    layer: usize,
    /// Bound by `!foreach` or the like.
    is_bound: bool,
    /// The local of the same name that it hides.
    hidden: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Scopes {
    locals: Vec<Local>,
    /// By name, the innermost of `locals`.
    innermost: FxHashMap<Name, usize>,
    state: Saved,
    pub(crate) lets: Vec<Arc<Let>>,
    pub(crate) surroundings: Surroundings,
    pub(crate) record: Option<OpenRecord>,
    pub(crate) template: Option<OpenTemplate>,
    /// The bodies of the open multiclass and loops, innermost last.
    pub(crate) bodies: Vec<Vec<Prototype>>,
}

/// What leaving a scope goes back to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Saved {
    /// The number of scopes around here.
    layer: usize,
    /// The layer whose locals hide the open record's fields and a class's arguments.
    record_layer: usize,
    /// The same for a multiclass's arguments.
    multiclass_layer: usize,
    bound_count: usize,
    locals: usize,
    lets: usize,
    surroundings: Surroundings,
}

impl Scopes {
    pub(crate) fn save(&self) -> Saved {
        Saved {
            locals: self.locals.len(),
            lets: self.lets.len(),
            surroundings: self.surroundings,
            ..self.state
        }
    }

    pub(crate) fn restore(&mut self, saved: Saved) {
        for local in self.locals.drain(saved.locals..).rev() {
            match local.hidden {
                Some(hidden) => self.innermost.insert(local.name, hidden),
                None => self.innermost.remove(&local.name),
            };
        }
        self.leave_lets(saved);
        self.state = saved;
    }

    /// Ends the `let`s since `saved`, but not the variables.
    pub(crate) fn leave_lets(&mut self, saved: Saved) {
        self.lets.truncate(saved.lets);
        let kept: Vec<_> =
            self.locals[saved.locals..].iter().map(|local| (local.name, local.value)).collect();
        self.surroundings = saved.surroundings;
        if !kept.is_empty() {
            self.surround(kept);
        }
    }

    pub(crate) fn enter(&mut self) -> Saved {
        let saved = self.save();
        self.state.layer += 1;
        saved
    }

    /// Enters a scope in which the open record's fields hide the variables around it.
    pub(crate) fn enter_record(&mut self) -> Saved {
        let saved = self.enter();
        self.state.record_layer = self.state.layer;
        saved
    }

    pub(crate) fn enter_multiclass(&mut self) -> Saved {
        let saved = self.enter();
        self.state.multiclass_layer = self.state.layer;
        saved
    }

    pub(crate) fn surround(&mut self, part: impl Hash) {
        let mut hasher = Xxh3Default::new();
        (self.surroundings, part).hash(&mut hasher);
        self.surroundings = Surroundings(hasher.digest128().to_le_bytes());
    }

    pub(crate) fn is_outermost(&self) -> bool {
        self.state.layer == 0
    }

    /// Whether an operator around here binds a variable.
    pub(crate) fn is_in_binder(&self) -> bool {
        self.state.bound_count > 0
    }

    fn local(&self, name: Name) -> Option<&Local> {
        self.innermost.get(&name).map(|&index| &self.locals[index])
    }

    pub(crate) fn has_in_this_scope(&self, name: Name) -> bool {
        self.local(name).is_some_and(|local| local.layer == self.state.layer)
    }

    pub(crate) fn is_bound(&self, name: Name) -> bool {
        self.local(name).is_some_and(|local| local.is_bound)
    }

    pub(crate) fn bind(&mut self, name: Name, value: ValueId) {
        let hidden = self.innermost.insert(name, self.locals.len());
        self.locals.push(Local { name, value, layer: self.state.layer, is_bound: false, hidden });
    }

    /// Binds the variable of `!foreach` or the like.
    pub(crate) fn bind_in_operator(&mut self, name: Name, value: ValueId) {
        self.bind(name, value);
        self.state.bound_count += 1;
        if let Some(local) = self.locals.last_mut() {
            (local.is_bound, local.layer) = (true, usize::MAX);
        }
    }

    pub(crate) fn open_class(&self) -> Option<Name> {
        self.template.as_ref().filter(|open| !open.is_multiclass).map(|open| open.template.name)
    }

    pub(crate) fn open_multiclass(&self) -> Option<Arc<Template>> {
        self.template.as_ref().filter(|open| open.is_multiclass).map(|open| open.template.clone())
    }

    /// Whether an error may have lost a field or template argument that would be in scope.
    pub(crate) fn may_lack_names(&self) -> bool {
        self.record.as_ref().is_some_and(|open| open.draft.header.is_broken)
            || self.template.as_ref().is_some_and(|open| open.template.is_partial)
    }
}

impl Engine<'_> {
    /// The slot and shape of a field of the open record.
    #[inline]
    pub(crate) fn open_field(&self, name: Name) -> Option<(usize, FieldShape)> {
        let open = self.scopes.record.as_ref()?;
        let layout = self.store.layout(open.draft.header.layout);
        match layout.slot(name) {
            Some(slot) => Some((slot, layout.fields[slot])),
            None => open
                .added
                .get_full(&name)
                .map(|(index, _, field)| (layout.fields.len() + index, *field)),
        }
    }

    /// A local variable, field or template argument.
    pub(crate) fn find_local(&mut self, name: Name) -> Option<ValueId> {
        let local = self.scopes.local(name).copied();
        let Saved { record_layer, multiclass_layer, .. } = self.scopes.state;
        let hides = |layer| local.is_some_and(|local| local.layer >= layer);
        if !hides(record_layer)
            && let Some((_, field)) = self.open_field(name)
        {
            return Some(self.variable(name, field.type_id));
        }
        if let Some(open) = &mut self.scopes.template
            && !hides(if open.is_multiclass { multiclass_layer } else { record_layer })
        {
            if let Some(position) =
                open.template.parameters.iter().position(|parameter| parameter.name == name)
            {
                open.is_used[position] = true;
                return Some(open.template.parameters[position].variable);
            }
            if name == Name::NAME {
                let template = open.template.clone();
                return Some(self.implicit_name(&template));
            }
        }
        local.map(|local| local.value)
    }

    /// The names that [`Self::find_local`] knows, for suggestions.
    pub(crate) fn local_names(&self) -> Vec<Name> {
        let mut names: Vec<_> = self.scopes.innermost.keys().copied().collect();
        names.extend(
            self.scopes
                .template
                .iter()
                .flat_map(|open| &open.template.parameters)
                .map(|parameter| parameter.name),
        );
        names.extend(self.open_field_names());
        names
    }

    pub(crate) fn open_field_names(&self) -> Vec<Name> {
        let Some(open) = &self.scopes.record else { return Vec::new() };
        let inherited =
            self.store.layout(open.draft.header.layout).fields.iter().map(|field| field.name);
        inherited.chain(open.added.keys().copied()).collect()
    }

    /// Moves the fields that the open record has declared into its layout.
    pub(crate) fn seal_open_record(&mut self) {
        let Some(open) = self.scopes.record.as_mut().filter(|open| !open.added.is_empty()) else {
            return;
        };
        let (base, added) = (
            open.draft.header.layout,
            open.added.drain(..).map(|(_, field)| field).collect::<Vec<_>>(),
        );
        let layout = self.extend_layout(base, &added);
        if let Some(open) = &mut self.scopes.record {
            open.draft.header.layout = layout;
        }
    }

    pub(crate) fn class_so_far(&mut self) -> Option<Arc<ClassData>> {
        if let Some(snapshot) = &self.scopes.record.as_ref()?.snapshot {
            return Some(snapshot.clone());
        }
        self.seal_open_record();
        let template = self.scopes.template.as_ref()?.template.clone();
        let type_id = self.record_type(vec![template.name]);
        let open = self.scopes.record.as_mut()?;
        let class = ClassData {
            template,
            body: open.draft.clone(),
            ancestors: open.ancestors.clone(),
            type_id,
        };
        Some(open.snapshot.insert(Arc::new(class)).clone())
    }

    /// A multiclass that names itself gets the statements that it has so far.
    pub(crate) fn multiclass_so_far(&mut self, name: Name) -> Option<Arc<MulticlassData>> {
        let template = self.scopes.open_multiclass().filter(|template| template.name == name)?;
        let prototypes = self.scopes.bodies.first()?.clone();
        self.step(prototypes.len() * 8);
        Some(Arc::new(MulticlassData { template, prototypes }))
    }
}
