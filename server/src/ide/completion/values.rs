//! The values that a key or a list admits.

use super::{Cursor, Offer, inputs, names, steps, used};
use crate::ide::{CompletionKind, glossary};
use crate::model::catalogue::{Mapping, Role, Scalar};
use crate::syntax::Node;

/// `node` stands where the value goes.
pub fn offers<'a>(cursor: &Cursor<'a>, node: Node<'a>) -> Vec<Offer> {
    let offers = by_field(cursor, node).into_iter().chain(used::offers(cursor, node));
    inputs::values(cursor, node, offers.collect())
}

fn by_field<'a>(cursor: &Cursor<'a>, node: Node<'a>) -> Vec<Offer> {
    let dialect = cursor.entity.dialect;
    let Some((owner, key)) = cursor.catalogue.field_at(node, dialect) else { return Vec::new() };
    let mut offers = names::offers(cursor, owner, &key.name);
    let scalar = cursor.catalogue.slot_at(node, dialect).and_then(|it| it.value.scalar.as_ref());
    offers.extend(scalar.map(|scalar| listed(cursor, owner, scalar)).unwrap_or_default());
    offers
}

fn listed<'a>(cursor: &Cursor<'a>, owner: Mapping<'a>, scalar: &'a Scalar) -> Vec<Offer> {
    let is_type = matches!(scalar, Scalar::Variant);
    let kind = if is_type { CompletionKind::Type } else { CompletionKind::Value };
    let offer = |value| {
        let about = glossary::value(owner.form.shape, value).map(glossary::summary);
        Offer::word(value, kind, about.unwrap_or_default())
    };
    if is_type && owner.role() == Role::Step {
        let (admitted, _) = steps::types(cursor, owner.stage_type);
        return admitted
            .iter()
            .map(|it| offer(&it.name).found_by(steps::words(&it.name)))
            .collect();
    }
    owner.form.values(scalar).map(offer).collect()
}
