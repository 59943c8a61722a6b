//! Approvals. Only the votes of permitted people settle one: no text, mode, memory or deadline does.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::domain::{
    Authority, ChoiceOption, Decision, DecisionId, Kind, Period, Platform, Principal, Refusal,
    Request, Resolution, RoundEnd, Scope, Settings, Source, State, Timestamp, fingerprint, limits,
    text,
};

const LABELS: [&str; 4] = ["Approve", "Request changes", "Edit directly", "Reject"];
const VALID_FOR: Period = Period::seconds(24 * 3_600);
const MOST_EVIDENCE: usize = 10;
const LONGEST_LINK: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub label: String,
    #[schemars(with = "String")]
    pub url: Url,
}

/// One person's approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Approval")]
pub struct Approver {
    pub by: Principal,
    pub at: Timestamp,
}

/// A decision of the phase that a gate closes, as it stood when the gate opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reviewed {
    pub id: DecisionId,
    pub question: String,
    pub resolution: Resolution,
    pub reason: Option<String>,
}

/// Someone's claim to an account on another platform. It counts once that account claims them back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub from: Principal,
    pub to: Principal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Vote {
    Approve,
    RequestChanges(String),
    /// The person begins to edit, and the gate waits for `Done`.
    EditDirectly,
    Done,
    Reject(Option<String>),
    Revoke,
}

impl Vote {
    /// The vote that one of an approval's option ids stands for.
    pub fn of(option: &str, note: Option<String>) -> Option<Self> {
        match option {
            "approve" => Some(Self::Approve),
            "request_changes" => Some(Self::RequestChanges(note.unwrap_or_default())),
            "edit_directly" => Some(Self::EditDirectly),
            "reject" => Some(Self::Reject(note)),
            "done" => Some(Self::Done),
            "revoke" => Some(Self::Revoke),
            _ => None,
        }
    }
}

impl Request {
    pub(in crate::domain) fn check_approval(&mut self) -> Result<(), Refusal> {
        if self.kind == Kind::Choice {
            let given = [
                ("subject", self.subject.is_some()),
                ("quorum", self.quorum.is_some()),
                ("valid_for", self.valid_for.is_some()),
                ("evidence", !self.evidence.is_empty()),
                ("exclude_requester", self.exclude_requester.is_some()),
            ];
            return given.iter().find(|it| it.1).map_or(Ok(()), |(field, _)| {
                Err(Refusal::invalid(*field, "is only for `kind: approval`"))
            });
        }
        let options = LABELS.map(|label| ChoiceOption {
            id: text::slug(label),
            ..ChoiceOption::labelled(label)
        });
        if !self.options.is_empty() && self.options != options
            || self.recommendation.is_some()
            || self.multiple
        {
            return Err(Refusal::invalid(
                "options",
                "an approval has its own four options, and no recommendation",
            ));
        }
        // A person approves exactly what they saw, so nothing is masked.
        text::exact("question", &self.question, limits::QUESTION)?;
        self.context
            .iter()
            .filter(|it| !it.trim().is_empty())
            .try_for_each(|it| text::exact("context", it, limits::CONTEXT).map(drop))?;
        if let Some(subject) = &self.subject
            && (text::one_line(&text::exact("subject", subject, limits::NAME)?) != *subject
                || subject.contains('`'))
        {
            return Err(Refusal::invalid(
                "subject",
                "must be one plain line with no backtick, since it is shown unaltered",
            ));
        }
        if !(1..=limits::OWNERS as u32).contains(self.quorum.get_or_insert(1)) {
            return Err(Refusal::invalid(
                "quorum",
                format!("must be from 1 to {}", limits::OWNERS),
            ));
        }
        if self
            .exclude_requester
            .as_ref()
            .is_some_and(|it| it.is_group)
        {
            return Err(Refusal::invalid(
                "exclude_requester",
                "must be one person, not a group or role",
            ));
        }
        if self.evidence.len() > MOST_EVIDENCE {
            return Err(Refusal::invalid(
                "evidence",
                format!("over the limit of {MOST_EVIDENCE} links"),
            ));
        }
        for Evidence { label, url } in &mut self.evidence {
            *label = text::exact("evidence.label", &text::one_line(label), limits::LABEL)?;
            text::exact("evidence.url", url.as_str(), LONGEST_LINK)?;
            if !matches!(url.scheme(), "http" | "https")
                || !url.username().is_empty()
                || url.password().is_some()
            {
                return Err(Refusal::invalid(
                    "evidence.url",
                    "must be a web address with no user name",
                ));
            }
        }
        self.valid_for.get_or_insert(VALID_FOR);
        (self.options, self.scope, self.authority) = (
            options.into(),
            Some(Scope::None),
            self.authority.max(Authority::Owner),
        );
        Ok(())
    }

    pub fn only_for_choices(&self, done: &str) -> Result<(), Refusal> {
        match self.kind {
            Kind::Choice => Ok(()),
            Kind::Approval => Err(Refusal::invalid(
                "kind",
                format!("an approval cannot be {done}; use the buttons on its card"),
            )),
        }
    }

    /// Equal for approvals that differ only in run and `request_id`, and that the same people may approve.
    pub fn gate_key(&self, settings: &Settings) -> Option<String> {
        let same = || Request {
            run: None,
            request_id: None,
            ..self.clone()
        };
        (self.kind == Kind::Approval).then(|| fingerprint(&(same(), settings.asked(self))))
    }

    /// Equal for the approvals among which a newer subject supersedes an older.
    pub fn lineage(&self) -> Option<String> {
        self.key
            .as_deref()
            .filter(|_| self.kind == Kind::Approval)
            .map(|key| fingerprint(&(text::slug(key), &self.project)))
    }
}

impl Settings {
    /// The person's account on the platform: their own, or one that is linked from both sides.
    pub fn account_on<'a>(
        &'a self,
        platform: Platform,
        person: &'a Principal,
    ) -> Option<&'a Principal> {
        let claim = |from: &Principal| {
            self.links
                .iter()
                .find(|link| link.from == *from)
                .map(|link| &link.to)
        };
        let linked = claim(person).filter(|other| claim(other) == Some(person));
        [Some(person), linked]
            .into_iter()
            .flatten()
            .find(|account| account.platform == platform)
    }

    /// Two accounts are known to be two people only if both can be placed on one platform.
    fn may_be_one_person(&self, a: &Principal, b: &Principal) -> bool {
        let differ = |platform: Platform| {
            self.account_on(platform, a)
                .zip(self.account_on(platform, b))
                .is_some_and(|(a, b)| a != b)
        };
        !differ(a.platform) && !differ(b.platform)
    }

    /// How many distinct people have approved, at the least.
    pub fn headcount(&self, approvals: &[Approver]) -> u32 {
        let on = |platform: Platform| {
            approvals
                .iter()
                .filter_map(|it| self.account_on(platform, &it.by))
                .collect::<BTreeSet<_>>()
                .len()
        };
        on(Platform::Slack).max(on(Platform::Discord)) as u32
    }
}

impl Decision {
    /// None for a choice. True only once the quorum has approved.
    pub fn approved(&self) -> Option<bool> {
        let verdict = self.resolution.as_ref().and_then(|it| it.option.as_deref());
        (self.request.kind == Kind::Approval).then_some(verdict == Some("approve"))
    }

    /// Whether the identical request gets this decision again. An edit calls for a fresh look.
    pub fn still_stands(&self, now: Timestamp) -> bool {
        let valid_for = self.request.valid_for.unwrap_or(VALID_FOR).duration();
        let verdict = self
            .resolution
            .as_ref()
            .filter(|it| it.option.as_deref() != Some("edit_directly"));
        self.is_open() || verdict.is_some_and(|it| now < it.at + valid_for)
    }

    pub fn supersede(&mut self, now: Timestamp) {
        self.settle(State::Superseded, None, now);
    }

    pub fn reviewed(&self) -> Option<Reviewed> {
        let resolution = self.resolution.clone()?;
        let reason = self.reason().map(str::to_owned);
        Some(Reviewed {
            id: self.id,
            question: self.request.question.clone(),
            resolution,
            reason,
        })
    }

    /// Takes the vote of someone who is permitted.
    pub fn vote(
        &mut self,
        round: Option<u32>,
        vote: Vote,
        by: &Principal,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let conflict = |why: &str| Err(Refusal::Conflict(why.to_owned()));
        if self.request.kind != Kind::Approval {
            return conflict("This is not an approval.");
        }
        let is_theirs =
            |approval: &Approver| settings.account_on(by.platform, &approval.by) == Some(by);
        if vote == Vote::Revoke {
            if !self.trail.approvals.iter().any(is_theirs) {
                return conflict(
                    "You have not approved this, so there is nothing of yours to revoke.",
                );
            }
            if self.picked_up_at.is_some() {
                return conflict("The pipeline has picked this up, so it is too late to revoke.");
            }
            if self.approved() == Some(true) {
                self.next_round(RoundEnd::Revoked, None, now)?;
            }
            self.answerable(Some(self.round))?;
            self.trail.approvals.retain(|approval| !is_theirs(approval));
            return Ok(());
        }
        self.answerable(round)?;
        let quorum = self.request.quorum.unwrap_or(1);
        let has_approved = self.trail.approvals.iter().any(is_theirs);
        let (index, note) = match vote {
            Vote::Approve if self.trail.editing.is_some() => {
                return conflict("It is being edited, so there is nothing settled to approve.");
            }
            // Accounts that were linked since may have completed the quorum.
            Vote::Approve if has_approved && settings.headcount(&self.trail.approvals) < quorum => {
                return conflict("You have approved this already. It needs someone else too.");
            }
            Vote::Approve
                if self
                    .request
                    .exclude_requester
                    .as_ref()
                    .is_some_and(|it| settings.may_be_one_person(it, by)) =>
            {
                let why = "The requester cannot approve this. On the other platform, nobody can until accounts are linked with `/yourcall link`.";
                return Err(Refusal::Forbidden(why.to_owned()));
            }
            Vote::Approve => {
                self.trail
                    .approvals
                    .extend((!has_approved).then(|| Approver {
                        by: by.clone(),
                        at: now,
                    }));
                if settings.headcount(&self.trail.approvals) < quorum {
                    return Ok(());
                }
                (1, None)
            }
            Vote::RequestChanges(what) => (2, Some(text::exact("note", &what, limits::ANSWER)?)),
            Vote::EditDirectly => {
                self.trail.editing = Some(by.clone());
                self.trail.approvals.clear();
                return Ok(());
            }
            Vote::Done if self.trail.editing.is_none() => {
                return conflict("Nobody is editing this.");
            }
            Vote::Done => (3, None),
            Vote::Reject(note) => (
                4,
                note.map(|note| text::exact("note", &note, limits::ANSWER))
                    .transpose()?,
            ),
            Vote::Revoke => unreachable!("handled above"),
        };
        let option = self.request.by_number(index).map(|choice| (index, choice));
        self.resolve(
            Resolution {
                note,
                ..Resolution::of(option, Source::Person, Some(&by.to_string()), now)
            },
            now,
        );
        Ok(())
    }
}
