//! Options that are printed as a table, rewritten as an ordinary list.

use super::{
    Pattern,
    lines::{Line, written},
    lists::numbered,
    phrases::{STARS, is_specific_question},
};

/// A first cell that counts its row. It captures a ★, the mark, and any label after the mark.
static ROW_MARK: Pattern =
    pattern!(r"^([★⭐]?) *(?:[^ 0-9]{2,12} )?([0-9]{1,2}|[A-Z])(?:[.)]?$|(?:[.):]| [—–-]) +(.+)$)");
/// A row that invites another answer.
static OWN_ANSWER: Pattern = pattern!(r"^(?i-u:short|other|custom|free[ -]?form)$");
/// The corner of a table that compares its columns, and not its rows.
static CRITERION: Pattern = pattern!(
    r"^(?i-u:feature|aspect|criteri(?:on|a)|factor|dimension|metric|property|consideration)?s?$"
);
static RECOMMENDS: Pattern = pattern!(r"^(?i-u:recommend(?:ed|ation)\??)$");
const BARS: [char; 2] = ['|', '│'];
const UNDER_AN_ENTRY: usize = 4;

/// Makes a list of each table that may hold options. Beside another list, that is only a table
/// with a question of its own.
pub fn read(lines: &[Line]) -> Vec<Line> {
    let is_row = |line: &Line| line.text.contains(BARS);
    let has_a_list = lines
        .iter()
        .any(|line| !is_row(line) && numbered(&line.text).is_some());
    let mut done: Vec<Line> = Vec::new();
    let mut rest = lines;
    while let Some(head) = rest.first() {
        let mut length = 1;
        if is_row(head) && rest.get(1).is_some_and(|line| line.is_table_rule) {
            length = rest
                .iter()
                .take_while(|line| is_row(line) || line.is_table_rule)
                .count();
        }
        let (table, after) = rest.split_at(length);
        let rows: Vec<&Line> = table.iter().filter(|line| !line.is_table_rule).collect();
        let is_asked = || {
            written(&done)
                .next_back()
                .is_some_and(|line| is_specific_question(&line.text))
        };
        if rows.len() > 2 && (!has_a_list || is_asked()) {
            done.extend(entries(&rows));
        } else {
            done.extend_from_slice(table);
        }
        rest = after;
    }
    done
}

/// `rows` begins with the head.
fn entries(rows: &[&Line]) -> Vec<Line> {
    let cells_of = |row: &&Line| {
        row.text
            .split(BARS)
            .map(|cell| cell.trim().to_owned())
            .collect()
    };
    let mut grid: Vec<Vec<String>> = rows.iter().map(cells_of).collect();
    let is_marked = ROW_MARK
        .captures(&grid[1][0])
        .is_some_and(|mark| ["1", "A"].contains(&&mark[2]));
    if !is_marked && grid[0].len() > 2 && CRITERION.is_match(&grid[0][0]) {
        grid = transposed(&grid);
    }
    let mut lines = Vec::new();
    let alternatives = grid[1..]
        .iter()
        .filter(|cells| !OWN_ANSWER.is_match(&cells[0]));
    for (index, cells) in alternatives.enumerate() {
        let row = rows[(index + 1).min(rows.len() - 1)];
        let line = |text, indent| Line {
            text,
            indent,
            is_set_apart: is_marked,
            ..row.clone()
        };
        let (first, details) = entry(&grid[0], cells, index + 1, is_marked);
        lines.push(line(first, 0));
        lines.extend(
            details
                .into_iter()
                .map(|detail| line(detail, UNDER_AN_ENTRY)),
        );
    }
    lines
}

/// An entry's first line, and its details.
fn entry(
    names: &[String],
    cells: &[String],
    number: usize,
    is_marked: bool,
) -> (String, Vec<String>) {
    let mut mark = number.to_string();
    let mut star = "";
    let mut filled: Vec<(&str, &str)> = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let name = names.get(index).map_or("", String::as_str);
        if index == 0
            && is_marked
            && let Some(found) = ROW_MARK.captures(cell)
        {
            mark = found[2].to_owned();
            if !found[1].is_empty() {
                star = "★ ";
            }
            filled.extend(found.get(3).map(|label| (name, label.as_str())));
        } else if RECOMMENDS.is_match(name) && cell.chars().count() <= "yes".len() {
            if cell.starts_with(STARS) || cell.starts_with(['✅', '✓', '✔', 'Y', 'y']) {
                star = "★ ";
            }
        } else if !cell.is_empty() {
            filled.push((name, cell));
        }
    }
    match filled[..] {
        [] => (format!("{mark}. {star}"), Vec::new()),
        // A single word or figure means little without its column's name.
        [(_, label), (_, description)] if description.contains(' ') => {
            (format!("{mark}. {star}{label} — {description}"), Vec::new())
        }
        [(_, label), ref others @ ..] => {
            let details = others
                .iter()
                .map(|(name, cell)| format!("- {name}: {cell}"));
            (format!("{mark}. {star}{label}"), details.collect())
        }
    }
}

fn transposed(grid: &[Vec<String>]) -> Vec<Vec<String>> {
    let column = |index: usize| {
        grid.iter()
            .map(|row| row.get(index).cloned().unwrap_or_default())
            .collect()
    };
    (0..grid[0].len()).map(column).collect()
}
