//! Keeping answers, and letting people see and forget them.

use crate::{
    app::{
        App, ChatContext, Result,
        decisions::{commit::Occasion, read::load},
    },
    domain::{
        Author, Caller, Decision, DecisionId, Memory, Refusal, Request, Role, Scope, Slot, TeamId,
        Timestamp, Transition, text,
    },
    store::{Change, Tx},
    wire::MemoryFilter,
};

const MOST_LISTED: u32 = 500;

/// What the request's slots hold, the narrowest first.
pub(in crate::app) async fn memories_for(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
) -> Result<Vec<Memory>> {
    let mut memories = tx.memories(team, &request.slots()).await?;
    for memory in &mut memories {
        if memory.seen.is_none()
            && let Some(source) = tx.record(team, memory.decision).await?
            && let Some(shown) = tx.record(team, source.decision.asked_as()).await?
        {
            memory.complete_from(&shown.decision);
        }
    }
    Ok(memories)
}

/// Keeps a decision's new answer where its request says.
pub(in crate::app) async fn update_memory(
    tx: &mut Tx,
    decision: &Decision,
    occasion: Occasion,
    author: &Author,
    now: Timestamp,
) -> Result<()> {
    let team = decision.team();
    // A plan's answers are drafts until its launch hands them to its run.
    if decision.plan().is_none()
        && let Some(mut memory) = Memory::of(decision, author)
    {
        let slots = std::slice::from_ref(&memory.slot);
        let held = tx.memories(team, slots).await?.pop();
        if held
            .as_ref()
            .is_none_or(|held| memory.may_replace(held, decision))
        {
            clear_narrower(tx, decision, &memory.slot).await?;
            // A follower's wording was seen only if it is that of the leader, whose answer is held.
            // An agent follows only once the card has shown it.
            let was_seen = !occasion.is_follower
                || decision.request().depends_on_lead_in()
                || held.as_ref().is_some_and(|held| held.seen == memory.seen);
            if was_seen {
                if let Some(held) = &held {
                    memory.add_lead_ins_of(held);
                }
                tx.remember(team, &memory, now).await?;
            }
        }
    }
    if occasion.transition == Transition::Overruled {
        amend_rules(tx, decision, author, now).await?;
    }
    Ok(())
}

/// Has any rule that was made of the decision's old answer give the new one.
async fn amend_rules(
    tx: &mut Tx,
    decision: &Decision,
    author: &Author,
    now: Timestamp,
) -> Result<()> {
    let team = tx.team(decision.team()).await?;
    for old in tx.memories(team.id, &decision.request().slots()).await? {
        if !old.is_rule_from(decision) {
            continue;
        }
        match Memory::rule(decision, None, old.slot.scope, author, &team.settings, now) {
            Ok(new) => tx.remember(team.id, &new, now).await?,
            // The team's rules no longer allow one, and the old answer must not live on.
            Err(_) => tx.clear_slot(team.id, &old.slot).await?,
        }
    }
    Ok(())
}

/// A narrower answer would hide the one that is about to be kept in the slot.
async fn clear_narrower(tx: &mut Tx, decision: &Decision, slot: &Slot) -> Result<()> {
    let slots = decision.request().slots();
    for narrower in slots.iter().take_while(|other| *other != slot) {
        tx.clear_slot(decision.team(), narrower).await?;
    }
    Ok(())
}

impl App {
    /// The widest first, and then the latest.
    pub async fn memories(&self, team: TeamId, filter: &MemoryFilter) -> Result<Vec<Memory>> {
        let key = filter.key.as_deref().map(text::slug);
        let selection = (key.as_deref(), filter.scope, filter.within.as_deref());
        Ok(self.store.memories(team, selection, MOST_LISTED).await?)
    }

    /// Remembers a decision's answer for its project or its team. `round` is the one that the author saw.
    pub async fn make_rule(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        author: Author,
        scope: Scope,
    ) -> Result<Memory> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let decision = load(tx, team, id).await?.decision;
                let rule = Memory::rule(&decision, round, scope, &author, settings, now)?;
                clear_narrower(tx, &decision, &rule.slot).await?;
                tx.remember(team, &rule, now).await?;
                if scope == Scope::Team {
                    tx.announce(Change::TeamRule(team));
                }
                Ok(rule)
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
        let author = Author::Person(context.person().clone());
        author.require_owner(
            &team.settings,
            "Only an owner may have an answer forgotten.",
        )?;
        // What was asked with no key is forgotten by its decision's id.
        if key.starts_with(['D', 'd'])
            && let Ok(id) = key.parse()
            && let Some(record) = self.store.record(team.id, id).await?
        {
            return self
                .forget_topic(
                    team.id,
                    record.decision.request().topic(),
                    MemoryFilter::default(),
                )
                .await;
        }
        let filter = MemoryFilter {
            key: Some(key.to_owned()),
            ..MemoryFilter::default()
        };
        self.forget_in(team.id, filter).await
    }

    async fn forget_in(&self, team: TeamId, filter: MemoryFilter) -> Result<Vec<Memory>> {
        let key = filter
            .key
            .as_ref()
            .ok_or_else(|| Refusal::invalid("key", "is required"))?;
        self.forget_topic(team, text::slug(key), filter).await
    }

    async fn forget_topic(
        &self,
        team: TeamId,
        key: String,
        filter: MemoryFilter,
    ) -> Result<Vec<Memory>> {
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                let selection = (Some(key.as_str()), filter.scope, filter.within.as_deref());
                Ok(tx.forget(team, selection).await?)
            })
        })
        .await
    }
}
