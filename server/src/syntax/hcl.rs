//! Reads HCL, Terraform's language, for the text that it embeds. Knows nothing of what it declares.

use std::borrow::Cow;
use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{BlockLabel, Body};
use hcl_edit::template::{Directive, Element, HeredocTemplate, Strip, Template};
use hcl_edit::visit::{Visit, visit_expr};

use super::embedding::{Branch, Embedding, Filling, Hole, HoleKind, HostText};
use super::text::SyntaxError;
use super::{content_end, limits, line_end, line_start};

/// hcl-edit's own limits, by the words of its message.
const LIMITS: [(&str, &str); 2] = [
    ("nested levels", "its HCL nests deeper than the limit of 64 levels"),
    ("chained binary operators", "its HCL chains more than the limit of 128 operators"),
];

/// Each costs one more parse.
const MAX_JOINED_LINES: usize = 32;

/// What an interpolation gives, where these names are bound by loops around it.
pub type Evaluate<'e> = dyn Fn(&Expression, &[&str]) -> Option<Filling> + 'e;

/// The error has no embedding, and says why.
pub fn parse_body(text: &str) -> Result<Body, Box<HostText>> {
    // Terraform passes over a byte-order mark.
    let unmarked = text.strip_prefix('\u{feff}').map(|rest| format!("   {rest}"));
    let text = without_empty_heredocs(unmarked.as_deref().unwrap_or(text));
    parse(&text, hcl_edit::parser::parse_body)
}

/// hcl-edit reads an empty heredoc on to the end of the next, so each becomes `""` of its length.
fn without_empty_heredocs(text: &str) -> Cow<'_, str> {
    let mut result = Cow::Borrowed(text);
    for (start, _) in text.match_indices("<<") {
        if !text[..start].trim_end().ends_with(['=', '[', '(', ',', ':', '?']) {
            continue;
        }
        let tag = text[start + "<<".len()..content_end(text, start)].trim_start_matches('-');
        let next = line_end(text, start);
        let end = content_end(text, next);
        if !tag.is_empty() && text[next..end].trim() == tag {
            result.to_mut().replace_range(start..end, &format!("{:1$}", "\"\"", end - start));
        }
    }
    result
}

/// For a whole file that `templatefile` reads.
pub fn read_template(text: &str, evaluate: &Evaluate<'_>) -> HostText {
    match parse(text, hcl_edit::parser::parse_template) {
        Ok(template) => {
            let embedding = embed(text, 0..text.len(), &template, evaluate);
            HostText { embeddings: vec![embedding], ..HostText::default() }
        }
        Err(failure) => *failure,
    }
}

pub fn read_heredoc(text: &str, heredoc: &HeredocTemplate, evaluate: &Evaluate<'_>) -> Embedding {
    let whole = span(heredoc);
    let start = line_end(text, whole.start);
    let range = start..line_start(text, whole.end).max(start);
    let is_indented = text[whole.start..].starts_with("<<-");
    Embedding { is_indented, ..embed(text, range, &heredoc.template, evaluate) }
}

/// Every part of a parsed text has one.
pub fn span(part: &impl Span) -> Range<usize> {
    part.span().unwrap_or_default()
}

fn parse<T>(
    text: &str,
    parser: fn(&str) -> Result<T, hcl_edit::parser::Error>,
) -> Result<T, Box<HostText>> {
    let refused = |limit| Box::new(HostText { refusal: Some(limit), ..HostText::default() });
    check_size(text).map_err(refused)?;
    let (mut joined, mut outcome) = (Cow::Borrowed(text), parser(text));
    for _ in 0..MAX_JOINED_LINES {
        let failure = outcome.as_ref().err().map(|error| error.location().offset());
        let Some(blanks) = failure.and_then(|at| break_at_operator(&joined, at)) else { break };
        joined.to_mut().replace_range(blanks.clone(), &" ".repeat(blanks.len()));
        outcome = parser(&joined);
    }
    outcome.map_err(|error| {
        if let Some((_, limit)) = LIMITS.iter().find(|(words, _)| error.message().contains(words)) {
            return refused((*limit).into());
        }
        let error = stray_directive(text, &error).unwrap_or_else(|| syntax_error(text, &error));
        Box::new(HostText { error: Some(error), ..HostText::default() })
    })
}

/// hcl-edit refuses a line break beside an operator in an object's `for` and in a directive, where
/// Terraform takes one. These are the blanks around such a break.
fn break_at_operator(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, after) = text.split_at_checked(at)?;
    let (before, after) = (before.trim_end(), after.trim_start());
    let (blanks, line) = (before.len()..text.len() - after.len(), before.lines().next_back()?);
    let is_beside = |sign: &&str| before.ends_with(sign) || after.starts_with(sign);
    let has_operator = ["?", ":", "&&", "||", "==", "!=", "+"].iter().any(is_beside);
    let has_comment = line.contains('#') || line.contains(" //");
    (has_operator && !has_comment && text[blanks.clone()].contains('\n')).then_some(blanks)
}

fn syntax_error(text: &str, error: &hcl_edit::parser::Error) -> SyntaxError {
    // At the end of the text, the last line that has any is marked.
    let last = text.trim_end().char_indices().next_back().map_or(0, |(at, _)| at);
    let at = (0..=error.location().offset().min(last)).rfind(|&at| text.is_char_boundary(at));
    let at = at.unwrap_or(0);
    let (start, end) = (line_start(text, at), content_end(text, at));
    let follows_tag = at < end && text[start..at].contains("<<") && text[at..end].trim().is_empty();
    let message = match follows_tag {
        true => "blanks follow the tag of this heredoc".to_owned(),
        false => error.message().replace('\n', "\\n"),
    };
    SyntaxError { range: if at < end { at..end } else { start..end }, message }
}

/// For a `%{` that opens nothing, such as curl's `%{http_code}`, hcl-edit blames the whole heredoc.
fn stray_directive(text: &str, error: &hcl_edit::parser::Error) -> Option<SyntaxError> {
    let from = (0..=error.location().offset()).rfind(|&at| text.is_char_boundary(at))?;
    let blames_heredoc = error.message().contains("heredoc end");
    let to = if blames_heredoc { text.len() } else { content_end(text, from) };
    let from = line_start(text, from);
    // How many are open is known only from the start of a heredoc.
    let mut depth = usize::from(!blames_heredoc);
    text[from..to].match_indices("%{").map(|(at, _)| from + at).find_map(|at| {
        let inside = text[at + "%{".len()..].trim_start_matches(['~', ' ', '\t', '\r', '\n']);
        let word = inside.split(|c: char| !c.is_alphanumeric() && c != '_').next();
        let is_escaped = text[..at].ends_with('%');
        match word.filter(|_| !is_escaped)? {
            "if" | "for" => depth += 1,
            "else" if depth > 0 => {}
            "endif" | "endfor" if depth > 0 => depth -= 1,
            _ => {
                let line = &text[at..content_end(text, at)];
                let range = at..at + line.find('}').map_or(line.len(), |end| end + 1);
                let message = "this `%{` starts no `if` or `for`, and belongs to none".into();
                return Some(SyntaxError { range, message });
            }
        }
        None
    })
}

/// hcl-edit takes hundreds of bytes for each expression, and quadratic time for an object.
fn check_size(text: &str) -> Result<(), String> {
    let (mut signs, mut members) = (0, vec![0]);
    for byte in text.bytes().filter(|_| text.len() > limits::MAX_MEMBERS) {
        signs += usize::from(b",={[(.".contains(&byte));
        match (byte, members.len()) {
            (b'{', _) => members.push(0),
            (b'}', 2..) => drop(members.pop()),
            (b'=' | b',', depth @ 2..) if members[depth - 1] == 2 * limits::MAX_MEMBERS => {
                return Err(limits::too_many_members());
            }
            (b'=' | b',', depth) => members[depth - 1] += 1,
            _ => {}
        }
        if signs > limits::MAX_NODES {
            let limit = limits::MAX_NODES;
            return Err(format!("its HCL has more than the limit of {limit} signs and brackets"));
        }
    }
    Ok(())
}

fn embed(
    text: &str,
    range: Range<usize>,
    template: &Template,
    evaluate: &Evaluate<'_>,
) -> Embedding {
    let embedding = Embedding { range, ..Embedding::default() };
    let mut reader = TemplateReader { text, evaluate, bound: Vec::new(), embedding };
    reader.template(template);
    reader.embedding
}

struct TemplateReader<'t, 'e> {
    text: &'t str,
    evaluate: &'e Evaluate<'e>,
    bound: Vec<&'t str>,
    embedding: Embedding,
}

impl<'t> TemplateReader<'t, '_> {
    fn template(&mut self, template: &'t Template) {
        for element in template {
            let (range, text) = (span(element), self.text);
            let unknown = || Filling::unknown(&text[range.clone()]);
            match element {
                Element::Literal(_) => self.escapes(range),
                Element::Interpolation(it) => {
                    let value = (self.evaluate)(&it.expr, &self.bound);
                    let value = value.filter(|_| it.strip == Strip::None).unwrap_or_else(unknown);
                    self.hole(range, HoleKind::Value(value));
                }
                Element::Directive(it) if text[range.clone()].contains('\n') => {
                    self.directive(it, range);
                }
                Element::Directive(_) => self.hole(range.clone(), HoleKind::Value(unknown())),
            }
        }
    }

    /// The parsed literal is unescaped already, so this reads the source.
    fn escapes(&mut self, literal: Range<usize>) {
        let source = &self.text[literal.clone()];
        for (at, _) in source.match_indices('{') {
            if source[..at].ends_with("$$") || source[..at].ends_with("%%") {
                self.hole(literal.start + at - 2..literal.start + at, HoleKind::Escape);
            }
        }
    }

    fn directive(&mut self, directive: &'t Directive, whole: Range<usize>) {
        let outer = self.bound.len();
        let (first, second) = match directive {
            Directive::If(it) => {
                (&it.if_expr.template, it.else_expr.as_ref().map(|it| &it.template))
            }
            Directive::For(it) => {
                let names = it.for_expr.key_var.iter().chain([&it.for_expr.value_var]);
                self.bound.extend(names.map(|name| name.as_str()));
                (&it.for_expr.template, None)
            }
        };
        let (mut at, is_loop) = (whole.start, matches!(directive, Directive::For(_)));
        for (body, is_else) in [(first, false)].into_iter().chain(second.map(|it| (it, true))) {
            let range = span(body);
            self.hole(at..range.start, HoleKind::Directive);
            at = range.end;
            self.embedding.branches.push(Branch { range, is_else, is_loop });
            self.template(body);
        }
        self.hole(at..whole.end, HoleKind::Directive);
        self.bound.truncate(outer);
    }

    fn hole(&mut self, range: Range<usize>, kind: HoleKind) {
        self.embedding.holes.push(Hole { range, kind });
    }
}

/// The comments that run to the end of their lines. They lie between the strings.
pub fn comments(text: &str, body: &Body) -> Vec<Range<usize>> {
    struct Strings(Vec<Range<usize>>);
    impl Visit for Strings {
        fn visit_expr(&mut self, node: &Expression) {
            match node.is_str() || node.is_template() {
                true => self.0.push(span(node)),
                false => visit_expr(self, node),
            }
        }

        fn visit_block_label(&mut self, node: &BlockLabel) {
            self.0.push(span(node));
        }
    }
    let mut strings = Strings(Vec::new());
    strings.visit_body(body);
    strings.0.sort_by_key(|string| string.start);
    let (mut comments, mut at) = (Vec::new(), 0);
    for string in strings.0.into_iter().chain(std::iter::once(text.len()..text.len())) {
        while let Some(start) = text.get(at..string.start).and_then(|it| it.find(['#', '/'])) {
            let (start, rest) = (at + start, &text[at + start..]);
            at = match rest.strip_prefix("/*") {
                Some(inside) => {
                    start + "/*".len() + inside.find("*/").map_or(0, |end| end + "*/".len())
                }
                None if rest.starts_with('#') || rest.starts_with("//") => {
                    comments.push(start..content_end(text, start));
                    content_end(text, start)
                }
                None => start + 1,
            };
        }
        at = at.max(string.end);
    }
    comments
}
