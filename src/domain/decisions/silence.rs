//! What silence does: reminders, and then the deadline.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::domain::{
    ChoiceOption, Deadline, Decision, Period, Run, Settings, Source, State, Timestamp,
};

const HOUR: Duration = Duration::from_secs(3_600);
const DEFAULT_DEADLINE: Deadline = Deadline::After(Period::seconds(24 * 3_600));
/// Reminders come at a half and at three quarters of the wait. With no deadline, the wait counts as this.
const OPEN_ENDED: Duration = Duration::from_secs(48 * 3_600);
/// A wait shorter than this gets no reminders.
const WORTH_A_REMINDER: Duration = Duration::from_secs(600);
/// From this reminder on, the backup owners may answer.
const BACKUP_REMINDER: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timer {
    /// How long after being shown the round lapses.
    pub patience: Option<Period>,
    /// Whether that is the run's or the team's deadline, and not the request's own.
    pub standing: bool,
    pub reminders_sent: u32,
    /// Whether the ★ had failed in the run before this was asked, so that nothing may take it unasked.
    pub star_failed: bool,
    /// When the clock started. Until then, a deadline can only expire the decision.
    #[serde(skip)]
    pub shown_at: Option<Timestamp>,
    #[serde(skip)]
    pub deadline_at: Option<Timestamp>,
    #[serde(skip)]
    pub remind_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lapse {
    /// With the reminder's number: 1 for the owners, 2 for their backups.
    Remind(u32),
    Settled,
}

impl Timer {
    pub fn due_at(&self) -> Option<Timestamp> {
        self.deadline_at.into_iter().chain(self.remind_at).min()
    }

    pub fn is_escalated(&self) -> bool {
        self.reminders_sent >= BACKUP_REMINDER
    }

    fn plan_reminder(&mut self, settings: &Settings) {
        let wait = self.patience.map_or(OPEN_ENDED, Period::duration);
        let number = self.reminders_sent + 1;
        let time = self
            .shown_at
            .map(|shown| settings.in_hours(shown + wait * (number + 1) / 4, HOUR * (number - 1)));
        // A request's own deadline does not wait for working hours, so a reminder may come too late for it.
        let is_useful = |time: &Timestamp| self.deadline_at.is_none_or(|deadline| *time < deadline);
        self.remind_at = time
            .filter(|_| number <= BACKUP_REMINDER && wait >= WORTH_A_REMINDER)
            .filter(is_useful);
    }
}

impl Settings {
    fn in_hours(&self, time: Timestamp, grace: Duration) -> Timestamp {
        self.hours
            .as_ref()
            .map_or(time, |hours| hours.within(time, grace))
    }
}

impl Decision {
    /// Sets the timer for a round that has just opened.
    pub fn arm(&mut self, run: Option<&Run>, settings: &Settings, now: Timestamp) {
        let own = self.request.deadline;
        let star_failed = run
            .zip(self.request.star())
            .is_some_and(|(run, (_, star))| run.has_failed(&self.request, &star.id));
        let standing = self
            .request
            .default_option()
            .filter(|_| own.is_none() && !star_failed);
        let standing = standing.map(|_| {
            run.and_then(|run| run.deadline)
                .or(settings.deadline)
                .unwrap_or(DEFAULT_DEADLINE)
        });
        self.timer = Timer {
            patience: own.or(standing).and_then(Deadline::period),
            standing: standing.is_some(),
            star_failed,
            deadline_at: own
                .and_then(Deadline::period)
                .map(|period| now + period.duration()),
            ..Timer::default()
        };
        settings.note_audience(self);
    }

    /// The option that may be taken without a person.
    pub fn default_option(&self) -> Option<(usize, &ChoiceOption)> {
        self.request
            .default_option()
            .filter(|_| !self.timer.star_failed)
    }

    /// When silence takes the ★, if it will.
    pub fn default_due(&self) -> Option<Timestamp> {
        self.timer
            .deadline_at
            .filter(|_| self.timer.shown_at.is_some() && self.default_option().is_some())
    }

    /// Starts the clock, once in a round. Returns whether anything changed.
    pub fn show(&mut self, settings: &Settings, now: Timestamp) -> bool {
        let first = self.is_open() && self.timer.shown_at.is_none();
        if first {
            let timer = &mut self.timer;
            let deadline = timer.patience.map(|period| now + period.duration());
            timer.shown_at = Some(now);
            timer.deadline_at = deadline.map(|time| {
                if timer.standing {
                    settings.in_hours(time, 2 * HOUR)
                } else {
                    time
                }
            });
            timer.plan_reminder(settings);
        }
        first
    }

    /// Does whatever has fallen due.
    pub fn lapse(&mut self, settings: &Settings, now: Timestamp) -> Option<Lapse> {
        let has_passed = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
        if !self.is_open() {
            return None;
        }
        if has_passed(self.timer.deadline_at) {
            if self.timer.shown_at.is_none() || !self.take_default(Source::Deadline, None, now) {
                self.settle(State::Expired, None, now);
            }
            return Some(Lapse::Settled);
        }
        has_passed(self.timer.remind_at).then(|| {
            self.timer.reminders_sent += 1;
            self.timer.plan_reminder(settings);
            Lapse::Remind(self.timer.reminders_sent)
        })
    }

    /// Whether its deadline passing puts its run on "just decide".
    pub fn lapses_with_its_run(&self) -> bool {
        self.timer.standing && self.timer.deadline_at.is_some() && self.request.run.is_some()
    }
}
