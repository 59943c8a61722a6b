//! Asking and waiting, as every kind of agent does it.

use std::time::Duration;

use tokio::time::Instant;

use super::Agent;
use crate::{
    client::{self, LONG_POLL, RetryPolicy},
    domain::{ChoiceOption, Request, Resolution, Source, State, limits, text},
    wire::{self, Decision},
};

/// Whether a wait marks the answer as picked up.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    PickUp,
    Peek,
}

impl Agent {
    /// The request needs an id, since it is sent again if its reply is lost.
    pub(super) async fn ask(
        &self,
        request: &Request,
        timeout: Duration,
    ) -> client::Result<Decision> {
        RetryPolicy::new(Some(timeout))
            .persist(|| self.client.ask(request))
            .await
    }

    /// Its decisions that are open, or whose answers it has not picked up.
    pub(super) async fn awaited(&self, timeout: Duration) -> client::Result<Vec<Decision>> {
        RetryPolicy::new(Some(timeout))
            .persist(|| self.client.awaited(&self.identity.session))
            .await
    }

    /// Returns once the decision is settled, a person asks something back, or time is up. It rides
    /// out restarts.
    pub(super) async fn wait(
        &self,
        mut decision: Decision,
        until: Instant,
        reading: Reading,
    ) -> client::Result<Decision> {
        let id = decision.id;
        let asked_at = decision.created_at;
        let mut retries = RetryPolicy::new(None).in_contact();
        while decision.state == State::Open && decision.question_back().is_none() {
            let query = wire::ReadQuery {
                wait: LONG_POLL.as_secs(),
                peek: reading == Reading::Peek,
                remarks: Some(decision.history.discussion.len()),
                ..wire::ReadQuery::default()
            };
            let read = retries.persist(|| self.client.decision(id, &query));
            let Ok(current) = tokio::time::timeout_at(until, read).await else {
                break;
            };
            decision = current?;
            if decision.created_at != asked_at {
                return Err(client::Error::Replaced(id));
            }
        }
        Ok(decision)
    }
}

/// Whether the checked request only asks again what the agent asked as `earlier`.
///
/// "Proceed?" after other words is another question. After a discussion, though, the words before
/// the question are the agent's reply.
pub fn is_repeat(request: &Request, earlier: &Decision) -> bool {
    // An agent that has been resumed asks again after other words, or after none.
    let may_be_resumed = request.lead_in.is_none() || earlier.history.agent_gone;
    let needs_no_lead_in = may_be_resumed && !request.is_bare();
    let has_same_lead_in = needs_no_lead_in || request.lead_in == earlier.request.lead_in;
    request.repeats(&earlier.request)
        && earlier.history.at_keyboard.is_none()
        && (has_same_lead_in
            || resumes_discussion(request, earlier)
            || !request.depends_on_lead_in())
}

/// Whether the request asks `earlier` again after a person's question about it. A bare question does
/// so only directly after its reply.
pub fn resumes_discussion(request: &Request, earlier: &Decision) -> bool {
    let Some(last) = earlier.history.discussion.last() else {
        return false;
    };
    let follows_its_reply = !last.from_asker || last.text == reply_of(request.lead_in.as_deref());
    request.repeats(&earlier.request) && (follows_its_reply || !request.is_bare())
}

/// What goes into the thread, for what the agent said after a person's question.
pub fn reply_of(said: Option<&str>) -> String {
    let words = text::safe(said.unwrap_or("(It went on without a reply.)"));
    text::excerpt(&words, limits::ANSWER)
}

/// Moves a question or a label that is too long to where there is room for it. No word is lost.
pub fn fit(mut request: Request) -> Request {
    if request.question.chars().count() > limits::QUESTION {
        let whole = std::mem::take(&mut request.question);
        request.question =
            text::shorten(closing_question(&whole).unwrap_or(&whole), limits::QUESTION);
        request.context = Some(followed_by(whole, request.context));
    }
    for option in &mut request.options {
        if option.label.chars().count() > limits::LABEL {
            let whole = std::mem::take(&mut option.label);
            option.label = text::shorten(&whole, limits::LABEL);
            option.description = Some(followed_by(whole, option.description.take()));
        }
    }
    number_namesakes(&mut request.options);
    if let Some(said) = &request.lead_in {
        // It is masked first, since the cut could leave a part of a credential that no longer looks like one.
        request.lead_in = Some(text::ending(&text::safe(said), limits::LEAD_IN));
    }
    request
}

/// An option with no id is known by its label, so each of several with one label gets its number.
fn number_namesakes(options: &mut [ChoiceOption]) {
    let labels: Vec<String> = options.iter().map(|option| option.label.clone()).collect();
    for (number, option) in (1..).zip(options) {
        let namesakes = labels
            .iter()
            .filter(|label| text::same(label, &option.label));
        if namesakes.count() > 1 && option.id.is_empty() {
            let suffix = format!(" (option {number})");
            option.label = text::shorten(&option.label, limits::LABEL - suffix.len()) + &suffix;
        }
    }
}

pub fn followed_by(first: String, second: Option<String>) -> String {
    match second {
        Some(second) => format!("{first}\n\n{second}"),
        None => first,
    }
}

/// The text's last sentence, if that is a question.
pub fn closing_question(text: &str) -> Option<&str> {
    let text = text.trim_end().trim_end_matches(['*', '_']);
    let body = text.strip_suffix(['?', '？', '؟'])?;
    let start = [". ", "! ", "? ", "。", "！", "？", "\n"]
        .iter()
        .filter_map(|stop| Some(body.rfind(stop)? + stop.len()))
        .max();
    Some(text[start.unwrap_or(0)..].trim_start_matches(['*', '_', '#', ' ']))
}

/// Who gave the answer, for the model.
pub fn answerer(decision: &Decision) -> &str {
    let resolution = decision.resolution.as_ref();
    let name = resolution.and_then(|given| given.by_name.as_deref().or(given.by.as_deref()));
    match resolution.map(|given| given.source) {
        Some(Source::Deadline) => "the deadline",
        _ => name.unwrap_or("replay"),
    }
}

pub fn answer_with_note(resolution: &Resolution) -> String {
    match &resolution.note {
        Some(note) => format!("{}\nTheir note: {note}", resolution.text()),
        None => resolution.text().to_owned(),
    }
}
