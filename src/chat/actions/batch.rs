//! Answering a batch in chat. Each person picks in private, so nobody confirms another's picks.
//!
//! `first` is always the batch's first member, which the caller has found among the person's teams.

use crate::{
    app::{self, App, ChatContext, Error, Result},
    card::{Card, Step, batch, forms, notice},
    chat::incoming::{Reply, Submission},
    domain::{Answer, Author, BatchId, Decision, Pick, Picking, Refusal, Request, read_form},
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
            let read = |request: &Request| read_form(request, Some(number), None);
            pick_answer(app, context, first, index, round, read).await
        }
        Step::Skip { index, round } => {
            let picking = Picking::One {
                index,
                round,
                pick: Pick::Skip,
            };
            pick_and_show(app, context, first, picking, None).await
        }
        Step::Custom { index, round } => {
            let members = pick(app, context, first, Picking::Look).await?;
            match batch::custom_form(&members, index, round) {
                Some(form) => Ok(Reply::Form(form)),
                None => Ok(Reply::Private(notice::unknown_button())),
            }
        }
        Step::Confirm(seen) => {
            let picking = Picking::Confirm {
                seen,
                mark: app::new_mark(),
            };
            pick_and_show(app, context, first, picking, None).await
        }
    }
}

pub async fn submit(
    app: &App,
    context: &ChatContext,
    first: &Decision,
    step: &Step,
    submission: &Submission,
) -> Result<Reply> {
    let Step::Custom { index, round } = *step else {
        return pick_typed(app, context, first, submission.text("answers")).await;
    };
    let read = |request: &Request| forms::read_answer(request, &submission.values);
    pick_answer(app, context, first, index, round, read).await
}

/// Picks what `read` makes of the person's input, for the member at `index`.
async fn pick_answer(
    app: &App,
    context: &ChatContext,
    first: &Decision,
    index: usize,
    round: u32,
    read: impl FnOnce(&Request) -> std::result::Result<Answer, Refusal>,
) -> Result<Reply> {
    let members = pick(app, context, first, Picking::Look).await?;
    let Some(member) = members.get(index) else {
        return Ok(Reply::Private(notice::unknown_button()));
    };
    // The input was made for that round's options, so it is read only against them.
    if let Err(why) = member.answerable(Some(round)) {
        return Ok(show(context, &members, None, Some(notice::refusal(&why))));
    }
    let pick = Pick::Answer(read(member.request())?);
    pick_and_show(
        app,
        context,
        first,
        Picking::One { index, round, pick },
        None,
    )
    .await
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
            why @ (Refusal::Conflict(_)
            | Refusal::Settled(_)
            | Refusal::Tapped(_)
            | Refusal::StaleRound { .. }),
        )) => {
            banner = Some(notice::refusal(&why));
            pick(app, context, first, Picking::Look).await?
        }
        picked => picked?,
    };
    Ok(show(context, &members, index, banner))
}

fn show(
    context: &ChatContext,
    members: &[Decision],
    index: Option<usize>,
    banner: Option<Card>,
) -> Reply {
    let page = batch::picker(members, &context.person().id.to_string(), index);
    Reply::in_place(context, page.under(banner))
}
