//! A team's rules, which raise the authority that certain requests need, or make them irreversible.

use std::{fmt, str::FromStr};

use crate::domain::{Authority, Category, Kind, Request, as_text, limits, text};

const IRREVERSIBLE: &str = "irreversible";

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub(in crate::domain) subject: Subject,
    pub(in crate::domain) authority: Authority,
    /// How many people an approval needs. It means nothing for a choice.
    pub(in crate::domain) quorum: u32,
    pub(in crate::domain) is_irreversible: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::domain) enum Subject {
    Key(String),
    Category(Category),
}

impl Rule {
    /// A rule that demands only what every request has is how people remove one.
    pub(super) fn has_effect(&self) -> bool {
        self.authority != Authority::Delegable || self.quorum > 1 || self.is_irreversible
    }

    /// Raises the request to what the rule demands, if it is about that request.
    pub(in crate::domain) fn raise(&self, request: &mut Request) {
        let applies = match &self.subject {
            Subject::Key(key) => request
                .key
                .as_deref()
                .is_some_and(|asked| text::slug(asked) == *key),
            Subject::Category(category) => request.category == *category,
        };
        if !applies {
            return;
        }
        request.authority = request.authority.max(self.authority);
        request.quorum = request.quorum.map(|quorum| quorum.max(self.quorum));
        if self.authority != Authority::Delegable {
            request.assumed_authority = false;
        }
        // Only a person settles an approval anyway.
        if self.is_irreversible && request.kind == Kind::Choice {
            request.reversible = Some(false);
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Subject::Key(key) => write!(f, "key:{key}=")?,
            Subject::Category(category) => write!(f, "category:{category}=")?,
        }
        let mut demands = Vec::new();
        if self.authority != Authority::Delegable || !self.is_irreversible {
            demands.push(self.authority.to_string());
        }
        if self.quorum > 1 {
            demands.push(self.quorum.to_string());
        }
        if self.is_irreversible {
            demands.push(IRREVERSIBLE.to_owned());
        }
        f.write_str(&demands.join("+"))
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let wrong = || {
            format!(
                "`{written}` is not a rule; write it like key:deploy=policy, key:deploy=owner+2, \
                 key:drop_table=irreversible or category:architecture=owner"
            )
        };
        let (subject, demand) = written.rsplit_once('=').ok_or_else(wrong)?;
        let (kind, name) = subject.split_once(':').ok_or_else(wrong)?;
        let subject = match text::slug(kind).as_str() {
            "key" => {
                let key = text::exact("key", name, limits::NAME)
                    .map_err(|refusal| refusal.to_string())?;
                Subject::Key(text::slug(&key))
            }
            "category" => Subject::Category(name.parse()?),
            _ => return Err(wrong()),
        };
        let mut rule = Self {
            subject,
            authority: Authority::Delegable,
            quorum: 1,
            is_irreversible: false,
        };
        for (position, part) in demand.split('+').enumerate() {
            if text::slug(part) == IRREVERSIBLE {
                rule.is_irreversible = true;
            } else if let Ok(quorum) = part.parse() {
                rule.quorum = quorum;
            } else if position == 0 {
                rule.authority = part
                    .parse()
                    .map_err(|problem| format!("{problem}, {IRREVERSIBLE}"))?;
            } else {
                return Err(wrong());
            }
        }
        if !(1..=limits::OWNERS as u32).contains(&rule.quorum) {
            return Err(wrong());
        }
        Ok(rule)
    }
}

as_text!(Rule, "examples": ["key:deploy=policy"]);
