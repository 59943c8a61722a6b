//! Buttons, and the ids that let any copy of a card be pressed at any time.

use std::{fmt, str::FromStr};

use super::{digest::Section, plan::Move};
use crate::domain::{Decision, DecisionId, LearningId, Scope, plans::PlanId};

/// The `page` of a button on a posted digest, which tells that its message is not the decision's card.
pub const ON_A_DIGEST: u32 = u16::MAX as u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub id: ButtonId,
    pub label: String,
    pub primary: bool,
}

/// What a button or a form does. It fits in 100 characters, and grants nothing: each use is authorised afresh.
#[derive(Clone, Debug, PartialEq)]
pub enum ButtonId {
    /// `page` is where a private list continues afterwards.
    Act {
        target: Target,
        action: Action,
        page: u32,
    },
    Go(View),
    /// `first` is the batch's first member.
    Batch {
        first: Target,
        step: Step,
    },
    /// The form with which a person asks.
    Ask {
        team: String,
    },
    /// Takes the ★ on a digest's choices, once `seen` stands for the list that the person was shown.
    Accept {
        tag: String,
        seen: Option<String>,
    },
    /// Makes an answer a rule, once its scope is chosen.
    Rule {
        target: Target,
        scope: Option<Scope>,
    },
    /// The form that schedules a digest.
    Schedule {
        team: String,
    },
    Plan {
        id: PlanId,
        tag: String,
        step: Move,
    },
    /// The form that adds a learning.
    Learn {
        team: String,
    },
    Judge {
        team: String,
        id: LearningId,
        is_right: bool,
    },
}

/// One round of one decision.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub id: DecisionId,
    pub round: u32,
    pub tag: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// A round's options never change, so a number names one exactly. An option's id might not fit in a button.
    Pick(usize),
    Custom,
    Discuss,
    JustDecide,
    Overrule,
    All,
    Approve,
    RequestChanges,
    EditDirectly,
    Done,
    Reject,
    Revoke,
}

const NAMED: [(Action, &str); 11] = [
    (Action::Custom, "custom"),
    (Action::Discuss, "discuss"),
    (Action::JustDecide, "defaults"),
    (Action::Overrule, "overrule"),
    (Action::All, "all"),
    (Action::Approve, "approve"),
    (Action::RequestChanges, "changes"),
    (Action::EditDirectly, "edit"),
    (Action::Done, "done"),
    (Action::Reject, "reject"),
    (Action::Revoke, "revoke"),
];

/// A step of answering a batch. Members count from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Shows the member, or with none, whatever is next.
    Show(Option<usize>),
    Pick {
        index: usize,
        round: u32,
        number: usize,
    },
    Type,
    Confirm(String),
}

/// Something that a person looks at in private. Pages count from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Pending {
        page: u32,
    },
    Decision {
        target: Target,
        page: u32,
    },
    Log {
        words: String,
        page: u32,
    },
    Digest {
        tag: String,
        section: Section,
        page: u32,
    },
    Learnings {
        page: u32,
    },
}

impl Button {
    pub(super) fn new(label: impl Into<String>, id: ButtonId) -> Self {
        Self {
            id,
            label: label.into(),
            primary: false,
        }
    }

    /// A person approves only what they can see whole.
    pub(super) fn needs_the_whole_text(&self) -> bool {
        matches!(
            self.id,
            ButtonId::Act {
                action: Action::Approve,
                ..
            }
        )
    }
}

impl Target {
    pub fn of(decision: &Decision) -> Self {
        Self {
            id: decision.id,
            round: decision.round,
            tag: decision.tag.clone(),
        }
    }
}

/// Buttons stay in chat for years, so these forms must stay readable.
impl fmt::Display for ButtonId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Target { id, round, tag }, action, page) = match self {
            Self::Act {
                target,
                action: Action::Pick(number),
                page,
            } => (target, number.to_string(), page),
            Self::Act {
                target,
                action,
                page,
            } => (
                target,
                NAMED
                    .iter()
                    .filter(|it| it.0 == *action)
                    .map(|it| it.1)
                    .collect(),
                page,
            ),
            Self::Go(View::Decision { target, page }) => (target, "open".to_owned(), page),
            Self::Go(View::Pending { page }) => return write!(f, "pending:{page}"),
            Self::Go(View::Log { words, page }) => return write!(f, "log:{page}:{words}"),
            Self::Batch {
                first: Target { id, tag, .. },
                step,
            } => {
                write!(f, "batch:{id}:{tag}:")?;
                return match step {
                    Step::Show(None) => f.write_str("next"),
                    Step::Show(Some(index)) => write!(f, "show:{index}"),
                    Step::Pick {
                        index,
                        round,
                        number,
                    } => write!(f, "pick:{index}:{round}:{number}"),
                    Step::Type => f.write_str("type"),
                    Step::Confirm(combination) => write!(f, "confirm:{combination}"),
                };
            }
            Self::Ask { team } => return write!(f, "ask:{team}"),
            Self::Go(View::Digest { tag, section, page }) => {
                return write!(f, "digest:{tag}:{section}:{page}");
            }
            Self::Go(View::Learnings { page }) => return write!(f, "learnings:{page}"),
            Self::Accept { tag, seen } => {
                return write!(f, "accept:{tag}:{}", seen.as_deref().unwrap_or_default());
            }
            Self::Rule { target, scope } => (
                target,
                format!("rule-{}", scope.map_or("", Scope::as_str)),
                &0,
            ),
            Self::Schedule { team } => return write!(f, "schedule:{team}"),
            Self::Plan { id, tag, step } => return write!(f, "plan:{id}:{tag}:{step}"),
            Self::Learn { team } => return write!(f, "learn:{team}"),
            Self::Judge { team, id, is_right } => return write!(f, "judge:{team}:{id}:{is_right}"),
        };
        write!(f, "{id}:{round}:{tag}:{action}")?;
        if *page > 0 {
            write!(f, ":{page}")
        } else {
            Ok(())
        }
    }
}

impl FromStr for ButtonId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let page = |page: &str| page.parse::<u16>().map(u32::from).map_err(drop);
        match text.split(':').collect::<Vec<_>>().as_slice() {
            ["pending", number] => Ok(Self::Go(View::Pending {
                page: page(number)?,
            })),
            ["log", number, words @ ..] => Ok(Self::Go(View::Log {
                words: words.join(":"),
                page: page(number)?,
            })),
            ["batch", id, tag, step @ ..] => {
                let step = match *step {
                    ["next"] => Step::Show(None),
                    ["show", index] => Step::Show(Some(page(index)? as usize)),
                    ["pick", index, round, number] => Step::Pick {
                        index: page(index)? as usize,
                        round: page(round)?,
                        number: page(number)? as usize,
                    },
                    ["type"] => Step::Type,
                    ["confirm", combination] => Step::Confirm(combination.to_owned()),
                    _ => return Err(()),
                };
                Ok(Self::Batch {
                    first: Target {
                        id: id.parse().map_err(drop)?,
                        round: 1,
                        tag: (*tag).to_owned(),
                    },
                    step,
                })
            }
            ["ask", team] => Ok(Self::Ask {
                team: (*team).to_owned(),
            }),
            ["digest", tag, section, number] => Ok(Self::Go(View::Digest {
                tag: (*tag).to_owned(),
                section: section.parse().map_err(drop)?,
                page: page(number)?,
            })),
            ["learnings", number] => Ok(Self::Go(View::Learnings {
                page: page(number)?,
            })),
            ["accept", tag, seen] => Ok(Self::Accept {
                tag: (*tag).to_owned(),
                seen: Some((*seen).to_owned()).filter(|it| !it.is_empty()),
            }),
            ["schedule", team] => Ok(Self::Schedule {
                team: (*team).to_owned(),
            }),
            ["plan", id, tag, step @ ..] => Ok(Self::Plan {
                id: id.parse().map_err(drop)?,
                tag: (*tag).to_owned(),
                step: step.join(":").parse()?,
            }),
            ["learn", team] => Ok(Self::Learn {
                team: (*team).to_owned(),
            }),
            ["judge", team, id, is_right] => Ok(Self::Judge {
                team: (*team).to_owned(),
                id: id.parse().map_err(drop)?,
                is_right: is_right.parse().map_err(drop)?,
            }),
            [id, round, tag, action, rest @ ..] => {
                let target = Target {
                    id: id.parse().map_err(drop)?,
                    round: round.parse().map_err(drop)?,
                    tag: (*tag).to_owned(),
                };
                let page = page(rest.first().unwrap_or(&"0"))?;
                Ok(match NAMED.iter().find(|(_, name)| name == action) {
                    Some(&(action, _)) => Self::Act {
                        target,
                        action,
                        page,
                    },
                    None if *action == "open" => Self::Go(View::Decision { target, page }),
                    None if let Some(scope) = action.strip_prefix("rule-") => Self::Rule {
                        target,
                        scope: scope.parse().ok(),
                    },
                    None => Self::Act {
                        target,
                        action: Action::Pick(action.parse().map_err(drop)?),
                        page,
                    },
                })
            }
            _ => Err(()),
        }
    }
}
