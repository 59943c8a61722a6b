//! Who makes a call, from what its program sends with it and keeps in its transcript.

use rmcp::{RoleServer, service::RequestContext};
use serde_json::Value;

use crate::{
    agents::{
        Agent, Identity, Program, Surroundings,
        asking::fit,
        transcript::{Tail, Transcript},
    },
    client::Client,
    domain::Request,
};

/// Where Claude Code and Codex put their id for a use of a tool.
const USE_ID_KEYS: [&str; 2] = ["claudecode/toolUseId", "callId"];

/// What came with a call, besides its arguments.
pub struct Envelope {
    pub program: Program,
    pub session: Option<String>,
    pub use_id: Option<String>,
}

pub struct Caller {
    pub agent: Agent,
    /// What the agent said just before the call.
    pub lead_in: Option<String>,
    /// A subagent shares its session with the agent that holds the conversation.
    pub is_subagent: bool,
    pub transcript: Option<Transcript>,
}

impl Envelope {
    /// `session` is the argument of that name, which the hook adds.
    pub fn of(
        context: &RequestContext<RoleServer>,
        session: Option<String>,
        surroundings: &Surroundings,
    ) -> Self {
        let program = program_of(context, surroundings);
        let meta = |key: &str| {
            context
                .meta
                .get(key)
                .and_then(Value::as_str)
                .map(str::to_owned)
        };
        // Other programs that run under Claude Code inherit its variable.
        let own_session = match program {
            Program::ClaudeCode => surroundings.claude.session.clone(),
            Program::Codex => meta("threadId"),
            _ => None,
        };
        Self {
            program,
            session: session.or(own_session),
            use_id: USE_ID_KEYS.into_iter().find_map(meta),
        }
    }

    pub async fn caller(&self, client: &Client, surroundings: &Surroundings) -> Caller {
        let session = self.session.as_deref();
        let transcript =
            session.and_then(|session| Transcript::find(self.program, session, surroundings));
        let mut tail = Tail::default();
        let mut lead_in = None;
        let mut is_subagent = false;
        if let (Some(transcript), Some(id)) = (&transcript, &self.use_id) {
            tail = transcript.tail_with(|tail| tail.has_use(id)).await;
            lead_in = tail.lead_in(id);
            is_subagent = self.program == Program::ClaudeCode
                && !tail.has_use(id)
                && transcript
                    .subagents()
                    .iter()
                    .any(|own| own.tail().has_use(id));
        }
        let identity = Identity::new(self.program, self.session.clone(), surroundings);
        let identity = identity.located(surroundings, tail.folder(), transcript.as_ref());
        Caller {
            agent: Agent::new(client.clone(), identity),
            lead_in,
            is_subagent,
            transcript,
        }
    }
}

/// Over HTTP, older clients name themselves only when they connect. Their connection's id keeps the name.
pub fn program_of(context: &RequestContext<RoleServer>, surroundings: &Surroundings) -> Program {
    let client = context
        .client_info()
        .map(|client| Program::named(&client.name));
    match client {
        None | Some(Program::Other) => Program::named(&surroundings.connection),
        Some(program) => program,
    }
}

impl Caller {
    /// The request with all that is known of its asker, and with an id.
    pub fn complete(&self, request: Request) -> Request {
        let made_up = || format!("mcp-{:032x}", rand::random::<u128>());
        fit(self.agent.identity.sign(Request {
            lead_in: request.lead_in.or(self.lead_in.clone()),
            request_id: request.request_id.or_else(|| Some(made_up())),
            ..request
        }))
    }
}
