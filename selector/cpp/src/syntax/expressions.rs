//! Lowers expressions and names.

use std::sync::Arc;

use tree_sitter::Node;

use super::ast::*;
use super::{Lowering, children, first_child};

fn binary_operator(text: &str) -> Option<Binary> {
    Some(match text {
        "+" => Binary::Add,
        "-" => Binary::Subtract,
        "*" => Binary::Multiply,
        "/" => Binary::Divide,
        "%" => Binary::Remainder,
        "&" => Binary::And,
        "|" => Binary::Or,
        "^" => Binary::Xor,
        "<<" => Binary::ShiftLeft,
        ">>" => Binary::ShiftRight,
        "==" => Binary::Equal,
        "!=" => Binary::NotEqual,
        "<" => Binary::Less,
        "<=" => Binary::LessOrEqual,
        ">" => Binary::Greater,
        ">=" => Binary::GreaterOrEqual,
        _ => return None,
    })
}

/// A literal has the first type that holds it. Only a decimal one skips the unsigned types.
fn number(text: &str) -> Option<Expression> {
    // The parser takes a sign into the literal, but it applies after the type is chosen.
    if let Some(magnitude) = text.strip_prefix('-') {
        return Some(Expression::Unary(Unary::Negate, Box::new(number(magnitude)?)));
    }
    let text = text.trim_start_matches('+').replace('\'', "").to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        _ if text.contains(['.', 'e']) => {
            return match text.strip_suffix('f') {
                Some(single) => single.parse::<f32>().ok().map(f64::from),
                None => text.parse().ok(),
            }
            .map(|value| Expression::Float { value, is_single: text.ends_with('f') });
        }
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    let (digits, suffix) = digits.split_at(digits.find(['u', 'l']).unwrap_or(digits.len()));
    let value = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let is_unsigned = suffix.contains('u');
    let ty = [IntegerType::INT, IntegerType::UNSIGNED, IntegerType::INT64]
        .into_iter()
        .filter(|ty| ty.bits == 64 || !suffix.contains('l'))
        .filter(|ty| if ty.is_signed { !is_unsigned } else { is_unsigned || radix != 10 })
        .find(|ty| ty.wrap(value) == value);
    Some(Expression::Integer(value, ty.unwrap_or(IntegerType::UINT64)))
}

/// Makes `(a && b) && c` into `a && (b && c)`. Where `a` is unknown, `c` then sees what `b` wrote.
fn logical(stops_at: bool, [left, right]: [Expression; 2]) -> Expression {
    let operands = match left {
        Expression::Logical { stops_at: inner, operands } if inner == stops_at => {
            let [first, second] = *operands;
            [first, logical(stops_at, [second, right])]
        }
        left => [left, right],
    };
    Expression::Logical { stops_at, operands: Box::new(operands) }
}

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> Expression {
        let is_broken = node.has_error() && node.kind() != "lambda_expression";
        self.nested(|this| if is_broken { None } else { this.try_expression(node) })
            .unwrap_or_else(|| Expression::Unsupported(self.excerpt(node)))
    }

    pub(super) fn field(&mut self, node: Node<'_>, field: &str) -> Option<Expression> {
        Some(self.expression(node.child_by_field_name(field)?))
    }

    fn boxed(&mut self, node: Node<'_>, field: &str) -> Option<Box<Expression>> {
        self.field(node, field).map(Box::new)
    }

    /// The object of `a.b` or `a->b`.
    fn receiver(&mut self, node: Node<'_>) -> Option<Box<Expression>> {
        let object = self.boxed(node, "argument")?;
        let is_arrow = self.text(node.child_by_field_name("operator")?) == "->";
        Some(if is_arrow { Box::new(Expression::Dereference(object)) } else { object })
    }

    fn sides(&mut self, node: Node<'_>) -> Option<Box<[Expression; 2]>> {
        Some(Box::new([self.field(node, "left")?, self.field(node, "right")?]))
    }

    pub(super) fn arguments(&mut self, list: Node<'_>) -> Vec<Expression> {
        children(list).into_iter().map(|argument| self.expression(argument)).collect()
    }

    fn try_expression(&mut self, node: Node<'_>) -> Option<Expression> {
        let operator =
            node.child_by_field_name("operator").map_or("", |node| self.text(node).trim_end());
        Some(match node.kind() {
            "number_literal" => number(self.text(node))?,
            "true" => Expression::Integer(1, IntegerType::BOOL),
            "false" => Expression::Integer(0, IntegerType::BOOL),
            "null" => Expression::Null,
            "this" => Expression::This,
            "char_literal" => match self.text(node).as_bytes() {
                [b'\'', byte, b'\''] => Expression::Integer((*byte).into(), IntegerType::INT),
                _ => return None,
            },
            "string_literal" | "concatenated_string" => Expression::Text(self.string(node)?.into()),
            "identifier" | "qualified_identifier" | "template_function" => {
                Expression::Name(self.path(node)?)
            }
            "type_descriptor" => match self.type_descriptor(node)? {
                // The parser cannot tell a constant from a type here.
                ty if ty.integer.is_none() && !ty.is_pointer => Expression::Name(ty.path),
                ty => Expression::Type(ty),
            },
            "parenthesized_expression" => self.expression(first_child(node)?),
            "initializer_list" => Expression::List(self.arguments(node)),
            "unary_expression" => {
                let operator = match operator {
                    "!" | "not" => Unary::Not,
                    "-" => Unary::Negate,
                    "+" => Unary::Plus,
                    _ => Unary::Complement,
                };
                Expression::Unary(operator, self.boxed(node, "argument")?)
            }
            "pointer_expression" if operator == "*" => {
                Expression::Dereference(self.boxed(node, "argument")?)
            }
            "pointer_expression" => Expression::AddressOf(self.boxed(node, "argument")?),
            "binary_expression" => match operator {
                "&&" | "and" => logical(false, *self.sides(node)?),
                "||" | "or" => logical(true, *self.sides(node)?),
                _ => Expression::Binary(binary_operator(operator)?, self.sides(node)?),
            },
            "assignment_expression" => match operator.strip_suffix('=')? {
                "" => Expression::Assign(None, self.sides(node)?),
                operator => Expression::Assign(Some(binary_operator(operator)?), self.sides(node)?),
            },
            "update_expression" => Expression::Step {
                operator: if operator == "++" { Binary::Add } else { Binary::Subtract },
                target: self.boxed(node, "argument")?,
                gives_old: !self.text(node).starts_with(operator),
            },
            "conditional_expression" => Expression::Conditional(Box::new([
                self.field(node, "condition")?,
                self.field(node, "consequence")?,
                self.field(node, "alternative")?,
            ])),
            "comma_expression" => Expression::Comma(self.sides(node)?),
            "field_expression" => Expression::Field(
                self.receiver(node)?,
                self.path(node.child_by_field_name("field")?)?.name,
            ),
            "subscript_expression" => Expression::Index(Box::new([
                self.field(node, "argument")?,
                self.expression(first_child(node.child_by_field_name("indices")?)?),
            ])),
            "call_expression" => self.call(node)?,
            "cast_expression" => Expression::Cast(
                Box::new(self.type_descriptor(node.child_by_field_name("type")?)?),
                self.boxed(node, "value")?,
            ),
            "compound_literal_expression" => Expression::Cast(
                Box::new(self.base_type(node.child_by_field_name("type")?)?),
                self.boxed(node, "value")?,
            ),
            "new_expression" => Expression::New(
                Box::new(self.base_type(node.child_by_field_name("type")?)?),
                node.child_by_field_name("arguments").map_or(Vec::new(), |n| self.arguments(n)),
            ),
            "sizeof_expression" => {
                Expression::SizeOf(self.boxed(node, "type").or_else(|| self.boxed(node, "value"))?)
            }
            "lambda_expression" => Expression::Lambda(Arc::new(self.lambda(node)?)),
            _ => return None,
        })
    }

    fn string(&self, node: Node<'_>) -> Option<String> {
        match node.kind() {
            "concatenated_string" => children(node).into_iter().map(|n| self.string(n)).collect(),
            _ => Some(self.text(node).strip_prefix('"')?.strip_suffix('"')?.to_owned()),
        }
    }

    fn call(&mut self, node: Node<'_>) -> Option<Expression> {
        let function = node.child_by_field_name("function")?;
        let mut arguments = self.arguments(node.child_by_field_name("arguments")?);
        Some(match function.kind() {
            "field_expression" => Expression::Method(
                self.receiver(function)?,
                self.path(function.child_by_field_name("field")?)?,
                arguments,
            ),
            "parenthesized_expression" => match self.expression(function) {
                // `(Type)(value)` reads as a call.
                Expression::Name(path) => Expression::Call(path, arguments),
                function => Expression::Apply(Box::new(function), arguments),
            },
            "template_function" if self.text(function).starts_with("static_cast") => {
                let ty = first_child(function.child_by_field_name("arguments")?)?;
                Expression::Cast(Box::new(self.type_descriptor(ty)?), Box::new(arguments.pop()?))
            }
            _ => match self.path(function) {
                Some(path) => Expression::Call(path, arguments),
                None => Expression::Apply(Box::new(self.expression(function)), arguments),
            },
        })
    }

    pub(super) fn path(&mut self, mut node: Node<'_>) -> Option<Path> {
        let is_global = ["::", "llvm::"].iter().any(|start| self.text(node).starts_with(start));
        let mut scopes = Vec::new();
        let mut arguments = None;
        loop {
            match node.kind() {
                "qualified_identifier" => {
                    if let Some(mut scope) = node.child_by_field_name("scope") {
                        if scope.kind() == "template_type" {
                            arguments = scope.child_by_field_name("arguments");
                            scope = scope.child_by_field_name("name")?;
                        }
                        scopes.extend(Some(self.text(scope)).filter(|&scope| scope != "llvm"));
                    }
                    node = node.child_by_field_name("name")?;
                }
                "template_function" | "template_method" | "template_type" => {
                    arguments = node.child_by_field_name("arguments");
                    node = node.child_by_field_name("name")?;
                }
                "dependent_name" => node = first_child(node)?,
                "identifier" | "field_identifier" | "type_identifier" | "primitive_type"
                | "operator_name" => break,
                _ => return None,
            }
        }
        Some(Path {
            id: Some(SyntaxId::fresh()),
            scope: scopes.join("::").into(),
            name: self.text(node).into(),
            is_global,
            arguments: arguments.map_or(Arc::default(), |list| self.arguments(list).into()),
        })
    }

    fn lambda(&mut self, node: Node<'_>) -> Option<Lambda> {
        let body = node.child_by_field_name("body")?;
        let mut function = self.signature(node.child_by_field_name("declarator"), None)?;
        function.body = Some(self.statement(body));

        let list = self.text(node.child_by_field_name("captures")?);
        let listed: Vec<&str> = list.trim_matches(['[', ']']).split(',').map(str::trim).collect();
        if listed.iter().any(|capture| capture.len() > 1 && capture.contains('=')) {
            return None;
        }
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut words: Vec<&str> = self.text(body).split(|c| !is_word(c)).collect();
        words.sort_unstable();
        words.dedup();
        let by_reference = |word: &str| {
            listed.iter().any(|capture| capture.strip_prefix('&') == Some(word))
                || listed.contains(&"&") && !listed.contains(&word)
        };
        let captures = words.into_iter().map(|word| (word.into(), by_reference(word))).collect();
        Some(Lambda { function, captures })
    }
}
