//! Finds the values that hold expressions, and the unit in which each is evaluated.

use rustc_hash::FxHashMap;

use crate::analysis::Run;
use crate::model::expression::{self, Expressions, Syntax};
use crate::model::{Entity, input};
use crate::project::{Unit, UnitKind};
use crate::syntax::{Kind, Node, NodeId, Style, Tree};

/// In all the paths of one entity. It bounds the memory of a few expressions that never end.
const MAX_NAMES: usize = 600_000;

/// A scalar and its expressions.
#[derive(Debug)]
pub struct Site<'a> {
    pub node: Node<'a>,
    pub text: &'a str,
    pub syntax: Syntax,
    pub expressions: Expressions<'a>,
    /// The innermost unit around it.
    pub unit: usize,
    /// The mapping that stands for that unit in the scalar's own file.
    holder: Option<Node<'a>>,
}

impl<'a> Site<'a> {
    /// A part of a scalar's value, or a text made from it, as evaluated in a unit.
    pub(in crate::analysis) fn of_text(
        node: Node<'a>,
        text: &'a str,
        syntax: Syntax,
        unit: &Unit<'a>,
    ) -> Self {
        let expressions = expression::parse(text, syntax);
        Self { node, text, syntax, expressions, unit: unit.id, holder: Some(unit.body.node()) }
    }

    /// The keys that lead from its unit down to it, innermost first.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let holder = self.holder;
        let inside = self.node.ancestors().take_while(move |&node| Some(node) != holder);
        inside.filter_map(|node| node.key()?.text())
    }

    pub fn is_under(&self, key: &str) -> bool {
        self.keys().any(|own| own == key)
    }
}

/// Which unit each node stands for, in a definition or in the inputs that are laid over it.
pub struct Owners<'a> {
    outermost: usize,
    units: FxHashMap<(*const Tree, NodeId), usize>,
    run: &'a Run<'a>,
}

impl<'a> Owners<'a> {
    /// For what is written inside `outermost`, its templates included.
    pub fn new(run: &'a Run<'a>, outermost: &Unit<'a>) -> Self {
        let mut owners = Self { outermost: outermost.id, units: FxHashMap::default(), run };
        owners.units.reserve(outermost.end - outermost.id);
        for unit in &run.units[outermost.id..outermost.end] {
            match unit.kind {
                UnitKind::Unknown => {}
                // What is laid over a `parallel` is the whole list around it.
                UnitKind::Parallel => owners.add(unit.head.node(), unit),
                _ if unit.template.is_none()
                    && unit.head.value.is_own()
                    && run.binding.is_none() =>
                {
                    owners.add(unit.head.node(), unit);
                }
                _ => {
                    let layers = unit.head.layers().into_iter().chain(unit.body.layers());
                    layers.for_each(|layer| owners.add(layer.node, unit));
                }
            }
        }
        owners
    }

    fn add(&mut self, node: Node<'a>, unit: &Unit<'a>) {
        if node.kind() != Kind::Scalar {
            // Text that several units share, through an alias or a template, is read in the first.
            let owner = self.units.entry((node.tree(), node.id())).or_insert(unit.id);
            if self.run.units[*owner].contains(unit) {
                *owner = unit.id;
            }
        }
    }

    /// The innermost unit around a node, and the node that stands for it.
    pub fn around(&self, node: Node<'a>) -> (&'a Unit<'a>, Option<Node<'a>>) {
        let owned =
            |node: Node<'a>| Some((*self.units.get(&(node.tree(), node.id()))?, Some(node)));
        let (unit, holder) = node.ancestors().find_map(owned).unwrap_or((self.outermost, None));
        (&self.run.units[unit], holder)
    }

    /// Reads a scalar, whether or not it holds an expression.
    pub fn site(&self, node: Node<'a>) -> Option<Site<'a>> {
        let (unit, holder) = self.around(node);
        Some(Site { holder, ..self.run.site_in(node, unit)? })
    }

    /// The values below `root` that hold expressions, in the order written.
    pub fn sites(&self, root: Node<'a>) -> impl Iterator<Item = Site<'a>> {
        let is_v1 = self.run.is_v1();
        let has_expression = move |node: &Node<'a>| {
            !node.is_key() && node.style() != Style::Alias && holds_expression(*node, is_v1)
        };
        root.descendants().filter(has_expression).filter_map(|node| self.site(node))
    }

    /// The same for a whole entity, with a trigger's `inputYaml` read as YAML.
    pub fn sites_of(&self, entity: Entity<'a>) -> Vec<Site<'a>> {
        let host = entity.input_yaml.and_then(Tree::host);
        let own = self.sites(entity.root).filter(|site| Some(site.node.id()) != host);
        let embedded = entity.input_yaml.into_iter().flat_map(Tree::documents);
        let mut names = 0;
        let has_room = |site: &Site<'a>| {
            names += site.expressions.paths.iter().map(|it| it.segments.len()).sum::<usize>();
            names <= MAX_NAMES
        };
        own.chain(embedded.flat_map(|root| self.sites(root))).take_while(has_room).collect()
    }
}

impl<'a> Run<'a> {
    pub fn owners(&'a self) -> Owners<'a> {
        Owners::new(self, self.root())
    }

    /// Reads a scalar as a unit evaluates it.
    pub fn site_in(&self, node: Node<'a>, unit: &Unit<'a>) -> Option<Site<'a>> {
        let syntax = Syntax { is_condition: is_condition(node, self.is_v1()), is_v1: self.is_v1() };
        Some(Site::of_text(node, node.text()?, syntax, unit))
    }

    /// The values with expressions that a unit is made of: in its definition, its template and its
    /// inputs, but not in the units inside it.
    pub fn sites_in(&self, unit: &Unit<'a>) -> Vec<Site<'a>> {
        if matches!(unit.kind, UnitKind::Flow(_) | UnitKind::Parallel) {
            return Vec::new();
        }
        let mut roots: Vec<_> = unit.head.layers().iter().map(|it| it.node).collect();
        if unit.body.node() != unit.head.node() {
            // What the call gives its template lies inside the head already.
            roots.push(unit.body.node());
        }
        let mut sites = Vec::new();
        for root in roots {
            let mut pending = vec![root];
            while let Some(node) = pending.pop() {
                let key = node.key().and_then(Node::text).filter(|_| node != root);
                let holds_units = matches!(key, Some("stages" | "steps" | "rollbackSteps"))
                    && unit.end > unit.id + 1
                    && !self.descendants(unit).iter().all(|it| it.kind == UnitKind::Unknown);
                if holds_expression(node.target(), self.is_v1()) {
                    let site = self.site_in(node.target(), unit);
                    sites.extend(site.map(|site| Site { holder: Some(root), ..site }));
                } else if !holds_units && sites.len() + pending.len() < MAX_NAMES {
                    let start = pending.len();
                    pending.extend(node.children().filter(|it| !it.is_key()));
                    pending[start..].reverse();
                }
            }
        }
        sites
    }

    /// Those of every unit. A template's values come once for each call.
    pub fn all_sites(&self) -> impl Iterator<Item = Site<'a>> + use<'_, 'a> {
        self.units.iter().flat_map(|unit| self.sites_in(unit))
    }
}

fn holds_expression(node: Node<'_>, is_v1: bool) -> bool {
    node.text().is_some_and(|text| match is_v1 {
        true => input::has_expression(text),
        false => input::has_opener(text) || (text.contains('.') && is_condition(node, is_v1)),
    })
}

fn is_condition(node: Node<'_>, is_v1: bool) -> bool {
    let is_under = |node: Node<'_>, key| node.key().and_then(Node::text) == Some(key);
    let is_at =
        |outer, key| is_under(node, key) && node.parent().is_some_and(|it| is_under(it, outer));
    !is_v1
        && (is_at("when", "condition") || is_at("strategy", "when"))
        && !node.text().is_some_and(input::is_input)
}
