//! Taking many ★s at once, in chat: those that a person ticks, or all of a run's. Each way first
//! names what it would settle, and then settles exactly that.

use super::runs::load_run;
use crate::app::reports::queue::MOST_READ;
use crate::{
    app::{App, ChatContext, Error, Result, random},
    card::{Card, Listed, Stars, Target, notice, stars},
    domain::{Answer, Author, Command, Decision, Intent, Refusal, TeamId},
    store::{Filter, Tx},
};

/// One page of the choices whose ★ can be accepted.
struct StarsPage {
    listed: Vec<Listed>,
    /// How many follow it.
    more: usize,
    /// How many others wait, which cannot be listed.
    others: usize,
}

impl StarsPage {
    fn stamp(&self) -> String {
        stars::stamp(self.listed.iter().map(|listed| &listed.decision))
    }

    /// No tick outlives a change of the page.
    fn card(&self, ticks: &Stars) -> Card {
        let mut ticks = ticks.clone();
        if ticks.stamp != self.stamp() {
            ticks = Stars::page(ticks.filter, ticks.after);
            ticks.stamp = self.stamp();
        }
        stars::ticking(&self.listed, &ticks, self.more, self.others)
    }
}

/// Has the run of the decision take each ★ from now on.
pub(super) async fn start_just_deciding(
    tx: &mut Tx,
    decision: &Decision,
    author: &Author,
) -> Result<()> {
    let team = tx.team(decision.team()).await?;
    if let Some(mut run) = tx.run(team.id, decision.request().run.as_deref()).await?
        && run.switch_just_decide(true, author, &team.settings).is_ok()
    {
        tx.save_run(team.id, &run).await?;
    }
    Ok(())
}

impl App {
    async fn stars_page(&self, context: &ChatContext, wanted: &Stars) -> Result<StarsPage> {
        let mut listed = self.queue(context, wanted.filter).await?;
        let waiting = listed.len();
        listed.retain(|listed| stars::can_be_listed(&listed.decision));
        let others = waiting - listed.len();
        listed.retain(|listed| Some(listed.decision.id()) > wanted.after);
        listed.sort_by_key(|listed| listed.decision.id());
        let more = listed.split_off(stars::PAGE.min(listed.len())).len();
        Ok(StarsPage {
            listed,
            more,
            others,
        })
    }

    pub(in crate::app) async fn stars_view(
        &self,
        context: &ChatContext,
        ticks: &Stars,
    ) -> Result<Card> {
        Ok(self.stars_page(context, ticks).await?.card(ticks))
    }

    /// Takes the ★ of each choice that is ticked, and shows the next page.
    pub async fn accept_stars(&self, context: &ChatContext, ticks: &Stars) -> Result<Card> {
        let page = self.stars_page(context, ticks).await?;
        if page.stamp() != ticks.stamp {
            return Ok(page.card(ticks).under(Some(notice::list_changed())));
        }
        let mark = random::tag();
        let mut taken = Vec::new();
        let mut refusals = Vec::new();
        for (index, listed) in page.listed.iter().enumerate() {
            if ticks.is_ticked(index) {
                match self.accept_star(context, &listed.decision, &mark).await {
                    Ok(decision) => taken.push(decision),
                    Err(Error::Refused(refusal)) => refusals.push(notice::refusal(&refusal)),
                    Err(error) => return Err(error),
                }
            }
        }
        let mut card = if page.more > 0 {
            let last = page.listed.last().map(|listed| listed.decision.id());
            self.stars_view(context, &Stars::page(ticks.filter, last))
                .await?
        } else {
            stars::whats_left(ticks.filter)
        };
        for refusal in refusals {
            card = card.under(Some(refusal));
        }
        if taken.is_empty() {
            return Ok(card);
        }
        Ok(card.under(Some(stars::accepted(&taken))))
    }

    /// Those on its card that have the same ★ take it too.
    async fn accept_star(
        &self,
        context: &ChatContext,
        shown: &Decision,
        mark: &str,
    ) -> Result<Decision> {
        let take = async |decision: &Decision| {
            let intent = |_: &_| Ok(Intent::Answer(Answer::Defaults));
            self.tap(context, &Target::of(decision), mark.to_owned(), intent)
                .await
        };
        let taken = take(shown).await?.record.decision.clone();
        if shown.may_share_card() {
            for sharer in self.store.sharers(shown).await? {
                if sharer.decision.needs_an_answer()
                    && sharer.decision.has_default_of(shown)
                    && let Err(error @ Error::Store(_)) = take(&sharer.decision).await
                {
                    return Err(error);
                }
            }
        }
        Ok(taken)
    }

    /// Asks whether a run is to just decide or, if that would settle nothing now, has it do so.
    pub async fn offer_just_decide(
        &self,
        context: &ChatContext,
        team: TeamId,
        run: String,
    ) -> Result<Card> {
        let author = Author::Person(context.person().clone());
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                let (settled, more) = would_settle(tx, team, &run, &author).await?;
                if let Some(first) = settled.first() {
                    return Ok(stars::just_decide(first, &settled, more));
                }
                let mut stored = load_run(tx, team, &run).await?;
                stored.switch_just_decide(true, &author, &tx.team(team).await?.settings)?;
                tx.save_run(team, &stored).await?;
                Ok(stars::just_deciding(&run, &[]))
            })
        })
        .await
    }

    /// Settles what was named, if `seen` still stands for that. The run takes each ★ once those taps count.
    pub async fn just_decide(
        &self,
        context: &ChatContext,
        target: &Target,
        seen: String,
    ) -> Result<Card> {
        let from = self.decision_of_button(context, target).await?.decision;
        let team = from.team();
        let run = from.request().run.clone().unwrap_or_default();
        let author = Author::Person(context.person().clone());
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let (named, more) = would_settle(tx, team, &run, &author).await?;
                if named.is_empty() {
                    let why = "Those questions are settled already, so nothing was changed.";
                    return Err(Refusal::Conflict(why.to_owned()).into());
                }
                if stars::stamp(&named) != seen {
                    return Ok(
                        stars::just_decide(&from, &named, more).under(Some(notice::list_changed()))
                    );
                }
                let mark = random::tag();
                let mut settled = Vec::new();
                for decision in named {
                    let record = super::read::load(tx, team, decision.id()).await?;
                    let tap = Command::Tap {
                        round: decision.round(),
                        intent: Intent::JustDecide,
                        mark: mark.clone(),
                    };
                    settled.push(
                        app.carry_out(tx, record, tap, &author, now)
                            .await?
                            .decision
                            .clone(),
                    );
                }
                // In a team with no wait for Undo, they have counted already.
                if settled.iter().any(|decision| !decision.is_open()) {
                    start_just_deciding(tx, &from, &author).await?;
                }
                Ok(stars::just_deciding(&run, &settled))
            })
        })
        .await
    }

    pub async fn ask_again(&self, context: &ChatContext, team: TeamId, name: String) -> Result<()> {
        let author = Author::Person(context.person().clone());
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                let mut run = load_run(tx, team, &name).await?;
                run.switch_just_decide(false, &author, &tx.team(team).await?.settings)?;
                Ok(tx.save_run(team, &run).await?)
            })
        })
        .await
    }
}

/// The run's choices whose ★ the author would take, as many as a message can name, and how many more
/// there are. Refuses someone who may not have the run just decide.
async fn would_settle(
    tx: &mut Tx,
    team: TeamId,
    run: &str,
    author: &Author,
) -> Result<(Vec<Decision>, usize)> {
    let settings = &tx.team(team).await?.settings;
    load_run(tx, team, run)
        .await?
        .switch_just_decide(true, author, settings)?;
    let filter = Filter {
        run: Some(run.to_owned()),
        limit: MOST_READ,
        ..Filter::open()
    };
    let records = tx.records(team, &filter).await?;
    let mut decisions: Vec<Decision> = records.into_iter().map(|record| record.decision).collect();
    decisions.retain(|decision| {
        decision.needs_an_answer()
            && decision.default_option().is_some()
            && author.may_answer(settings, decision).is_ok()
    });
    let more = decisions.split_off(stars::how_many_fit(&decisions)).len();
    Ok((decisions, more))
}
