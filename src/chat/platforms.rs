//! The platforms that are configured, and their health.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    fault::{Cause, Fault},
    outbound::Chat,
};
use crate::{
    domain::{Platform, Team},
    wire::Check,
};

#[derive(Clone, Default)]
pub struct Chats(BTreeMap<Platform, Arc<dyn Chat>>);

impl Chats {
    pub fn add(&mut self, platform: Platform, chat: Arc<dyn Chat>) {
        self.0.insert(platform, chat);
    }

    pub fn platforms(&self) -> impl Iterator<Item = Platform> {
        self.0.keys().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, platform: Platform) -> Result<&dyn Chat, Fault> {
        if let Some(chat) = self.0.get(&platform) {
            return Ok(chat.as_ref());
        }
        let problem = match platform {
            Platform::Slack => {
                "the server is not connected to Slack; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and restart it"
            }
            Platform::Discord => {
                "the server is not connected to Discord; set DISCORD_TOKEN, and restart it"
            }
        };
        Err(Fault::refused(Cause::Setup, problem))
    }

    pub fn connected(&self) -> Vec<(Platform, bool)> {
        self.0
            .iter()
            .map(|(platform, chat)| (*platform, chat.outage().is_none()))
            .collect()
    }

    pub fn outages(&self) -> Vec<String> {
        self.0.values().filter_map(|chat| chat.outage()).collect()
    }

    pub async fn diagnose(&self, teams: &[Team]) -> Vec<Check> {
        let mut checks = Vec::new();
        for chat in self.0.values() {
            checks.extend(chat.diagnose(teams).await);
        }
        if self.is_empty() {
            checks.push(Check::note(
                "chat",
                "none is set up, so decisions are answered with `yourcall inbox`",
            ));
        }
        for team in teams {
            checks.extend(self.diagnose_team(team));
        }
        checks
    }

    /// What is wrong with a team's settings, whatever the platforms say.
    fn diagnose_team(&self, team: &Team) -> Vec<Check> {
        let name = &team.name;
        let subject = format!("team {name}");
        let mut checks = Vec::new();
        for channel_ref in team.settings.channel_refs() {
            let channel = &channel_ref.channel;
            if let Err(fault) = self.get(channel.platform) {
                checks.push(Fault::check(format!("{subject}, {channel}"), Err(fault)));
            }
        }
        if self.is_empty() {
            return checks;
        }
        if team.settings.channels.is_empty() {
            let remedy = format!(
                "it has no channel; run `yourcall team code {name}`, and type the result in one"
            );
            checks.push(Check::note(subject, remedy));
        } else if team.settings.owners.is_empty() {
            let remedy =
                format!("nobody may answer in chat; run `yourcall team set {name} --owner ID`");
            checks.push(Check::new(subject, Err(remedy)));
        }
        checks
    }
}
