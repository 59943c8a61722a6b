//! A digest's figures, each against the previous period's.

use crate::{
    card::layout::{Block, Span, bold, plain},
    domain::{Digest, Figures},
};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// In its two largest units, such as `2h 5m`.
fn duration(seconds: Option<u64>) -> String {
    let Some(seconds) = seconds else {
        return "none".to_owned();
    };
    let in_units = |large: u64, large_name: char, small: u64, small_name: char| {
        let whole = seconds / large;
        match seconds % large / small {
            0 => format!("{whole}{large_name}"),
            rest => format!("{whole}{large_name} {rest}{small_name}"),
        }
    };
    match seconds {
        DAY.. => in_units(DAY, 'd', HOUR, 'h'),
        HOUR.. => in_units(HOUR, 'h', MINUTE, 'm'),
        MINUTE.. => in_units(MINUTE, 'm', 1, 's'),
        _ => format!("{seconds}s"),
    }
}

fn acceptance(figures: &Figures) -> String {
    let Figures {
        accepted,
        recommended,
        ..
    } = *figures;
    // Adding half of the divisor rounds to the nearest percent.
    match (100 * accepted + recommended / 2).checked_div(recommended) {
        Some(percent) => format!("{percent}%, {accepted} of {recommended}"),
        None => "none".to_owned(),
    }
}

pub fn blocks(digest: &Digest) -> Vec<Block> {
    if digest.figures.decided == 0 {
        return Vec::new();
    }
    let line = |name: &str, value: fn(&Figures) -> String| {
        [
            plain(format!("{name}: ")),
            bold(value(&digest.figures)),
            plain(format!(" (before: {})\n", value(&digest.previous))),
        ]
    };
    let lines = [
        line("Never needed a person", |figures| {
            match figures.without_a_person {
                Some(count) => format!("{count} of {} settled", figures.decided),
                None => "not counted".to_owned(),
            }
        }),
        line("Median time to answer", |figures| {
            duration(figures.median_seconds)
        }),
        line("90th percentile", |figures| duration(figures.p90_seconds)),
        line("★ accepted", acceptance),
    ];
    let heading = Block::title([bold("Figures"), plain(" · against the previous period")]);
    vec![
        heading,
        Block::body(breakdown(digest)),
        Block::body(lines.concat()),
    ]
}

/// How the sections' counts add up to all that was settled.
fn breakdown(digest: &Digest) -> [Span; 1] {
    let figures = &digest.figures;
    let answered = digest.decided.len();
    let automatic = digest.automatic.len();
    // An answer of this period may also have been given to a question of an earlier one.
    let total = figures.decided.max(answered + automatic);
    let remembered = figures.saved_by_memory.min(total - answered - automatic);
    let parts = [
        (answered, "answered"),
        (automatic, "decided without you"),
        (remembered, "from memory"),
        (
            total - answered - automatic - remembered,
            "in other ways, such as on a shared card",
        ),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = parts.map(|(count, how)| format!("{count} {how}")).collect();
    [plain(format!("{total} settled: {}", parts.join(", ")))]
}
