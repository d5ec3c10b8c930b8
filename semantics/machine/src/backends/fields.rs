//! Fields that a backend needs, and strings that name classes and fields.

pub(crate) use super::required::unset;
use crate::Finding;
use evaluate::{Class, Code, Record, Value, World, closest_name};
use names::locate::Site;

/// The result of reading something that may be a mistake.
pub(crate) type Checked<T> = Result<T, Box<Finding>>;

/// Fails if one of the `fields` is unset.
pub(crate) fn require(record: Record, fields: &[&'static str]) -> Checked<()> {
    fields.iter().find_map(|&field| unset(record, field)).map_or(Ok(()), |it| Err(it.into()))
}

/// "`NAME`", or "this `Class`" for a record without a name.
pub(crate) fn the(record: Record) -> String {
    match record.parents().next().filter(|_| record.is_anonymous()) {
        Some(class) => format!("this `{}`", class.name()),
        None => format!("`{}`", record.name()),
    }
}

/// A test for LLVM's own instructions, such as `COPY`, and for a target's copies of them.
pub(crate) fn is_standard(world: &World) -> impl Fn(Record) -> bool + use<> {
    let (namespace, copy) = (world.name("Namespace"), world.name(STANDARD_COPY));
    move |record| record.string(namespace) == Some("TargetOpcode") || record.is_a(copy)
}

/// Since LLVM 22, a target gives the pointers in LLVM's own instructions a class with these.
pub(crate) const STANDARD_COPY: &str = "TargetSpecializedStandardPseudoInstruction";

/// Why a mistake on which `llvm-tblgen` only has an assertion is a warning.
pub(crate) const ASSERTED: &str = "LLVM fails on it with assertions, and else generates nonsense";

/// A string that names a class or a field.
#[derive(Clone)]
pub(crate) struct Named<'w> {
    pub(crate) text: &'w str,
    /// Inside the quotes.
    pub(crate) site: Site,
}

impl<'w> Named<'w> {
    /// The string in `field`.
    pub(crate) fn of(record: Record<'w>, field: &'static str) -> Option<Self> {
        let text = record.string(field)?;
        Some(Self { text, site: Site::field(record.id(), field).substring(text, text) })
    }

    /// The strings in the list `field`.
    pub(crate) fn all(record: Record<'w>, field: &'static str) -> Vec<Self> {
        let named = |(index, value): (usize, Value<'w>)| {
            let text = value.string()?;
            let site = Site::field(record.id(), field).child(index).substring(text, text);
            Some(Self { text, site })
        };
        record.list(field).iter().enumerate().filter_map(named).collect()
    }

    /// A finding here, which suggests the nearest of `candidates`.
    pub(crate) fn unknown<'a>(
        &self,
        code: &'static Code,
        message: String,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Finding {
        let meant = closest_name(self.text, candidates).map(str::to_owned);
        Finding::new(code, self.site.clone(), message).with_suggestion(self.text, meant)
    }

    /// The finding for this field, which `lacking`, one of `records`, does not have.
    pub(crate) fn missing(
        &self,
        code: &'static Code,
        lacking: Record,
        records: &[Record],
    ) -> Finding {
        let name = self.text;
        let key = lacking.world().name(name);
        if records.iter().any(|record| record.get(key).is_some()) {
            let message = format!("{} has no field `{name}`", the(lacking));
            return Finding::new(code, Site::record(lacking.id()), message)
                .with_note(self.site.clone(), "the field is named here");
        }
        let message = format!("no record of the `FilterClass` has a field `{name}`");
        self.unknown(code, message, lacking.fields().map(|field| field.name))
            .with_note(Site::record(lacking.id()), "one of those records")
    }
}

/// The class that the `FilterClass` of `record` names.
pub(crate) fn filter_class<'w>(record: Record<'w>, code: &'static Code) -> Checked<Class<'w>> {
    require(record, &["FilterClass"])?;
    let world = record.world();
    let unnamed = || Named { text: "", site: Site::record(record.id()) };
    let named = Named::of(record, "FilterClass").unwrap_or_else(unnamed);
    world.class(named.text).ok_or_else(|| {
        let message = format!("there is no class `{}`", named.text);
        named.unknown(code, message, world.classes().into_iter().map(Class::name)).into()
    })
}
