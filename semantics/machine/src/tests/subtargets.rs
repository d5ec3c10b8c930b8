use super::model;

const FEATURES: &str = r#"
class Feature<string name, list<SubtargetFeature> implied = []>
    : SubtargetFeature<name, "Has" # NAME, "true", "", implied>;
def Float : Feature<"float">;
def Double : Feature<"double", [Float]>;
def Vector : Feature<"vector", [Double]>;
def Fast : Feature<"fast">;
def : ProcessorModel<"big-core", NoSchedModel, [Vector], [Fast]>;
"#;

fn enabled(cpu: &str, attributes: &str) -> String {
    let (_, target) = model(FEATURES);
    let subtargets = target.subtargets();
    match subtargets.enabled(cpu, attributes) {
        Ok(set) => set.iter().map(|id| subtargets[id].name.as_str()).collect::<Vec<_>>().join(" "),
        Err(error) => error.to_string(),
    }
}

#[test]
fn attributes_apply_after_the_processor_from_left_to_right() {
    assert_eq!(enabled("big-core", ""), "double fast float vector");
    assert_eq!(enabled("big-core", "-double"), "fast float");
    assert_eq!(enabled("", "+vector,-float,+Double"), "double float");
    assert_eq!(enabled("generic", "fast"), "fast");
}

#[test]
fn unknown_names_get_suggestions() {
    assert_eq!(enabled("big", ""), "the target has no processor `big`; did you mean `big-core`?");
    assert_eq!(
        enabled("", "+vectro"),
        "the target has no feature `vectro`; did you mean `vector`?"
    );
    assert_eq!(enabled("", "-zzz"), "the target has no feature `zzz`");
}

#[test]
fn a_mode_asks_for_features() {
    let (_, target) = model(FEATURES);
    let set = target.subtargets().enabled("", "+double").unwrap();
    assert!(target.subtargets().satisfies(&set, "+float,-vector"));
    assert!(!target.subtargets().satisfies(&set, "+float,-double"));
}
