//! The test's own account of the team: its people, tokens and settings.

use crate::support::{json::text, *};

/// The backup owner with whom a game begins.
pub const BACKUP: u32 = 6;
/// Never on any list.
pub const STRANGER: u32 = 7;

/// The platform's spelling of each person, by number.
#[derive(Clone)]
pub struct People(pub Vec<String>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Token {
    FirstAsker,
    SecondAsker,
    Answerer,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    Person(u32),
    Token(Token),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authority {
    Delegable,
    Owner,
    Policy,
}

/// Raises the requests whose `field` has the `value`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub field: &'static str,
    pub value: &'static str,
    pub authority: &'static str,
    pub quorum: u64,
}

#[derive(Clone, Debug)]
pub struct Team {
    pub owners: Vec<u32>,
    pub backups: Vec<u32>,
    pub policy: Vec<u32>,
    pub rules: Vec<Rule>,
}

impl People {
    pub fn id(&self, person: u32) -> &str {
        &self.0[person as usize]
    }

    /// Whom the server means by a name, such as a resolution's `by`.
    pub fn author(&self, name: &Value) -> Option<Author> {
        let name = name.as_str()?;
        if let Some(number) = self.0.iter().position(|id| id == name) {
            return Some(Author::Person(number as u32));
        }
        let is_named = |token: &Token| name == format!("token:{}", token.name());
        let token = Token::ALL.into_iter().find(is_named);
        Some(Author::Token(
            token.unwrap_or_else(|| panic!("nobody is named {name}")),
        ))
    }
}

impl Token {
    pub const ALL: [Self; 4] = [
        Self::FirstAsker,
        Self::SecondAsker,
        Self::Answerer,
        Self::Admin,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::FirstAsker => "first",
            Self::SecondAsker => "second",
            Self::Answerer => "answerer",
            Self::Admin => "boss",
        }
    }

    pub fn role(self) -> &'static str {
        match self {
            Self::FirstAsker | Self::SecondAsker => "ask",
            Self::Answerer => "answer",
            Self::Admin => "admin",
        }
    }

    pub fn may_answer(self) -> bool {
        self.role() != "ask"
    }
}

impl Authority {
    fn named(name: &str) -> Self {
        match name {
            "owner" => Self::Owner,
            "policy" => Self::Policy,
            _ => Self::Delegable,
        }
    }
}

impl Team {
    pub fn at_first() -> Self {
        Self {
            owners: vec![1, 2],
            backups: vec![BACKUP],
            policy: vec![5],
            rules: Vec::new(),
        }
    }

    /// The body of the request that makes these the server's settings.
    pub fn as_change(&self, people: &People) -> Value {
        let ids = |list: &[u32]| -> Value { list.iter().map(|&who| people.id(who)).collect() };
        let mut rules = Vec::new();
        for rule in &self.rules {
            let Rule {
                field,
                value,
                authority,
                quorum,
            } = rule;
            rules.push(format!("{field}:{value}={authority}+{quorum}"));
        }
        json!({
            "owners": ids(&self.owners), "backups": ids(&self.backups),
            "policy": ids(&self.policy), "rules": rules,
        })
    }

    fn rules_for(&self, decision: &Value) -> impl Iterator<Item = &Rule> {
        self.rules
            .iter()
            .filter(move |rule| decision[rule.field] == rule.value)
    }

    /// What the decision needs under the present rules, even if it was settled before them.
    pub fn authority(&self, decision: &Value) -> Authority {
        let stored = Authority::named(text(&decision["authority"]));
        let ruled = self
            .rules_for(decision)
            .map(|rule| Authority::named(rule.authority));
        ruled.fold(stored, Authority::max)
    }

    pub fn quorum(&self, decision: &Value) -> u64 {
        let stored = decision["quorum"].as_u64().unwrap_or(1);
        self.rules_for(decision)
            .map(|rule| rule.quorum)
            .fold(stored, u64::max)
    }
}
