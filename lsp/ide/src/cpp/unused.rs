//! The classes, multiclasses and records that nothing uses.
//!
//! Every mention of a name counts as a use, so the list errs on the short side.

use evaluate::{File, OriginKind, Place, Record, RecordId, Value, ValueKind, World};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{Navigate, Token};

use super::library;
use super::uses::spellings;
use crate::analysis::Snapshot;

/// The backends of `llvm-tblgen` read all records of these classes, named or not.
const READ_BY_BACKENDS: &str = "CalleeSavedRegs CallingConv ComboFuncUnits CompressPat \
    Fusion GICombiner GIComplexPatternEquiv GINodeEquiv GISDNodeXFormEquiv GenericAutomaton GenericEnum GenericTable \
    HwMode InstAlias InstRW InstrMapping InstructionEncoding Intrinsic ItinRW MemoryQueue MnemonicAlias Pattern \
    PfmCountersBinding ProcReadAdvance ProcResourceKind ProcWriteResources Processor ProcessorAlias Register \
    RegisterBank RegisterCategory RegisterFile RegisterTuples RetireControlUnit STIPredicate SchedAlias SearchIndex \
    SearchableTable SubRegIndex SubtargetFeature TIIPredicate Target TokenAlias";

/// The records that are in the value of another record or of a variable.
fn records_in_values(world: &World) -> FxHashSet<RecordId> {
    let mut used = FxHashSet::default();
    let mut seen = FxHashSet::default();
    let variables = world.variables();
    let fields = world
        .defs()
        .flat_map(|record| record.values().map(move |value| (Some(record.id()), value)));
    let mut pending: Vec<Value<'_>> = Vec::new();
    for (owner, value) in fields.chain(variables.iter().map(|variable| (None, variable.value))) {
        pending.push(value);
        while let Some(value) = pending.pop() {
            match value.kind() {
                ValueKind::Def(record) if Some(record.id()) != owner => {
                    _ = used.insert(record.id())
                }
                ValueKind::List(list) if seen.insert(value.id()) => pending.extend(list.iter()),
                ValueKind::Dag(dag) if seen.insert(value.id()) => {
                    pending.extend(
                        dag.arguments().map(|argument| argument.value).chain([dag.operator()]),
                    );
                }
                _ => {}
            }
        }
    }
    used
}

/// How often each word stands in a name, a string or a code block of the `.td` files.
fn count_words(snapshot: &Snapshot) -> FxHashMap<String, usize> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    for file in snapshot.files() {
        snapshot.check_cancelled();
        let is_text = |token: &Token| {
            matches!(token, Token::Name(_) | Token::Quoted(_) | Token::Code(_) | Token::Inactive(_))
        };
        for token in snapshot.tree(file).all_tokens().filter(is_text) {
            for word in token.text().split(|c: char| !c.is_alphanumeric() && c != '_') {
                match counts.get_mut(word) {
                    Some(count) => *count += 1,
                    None => drop(counts.insert(word.to_owned(), 1)),
                }
            }
        }
    }
    counts
}

/// An instruction serves by itself if it has a pattern, or if the assembler takes it.
fn is_reachable_instruction(record: Record<'_>) -> bool {
    let is_internal =
        ["isPseudo", "isCodeGenOnly"].into_iter().any(|flag| record.bit(flag) == Some(true));
    record.is_a("Instruction") && (!is_internal || !record.list("Pattern").is_empty())
}

/// The names that the files in the root's folder define and nothing uses, in the order of the program.
pub fn unused(snapshot: &Snapshot) -> Vec<Place> {
    let (world, library) = (snapshot.world(), library(snapshot));
    let counts = count_words(snapshot);
    let files = library.index().map(|index| index.own_files()).unwrap_or_default();
    let in_cpp: FxHashSet<&str> =
        files.iter().flat_map(|file| file.words().map(|(word, _)| word)).collect();
    let in_values = records_in_values(world);
    let tables = ["GenericTable", "GenericEnum", "InstrMapping"]
        .into_iter()
        .flat_map(|class| world.derived_in_order(class));
    let filters = tables.filter_map(|table| table.string("FilterClass"));
    let read: Vec<_> = READ_BY_BACKENDS
        .split_whitespace()
        .chain(filters)
        .filter_map(|class| world.name(class))
        .collect();

    let is_mentioned = |name: &str| counts.get(name).is_some_and(|&count| count > 1);
    let is_used = |record: Record<'_>| {
        let spellings = spellings(record);
        is_mentioned(&record.name())
            || in_values.contains(&record.id())
            || read.iter().any(|&class| record.is_a(class))
            || is_reachable_instruction(record)
            || spellings.qualified.iter().any(|word| {
                in_cpp.contains(&**word) || *word != record.name() && is_mentioned(word)
            })
    };
    // A computed name is no use to search for, and goes with its `defm` or loop.
    let is_spelled = |record: Record<'_>| {
        let text = world.source(record.place().file).and_then(|source| {
            source.text.get(std::ops::Range::<usize>::from(record.place().range))
        });
        text == Some(&record.name()) && record.origin().all(|origin| origin.kind == OriginKind::Def)
    };

    let records = world
        .defs()
        .filter(|&record| !record.is_anonymous() && is_spelled(record) && !is_used(record));
    let classes = world.classes().into_iter().map(|class| (class.name(), class.place()));
    let multiclasses =
        world.multiclasses().into_iter().map(|multiclass| (multiclass.name(), multiclass.place()));
    let templates =
        classes.chain(multiclasses).filter(|(name, _)| !is_mentioned(name)).map(|(_, place)| place);
    let mut found: Vec<Place> = records
        .map(Record::place)
        .chain(templates)
        .filter_map(|place| snapshot.to_current(place))
        .collect();
    found.retain(|place| snapshot.db().is_own(place.file));
    let files: Vec<File> = snapshot.files().collect();
    found.sort_by_key(|place| {
        (files.iter().position(|&file| file == place.file), place.range.start())
    });
    found
}
