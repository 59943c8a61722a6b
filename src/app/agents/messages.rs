//! An owner sends an agent a message.

use crate::{
    app::{App, Result},
    domain::{AgentId, AgentState, Author, Refusal, TeamId, text},
    wire,
};

fn no_agent(name: &str) -> Refusal {
    Refusal::NotFound(format!("This team has no agent `{name}`."))
}

impl App {
    /// The agent with this id or name. The name's last words will do, such as `calm-otter`.
    pub async fn find_agent(&self, team: TeamId, name: &str) -> Result<wire::Agent> {
        let ending = format!("-{}", name.to_lowercase());
        let mut found = self.agents(team).await?;
        found.retain(|agent| {
            agent.id == name || text::same(&agent.name, name) || agent.name.ends_with(&ending)
        });
        let is_active =
            |agent: &wire::Agent| matches!(agent.state, AgentState::Waiting | AgentState::Working);
        if found.iter().any(is_active) {
            found.retain(is_active);
        }
        if found.len() > 1 {
            let ids: Vec<String> = found
                .iter()
                .map(|agent| format!("`{}` for {}", agent.id, agent.name))
                .collect();
            let why = format!(
                "Several agents have that name. Write {}.",
                ids.join(", or ")
            );
            return Err(Refusal::Conflict(why).into());
        }
        Ok(found.pop().ok_or_else(|| no_agent(name))?)
    }

    /// The agent hears the message at its next tool call.
    pub async fn send_message(
        &self,
        team: TeamId,
        name: &str,
        author: Author,
        text: String,
    ) -> Result<wire::Agent> {
        let id = AgentId(self.find_agent(team, name).await?.id);
        let agent = self
            .write(team, move |_, tx, _| {
                Box::pin(async move {
                    let mut agent = tx.agent(team, &id).await?.ok_or_else(|| no_agent(&id.0))?;
                    agent.add_message(&text, &author, &tx.team(team).await?.settings)?;
                    tx.save_agent(team, &agent).await?;
                    Ok(agent)
                })
            })
            .await?;
        Ok(wire::Agent::new(
            &agent,
            &self.awaited_by(team, &agent.id).await?,
        ))
    }
}
