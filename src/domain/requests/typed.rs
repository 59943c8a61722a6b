//! Reads what a person typed as an answer. When in doubt it asks again and never guesses.

use crate::domain::{Answer, ChoiceOption, Refusal, Request, text::same};

const CARDINALS: [&str; 10] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];
const ORDINALS: [&str; 10] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];
const OWN_WORDS: &str = "custom:";

/// Reads one line: a number (`2`, `#2`), a label, either with a note (`2: for now`), or the person's own words.
pub fn read_typed(request: &Request, typed: &str) -> Result<Answer, Refusal> {
    let typed = typed.trim();
    let custom = |text: &str| {
        Ok(Answer::Custom {
            text: text.trim().to_owned(),
            note: None,
        })
    };
    if let Some((prefix, rest)) = typed.split_at_checked(OWN_WORDS.len())
        && prefix.eq_ignore_ascii_case(OWN_WORDS)
    {
        return custom(rest);
    }
    if request.options.is_empty() {
        return custom(typed);
    }
    let (list, note) = typed
        .split_once(": ")
        .map_or((typed, None), |(list, note)| {
            (list, Some(note.trim().to_owned()))
        });
    let names_one = [typed, list]
        .iter()
        .any(|text| matches!(named(request, text), Ok(Some(_))));
    if let Some(ids) = several(request, list).filter(|_| !names_one) {
        return Ok(Answer::Several { ids: ids?, note });
    }
    if let Some(choice) = named(request, typed)? {
        return Ok(Answer::Option {
            id: choice.id.clone(),
            note: None,
        });
    }
    if let Some((head, note)) = typed.split_once(": ")
        && let Some(choice) = named(request, head.trim())?
    {
        return Ok(Answer::Option {
            id: choice.id.clone(),
            note: Some(note.trim().to_owned()),
        });
    }
    if ["just decide", "go with defaults", "go with the defaults"]
        .iter()
        .any(|phrase| same(bare(typed), bare(phrase)))
    {
        return Ok(Answer::Defaults);
    }
    match request
        .numbered()
        .find(|(number, choice)| resembles(typed, *number, choice))
    {
        Some((number, choice)) => Err(unclear(format!(
            "did you mean {number}. {}? Answer again with {number} for that, `{number}: NOTE` to add a note, \
             or start with `{OWN_WORDS}` to send your own words",
            choice.label
        ))),
        None => custom(typed),
    }
}

/// Reads the Custom form. `picked` is an option's number, or 0 where the person chose "my own answer".
pub fn read_form(
    request: &Request,
    picked: Option<usize>,
    typed: Option<&str>,
) -> Result<Answer, Refusal> {
    let typed = typed.map(str::trim).filter(|typed| !typed.is_empty());
    if let Some(number) = picked.filter(|&number| number > 0) {
        let choice = request
            .by_number(number)
            .ok_or_else(|| Refusal::invalid("option", format!("there is no option {number}")))?;
        return Ok(Answer::Option {
            id: choice.id.clone(),
            note: typed.map(str::to_owned),
        });
    }
    let typed = typed.ok_or_else(|| unclear("write an answer, or give an option".to_owned()))?;
    let head = bare(typed.split_once(": ").map_or(typed, |(head, _)| head));
    let alike = |&(number, choice): &(usize, &ChoiceOption)| {
        let spellings = [
            number.to_string(),
            choice.label.clone(),
            format!("{number}. {}", choice.label),
        ];
        same(typed, &choice.label)
            || !head.is_empty() && spellings.iter().any(|it| same(head, bare(it)))
    };
    match request.numbered().find(alike).filter(|_| picked.is_none()) {
        Some((number, choice)) => Err(unclear(format!(
            "that could mean option {number}, {}. Give {number} as the option, or 0 to send it as your own answer",
            choice.label
        ))),
        None => Ok(Answer::Custom {
            text: typed.to_owned(),
            note: None,
        }),
    }
}

/// Reads `all`, or options joined by commas, where several may be chosen. None if it is no such list.
pub fn several(request: &Request, list: &str) -> Option<Result<Vec<String>, Refusal>> {
    let parts: Vec<&str> = list
        .split(',')
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect();
    let is_all = same(list.trim(), "all");
    if !request.multiple || !is_all && parts.len() < 2 {
        return None;
    }
    if is_all {
        return Some(Ok(request
            .options
            .iter()
            .filter(|choice| choice.can_be_chosen())
            .map(|choice| choice.id.clone())
            .collect()));
    }
    let id = |part: &&str| named(request, part).map(|found| found.map(|choice| choice.id.clone()));
    parts
        .iter()
        .map(id)
        .collect::<Result<Option<Vec<String>>, Refusal>>()
        .transpose()
}

fn named<'a>(request: &'a Request, typed: &str) -> Result<Option<&'a ChoiceOption>, Refusal> {
    let number = number_in(typed);
    let only_a_number = typed.starts_with('#') && number.is_some();
    let as_listed = |n: usize, choice: &ChoiceOption| {
        same(&typed.replace("★ ", ""), &format!("{n}. {}", choice.label))
    };
    let is_name = |choice: &ChoiceOption| {
        !only_a_number && (same(typed, &choice.label) || typed == choice.id)
    };
    let mut found = request
        .numbered()
        .filter(|&(n, choice)| number == Some(n) || is_name(choice) || as_listed(n, choice));
    match (found.next(), found.next(), number) {
        (Some((first, a)), Some((second, b)), _) => Err(unclear(format!(
            "`{typed}` could mean two options; type #{first} for {} or #{second} for {}",
            a.label, b.label
        ))),
        (None, _, Some(number)) => Err(no_such_number(request, number)),
        (only, ..) => Ok(only.map(|(_, choice)| choice)),
    }
}

fn number_in(typed: &str) -> Option<usize> {
    let digits = typed.trim_start_matches('#').trim_end_matches(['.', ')']);
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// Without the punctuation, marks or emoji around it.
fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// A typo of the label, its beginning, or the label or number with more around it.
fn resembles(typed: &str, number: usize, choice: &ChoiceOption) -> bool {
    let (typed, label) = (
        bare(typed).to_lowercase(),
        bare(&choice.label).to_lowercase(),
    );
    let typed = typed
        .trim_start_matches("the ")
        .trim_start_matches("option ")
        .trim_start_matches("number ")
        .trim_start_matches('#');
    let begins_with = |start: &str| {
        typed
            .strip_prefix(start)
            .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    let alone = typed
        .trim_end_matches(" one")
        .trim_end_matches(" option")
        .trim_end_matches(" please");
    let is_spelled_out = [CARDINALS, ORDINALS]
        .iter()
        .any(|words| words.get(number - 1) == Some(&alone))
        || ["st", "nd", "rd", "th"]
            .iter()
            .any(|suffix| alone == format!("{number}{suffix}"));
    !typed.is_empty()
        && (begins_with(&number.to_string())
            || !label.is_empty() && begins_with(&label)
            || is_spelled_out
            || label.starts_with(typed)
            || typed.len() <= label.len() + 2 && strsim::jaro_winkler(typed, &label) >= 0.85
            || strsim::normalized_damerau_levenshtein(typed, &label) >= 0.7)
}

fn no_such_number(request: &Request, number: usize) -> Refusal {
    let count = request.options.len();
    unclear(format!(
        "there is no option {number}; pick 1 to {count}, or start with `{OWN_WORDS}` to send your own words"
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
        for typed in ["2", " 2. ", "#2", "2)", "sqlite", "SQLITE", "2. SQLite"] {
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
        for typed in ["2", "2. SQLite", "2: for now", "sqlite."] {
            assert!(read_form(&request, None, Some(typed)).is_err(), "{typed}");
        }
        assert_eq!(
            read_form(&request, None, Some("SQLite, but replicated")),
            custom("SQLite, but replicated")
        );
        assert!(read_form(&request, None, Some(" ")).is_err());
    }
}
