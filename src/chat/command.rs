//! The `/yourcall` command.

use super::{Origin, Reply};
use crate::{
    app::{self, App},
    card::notice,
};

pub async fn run(app: &App, origin: Origin, text: &str) -> app::Result<Reply> {
    let card = match text.trim().split_once(char::is_whitespace) {
        Some((word, code)) if word.eq_ignore_ascii_case("setup") => {
            notice::set_up(&*app.redeem_setup_code(code, origin.seat, origin.actor.id).await?)
        }
        _ => notice::help(),
    };
    Ok(Reply::Private(card))
}
