//! Which replica does a piece of work.
//!
//! A lease is an advisory lock of one session, which the replica keeps busy. PostgreSQL ends the session
//! at once if the replica dies, and after `TERM` if it freezes or is cut off.

use std::{sync::Arc, time::Duration};

use sqlx::{ConnectOptions, PgConnection, postgres::PgConnectOptions};
use tokio::sync::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::db::within;
use crate::store::{Result, Store};

const TERM: &str = "10s";
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// With `RENEW_EVERY`, less than `TERM`, so that the holder gives up before another can take over.
const PATIENCE: Duration = Duration::from_secs(5);

const CLAIM: &str =
    "SELECT pg_try_advisory_lock(hashtextextended(current_schema() || ' ' || $1, 0))";
const RELEASE: &str =
    "SELECT pg_advisory_unlock(hashtextextended(current_schema() || ' ' || $1, 0))";
const RENEW: &str = "SELECT $1 = ''";

pub(in crate::store) struct Leases {
    options: PgConnectOptions,
    session: Mutex<Option<Session>>,
}

struct Session {
    connection: PgConnection,
    /// Cancelled when the session is dropped.
    alive: DropGuard,
}

/// It is released when dropped.
pub struct Lease {
    pub lost: CancellationToken,
    held: Option<(Arc<Leases>, String)>,
}

impl Store {
    /// None while another replica has it. The one server on a SQLite file has every lease.
    pub async fn claim(&self, name: String) -> Result<Option<Lease>> {
        let Some(leases) = &self.leases else {
            return Ok(Some(Lease {
                lost: CancellationToken::new(),
                held: None,
            }));
        };
        let (is_ours, lost) = leases
            .run(&mut *leases.session.lock().await, CLAIM, &name)
            .await?;
        Ok(is_ours.then(|| Lease {
            lost,
            held: Some((leases.clone(), name)),
        }))
    }
}

impl Leases {
    /// They are renewed until they are dropped.
    pub fn new(options: &PgConnectOptions) -> Arc<Self> {
        let leases = Arc::new(Self {
            options: options.clone().options([("idle_session_timeout", TERM)]),
            session: Mutex::default(),
        });
        let weak = Arc::downgrade(&leases);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(RENEW_EVERY).await;
                let Some(leases) = weak.upgrade() else { return };
                let session = &mut *leases.session.lock().await;
                if session.is_some()
                    && let Err(error) = leases.run(session, RENEW, "").await
                {
                    tracing::warn!(%error, "this replica's leases are lost");
                }
            }
        });
        leases
    }

    pub async fn close(&self) {
        self.session.lock().await.take();
    }

    /// The session ends with a query that fails or is abandoned, since its locks are then unknown.
    async fn run(
        &self,
        slot: &mut Option<Session>,
        query: &'static str,
        name: &str,
    ) -> Result<(bool, CancellationToken)> {
        let attempt = async {
            let mut session = match slot.take() {
                Some(session) => session,
                None => Session {
                    connection: self.options.connect().await?,
                    alive: CancellationToken::new().drop_guard(),
                },
            };
            let verdict = sqlx::query_scalar(query)
                .bind(name)
                .fetch_one(&mut session.connection)
                .await?;
            Ok((verdict, slot.insert(session).alive.token().clone()))
        };
        within(PATIENCE, attempt).await
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (Some((leases, name)), lost) = (self.held.take(), self.lost.clone()) else {
            return;
        };
        // A session counts its holds on a lock, so this may come after the next claim.
        tokio::spawn(async move {
            let session = &mut *leases.session.lock().await;
            if !lost.is_cancelled() {
                leases.run(session, RELEASE, &name).await.ok();
            }
        });
    }
}
