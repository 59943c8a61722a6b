//! A button's id as text. Buttons stay in chat for years, so every form here must stay readable.

use std::{fmt, str::FromStr};

use super::{
    id::{Action, ButtonId, Location, Step, Target, Ticks, View},
    queue::{Spot, Stars},
};
use crate::domain::{DecisionId, Scope};

/// How `Location::Elsewhere` is written, in the place of a page. No list has so many pages.
const ELSEWHERE: Spot = Spot {
    page: u16::MAX as u32,
    filter: None,
};

const ACTION_NAMES: [(Action, &str); 18] = [
    (Action::AskColleague, "colleague"),
    (Action::Reopen, "reopen"),
    (Action::Custom, "custom"),
    (Action::Discuss, "discuss"),
    (Action::JustDecide, "defaults"),
    (Action::Overrule, "overrule"),
    (Action::All, "all"),
    (Action::Approve, "approve"),
    (Action::RequestChanges, "changes"),
    (Action::EditDirectly, "edit"),
    (Action::EditAnyway, "clear"),
    (Action::Amend, "amend"),
    (Action::Done, "done"),
    (Action::Reject, "reject"),
    (Action::Revoke, "revoke"),
    (Action::AllowForRun, "allow"),
    (Action::RevokeStanding, "disallow"),
    (Action::SplitOff, "split"),
];

impl fmt::Display for ButtonId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Act {
                target,
                action,
                location,
            } => {
                let verb = action_name(*action);
                match location {
                    Location::List(spot) => write_targeted(f, target, &verb, *spot),
                    Location::Opened(spot) => {
                        write_targeted(f, target, &verb, Spot::START)?;
                        write!(f, ":{spot}:opened")
                    }
                    Location::Elsewhere => write_targeted(f, target, &verb, ELSEWHERE),
                }
            }
            Self::Go(View::Decision { target, spot }) => write_targeted(f, target, "open", *spot),
            Self::Go(View::Pending(spot)) => write!(f, "pending:{spot}"),
            Self::Go(View::Next(filter)) => write!(f, "next:{}", Spot::first(*filter)),
            Self::Go(View::Filters) => f.write_str("filters"),
            Self::Help => f.write_str("help"),
            Self::Go(View::Stars(stars)) => write!(f, "stars:{stars}"),
            Self::AcceptStars(stars) => write!(f, "accept-stars:{stars}"),
            Self::JustDecide { target, seen } => {
                write_targeted(f, target, &format!("decide:{seen}"), Spot::START)
            }
            Self::Undo { target, mark } => {
                write_targeted(f, target, &format!("undo:{mark}"), Spot::START)
            }
            Self::Written {
                target,
                tag,
                is_answer,
            } => write_targeted(
                f,
                target,
                &format!("written:{tag}:{is_answer}"),
                Spot::START,
            ),
            Self::Settings { team, part } => write!(f, "settings:{team}:{part}"),
            Self::Go(View::Log { words, page }) => write!(f, "log:{page}:{words}"),
            Self::Go(View::Digest { tag, section, page }) => {
                write!(f, "digest:{tag}:{section}:{page}")
            }
            Self::Go(View::Learnings { page }) => write!(f, "learnings:{page}"),
            Self::Go(View::Agents { page }) => write!(f, "agents:{page}"),
            Self::Go(View::Allowed { page }) => write!(f, "allowed:{page}"),
            Self::Go(View::Joiners { target, page }) => {
                write_targeted(f, target, &format!("joiners:{page}"), Spot::START)
            }
            Self::Go(View::LookAlikes(ticks)) => write!(f, "alike:{ticks}"),
            Self::ConfirmTicks(ticks) => write!(f, "same:{ticks}"),
            Self::Go(View::Pairings { page }) => write!(f, "pairings:{page}"),
            Self::Unpair {
                team,
                pair: [one, other],
            } => write!(f, "unpair:{team}:{one}:{other}"),
            Self::Message { team, agent } => write!(f, "tell:{team}:{agent}"),
            Self::Batch { first, step } => {
                write!(f, "batch:{}:{}:", first.id, first.tag)?;
                write_step(f, step)
            }
            Self::Ask { team } => write!(f, "ask:{team}"),
            Self::Rule { target, scope } => {
                let verb = format!("rule-{}", scope.map_or("", Scope::as_str));
                write_targeted(f, target, &verb, Spot::START)
            }
            Self::Schedule { team } => write!(f, "schedule:{team}"),
            Self::Plan { id, tag, step } => write!(f, "plan:{id}:{tag}:{step}"),
            Self::Fold { tag, action } => write!(f, "fold:{tag}:{action}"),
            Self::Learn { team } => write!(f, "learn:{team}"),
            Self::Judge { team, id, is_right } => write!(f, "judge:{team}:{id}:{is_right}"),
        }
    }
}

fn action_name(action: Action) -> String {
    if let Action::Pick(number) = action {
        return number.to_string();
    }
    if let Action::AllowForProject { hours } = action {
        return format!("allow-{hours}");
    }
    if let Action::Later(delay) = action {
        return format!("later-{delay}");
    }
    let named = ACTION_NAMES.iter().find(|(named, _)| *named == action);
    let (_, name) = named.expect("every other action has a name");
    (*name).to_owned()
}

fn write_targeted(f: &mut fmt::Formatter, target: &Target, verb: &str, spot: Spot) -> fmt::Result {
    write!(f, "{}:{}", target.id, target.round)?;
    if let Some(last) = target.last_listed {
        write!(f, "+{}", last.0)?;
    }
    write!(f, ":{}:{verb}", target.tag)?;
    if spot != Spot::START {
        write!(f, ":{spot}")?;
    }
    Ok(())
}

fn write_step(f: &mut fmt::Formatter, step: &Step) -> fmt::Result {
    match step {
        Step::Show(None) => f.write_str("next"),
        Step::Show(Some(index)) => write!(f, "show:{index}"),
        Step::Pick {
            index,
            round,
            number,
        } => write!(f, "pick:{index}:{round}:{number}"),
        Step::Skip { index, round } => write!(f, "skip:{index}:{round}"),
        Step::Custom { index, round } => write!(f, "custom:{index}:{round}"),
        Step::Type => f.write_str("type"),
        Step::Confirm(combination) => write!(f, "confirm:{combination}"),
    }
}

impl FromStr for ButtonId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let parts: Vec<&str> = text.split(':').collect();
        read(&parts).ok_or(())
    }
}

fn read(parts: &[&str]) -> Option<ButtonId> {
    let id = match *parts {
        ["pending", spot] => ButtonId::Go(View::Pending(Spot::read(spot)?)),
        ["next", spot] => ButtonId::Go(View::Next(Spot::read(spot)?.filter)),
        ["filters"] => ButtonId::Go(View::Filters),
        ["help"] => ButtonId::Help,
        ["stars", ref stars @ ..] => ButtonId::Go(View::Stars(Stars::read(stars)?)),
        ["accept-stars", ref stars @ ..] => ButtonId::AcceptStars(Stars::read(stars)?),
        ["settings", team, part] => ButtonId::Settings {
            team: team.to_owned(),
            part: part.parse().ok()?,
        },
        ["log", page, ref words @ ..] => ButtonId::Go(View::Log {
            words: words.join(":"),
            page: small(page)?,
        }),
        ["digest", tag, section, page] => ButtonId::Go(View::Digest {
            tag: tag.to_owned(),
            section: section.parse().ok()?,
            page: small(page)?,
        }),
        ["learnings", page] => ButtonId::Go(View::Learnings { page: small(page)? }),
        ["agents", page] => ButtonId::Go(View::Agents { page: small(page)? }),
        ["allowed", page] => ButtonId::Go(View::Allowed { page: small(page)? }),
        ["alike", ref ticks @ ..] => ButtonId::Go(View::LookAlikes(Ticks::read(ticks)?)),
        ["same", ref ticks @ ..] => ButtonId::ConfirmTicks(Ticks::read(ticks)?),
        ["pairings", page] => ButtonId::Go(View::Pairings { page: small(page)? }),
        ["unpair", team, one, other] => ButtonId::Unpair {
            team: team.to_owned(),
            pair: [one.parse().ok()?, other.parse().ok()?],
        },
        ["tell", team, agent] => ButtonId::Message {
            team: team.to_owned(),
            agent: agent.to_owned(),
        },
        ["batch", id, tag, ref step @ ..] => ButtonId::Batch {
            first: Target {
                id: id.parse().ok()?,
                round: 1,
                tag: tag.to_owned(),
                last_listed: None,
            },
            step: read_step(step)?,
        },
        ["ask", team] => ButtonId::Ask { team: team.into() },
        // The digests of version 0.1.0 have this.
        ["accept", _, _] => ButtonId::Go(View::Stars(Stars::default())),
        ["schedule", team] => ButtonId::Schedule { team: team.into() },
        ["plan", id, tag, ref step @ ..] => ButtonId::Plan {
            id: id.parse().ok()?,
            tag: tag.to_owned(),
            step: step.join(":").parse().ok()?,
        },
        ["fold", tag, action] => ButtonId::Fold {
            tag: tag.to_owned(),
            action: action.parse().ok()?,
        },
        ["learn", team] => ButtonId::Learn { team: team.into() },
        ["judge", team, id, is_right] => ButtonId::Judge {
            team: team.to_owned(),
            id: id.parse().ok()?,
            is_right: is_right.parse().ok()?,
        },
        [id, round, tag, verb, ref rest @ ..] => {
            let (round, last_listed) = match round.split_once('+') {
                Some((round, last)) => (round, Some(DecisionId(last.parse().ok()?))),
                None => (round, None),
            };
            let target = Target {
                id: id.parse().ok()?,
                round: round.parse().ok()?,
                last_listed,
                tag: tag.to_owned(),
            };
            read_targeted(target, verb, rest)?
        }
        _ => return None,
    };
    Some(id)
}

fn read_targeted(target: Target, verb: &str, rest: &[&str]) -> Option<ButtonId> {
    let spot = || Spot::read(rest.first().unwrap_or(&"0"));
    let id = match (verb, rest) {
        ("open", _) => ButtonId::Go(View::Decision {
            target,
            spot: spot()?,
        }),
        ("joiners", _) => ButtonId::Go(View::Joiners {
            target,
            page: spot()?.page,
        }),
        ("decide", [seen]) => ButtonId::JustDecide {
            target,
            seen: (*seen).to_owned(),
        },
        ("undo", [mark]) => ButtonId::Undo {
            target,
            mark: (*mark).to_owned(),
        },
        ("written", [tag, is_answer]) => ButtonId::Written {
            target,
            tag: (*tag).to_owned(),
            is_answer: is_answer.parse().ok()?,
        },
        _ if let Some(scope) = verb.strip_prefix("rule-") => ButtonId::Rule {
            target,
            scope: scope.parse().ok(),
        },
        _ => ButtonId::Act {
            target,
            action: read_action(verb)?,
            location: match spot()? {
                ELSEWHERE => Location::Elsewhere,
                spot if rest.last() == Some(&"opened") => Location::Opened(spot),
                spot => Location::List(spot),
            },
        },
    };
    Some(id)
}

fn read_action(verb: &str) -> Option<Action> {
    if let Some((action, _)) = ACTION_NAMES.iter().find(|(_, name)| *name == verb) {
        return Some(*action);
    }
    Some(match verb.split_once('-') {
        Some(("allow", hours)) => Action::AllowForProject {
            hours: small(hours)?,
        },
        Some(("later", delay)) => Action::Later(delay.parse().ok()?),
        _ => Action::Pick(verb.parse().ok()?),
    })
}

fn read_step(parts: &[&str]) -> Option<Step> {
    match *parts {
        ["next"] => Some(Step::Show(None)),
        ["show", index] => Some(Step::Show(Some(small(index)?))),
        ["pick", index, round, number] => Some(Step::Pick {
            index: small(index)?,
            round: small(round)?,
            number: small(number)?,
        }),
        ["skip", index, round] => Some(Step::Skip {
            index: small(index)?,
            round: small(round)?,
        }),
        ["custom", index, round] => Some(Step::Custom {
            index: small(index)?,
            round: small(round)?,
        }),
        ["type"] => Some(Step::Type),
        ["confirm", combination] => Some(Step::Confirm(combination.to_owned())),
        _ => None,
    }
}

/// Reads a number of at most 16 bits, so that arithmetic on it cannot overflow.
fn small<T: From<u16>>(text: &str) -> Option<T> {
    text.parse::<u16>().ok().map(T::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_ids_are_read_and_written_unchanged() {
        let released = [
            "D-12:1:tag:2",
            "D-12:3:tag:custom:4",
            "D-12:1:tag:overrule:65535",
            "D-12:1:tag:approve",
            "D-12:1:tag:open:1",
            "D-12:1:tag:rule-",
            "D-12:1:tag:rule-team",
            "pending:0",
            "log:2:a:b",
            "digest:tag:decided:1",
            "learnings:3",
            "batch:D-4:tag:next",
            "batch:D-4:tag:show:1",
            "batch:D-4:tag:pick:0:1:2",
            "batch:D-4:tag:type",
            "batch:D-4:tag:confirm:abc",
            "ask:web",
            "schedule:web",
            "plan:P-1:tag:summary",
            "plan:P-1:tag:model:0:aa:bb",
            "plan:P-1:tag:confirm:3:now",
            "learn:web",
            "judge:web:L-2:true",
        ];
        for text in released {
            assert_eq!(text.parse::<ButtonId>().expect(text).to_string(), text);
        }
        for text in ["accept:tag:", "accept:tag:abc"] {
            assert_eq!(
                text.parse(),
                Ok(ButtonId::Go(View::Stars(Stars::default())))
            );
        }
    }

    #[test]
    fn a_button_on_a_digest_says_so() {
        let location = |text: &str| match text.parse() {
            Ok(ButtonId::Act { location, .. }) => Some(location),
            _ => None,
        };
        assert_eq!(location("D-1:1:tag:2"), Some(Location::CARD));
        assert_eq!(
            location("D-1:1:tag:2:7"),
            Some(Location::List(Spot {
                page: 7,
                filter: None
            }))
        );
        assert_eq!(location("D-1:1:tag:2:65535"), Some(Location::Elsewhere));
        assert_eq!(location("D-1:1:tag:2:65536"), None);
    }
}
