use super::*;

fn form(shape: &str, variant: &str) -> Form<'static> {
    let shape = Catalogue::builtin().named(shape).unwrap();
    Form { shape, variant: shape.variant(variant) }
}

#[test]
fn every_line_applies_and_every_reference_leads_somewhere() {
    let catalogue = Catalogue::builtin();
    assert!(catalogue.entries.is_sorted_by_key(|entry| &entry.name));
    for entry in &catalogue.entries {
        let (shape, rejected) = catalogue.parse(entry);
        assert_eq!(rejected, [""; 0], "in {}", shape.name);
        for key in shape.keys.iter().chain(shape.variants.iter().flat_map(|variant| &variant.keys))
        {
            for value in std::iter::successors(Some(&key.value), |value| value.list.as_deref()) {
                let found = catalogue.shape_of(value).is_some();
                assert_eq!(found, value.map.is_some(), "{}: {key}", shape.name);
            }
        }
    }
}

#[test]
fn each_correction_is_used_and_has_a_reason() {
    let blocks = table::blocks(OVERLAY);
    for block in &blocks {
        let name = &OVERLAY[block.name.clone()];
        let above = OVERLAY[..block.name.start].lines().next_back();
        let below = OVERLAY[block.body.clone()].lines().nth(1);
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        assert!(above.into_iter().chain(below).any(is_comment), "{name} gives no reason");
        let is_used = [TABLE, OVERLAY].iter().any(|table| table.contains(&format!("@{name}")));
        assert!(is_used || name == "Root", "nothing refers to {name}");
        let copies = blocks.iter().filter(|other| &OVERLAY[other.name.clone()] == name);
        assert_eq!(copies.count(), 1, "{name} is corrected twice");
    }
}

#[test]
fn a_step_type_leads_to_its_keys_and_values() {
    let spec = form("Step", "Queue").key("spec").unwrap();
    let spec = Form { shape: Catalogue::builtin().shape_of(&spec.value).unwrap(), variant: None };
    let keys: Vec<_> = spec.keys().map(|key| (&*key.name, key.required)).collect();
    assert_eq!(keys, [("key", true), ("scope", true)]);
    let scope = spec.key("scope").unwrap().value.scalar.as_ref().unwrap();
    assert_eq!(spec.values(scope).collect::<Vec<_>>(), ["Pipeline", "Stage"]);
}

#[test]
fn a_variant_hides_the_shared_key_of_the_same_name() {
    let specs: Vec<_> = form("Step", "Run").keys().filter(|key| &*key.name == "spec").collect();
    assert!(matches!(specs[..], [spec] if spec.required && !spec.value.is_any()));
    assert!(form("Step", "NoSuchType").key("spec").unwrap().value.is_any());
}

#[test]
fn stage_types_admit_their_own_steps() {
    let admits = |stage, step| Catalogue::builtin().step_types(stage).any(|s| &*s.name == step);
    assert!(admits(Some("IACM"), "Queue") && admits(Some("CI"), "Run"));
    assert!(!admits(Some("CI"), "Queue") && !admits(Some("Custom"), "IACMApproval"));
    assert!(admits(None, "Queue") && admits(Some("NewThisMonth"), "Queue"));
}

#[test]
fn a_node_leads_to_its_slot() {
    use crate::model::Dialect;
    let text = "stage:\n  type: IACM\n  spec:\n    execution:\n      steps:\n        - parallel:\n            \
                - step: {type: Queue, odd: 1, spec: }\n";
    let tree = crate::syntax::Tree::parse(text.to_owned());
    let last = |name| tree.nodes().filter(|node| node.text() == Some(name)).last()?.value();
    let slot = |name| Catalogue::builtin().slot_at(last(name).unwrap(), Dialect::V0);
    let spec = slot("spec").unwrap();
    assert_eq!(spec.value.to_string(), "@QueueStepInfo");
    assert_eq!((spec.stage_type, spec.completeness), (Some("IACM"), Completeness::Sparse));
    assert!(slot("odd").is_none());
}
