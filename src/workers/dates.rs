//! Notices that the date has been set back, while the server ran or before it started.

use std::time::Duration;

use chrono::TimeDelta;

use crate::app::App;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Anything less is the usual drift between clocks.
const SMALLEST_JUMP: TimeDelta = TimeDelta::seconds(5);

pub async fn watch(app: App) {
    let drift = || app.clock.steady() - app.clock.now();
    let mut known_drift = drift();
    let mut has_started = false;
    loop {
        let present_drift = drift();
        let has_jumped = present_drift - known_drift > SMALLEST_JUMP;
        if has_jumped || !has_started {
            match app.mend_future_times(has_jumped).await {
                Ok(()) => (known_drift, has_started) = (present_drift, true),
                Err(error) => {
                    tracing::error!(%error, "cannot check the stored times against the date")
                }
            }
        } else {
            known_drift = present_drift;
        }
        let nap = tokio::time::sleep(LOOK_EVERY);
        if app.stopping.run_until_cancelled(nap).await.is_none() {
            return;
        }
    }
}
