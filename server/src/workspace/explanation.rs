//! A rule's page, as `harnesslint explain` and the editor show it.

use crate::rules::Rule;

impl Rule {
    pub fn markdown(&self) -> String {
        let Rule { name, summary, explanation, .. } = self;
        let severity = self.severity.name();
        let default = if self.on_by_default { "on" } else { "off" };
        let good = self.corrected_files();
        let has_names = self.bad.len() > 1 || good.iter().any(|it| it.0 != self.bad[0].0);
        let examples = example("Bad", self.bad, has_names) + &example("Good", &good, has_names);
        format!(
            "# {name}\n\n{summary}\n\nSeverity: {severity}, {default} by default.\n\n{}\n{examples}",
            explanation.trim()
        )
    }
}

fn example<T: AsRef<str>>(title: &str, files: &[(&str, T)], has_names: bool) -> String {
    let block = |(name, text): &(&str, T)| {
        let caption = if has_names { format!("\n`{name}`\n") } else { String::new() };
        let language = if name.ends_with(".tf") { "hcl" } else { "yaml" };
        format!("{caption}\n```{language}\n{}\n```\n", text.as_ref().trim_matches('\n'))
    };
    let blocks: String = files.iter().map(block).collect();
    if blocks.is_empty() { blocks } else { format!("\n## {title}\n{blocks}") }
}
