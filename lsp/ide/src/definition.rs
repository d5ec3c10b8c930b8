//! Go to definition.

use evaluate::{Place, TextRange};
use syntax::ast::Navigate;

use super::inferred_indices;
use super::resolve::{Resolver, Symbol};
use crate::analysis::{Position, Snapshot};

/// Where a name leads.
pub struct Definition {
    /// The text that names the targets.
    pub origin: TextRange,
    /// For a generated name, the whole chain that made it, outermost first.
    pub targets: Vec<Place>,
}

/// `None` if nothing at the cursor has a definition.
pub fn definition(snapshot: &Snapshot, position: Position) -> Option<Definition> {
    let resolver = Resolver::new(snapshot);
    let Some(mention) = resolver.mention_at(position) else {
        let (origin, target, index) = inferred_indices::at(&resolver, position)?;
        let targets = resolver.chains(&inferred_indices::parts(target, index));
        return Some(Definition { origin, targets });
    };
    let targets = places(&resolver, &mention.symbols);
    (!targets.is_empty()).then_some(Definition { origin: mention.range, targets })
}

/// Where some symbols are defined.
pub(super) fn places(resolver: &Resolver, symbols: &[Symbol]) -> Vec<Place> {
    let mut records = Vec::new();
    let mut places = Vec::new();
    for symbol in symbols {
        match symbol {
            Symbol::Record(id) => records.push(*id),
            Symbol::Declared(declaration) => places.push(declaration.place()),
            Symbol::ImplicitName(file, template) => {
                places.push(Place { file: *file, range: template.name_range() });
            }
            Symbol::Operand(file, owner, name) => {
                places.extend(resolver.operand_bindings(*file, owner, name));
            }
            Symbol::Macro(name) => {
                let directives = resolver.directives(name).into_iter();
                places.extend(directives.filter_map(|(place, defines)| defines.then_some(place)));
            }
            Symbol::File(file) => places.push(Place { file: *file, range: TextRange::default() }),
            Symbol::Operator(_) => {}
        }
    }
    places.extend(resolver.chains(&records));
    places
}
