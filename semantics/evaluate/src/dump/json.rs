//! The `--dump-json` format. It is streamed, since a large target's is a gigabyte.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::{drain_if_full, records_by_name};
use crate::store::{Kind, Name, Printer, Span, ValueId, superclasses};
use crate::{File, Record, World, limits};

/// Writes the JSON value that `llvm-tblgen --dump-json` does.
pub fn json(world: &World, out: &mut dyn Write) -> io::Result<()> {
    let records = records_by_name(world);
    let mut instances: FxHashMap<Name, Vec<&[u8]>> = FxHashMap::default();
    for (name, record) in &records {
        for class in superclasses(world, record.parent_names()) {
            instances.entry(class).or_default().push(name);
        }
    }

    let mut json = Json {
        world,
        out: Vec::new(),
        printer: world.printer(limits::MEMORY),
        lines: FxHashMap::default(),
    };
    json.raw("{\"!instanceof\":");
    json.sequence("{}", world.classes(), |json, class| {
        json.key(class.name().as_bytes());
        json.sequence("[]", instances.get(&class.key()).into_iter().flatten(), |json, name| {
            json.string(name)
        });
    });
    json.raw(",\"!tablegen_json_version\":1");
    for (name, record) in &records {
        json.raw(",");
        json.key(name);
        json.record(name, *record);
        drain_if_full(&mut json.out, out)?;
    }
    json.raw("}\n");
    out.write_all(&json.out)
}

struct Json<'w> {
    world: &'w World,
    out: Vec<u8>,
    printer: Printer<'w>,
    /// The base name of each file, and the offsets of its line ends.
    lines: FxHashMap<File, (String, Vec<usize>)>,
}

impl Json<'_> {
    fn raw(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn string(&mut self, text: &[u8]) {
        // Writing to a vector cannot fail.
        let _ = serde_json::to_writer(&mut self.out, &String::from_utf8_lossy(text));
    }

    fn name(&mut self, name: Name) {
        self.string(self.world.store.names.bytes(name));
    }

    fn key(&mut self, key: &[u8]) {
        self.string(key);
        self.raw(":");
    }

    fn sequence<T>(
        &mut self,
        brackets: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.raw(&brackets[..1]);
        for (position, item) in items.into_iter().enumerate() {
            if self.out.len() > limits::MEMORY {
                break;
            }
            if position > 0 {
                self.raw(",");
            }
            write(self, item);
        }
        self.raw(&brackets[1..]);
    }

    fn record(&mut self, name: &[u8], record: Record<'_>) {
        let store = &self.world.store;
        let fields = &record.layout().fields;
        self.raw(if record.is_anonymous() {
            "{\"!anonymous\":true"
        } else {
            "{\"!anonymous\":false"
        });
        self.raw(",\"!fields\":");
        self.sequence("[]", fields.iter().filter(|field| field.is_lenient), |json, field| {
            json.name(field.name)
        });
        self.raw(",\"!locs\":");
        let frames = store.frames(record.data.header().origin);
        let spans: Vec<_> =
            frames.filter_map(|frame| Some(Span { range: frame.listed?, ..frame.span })).collect();
        self.sequence("[]", spans.into_iter().rev(), Self::location);
        self.raw(",\"!name\":");
        self.string(name);
        self.raw(",\"!superclasses\":");
        self.sequence("[]", superclasses(self.world, record.parent_names()), Self::name);
        let mut sorted: Vec<_> = fields
            .iter()
            .map(|field| store.names.bytes(field.name))
            .zip(record.data.values())
            .collect();
        sorted.sort_unstable_by_key(|&(name, _)| name);
        for (name, &value) in sorted {
            self.raw(",");
            self.key(name);
            self.value(value);
        }
        self.raw("}");
    }

    fn location(&mut self, span: Span) {
        let place = self.world.place(span);
        let (name, line_ends) = self.lines.entry(place.file).or_insert_with(|| {
            let Some(source) = self.world.source(place.file) else { return Default::default() };
            let text = source.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', text)
                .filter(|&end| !text[end..].starts_with(b"\r\n"));
            (
                source.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                ends.collect(),
            )
        });
        let line = 1 + line_ends.partition_point(|&end| end < place.range.start().into());
        let location = format!("{name}:{line}");
        self.string(location.as_bytes());
    }

    fn value(&mut self, value: ValueId) {
        let store = &self.world.store;
        if value == ValueId::UNSET {
            self.raw("null");
        } else if let Some(text) = value.as_string() {
            self.name(text);
        } else if let Some(width) = store.bits_width(value) {
            self.sequence(
                "[]",
                (0..width).filter_map(|position| store.bits_element(value, position)),
                Self::value,
            );
        } else if let Some(number) = store.numeric(value) {
            let _ = write!(self.out, "{number}");
        } else if let Some(elements) = store.operands(value, Kind::List) {
            crate::with_stack(|| self.sequence("[]", elements.iter().copied(), Self::value));
        } else {
            crate::with_stack(|| self.object(value));
        }
    }

    /// A value that JSON has no form for.
    fn object(&mut self, value: ValueId) {
        let store = &self.world.store;
        let variable_bit = |operands: &[ValueId]| {
            Some((store.variable_name(operands[0])?, operands[1].as_number()))
        };
        let mut variable = store.variable_name(value);
        if value.as_def().is_some() {
            self.raw("{\"def\":");
            self.printable(value);
            self.raw(",\"kind\":\"def\"");
        } else if variable.is_some() {
            self.raw("{\"kind\":\"var\"");
        } else if let Some((name, bit)) = store.operands(value, Kind::BitOf).and_then(variable_bit)
        {
            let _ = write!(self.out, "{{\"index\":{bit},\"kind\":\"varbit\"");
            variable = Some(name);
        } else if let Some(operands) = store.operands(value, Kind::Dag) {
            self.dag(operands);
        } else {
            self.raw("{\"kind\":\"complex\"");
        }
        self.raw(",\"printable\":");
        self.printable(value);
        if let Some(name) = variable {
            self.raw(",\"var\":");
            self.name(name);
        }
        self.raw("}");
    }

    fn dag(&mut self, operands: &[ValueId]) {
        self.raw("{\"args\":");
        self.sequence("[]", operands[2..].chunks(2), |json, pair| {
            let name = if pair[1] == ValueId::ABSENT { ValueId::UNSET } else { pair[1] };
            json.sequence("[]", [pair[0], name], Self::value);
        });
        self.raw(",\"kind\":\"dag\"");
        if let Some(name) = operands[1].as_string() {
            self.raw(",\"name\":");
            self.name(name);
        }
        self.raw(",\"operator\":");
        self.value(operands[0]);
    }

    fn printable(&mut self, value: ValueId) {
        self.printer.value(value);
        let mut text = std::mem::take(&mut self.printer.out);
        self.string(&text);
        text.clear();
        self.printer.out = text;
    }
}
