//! The private pages behind a digest's buttons.

use std::{collections::BTreeSet, ops::Range};

use super::{DigestView, Section, lines::short};
use crate::{
    card::{Block, Button, ButtonId, Card, Role, Span, Target, lists::titled, notice, plain},
    domain::{Decision, DecisionId, Digest, Memory, Scope},
};

const PAGE: usize = 8;
const ROOM_FOR_DEFAULTS: usize = 3_400;

/// The page, or the last one if there are fewer; and the positions on it.
fn span(count: usize, page: u32) -> (usize, Range<usize>) {
    let page = (page as usize).min(count.saturating_sub(1) / PAGE);
    (page, page * PAGE..count.min((page + 1) * PAGE))
}

/// The decisions that `section` needs sheets of.
pub fn listed(digest: &Digest, section: Section, page: u32) -> BTreeSet<DecisionId> {
    let ids = section.ids(digest);
    ids[span(ids.len(), page).1].iter().copied().collect()
}

pub fn section(edition: &DigestView, section: Section, page: u32) -> Card {
    let count = section.ids(edition.digest).len();
    let (page, range) = span(count, page);
    let neighbours = [
        ("‹ Previous", page.checked_sub(1)),
        ("Next ›", Some(page + 1).filter(|_| range.end < count)),
    ];
    let paging = neighbours
        .into_iter()
        .filter_map(|(label, page)| Some(Button::new(label, edition.page(section, page? as u32))));
    let others = Section::ALL
        .into_iter()
        .map(|other| (other, other.ids(edition.digest).len()));
    let others = others.filter(|&(other, count)| other != section && count > 0);
    let others = others.map(|(other, count)| {
        Button::new(
            format!("{} ({count})", other.name()),
            edition.page(other, 0),
        )
    });
    let title = format!(
        "{} · {} to {} of {count}",
        section.name(),
        count.min(range.start + 1),
        range.end
    );
    let controls = Block::controls(paging.chain(others).collect());
    titled(
        title,
        edition.lines(section, range).into_iter().chain([controls]),
    )
}

fn question_and_star(decision: &Decision) -> (String, String) {
    let star = decision
        .default_option()
        .map(|(_, star)| short(&star.label, 40))
        .unwrap_or_default();
    (
        format!(
            "{} {} → ",
            decision.id,
            short(&decision.request.question, 80)
        ),
        star,
    )
}

/// As many of the first as any platform can list uncut, so that nothing is confirmed unseen.
pub fn fitting<'a>(decisions: impl Iterator<Item = &'a Decision>) -> Vec<Decision> {
    let mut room = ROOM_FOR_DEFAULTS;
    let fits = |decision: &&Decision| {
        let (question, star) = question_and_star(decision);
        // Any other character may grow when it is escaped.
        let size: usize = question
            .chars()
            .chain(star.chars())
            .map(|c| {
                if c.is_ascii_alphanumeric() || c == ' ' {
                    1
                } else {
                    3
                }
            })
            .sum();
        room.checked_sub(size + 5).map(|left| room = left).is_some()
    };
    decisions.take_while(fits).cloned().collect()
}

/// Exactly what Confirm would do. `seen` stands for this list, and `more` others wait behind it.
pub fn defaults(tag: &str, listed: &[Decision], seen: String, more: usize) -> Card {
    if listed.is_empty() {
        return notice::say(
            "No choice that waits for you in this digest has a ★ that may be taken. `/yourcall pending` lists the rest.",
        );
    }
    let line = |decision: &Decision| {
        let (question, star) = question_and_star(decision);
        [plain(question), Span::Bold(star), plain("\n")]
    };
    let confirm = Button {
        primary: true,
        ..Button::new(
            "Confirm",
            ButtonId::Accept {
                tag: tag.to_owned(),
                seen: Some(seen),
            },
        )
    };
    let more = (more > 0).then(|| {
        Block::new(
            Role::SmallPrint,
            [plain(format!("{more} more follow after these."))],
        )
    });
    let lines = listed
        .chunks(PAGE)
        .map(|some| Block::new(Role::Body, some.iter().flat_map(line).collect::<Vec<_>>()));
    titled(
        format!("Accept the ★ on these {}?", listed.len()),
        lines.chain(more).chain([Block::controls(vec![confirm])]),
    )
}

pub fn defaults_taken(count: usize) -> Card {
    notice::say(&format!(
        "✅ The ★ was taken on {count}. `/yourcall pending` lists what still waits."
    ))
}

/// Asks how widely an answer is to be remembered.
pub fn rule_offer(decision: &Decision) -> Card {
    let answer = decision
        .resolution
        .as_ref()
        .map(|it| short(it.text(), 200))
        .unwrap_or_default();
    let button = |label: String, scope: Scope| {
        Button::new(
            label,
            ButtonId::Rule {
                target: Target::of(decision),
                scope: Some(scope),
            },
        )
    };
    let project = decision.request.project.iter().map(|name| {
        button(
            format!("For the project {}", short(name, 20)),
            Scope::Project,
        )
    });
    let question = Block::new(
        Role::Body,
        [
            plain(format!("{} → ", decision.request.question)),
            Span::Bold(answer),
        ],
    );
    let buttons = project
        .chain([button("For the whole team".to_owned(), Scope::Team)])
        .collect();
    titled(
        "Answer this from memory from now on?".to_owned(),
        [question, Block::controls(buttons)],
    )
}

pub fn rule_made(Memory { slot, .. }: &Memory) -> Card {
    let undo = Span::Code(format!("/yourcall forget {}", slot.key));
    let spans = vec![
        plain(format!(
            "✅ Remembered for the {}. To have it asked again: ",
            slot.scope
        )),
        undo,
    ];
    notice::notice("The answer is now a rule.".to_owned(), spans)
}
