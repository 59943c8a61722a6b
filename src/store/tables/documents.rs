//! Rewriting stored JSON, a few rows at a time, so that other writes get in between.

use serde_json::Value as Json;
use sqlx::AssertSqlSafe;

use crate::domain::TeamId;
use crate::store::{
    Result, Tx,
    engine::{Sql, Value, sql},
};

const ROWS_AT_ONCE: i64 = 500;

/// A table with a column of JSON.
pub struct Documents {
    table: &'static str,
    /// What follows `team_id` in the primary key.
    keys: &'static [&'static str],
    are_integers: bool,
    column: &'static str,
}

impl Documents {
    /// All but the decisions and the learnings, which have columns that are made from their text.
    pub const ALL: &[Self] = &[
        Self {
            table: "events",
            keys: &["seq"],
            are_integers: true,
            column: "body",
        },
        Self {
            table: "plans",
            keys: &["number"],
            are_integers: true,
            column: "plan",
        },
        Self {
            table: "turns",
            keys: &["plan", "number"],
            are_integers: true,
            column: "turn",
        },
        Self {
            table: "runs",
            keys: &["name"],
            are_integers: false,
            column: "run",
        },
        Self {
            table: "bulletins",
            keys: &["tag"],
            are_integers: false,
            column: "content",
        },
        Self {
            table: "memories",
            keys: &["topic", "scope", "place"],
            are_integers: false,
            column: "memory",
        },
    ];
}

/// The key of the last row that was seen.
pub struct Cursor(Vec<Value<'static>>);

fn keyed(text: String, team: TeamId, key: &[Value<'static>]) -> Sql<'static> {
    key.iter()
        .cloned()
        .fold(sql(AssertSqlSafe(text)).bind(team.0), Sql::bind)
}

impl Tx {
    /// Has `edit` change each of the next rows, or return None to delete it. Returns where to go on, if anywhere.
    pub async fn rewrite(
        &mut self,
        team: TeamId,
        documents: &Documents,
        after: Option<Cursor>,
        edit: impl Fn(Json) -> Option<Json>,
    ) -> Result<Option<Cursor>> {
        let &Documents {
            table,
            keys,
            are_integers,
            column,
        } = documents;
        let (names, places) = (
            keys.join(", "),
            (0..keys.len())
                .map(|n| format!("${}", n + 2))
                .collect::<Vec<_>>()
                .join(", "),
        );
        let (start, key) = after.map_or_else(Default::default, |Cursor(key)| {
            (format!("AND ({names}) > ({places})"), key)
        });
        let page = format!(
            "SELECT {names}, {column} FROM {table} WHERE team_id = $1 {start} ORDER BY {names} LIMIT {ROWS_AT_ONCE}"
        );
        let (this_row, mut last) = (
            format!("WHERE team_id = $1 AND ({names}) = ({places})"),
            None,
        );
        for row in self.read(keyed(page, team, &key)).await? {
            let key = (0..keys.len())
                .map(|index| row.value(index, are_integers))
                .collect::<Result<Vec<_>>>()?;
            let before: Json = serde_json::from_str(row.get(keys.len())?)?;
            match edit(before.clone()) {
                Some(same) if same == before => {}
                Some(new) => {
                    let update = format!(
                        "UPDATE {table} SET {column} = ${} {this_row}",
                        keys.len() + 2
                    );
                    self.execute(keyed(update, team, &key).bind(new.to_string()))
                        .await?
                }
                None => {
                    self.execute(keyed(format!("DELETE FROM {table} {this_row}"), team, &key))
                        .await?
                }
            }
            last = Some(Cursor(key));
        }
        Ok(last)
    }
}
