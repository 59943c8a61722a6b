//! API tokens, kept as hashes.

use crate::{
    domain::{Role, TeamId, Timestamp, Token, TokenId},
    store::{
        Change, Result, Store, Tx,
        engine::{
            row::{self, Columns},
            sql,
        },
    },
};

/// Reads `id, team_id, role, name, created_at, revoked_at`.
fn read_token(row: &mut Columns) -> Result<Token> {
    Ok(Token {
        id: TokenId(row.get()?),
        team: row.get::<Option<i64>>()?.map(TeamId),
        role: row.word()?,
        name: row.get()?,
        created_at: row.time()?,
        revoked_at: row.maybe_time()?,
    })
}

impl Store {
    pub async fn live_token(&self, hash: &str) -> Result<Option<Token>> {
        let text = "
            SELECT id, team_id, role, name, created_at, revoked_at FROM tokens
            WHERE hash = $1 AND revoked_at IS NULL";
        let rows = sql(text).bind(hash).fetch_few(&self.reads).await?;
        row::first(&rows, read_token)
    }

    /// The team's tokens, and the operator's.
    pub async fn tokens(&self, team: TeamId) -> Result<Vec<Token>> {
        let text = "
            SELECT id, team_id, role, name, created_at, revoked_at FROM tokens
            WHERE team_id = $1 OR team_id IS NULL ORDER BY id";
        let rows = sql(text).bind(team.0).fetch_all(&self.reads).await?;
        row::each(&rows, read_token)
    }
}

impl Tx {
    /// The operator's token has no team.
    pub async fn insert_token(
        &mut self,
        hash: &str,
        team: Option<TeamId>,
        role: Role,
        name: &str,
        now: Timestamp,
    ) -> Result<Token> {
        let text = "
            INSERT INTO tokens (hash, team_id, role, name, created_at) VALUES ($1, $2, $3, $4, $5)
            RETURNING id, team_id, role, name, created_at, revoked_at";
        let insert = sql(text)
            .bind(hash)
            .bind(team.map(|team| team.0))
            .bind(role.as_str())
            .bind(name)
            .bind(now);
        row::only(&self.returning(insert).await?, read_token)
    }

    pub async fn revoke_token(&mut self, token: &Token, now: Timestamp) -> Result<Token> {
        let text = "
            UPDATE tokens SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1
            RETURNING id, team_id, role, name, created_at, revoked_at";
        let rows = self.returning(sql(text).bind(token.id.0).bind(now)).await?;
        self.announce(Change::Directory);
        row::only(&rows, read_token)
    }
}
