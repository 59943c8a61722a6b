//! The stored form of runs and memories. The field names here are part of the data format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::{
    Deadline, DecisionId, Failure, Memory, Mode, Principal, Resolution, Run, RunSettings, Scope,
    Seen, Silence, Slot, Timestamp, TokenId, plans::Settled,
};

/// For each topic, the option ids and custom answers that failed.
type Failed = BTreeMap<String, BTreeSet<String>>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::store) struct StoredRun {
    name: String,
    created_by: Option<TokenId>,
    set_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
    #[serde(flatten)]
    for_all: StoredRunSettings,
    #[serde(skip_serializing_if = "Option::is_none")]
    for_creator: Option<StoredRunSettings>,
    just_decide: bool,
    /// A token, and the fingerprint of one of its askers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unanswered: Vec<(TokenId, String)>,
    planned: BTreeMap<String, Settled>,
    overruled: BTreeSet<String>,
    /// What counts as failed for every token.
    failed: Failed,
    /// A token, a topic and an answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failed_for: Vec<(TokenId, String, String)>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    joined: BTreeSet<DecisionId>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredRunSettings {
    mode: Mode,
    deadline: Option<Deadline>,
    preferences: BTreeMap<String, Value>,
    preferences_always: bool,
    preferences_trusted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    switched_by_asker: bool,
    replays: BTreeMap<String, usize>,
}

impl From<RunSettings> for StoredRunSettings {
    fn from(settings: RunSettings) -> Self {
        Self {
            mode: settings.mode,
            deadline: settings.deadline,
            preferences: settings.preferences,
            preferences_always: settings.preferences_always,
            preferences_trusted: settings.preferences_trusted,
            switched_by_asker: settings.switched_by_asker,
            replays: settings.replays,
        }
    }
}

impl From<StoredRunSettings> for RunSettings {
    fn from(stored: StoredRunSettings) -> Self {
        Self {
            mode: stored.mode,
            deadline: stored.deadline,
            preferences: stored.preferences,
            preferences_always: stored.preferences_always,
            preferences_trusted: stored.preferences_trusted,
            switched_by_asker: stored.switched_by_asker,
            replays: stored.replays,
        }
    }
}

impl From<Run> for StoredRun {
    fn from(run: Run) -> Self {
        let mut failed = Failed::new();
        let mut failed_for = Vec::new();
        for Failure {
            topic,
            answer,
            token,
        } in run.failures
        {
            match token {
                Some(token) => failed_for.push((token, topic, answer)),
                None => {
                    failed.entry(topic).or_default().insert(answer);
                }
            }
        }
        Self {
            name: run.name,
            created_by: run.created_by,
            set_at: run.set_at,
            finished_at: run.finished_at,
            for_all: run.for_all.into(),
            for_creator: run.for_creator.map(StoredRunSettings::from),
            just_decide: run.just_decide,
            unanswered: run
                .unanswered
                .into_iter()
                .map(|Silence { token, asker }| (token, asker))
                .collect(),
            planned: run.planned,
            overruled: run.overruled,
            failed,
            failed_for,
            joined: run.joined,
        }
    }
}

impl From<StoredRun> for Run {
    fn from(mut stored: StoredRun) -> Self {
        // Version 0.1.0 has one set of settings. Untrusted preferences in it are the creator's own.
        if !stored.for_all.preferences.is_empty() && !stored.for_all.preferences_trusted {
            stored.for_creator = Some(std::mem::take(&mut stored.for_all));
        }
        let mut failures = BTreeSet::new();
        for (topic, answers) in stored.failed {
            for answer in answers {
                failures.insert(Failure {
                    topic: topic.clone(),
                    answer,
                    token: None,
                });
            }
        }
        for (token, topic, answer) in stored.failed_for {
            failures.insert(Failure {
                topic,
                answer,
                token: Some(token),
            });
        }
        Self {
            name: stored.name,
            created_by: stored.created_by,
            set_at: stored.set_at,
            finished_at: stored.finished_at,
            for_all: stored.for_all.into(),
            for_creator: stored.for_creator.map(RunSettings::from),
            just_decide: stored.just_decide,
            unanswered: stored
                .unanswered
                .into_iter()
                .map(|(token, asker)| Silence { token, asker })
                .collect(),
            planned: stored.planned,
            overruled: stored.overruled,
            failures,
            joined: stored.joined,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredMemory {
    scope: Scope,
    within: String,
    key: String,
    decision: DecisionId,
    question: String,
    resolution: Resolution,
    groups: Option<Vec<Principal>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seen: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seen_commands: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    asked_by: Option<TokenId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    silent_asker: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    lead_ins: BTreeSet<String>,
}

impl From<Memory> for StoredMemory {
    fn from(memory: Memory) -> Self {
        Self {
            scope: memory.slot.scope,
            within: memory.slot.within,
            key: memory.slot.key,
            decision: memory.decision,
            question: memory.question,
            resolution: memory.resolution,
            groups: memory.groups,
            seen: memory.seen.as_ref().map(|seen| seen.whole.clone()),
            seen_commands: memory.seen.and_then(|seen| seen.commands),
            asked_by: memory.asked_by,
            silent_asker: memory.silent_asker,
            lead_ins: memory.lead_ins,
        }
    }
}

impl From<StoredMemory> for Memory {
    fn from(stored: StoredMemory) -> Self {
        Self {
            slot: Slot {
                scope: stored.scope,
                within: stored.within,
                key: stored.key,
            },
            decision: stored.decision,
            question: stored.question,
            resolution: stored.resolution,
            groups: stored.groups,
            seen: stored.seen.map(|whole| Seen {
                whole,
                commands: stored.seen_commands,
            }),
            asked_by: stored.asked_by,
            silent_asker: stored.silent_asker,
            lead_ins: stored.lead_ins,
        }
    }
}
