//! Relays Claude Code's questions and permission requests, for the hook and the permission tool.
//! Whatever goes wrong, Claude Code gets a denial with its reason.

mod approval;
mod call;
pub mod discussion;
pub mod keyboard;
mod permission;
mod precedents;
mod questions;
mod requests;

use std::time::Duration;

pub use call::Call;
use futures_util::future::try_join_all;
pub use permission::Permission;
pub use questions::unmarked;
pub use requests::for_a_person;
use tokio::time::Instant;

use super::{
    Agent,
    asking::{Reading, is_repeat, resumes_discussion},
};
use crate::{
    client::{self, RetryPolicy},
    domain::{AgentState, Request, State, ToolUse},
    wire::Decision,
};

pub const QUESTION_TOOL: &str = "AskUserQuestion";
pub const PLAN_TOOL: &str = ToolUse::PLAN;
/// How Claude Code's names for yourcall's own tools begin.
pub const OWN_TOOLS: &str = "mcp__yourcall__";
/// How long a server that is restarting is given to take a request.
pub const ASK_TIMEOUT: Duration = Duration::from_secs(20);
/// How long the withdrawal of unanswered cards may take.
const WITHDRAW_TIMEOUT: Duration = Duration::from_secs(3);

/// Why a wait was ended from outside.
pub enum Interruption {
    /// The program has given up on the call.
    Cancelled,
    /// The program has died. Its questions stay open, since it may be resumed.
    Died,
}

/// One call, on its way to chat and back.
struct Relay<'a> {
    call: &'a Call,
    agent: Agent,
    until: Instant,
    /// The call's decisions, in the order of its questions.
    asked: Vec<Decision>,
}

impl Call {
    /// Waits for the answers until `until` or `interrupted`. Cards that are left open are
    /// withdrawn, as nothing waits for them. None means that the call no longer needs an answer.
    pub async fn relay(
        &self,
        agent: &Agent,
        until: Instant,
        interrupted: impl Future<Output = Interruption>,
    ) -> anyhow::Result<Option<Permission>> {
        let agent = agent.in_own_run();
        let mut relay = Relay {
            call: self,
            agent: agent.clone(),
            until,
            asked: Vec::new(),
        };
        agent.report(AgentState::Working).await;
        let relayed = tokio::select! {
            relayed = relay.run() => relayed,
            interruption = interrupted => match interruption {
                Interruption::Cancelled => Err(Cancelled.into()),
                Interruption::Died => {
                    agent.leave().await;
                    return Ok(None);
                }
            },
            never = agent.keep_pulsing() => never,
        };
        if let Err(error) = &relayed {
            let cleaning = relay.clean_up(error.is::<Cancelled>());
            tokio::time::timeout(WITHDRAW_TIMEOUT, cleaning).await.ok();
        }
        agent.end_pulses().await;
        relayed
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the wait was interrupted")]
struct Cancelled;

impl Agent {
    /// What is relayed goes in its run's thread. With no run given, the session is the run.
    pub(super) fn in_own_run(&self) -> Self {
        let identity = &self.identity;
        let own = format!("{}-{}", identity.program.word(), identity.session);
        self.in_run(identity.run.clone().or(Some(own)))
    }
}

impl Relay<'_> {
    async fn run(&mut self) -> anyhow::Result<Option<Permission>> {
        let mut attempt = 0;
        loop {
            if let Some(offer) = self.ask(attempt).await? {
                return Ok(Some(Permission::Deny(offer)));
            }
            let keyboard = tokio::select! {
                waited = wait_for_all(&self.agent, &self.asked, self.until) => {
                    waited?;
                    keyboard::look(self.call)
                }
                answer = keyboard::watch(self.call) => Some(answer),
            };
            self.refresh(Reading::Peek).await?;
            if let Some(answer) = keyboard {
                keyboard::report(&self.agent, self.call, &self.asked, &answer).await?;
                return Ok(None);
            }
            // After its machine has slept, the agent was taken for gone, and must ask afresh.
            let was_orphaned = |decision: &Decision| {
                decision.state == State::Cancelled && decision.history.agent_gone
            };
            if !self.asked.iter().any(was_orphaned) || Instant::now() >= self.until {
                return Ok(Some(self.conclude().await?));
            }
            self.agent.report(AgentState::Working).await;
            attempt += 1;
        }
    }

    /// Finds or makes a decision for each request, unless the agent has precedents to judge first.
    /// Then it returns those, in words for the model.
    async fn ask(&mut self, attempt: u32) -> anyhow::Result<Option<String>> {
        let (mut requests, file) = requests::of(self.call, &self.agent, attempt)?;
        let timeout = ASK_TIMEOUT.min(self.until - Instant::now());
        if let Some(file) = file {
            let retries = RetryPolicy::new(Some(timeout));
            requests[0].attachments = self.agent.client.upload_all(&[file], retries).await?;
        }
        let key = self.agent.client.seal_key();
        let as_stored: Vec<Request> = requests
            .iter()
            .map(|request| request.clone().sealed_with(&key))
            .collect();
        // Subagents work side by side in one session, so none may take another's decision for its own.
        let mut earlier = Vec::new();
        if self.call.subagent.is_none() {
            earlier = self.agent.awaited(timeout).await?;
            // What another relay of this very use has asked is not earlier, and its lead-in is no reply.
            let is_of_this_use = |decision: &Decision| {
                requests
                    .iter()
                    .any(|request| request.request_id == decision.request.request_id)
            };
            earlier.retain(|decision| requests::is_relayed(decision) && !is_of_this_use(decision));
        }
        discussion::reply(&self.agent, &mut earlier, self.call.lead_in.as_deref()).await?;
        let is_discussed = |decision: &Decision| !decision.history.discussion.is_empty();
        let resumes_a_discussion = earlier.iter().any(|decision| {
            as_stored
                .iter()
                .any(|request| resumes_discussion(request, decision))
        });

        if self.call.offers_precedents && self.call.tool == QUESTION_TOOL && attempt == 0 {
            let is_new = |request: &&Request| {
                earlier
                    .iter()
                    .all(|decision| !request.repeats(&decision.request))
            };
            let new: Vec<&Request> = requests.iter().filter(is_new).collect();
            if let Some(offer) = precedents::offer(&self.agent, &new, timeout).await? {
                return Ok(Some(offer));
            }
        }

        self.asked.clear();
        for (request, stored) in requests.iter().zip(&as_stored) {
            let found = earlier.iter().position(|decision| {
                is_repeat(stored, decision)
                    || (resumes_a_discussion && stored.repeats(&decision.request))
            });
            let decision = match found {
                Some(position) => earlier.remove(position),
                None => self.ask_once(request, timeout).await?,
            };
            self.asked.push(decision);
        }
        // What it asked before a crash or a discussion, and has now put in other words, is out of date.
        for decision in earlier {
            let is_asked_anew = as_stored
                .iter()
                .any(|request| request.repeats(&decision.request));
            let is_ours = self.asked.iter().any(|asked| asked.id == decision.id);
            if decision.state == State::Open
                && !is_ours
                && (is_asked_anew || is_discussed(&decision))
            {
                self.agent.client.cancel(decision.id).await.ok();
            }
        }
        Ok(None)
    }

    /// The hook and the permission tool may both relay one use, and know different things about it.
    async fn ask_once(&self, request: &Request, timeout: Duration) -> client::Result<Decision> {
        let mut asked = self.agent.ask(request, timeout).await;
        // A precedent that will not do is no reason to leave the question unasked.
        if request.same_as.is_some() && asked.as_ref().is_err_and(client::Error::is_bad_input) {
            let plain = Request {
                same_as: None,
                ..request.clone()
            };
            asked = self.agent.ask(&plain, timeout).await;
        }
        if let Err(error) = &asked
            && error.is_refused_change()
            && let Some(id) = &request.request_id
            && let Some(first) = self.agent.client.by_request_id(id).await?
            && first.request.session == request.session
        {
            return Ok(first);
        }
        asked
    }

    async fn refresh(&mut self, reading: Reading) -> client::Result<()> {
        let client = &self.agent.client;
        let mut retries = RetryPolicy::new(Some(
            ASK_TIMEOUT.min(self.until - Instant::now() + WITHDRAW_TIMEOUT),
        ));
        for decision in &mut self.asked {
            let id = decision.id;
            *decision = match reading {
                Reading::Peek => retries.persist(|| client.peek(id)).await?,
                Reading::PickUp => retries.persist(|| client.pick_up(id)).await?,
            };
        }
        Ok(())
    }

    async fn conclude(&mut self) -> anyhow::Result<Permission> {
        // The cards stay, and their answers too, for when the agent asks again with its reply.
        if let Some(question) = discussion::hand_over(&self.agent, &self.asked).await {
            return Ok(Permission::Deny(format!(
                "Nothing was decided. {question}\n\
                 Write your reply, and then make the same call again. They will see what you wrote."
            )));
        }
        self.refresh(Reading::PickUp).await?;
        self.withdraw().await;
        Ok(Permission::of(self.call, &self.asked))
    }

    async fn clean_up(&mut self, was_cancelled: bool) -> client::Result<()> {
        // After No at the keyboard, Claude Code stops the hook before it writes that down.
        let mut keyboard = None;
        if was_cancelled {
            keyboard = keyboard::look_soon(self.call).await;
        }
        self.refresh(Reading::Peek).await?;
        if let Some(answer) = keyboard {
            return keyboard::report(&self.agent, self.call, &self.asked, &answer).await;
        }
        if was_cancelled {
            withdraw_unless_discussed(&self.agent, &self.asked).await;
        } else {
            self.withdraw().await;
        }
        Ok(())
    }

    async fn withdraw(&self) {
        withdraw(&self.agent, &self.asked).await;
    }
}

/// For a call that something else has ended. If that was another relay of the same use, handing over a
/// person's question, the agent may already be waiting on these cards again.
async fn withdraw_unless_discussed(agent: &Agent, asked: &[Decision]) {
    if asked
        .iter()
        .all(|decision| decision.history.discussion.is_empty())
    {
        withdraw(agent, asked).await;
    }
}

/// Cancels those that are open, unless a person's question is on its way to the agent.
async fn withdraw(agent: &Agent, asked: &[Decision]) {
    if asked
        .iter()
        .any(|decision| decision.question_back().is_some())
    {
        return;
    }
    for decision in asked {
        if decision.state == State::Open {
            agent.client.cancel(decision.id).await.ok();
        }
    }
}

/// Returns once all are answered, or as soon as one is left without an answer.
async fn wait_for_all(agent: &Agent, asked: &[Decision], until: Instant) -> client::Result<()> {
    // An error of None stops the other waits, and is no failure.
    let wait_for_answer = async |decision: &Decision| match agent
        .wait(decision.clone(), until, Reading::Peek)
        .await
    {
        Ok(decision) if decision.resolution.is_some() => Ok(()),
        Ok(_) => Err(None),
        Err(error) => Err(Some(error)),
    };
    match try_join_all(asked.iter().map(wait_for_answer)).await {
        Err(Some(error)) => Err(error),
        _ => Ok(()),
    }
}
