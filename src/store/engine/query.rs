//! A statement with its parameters, and running it outside a transaction.

use std::{borrow::Cow, sync::Arc};

use sqlx::{PgPool, SqlSafeStr, SqlStr};

use super::{Row, postgres, readers::Readers};
use crate::{domain::Timestamp, store::Result};

/// A parameter. A null has a type too, because PostgreSQL needs one.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'q> {
    Integer(Option<i64>),
    Text(Option<Cow<'q, str>>),
}

macro_rules! values {
    ($($from:ty: |$name:ident| $value:expr;)+) => {$(
        impl<'q> From<$from> for Value<'q> {
            fn from($name: $from) -> Self {
                $value
            }
        }
    )+};
}

values! {
    i64: |number| Self::Integer(Some(number));
    u32: |number| Self::Integer(Some(number.into()));
    Option<i64>: |number| Self::Integer(number);
    Timestamp: |time| Self::Integer(Some(time.timestamp_millis()));
    Option<Timestamp>: |time| Self::Integer(super::row::millis(time));
    &'q str: |text| Self::Text(Some(text.into()));
    &'q String: |text| Self::Text(Some(text.into()));
    String: |text| Self::Text(Some(text.into()));
    Option<&'q str>: |text| Self::Text(text.map(Cow::from));
    &'q Option<String>: |text| Self::Text(text.as_deref().map(Cow::from));
    Option<String>: |text| Self::Text(text.map(Cow::from));
}

impl Value<'_> {
    fn into_owned(self) -> Value<'static> {
        match self {
            Self::Integer(number) => Value::Integer(number),
            Self::Text(text) => text.map(Cow::into_owned).into(),
        }
    }
}

pub struct Sql<'q> {
    pub(super) text: SqlStr,
    /// `$1` is the first.
    pub(super) values: Vec<Value<'q>>,
    /// Whether the connection keeps the compiled statement for its next use.
    pub(super) is_cached: bool,
}

pub fn sql<'q>(text: impl SqlSafeStr) -> Sql<'q> {
    Sql {
        text: text.into_sql_str(),
        values: Vec::new(),
        is_cached: true,
    }
}

impl<'q> Sql<'q> {
    pub fn bind(mut self, value: impl Into<Value<'q>>) -> Self {
        let mut value = value.into();
        // PostgreSQL refuses text with a NUL. Nothing stored has one, but a search may.
        if let Value::Text(Some(text)) = &mut value
            && text.contains('\0')
        {
            *text = text.replace('\0', "\u{fffd}").into();
        }
        self.values.push(value);
        self
    }

    /// For a text that will not come again, and would only push others out of the cache.
    pub fn uncached(mut self) -> Self {
        self.is_cached = false;
        self
    }

    pub async fn fetch_all(self, pool: &Pool) -> Result<Vec<Row>> {
        match pool {
            Pool::Sqlite(readers) => readers.read_on_another_thread(self.into_owned()).await,
            Pool::Postgres(pool) => postgres::in_time(postgres::fetch_all(pool, self)).await,
        }
    }

    /// As `fetch_all`, for a query that finds a few rows by an index. SQLite runs it on the
    /// caller's thread, since handing it to another would cost more than the query.
    pub async fn fetch_few(self, pool: &Pool) -> Result<Vec<Row>> {
        match pool {
            Pool::Sqlite(readers) => readers.read_in_place(self).await,
            Pool::Postgres(pool) => postgres::in_time(postgres::fetch_all(pool, self)).await,
        }
    }

    fn into_owned(self) -> Sql<'static> {
        Sql {
            text: self.text,
            values: self.values.into_iter().map(Value::into_owned).collect(),
            is_cached: self.is_cached,
        }
    }
}

/// The connections for reads outside a transaction.
pub enum Pool {
    Sqlite(Arc<Readers>),
    Postgres(PgPool),
}

impl Pool {
    pub async fn close(&self) {
        match self {
            Self::Sqlite(readers) => readers.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}
