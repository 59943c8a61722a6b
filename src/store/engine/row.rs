//! Reading a row from left to right.

use std::str::FromStr;

use serde::de::DeserializeOwned;

use super::db::{Column, Row};
use crate::domain::Timestamp;
use crate::store::{Error, Result};

pub(in crate::store) struct Columns<'r> {
    row: &'r Row,
    next: usize,
}

impl<'r> Columns<'r> {
    pub fn of(row: &'r Row) -> Self {
        Self { row, next: 0 }
    }

    pub fn get<T: Column<'r>>(&mut self) -> Result<T> {
        self.next += 1;
        self.row.get(self.next - 1)
    }

    pub fn count(&mut self) -> Result<u32> {
        u32::try_from(self.get::<i64>()?).map_err(|error| Error(error.to_string()))
    }

    pub fn word<T: FromStr<Err = String>>(&mut self) -> Result<T> {
        required(self.maybe_word()?)
    }

    pub fn maybe_word<T: FromStr<Err = String>>(&mut self) -> Result<Option<T>> {
        self.get::<Option<&str>>()?
            .map(str::parse)
            .transpose()
            .map_err(Error)
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        required(self.maybe_json()?)
    }

    pub fn maybe_json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        Ok(self
            .get::<Option<&str>>()?
            .map(serde_json::from_str)
            .transpose()?)
    }

    pub fn time(&mut self) -> Result<Timestamp> {
        required(self.maybe_time()?)
    }

    pub fn maybe_time(&mut self) -> Result<Option<Timestamp>> {
        Ok(self
            .get::<Option<i64>>()?
            .and_then(Timestamp::from_timestamp_millis))
    }
}

pub(in crate::store) fn required<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error("a required column is null".to_owned()))
}

pub(in crate::store) fn each<T>(
    rows: &[Row],
    read: impl Fn(&mut Columns) -> Result<T>,
) -> Result<Vec<T>> {
    rows.iter().map(|row| read(&mut Columns::of(row))).collect()
}

pub(in crate::store) fn first<T>(
    rows: &[Row],
    read: impl Fn(&mut Columns) -> Result<T>,
) -> Result<Option<T>> {
    rows.first()
        .map(|row| read(&mut Columns::of(row)))
        .transpose()
}

pub(in crate::store) fn only<T>(
    rows: &[Row],
    read: impl Fn(&mut Columns) -> Result<T>,
) -> Result<T> {
    first(rows, read)?.ok_or_else(|| Error("a row that must exist is missing".to_owned()))
}

pub(in crate::store) fn millis(time: Option<Timestamp>) -> Option<i64> {
    time.map(|time| time.timestamp_millis())
}
