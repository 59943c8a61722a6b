//! The forms about decisions, and what is made of what people enter in them.

use crate::{
    card::{
        buttons::{Action, ButtonId, Location},
        layout::{Field, Form, Input, Menu, Values},
    },
    domain::{Answer, ChoiceOption, Decision, Refusal, Request, limits, read_form, several, text},
};

/// Half of what the fields take, since the platforms may count a character as two.
const PREFILLED_QUESTION: usize = limits::QUESTION / 2;
const PREFILLED_CONTEXT: usize = limits::ANSWER / 2;
/// The two fields of a request for changes become one note, with a few words between them.
const HALF_A_NOTE: usize = limits::ANSWER / 2 - 10;

/// A form that acts on the decision, and shows its question.
pub(super) fn about(decision: &Decision, verb: &str, id: ButtonId, fields: Vec<Field>) -> Form {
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
    let mut fields = answer_fields(decision.request());
    if decision.plan().is_some()
        && let Some(words) = fields.pop()
    {
        let hint = "Answer, or ask a question. The thread and the model will see this. Never paste a password.";
        fields.push(words.with_hint(hint));
    }
    about(decision, "Answer", id, fields)
}

pub fn overrule(decision: &Decision, location: Location) -> Form {
    let id = ButtonId::act(decision, Action::Overrule, location);
    let mut form = about(decision, "Change", id, answer_fields(decision.request()));
    // Someone who adds only a note keeps their option.
    if let (Input::Pick(menu) | Input::PickSeveral(menu), Some(given)) =
        (&mut form.fields[0].input, decision.resolution())
    {
        for (number, _) in given
            .options
            .iter()
            .filter_map(|id| decision.request().by_id(id))
        {
            for item in &mut menu.items {
                item.is_picked |= item.value == number.to_string();
            }
        }
    }
    if let (Some(intro), Some(given)) = (&mut form.intro, decision.resolution()) {
        *intro += &format!("\nThe answer so far: {}", given.brief());
        if decision.picked_up_at().is_some() && decision.asker().is_pipeline() {
            *intro += "\nThe asker has it already, and may have acted on it.";
        }
    }
    form
}

pub fn colleague(decision: &Decision, location: Location) -> Form {
    let hint = "They are called to the card, and may answer it. You still can too.";
    let fields =
        vec![Field::required("person", "Who knows best?", Input::Person(None)).with_hint(hint)];
    let id = ButtonId::act(decision, Action::AskColleague, location);
    about(decision, "Hand on", id, fields)
}

pub(super) fn answer_fields(request: &Request) -> Vec<Field> {
    let hint = "The channel and the pipeline will see this. Never paste a password or a token.";
    let text = Input::paragraph(limits::ANSWER);
    if request.options.is_empty() {
        return vec![Field::required("answer", "Your answer", text).with_hint(hint)];
    }
    let answer =
        Field::optional("answer", "A note on the option, or your own answer", text).with_hint(hint);
    let mut menu = Menu::default();
    for (number, option) in request.offered() {
        menu.add(number, format!("{number}. {}", option.label), false);
    }
    // A pick of one cannot be taken back, so there is one for no option.
    if !request.multiple || menu.items.is_empty() {
        menu.add(0, "None of these: my own answer", false);
    }
    let option = if request.multiple {
        Field::optional("option", "Options", Input::PickSeveral(menu))
    } else {
        Field::optional("option", "Option", Input::Pick(menu))
    };
    vec![option, answer]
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
    read_form(request, picked_number(values)?, text.map(String::as_str))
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

pub fn amend(decision: &Decision, location: Location) -> Form {
    let original = decision.request().amendable_text().unwrap_or_default();
    let hint = "Submitting approves this version, and the asker uses it in place of its own.";
    let text = Input::prefilled_paragraph(limits::ANSWER, original);
    let fields = vec![Field::required("amended", "What you approve", text).with_hint(hint)];
    let id = ButtonId::act(decision, Action::Amend, location);
    about(decision, "Edit", id, fields)
}

pub fn read_changes(values: &Values) -> Result<String, Refusal> {
    let given = |field: &str| {
        values
            .get(field)
            .ok_or_else(|| Refusal::invalid(field, "say both what should change and why"))
    };
    Ok(format!("{}\nWhy: {}", given("what")?, given("why")?))
}

pub fn ask(team: &str, question: &str, context: &str) -> Form {
    let question = Input::prefilled_line(limits::QUESTION, question);
    let mut recommend = Menu::default();
    recommend.add("first", "I recommend the first option", false);
    let fields = vec![
        Field::required("question", "Question", question),
        Field::optional("options", "Options", Input::paragraph(limits::ANSWER))
            .with_hint("One on each line. With none, the answer is free text."),
        Field::optional(
            "context",
            "Why it matters",
            Input::prefilled_paragraph(limits::ANSWER, context),
        ),
        Field::optional(
            "recommendation",
            "Recommendation",
            Input::PickSeveral(recommend),
        ),
    ];
    Form {
        id: ButtonId::Ask { team: team.into() },
        title: "Ask the team".to_owned(),
        intro: None,
        fields,
    }
}

/// The form that asks, filled in from a message: its first line, and all of it if there is more.
pub fn ask_about(team: &str, message: &str) -> Form {
    let message = text::safe(message);
    let message = message.trim();
    let question = text::shorten(
        message.lines().next().unwrap_or_default(),
        PREFILLED_QUESTION,
    );
    if question == message {
        return ask(team, &question, "");
    }
    ask(team, &question, &text::shorten(message, PREFILLED_CONTEXT))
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
    if values.contains_key("recommendation") {
        request.recommendation = Some(request.recommending(1)?);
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

fn picked_number(values: &Values) -> Result<Option<usize>, Refusal> {
    let number = values
        .get("option")
        .map(|picked| picked.parse())
        .transpose();
    number.map_err(|_| Refusal::invalid("option", "pick one of the options"))
}
