//! Independent decisions that share one message, and are confirmed together.

use std::{fmt, str::FromStr};

use crate::domain::{
    Answer, ChoiceOption, Decision, DecisionId, Kind, Refusal, Request, as_text, fingerprint,
    limits, read_typed, text,
};

/// Written `B-12`, after its first member, which holds its cards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BatchId(pub DecisionId);

impl fmt::Display for BatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "B-{}", self.0.0)
    }
}

impl FromStr for BatchId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let first = text
            .trim()
            .strip_prefix(['B', 'b'])
            .and_then(|rest| format!("D{rest}").parse().ok());
        first
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a batch id; write it like B-12"))
    }
}

as_text!(BatchId, "examples": ["B-1"]);

impl Refusal {
    /// The same refusal, naming the member of a batch that it is about.
    pub fn of_member(self, index: usize) -> Self {
        match self {
            Self::Invalid { field, problem } => {
                Self::invalid(format!("decisions[{index}].{field}"), problem)
            }
            other => other,
        }
    }
}

pub fn checked(requests: Vec<Request>) -> Result<Vec<Request>, Refusal> {
    if !(1..=limits::BATCH).contains(&requests.len()) {
        return Err(Refusal::invalid(
            "decisions",
            format!("a batch holds from 1 to the limit of {}", limits::BATCH),
        ));
    }
    let mut members: Vec<Request> = Vec::new();
    for (index, request) in requests.into_iter().enumerate() {
        let request = request
            .checked()
            .map_err(|refusal| refusal.of_member(index))?;
        let problem = if request.kind == Kind::Approval || request.options.is_empty() {
            Some(("options", "a batch holds only choices that have options"))
        } else if members
            .iter()
            .any(|first| (&first.channel, &first.project) != (&request.channel, &request.project))
        {
            Some((
                "channel",
                "a batch is one message, so its members need the same `channel` and `project`",
            ))
        } else if request.request_id.is_some()
            && members
                .iter()
                .any(|other| other.request_id == request.request_id)
        {
            Some(("request_id", "each member needs its own"))
        } else {
            None
        };
        problem.map_or(Ok(()), |(field, problem)| {
            Err(Refusal::invalid(field, problem).of_member(index))
        })?;
        members.push(request);
    }
    Ok(members)
}

impl Decision {
    /// The option that the person has picked, and not yet confirmed.
    pub fn pick_of(&self, person: &str) -> Option<(usize, &ChoiceOption)> {
        self.request.by_id(self.trail.picks.get(person)?)
    }

    pub fn pick(&mut self, person: &str, round: u32, number: usize) -> Result<(), Refusal> {
        self.answerable(Some(round))?;
        let choice = self
            .request
            .by_number(number)
            .filter(|choice| choice.can_be_chosen());
        let id = choice
            .ok_or_else(|| self.about(format!("{number} is not an option that can be chosen")))?
            .id
            .clone();
        self.trail.picks.insert(person.to_owned(), id);
        Ok(())
    }

    fn about(&self, problem: String) -> Refusal {
        Refusal::invalid(
            "answers",
            format!(
                "for {}, “{}”: {problem}",
                self.id,
                text::shorten(&text::one_line(&self.request.question), 80)
            ),
        )
    }
}

/// Reads `1, 3, 2`: an option for each member that is open, in order. Returns their numbers.
pub fn read_picks(open: &[&Decision], typed: &str) -> Result<Vec<usize>, Refusal> {
    let parts: Vec<&str> = if typed.contains([',', ';']) {
        typed.split([',', ';']).map(str::trim).collect()
    } else {
        typed.split_whitespace().collect()
    };
    if parts.contains(&"") {
        return Err(Refusal::invalid(
            "answers",
            "one of the answers is blank; give one option for each open question",
        ));
    }
    let counts = format!(
        "{} answers came for {} open questions",
        parts.len(),
        open.len()
    );
    match (open.get(parts.len()), open.last()) {
        (_, None) => {
            return Err(Refusal::Conflict(
                "Every question in this batch is settled already.".to_owned(),
            ));
        }
        (Some(first_missing), _) => {
            return Err(first_missing.about(format!("no answer was given; {counts}")));
        }
        (None, Some(last)) if parts.len() > open.len() => {
            return Err(last.about(format!("this is the last question, but {counts}")));
        }
        _ => {}
    }
    let read = |(decision, part): (&&Decision, &str)| {
        let chosen = match read_typed(&decision.request, part) {
            Err(_)
                if part
                    .parse()
                    .is_ok_and(|number| decision.request.by_number(number).is_some()) =>
            {
                return Err(decision.about(format!(
                    "{part} could mean two options; write #{part} for the one numbered so"
                )));
            }
            Ok(Answer::Option { id, note: None }) => decision
                .request
                .by_id(&id)
                .filter(|(_, choice)| choice.can_be_chosen()),
            _ => None,
        };
        chosen.map(|(number, _)| number).ok_or_else(|| {
            decision.about(format!(
                "{} is not an option that can be chosen",
                part.trim_start_matches('#')
            ))
        })
    };
    open.iter().zip(parts).map(read).collect()
}

/// Stands for exactly the combination that the person sees, once each open member has their pick.
pub fn combination(members: &[Decision], person: &str) -> Option<String> {
    let open = members.iter().filter(|member| member.is_open());
    let picks: Vec<_> = open
        .map(|member| Some((member.id, member.round, member.pick_of(person)?.0)))
        .collect::<Option<_>>()?;
    (!picks.is_empty()).then(|| fingerprint(&picks))
}
