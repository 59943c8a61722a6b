//! What a request for an approval may hold, and which such requests are the same.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::domain::{
    Authority, ChoiceOption, Kind, Period, Refusal, Request, Scope, Settings, fingerprint, limits,
    text,
};

// The ids of an approval's four options.
pub const APPROVE: &str = "approve";
pub const REQUEST_CHANGES: &str = "request_changes";
pub const EDIT_DIRECTLY: &str = "edit_directly";
pub const REJECT: &str = "reject";

const OPTIONS: [(&str, &str); 4] = [
    (APPROVE, "Approve"),
    (REQUEST_CHANGES, "Request changes"),
    (EDIT_DIRECTLY, "Edit directly"),
    (REJECT, "Reject"),
];
const VALID_FOR: Period = Period::seconds(24 * 3_600);
const MOST_EVIDENCE: usize = 10;
const LONGEST_LINK: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub label: String,
    #[schemars(with = "String")]
    pub url: Url,
}

impl Refusal {
    pub fn not_for_approvals(done: &str) -> Self {
        Self::invalid(
            "kind",
            format!("an approval cannot be {done}; use the buttons on its card"),
        )
    }
}

impl Request {
    /// Checks the fields that only an approval has, and fills in its options and defaults.
    pub(in crate::domain) fn check_approval(&mut self) -> Result<(), Refusal> {
        if self.kind == Kind::Choice {
            return self.refuse_fields_of_an_approval();
        }
        let options = OPTIONS.map(|(id, label)| ChoiceOption {
            id: id.to_owned(),
            ..ChoiceOption::labelled(label)
        });
        let has_other_options = !self.options.is_empty() && self.options != options;
        if has_other_options || self.recommendation.is_some() || self.multiple {
            let problem = "an approval has its own four options, and no recommendation";
            return Err(Refusal::invalid("options", problem));
        }
        self.make_showable()?;
        self.check_subject()?;
        let quorum = *self.quorum.get_or_insert(1);
        if !(1..=limits::OWNERS as u32).contains(&quorum) {
            let problem = format!("must be from 1 to {}", limits::OWNERS);
            return Err(Refusal::invalid("quorum", problem));
        }
        if self
            .exclude_requester
            .as_ref()
            .is_some_and(|requester| requester.is_group)
        {
            let problem = "must be one person, not a group or role";
            return Err(Refusal::invalid("exclude_requester", problem));
        }
        self.check_evidence()?;
        if let Some(tool) = &self.tool {
            tool.check()?;
        }
        self.valid_for = Some(self.validity());
        self.options = options.into();
        self.scope = Some(Scope::None);
        self.authority = self.authority.max(Authority::Owner);
        Ok(())
    }

    fn refuse_fields_of_an_approval(&self) -> Result<(), Refusal> {
        let fields = [
            ("subject", self.subject.is_some()),
            ("quorum", self.quorum.is_some()),
            ("valid_for", self.valid_for.is_some()),
            ("evidence", !self.evidence.is_empty()),
            ("exclude_requester", self.exclude_requester.is_some()),
            ("tool", self.tool.is_some()),
            ("amendable", self.amendable),
            ("order", self.order.is_some()),
            ("seal", self.seal.is_some()),
        ];
        for (field, is_given) in fields {
            if is_given {
                return Err(Refusal::invalid(field, "is only for `kind: approval`"));
            }
        }
        Ok(())
    }

    fn check_subject(&self) -> Result<(), Refusal> {
        if let Some(subject) = &self.subject {
            let shown = text::one_line(&text::exact("subject", subject, limits::NAME)?);
            if shown != *subject || subject.contains('`') {
                let problem =
                    "must be one plain line with no backtick, since it is shown unaltered";
                return Err(Refusal::invalid("subject", problem));
            }
        }
        Ok(())
    }

    fn check_evidence(&mut self) -> Result<(), Refusal> {
        if self.evidence.len() > MOST_EVIDENCE {
            let problem = format!("over the limit of {MOST_EVIDENCE} links");
            return Err(Refusal::invalid("evidence", problem));
        }
        for Evidence { label, url } in &mut self.evidence {
            *label = text::exact("evidence.label", &text::one_line(label), limits::LABEL)?;
            text::exact("evidence.url", url.as_str(), LONGEST_LINK)?;
            let has_login = !url.username().is_empty() || url.password().is_some();
            if !matches!(url.scheme(), "http" | "https") || has_login {
                let problem = "must be a web address with no user name";
                return Err(Refusal::invalid("evidence.url", problem));
            }
        }
        Ok(())
    }

    /// The command or text that an approver may rewrite. None if the asker could not use the result,
    /// if others must approve it too, or if a form could not hold the original.
    pub fn amendable_text(&self) -> Option<&str> {
        if !self.amendable || self.quorum != Some(1) || self.seal.is_some() {
            return None;
        }
        let original = self.approved_text()?;
        // The platforms may count a form's text in UTF-16.
        (original.encode_utf16().count() <= limits::ANSWER).then_some(original)
    }

    /// The tool's command, or else the context.
    pub fn approved_text(&self) -> Option<&str> {
        let command = self.tool.as_ref().and_then(|tool| tool.command.as_deref());
        command.or(self.context.as_deref())
    }

    /// How long an approval's verdict stands.
    pub(in crate::domain) fn validity(&self) -> Period {
        self.valid_for.unwrap_or(VALID_FOR)
    }

    /// Equal for approvals that differ only in who waits and in `request_id`, and ask the same
    /// people. It is stored, so it must come out the same in every release. A use of a tool has
    /// none, since its approval counts once, and nor has an agent's bare "Proceed?".
    pub fn gate_key(&self, settings: &Settings) -> Option<String> {
        if self.kind != Kind::Approval || self.tool.is_some() || self.is_bare() {
            return None;
        }
        let in_any_run = Request {
            run: None,
            request_id: None,
            session: None,
            task: None,
            agent: self.role().map(str::to_owned),
            ..self.clone()
        };
        Some(fingerprint(&(in_any_run, settings.asked(self))))
    }

    /// Equal for the approvals among which a newer subject supersedes an older.
    pub fn lineage(&self) -> Option<String> {
        if self.kind != Kind::Approval {
            return None;
        }
        Some(fingerprint(&(
            text::slug(self.key.as_deref()?),
            &self.project,
        )))
    }
}
