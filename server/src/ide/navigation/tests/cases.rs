//! Runs the cases in `tests/navigation/*.case`, as written and with CRLF line endings.
//!
//! A case begins with `=== name`, then has its requests, then files that each begin with `--- path`.
//! Marks in the files show one thing wherever it is named; see [`MARKS`]. Definition, references and
//! each request are tried from every mark that has the cursor:
//!
//! - `rename NEW` changes just the marks, with no warning.
//! - `rename NEW -> text` does the same, with a warning that holds the text.
//! - `write NEW -> text` leaves that text in a file, and the marks still belong together.
//! - `refuse NEW -> text` is refused with a message that holds the text.

use std::ops::Range;
use std::path::Path;

use super::{Files, edited, write};
use crate::analysis::Project;
use crate::ide::navigation::in_order;
use crate::ide::{self, Renaming};
use crate::model::Document;
use crate::project::Location;
use crate::syntax::TextEdit;

#[derive(Clone, Copy)]
struct Mark {
    brackets: [char; 2],
    has_cursor: bool,
    is_definition: bool,
    is_reference: bool,
    is_renamed: bool,
}

const REFERENCE: Mark = Mark {
    brackets: ['«', '»'],
    has_cursor: true,
    is_definition: false,
    is_reference: true,
    is_renamed: true,
};

const MARKS: [Mark; 5] = [
    REFERENCE,
    Mark { brackets: ['⟦', '⟧'], is_definition: true, ..REFERENCE },
    // A reference that also means other things.
    Mark { brackets: ['⟨', '⟩'], has_cursor: false, ..REFERENCE },
    // One of those other things, which has to keep the same name.
    Mark { brackets: ['‹', '›'], has_cursor: false, is_reference: false, ..REFERENCE },
    // A queue key that is computed.
    Mark { brackets: ['⟪', '⟫'], has_cursor: false, is_renamed: false, ..REFERENCE },
];

#[derive(Default)]
struct Case {
    project: Project,
    marks: Vec<(Mark, Location)>,
}

impl Case {
    fn new<'t>(files: impl Iterator<Item = &'t str>, ending: &str) -> Self {
        let mut case = Self::default();
        for file in files {
            let (name, marked) = file.split_once('\n').unwrap();
            let (text, marks) = unmark(&format!("{}\n", marked.trim_end()).replace('\n', ending));
            let file = case.project.insert(name, Document::new(text));
            case.marks
                .extend(marks.into_iter().map(|(mark, range)| (mark, Location { file, range })));
        }
        case.project.refresh();
        case
    }

    fn marked(&self, wanted: impl Fn(&Mark) -> bool) -> Vec<Location> {
        let places = self.marks.iter().filter(|(mark, _)| wanted(mark));
        in_order(&self.project, places.map(|(_, place)| place.clone()))
    }

    fn navigate(&self, Location { file, range }: &Location) -> Result<(), String> {
        for offset in [range.start, range.end] {
            let found = ide::definition(&self.project, *file, offset).ok_or("no definition")?;
            same("origin", &found.origin, range)?;
            same("definition", found.targets, self.marked(|it| it.is_definition))?;
            let found = ide::references(&self.project, *file, offset, true);
            same("references", found, self.marked(|it| it.is_reference))?;
        }
        Ok(())
    }

    fn request(&self, request: &str, at: &Location) -> Result<(), String> {
        let (verb, rest) = request.split_once(' ').unwrap();
        let (name, text) = rest.split_once(" -> ").unwrap_or((rest, ""));
        match (verb, ide::rename(&self.project, at.file, at.range.start, name)) {
            ("refuse", Err(message)) => holds(&message, text),
            ("rename", Ok(renaming)) => {
                match &renaming.warning {
                    Some(warning) if !text.is_empty() => holds(warning, text)?,
                    warning => same("warning", warning.as_deref().unwrap_or_default(), text)?,
                }
                same("files", edited(&self.project, &renaming), self.replaced(name))
            }
            ("write", Ok(renaming)) => self.still_belong_together(&renaming, text),
            (_, outcome) => Err(format!("{outcome:?}")),
        }
    }

    fn replaced(&self, name: &str) -> Files {
        let mut files = Files::new();
        for Location { file, range } in self.marked(|it| it.is_renamed).into_iter().rev() {
            let text = || self.project.document(file).text().to_owned();
            let path = self.project.name(file).to_owned();
            files.entry(path).or_insert_with(text).replace_range(range, name);
        }
        files
    }

    fn still_belong_together(&self, renaming: &Renaming, text: &str) -> Result<(), String> {
        let (files, mut project) = (edited(&self.project, renaming), Project::default());
        holds(&files.values().cloned().collect::<String>(), text)?;
        write(&mut project, &files);
        let file = project.entities().next().ok_or("nothing is left")?.0.file;
        let inside_first = self.marks[0].1.range.start + 1;
        same(
            "mentions",
            ide::references(&project, file, inside_first, true).len(),
            self.marks.len(),
        )
    }
}

fn unmark(marked: &str) -> (String, Vec<(Mark, Range<usize>)>) {
    let (mut text, mut marks, mut start) = (String::new(), Vec::new(), 0);
    for c in marked.chars() {
        match MARKS.iter().find(|mark| mark.brackets.contains(&c)) {
            Some(mark) if mark.brackets[0] == c => start = text.len(),
            Some(mark) => marks.push((*mark, start..text.len())),
            None => text.push(c),
        }
    }
    (text, marks)
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, found: T, wanted: T) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(format!("{what}: {found:?}, not {wanted:?}")) }
}

fn holds(found: &str, part: &str) -> Result<(), String> {
    if found.contains(part) { Ok(()) } else { Err(format!("{found:?} lacks {part:?}")) }
}

fn run(source: &str, ending: &str) -> Result<(), String> {
    let mut parts = source.split("\n--- ");
    let requests = parts.next().unwrap().lines().skip(1);
    let case = Case::new(parts, ending);
    let cursors = case.marked(|it| it.has_cursor);
    assert!(!cursors.is_empty(), "{source}");
    for at in &cursors {
        let from = |why| format!("from {at:?}: {why}");
        case.navigate(at).map_err(from)?;
        for request in requests.clone() {
            case.request(request, at).map_err(|why| from(format!("{request}: {why}")))?;
        }
    }
    Ok(())
}

fn sources() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/navigation");
    let files = folder.read_dir().unwrap().map(|it| std::fs::read_to_string(it.unwrap().path()));
    let all: String = files.map(|text| format!("\n{}", text.unwrap())).collect();
    all.split("\n=== ").skip(1).map(str::to_owned).collect()
}

#[test]
fn cases_hold() {
    let failure = |source: &String| {
        let why = run(source, "\n").and_then(|()| run(source, "\r\n")).err()?;
        Some(format!("{}: {why}", source.lines().next()?))
    };
    let failures: Vec<_> = sources().iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_file_cut_short_at_a_name_never_gets_a_damaging_edit() {
    for source in sources() {
        let Case { mut project, marks } = Case::new(source.split("\n--- ").skip(1), "\n");
        for (_, Location { file, range }) in marks {
            let (name, whole) = (project.name(file).to_owned(), project.document(file).clone());
            write(&mut project, &[(name.clone(), whole.text()[..range.end].to_owned())].into());
            ide::outline(&project, file);
            ide::definition(&project, file, range.end);
            if let Ok(renaming) = ide::rename(&project, file, range.end, "fresh") {
                let old = ide::prepare_rename(&project, file, range.end).unwrap().name;
                for (file, edits) in &renaming.edits {
                    let text = project.document(*file).text();
                    let is_swap = |it: &TextEdit| text[it.range.clone()] == old;
                    assert!(edits.iter().all(is_swap), "{edits:?} in {text}");
                }
            }
            write(&mut project, &[(name, whole.text().to_owned())].into());
        }
    }
}
