//! Finds and reads the Rego files that `policies` names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobBuilder;
use ignore::WalkBuilder;

use super::Input;
use super::field::{Field, Problem};
use crate::policy::Policy;
use crate::workspace::{absolute, file, relative_name};

/// The policies that the patterns match, sorted by path, each with the pattern that names it.
/// What they were read from is added to `inputs`.
pub(super) fn read<'f>(
    patterns: &'f [Field<'f>],
    folder: &Path,
    inputs: &mut Vec<Input>,
) -> Result<Vec<(Arc<Policy>, &'f Field<'f>)>, Problem> {
    let mut found = BTreeMap::new();
    for field in patterns {
        let text = field.text()?;
        let problem =
            |why: String| field.problem(format!("cannot use the policies `{text}`: {why}"));
        let paths = matching(text.trim_start_matches('!'), folder, inputs).map_err(problem)?;
        match text.starts_with('!') {
            true => paths.iter().for_each(|path| _ = found.remove(path)),
            false if paths.is_empty() => return Err(problem("no `.rego` file matches".into())),
            false => found.extend(paths.into_iter().map(|path| (path, field))),
        }
    }
    let policy = |(path, field): (PathBuf, &'f Field<'f>)| {
        let name = relative_name(&path, folder);
        inputs.push(Input::of(&path));
        let source = file::read(&path)
            .map_err(|error| field.problem(format!("cannot read the policy `{name}`: {error}")))?;
        Ok((Arc::new(Policy::new(path, name, source.text)), field))
    };
    found.into_iter().map(policy).collect()
}

/// A folder stands for all that is below it. OPA's own tests, `*_test.rego`, are not policies.
fn matching(pattern: &str, folder: &Path, inputs: &mut Vec<Input>) -> Result<Vec<PathBuf>, String> {
    let (start, glob) = match pattern.find(['*', '?', '[', '{']) {
        Some(first) => pattern.split_at(pattern[..first].rfind('/').map_or(0, |slash| slash + 1)),
        None => (pattern, "**"),
    };
    let start = absolute(&folder.join(start));
    if start.is_file() {
        return Ok(vec![start]);
    }
    let matcher = GlobBuilder::new(glob).literal_separator(true).build();
    let matcher = matcher.map_err(|error| error.kind().to_string())?.compile_matcher();
    let depth = (!glob.contains("**")).then(|| glob.split('/').count());
    let mut walker = WalkBuilder::new(&start);
    walker.standard_filters(false).max_depth(depth).filter_entry(|it| it.file_name() != ".git");
    let mut paths = Vec::new();
    for entry in walker.build().filter(|_| start.is_dir()) {
        let entry = entry.map_err(|error| error.to_string())?;
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            inputs.push(Input::of(entry.path()));
        } else if name.ends_with(".rego")
            && !name.ends_with("_test.rego")
            && entry.path().strip_prefix(&start).is_ok_and(|below| matcher.is_match(below))
        {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}
