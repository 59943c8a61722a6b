//! Changes a JSON file of settings, and keeps its comments and its layout.

use std::path::PathBuf;

use anyhow::Context;
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::{Map, Value, json};

use super::Edit;
use crate::formats::files;

/// JSON with comments and trailing commas, which is as far as the programs go.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A file's settings. A method returns None where they have a shape that it does not expect.
pub struct Settings(Map<String, Value>);

/// None if `change` changes nothing.
pub fn edit(
    path: PathBuf,
    change: impl FnOnce(&mut Settings) -> Option<()>,
) -> anyhow::Result<Option<Edit>> {
    let name = path.display();
    let not_json = || format!("{name}: it is not a JSON object, so it was left as it is");
    let text = files::read_if_there(&path)?.filter(|text| !text.trim().is_empty());
    let root =
        CstRootNode::parse(text.as_deref().unwrap_or("{}\n"), &SYNTAX).with_context(not_json)?;
    let top = root.object_value_or_create().with_context(not_json)?;
    let Some(Value::Object(old)) = root.to_serde_value() else {
        anyhow::bail!(not_json());
    };

    let mut new = Settings(old.clone());
    change(&mut new).with_context(|| {
        format!("{name} is not in the shape that its program documents, so it was left as it is")
    })?;
    if new.0 == old {
        return Ok(None);
    }
    patch_object(&top, &old, &new.0);
    let text = root.to_string();
    let is_empty = text
        .chars()
        .all(|letter| letter.is_whitespace() || "{}".contains(letter));
    let text = if is_empty { None } else { Some(text) };
    Ok(Some(Edit { path, text }))
}

impl Settings {
    /// The object at this path, which is made if need be.
    pub fn object(&mut self, path: &[&str]) -> Option<&mut Map<String, Value>> {
        let mut object = &mut self.0;
        for &name in path {
            object = object.entry(name).or_insert(json!({})).as_object_mut()?;
        }
        Some(object)
    }

    /// The list at this path, which is made if need be.
    pub fn list(&mut self, path: &[&str]) -> Option<&mut Vec<Value>> {
        let (&name, parents) = path.split_last()?;
        self.object(parents)?
            .entry(name)
            .or_insert(json!([]))
            .as_array_mut()
    }

    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        let (first, rest) = path.split_first()?;
        rest.iter()
            .try_fold(self.0.get(*first)?, |value, name| value.get(name))
    }

    /// Sets the value, unless somebody has set one.
    pub fn add(&mut self, path: &[&str], value: Value) -> Option<()> {
        let (&name, parents) = path.split_last()?;
        self.object(parents)?.entry(name).or_insert(value);
        Some(())
    }

    pub fn add_item(&mut self, path: &[&str], item: &str) -> Option<()> {
        let items = self.list(path)?;
        if !items.iter().any(|present| present == item) {
            items.push(item.into());
        }
        Some(())
    }

    /// Removes the value, and the objects that this leaves empty.
    pub fn remove(&mut self, path: &[&str]) -> Option<()> {
        if self.get(path).is_none() {
            return Some(());
        }
        let (&name, parents) = path.split_last()?;
        let parent = self.object(parents)?;
        parent.shift_remove(name);
        if parent.is_empty() {
            self.remove(parents)?;
        }
        Some(())
    }

    /// Keeps the items for which `keep` is true. A list that this leaves empty is removed.
    pub fn retain(&mut self, path: &[&str], keep: impl FnMut(&mut Value) -> bool) -> Option<()> {
        if self.get(path).is_none_or(|list| *list == json!([])) {
            return Some(());
        }
        let items = self.list(path)?;
        items.retain_mut(keep);
        if items.is_empty() {
            self.remove(path)?;
        }
        Some(())
    }

    pub fn remove_item(&mut self, path: &[&str], item: &str) -> Option<()> {
        self.retain(path, |present| present != item)
    }
}

fn patch_object(node: &CstObject, old: &Map<String, Value>, new: &Map<String, Value>) {
    for (name, value) in new {
        let Some(property) = node.get(name) else {
            node.append(name, input(value));
            continue;
        };
        if !patch_within(property.value(), &old[name], value) {
            property.set_value(input(value));
        }
    }
    for name in old.keys() {
        if !new.contains_key(name)
            && let Some(property) = node.get(name)
        {
            property.remove();
        }
    }
}

/// Returns whether the node could be brought up to date without being replaced.
fn patch_within(node: Option<CstNode>, old: &Value, new: &Value) -> bool {
    if old == new {
        return true;
    }
    let object = node.as_ref().and_then(CstNode::as_object);
    let array = node.as_ref().and_then(CstNode::as_array);
    match (old, new, object, array) {
        (Value::Object(old), Value::Object(new), Some(object), _) => {
            patch_object(&object, old, new)
        }
        (Value::Array(old), Value::Array(new), _, Some(array)) => patch_array(&array, old, new),
        _ => return false,
    }
    true
}

/// The items that stay are not touched. They are in the same order in both lists.
fn patch_array(node: &CstArray, old: &[Value], new: &[Value]) {
    let mut kept = Vec::new();
    for (element, item) in node.elements().into_iter().zip(old) {
        if new.contains(item) {
            kept.push(item);
        } else {
            element.remove();
        }
    }
    for (index, item) in new.iter().enumerate() {
        if !kept.contains(&item) {
            node.insert(index, input(item));
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(name, value)| (name.clone(), input(value)))
                .collect(),
        ),
    }
}
