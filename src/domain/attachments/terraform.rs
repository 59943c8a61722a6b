//! A Terraform or OpenTofu plan, as `plan` and `show` print it, or as `show -json` does.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::summary::with_details;
use crate::domain::text;

const LONGEST_TOTALS: usize = 300;

/// A CI log puts a time or a module's name before each line.
static TOTALS: LazyLock<Regex> = LazyLock::new(|| {
    let changes = r"Plan: (?:[0-9]+ to [a-z]+(?:, )?){3,}";
    let none = r"No changes\. (?:Your infrastructure matches|Infrastructure is up-to-date).*";
    Regex::new(&format!(r"(?m)(?:^|[ \t])({changes}|{none})")).expect("the pattern is constant")
});

static LOSS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^|[ \t])# (.+?)(?: is tainted, so)? (?:will|must) be (destroyed|replaced)")
        .expect("the pattern is constant")
});

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^|│ |[0-9]Z )(Error: .*)").expect("the pattern is constant")
});

#[derive(Deserialize)]
struct JsonPlan {
    #[serde(rename = "terraform_version")]
    _version: String,
    resource_changes: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    address: String,
    change: Change,
}

#[derive(Deserialize)]
struct Change {
    actions: Vec<String>,
}

impl Resource {
    fn will(&self, action: &str) -> bool {
        self.change.actions.iter().any(|planned| planned == action)
    }
}

/// The totals, and what is destroyed or replaced. None if the text is no plan.
pub fn summary(whole: &str) -> Option<Vec<String>> {
    let (totals, mut losses) = match serde_json::from_str(whole) {
        Ok(plan) => read_json(&plan),
        Err(_) => read_text(whole)?,
    };
    // "destroy" comes before "replace".
    losses.sort();
    Some(with_details(totals, losses))
}

fn read_text(whole: &str) -> Option<(String, Vec<String>)> {
    // The output of several modules has a line for each. Those that destroy something come first.
    let mut totals: Vec<String> = TOTALS
        .captures_iter(whole)
        .map(|found| found[1].to_owned())
        .collect();
    if totals.is_empty() {
        return None;
    }
    totals.sort_by_key(|line| line.contains(" 0 to destroy") || line.starts_with("No changes"));
    if let Some(error) = ERROR.captures(whole) {
        totals.insert(0, format!("⚠️ {}", &error[1]));
    }
    let losses = LOSS
        .captures_iter(whole)
        .map(|found| loss(&found[1], &found[2] == "replaced"));
    Some((
        text::excerpt(&totals.join("; "), LONGEST_TOTALS),
        losses.collect(),
    ))
}

fn read_json(plan: &JsonPlan) -> (String, Vec<String>) {
    let all = |action: &'static str| {
        plan.resource_changes
            .iter()
            .filter(move |resource| resource.will(action))
    };
    let totals = format!(
        "Plan: {} to add, {} to change, {} to destroy",
        all("create").count(),
        all("update").count(),
        all("delete").count()
    );
    let losses = all("delete").map(|resource| loss(&resource.address, resource.will("create")));
    (totals, losses.collect())
}

/// JSON's escapes can spell out what was kept out of the stored text.
fn loss(address: &str, is_replaced: bool) -> String {
    let verb = if is_replaced { "replace" } else { "destroy" };
    format!("{verb} {}", text::one_line(&text::safe(address)))
}
