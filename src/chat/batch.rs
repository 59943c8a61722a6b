//! Answering a batch in chat. Each person picks in private, so nobody confirms another's picks.

use super::{Reply, incoming::in_place};
use crate::{
    app::{App, Author, ChatContext, Error, Picking, Result},
    card::{Step, batch, form::Values, notice},
    domain::{BatchId, Decision, Refusal},
};

/// `first` is the batch's first member, which the context has found.
pub async fn step(
    app: &App,
    context: &ChatContext,
    first: &Decision,
    step: Step,
    submitted: Option<Values>,
) -> Result<Reply> {
    let take = async |picking: Picking| {
        app.pick(
            first.team,
            BatchId(first.id),
            Author::Person(context.actor().clone()),
            picking,
        )
        .await
    };
    let (picking, index) = match (step, submitted) {
        (Step::Type, None) => return Ok(Reply::Form(batch::form(&take(Picking::Look).await?))),
        (Step::Type, Some(mut values)) => (
            Picking::Typed(values.remove("answers").unwrap_or_default()),
            None,
        ),
        (Step::Show(index), _) => (Picking::Look, index),
        (
            Step::Pick {
                index,
                round,
                number,
            },
            _,
        ) => (
            Picking::One {
                index,
                round,
                number,
            },
            None,
        ),
        (Step::Confirm(combination), _) => (Picking::Confirm(combination), None),
    };
    let (members, banner) = match take(picking).await {
        // The page was out of date, so it is drawn afresh below the reason.
        Err(Error::Refused(
            why @ (Refusal::Conflict(_) | Refusal::Settled(_) | Refusal::StaleRound { .. }),
        )) => (take(Picking::Look).await?, Some(notice::refusal(&why))),
        taken => (taken?, None),
    };
    let card = batch::picker(&members, &context.actor().id.to_string(), index).under(banner);
    Ok(in_place(context, card))
}
