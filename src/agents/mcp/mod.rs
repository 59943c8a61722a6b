//! The MCP server. Its tools ask and read; none can answer.

mod arguments;
mod attachments;
mod caller;
mod catalog;
mod finding;
mod lenient;
mod permission;
mod results;
mod stdio;
mod tasks;
mod tools;

use std::{sync::Mutex, time::Duration};

use caller::{Caller, Envelope, program_of};
use catalog::Tool;
use results::Found;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CancelTaskParams, CreateTaskResult, GetTaskParams,
        GetTaskResult, Implementation, ListToolsResult, PaginatedRequestParams,
        ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use serde_json::Value;
pub use stdio::serve;
use tokio::time::{Instant, sleep};

use super::{Agent, Identity, Program, Surroundings, precedents::Briefing};
use crate::{
    client::Client,
    domain::{AgentState, Notice, NoticeId},
};

/// Most clients give up on a call after a minute.
pub const USUAL_WAIT: Duration = Duration::from_secs(45);
const FIRST_PROGRESS: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_secs(10);
/// One process can serve many sessions in turn. It speaks for the latest so many.
const MOST_CALLERS: usize = 50;
const INSTRUCTIONS: &str = "Ask the team instead of assuming. Call `recall` first, \
    `ask` only where the choice matters and intent is unclear, \
    and `wait` until there is an answer. An open decision is never consent.";

pub struct Tools {
    client: Client,
    surroundings: Surroundings,
    default_wait: Duration,
    offers_precedents: bool,
    /// Part of the instructions with which a client is greeted.
    briefing: Briefing,
    /// The agents that have called, the latest last.
    callers: Mutex<Vec<Agent>>,
    asking: tokio::sync::Mutex<()>,
}

impl Tools {
    pub fn new(client: Client, surroundings: Surroundings, default_wait: Duration) -> Self {
        Self {
            client: client.in_run(surroundings.stated.run.clone()),
            surroundings,
            default_wait,
            offers_precedents: false,
            briefing: Briefing::default(),
            callers: Mutex::default(),
            asking: tokio::sync::Mutex::default(),
        }
    }

    pub fn offering_precedents(self) -> Self {
        Self {
            offers_precedents: true,
            ..self
        }
    }

    /// Adds the project's standing decisions to the instructions. Claude Code has them from its hook.
    pub async fn briefed(mut self) -> Self {
        let surroundings = &self.surroundings;
        if surroundings.claude.session.is_none() {
            let identity =
                Identity::new(Program::Other, None, surroundings).located(surroundings, None, None);
            self.briefing = Agent::new(self.client.clone(), identity).briefing().await;
        }
        self
    }

    async fn call(
        &self,
        tool: Tool,
        mut arguments: Value,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResponse {
        let session = arguments
            .as_object_mut()
            .and_then(|fields| fields.shift_remove("session"));
        let session = session
            .as_ref()
            .and_then(Value::as_str)
            .filter(|session| !session.trim().is_empty());
        let envelope = Envelope::of(context, session.map(str::to_owned), &self.surroundings);
        if tool == Tool::PermissionPrompt {
            return results::permission(self.permit(arguments, envelope, &context.ct).await).into();
        }

        let caller = self.caller(&envelope).await;
        caller.agent.report(AgentState::Working).await;
        caller.agent.note_read(self.briefing.ids.clone()).await;
        let mut arguments = lenient::mend(arguments, &tool.input_schema());
        let asked_wait = match tools::take_wait(&mut arguments) {
            Ok(wait) => wait,
            Err(error) => return results::failure(tool, &error, &[]).into(),
        };
        let is_task = tool.waits() && asked_wait.is_none() && takes_tasks(context);
        let wait = if is_task {
            Duration::ZERO
        } else {
            asked_wait.unwrap_or(self.default_wait)
        };
        let call = tools::Call {
            caller: &caller,
            surroundings: &self.surroundings,
            until: Instant::now() + wait,
            cancelled: &context.ct,
            asking: &self.asking,
            offers_precedents: self.offers_precedents,
        };
        let found = call.run(tool, arguments).await;
        if is_task
            && let Ok(found) = &found
            && let Some(task) = tasks::begin(found.decisions())
        {
            return CallToolResponse::Task(CreateTaskResult::new(task));
        }

        // Nobody reads the result of a cancelled call, and notices are not for subagents.
        let mut notices = Vec::new();
        if !context.ct.is_cancelled() && !caller.is_subagent {
            notices = hand_over_notices(&caller.agent, found.as_ref().ok()).await;
        }
        match found {
            Ok(found) => results::success(&found, &notices, envelope.program).into(),
            Err(error) => results::failure(tool, &error, &notices).into(),
        }
    }

    async fn caller(&self, envelope: &Envelope) -> Caller {
        let caller = envelope.caller(&self.client, &self.surroundings).await;
        let mut callers = self.callers.lock().expect("not poisoned");
        callers.retain(|known| known.identity.session != caller.agent.identity.session);
        if callers.len() == MOST_CALLERS {
            callers.remove(0);
        }
        callers.push(caller.agent.clone());
        caller
    }
}

fn takes_tasks(context: &RequestContext<RoleServer>) -> bool {
    context
        .client_capabilities()
        .is_some_and(|declared| declared.supports_tasks())
}

/// What the agent has yet to hear, besides what the result itself says.
async fn hand_over_notices(agent: &Agent, found: Option<&Found>) -> Vec<Notice> {
    let mut notices = agent.report(AgentState::Working).await;
    agent
        .confirm(notices.iter().map(|notice| notice.id).collect())
        .await;
    for decision in found.map(Found::decisions).unwrap_or_default() {
        let id = decision.id;
        let remarks = decision.history.discussion.len();
        let round = decision.round;
        let in_result = [
            NoticeId::Question { id, remarks },
            NoticeId::Overrule { id, round },
            NoticeId::Answer { id, round },
        ];
        notices.retain(|notice| !in_result.contains(&notice.id));
    }
    notices
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_tasks()
                .build(),
        )
        .with_server_info(Implementation::new("yourcall", env!("CARGO_PKG_VERSION")))
        .with_instructions(format!("{INSTRUCTIONS}\n\n{}", self.briefing.words).trim_end())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            Tool::ALL.map(Tool::listing).to_vec(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = Tool::named(&request.name) else {
            let problem = format!("there is no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(problem, None));
        };
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        tokio::select! {
            response = self.call(tool, arguments, &context) => Ok(response),
            never = report_progress(&context) => never,
        }
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        let program = program_of(&context, &self.surroundings);
        Ok(GetTaskResult::new(
            tasks::get(&self.client, &request.task_id, program).await?,
        ))
    }

    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        tasks::cancel(&self.client, &request.task_id).await
    }
}

/// Tells a client that asked for progress that the call is alive, so that it does not give up.
async fn report_progress(context: &RequestContext<RoleServer>) -> ! {
    let began = Instant::now();
    sleep(FIRST_PROGRESS).await;
    loop {
        if let Some(token) = context.meta.get_progress_token() {
            let seconds = began.elapsed().as_secs() as f64;
            let progress =
                ProgressNotificationParam::new(token, seconds).with_message("Waiting for a person");
            context.peer.notify_progress(progress).await.ok();
        }
        sleep(PROGRESS_EVERY).await;
    }
}
