//! Keeping answers, and letting people see and forget them.

use crate::app::{App, Author, ChatContext, Result, decisions::read::load};
use crate::{
    domain::{
        Caller, Decision, DecisionId, Memory, Person, Refusal, Role, Scope, Source, TeamId,
        Timestamp, text,
    },
    store::Tx,
    wire::MemoryFilter,
};

const MOST_LISTED: u32 = 500;

/// Keeps the decision's answer where its request says, and drops any narrower one that would hide it.
pub(in crate::app) async fn remember(
    tx: &mut Tx,
    decision: &Decision,
    actor: Option<&Person>,
    now: Timestamp,
) -> Result<()> {
    // A plan's answers are drafts until its launch hands them to its run.
    if decision.trail.plan.is_some() {
        return Ok(());
    }
    let Some(memory) = Memory::of(decision, actor) else {
        return Ok(());
    };
    // Nothing automatic takes the place of a person's answer, unless that failed.
    if memory.resolution.source != Source::Person && decision.last_failure().is_none() {
        let held = tx
            .memories(decision.team, std::slice::from_ref(&memory.slot))
            .await?;
        if held.iter().any(|it| it.resolution.source == Source::Person) {
            return Ok(());
        }
    }
    keep(tx, decision, &memory, now).await
}

/// Has any rule that was made of the decision's old answer give the new one.
pub(in crate::app) async fn amend_rules(
    tx: &mut Tx,
    decision: &Decision,
    person: &Author,
    now: Timestamp,
) -> Result<()> {
    let held = tx
        .memories(decision.team, &decision.request.slots())
        .await?;
    let own = decision.request.slot_for(Source::Person);
    for old in held.iter().filter(|it| {
        it.decision == decision.id && it.slot.scope != Scope::Run && Some(&it.slot) != own.as_ref()
    }) {
        tx.remember(
            decision.team,
            &Memory::rule(
                decision,
                old.slot.scope,
                person.author(),
                person.actor(),
                now,
            )?,
            now,
        )
        .await?;
    }
    Ok(())
}

async fn keep(tx: &mut Tx, decision: &Decision, memory: &Memory, now: Timestamp) -> Result<()> {
    for narrower in decision
        .request
        .slots()
        .iter()
        .take_while(|slot| **slot != memory.slot)
    {
        tx.clear_slot(decision.team, narrower).await?;
    }
    Ok(tx.remember(decision.team, memory, now).await?)
}

impl App {
    /// The widest first, and then the latest.
    pub async fn memories(&self, team: TeamId, filter: &MemoryFilter) -> Result<Vec<Memory>> {
        let key = filter.key.as_deref().map(text::slug);
        Ok(self
            .store
            .memories(
                team,
                (key.as_deref(), filter.scope, filter.within.as_deref()),
                MOST_LISTED,
            )
            .await?)
    }

    /// Remembers a decision's answer for its project or its team. `round` is the one that the person saw.
    pub async fn make_rule(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        person: Author,
        scope: Scope,
    ) -> Result<Memory> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let (settings, mut decision) = (
                    &tx.team(team).await?.settings,
                    load(tx, team, id).await?.decision,
                );
                settings.raise(&mut decision.request);
                person.may_answer(settings, &decision)?;
                if round.is_some_and(|seen| seen != decision.round) {
                    return Err(Refusal::StaleRound {
                        id,
                        current: decision.round,
                    }
                    .into());
                }
                let memory = Memory::rule(&decision, scope, person.author(), person.actor(), now)?;
                keep(tx, &decision, &memory, now).await.map(|()| memory)
            })
        })
        .await
    }

    pub async fn forget(&self, caller: &Caller, filter: MemoryFilter) -> Result<Vec<Memory>> {
        caller.require(Role::Answer)?;
        self.forget_in(caller.team, filter).await
    }

    pub async fn forget_in_chat(&self, context: &ChatContext, key: &str) -> Result<Vec<Memory>> {
        let team = context.team(None)?;
        if !team.settings.is_owner(context.person()) {
            return Err(Refusal::Forbidden(
                "Only an owner may have an answer forgotten.".to_owned(),
            )
            .into());
        }
        self.forget_in(
            team.id,
            MemoryFilter {
                key: Some(key.to_owned()),
                ..MemoryFilter::default()
            },
        )
        .await
    }

    async fn forget_in(&self, team: TeamId, filter: MemoryFilter) -> Result<Vec<Memory>> {
        let key = text::slug(
            &filter
                .key
                .ok_or_else(|| Refusal::invalid("key", "is required"))?,
        );
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                Ok(tx
                    .forget(team, (Some(&key), filter.scope, filter.within.as_deref()))
                    .await?)
            })
        })
        .await
    }
}
