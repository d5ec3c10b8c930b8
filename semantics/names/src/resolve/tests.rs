//! Holds the resolver equal to the evaluator, on programs in which names hide each other.
//!
//! Each declaration has a number of its own, and each use lands in a field of its own, `p1`, `p2`
//! and so on. So the value of that field tells which declaration the evaluator took.

use std::collections::BTreeSet;

use evaluate::{File, World, fixture};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use syntax::ast::{self, AstNode, Navigate, Node};

use crate::locate::{Site, locate};
use crate::{Declaration, Meaning, Resolver};

const NAMES: [&str; 3] = ["x", "y", "z"];

/// A declaration that mentions the name which it hides keeps that value above its own number.
const NUMBER_BITS: u32 = 10;

/// The names that a scope cannot declare again.
type Taken = Vec<&'static str>;

#[derive(Clone, Copy)]
struct Context {
    depth: usize,
    allows_templates: bool,
    in_multiclass: bool,
}

/// Writes a correct program, as a row of choices directs.
struct Generator {
    choices: std::vec::IntoIter<u8>,
    numbers: usize,
    /// The classes that hold uses, which come before all else.
    holders: String,
    included: String,
}

impl Generator {
    fn program(choices: Vec<u8>) -> String {
        let (holders, included) = Default::default();
        let mut this = Self { choices: choices.into_iter(), numbers: 0, holders, included };
        let mut text = String::new();
        let context = Context { depth: 0, allows_templates: true, in_multiclass: false };
        for name in NAMES {
            let global = format!("defvar {name} = {};", this.number());
            text += &this.leak(global, context);
            text += &format!("class Has_{name} {{ int {name} = {}; }}\n", this.number());
            text += &format!("class Inherits_{name} : Has_{name};\n");
        }

        for _ in 0..4 {
            text += &this.statement(context, &mut NAMES.to_vec());
        }
        format!("class Any {{ int any; }}\n{}{text}{}", this.holders, this.included)
    }

    fn choose(&mut self, count: usize) -> usize {
        self.choices.next().map_or(0, |choice| usize::from(choice) % count)
    }

    fn number(&mut self) -> usize {
        self.numbers += 1;
        self.numbers
    }

    fn name(&mut self) -> &'static str {
        NAMES[self.choose(NAMES.len())]
    }

    fn take(&mut self, taken: &mut Taken) -> Option<&'static str> {
        let name = Some(self.name()).filter(|name| !taken.contains(name))?;
        taken.push(name);
        Some(name)
    }

    /// The value of a `defvar` or the default of an argument.
    fn initial(&mut self, name: &str, context: Context) -> String {
        match (self.number(), self.choose(2)) {
            // A chain of these must fit in 64 bits.
            (number, 1) if context.depth < 4 => {
                format!("!add({number}, !shl({name}, {NUMBER_BITS}))")
            }
            (number, _) => number.to_string(),
        }
    }

    /// A name, perhaps in operators that bind others. They cannot bind a field's.
    fn usage(&mut self, fields: &Taken) -> String {
        let mut taken = fields.clone();
        let mut text = format!("/*use*/{}", self.name());
        while let (form @ 2.., Some(name)) = (self.choose(5), self.take(&mut taken)) {
            let number = self.number();
            text = match form {
                2 => format!("!head(!foreach({name}, [{number}], {text}))"),
                3 => format!("!foldl(0, [{number}], a{number}, {name}, {text})"),
                _ => format!("!foldl({number}, [0], {name}, a{number}, {text})"),
            };
        }
        text
    }

    /// A class that keeps its argument.
    fn holder(&mut self) -> usize {
        let number = self.number();
        self.holders += &format!("class H{number}<int v = 0> {{ int p{number} = v; }}\n");
        number
    }

    fn parameters(&mut self, context: Context) -> String {
        let (mut taken, mut list) = (Taken::new(), Vec::new());
        while let Some(name) = self.take(&mut taken) {
            list.push(format!("int {name} = {}", self.initial(name, context)));
        }
        format!("<{}>", list.join(", "))
    }

    /// The parents and the body of a class or `def`.
    fn record(&mut self, context: Context) -> String {
        let (mut fields, mut text) = (Taken::new(), " : Any".to_owned());
        for _ in 0..self.choose(4) {
            match self.choose(2) {
                0 => text += &format!(", H{}<{}>", self.holder(), self.usage(&fields)),
                _ => text.extend(self.take(&mut fields).map(|name| format!(", Inherits_{name}"))),
            }
        }
        text += " {\n";
        let mut taken = fields.clone();
        for _ in 0..=self.choose(6) {
            let form = self.choose(4);
            match (form, (form >= 2).then(|| self.take(&mut taken)).flatten()) {
                (2, Some(name)) => {
                    fields.push(name);
                    text += &format!("int {name} = {};\n", self.number());
                }
                (_, Some(name)) => {
                    text += &format!("defvar {name} = {};\n", self.initial(name, context));
                }
                _ => text += &format!("int p{} = {};\n", self.number(), self.usage(&fields)),
            }
        }
        text + "}\n"
    }

    /// Wraps a statement in one that is no scope, or leaves it alone.
    fn leak(&mut self, statement: String, context: Context) -> String {
        let (form, number) = (self.choose(5), self.number());
        match form {
            1 => format!("let any = 0 in {statement}\n"),
            2 if !context.in_multiclass => {
                format!("defset list<Any> set{number} = {{ {statement} }}\n")
            }
            3 if !context.in_multiclass => {
                self.included += &format!("//- {number}.td\n{statement}\n");
                format!("include \"{number}.td\"\n")
            }
            _ => statement + "\n",
        }
    }

    fn block(&mut self, context: Context) -> String {
        let mut taken = Taken::new();
        let statements: String =
            (0..=self.choose(3)).map(|_| self.statement(context, &mut taken)).collect();
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, context: Context, taken: &mut Taken) -> String {
        let inner = Context { depth: context.depth + 1, ..context };
        let in_loop = Context { allows_templates: false, ..inner };
        let number = self.number();
        let text = match self.choose(if context.depth < 3 { 10 } else { 5 }) {
            1 | 2 if let Some(name) = self.take(taken) => {
                format!("defvar {name} = {};", self.initial(name, context))
            }
            3 => {
                let holder = self.holder();
                format!(
                    "let p{holder} = {} in def D{number} : Any, H{holder};",
                    self.usage(&Taken::new())
                )
            }
            4 | 5 if context.allows_templates => {
                let parameters = self.parameters(context);
                format!(
                    "class C{number}{parameters}{}def D{number} : C{number};",
                    self.record(inner)
                )
            }
            6 if context.allows_templates => {
                let (parameters, block) = (
                    self.parameters(context),
                    self.block(Context { in_multiclass: true, ..in_loop }),
                );
                format!("multiclass M{number}{parameters} {block}defm D{number} : M{number};")
            }
            6 | 7 => format!("foreach {} = [{number}] in {}", self.name(), self.block(in_loop)),
            8 => format!("let any = 0 in {}", self.block(inner)),
            9 => format!("if 1 then {}", self.block(in_loop)),
            _ => format!("def D{number}{}", self.record(inner)),
        };
        self.leak(text, context)
    }
}

/// The text that gives a declaration its number.
fn initial(declaration: &Declaration) -> ast::Value {
    let first_item = |list: ast::Value| list.to::<ast::List>()?.items().next();
    let value = match declaration.node() {
        Node::Defvar(it) => it.value(),
        Node::Field(it) => it.value(),
        Node::Parameter(it) => it.default(),
        Node::Foreach(it) => it.list().and_then(first_item),
        Node::Operation(it) => match it.commas_before(declaration.place().range.start()) {
            2 => it.operands().next(),
            _ => it.operands().nth(1).and_then(first_item),
        },
        _ => None,
    };
    value.unwrap()
}

fn declaration_of(resolver: &Resolver, file: File, usage: &ast::Identifier) -> Declaration {
    match resolver.value_named(file, usage) {
        Some(Meaning::Declared(declaration)) => declaration,
        other => panic!("{usage:?} means {other:?}"),
    }
}

/// The value that a declaration has if the resolver is right about the name that it mentions.
fn value_of(resolver: &Resolver, declaration: &Declaration) -> i64 {
    let initial = initial(declaration);
    let number = initial.descendants().find_map(ast::IntegerLiteral::cast).unwrap();
    let hidden = initial
        .descendants()
        .find_map(ast::Identifier::cast)
        .map_or(0, |usage| value_of(resolver, &declaration_of(resolver, declaration.file, &usage)));
    number.value().unwrap() + (hidden << NUMBER_BITS)
}

/// The field in which a use lands.
fn landing(usage: &ast::Identifier) -> String {
    match usage.enclosing::<ast::Parent>() {
        Some(holder) => holder.name().unwrap().text().replace('H', "p"),
        None => usage.enclosing::<ast::Assignment>().unwrap().name().unwrap().text().to_owned(),
    }
}

/// Checks each use, and returns the sorts of declaration that they mean.
fn check_uses(world: &World) -> Result<Vec<&'static str>, TestCaseError> {
    let resolver = Resolver::new(world);
    let mut sorts = Vec::new();
    for file in world.sources().iter().map(|source| source.file) {
        let marks = resolver.tree(file).all_tokens().filter(|token| token.text() == "/*use*/");
        for usage in marks.map(|mark| mark.following().unwrap().parent_as().unwrap()) {
            let (field, declaration) = (landing(&usage), declaration_of(&resolver, file, &usage));
            let record = world.defs().find(|record| record.get(&field).is_some()).unwrap();
            let resolved = value_of(&resolver, &declaration);
            prop_assert_eq!(record.int(&field), Some(resolved), "in {}", field);

            let (sort, has_one_value) = match declaration.node() {
                Node::Defvar(_) if resolver.global_value(&declaration).is_some() => {
                    ("global", true)
                }
                Node::Defvar(_) if declaration.file != file => ("defvar of another file", true),
                Node::Defvar(_) => ("defvar", true),
                Node::Field(it) if it.enclosing_statement() == usage.enclosing_statement() => {
                    ("field", true)
                }
                Node::Field(_) => ("inherited field", true),
                Node::Parameter(it) if it.enclosing::<ast::Class>().is_some() => ("argument", true),
                Node::Parameter(_) => ("multiclass argument", true),
                Node::Foreach(_) => ("loop variable", false),
                _ => ("operator variable", false),
            };
            sorts.push(sort);
            // A place is followed through no operator, and kept in the files of its record.
            let is_bare = usage.enclosing::<ast::Operation>().is_none();
            if let ast::Value::IntegerLiteral(number) = initial(&declaration)
                && has_one_value
                && is_bare
            {
                let place = locate(world, &Site::field(record.id(), field.clone()));
                let expected = (declaration.file, number.text_range());
                let is_near = record.place().file == declaration.file;
                prop_assert!(
                    !is_near || (place.file, place.range) == expected,
                    "place of {}",
                    field
                );
            }
        }
    }
    Ok(sorts)
}

#[test]
fn names_mean_what_the_evaluator_takes_them_to_mean() {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    let config = Config { cases: 200, rng_seed, failure_persistence, ..Config::default() };
    let programs = prop::collection::vec(any::<u8>(), 0..400).prop_map(Generator::program);
    let seen = std::cell::RefCell::new(BTreeSet::new());
    let outcome = TestRunner::new(config).run(&programs, |text| {
        let world = fixture::world(&text);
        prop_assert!(!world.has_errors(), "{}", fixture::render(&world, world.diagnostics()));
        seen.borrow_mut().extend(check_uses(&world)?);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{}", failure.to_string().replace("\\n", "\n"));
    }
    assert_eq!(seen.borrow().len(), 9, "some sort is never meant: {seen:?}");
}

/// Checks the value of `A.v`, which is `llvm-tblgen`'s, and that the resolver agrees with it.
#[track_caller]
fn check(text: &str, expected: i64) {
    let world = fixture::world(text);
    assert_eq!(world.def("A").unwrap().int("v"), Some(expected));
    assert_eq!(check_uses(&world).unwrap().len(), 1);
}

#[test]
fn a_loop_takes_the_mentions_of_a_field_of_its_name() {
    check("foreach x = [1] in def A { int x = 2; int v = /*use*/x; }", 1);
}

#[test]
fn in_an_operator_an_argument_hides_a_variable_of_the_body() {
    let class =
        |value| format!("class C<int x = 1> {{ defvar x = 2; int v = {value}; }} def A : C;");
    check(&class("/*use*/x"), 2);
    check(&class("!head(!foreach(i, [3], /*use*/x))"), 1);
}

#[test]
fn files_that_include_each_other_in_blocks_end() {
    let world = fixture::world(
        "if 1 then { include \"b.td\" }
//- b.td
#ifndef B
#define B
if 1 then { include \"c.td\" }
#endif
//- c.td
defvar x = 1;
if 1 then { include \"b.td\" def A { int v = /*use*/x; } }",
    );
    assert_eq!(check_uses(&world).unwrap(), ["defvar"]);
}
