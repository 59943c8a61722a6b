//! The agents that a card speaks of: what each said before it asked, and what has become of it.

use crate::{
    card::layout::{Block, Span, bold, italic, plain},
    domain::{Agent, Decision, DecisionId, ReadAnswer, text},
};

/// A card lists this many agents. Any others do not count as shown, and get a card of their own.
const MOST_LISTED: usize = 12;
/// How much of a lead-in is shown at most, and how much of all of them together.
const LEAD_IN: usize = 600;
const ALL_LEAD_INS: usize = 2_400;
const KEYBOARD_ANSWER: usize = 200;
const DETAIL: usize = 40;

#[derive(Default)]
pub struct Askers {
    /// The agents' decisions on the card, in the order in which they asked.
    on_card: Vec<Decision>,
    /// Those that are on the card because they named it as their precedent.
    joiners: Vec<Decision>,
    /// Those that took the card's answer from memory, or as a precedent.
    recalled: Vec<Decision>,
    /// The names of the other agents that read the card's answer, and what they know of it.
    readers: Vec<(String, ReadAnswer)>,
}

impl Askers {
    pub fn new(on_card: &[Decision], recalled: &[Decision], agents: &[Agent]) -> Self {
        let mut readers = Vec::new();
        for agent in agents {
            let mut all = on_card.iter().chain(recalled);
            let has_asked = all.any(|decision| decision.agent_id().as_ref() == Some(&agent.id));
            let read = on_card
                .iter()
                .find_map(|decision| agent.read.get(&decision.id()));
            if !has_asked && let Some(read) = read {
                readers.push((text::excerpt(&agent.name, DETAIL), *read));
            }
        }
        let of_agents = |decisions: &[Decision]| {
            let all = decisions.iter();
            all.filter(|decision| decision.request().session.is_some())
                .cloned()
                .collect()
        };
        let (joiners, on_card): (Vec<Decision>, Vec<Decision>) =
            on_card.iter().cloned().partition(Decision::is_joiner);
        Self {
            joiners,
            on_card: of_agents(&on_card),
            recalled: of_agents(recalled),
            readers,
        }
    }

    pub(super) fn waiting_joiners(&self) -> Vec<&Decision> {
        self.joiners
            .iter()
            .filter(|joiner| joiner.is_open())
            .collect()
    }

    /// The joiners that hold the card's answer.
    pub(super) fn answered_joiners(&self) -> Vec<&Decision> {
        let has_it = |joiner: &&Decision| {
            joiner
                .resolution()
                .is_some_and(|given| given.precedent.is_some())
        };
        self.joiners.iter().filter(has_it).collect()
    }

    fn waiting(&self) -> impl Iterator<Item = &Decision> {
        self.on_card.iter().filter(|decision| decision.is_open())
    }

    pub(super) fn are_several(&self) -> bool {
        self.waiting().count() > 1
    }

    /// The last decision that an open card lists, if others may join it.
    pub fn last_listed(&self) -> Option<DecisionId> {
        let last = self.waiting().take(MOST_LISTED).last()?;
        if !last.may_share_card() {
            return None;
        }
        Some(last.id())
    }

    /// For an open card. `shown` is the decision that it draws.
    pub(super) fn lead_ins(&self, shown: &Decision) -> Vec<Block> {
        if shown.is_joiner() {
            return lead_in(shown);
        }
        if !self.are_several() {
            return lead_in(self.waiting().next().unwrap_or(shown));
        }
        let mut listed: Vec<&Decision> = self.waiting().take(MOST_LISTED).collect();
        // Someone may have opened one that the card has no room for, and their answer is for it too.
        let mut beyond = self.waiting().skip(MOST_LISTED);
        listed.extend(beyond.find(|decision| decision.id() == shown.id()));
        // Agents that said the same are listed together.
        let mut groups: Vec<Vec<&Decision>> = Vec::new();
        for &decision in &listed {
            let said = &decision.request().lead_in;
            match groups
                .iter_mut()
                .find(|group| group[0].request().lead_in == *said)
            {
                Some(group) => group.push(decision),
                None => groups.push(vec![decision]),
            }
        }
        let count = self.waiting().count();
        let mut heading = format!("🤖 {count} agents ask this, and one answer is for all.");
        if count > listed.len() {
            heading = format!(
                "🤖 One answer is for these {} agents. The others get another card.",
                listed.len()
            );
        }
        // These are titles, which are the last to be cut.
        let mut blocks = vec![Block::title([plain(heading)])];
        let room = LEAD_IN.min(ALL_LEAD_INS / groups.len());
        blocks.extend(
            groups
                .iter()
                .map(|group| Block::title(group_lines(group, room))),
        );
        blocks
    }

    /// For a settled card: which agents were answered at their keyboards, though the card says otherwise.
    pub(super) fn keyboards(&self, shown: &Decision) -> Vec<Block> {
        let mut blocks = Vec::new();
        for decision in self.on_card.iter().filter(|other| other.id() != shown.id()) {
            if let Some(answer) = decision.keyboard_answer() {
                let answer = text::excerpt(answer, KEYBOARD_ANSWER);
                let line = format!(
                    "⌨️ {} was answered at its keyboard first: {answer}",
                    name(decision)
                );
                blocks.push(Block::body([plain(line)]));
            }
        }
        blocks
    }

    /// For an overruled card: which agents have been told. None if no agent used the old answer.
    pub(super) fn news_of_overrule(&self) -> Option<Span> {
        let mut told = Vec::new();
        let mut untold = Vec::new();
        for decision in self.on_card.iter().chain(&self.recalled) {
            match decision.picked_up_at() {
                _ if !decision.is_overruled() => {}
                Some(_) => told.push(name(decision)),
                None => untold.push(name(decision)),
            }
        }
        for (name, read) in &self.readers {
            match read {
                ReadAnswer::Stands => {}
                ReadAnswer::Overruled => untold.push(name.clone()),
                ReadAnswer::Told => told.push(name.clone()),
            }
        }
        let words = match (told.as_slice(), untold.as_slice()) {
            ([], []) => return None,
            ([only], []) => format!("{only} has been told"),
            ([], [only]) => format!("{only} has not been told yet"),
            (_, []) => format!("all {} agents have been told", told.len()),
            _ => format!(
                "{} of {} agents have been told",
                told.len(),
                told.len() + untold.len()
            ),
        };
        Some(plain(format!(" · {words}")))
    }
}

pub(super) fn name(decision: &Decision) -> String {
    let name = decision.request().agent.as_deref().unwrap_or("The asker");
    text::excerpt(name, DETAIL)
}

/// What one asker said just before it asked, and whether it has gone.
pub(super) fn lead_in(decision: &Decision) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(said) = &decision.request().lead_in {
        blocks.push(Block::body([
            italic(format!("{} said:", name(decision))),
            plain(format!(" {}", text::ending(said, LEAD_IN))),
        ]));
    }
    if decision.is_open() && decision.is_agent_gone() {
        let gone = format!(
            "💤 {} has gone. An answer is kept, in case it comes back.",
            name(decision)
        );
        blocks.push(Block::title([plain(gone)]));
    }
    blocks
}

fn group_lines(group: &[&Decision], room: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    for decision in group {
        let request = decision.request();
        spans.push(bold(name(decision)));
        for detail in request.branch.iter().chain(&request.task) {
            spans.push(plain(format!(" · {}", text::excerpt(detail, DETAIL))));
        }
        if decision.is_agent_gone() {
            spans.push(plain(" · 💤 has gone"));
        }
        spans.push(plain("\n"));
    }
    if let Some(said) = &group[0].request().lead_in {
        spans.push(plain(format!(
            "“{}”",
            text::ending(&text::one_line(said), room)
        )));
    }
    spans
}
