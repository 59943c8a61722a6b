//! The card of a decision, open or settled.

use super::{
    Action, Block, Button, ButtonId, Card, Role, Span, Target, Tone, gate, markdown, mention, plain,
};
use crate::domain::{
    Availability, ChoiceOption, Decision, Habit, Kind, Owner, Request, Resolution, Source, State,
    text,
};

/// Phones clip longer labels, and the whole option is in the body.
const BUTTON_LABEL: usize = 24;
/// With more options than this, the buttons carry only their numbers.
const LABELLED_BUTTONS: usize = 8;
const NAME_IN_SMALL_PRINT: usize = 60;

/// Who is asked, and who waits.
pub struct Audience {
    pub asked: Vec<Owner>,
    pub tally: Tally,
    /// How many people have approved.
    pub headcount: u32,
}

/// The askers that share a card.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    waiting: usize,
    answered: usize,
    picked_up: usize,
}

impl Tally {
    pub fn of(sharers: &[Decision]) -> Self {
        let count = |test: fn(&&Decision) -> bool| sharers.iter().filter(test).count();
        Self {
            waiting: count(|it| it.is_open()),
            answered: count(|it| it.resolution.is_some()),
            picked_up: count(|it| it.picked_up_at.is_some()),
        }
    }
}

pub fn decision(decision: &Decision, audience: &Audience) -> Card {
    if decision.is_open() {
        question(decision, audience)
    } else {
        outcome(decision, audience.tally)
    }
}

pub fn question(
    decision: &Decision,
    Audience {
        asked,
        tally,
        headcount,
    }: &Audience,
) -> Card {
    let mut blocks = request_blocks(decision, *headcount);
    blocks.splice(1..1, why_now(decision));
    if decision.request.options.is_empty() {
        blocks.push(Block::new(
            Role::Body,
            [Span::Italic(
                "Press Custom… to write your answer.".to_owned(),
            )],
        ));
    }
    if decision.request.multiple {
        blocks.push(Block::new(
            Role::Body,
            [Span::Italic("To choose several, press Custom….".to_owned())],
        ));
    }
    let hints = decision
        .trail
        .similar
        .iter()
        .map(|hint| plain(format!("\n{} {} → {}", hint.id, hint.question, hint.answer)));
    if hints.len() > 0 {
        blocks.push(Block::new(
            Role::Body,
            [Span::Italic("Similar, for reference only:".to_owned())]
                .into_iter()
                .chain(hints)
                .collect::<Vec<_>>(),
        ));
    }
    let mut origin = origin(decision);
    origin
        .spans
        .extend((tally.waiting > 1).then(|| plain(format!(" · {} waiting", tally.waiting))));
    blocks.extend([
        Block::controls([buttons(decision, 0), other_buttons(decision, 0)].concat()),
        terms(decision, asked),
        origin,
    ]);
    let ping = asked
        .iter()
        .filter_map(Owner::principal)
        .chain(decision.assignee())
        .cloned()
        .collect();
    let summary = format!("{}: {}", decision.id, decision.request.question);
    Card {
        summary,
        ping,
        blocks,
        has_thread: true,
        tone: Tone::Waiting,
        image: None,
    }
}

/// Why something that was answered before is being asked.
pub(super) fn why_now(decision: &Decision) -> Option<Block> {
    let Some(failure) = decision.last_failure() else {
        return decision.trail.asked_again.as_ref().map(|why| {
            Block::new(
                Role::Body,
                [
                    Span::Italic("Asked again:".to_owned()),
                    plain(format!(" {why}")),
                ],
            )
        });
    };
    let tried = failure
        .resolution
        .as_ref()
        .map(Resolution::brief)
        .unwrap_or_default();
    let advice = "\nRetry it, with Custom… to send corrected input as a note, or choose another.\n";
    let mut spans = vec![
        plain("❌ "),
        Span::Bold(format!("{tried} failed.")),
        plain(advice),
    ];
    spans.extend(failure.detail.clone().map(Span::Listing));
    Some(Block::new(Role::Body, spans))
}

/// The buttons that are not answers.
pub(super) fn other_buttons(decision: &Decision, page: u32) -> Vec<Button> {
    let request = &decision.request;
    let offered = [
        ("All", Action::All, decision.is_open() && request.multiple),
        (
            "Discuss",
            Action::Discuss,
            decision.is_open() && decision.asked_by.is_pipeline(),
        ),
        (
            "Just decide",
            Action::JustDecide,
            decision.is_open()
                && decision.asked_by.is_pipeline()
                && request.run.is_some()
                && decision.default_option().is_some(),
        ),
        ("Revoke", Action::Revoke, gate::is_revocable(decision)),
        (
            "Overrule…",
            Action::Overrule,
            decision.resolution.is_some() && request.kind == Kind::Choice,
        ),
    ];
    let button = |(label, action, _): (&str, Action, bool)| {
        Button::new(
            label,
            ButtonId::Act {
                target: Target::of(decision),
                action,
                page,
            },
        )
    };
    offered.into_iter().filter(|it| it.2).map(button).collect()
}

/// The question, why it matters, the options and the advice.
pub(super) fn request_blocks(decision: &Decision, headcount: u32) -> Vec<Block> {
    let request = &decision.request;
    if request.kind == Kind::Approval {
        return gate::blocks(decision, headcount);
    }
    let (emoji, category) = request.category.heading();
    let mut blocks = vec![Block::new(
        Role::Title,
        [
            plain(format!("{emoji} {category} — ")),
            Span::Bold(request.question.clone()),
        ],
    )];
    blocks.extend(
        request
            .context
            .as_deref()
            .map(|context| Block::new(Role::Body, markdown::spans(context))),
    );
    blocks.extend(
        request
            .numbered()
            .map(|(number, choice)| option(decision, number, choice)),
    );
    let is_unlisted = |habit: &&Habit| {
        request
            .options
            .iter()
            .all(|choice| !text::same(&choice.label, &habit.answer))
    };
    let unlisted = decision.trail.habits.iter().filter(is_unlisted);
    blocks.extend(
        unlisted.map(|habit| Block::new(Role::Body, [plain(format!("💡 {}", habit.sentence()))])),
    );
    blocks.extend(recommendation(request));
    blocks
}

/// One for each option that can be chosen, and then Custom.
pub(super) fn buttons(decision: &Decision, page: u32) -> Vec<Button> {
    let request = &decision.request;
    if request.kind == Kind::Approval {
        return gate::buttons(decision, page);
    }
    let id = |action: Action| ButtonId::Act {
        target: Target::of(decision),
        action,
        page,
    };
    let star = request.star().map(|(number, _)| number);
    let offered = request.offered();
    let mut buttons: Vec<Button> = offered
        .map(|(number, choice)| {
            let mut label = format!("{}{number}", if star == Some(number) { "★ " } else { "" });
            if decision.has_failed(&choice.id) {
                label += ". Retry";
            } else if decision.trail.review && number == 1 {
                label += ". Accept recommendation";
            } else if request.options.len() <= LABELLED_BUTTONS {
                label += &format!(". {}", text::shorten(&choice.label, BUTTON_LABEL));
            }
            Button {
                id: id(Action::Pick(number)),
                label,
                primary: star == Some(number),
            }
        })
        .collect();
    buttons.push(Button {
        primary: buttons.is_empty(),
        ..Button::new("Custom…", id(Action::Custom))
    });
    buttons
}

/// Who may answer, and what silence does.
pub(super) fn terms(decision: &Decision, asked: &[Owner]) -> Block {
    let handed = decision
        .assignee()
        .map(|assignee| vec![plain("Handed to "), mention(assignee), plain(". ")]);
    Block::new(
        Role::SmallPrint,
        [
            handed.unwrap_or_default(),
            audience(asked),
            silence(decision),
        ]
        .concat(),
    )
}

fn option(
    Decision { request, trail, .. }: &Decision,
    number: usize,
    choice: &ChoiceOption,
) -> Block {
    let mut spans = vec![Span::Bold(request.option_line(number))];
    // Where every option is available, saying so of each is noise.
    let mixed = request
        .options
        .iter()
        .any(|other| other.status != Availability::Available);
    spans.extend(match choice.status {
        Availability::Available => mixed.then(|| plain(" · ✓ available")),
        Availability::Unavailable => Some(plain(" · 🚫 not available")),
        Availability::NeedsCredentials => Some(plain(" · 🔑 needs credentials")),
    });
    spans.extend(choice.configured.then(|| plain(" · already configured")));
    spans.extend(choice.fallback.then(|| plain(" · fallback")));
    let habits = trail
        .habits
        .iter()
        .filter(|habit| text::same(&habit.answer, &choice.label));
    spans.extend(habits.map(|habit| plain(format!("\n💡 {}", habit.sentence()))));
    spans.extend(
        choice
            .description
            .iter()
            .map(|description| plain(format!("\n{description}"))),
    );
    spans.extend(choice.pros.iter().map(|pro| plain(format!("\n✅ {pro}"))));
    spans.extend(choice.cons.iter().map(|con| plain(format!("\n⚠️ {con}"))));
    spans.extend(
        choice
            .impacts
            .iter()
            .map(|impact| plain(format!("\n↘️ {impact}"))),
    );
    spans.extend(
        choice
            .command
            .iter()
            .flat_map(|command| [plain("\nRuns "), Span::Code(command.clone())]),
    );
    spans.extend(
        choice
            .takes
            .iter()
            .map(|takes| plain(format!("\n⏱️ Takes {takes}"))),
    );
    if !choice.needs.is_empty() {
        let advice =
            " where the pipeline runs, never in chat. Then choose this to test the connection.";
        spans.extend([
            plain("\n🔑 Set "),
            Span::Code(choice.needs.join(", ")),
            plain(advice),
        ]);
    }
    for (index, file) in choice.files.iter().enumerate() {
        spans.extend([
            plain(if index == 0 { "\n📁 " } else { ", " }),
            Span::Code(file.clone()),
        ]);
    }
    Block::new(Role::Body, spans)
}

fn recommendation(request: &Request) -> Vec<Block> {
    let Some(advice) = &request.recommendation else {
        return Vec::new();
    };
    let Some((number, choice)) = request.by_id(&advice.option) else {
        return Vec::new();
    };
    let mut spans = vec![Span::Bold(format!(
        "{} {number}. {}",
        request.advice_lead(),
        choice.label
    ))];
    spans.extend(
        advice
            .confidence
            .map(|confidence| plain(format!(" · {confidence} confidence"))),
    );
    spans.extend(
        advice
            .rationale
            .iter()
            .map(|rationale| plain(format!("\n{rationale}"))),
    );
    for (name, detail) in advice.details() {
        spans.extend([
            plain("\n"),
            Span::Italic(name.to_owned()),
            plain(format!(" {detail}")),
        ]);
    }
    vec![Block::new(Role::Body, spans)]
}

fn audience(asked: &[Owner]) -> Vec<Span> {
    if asked.is_empty() {
        return vec![
            plain("Nobody may answer in chat, because no owner is set. "),
            Span::Code("yourcall team set NAME --owner ID".to_owned()),
            plain(" adds one."),
        ];
    }
    [vec![plain("For ")], owners(asked), vec![plain(".")]].concat()
}

pub(super) fn owners(owners: &[Owner]) -> Vec<Span> {
    let name = |owner: &Owner| {
        owner
            .principal()
            .map_or_else(|| plain("anyone in this organisation"), mention)
    };
    owners
        .iter()
        .flat_map(|owner| [plain(", "), name(owner)])
        .skip(1)
        .collect()
}

pub(super) fn silence(decision: &Decision) -> Vec<Span> {
    if decision.is_held() {
        return vec![plain(
            " It waits for the asker's reply to a question in the thread, with no deadline meanwhile.",
        )];
    }
    let Some(deadline) = decision.timer.deadline_at else {
        return vec![plain(" It waits until someone answers.")];
    };
    let then = match decision.default_option() {
        Some((number, _)) if decision.lapses_with_its_run() => {
            format!(", option {number} is taken, and the run goes on taking each ★.")
        }
        Some((number, _)) => format!(", option {number} is taken."),
        None => ", it expires.".to_owned(),
    };
    vec![
        plain(" With no answer by "),
        Span::Time(deadline),
        plain(then),
    ]
}

/// Under which key, and how widely, a person's answer is kept.
fn kept(request: &Request) -> Option<String> {
    let (key, slot) = (request.key.as_ref()?, request.slot_for(Source::Person)?);
    Some(format!(
        " · remembered as {} for the {}",
        text::shorten(key, NAME_IN_SMALL_PRINT),
        slot.scope
    ))
}

pub(super) fn origin(decision: &Decision) -> Block {
    let named = decision
        .request
        .origin()
        .map(|(what, name)| format!(" · {what} {}", text::shorten(name, NAME_IN_SMALL_PRINT)));
    let mut spans = vec![plain(decision.id.to_string() + &named.collect::<String>())];
    spans.extend(
        kept(&decision.request)
            .filter(|_| decision.is_open())
            .map(plain),
    );
    spans.extend(
        decision
            .asked_by
            .person()
            .into_iter()
            .flat_map(|asker| [plain(" · asked by "), mention(asker)]),
    );
    Block::new(Role::SmallPrint, spans)
}

/// A settled card: what, who, and whether the pipeline has it.
pub fn outcome(decision: &Decision, tally: Tally) -> Card {
    let (emoji, verdict) = match (&decision.resolution, decision.state) {
        (Some(resolution), _) if decision.approved().is_some() => gate::verdict(resolution),
        (Some(resolution), _) => ("✅", resolution.brief()),
        (None, State::Expired) => ("⌛", "Expired with no answer".to_owned()),
        (None, State::Superseded) => ("↪️", "Superseded by a newer question".to_owned()),
        (None, _) => ("🚫", "Cancelled".to_owned()),
    };
    let question = &decision.request.question;
    let mut blocks = vec![Block::new(
        Role::Title,
        [plain(format!("{emoji} {question}\n"))],
    )];
    let mut small_print = vec![plain(format!("{} · ", decision.id))];
    match &decision.resolution {
        Some(resolution) => {
            match &resolution.custom {
                Some(custom) => blocks.push(Block::new(
                    Role::Body,
                    [
                        Span::Bold("Custom answer:".to_owned()),
                        plain(format!(" {custom}")),
                    ],
                )),
                None => blocks[0].spans.push(Span::Bold(verdict.clone())),
            }
            blocks.extend(resolution.note.iter().map(|note| {
                Block::new(
                    Role::Body,
                    [Span::Italic("Note:".to_owned()), plain(format!(" {note}"))],
                )
            }));
            small_print.extend(settler(resolution));
            let replaced = decision
                .trail
                .rounds
                .last()
                .and_then(|past| Some((past.resolution.as_ref()?, past.ended)));
            small_print.extend(replaced.map(|(old, ended)| {
                plain(format!(
                    " · {} {ended}",
                    text::shorten(&old.brief(), NAME_IN_SMALL_PRINT)
                ))
            }));
            small_print.extend(
                kept(&decision.request)
                    .filter(|_| resolution.source == Source::Person)
                    .map(plain),
            );
            small_print.extend(decision.asked_by.is_pipeline().then(
                || match decision.picked_up_at {
                    _ if tally.answered > 1 => plain(format!(
                        " · picked up by {} of {}",
                        tally.picked_up, tally.answered
                    )),
                    Some(_) if decision.trail.outcome.is_some() => {
                        plain(" · picked up by the pipeline, and it worked")
                    }
                    Some(_) => plain(" · picked up by the pipeline"),
                    None => plain(" · waiting for the pipeline to collect it"),
                },
            ));
        }
        None => {
            blocks[0].spans.push(Span::Bold(verdict.clone()));
            small_print.extend(
                decision
                    .cancelled_by
                    .iter()
                    .flat_map(|by| [plain("withdrawn by "), author(by, None), plain(" · ")]),
            );
            small_print.extend(decision.settled_at.map(Span::Time));
        }
    }
    blocks.extend(
        gate::subject(&decision.request)
            .into_iter()
            .chain(gate::approvers(decision)),
    );
    let revoke = other_buttons(decision, 0)
        .into_iter()
        .filter(|_| gate::is_revocable(decision));
    blocks.extend([
        Block::controls(revoke.collect()),
        Block::new(Role::SmallPrint, small_print),
    ]);
    let tone = if decision.resolution.is_some() && decision.approved() != Some(false) {
        Tone::Done
    } else {
        Tone::Plain
    };
    Card {
        summary: format!("{}: {question} — {verdict}", decision.id),
        ping: Vec::new(),
        blocks,
        has_thread: true,
        tone,
        image: None,
    }
}

/// Who or what settled it, and when. Nothing automatic is shown as a person's choice.
pub(super) fn settler(resolution: &Resolution) -> Vec<Span> {
    let how = match (resolution.source, &resolution.by) {
        (Source::Person, Some(by)) => vec![
            plain("answered by "),
            author(by, resolution.by_name.clone()),
        ],
        (Source::Defaults, Some(by)) => {
            vec![
                plain("taken as the default at the request of "),
                author(by, resolution.by_name.clone()),
            ]
        }
        (Source::Deadline, _) => vec![plain("taken at the deadline, as nobody answered")],
        (Source::Defaults, None) => vec![plain("taken as the default, as the run does not ask")],
        (Source::Express, _) => vec![plain("taken by express mode")],
        (Source::Planner, _) => vec![plain("inferred by the planner")],
        (Source::Replay, _) => vec![plain("replayed from the run's preferences")],
        (Source::Fallback, _) => vec![plain("taken automatically as a fallback")],
        (Source::Memory, by) => {
            let from = resolution
                .recalled_from
                .map(|id| format!(" from {id}"))
                .unwrap_or_default();
            let first = by.as_ref().map_or_else(
                || plain("no person"),
                |by| author(by, resolution.by_name.clone()),
            );
            vec![plain(format!("remembered{from}, decided by ")), first]
        }
        _ => vec![plain("decided automatically")],
    };
    [how, vec![plain(", "), Span::Time(resolution.at)]].concat()
}

pub(super) fn author(by: &str, name: Option<String>) -> Span {
    match by.strip_prefix("token:") {
        Some(name) => plain(format!(
            "{} (terminal or API)",
            text::shorten(name, NAME_IN_SMALL_PRINT)
        )),
        None => by
            .parse()
            .map_or_else(|_| plain(by), |person| Span::Mention(person, name)),
    }
}

/// What is left of a card in a channel that its team no longer has.
pub fn moved(name: &str) -> Card {
    super::notice::say(&format!(
        "↪️ {name} has moved, since this is no longer its team's channel."
    ))
}
