//! Values as text, spelled as `llvm-tblgen` spells them.

use std::io::Write;

use super::{INSTANCE_PLACE, Kind, Label, Layout, Name, RecordId, Store, TypeId, ValueId};

/// Knows the parts of names that depend on the run.
pub(crate) trait Namer {
    fn number(&self, label: Label) -> u32;
    /// A string or an anonymous name.
    fn record_name(&self, record: RecordId) -> ValueId;
    fn parents(&self, class: Name) -> &[Name];
}

pub(crate) struct Printer<'a> {
    store: &'a Store,
    namer: &'a dyn Namer,
    pub(crate) out: Vec<u8>,
    /// Printing stops soon after this many bytes.
    limit: usize,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(store: &'a Store, namer: &'a dyn Namer, limit: usize) -> Self {
        Self { store, namer, out: Vec::new(), limit }
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    pub(crate) fn name(&mut self, name: Name) {
        self.out.extend_from_slice(self.store.names.bytes(name));
    }

    pub(crate) fn number(&mut self, number: i64) {
        // Writing to a vector cannot fail.
        let _ = write!(self.out, "{number}");
    }

    pub(crate) fn type_name(&mut self, type_id: TypeId) {
        self.text(&self.store.type_text(type_id));
    }

    /// Like [`Self::value`], but a string has no quotes.
    pub(crate) fn unquoted(&mut self, value: ValueId) {
        match value.as_string() {
            Some(text) => self.name(text),
            None => self.value(value),
        }
    }

    pub(crate) fn value(&mut self, value: ValueId) {
        if self.out.len() > self.limit {
            return;
        }
        if let Some(text) = value.as_string() {
            let (open, close) = if value.is_code() { ("[{", "}]") } else { ("\"", "\"") };
            self.text(open);
            self.name(text);
            self.text(close);
        } else if let Some(bit) = value.as_bit() {
            self.text(if bit { "1" } else { "0" });
        } else if let Some(record) = value.as_def() {
            self.unquoted(self.namer.record_name(record));
        } else if let Some(label) = value.as_label() {
            self.node(Kind::AnonymousName, TypeId::STRING, &[ValueId::number(label.index())]);
        } else if let Some(number) = self.store.int(value) {
            self.number(number);
        } else if let Some(width) = self.store.bits_width(value) {
            let store = self.store;
            let bits = (0..width).rev().filter_map(|position| store.bits_element(value, position));
            self.text("{ ");
            crate::with_stack(|| self.separated(bits, Self::value));
            self.text(" }");
        } else if let Some(node) = self.store.node(value) {
            crate::with_stack(|| self.node(node.kind(), node.type_id(), node.operands()));
        } else {
            self.text(if value == ValueId::FAILED { "<error>" } else { "?" });
        }
    }

    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            if self.out.len() > self.limit {
                break;
            }
            if position > 0 {
                self.text(", ");
            }
            print(self, item);
        }
    }

    fn named(&mut self, pair: &[ValueId]) {
        self.value(pair[0]);
        if let Some(name) = pair[1].as_string() {
            self.text(":$");
            self.name(name);
        }
    }

    /// Prints `pattern`, with each digit as that operand; after `'`, without quotes.
    fn pattern(&mut self, pattern: &str, operands: &[ValueId]) {
        let mut bytes = pattern.bytes();
        while let Some(byte) = bytes.next() {
            match byte {
                b'0'..=b'9' => self.value(operands[usize::from(byte - b'0')]),
                b'\'' => self
                    .unquoted(operands[bytes.next().map_or(0, |digit| usize::from(digit - b'0'))]),
                _ => self.out.push(byte),
            }
        }
    }

    pub(crate) fn node(&mut self, kind: Kind, type_id: TypeId, operands: &[ValueId]) {
        match kind {
            Kind::List => {
                self.text("[");
                self.separated(operands.iter().copied(), Self::value);
                self.text("]");
            }
            Kind::Dag => {
                self.text("(");
                self.named(operands);
                if operands.len() > 2 {
                    self.text(" ");
                }
                self.separated(operands[2..].chunks(2), Self::named);
                self.text(")");
            }
            Kind::AnonymousName => {
                self.text("anonymous_");
                self.number(self.namer.number(Label::new(operands[0].as_number())).into());
            }
            Kind::Instance => {
                self.pattern("'0<", &operands[INSTANCE_PLACE..]);
                self.separated(operands[INSTANCE_PLACE + 1..].chunks(2), |printer, pair| {
                    printer.pattern("1: 0", pair)
                });
                self.text(">");
            }
            Kind::Cond => {
                self.text("!cond(");
                self.separated(operands.chunks(2), |printer, arm| printer.pattern("0: 1", arm));
                self.text(")");
            }
            Kind::Variable => self.unquoted(operands[0]),
            Kind::BitOf => self.pattern("0{1}", operands),
            Kind::Field => self.pattern("0.'1", operands),
            Kind::Element | Kind::Slice => self.pattern("0[1]", operands),
            Kind::InclusiveRange => self.pattern("0...1", operands),
            Kind::Foldl => self.pattern("!foldl(0, 1, '3, '4, 2)", operands),
            Kind::Foreach | Kind::Filter | Kind::Sort => {
                self.text(kind.operator_name());
                self.pattern("('2, 0, 1)", operands);
            }
            Kind::IsA | Kind::Exists | Kind::Instances => {
                self.call(kind, Some(TypeId::new(operands[1].as_number())), &operands[..1]);
            }
            Kind::Cast | Kind::GetDagArg => self.call(kind, Some(type_id), operands),
            _ => self.call(kind, None, operands),
        }
    }

    fn call(&mut self, kind: Kind, type_argument: Option<TypeId>, operands: &[ValueId]) {
        self.text(kind.operator_name());
        if let Some(type_id) = type_argument {
            self.text("<");
            self.type_name(type_id);
            self.text(">");
        }
        self.text("(");
        self.separated(operands.iter().copied(), Self::value);
        self.text(")");
    }

    /// `type name = value`, for a field or template argument.
    pub(crate) fn declaration(&mut self, type_id: TypeId, name: Name, value: ValueId) {
        if value.is_code() && type_id == TypeId::STRING {
            self.text("code");
        } else {
            self.type_name(type_id);
        }
        self.text(" ");
        self.name(name);
        self.text(" = ");
        self.value(value);
    }

    /// What follows the name of a record or class: its superclasses and fields.
    pub(crate) fn body(&mut self, parents: &[Name], layout: &Layout, values: &[ValueId]) {
        self.text(if parents.is_empty() { " {" } else { " {\t//" });
        for class in superclasses(self.namer, parents) {
            self.text(" ");
            self.name(class);
        }
        self.text("\n");
        for lenient in [true, false] {
            for (field, &value) in layout.fields.iter().zip(values) {
                if field.is_lenient == lenient {
                    self.text(if lenient { "  field " } else { "  " });
                    self.declaration(field.type_id, field.name, value);
                    self.text(";\n");
                }
            }
        }
        self.text("}\n");
    }

    /// What was printed, for a message or a tooltip.
    pub(crate) fn finish(mut self) -> String {
        let is_cut = self.out.len() > self.limit;
        self.out.truncate(self.limit);
        let text = String::from_utf8_lossy(&self.out);
        if is_cut { format!("{text}...") } else { text.into_owned() }
    }
}

/// All classes above a record, parents after their own parents. A class that is reached on two
/// paths is listed twice.
pub(crate) fn superclasses(namer: &dyn Namer, parents: &[Name]) -> Vec<Name> {
    let mut classes = Vec::new();
    let mut pending = parents.to_vec();
    // Stacked diamonds double the list at each level.
    while let Some(class) = pending.pop().filter(|_| classes.len() < crate::limits::LIST_LENGTH) {
        classes.push(class);
        pending.extend_from_slice(namer.parents(class));
    }
    classes.reverse();
    classes
}

impl Kind {
    /// The bang operator, with its `!`.
    pub(crate) fn operator_name(self) -> &'static str {
        match self {
            Self::Cond => "!cond",
            Self::Foreach => "!foreach",
            Self::Filter => "!filter",
            Self::Sort => "!sort",
            Self::Foldl => "!foldl",
            Self::IsA => "!isa",
            Self::Exists => "!exists",
            Self::Instances => "!instances",
            Self::Cast => "!cast",
            Self::Not => "!not",
            Self::Head => "!head",
            Self::Tail => "!tail",
            Self::Size => "!size",
            Self::Empty => "!empty",
            Self::GetDagOp => "!getdagop",
            Self::GetDagOpName => "!getdagopname",
            Self::LogTwo => "!logtwo",
            Self::ListFlatten => "!listflatten",
            Self::Repr => "!repr",
            Self::ToLower => "!tolower",
            Self::ToUpper => "!toupper",
            Self::Initialized => "!initialized",
            Self::Con => "!con",
            Self::Match => "!match",
            Self::Add => "!add",
            Self::Sub => "!sub",
            Self::Mul => "!mul",
            Self::Div => "!div",
            Self::And => "!and",
            Self::Or => "!or",
            Self::Xor => "!xor",
            Self::Shl => "!shl",
            Self::Sra => "!sra",
            Self::Srl => "!srl",
            Self::Eq => "!eq",
            Self::Ne => "!ne",
            Self::Le => "!le",
            Self::Lt => "!lt",
            Self::Ge => "!ge",
            Self::Gt => "!gt",
            Self::ListConcat => "!listconcat",
            Self::ListSplat => "!listsplat",
            Self::ListRemove => "!listremove",
            Self::StrConcat => "!strconcat",
            Self::Interleave => "!interleave",
            Self::SetDagOp => "!setdagop",
            Self::SetDagOpName => "!setdagopname",
            Self::GetDagArg => "!getdagarg",
            Self::GetDagName => "!getdagname",
            Self::If => "!if",
            Self::MakeDag => "!dag",
            Self::Range => "!range",
            Self::Subst => "!subst",
            Self::Substr => "!substr",
            Self::Find => "!find",
            Self::SetDagArg => "!setdagarg",
            Self::SetDagName => "!setdagname",
            Self::LargeInt
            | Self::Bits
            | Self::List
            | Self::Dag
            | Self::Variable
            | Self::BitOf
            | Self::AnonymousName
            | Self::Instance
            | Self::Field
            | Self::Element
            | Self::Slice
            | Self::InclusiveRange => "",
        }
    }
}
