//! What is suggested while a command is typed.

use super::{
    command::{find, search_words},
    grammar::Invocation,
};
use crate::app::{App, ChatContext, Result};

const SUGGESTIONS: usize = 25;

/// The labels and values to offer for the argument that is being typed.
pub async fn suggest(
    app: &App,
    context: &ChatContext,
    command: &Invocation,
    focused: &str,
) -> Result<Vec<(String, String)>> {
    let typed = command.arg(focused).unwrap_or_default().to_lowercase();
    let offers: Vec<(String, String)> = if focused == "id" {
        let mut listed = app
            .open_decisions(context, command.name == "answer")
            .await?;
        listed.retain(|it| {
            typed
                .split_whitespace()
                .all(|word| it.headline().to_lowercase().contains(word))
        });
        listed.retain(|_| command.name != "overrule");
        if matches!(command.name.as_str(), "show" | "overrule") {
            listed.extend(
                app.search(context, &search_words(&typed)?, SUGGESTIONS)
                    .await?,
            );
        }
        // An id that is typed in full comes first.
        listed.sort_by_key(|it| typed.parse() != Ok(it.decision.id));
        listed.iter().map(|it| (it.headline(), it.name())).collect()
    } else {
        let request = find(app, context, command.arg("id").unwrap_or_default())
            .await?
            .decision
            .request;
        let offered = request.offered();
        let offers = offered.map(|(number, _)| (request.option_line(number), format!("#{number}")));
        offers
            .filter(|(label, _)| label.to_lowercase().contains(&typed))
            .collect()
    };
    Ok(offers.into_iter().take(SUGGESTIONS).collect())
}
