//! The forms, and what is made of what people enter in them.

use std::collections::BTreeMap;

use super::{Action, ButtonId, Target};
use crate::domain::{Answer, ChoiceOption, Decision, Refusal, Request, limits, read_form, several};

#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// Comes back with the submission.
    pub id: ButtonId,
    pub title: String,
    /// What is being answered.
    pub intro: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The name that a refusal about it carries.
    pub id: &'static str,
    pub label: &'static str,
    pub hint: &'static str,
    pub required: bool,
    pub input: Input,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Text {
        multiline: bool,
        limit: usize,
        initial: String,
    },
    /// Numbers and labels. A platform with no menus has the number typed.
    Pick(Vec<(usize, String)>),
    /// Any of them. What comes back is their numbers, joined by commas.
    PickSeveral(Vec<(usize, String)>),
}

/// What was entered, by field. Fields left empty are absent.
pub type Values = BTreeMap<String, String>;

pub(super) fn text(multiline: bool, limit: usize) -> Input {
    Input::Text {
        multiline,
        limit,
        initial: String::new(),
    }
}

impl Field {
    /// One line, which is required.
    pub(super) fn prefilled(
        id: &'static str,
        label: &'static str,
        limit: usize,
        initial: &str,
    ) -> Self {
        Self {
            id,
            label,
            hint: "",
            required: true,
            input: Input::Text {
                multiline: false,
                limit,
                initial: initial.to_owned(),
            },
        }
    }
}

pub fn schedule(team: &str) -> Form {
    let fields = vec![
        Field::prefilled(
            "days",
            "Days, or one day for a weekly digest",
            limits::NAME,
            "mon-fri",
        ),
        Field::prefilled("time", "Time", limits::NAME, "09:00"),
        Field {
            hint: "Such as Europe/Berlin or America/New_York.",
            ..Field::prefilled("zone", "Time zone", limits::NAME, "")
        },
    ];
    Form {
        id: ButtonId::Schedule {
            team: team.to_owned(),
        },
        title: "Schedule the digest".to_owned(),
        intro: None,
        fields,
    }
}

/// For an answer of one's own, or for an overrule.
pub fn custom(decision: &Decision, action: Action, page: u32) -> Form {
    let request = &decision.request;
    let has_options = !request.options.is_empty();
    let mut fields = vec![Field {
        id: "answer",
        label: if has_options {
            "Your own answer, or a note"
        } else {
            "Your answer"
        },
        hint: "The channel and the pipeline will see this. Never paste a password or a token.",
        required: !has_options,
        input: text(true, limits::ANSWER),
    }];
    if has_options {
        let offered = request.offered();
        let picks = offered.map(|(number, choice)| (number, format!("{number}. {}", choice.label)));
        let picks = std::iter::once((0, "0. My own answer".to_owned()))
            .chain(picks)
            .collect();
        let (label, input) = match request.multiple {
            true => (
                "Options; any text is then a note",
                Input::PickSeveral(picks),
            ),
            false => ("Option, if the text is a note", Input::Pick(picks)),
        };
        fields.push(Field {
            id: "option",
            label,
            hint: "",
            required: false,
            input,
        });
    }
    let id = ButtonId::Act {
        target: Target::of(decision),
        action,
        page,
    };
    let verb = if action == Action::Overrule {
        "Overrule"
    } else {
        "Answer"
    };
    Form {
        id,
        title: format!("{verb} {}", decision.id),
        intro: Some(request.question.clone()),
        fields,
    }
}

pub fn discuss(decision: &Decision, page: u32) -> Form {
    let hint =
        "This is not an answer. The channel will see it, and the deadline waits for the reply.";
    let fields = vec![Field {
        id: "text",
        label: "Your question to the asker",
        hint,
        required: true,
        input: text(true, limits::ANSWER),
    }];
    let id = ButtonId::Act {
        target: Target::of(decision),
        action: Action::Discuss,
        page,
    };
    Form {
        id,
        title: format!("Discuss {}", decision.id),
        intro: Some(decision.request.question.clone()),
        fields,
    }
}

pub fn request_changes(decision: &Decision, page: u32) -> Form {
    let field = |id, label| Field {
        id,
        label,
        hint: "",
        required: true,
        input: text(true, limits::ANSWER / 2 - 10),
    };
    let id = ButtonId::Act {
        target: Target::of(decision),
        action: Action::RequestChanges,
        page,
    };
    let fields = vec![field("what", "What should change"), field("why", "Why")];
    Form {
        id,
        title: format!("Changes to {}", decision.id),
        intro: Some(decision.request.question.clone()),
        fields,
    }
}

pub fn read_changes(values: &Values) -> Result<String, Refusal> {
    let given = |field: &str| {
        values
            .get(field)
            .ok_or_else(|| Refusal::invalid(field, "say both what should change and why"))
    };
    Ok(format!("{}\nWhy: {}", given("what")?, given("why")?))
}

pub fn read_custom(request: &Request, values: &Values) -> Result<Answer, Refusal> {
    if let Some(ids) = values.get("option").and_then(|list| several(request, list)) {
        return Ok(Answer::Several {
            ids: ids?,
            note: values.get("answer").cloned(),
        });
    }
    read_form(
        request,
        number(values, "option")?,
        values.get("answer").map(String::as_str),
    )
}

pub fn ask(team: &str, question: &str) -> Form {
    let field = |id, label, hint, input| Field {
        id,
        label,
        hint,
        required: false,
        input,
    };

    let fields = vec![
        Field::prefilled("question", "Question", limits::QUESTION, question),
        field(
            "options",
            "Options",
            "One on each line. With none, the answer is free text.",
            text(true, limits::ANSWER),
        ),
        field("context", "Why it matters", "", text(true, limits::ANSWER)),
        field(
            "recommendation",
            "The option that you recommend",
            "Its number, counted from 1.",
            text(false, 2),
        ),
    ];
    Form {
        id: ButtonId::Ask {
            team: team.to_owned(),
        },
        title: "Ask the team".to_owned(),
        intro: None,
        fields,
    }
}

pub fn read_ask(values: &Values) -> Result<Request, Refusal> {
    let lines = values
        .get("options")
        .into_iter()
        .flat_map(|text| text.lines())
        .map(str::trim)
        .filter(|line| !line.is_empty());
    // People number or bullet their lists by habit.
    let label = |(number, line): (usize, &str)| {
        let marks = [
            format!("{number}. "),
            format!("{number}) "),
            "- ".to_owned(),
            "• ".to_owned(),
            "* ".to_owned(),
        ];
        ChoiceOption::labelled(
            marks
                .iter()
                .find_map(|mark| line.strip_prefix(mark))
                .unwrap_or(line),
        )
    };
    let request = Request {
        question: values.get("question").cloned().unwrap_or_default(),
        context: values.get("context").cloned(),
        options: (1..).zip(lines).map(label).collect(),
        ..Request::default()
    };
    let mut request = request.checked()?;
    request.recommendation = number(values, "recommendation")?
        .map(|number| request.recommending(number))
        .transpose()?;
    Ok(request)
}

fn number(values: &Values, field: &str) -> Result<Option<usize>, Refusal> {
    let read = |typed: &String| {
        typed
            .trim()
            .trim_start_matches('#')
            .trim_end_matches('.')
            .parse()
    };
    values
        .get(field)
        .map(read)
        .transpose()
        .map_err(|_| Refusal::invalid(field, "give the option by its number"))
}
