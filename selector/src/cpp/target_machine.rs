//! Makes the target machine as `llc` does, by running LLVM's `Triple` and the target's constructor.

use std::sync::Arc;

use cpp::run::{Address, Operand, Run, Shape, Stop, Value};
use cpp::source::Kind;
use cpp::syntax::{Expression, Name, Path};
use cpp::{Program, last_name};

use super::data_layout::DataLayout;
use super::host::{Llvm, TARGET_MACHINE};

/// An architecture of the target, and the class of its target machine.
#[derive(Clone, Debug)]
pub(crate) struct Registration {
    /// An enumerator of `Triple::ArchType`.
    architecture: Name,
    class: Name,
}

/// The registrations in the target's files, in their order. One folder can hold several targets, so
/// only those count that hold this subtarget.
pub(crate) fn registrations(program: &Program, subtarget: &str) -> Vec<Registration> {
    let files = program.index().map(|index| index.own_files()).unwrap_or_default();
    // The words of each statement that starts with this template.
    let statements = |template: &'static str| {
        files.iter().flat_map(move |file| {
            file.text().match_indices(template).map(move |(start, _)| {
                let end = start + file.text()[start..].find(';').unwrap_or(0);
                let words = file.words_in(start..end).map(|(word, _)| word);
                words.filter(|word| *word != "llvm").collect::<Vec<_>>()
            })
        })
    };
    let classes = ["CodeGenTargetMachineImpl", "LLVMTargetMachine"]
        .map(|base| program.descendants(base))
        .concat();
    let machines: Vec<_> = statements("RegisterTargetMachine<").collect();
    let registration = |words: Vec<&str>| {
        let [_, "Triple", architecture, rest @ ..] = &words[..] else { return None };
        let machine =
            machines.iter().find(|words| words.last().is_some_and(|it| rest.contains(it)))?;
        let class = classes.iter().find(|class| machine.get(1) == Some(&last_name(class)))?;
        Some(Registration { architecture: (*architecture).into(), class: class.clone() })
    };
    let mut all: Vec<_> = statements("RegisterTarget<").filter_map(registration).collect();
    let holds_subtarget = |registration: &Registration| {
        let fields = program.fields(&registration.class);
        fields.iter().any(|field| field.text().contains(last_name(subtarget)))
    };
    if all.iter().any(holds_subtarget) {
        all.retain(holds_subtarget);
    }
    all
}

/// Why there is no target machine for a triple.
pub(crate) enum Obstacle {
    /// The triple is of another target.
    Foreign,
    /// The code that would make it is missing, or cannot be run.
    Stop(Stop),
}

impl From<Stop> for Obstacle {
    fn from(stop: Stop) -> Obstacle {
        Obstacle::Stop(stop)
    }
}

fn in_triple(name: &str) -> Path {
    Path { scope: "Triple".into(), ..Path::plain(name) }
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn optional(value: Option<Value>) -> Value {
    value.map_or(Value::Null, |value| Value::Optional(Arc::new(value)))
}

impl Llvm<'_, '_> {
    fn triple_function(&mut self, name: &str, argument: Value) -> Run<Value> {
        let result = self.call(&in_triple(name), &[argument.into()])?;
        Ok(self.load(&result))
    }

    /// The plainest triple of each of the target's architectures.
    pub(crate) fn triples(&mut self) -> Vec<String> {
        let registrations = self.host.library.registrations();
        let name = |registration: &Registration| {
            let architecture = self.value(&Expression::Name(in_triple(&registration.architecture)));
            match self.triple_function("getArchTypeName", architecture.ok()?) {
                Ok(Value::Text(name)) => Some(name.to_string()),
                _ => None,
            }
        };
        registrations.iter().filter_map(name).collect()
    }

    fn stuck_on(&self, value: &Value, reason: &str) -> Stop {
        Stop::Stuck(value.cause().cloned().unwrap_or_else(|| self.cause(reason)))
    }

    /// `-march` replaces the architecture of the triple.
    fn triple(&mut self) -> Result<Value, Obstacle> {
        let invocation = &self.host.interpreter.invocation;
        let mut spelled = match self.triple_function("normalize", text(&invocation.triple))? {
            Value::Text(normal) => normal.to_string(),
            _ => invocation.triple.clone(),
        };
        if let named @ [_, ..] = invocation.option("march").as_bytes() {
            let named = text(&String::from_utf8_lossy(named));
            let architecture = self.triple_function("getArchTypeForLLVMName", named)?;
            let name = self.triple_function("getArchTypeName", architecture)?;
            let Value::Text(name) = name else {
                return Err(self.stuck_on(&name, "`-march` is not understood").into());
            };
            spelled.replace_range(..spelled.find('-').unwrap_or(spelled.len()), &name);
        }
        Ok(self.construct(&Shape::Class("Triple".into()), &[text(&spelled).into()])?)
    }

    fn target_options(&mut self) -> Run<Value> {
        self.construct(&Shape::Class("TargetOptions".into()), &[])
    }

    fn level(&self) -> Value {
        (self.host.interpreter.invocation.optimization_level() as i32).into()
    }

    /// Makes a target machine of which only the options are known.
    pub(crate) fn assume_target_machine(&mut self) -> Run<()> {
        self.host.target_machine = None;
        self.memory[TARGET_MACHINE].value = self.blank_object(&"TargetMachine".into())?;
        let unknown = self.unknown("it depends on the target triple");
        let cpu = self.host.interpreter.invocation.attribute("target-cpu").map(|cpu| text(&cpu));
        let fields = [
            ("Options", self.target_options()?),
            ("OptLevel", self.level()),
            ("TargetCPU", cpu.unwrap_or_else(|| unknown.clone())),
            ("TargetFS", unknown.clone()),
            ("__Layout", unknown),
        ];
        for (name, value) in fields {
            if let Some(field) = self.field_address(&Address::of(TARGET_MACHINE), name) {
                self.put(&field, value);
            }
        }
        Ok(())
    }

    pub(crate) fn construct_target_machine(&mut self) -> Result<(), Obstacle> {
        let (library, invocation) = (self.host.library, &self.host.interpreter.invocation);
        if library.index().is_none() {
            return Err(Stop::Stuck(self.cause("the target's C++ files were not found")).into());
        }
        if self.triples().is_empty() {
            let reason = match library.registrations() {
                [] => "the target's C++ registers no target machine",
                _ => "LLVM's `Triple.cpp` was not found",
            };
            return Err(Stop::Stuck(self.cause(reason)).into());
        }
        let triple = self.triple()?;
        let architecture = self.method(triple.clone().into(), "getArch", &[], &[])?;
        let architecture = self.load(&architecture);
        if architecture.integer().is_none() {
            return Err(self.stuck_on(&architecture, "the architecture is not known").into());
        }
        let is_named = |registration: &&Registration| {
            let own = self.value(&Expression::Name(in_triple(&registration.architecture)));
            own.is_ok_and(|own| own.integer() == architecture.integer())
        };
        let class = &library.registrations().iter().find(is_named).ok_or(Obstacle::Foreign)?.class;
        let choice = |name| optional(invocation.choice(name).map(|index| (index as i32).into()));
        let arguments = [
            Value::opaque("Target", true),
            triple,
            text(&invocation.cpu),
            text(&invocation.features),
            self.target_options()?,
            choice("relocation-model"),
            choice("code-model"),
            self.level(),
            // Whether it compiles just in time.
            false.into(),
        ];
        self.host.target_machine = Some(class.clone());
        self.memory[TARGET_MACHINE].value = self.blank_object(class)?;
        let this = Address::of(TARGET_MACHINE);
        Ok(self.run_constructor(&this, class, &arguments.map(Operand::Value))?)
    }

    pub(crate) fn data_layout(&self) -> Option<DataLayout> {
        let field = self.field_address(&Address::of(TARGET_MACHINE), "__Layout")?;
        match self.load(&Operand::Place(field)) {
            Value::Text(text) => Some(DataLayout::parse(&text)),
            _ => None,
        }
    }

    /// An IR function names its calling convention among its attributes here.
    fn calling_convention(&mut self) -> Run<Value> {
        let (library, invocation) = (self.host.library, &self.host.interpreter.invocation);
        let spelling = |name: &str| name.to_ascii_lowercase().replace('_', "");
        let conventions = library.index().into_iter().flat_map(|index| index.named("C"));
        let file =
            conventions.filter(|item| &**item.scope() == "CallingConv").map(|it| it.file).next();
        let declared = file.into_iter().flat_map(|file| {
            let declarations = file.outline().declarations.iter();
            let enumerators = declarations.filter(|it| matches!(it.kind, Kind::Enumerator { .. }));
            enumerators.map(|enumerator| &file.text()[enumerator.name.clone()])
        });
        let is_named = |enumerator: &&str| {
            let wanted = spelling(enumerator);
            let mut names = invocation.attributes.keys().map(|name| spelling(name));
            // `cold` is an attribute, and `coldcc` the convention.
            names.any(|name| {
                name.strip_suffix("cc") == Some(&wanted)
                    || name == wanted && enumerator.contains('_')
            })
        };
        match declared.into_iter().find(is_named) {
            Some(name) => self.value(&Expression::Name(Path {
                scope: "CallingConv".into(),
                ..Path::plain(name)
            })),
            None => Ok(0.into()),
        }
    }

    /// What `model/machine.h` asks about the command line and the function.
    pub(crate) fn machine_function(
        &mut self,
        name: &str,
        arguments: &[Value],
    ) -> Run<Option<Value>> {
        let invocation = &self.host.interpreter.invocation;
        let layout = self.host.interpreter.subtarget.get().and_then(|it| it.layout.clone());
        let layout = || layout.or_else(|| self.data_layout());
        Ok(Some(match (name, arguments) {
            ("__machine", []) => Value::Pointer(Address::of(TARGET_MACHINE)),
            ("__has_triple", []) => self.host.target_machine.is_some().into(),
            ("__option", [Value::Text(name)]) => text(invocation.option(name)),
            ("__choice", [Value::Text(name)]) => {
                optional(invocation.choice(name).map(|index| (index as i32).into()))
            }
            ("__attribute", [Value::Text(name)]) => {
                optional(invocation.attribute(name).map(|value| text(&value)))
            }
            ("__attribute", [_]) if invocation.attributes.is_empty() => Value::Null,
            ("__calling_convention", []) => self.calling_convention()?,
            ("__is_little_endian", []) => match layout() {
                Some(layout) => layout.is_little_endian.into(),
                None => self.usually(true.into(), "the byte order depends on the target triple"),
            },
            ("__pointer_bits", [space]) => match layout().zip(space.index()) {
                Some((layout, space)) => layout.pointer_bits(space as u32).into(),
                None => self
                    .usually(64u32.into(), "the width of a pointer depends on the target triple"),
            },
            _ => return Ok(None),
        }))
    }
}

/// The name in IR of an enumerator of `Attribute`.
pub(crate) fn attribute_name(enumerator: &str) -> Value {
    text(&match enumerator {
        "OptimizeForSize" => "optsize".to_owned(),
        "OptimizeNone" => "optnone".to_owned(),
        "VScaleRange" => "vscale_range".to_owned(),
        other => other.to_ascii_lowercase(),
    })
}
