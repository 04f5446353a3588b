//! Lowers what a v1 unit says about its containers.

use super::scripts::{image, run_settings};
use crate::project::{Container, Unit, UnitKind, View};

pub fn container<'a>(unit: &Unit<'a>) -> Option<Container<'a>> {
    if unit.kind == UnitKind::Step {
        let settings = run_settings(unit)?;
        let privileged = settings.value_at("container.privileged");
        return Some(Container { image: image(&settings), privileged, host_paths: Vec::new() });
    }
    let pod = ["runtime.kubernetes", "runtime.k8"].iter().find_map(|path| unit.body.at(path));
    let is_of_host = |it: &View<'_>| matches!(it.text_at("uses"), Some("host-path" | "bind"));
    let volumes = pod.iter().chain([&unit.body]).flat_map(|owner| owner.items_at("volumes"));
    Some(Container {
        image: None,
        privileged: pod.as_ref().and_then(|pod| pod.value_at("security-context.privileged")),
        host_paths: volumes.filter(is_of_host).filter_map(|it| it.value_at("with.path")).collect(),
    })
}
