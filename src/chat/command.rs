//! What each `/yourcall` command does.

use std::{collections::BTreeSet, str::FromStr};

use super::{
    Chat, Reply, batch, digest,
    grammar::{GRAMMAR, Invocation},
    groups, settings,
};
use crate::{
    app::{App, Author, ChatContext, Result, Teacher},
    card::{self, Card, Listed, Step, Target, View, form, learnings, lists, notice, retro},
    domain::{BatchId, Channel, Period, Person, Principal, Refusal, limits, read_typed, text},
    wire::MemoryFilter,
};

/// The words travel in the ids of the paging buttons.
const SEARCH_UNITS: usize = 80;
/// What people may try, and the command that they are after.
const SYNONYMS: [(&str, &str); 10] = [
    ("list", "pending"),
    ("status", "pending"),
    ("inbox", "pending"),
    ("decide", "answer"),
    ("choose", "answer"),
    ("search", "log"),
    ("history", "log"),
    ("close", "cancel"),
    ("withdraw", "cancel"),
    ("config", "settings"),
];

pub async fn run(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    command: &Invocation,
) -> Result<Reply> {
    let Some(spec) = command.spec().filter(|spec| spec.name != "help") else {
        return Ok(Reply::Private(help(&command.name)));
    };
    let missing = spec
        .params
        .iter()
        .find(|param| param.required && command.arg(param.name).is_none());
    let problem = missing.map(|param| format!("The {} is missing.", param.name));
    if let Some(problem) = problem.or(command
        .leftover
        .as_ref()
        .map(|text| format!("“{text}” was not understood, so nothing was done.")))
    {
        let advice = if spec.name == "settings" {
            settings::advice(context).to_owned()
        } else {
            format!("Write `{}`.", spec.usage())
        };
        return Ok(Reply::Private(notice::say(&format!("{problem} {advice}"))));
    }
    let arg = |name: &str| command.arg(name).unwrap_or_default();
    if let ("answer" | "show", Ok(BatchId(first))) = (spec.name, arg("id").parse()) {
        let typed = command
            .arg("answer")
            .map(|answers| [("answers".to_owned(), answers.to_owned())].into());
        let step = if typed.is_some() {
            Step::Type
        } else {
            Step::Show(None)
        };
        return batch::step(
            app,
            context,
            &app.find(context, None, first).await?.decision,
            step,
            typed,
        )
        .await;
    }
    let card = match spec.name {
        "pending" => app.view(context, &View::Pending { page: 0 }).await?,
        "answer" => {
            let (target, typed) = (
                Target::of(&find(app, context, arg("id")).await?.decision),
                arg("answer").to_owned(),
            );
            notice::recorded(
                &app.answer_in_chat(context, &target, move |request| read_typed(request, &typed))
                    .await?
                    .record
                    .decision,
            )
        }
        "show" => {
            app.details(&find(app, context, arg("id")).await?, 0)
                .await?
        }
        "log" => {
            app.view(
                context,
                &View::Log {
                    words: search_words(arg("words"))?,
                    page: 0,
                },
            )
            .await?
        }
        "ask" => {
            text::within("question", arg("question"), limits::QUESTION)?;
            return Ok(Reply::Form(form::ask(
                &context.team(None)?.name,
                &text::mask(&text::one_line(arg("question"))),
            )));
        }
        "assign" => {
            let (listed, id) = (
                find(app, context, arg("id")).await?,
                picked::<Principal>(arg("person"), "@")?,
            );
            let known = command
                .mentioned
                .iter()
                .find(|person| person.id == id)
                .cloned();
            let mut person = known.unwrap_or(Person::bare(id.clone()));
            // If their groups cannot be checked, they count as no owner.
            groups::look_up(chat, context, &mut person, true).await;
            app.assign(context, &listed.decision, person).await?;
            notice::assigned(&listed.name(), &id)
        }
        "cancel" => {
            let listed = find(app, context, arg("id")).await?;
            app.withdraw(context, &listed.decision).await?;
            notice::withdrawn(&listed.name())
        }
        "overrule" => {
            let (found, typed) = (
                find(app, context, arg("id")).await?.decision,
                arg("answer").to_owned(),
            );
            let person = Author::Person(context.actor().clone());
            let (record, runs) = app
                .overrule(
                    found.team,
                    found.id,
                    Some(found.round),
                    person,
                    move |request| read_typed(request, &typed),
                )
                .await?;
            notice::overruled(&record.decision, &runs)
        }
        "just_decide" | "ask_again" => {
            let (team, on) = (context.team(None)?.id, spec.name == "just_decide");
            let run = match command.arg("run") {
                Some(run) => run.to_owned(),
                None => only_open_run(app, context).await?,
            };
            notice::just_deciding(
                &run,
                on,
                &app.just_decide(context, team, run.clone(), on).await?,
            )
        }
        "memory" => {
            let filter = MemoryFilter {
                key: command.arg("key").map(str::to_owned),
                ..MemoryFilter::default()
            };
            lists::memories(&app.memories(context.team(None)?.id, &filter).await?)
        }
        "digest" => {
            app.private_digest(
                context,
                command
                    .arg("period")
                    .map(Period::looking_back)
                    .transpose()?,
            )
            .await?
        }
        "dm" => digest::subscribe(app, chat, context, arg("switch")).await?,
        "retro" => retro::report(
            &app.retro_of(context.team(None)?.id, command.arg("subject"))
                .await?,
            retro::GROUPS_IN_CHAT,
        ),
        "finish" => {
            app.finish_run(
                context.team(None)?.id,
                arg("run").to_owned(),
                Author::Person(context.actor().clone()),
            )
            .await?;
            notice::run_finished()
        }
        "learnings" => app.view(context, &View::Learnings { page: 0 }).await?,
        "learn" => {
            Teacher::in_chat(context, None)?;
            text::within("sentence", arg("sentence"), limits::QUESTION)?;
            return Ok(Reply::Form(learnings::form(
                &context.team(None)?.name,
                &text::mask(&text::one_line(arg("sentence"))),
            )));
        }
        "plan" => super::plan::command(app, context, command.arg("goal")).await?,
        "link" => match command.arg("account") {
            Some(account) => notice::linked(
                &context.actor().id,
                app.link(context, written("account", account)?).await?,
            ),
            None => notice::linked(&context.actor().id, false),
        },
        "forget" => notice::forgotten(app.forget_in_chat(context, arg("key")).await?.len()),
        "settings" => {
            let changes = settings::changes(chat, context, command).await?;
            let saved = (!changes.is_empty()).then(|| {
                notice::say(if command.arg("project").is_some() {
                    "✅ Saved. Make sure that the bot is in that channel."
                } else {
                    "✅ Saved."
                })
            });
            card::settings(
                &*app
                    .change_settings(context, command.arg("team"), changes)
                    .await?,
                settings::advice(context),
            )
            .under(saved)
        }
        "setup" => {
            let (home, person) = (
                context.origin.seat(here(context)?),
                context.actor().id.clone(),
            );
            notice::set_up(
                &*app.redeem_setup_code(arg("code"), home, person).await?,
                context.actor().id.platform,
            )
        }
        other => help(other),
    };
    Ok(Reply::Private(card))
}

/// Reads `D-12` or `team/D-12`. A suggestion's whole text may come in place of its value.
pub(super) async fn find(app: &App, context: &ChatContext, typed: &str) -> Result<Listed> {
    let name = typed.split(" · ").next().unwrap_or_default();
    let (team, id) = name
        .split_once('/')
        .map_or((None, name), |(team, id)| (Some(team), id));
    app.find(
        context,
        team,
        id.parse()
            .map_err(|problem: String| Refusal::invalid("id", problem))?,
    )
    .await
}

async fn only_open_run(app: &App, context: &ChatContext) -> Result<String> {
    let open = app.open_decisions(context, false).await?;
    let runs: Vec<String> = open
        .into_iter()
        .filter_map(|it| it.decision.request.run)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let several = |runs: Vec<String>| {
        Refusal::invalid(
            "run",
            format!(
                "name the run. Those with open questions: {}",
                if runs.is_empty() {
                    "none".to_owned()
                } else {
                    runs.join(", ")
                }
            ),
        )
    };
    Ok(<[String; 1]>::try_from(runs)
        .map(|[only]| only)
        .map_err(several)?)
}

pub(super) fn written<T: FromStr<Err = String>>(field: &str, value: &str) -> Result<T> {
    Ok(value
        .parse()
        .map_err(|problem| Refusal::invalid(field, problem))?)
}

/// A person, group or channel that the platform has recognised.
pub(super) fn picked<T: FromStr>(value: &str, sign: &str) -> Result<T> {
    let problem = || {
        format!(
            "“{value}” cannot be used here. Type {sign} and pick the name from the list that appears"
        )
    };
    Ok(value
        .parse()
        .map_err(|_| Refusal::invalid("name", problem()))?)
}

/// The channel that they are in, or whose thread they are in.
pub(super) fn here(context: &ChatContext) -> Result<&Channel> {
    Ok(context
        .origin
        .channels
        .last()
        .ok_or_else(|| Refusal::invalid("channel", "do this in a channel"))?)
}

pub(super) fn search_words(typed: &str) -> Result<String> {
    let words = text::mask(&text::one_line(&text::clean(typed)));
    if words.encode_utf16().count() > SEARCH_UNITS {
        return Err(Refusal::invalid(
            "words",
            format!("a search is limited to {SEARCH_UNITS} characters"),
        )
        .into());
    }
    Ok(words)
}

fn help(unknown: &str) -> Card {
    let names = GRAMMAR
        .iter()
        .map(|spec| (spec.name, spec.name))
        .chain(SYNONYMS);
    let likeness = |(word, _): &(&str, &str)| strsim::jaro_winkler(unknown, word);
    let nearest = names
        .filter(|it| likeness(it) >= 0.8)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let suggestion = nearest
        .map(|(_, name)| format!(" Did you mean `/yourcall {name}`?"))
        .unwrap_or_default();
    let lead = match unknown {
        "" | "?" | "help" => {
            "Pipelines and people post questions here, and owners answer them.".to_owned()
        }
        _ => format!(
            "There is no command “{}”.{suggestion}",
            text::shorten(&unknown.replace('`', ""), 30)
        ),
    };
    notice::say(&GRAMMAR.iter().fold(lead + "\n", |text, spec| {
        format!("{text}\n`{}` — {}", spec.usage(), spec.about)
    }))
}
