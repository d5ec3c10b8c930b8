//! Our kinds of names, as the protocol's icons and colours.

use tower_lsp::lsp_types::{CompletionItemKind, SymbolKind};

use ide::Kind;

/// `supported` is empty for a client that knows only the kinds of the protocol's first version.
pub(super) fn symbol(kind: Kind, supported: &[SymbolKind]) -> SymbolKind {
    match exact_symbol(kind) {
        exact if supported.contains(&exact) => exact,
        SymbolKind::STRUCT => SymbolKind::CLASS,
        SymbolKind::TYPE_PARAMETER => SymbolKind::VARIABLE,
        SymbolKind::ENUM_MEMBER => SymbolKind::CONSTANT,
        SymbolKind::OPERATOR => SymbolKind::FUNCTION,
        old => old,
    }
}

fn exact_symbol(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Class => SymbolKind::CLASS,
        Kind::Multiclass => SymbolKind::INTERFACE,
        Kind::TypeAlias | Kind::ValueType => SymbolKind::STRUCT,
        Kind::TemplateArgument | Kind::SubRegIndex => SymbolKind::TYPE_PARAMETER,
        Kind::Variable | Kind::Operand => SymbolKind::VARIABLE,
        Kind::Field => SymbolKind::FIELD,
        Kind::Record | Kind::Macro => SymbolKind::CONSTANT,
        Kind::Register => SymbolKind::ENUM_MEMBER,
        Kind::RegisterClass => SymbolKind::ENUM,
        Kind::Instruction => SymbolKind::FUNCTION,
        Kind::Node | Kind::Operator | Kind::Keyword => SymbolKind::OPERATOR,
        Kind::File | Kind::Folder => SymbolKind::FILE,
        Kind::Block => SymbolKind::NAMESPACE,
    }
}

pub(super) fn completion(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Class => CompletionItemKind::CLASS,
        Kind::Multiclass => CompletionItemKind::INTERFACE,
        Kind::TypeAlias | Kind::ValueType => CompletionItemKind::STRUCT,
        Kind::SubRegIndex => CompletionItemKind::TYPE_PARAMETER,
        Kind::TemplateArgument | Kind::Variable | Kind::Operand => CompletionItemKind::VARIABLE,
        Kind::Field => CompletionItemKind::FIELD,
        Kind::Record | Kind::Macro => CompletionItemKind::CONSTANT,
        Kind::Register => CompletionItemKind::ENUM_MEMBER,
        Kind::RegisterClass => CompletionItemKind::ENUM,
        Kind::Instruction => CompletionItemKind::FUNCTION,
        Kind::Node | Kind::Operator => CompletionItemKind::OPERATOR,
        Kind::Keyword | Kind::Block => CompletionItemKind::KEYWORD,
        Kind::File => CompletionItemKind::FILE,
        Kind::Folder => CompletionItemKind::FOLDER,
    }
}

/// Standard types only, so that any theme tells the kinds apart.
pub(in crate::server) const TOKEN_TYPES: [&str; 14] = [
    "class",
    "interface",
    "type",
    "parameter",
    "variable",
    "property",
    "enumMember",
    "enum",
    "typeParameter",
    "function",
    "macro",
    "operator",
    "keyword",
    "comment",
];

/// After the standard ones, the exact kind, for those who want to colour it.
pub(in crate::server) const TOKEN_MODIFIERS: [&str; 10] = [
    "declaration",
    "readonly",
    "register",
    "registerClass",
    "subRegIndex",
    "valueType",
    "instruction",
    "node",
    "operand",
    "inactive",
];

/// An index into the types, and a set of modifiers.
#[derive(Clone, Copy)]
pub(super) struct TokenStyle(pub(super) u32, pub(super) u32);

impl TokenStyle {
    fn named(type_name: &str, modifiers: &[&str]) -> Option<Self> {
        let index = TOKEN_TYPES.iter().position(|it| *it == type_name)?;
        let bits = TOKEN_MODIFIERS.iter().zip(0..).filter(|(name, _)| modifiers.contains(name));
        Some(Self(index as u32, bits.map(|(_, bit)| 1 << bit).sum()))
    }

    pub(super) fn inactive() -> Option<Self> {
        Self::named("comment", &["inactive"])
    }

    pub(super) fn of(kind: Kind, is_declaration: bool) -> Option<Self> {
        let (type_name, modifier) = match kind {
            Kind::Class => ("class", ""),
            Kind::Multiclass => ("interface", ""),
            Kind::TypeAlias => ("type", ""),
            Kind::TemplateArgument => ("parameter", ""),
            Kind::Variable => ("variable", ""),
            Kind::Field => ("property", ""),
            Kind::Record => ("variable", "readonly"),
            Kind::Register => ("enumMember", "register"),
            Kind::RegisterClass => ("enum", "registerClass"),
            Kind::SubRegIndex => ("typeParameter", "subRegIndex"),
            Kind::ValueType => ("type", "valueType"),
            Kind::Instruction => ("function", "instruction"),
            Kind::Node => ("macro", "node"),
            Kind::Operand => ("parameter", "operand"),
            Kind::Macro => ("macro", ""),
            Kind::Operator => ("operator", ""),
            Kind::Keyword => ("keyword", ""),
            Kind::File | Kind::Folder | Kind::Block => return None,
        };
        Self::named(type_name, &[modifier, if is_declaration { "declaration" } else { "" }])
    }
}
