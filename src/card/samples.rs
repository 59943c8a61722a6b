//! One of each kind of message, made up, for a platform to check without posting it.

use serde_json::json;

use super::{
    Audience, Called, Card, Form, Listed, Location, SettingsPart, Spot, batch, decision, digest,
    forms, morning, pending, settings,
};
use crate::domain::{
    self, Answer, Asker, Author, Background, Command, Decision, DecisionId, Event, Grouping,
    Intent, Mark, Material, NewDecision, Owner, Person, Principal, Refusal, Request, Settings,
    Team, TeamId, Timestamp, TokenId, Window, apply,
};

pub struct Samples {
    pub cards: Vec<(&'static str, Card)>,
    pub forms: Vec<(&'static str, Form)>,
}

fn last(events: Result<Vec<Event>, Refusal>) -> Decision {
    let mut events = events.expect("a sample is valid");
    events.pop().expect("it has changed").into_decision()
}

fn opened(request: serde_json::Value, settings: &Settings, now: Timestamp) -> Decision {
    let request: Request = serde_json::from_value(request).expect("a sample is valid");
    let new = NewDecision {
        team: TeamId(1),
        id: DecisionId(1),
        tag: "sample".to_owned(),
        asker: Asker::Token(TokenId(1)),
        request: request.checked().expect("a sample is valid"),
        grouping: Grouping::Alone,
    };
    last(domain::open(new, Background::default(), settings, now))
}

/// `owner` is whoever the cards mention.
pub fn all(owner: Principal) -> Samples {
    let now = chrono::Utc::now();
    let settings = Settings {
        owners: vec![Owner::Named(owner.clone())],
        ..Settings::default()
    };
    let choice = json!({
        "question": "Which database?", "context": "See `db.rs`:\n```\nopen()\n```\nhttps://example.com/",
        "options": ["PostgreSQL", "SQLite"], "recommendation": {"option": "sqlite"}, "run": "build",
    });
    let choice = opened(choice, &settings, now);
    let approval = opened(
        json!({"question": "Deploy?", "kind": "approval", "subject": "4f2a91c"}),
        &settings,
        now,
    );
    let tap = Command::Tap {
        round: 1,
        intent: Intent::Answer(Answer::Defaults),
        mark: "sample".to_owned(),
    };
    let author = Author::Person(Person::bare(owner.clone()));
    let tapped = last(apply(&choice, tap, &author, &settings, now));

    let called = Called::all(settings.owners.clone());
    let audience = Audience {
        asked: called.clone(),
        ..Audience::default()
    };
    let open = [choice.clone()];
    let listed = Listed {
        decision: choice.clone(),
        team: None,
        waiting: 1,
        looks_like: None,
    };
    let cards = vec![
        ("choice", decision(&choice, &audience)),
        ("approval", decision(&approval, &audience)),
        ("answer that can be undone", decision(&tapped, &audience)),
        ("settled card", decision(&tapped.as_if_counted(), &audience)),
        ("batch", batch::card(&open, &called)),
        ("queue", pending::list(&[listed], &owner, Spot::START)),
        ("morning", morning::card(&open, 0, &called)),
        ("digest", digest_of(&choice, now)),
    ];
    let team = Team {
        id: TeamId(1),
        name: "sample".to_owned(),
        settings,
    };
    let forms = vec![
        ("answer form", forms::custom(&choice, Location::CARD)),
        (
            "settings form",
            settings::forms::form(&team, SettingsPart::Mine, &owner),
        ),
    ];
    Samples { cards, forms }
}

fn digest_of(waiting: &Decision, now: Timestamp) -> Card {
    let mark = Mark { at: now, seq: 0 };
    let material = Material {
        window: Window {
            from: mark,
            to: mark,
        },
        zone: chrono_tz::Tz::UTC,
        news: Vec::new(),
        previous: Vec::new(),
        open: vec![waiting.clone()],
        unread: 0,
        undelivered: [waiting.id()].into(),
        uncollected: [].into(),
        repeats: Vec::new(),
        learnings: Vec::new(),
    };
    let sheet = digest::Sheet {
        decision: Box::new(waiting.clone()),
        url: Some("https://example.com/".to_owned()),
    };
    let view = digest::DigestView {
        digest: &material.whole_digest(),
        tag: "sample",
        title: digest::title("sample", material.window, false),
        sheets: [(waiting.id(), sheet)].into(),
        open: [waiting.id()].into(),
    };
    digest::message::card(&view, false)
}
