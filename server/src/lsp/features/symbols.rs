//! The outline, and workspace symbols.

#![expect(
    deprecated,
    reason = "lsp-types has no way to build a symbol without naming its `deprecated` field"
)]

use itertools::Itertools;
use tower_lsp::lsp_types::{
    DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind, Url,
};

use crate::ide::{self, Symbol};
use crate::lsp::analysis::{RequestedFile, Session};
use crate::lsp::positions::Text;

/// Editors ask again at each key, so nobody scrolls this far.
const MAX_WORKSPACE_SYMBOLS: usize = 1000;

pub fn outline(session: &mut Session, uri: &Url) -> Option<DocumentSymbolResponse> {
    let RequestedFile { view, project, file, text, .. } = session.requested_file(uri)?;
    let symbols = ide::outline(project, file);
    if view.session.client.nested_symbols {
        return Some(nested(symbols, &text).into());
    }
    let mut list = Vec::new();
    flatten(symbols, "", uri, &text, &mut list);
    Some(list.into())
}

pub fn search(session: &Session, query: &str) -> Vec<SymbolInformation> {
    let found = session.views().flat_map(|view| {
        ide::workspace_symbols(view.project(), query).into_iter().filter_map(move |symbol| {
            let location = view.location(symbol.place.file, &symbol.place.range)?;
            Some(information(symbol.name, symbol.kind, &symbol.container, location))
        })
    });
    // An included file is in two projects.
    let found = found.unique_by(|SymbolInformation { location, .. }| {
        (location.uri.clone(), location.range.start.line, location.range.start.character)
    });
    found.take(MAX_WORKSPACE_SYMBOLS).collect()
}

fn nested(symbols: Vec<Symbol>, text: &Text) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
        kind: symbol_kind(symbol.kind),
        range: text.range(&symbol.range),
        selection_range: text.range(&symbol.selection),
        children: Some(nested(symbol.children, text)),
        tags: None,
        deprecated: None,
    };
    symbols.into_iter().map(convert).collect()
}

fn flatten(
    symbols: Vec<Symbol>,
    container: &str,
    uri: &Url,
    text: &Text,
    list: &mut Vec<SymbolInformation>,
) {
    for symbol in symbols {
        let location = Location::new(uri.clone(), text.range(&symbol.range));
        list.push(information(symbol.name.clone(), symbol.kind, container, location));
        flatten(symbol.children, &symbol.name, uri, text, list);
    }
}

fn information(
    name: String,
    kind: ide::SymbolKind,
    container: &str,
    location: Location,
) -> SymbolInformation {
    let container_name = (!container.is_empty()).then(|| container.to_owned());
    let kind = symbol_kind(kind);
    SymbolInformation { name, kind, location, container_name, tags: None, deprecated: None }
}

fn symbol_kind(kind: ide::SymbolKind) -> SymbolKind {
    match kind {
        ide::SymbolKind::Entity => SymbolKind::MODULE,
        ide::SymbolKind::Stage => SymbolKind::CLASS,
        ide::SymbolKind::Group => SymbolKind::NAMESPACE,
        ide::SymbolKind::Step => SymbolKind::FUNCTION,
        ide::SymbolKind::Variable => SymbolKind::VARIABLE,
    }
}
