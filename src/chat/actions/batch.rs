//! Answering a batch in chat. Each person picks in private, so nobody confirms another's picks.
//!
//! `first` is always the batch's first member, which the caller has found among the person's teams.

use crate::{
    app::{App, ChatContext, Error, Result},
    card::{Step, batch, notice},
    chat::incoming::Reply,
    domain::{Author, BatchId, Decision, Picking, Refusal},
};

pub async fn press(
    app: &App,
    context: &ChatContext,
    first: &Decision,
    step: Step,
) -> Result<Reply> {
    match step {
        Step::Type => {
            let members = pick(app, context, first, Picking::Look).await?;
            Ok(Reply::Form(batch::form(&members)))
        }
        Step::Show(index) => pick_and_show(app, context, first, Picking::Look, index).await,
        Step::Pick {
            index,
            round,
            number,
        } => {
            let picking = Picking::One {
                index,
                round,
                number,
            };
            pick_and_show(app, context, first, picking, None).await
        }
        Step::Confirm(combination) => {
            pick_and_show(app, context, first, Picking::Confirm(combination), None).await
        }
    }
}

/// Takes all of a person's picks at once, as in `1, 3, 2`.
pub async fn pick_typed(
    app: &App,
    context: &ChatContext,
    first: &Decision,
    typed: String,
) -> Result<Reply> {
    pick_and_show(app, context, first, Picking::Typed(typed), None).await
}

/// Returns the batch's members.
async fn pick(
    app: &App,
    context: &ChatContext,
    first: &Decision,
    picking: Picking,
) -> Result<Vec<Decision>> {
    let author = Author::Person(context.person().clone());
    app.pick(first.team(), BatchId(first.id()), author, picking)
        .await
}

/// Then shows the member at `index`, or with none, whatever is next.
async fn pick_and_show(
    app: &App,
    context: &ChatContext,
    first: &Decision,
    picking: Picking,
    index: Option<usize>,
) -> Result<Reply> {
    let mut banner = None;
    let members = match pick(app, context, first, picking).await {
        // The page was out of date, so it is drawn afresh below the reason.
        Err(Error::Refused(
            why @ (Refusal::Conflict(_) | Refusal::Settled(_) | Refusal::StaleRound { .. }),
        )) => {
            banner = Some(notice::refusal(&why));
            pick(app, context, first, Picking::Look).await?
        }
        picked => picked?,
    };
    let page = batch::picker(&members, &context.person().id.to_string(), index);
    Ok(Reply::in_place(context, page.under(banner)))
}
