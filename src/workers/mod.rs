//! Background work. All of it is found in the database, so a restart loses none.

mod adoptions;
mod agents;
mod dates;
mod deadlines;
mod homes;
mod plans;
mod reruns;
mod retention;
mod schedules;
mod study;
mod webhooks;

use crate::{
    app::{App, Wakers},
    chat::{Chats, Network},
    config::Config,
    delivery::Delivery,
    lanes,
};

pub fn start(app: &App, wakers: Wakers, chats: Chats, network: Network, config: &Config) {
    let homes = homes::Homes {
        app: app.clone(),
        chats: chats.clone(),
    };
    lanes::start(app, homes, wakers.homes);
    let schedules = schedules::Schedules {
        app: app.clone(),
        chats: chats.clone(),
    };
    lanes::start(app, schedules, wakers.digests);
    let delivery = Delivery {
        app: app.clone(),
        chats: chats.clone(),
    };
    lanes::start(app, delivery, wakers.cards);
    let webhooks = webhooks::Webhooks::new(app.clone(), config.webhooks.timeout.duration());
    lanes::start(app, webhooks, wakers.webhooks);
    let plans = plans::Plans {
        app: app.clone(),
        chats,
    };
    lanes::start(app, plans, wakers.plans);
    let deadlines = deadlines::Deadlines { app: app.clone() };
    lanes::start(app, deadlines, wakers.deadlines);
    let (_, never_woken) = tokio::sync::mpsc::unbounded_channel();
    lanes::start(app, agents::Agents { app: app.clone() }, never_woken);
    let reruns = reruns::Reruns::new(app.clone(), config, network);
    lanes::start(app, reruns, wakers.reruns);
    lanes::start(app, study::Study { app: app.clone() }, wakers.study);
    let adoptions = adoptions::Adoptions { app: app.clone() };
    lanes::start(app, adoptions, wakers.adoptions);
    app.tasks.spawn(dates::watch(app.clone()));
    let retention = retention::Retention {
        app: app.clone(),
        period: config.retention.map(|period| period.duration()),
    };
    let (_, never_woken) = tokio::sync::mpsc::unbounded_channel();
    lanes::start(app, retention, never_woken);
}
