//! Every command, with its parameters.

pub struct Spec {
    pub name: &'static str,
    pub about: &'static str,
    pub params: &'static [Param],
}

pub struct Param {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
    pub required: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Decision,
    /// The rest of the line, with the decision's options as suggestions.
    Answer,
    /// The rest of the line.
    Words,
    Name,
    Person,
    /// A person or a group.
    Owner,
    Channel,
}

const fn required(name: &'static str, kind: Kind, about: &'static str) -> Param {
    Param {
        name,
        about,
        kind,
        required: true,
    }
}

const fn optional(name: &'static str, kind: Kind, about: &'static str) -> Param {
    Param {
        name,
        about,
        kind,
        required: false,
    }
}

const ID: Param = required("id", Kind::Decision, "The decision, such as D-12");

const RUN: Param = optional(
    "run",
    Kind::Words,
    "The run, unless only one has questions open",
);

pub const GRAMMAR: [Spec; 25] = [
    Spec {
        name: "pending",
        about: "What waits for you, answerable in place",
        params: &[],
    },
    Spec {
        name: "answer",
        about: "Answer a decision",
        params: &[
            ID,
            required(
                "answer",
                Kind::Answer,
                "An option's number or label, `2: a note`, or your own words",
            ),
        ],
    },
    Spec {
        name: "show",
        about: "A decision in full: who decided, why, and its history",
        params: &[ID],
    },
    Spec {
        name: "log",
        about: "Search past decisions",
        params: &[optional("words", Kind::Words, "Words that it must hold")],
    },
    Spec {
        name: "ask",
        about: "Put a decision to the team",
        params: &[optional("question", Kind::Words, "Your question")],
    },
    Spec {
        name: "assign",
        about: "Hand a choice to someone else",
        params: &[ID, required("person", Kind::Person, "Who should answer")],
    },
    Spec {
        name: "cancel",
        about: "Withdraw a decision",
        params: &[ID],
    },
    Spec {
        name: "overrule",
        about: "Change a settled choice",
        params: &[
            ID,
            required(
                "answer",
                Kind::Answer,
                "The new option's number or label, or your own words",
            ),
        ],
    },
    Spec {
        name: "just_decide",
        about: "Have a run take each ★ without asking",
        params: &[RUN],
    },
    Spec {
        name: "ask_again",
        about: "Have a run that just decides ask again",
        params: &[RUN],
    },
    Spec {
        name: "agents",
        about: "Who is working, waiting, finished or gone; send one a message",
        params: &[],
    },
    Spec {
        name: "allowed",
        about: "List and revoke the commands that are allowed in advance",
        params: &[],
    },
    Spec {
        name: "memory",
        about: "List the remembered answers, and the paired questions",
        params: &[optional("key", Kind::Words, "Only this key's")],
    },
    Spec {
        name: "forget",
        about: "Have a remembered answer asked again",
        params: &[required("key", Kind::Words, "Its key")],
    },
    Spec {
        name: "digest",
        about: "What waits and what was decided",
        params: &[optional(
            "period",
            Kind::Words,
            "Such as day, week or 3d; by default, since the last digest",
        )],
    },
    Spec {
        name: "dm",
        about: "Get your own digest as a direct message",
        params: &[optional("switch", Kind::Name, "on or off")],
    },
    Spec {
        name: "retro",
        about: "How recommendations were received and turned out",
        params: &[optional(
            "subject",
            Kind::Words,
            "A run, a project, or a period such as week",
        )],
    },
    Spec {
        name: "finish",
        about: "Mark a run as finished, and post its summary",
        params: &[required("run", Kind::Words, "The run")],
    },
    Spec {
        name: "learnings",
        about: "List, confirm and dismiss what the team has learned",
        params: &[],
    },
    Spec {
        name: "learn",
        about: "Add a learning for agents",
        params: &[optional("sentence", Kind::Words, "What they should know")],
    },
    Spec {
        name: "plan",
        about: "Have the planner turn a goal into decisions",
        params: &[optional(
            "goal",
            Kind::Words,
            "Your goal, or a plan such as P-1; with none, the plans are listed",
        )],
    },
    Spec {
        name: "link",
        about: "Have your Slack and Discord accounts count as one person",
        params: &[optional(
            "account",
            Kind::Name,
            "Your account on the other platform",
        )],
    },
    Spec {
        name: "settings",
        about: "See or change who answers, where, and what silence does",
        params: &[
            optional(
                "add_owner",
                Kind::Owner,
                "A person or a group who may answer from now on",
            ),
            optional(
                "remove_owner",
                Kind::Owner,
                "A person or a group who may no longer answer",
            ),
            optional(
                "project",
                Kind::Name,
                "A project whose cards go to this channel, or to the one given",
            ),
            optional("channel", Kind::Channel, "The channel for that project"),
            optional(
                "remove_project",
                Kind::Name,
                "A project whose cards go to the home channel again",
            ),
            optional(
                "add_backup",
                Kind::Owner,
                "Someone who is reminded after the owners, and may then answer",
            ),
            optional("remove_backup", Kind::Owner, "A backup owner to remove"),
            optional(
                "add_policy",
                Kind::Owner,
                "Someone who settles what has policy authority",
            ),
            optional(
                "remove_policy",
                Kind::Owner,
                "A member of the policy group to remove",
            ),
            optional(
                "rule",
                Kind::Name,
                "Such as key:deploy_target=policy or category:architecture=owner",
            ),
            optional(
                "deadline",
                Kind::Name,
                "When silence takes the ★ by default, such as 8h, or never",
            ),
            optional(
                "hook_defaults",
                Kind::Name,
                "on: the deadline takes the ★ of a question that a hook relays; or off",
            ),
            optional(
                "hours",
                Kind::Words,
                "Such as mon-fri 09:00-17:00 Europe/Berlin, or none",
            ),
            optional(
                "digest",
                Kind::Words,
                "Such as mon-fri 09:00 Europe/Berlin, weekly mon 9am UTC, or none",
            ),
            optional(
                "team",
                Kind::Name,
                "Which of your teams, outside its channels",
            ),
        ],
    },
    Spec {
        name: "setup",
        about: "Make this channel a team's home",
        params: &[required(
            "code",
            Kind::Words,
            "The code that the server printed",
        )],
    },
    Spec {
        name: "help",
        about: "List these commands",
        params: &[],
    },
];

impl Spec {
    /// Where there are several optional arguments, each is written after its name.
    pub(super) fn is_keyed(&self) -> bool {
        self.params.iter().filter(|param| !param.required).count() > 1
    }

    pub fn usage(&self) -> String {
        let mut usage = format!("/yourcall {}", self.name);
        if self.is_keyed() {
            return usage;
        }
        for param in self.params {
            if param.required {
                usage += &format!(" {}", param.name.to_uppercase());
            } else {
                usage += &format!(" [{}]", param.name);
            }
        }
        usage
    }
}
