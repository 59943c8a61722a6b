//! What silence does: reminders, and then the deadline.

use std::time::Duration;

use super::{Decision, Hold, Source, Status, Transition, command::Draft, discussion::UNTIL_CHASED};
use crate::domain::{
    AskerRun, ChoiceOption, Deadline, Period, Request, Settings, Silence, Timestamp,
};

const HOUR: Duration = Duration::from_secs(3_600);
const DEFAULT_DEADLINE: Deadline = Deadline::After(Period::seconds(24 * 3_600));
/// For a hook's question in a team that has set no deadline. A hook does not wait for a whole day.
const DEFAULT_HOOK_DEADLINE: Deadline = Deadline::After(Period::seconds(3_600));
/// Reminders come at a half and at three quarters of the wait. With no deadline, this is the wait.
const OPEN_ENDED: Duration = Duration::from_secs(48 * 3_600);
/// An approval with no deadline holds up work, so its first reminder comes sooner.
const FIRST_CHASE_OF_A_GATE: Duration = Duration::from_mins(45);
/// A wait shorter than this gets no reminders.
const WORTH_A_REMINDER: Duration = Duration::from_secs(600);
/// From this reminder on, the backup owners may answer. It is also the last.
const BACKUP_REMINDER: u32 = 2;

/// A round's clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timer {
    /// How long after its card is shown the round lapses.
    pub wait: Option<Period>,
    /// Whether that is the run's or the team's deadline, and not the request's own.
    pub is_inherited: bool,
    /// Whether it is a hook's question, whose ★ the team lets its deadline take. Nothing else does.
    pub is_for_hook: bool,
    pub is_for_approval: bool,
    pub reminders_sent: u32,
    /// It means nothing unless the decision is held.
    pub hold: Hold,
    /// Whether the ★ had failed in the run before this was asked, so that nothing takes it unasked.
    pub star_failed: bool,
    /// When the clock started. Until then, a deadline can only expire the decision.
    pub shown_at: Option<Timestamp>,
    pub deadline_at: Option<Timestamp>,
    pub remind_at: Option<Timestamp>,
}

impl Timer {
    /// Whether the backup owners have been reminded.
    pub fn is_escalated(&self) -> bool {
        self.reminders_sent >= BACKUP_REMINDER
    }

    pub(super) fn start(&mut self, settings: &Settings, now: Timestamp) {
        self.shown_at = Some(now);
        self.deadline_at = self.wait.map(|wait| now + wait.duration());
        // A request's own deadline does not wait for working hours.
        if self.is_inherited {
            self.deadline_at = self
                .deadline_at
                .map(|time| settings.in_hours(time, 2 * HOUR));
        }
        self.remind_at = self.next_reminder(settings);
    }

    /// Stops the clock until it is started afresh.
    pub(super) fn hold(&mut self, now: Timestamp) {
        self.shown_at = Some(now);
        self.deadline_at = None;
        self.hold = Hold::Begun;
        self.remind_at = Some(now + UNTIL_CHASED);
    }

    /// Has the clock start again when a new card is shown.
    pub(super) fn wait_for_new_card(&mut self) {
        self.shown_at = None;
        self.remind_at = None;
        if self.is_inherited || self.is_for_hook {
            self.deadline_at = None;
        }
    }

    /// For a choice that has lost its default, to which only a deadline of its own still applies.
    pub(super) fn drop_inherited_deadline(&mut self) {
        if self.is_inherited || self.is_for_hook {
            self.is_inherited = false;
            self.is_for_hook = false;
            self.wait = None;
            self.deadline_at = None;
        }
    }

    fn next_reminder(&self, settings: &Settings) -> Option<Timestamp> {
        let wait = self.wait.map_or(OPEN_ENDED, Period::duration);
        if self.is_escalated() || wait < WORTH_A_REMINDER {
            return None;
        }
        let quarters = self.reminders_sent + 2;
        let mut time = self.shown_at? + wait * quarters / 4;
        if self.is_for_approval && self.wait.is_none() && self.reminders_sent == 0 {
            time = self.shown_at? + FIRST_CHASE_OF_A_GATE;
        }
        let time = settings.in_hours(time, HOUR * self.reminders_sent);
        if self.deadline_at.is_some_and(|deadline| deadline <= time) {
            return None;
        }
        Some(time)
    }
}

/// How long a hook's question waits before its ★ is taken. None if it waits for a person.
fn hook_wait(request: &Request, settings: &Settings) -> Option<Period> {
    let may_take_star = settings.hook_defaults
        && request.assumed_authority
        && request.is_reversible()
        && request.available_star().is_some();
    if !may_take_star {
        return None;
    }
    settings.deadline.unwrap_or(DEFAULT_HOOK_DEADLINE).period()
}

impl Decision {
    /// When something next happens to it by itself.
    pub fn due_at(&self) -> Option<Timestamp> {
        if !self.is_open() {
            return None;
        }
        if let Some(tap) = &self.tap {
            return Some(tap.counts_at);
        }
        let snoozes = self.snoozes.iter().filter(|snooze| !snooze.is_over);
        let times = snoozes.map(|snooze| snooze.until);
        times
            .chain(self.timer.deadline_at)
            .chain(self.timer.remind_at)
            .min()
    }

    pub fn shown_at(&self) -> Option<Timestamp> {
        self.timer.shown_at
    }

    pub fn deadline_at(&self) -> Option<Timestamp> {
        self.timer.deadline_at
    }

    /// The option that may be taken without a person.
    pub fn default_option(&self) -> Option<(usize, &ChoiceOption)> {
        if self.timer.star_failed {
            return None;
        }
        self.request.default_option()
    }

    /// The option that its deadline takes.
    pub fn deadline_option(&self) -> Option<(usize, &ChoiceOption)> {
        if self.timer.is_for_hook {
            return self.request.available_star();
        }
        self.default_option()
    }

    /// When silence takes the ★, if it will.
    pub fn default_due(&self) -> Option<Timestamp> {
        if self.timer.shown_at.is_none() || self.deadline_option().is_none() {
            return None;
        }
        self.timer.deadline_at
    }

    /// Whether its deadline passing puts its asker's part of the run on "just decide".
    pub fn lapses_with_its_run(&self) -> bool {
        self.timer.is_inherited && self.timer.deadline_at.is_some() && self.request.run.is_some()
    }

    /// A copy with the deadline that it would have if its card were first shown at `now`.
    /// It is for drawing that card.
    pub fn as_shown_at(&self, settings: &Settings, now: Timestamp) -> Self {
        let mut shown = self.clone();
        if shown.awaits_its_card() {
            shown.timer.start(settings, now);
        }
        shown
    }

    fn awaits_its_card(&self) -> bool {
        self.is_open() && self.timer.shown_at.is_none()
    }
}

impl Draft<'_> {
    /// Sets the timer of a round that has just opened. Its clock starts when its card is shown.
    pub fn set_timer(&mut self, run: Option<AskerRun>) {
        let request = &self.decision.request;
        let mut timer = Timer {
            is_for_approval: self.decision.is_approval(),
            ..Timer::default()
        };
        if let (Some(run), Some((_, star))) = (run, request.star()) {
            timer.star_failed = run.has_failed(request, &star.id);
        }
        if let Some(wait) = hook_wait(request, self.settings)
            && !timer.star_failed
        {
            timer.wait = Some(wait);
            timer.is_for_hook = true;
        } else if let Some(own) = request.deadline {
            timer.wait = own.period();
            timer.deadline_at = timer.wait.map(|wait| self.now + wait.duration());
        } else if request.default_option().is_some() && !timer.star_failed {
            let inherited = run
                .and_then(|run| run.deadline())
                .or(self.settings.deadline);
            timer.wait = inherited.unwrap_or(DEFAULT_DEADLINE).period();
            timer.is_inherited = true;
        }
        self.decision.timer = timer;
        self.note_who_may_answer();
    }

    /// Starts or stops the clock of a hook's question, if the team has changed its mind about those.
    /// Returns whether it did.
    pub fn adopt_hook_deadline(&mut self) -> bool {
        let wait = hook_wait(&self.decision.request, self.settings);
        let is_held = self.decision.holds_its_deadline();
        let timer = &mut self.decision.timer;
        if timer.star_failed || wait.is_some() == timer.is_for_hook {
            return false;
        }
        timer.is_for_hook = wait.is_some();
        timer.wait = wait;
        if timer.shown_at.is_some() && !is_held {
            timer.start(self.settings, self.now);
        }
        true
    }

    /// In a team with no channel there is no card to wait for.
    pub fn start_clock_if_no_card(&mut self) {
        if self
            .settings
            .destinations(&self.decision.request)
            .is_empty()
        {
            self.decision.timer.start(self.settings, self.now);
        }
    }

    pub fn show(&mut self, round: u32) {
        if self.decision.round == round
            && self.decision.awaits_its_card()
            && !self.decision.is_unseen
        {
            self.decision.timer.start(self.settings, self.now);
            self.record(Transition::Shown);
        }
    }

    pub fn lapse(&mut self) {
        let now = self.now;
        let has_passed = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
        if !self.decision.needs_an_answer() {
            return;
        }
        if has_passed(self.decision.default_due()) {
            self.take_default(Source::Deadline, None);
        } else if has_passed(self.decision.timer.deadline_at) {
            self.end_round(Status::Expired { at: now }, Transition::Expired);
        } else if !has_passed(self.decision.timer.remind_at) {
            self.end_snoozes();
        } else if self.decision.holds_its_deadline() {
            self.chase();
        } else {
            let timer = &mut self.decision.timer;
            timer.reminders_sent += 1;
            timer.remind_at = timer.next_reminder(self.settings);
            self.note_who_may_answer();
            self.record(Transition::Reminded);
        }
    }

    /// Silence spares what another asker asked, what nobody saw, what is being discussed, and what
    /// set its own deadline.
    pub fn follow_silence(&mut self, lapsed: &Decision) {
        if Silence::of(&self.decision) == Silence::of(lapsed) && self.decision.lapses_with_its_run()
        {
            self.take_default(Source::Defaults, None);
        }
    }
}
