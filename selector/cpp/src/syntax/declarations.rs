//! Lowers types, variables and functions.

use std::sync::Arc;

use tree_sitter::Node;

use super::ast::*;
use super::{Lowering, children, first_child, parse_expression};

/// What a declarator says besides the type.
#[derive(Default)]
struct Declarator<'n> {
    name: Name,
    bindings: Vec<Name>,
    value: Option<Node<'n>>,
    function: Option<Node<'n>>,
}

impl Lowering<'_> {
    /// Lowers what `node` declares under `name`.
    pub(super) fn declaration(&mut self, node: Node<'_>, name: &str) -> Option<Parsed> {
        match node.kind() {
            "template_declaration" => {
                let parameters = children(node.child_by_field_name("parameters")?);
                let mut parsed = self.declaration(*children(node).last()?, name)?;
                let Parsed::Function(function) = &mut parsed else { return None };
                let parameters = parameters.into_iter().map(|node| self.template_parameter(node));
                function.template_parameters = parameters.collect::<Option<_>>()?;
                Some(parsed)
            }
            "alias_declaration" | "type_definition" => Some(Parsed::Alias(self.alias(node)?.1)),
            "function_definition" | "declaration" | "field_declaration" => {
                let mut result = self.declared_type(node)?;
                let declarator =
                    self.declarator(node.child_by_field_name("declarator"), &mut result)?;
                let Some(signature) = declarator.function else {
                    let mut variables = self.variables(node)?.into_iter();
                    return variables.find(|v| &*v.name == name).map(Parsed::Variable);
                };
                let mut function = self.signature(Some(signature), Some(result))?;
                for child in node.children(&mut node.walk()) {
                    match child.kind() {
                        "virtual" => function.is_virtual = true,
                        "compound_statement" => function.body = Some(self.statement(child)),
                        "field_initializer_list" => {
                            let list = children(child).into_iter().map(|n| self.initializer(n));
                            function.member_initializers = list.collect::<Option<_>>()?;
                        }
                        "default_method_clause" => {
                            let kind = StatementKind::Block(Vec::new());
                            function.body = Some(Statement { kind, range: 0..0 });
                        }
                        "ERROR" => return None,
                        _ => {}
                    }
                }
                Some(Parsed::Function(function))
            }
            _ => None,
        }
    }

    fn initializer(&mut self, node: Node<'_>) -> Option<(Name, Vec<Expression>)> {
        let [member, arguments] = children(node)[..] else { return None };
        Some((self.path(member)?.name, self.arguments(arguments)))
    }

    fn template_parameter(&mut self, node: Node<'_>) -> Option<TemplateParameter> {
        if node.kind().contains("type_parameter") {
            let name = first_child(node).map_or("", |name| self.text(name)).into();
            let default = node.child_by_field_name("default_type");
            let default = default.and_then(|ty| self.base_type(ty)).map(Expression::Type);
            return Some(TemplateParameter { name, ty: None, default });
        }
        let variable = self.variable(node, node.child_by_field_name("declarator"))?;
        let default = self.field(node, "default_value");
        Some(TemplateParameter { name: variable.name, ty: Some(variable.ty), default })
    }

    /// A function without its body. A lambda has no `result`, and may have no declarator.
    pub(super) fn signature(
        &mut self,
        declarator: Option<Node<'_>>,
        result: Option<Type>,
    ) -> Option<Function> {
        let mut function = Function {
            template_parameters: Vec::new(),
            parameters: Vec::new(),
            result: result.unwrap_or_else(|| Type::named(Path::plain("auto"))),
            is_const: false,
            is_virtual: false,
            member_initializers: Vec::new(),
            body: None,
        };
        for child in declarator.map(children).unwrap_or_default() {
            match child.kind() {
                "parameter_list" if self.text(child) != "(void)" => {
                    for node in children(child) {
                        let mut parameter =
                            self.variable(node, node.child_by_field_name("declarator"))?;
                        if let Some(default) = self.field(node, "default_value") {
                            parameter.initializer = Initializer::Value(default);
                        }
                        function.parameters.push(parameter);
                    }
                }
                "type_qualifier" => function.is_const |= self.text(child) == "const",
                "virtual_specifier" => function.is_virtual = true,
                "trailing_return_type" => {
                    function.result = self.type_descriptor(first_child(child)?)?
                }
                _ => {}
            }
        }
        Some(function)
    }

    pub(super) fn alias(&mut self, node: Node<'_>) -> Option<(Name, Type)> {
        match node.child_by_field_name("name") {
            Some(name) => {
                let ty = self.type_descriptor(node.child_by_field_name("type")?)?;
                Some((self.text(name).into(), ty))
            }
            None => {
                self.variable(node, node.child_by_field_name("declarator")).map(|v| (v.name, v.ty))
            }
        }
    }

    /// The enumerators of an `enum` inside a function, as constants.
    pub(super) fn enumerators(&mut self, node: Node<'_>) -> Option<Vec<Variable>> {
        let mut constants: Vec<Variable> = Vec::new();
        for enumerator in children(node.child_by_field_name("body")?) {
            let one = Expression::Integer(1, IntegerType::INT);
            let value = self.field(enumerator, "value").unwrap_or(match constants.last() {
                Some(last) => {
                    let last = Expression::Name(Path::plain(&last.name));
                    Expression::Binary(Binary::Add, Box::new([last, one]))
                }
                None => Expression::Integer(0, IntegerType::INT),
            });
            constants.push(Variable {
                name: self.text(enumerator.child_by_field_name("name")?).into(),
                bindings: Vec::new(),
                ty: Type::named(Path::plain("auto")),
                initializer: Initializer::Value(value),
                is_static: false,
            });
        }
        Some(constants)
    }

    pub(super) fn variables(&mut self, node: Node<'_>) -> Option<Vec<Variable>> {
        let mut variables: Vec<Variable> = Vec::new();
        let ty = node.child_by_field_name("type")?;
        if ty.kind() == "enum_specifier" && ty.child_by_field_name("body").is_some() {
            variables = self.enumerators(ty)?;
        }
        let mut cursor = node.walk();
        let mut has_child = cursor.goto_first_child();
        while has_child {
            match cursor.field_name() {
                Some("declarator") => variables.push(self.variable(node, Some(cursor.node()))?),
                Some("default_value") => {
                    let value = self.expression(cursor.node());
                    variables.last_mut()?.initializer = Initializer::Value(value);
                }
                _ => {}
            }
            has_child = cursor.goto_next_sibling();
        }
        Some(variables)
    }

    pub(super) fn variable(
        &mut self,
        node: Node<'_>,
        declarator: Option<Node<'_>>,
    ) -> Option<Variable> {
        let mut ty = self.declared_type(node)?;
        let Declarator { name, bindings, value, function } =
            self.declarator(declarator, &mut ty)?;
        let initializer = match (value, function) {
            (Some(list), _) if list.kind() == "argument_list" => {
                Initializer::Arguments(self.arguments(list))
            }
            (Some(value), _) => Initializer::Value(self.expression(value)),
            // `SDLoc DL(N);` reads as a function with a parameter of type `N`.
            (None, Some(function)) if node.kind() == "declaration" => {
                let arguments = self.text(function.child_by_field_name("parameters")?);
                match parse_expression(&format!("f{arguments}")) {
                    Parsed::Expression(Expression::Call(_, list)) => Initializer::Arguments(list),
                    _ => return None,
                }
            }
            (None, _) => Initializer::None,
        };
        let is_static = self.has_specifier(node, &["static"]);
        Some(Variable { name, bindings, ty, initializer, is_static })
    }

    fn has_specifier(&self, node: Node<'_>, words: &[&str]) -> bool {
        children(node).into_iter().any(|child| {
            matches!(child.kind(), "type_qualifier" | "storage_class_specifier")
                && words.contains(&self.text(child))
        })
    }

    /// The type before the declarators. A constructor has none, and gets `void`.
    fn declared_type(&mut self, node: Node<'_>) -> Option<Type> {
        let ty = match node.child_by_field_name("type") {
            Some(ty) => self.base_type(ty)?,
            None => Type::named(Path::plain("void")),
        };
        Some(Type { is_const: self.has_specifier(node, &["const", "constexpr"]), ..ty })
    }

    pub(super) fn type_descriptor(&mut self, node: Node<'_>) -> Option<Type> {
        let mut ty = self.declared_type(node.child_by_field_name("type").and(Some(node))?)?;
        self.declarator(node.child_by_field_name("declarator"), &mut ty)?;
        Some(ty)
    }

    pub(super) fn base_type(&mut self, node: Node<'_>) -> Option<Type> {
        match node.kind() {
            "type_descriptor" => self.type_descriptor(node),
            "placeholder_type_specifier" => Some(Type::named(Path::plain("auto"))),
            "sized_type_specifier" => {
                let has = |word: &str| self.text(node).split_whitespace().any(|each| each == word);
                let sizes = [("char", 8), ("short", 16), ("long", 64)];
                let bits = sizes.into_iter().find(|(word, _)| has(word)).map_or(32, |size| size.1);
                let integer = Some(IntegerType { bits, is_signed: !has("unsigned") });
                (!has("double")).then(|| Type { integer, ..Type::named(Path::plain("int")) })
            }
            "enum_specifier" | "struct_specifier" | "class_specifier" => {
                match node.child_by_field_name("name") {
                    Some(name) => self.base_type(name),
                    None if node.kind() == "enum_specifier" => {
                        Some(Type::named(Path::plain("int")))
                    }
                    None => Some(Type::named(Path::plain(self.text(node.next_named_sibling()?)))),
                }
            }
            // Its members share their bits, so none of them is ever known.
            "union_specifier" => Some(Type::named(Path::plain("auto"))),
            "dependent_type" => self.base_type(first_child(node)?),
            _ => self.path(node).map(Type::named),
        }
    }

    /// Walks a declarator inwards, and adds its pointers, references and lengths to `ty`.
    fn declarator<'n>(
        &mut self,
        mut next: Option<Node<'n>>,
        ty: &mut Type,
    ) -> Option<Declarator<'n>> {
        let mut declarator = Declarator::default();
        while let Some(node) = next {
            next = node.child_by_field_name("declarator");
            match node.kind().trim_start_matches("abstract_") {
                "init_declarator" => declarator.value = node.child_by_field_name("value"),
                "pointer_declarator" => ty.is_pointer = true,
                "reference_declarator" => {
                    ty.is_reference = true;
                    next = first_child(node);
                }
                "array_declarator" => {
                    let length = self.field(node, "size").map(Arc::new);
                    ty.lengths.insert(0, length);
                }
                "operator_cast" => {}
                "function_declarator" => declarator.function = Some(node),
                "parenthesized_declarator" | "attributed_declarator" => next = first_child(node),
                "structured_binding_declarator" => {
                    let names = children(node).into_iter();
                    declarator.bindings = names.map(|name| self.text(name).into()).collect();
                }
                _ => declarator.name = self.path(node)?.name,
            }
        }
        Some(declarator)
    }
}
