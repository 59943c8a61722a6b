//! The buttons that act on a decision.

use super::{askers::Askers, files::Files};
use crate::{
    card::{
        buttons::{Action, ButtonId, Location, Target},
        layout::Button,
    },
    domain::{ChoiceOption, Decision, Delay, text},
};

/// Phones clip longer labels, and the whole option is in the body.
const BUTTON_LABEL: usize = 24;
/// With more options than this, the buttons carry only their numbers.
const LABELLED_BUTTONS: usize = 8;

fn button(decision: &Decision, label: &str, action: Action, location: Location) -> Button {
    Button::new(label, ButtonId::act(decision, action, location))
}

/// The buttons that answer. A choice has one for each option that can be chosen, and then Custom.
pub fn answers(decision: &Decision, location: Location) -> Vec<Button> {
    if decision.is_approval() {
        return votes(decision, location);
    }
    let mut buttons = options(decision, |number| {
        ButtonId::act(decision, Action::Pick(number), location)
    });
    let mut custom = button(decision, "Custom…", Action::Custom, location);
    custom.primary = buttons.is_empty();
    buttons.push(custom);
    buttons
}

/// As `answers`, but nobody can approve what is not yet there to be read.
pub fn answers_beside(decision: &Decision, files: &Files, location: Location) -> Vec<Button> {
    let mut buttons = answers(decision, location);
    if files.first_missing(decision).is_some() {
        buttons.retain(|button| !button.needs_the_whole_text());
    }
    buttons
}

/// One button for each option that can be chosen. `id` gives the id for an option's number.
pub fn options(decision: &Decision, id: impl Fn(usize) -> ButtonId) -> Vec<Button> {
    let request = decision.request();
    let starred = request.star().map(|(number, _)| number);
    let mut buttons = Vec::new();
    for (number, option) in request.offered() {
        let label = option_label(decision, number, option);
        if starred == Some(number) {
            buttons.push(Button::new(format!("★ {label}"), id(number)).highlighted());
        } else {
            buttons.push(Button::new(label, id(number)));
        }
    }
    buttons
}

pub(super) fn option_label(decision: &Decision, number: usize, option: &ChoiceOption) -> String {
    if decision.has_failed(&option.id) {
        format!("{number}. Retry")
    } else if decision.is_review() && number == 1 {
        format!("{number}. Accept recommendation")
    } else if decision.request().options.len() <= LABELLED_BUTTONS {
        format!("{number}. {}", text::shorten(&option.label, BUTTON_LABEL))
    } else {
        number.to_string()
    }
}

fn votes(decision: &Decision, location: Location) -> Vec<Button> {
    let vote = |label, action| button(decision, label, action, location);
    if decision.editor().is_some() {
        return vec![
            vote("Done", Action::Done).highlighted(),
            vote("Reject", Action::Reject),
        ];
    }
    let mut buttons = vec![vote("Approve", Action::Approve).highlighted()];
    if decision.offered_coverage().is_some() {
        buttons.push(vote("Allow for this run", Action::AllowForRun));
    }
    let edit = if decision.request().amendable_text().is_some() {
        vote("Edit…", Action::Amend)
    } else {
        vote("Edit directly, then recheck", Action::EditDirectly)
    };
    buttons.extend([
        vote("Request changes", Action::RequestChanges),
        edit,
        vote("Reject", Action::Reject),
    ]);
    buttons
}

/// Has each button say which agents were listed above it.
pub fn noting(mut buttons: Vec<Button>, askers: &Askers) -> Vec<Button> {
    for button in &mut buttons {
        if let ButtonId::Act { target, .. } = &mut button.id {
            target.last_listed = askers.last_listed();
        }
    }
    buttons
}

/// The buttons that follow the answers.
pub fn others(decision: &Decision, location: Location) -> Vec<Button> {
    let request = decision.request();
    let mut buttons = Vec::new();
    let mut offer = |label, action| buttons.push(button(decision, label, action, location));
    if decision.is_open() && request.multiple {
        offer("All", Action::All);
    }
    if decision.is_open() {
        if decision.asker().is_pipeline() {
            offer("Discuss", Action::Discuss);
        }
        offer("Later", Action::Later(Delay::FewHours));
        if !decision.is_approval() {
            offer("Ask a colleague", Action::AskColleague);
        }
        if decision.asker().is_pipeline()
            && request.run.is_some()
            && decision.default_option().is_some()
        {
            offer("Just decide…", Action::JustDecide);
        }
    }
    if is_revocable(decision) {
        offer("Revoke", Action::Revoke);
    }
    if decision.may_be_reopened() {
        offer("Reopen", Action::Reopen);
    }
    if decision.resolution().is_some()
        && !decision.is_approval()
        && decision.keyboard_answer().is_none()
    {
        offer("Change…", Action::Overrule);
    }
    buttons
}

/// None unless the decision has a tap that can be taken back.
pub fn undo(decision: &Decision) -> Option<Button> {
    let id = ButtonId::Undo {
        target: Target::of(decision),
        mark: decision.tap()?.mark.clone(),
    };
    Some(Button::new("Undo", id))
}

/// Whether someone has approved, and no pipeline has acted on that yet.
fn is_revocable(decision: &Decision) -> bool {
    let awaits_pickup = decision.approved() == Some(true) && decision.picked_up_at().is_none();
    !decision.approvers().is_empty() && (decision.is_open() || awaits_pickup)
}
