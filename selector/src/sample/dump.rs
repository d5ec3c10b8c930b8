//! Reads what `llc` prints: "Cannot select" messages and the DAGs of `-debug-only=isel`.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{NODE_LIMIT, Problem, Question, Sample, WrittenSettings, keep_alive, term};
use crate::dag::{
    Dag, Extension, Indexing, Memory, Node, NodeId, Opcode, Ordering, Payload, Type, Value,
};
use crate::vocabulary::Vocabulary;

const FAILURE: &str = "Cannot select: ";
/// The stage that selection starts from.
const LAST_STAGE: &str = "Optimized legalized selection DAG:";

/// `ID: TYPES = NAME FLAGS<DETAILS> OPERANDS`
struct Line {
    range: Range<usize>,
    id: String,
    types: String,
    rest: String,
}

impl Line {
    fn parse(text: &str, range: Range<usize>) -> Option<Line> {
        let (id, rest) = text.trim().split_once(": ")?;
        let (types, rest) = rest.split_once(" = ")?;
        is_id(id).then(|| Line { range, id: id.into(), types: types.into(), rest: rest.into() })
    }
}

fn is_id(text: &str) -> bool {
    let is_number = |digits: &str, radix| u64::from_str_radix(digits, radix).is_ok();
    text.strip_prefix('t').is_some_and(|digits| is_number(digits, 10))
        || text.strip_prefix("0x").is_some_and(|digits| is_number(digits, 16))
}

/// The lines of `text` without colour codes, each with its range.
fn plain_lines(text: &str) -> Vec<(String, Range<usize>)> {
    let mut end = 0;
    let plain = |line: &str| {
        let mut pieces = line.split('\u{1b}');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |plain, piece| {
            plain + piece.split_once('m').map_or("", |(_, after)| after)
        })
    };
    text.split_inclusive('\n')
        .map(|line| {
            end += line.len();
            let start = end - line.trim_start().len();
            (plain(line.trim()), start..start + line.trim().len())
        })
        .collect()
}

pub(super) fn is_dump(text: &str) -> bool {
    !text.trim_start().starts_with('(')
        && plain_lines(text)
            .into_iter()
            .any(|(line, range)| line.contains(FAILURE) || Line::parse(&line, range).is_some())
}

/// The `-mcpu` and `-mattr` of an `llc` command line among pasted text, as a crash report has one.
pub fn pasted_settings(text: &str) -> Option<WrittenSettings> {
    let command = text.lines().find(|line| line.contains("llc"))?;
    let is_setting = |word: &&str| {
        ["mcpu=", "mattr="].iter().any(|option| word.trim_start_matches('-').starts_with(option))
    };
    let options: Vec<&str> = command.split_whitespace().filter(is_setting).collect();
    let mut settings = WrittenSettings::default();
    settings.read_subtarget(&options.join(" "), 0).ok()?;
    (!options.is_empty()).then_some(settings)
}

pub(super) fn read(vocabulary: &Vocabulary, text: &str) -> Result<Question, Problem> {
    let lines = plain_lines(text);
    let nodes_after = |index: usize| -> Vec<Line> {
        lines[index + 1..]
            .iter()
            .skip_while(|(line, _)| line.starts_with("SelectionDAG has"))
            .filter(|(line, _)| !line.is_empty())
            .map_while(|(line, range)| Line::parse(line, range.clone()))
            .collect()
    };

    if let Some(index) = lines.iter().position(|(line, _)| line.contains(FAILURE)) {
        let (line, range) = &lines[index];
        let subject = line.split_once(FAILURE).map_or("", |(_, subject)| subject);
        if let Some((_, name)) = subject.split_once("intrinsic %") {
            return intrinsic(vocabulary, name, range.clone())
                .map(|(record, _)| Question::Intrinsic(record));
        }
        let root = Line::parse(subject, range.clone())
            .ok_or_else(|| Problem::new(range.clone(), "expected a node after `Cannot select:`"))?;
        let mut nodes = nodes_after(index);
        nodes.insert(0, root);
        return Ok(Question::Dags(vec![Reader::read(vocabulary, &nodes, Some(0), None)?]));
    }

    let is_heading = |line: &str| line.contains("election DAG:");
    let Some((last, _)) = lines.iter().rfind(|(line, _)| is_heading(line)) else {
        let nodes: Vec<_> =
            lines.iter().filter_map(|(line, range)| Line::parse(line, range.clone())).collect();
        return Ok(Question::Dags(vec![Reader::read(vocabulary, &nodes, None, None)?]));
    };
    // An excerpt may end before the last stage. Then the latest stage that it has will do.
    let has_last_stage = lines.iter().any(|(line, _)| line.starts_with(LAST_STAGE));
    let stage = if has_last_stage { LAST_STAGE } else { last.as_str() };
    let mut samples = Vec::new();
    for (index, (line, range)) in
        lines.iter().enumerate().filter(|(_, (line, _))| line.starts_with(stage))
    {
        let nodes = nodes_after(index);
        if nodes.is_empty() {
            return Err(Problem::new(range.clone(), "no nodes follow this heading"));
        }
        let block = line.split_once("DAG:").map(|(_, block)| block.trim().to_owned());
        samples.push(Reader::read(vocabulary, &nodes, None, block)?);
    }
    Ok(Question::Dags(samples))
}

fn intrinsic(
    vocabulary: &Vocabulary,
    name: &str,
    range: Range<usize>,
) -> Result<(evaluate::RecordId, std::sync::Arc<str>), Problem> {
    vocabulary.intrinsic(name).ok_or_else(|| {
        let problem = Problem::new(range, format!("no `Intrinsic` record is named `{name}`"));
        Problem { suggestion: None, ..problem.suggest(vocabulary.closest_intrinsic(name)) }
    })
}

/// The parts of a line after its `=`.
struct Description<'t> {
    name: &'t str,
    /// Flags and details.
    details: &'t str,
    operands: Vec<&'t str>,
}

/// The pieces of `text` between those `separator`s that stand outside brackets and quotes.
fn split_outside(text: &str, separator: char) -> Vec<Range<usize>> {
    let (mut pieces, mut start, mut depth, mut quote) = (Vec::new(), 0, 0usize, None);
    for (at, character) in text.char_indices() {
        match character {
            _ if quote.is_some() => quote = quote.filter(|&open| open != character),
            '"' | '\'' => quote = Some(character),
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' => depth = depth.saturating_sub(1),
            _ if character == separator && depth == 0 => {
                pieces.push(start..at);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(start..text.len());
    pieces
}

fn reference(operand: &str) -> Option<(&str, usize)> {
    let (id, result) = operand.split_once(':').unwrap_or((operand, "0"));
    Some((id, result.parse().ok()?)).filter(|_| is_id(id))
}

/// `Constant:i64<12>` as its name, type and details. A source location, `file.c:3:5`, is no operand.
fn leaf(operand: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = operand.match_indices(':').find_map(|(at, _)| {
        let (name, rest) = (&operand[..at], &operand[at + 1..]);
        (!name.ends_with(':') && !rest.starts_with(':')).then_some((name, rest))
    })?;
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == ':');
    let (ty, details) = rest.split_at(
        rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()),
    );
    (is_name && ty.starts_with(|c: char| c.is_ascii_alphabetic())).then_some((name, ty, details))
}

fn describe(rest: &str) -> Description<'_> {
    let mut name_end = rest.find([' ', '<', '\'', ',']).unwrap_or(rest.len());
    if rest.starts_with("ValueType:") {
        name_end = "ValueType".len();
    }
    let (name, rest) = rest.split_at(name_end);
    let is_operand = |text: &str| reference(text).is_some() || leaf(text).is_some();
    let first_operand = split_outside(rest, ' ')
        .into_iter()
        .skip(1)
        .find(|word| is_operand(rest[word.clone()].trim_end_matches(',')))
        .map_or(rest.len(), |word| word.start);
    let (details, operands) = rest.split_at(first_operand);
    let operands = split_outside(operands, ',').into_iter().map(|piece| operands[piece].trim());
    // Remarks such as `[NoOfDbgValues=1]` may follow the last operand.
    let operands = operands
        .map(|text| text.split(' ').next().filter(|id| reference(id).is_some()).unwrap_or(text));
    Description { name, details, operands: operands.take_while(|text| is_operand(text)).collect() }
}

struct Reader<'t> {
    vocabulary: &'t Vocabulary,
    dag: Dag,
    nodes: FxHashMap<&'t str, NodeId>,
}

impl<'t> Reader<'t> {
    /// `failed` is the line of the node that `llc` could not select.
    fn read(
        vocabulary: &'t Vocabulary,
        lines: &'t [Line],
        failed: Option<usize>,
        title: Option<String>,
    ) -> Result<Sample, Problem> {
        if let Some(line) = lines.get(NODE_LIMIT) {
            return Err(Problem::new(
                line.range.clone(),
                format!("a DAG may have {NODE_LIMIT} nodes"),
            ));
        }
        let descriptions: Vec<_> = lines.iter().map(|line| describe(&line.rest)).collect();
        let defined: FxHashMap<&str, usize> =
            lines.iter().enumerate().rev().map(|(index, line)| (&*line.id, index)).collect();
        let inputs = |index: usize| {
            descriptions[index]
                .operands
                .iter()
                .filter_map(|text| defined.get(reference(text)?.0).copied())
        };
        let used: FxHashSet<usize> = (0..lines.len()).flat_map(inputs).collect();
        let mut roots: Vec<usize> = match failed {
            Some(index) => vec![index],
            None => defined.values().copied().filter(|index| !used.contains(index)).collect(),
        };
        roots.sort_unstable();

        let mut reader = Reader { vocabulary, dag: Dag::default(), nodes: FxHashMap::default() };
        let mut entered = vec![false; lines.len()];
        let mut stack = if roots.is_empty() { vec![0] } else { roots.clone() };
        while let Some(&index) = stack.last() {
            let line = &lines[index];
            let is_built = |index: &usize| reader.nodes.contains_key(&*lines[*index].id);
            let waiting: Vec<usize> = inputs(index).filter(|input| !is_built(input)).collect();
            if is_built(&index) {
                stack.pop();
            } else if waiting.is_empty() && !roots.is_empty() {
                let node = reader.node(line, &descriptions[index])?;
                reader.nodes.insert(&line.id, node);
            } else if std::mem::replace(&mut entered[index], true) {
                return Err(Problem::new(
                    line.range.clone(),
                    format!("`{}` depends on itself", line.id),
                ));
            } else {
                stack.extend(waiting);
            }
        }

        let Reader { mut dag, nodes, .. } = reader;
        let roots: Vec<NodeId> = roots.iter().map(|&index| nodes[&*lines[index].id]).collect();
        keep_alive(&mut dag, &roots.iter().map(|&root| root.into()).collect::<Vec<Value>>());
        Ok(Sample {
            dag,
            focus: roots.last().copied().filter(|_| title.is_none()),
            title,
            labels: nodes
                .into_iter()
                .filter(|(id, _)| id.starts_with('t'))
                .map(|(id, node)| (node, id.to_owned()))
                .collect(),
            is_excerpt: failed.is_some(),
            warnings: Vec::new(),
        })
    }

    fn node(&mut self, line: &Line, description: &Description<'_>) -> Result<NodeId, Problem> {
        if description.name == "EntryToken" {
            return Ok(Dag::ENTRY);
        }
        let fail = |message: String| Problem::new(line.range.clone(), message);
        let types = line
            .types
            .split(',')
            .map(|name| self.ty(name.trim()))
            .collect::<Result<Vec<_>, _>>()
            .map_err(fail)?;
        let mut node =
            self.bare_node(description.name, &types, description.details).map_err(fail)?;
        for (index, text) in description.operands.iter().enumerate() {
            // Chain operands are not expanded in an error message, nor is anything ten levels down.
            let is_chain =
                node.is(Opcode::TokenFactor) || index == 0 && types.contains(&Type::CHAIN);
            let value = match (reference(text), leaf(text)) {
                (Some((id, result)), _) => match self.nodes.get(id) {
                    Some(&Dag::ENTRY) => Dag::ENTRY.into(),
                    Some(&operand) if result < self.dag[operand].types.len() => {
                        operand.result(result)
                    }
                    Some(_) => return Err(fail(format!("`{id}` has no result {result}"))),
                    None if is_chain => Dag::ENTRY.into(),
                    None => {
                        let unseen = Payload::Opaque(id.into());
                        self.dag.leaf(Opcode::Opaque, Type::UNTYPED, unseen)
                    }
                },
                (None, Some((name, ty, details))) => {
                    let operand = self.ty(ty).and_then(|ty| self.bare_node(name, &[ty], details));
                    self.dag.add(operand.map_err(fail)?).into()
                }
                (None, None) => continue,
            };
            node.operands.push(value);
        }
        // Only a truncating store states its type in memory. Another has that of its value.
        if let (Some(memory), Some(&stored)) = (&mut node.memory, node.operands.get(1))
            && node.opcode.name().ends_with("STORE")
            && !memory.is_truncating
        {
            let stored = self.dag.type_of(stored);
            if memory.ty == Type::CHAIN || memory.ty.bits() == stored.bits() {
                memory.ty = stored;
            }
        }
        if description.name.starts_with("llvm.") {
            self.name_intrinsic(&mut node, description.name, line)?;
        }
        let is_leaf = node.operands.is_empty();
        Ok(if is_leaf { self.dag.add(node) } else { self.dag.add_distinct(node) })
    }

    /// A dump prints an intrinsic's name in place of the opcode, and its number as an operand.
    fn name_intrinsic(&mut self, node: &mut Node, name: &str, line: &Line) -> Result<(), Problem> {
        let (_, record) = intrinsic(self.vocabulary, name, line.range.clone())?;
        let has_chain = node.types.contains(&Type::CHAIN);
        node.opcode = match node.types.first() {
            Some(&Type::CHAIN) => Opcode::IntrinsicVoid,
            _ if has_chain => Opcode::IntrinsicWChain,
            _ => Opcode::IntrinsicWoChain,
        };
        if let Some(number) = node.operands.get_mut(usize::from(has_chain)) {
            let ty = self.dag.type_of(*number);
            *number = self.dag.leaf(Opcode::TargetConstant, ty, Payload::Intrinsic(record));
        }
        Ok(())
    }

    fn ty(&self, name: &str) -> Result<Type, String> {
        let ty = Type::named(name);
        let is_known = ty.bits().is_some() || self.vocabulary.is_type(ty);
        is_known.then_some(ty).ok_or_else(|| format!("`{name}` is not a value type"))
    }

    fn bare_node(&self, name: &str, types: &[Type], details: &str) -> Result<Node, String> {
        let ty = types.first().copied().unwrap_or(Type::CHAIN);
        let inside = details.split_once('<').and_then(|(_, rest)| rest.rsplit_once('>'));
        let (inside, after) = inside.unwrap_or_default();
        let mut node = Node::new(self.vocabulary.opcode_of_dumped(name), types.iter().copied(), []);
        let unreadable = || format!("cannot read the details of `{name}{details}`");
        node.payload = match name
            .strip_prefix("Target")
            .or(name.strip_prefix("Opaque"))
            .unwrap_or(name)
        {
            "Constant" | "TargetConstant" => {
                Payload::Integer(ty.wrap(term::integer(inside).ok_or_else(unreadable)?))
            }
            "ConstantFP" => Payload::Float(float(inside, ty).ok_or_else(unreadable)?.to_bits()),
            "FrameIndex" | "JumpTable" => Payload::Index(inside.parse().map_err(|_| unreadable())?),
            "ValueType" => Payload::Type(self.ty(
                details.trim_start_matches(':').split([' ', ',']).next().unwrap_or_default(),
            )?),
            "Register" => {
                let register =
                    details.split([' ', ',']).find(|word| !word.is_empty()).unwrap_or_default();
                match register.strip_prefix('$') {
                    Some(physical) => Payload::Register(self.vocabulary.register(physical)),
                    None => Payload::Virtual(register.trim_start_matches('%').into()),
                }
            }
            "GlobalAddress" | "GlobalTLSAddress" | "ConstantPool" | "BlockAddress" => {
                let offset =
                    after.split_whitespace().find_map(|word| word.parse().ok()).unwrap_or(0);
                Payload::Symbol {
                    name: inside.rsplit(' ').next().unwrap_or_default().into(),
                    offset,
                }
            }
            "BasicBlock" => Payload::Symbol {
                name: format!("%bb.{}", inside.split(' ').next().unwrap_or_default()).into(),
                offset: 0,
            },
            "ExternalSymbol" => Payload::Symbol {
                name: format!("&{}", details.split('\'').nth(1).unwrap_or_default()).into(),
                offset: 0,
            },
            "vector_shuffle" => {
                Payload::Shuffle(inside.split(',').map(|lane| lane.parse().unwrap_or(-1)).collect())
            }
            _ if node.is(Opcode::ConditionCode) => Payload::Condition(name.to_uppercase().into()),
            _ => Payload::None,
        };
        for word in details.split('<').next().unwrap_or_default().split([' ', ',']) {
            node.flags.set(word);
        }
        node.divergence = Some(details.contains("# D:1"));
        if inside.starts_with('(') {
            node.memory = Some(memory(inside, ty));
        }
        Ok(node)
    }
}

/// `1.500000e+00`, or the bits of a half-precision number as `APFloat(15872)`.
fn float(text: &str, ty: Type) -> Option<f64> {
    let Some(bits) = text.strip_prefix("APFloat(") else {
        let value: f64 = text.to_lowercase().parse().ok()?;
        return Some(if ty.name() == "f32" { f64::from(value as f32) } else { value });
    };
    let bits: u128 = bits.strip_suffix(')')?.parse().ok()?;
    let (exponent_bits, fraction_bits) = match ty.name() {
        "f16" => (5, 10),
        "bf16" => (8, 7),
        "f80" => (15, 64),
        _ => (15, 112),
    };
    let greatest = (1 << exponent_bits) - 1;
    let exponent = (bits >> fraction_bits) as i32 & greatest;
    let mut fraction = (bits & ((1 << fraction_bits) - 1)) as f64 / 2f64.powi(fraction_bits);
    if ty.name() == "f80" {
        // Its leading bit is stored.
        fraction = (fraction * 2.0).fract();
    }
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(1 - greatest / 2),
        _ if exponent == greatest && fraction == 0.0 => f64::INFINITY,
        _ if exponent == greatest => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - greatest / 2),
    };
    Some(if bits >> (exponent_bits + fraction_bits) & 1 == 1 { -magnitude } else { magnitude })
}

/// `(volatile load (s8) from %ir.p, align 4, addrspace 1), sext from i8, <post-inc>`
fn memory(details: &str, result: Type) -> Memory {
    let words: Vec<&str> =
        details.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect();
    let has = |word: &str| words.contains(&word);
    let after = |word: &str, distance: usize| {
        words.get(words.iter().position(|found| *found == word)? + distance).copied()
    };
    let extensions =
        [("anyext", Extension::Any), ("sext", Extension::Sign), ("zext", Extension::Zero)];
    let extension = extensions.into_iter().find(|(word, _)| has(word));
    let stated =
        extension.and_then(|(word, _)| after(word, 2)).or(after("trunc", 2)).map(Type::named);
    let size = words.iter().find_map(|word| word.strip_prefix('s')?.parse::<u32>().ok());
    let ty = stated.unwrap_or(match size {
        Some(bits) if result.bits() != Some(bits) => Type::integer(bits),
        _ => result,
    });
    let mut memory = Memory::plain(ty);
    memory.extension = extension.map_or(Extension::None, |(_, extension)| extension);
    memory.is_truncating = has("trunc");
    memory.alignment =
        after("align", 1).and_then(|bytes| bytes.parse().ok()).unwrap_or(memory.alignment);
    memory.address_space = after("addrspace", 1).and_then(|space| space.parse().ok()).unwrap_or(0);
    memory.is_volatile = has("volatile");
    memory.is_non_temporal = has("non-temporal");
    memory.is_invariant = has("invariant");
    // A compare-and-swap has two orderings, and patterns see them merged.
    memory.ordering = words
        .iter()
        .filter_map(|word| Ordering::named(word))
        .reduce(Ordering::merged)
        .unwrap_or(Ordering::NotAtomic);
    let indexing = words
        .iter()
        .find_map(|word| Indexing::named(&word.trim_matches(['<', '>']).replace('-', "_")));
    memory.indexing = indexing.unwrap_or(Indexing::Unindexed);
    memory
}
