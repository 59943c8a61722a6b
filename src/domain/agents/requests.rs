//! What is particular to a request that an agent makes. Such a request names its `session`.

use crate::domain::{Authority, Kind, Request, Scope, ToolUse, fingerprint, nickname};

impl Request {
    /// The `agent` field, unless that is only the session's nickname.
    pub fn role(&self) -> Option<&str> {
        let agent = self.agent.as_deref()?;
        match &self.session {
            Some(session) if agent.ends_with(&nickname(session)) => None,
            _ => Some(agent),
        }
    }

    pub fn is_run_its_session(&self) -> bool {
        match (&self.run, &self.session) {
            (Some(run), Some(session)) => run.ends_with(session.as_str()),
            _ => false,
        }
    }

    /// Whether its words may mean something else after another lead-in, as "Proceed?" does.
    /// A choice's key says what it means.
    pub fn depends_on_lead_in(&self) -> bool {
        self.session.is_some() && (self.key.is_none() || self.kind == Kind::Approval)
    }

    /// Whether nothing but its lead-in says what it is about, as with "Proceed?".
    pub fn is_bare(&self) -> bool {
        let says_more = match self.kind {
            Kind::Approval => self.key.is_some() || self.subject.is_some(),
            Kind::Choice => self.key.is_some() || self.has_a_subject(),
        };
        self.session.is_some()
            && self.context.is_none()
            && self.attachments.is_empty()
            && !says_more
    }

    /// Whether all agents of its project who ask the same may share a card.
    pub(in crate::domain) fn is_for_a_projects_agents(&self) -> bool {
        let has_reach = match self.kind {
            Kind::Choice => self.scope == Some(Scope::Project),
            Kind::Approval => self.project.is_some(),
        };
        self.session.is_some() && has_reach
    }

    /// By which memory knows the lead-in. None for a bare question, which is never remembered.
    pub(in crate::domain) fn lead_in_fingerprint(&self) -> Option<String> {
        if self.lead_in.is_none() && self.context.is_none() {
            return None;
        }
        Some(fingerprint(&self.lead_in))
    }

    /// The request without what may differ each time that one agent's question is relayed.
    pub fn without_circumstances(&self) -> Self {
        Self {
            request_id: None,
            lead_in: None,
            same_as: None,
            task: None,
            tool: self.tool.clone().map(|tool| ToolUse { rule: None, ..tool }),
            ..self.clone()
        }
    }

    /// Whether it asks what the agent's `earlier` request did, which a rule may have raised since.
    pub fn repeats(&self, earlier: &Request) -> bool {
        self.without_circumstances().raised_like(earlier) == earlier.without_circumstances()
    }

    /// Whether any one owner may approve it. Only such approvals are shared or given in advance.
    pub(in crate::domain) fn needs_one_approval(&self) -> bool {
        self.quorum == Some(1)
            && self.authority != Authority::Policy
            && self.exclude_requester.is_none()
    }

    /// Equal for the approvals in which a project's agents ask for the same thing.
    pub(in crate::domain) fn approval_share_key(&self) -> Option<String> {
        if !self.is_for_a_projects_agents() {
            return None;
        }
        let of_any_agent = Self {
            run: None,
            thread: false,
            agent: None,
            branch: None,
            session: None,
            authority: Authority::Owner,
            quorum: None,
            ..self.without_circumstances()
        };
        Some(fingerprint(&of_any_agent))
    }
}
