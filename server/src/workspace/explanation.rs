//! A rule's page, as `harnesslint explain` and the editor show it.

use crate::rules::{Example, Rule};

impl Rule {
    pub fn markdown(&self) -> String {
        let Rule { name, summary, explanation, .. } = self;
        let severity = self.severity.name();
        let default = if self.on_by_default { "on" } else { "off" };
        let examples = example("Bad", self.bad) + &example("Good", self.good);
        format!(
            "# {name}\n\n{summary}\n\nSeverity: {severity}, {default} by default.\n\n{}\n{examples}",
            explanation.trim()
        )
    }
}

fn example(title: &str, files: Example) -> String {
    let block = |(name, text): &(&str, &str)| {
        let caption = if files.len() > 1 { format!("\n`{name}`\n") } else { String::new() };
        let language = if name.ends_with(".tf") { "hcl" } else { "yaml" };
        format!("{caption}\n```{language}\n{}\n```\n", text.trim_matches('\n'))
    };
    let blocks: String = files.iter().map(block).collect();
    if blocks.is_empty() { blocks } else { format!("\n## {title}\n{blocks}") }
}
