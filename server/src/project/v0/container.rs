//! Lowers what a v0 unit says about its containers.

use crate::project::{Container, Unit, UnitKind};

const POD_PRIVILEGED: &str = "containerSecurityContext.privileged";

pub fn container<'a>(unit: &Unit<'a>) -> Option<Container<'a>> {
    let (settings, privileged) = match unit.kind {
        UnitKind::Step => (unit.body.get("spec")?, "privileged"),
        UnitKind::Stage => (unit.body.at("spec.infrastructure.spec")?, POD_PRIVILEGED),
        UnitKind::Group => (unit.setting("stepGroupInfra")?.get("spec")?, POD_PRIVILEGED),
        _ => return None,
    };
    let of_host = settings.items_at("volumes").filter(|it| it.text_at("type") == Some("HostPath"));
    Some(Container {
        image: settings.value_at("image").filter(|it| it.text().is_some()),
        privileged: settings.value_at(privileged),
        host_paths: of_host.filter_map(|volume| volume.value_at("spec.path")).collect(),
    })
}
