//! Reads what a person typed as an answer. When in doubt it asks again and never guesses.

use icu_normalizer::ComposingNormalizerBorrowed;

use super::near_miss::{bare, resembles};
use crate::domain::{Answer, ChoiceOption, Refusal, Request, text::same};

/// The prefix that marks the rest of a line as the person's own words.
const OWN_WORDS: &str = "custom:";
const TAKE_THE_DEFAULT: [&str; 3] = ["just decide", "go with defaults", "go with the defaults"];
/// What stands between the items of a list, on any keyboard.
pub(in crate::domain) const LIST_MARKS: [char; 5] = [',', ';', '，', '、', '；'];
/// After an option and a comma, these words begin a note. Others, such as "or", may mean doubt.
const NOTE_OPENERS: [&str; 6] = ["because", "but", "for", "since", "with", "without"];

/// Reads one line: a number (`2`, `#2`), a label, either with a note (`2: for now`), or the
/// person's own words.
pub fn read_typed(request: &Request, typed: &str) -> Result<Answer, Refusal> {
    let typed = typed.trim();
    if let Some((prefix, rest)) = typed.split_at_checked(OWN_WORDS.len())
        && prefix.eq_ignore_ascii_case(OWN_WORDS)
    {
        return Ok(own_words(rest));
    }
    if request.options.is_empty() {
        return Ok(own_words(typed));
    }
    if let Some(answer) = read_options(request, typed)? {
        return Ok(answer);
    }
    if TAKE_THE_DEFAULT
        .iter()
        .any(|phrase| same(bare(typed), phrase))
    {
        return Ok(Answer::Defaults);
    }
    for (number, option) in request.numbered() {
        if resembles(&in_plain_letters(typed), number, option) || resembles(typed, number, option) {
            return Err(unclear(format!(
                "did you mean {number}. {}? Answer again with {number} for that, \
                 `{number}: NOTE` to add a note, or start with `{OWN_WORDS}` to send your own words",
                option.label
            )));
        }
    }
    Ok(own_words(typed))
}

/// Reads a line that names one option or several, perhaps with a note. None if it names none.
fn read_options(request: &Request, typed: &str) -> Result<Option<Answer>, Refusal> {
    let (head, note) = split_note(request, typed);
    // A label may itself hold a comma or a colon, so it wins over a list or a note.
    let names_one = |text: &str| matches!(named(request, text), Ok(Some(_)));
    if !names_one(typed)
        && !names_one(head)
        && let Some(ids) = several(request, head)
    {
        let note = note.map(str::to_owned);
        return Ok(Some(Answer::Several { ids: ids?, note }));
    }
    if let Some(option) = named(request, typed)? {
        return Ok(Some(picked_option(option, None)));
    }
    if note.is_some()
        && let Some(option) = named(request, head.trim())?
    {
        return Ok(Some(picked_option(option, note)));
    }
    Ok(None)
}

/// Reads the Custom form. `picked` is an option's number, or 0 where the person chose "my own
/// answer". With neither, the text is read as anywhere else.
pub fn read_form(
    request: &Request,
    picked: Option<usize>,
    typed: Option<&str>,
) -> Result<Answer, Refusal> {
    let typed = typed.map(str::trim).filter(|typed| !typed.is_empty());
    if let Some(number @ 1..) = picked {
        return match request.by_number(number) {
            Some(option) => Ok(picked_option(option, typed)),
            None => Err(Refusal::invalid(
                "option",
                format!("there is no option {number}"),
            )),
        };
    }
    let Some(typed) = typed else {
        return Err(unclear("write an answer, or give an option".to_owned()));
    };
    match picked {
        Some(_) => Ok(own_words(typed)),
        None => read_typed(request, typed),
    }
}

/// Reads `all`, or options joined by commas, where several may be chosen. None if it is no such
/// list.
pub fn several(request: &Request, list: &str) -> Option<Result<Vec<String>, Refusal>> {
    if !request.multiple {
        return None;
    }
    if same(list.trim(), "all") {
        let ids = request.offered().map(|(_, option)| option.id.clone());
        return Some(Ok(ids.collect()));
    }
    let mut parts: Vec<&str> = list.split(LIST_MARKS).map(str::trim).collect();
    parts.retain(|part| !part.is_empty());
    if parts.len() < 2 {
        return None;
    }
    let mut ids = Vec::new();
    for part in parts {
        match named(request, part) {
            Ok(Some(option)) => ids.push(option.id.clone()),
            Ok(None) => return None,
            Err(refusal) => return Some(Err(refusal)),
        }
    }
    Some(Ok(ids))
}

/// The option that the text names exactly, by its number, its label or its id.
fn named<'a>(request: &'a Request, typed: &str) -> Result<Option<&'a ChoiceOption>, Refusal> {
    let typed_number = number_in(typed);
    // `#2` is always a number, even where another option is labelled so.
    let is_only_a_number = typed.starts_with(['#', '＃']) && typed_number.is_some();
    let mut found = Vec::new();
    for (number, option) in request.numbered() {
        let is_its_name = !is_only_a_number && (same(typed, &option.label) || typed == option.id);
        let is_as_listed = same(
            &typed.replace("★ ", ""),
            &format!("{number}. {}", option.label),
        );
        if typed_number == Some(number) || is_its_name || is_as_listed {
            found.push((number, option));
        }
    }
    match found[..] {
        [] => match typed_number {
            Some(number) => Err(no_such_number(request, number)),
            None => Ok(None),
        },
        [(_, option)] => Ok(Some(option)),
        [(first, one), (second, other), ..] => Err(unclear(format!(
            "`{typed}` could mean two options; type #{first} for {} or #{second} for {}",
            one.label, other.label
        ))),
    }
}

/// Turns the wide digits and marks of a Japanese or Chinese keyboard into the usual ones.
fn in_plain_letters(typed: &str) -> String {
    let normalizer = ComposingNormalizerBorrowed::new_nfkc();
    normalizer.normalize(typed).replace('。', ".")
}

fn number_in(typed: &str) -> Option<usize> {
    let typed = in_plain_letters(typed);
    let digits = typed.trim_start_matches('#').trim_end_matches(['.', ')']);
    // `+1` would parse, but it means "I agree".
    if digits.starts_with('+') {
        return None;
    }
    digits.parse().ok()
}

/// Splits `2: for now` or `2, but slowly` into what is chosen and the note.
fn split_note<'a>(request: &Request, typed: &'a str) -> (&'a str, Option<&'a str>) {
    if let Some((head, note)) = typed.split_once(": ").or(typed.split_once('：')) {
        return (head, Some(note.trim()));
    }
    let names_an_option = |word: &str| matches!(named(request, bare(word)), Ok(Some(_)));
    if let Some((head, note)) = typed.split_once(LIST_MARKS)
        && let Some(opener) = note.split_whitespace().next()
        && NOTE_OPENERS.contains(&opener.to_lowercase().as_str())
        && !note.split_whitespace().any(names_an_option)
    {
        return (head, Some(note.trim()));
    }
    (typed, None)
}

fn picked_option(option: &ChoiceOption, note: Option<&str>) -> Answer {
    Answer::Option {
        id: option.id.clone(),
        note: note.map(str::to_owned),
    }
}

fn own_words(text: &str) -> Answer {
    Answer::Custom {
        text: text.trim().to_owned(),
        note: None,
    }
}

fn no_such_number(request: &Request, number: usize) -> Refusal {
    let count = request.options.len();
    unclear(format!(
        "there is no option {number}; pick 1 to {count}, \
         or start with `{OWN_WORDS}` to send your own words"
    ))
}

fn unclear(problem: String) -> Refusal {
    Refusal::invalid("answer", problem)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asking(labels: &[&str]) -> Request {
        let options = labels
            .iter()
            .map(|label| ChoiceOption::labelled(label))
            .collect();
        Request {
            question: "Which?".into(),
            options,
            ..Request::default()
        }
        .checked()
        .unwrap()
    }

    fn option(id: &str, note: Option<&str>) -> Result<Answer, Refusal> {
        Ok(Answer::Option {
            id: id.into(),
            note: note.map(Into::into),
        })
    }

    fn custom(text: &str) -> Result<Answer, Refusal> {
        Ok(Answer::Custom {
            text: text.into(),
            note: None,
        })
    }

    #[test]
    fn numbers_and_labels_name_options() {
        let request = asking(&["PostgreSQL", "SQLite"]);
        for typed in [
            "2",
            " 2. ",
            "#2",
            "2)",
            "sqlite",
            "SQLITE",
            "2. SQLite",
            "２",
            "＃２",
            "２。",
        ] {
            assert_eq!(
                read_typed(&request, typed),
                option("sqlite", None),
                "{typed}"
            );
        }
        assert_eq!(
            read_typed(&request, "2: for now"),
            option("sqlite", Some("for now"))
        );
        assert_eq!(
            read_typed(&request, "Use DuckDB: it is fast"),
            custom("Use DuckDB: it is fast")
        );
        assert_eq!(read_typed(&request, "Custom: 2"), custom("2"));
        assert_eq!(read_typed(&asking(&[]), "2"), custom("2"));
    }

    #[test]
    fn near_misses_are_neither_an_option_nor_a_custom_answer() {
        let request = asking(&["PostgreSQL", "SQLite"]);
        for typed in [
            "3",
            "0",
            "postgres",
            "sqlit",
            "sqllite",
            "2 please",
            "option 1",
            "1, 2",
            "1, or 2",
            "1, but 2 is fine",
            "２、ただし後で",
            "+1",
            "1 - 2 replicas",
            "SQLite - no",
            "2!",
            "(2)",
            "`2`",
            "**SQLite**",
            "SQLite please",
            "2️⃣",
            "two",
            "2nd",
            "the second one",
            "sqlight",
        ] {
            assert!(read_typed(&request, typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_number_that_is_also_a_label_needs_a_hash() {
        let request = asking(&["2", "4", "8"]);
        assert!(
            read_typed(&request, "2")
                .unwrap_err()
                .to_string()
                .contains("#1 for 2 or #2 for 4")
        );
        assert_eq!(read_typed(&request, "#2"), option("4", None));
        assert_eq!(read_typed(&request, "8"), option("8", None));
    }

    #[test]
    fn the_form_takes_text_as_a_note_once_an_option_is_picked() {
        let request = asking(&["PostgreSQL", "SQLite"]);
        assert_eq!(
            read_form(&request, Some(2), Some("for now")),
            option("sqlite", Some("for now"))
        );
        assert_eq!(read_form(&request, None, Some("DuckDB")), custom("DuckDB"));
        assert_eq!(read_form(&request, Some(0), Some("2")), custom("2"));
        for typed in ["2", "２", "2: for now", "2, but small", "sqlite.", "3"] {
            assert_eq!(
                read_form(&request, None, Some(typed)),
                read_typed(&request, typed),
                "{typed}"
            );
        }
        assert_eq!(
            read_form(&request, None, Some("2, but without Google login")),
            option("sqlite", Some("but without Google login"))
        );
        assert!(read_form(&request, None, Some(" ")).is_err());
    }
}
