//! A team's rules, which raise the authority that certain requests need.

use std::{fmt, str::FromStr};

use crate::domain::{Authority, Category, Request, as_text, limits, text};

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub(in crate::domain) subject: Subject,
    pub(in crate::domain) authority: Authority,
    /// How many people an approval needs. It means nothing for a choice.
    pub(in crate::domain) quorum: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::domain) enum Subject {
    Key(String),
    Category(Category),
}

impl Rule {
    /// A rule that demands only what every request has is how people remove one.
    pub(super) fn has_effect(&self) -> bool {
        self.authority != Authority::Delegable || self.quorum > 1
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
        if applies {
            request.authority = request.authority.max(self.authority);
            request.quorum = request.quorum.map(|quorum| quorum.max(self.quorum));
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Subject::Key(key) => write!(f, "key:{key}={}", self.authority)?,
            Subject::Category(category) => write!(f, "category:{category}={}", self.authority)?,
        }
        if self.quorum > 1 {
            write!(f, "+{}", self.quorum)?;
        }
        Ok(())
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let wrong = || {
            format!(
                "`{written}` is not a rule; write it like key:deploy=policy, key:deploy=owner+2 \
                 or category:architecture=owner"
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
        let (authority, quorum) = demand.split_once('+').unwrap_or((demand, "1"));
        let quorum: u32 = quorum.parse().map_err(|_| wrong())?;
        if !(1..=limits::OWNERS as u32).contains(&quorum) {
            return Err(wrong());
        }
        Ok(Self {
            subject,
            authority: authority.parse()?,
            quorum,
        })
    }
}

as_text!(Rule, "examples": ["key:deploy=policy"]);
