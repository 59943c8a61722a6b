//! What follows an answer, if open decisions look like it. The answer is stored by then, so a
//! failure here costs only the offer.

use crate::{
    app::{App, ChatContext, Result},
    card::{Card, View},
    domain::Decision,
};

pub async fn view(app: &App, context: &ChatContext, answered: &Decision) -> Option<View> {
    let ticks = logged(app.offer_look_alikes(context, answered).await)?;
    ticks.map(View::LookAlikes)
}

pub async fn offer(app: &App, context: &ChatContext, answered: &Decision) -> Option<Card> {
    let view = view(app, context, answered).await?;
    logged(Box::pin(app.view(context, &view)).await)
}

/// The result, followed by the offer if there is one.
pub async fn under(app: &App, context: &ChatContext, answered: &Decision, result: Card) -> Card {
    match offer(app, context, answered).await {
        Some(offer) => offer.under(Some(result)),
        None => result,
    }
}

fn logged<T>(result: Result<T>) -> Option<T> {
    result
        .inspect_err(|error| tracing::warn!(%error, "could not offer look-alikes"))
        .ok()
}
