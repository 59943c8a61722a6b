//! What each `/yourcall` command does.

use std::{collections::BTreeSet, str::FromStr};

use super::{
    Chat, Reply, batch, digest,
    grammar::{GRAMMAR, Invocation},
    groups, settings,
};
use crate::{
    app::{App, Person, Result, Teacher, Visitor},
    card::{self, Card, Listed, Step, Target, View, form, learnings, lists, notice, retro},
    domain::{Actor, BatchId, Channel, Period, Principal, Refusal, limits, read_typed, text},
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
    visitor: &Visitor,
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
            settings::advice(visitor).to_owned()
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
            visitor,
            &app.find(visitor, None, first).await?.decision,
            step,
            typed,
        )
        .await;
    }
    let card = match spec.name {
        "pending" => app.view(visitor, &View::Pending { page: 0 }).await?,
        "answer" => {
            let (target, typed) = (
                Target::of(&find(app, visitor, arg("id")).await?.decision),
                arg("answer").to_owned(),
            );
            notice::recorded(
                &app.answer_in_chat(visitor, &target, move |request| read_typed(request, &typed))
                    .await?
                    .record
                    .decision,
            )
        }
        "show" => {
            app.details(&find(app, visitor, arg("id")).await?, 0)
                .await?
        }
        "log" => {
            app.view(
                visitor,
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
                &visitor.team(None)?.name,
                &text::mask(&text::one_line(arg("question"))),
            )));
        }
        "assign" => {
            let (listed, id) = (
                find(app, visitor, arg("id")).await?,
                picked::<Principal>(arg("person"), "@")?,
            );
            let known = command
                .mentioned
                .iter()
                .find(|person| person.id == id)
                .cloned();
            let mut person = known.unwrap_or(Actor::bare(id.clone()));
            // If their groups cannot be checked, they count as no owner.
            groups::look_up(chat, visitor, &mut person, true).await;
            app.assign(visitor, &listed.decision, person).await?;
            notice::assigned(&listed.name(), &id)
        }
        "cancel" => {
            let listed = find(app, visitor, arg("id")).await?;
            app.withdraw(visitor, &listed.decision).await?;
            notice::withdrawn(&listed.name())
        }
        "overrule" => {
            let (found, typed) = (
                find(app, visitor, arg("id")).await?.decision,
                arg("answer").to_owned(),
            );
            let person = Person::InChat(visitor.actor().clone());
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
            let (team, on) = (visitor.team(None)?.id, spec.name == "just_decide");
            let run = match command.arg("run") {
                Some(run) => run.to_owned(),
                None => only_open_run(app, visitor).await?,
            };
            notice::just_deciding(
                &run,
                on,
                &app.just_decide(visitor, team, run.clone(), on).await?,
            )
        }
        "memory" => {
            let filter = MemoryFilter {
                key: command.arg("key").map(str::to_owned),
                ..MemoryFilter::default()
            };
            lists::memories(&app.memories(visitor.team(None)?.id, &filter).await?)
        }
        "digest" => {
            app.private_digest(
                visitor,
                command
                    .arg("period")
                    .map(Period::looking_back)
                    .transpose()?,
            )
            .await?
        }
        "dm" => digest::subscribe(app, chat, visitor, arg("switch")).await?,
        "retro" => retro::report(
            &app.retro_of(visitor.team(None)?.id, command.arg("subject"))
                .await?,
            retro::GROUPS_IN_CHAT,
        ),
        "finish" => {
            app.finish_run(
                visitor.team(None)?.id,
                arg("run").to_owned(),
                Person::InChat(visitor.actor().clone()),
            )
            .await?;
            notice::run_finished()
        }
        "learnings" => app.view(visitor, &View::Learnings { page: 0 }).await?,
        "learn" => {
            Teacher::in_chat(visitor, None)?;
            text::within("sentence", arg("sentence"), limits::QUESTION)?;
            return Ok(Reply::Form(learnings::form(
                &visitor.team(None)?.name,
                &text::mask(&text::one_line(arg("sentence"))),
            )));
        }
        "plan" => super::plan::command(app, visitor, command.arg("goal")).await?,
        "link" => match command.arg("account") {
            Some(account) => notice::linked(
                &visitor.actor().id,
                app.link(visitor, written("account", account)?).await?,
            ),
            None => notice::linked(&visitor.actor().id, false),
        },
        "forget" => notice::forgotten(app.forget_in_chat(visitor, arg("key")).await?.len()),
        "settings" => {
            let changes = settings::changes(chat, visitor, command).await?;
            let saved = (!changes.is_empty()).then(|| {
                notice::say(if command.arg("project").is_some() {
                    "✅ Saved. Make sure that the bot is in that channel."
                } else {
                    "✅ Saved."
                })
            });
            card::settings(
                &*app
                    .change_settings(visitor, command.arg("team"), changes)
                    .await?,
                settings::advice(visitor),
            )
            .under(saved)
        }
        "setup" => {
            let (home, person) = (
                visitor.origin.seat(here(visitor)?),
                visitor.actor().id.clone(),
            );
            notice::set_up(
                &*app.redeem_setup_code(arg("code"), home, person).await?,
                visitor.actor().id.platform,
            )
        }
        other => help(other),
    };
    Ok(Reply::Private(card))
}

/// Reads `D-12` or `team/D-12`. A suggestion's whole text may come in place of its value.
pub(super) async fn find(app: &App, visitor: &Visitor, typed: &str) -> Result<Listed> {
    let name = typed.split(" · ").next().unwrap_or_default();
    let (team, id) = name
        .split_once('/')
        .map_or((None, name), |(team, id)| (Some(team), id));
    app.find(
        visitor,
        team,
        id.parse()
            .map_err(|problem: String| Refusal::invalid("id", problem))?,
    )
    .await
}

async fn only_open_run(app: &App, visitor: &Visitor) -> Result<String> {
    let open = app.open_decisions(visitor, false).await?;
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
pub(super) fn here(visitor: &Visitor) -> Result<&Channel> {
    Ok(visitor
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
