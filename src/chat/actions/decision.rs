//! The buttons and forms that act on one decision.

use futures_util::FutureExt;

use super::{arguments, look_alikes, typed, views};
use crate::{
    app::{Answered, App, ChatContext, Error, Result},
    card::{
        Action, ButtonId, Card, Form, Location, Target, Values, View, forms, joiners, notice,
        standing,
    },
    chat::{
        incoming::{Reply, Submission},
        outbound::Chat,
    },
    domain::{
        Answer, Author, Decision, Delay, Intent, Refusal, Request, Vote, read_form, read_typed,
    },
};

/// A button or form of a decision, as a person uses it.
pub struct DecisionButton<'a> {
    app: &'a App,
    context: &'a ChatContext,
    target: &'a Target,
    location: Location,
}

impl<'a> DecisionButton<'a> {
    pub fn new(
        app: &'a App,
        context: &'a ChatContext,
        target: &'a Target,
        location: Location,
    ) -> Self {
        Self {
            app,
            context,
            target,
            location,
        }
    }

    pub async fn press(&self, action: Action) -> Result<Reply> {
        match action {
            Action::Pick(number) => {
                self.answer(move |request| read_form(request, Some(number), None))
                    .await
            }
            Action::All => {
                let all = Values::from([("option".to_owned(), "all".to_owned())]);
                self.answer(move |request| forms::read_answer(request, &all))
                    .await
            }
            Action::Custom => self.open_form(forms::custom).await,
            Action::Discuss => self.open_form(forms::discuss).await,
            Action::RequestChanges => self.open_form(forms::request_changes).await,
            Action::AskColleague => self.open_form(forms::colleague).await,
            Action::Later(delay) => self.put_off(delay).await,
            Action::Reopen => {
                let decision = self.app.reopen(self.context, self.target).await?;
                Ok(self.report(notice::reopened(&decision)).await)
            }
            Action::Overrule => Ok(Reply::Form(forms::overrule(
                &self.find().await?,
                self.location,
            ))),
            Action::JustDecide => self.just_decide().await,
            Action::Approve => self.vote(Vote::Approve).await,
            Action::Amend => self.open_form(forms::amend).await,
            Action::EditDirectly => self.edit_directly().await,
            Action::EditAnyway => self.vote(Vote::EditDirectly).await,
            Action::Done => self.vote(Vote::Done).await,
            Action::Reject => self.vote(Vote::Reject(None)).await,
            Action::Revoke => {
                let decision = self.app.revoke(self.context, self.target).await?;
                Ok(self.report(notice::revoked(&decision)).await)
            }
            Action::AllowForRun => self.allow_for_run().await,
            Action::AllowForProject { hours } => self.allow_for_project(hours).await,
            Action::RevokeStanding => self.revoke_standing().await,
            Action::SplitOff => self.split_off().await,
        }
    }

    pub async fn submit(
        &self,
        chat: &dyn Chat,
        action: Action,
        submission: &Submission,
    ) -> Result<Reply> {
        let values = submission.values.clone();
        match action {
            Action::Custom => {
                let decision = self.find().await?;
                let diverted = if decision.plan().is_some() && decision.needs_an_answer() {
                    self.tell_planner(&decision, submission).await?
                } else if matches!(submission.text("option").as_str(), "" | "0") {
                    self.instead_of_an_answer(&submission.text("answer"))
                        .await?
                } else {
                    None
                };
                if let Some(reply) = diverted {
                    return Ok(reply);
                }
                self.answer(move |request| forms::read_answer(request, &values))
                    .await
            }
            Action::Discuss => self.discuss(submission.text("text")).await,
            Action::Overrule => self.overrule(submission).await,
            Action::RequestChanges => {
                self.vote(Vote::RequestChanges(forms::read_changes(&values)?))
                    .await
            }
            Action::Amend => self.vote(Vote::Amend(submission.text("amended"))).await,
            Action::AskColleague => self.ask_colleague(chat, submission).await,
            // The other actions have no form.
            _ => Ok(Reply::Private(notice::unknown_button())),
        }
    }

    /// Uses what the person wrote in the thread as their answer, or else as a question to the asker.
    pub async fn use_words(&self, tag: &str, is_answer: bool) -> Result<Reply> {
        let words = self
            .app
            .written_words(self.context, self.target, tag)
            .await?;
        if is_answer {
            if let Some(reply) = self.instead_of_an_answer(&words).await? {
                return Ok(reply);
            }
            self.answer(move |request| read_typed(request, &words))
                .await
        } else {
            self.discuss(words).await
        }
    }

    async fn instead_of_an_answer(&self, words: &str) -> Result<Option<Reply>> {
        let decision = self.find().await?;
        let card = Box::pin(typed::instead_of_an_answer(
            self.app,
            self.context,
            &decision,
            words,
        ))
        .await?;
        Ok(card.map(|card| views::in_place(self.app, self.context, card)))
    }

    async fn tell_planner(&self, decision: &Decision, form: &Submission) -> Result<Option<Reply>> {
        let (picked, words) = (form.text("option").parse().ok(), form.text("answer"));
        let card = Box::pin(typed::tell_planner(
            self.app,
            self.context,
            decision,
            picked,
            &words,
        ))
        .await?;
        Ok(card.map(|card| views::in_place(self.app, self.context, card)))
    }

    /// The decision, whether or not it is open.
    async fn find(&self) -> Result<Decision> {
        Ok(self
            .app
            .decision_of_button(self.context, self.target)
            .await?
            .decision)
    }

    /// The decision, if it is open and the person may answer it.
    async fn find_answerable(&self) -> Result<Decision> {
        self.app.inspect(self.context, self.target).await
    }

    fn author(&self) -> Author {
        Author::Person(self.context.person().clone())
    }

    async fn open_form(&self, form: fn(&Decision, Location) -> Form) -> Result<Reply> {
        let decision = self.find_answerable().await?;
        let mut form = form(&decision, self.location);
        // An agent that joins while the form is open is not among those that it answers.
        if let ButtonId::Act { target, .. } = &mut form.id {
            target.last_listed = self.target.last_listed;
        }
        Ok(Reply::Form(form))
    }

    async fn answer<F>(&self, read: F) -> Result<Reply>
    where
        F: FnOnce(&Request) -> std::result::Result<Answer, Refusal> + Send + 'static,
    {
        let answered = self
            .app
            .answer_in_chat(self.context, self.target, read)
            .await?;
        let decision = &answered.record.decision;
        if self.location != Location::Elsewhere && self.context.is_in_public() {
            let receipt = notice::receipt(decision);
            let follow_up = follow_up(self.app.clone(), self.context.clone(), answered);
            return Ok(Reply::Stored {
                receipt,
                follow_up: follow_up.boxed(),
            });
        }
        let recorded = notice::recorded(decision);
        if self.location == Location::Elsewhere {
            let card = look_alikes::under(self.app, self.context, decision, recorded).await;
            return Ok(Reply::in_place(self.context, card));
        }
        match look_alikes::view(self.app, self.context, decision).await {
            Some(offer) => Ok(views::show_after(self.app, self.context, offer, recorded).await),
            None => Ok(self.go_on(recorded).await),
        }
    }

    async fn put_off(&self, delay: Delay) -> Result<Reply> {
        let decision = self.app.snooze(self.context, self.target, delay).await?;
        Ok(self
            .go_on(notice::snoozed(&decision, &self.context.person().id))
            .await)
    }

    async fn ask_colleague(&self, chat: &dyn Chat, submission: &Submission) -> Result<Reply> {
        let decision = self.find_answerable().await?;
        let picked = submission.text("person");
        let colleague =
            arguments::person(chat, self.context, &picked, &submission.mentioned).await?;
        let done = notice::assigned(&decision.id().to_string(), &colleague.id);
        self.app.assign(self.context, &decision, colleague).await?;
        Ok(self.go_on(done).await)
    }

    async fn discuss(&self, text: String) -> Result<Reply> {
        let decision = self.find_answerable().await?;
        let round = Some(self.target.round);
        self.app
            .discuss(decision.team(), decision.id(), round, self.author(), text)
            .await?;
        Ok(self.go_on(notice::sent_to_asker(&decision)).await)
    }

    async fn overrule(&self, submission: &Submission) -> Result<Reply> {
        let decision = self.find().await?;
        if let Some(reply) = self.tell_planner(&decision, submission).await? {
            return Ok(reply);
        }
        let values = submission.values.clone();
        let round = Some(self.target.round);
        let read = move |request: &Request| forms::read_answer(request, &values);
        let (record, runs) = self
            .app
            .overrule(decision.team(), decision.id(), round, self.author(), read)
            .await?;
        Ok(self
            .report(notice::overruled(&record.decision, &runs))
            .await)
    }

    async fn just_decide(&self) -> Result<Reply> {
        let decision = self.find_answerable().await?;
        let run = decision.request().run.clone().unwrap_or_default();
        let offer = self
            .app
            .offer_just_decide(self.context, decision.team(), run)
            .await?;
        Ok(views::in_place(self.app, self.context, offer))
    }

    async fn vote(&self, vote: Vote) -> Result<Reply> {
        let decision = self
            .app
            .act_in_chat(self.context, self.target, Intent::Vote(vote))
            .await?;
        let voted = notice::voted(&decision);
        if decision.editor().is_some() {
            return Ok(self.report(voted).await);
        }
        Ok(self.go_on(voted).await)
    }

    async fn edit_directly(&self) -> Result<Reply> {
        // Someone who may not edit is told that first.
        self.find_answerable().await?;
        match self.app.edit_if_unapproved(self.context, self.target).await {
            Ok(decision) => Ok(self.report(notice::voted(&decision)).await),
            Err(Error::Refused(Refusal::ClearsApprovals(decision))) => {
                Ok(Reply::Private(notice::edit_clears_approvals(&decision)))
            }
            Err(error) => Err(error),
        }
    }

    async fn allow_for_run(&self) -> Result<Reply> {
        let decision = self
            .app
            .act_in_chat(self.context, self.target, Intent::AllowForRun)
            .await?;
        Ok(views::in_place(
            self.app,
            self.context,
            standing::receipt(&decision),
        ))
    }

    async fn allow_for_project(&self, hours: u32) -> Result<Reply> {
        let decision = self.find().await?;
        let record = self
            .app
            .allow_for_project(&decision, hours, self.author())
            .await?;
        Ok(views::in_place(
            self.app,
            self.context,
            standing::receipt(&record.decision),
        ))
    }

    async fn revoke_standing(&self) -> Result<Reply> {
        let decision = self.find().await?;
        self.app
            .revoke_standing(decision.team(), decision.id(), self.author())
            .await?;
        let revoked = standing::revoked(&decision);
        Ok(views::show_after(self.app, self.context, View::Allowed { page: 0 }, revoked).await)
    }

    async fn split_off(&self) -> Result<Reply> {
        let joiner = self.find().await?;
        self.app
            .split_off(joiner.team(), joiner.id(), self.author())
            .await?;
        Ok(Reply::in_place(self.context, joiners::split(&joiner)))
    }

    /// Tells the person what was done. In private, the decision is drawn afresh below that.
    async fn report(&self, result: Card) -> Reply {
        let target = self.target.clone();
        self.tell(
            result,
            View::Decision {
                target,
                spot: self.location.spot(),
            },
        )
        .await
    }

    /// Tells the person what was done. In private, their queue goes on below that.
    async fn go_on(&self, result: Card) -> Reply {
        let next = match self.location {
            Location::Opened(spot) => View::Next(spot.filter),
            other => View::Pending(other.spot()),
        };
        self.tell(result, next).await
    }

    async fn tell(&self, result: Card, view: View) -> Reply {
        if self.context.is_in_public() || self.location == Location::Elsewhere {
            return views::in_place(self.app, self.context, result);
        }
        views::show_after(self.app, self.context, view, result).await
    }
}

/// After an answer on a card: its look-alikes, or else a receipt if the card is slow to show it.
async fn follow_up(app: App, context: ChatContext, answered: Answered) -> Option<Card> {
    let decision = &answered.record.decision;
    if let Some(offer) = look_alikes::offer(&app, &context, decision).await {
        return Some(offer);
    }
    if answered.shown.await {
        return None;
    }
    Some(notice::receipt(decision))
}
