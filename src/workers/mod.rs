//! Background work. All of it is found in the database, so a restart loses none.

mod cards;
mod deadlines;
mod digests;
mod homes;
mod lanes;
mod plans;
mod retention;
mod webhooks;

use crate::{
    app::{App, Wakers},
    chat::Chats,
    config::Config,
};

pub fn start(app: &App, wakers: Wakers, chats: Chats, config: &Config) {
    lanes::start(
        app,
        homes::Homes {
            app: app.clone(),
            chats: chats.clone(),
        },
        wakers.homes,
    );
    lanes::start(
        app,
        digests::Digests {
            app: app.clone(),
            chats: chats.clone(),
        },
        wakers.digests,
    );
    lanes::start(
        app,
        cards::Cards {
            app: app.clone(),
            chats,
        },
        wakers.cards,
    );
    lanes::start(
        app,
        webhooks::Webhooks::new(app.clone(), config.webhooks.timeout.duration()),
        wakers.webhooks,
    );
    lanes::start(app, plans::Plans { app: app.clone() }, wakers.plans);
    lanes::start(
        app,
        deadlines::Deadlines { app: app.clone() },
        wakers.deadlines,
    );
    if let Some(period) = config.retention {
        let (_, never_woken) = tokio::sync::mpsc::unbounded_channel();
        lanes::start(
            app,
            retention::Retention {
                app: app.clone(),
                period: period.duration(),
            },
            never_woken,
        );
    }
}
