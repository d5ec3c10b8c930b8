//! `StringSwitch`, whose long chains would be slow in the model.

use std::sync::Arc;

use cpp::run::{Object, Value};

/// The model's class has the subject, and then the result as an optional.
pub(super) fn switch_method(
    switch: &Arc<Object>,
    name: &str,
    arguments: &[Value],
) -> Option<Value> {
    let ([subject, result], [labels @ .., value]) = (&switch.fields[..], arguments) else {
        return None;
    };
    let subject = match (&subject.value, &result.value, name) {
        (_, Value::Optional(found), "Default") => return Some(Value::clone(found)),
        (_, Value::Optional(_), _) => return Some(Value::Object(switch.clone())),
        (Value::Text(_), Value::Null, "Default") => return Some(value.clone()),
        (Value::Text(subject), Value::Null, _) => subject,
        (unknown @ Value::Unknown(_), ..) => return Some(unknown.clone()),
        _ => return None,
    };
    let (name, subject) = match name.strip_suffix("Lower") {
        Some(name) => (name, subject.to_ascii_lowercase().into()),
        None => (name, subject.clone()),
    };
    let labels = if let [Value::List(list)] = labels { &list.items[..] } else { labels };
    let mut switch = switch.clone();
    for label in labels {
        let fits = match (name, label) {
            ("Case" | "Cases", Value::Text(label)) => subject == *label,
            ("StartsWith", Value::Text(label)) => subject.starts_with(&**label),
            ("EndsWith", Value::Text(label)) => subject.ends_with(&**label),
            _ => return None,
        };
        if fits {
            Arc::make_mut(&mut switch).fields[1].value = Value::Optional(Arc::new(value.clone()));
        }
    }
    Some(Value::Object(switch))
}
