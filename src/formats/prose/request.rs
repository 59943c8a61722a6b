//! Makes a request of a list: finds its question, and keeps the rest of the text as context.

use super::{
    Pattern, Problem, advice,
    candidates::Candidate,
    lines::{Line, unwrap_sentences, written},
    lists::List,
    options,
    phrases::{
        ADVICE, ANY_OF, NEEDED, ONLY_OFFERS, YES_OR_NO, asks_to_pick, is_closing,
        is_specific_question, needed_title,
    },
    practical, questions,
};
use crate::domain::{Authority, Category, ChoiceOption, Request, limits, text};

/// A speaker's name before a question, such as `[planner]` or `Claude:`.
static NAME_BEFORE: Pattern =
    pattern!(r"^(?:\[[^\]]{2,30}\]:? *|(?i-u:question|assistant|claude|agent[ 0-9]*): *)");

/// `heading` is the question, where that is known already.
pub fn of(
    candidate: &Candidate,
    before: &[Line],
    after: &[Line],
    heading: Option<&Line>,
) -> Result<Request, Problem> {
    let closing = candidate.closing.as_ref();
    let mut advice_around: Vec<&Line> = candidate
        .lead
        .iter()
        .chain(after)
        .filter(|line| ADVICE.is_match(&line.text))
        .collect();
    // A closing line that several lists share cannot recommend for one of them.
    if heading.is_none()
        && let Some(closing) = closing
    {
        advice_around.push(closing);
    }
    let (mut request, unplaced_advice) = offer(candidate.list, &advice_around)?;

    let prose: Vec<&Line> = written(before).filter(|line| is_prose(line)).collect();
    let needed = prose
        .iter()
        .copied()
        .rfind(|line| NEEDED.is_match(&line.text));
    let Some(asked) = heading.or_else(|| find_question(&prose, needed, closing)) else {
        return Err(Problem::at(
            candidate.list.first_line(),
            "the options have no question above them",
        ));
    };
    questions::check_above(before, asked)?;
    questions::check_below(after, Some(asked))?;
    let is =
        |line: &Line, other: Option<&Line>| other.is_some_and(|other| other.number == line.number);
    let generic_closing = closing.filter(|line| is_closing(&line.text));
    let mut context = Vec::new();
    for line in before.iter().chain(after) {
        let is_used = line.number == asked.number || is(line, needed) || is(line, generic_closing);
        if !is_used && is_prose(line) {
            context.push(line.text.clone());
        }
    }
    context.extend(unplaced_advice);

    let allows_several = |line: &Line| ANY_OF.is_match(&line.text);
    request.multiple = allows_several(asked) || closing.is_some_and(allows_several);
    let question = needed_title(&asked.text).unwrap_or(&asked.text);
    finish(asked, question, context, request)
}

/// A request with only the options and the ★, and the lines of advice that name no option.
fn offer(list: &List, advice_around: &[&Line]) -> Result<(Request, Vec<String>), Problem> {
    // One entry more than the limit may be the list's "Other", which is not an option.
    if list.entries.len() > limits::OPTIONS + 1 {
        return Err(Problem::at(
            list.first_line(),
            format!("the list is over the limit of {} options", limits::OPTIONS),
        ));
    }
    let options = options::of(list);
    let advice = advice::read(list, &options, advice_around)?;
    let mut request = Request {
        recommendation: advice.recommendation,
        ..Request::default()
    };
    for (option, entry) in options.into_iter().zip(&list.entries) {
        if !entry.is_custom() {
            request.options.push(option);
        }
    }
    if list.entries.len() < 2 || request.options.is_empty() {
        return Err(Problem::at(
            list.first_line(),
            "a choice needs at least two entries",
        ));
    }
    Ok((request, advice.unplaced))
}

fn is_prose(line: &Line) -> bool {
    !ONLY_OFFERS.is_match(&line.text) && !ADVICE.is_match(&line.text)
}

/// The line that best says what is being decided. `needed` is the one that says "Decision needed".
fn find_question<'a>(
    prose: &[&'a Line],
    needed: Option<&'a Line>,
    closing: Option<&'a Line>,
) -> Option<&'a Line> {
    if let Some(line) = needed
        && needed_title(&line.text).is_some_and(|title| !title.is_empty())
    {
        return Some(line);
    }
    if let Some(line) = prose.iter().rfind(|line| is_specific_question(&line.text)) {
        return Some(line);
    }
    if let Some(needed) = needed {
        if let Some(line) = prose.iter().find(|line| line.number > needed.number) {
            return Some(line);
        }
    } else if let Some(first) = prose.first()
        && is_title(&first.text)
    {
        return Some(first);
    }
    if let Some(line) = closing
        && is_specific_question(&line.text)
        && asks_to_pick(&line.text)
    {
        return Some(line);
    }
    prose.first().copied().or(closing)
}

fn is_title(text: &str) -> bool {
    text.contains(" — ") || !text.ends_with(['.', ':', '。', '：', '।', '۔'])
}

/// A text with no options is a choice only if it ends by asking for yes or no.
pub fn yes_or_no(all: &[Line], first_list: Option<&List>) -> Result<Request, Problem> {
    let all = unwrap_sentences(all);
    let last = written(&all).next_back().cloned().unwrap_or(Line {
        number: 1,
        ..Line::default()
    });
    let times_asked = all
        .iter()
        .filter(|line| YES_OR_NO.is_match(&line.text))
        .count();
    let ends_by_asking = YES_OR_NO.is_match(&last.text) && last.text.contains('?');
    if !ends_by_asking || times_asked > 1 {
        return Err(match first_list {
            Some(list) => Problem::at(
                list.first_line(),
                "nothing marks this list as options; \
                 add a question above it, or “Which option?” below",
            ),
            None => Problem::at(
                &last,
                "the text ends with no list of options; \
                 number them from 1, or write JSON or YAML with a `question`",
            ),
        });
    }
    let is_another = |line: &Line| {
        line.number != last.number && is_specific_question(&line.text) && asks_to_pick(&line.text)
    };
    if first_list.is_some() && all.iter().any(is_another) {
        return Err(questions::second(&last));
    }
    let mut request = Request {
        options: ["Yes", "No"].map(ChoiceOption::labelled).into(),
        ..Request::default()
    };
    practical::fill_in(&mut request.options[0], &last.text);
    let context = all
        .into_iter()
        .filter(|line| line.number != last.number)
        .map(|line| line.text)
        .collect();
    finish(&last, &YES_OR_NO.replace(&last.text, ""), context, request)
}

/// Gives the request its question and context, and checks it. A refusal is reported at `line`.
fn finish(
    line: &Line,
    question: &str,
    mut context: Vec<String>,
    request: Request,
) -> Result<Request, Problem> {
    let is_ornament =
        |c: char| !c.is_alphanumeric() && (!c.is_ascii() || c == ' ') && !"“‘«¿".contains(c);
    let question = NAME_BEFORE.replace(question, "");
    let question = question
        .trim_start_matches(is_ornament)
        .trim_end_matches(':')
        .trim_end_matches(". Options");
    if question.chars().count() > limits::QUESTION {
        context.insert(0, question.to_owned());
    }
    context.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    let request = Request {
        question: text::shorten(question, limits::QUESTION),
        context: Some(context.join("\n")),
        ..request
    };
    let mut request = categorised(request)
        .checked()
        .map_err(|refusal| Problem::at(line, refusal.to_string()))?;
    // The caller fills in the scope, which depends on its flags.
    request.scope = None;
    Ok(request)
}

/// Reads a heading such as `TOOL INSTALLATION — …`, though an offer to install needs none. Where the
/// options break the category's rules, only its authority is kept.
fn categorised(request: Request) -> Request {
    let heading = request.question.split_once(" — ");
    let mut category = heading.and_then(|(heading, _)| heading.parse().ok());
    if request.options.iter().any(practical::installs)
        || practical::speaks_of_installing(&request.question)
    {
        category = Some(Category::ToolInstallation);
    }
    let Some(category) = category else {
        return request;
    };
    let in_category = Request {
        category,
        ..request.clone()
    };
    match (in_category.clone().checked(), category) {
        (Ok(_), _) => in_category,
        (Err(_), Category::ToolInstallation) => Request {
            authority: Authority::Owner,
            ..request
        },
        (Err(_), _) => request,
    }
}
