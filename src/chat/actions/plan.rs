//! The planner in chat: its command and its buttons.

use crate::{
    app::{App, ChatContext, Result},
    card::{
        Card, Move,
        plan::{handle, pages, review, summary},
    },
    chat::incoming::{Reply, Submission},
    domain::{
        Author, DecisionId, Refusal, Team,
        plans::{Change, Document, Plan, PlanId, Routing, Start, When},
    },
};

/// With no goal it lists the plans, and with a plan's id it shows that one.
pub async fn command(app: &App, context: &ChatContext, goal: Option<&str>) -> Result<Card> {
    let team = context.team(None)?;
    let Some(goal) = goal else {
        return Ok(pages::list(&app.plans(team.id).await?));
    };
    if let Ok(id) = goal.parse::<PlanId>() {
        return Ok(summary(&app.plan(team.id, id).await?));
    }
    let start = Start {
        goal: goal.to_owned(),
        project: project_here(team, context),
        channel: context
            .channel_ref
            .as_ref()
            .map(|here| here.channel.clone()),
        ..Start::default()
    };
    let author = Author::Person(context.person().clone());
    author.may_plan(&team.settings)?;
    let route = app
        .routings(team, start.project.as_deref(), &start.routing)
        .route();
    if let Err(problem) = route.and_then(|route| app.models.account_for(&route).map(drop)) {
        let why = format!(
            "The planner needs a model, so no plan was made. Whoever runs the server can mend this: {problem}."
        );
        return Err(Refusal::Conflict(why).into());
    }
    let plan = app.start_plan(team.id, author, start).await?;
    Ok(pages::started(&plan))
}

/// The project whose channel the person is in, unless several projects share it.
fn project_here(team: &Team, context: &ChatContext) -> Option<String> {
    let here = context.channel_ref.as_ref()?;
    let projects = team.settings.projects.iter();
    let mut routed_here = projects.filter(|(_, channels)| channels.contains(here));
    match (routed_here.next(), routed_here.next()) {
        (Some((only, _)), None) => Some(only.clone()),
        _ => None,
    }
}

/// What a plan's button or form does. `submission` is none for a button.
pub async fn step(
    app: &App,
    context: &ChatContext,
    plan: Plan,
    step: Move,
    submission: Option<&Submission>,
) -> Result<Reply> {
    let team = app.team_by_id(plan.team_id).await?;
    let author = Author::Person(context.person().clone());
    let is_for_anyone = matches!(
        step,
        Move::Summary | Move::Index(_) | Move::Review | Move::Read(_) | Move::Details(_)
    );
    if !is_for_anyone {
        author.may_plan(&team.settings)?;
    }
    let show = |card: Card| Ok(Reply::in_place(context, card));
    let change = match (step, submission) {
        (Move::Summary, _) => return show(summary(&plan)),
        (Move::Index(page), _) => return show(pages::index(&plan, page)),
        (Move::Review, _) => return show(review(&plan, &app.listening_workers(&plan).await?)),
        (Move::Read(page), _) => return show(pages::reading(&plan, page)),
        (Move::Details(turn), _) => return show(app.plan_provenance(&team, &plan, turn).await?),
        (Move::Settings, _) => return show(pages::settings(&plan, &team.settings)),

        (Move::Reply | Move::ReplyTo(_), None) => return Ok(Reply::Form(pages::reply_form(&plan))),
        (Move::Reply, Some(form)) => return reply(app, context, &plan, None, form).await,
        (Move::ReplyTo(seen), Some(form)) => {
            return reply(app, context, &plan, Some(seen), form).await;
        }
        (Move::Add, None) => return Ok(Reply::Form(pages::item_form(&plan))),
        (Move::Add, Some(form)) => Change::Add(form.text("title")),
        (Move::Defer(key), _) => Change::Defer(key),
        (Move::AddSource, None) => return Ok(Reply::Form(pages::source_form(&plan))),
        (Move::AddSource, Some(form)) => Change::Source(Document {
            name: form.text("name"),
            text: form.text("text"),
        }),

        (Move::Schedule(revision), None) => {
            return Ok(Reply::Form(pages::schedule_form(&plan, revision)));
        }
        (Move::Schedule(revision), Some(form)) => {
            let when = When::read(&form.text("when"), team.settings.zone(), app.clock.now())?;
            let workers = app.listening_workers(&plan).await?;
            return show(pages::confirmation(&plan, revision, when, &workers));
        }
        (Move::Choose(revision, when), _) => {
            let workers = app.listening_workers(&plan).await?;
            return show(pages::confirmation(&plan, revision, when, &workers));
        }
        (Move::Confirm(revision, when), _) => Change::Launch {
            revision,
            when: when.to_string(),
        },

        (Move::Profile(name, None), _) => {
            let preview = plan.preview(team.settings.profile(&name)?);
            return show(pages::preview(&plan, &preview));
        }
        (Move::Profile(name, Some(revision)), _) => Change::Profile { name, revision },
        (Move::Model(picked, page), _) => {
            match pick_model(app, &plan, &author, &picked, page).await? {
                ModelChoice::Complete(routing) => Change::Routing(routing),
                ModelChoice::NextPage(page) => return show(page),
            }
        }
        (Move::Retry, _) => Change::Retry {},
        (Move::OfferRestart, _) => {
            return show(pages::restart_confirmation(&plan).unwrap_or_else(|| summary(&plan)));
        }
        (Move::Restart(job), _) => Change::Restart { job },
        (Move::Mode(mode), _) => Change::Mode(mode),
        (Move::Park, _) => Change::Park {},
        (Move::Resume, _) => Change::Resume {},
        (Move::First(key), _) => Change::First(key),
        (Move::ParkItem(key), _) => Change::ParkItem(key),
        (Move::Reopen(key), _) => Change::Reopen(key),
    };
    let is_in_the_index = matches!(
        change,
        Change::First(_)
            | Change::ParkItem(_)
            | Change::Reopen(_)
            | Change::Add(_)
            | Change::Defer(_)
    );
    let is_a_setting = matches!(change, Change::Mode(_));
    let submission_id = submission.map(|submission| submission.id.clone());
    let plan = app
        .change_plan(team.id, plan.id, author, change, submission_id)
        .await?;
    if is_in_the_index {
        show(pages::index(&plan, 0))
    } else if is_a_setting {
        show(pages::settings(&plan, &team.settings))
    } else {
        show(pages::saved(&plan))
    }
}

/// `seen` is the question that the form showed.
async fn reply(
    app: &App,
    context: &ChatContext,
    plan: &Plan,
    seen: Option<DecisionId>,
    form: &Submission,
) -> Result<Reply> {
    let said = app
        .say_to_plan(context, plan, seen, form.text("say"), form.id.clone())
        .await?;
    Ok(Reply::in_place(context, pages::saved(&said)))
}

/// How far a person has got in picking an account, a model and an effort.
enum ModelChoice {
    Complete(Routing),
    /// Offers the first of the three that is not picked yet.
    NextPage(Card),
}

/// `picked` holds the handles of the account, the model and the effort, as far as they are picked.
async fn pick_model(
    app: &App,
    plan: &Plan,
    author: &Author,
    picked: &[String],
    page: u32,
) -> Result<ModelChoice> {
    const ACCOUNT: usize = 0;
    const MODEL: usize = 1;
    const EFFORT: usize = 2;
    let is_picked = |step: usize, name: &str| picked.get(step) == Some(&handle(name));
    let offer = |step: usize, what: &str, names: Vec<&str>| {
        let page = pages::picker(plan, what, &names, &picked[..step], page);
        Ok(ModelChoice::NextPage(page))
    };

    let accounts: Vec<&str> = app
        .models
        .settings
        .accounts
        .keys()
        .map(String::as_str)
        .collect();
    let Some(&name) = accounts.iter().find(|name| is_picked(ACCOUNT, name)) else {
        // Where no account is configured, this refuses with advice on how to add one.
        app.models
            .account(accounts.first().unwrap_or(&"NAME"))
            .map_err(|problem| Refusal::invalid("account", problem))?;
        return offer(ACCOUNT, "account", accounts);
    };
    let account = app
        .catalogue(plan.team_id, author, Some(name))
        .await?
        .remove(0);
    if let Some(problem) = account.problem {
        return Err(Refusal::invalid("account", problem).into());
    }
    let Some(model) = account
        .models
        .iter()
        .find(|model| is_picked(MODEL, &model.name))
    else {
        let names = account.models.iter().map(|model| model.name.as_str());
        return offer(MODEL, "model", names.collect());
    };
    let Some(effort) = model
        .efforts
        .iter()
        .find(|effort| is_picked(EFFORT, effort))
    else {
        let names = model.efforts.iter().map(String::as_str);
        return offer(EFFORT, "reasoning effort", names.collect());
    };
    Ok(ModelChoice::Complete(Routing {
        provider: Some(account.provider),
        account: Some(account.name),
        model: Some(model.name.clone()),
        effort: Some(effort.clone()),
    }))
}
