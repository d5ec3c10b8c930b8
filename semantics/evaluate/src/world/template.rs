//! The views of classes, multiclasses and global variables.

use super::record::{distinct_superclasses, fields};
use super::{Field, Key, Type, Value, World};
use crate::Place;
use crate::store::{ClassData, MulticlassData, Name, Template};

/// The view of a `class`.
#[derive(Clone, Copy)]
pub struct Class<'w> {
    world: &'w World,
    pub(crate) data: &'w ClassData,
}

/// The view of a `multiclass`.
#[derive(Clone, Copy)]
pub struct Multiclass<'w> {
    world: &'w World,
    data: &'w MulticlassData,
}

/// An argument of a class or multiclass.
#[derive(Clone, Copy, Debug)]
pub struct TemplateArgument<'w> {
    /// Without the name of its owner.
    pub name: &'w str,
    /// As written.
    pub declared_type: Type<'w>,
    /// `None` if the argument must be given.
    pub default: Option<Value<'w>>,
    /// Of its name.
    pub place: Place,
}

/// A top-level `defvar` or `defset`.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'w> {
    /// As declared.
    pub name: &'w str,
    /// Of a `defset`, the list of its records.
    pub value: Value<'w>,
    /// Of its name.
    pub place: Place,
}

fn arguments<'w>(
    world: &'w World,
    template: &'w Template,
) -> impl ExactSizeIterator<Item = TemplateArgument<'w>> {
    template.parameters.iter().map(|parameter| TemplateArgument {
        name: world.text(parameter.name),
        declared_type: Type::new(world, parameter.type_id),
        default: parameter.is_optional.then(|| world.value(parameter.default)),
        place: world.place(parameter.span),
    })
}

impl<'w> Class<'w> {
    pub(super) fn new(world: &'w World, data: &'w ClassData) -> Self {
        Self { world, data }
    }

    /// As declared.
    pub fn name(self) -> &'w str {
        self.world.text(self.key())
    }

    /// Its name as a handle.
    pub fn key(self) -> Name {
        self.data.template.name
    }

    /// The name in its definition.
    pub fn place(self) -> Place {
        self.world.place(self.data.template.span)
    }

    /// In order, without `NAME`.
    pub fn template_arguments(self) -> impl ExactSizeIterator<Item = TemplateArgument<'w>> {
        arguments(self.world, &self.data.template)
    }

    /// Whether it is `class` or derives from it.
    pub fn is_a(self, class: impl Key) -> bool {
        class.resolve(self.world).is_some_and(|class| self.data.derives_from(class))
    }

    pub(crate) fn parent_names(self) -> &'w [Name] {
        &self.world.store.lineage(self.data.body.header.lineage).parents
    }

    /// The direct parents, in the order written.
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Class<'w>> {
        self.parent_names().iter().filter_map(move |&class| self.world.class(class))
    }

    /// All superclasses, each after its own parents.
    pub fn classes(self) -> Vec<Class<'w>> {
        distinct_superclasses(self.world, self.parent_names())
    }

    /// Its own and inherited fields, with values that may hold template arguments.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'w>> + Clone {
        fields(
            self.world,
            self.world.store.layout(self.data.body.header.layout),
            &self.data.body.values,
        )
    }

    /// Its own or an inherited one.
    pub fn field(self, name: impl Key) -> Option<Field<'w>> {
        let slot = self
            .world
            .store
            .layout(self.data.body.header.layout)
            .slot(name.resolve(self.world)?)?;
        self.fields().nth(slot)
    }
}

impl PartialEq for Class<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Class<'_> {}

impl std::fmt::Debug for Class<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl<'w> Multiclass<'w> {
    pub(super) fn new(world: &'w World, data: &'w MulticlassData) -> Self {
        Self { world, data }
    }

    /// As declared.
    pub fn name(self) -> &'w str {
        self.world.text(self.data.template.name)
    }

    /// The name in its definition.
    pub fn place(self) -> Place {
        self.world.place(self.data.template.span)
    }

    /// In order, without `NAME`.
    pub fn template_arguments(self) -> impl ExactSizeIterator<Item = TemplateArgument<'w>> {
        arguments(self.world, &self.data.template)
    }
}
