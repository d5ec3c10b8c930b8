//! The type that a value has, and the type that its place wants, without evaluating it.

use std::fmt;
use std::rc::Rc;

use evaluate::{Class, File, Record, TypeKind, Value};
use syntax::{BangOperator, SyntaxKind, SyntaxNode, literal};

use super::{Declaration, Resolver, Symbol, tree};
use crate::Kind;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Type<'w> {
    #[default]
    Unknown,
    Bit,
    Bits(usize),
    Int,
    String,
    Dag,
    List(Rc<Type<'w>>),
    /// A record that derives from all of these.
    Record(Rc<[Class<'w>]>),
    /// This very record, which may have fields that no class has.
    Def(Record<'w>),
}

impl<'w> Type<'w> {
    pub(crate) fn evaluated(evaluated: evaluate::Type<'w>) -> Self {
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

    pub(crate) fn of_value(value: Value<'w>) -> Self {
        value.def().map_or_else(|| Type::evaluated(value.value_type()), Type::Def)
    }

    pub(crate) fn of_class(class: Option<Class<'w>>) -> Self {
        class.map_or(Type::Unknown, |class| Type::Record([class].into()))
    }

    fn list(self) -> Self {
        Type::List(Rc::new(self))
    }

    pub(crate) fn element(&self) -> Self {
        match self {
            Type::List(element) => (**element).clone(),
            Type::Dag => Type::Dag,
            _ => Type::Unknown,
        }
    }

    pub(crate) fn classes(&self) -> Vec<Class<'w>> {
        match self {
            Type::Record(classes) => classes.to_vec(),
            Type::Def(record) => record.parents().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a value of this type may stand where `wanted` is. In doubt it may.
    pub(crate) fn fits(&self, wanted: &Type) -> bool {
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
    /// The type that is written directly in a declaration, list or operation.
    pub(crate) fn written_type(&self, node: &SyntaxNode) -> Type<'s> {
        let Some(written) = tree::declared_type(node) else { return Type::Unknown };
        let Some(first) = written.first_token() else { return Type::Unknown };
        match first.kind() {
            SyntaxKind::BitKeyword => Type::Bit,
            SyntaxKind::IntKeyword => Type::Int,
            SyntaxKind::StringKeyword | SyntaxKind::CodeKeyword => Type::String,
            SyntaxKind::DagKeyword => Type::Dag,
            SyntaxKind::ListKeyword => self.written_type(&written).list(),
            SyntaxKind::BitsKeyword => {
                let width = tree::tokens(&written).find_map(|token| literal::integer(token.text()));
                width
                    .and_then(|width| usize::try_from(width).ok())
                    .map_or(Type::Unknown, Type::Bits)
            }
            _ => match self.world.type_alias(first.text()) {
                Some((alias, _)) => Type::evaluated(alias),
                None => Type::of_class(self.world.class(first.text())),
            },
        }
    }

    pub(crate) fn type_of(&self, file: File, value: &SyntaxNode) -> Type<'s> {
        let infer = || self.nested(|| self.infer(file, value)).flatten().unwrap_or_default();
        // Each operand of a paste asks for the type of the first, at every level of nesting.
        if value.first_child().is_some() {
            self.value_types.get(value.clone(), infer)
        } else {
            infer()
        }
    }

    fn infer(&self, file: File, value: &SyntaxNode) -> Option<Type<'s>> {
        let first = || Some(self.type_of(file, &tree::values(value).next()?));
        Some(match value.kind() {
            SyntaxKind::IntegerLiteral | SyntaxKind::BoolLiteral => Type::Int,
            SyntaxKind::BinaryLiteral => {
                Type::Bits(literal::binary(value.first_token()?.text())?.1)
            }
            SyntaxKind::StringLiteral | SyntaxKind::CodeLiteral => Type::String,
            SyntaxKind::Dag => Type::Dag,
            SyntaxKind::Identifier => {
                self.type_of_symbol(&self.value_named(file, value, &value.first_token()?)?)
            }
            SyntaxKind::ClassValue => Type::of_class(self.world.class(value.first_token()?.text())),
            SyntaxKind::FieldAccess => first()?.field(tree::name_token(value)?.text()),
            SyntaxKind::List => match self.written_type(value) {
                Type::Unknown => self.common_type(file, tree::values(value)).list(),
                written => written.list(),
            },
            SyntaxKind::ListSlice => {
                let index = value.children().nth(1)?;
                let is_one = index.kind() != SyntaxKind::Range
                    && tree::commas_before(value, value.text_range().end()) == 0
                    && !matches!(self.type_of(file, &index), Type::List(_));
                if is_one { first()?.element() } else { first()? }
            }
            SyntaxKind::Paste => match first()? {
                Type::List(_) => self.common_type(file, tree::values(value)),
                _ => Type::String,
            },
            SyntaxKind::Operation => self.type_of_operation(file, value)?,
            _ => return None,
        })
    }

    fn common_type(&self, file: File, values: impl Iterator<Item = SyntaxNode>) -> Type<'s> {
        values.map(|value| self.type_of(file, &value)).fold(Type::Unknown, Type::join)
    }

    fn type_of_operation(&self, file: File, operation: &SyntaxNode) -> Option<Type<'s>> {
        use BangOperator::*;
        let operator = tree::operator_of(operation)?;
        let operand = |index| Some(self.type_of(file, &tree::values(operation).nth(index)?));
        Some(match operator {
            Cast | GetDagArg | GetDagOp => self.written_type(operation),
            Instances => self.written_type(operation).list(),
            If => self.common_type(file, tree::values(operation).skip(1)),
            Cond | Switch => {
                let arms = operation.children().filter(|it| it.kind() == SyntaxKind::Arm);
                let default = tree::values(operation).skip(1);
                let results = arms.filter_map(|arm| tree::values(&arm).nth(1)).chain(default);
                self.common_type(file, results)
            }
            ListConcat => self.common_type(file, tree::values(operation)),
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
                "bit" => Type::Bit,
                "int" => Type::Int,
                "string" => Type::String,
                "dag" => Type::Dag,
                _ => Type::Unknown,
            },
        })
    }

    pub(crate) fn type_of_symbol(&self, symbol: &Symbol) -> Type<'s> {
        match symbol {
            Symbol::Record(id) => Type::Def(self.world.record(*id)),
            Symbol::Declared(declaration) => self.type_of_declaration(declaration),
            Symbol::ImplicitName(..) => Type::String,
            _ => Type::Unknown,
        }
    }

    pub(crate) fn type_of_declaration(&self, declaration: &Declaration) -> Type<'s> {
        let (file, node) = (declaration.file, declaration.node());
        if declaration.kind != Kind::Variable {
            return self.written_type(&node);
        }
        self.variable_types.get(declaration.clone(), || {
            // Global variables of broken text can refer to each other.
            self.variable_types.get(declaration.clone(), Type::default);
            let operand = |index| tree::values(&node).nth(index).map(|it| self.type_of(file, &it));
            match node.kind() {
                SyntaxKind::Defset => self.written_type(&node),
                SyntaxKind::Defvar => match self.global_value(declaration) {
                    Some(value) => Type::of_value(value),
                    None => operand(0).unwrap_or_default(),
                },
                SyntaxKind::Foreach => match operand(0) {
                    None | Some(Type::Int) => Type::Int,
                    Some(list) => list.element(),
                },
                _ if is_accumulator(declaration, &node) => operand(0).unwrap_or_default(),
                _ => operand(1).unwrap_or_default().element(),
            }
        })
    }

    /// The value of a global `defvar` or `defset`.
    pub(crate) fn global_value(&self, declaration: &Declaration) -> Option<Value<'s>> {
        let variable = self.world.variable(declaration.name())?;
        (self.snapshot.to_current(variable.place)? == declaration.place()).then_some(variable.value)
    }

    /// The type that the place of a value calls for.
    pub(crate) fn expected_type(&self, file: File, value: &SyntaxNode) -> Type<'s> {
        self.nested(|| self.expect(file, value)).flatten().unwrap_or_default()
    }

    fn expect(&self, file: File, value: &SyntaxNode) -> Option<Type<'s>> {
        use BangOperator::*;
        let parent = value.parent()?;
        let outer = || self.expected_type(file, &parent);
        let position = || tree::values(&parent).position(|operand| operand == *value);
        Some(match parent.kind() {
            SyntaxKind::ArgumentList => self.type_of_declaration(&self.parameter_for(file, value)?),
            SyntaxKind::NamedArgument => {
                self.type_of_declaration(&self.parameter_for(file, &parent)?)
            }
            SyntaxKind::Field | SyntaxKind::Parameter => self.written_type(&parent),
            SyntaxKind::FieldLet | SyntaxKind::LetItem => {
                let name = tree::name_token(&parent)?;
                self.type_of_declaration(self.fields_named(file, &parent, name.text()).first()?)
            }
            SyntaxKind::List => match self.written_type(&parent) {
                Type::Unknown => outer().element(),
                written => written,
            },
            SyntaxKind::Bits | SyntaxKind::RangeList | SyntaxKind::Range => Type::Int,
            SyntaxKind::Paste => Some(outer()).filter(|it| matches!(it, Type::List(_)))?,
            SyntaxKind::Arm if position()? == 1 => self.expected_type(file, &parent.parent()?),
            SyntaxKind::Operation => match (tree::operator_of(&parent)?, position()?) {
                (If, 1..) | (ListConcat | ListRemove | Tail, _) | (Foldl, 0 | 4) => outer(),
                (Foreach, 2) | (ListSplat, 0) => outer().element(),
                (Add | And | Div | Mul | Not | Or | Shl | Sra | Srl | Sub | Xor, _) => Type::Int,
                (StrConcat | ToLower | ToUpper, _) => Type::String,
                (Con, _) => Type::Dag,
                _ => return None,
            },
            _ => return None,
        })
    }
}

fn is_accumulator(declaration: &Declaration, operation: &SyntaxNode) -> bool {
    tree::operator_of(operation) == Some(BangOperator::Foldl)
        && tree::commas_before(operation, declaration.token.text_range().start()) == 2
}
