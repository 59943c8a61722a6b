//! API tokens, kept as hashes.

use crate::domain::{Role, TeamId, Timestamp, Token, TokenId};
use crate::store::{
    Change, Result, Store, Tx,
    engine::{
        row::{self, Columns},
        sql,
    },
};

macro_rules! columns {
    () => {
        " id, team_id, role, name, created_at, revoked_at "
    };
}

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
        let query = sql(concat!(
            "SELECT",
            columns!(),
            "FROM tokens WHERE hash = $1 AND revoked_at IS NULL"
        ));
        row::first(&query.bind(hash).fetch_all(&self.reads).await?, read_token)
    }

    /// The team's tokens, and the operator's.
    pub async fn tokens(&self, team: TeamId) -> Result<Vec<Token>> {
        let query = sql(concat!(
            "SELECT",
            columns!(),
            "FROM tokens WHERE team_id = $1 OR team_id IS NULL ORDER BY id"
        ));
        row::each(
            &query.bind(team.0).fetch_all(&self.reads).await?,
            read_token,
        )
    }
}

impl Tx {
    pub async fn insert_token(
        &mut self,
        hash: &str,
        team: Option<TeamId>,
        role: Role,
        name: &str,
        now: Timestamp,
    ) -> Result<Token> {
        let insert = sql(concat!(
            "INSERT INTO tokens (hash, team_id, role, name, created_at) VALUES ($1, $2, $3, $4, $5) RETURNING",
            columns!()
        ));
        let insert = insert
            .bind(hash)
            .bind(team.map(|team| team.0))
            .bind(role.as_str())
            .bind(name);
        row::only(
            &self.returning(insert.bind(now.timestamp_millis())).await?,
            read_token,
        )
    }

    pub async fn revoke_token(&mut self, token: &Token, now: Timestamp) -> Result<Token> {
        let update = sql(concat!(
            "UPDATE tokens SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1 RETURNING",
            columns!()
        ));
        self.announce(Change::Directory);
        row::only(
            &self
                .returning(update.bind(token.id.0).bind(now.timestamp_millis()))
                .await?,
            read_token,
        )
    }
}
