//! What goes wrong meanwhile: an agent loops, servers are killed, and the database restarts.

use std::time::Duration;

use rand::{RngExt, rngs::StdRng};
use reqwest::Method;
use tokio::time::sleep;

use super::{LOOPER, Soak, until};
use crate::support::{
    terminal::{BINARY, Running},
    *,
};

impl Soak {
    /// Asks in bursts, in a team of the pipelines' and while its channel is throttled, until they are done.
    pub async fn loop_until(&self, decisions: u64) {
        let mut asked = 0;
        while self.done.get() < decisions {
            self.w.trouble(Call::Post, 1, Trouble::Throttle(1));
            self.w.trouble(Call::Post, 1, Trouble::Throttle(1));
            for _ in 0..100 {
                asked += 1;
                let request = json!({"question": format!("Loop {asked}?"), "agent": LOOPER});
                self.call(1, Method::POST, "/v1/decisions", request)
                    .await
                    .is(201);
            }
            sleep(Duration::from_secs(5)).await;
            self.call(
                1,
                Method::POST,
                "/v1/decisions/cancel",
                json!({"agent": LOOPER}),
            )
            .await
            .is(200);
            sleep(Duration::from_secs(5)).await;
        }
    }

    pub async fn start(&self, replica: usize) -> Running {
        let server = Running::start(
            &std::env::var("SOAK_BINARY").unwrap_or(BINARY.to_owned()),
            &["serve", "--listen", &self.urls[replica]["http://".len()..]],
            &self.w.env,
        );
        server.says("listening").await;
        server
    }

    pub async fn wreak_havoc(
        &self,
        servers: &mut Vec<Running>,
        decisions: u64,
        kills: u64,
        mut random: StdRng,
    ) {
        for kill in 1..=kills {
            until("progress", async || {
                (self.done.get() >= decisions * kill / (kills + 1)).then_some(())
            })
            .await;
            sleep(Duration::from_millis(random.random_range(0..100))).await;
            let replica = random.random_range(0..servers.len());
            let server = servers.remove(replica);
            server.signal("KILL").await;
            let ended = server.end().await;
            assert!(
                ended.code.is_none() && !ended.stderr.contains("panic"),
                "{ended:?}"
            );
            servers.insert(replica, self.start(replica).await);
            if servers.len() > 1 && kill == kills.div_ceil(2) {
                self.database_epoch.set(1);
                let restart =
                    std::env::var("SOAK_RESTART").expect("SOAK_RESTART must restart PostgreSQL");
                assert!(
                    tokio::process::Command::new("sh")
                        .args(["-c", &restart])
                        .status()
                        .await
                        .unwrap()
                        .success()
                );
                sleep(Duration::from_secs(2)).await;
                self.database_epoch.set(2);
            }
        }
    }
}
