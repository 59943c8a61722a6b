//! Hands each button and form to the function for its subject.

use super::{batch, decision::DecisionButton, digest, help, plan, settings, views};
use crate::{
    app::{App, ChatContext, Result},
    card::{self, ButtonId, Location, Spot, Target, View, agents, forms, learnings, notice},
    chat::{
        incoming::{Reply, Submission},
        outbound::Chat,
    },
    domain::{Author, LearningId, Request},
    wire::PairingQuery,
};

pub async fn press(app: &App, context: &ChatContext, button: &ButtonId) -> Result<Reply> {
    match button {
        ButtonId::Act {
            target,
            action,
            location,
        } => {
            DecisionButton::new(app, context, target, *location)
                .press(*action)
                .await
        }
        ButtonId::Go(view) => views::show(app, context, view.clone(), None).await,
        ButtonId::Batch { first, step } => {
            let first = app.decision_of_button(context, first).await?.decision;
            Box::pin(batch::press(app, context, &first, step.clone())).await
        }
        ButtonId::Help => Ok(Reply::in_place(context, help::help(""))),
        ButtonId::Ask { team } => Ok(Reply::Form(forms::ask(team, "", ""))),
        ButtonId::AcceptStars(ticks) => {
            let card = Box::pin(app.accept_stars(context, ticks)).await?;
            Ok(views::in_place(app, context, card))
        }
        ButtonId::JustDecide { target, seen } => {
            let card = app.just_decide(context, target, seen.clone()).await?;
            Ok(views::in_place(app, context, card))
        }
        ButtonId::Undo { target, mark } => Box::pin(undo(app, context, target, mark)).await,
        ButtonId::Written {
            target,
            tag,
            is_answer,
        } => {
            let button = DecisionButton::new(app, context, target, Location::Elsewhere);
            Box::pin(button.use_words(tag, *is_answer)).await
        }
        ButtonId::Settings { team, part } => settings::open_form(app, context, team, *part).await,
        ButtonId::Rule { target, scope } => {
            let card = digest::make_rule(app, context, target, *scope).await?;
            Ok(Reply::in_place(context, card))
        }
        ButtonId::Schedule { team } => Ok(Reply::Form(card::settings::forms::schedule(team))),
        ButtonId::Plan { id, tag, step } => {
            let plan = app.plan_of_button(context, *id, tag).await?;
            Box::pin(plan::step(app, context, plan, step.clone(), None)).await
        }
        ButtonId::Judge { team, id, is_right } => {
            judge_learning(app, context, team, *id, *is_right).await
        }
        ButtonId::Message { team, agent } => {
            // Someone who may not send a message is told so before they write it.
            let team = context.team(Some(team))?;
            Author::Person(context.person().clone()).may_instruct_agents(&team.settings)?;
            let agent = app.find_agent(team.id, agent).await?;
            Ok(Reply::Form(agents::message_form(&team.name, &agent)))
        }
        ButtonId::ConfirmTicks(ticks) => {
            let result = Box::pin(app.confirm_look_alikes(context, ticks)).await?;
            Ok(Reply::in_place(context, result))
        }
        ButtonId::Unpair { team, pair } => {
            let author = Author::Person(context.person().clone());
            let which = PairingQuery {
                decision: pair[0],
                other: Some(pair[1]),
            };
            app.forget_pairings(context.team(Some(team))?.id, author, which)
                .await?;
            let done = notice::say("✅ Forgotten.");
            Ok(views::show_after(app, context, View::Pairings { page: 0 }, done).await)
        }
        ButtonId::Fold { tag, action } => {
            let card = Box::pin(app.act_on_fold(context, tag, *action)).await?;
            Ok(Reply::in_place(context, card))
        }
        // Only a form has this id.
        ButtonId::Learn { .. } => Ok(unknown(app, context)),
    }
}

pub async fn submit(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    form: &ButtonId,
    submission: &Submission,
) -> Result<Reply> {
    match form {
        ButtonId::Act {
            target,
            action,
            location,
        } => {
            DecisionButton::new(app, context, target, *location)
                .submit(chat, *action, submission)
                .await
        }
        ButtonId::Batch { first, step } => {
            let first = app.decision_of_button(context, first).await?.decision;
            batch::submit(app, context, &first, step, submission).await
        }
        ButtonId::Settings { team, part } => {
            settings::submit(app, chat, context, team, *part, submission).await
        }
        ButtonId::Plan { id, tag, step } => {
            let plan = app.plan_of_button(context, *id, tag).await?;
            plan::step(app, context, plan, step.clone(), Some(submission)).await
        }
        ButtonId::Schedule { team } => digest::schedule(app, context, team, submission).await,
        ButtonId::Learn { team } => add_learning(app, context, team, submission).await,
        ButtonId::Ask { team } => ask(app, context, team, submission).await,
        ButtonId::Message { team, agent } => {
            let team = context.team(Some(team))?.id;
            let author = Author::Person(context.person().clone());
            let agent = app
                .send_message(team, agent, author, submission.text("text"))
                .await?;
            Ok(Reply::Private(agents::message_sent(&agent)))
        }
        // Only buttons have these ids.
        ButtonId::Go(_)
        | ButtonId::Help
        | ButtonId::AcceptStars(_)
        | ButtonId::JustDecide { .. }
        | ButtonId::Undo { .. }
        | ButtonId::Written { .. }
        | ButtonId::Rule { .. }
        | ButtonId::ConfirmTicks(_)
        | ButtonId::Unpair { .. }
        | ButtonId::Fold { .. }
        | ButtonId::Judge { .. } => Ok(unknown(app, context)),
    }
}

/// The reply to a button or form that we did not make.
pub fn unknown(app: &App, context: &ChatContext) -> Reply {
    app.metrics.unreadable_payloads.inc();
    tracing::warn!(by = %context.person().id, "a button's id could not be read");
    Reply::Private(notice::unknown_button())
}

/// In private, what was taken back is offered again.
async fn undo(app: &App, context: &ChatContext, target: &Target, mark: &str) -> Result<Reply> {
    let undone = app.undo(context, target, mark).await?;
    if undone.is_empty() {
        let decision = app.decision_of_button(context, target).await?.decision;
        return Ok(views::in_place(
            app,
            context,
            notice::too_late_to_undo(&decision),
        ));
    }
    let result = notice::undone(&undone);
    if context.is_in_public() {
        return Ok(Reply::Private(result));
    }
    let view = match undone.as_slice() {
        [only] => View::Decision {
            target: Target::of(only),
            spot: Spot::START,
        },
        _ => View::QUEUE,
    };
    Ok(views::show_after(app, context, view, result).await)
}

async fn ask(
    app: &App,
    context: &ChatContext,
    team: &str,
    submission: &Submission,
) -> Result<Reply> {
    let request = Request {
        request_id: Some(format!("form/{}", submission.id)),
        ..forms::read_ask(&submission.values)?
    };
    let asked = app.ask_in_chat(context, team, request).await?;
    Ok(Reply::Private(notice::asked(&asked)))
}

async fn add_learning(
    app: &App,
    context: &ChatContext,
    team: &str,
    submission: &Submission,
) -> Result<Reply> {
    let team = context.team(Some(team))?.id;
    let author = Author::Person(context.person().clone());
    let added = app
        .add_learning(team, author, learnings::read(&submission.values))
        .await?;
    Ok(Reply::Private(learnings::saved(&added)))
}

async fn judge_learning(
    app: &App,
    context: &ChatContext,
    team: &str,
    id: LearningId,
    is_right: bool,
) -> Result<Reply> {
    let team = context.team(Some(team))?.id;
    let author = Author::Person(context.person().clone());
    let judged = app.judge_learning(team, author, id, is_right).await?;
    let banner = learnings::saved(&judged);
    views::show(app, context, View::Learnings { page: 0 }, Some(banner)).await
}
