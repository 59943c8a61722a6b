//! A row from either database, and reading it from left to right.

use std::str::FromStr;

use rusqlite::types::Value as SqliteValue;
use serde::de::DeserializeOwned;
use sqlx::{Decode, Postgres, Type, postgres::PgRow};

use super::Value;
use crate::{
    domain::Timestamp,
    store::{Error, Result},
    threads::aside_if_large,
};

pub enum Row {
    Sqlite(Vec<SqliteValue>),
    Postgres(PgRow),
}

/// A type that a column can be read as.
pub trait Column<'r>: Decode<'r, Postgres> + Type<Postgres> {
    /// None if the value is of another type.
    fn from_sqlite(value: &'r SqliteValue) -> Option<Self>;
}

impl Column<'_> for i64 {
    fn from_sqlite(value: &SqliteValue) -> Option<Self> {
        match value {
            SqliteValue::Integer(number) => Some(*number),
            _ => None,
        }
    }
}

impl<'r> Column<'r> for &'r str {
    fn from_sqlite(value: &'r SqliteValue) -> Option<Self> {
        match value {
            SqliteValue::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl Column<'_> for String {
    fn from_sqlite(value: &SqliteValue) -> Option<Self> {
        <&str>::from_sqlite(value).map(str::to_owned)
    }
}

impl<'r, T: Column<'r>> Column<'r> for Option<T> {
    fn from_sqlite(value: &'r SqliteValue) -> Option<Self> {
        match value {
            SqliteValue::Null => Some(None),
            _ => T::from_sqlite(value).map(Some),
        }
    }
}

impl Row {
    pub fn get<'r, T: Column<'r>>(&'r self, index: usize) -> Result<T> {
        match self {
            Self::Sqlite(values) => values.get(index).and_then(T::from_sqlite).ok_or_else(|| {
                Error::BadRow(format!("column {index} is missing, or of the wrong type"))
            }),
            Self::Postgres(row) => Ok(sqlx::Row::try_get(row, index)?),
        }
    }

    /// The column as a parameter for another statement.
    pub fn value(&self, index: usize, is_integer: bool) -> Result<Value<'static>> {
        if is_integer {
            Ok(self.get::<Option<i64>>(index)?.into())
        } else {
            Ok(self.get::<Option<String>>(index)?.into())
        }
    }
}

/// Each method reads the next column. Those named `maybe_` allow a null.
pub struct Columns<'r> {
    row: &'r Row,
    next: usize,
}

impl<'r> Columns<'r> {
    pub fn of(row: &'r Row) -> Self {
        Self { row, next: 0 }
    }

    pub fn get<T: Column<'r>>(&mut self) -> Result<T> {
        let value = self.row.get(self.next);
        self.next += 1;
        value
    }

    pub fn count(&mut self) -> Result<u32> {
        let number: i64 = self.get()?;
        u32::try_from(number).map_err(|_| Error::BadRow(format!("{number} is not a count")))
    }

    /// An integer that stands for true unless it is 0.
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.get::<i64>()? != 0)
    }

    pub fn word<T: FromStr<Err = String>>(&mut self) -> Result<T> {
        required(self.maybe_word()?)
    }

    pub fn maybe_word<T: FromStr<Err = String>>(&mut self) -> Result<Option<T>> {
        let text: Option<&str> = self.get()?;
        text.map(str::parse).transpose().map_err(Error::BadRow)
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        required(self.maybe_json()?)
    }

    pub fn maybe_json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let text: Option<&str> = self.get()?;
        let parse = |text: &str| aside_if_large(text.len(), || serde_json::from_str(text));
        Ok(text.map(parse).transpose()?)
    }

    pub fn time(&mut self) -> Result<Timestamp> {
        required(self.maybe_time()?)
    }

    pub fn maybe_time(&mut self) -> Result<Option<Timestamp>> {
        let millis: Option<i64> = self.get()?;
        Ok(millis.and_then(Timestamp::from_timestamp_millis))
    }
}

pub fn required<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::BadRow("a required column is null".to_owned()))
}

pub fn each<T>(rows: &[Row], read: impl Fn(&mut Columns) -> Result<T>) -> Result<Vec<T>> {
    rows.iter().map(|row| read(&mut Columns::of(row))).collect()
}

pub fn first<T>(rows: &[Row], read: impl Fn(&mut Columns) -> Result<T>) -> Result<Option<T>> {
    match rows.first() {
        Some(row) => read(&mut Columns::of(row)).map(Some),
        None => Ok(None),
    }
}

pub fn only<T>(rows: &[Row], read: impl Fn(&mut Columns) -> Result<T>) -> Result<T> {
    first(rows, read)?.ok_or_else(|| Error::BadRow("a row that must exist is missing".to_owned()))
}

/// A time as it is stored.
pub fn millis(time: Option<Timestamp>) -> Option<i64> {
    time.map(|time| time.timestamp_millis())
}
