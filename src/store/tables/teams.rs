//! Teams, their channels and their set-up codes.

use std::{collections::BTreeSet, sync::Arc};

use crate::domain::{Channel, Settings, Team, TeamId, Timestamp};
use crate::store::{
    Change, Result, Store, Tx,
    engine::{
        Sql,
        row::{self, Columns},
        sql,
    },
};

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

fn by_channel<'q>(channel: &Channel) -> Sql<'q> {
    sql("SELECT id, name, settings FROM teams JOIN channels ON team_id = id WHERE channel = $1")
        .bind(channel.to_string())
}

impl Store {
    pub async fn teams(&self) -> Result<Vec<Team>> {
        row::each(
            &sql("SELECT id, name, settings FROM teams ORDER BY name")
                .fetch_all(&self.reads)
                .await?,
            read_team,
        )
    }

    pub async fn team(&self, id: TeamId) -> Result<Option<Team>> {
        let query = sql("SELECT id, name, settings FROM teams WHERE id = $1").bind(id.0);
        row::first(&query.fetch_all(&self.reads).await?, read_team)
    }

    pub async fn team_named(&self, name: &str) -> Result<Option<Team>> {
        row::first(&by_name(name).fetch_all(&self.reads).await?, read_team)
    }

    pub async fn team_in(&self, channel: &Channel) -> Result<Option<Team>> {
        row::first(
            &by_channel(channel).fetch_all(&self.reads).await?,
            read_team,
        )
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
        let insert = sql(
            "INSERT INTO teams (name, settings, created_at) VALUES ($1, '{}', $2) RETURNING id, name, settings",
        );
        row::only(
            &self
                .returning(insert.bind(name).bind(now.timestamp_millis()))
                .await?,
            read_team,
        )
    }

    pub async fn save_settings(&mut self, id: TeamId, settings: Settings) -> Result<Arc<Team>> {
        let json = serde_json::to_string(&settings)?;
        self.execute(
            sql("UPDATE teams SET settings = $2 WHERE id = $1")
                .bind(id.0)
                .bind(json),
        )
        .await?;
        self.execute(sql("DELETE FROM channels WHERE team_id = $1").bind(id.0))
            .await?;
        for channel in settings
            .channel_refs()
            .map(|seat| seat.channel.to_string())
            .collect::<BTreeSet<_>>()
        {
            let insert = sql("INSERT INTO channels (channel, team_id) VALUES ($1, $2)");
            self.execute(insert.bind(channel).bind(id.0)).await?;
        }
        self.announce(Change::Directory);
        let counters = self.counters(id).await?;
        Arc::make_mut(&mut counters.team).settings = settings;
        Ok(counters.team.clone())
    }

    pub async fn insert_code(
        &mut self,
        team: TeamId,
        hash: &str,
        expires_at: Timestamp,
    ) -> Result<()> {
        let insert = sql("INSERT INTO setup_codes (hash, team_id, expires_at) VALUES ($1, $2, $3)");
        self.execute(
            insert
                .bind(hash)
                .bind(team.0)
                .bind(expires_at.timestamp_millis()),
        )
        .await
    }

    pub async fn team_with_code(&mut self, hash: &str, now: Timestamp) -> Result<Option<TeamId>> {
        let query = sql("SELECT team_id FROM setup_codes WHERE hash = $1 AND expires_at > $2");
        row::first(
            &self
                .read(query.bind(hash).bind(now.timestamp_millis()))
                .await?,
            |row| row.get().map(TeamId),
        )
    }

    pub async fn delete_codes(&mut self, team: TeamId) -> Result<()> {
        self.execute(sql("DELETE FROM setup_codes WHERE team_id = $1").bind(team.0))
            .await
    }
}
