//! What the text of an IR module says about the subtarget of each function.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

/// The attributes without quotes that selection can ask about.
const KEYWORDS: [&str; 7] = [
    "minsize",
    "naked",
    "noimplicitfloat",
    "optnone",
    "optsize",
    "speculative_load_hardening",
    "strictfp",
];

/// An IR module, as far as its lines tell without parsing it.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its `target triple`.
    pub triple: Option<String>,
    pub(super) abi: Option<String>,
    functions: Vec<Function>,
    by_name: FxHashMap<String, usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub(super) name: String,
    /// Counted from 1.
    pub(super) line: usize,
    pub(super) attributes: BTreeMap<String, String>,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is well formed")
}

impl Module {
    /// Any text will do.
    pub fn new(text: &str) -> Self {
        static TRIPLE: LazyLock<Regex> =
            LazyLock::new(|| regex(r#"(?m)^\s*target\s+triple\s*=\s*"([^"]+)""#));
        static ABI: LazyLock<Regex> =
            LazyLock::new(|| regex(r#"(?m)^!.*!"target-abi",\s*!"([^"]+)""#));
        static GROUP: LazyLock<Regex> =
            LazyLock::new(|| regex(r"(?m)^\s*attributes\s+(#[0-9]+)\s*=(.*)"));
        static DEFINE: LazyLock<Regex> =
            LazyLock::new(|| regex(r#"(?m)^[ \t]*define\s[^@]*@(?:"([^"]*)"|([^\s(]+))\s*\("#));
        let first = |regex: &Regex| Some(regex.captures(text)?[1].to_owned());
        let groups = GROUP
            .captures_iter(text)
            .map(|found| found.extract())
            .map(|(_, [name, list])| (name, list))
            .collect();

        let mut module = Self { triple: first(&TRIPLE), abi: first(&ABI), ..Self::default() };
        let (mut line, mut counted) = (1, 0);
        for found in DEFINE.captures_iter(text) {
            let (whole, [name]) = (found.get_match().range(), found.extract().1);
            line += text[counted..whole.start].matches('\n').count();
            counted = whole.start;
            let mut attributes = BTreeMap::new();
            read_attributes(after_parameters(&text[whole.end..]), &groups, &mut attributes);
            module.by_name.insert(name.to_owned(), module.functions.len());
            module.functions.push(Function { name: name.to_owned(), line, attributes });
        }
        module
    }

    /// The names of the functions that it defines.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().map(|function| &*function.name)
    }

    /// The last function that starts at or before a line, counted from 1, or else the first.
    pub fn function_at(&self, line: usize) -> Option<&str> {
        let before = self.functions.iter().rfind(|function| function.line <= line);
        before.or(self.functions.first()).map(|function| &*function.name)
    }

    /// A log calls a block `FUNCTION:BLOCK`, and either may hold a colon.
    pub(super) fn function_of_block(&self, title: &str) -> Option<&Function> {
        title
            .rmatch_indices(':')
            .find_map(|(at, _)| self.by_name.get(&title[..at]))
            .map(|&index| &self.functions[index])
    }
}

/// The text between the parameters, which `rest` starts in, and the body.
fn after_parameters(rest: &str) -> &str {
    let mut depth = 1;
    let closes = |&(_, byte): &(usize, u8)| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    // A list that never closes must not make each function read the whole file.
    let end = rest.bytes().enumerate().take(1 << 16).find(closes);
    end.and_then(|(at, _)| rest[at + 1..].split(['{', '\n']).next()).unwrap_or_default()
}

fn read_attributes(
    list: &str,
    groups: &FxHashMap<&str, &str>,
    attributes: &mut BTreeMap<String, String>,
) {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r##"(?:section|partition|gc) "[^"]*"|"([^"]*)"(?:="([^"]*)")?|#[0-9]+|[a-z_]+"##)
    });
    for found in ATTRIBUTE.captures_iter(list) {
        let value = found.get(2).map_or("", |it| it.as_str());
        match (found.get(1), groups.get(&found[0])) {
            (Some(name), _) => _ = attributes.insert(name.as_str().to_owned(), value.to_owned()),
            (_, Some(group)) => read_attributes(group, &FxHashMap::default(), attributes),
            _ if KEYWORDS.contains(&&found[0]) => {
                _ = attributes.insert(found[0].to_owned(), String::new())
            }
            _ => {}
        }
    }
}
