//! Measures how much of a target's C++ the interpreter decides, and lists why it stops.
//!
//!     cargo run --release --example cpp_reach -- LLVM/lib/Target/ARM/ARM.td [CPU [FEATURES]]
//!
//! Each different piece of code runs on a few nodes of its kind, and counts as decided if every
//! run is. `LLVM` may be a tree with or without C++ files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use evaluate::{Files, Record, Root, World};
use machine::Target;
use semantics::{Database, FileSystem};
use tdls_selector::cpp::{Answer, Index, Interpreter, Library, Sources, Undecided};
use tdls_selector::dag::{Dag, Memory, Node, Payload, Type, Value, opcode};

const CONSTANTS: [i128; 5] = [0, 1, 16, -2, 0xff00];

struct Disk;

impl FileSystem for Disk {
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }
}

impl Sources for Disk {
    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.flat_map(|path| if path.is_dir() { self.list(&path) } else { vec![path] }).collect()
    }

    fn read(&self, path: &Path) -> Option<Arc<str>> {
        fs::read_to_string(path).ok().map(Arc::from)
    }
}

fn register(dag: &mut Dag, name: &str, ty: Type) -> Value {
    let register = dag.leaf(opcode::REGISTER, ty, Payload::Virtual(name.into()));
    dag.add(Node::new(opcode::COPY_FROM_REG, [ty, Type::CHAIN], [Dag::ENTRY.into(), register]))
        .into()
}

/// A few nodes with this opcode.
fn nodes(dag: &mut Dag, code: &str, ty: Type) -> Vec<Value> {
    let (a, b, eight) = (register(dag, "a", ty), register(dag, "b", ty), dag.constant(8, ty));
    let (entry, undefined) = (Dag::ENTRY.into(), dag.undef(ty));
    let mut add = |operands: &[Value], memory| {
        Value::from(dag.add(Node { memory, ..Node::new(code, [ty], operands.iter().copied()) }))
    };
    let memory = Some(Memory::plain(ty));
    match code.trim_start_matches("ISD::").trim_start_matches("Target") {
        "Constant" => CONSTANTS.map(|value| dag.leaf(code, ty, Payload::Integer(value))).into(),
        "ConstantFP" => [0.0, 1.5f64]
            .map(|value| dag.leaf(code, Type::named("f32"), Payload::Float(value.to_bits())))
            .into(),
        "CONDCODE" => vec![dag.leaf(code, Type::CHAIN, Payload::Condition("SETLT".into()))],
        "FrameIndex" => vec![dag.leaf(code, ty, Payload::Index(0))],
        "CopyFromReg" => vec![a],
        "SETCC" => {
            let less =
                dag.leaf(opcode::CONDITION_CODE, Type::CHAIN, Payload::Condition("SETLT".into()));
            vec![dag.add(Node::new(code, [ty], [a, b, less])).into()]
        }
        name if ["LOAD", "STORE", "ATOMIC", "GATHER", "SCATTER"]
            .iter()
            .any(|word| name.contains(word)) =>
        {
            vec![add(&[entry, a, b, undefined], memory)]
        }
        _ => vec![add(&[a, b], None), add(&[a, eight], None)],
    }
}

/// The opcode at the top of a fragment. A leaf of any kind is tried as a register.
fn top_opcode(record: Record<'_>) -> &str {
    let mut records = std::iter::successors(Some(record), |record| {
        let mut top = record.list("Fragments").get(0)?;
        // `(i32 imm)` only gives a type.
        while let Some(dag) = top.dag() {
            top = if dag.operator().def()?.is_a("ValueType") {
                dag.argument(0)?.value
            } else {
                dag.operator()
            };
        }
        top.def()
    })
    .take(16);
    records.find_map(|record| record.string("Opcode")).unwrap_or(opcode::COPY_FROM_REG)
}

fn undecided(answer: Answer) -> Option<Undecided> {
    match answer {
        Answer::Unknown(undecided) => Some(undecided),
        _ => None,
    }
}

fn measure(world: &World, interpreter: &Interpreter) {
    let kinds: [(&str, &[&str]); 4] = [
        ("Predicate", &["CondString"]),
        ("PatFrags", &["ImmediateCode", "PredicateCode"]),
        ("SDNodeXForm", &["XFormFunction"]),
        ("ComplexPattern", &["SelectFunc"]),
    ];
    let mut reasons: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (class, fields) in kinds {
        let (mut seen, mut decided) = (BTreeSet::new(), 0);
        for record in world.derived(class) {
            let code = fields
                .iter()
                .find_map(|&field| record.string(field).filter(|code| !code.trim().is_empty()));
            if !code.is_some_and(|code| seen.insert(code)) {
                continue;
            }
            let mut dag = Dag::default();
            let opcodes = match class {
                "ComplexPattern" => vec![
                    opcode::COPY_FROM_REG,
                    opcode::CONSTANT,
                    "ISD::ADD",
                    "ISD::SHL",
                    opcode::FRAME_INDEX,
                ],
                "SDNodeXForm" => vec![record.def("Opcode").map_or(opcode::CONSTANT, top_opcode)],
                _ => vec![top_opcode(record)],
            };
            let values: Vec<Value> =
                opcodes.into_iter().flat_map(|code| nodes(&mut dag, code, Type::I32)).collect();
            let mut stops = values.into_iter().map(|value| {
                let memory = Some(Memory::plain(Type::I32));
                let operands = [Dag::ENTRY.into(), value, dag.undef(Type::I32)];
                let user = dag.add(Node {
                    memory,
                    ..Node::new(opcode::LOAD, [Type::I32, Type::CHAIN], operands)
                });
                dag.set_root(user);
                match class {
                    "Predicate" => undecided(interpreter.predicate(record)),
                    "PatFrags" => {
                        undecided(interpreter.node_predicate(record, &mut dag, value, &[value; 3]))
                    }
                    "SDNodeXForm" => interpreter.transform(record, &mut dag, value).err(),
                    _ => undecided(
                        interpreter.complex_pattern(record, &mut dag, user, Some(user), value).0,
                    ),
                }
            });
            // A transform only ever sees the values that its predicate lets through.
            let stop = if class == "SDNodeXForm" {
                stops.reduce(Option::and).flatten()
            } else {
                stops.find_map(|stop| stop)
            };
            match stop {
                Some(stop) => {
                    reasons.entry(stop.to_string()).or_default().push(record.name().into_owned())
                }
                None => decided += 1,
            }
        }
        print!("{class} {decided}/{}  ", seen.len());
    }
    println!();
    for (reason, records) in reasons {
        println!("{:5} {reason}: {}", records.len(), records[0]);
    }
}

fn measure_lowering(world: &World, interpreter: &Interpreter) {
    let opcodes: BTreeSet<&str> =
        world.derived_in_order("SDNode").filter_map(|node| node.string("Opcode")).collect();
    let mut reasons: BTreeMap<String, usize> = BTreeMap::new();
    let (mut total, mut decided) = (0, 0);
    for ty in world.derived_in_order("ValueType").map(|ty| Type::named(&ty.name())) {
        let generic = opcodes.iter().filter(|opcode| opcode.starts_with("ISD::"));
        for lowering in generic.map_while(|opcode| interpreter.lowering(world, opcode, ty)) {
            if lowering.is_type_legal.truth() == Some(false) {
                break;
            }
            total += 1;
            match undecided(lowering.is_type_legal).or(lowering
                .undecided
                .into_iter()
                .next()
                .map(|(_, why)| why))
            {
                Some(why) => *reasons.entry(why.to_string()).or_default() += 1,
                None => decided += 1,
            }
        }
    }
    println!("Operations on legal types {decided}/{total}");
    reasons.iter().for_each(|(reason, count)| println!("{count:5} {reason}"));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path =
        fs::canonicalize(arguments.next().ok_or("usage: cpp_reach ROOT.td [CPU [FEATURES]]")?)?;
    let folder = path.parent().ok_or("the root has no folder")?;
    let include =
        path.ancestors().map(|folder| folder.join("include")).find(|include| include.is_dir());
    let include_folders =
        vec![folder.to_owned(), include.ok_or("no `include` folder above the root")?];

    let database = Database::new(Arc::new(Disk));
    let root =
        Root { file: database.find(&path)?, include_folders, macros: Vec::new(), version: None };
    let world = evaluate::evaluate(database, &root);
    let target = Target::new(&world).ok_or("the root defines no Target")?;
    let subtargets = target.subtargets();
    let cpu = arguments
        .next()
        .or_else(|| Some(subtargets.processors().first()?.name.to_string()))
        .unwrap_or_default();
    let enabled = subtargets
        .enabled(&cpu, &arguments.next().unwrap_or_default())
        .map_err(|error| error.to_string())?;
    let features: Vec<_> = enabled.iter().map(|feature| subtargets[feature].record).collect();

    let index = Index::build(&Disk, folder, &root.include_folders, None);
    let interpreter = Interpreter::new(
        Arc::new(Library::new(&world, Some(Arc::new(index)))),
        &cpu,
        &features,
        &[],
    );
    print!("{} -mcpu={cpu}: ", target.name());
    measure(&world, &interpreter);
    if interpreter.library().index().is_some() {
        measure_lowering(&world, &interpreter);
    }
    Ok(())
}
