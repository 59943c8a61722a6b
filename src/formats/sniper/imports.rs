//! SNIPER's learnings and decision records, as they are brought into a team.

use serde_json::Value;

use super::{OURS, replay::answer_of, title};
use crate::{
    domain::{ChoiceOption, Lesson, Reach, Request, fingerprint, limits, text},
    formats::{
        decode,
        preferences::{self, Preferences, sniper_records},
        yaml,
    },
    wire::ImportedDecision,
};

/// What a file holds.
pub enum Import {
    /// None for one that is a draft, or deprecated.
    Learning(Option<Lesson>),
    /// Only SNIPER's log has decisions besides.
    Answers(Preferences, Vec<ImportedDecision>),
}

pub fn read_import(bytes: &[u8]) -> anyhow::Result<Import> {
    let text = decode(bytes)?.replace("\r\n", "\n");
    // A learning may be Markdown with front matter, whose body is the learning.
    let front_matter = text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"));
    let (fields, body) = front_matter.unwrap_or((&text, ""));
    let as_written = yaml::parse(fields)?;
    let file = yaml::forgiven(fields, &as_written, preferences::EXPECTED)?;
    let sentence = file["learning"].as_str().unwrap_or(body).trim();
    let is_described = ["id", "status", "confidence", "source"]
        .iter()
        .any(|name| !file[name].is_null());
    if !sentence.is_empty() && is_described {
        return Ok(Import::Learning(lesson(&file, sentence)));
    }
    let records = sniper_records(&file).into_iter().flatten();
    let theirs = records.filter(|record| record.get(OURS).is_none());
    let answers = preferences::from_file(&as_written, &file)?;
    Ok(Import::Answers(
        answers,
        theirs.filter_map(decision).collect(),
    ))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn lesson(file: &Value, sentence: &str) -> Option<Lesson> {
    let status = file["status"].as_str().unwrap_or_default().to_lowercase();
    if ["draft", "deprecated", "archived"].contains(&status.as_str()) {
        return None;
    }
    Some(Lesson {
        sentence: text::shorten(&text::one_line(sentence), limits::QUESTION),
        scope: Reach {
            project: None,
            agents: texts(&file["scope"]["agents"]).map(str::to_owned).collect(),
            phases: texts(&file["scope"]["phases"]).map(str::to_owned).collect(),
        },
        confidence: file["confidence"]
            .as_str()
            .and_then(|number| number.parse().ok()),
        ..Lesson::default()
    })
}

fn decision(record: &Value) -> Option<ImportedDecision> {
    let field = |name: &str| record[name].as_str().map(str::to_owned);
    let context = field("context")?;
    let (question, rest) = title(&context).unwrap_or((&context, ""));
    let answer = answer_of(record, "").ok()?;
    let mut answers: Vec<String> = texts(&answer).map(str::to_owned).collect();
    answers.extend(
        answer
            .as_str()
            .or(answer["custom"].as_str())
            .map(str::to_owned),
    );
    let label = |label: &str| text::shorten(label, limits::LABEL);
    Some(ImportedDecision {
        request: Request {
            question: text::shorten(question, limits::QUESTION),
            context: Some(rest.to_owned()),
            options: texts(&record["options_snapshot"])
                .map(|text| ChoiceOption::labelled(&label(text)))
                .collect(),
            phase: field("phase"),
            agent: field("agent"),
            request_id: Some(fingerprint(record)),
            ..Request::default()
        },
        answers,
        at: field("timestamp").and_then(|time| time.parse().ok()),
    })
}
