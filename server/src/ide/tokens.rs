//! Semantic tokens for expressions. A name is a variable or a unit only if it is defined.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Token, TokenKind};
use crate::analysis::expressions::Site;
use crate::analysis::{Project, Run};
use crate::model::expression::{self, SegmentKind, runtime_input};
use crate::project::FileId;
use crate::syntax::lines;

/// In the order of the text, and none overlaps another.
pub fn semantic_tokens(project: &Project, file: FileId) -> Vec<Token> {
    let (text, mut tokens) = (project.document(file).text(), Vec::new());
    for (_, entity) in project.entities_in(file) {
        let run = project.run_around(file, entity);
        for site in run.owners().sites_of(entity) {
            let (parts, kinds): (Vec<_>, Vec<_>) = parts(&run, &site).unzip();
            for (range, kind) in site.node.source_ranges(&parts).into_iter().zip(kinds) {
                tokens.extend(by_line(text, range).map(|range| Token { range, kind }));
            }
        }
    }
    tokens.sort_by_key(|token| token.range.start);
    tokens.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    tokens
}

/// Ranges are bytes of the value.
fn parts<'a>(run: &Run<'a>, site: &Site<'a>) -> impl Iterator<Item = (Range<usize>, TokenKind)> {
    use expression::TokenKind::*;
    let names = names(run, site);
    let lexed = expression::tokens(site.text, site.syntax).into_iter().filter_map(move |token| {
        let kind = match token.kind {
            Open | Close => TokenKind::Delimiter,
            Word => names.get(&token.range.start).copied().unwrap_or(TokenKind::Property),
            Keyword => TokenKind::Keyword,
            Number => TokenKind::Number,
            Text => TokenKind::String,
            Symbol(b'.' | b',' | b'(' | b')' | b'[' | b']' | b'\\') | Placeholder => return None,
            Symbol(_) => TokenKind::Operator,
        };
        Some((token.range, kind))
    });
    let calls = runtime_input::parse(site.text).into_iter().flat_map(|input| input.calls);
    lexed.chain(calls.map(|call| (call.name_range, TokenKind::Method)))
}

/// The kind of each segment of a path, by where it starts.
fn names<'a>(run: &Run<'a>, site: &Site<'a>) -> FxHashMap<usize, TokenKind> {
    let mut names = FxHashMap::default();
    for path in &site.expressions.paths {
        let links = run.follow(site, &path.segments).links;
        let segments = path.segments.iter().enumerate();
        for (index, segment) in segments.filter(|(_, it)| !it.name.is_empty()) {
            let noun = links.iter().find(|link| link.segment == index).map(|it| it.member.noun);
            let kind = match (segment.kind, noun) {
                (SegmentKind::Method, _) => TokenKind::Method,
                (_, Some(noun)) if noun.is_unit() => TokenKind::Unit,
                (_, Some(_)) => TokenKind::Variable,
                _ if index == 0 => TokenKind::Root,
                _ => TokenKind::Property,
            };
            names.insert(segment.range.start, kind);
        }
    }
    names
}

/// A string literal may be folded over several lines.
fn by_line(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let pieces = lines(text.get(range.clone()).unwrap_or_default(), 0).map(move |(start, line)| {
        let end = range.start + start + line.len();
        end - line.trim_start().len()..end
    });
    pieces.filter(|piece| !piece.is_empty())
}
