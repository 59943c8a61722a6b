//! The planner in chat: its command, its buttons, and what owners write in its thread.

use super::{Chat, Place, Reply, groups, incoming::in_place};
use crate::{
    app::{App, Author, ChatContext, Error, Origin, Result},
    card::{
        Card,
        form::Values,
        notice,
        plan::{self as card, Move, handle, pages},
    },
    domain::{
        Refusal,
        plans::{Change, Document, Plan, PlanId, Routing, Start, When},
    },
};

/// With no goal it lists the plans, and with a plan's id it shows that one.
pub async fn command(app: &App, context: &ChatContext, goal: Option<&str>) -> Result<Card> {
    let team = context.team(None)?;
    let Some(goal) = goal else {
        return Ok(pages::list(
            &app.plans(team.id)
                .await?
                .into_iter()
                .map(|it| it.plan)
                .collect::<Vec<_>>(),
        ));
    };
    if let Ok(id) = goal.parse::<PlanId>() {
        return Ok(app.plan_summary(team, &app.plan(team.id, id).await?));
    }
    let here: Vec<&String> = team
        .settings
        .projects
        .iter()
        .filter(|(_, seats)| seats.iter().any(|it| Some(it) == context.seat.as_ref()))
        .map(|it| it.0)
        .collect();
    let project = <[&String; 1]>::try_from(here)
        .ok()
        .map(|[only]| only.clone());
    let start = Start {
        goal: goal.to_owned(),
        project,
        channel: context.seat.as_ref().map(|seat| seat.channel.clone()),
        ..Start::default()
    };
    Ok(pages::started(
        &app.start_plan(team.id, Author::Person(context.actor().clone()), start)
            .await?,
    ))
}

/// `submitted` holds a form's values, and the id of its submission.
pub async fn step(
    app: &App,
    context: &ChatContext,
    plan: Plan,
    step: Move,
    submitted: Option<(Values, &String)>,
) -> Result<Reply> {
    let (team, person) = (
        app.team_by_id(plan.team_id).await?,
        Author::Person(context.actor().clone()),
    );
    let show = |card: Card| Ok(in_place(context, card));
    match step {
        Move::Summary => return show(app.plan_summary(&team, &plan)),
        Move::Index(page) => return show(pages::index(&plan, page)),
        Move::Review => return show(card::review(&plan)),
        _ => person.may_plan(&team.settings)?,
    }
    let (mut values, submission) = submitted.map(|(values, id)| (values, id.clone())).unzip();
    let mut entered = |field: &str| {
        values
            .as_mut()
            .and_then(|it| it.remove(field))
            .unwrap_or_default()
    };
    let change = match step {
        Move::Reply | Move::AddSource | Move::Schedule(_) if submission.is_none() => {
            return Ok(Reply::Form(pages::form(&plan, step)));
        }
        Move::Reply => Change::Say(entered("say")),
        Move::AddSource => Change::Source(Document {
            name: entered("name"),
            text: entered("text"),
        }),
        Move::Schedule(revision) => {
            return show(pages::confirmation(
                &plan,
                revision,
                When::read(&entered("when"), team.settings.zone(), app.clock.now())?,
            ));
        }
        Move::Choose(revision, when) => return show(pages::confirmation(&plan, revision, when)),
        Move::Confirm(revision, when) => Change::Launch {
            revision,
            when: when.to_string(),
        },
        Move::Profile(name, None) => {
            return show(pages::preview(
                &plan,
                &plan.preview(team.settings.profile(&name)?),
            ));
        }
        Move::Profile(name, Some(revision)) => Change::Profile { name, revision },
        Move::Model(picked, page) => match pick_model(app, &plan, &person, &picked, page).await? {
            Ok(routing) => Change::Routing(routing),
            Err(next_step) => return show(next_step),
        },
        Move::Retry => Change::Retry {},
        Move::Mode(mode) => Change::Mode(mode),
        Move::Park => Change::Park {},
        Move::Resume => Change::Resume {},
        Move::First(key) => Change::First(key),
        Move::ParkItem(key) => Change::ParkItem(key),
        Move::Reopen(key) => Change::Reopen(key),
        Move::Settings | Move::Summary | Move::Index(_) | Move::Review => {
            return show(pages::settings(&plan, &team.settings));
        }
    };
    let is_in_the_index = matches!(
        change,
        Change::First(_) | Change::ParkItem(_) | Change::Reopen(_)
    );
    let plan = app
        .change_plan(team.id, plan.id, person, change, submission)
        .await?;
    show(if is_in_the_index {
        pages::index(&plan, 0)
    } else {
        pages::saved(&plan)
    })
}

/// The routing once an account, a model and an effort are picked, and until then the page that offers the next.
async fn pick_model(
    app: &App,
    plan: &Plan,
    person: &Author,
    picked: &[String],
    page: u32,
) -> Result<std::result::Result<Routing, Card>> {
    let is = |step: usize, name: &str| picked.get(step) == Some(&handle(name));
    let offer = |what: &str, names: Vec<&str>, step: usize| {
        Ok(Err(pages::picker(
            plan,
            what,
            &names,
            &picked[..step],
            page,
        )))
    };
    let accounts: Vec<&str> = app
        .models
        .settings
        .accounts
        .keys()
        .map(String::as_str)
        .collect();
    let Some(&name) = accounts.iter().find(|name| is(0, name)) else {
        app.models
            .account(accounts.first().unwrap_or(&"NAME"))
            .map_err(|problem| Refusal::invalid("account", problem))?;
        return offer("account", accounts, 0);
    };
    let account = app
        .catalogue(plan.team_id, person, Some(name))
        .await?
        .remove(0);
    account
        .problem
        .map_or(Ok(()), |problem| Err(Refusal::invalid("account", problem)))?;
    let Some(model) = account.models.iter().find(|model| is(1, &model.name)) else {
        return offer(
            "model",
            account.models.iter().map(|it| it.name.as_str()).collect(),
            1,
        );
    };
    let Some(effort) = model.efforts.iter().find(|effort| is(2, effort)) else {
        return offer(
            "reasoning effort",
            model.efforts.iter().map(String::as_str).collect(),
            2,
        );
    };
    Ok(Ok(Routing {
        provider: Some(account.provider),
        account: Some(account.name),
        model: Some(model.name.clone()),
        effort: Some(effort.clone()),
    }))
}

/// A person's message in a thread. In a plan's, an owner's goes to the planner; all others are dropped unread.
/// `origin` may name no channel, as Discord does not say which one a thread is in.
pub async fn heard(
    app: &App,
    chat: &dyn Chat,
    origin: Origin,
    thread: &str,
    message: &str,
    text: &str,
) {
    let relay = async {
        let mut plans = app
            .plans_in_thread(origin.actor.id.platform, thread)
            .await?;
        plans.retain(|(.., seat)| {
            seat.workspace == origin.workspace
                && origin.channels.iter().all(|it| *it == seat.channel)
        });
        let Some((team, id, seat)) = plans.pop().filter(|_| !text.trim().is_empty()) else {
            return Ok(());
        };
        let mut context = app
            .visit(Origin {
                channels: vec![seat.channel.clone()],
                ..origin.clone()
            })
            .await?;
        if context.team(None)?.id != team {
            return Ok(());
        }
        groups::complete(chat, &mut context, false).await;
        let person = Author::Person(context.actor().clone());
        let why = match app
            .change_plan(
                team,
                id,
                person,
                Change::Say(text.to_owned()),
                Some(message.to_owned()),
            )
            .await
        {
            // Others may talk here too, and so may anyone once the interview is over.
            Ok(_) | Err(Error::Refused(Refusal::Forbidden(_) | Refusal::Conflict(_))) => {
                return Ok(());
            }
            Err(Error::Refused(refusal)) => notice::refusal(&refusal),
            Err(Error::Store(_)) => notice::not_stored(),
        };
        let (marker, name) = (format!("re-{message}"), id.to_string());
        chat.post(
            Place {
                seat: &seat,
                thread: Some(thread),
                marker: &marker,
                thread_name: &name,
            },
            &why,
        )
        .await
        .ok();
        Ok::<(), Error>(())
    };
    if let Err(Error::Store(error)) = relay.await {
        tracing::error!(%error, "could not look a thread up");
    }
}
