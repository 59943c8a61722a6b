//! The connections that read a SQLite file. In WAL mode they never wait for the writer.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard},
};

use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::{Row, Sql, sqlite};
use crate::store::{Error, Result};

const MOST_CONNECTIONS: u32 = 4;

pub struct Readers {
    path: PathBuf,
    /// A read holds a permit for as long as it has a connection.
    permits: Arc<Semaphore>,
    /// A connection is opened only when a read finds none here.
    idle: Mutex<Vec<Connection>>,
}

impl Readers {
    pub fn new(path: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            path,
            permits: Arc::new(Semaphore::new(MOST_CONNECTIONS as usize)),
            idle: Mutex::default(),
        })
    }

    pub(super) async fn read_in_place(&self, query: Sql<'_>) -> Result<Vec<Row>> {
        let _permit = self.permits.acquire().await.map_err(|_| Error::Closed)?;
        self.read(&query)
    }

    pub(super) async fn read_on_another_thread(
        self: &Arc<Self>,
        query: Sql<'static>,
    ) -> Result<Vec<Row>> {
        let permit = self.permits.clone().acquire_owned().await;
        let permit = permit.map_err(|_| Error::Closed)?;
        let readers = self.clone();
        // The permit goes with the read, which runs to its end even if the caller goes away.
        let reading = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            readers.read(&query)
        });
        match reading.await {
            Ok(rows) => rows,
            Err(error) if error.is_panic() => Err(Error::ReadPanicked),
            Err(_) => Err(Error::Closed),
        }
    }

    /// Waits for the reads in progress, and refuses any later one.
    pub(super) async fn close(&self) {
        let _all_permits = self.permits.acquire_many(MOST_CONNECTIONS).await;
        self.permits.close();
        self.idle().clear();
    }

    fn read(&self, query: &Sql) -> Result<Vec<Row>> {
        let idle_connection = self.idle().pop();
        let connection = match idle_connection {
            Some(connection) => connection,
            None => sqlite::connect(&self.path)?,
        };
        let rows = sqlite::run(&connection, query);
        self.idle().push(connection);
        rows
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().expect("not poisoned")
    }
}
