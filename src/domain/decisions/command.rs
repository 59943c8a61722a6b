//! The one door: every change to a decision is a command, which `apply` authorises and carries out.

use super::{
    Answer, Body, Decision, Delay, Event, Intent, Outcome, Resolution, Revision, Status,
    Transition, Vote, batch::Pick, event::Events,
};
use crate::domain::{Agent, Author, Erasure, Person, Refusal, Run, Settings, Timestamp};

/// Something that an author wants done to one decision.
///
/// A `round` is the one that the author saw. A `run` is the decision's own, as it is stored.
pub enum Command<'a> {
    /// Answers a choice. From a token, the name of a vote also votes on an approval.
    Answer {
        round: Option<u32>,
        answer: Answer,
    },
    Vote {
        round: Option<u32>,
        vote: Vote,
    },
    /// What a person in chat does to settle it. It counts once the wait for Undo has passed.
    Tap {
        round: u32,
        intent: Intent,
        mark: String,
    },
    /// The wait has passed. The author is whoever tapped.
    CountTap,
    Undo,
    /// Takes a rejection back.
    Reopen {
        round: Option<u32>,
    },
    Snooze {
        round: u32,
        delay: Delay,
    },
    /// Changes the answer of a settled choice.
    Overrule {
        round: Option<u32>,
        answer: Answer,
    },
    /// Picks an answer to a batch's member, to be confirmed later.
    Pick {
        round: u32,
        pick: Pick,
    },
    /// Takes the ★, because the author told the whole run to "just decide".
    JustDecide,
    Assign {
        to: Person,
    },
    /// Gives a joiner a card of its own, as it is not the same decision as its precedent.
    SplitOff,
    /// Puts a question to the asker.
    Discuss {
        round: Option<u32>,
        text: String,
    },
    Reply {
        text: String,
    },
    /// `sharers` are the other decisions on its card.
    Revise {
        revision: Revision,
        sharers: &'a [Decision],
        run: Option<&'a Run>,
    },
    Report {
        outcome: Outcome,
        run: Option<&'a Run>,
    },
    /// Withdraws it. Of an approval, `only_run` withdraws just that run's wait.
    Cancel {
        only_run: Option<&'a str>,
    },
    /// The run is being cancelled. What the author may not withdraw is left as it is.
    CancelRun {
        name: &'a str,
    },
    /// The author asked for the identical approval, and now waits for this one too.
    Join {
        run: Option<&'a str>,
        session: Option<&'a str>,
    },
    AllowForProject {
        hours: u32,
    },
    RevokeStanding,
    /// The asker reports what a person answered at its own keyboard.
    NoteKeyboard {
        answer: String,
    },
    /// A newer approval under the same key was asked.
    Outdate {
        newer: &'a Decision,
    },
    PickUp,
    /// Its agent has been told that it was overruled.
    HearOverrule,
    /// Something happened to a decision that this one shares a card with, or took its answer from.
    Follow {
        leader: &'a Decision,
        transition: Transition,
        run: Option<&'a Run>,
        /// An earlier follower that had to leave the card, and now has one of its own.
        moved: Option<&'a Decision>,
    },

    // The rest are the system's alone.
    /// The round's card has been shown.
    Show {
        round: u32,
    },
    /// A new choice has named it as its precedent, and waits on its card.
    TakeJoiner,
    /// The card that it shares has shown its agent and lead-in.
    List,
    /// Someone is about to answer from a view of the card that did not list its agent.
    Unlist,
    /// A standing approval has just been given on `origin`, and may cover this one too.
    UseStanding {
        origin: &'a Decision,
    },
    AgentLeft(&'a Agent),
    AgentReturned,
    RunFinished {
        name: &'a str,
    },
    /// Does whatever has fallen due: a reminder, or the deadline.
    Lapse,
    /// Another decision of its run met the run's or the team's deadline unanswered.
    FollowSilence {
        lapsed: &'a Decision,
    },
    /// Its plan no longer asks it.
    DropFromPlan,
    /// The team's settings have just changed from `old`.
    AdoptSettings {
        old: &'a Settings,
    },
    /// Leaves a shared card, unless the decision that the card shows can stand for it.
    CheckSharing {
        shown: &'a Decision,
    },
    Erase(&'a Erasure),
}

impl Command<'_> {
    fn is_for_the_system_alone(&self) -> bool {
        matches!(
            self,
            Self::Show { .. }
                | Self::TakeJoiner
                | Self::List
                | Self::Unlist
                | Self::UseStanding { .. }
                | Self::AgentLeft(_)
                | Self::AgentReturned
                | Self::RunFinished { .. }
                | Self::Lapse
                | Self::FollowSilence { .. }
                | Self::DropFromPlan
                | Self::AdoptSettings { .. }
                | Self::CheckSharing { .. }
                | Self::Erase(_)
        )
    }
}

/// Returns what the command does to the decision, or why the author may not do it.
/// No events means that nothing had to change, so a repeated command is harmless.
pub fn apply(
    decision: &Decision,
    command: Command,
    author: &Author,
    settings: &Settings,
    now: Timestamp,
) -> Result<Vec<Event>, Refusal> {
    if command.is_for_the_system_alone() && !matches!(author, Author::System) {
        return Err(Refusal::Forbidden(
            "only the server itself does this".to_owned(),
        ));
    }
    let mut draft = Draft {
        decision: decision.clone(),
        events: Events::of(decision),
        author,
        settings,
        now,
    };
    match command {
        Command::Answer { round, answer } => draft.answer(round, answer)?,
        Command::Vote { round, vote } => draft.vote(round, vote)?,
        Command::Overrule { round, answer } => draft.overrule(round, &answer)?,
        Command::Tap {
            round,
            intent,
            mark,
        } => draft.tap(round, intent, &mark)?,
        Command::CountTap => draft.count_tap()?,
        Command::Undo => draft.undo()?,
        Command::Reopen { round } => draft.reopen(round)?,
        Command::Snooze { round, delay } => draft.snooze(round, delay)?,
        Command::Pick { round, pick } => draft.pick(round, pick)?,
        Command::RunFinished { name } => draft.note_run_finished(name),
        Command::JustDecide => draft.just_decide(),
        Command::Assign { to } => draft.assign(&to)?,
        Command::Discuss { round, text } => draft.discuss(round, &text)?,
        Command::Reply { text } => draft.reply(&text)?,
        Command::Revise {
            revision,
            sharers,
            run,
        } => draft.revise(revision, sharers, run)?,
        Command::Report { outcome, run } => draft.report(outcome, run)?,
        Command::Cancel { only_run } => draft.cancel(only_run)?,
        Command::CancelRun { name } => draft.cancel_with_run(name),
        Command::Join { run, session } => draft.join(run, session),
        Command::AllowForProject { hours } => draft.allow_for_project(hours)?,
        Command::RevokeStanding => draft.revoke_standing()?,
        Command::NoteKeyboard { answer } => draft.note_keyboard(&answer)?,
        Command::Outdate { newer } => draft.outdate(newer),
        // Anyone with the agent's token may read an overrule, so that does not show that it has heard.
        Command::PickUp if decision.is_overruled() && decision.agent_id().is_some() => {}
        Command::PickUp | Command::HearOverrule => draft.pick_up(),
        Command::Follow {
            leader,
            transition,
            run,
            moved,
        } => draft.follow(leader, transition, run, moved)?,
        Command::SplitOff => draft.split_off()?,
        Command::TakeJoiner => draft.take_joiner(),
        Command::List => draft.list(),
        Command::Unlist => draft.unlist(),
        Command::UseStanding { origin } => draft.use_standing(origin),
        Command::AgentLeft(agent) => draft.note_agent_left(agent),
        Command::AgentReturned => draft.note_agent_returned(),
        Command::Show { round } => draft.show(round),
        Command::Lapse => draft.lapse(),
        Command::FollowSilence { lapsed } => draft.follow_silence(lapsed),
        Command::DropFromPlan => draft.supersede(),
        Command::AdoptSettings { old } => draft.adopt_settings(old),
        Command::CheckSharing { shown } => draft.check_sharing(shown),
        Command::Erase(erasure) => draft.erase(erasure),
    }
    Ok(draft.events.into_list())
}

/// A copy of the decision, on which one command works. A refusal throws the copy away.
pub(super) struct Draft<'a> {
    pub decision: Decision,
    pub events: Events,
    pub author: &'a Author,
    pub settings: &'a Settings,
    pub now: Timestamp,
}

impl Draft<'_> {
    pub fn record(&mut self, transition: Transition) {
        self.events.record(transition, &self.decision);
    }

    /// Refuses unless the author may settle this very decision.
    pub fn require_permission(&self) -> Result<(), Refusal> {
        self.author.may_answer(self.settings, &self.decision)
    }

    /// Refuses unless the round is open and the author may settle it.
    pub fn require_open_to_author(&self, round: Option<u32>) -> Result<(), Refusal> {
        // In chat, whoever comes too late is told who won, whether or not they could have answered.
        if self.author.person().is_some() {
            self.decision.answerable(round)?;
        }
        self.require_permission()?;
        self.decision.answerable(round)
    }

    pub fn note_who_may_answer(&mut self) {
        self.decision.could_answer = self.settings.audience(&self.decision);
    }

    pub fn resolve(&mut self, resolution: Resolution, transition: Transition) {
        let resolution = Box::new(resolution);
        self.end_round(
            Status::Resolved {
                resolution,
                at: self.now,
            },
            transition,
        );
    }

    pub fn end_round(&mut self, status: Status, transition: Transition) {
        self.note_who_may_answer();
        self.decision.status = status;
        self.decision.tap = None;
        if let Body::Choice(choice) = &mut self.decision.body {
            choice.picks.clear();
        }
        // A plan takes its answers in the same transaction.
        if self.decision.plan().is_some() && transition == Transition::Resolved {
            self.decision.picked_up_at = Some(self.now);
        }
        self.record(transition);
    }

    fn pick_up(&mut self) {
        if self.decision.awaits_pickup() {
            self.decision.picked_up_at = Some(self.now);
            self.record(Transition::PickedUp);
        }
    }
}
