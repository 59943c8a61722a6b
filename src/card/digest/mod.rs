//! A digest: its message, and the private pages behind its buttons.

mod chart;
mod figures;
mod lines;
pub mod pages;

use std::collections::{BTreeMap, BTreeSet};

pub use chart::chart;

use super::{
    Block, Button, ButtonId, Card, Role, Span, Target, Tone, View, button::ON_A_DIGEST, plain,
};
use crate::domain::{Decision, DecisionId, Digest, Repeat, words};

/// How many of each section a message lists.
const LISTED: usize = 3;
const DECIDED_LISTED: usize = 4;
/// Discord's limit, which Slack's message keeps to as well.
const BUTTON_ROWS: usize = 5;

words! {
    /// The parts that can be paged through.
    Section { Automatic = "automatic", Decided = "decided", Attention = "attention" }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Posted,
    /// Posted, and followed by a newer one.
    Outdated,
    Private,
    /// Everything, with no buttons.
    Document,
}

/// A decision as it is now, and the address of its card.
pub struct Sheet {
    pub decision: Decision,
    pub url: Option<String>,
}

/// A digest, with what it takes to draw it.
pub struct DigestView<'a> {
    pub digest: &'a Digest,
    pub tag: &'a str,
    pub title: String,
    pub medium: Medium,
    pub sheets: BTreeMap<DecisionId, Sheet>,
    pub open: BTreeSet<DecisionId>,
}

pub fn title(team: &str, is_personal: bool) -> String {
    format!(
        "📬 {} for the team {team}",
        if is_personal { "Your digest" } else { "Digest" }
    )
}

impl Section {
    const ALL: [Self; 3] = [Self::Automatic, Self::Decided, Self::Attention];

    fn name(self) -> &'static str {
        match self {
            Self::Automatic => "Decided without you",
            Self::Decided => "Decided",
            Self::Attention => "Needs attention",
        }
    }

    fn ids(self, digest: &Digest) -> Vec<DecisionId> {
        match self {
            Self::Automatic => digest.automatic.clone(),
            Self::Decided => digest.decided.clone(),
            Self::Attention => digest.attention.iter().map(|(id, _)| *id).collect(),
        }
    }
}

impl Medium {
    fn most(self, section: Option<Section>) -> usize {
        match (self, section) {
            (Self::Document, _) => usize::MAX,
            (_, Some(Section::Decided)) => DECIDED_LISTED,
            _ => LISTED,
        }
    }
}

/// The decisions that `card` needs sheets of.
pub fn listed(digest: &Digest, medium: Medium) -> BTreeSet<DecisionId> {
    let most = medium.most(None);
    let sections = Section::ALL
        .into_iter()
        .flat_map(|it| it.ids(digest).into_iter().take(medium.most(Some(it))));
    (digest.waiting.iter().take(most).map(|(id, _)| *id))
        .chain(digest.lapsing.iter().take(most).copied())
        .chain(digest.repeats.iter().take(most).map(|repeat| repeat.id))
        .chain(sections)
        .collect()
}

fn heading(name: &str, count: usize, shown: usize) -> Block {
    let rest = if count > shown {
        format!(" · {count}, of which {shown} here")
    } else {
        format!(" · {count}")
    };
    Block::new(Role::Title, [Span::Bold(name.to_owned()), plain(rest)])
}

pub fn card(edition: &DigestView) -> Card {
    let DigestView {
        digest,
        title,
        medium,
        ..
    } = edition;
    let period = [
        Span::Time(digest.window.from.at),
        plain(" to "),
        Span::Time(digest.window.to.at),
    ];
    let mut blocks = vec![
        Block::new(Role::Title, [Span::Bold(title.clone())]),
        Block::new(Role::SmallPrint, period),
    ];
    let mut rest: Vec<Block> = Vec::new();
    let mut last_row: Vec<Button> = edition
        .repeats()
        .map(|(_, sheet)| edition.rule_button(&sheet.decision))
        .collect();
    let mut unlisted = None;
    for section in Section::ALL {
        let (count, most) = (section.ids(digest).len(), medium.most(Some(section)));
        if count > 0 {
            rest.push(heading(section.name(), count, most));
            rest.extend(edition.lines(section, 0..count.min(most)));
        }
        unlisted = unlisted.or((count > most).then_some(section));
    }
    rest.extend(figures::blocks(digest));
    rest.extend(edition.lessons());
    last_row.extend(unlisted.map(|section| Button::new("See the rest", edition.page(section, 0))));
    rest.push(Block::controls(last_row));

    let waiting = edition.still_waiting();
    blocks.extend(
        edition.waiting(
            BUTTON_ROWS
                - rest
                    .iter()
                    .filter(|block| !block.buttons.is_empty())
                    .count(),
        ),
    );
    blocks.extend(rest);
    if digest.is_empty() {
        blocks.push(Block::new(
            Role::Body,
            [plain("Nothing waits, and nothing was decided.")],
        ));
    }
    let summary = format!(
        "{title}: {waiting} waiting, {} decided",
        digest.figures.decided
    );
    let tone = if waiting > 0 && *medium != Medium::Outdated {
        Tone::Waiting
    } else {
        Tone::Plain
    };
    Card {
        summary,
        blocks,
        tone,
        ..Card::default()
    }
}

impl DigestView<'_> {
    fn still_waiting(&self) -> usize {
        self.digest
            .waiting
            .iter()
            .filter(|(id, _)| self.open.contains(id))
            .count()
    }

    fn page(&self, section: Section, page: u32) -> ButtonId {
        ButtonId::Go(View::Digest {
            tag: self.tag.to_owned(),
            section,
            page,
        })
    }

    /// What the buttons that act on a decision carry as their page.
    fn origin(&self) -> u32 {
        if self.medium == Medium::Private {
            0
        } else {
            ON_A_DIGEST
        }
    }

    /// Each keeps its place once it is answered, so that another's buttons never move under a finger.
    fn waiting(&self, rows: usize) -> Vec<Block> {
        let (digest, count) = (self.digest, self.still_waiting());
        let queue = Button::new("Open the queue", ButtonId::Go(View::Pending { page: 0 }));
        if digest.waiting.is_empty() {
            return Vec::new();
        }
        if self.medium == Medium::Outdated {
            let spans = [
                Span::Bold("Waiting for you".to_owned()),
                plain(" · see the newer digest"),
            ];
            return vec![Block {
                buttons: vec![queue],
                ..Block::new(Role::Title, spans)
            }];
        }
        let most = if self.medium == Medium::Document {
            usize::MAX
        } else {
            LISTED.min(rows - 1)
        };
        let shown = &digest.waiting[..most.min(digest.waiting.len())];
        let mut blocks = vec![heading(
            "Waiting for you",
            count,
            shown.iter().filter(|it| self.open.contains(&it.0)).count(),
        )];
        blocks.extend(shown.iter().filter_map(|(id, askers)| {
            Some(lines::waiting(self.sheets.get(id)?, *askers, self.origin()))
        }));
        let is_unlisted = |id: &&DecisionId| {
            self.open.contains(id) && shown.iter().all(|(listed, _)| listed != *id)
        };
        let lapsing: Vec<&DecisionId> = digest.lapsing.iter().filter(is_unlisted).collect();
        blocks.extend(lines::lapsing(
            lapsing.len(),
            lapsing.into_iter().filter_map(|id| self.sheets.get(id)),
        ));
        if count > 0 {
            let accept = Button::new(
                "Accept the ★ on all…",
                ButtonId::Accept {
                    tag: self.tag.to_owned(),
                    seen: None,
                },
            );
            blocks.push(Block::controls(vec![queue, accept]));
        }
        blocks
    }

    fn lines(&self, section: Section, range: std::ops::Range<usize>) -> Vec<Block> {
        let ids = section.ids(self.digest);
        let sheets = range.filter_map(|index| Some((index, self.sheets.get(ids.get(index)?)?)));
        let line = |(index, sheet): (usize, &Sheet)| match section {
            Section::Attention => lines::concern(sheet, self.digest.attention[index].1),
            _ => lines::settled(sheet),
        };
        let overrules = sheets
            .clone()
            .filter_map(|(_, sheet)| lines::overrule(&sheet.decision, self.origin()));
        let overrules =
            (section == Section::Automatic).then(|| Block::controls(overrules.collect()));
        sheets.map(line).chain(overrules).collect()
    }

    fn repeats(&self) -> impl Iterator<Item = (&Repeat, &Sheet)> {
        let repeats = self.digest.repeats.iter().take(self.medium.most(None));
        repeats.filter_map(|repeat| {
            Some((
                repeat,
                self.sheets
                    .get(&repeat.id)
                    .filter(|it| it.decision.resolution.is_some())?,
            ))
        })
    }

    fn rule_button(&self, decision: &Decision) -> Button {
        Button::new(
            format!("Make this a rule: {}", decision.id),
            ButtonId::Rule {
                target: Target::of(decision),
                scope: None,
            },
        )
    }

    /// What keeps being asked, and what was learned.
    fn lessons(&self) -> Vec<Block> {
        let (
            Digest {
                repeats, learnings, ..
            },
            most,
        ) = (self.digest, self.medium.most(None));
        let mut blocks: Vec<Block> = (!repeats.is_empty())
            .then(|| heading("Keeps being asked", repeats.len(), most))
            .into_iter()
            .collect();
        blocks.extend(
            self.repeats()
                .map(|(repeat, sheet)| lines::repeat(sheet, repeat.times)),
        );
        if !learnings.is_empty() {
            blocks.push(heading("New learnings", learnings.len(), most));
            blocks.extend(learnings.iter().take(most).map(|(id, sentence)| {
                Block::new(Role::Body, [plain(format!("💡 {id} {sentence}"))])
            }));
            blocks.push(Block::new(
                Role::SmallPrint,
                [
                    Span::Code("/yourcall learnings".to_owned()),
                    plain(" confirms or dismisses them."),
                ],
            ));
        }
        blocks
    }
}
