//! What people do in chat, and what they get back, on any platform.

use futures_util::future::BoxFuture;

use super::{Chat, batch, command, digest, grammar::Invocation, groups};
use crate::{
    app::{App, Author, ChatContext, Error, Origin, Result, Surface, Teacher},
    card::{
        Action, ButtonId, Card, Form, ON_A_DIGEST, Target, View,
        form::{self, Values},
        learnings, notice,
    },
    domain::{Refusal, Request, Vote, read_form},
};

#[derive(Clone, Debug)]
pub enum Incoming {
    Press {
        button: String,
    },
    /// `submission` is the same if the platform delivers it twice.
    Submit {
        form: String,
        values: Values,
        submission: String,
    },
    Command(Invocation),
    Suggest {
        command: Invocation,
        focused: String,
    },
}

impl Incoming {
    fn is_on_a_digest(&self) -> bool {
        let (Self::Press { button: id } | Self::Submit { form: id, .. }) = self else {
            return false;
        };
        matches!(
            id.parse(),
            Ok(ButtonId::Act {
                page: ON_A_DIGEST,
                ..
            })
        )
    }

    fn only_reads(&self) -> bool {
        match self {
            Self::Press { button } => matches!(button.parse(), Ok(ButtonId::Go(_))),
            Self::Command(command) => {
                matches!(
                    command.name.as_str(),
                    "pending"
                        | "show"
                        | "log"
                        | "memory"
                        | "digest"
                        | "retro"
                        | "learnings"
                        | "ask"
                        | "setup"
                        | "help"
                )
            }
            Self::Suggest { .. } => true,
            Self::Submit { .. } => false,
        }
    }
}

pub enum Reply {
    /// The answer is stored, and the card will show it. Unless it does so promptly, the receipt is due.
    Stored {
        shown: BoxFuture<'static, bool>,
        receipt: Card,
    },
    Private(Card),
    /// Takes the place of the private message that was acted on.
    Replace(Card),
    /// The Home tab will show the result.
    AtHome,
    Form(Form),
    /// A form was not accepted. `field` is the one at fault, if any is.
    Rejected {
        field: String,
        why: Card,
    },
    /// Labels and values.
    Suggestions(Vec<(String, String)>),
}

/// Returns once any change is stored, so the adapter may then acknowledge.
pub async fn handle(app: &App, chat: &dyn Chat, mut origin: Origin, incoming: &Incoming) -> Reply {
    if incoming.is_on_a_digest() {
        // Otherwise the digest would be taken for a stray copy of the decision's card.
        origin.surface = Surface::Channel(None);
    }
    let mut context = match app.visit(origin).await {
        Ok(context) => context,
        Err(error) => return refuse(incoming, &error, explain(&error)),
    };
    // Most clicks on a card are by owners who are named directly, and need not wait for a look-up.
    let on_a_card =
        matches!(context.origin.surface, Surface::Channel(Some(_))) && context.seat.is_some();
    let mut unchecked = if on_a_card {
        None
    } else {
        groups::complete(chat, &mut context, !incoming.only_reads()).await
    };
    let mut result = act(app, chat, &context, incoming).await;
    if on_a_card
        && matches!(
            result,
            Err(Error::Refused(Refusal::NotOwner(_) | Refusal::Forbidden(_)))
        )
        && !context.owner_groups().is_empty()
    {
        unchecked = groups::complete(chat, &mut context, true).await;
        result = act(app, chat, &context, incoming).await;
    }
    let error = match result {
        Ok(reply) => return reply,
        Err(error) => error,
    };
    let why = match (&error, unchecked) {
        (Error::Refused(Refusal::NotOwner(_) | Refusal::Forbidden(_)), Some(problem)) => {
            notice::groups_unknown(&problem)
        }
        (Error::Refused(Refusal::NotFound(_)), Some(problem)) if context.seat.is_none() => {
            notice::groups_unknown(&problem)
        }
        _ => explain(&error),
    };
    if let (Error::Refused(Refusal::Settled(decision)), true) = (&error, on_a_card)
        && let Err(error) = app.mend_stale_card(&context, decision).await
    {
        tracing::warn!(%error, "could not note a stray card");
    }
    match incoming {
        // The list was out of date, so it is drawn afresh below the reason.
        Incoming::Press { button } if !matches!(context.origin.surface, Surface::Channel(_)) => {
            let page = if let Ok(ButtonId::Act { page, .. }) = button.parse() {
                page
            } else {
                0
            };
            show(app, &context, View::Pending { page }, Some(why.clone()))
                .await
                .unwrap_or(Reply::Replace(why))
        }
        _ => refuse(incoming, &error, why),
    }
}

fn explain(error: &Error) -> Card {
    match error {
        Error::Refused(refusal) => notice::refusal(refusal),
        Error::Store(error) => {
            tracing::error!(%error, "could not store what someone did in chat");
            notice::not_stored()
        }
    }
}

fn refuse(incoming: &Incoming, error: &Error, why: Card) -> Reply {
    match (incoming, error) {
        (Incoming::Suggest { .. }, _) => Reply::Suggestions(Vec::new()),
        (Incoming::Submit { .. }, Error::Refused(Refusal::Invalid { field, .. })) => {
            Reply::Rejected {
                field: field
                    .split(['[', '.'])
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
                why,
            }
        }
        (Incoming::Submit { .. }, _) => Reply::Rejected {
            field: String::new(),
            why,
        },
        _ => Reply::Private(why),
    }
}

async fn act(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    incoming: &Incoming,
) -> Result<Reply> {
    let (id, submitted) = match incoming {
        Incoming::Command(command) => {
            return Box::pin(command::run(app, chat, context, command)).await;
        }
        Incoming::Suggest { command, focused } => {
            return Box::pin(super::suggest::suggest(app, context, command, focused))
                .await
                .map(Reply::Suggestions);
        }
        Incoming::Press { button } => (button, None),
        Incoming::Submit {
            form,
            values,
            submission,
        } => (form, Some((values.clone(), submission))),
    };
    let (answered, page) = match (id.parse(), submitted) {
        (
            Ok(ButtonId::Act {
                target,
                action: Action::Pick(number),
                page,
            }),
            None,
        ) => (
            app.answer_in_chat(context, &target, move |request| {
                read_form(request, Some(number), None)
            })
            .await?,
            page,
        ),
        (
            Ok(ButtonId::Act {
                target,
                action: Action::All,
                page,
            }),
            None,
        ) => (
            app.answer_in_chat(context, &target, |request| {
                form::read_custom(request, &[("option".into(), "all".into())].into())
            })
            .await?,
            page,
        ),
        (
            Ok(ButtonId::Act {
                target,
                action,
                page,
            }),
            submitted,
        ) if !matches!(action, Action::Pick(_) | Action::Custom | Action::All) => {
            let card = match Box::pin(beside_answering(
                app,
                context,
                &target,
                action,
                page,
                submitted.map(|it| it.0),
            ))
            .await?
            {
                Reply::Private(card) if !matches!(context.origin.surface, Surface::Channel(_)) => {
                    card
                }
                reply => return Ok(reply),
            };
            return Ok(show(
                app,
                context,
                View::Decision { target, page },
                Some(card.clone()),
            )
            .await
            .unwrap_or(Reply::Replace(card)));
        }
        (Ok(ButtonId::Act { target, page, .. }), Some((values, _))) => (
            app.answer_in_chat(context, &target, move |request| {
                form::read_custom(request, &values)
            })
            .await?,
            page,
        ),
        (Ok(ButtonId::Act { target, page, .. }), None) => {
            return Ok(Reply::Form(form::custom(
                &app.inspect(context, &target).await?,
                Action::Custom,
                page,
            )));
        }
        (Ok(ButtonId::Batch { first, step }), submitted) => {
            let first = app.behind(context, &first).await?.decision;
            return Box::pin(batch::step(
                app,
                context,
                &first,
                step,
                submitted.map(|it| it.0),
            ))
            .await;
        }
        (Ok(ButtonId::Accept { tag, seen }), None) => {
            return Ok(in_place(
                context,
                app.accept_defaults(context, tag, seen).await?,
            ));
        }
        (Ok(ButtonId::Rule { target, scope }), None) => {
            return Ok(in_place(
                context,
                digest::make_rule(app, context, &target, scope).await?,
            ));
        }
        (Ok(ButtonId::Schedule { team }), None) => return Ok(Reply::Form(form::schedule(&team))),
        (Ok(ButtonId::Schedule { team }), Some((values, _))) => {
            return digest::schedule(app, context, &team, &values).await;
        }
        (Ok(ButtonId::Learn { team }), Some((values, _))) => {
            let added = app
                .add_learning(
                    Teacher::in_chat(context, Some(&team))?,
                    learnings::read(values),
                )
                .await?;
            return Ok(Reply::Private(learnings::saved(&added)));
        }
        (Ok(ButtonId::Judge { team, id, is_right }), None) => {
            let judged = app
                .judge_learning(Teacher::in_chat(context, Some(&team))?, id, is_right)
                .await?;
            return show(
                app,
                context,
                View::Learnings { page: 0 },
                Some(learnings::saved(&judged)),
            )
            .await;
        }
        (Ok(ButtonId::Plan { id, tag, step }), submitted) => {
            return Box::pin(super::plan::step(
                app,
                context,
                app.plan_behind(context, id, &tag).await?,
                step,
                submitted,
            ))
            .await;
        }
        (Ok(ButtonId::Go(view)), None) => return show(app, context, view, None).await,
        (Ok(ButtonId::Ask { team }), Some((values, submission))) => {
            let request = Request {
                request_id: Some(format!("form/{submission}")),
                ..form::read_ask(&values)?
            };
            return Ok(Reply::Private(notice::asked(
                &app.ask_in_chat(context, &team, request).await?,
            )));
        }
        _ => {
            app.metrics.unreadable_payloads.inc();
            tracing::warn!(by = %context.actor().id, "a button's id could not be read");
            return Ok(Reply::Private(notice::unknown_button()));
        }
    };
    let decision = &answered.record.decision;
    if page == ON_A_DIGEST {
        return Ok(Reply::Private(notice::recorded(decision)));
    }
    if let Surface::Channel(_) = context.origin.surface {
        return Ok(Reply::Stored {
            shown: answered.shown,
            receipt: notice::receipt(decision),
        });
    }
    // The answer is stored, so a failure to draw the list must not be reported as a failure to answer.
    let recorded = notice::recorded(decision);
    Ok(
        show(app, context, View::Pending { page }, Some(recorded.clone()))
            .await
            .unwrap_or(Reply::Replace(recorded)),
    )
}

/// The buttons and forms that are not answers.
async fn beside_answering(
    app: &App,
    context: &ChatContext,
    target: &Target,
    action: Action,
    page: u32,
    values: Option<Values>,
) -> Result<Reply> {
    let (person, round) = (Author::Person(context.actor().clone()), Some(target.round));
    let decision = match action {
        Action::Overrule | Action::Revoke => app.behind(context, target).await?.decision,
        _ => app.inspect(context, target).await?,
    };
    Ok(Reply::Private(match (action, values) {
        (Action::Discuss, None) => return Ok(Reply::Form(form::discuss(&decision, page))),
        (Action::Overrule, None) => return Ok(Reply::Form(form::custom(&decision, action, page))),
        (Action::Discuss, Some(mut values)) => {
            app.discuss(
                decision.team,
                decision.id,
                round,
                person,
                values.remove("text").unwrap_or_default(),
            )
            .await?;
            notice::sent_to_asker(&decision)
        }
        (Action::Overrule, Some(values)) => {
            let (record, runs) = app
                .overrule(decision.team, decision.id, round, person, move |request| {
                    form::read_custom(request, &values)
                })
                .await?;
            notice::overruled(&record.decision, &runs)
        }
        (Action::RequestChanges, None) => {
            return Ok(Reply::Form(form::request_changes(&decision, page)));
        }
        (Action::JustDecide, _) => {
            let run = decision.request.run.unwrap_or_default();
            notice::just_deciding(
                &run,
                true,
                &app.just_decide(context, decision.team, run.clone(), true)
                    .await?,
            )
        }
        (action, values) => {
            let vote = match action {
                Action::Approve => Vote::Approve,
                Action::RequestChanges => {
                    Vote::RequestChanges(form::read_changes(&values.unwrap_or_default())?)
                }
                Action::EditDirectly => Vote::EditDirectly,
                Action::Done => Vote::Done,
                Action::Revoke => Vote::Revoke,
                Action::Reject => Vote::Reject(None),
                _ => return Ok(Reply::Private(notice::unknown_button())),
            };
            notice::voted(
                &app.vote(decision.team, decision.id, round, person, vote)
                    .await?
                    .decision,
            )
        }
    }))
}

/// Shows a view where the person is, and never in place of a message that others see.
async fn show(app: &App, context: &ChatContext, view: View, banner: Option<Card>) -> Result<Reply> {
    if context.origin.surface == Surface::Home {
        app.show_home(&context.origin, view, banner);
        return Ok(Reply::AtHome);
    }
    Ok(in_place(
        context,
        Box::pin(app.view(context, &view)).await?.under(banner),
    ))
}

/// Replaces the private message that was acted on, or else comes as a new one.
pub(super) fn in_place(context: &ChatContext, card: Card) -> Reply {
    if context.origin.surface == Surface::Private {
        Reply::Replace(card)
    } else {
        Reply::Private(card)
    }
}
