//! One decision, as each section of a digest lists it.

use super::Sheet;
use crate::{
    card::{
        Action, Block, Button, ButtonId, Role, Span, Target,
        decision::settler,
        gate,
        lists::{answer_row, option_lines},
        plain,
    },
    domain::{Agreement, Concern, Decision, Resolution, RoundEnd, text},
};

const QUESTION: usize = 110;
const ANSWER: usize = 70;
const REASON: usize = 100;

pub fn short(text: &str, limit: usize) -> String {
    text::shorten(&text::one_line(text), limit)
}

/// The id, which links to the card, and the question.
fn lead(Sheet { decision, url }: &Sheet) -> Vec<Span> {
    let label = decision.id.to_string();
    let id = url
        .clone()
        .map_or(plain(&label), |address| Span::Jump { label, address });
    vec![
        id,
        plain(format!(" {}", short(&decision.request.question, QUESTION))),
    ]
}

fn answer(decision: &Decision, resolution: &Resolution) -> Span {
    let said = if decision.approved().is_some() {
        gate::verdict(resolution).1
    } else {
        resolution.brief()
    };
    Span::Bold(short(&said, ANSWER))
}

/// A mention would notify each person who answered, every morning.
fn named(span: Span) -> Span {
    match span {
        Span::Mention(person, name) => {
            plain(name.map_or(person.to_string(), |name| short(&name, ANSWER)))
        }
        other => other,
    }
}

pub fn waiting(sheet: &Sheet, askers: usize, page: u32) -> Block {
    let decision = &sheet.decision;
    if !decision.is_open() {
        return Block::new(
            Role::Body,
            [vec![plain("✅ ")], settled(sheet).spans].concat(),
        );
    }
    let blocked = if askers > 1 {
        format!("\n⏳ {askers} askers blocked since ")
    } else {
        "\n⏳ Waiting since ".to_owned()
    };
    let mut spans = [
        lead(sheet),
        vec![plain(blocked), Span::Time(decision.opened_at())],
        option_lines(decision),
    ]
    .concat();
    if let (Some(due), Some((number, _))) = (decision.default_due(), decision.default_option()) {
        spans.extend([
            plain(format!("\n⏰ Option {number} is taken ")),
            Span::Time(due),
        ]);
    }
    Block {
        buttons: answer_row(decision, &decision.id.to_string(), page),
        ..Block::new(Role::Body, spans)
    }
}

/// Those that the ranking left out of the message, and whose ★ silence is about to take.
pub fn lapsing<'a>(count: usize, first: impl Iterator<Item = &'a Sheet>) -> Option<Block> {
    let line = |sheet: &Sheet| {
        let (due, (_, star)) = sheet
            .decision
            .default_due()
            .zip(sheet.decision.default_option())?;
        let taken = vec![
            plain(format!(" → ★ {}, ", short(&star.label, ANSWER))),
            Span::Time(due),
        ];
        Some([vec![plain("\n")], lead(sheet), taken].concat())
    };
    let spans = [plain(format!(
        "⏰ Defaults also taken within a day: {count}"
    ))]
    .into_iter()
    .chain(first.filter_map(line).flatten());
    (count > 0).then(|| Block::new(Role::Body, spans.collect::<Vec<_>>()))
}

pub fn settled(sheet: &Sheet) -> Block {
    let (decision, mut spans) = (&sheet.decision, lead(sheet));
    let Some(resolution) = &decision.resolution else {
        spans.push(plain(format!(" → now {}", decision.state)));
        return Block::new(Role::Body, spans);
    };
    spans.extend([plain(" → "), answer(decision, resolution)]);
    spans.extend(match decision.agreement() {
        Some(Agreement::Overridden) => Some(plain(" · ↪️ overrides the ★")),
        Some(Agreement::Custom) => Some(plain(" · ✍️ custom answer")),
        _ => None,
    });
    let overruled = decision
        .trail
        .rounds
        .last()
        .filter(|past| past.ended == RoundEnd::Overruled)
        .and_then(|past| past.resolution.as_ref());
    spans.extend(
        overruled.map(|old| plain(format!(" · overrules {}", short(&old.brief(), ANSWER)))),
    );
    spans.extend(
        [plain("\n")]
            .into_iter()
            .chain(settler(resolution).into_iter().map(named)),
    );
    spans.extend(
        decision
            .reason()
            .map(|reason| plain(format!(". Why: {}", short(reason, REASON)))),
    );
    Block::new(Role::Body, spans)
}

pub fn overrule(decision: &Decision, page: u32) -> Option<Button> {
    let id = ButtonId::Act {
        target: Target::of(decision),
        action: Action::Overrule,
        page,
    };
    decision
        .resolution
        .is_some()
        .then(|| Button::new(format!("Overrule {}", decision.id), id))
}

pub fn concern(sheet: &Sheet, concern: Concern) -> Block {
    let decision = &sheet.decision;
    let what = match concern {
        Concern::Failed => {
            let failure = decision
                .trail
                .rounds
                .iter()
                .rfind(|past| past.ended == RoundEnd::Failed);
            let tried = failure
                .and_then(|it| it.resolution.as_ref())
                .map(|it| short(&it.brief(), ANSWER))
                .unwrap_or_default();
            let detail = failure
                .and_then(|it| it.detail.as_ref())
                .map(|it| format!(": {}", short(it, REASON)));
            format!("❌ {tried} failed{}", detail.unwrap_or_default())
        }
        Concern::Undelivered => {
            "📭 Its card could not be posted; yourcall doctor says why".to_owned()
        }
        Concern::Expired => "⌛ Expired with no answer".to_owned(),
        Concern::Uncollected if decision.picked_up_at.is_some() => {
            "📦 Its answer has been picked up since".to_owned()
        }
        Concern::Uncollected => "📦 No pipeline has picked its answer up".to_owned(),
    };
    Block::new(
        Role::Body,
        [lead(sheet), vec![plain(format!("\n{what}"))]].concat(),
    )
}

pub fn repeat(sheet: &Sheet, times: usize) -> Block {
    let answer = sheet
        .decision
        .resolution
        .as_ref()
        .map(|it| short(it.text(), ANSWER))
        .unwrap_or_default();
    let spans = vec![
        plain("\n🔁 Answered "),
        Span::Bold(answer),
        plain(format!(" {times} times in a row")),
    ];
    Block::new(Role::Body, [lead(sheet), spans].concat())
}
