//! What is suggested while a command is typed.

use super::arguments;
use crate::{
    app::{App, ChatContext, Result},
    chat::{grammar::Invocation, incoming::Suggestion},
};

/// The most that Discord shows.
const SUGGESTIONS: usize = 25;

/// `focused` names the argument that is being typed.
pub async fn suggest(
    app: &App,
    context: &ChatContext,
    command: &Invocation,
    focused: &str,
) -> Result<Vec<Suggestion>> {
    let typed = command.arg(focused).unwrap_or_default().to_lowercase();
    let mut suggestions = if focused == "id" {
        decisions(app, context, &command.name, &typed).await?
    } else {
        options(app, context, command.arg("id").unwrap_or_default(), &typed).await?
    };
    suggestions.truncate(SUGGESTIONS);
    Ok(suggestions)
}

/// The decisions that hold the typed words, and to which the command applies.
async fn decisions(
    app: &App,
    context: &ChatContext,
    command: &str,
    typed: &str,
) -> Result<Vec<Suggestion>> {
    let mut found = Vec::new();
    if command != "overrule" {
        let only_theirs = command == "answer";
        found = app.open_decisions(context, only_theirs, None).await?;
        found.retain(|listed| {
            let headline = listed.headline().to_lowercase();
            typed.split_whitespace().all(|word| headline.contains(word))
        });
    }
    if matches!(command, "show" | "overrule") {
        let words = arguments::search_words(typed)?;
        found.extend(app.search(context, &words, SUGGESTIONS).await?);
    }
    // An id that is typed in full comes first.
    found.sort_by_key(|listed| typed.parse() != Ok(listed.decision.id()));
    let suggestions = found.iter().map(|listed| Suggestion {
        label: listed.headline(),
        value: listed.name(),
    });
    Ok(suggestions.collect())
}

/// The options of the decision `id` that hold the typed text.
async fn options(
    app: &App,
    context: &ChatContext,
    id: &str,
    typed: &str,
) -> Result<Vec<Suggestion>> {
    let decision = arguments::decision(app, context, id).await?.decision;
    let request = decision.request();
    let mut suggestions = Vec::new();
    for (number, _) in request.offered() {
        let label = request.option_line(number);
        if label.to_lowercase().contains(typed) {
            let value = format!("#{number}");
            suggestions.push(Suggestion { label, value });
        }
    }
    Ok(suggestions)
}
