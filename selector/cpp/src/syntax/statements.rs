//! Lowers statements.

use tree_sitter::Node;

use super::ast::*;
use super::{Lowering, children, first_child};

/// Macros that do nothing in a release build.
const DEBUG_MACROS: [&str; 4] = ["assert(", "assert (", "LLVM_DEBUG(", "DEBUG_WITH_TYPE("];

impl Lowering<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) -> Statement {
        let kind = self.nested(|this| this.statement_kind(node));
        let kind = kind.unwrap_or_else(|| StatementKind::Unsupported(self.excerpt(node)));
        self.placed(node, kind)
    }

    fn placed(&self, node: Node<'_>, kind: StatementKind) -> Statement {
        let range = (self.original)(node.start_byte())..(self.original)(node.end_byte());
        Statement { kind, range }
    }

    fn statements(&mut self, nodes: &[Node<'_>]) -> Vec<Statement> {
        nodes.iter().map(|&node| self.statement(node)).collect()
    }

    fn body(&mut self, node: Node<'_>, field: &str) -> Option<Statement> {
        let body = node.child_by_field_name(field)?;
        Some(self.scoped(body))
    }

    /// A declaration that is a whole branch ends with it.
    fn scoped(&mut self, node: Node<'_>) -> Statement {
        let statement = self.statement(node);
        match statement.kind {
            StatementKind::Declare(_) => self.placed(node, StatementKind::Block(vec![statement])),
            _ => statement,
        }
    }

    /// Puts what the head of a statement declares before it, in a block of their own.
    fn after(
        &self,
        mut setup: Vec<Statement>,
        node: Node<'_>,
        kind: StatementKind,
    ) -> StatementKind {
        if setup.is_empty() {
            return kind;
        }
        setup.push(self.placed(node, kind));
        StatementKind::Block(setup)
    }

    fn statement_kind(&mut self, node: Node<'_>) -> Option<StatementKind> {
        let nothing = StatementKind::Block(Vec::new());
        if DEBUG_MACROS.iter().any(|name| self.text(node).starts_with(name))
            && self.text(node).ends_with(");")
        {
            return Some(nothing);
        }
        // A block with an unreadable statement can still run up to that statement.
        let has_stray_text = node.has_error()
            && node.children(&mut node.walk()).any(|child| child.is_error() || child.is_missing());
        if has_stray_text && node.kind() != "compound_statement" {
            return None;
        }
        Some(match node.kind() {
            "compound_statement" => StatementKind::Block(self.statements(&children(node))),
            "expression_statement" => match first_child(node) {
                Some(expression) => StatementKind::Expression(self.expression(expression)),
                None => nothing,
            },
            "declaration" => StatementKind::Declare(self.variables(node)?),
            "alias_declaration" | "type_definition" => {
                let (name, ty) = self.alias(node)?;
                StatementKind::Alias(name, ty)
            }
            "enum_specifier" => StatementKind::Declare(self.enumerators(node)?),
            "return_statement" => {
                StatementKind::Return(first_child(node).map(|value| self.expression(value)))
            }
            "break_statement" => StatementKind::Break,
            "continue_statement" => StatementKind::Continue,
            "if_statement" => {
                let (setup, condition) = self.condition(node)?;
                let then = Box::new(self.body(node, "consequence")?);
                let otherwise = node.child_by_field_name("alternative").and_then(first_child);
                let otherwise = otherwise.map(|node| Box::new(self.scoped(node)));
                self.after(setup, node, StatementKind::If { condition, then, otherwise })
            }
            "switch_statement" => self.switch(node)?,
            "while_statement" => self.while_loop(node)?,
            "do_statement" => StatementKind::Loop(Box::new(Loop {
                condition: Some(self.field(node, "condition")?),
                update: None,
                body: self.body(node, "body")?,
                runs_first: true,
            })),
            "for_statement" => {
                let setup =
                    node.child_by_field_name("initializer").map(|setup| match setup.kind() {
                        "declaration" => self.statement(setup),
                        _ => {
                            let kind = StatementKind::Expression(self.expression(setup));
                            self.placed(setup, kind)
                        }
                    });
                let kind = StatementKind::Loop(Box::new(Loop {
                    condition: self.field(node, "condition"),
                    update: self.field(node, "update"),
                    body: self.body(node, "body")?,
                    runs_first: false,
                }));
                self.after(setup.into_iter().collect(), node, kind)
            }
            "for_range_loop" if node.child_by_field_name("initializer").is_none() => {
                StatementKind::ForEach {
                    variable: Box::new(
                        self.variable(node, node.child_by_field_name("declarator"))?,
                    ),
                    list: self.field(node, "right")?,
                    body: Box::new(self.body(node, "body")?),
                }
            }
            "attributed_statement" | "init_statement" => {
                self.statement_kind(*children(node).last()?)?
            }
            "labeled_statement" => StatementKind::Labeled(
                self.text(node.child_by_field_name("label")?).into(),
                Box::new(self.statement(*children(node).last()?)),
            ),
            "goto_statement" => {
                StatementKind::Goto(self.text(node.child_by_field_name("label")?).into())
            }
            // The outline has the classes.
            "struct_specifier"
            | "class_specifier"
            | "using_declaration"
            | "static_assert_declaration"
            | "preproc_call" => nothing,
            // The outline has the macro, and its use is what stops a run. But an included file may use it too.
            "preproc_def" | "preproc_function_def" if !self.text(node).contains("Action(") => {
                nothing
            }
            _ => return None,
        })
    }

    fn condition(&mut self, statement: Node<'_>) -> Option<(Vec<Statement>, Expression)> {
        let clause = statement.child_by_field_name("condition")?;
        if clause.has_error() {
            return Some((Vec::new(), Expression::Unsupported(self.excerpt(clause))));
        }
        let mut setup = self.statements(clause.child_by_field_name("initializer").as_slice());
        let value = clause.child_by_field_name("value")?;
        if value.kind() != "declaration" {
            return Some((setup, self.expression(value)));
        }
        let mut variable = self.variable(value, value.child_by_field_name("declarator"))?;
        variable.initializer = Initializer::Value(self.field(value, "value")?);
        let condition = Expression::Name(Path::plain(&variable.name));
        setup.push(self.placed(value, StatementKind::Declare(vec![variable])));
        Some((setup, condition))
    }

    fn while_loop(&mut self, node: Node<'_>) -> Option<StatementKind> {
        let (setup, condition) = self.condition(node)?;
        let mut body = self.body(node, "body")?;
        let mut condition = Some(condition);
        // A condition that declares a variable does so on every turn.
        if !setup.is_empty() {
            let test = StatementKind::If {
                condition: condition.take()?,
                then: Box::new(body),
                otherwise: Some(Box::new(self.placed(node, StatementKind::Break))),
            };
            body = self.placed(node, self.after(setup, node, test));
        }
        Some(StatementKind::Loop(Box::new(Loop {
            condition,
            update: None,
            body,
            runs_first: false,
        })))
    }

    fn switch(&mut self, node: Node<'_>) -> Option<StatementKind> {
        let (setup, value) = self.condition(node)?;
        let mut switch = Switch {
            id: SyntaxId::fresh(),
            value,
            labels: Vec::new(),
            default: None,
            body: Vec::new(),
        };
        let cases = children(node.child_by_field_name("body")?);
        for &case in &cases {
            if case.kind() != "case_statement" {
                return None;
            }
            let label = case.child_by_field_name("value");
            match label {
                Some(label) => switch.labels.push((self.expression(label), switch.body.len())),
                None => switch.default = Some(switch.body.len()),
            }
            for child in children(case).into_iter().filter(|&child| Some(child) != label) {
                if self.may_hide_label(child) {
                    return None;
                }
                let follows_jump = switch.labels.last().map(|label| label.1).max(switch.default)
                    < Some(switch.body.len())
                    && switch.body.last().is_some_and(|last| {
                        matches!(last.kind, StatementKind::Break | StatementKind::Return(_))
                    });
                if follows_jump
                    && child.kind() == "expression_statement"
                    && first_child(child).is_some()
                {
                    return None;
                }
                switch.body.push(self.statement(child));
            }
        }
        Some(self.after(setup, node, StatementKind::Switch(Box::new(switch))))
    }

    /// Labels in a macro, an included file or an inner block would be missed.
    fn may_hide_label(&self, statement: Node<'_>) -> bool {
        match statement.kind() {
            "compound_statement" => {
                children(statement).iter().any(|child| child.kind() == "case_statement")
            }
            "if_statement"
            | "switch_statement"
            | "for_statement"
            | "for_range_loop"
            | "preproc_def"
            | "preproc_function_def"
            | "preproc_call" => false,
            "expression_statement" if self.text(statement).starts_with("CASE") => true,
            kind => {
                kind.starts_with("preproc")
                    || statement.has_error() && !self.text(statement).starts_with("LLVM_DEBUG")
            }
        }
    }
}
