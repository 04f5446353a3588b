//! Tells the user what a rename could not settle.

use itertools::Itertools;

use crate::analysis::Project;
use crate::ide::locate::locate;
use crate::ide::navigation::{Doubt, in_order};

/// An editor shows the message in a small box.
const MAX_PLACES: usize = 3;

/// The first few, and how many more there are.
pub fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MAX_PLACES);
    let shown = items.take(MAX_PLACES).join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

pub fn unfollowed(project: &Project, name: &str, doubts: &[Doubt]) -> Option<String> {
    let places = in_order(project, doubts.iter().map(|it| it.place.clone()));
    let described = places.iter().map(|place| {
        let why = doubts.iter().find(|it| it.place == *place).map_or("", |it| it.why);
        format!("{} ({why})", locate(project, place))
    });
    let count = match places.len() {
        0 => return None,
        1 => "A possible reference".to_owned(),
        count => format!("{count} possible references"),
    };
    Some(format!("{count} to `{name}` could not be followed. Check {}.", list(described)))
}
