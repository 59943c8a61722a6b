//! Every command, with its parameters.

/// The groups in which commands are listed.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Answering,
    Asking,
    Agents,
    LookingBack,
    Settings,
}

pub struct Spec {
    pub name: &'static str,
    pub topic: Topic,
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

/// Discord takes no more than these 25.
pub const GRAMMAR: [Spec; 25] = [
    Spec {
        name: "pending",
        topic: Topic::Answering,
        about: "What waits for you, answerable in place",
        params: &[optional(
            "name",
            Kind::Words,
            "Only this project's, run's or agent's",
        )],
    },
    Spec {
        name: "answer",
        topic: Topic::Answering,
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
        topic: Topic::Answering,
        about: "A decision in full: who decided, why, and its history",
        params: &[ID],
    },
    Spec {
        name: "log",
        topic: Topic::LookingBack,
        about: "Search past decisions",
        params: &[optional("words", Kind::Words, "Words that it must hold")],
    },
    Spec {
        name: "ask",
        topic: Topic::Asking,
        about: "Put a decision to the team",
        params: &[optional("question", Kind::Words, "Your question")],
    },
    Spec {
        name: "assign",
        topic: Topic::Answering,
        about: "Hand a choice to someone else",
        params: &[ID, required("person", Kind::Person, "Who should answer")],
    },
    Spec {
        name: "cancel",
        topic: Topic::Answering,
        about: "Withdraw a decision",
        params: &[ID],
    },
    Spec {
        name: "overrule",
        topic: Topic::Answering,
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
        topic: Topic::Answering,
        about: "Have a run take each ★ without asking",
        params: &[RUN],
    },
    Spec {
        name: "ask_again",
        topic: Topic::Answering,
        about: "Have a run that just decides ask again",
        params: &[RUN],
    },
    Spec {
        name: "agents",
        topic: Topic::Agents,
        about: "Who is working, waiting, finished or gone; send one a message",
        params: &[],
    },
    Spec {
        name: "allowed",
        topic: Topic::Agents,
        about: "List and revoke the commands that are allowed in advance",
        params: &[],
    },
    Spec {
        name: "memory",
        topic: Topic::Agents,
        about: "List the remembered answers, and the paired questions",
        params: &[optional("key", Kind::Words, "Only this key's")],
    },
    Spec {
        name: "forget",
        topic: Topic::Agents,
        about: "Have a remembered answer asked again",
        params: &[required(
            "key",
            Kind::Words,
            "Its key, or its decision such as D-12",
        )],
    },
    Spec {
        name: "digest",
        topic: Topic::LookingBack,
        about: "What waits and what was decided",
        params: &[optional(
            "period",
            Kind::Words,
            "Such as day, week or 3d; by default, since the last digest",
        )],
    },
    Spec {
        name: "dm",
        topic: Topic::Settings,
        about: "Get your own digest, or your cards, by direct message",
        params: &[optional(
            "switch",
            Kind::Name,
            "on for your digest, cards, or off",
        )],
    },
    Spec {
        name: "retro",
        topic: Topic::LookingBack,
        about: "How recommendations were received and turned out",
        params: &[optional(
            "subject",
            Kind::Words,
            "A run, a project, or a period such as week",
        )],
    },
    Spec {
        name: "finish",
        topic: Topic::Agents,
        about: "Mark a run as finished, and post its summary",
        params: &[required("run", Kind::Words, "The run")],
    },
    Spec {
        name: "learnings",
        topic: Topic::Agents,
        about: "List, confirm and dismiss what the team has learned",
        params: &[],
    },
    Spec {
        name: "learn",
        topic: Topic::Agents,
        about: "Add a learning for agents",
        params: &[optional("sentence", Kind::Words, "What they should know")],
    },
    Spec {
        name: "plan",
        topic: Topic::Asking,
        about: "Have the planner turn a goal into decisions",
        params: &[optional(
            "goal",
            Kind::Words,
            "Your goal, or a plan such as P-1; with none, the plans are listed",
        )],
    },
    Spec {
        name: "link",
        topic: Topic::Settings,
        about: "Have your Slack and Discord accounts count as one person",
        params: &[optional(
            "account",
            Kind::Name,
            "Your account on the other platform",
        )],
    },
    Spec {
        name: "settings",
        topic: Topic::Settings,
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
                "weekly_digest",
                Kind::Words,
                "A digest of the week besides, such as fri 16:00 Berlin, or none",
            ),
            optional(
                "undo",
                Kind::Name,
                "How long a tap can be undone, such as 5s",
            ),
            optional(
                "away",
                Kind::Words,
                "The day on which you are back, such as monday or 20 Jan, or none",
            ),
            optional(
                "stand_in",
                Kind::Person,
                "Who is called in your place while you are away",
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
        topic: Topic::Settings,
        about: "Make this channel a team's home",
        params: &[required(
            "code",
            Kind::Words,
            "The code that the server printed",
        )],
    },
    Spec {
        name: "help",
        topic: Topic::Settings,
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
