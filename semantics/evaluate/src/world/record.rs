//! The view of one record.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;

use super::reads::{Aspect, Question};
use super::tables::compare_names;
use super::{Class, Dag, Key, List, Type, Value, World};
use crate::Place;
use crate::store::{Layout, Name, OriginKind, RecordData, RecordId, ValueId, superclasses};

/// A `def`. Its typed getters give `None` for a field that is missing, unset or of another type.
#[derive(Clone, Copy)]
pub struct Record<'w> {
    world: &'w World,
    id: RecordId,
    pub(crate) data: &'w RecordData,
}

/// A field of a record or class.
#[derive(Clone, Copy, Debug)]
pub struct Field<'w> {
    /// As declared.
    pub name: &'w str,
    /// The type that its value was converted to.
    pub declared_type: Type<'w>,
    /// After all `let`s.
    pub value: Value<'w>,
    /// Declared with the `field` keyword.
    pub is_lenient: bool,
}

/// One statement or expression that took part in making a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The kind of statement or expression.
    pub kind: OriginKind,
    /// The name that a `def` or `defm` gives (its keyword if it gives none), the variable of a
    /// `foreach`, the class of an instance, or the parent in a multiclass's list.
    pub place: Place,
}

/// Sorts records as they were defined. It cannot be kept: any new record shifts those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order<'w>(u32, PhantomData<&'w World>);

pub(super) fn fields<'w>(
    world: &'w World,
    layout: &'w Layout,
    values: &'w [ValueId],
) -> impl ExactSizeIterator<Item = Field<'w>> + Clone + use<'w> {
    layout.fields.iter().zip(values).map(|(field, &value)| Field {
        name: world.text(field.name),
        declared_type: Type::new(world, field.type_id),
        value: world.value(value),
        is_lenient: field.is_lenient,
    })
}

/// Each class once, parents after their own parents.
pub(super) fn distinct_superclasses<'w>(world: &'w World, parents: &[Name]) -> Vec<Class<'w>> {
    let classes: indexmap::IndexSet<_> = superclasses(world, parents).into_iter().collect();
    classes.into_iter().filter_map(|class| world.class(class)).collect()
}

impl<'w> Record<'w> {
    pub(super) fn new(world: &'w World, id: RecordId, data: &'w RecordData) -> Self {
        Self { world, id, data }
    }

    /// The world that it is read from.
    pub fn world(self) -> &'w World {
        self.world
    }

    /// Its handle, which outlives this world.
    pub fn id(self) -> RecordId {
        self.id
    }

    /// The value that stands for it.
    pub fn as_value(self) -> Value<'w> {
        self.world.value(ValueId::def(self.id))
    }

    /// As `llvm-tblgen` prints it, which may be `anonymous_N`.
    pub fn name(self) -> Cow<'w, str> {
        match self.name_bytes() {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }

    pub(crate) fn name_bytes(self) -> Cow<'w, [u8]> {
        let name = self.world.spelled(self.data.header().name);
        if let Some(label) = name.as_label() {
            self.world.note(|log| log.question(Question::Number(label)));
        }
        self.world.tables.name_bytes(&self.world.store, name)
    }

    /// Its name, or "" if that is a number. Unlike [`Self::name`], this stays as it is when an
    /// anonymous record is added before it.
    pub fn given_name(self) -> &'w str {
        let name = self.world.spelled(self.data.header().name);
        name.as_string().map_or("", |name| self.world.text(name))
    }

    /// The order of [`World::derived`].
    pub fn compare_names(self, other: Self) -> Ordering {
        // Anonymous records are numbered in the order of their definition.
        self.world.note(|log| log.aspect(Aspect::Order));
        let names = [self, other].map(|record| record.data.header().name);
        compare_names(&self.world.tables, &self.world.store, names)
    }

    /// Whether no statement gave it a name.
    pub fn is_anonymous(self) -> bool {
        self.data.header().is_anonymous
    }

    /// Whether a reported error left a field or parent out. Checking it would only repeat that error.
    pub fn is_broken(self) -> bool {
        self.data.header().is_broken
    }

    /// Its position among the records in the order of definition, which is that of LLVM's IDs.
    pub fn order(self) -> Order<'w> {
        self.world.note(|log| log.aspect(Aspect::Order));
        Order(self.world.tables.positions.get(self.id.index()).unwrap_or(u32::MAX), PhantomData)
    }

    pub(crate) fn parent_names(self) -> &'w [Name] {
        &self.world.store.lineage(self.data.header().lineage).parents
    }

    /// Whether it derives from `class`, however indirectly.
    pub fn is_a(self, class: impl Key) -> bool {
        class
            .resolve(self.world)
            .is_some_and(|class| self.world.tables.derives(self.parent_names(), class))
    }

    /// The direct parents, in the order written.
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Class<'w>> {
        self.parent_names().iter().filter_map(move |&class| self.world.class(class))
    }

    /// All superclasses, each after its own parents.
    pub fn classes(self) -> Vec<Class<'w>> {
        distinct_superclasses(self.world, self.parent_names())
    }

    /// Equal for records with the same direct parents, so it can key what follows from the classes.
    pub fn record_type(self) -> Type<'w> {
        self.as_value().value_type()
    }

    #[inline]
    pub(crate) fn layout(self) -> &'w Layout {
        self.world.store.layout(self.data.header().layout)
    }

    /// In the order of their declaration.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'w>> + Clone {
        fields(self.world, self.layout(), self.data.values())
    }

    /// The values of [`Self::fields`], without the cost of their names.
    pub fn values(self) -> impl ExactSizeIterator<Item = Value<'w>> + Clone {
        self.data.values().iter().map(move |&value| self.world.value(value))
    }

    /// The field with its type.
    pub fn field(self, name: impl Key) -> Option<Field<'w>> {
        let slot = self.layout().slot(name.resolve(self.world)?)?;
        self.fields().nth(slot)
    }

    /// The value of a field.
    #[inline]
    pub fn get(self, field: impl Key) -> Option<Value<'w>> {
        let slot = self.layout().slot(field.resolve(self.world)?)?;
        Some(self.world.value(self.data.values()[slot]))
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn int(self, field: impl Key) -> Option<i64> {
        self.get(field)?.int()
    }

    /// A `bit`, or a number that fits one.
    pub fn bit(self, field: impl Key) -> Option<bool> {
        self.get(field)?.bit()
    }

    /// A `string` or `code`.
    pub fn string(self, field: impl Key) -> Option<&'w str> {
        self.get(field)?.string()
    }

    /// The record in a field.
    pub fn def(self, field: impl Key) -> Option<Record<'w>> {
        self.get(field)?.def()
    }

    /// The dag in a field.
    pub fn dag(self, field: impl Key) -> Option<Dag<'w>> {
        self.get(field)?.dag()
    }

    /// Empty if the field is not a list.
    pub fn list(self, field: impl Key) -> List<'w> {
        self.get(field).and_then(Value::list).unwrap_or(List::empty(self.world))
    }

    /// The records in a list.
    pub fn defs(self, field: impl Key) -> impl DoubleEndedIterator<Item = Record<'w>> + Clone {
        self.list(field).iter().filter_map(Value::def)
    }

    /// The name in its `def`, or the class of its `Class<args>`.
    pub fn place(self) -> Place {
        let frames = self.world.store.frames(self.data.header().origin);
        self.world.place(frames.last().expect("an origin has a frame").span)
    }

    /// The chain that made it, outermost first. The last is its `def` or `Class<args>`.
    pub fn origin(self) -> impl Iterator<Item = Origin> + 'w {
        let frames = self.world.store.frames(self.data.header().origin);
        frames.map(move |frame| Origin { kind: frame.kind, place: self.world.place(frame.span) })
    }
}

/// As `--print-records` shows it, less the `def`.
impl fmt::Display for Record<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = self.world.printer(super::value::DISPLAY_LIMIT);
        printer.value(ValueId::def(self.id));
        printer.body(self.parent_names(), self.layout(), self.data.values());
        formatter.write_str(&printer.finish())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name())
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Record<'_> {}

impl std::hash::Hash for Record<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
