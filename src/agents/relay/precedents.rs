//! Precedents for `AskUserQuestion`. That tool has no field for `same_as`, so the agent names one at
//! the end of its question.

use std::time::Duration;

use crate::{
    agents::{
        Agent,
        precedents::{HOW_TO_JUDGE, listed},
    },
    client,
    domain::{DecisionId, Request},
};

const MARK: &str = "[same as ";

/// The question without its `[same as D-12]`, and the id in that.
pub fn split_mark(question: &str) -> Option<(&str, DecisionId)> {
    let marked = question
        .trim_end()
        .trim_end_matches('?')
        .strip_suffix(']')?;
    let start = marked.to_ascii_lowercase().rfind(MARK)?;
    let id = marked[start + MARK.len()..].trim().parse().ok()?;
    Some((marked[..start].trim_end(), id))
}

/// What the model is told in place of an answer, if any of the requests has precedents to judge.
pub async fn offer(
    agent: &Agent,
    requests: &[&Request],
    timeout: Duration,
) -> client::Result<Option<String>> {
    let mut parts = Vec::new();
    for request in requests {
        let precedents = agent.offered_precedents(request, timeout).await?;
        if !precedents.is_empty() {
            parts.push(format!(
                "Like your “{}”:\n{}",
                request.question,
                listed(&precedents)
            ));
        }
    }
    if parts.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "Nobody has been asked yet, as the team may have had this question already.\n{}\n{HOW_TO_JUDGE}\n\
         Now make the same call again. To a question that is the same as one of these, add that id \
         at the very end, as in `[same as D-12]`. Leave any other unchanged, and it is asked.",
        parts.join("\n")
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_is_read_only_at_the_end() {
        let found = Some(("Which one?", DecisionId(12)));
        assert_eq!(split_mark("Which one? [same as D-12]"), found);
        assert_eq!(split_mark("Which one?[Same as D-12] "), found);
        assert_eq!(split_mark("Is [same as D-12] a mark?"), None);
        assert_eq!(split_mark("Which one? [same as before]"), None);
    }
}
