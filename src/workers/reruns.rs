//! Has GitHub run a workflow's failed jobs again, once the gate at which they ended is answered.

use std::time::Duration;

use reqwest::{Client, Method, Response, header};
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::{
    app::{self, App, RerunJob, RerunOutcome},
    chat::Network,
    config::{Config, GitHub, Repository},
    domain::{RerunResult, RerunStep, RunStatus, TeamId, limits, text},
    lanes::{Next, Worker},
};

const API_VERSION: &str = "2022-11-28";

pub struct Reruns {
    app: App,
    settings: GitHub,
    network: Network,
    /// Built at first use, since it loads the system's certificates.
    client: OnceCell<Client>,
}

/// A call that did not succeed.
struct Failure {
    problem: String,
    retry_after: Option<Duration>,
}

impl From<&str> for Failure {
    fn from(problem: &str) -> Self {
        Self {
            problem: problem.to_owned(),
            retry_after: None,
        }
    }
}

impl Worker for Reruns {
    type Key = TeamId;
    type State = ();

    fn name(team: &TeamId) -> String {
        format!("re-runs of team {}", team.0)
    }

    async fn busy(&self) -> app::Result<Vec<TeamId>> {
        self.app.teams_with_reruns_due().await
    }

    async fn tick(&self, team: &TeamId, (): &mut ()) -> app::Result<Next> {
        let Some(job) = self.app.rerun_job(*team).await? else {
            return Ok(Next::Idle);
        };
        if job.due_at > self.app.clock.now() {
            return Ok(Next::At(job.due_at));
        }
        let outcome = match self.attempt(&job).await {
            Ok(outcome) => outcome,
            Err(Failure {
                problem,
                retry_after,
            }) => {
                tracing::warn!(team_id = team.0, decision = %job.decision.id(), "cannot re-run a workflow: {problem}");
                RerunOutcome::Failed {
                    problem,
                    retry_after,
                }
            }
        };
        self.app.record_rerun(job, outcome).await?;
        Ok(Next::Again)
    }
}

impl Reruns {
    pub fn new(app: App, config: &Config, network: Network) -> Self {
        Self {
            app,
            settings: config.github.clone(),
            network,
            client: OnceCell::new(),
        }
    }

    /// The run is read first each time, so that one whose start got no reply is not started twice.
    async fn attempt(&self, job: &RerunJob) -> Result<RerunOutcome, Failure> {
        if !job.decision.is_worth_a_rerun() {
            return Ok(RerunOutcome::Needless);
        }
        let (Some(repository), Some(run)) =
            (&job.repository, job.decision.request().workflow_run())
        else {
            return Err("the server no longer lists the repository for this team".into());
        };
        let path = format!("actions/runs/{}", run.id);
        let reply = self.call(Method::GET, repository, &path).await?;
        let status: RunStatus = reply
            .json()
            .await
            .map_err(|_| "GitHub's reply was unreadable")?;
        Ok(
            match job
                .rerun
                .next_step(&status, job.decision.picked_up_at().is_some())
            {
                RerunStep::AwaitEnd => RerunOutcome::StillRunning,
                RerunStep::Conclude(result) => RerunOutcome::Concluded(result),
                RerunStep::Start => {
                    self.call(
                        Method::POST,
                        repository,
                        &format!("{path}/rerun-failed-jobs"),
                    )
                    .await?;
                    RerunOutcome::Concluded(RerunResult::Started)
                }
            },
        )
    }

    async fn call(
        &self,
        method: Method,
        repository: &Repository,
        path: &str,
    ) -> Result<Response, Failure> {
        let base_url = self.settings.api_url.as_str().trim_end_matches('/');
        let build = async || {
            let builder = self
                .network
                .client(base_url, self.settings.timeout.duration())?;
            builder
                .user_agent(concat!("yourcall/", env!("CARGO_PKG_VERSION")))
                .build()
        };
        let client = self.client.get_or_try_init(build).await;
        let client = client.map_err(|_| "HTTPS or the proxy cannot be set up for GitHub")?;
        let mut request = client
            .request(
                method.clone(),
                format!("{base_url}/repos/{}/{path}", repository.name),
            )
            .bearer_auth(repository.token.expose())
            .header(header::ACCEPT, "application/vnd.github+json")
            .header("X-GitHub-Api-Version", API_VERSION);
        if method == Method::POST {
            request = request.json(&serde_json::json!({}));
        }
        let reply = request.send().await;
        let reply =
            reply.map_err(|_| "GitHub did not answer; check the server's network and any proxy")?;
        if reply.status().is_success() {
            return Ok(reply);
        }
        Err(self.failure(reply).await)
    }

    async fn failure(&self, reply: Response) -> Failure {
        let number = |name: &str| {
            reply
                .headers()
                .get(name)?
                .to_str()
                .ok()?
                .parse::<u64>()
                .ok()
        };
        let mut seconds = number("retry-after");
        if seconds.is_none() && number("x-ratelimit-remaining") == Some(0) {
            let now = self.app.clock.now().timestamp().unsigned_abs();
            seconds = number("x-ratelimit-reset").map(|reset| reset.saturating_sub(now));
        }
        let status = reply.status().as_u16();
        let body: Value = reply.json().await.unwrap_or_default();
        let said = text::one_line(&text::safe(
            body["message"].as_str().unwrap_or("no reason given"),
        ));
        let remedy = match status {
            _ if seconds.is_some() => "",
            300..=399 => "; the repository may have a new name",
            401 => "; give the server a new token for the repository",
            403 => {
                "; the token needs “Actions: read and write”, and the run must be under 30 days old"
            }
            404 => "; check that the token can see the repository",
            _ => "",
        };
        Failure {
            problem: format!(
                "GitHub answered {status} ({}){remedy}",
                text::excerpt(&said, limits::LABEL)
            ),
            retry_after: seconds.map(Duration::from_secs),
        }
    }
}
