//! A table of cases for each rule, and the cast that plays them.

mod answering;
mod approvals;
mod opening;
mod reuse;
mod runs;
mod silence;

use std::time::Duration;

use serde_json::{Value, json};

use crate::domain::{examples::merged, *};

pub const START: Timestamp = Timestamp::UNIX_EPOCH;
pub const HOUR: Duration = Duration::from_secs(3_600);

/// The `ask` token that asks unless a test says otherwise, and a second one.
pub const AGENT: i64 = 1;
pub const OTHER_AGENT: i64 = 2;

/// Owners U1 and U2, the backup U3, and the policy group U4.
pub fn team() -> Settings {
    team_with(json!({}))
}

pub fn team_with(fields: Value) -> Settings {
    let plain = json!({"owners": ["slack:U1", "slack:U2"], "backups": ["slack:U3"], "policy": ["slack:U4"]});
    serde_json::from_value(merged(plain, fields)).unwrap()
}

/// A choice between `postgresql`, which has the ★, and `sqlite`.
pub fn choice(fields: Value) -> Request {
    let plain = json!({
        "question": "Which database?",
        "options": ["PostgreSQL", "SQLite"],
        "recommendation": {"option": "postgresql"},
    });
    let request: Request = serde_json::from_value(merged(plain, fields)).unwrap();
    request.checked().unwrap()
}

pub fn approval(fields: Value) -> Request {
    let plain =
        json!({"kind": "approval", "question": "Deploy?", "key": "deploy", "subject": "v1"});
    let request: Request = serde_json::from_value(merged(plain, fields)).unwrap();
    request.checked().unwrap()
}

pub fn person(number: u32) -> Author {
    Author::Person(Person::bare(format!("slack:U{number}").parse().unwrap()))
}

pub fn caller(id: i64, role: Role, name: &str) -> Caller {
    let token = Token {
        id: TokenId(id),
        team: Some(TeamId(1)),
        role,
        name: name.to_owned(),
        created_at: START,
        revoked_at: None,
    };
    Caller {
        token,
        team: TeamId(1),
        team_name: "default".to_owned(),
    }
}

pub fn agent(id: i64) -> Author {
    Author::Token(caller(id, Role::Ask, "ask"))
}

pub fn answer_token(name: &str) -> Author {
    Author::Token(caller(8, Role::Answer, name))
}

pub fn admin() -> Author {
    Author::Token(caller(9, Role::Admin, "admin"))
}

pub fn try_open(
    id: i64,
    token: i64,
    request: Request,
    background: Background,
) -> Result<Decision, Refusal> {
    let new = NewDecision {
        team: TeamId(1),
        id: DecisionId(id),
        tag: "tag4567890".to_owned(),
        asker: Asker::Token(TokenId(token)),
        request,
        grouping: Grouping::Alone,
    };
    let mut events = open(new, background, &team(), START)?;
    Ok(events.pop().unwrap().into_decision())
}

/// D-1, asked by [`AGENT`]. The team has no channel, so its clock is running.
pub fn opened(request: Request) -> Decision {
    try_open(1, AGENT, request, Background::default()).unwrap()
}

pub fn answer(option: &str) -> Command<'static> {
    Command::Answer {
        round: None,
        answer: picking(option),
    }
}

pub fn picking(option: &str) -> Answer {
    Answer::Option {
        id: option.to_owned(),
        note: None,
    }
}

pub fn failure(round: u32) -> Command<'static> {
    let outcome = Outcome {
        round,
        result: OutcomeResult::Failed,
        detail: None,
    };
    Command::Report { outcome, run: None }
}

impl Decision {
    /// The decision after the command, under the settings and at the time.
    pub fn try_after(
        &self,
        command: Command,
        author: &Author,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let last = apply(self, command, author, settings, now)?.pop();
        Ok(last.map_or_else(|| self.clone(), Event::into_decision))
    }

    #[track_caller]
    pub fn after(&self, command: Command, author: &Author) -> Self {
        self.try_after(command, author, &team(), START).unwrap()
    }

    /// Once both reminders of an open-ended wait have gone out.
    pub fn escalated(&self) -> Self {
        let later = START + 36 * HOUR;
        let remind = |decision: &Self| {
            decision
                .try_after(Command::Lapse, &Author::System, &team(), later)
                .unwrap()
        };
        remind(&remind(self))
    }

    pub fn under(&self, new: &Settings) -> Self {
        let command = Command::AdoptSettings { old: &team() };
        self.try_after(command, &Author::System, new, START)
            .unwrap()
    }
}

/// What came of a command, in a few words: `sqlite Person`, `open`, or the kind of refusal.
pub fn told(result: Result<Decision, Refusal>) -> String {
    match result {
        Ok(decision) => match decision.resolution() {
            Some(given) => format!("{} {:?}", given.answers().next().unwrap(), given.source),
            None => decision.state().to_string(),
        },
        Err(Refusal::NotOwner(_) | Refusal::Forbidden(_)) => "forbidden".to_owned(),
        Err(Refusal::Invalid { field, .. }) => format!("invalid {field}"),
        Err(Refusal::Settled(_)) => "too late".to_owned(),
        Err(Refusal::StaleRound { .. }) => "stale".to_owned(),
        Err(Refusal::Conflict(_)) => "conflict".to_owned(),
        Err(other) => panic!("unexpected {other:?}"),
    }
}

pub fn outcome_of(decision: &Decision, command: Command, author: &Author) -> String {
    told(decision.try_after(command, author, &team(), START))
}
