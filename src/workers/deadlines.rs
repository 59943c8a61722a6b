//! Sends reminders and applies deadlines as they fall due.

use futures_util::future::try_join_all;

use crate::{
    app::{self, App},
    lanes::{Next, Worker},
};

const PER_TICK: u32 = 16;

pub struct Deadlines {
    pub app: App,
}

impl Worker for Deadlines {
    type Key = ();
    type State = ();

    fn name((): &()) -> String {
        "deadlines".to_owned()
    }

    async fn busy(&self) -> app::Result<Vec<()>> {
        Ok(vec![()])
    }

    async fn tick(&self, (): &(), (): &mut ()) -> app::Result<Next> {
        let now = self.app.clock.now();
        let deadlines = self.app.next_deadlines(PER_TICK).await?;
        match deadlines.first() {
            None => return Ok(Next::Idle),
            Some(&(.., first)) if first > now => return Ok(Next::At(first)),
            Some(_) => {}
        }
        let mut passed = Vec::new();
        for (team, id, at) in deadlines {
            if at <= now {
                passed.push(self.app.lapse(team, id));
            }
        }
        try_join_all(passed).await?;
        Ok(Next::Again)
    }
}
