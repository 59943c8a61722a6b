//! Changing a settled choice.

use std::{collections::BTreeSet, sync::Arc};

use crate::app::{
    App, Author, Result,
    decisions::read::{load, view},
    decisions::settle::commit,
    memory::learnings::teach,
    memory::recall::{amend_rules, remember},
    outbox::feed,
    plans::check_still_planned,
};
use crate::{
    domain::{
        Answer, Caller, Decision, DecisionId, Memory, Person, Refusal, Request, Role, Settings,
        TeamId, Timestamp,
    },
    store::{Record, Tx},
    wire::{self, EventKind},
};

impl App {
    pub async fn overrule_by_token(
        &self,
        caller: &Caller,
        id: DecisionId,
        body: wire::AnswerBody,
    ) -> Result<wire::Decision> {
        caller.require(Role::Answer)?;
        let (round, person) = (body.round, Author::Token(caller.clone()));
        let answer = body.into_answer()?;
        Ok(view(
            &caller.team_name,
            &self
                .overrule(caller.team, id, round, person, move |_| Ok(answer))
                .await?
                .0,
        ))
    }

    /// Changes a settled choice, and with it memory and whatever shared or repeated the old answer. Returns
    /// the decision, and the runs that used the old answer.
    pub async fn overrule<F>(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        person: Author,
        read: F,
    ) -> Result<(Arc<Record>, Vec<String>)>
    where
        F: FnOnce(&Request) -> std::result::Result<Answer, Refusal> + Send + 'static,
    {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let (settings, mut record) =
                    (&tx.team(team).await?.settings, load(tx, team, id).await?);
                let decision = &mut record.decision;
                // A rule may have been made since it was settled.
                let mut as_ruled = decision.clone();
                settings.raise(&mut as_ruled.request);
                person.may_answer(settings, &as_ruled)?;
                check_still_planned(tx, decision).await?;
                let (old, answer) = (decision.resolution.clone(), read(&decision.request)?);
                if answer == Answer::Defaults {
                    return Err(Refusal::invalid("defaults", "an overrule names its answer").into());
                }
                decision.reopen_to_overrule(round, now)?;
                let actor = person.actor();
                person.answer(decision, &answer, now)?;
                settings.note_audience(decision);

                let mut dependents = tx.fellow_sharers(decision).await?;
                dependents.retain(|fellow| {
                    fellow
                        .decision
                        .resolution
                        .as_ref()
                        .zip(old.as_ref())
                        .is_some_and(|(theirs, old)| theirs.answers().eq(old.answers()))
                });
                for source in [decision.clone()].into_iter().chain(
                    dependents
                        .iter()
                        .map(|it| it.decision.clone())
                        .collect::<Vec<_>>(),
                ) {
                    dependents.extend(tx.recalled_from(&source).await?);
                }
                let requests = dependents
                    .iter()
                    .map(|it| &it.decision.request)
                    .chain([&decision.request]);
                let used: BTreeSet<(String, String)> = requests
                    .filter_map(|it| Some((it.run.clone()?, it.topic())))
                    .collect();
                for (name, topic) in &used {
                    if let Some(mut run) = tx.run(team, Some(name)).await? {
                        run.overruled.insert(topic.clone());
                        tx.save_run(team, &run).await?;
                    }
                }
                remember(tx, decision, actor, now).await?;
                amend_rules(tx, decision, &person, now).await?;
                let (record, runs) = (
                    Arc::new(record),
                    used.into_iter().map(|(name, _)| name).collect::<Vec<_>>(),
                );
                tx.save_decision(&record, false).await?;
                feed::emit_naming(tx, EventKind::Overruled, &record, Some(runs.clone()), now)
                    .await?;
                tx.redraw(&record, now).await?;
                teach(tx, &record.decision, now).await?;
                app.tell_plan(tx, &record.decision, now).await?;
                for dependent in dependents {
                    follow(tx, dependent, &record.decision, actor, settings, now).await?;
                }
                Ok((record, runs))
            })
        })
        .await
    }
}

/// Gives the new answer to a decision that shared or repeated the old one, if it could have been given it.
async fn follow(
    tx: &mut Tx,
    mut record: Record,
    overruled: &Decision,
    actor: Option<&Person>,
    settings: &Settings,
    now: Timestamp,
) -> Result<()> {
    let decision = &mut record.decision;
    let run = tx
        .run(decision.team, decision.request.run.as_deref())
        .await?;
    let resolution = match decision.resolution.as_ref().and_then(|it| it.recalled_from) {
        None => overruled.resolution.clone(),
        Some(_) => Memory::of(overruled, actor).and_then(|memory| {
            memory
                .recall(&decision.request, run.as_ref(), settings)
                .ok()
        }),
    };
    if let Some(resolution) = resolution
        && decision
            .reopen_to_overrule(Some(decision.round), now)
            .is_ok()
    {
        decision.resolve(resolution, now);
        remember(tx, decision, actor, now).await?;
        commit(tx, record, false, EventKind::Overruled, now).await?;
    }
    Ok(())
}
