//! Which replica does a piece of work.
//!
//! A lease is an advisory lock of one session, which the replica keeps busy. PostgreSQL ends the
//! session at once if the replica dies, and after ten seconds if it freezes or is cut off.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use sqlx::{ConnectOptions, Executor, PgConnection, postgres::PgConnectOptions};
use tokio::sync::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::postgres::within;
use crate::store::{Result, Store};

const SET_TERM: &str = "SET idle_session_timeout = '10s'";
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// This and `RENEW_EVERY` add up to less than that term, so that the holder gives its leases up
/// before another replica can take them.
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);

// Each of these takes a lease's name, and returns a boolean.
const CLAIM: &str =
    "SELECT pg_try_advisory_lock(hashtextextended(current_schema() || ' ' || $1, 0))";
const RELEASE: &str =
    "SELECT pg_advisory_unlock(hashtextextended(current_schema() || ' ' || $1, 0))";
const RENEW: &str = "SELECT $1 = ''";

pub struct Leases {
    options: PgConnectOptions,
    session: Mutex<Option<Session>>,
}

struct Session {
    connection: PgConnection,
    /// Cancels the `lost` token of the session's leases when the session is dropped.
    on_end: DropGuard,
}

struct Response {
    succeeded: bool,
    /// Cancelled when the session that gave the response ends.
    session_ended: CancellationToken,
}

/// The right to do a piece of work. It is released when dropped.
pub struct Lease {
    pub lost: CancellationToken,
    /// None on SQLite.
    lock: Option<AdvisoryLock>,
}

struct AdvisoryLock {
    leases: Arc<Leases>,
    name: String,
}

impl Store {
    /// None while another replica has the lease. The one server on a SQLite file has every lease.
    pub async fn claim(&self, name: String) -> Result<Option<Lease>> {
        let Some(leases) = &self.leases else {
            return Ok(Some(Lease {
                lost: CancellationToken::new(),
                lock: None,
            }));
        };
        let mut session = leases.session.lock().await;
        let response = leases.run(&mut session, CLAIM, &name).await?;
        if !response.succeeded {
            return Ok(None);
        }
        let leases = leases.clone();
        Ok(Some(Lease {
            lost: response.session_ended,
            lock: Some(AdvisoryLock { leases, name }),
        }))
    }
}

impl Leases {
    pub fn new(options: &PgConnectOptions) -> Arc<Self> {
        let leases = Arc::new(Self {
            options: options.clone(),
            session: Mutex::default(),
        });
        tokio::spawn(renew_until_dropped(Arc::downgrade(&leases)));
        leases
    }

    pub async fn close(&self) {
        *self.session.lock().await = None;
    }

    /// Opens a session if there is none. The session is taken out of its slot during the query,
    /// so that it ends if the query fails or is abandoned: its locks would then be unknown.
    async fn run(
        &self,
        slot: &mut Option<Session>,
        query: &'static str,
        name: &str,
    ) -> Result<Response> {
        let attempt = async {
            let mut session = match slot.take() {
                Some(session) => session,
                None => {
                    let mut connection = self.options.connect().await?;
                    connection.execute(SET_TERM).await?;
                    Session {
                        connection,
                        on_end: CancellationToken::new().drop_guard(),
                    }
                }
            };
            let succeeded = sqlx::query_scalar(query)
                .bind(name)
                .fetch_one(&mut session.connection)
                .await?;
            let session_ended = session.on_end.token().clone();
            *slot = Some(session);
            Ok(Response {
                succeeded,
                session_ended,
            })
        };
        within(QUERY_TIMEOUT, attempt).await
    }
}

async fn renew_until_dropped(leases: Weak<Leases>) {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        let Some(leases) = leases.upgrade() else {
            return;
        };
        let mut session = leases.session.lock().await;
        if session.is_some()
            && let Err(error) = leases.run(&mut session, RENEW, "").await
        {
            tracing::warn!(%error, "this replica's leases are lost");
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(AdvisoryLock { leases, name }) = self.lock.take() else {
            return;
        };
        let lost = self.lost.clone();
        // The release may come after this replica's next claim of the same lease. That is
        // harmless, because a session counts how often it has taken a lock.
        tokio::spawn(async move {
            let mut session = leases.session.lock().await;
            if !lost.is_cancelled() {
                leases.run(&mut session, RELEASE, &name).await.ok();
            }
        });
    }
}
