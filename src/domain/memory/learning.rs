//! Learnings: patterns in what people choose. They inform recommendations, and never settle anything.

use std::{collections::BTreeSet, fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Agreement, ChoiceOption, Decision, DecisionId, Kind, Refusal, Request, Timestamp, Wording,
    as_text, fingerprint, limits, text, words,
};

/// The confidence with which a learning starts, from a pattern or from a person.
const FROM_A_PATTERN: f64 = 0.85;
const FROM_A_PERSON: f64 = 0.9;
const AGREEMENT: f64 = 0.05;
const CONTRADICTION: f64 = -0.1;
const USED_FROM: f64 = 0.4;
const RETIRED_BELOW: f64 = 0.2;
/// A pattern is looked for in this many answers, and a card counts as many.
pub const LAST_FEW: usize = 5;
/// They are picked from this many on the theme.
pub const ANSWERS_READ: usize = 40;
const DEPARTURES: usize = 2;
const EVIDENCE_KEPT: usize = 20;
const QUOTED: usize = 80;

/// Written `L-3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LearningId(pub i64);

impl fmt::Display for LearningId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "L-{}", self.0)
    }
}

impl FromStr for LearningId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text
            .trim()
            .trim_start_matches(['L', 'l'])
            .trim_start_matches('-')
            .parse();
        number
            .map(Self)
            .map_err(|_| format!("`{text}` is not a learning's id; write it like L-3"))
    }
}

as_text!(LearningId, "examples": ["L-1"]);

words! {
    Standing { Active = "active", Confirmed = "confirmed", Retired = "retired", Dismissed = "dismissed" }
}

/// Where a learning applies. What is left out means all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reach {
    pub project: Option<String>,
    pub agents: BTreeSet<String>,
    pub phases: BTreeSet<String>,
}

/// What is being decided, as far as patterns go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Subject {
    pub key: Option<String>,
    pub question: String,
    pub options: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sighting {
    pub decision: DecisionId,
    pub agreed: bool,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Learning {
    pub id: LearningId,
    pub sentence: String,
    pub status: Standing,
    pub confidence: f64,
    pub scope: Reach,
    /// With `answer`, what lets answers bear on it and cards show it. One that a person adds may have neither.
    pub subject: Option<Subject>,
    pub answer: Option<String>,
    /// The latest last.
    pub evidence: Vec<Sighting>,
    /// The last few answers in its project, from any agent and phase, which is what cards count.
    pub recent: Vec<Sighting>,
    /// None if it was found as a pattern.
    pub added_by: Option<String>,
    /// Whoever last confirmed or dismissed it.
    pub judged_by: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What a card says of a learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Habit {
    pub learning: LearningId,
    pub answer: String,
    pub chosen: usize,
    pub of: usize,
}

/// What a person gives to add a learning.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lesson {
    pub sentence: String,
    pub scope: Reach,
    pub key: Option<String>,
    pub answer: Option<String>,
}

fn folded(text: &str) -> String {
    text::one_line(text).to_lowercase()
}

impl Subject {
    pub fn of(request: &Request) -> Self {
        let options = request
            .options
            .iter()
            .map(|choice| folded(&choice.label))
            .collect();
        Self {
            key: request.key.as_deref().map(text::slug),
            question: request.question.clone(),
            options,
        }
    }

    /// Equal for all subjects that may be alike, so that they can be looked up.
    pub fn similarity_key(&self) -> String {
        match &self.key {
            Some(key) => key.clone(),
            None if Wording::of_texts(&self.options).is_telling() => {
                format!("?{}", fingerprint(&self.options))
            }
            None => format!("?{}", fingerprint(&folded(&self.question))),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        if self.key.is_some() || other.key.is_some() {
            return self.key == other.key;
        }
        let (options, is_same) = (
            Wording::of_texts(&self.options),
            folded(&self.question) == folded(&other.question),
        );
        if !options.is_telling() {
            return is_same && !Wording::of_texts(&other.options).is_telling();
        }
        let is_reworded = || {
            let [ours, theirs] = [self, other].map(|it| Wording::of_texts([&it.question]));
            ours.overlaps(&theirs) && ours.and(&options).resembles(&theirs.and(&options))
        };
        self.options == other.options && (is_same || is_reworded())
    }
}

impl Reach {
    fn of(requests: &[&Request]) -> Self {
        let named = |part: fn(&Request) -> &Option<String>| {
            requests
                .iter()
                .map(|it| part(it).clone())
                .collect::<Option<BTreeSet<String>>>()
                .unwrap_or_default()
        };
        let project = Some(named(|it| &it.project))
            .filter(|all| all.len() == 1)
            .and_then(|all| all.first().cloned());
        Self {
            project,
            agents: named(|it| &it.agent),
            phases: named(|it| &it.phase),
        }
    }

    fn widen(&mut self, other: Self) {
        self.project = other
            .project
            .filter(|theirs| self.project.as_ref() == Some(theirs));
        for (ours, theirs) in [
            (&mut self.agents, other.agents),
            (&mut self.phases, other.phases),
        ] {
            if ours.is_empty() || theirs.is_empty() {
                ours.clear()
            } else {
                ours.extend(theirs)
            }
        }
    }

    fn covers(&self, request: &Request) -> bool {
        self.takes_in([&request.project, &request.agent, &request.phase], false)
    }

    /// Whether it applies to the project, agent and phase. `unnamed` is the verdict on one that is not given.
    pub fn takes_in(&self, [project, agent, phase]: [&Option<String>; 3], unnamed: bool) -> bool {
        let holds = |names: Vec<&String>, given: &Option<String>| {
            names.is_empty()
                || given.as_ref().map_or(unnamed, |given| {
                    names.iter().any(|it| text::same(it, given))
                })
        };
        holds(self.project.iter().collect(), project)
            && holds(self.agents.iter().collect(), agent)
            && holds(self.phases.iter().collect(), phase)
    }
}

impl Sighting {
    /// An overrule takes the place of the answer that it changes, which is returned.
    fn join(&self, list: &mut Vec<Self>, most: usize) -> Option<Self> {
        let earlier = list
            .iter()
            .position(|it| it.decision == self.decision)
            .map(|at| list.remove(at));
        list.push(self.clone());
        list.drain(..list.len().saturating_sub(most));
        earlier
    }
}

impl Decision {
    /// The answer that it teaches: a person's, to a choice, and not one that a failure forced.
    pub fn lesson(&self) -> Option<&str> {
        self.agreement().filter(|_| self.last_failure().is_none())?;
        Some(self.resolution()?.text())
    }

    /// Whether its lesson went against the ★, or is in the person's own words.
    pub fn departs(&self) -> bool {
        let is_custom = self.resolution().is_some_and(|it| it.custom.is_some());
        self.lesson().is_some() && (is_custom || self.agreement() == Some(Agreement::Overridden))
    }

    /// Whether these are as many answers to its like, in its project, as a pattern is looked for in.
    pub fn follows_on(&self, answered: &[Self]) -> bool {
        let subject = Subject::of(self.request());
        let is_alike = |it: &Self| {
            it.request().project == self.request().project
                && subject.is_like(&Subject::of(it.request()))
        };
        answered.len() >= LAST_FEW && answered.iter().all(is_alike)
    }

    /// A cheap test that any pattern passes.
    pub fn is_repeated_in(&self, answered: &[Self]) -> bool {
        self.lesson().is_some_and(|answer| {
            answered.iter().filter(|it| it.teaches(answer)).count() >= DEPARTURES
        })
    }

    fn teaches(&self, answer: &str) -> bool {
        self.lesson()
            .is_some_and(|taught| folded(taught) == folded(answer))
    }

    fn sighting(&self, answer: &str) -> Sighting {
        Sighting {
            decision: self.asked_as(),
            agreed: self.teaches(answer),
            at: self.settled_at().unwrap_or(self.created_at()),
        }
    }
}

impl Learning {
    fn new(id: LearningId, sentence: String, scope: Reach, now: Timestamp) -> Self {
        Self {
            id,
            sentence,
            status: Standing::Active,
            confidence: FROM_A_PATTERN,
            scope,
            subject: None,
            answer: None,
            evidence: Vec::new(),
            recent: Vec::new(),
            added_by: None,
            judged_by: None,
            created_at: now,
            updated_at: now,
        }
    }

    pub fn added(
        id: LearningId,
        lesson: Lesson,
        by: &str,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let name =
            |field: &str, name: &String| text::exact(field, &text::one_line(name), limits::NAME);
        let names = |field: &str, all: &BTreeSet<String>| match all.len() {
            0..=limits::OPTIONS => all.iter().map(|it| name(field, it)).collect(),
            _ => Err(Refusal::invalid(
                field,
                format!("over the limit of {}", limits::OPTIONS),
            )),
        };
        let Lesson {
            sentence,
            scope,
            key,
            answer,
        } = &lesson;
        if key.is_some() != answer.is_some() {
            return Err(Refusal::invalid(
                "key",
                "give `key` and `answer` together, or neither",
            ));
        }
        let scope = Reach {
            project: scope
                .project
                .as_ref()
                .map(|it| name("project", it))
                .transpose()?,
            agents: names("agents", &scope.agents)?,
            phases: names("phases", &scope.phases)?,
        };
        let key = key.as_ref().map(|it| name("key", it)).transpose()?;
        Ok(Self {
            confidence: FROM_A_PERSON,
            subject: key.map(|key| Subject {
                key: Some(text::slug(&key)),
                ..Subject::default()
            }),
            answer: answer.as_ref().map(|it| name("answer", it)).transpose()?,
            added_by: Some(by.to_owned()),
            ..Self::new(
                id,
                text::exact("sentence", &text::one_line(sentence), limits::QUESTION)?,
                scope,
                now,
            )
        })
    }

    pub fn is_live(&self) -> bool {
        matches!(self.status, Standing::Active | Standing::Confirmed)
    }

    /// Whether agents and cards are told of it.
    pub fn is_used(&self) -> bool {
        self.is_live() && self.confidence >= USED_FROM
    }

    fn is_about(&self, request: &Request) -> bool {
        request.kind == Kind::Choice
            && self
                .subject
                .as_ref()
                .is_some_and(|it| it.is_like(&Subject::of(request)))
    }

    /// Its answer, if the request is in its project and that answer could be given.
    fn answer_on_offer(&self, request: &Request) -> Option<&str> {
        let answer = self.answer.as_deref()?;
        let find = |label: &str| {
            request
                .options
                .iter()
                .find(|choice| folded(&choice.label) == folded(label))
        };
        let was_option = |label: &str| {
            self.subject
                .iter()
                .any(|it| it.options.contains(&folded(label)))
        };
        let is_offered = match find(answer) {
            Some(choice) => choice.can_be_chosen(),
            None if answer.split(", ").all(was_option) => {
                request.multiple
                    && answer
                        .split(", ")
                        .all(|it| find(it).is_some_and(ChoiceOption::can_be_chosen))
            }
            // Custom text can always be given.
            None => !was_option(answer),
        };
        let in_project = Reach {
            project: self.scope.project.clone(),
            ..Reach::default()
        }
        .covers(request);
        (is_offered && in_project && self.is_about(request)).then_some(answer)
    }

    fn answer_for(&self, request: &Request) -> Option<&str> {
        self.answer_on_offer(request)
            .filter(|_| self.scope.covers(request))
    }

    /// Whether the decision's answer is the one that it holds for such a request.
    pub fn expects(&self, decision: &Decision) -> bool {
        self.is_live()
            && self
                .answer_for(decision.request())
                .is_some_and(|answer| decision.teaches(answer))
    }

    pub fn habit(&self, request: &Request) -> Option<Habit> {
        let answer = self
            .answer_for(request)
            .filter(|_| self.is_used())?
            .to_owned();
        let last = &self.recent;
        Some(Habit {
            learning: self.id,
            answer,
            chosen: last.iter().filter(|it| it.agreed).count(),
            of: last.len(),
        })
    }

    /// Takes a person's answer as agreement or contradiction. Returns whether it bore on this learning.
    pub fn weigh(&mut self, decision: &Decision, now: Timestamp) -> bool {
        let answer = self
            .answer_on_offer(decision.request())
            .filter(|_| self.is_live() && decision.lesson().is_some());
        let Some(sighting) = answer.map(|answer| decision.sighting(answer)) else {
            return false;
        };
        sighting.join(&mut self.recent, LAST_FEW);
        if !self.scope.covers(decision.request()) {
            return true;
        }
        let earlier = sighting.join(&mut self.evidence, EVIDENCE_KEPT);
        if earlier
            .as_ref()
            .is_none_or(|it| it.agreed != sighting.agreed)
        {
            let change = if sighting.agreed {
                AGREEMENT
            } else {
                CONTRADICTION
            };
            self.confidence = ((self.confidence + change).min(1.0) * 100.0).round() / 100.0;
        }
        self.updated_at = now;
        let is_baseless = earlier.is_some()
            && self.added_by.is_none()
            && self.evidence.iter().all(|it| !it.agreed);
        if self.confidence < RETIRED_BELOW || is_baseless {
            self.status = Standing::Retired;
        }
        true
    }

    /// A person confirms or dismisses it.
    pub fn judge(&mut self, is_right: bool, by: &str, now: Timestamp) {
        (self.status, self.confidence) = if is_right {
            (Standing::Confirmed, self.confidence.max(FROM_A_PERSON))
        } else {
            (Standing::Dismissed, 0.0)
        };
        (self.judged_by, self.updated_at) = (Some(by.to_owned()), now);
    }
}

/// The learning that an unexpected departure completes, if any: a new one numbered `next`, or a known one with a wider scope.
/// `answered` holds people's answers on the theme, the latest first.
pub fn pattern(
    decision: &Decision,
    answered: &[Decision],
    known: &[Learning],
    next: LearningId,
    now: Timestamp,
) -> Option<Learning> {
    let (request, answer) = (
        decision.request(),
        decision.lesson().filter(|_| decision.departs())?,
    );
    let subject = Subject::of(request);
    let same: Vec<&Learning> = (known.iter())
        .filter(|it| {
            it.answer.as_deref().is_some_and(|it| decision.teaches(it)) && it.is_about(request)
        })
        .collect();
    // What was dismissed or retired needs fresh evidence.
    let ended = same
        .iter()
        .filter(|it| !it.is_live())
        .map(|it| it.updated_at)
        .max();
    let alike: Vec<&Decision> = answered
        .iter()
        .filter(|it| it.settled_at() > ended && subject.is_like(&Subject::of(it.request())))
        .collect();
    let alike = alike.into_iter();
    let in_project: Vec<&Decision> = alike
        .clone()
        .filter(|it| it.request().project == request.project)
        .take(LAST_FEW)
        .collect();
    let last = [in_project, alike.take(LAST_FEW).collect()]
        .into_iter()
        .find(|last| {
            let agreeing = last.iter().filter(|it| it.teaches(answer));
            agreeing.clone().filter(|it| it.departs()).count() >= DEPARTURES
                && 2 * agreeing.count() > last.len()
        })?;
    let scope = Reach::of(
        &last
            .iter()
            .filter(|it| it.teaches(answer))
            .map(|it| it.request())
            .collect::<Vec<_>>(),
    );
    // A person who added or confirmed a learning did so for the scope that it has.
    if let Some(&known) = same
        .iter()
        .find(|it| it.status == Standing::Active && it.added_by.is_none())
    {
        let mut wider = known.clone();
        wider.scope.widen(scope);
        wider.weigh(decision, now);
        return Some(wider);
    }
    let quoted = |text: &str| format!("“{}”", text::shorten(&text::one_line(text), QUOTED));
    let star = request
        .star()
        .map(|(_, star)| format!(" to the recommended {}", quoted(&star.label)))
        .unwrap_or_default();
    let evidence: Vec<Sighting> = last.iter().rev().map(|it| it.sighting(answer)).collect();
    let sentence = format!(
        "For {}, this team prefers {}{star}.",
        quoted(&request.question),
        quoted(answer)
    );
    Some(Learning {
        subject: Some(subject),
        answer: Some(answer.to_owned()),
        recent: evidence.clone(),
        evidence,
        ..Learning::new(next, sentence, scope, now)
    })
}
