//! The forms about decisions, and what is made of what people enter in them.

use crate::{
    card::{
        buttons::{Action, ButtonId, Location},
        layout::{Field, Form, Input, Values},
    },
    domain::{Answer, ChoiceOption, Decision, Refusal, Request, limits, read_form, several},
};

/// The two fields of a request for changes become one note, with a few words between them.
const HALF_A_NOTE: usize = limits::ANSWER / 2 - 10;
const OPTION_NUMBER_DIGITS: usize = 2;

/// A form that acts on the decision, and shows its question.
fn about(decision: &Decision, verb: &str, id: ButtonId, fields: Vec<Field>) -> Form {
    Form {
        id,
        title: format!("{verb} {}", decision.id()),
        intro: Some(decision.request().question.clone()),
        fields,
    }
}

/// For an answer of one's own, or an option with a note.
pub fn custom(decision: &Decision, location: Location) -> Form {
    let id = ButtonId::act(decision, Action::Custom, location);
    about(decision, "Answer", id, answer_fields(decision.request()))
}

pub fn overrule(decision: &Decision, location: Location) -> Form {
    let id = ButtonId::act(decision, Action::Overrule, location);
    about(decision, "Overrule", id, answer_fields(decision.request()))
}

fn answer_fields(request: &Request) -> Vec<Field> {
    let hint = "The channel and the pipeline will see this. Never paste a password or a token.";
    let text = Input::paragraph(limits::ANSWER);
    if request.options.is_empty() {
        return vec![Field::required("answer", "Your answer", text).with_hint(hint)];
    }
    let answer = Field::optional("answer", "Your own answer, or a note", text).with_hint(hint);
    let mut picks = vec![(0, "0. My own answer".to_owned())];
    for (number, option) in request.offered() {
        picks.push((number, format!("{number}. {}", option.label)));
    }
    let option = if request.multiple {
        Field::optional(
            "option",
            "Options; any text is then a note",
            Input::PickSeveral(picks),
        )
    } else {
        Field::optional(
            "option",
            "Option, if the text is a note",
            Input::Pick(picks),
        )
    };
    vec![answer, option]
}

/// Reads the `custom` or the `overrule` form.
pub fn read_answer(request: &Request, values: &Values) -> Result<Answer, Refusal> {
    let text = values.get("answer");
    if let Some(list) = values.get("option")
        && let Some(ids) = several(request, list)
    {
        return Ok(Answer::Several {
            ids: ids?,
            note: text.cloned(),
        });
    }
    read_form(request, number(values, "option")?, text.map(String::as_str))
}

pub fn discuss(decision: &Decision, location: Location) -> Form {
    let hint =
        "This is not an answer. The channel will see it, and the deadline waits for the reply.";
    let text = Input::paragraph(limits::ANSWER);
    let fields = vec![Field::required("text", "Your question to the asker", text).with_hint(hint)];
    let id = ButtonId::act(decision, Action::Discuss, location);
    about(decision, "Discuss", id, fields)
}

pub fn request_changes(decision: &Decision, location: Location) -> Form {
    let fields = vec![
        Field::required("what", "What should change", Input::paragraph(HALF_A_NOTE)),
        Field::required("why", "Why", Input::paragraph(HALF_A_NOTE)),
    ];
    let id = ButtonId::act(decision, Action::RequestChanges, location);
    about(decision, "Changes to", id, fields)
}

pub fn read_changes(values: &Values) -> Result<String, Refusal> {
    let given = |field: &str| {
        values
            .get(field)
            .ok_or_else(|| Refusal::invalid(field, "say both what should change and why"))
    };
    Ok(format!("{}\nWhy: {}", given("what")?, given("why")?))
}

pub fn ask(team: &str, question: &str) -> Form {
    let question = Input::prefilled_line(limits::QUESTION, question);
    let number = Input::line(OPTION_NUMBER_DIGITS);
    let fields = vec![
        Field::required("question", "Question", question),
        Field::optional("options", "Options", Input::paragraph(limits::ANSWER))
            .with_hint("One on each line. With none, the answer is free text."),
        Field::optional(
            "context",
            "Why it matters",
            Input::paragraph(limits::ANSWER),
        ),
        Field::optional("recommendation", "The option that you recommend", number)
            .with_hint("Its number, counted from 1."),
    ];
    Form {
        id: ButtonId::Ask { team: team.into() },
        title: "Ask the team".to_owned(),
        intro: None,
        fields,
    }
}

pub fn read_ask(values: &Values) -> Result<Request, Refusal> {
    let mut options = Vec::new();
    let typed = values.get("options").map_or("", String::as_str);
    for line in typed.lines().map(str::trim) {
        if !line.is_empty() {
            let label = without_list_mark(line, options.len() + 1);
            options.push(ChoiceOption::labelled(label));
        }
    }
    let request = Request {
        question: values.get("question").cloned().unwrap_or_default(),
        context: values.get("context").cloned(),
        options,
        ..Request::default()
    };
    let mut request = request.checked()?;
    if let Some(number) = number(values, "recommendation")? {
        request.recommendation = Some(request.recommending(number)?);
    }
    Ok(request)
}

/// People number or bullet their lists by habit. `number` is the line's place in the list.
fn without_list_mark(line: &str, number: usize) -> &str {
    let dotted = format!("{number}. ");
    let bracketed = format!("{number}) ");
    let marks = [dotted.as_str(), bracketed.as_str(), "- ", "• ", "* "];
    let stripped = marks.iter().find_map(|mark| line.strip_prefix(mark));
    stripped.unwrap_or(line)
}

/// An option's number, which may be typed as `2`, `#2` or `2.`.
fn number(values: &Values, field: &str) -> Result<Option<usize>, Refusal> {
    let Some(typed) = values.get(field) else {
        return Ok(None);
    };
    let digits = typed.trim().trim_start_matches('#').trim_end_matches('.');
    match digits.parse() {
        Ok(number) => Ok(Some(number)),
        Err(_) => Err(Refusal::invalid(field, "give the option by its number")),
    }
}
