//! Who is calling, and the tokens that say so.

use crate::app::{App, DEFAULT_TEAM, Result, random};
use crate::{
    domain::{Caller, Refusal, Role, TeamId, Token, TokenId, limits, text},
    wire,
};

const SECRET_LENGTH: usize = 40;

impl App {
    /// Finds the token and its team, and counts the request against the team's rate.
    pub async fn authenticate(&self, secret: &str, team_name: Option<&str>) -> Result<Caller> {
        let token = self
            .live_token(&random::hash(secret))
            .await?
            .ok_or(Refusal::Unauthorized)?;
        let team = match token.team {
            Some(id) => self.team_by_id(id).await?,
            None => self.team_by_name(team_name.unwrap_or(DEFAULT_TEAM)).await?,
        };
        if team_name.is_some_and(|name| name != team.name) {
            let reason = format!("this token belongs to the team `{}`", team.name);
            return Err(Refusal::Forbidden(reason).into());
        }
        let caller = Caller {
            token: Token::clone(&token),
            team: team.id,
            team_name: team.name.clone(),
        };
        if let Err(refusal) = self.limiter.admit(&caller, self.clock.steady()) {
            self.metrics.limited_requests.inc();
            return Err(refusal.into());
        }
        Ok(caller)
    }

    /// A new token for one of the data folder's files, or None if the one that it holds works.
    pub async fn renew_local_token(&self, role: Role, held: &str) -> Result<Option<String>> {
        if self.live_token(&random::hash(held.trim())).await?.is_some() {
            return Ok(None);
        }
        // The local admin is the operator, who belongs to no one team.
        let team = if role == Role::Admin {
            None
        } else {
            Some(self.team_by_name(DEFAULT_TEAM).await?.id)
        };
        Ok(self.issue(team, role, role.to_string()).await?.token)
    }

    pub async fn create_token(&self, caller: &Caller, new: wire::NewToken) -> Result<wire::Token> {
        caller.require(Role::Admin)?;
        let name = new.name.as_deref().unwrap_or(new.role.as_str());
        let name = text::exact("name", &text::one_line(name), limits::NAME)?;
        self.issue(Some(caller.team), new.role, name).await
    }

    async fn issue(&self, team: Option<TeamId>, role: Role, name: String) -> Result<wire::Token> {
        let secret = format!("yc_{role}_{}", random::text(SECRET_LENGTH));
        let hash = random::hash(&secret);
        let write = self.write(team, move |_, tx, now| {
            Box::pin(async move { Ok(tx.insert_token(&hash, team, role, &name, now).await?) })
        });
        let stored = write.await?;
        Ok(wire::Token {
            token: Some(secret),
            ..stored.into()
        })
    }

    pub async fn list_tokens(&self, caller: &Caller) -> Result<Vec<Token>> {
        caller.require(Role::Admin)?;
        let mut tokens = self.store.tokens(caller.team).await?;
        if !caller.is_operator() {
            tokens.retain(|token| token.team.is_some());
        }
        Ok(tokens)
    }

    pub async fn revoke_token(&self, caller: &Caller, id: TokenId) -> Result<Token> {
        let tokens = self.list_tokens(caller).await?;
        let Some(token) = tokens.into_iter().find(|token| token.id == id) else {
            return Err(Refusal::NotFound(format!("this team has no token {}", id.0)).into());
        };
        self.write(token.team, move |_, tx, now| {
            Box::pin(async move { Ok(tx.revoke_token(&token, now).await?) })
        })
        .await
    }
}
