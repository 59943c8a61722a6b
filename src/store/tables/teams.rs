//! Teams, their channels and their set-up codes.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    domain::{Channel, Settings, Team, TeamId, Timestamp},
    store::{
        Change, Result, Store, Tx,
        engine::{
            Sql,
            row::{self, Columns},
            sql,
        },
    },
};

/// Reads `id, name, settings`.
pub(in crate::store) fn read_team(row: &mut Columns) -> Result<Team> {
    Ok(Team {
        id: TeamId(row.get()?),
        name: row.get()?,
        settings: row.json()?,
    })
}

fn by_name(name: &str) -> Sql<'_> {
    sql("SELECT id, name, settings FROM teams WHERE name = $1").bind(name)
}

fn by_channel(channel: &Channel) -> Sql<'static> {
    let text = "
        SELECT id, name, settings FROM teams JOIN channels ON team_id = id WHERE channel = $1";
    sql(text).bind(channel.to_string())
}

fn by_code(hash: &str, now: Timestamp) -> Sql<'_> {
    let text = "SELECT team_id FROM setup_codes WHERE hash = $1 AND expires_at > $2";
    sql(text).bind(hash).bind(now)
}

impl Store {
    pub async fn teams(&self) -> Result<Vec<Team>> {
        let query = sql("SELECT id, name, settings FROM teams ORDER BY name");
        row::each(&query.fetch_all(&self.reads).await?, read_team)
    }

    pub async fn team(&self, id: TeamId) -> Result<Option<Team>> {
        let query = sql("SELECT id, name, settings FROM teams WHERE id = $1").bind(id.0);
        row::first(&query.fetch_few(&self.reads).await?, read_team)
    }

    pub async fn team_named(&self, name: &str) -> Result<Option<Team>> {
        row::first(&by_name(name).fetch_few(&self.reads).await?, read_team)
    }

    pub async fn team_in(&self, channel: &Channel) -> Result<Option<Team>> {
        let rows = by_channel(channel).fetch_few(&self.reads).await?;
        row::first(&rows, read_team)
    }

    pub async fn team_with_code(&self, hash: &str, now: Timestamp) -> Result<Option<TeamId>> {
        let rows = by_code(hash, now).fetch_few(&self.reads).await?;
        row::first(&rows, |row| row.get().map(TeamId))
    }

    /// The open decisions of all teams.
    pub async fn count_open(&self) -> Result<i64> {
        let query = sql("SELECT CAST(COALESCE(SUM(open_decisions), 0) AS BIGINT) FROM teams");
        row::only(&query.fetch_all(&self.reads).await?, |row| row.get())
    }
}

impl Tx {
    pub async fn team_named(&mut self, name: &str) -> Result<Option<Team>> {
        row::first(&self.read(by_name(name)).await?, read_team)
    }

    pub async fn team_in(&mut self, channel: &Channel) -> Result<Option<Team>> {
        row::first(&self.read(by_channel(channel)).await?, read_team)
    }

    pub async fn insert_team(&mut self, name: &str, now: Timestamp) -> Result<Team> {
        let text = "
            INSERT INTO teams (name, settings, created_at) VALUES ($1, '{}', $2)
            RETURNING id, name, settings";
        let insert = sql(text).bind(name).bind(now);
        row::only(&self.returning(insert).await?, read_team)
    }

    /// Returns the team with its new settings.
    pub async fn save_settings(&mut self, id: TeamId, settings: Settings) -> Result<Arc<Team>> {
        let update = sql("UPDATE teams SET settings = $2 WHERE id = $1")
            .bind(id.0)
            .bind(serde_json::to_string(&settings)?);
        self.execute(update).await?;
        self.index_channels(id, &settings).await?;
        self.announce(Change::Directory);
        let counters = self.counters(id).await?;
        Arc::make_mut(&mut counters.team).settings = settings;
        Ok(counters.team.clone())
    }

    /// Lists the settings' channels in the table whose primary key keeps each in one team.
    async fn index_channels(&mut self, team: TeamId, settings: &Settings) -> Result<()> {
        let delete = sql("DELETE FROM channels WHERE team_id = $1").bind(team.0);
        self.execute(delete).await?;
        let channels: BTreeSet<String> = settings
            .channel_refs()
            .map(|channel_ref| channel_ref.channel.to_string())
            .collect();
        for channel in channels {
            let insert = sql("INSERT INTO channels (channel, team_id) VALUES ($1, $2)");
            self.execute(insert.bind(channel).bind(team.0)).await?;
        }
        Ok(())
    }

    pub async fn insert_code(
        &mut self,
        team: TeamId,
        hash: &str,
        expires_at: Timestamp,
    ) -> Result<()> {
        let text = "INSERT INTO setup_codes (hash, team_id, expires_at) VALUES ($1, $2, $3)";
        let insert = sql(text).bind(hash).bind(team.0).bind(expires_at);
        self.execute(insert).await
    }

    pub async fn team_with_code(&mut self, hash: &str, now: Timestamp) -> Result<Option<TeamId>> {
        let rows = self.read(by_code(hash, now)).await?;
        row::first(&rows, |row| row.get().map(TeamId))
    }

    pub async fn delete_codes(&mut self, team: TeamId) -> Result<()> {
        let delete = sql("DELETE FROM setup_codes WHERE team_id = $1").bind(team.0);
        self.execute(delete).await
    }
}
