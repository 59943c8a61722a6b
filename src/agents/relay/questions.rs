//! The questions of `AskUserQuestion` as choices, and their answers as Claude Code takes them.

use anyhow::Context;
use serde_json::{Map, Value, json};

use super::Call;
use crate::domain::{ChoiceOption, Recommendation, Request, Resolution, limits, text};

/// A model marks its advice with one of these in brackets, or with a star, at either end of a label.
const RECOMMENDED: [&str; 16] = [
    "recommended",
    "推荐",
    "推薦",
    "推奨",
    "おすすめ",
    "추천",
    "권장",
    "empfohlen",
    "recommandé",
    "recommandée",
    "recomendado",
    "recomendada",
    "consigliato",
    "aanbevolen",
    "рекомендуется",
    "рекомендую",
];
const BRACKETS: [(char, char); 4] = [('(', ')'), ('（', '）'), ('[', ']'), ('【', '】')];
const STARS: [&str; 4] = ["⭐\u{fe0f}", "⭐", "★", "🌟"];

/// Answers go back under the question's text, as the option's label. So where two are the same,
/// each gets its number.
pub fn made_distinct(mut questions: Vec<Value>) -> Vec<Value> {
    number_repeats(&mut questions, "question", "question");
    for question in &mut questions {
        if let Some(options) = question.get_mut("options").and_then(Value::as_array_mut) {
            number_repeats(options, "label", "option");
        }
    }
    questions
}

fn number_repeats(items: &mut [Value], field: &str, noun: &str) {
    let texts: Vec<Option<String>> = items
        .iter()
        .map(|item| item[field].as_str().map(str::to_owned))
        .collect();
    for (index, item) in items.iter_mut().enumerate() {
        let Some(own) = &texts[index] else {
            continue;
        };
        let same = texts
            .iter()
            .flatten()
            .filter(|other| text::same(other.trim(), own.trim()));
        if same.count() > 1 {
            item[field] = format!("{own} ({noun} {})", index + 1).into();
        }
    }
}

pub fn choice(question: &Value, common: Request) -> anyhow::Result<Request> {
    let text = question["question"]
        .as_str()
        .context("a question has no `question`")?;
    let offered = question["options"].as_array().into_iter().flatten();
    let mut labels = Vec::new();
    for option in offered.clone() {
        let label = option["label"]
            .as_str()
            .context("an option has no `label`")?;
        labels.push(label.trim());
    }
    let header = question["header"].as_str();
    let mut request = Request {
        question: text.to_owned(),
        header: header.map(|header| text::shorten(header, limits::NAME)),
        multiple: question["multiSelect"] == true,
        ..common
    };
    // A card has one ★, so where several are recommended their labels go on saying so.
    let recommended: Vec<usize> = (0..labels.len())
        .filter(|&index| unmarked(labels[index]) != labels[index])
        .collect();
    if let [index] = recommended[..] {
        let bare = unmarked(labels[index]);
        if !labels.iter().any(|other| text::same(other, bare)) {
            labels[index] = bare;
        }
        request.recommendation = Some(Recommendation {
            option: option_id(index),
            ..Recommendation::default()
        });
    }
    for (index, option) in offered.enumerate() {
        // Older versions call an option's mock-up `markdown`.
        let preview = option["preview"].as_str().or(option["markdown"].as_str());
        request.options.push(ChoiceOption {
            id: option_id(index),
            description: option["description"].as_str().map(str::to_owned),
            preview: preview.map(str::to_owned),
            ..ChoiceOption::labelled(labels[index])
        });
    }
    Ok(request)
}

/// The label without any mark of advice.
pub fn unmarked(label: &str) -> &str {
    let mut rest = without_stars(label);
    for (open, close) in BRACKETS {
        if let Some((before, word)) = rest
            .strip_suffix(close)
            .and_then(|rest| rest.rsplit_once(open))
            && means_recommended(word)
        {
            rest = before.trim();
        }
        if let Some((word, after)) = rest
            .strip_prefix(open)
            .and_then(|rest| rest.split_once(close))
            && means_recommended(word)
        {
            rest = after.trim();
        }
    }
    rest = without_stars(rest);
    if rest.is_empty() { label } else { rest }
}

fn without_stars(mut label: &str) -> &str {
    for star in STARS {
        label = label.trim_start_matches(star).trim_end_matches(star).trim();
    }
    label
}

fn means_recommended(word: &str) -> bool {
    RECOMMENDED.contains(&word.trim().to_lowercase().as_str())
}

/// An option's id is its position from 1, by which its label is found again exactly as it came.
fn option_id(index: usize) -> String {
    (index + 1).to_string()
}

fn original_label<'a>(question: &'a Value, id: &str) -> Option<&'a str> {
    let index = id.parse::<usize>().ok()?.checked_sub(1)?;
    question["options"][index]["label"].as_str()
}

/// The tool's input with its `answers`, and with any notes as `annotations`, both by question.
pub fn input_with_answers(call: &Call, resolutions: &[&Resolution]) -> Value {
    let mut input = call.input.as_object().cloned().unwrap_or_default();
    let mut annotations = call.input["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    let questions = call.questions();
    let mut answers = Map::new();
    for (question, resolution) in questions.iter().zip(resolutions) {
        let asked = question["question"].as_str().unwrap_or_default();
        let labels: Vec<&str> = resolution
            .options
            .iter()
            .filter_map(|id| original_label(question, id))
            .collect();
        let answer = resolution.custom.clone().unwrap_or(labels.join(", "));
        answers.insert(asked.to_owned(), answer.into());
        if let Some(note) = &resolution.note {
            annotations.insert(asked.to_owned(), json!({"notes": note}));
        }
    }
    input.insert("questions".to_owned(), questions.into());
    input.insert("answers".to_owned(), answers.into());
    if annotations.is_empty() {
        input.shift_remove("annotations");
    } else {
        input.insert("annotations".to_owned(), annotations.into());
    }
    input.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_read_however_it_is_marked() {
        for label in [
            "SQLite (Recommended)",
            "SQLite [RECOMMENDED]",
            "SQLite (推荐)",
            "SQLite（推荐）",
            "【推奨】SQLite",
            "SQLite (Рекомендуется)",
            "⭐ SQLite",
            "SQLite ⭐\u{fe0f}",
            "SQLite ★ (recommended)",
        ] {
            assert_eq!(unmarked(label), "SQLite", "{label}");
        }
        for label in [
            "SQLite (not recommended)",
            "SQLite (不推荐)",
            "Recommended settings",
            "⭐",
            "(Recommended)",
            "Keep ⚙\u{fe0f}",
        ] {
            assert_eq!(unmarked(label), label);
        }
    }
}
