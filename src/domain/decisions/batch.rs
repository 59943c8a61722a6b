//! Independent decisions that share one message, and are confirmed together.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Answer, Command, Decision, Event, Intent, Transition, apply, command::Draft};
use crate::domain::{
    Author, ChoiceOption, DecisionId, Kind, Refusal, Request, Settings, Timestamp, as_text,
    fingerprint, limits, read_typed, requests::typed::LIST_MARKS, text,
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
        if let Some(rest) = text.trim().strip_prefix(['B', 'b'])
            && let Ok(first) = format!("D{rest}").parse()
        {
            return Ok(Self(first));
        }
        Err(format!("`{text}` is not a batch id; write it like B-12"))
    }
}

as_text!(BatchId, "examples": ["B-1"]);

/// What a person has in mind for a member, and has yet to confirm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pick {
    Answer(Answer),
    /// It stays open.
    Skip,
}

impl Pick {
    pub fn of_option(id: &str) -> Self {
        Self::Answer(Answer::Option {
            id: id.to_owned(),
            note: None,
        })
    }

    /// The option's id, if it is one option and no words.
    pub fn option(&self) -> Option<&str> {
        match self {
            Self::Answer(Answer::Option { id, note: None }) => Some(id),
            _ => None,
        }
    }
}

/// A step of answering a batch.
#[derive(Clone, Debug)]
pub enum Picking {
    /// Only checks that the author may answer.
    Look,
    /// Picks for the member at `index`.
    One {
        index: usize,
        round: u32,
        pick: Pick,
    },
    /// Picks an option for each open member, as in `1, 3, 2`.
    Typed(String),
    /// Answers with the [`combination`] that this stands for, or refuses if that has changed.
    /// `mark` is for the taps.
    Confirm { seen: String, mark: String },
    /// Picks and answers in one step, for a program.
    TypedAndConfirmed(String),
}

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

    pub fn no_batch(id: BatchId) -> Self {
        Self::NotFound(format!("There is no {id} here."))
    }
}

pub fn checked(requests: Vec<Request>) -> Result<Vec<Request>, Refusal> {
    if !(1..=limits::BATCH).contains(&requests.len()) {
        let problem = format!("a batch holds from 1 to the limit of {}", limits::BATCH);
        return Err(Refusal::invalid("decisions", problem));
    }
    let mut members = Vec::new();
    for (index, request) in requests.into_iter().enumerate() {
        let member =
            checked_member(request, &members).map_err(|refusal| refusal.of_member(index))?;
        members.push(member);
    }
    Ok(members)
}

fn checked_member(request: Request, earlier: &[Request]) -> Result<Request, Refusal> {
    let request = request.checked()?;
    if request.kind == Kind::Approval || request.options.is_empty() {
        return Err(Refusal::invalid(
            "options",
            "a batch holds only choices that have options",
        ));
    }
    if !request.attachments.is_empty() {
        let problem = "a batch's card has no room for them; ask this one by itself";
        return Err(Refusal::invalid("attachments", problem));
    }
    if let Some(first) = earlier.first()
        && (first.channel != request.channel || first.project != request.project)
    {
        let problem =
            "a batch is one message, so its members need the same `channel` and `project`";
        return Err(Refusal::invalid("channel", problem));
    }
    if request.request_id.is_some()
        && earlier
            .iter()
            .any(|other| other.request_id == request.request_id)
    {
        return Err(Refusal::invalid("request_id", "each member needs its own"));
    }
    Ok(request)
}

/// Takes one step for an author who may answer every open member. All of it happens, or none.
/// Returns the events of each member, in the members' order.
pub fn step(
    members: &[Decision],
    picking: &Picking,
    author: &Author,
    settings: &Settings,
    now: Timestamp,
) -> Result<Vec<Vec<Event>>, Refusal> {
    let open: Vec<&Decision> = members
        .iter()
        .filter(|member| member.needs_an_answer())
        .collect();
    for member in &open {
        author.may_answer(settings, member)?;
    }
    let mut commands = commands_for(members, &open, picking, &author.name())?;
    let mut events = Vec::new();
    for member in members {
        match commands.iter().position(|(id, _)| *id == member.id) {
            Some(index) => events.push(apply(
                member,
                commands.remove(index).1,
                author,
                settings,
                now,
            )?),
            None => events.push(Vec::new()),
        }
    }
    Ok(events)
}

fn commands_for(
    members: &[Decision],
    open: &[&Decision],
    picking: &Picking,
    person: &str,
) -> Result<Vec<(DecisionId, Command<'static>)>, Refusal> {
    let mut commands = Vec::new();
    match picking {
        Picking::Look => {}
        Picking::One { index, round, pick } => {
            let Some(member) = members.get(*index) else {
                return Err(Refusal::NotFound(
                    "This batch has no such question.".to_owned(),
                ));
            };
            commands.push((
                member.id,
                Command::Pick {
                    round: *round,
                    pick: pick.clone(),
                },
            ));
        }
        Picking::Typed(typed) => {
            for (member, (_, option)) in open.iter().zip(read_picks(open, typed)?) {
                commands.push((
                    member.id,
                    Command::Pick {
                        round: member.round,
                        pick: Pick::of_option(&option.id),
                    },
                ));
            }
        }
        Picking::TypedAndConfirmed(typed) => {
            // With no summary to confirm, nothing shows that the person saw the present round.
            if let Some(changed) = open.iter().find(|member| member.round > 1) {
                let id = changed.id;
                let why =
                    format!("{id} has changed since the batch was asked; answer it singly first");
                return Err(Refusal::Conflict(why));
            }
            for (member, (_, option)) in open.iter().zip(read_picks(open, typed)?) {
                commands.push((member.id, answer_with(member, option)));
            }
        }
        Picking::Confirm { seen, mark } => {
            if combination(members, person).as_ref() != Some(seen) {
                let why = "This batch has changed since you looked, so nothing was recorded.";
                return Err(Refusal::Conflict(why.to_owned()));
            }
            for member in open {
                if let Some(Pick::Answer(answer)) = member.pick_of(person) {
                    let tap = Command::Tap {
                        round: member.round,
                        intent: Intent::Answer(answer.clone()),
                        mark: mark.clone(),
                    };
                    commands.push((member.id, tap));
                }
            }
        }
    }
    Ok(commands)
}

fn answer_with(member: &Decision, option: &ChoiceOption) -> Command<'static> {
    let answer = Answer::Option {
        id: option.id.clone(),
        note: None,
    };
    Command::Answer {
        round: Some(member.round),
        answer,
    }
}

/// Stands for exactly the picks that the person sees, once they have one for each open member.
/// None if they have skipped all.
pub fn combination(members: &[Decision], person: &str) -> Option<String> {
    let mut picks = Vec::new();
    let mut has_an_answer = false;
    for member in members.iter().filter(|member| member.needs_an_answer()) {
        let pick = member.pick_of(person)?;
        has_an_answer |= *pick != Pick::Skip;
        // A plain option counts by its number, as it does in the buttons of version 0.1.0.
        let picked = match pick.option().and_then(|id| member.request.by_id(id)) {
            Some((number, _)) => serde_json::json!(number),
            None => serde_json::json!(pick),
        };
        picks.push((member.id, member.round, picked));
    }
    if !has_an_answer {
        return None;
    }
    Some(fingerprint(&picks))
}

/// Reads `1, 3, 2`: an option for each open member, in order.
fn read_picks<'a>(
    open: &[&'a Decision],
    typed: &str,
) -> Result<Vec<(usize, &'a ChoiceOption)>, Refusal> {
    let parts: Vec<&str> = if typed.contains(LIST_MARKS) {
        typed.split(LIST_MARKS).map(str::trim).collect()
    } else {
        typed.split_whitespace().collect()
    };
    if parts.contains(&"") {
        let problem = "one of the answers is blank; give one option for each open question";
        return Err(Refusal::invalid("answers", problem));
    }
    let Some(last) = open.last() else {
        let why = "Every question in this batch is settled already.";
        return Err(Refusal::Conflict(why.to_owned()));
    };
    let counts = format!(
        "{} answers came for {} open questions",
        parts.len(),
        open.len()
    );
    if let Some(unanswered) = open.get(parts.len()) {
        return Err(problem_with(
            unanswered,
            &format!("no answer was given; {counts}"),
        ));
    }
    if parts.len() > open.len() {
        return Err(problem_with(
            last,
            &format!("this is the last question, but {counts}"),
        ));
    }
    open.iter()
        .zip(parts)
        .map(|(member, part)| read_pick(member, part))
        .collect()
}

fn read_pick<'a>(member: &'a Decision, typed: &str) -> Result<(usize, &'a ChoiceOption), Refusal> {
    let request = &member.request;
    let read = read_typed(request, typed);
    let is_a_number = typed
        .parse()
        .is_ok_and(|number| request.by_number(number).is_some());
    if read.is_err() && is_a_number {
        let problem =
            format!("{typed} could mean two options; write #{typed} for the one numbered so");
        return Err(problem_with(member, &problem));
    }
    if let Ok(Answer::Option { id, note: None }) = read
        && let Some((number, option)) = request.by_id(&id)
        && option.can_be_chosen()
    {
        return Ok((number, option));
    }
    Err(not_an_option(member, typed.trim_start_matches('#')))
}

fn not_an_option(member: &Decision, named: &str) -> Refusal {
    problem_with(
        member,
        &format!("{named} is not an option that can be chosen"),
    )
}

fn problem_with(member: &Decision, problem: &str) -> Refusal {
    let question = text::shorten(&text::one_line(&member.request.question), 80);
    Refusal::invalid(
        "answers",
        format!("for {}, “{question}”: {problem}", member.id),
    )
}

impl Decision {
    pub fn pick_of(&self, person: &str) -> Option<&Pick> {
        self.as_choice()?.picks.get(person)
    }

    /// The picks that are one option and no words, by person.
    pub fn picked_options(&self) -> BTreeMap<String, String> {
        let picks = self
            .as_choice()
            .into_iter()
            .flat_map(|choice| &choice.picks);
        picks
            .filter_map(|(person, pick)| Some((person.clone(), pick.option()?.to_owned())))
            .collect()
    }
}

impl Draft<'_> {
    pub fn pick(&mut self, round: u32, pick: Pick) -> Result<(), Refusal> {
        self.require_open_to_author(Some(round))?;
        // What could not be confirmed is refused now.
        if let Pick::Answer(answer) = &pick {
            self.authors_resolution(answer)?;
        }
        self.decision
            .choice_mut("picked for")?
            .picks
            .insert(self.author.name(), pick);
        self.record(Transition::Picked);
        Ok(())
    }
}
