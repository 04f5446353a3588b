//! Names and quantities, as Kubernetes takes them.

use super::{FILLER, Fault, illegal_character};

pub fn check_name(text: &str, admits_dots: bool) -> Option<Fault> {
    let longest = if admits_dots { 253 } else { 63 };
    let is_legal = |c: char| {
        c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || (c == '.' && admits_dots)
    };
    let reason = match illegal_character(text, is_legal) {
        Some(reason) => reason,
        None if text.trim_matches(['-', '.']) != text => "it starts or ends with a sign".into(),
        None if text.replace(FILLER, "").len() > longest => {
            format!("it is longer than {longest} characters")
        }
        None => return None,
    };
    let legal = text.to_ascii_lowercase().replace('_', "-");
    let legal = Some(legal).filter(|it| it != text && it.chars().all(is_legal));
    Some(Fault::whole(text, reason, "use small letters, digits and `-`").replaced_by(legal))
}

/// The number, and what follows it.
fn quantity(text: &str) -> Option<(&str, &str)> {
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    number.parse::<f64>().ok().map(|_| (number, unit))
}

pub fn check_cpu(text: &str) -> Option<Fault> {
    let help = "write cores, as in `0.5`, or thousandths of one, as in `500m`";
    match quantity(text) {
        Some((_, "" | "m")) => None,
        Some(_) => Some(Fault::whole(text, "its unit is not `m`", help)),
        None => Some(Fault::whole(text, "it is not a number", help)),
    }
}

pub fn check_memory(text: &str) -> Option<Fault> {
    let fault = |reason: &str| Fault::whole(text, reason, "write it as `500Mi` or `2Gi`");
    let Some((number, unit)) = quantity(text) else { return Some(fault("it is not a number")) };
    let reason = match unit {
        "" | "k" | "M" | "G" | "T" | "Ki" | "Mi" | "Gi" | "Ti" => return None,
        "m" => "`m` means thousandths of a byte",
        _ => "Kubernetes has no such unit",
    };
    let meant = match &*unit.trim().to_ascii_lowercase() {
        "m" | "mb" | "mi" | "mib" => Some("Mi"),
        "g" | "gb" | "gi" | "gib" => Some("Gi"),
        _ => None,
    };
    Some(fault(reason).replaced_by(meant.map(|unit| format!("{number}{unit}"))))
}

pub fn check_user(text: &str) -> Option<Fault> {
    let fault = Fault::whole(text, "it is not a number", "write the user's number; root's is 0");
    text.parse::<u32>().is_err().then(|| fault.replaced_by((text == "root").then_some("0")))
}
