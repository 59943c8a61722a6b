//! Finds the numbered, lettered or bulleted lists among the lines of a prompt.

use super::{
    Pattern, Problem,
    lines::Line,
    phrases::{ADVICE, is_closing},
};

/// The start of an entry, such as `2.`, `b)`, `Option 2:` or a keycap emoji. It captures a ★ before
/// the mark, the mark after "Option", an aside after that, a bare mark, a keycap's digit, and the
/// rest.
static NUMBERED: Pattern = pattern!(
    r"^(?:[-*•] +)?([★⭐]\u{fe0f}? *)?(?:(?i-u:option) +([0-9]{1,2}|[A-Za-z]) *(?:[:.)—–]|- |( \([^)]*\)) *[:—–-])|[(\[]?([0-9]{1,2}|[A-Za-z])(?:[.)\]] |[、．）])|([0-9])\u{fe0f}?\u{20e3}) *(.*)$"
);
/// A bullet. It captures a ★ that serves as one, and the rest.
static BULLET: Pattern = pattern!(r"^(?:[-*•] +|([★⭐]))(.+)$");
/// What a line of an entry's details may begin with, even if it is not indented.
const DETAIL_MARKS: [char; 11] = ['-', '•', '✅', '⚠', '📁', '→', '❌', '✓', '✗', '↳', '['];
/// The position of the letter `i`. Out of turn, it is taken for the Roman numeral of an inner list.
const LETTER_I: usize = 9;

#[derive(Clone, Debug)]
pub struct Entry {
    /// Its text is without the number.
    pub line: Line,
    pub details: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
pub struct List {
    /// What stands between the list before and this one.
    pub lead: Vec<Line>,
    pub entries: Vec<Entry>,
    pub advice: Vec<AdviceLine>,
    /// All its lines, as they were written.
    pub whole: Vec<Line>,
}

/// A line such as `★ Recommended: Option 1`.
#[derive(Clone, Debug)]
pub struct AdviceLine {
    pub line: Line,
    /// The index of the entry that it is indented under.
    pub under: Option<usize>,
}

/// The start of an entry.
pub struct Marked {
    /// Counted from 1.
    pub position: usize,
    is_lettered: bool,
    /// The text after the mark, with any ★ that stood before the mark.
    text: String,
}

pub fn numbered(text: &str) -> Option<Marked> {
    let found = NUMBERED.captures(text)?;
    let [star, after_option, aside, bare, keycap, rest] =
        std::array::from_fn(|index| found.get(index + 1).map_or("", |part| part.as_str()));
    let mark = [after_option, bare, keycap].concat();
    Some(Marked {
        position: position(&mark)?,
        is_lettered: mark.parse::<usize>().is_err(),
        text: [star, rest, aside].concat(),
    })
}

/// 2 for `2`, `b` or `B`.
pub fn position(mark: &str) -> Option<usize> {
    if let Ok(number) = mark.parse() {
        return Some(number);
    }
    let letter = mark.bytes().next()?.to_ascii_lowercase();
    Some(usize::from(letter.checked_sub(b'a')?) + 1)
}

/// The lists, and the lines after the last.
pub fn find(lines: &[Line]) -> Result<(Vec<List>, Vec<Line>), Problem> {
    let has_numbers = lines
        .iter()
        .filter_map(|line| numbered(&line.text))
        .any(|marked| marked.position == 1);
    let mut finder = Finder {
        reads_bullets: !has_numbers,
        ..Finder::default()
    };
    for line in lines {
        finder.add(line)?;
    }
    let tail = finder.end_list();
    Ok((finder.lists, tail))
}

#[derive(Default)]
struct Finder {
    /// Bullets count as entries only in a prompt that has no numbered list.
    reads_bullets: bool,
    lists: Vec<List>,
    /// Whether the latest list has letters for numbers.
    is_lettered: bool,
    /// The lines since the latest entry.
    loose: Vec<Line>,
}

impl Finder {
    fn add(&mut self, line: &Line) -> Result<(), Problem> {
        let Some(Marked {
            position,
            is_lettered,
            text,
        }) = self.entry_at(line)
        else {
            self.loose.push(line.clone());
            return Ok(());
        };
        let next = self.next_position();
        let is_same_style = is_lettered == self.is_lettered;
        // An `a.` straight after a numbered entry begins that entry's own list.
        let is_inner_list = is_lettered && !is_same_style && self.is_in_entry();
        if position == 1 && !is_inner_list {
            let mut list = List {
                lead: self.end_list(),
                ..List::default()
            };
            list.push(line, text);
            self.lists.push(list);
            self.is_lettered = is_lettered;
        } else if position == next
            && is_same_style
            && let Some(list) = self.lists.last_mut()
        {
            list.absorb(&std::mem::take(&mut self.loose), Gap::BetweenEntries);
            list.push(line, text);
        } else if is_same_style && !is_lettered {
            let reason = format!(
                "entry {position} comes where {next} is due, \
                 so the options cannot be numbered as they were"
            );
            return Err(Problem::at(line, reason));
        } else if is_same_style && position != LETTER_I {
            return Err(Problem::at(line, "the entries' letters are out of order"));
        } else {
            self.loose.push(line.clone());
        }
        Ok(())
    }

    /// The entry that this line begins, unless it is nested under another.
    fn entry_at(&self, line: &Line) -> Option<Marked> {
        // One space more is only the alignment of numbers.
        if self.is_in_entry() && line.indent > self.last_entry()?.line.indent + 1 {
            return None;
        }
        if self.reads_bullets
            && let Some(found) = BULLET.captures(&line.text)
        {
            let is_star = found.get(1).is_some();
            // After other bullets, a line such as "★ Recommended: Disk" is advice about them.
            if is_star && !self.lists.is_empty() && ADVICE.is_match(&line.text) {
                return None;
            }
            let text = if is_star { &line.text } else { &found[2] };
            let position = if self.is_in_entry() {
                self.next_position()
            } else {
                1
            };
            return Some(Marked {
                position,
                is_lettered: false,
                text: text.to_owned(),
            });
        }
        numbered(&line.text)
    }

    fn last_entry(&self) -> Option<&Entry> {
        self.lists.last()?.entries.last()
    }

    fn next_position(&self) -> usize {
        self.lists.last().map_or(0, |list| list.entries.len()) + 1
    }

    /// Whether all the text since the latest entry is indented under it.
    fn is_in_entry(&self) -> bool {
        let Some(entry) = self.last_entry() else {
            return false;
        };
        self.loose
            .iter()
            .all(|line| line.text.is_empty() || line.indent > entry.line.indent)
    }

    /// Gives the latest list the loose lines that belong to it, and returns the others.
    fn end_list(&mut self) -> Vec<Line> {
        let loose = std::mem::take(&mut self.loose);
        match self.lists.last_mut() {
            Some(list) => list.absorb(&loose, Gap::AfterList).to_vec(),
            None => loose,
        }
    }
}

/// Where some lines stand. All that stands between two entries belongs to the list.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    BetweenEntries,
    AfterList,
}

impl List {
    pub fn first_line(&self) -> &Line {
        &self.whole[0]
    }

    fn push(&mut self, line: &Line, text: String) {
        self.whole.push(line.clone());
        self.entries.push(Entry {
            line: Line {
                text,
                ..line.clone()
            },
            details: Vec::new(),
        });
    }

    /// Gives the last entry its details and the list its advice, and returns the lines that belong
    /// to neither.
    fn absorb<'a>(&mut self, lines: &'a [Line], gap: Gap) -> &'a [Line] {
        let is_between_entries = gap == Gap::BetweenEntries;
        let last = self.entries.len() - 1;
        let mut in_advice = false;
        let mut after_blank = false;
        for (index, line) in lines.iter().enumerate() {
            let is_indented = line.indent > self.entries[last].line.indent;
            let wraps = !after_blank
                && (line.text.starts_with(char::is_lowercase) || (in_advice && is_indented));
            let continues_advice = in_advice && (wraps || (is_between_entries && !after_blank));
            let is_marked =
                !after_blank && line.text.starts_with(DETAIL_MARKS) && !line.text.ends_with('?');
            let is_detail = is_between_entries
                || is_marked
                || ((is_indented || wraps) && !is_closing(&line.text));
            if line.text.is_empty() {
                // A blank line is kept only in `whole`.
            } else if ADVICE.is_match(&line.text) {
                self.advice.push(AdviceLine {
                    line: line.clone(),
                    under: is_indented.then_some(last),
                });
                in_advice = true;
            } else if continues_advice && let Some(advice) = self.advice.last_mut() {
                advice.line.text += &format!(" {}", line.text);
            } else if is_detail {
                self.entries[last].details.push(line.clone());
                in_advice = false;
            } else {
                return &lines[index..];
            }
            after_blank = line.text.is_empty();
            self.whole.push(line.clone());
        }
        &[]
    }
}
