//! Remembered answers.

use sqlx::AssertSqlSafe;

use super::memory_rows::StoredMemory;
use crate::{
    domain::{Memory, Scope, Slot, TeamId, Timestamp},
    store::{
        Result, Store, Tx,
        engine::{
            Sql,
            row::{self, Columns},
            sql,
        },
    },
};

/// A key, a scope, and a run or project. None matches any.
pub type Selection<'a> = (Option<&'a str>, Option<Scope>, Option<&'a str>);

/// The condition for `bind_selection`'s parameters, `$1` to `$4`.
fn condition((key, scope, within): Selection) -> String {
    let columns = [
        ("topic", "$2", key.is_some()),
        ("scope", "$3", scope.is_some()),
        ("place", "$4", within.is_some()),
    ];
    let mut condition = "team_id = $1".to_owned();
    for (column, parameter, is_given) in columns {
        // Only a plain equality lets the query use the primary key.
        if is_given {
            condition += &format!(" AND {column} = {parameter}");
        } else {
            condition += &format!(" AND {column} = COALESCE({parameter}, {column})");
        }
    }
    condition
}

fn bind_selection(text: String, team: TeamId, (key, scope, within): Selection<'_>) -> Sql<'_> {
    sql(AssertSqlSafe(text))
        .bind(team.0)
        .bind(key)
        .bind(scope.map(Scope::as_str))
        .bind(within)
}

/// Binds a slot's primary key as `$1` to `$4`.
fn bind_slot<'q>(text: &'static str, team: TeamId, slot: &'q Slot) -> Sql<'q> {
    sql(text)
        .bind(team.0)
        .bind(&slot.key)
        .bind(slot.scope.as_str())
        .bind(&slot.within)
}

/// The narrowest scope first. There must be at least one slot, and all must have one key.
fn in_slots(team: TeamId, slots: &[Slot]) -> Sql<'_> {
    let place = |scope: Scope| {
        let slot = slots.iter().find(|slot| slot.scope == scope)?;
        Some(slot.within.as_str())
    };
    let text = "
        SELECT memory, 1 AS breadth FROM memories
        WHERE team_id = $1 AND topic = $2 AND scope = 'run' AND place = $3
        UNION ALL SELECT memory, 2 FROM memories
        WHERE team_id = $1 AND topic = $2 AND scope = 'project' AND place = $4
        UNION ALL SELECT memory, 3 FROM memories
        WHERE team_id = $1 AND topic = $2 AND scope = 'team' AND place = $5
        ORDER BY breadth";
    sql(text)
        .bind(team.0)
        .bind(&slots[0].key)
        .bind(place(Scope::Run))
        .bind(place(Scope::Project))
        .bind(place(Scope::Team))
}

fn read_memory(row: &mut Columns) -> Result<Memory> {
    Ok(row.json::<StoredMemory>()?.into())
}

impl Store {
    pub async fn memories_in(&self, team: TeamId, slots: &[Slot]) -> Result<Vec<Memory>> {
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        let rows = in_slots(team, slots).fetch_few(&self.reads).await?;
        row::each(&rows, read_memory)
    }

    /// The widest scope first, and then the latest.
    pub async fn memories(
        &self,
        team: TeamId,
        selection: Selection<'_>,
        limit: u32,
    ) -> Result<Vec<Memory>> {
        let text = format!(
            "SELECT memory FROM memories WHERE {}
             ORDER BY scope = 'run', scope = 'project', kept_at DESC LIMIT $5",
            condition(selection)
        );
        let query = bind_selection(text, team, selection).bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, read_memory)
    }
}

impl Tx {
    /// What the slots hold, the narrowest scope first. The slots must all have one key.
    pub async fn memories(&mut self, team: TeamId, slots: &[Slot]) -> Result<Vec<Memory>> {
        if !self.counters(team).await?.has_memories || slots.is_empty() {
            return Ok(Vec::new());
        }
        row::each(&self.read(in_slots(team, slots)).await?, read_memory)
    }

    pub async fn remember(&mut self, team: TeamId, memory: &Memory, now: Timestamp) -> Result<()> {
        self.counters(team).await?.has_memories = true;
        let text = "
            INSERT INTO memories (team_id, topic, scope, place, kept_at, memory)
            VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (team_id, topic, scope, place) DO UPDATE SET kept_at = $5, memory = $6";
        let upsert = bind_slot(text, team, &memory.slot)
            .bind(now)
            .bind(serde_json::to_string(&StoredMemory::from(memory.clone()))?);
        self.execute(upsert).await
    }

    pub async fn clear_slot(&mut self, team: TeamId, slot: &Slot) -> Result<()> {
        let text = "
            DELETE FROM memories WHERE team_id = $1 AND topic = $2 AND scope = $3 AND place = $4";
        self.execute(bind_slot(text, team, slot)).await
    }

    /// Returns what was forgotten.
    pub async fn forget(&mut self, team: TeamId, selection: Selection<'_>) -> Result<Vec<Memory>> {
        let condition = condition(selection);
        let text = format!("DELETE FROM memories WHERE {condition} RETURNING memory");
        let delete = bind_selection(text, team, selection);
        row::each(&self.returning(delete).await?, read_memory)
    }
}
