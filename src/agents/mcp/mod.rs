//! The MCP server. Its tools ask and read; none can answer.

mod results;
mod tools;

use std::time::Duration;

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use tokio::time::{Instant, sleep};
use tools::Tools;

use super::Agent;

const FIRST_PROGRESS: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_secs(10);
const INSTRUCTIONS: &str = "Ask the team instead of assuming. Call `recall` first, \
    `ask` only where the choice matters and intent is unclear, \
    and `wait` until there is an answer. An open decision is never consent.";

/// Serves one client on standard input and output, until it leaves.
pub async fn serve(agent: Agent, default_wait: Duration) -> anyhow::Result<()> {
    let tools = Tools::new(agent, default_wait);
    let service = tools.serve(rmcp::transport::stdio()).await?;
    service.waiting().await?;
    Ok(())
}

fn listed() -> Vec<rmcp::model::Tool> {
    serde_json::from_str(include_str!("tools.json")).expect("the file is constant")
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("yourcall", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(listed()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if listed().iter().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`", request.name),
                None,
            ));
        }
        let arguments = request.arguments.unwrap_or_default();
        let called = tokio::select! {
            called = self.call(&request.name, arguments, &context.ct) => called,
            never = report_progress(&context) => never,
        };
        Ok(called.unwrap_or_else(results::failure).into())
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
