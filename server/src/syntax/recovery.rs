//! Error recovery: gets a tree out of any text, by overwriting the lines that do not parse and
//! trying again.

use std::borrow::Cow;
use std::ops::Range;

use super::builder::{Failure, ParseError};
use super::causes::{CONFLICT, FENCE, TABS, deeper_lines, explain, suspects};
use super::cursor::is_blank;
use super::leniency::separating_tabs;
use super::masks::{FILLER, conflicts, fences, has_placeholder, odd_indentation, placeholders};
use super::repaired::RepairedText;
use super::text::{SyntaxError, has_content};
use super::tree::{Gap, Parsed, merged};
use super::{Style, Tree, limits, line_end, lines};

const NUL: &str = "this is a NUL byte, which YAML does not allow";
const MAX_ROUNDS: usize = 3;
/// Recovery parses again many times, so past this size the tree ends at the first error.
const MAX_RECOVERED_BYTES: usize = 1 << 20;

pub(super) fn parse(text: String, base: Option<&Tree>) -> Tree {
    let mut recovery = Recovery {
        base,
        repaired: RepairedText { text: Cow::Borrowed(&text), colons: Vec::new() },
        errors: Vec::new(),
        gaps: Vec::new(),
    };
    let outcome = recovery.run();
    let Recovery { repaired, mut errors, gaps, .. } = recovery;
    let masked = match repaired.text {
        Cow::Owned(masked) => Some(masked),
        Cow::Borrowed(_) => None,
    };
    errors.sort_by_key(|error| error.range.start);
    match outcome {
        Ok(parsed) => Tree { text, masked, parsed, errors, gaps: merged(gaps), ..Tree::default() },
        Err(limit) => Tree { text, ..Tree::default() }.refused(limit),
    }
}

enum Repair {
    AddColon,
    Blank(Range<usize>),
}

struct Recovery<'a> {
    base: Option<&'a Tree>,
    repaired: RepairedText<'a>,
    errors: Vec<SyntaxError>,
    gaps: Vec<Gap>,
}

impl<'a> Recovery<'a> {
    fn run(&mut self) -> Result<Parsed, String> {
        limits::check_before_parsing(&self.repaired.text)?;
        self.mask_nul_bytes();
        self.mask_byte_order_marks();
        self.mask_odd_indentation();
        let mut outcome = self.repaired.parse(self.base);
        let mut masks = vec![
            Self::mask_tabs as Mask<'a>,
            Self::mask_conflicts,
            Self::mask_fences,
            Self::mask_placeholders,
        ];
        let mut rounds =
            if self.repaired.text.len() > MAX_RECOVERED_BYTES { 0 } else { MAX_ROUNDS };
        loop {
            let stop = match outcome {
                Ok(parsed) => return Ok(parsed),
                Err(Failure::Limit(limit)) => return Err(limit),
                Err(Failure::Syntax(stop)) => stop,
            };
            if let Some(used) = masks.iter().position(|mask| mask(self, &stop)) {
                masks.remove(used);
                outcome = self.repaired.parse(self.base);
            } else if let Some(next) = (rounds > 0).then(|| self.repair(&stop)).flatten() {
                rounds -= 1;
                outcome = next;
            } else {
                return Ok(self.give_up(stop));
            }
        }
    }

    fn mask_nul_bytes(&mut self) {
        let Some(first) = memchr::memchr(0, self.repaired.text.as_bytes()) else { return };
        self.repaired.text = self.repaired.text.replace('\0', " ").into();
        self.report(first..first + 1, NUL.into());
        self.gaps.push(Gap { range: first..first + 1, is_placeholder: false });
    }

    /// Joining files, or adding a header to one, leaves its mark at the start of a later line.
    fn mask_byte_order_marks(&mut self) {
        const MARK: &str = "\u{feff}";
        let text = &self.repaired.text;
        let marks = memchr::memmem::find_iter(text.as_bytes(), MARK);
        let later: Vec<_> = marks.filter(|&at| text[..at].ends_with(['\n', '\r'])).collect();
        // Spaces would indent the line.
        later.into_iter().for_each(|at| self.repaired.overwrite(at..at + MARK.len(), '\n'));
    }

    /// A no-break space that indents a line often parses, as the start of a key. No later line can
    /// then be placed, so the tree ends there.
    fn mask_odd_indentation(&mut self) {
        let text = &self.repaired.text;
        let odd = odd_indentation(text);
        if odd.is_empty() {
            return;
        }
        let (parsed, unread) = match self.repaired.parse(None) {
            Ok(parsed) => (parsed, 0..0),
            Err(Failure::Syntax(stop)) => {
                (*stop.partial, stop.reached.min(stop.line)..line_end(text, stop.line))
            }
            Err(Failure::Limit(_)) => return,
        };
        let is_blamed = |(at, _): &(usize, char)| {
            let begins_here = parsed.scalar_at(*at).filter(|it| it.start as usize == *at);
            let is_item = || text[*at..].trim_start().starts_with("- ");
            unread.contains(at) || begins_here.is_some_and(|it| it.is_key || is_item())
        };
        let Some((at, space)) = odd.into_iter().find(is_blamed) else { return };
        let name = if space == '\u{a0}' { "a non-breaking space" } else { "a special space" };
        let code = u32::from(space);
        let message = format!(
            "this line is indented with {name} (U+{code:04X}); YAML allows only plain spaces"
        );
        let end = text.len();
        self.report(at..at + space.len_utf8(), message);
        self.leave_out(at..end, false);
    }

    fn mask_fences(&mut self, stop: &ParseError) -> bool {
        let text = &self.repaired.text;
        let is_blamed = suspects(text, stop).into_iter().any(|it| text[it].starts_with("```"));
        let found = if is_blamed { fences(text) } else { Vec::new() };
        let Some(first) = found.first() else { return false };
        self.errors.push(SyntaxError { range: first.clone(), message: FENCE.into() });
        found.into_iter().for_each(|fence| self.leave_out(fence, false));
        true
    }

    fn mask_tabs(&mut self, stop: &ParseError) -> bool {
        if !stop.reason.contains("valid YAML whitespace") {
            return false;
        }
        let mut tabs = separating_tabs(&self.repaired.text);
        let mut trial = self.repaired.clone();
        tabs.iter().for_each(|&tab| trial.overwrite(tab..tab + 1, ' '));
        // A tab inside a value, such as a script, is part of it.
        if let Ok(parsed) = trial.parse(None) {
            tabs.retain(|&tab| parsed.scalar_at(tab).is_none_or(|it| it.style == Style::Plain));
        }
        tabs.iter().for_each(|&tab| self.repaired.overwrite(tab..tab + 1, ' '));
        !tabs.is_empty()
    }

    fn mask_conflicts(&mut self, _: &ParseError) -> bool {
        let has_marker = self.repaired.text.contains("<<<<<<<");
        let found = if has_marker { conflicts(&self.repaired.text) } else { Vec::new() };
        for conflict in &found {
            self.errors
                .push(SyntaxError { range: conflict.marker.clone(), message: CONFLICT.into() });
            self.leave_out(conflict.marker.clone(), false);
            self.leave_out(conflict.theirs.clone(), false);
        }
        !found.is_empty()
    }

    fn mask_placeholders(&mut self, stop: &ParseError) -> bool {
        let text = &self.repaired.text;
        if !suspects(text, stop).into_iter().any(|line| has_placeholder(&text[line])) {
            return false;
        }
        let found = placeholders(text);
        found.inline.iter().for_each(|span| self.repaired.overwrite(span.clone(), FILLER));
        found.lines.iter().for_each(|line| self.leave_out(line.clone(), true));
        !(found.inline.is_empty() && found.lines.is_empty())
    }

    fn leave_out(&mut self, range: Range<usize>, is_placeholder: bool) {
        self.repaired.overwrite(range.clone(), ' ');
        self.gaps.push(Gap { range, is_placeholder });
    }

    /// Takes the first repair after which all parses, else the one that gets the parser furthest.
    fn repair(&mut self, stop: &ParseError) -> Option<Result<Parsed, Failure>> {
        let text = &self.repaired.text;
        let suspects = suspects(text, stop);
        let small =
            suspects.iter().flat_map(|line| line_repairs(text, line).map(move |it| (line, it)));
        let large = suspects.iter().filter_map(|line| Some((line, block_repair(text, line)?)));
        let mut best = None;
        let mut furthest = stop.line;
        for (line, repair) in small.chain(large.take(2)) {
            let mut repaired = self.repaired.clone();
            let gap = match repair {
                Repair::AddColon => {
                    repaired.colons.push(line.end);
                    line.clone()
                }
                Repair::Blank(range) => {
                    repaired.overwrite(range.clone(), ' ');
                    repaired.colons.retain(|&colon| !(range.start..=range.end).contains(&colon));
                    range
                }
            };
            let outcome = repaired.parse(self.base);
            let progress = match &outcome {
                Err(Failure::Syntax(next)) => next.line,
                _ => usize::MAX,
            };
            if progress > furthest {
                furthest = progress;
                best = Some((line.clone(), gap, repaired, outcome));
            }
            if progress == usize::MAX {
                break;
            }
        }
        let (line, gap, repaired, outcome) = best?;
        self.report(line.clone(), explain(&self.repaired.text, &line, &stop.reason));
        self.gaps.push(Gap { range: gap, is_placeholder: false });
        self.repaired = repaired;
        Some(outcome)
    }

    /// Keeps what came before the error.
    fn give_up(&mut self, stop: ParseError) -> Parsed {
        let text = &self.repaired.text;
        let line = suspects(text, &stop).into_iter().next().unwrap_or(stop.line..stop.line);
        let unread = line.start.min(stop.reached)..text.len();
        // After other errors this one may be an effect of their repair.
        if self.errors.is_empty() {
            self.report(line.clone(), explain(text, &line, &stop.reason));
        }
        self.gaps.push(Gap { range: unread, is_placeholder: false });
        let partial = match *stop.partial {
            partial if !partial.nodes.is_empty() => partial,
            // A failure found incrementally carries no nodes.
            _ => match self.repaired.parse(None) {
                Ok(parsed) => parsed,
                Err(Failure::Syntax(stop)) => *stop.partial,
                Err(Failure::Limit(_)) => Parsed::empty(),
            },
        };
        Parsed { needs_full_parse: true, ..partial }
    }

    /// One mistake gives one error, also when it takes several repairs.
    fn report(&mut self, range: Range<usize>, message: String) {
        let follows_last = self.gaps.last().is_some_and(|gap| {
            let between = self.repaired.text.get(gap.range.end..range.start);
            let is_own_mistake = self
                .errors
                .last()
                .is_some_and(|it| it.message == NUL && range.end < it.range.start);
            !gap.is_placeholder
                && !is_own_mistake
                && between.is_none_or(|text| !lines(text, 0).any(|(_, line)| has_content(line)))
        });
        let repeats = message == TABS && self.errors.iter().any(|error| error.message == TABS);
        if !follows_last && !repeats {
            self.errors.push(SyntaxError { range, message });
        }
    }
}

type Mask<'a> = fn(&mut Recovery<'a>, &ParseError) -> bool;

fn line_repairs(text: &str, line: &Range<usize>) -> impl Iterator<Item = Repair> + use<> {
    let content = &text[line.clone()];
    let after_dash = content.strip_prefix("- ");
    let word = after_dash.unwrap_or(content).trim_start();
    let is_bare_key = !word.is_empty() && word.bytes().all(|byte| !is_blank(byte) && byte != b':');
    let has_children = deeper_lines(text, line).is_some();
    let repairs = [
        (is_bare_key && has_children && word.starts_with(char::is_alphabetic))
            .then_some(Repair::AddColon),
        // Without its dash, the rest of an item would join the item before it.
        (after_dash.is_some() && has_children).then(|| Repair::Blank(line.start + 1..line.end)),
        Some(Repair::Blank(line.clone())),
    ];
    repairs.into_iter().flatten()
}

fn block_repair(text: &str, line: &Range<usize>) -> Option<Repair> {
    deeper_lines(text, line).map(|end| Repair::Blank(line.start..end))
}
