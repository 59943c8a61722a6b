//! Shows a view where the person is, and never in place of a message that others see.

use crate::{
    app::{App, ChatContext, Result, Surface},
    card::{Card, View},
    chat::incoming::Reply,
};

pub async fn show(
    app: &App,
    context: &ChatContext,
    view: View,
    banner: Option<Card>,
) -> Result<Reply> {
    if context.origin.surface == Surface::Home {
        app.show_home(&context.origin, view, banner);
        return Ok(Reply::AtHome);
    }
    let card = Box::pin(app.view(context, &view)).await?;
    Ok(Reply::in_place(context, card.under(banner)))
}

/// Shows the view below the result of what the person did. If the view cannot be drawn, the result is
/// shown alone, so that an answer which is stored is never reported as a failure.
pub async fn show_after(app: &App, context: &ChatContext, view: View, result: Card) -> Reply {
    let shown = show(app, context, view, Some(result.clone())).await;
    shown.unwrap_or(Reply::Replace(result))
}

/// Shows a card that is no view. On the Home tab, it stands above the queue.
pub fn in_place(app: &App, context: &ChatContext, card: Card) -> Reply {
    if context.origin.surface == Surface::Home {
        app.show_home(&context.origin, View::QUEUE, Some(card));
        return Reply::AtHome;
    }
    Reply::in_place(context, card)
}
