//! Rewriting stored JSON as the types that it holds. It is done a few rows at a time, so that
//! other writes get in between.

use sqlx::AssertSqlSafe;

use super::event_parts::EventPart;
use super::memory_rows::{StoredMemory, StoredRun};
use super::plans::{plan_from_json, plan_to_json};
use crate::domain::{
    Agent, Content, Memory, Run, TeamId,
    plans::{Plan, Turn},
};
use crate::store::{
    Result, Tx,
    engine::{Sql, Value, sql},
};

const ROWS_AT_ONCE: i64 = 500;

/// A type that is stored as one column of JSON. Decisions and learnings are not among these,
/// because they have other columns that are made from their text.
pub trait Document: Clone + PartialEq {
    const TABLE: Table;

    fn from_json(json: &str) -> serde_json::Result<Self>;
    fn to_json(&self) -> serde_json::Result<String>;
}

/// Where a kind of document is kept.
pub struct Table {
    name: &'static str,
    /// The columns that follow `team_id` in the primary key.
    keys: &'static [&'static str],
    keys_are_integers: bool,
    column: &'static str,
}

/// An event's JSON. Its type is the API's, which the store does not know.
#[derive(Clone, PartialEq)]
pub struct EventBody(pub String);

impl Document for EventBody {
    const TABLE: Table = Table {
        name: "events",
        keys: &["seq"],
        keys_are_integers: true,
        column: "body",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        Ok(Self(json.to_owned()))
    }

    fn to_json(&self) -> serde_json::Result<String> {
        Ok(self.0.clone())
    }
}

impl Document for EventPart {
    const TABLE: Table = Table {
        name: "event_parts",
        keys: &["id"],
        keys_are_integers: false,
        column: "part",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

impl Document for Plan {
    const TABLE: Table = Table {
        name: "plans",
        keys: &["number"],
        keys_are_integers: true,
        column: "plan",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        plan_from_json(json)
    }

    fn to_json(&self) -> serde_json::Result<String> {
        plan_to_json(self)
    }
}

impl Document for Turn {
    const TABLE: Table = Table {
        name: "turns",
        keys: &["plan", "number"],
        keys_are_integers: true,
        column: "turn",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

impl Document for Agent {
    const TABLE: Table = Table {
        name: "agents",
        keys: &["id"],
        keys_are_integers: false,
        column: "agent",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

impl Document for Run {
    const TABLE: Table = Table {
        name: "runs",
        keys: &["name"],
        keys_are_integers: false,
        column: "run",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str::<StoredRun>(json).map(Self::from)
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&StoredRun::from(self.clone()))
    }
}

impl Document for Content {
    const TABLE: Table = Table {
        name: "bulletins",
        keys: &["tag"],
        keys_are_integers: false,
        column: "content",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

impl Document for Memory {
    const TABLE: Table = Table {
        name: "memories",
        keys: &["topic", "scope", "place"],
        keys_are_integers: false,
        column: "memory",
    };

    fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str::<StoredMemory>(json).map(Self::from)
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&StoredMemory::from(self.clone()))
    }
}

/// The key of the last row that was seen.
pub struct Cursor(Vec<Value<'static>>);

/// In each of these statements, `$1` is the team and the key's columns follow from `$2`.
impl Table {
    /// A condition that compares a row's key with the bound one.
    fn key_is(&self, operator: &str) -> String {
        let placeholders: Vec<String> = (2..self.keys.len() + 2)
            .map(|number| format!("${number}"))
            .collect();
        let columns = self.keys.join(", ");
        format!("({columns}) {operator} ({})", placeholders.join(", "))
    }

    fn select_page(&self, team: TeamId, after: Option<Cursor>) -> Sql<'static> {
        let Self { name, column, .. } = self;
        let keys = self.keys.join(", ");
        let (start, key) = match after {
            Some(Cursor(key)) => (format!("AND {}", self.key_is(">")), key),
            None => (String::new(), Vec::new()),
        };
        let select = format!(
            "SELECT {keys}, {column} FROM {name} WHERE team_id = $1 {start}
             ORDER BY {keys} LIMIT {ROWS_AT_ONCE}"
        );
        with_key(select, team, &key)
    }

    fn update(&self, team: TeamId, key: &[Value<'static>], json: String) -> Sql<'static> {
        let Self { name, column, .. } = self;
        let value = self.keys.len() + 2;
        let row = self.key_is("=");
        let update = format!("UPDATE {name} SET {column} = ${value} WHERE team_id = $1 AND {row}");
        with_key(update, team, key).bind(json)
    }

    fn delete(&self, team: TeamId, key: &[Value<'static>]) -> Sql<'static> {
        let row = self.key_is("=");
        let delete = format!("DELETE FROM {} WHERE team_id = $1 AND {row}", self.name);
        with_key(delete, team, key)
    }
}

fn with_key(text: String, team: TeamId, key: &[Value<'static>]) -> Sql<'static> {
    let mut statement = sql(AssertSqlSafe(text)).bind(team.0);
    for value in key {
        statement = statement.bind(value.clone());
    }
    statement
}

impl Tx {
    /// Passes the next few documents through `edit`, which returns None to delete one. Only those
    /// that it changes are written. Returns where to go on, or None once no row is left.
    pub async fn rewrite<T: Document>(
        &mut self,
        team: TeamId,
        after: Option<Cursor>,
        edit: impl Fn(T) -> serde_json::Result<Option<T>>,
    ) -> Result<Option<Cursor>> {
        let table = T::TABLE;
        let mut last = None;
        for row in self.read(table.select_page(team, after)).await? {
            let key = (0..table.keys.len())
                .map(|index| row.value(index, table.keys_are_integers))
                .collect::<Result<Vec<_>>>()?;
            let before = T::from_json(row.get(table.keys.len())?)?;
            match edit(before.clone())? {
                Some(edited) if edited == before => {}
                Some(edited) => {
                    self.execute(table.update(team, &key, edited.to_json()?))
                        .await?
                }
                None => self.execute(table.delete(team, &key)).await?,
            }
            last = Some(Cursor(key));
        }
        Ok(last)
    }
}
