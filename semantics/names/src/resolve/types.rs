//! The type that a value has, and the type that its place wants, without evaluating it.

use std::fmt;
use std::rc::Rc;

use evaluate::{Class, File, Record, TypeKind, Value};
use syntax::ast::{self, Navigate, Node, Primitive};
use syntax::{BangOperator, ResultType};

use super::{Declaration, Meaning, Resolver};

/// What the text tells of the type of a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type<'w> {
    /// Nothing.
    #[default]
    Unknown,
    /// `bit`
    Bit,
    /// `bits<n>`
    Bits(usize),
    /// `int`
    Int,
    /// `string` or `code`
    String,
    /// `dag`
    Dag,
    /// `list<type>`
    List(Rc<Type<'w>>),
    /// A record that derives from all of these.
    Record(Rc<[Class<'w>]>),
    /// This very record, which may have fields that no class has.
    Def(Record<'w>),
}

impl<'w> Type<'w> {
    /// A type of the `World`.
    pub fn evaluated(evaluated: evaluate::Type<'w>) -> Self {
        match evaluated.kind() {
            TypeKind::Unknown => Type::Unknown,
            TypeKind::Bit => Type::Bit,
            TypeKind::Bits(width) => Type::Bits(width as usize),
            TypeKind::Int => Type::Int,
            TypeKind::String => Type::String,
            TypeKind::Dag => Type::Dag,
            TypeKind::List(element) => Type::evaluated(element).list(),
            TypeKind::Record(classes) => Type::Record(classes.into()),
        }
    }

    /// The type of a value of the `World`.
    pub fn of_value(value: Value<'w>) -> Self {
        value.def().map_or_else(|| Type::evaluated(value.value_type()), Type::Def)
    }

    /// The type of the records of a class, if that is known.
    pub fn of_class(class: Option<Class<'w>>) -> Self {
        class.map_or(Type::Unknown, |class| Type::Record([class].into()))
    }

    fn list(self) -> Self {
        Type::List(Rc::new(self))
    }

    /// What a loop over a list or dag binds.
    pub fn element(&self) -> Self {
        match self {
            Type::List(element) => (**element).clone(),
            Type::Dag => Type::Dag,
            _ => Type::Unknown,
        }
    }

    /// The nearest classes that a record of this type derives from.
    pub fn classes(&self) -> Vec<Class<'w>> {
        match self {
            Type::Record(classes) => classes.to_vec(),
            Type::Def(record) => record.parents().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a value of this type may stand where `wanted` is. In doubt it may.
    pub fn fits(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Type::Unknown, _) | (_, Type::Unknown) => true,
            (Type::Bit | Type::Bits(_) | Type::Int, Type::Bit | Type::Bits(_) | Type::Int) => true,
            (Type::String, Type::String) | (Type::Dag, Type::Dag) => true,
            (Type::List(element), Type::List(wanted)) => element.fits(wanted),
            (Type::Record(_) | Type::Def(_), Type::Record(_) | Type::Def(_)) => {
                let own = self.classes();
                wanted.classes().iter().all(|class| own.iter().any(|own| own.is_a(class.key())))
            }
            _ => false,
        }
    }

    /// The most that is true of both types.
    fn join(self, other: Self) -> Self {
        match (&self, &other) {
            (Type::Unknown, _) => other,
            (Type::List(left), Type::List(right)) => {
                (**left).clone().join((**right).clone()).list()
            }
            (Type::Record(_) | Type::Def(_), Type::Record(_) | Type::Def(_)) if self != other => {
                let theirs = other.classes();
                let mut pending = self.classes();
                let mut common: Vec<Class> = Vec::new();
                let mut seen = rustc_hash::FxHashSet::default();
                pending.reverse();
                while let Some(class) = pending.pop() {
                    if !seen.insert(class.key()) {
                        continue;
                    }
                    if theirs.iter().any(|their| their.is_a(class.key())) {
                        common.push(class);
                    } else {
                        pending.extend(class.parents().rev());
                    }
                }
                Type::Record(common.into())
            }
            _ => self,
        }
    }

    fn field(&self, name: &str) -> Self {
        if let Type::Def(record) = self
            && let Some(field) = record.field(name)
        {
            return field
                .value
                .def()
                .map_or_else(|| Type::evaluated(field.declared_type), Type::Def);
        }
        let field = self.classes().into_iter().find_map(|class| class.field(name));
        field.map_or(Type::Unknown, |field| Type::evaluated(field.declared_type))
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Unknown => formatter.write_str("?"),
            Type::Bit => formatter.write_str("bit"),
            Type::Bits(width) => write!(formatter, "bits<{width}>"),
            Type::Int => formatter.write_str("int"),
            Type::String => formatter.write_str("string"),
            Type::Dag => formatter.write_str("dag"),
            Type::List(element) => write!(formatter, "list<{element}>"),
            Type::Record(_) | Type::Def(_) => match &self.classes()[..] {
                [only] => formatter.write_str(only.name()),
                classes => {
                    let names: Vec<_> = classes.iter().map(|class| class.name()).collect();
                    write!(formatter, "{{{}}}", names.join(", "))
                }
            },
        }
    }
}

impl<'s> Resolver<'s> {
    /// What a written type stands for. A missing one is unknown.
    pub fn written_type(&self, written: Option<ast::Type>) -> Type<'s> {
        let known = |written| {
            Some(match written {
                ast::Type::PrimitiveType(it) => match it.primitive()? {
                    Primitive::Bit => Type::Bit,
                    Primitive::Int => Type::Int,
                    Primitive::String => Type::String,
                    Primitive::Dag => Type::Dag,
                },
                ast::Type::ListType(it) => self.written_type(it.element()).list(),
                ast::Type::BitsType(it) => Type::Bits(it.width()?.value()?.try_into().ok()?),
                ast::Type::NamedType(it) => {
                    let name = it.name()?;
                    match self.world.type_alias(name.text()) {
                        Some((alias, _)) => Type::evaluated(alias),
                        None => Type::of_class(self.world.class(name.text())),
                    }
                }
            })
        };
        written.and_then(known).unwrap_or_default()
    }

    /// The type that a value has.
    pub fn type_of(&self, file: File, value: &ast::Value) -> Type<'s> {
        let infer = || self.nested(|| self.infer(file, value)).flatten().unwrap_or_default();
        // Each operand of a paste asks for the type of the first, at every level of nesting.
        if value.first_child().is_some() {
            self.value_types.get(value.clone(), infer)
        } else {
            infer()
        }
    }

    fn infer(&self, file: File, value: &ast::Value) -> Option<Type<'s>> {
        use ast::Value as V;
        let type_of = |inner: Option<V>| Some(self.type_of(file, &inner?));
        Some(match value {
            V::IntegerLiteral(_) | V::BoolLiteral(_) => Type::Int,
            V::BinaryLiteral(binary) => Type::Bits(binary.width()?),
            V::StringLiteral(_) | V::CodeLiteral(_) => Type::String,
            V::Dag(_) => Type::Dag,
            V::Identifier(identifier) => self.type_of_meaning(&self.value_named(file, identifier)?),
            V::ClassValue(call) => Type::of_class(self.world.class(call.name()?.text())),
            V::FieldAccess(access) => type_of(access.base())?.field(access.name()?.text()),
            V::List(list) => match self.written_type(list.element_type()) {
                Type::Unknown => self.common_type(file, list.items()).list(),
                written => written.list(),
            },
            V::ListSlice(slice) => match type_of(slice.only_index()) {
                None | Some(Type::List(_)) => type_of(slice.base())?,
                Some(_) => type_of(slice.base())?.element(),
            },
            V::Paste(paste) => match type_of(paste.operands().next())? {
                Type::List(_) => self.common_type(file, paste.operands()),
                _ => Type::String,
            },
            V::Operation(operation) => self.type_of_operation(file, operation)?,
            V::Unset(_) | V::Bits(_) | V::BitSlice(_) => return None,
        })
    }

    fn common_type(&self, file: File, values: impl Iterator<Item = ast::Value>) -> Type<'s> {
        values.map(|value| self.type_of(file, &value)).fold(Type::Unknown, Type::join)
    }

    fn type_of_operation(&self, file: File, operation: &ast::Operation) -> Option<Type<'s>> {
        use BangOperator::*;
        let operator = operation.operator()?;
        let operand = |index| Some(self.type_of(file, &operation.operands().nth(index)?));
        Some(match operator {
            Cast | GetDagArg | GetDagOp => self.written_type(operation.ty()),
            Instances => self.written_type(operation.ty()).list(),
            If | Cond | Switch => self.common_type(file, operation.alternatives()?),
            ListConcat => self.common_type(file, operation.operands()),
            Head | ListFlatten => operand(0)?.element(),
            Tail | ListRemove => operand(0)?,
            Foldl => operand(0)?.join(operand(4)?),
            Filter | Sort => operand(1)?,
            Subst => operand(2)?,
            ListSplat => operand(0)?.list(),
            Foreach if operand(1)? == Type::Dag => Type::Dag,
            Foreach => operand(2)?.list(),
            Range => Type::Int.list(),
            _ => match operator.info().result {
                ResultType::Bit => Type::Bit,
                ResultType::Int => Type::Int,
                ResultType::String => Type::String,
                ResultType::Dag => Type::Dag,
                ResultType::Other(_) => Type::Unknown,
            },
        })
    }

    /// The type of a name that has this meaning.
    pub fn type_of_meaning(&self, meaning: &Meaning) -> Type<'s> {
        match meaning {
            Meaning::Record(id) => Type::Def(self.world.record(*id)),
            Meaning::Declared(declaration) => self.type_of_declaration(declaration),
            Meaning::ImplicitName(..) => Type::String,
        }
    }

    /// The type that is written in a declaration, or that a variable takes from its value.
    pub fn type_of_declaration(&self, declaration: &Declaration) -> Type<'s> {
        match declaration.node() {
            Node::Field(it) => self.written_type(it.ty()),
            Node::Parameter(it) => self.written_type(it.ty()),
            Node::Defset(it) => self.written_type(it.ty()),
            Node::Deftype(it) => self.written_type(it.ty()),
            // Global variables of broken text can refer to each other.
            _ => self.variable_types.get_cyclic(declaration.clone(), || {
                self.type_of_variable(declaration).unwrap_or_default()
            }),
        }
    }

    fn type_of_variable(&self, variable: &Declaration) -> Option<Type<'s>> {
        let type_of = |value: Option<ast::Value>| Some(self.type_of(variable.file, &value?));
        match variable.node() {
            Node::Defvar(it) => {
                self.global_value(variable).map(Type::of_value).or_else(|| type_of(it.value()))
            }
            Node::Foreach(it) => match type_of(it.list()) {
                None | Some(Type::Int) => Some(Type::Int),
                Some(list) => Some(list.element()),
            },
            Node::Operation(it) => {
                let position = it.commas_before(variable.token.text_range().start());
                match (it.operator()?, position) {
                    (BangOperator::Foldl, 2) => type_of(it.operands().next()),
                    _ => Some(type_of(it.operands().nth(1))?.element()),
                }
            }
            _ => None,
        }
    }

    /// The value of a global `defvar` or `defset`.
    pub fn global_value(&self, declaration: &Declaration) -> Option<Value<'s>> {
        let variable = self.world.variable(declaration.name())?;
        (self.texts.to_current(variable.place)? == declaration.place()).then_some(variable.value)
    }

    /// The type that the place of a value calls for.
    pub fn expected_type(&self, file: File, value: &ast::Value) -> Type<'s> {
        self.nested(|| self.expect(file, value)).flatten().unwrap_or_default()
    }

    fn expect(&self, file: File, value: &ast::Value) -> Option<Type<'s>> {
        use BangOperator::*;
        let parent = value.parent()?;
        let outer = || Some(self.expected_type(file, &parent.enclosing()?));
        let parameter =
            |argument| Some(self.type_of_declaration(&self.parameter_for(file, &argument)?));
        let field = |name| Some(self.type_of_declaration(self.fields_named(file, &name).first()?));
        Some(match parent.typed() {
            Node::ArgumentList(_) => parameter(ast::Argument::Positional(value.clone()))?,
            Node::NamedArgument(named) => parameter(ast::Argument::Named(named))?,
            Node::Field(it) => self.written_type(it.ty()),
            Node::Parameter(it) => self.written_type(it.ty()),
            Node::FieldLet(it) => field(it.name()?)?,
            Node::LetItem(it) => field(it.name()?)?,
            Node::List(list) => match self.written_type(list.element_type()) {
                Type::Unknown => outer()?.element(),
                written => written,
            },
            Node::Bits(_) | Node::RangeList(_) | Node::Range(_) => Type::Int,
            Node::Paste(_) => outer().filter(|it| matches!(it, Type::List(_)))?,
            Node::Arm(arm) if arm.value()? == *value => outer()?,
            Node::Operation(it) => {
                match (it.operator()?, it.operands().position(|it| it == *value)?) {
                    (If, 1..) | (ListConcat | ListRemove | Tail, _) | (Foldl, 0 | 4) => outer()?,
                    (Foreach, 2) | (ListSplat, 0) => outer()?.element(),
                    (Add | And | Div | Mul | Not | Or | Shl | Sra | Srl | Sub | Xor, _) => {
                        Type::Int
                    }
                    (StrConcat | ToLower | ToUpper, _) => Type::String,
                    (Con, _) => Type::Dag,
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}
