//! Which keys take which format. A new fact is one row.

use super::Format::{self, *};
use super::reference::*;
use crate::syntax::Node;

/// The format of a key's value, or of each item of its list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Use(&'static [Choice]);

/// A format, and the `key=value` that has to stand beside the key; empty if it always applies.
type Choice = (Format, &'static str);

/// Keys, then shapes of the catalogue. Both are separated by blanks, and `*` is any beginning.
#[rustfmt::skip]
const USES: &[(&str, &str, &[Choice])] = &[
    ("connectorRef *ConnectorRef baseImageConnectorRefs secretManagerRef", "*", &[(Reference(CONNECTOR), "")]),
    ("environmentRef", "*", &[(Reference(ENVIRONMENT), "")]),
    ("envGroupRef", "*", &[(Reference(ENVIRONMENTS), "")]),
    ("identifier", "InfraStructureDefinitionYaml", &[(Reference(INFRASTRUCTURE), "")]),
    ("inputSetRefs inputSetReferences", "*", &[(Reference(INPUT_SET), "")]),
    ("orgIdentifier", "*", &[(Reference(ORGANISATION), "")]),
    ("org", "PipelineStageConfig", &[(Reference(ORGANISATION), "")]),
    ("pipelineIdentifier", "*", &[(Reference(PIPELINE), "")]),
    ("pipeline", "PipelineStageConfig", &[(Reference(PIPELINE), "")]),
    ("policySets", "*", &[(Reference(POLICY_SET), "")]),
    ("projectIdentifier", "*", &[(Reference(PROJECT), "")]),
    ("project", "PipelineStageConfig", &[(Reference(PROJECT), "")]),
    ("encryptedWebhookSecretIdentifier", "*", &[(Reference(SECRET), "")]),
    ("value", "Variable NGVariable", &[(Reference(SECRET), "type=Secret")]),
    ("serviceRef", "*", &[(Reference(SERVICE), "")]),
    ("templateRef monitoredServiceTemplateRef", "*", &[(Reference(TEMPLATE), "")]),
    ("userGroups toUserGroups ccUserGroups", "*", &[(Reference(USER_GROUP), "")]),
    ("workspace", "IACMStageConfigImpl", &[(Reference(WORKSPACE), "")]),

    ("image", "*StepInfo", &[(Image, "")]),
    ("repo remoteCacheRepo", "DockerStepInfo", &[(Repository, "")]),
    ("imageName repository", "ECRStepInfo GARStepInfo GCRStepInfo ACRStepInfo", &[(Repository, "")]),
    ("tags", "DockerStepInfo ECRStepInfo GARStepInfo GCRStepInfo ACRStepInfo", &[(Tag, "")]),

    ("namespace", "DockerInfraYaml.spec ContainerInfraYamlSpec K8SDirectInfrastructure K8sAwsInfrastructure K8sAzureInfrastructure K8sGcpInfrastructure K8sRancherInfrastructure", &[(Namespace, "")]),
    ("releaseName", "*Infrastructure", &[(KubernetesName, "")]),
    ("serviceAccountName priorityClassName", "DockerInfraYaml.spec ContainerInfraYamlSpec", &[(KubernetesName, "")]),
    ("cpu", "Limits codebase.limits", &[(Cpu, "")]),
    ("memory", "Limits codebase.limits", &[(Memory, "")]),
    ("runAsUser", "*", &[(UserId, "")]),
    ("initTimeout", "*", &[(Duration, "")]),

    ("expression", "trigger/cron_trigger_spec", &[(QuartzCron, "type=QUARTZ"), (UnixCron, "")]),
    ("timezone", "trigger/cron_trigger_spec", &[(TimeZone, "")]),
    ("timeZone", "ScheduledDeadline", &[(TimeZone, "")]),
    ("pollInterval", "trigger/trigger_source", &[(PollInterval, "")]),

    ("value", "trigger/trigger_event_data", &[(Pattern, "operator=Regex")]),
    ("tagRegex versionRegex", "*", &[(Pattern, "")]),
    ("regex", "ApproverInputInfo", &[(Pattern, "")]),

    ("condition", "StageWhenCondition StepWhenCondition", &[(Condition, "")]),
    ("when", "Strategy", &[(Condition, "")]),
    ("jexlCondition", "*", &[(Condition, "")]),
    ("assertion", "HttpStepInfo", &[(Condition, "")]),
    ("expression", "JexlCriteriaSpec", &[(Condition, "")]),

    ("url", "HttpStepInfo", &[(Url, "")]),
    ("webhookUrl", "PmsSlackChannel PmsWebhookChannel", &[(Url, "")]),
    ("file", "HarnessFileStoreSource", &[(FileStorePath, "")]),
    ("repoName bucket poolName registryRef region account projectID subscriptionId", "*", &[(ForeignName, "")]),
];

impl Use {
    /// v1 names things in other ways, and has no row.
    pub fn of(shape: &str, key: &str) -> Option<Self> {
        let has = |names: &str, name: &str| {
            names
                .split(' ')
                .any(|it| it.strip_prefix('*').map_or(it == name, |end| name.ends_with(end)))
        };
        let row = USES.iter().find(|(keys, shapes, _)| has(keys, key) && has(shapes, shape));
        row.filter(|_| !shape.starts_with("v1/")).map(|row| Self(row.2))
    }

    /// The format in this mapping.
    pub fn within(self, mapping: Node<'_>) -> Option<Format> {
        // The `value` of an output names a variable of the script.
        let list = || mapping.parent()?.key()?.text();
        let applies = |(_, beside): &&Choice| {
            beside.split_once('=').is_none_or(|(key, value)| {
                mapping.text_of(key) == Some(value) && list() != Some("outputVariables")
            })
        };
        self.0.iter().find(applies).map(|choice| choice.0)
    }

    /// The rows that name no key of the catalogue.
    #[cfg(test)]
    pub(super) fn dead_rows(catalogue: &crate::model::catalogue::Catalogue) -> Vec<String> {
        let mut dead = Vec::new();
        for (keys, shapes, _) in USES {
            let names = |list: &'static str| list.split(' ').filter(|it| !it.starts_with('*'));
            dead.extend(names(keys).filter(|key| !catalogue.has_key(key)).map(str::to_owned));
            dead.extend(
                names(shapes).filter(|it| catalogue.named(it).is_none()).map(str::to_owned),
            );
        }
        dead
    }
}
