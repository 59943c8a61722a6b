//! The wordings of each project's latest decisions, kept in memory from the first time that the
//! project is searched. The index only proposes: what it finds is read from the database and checked.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard, OnceLock},
};

use crate::{
    app::{App, Result},
    domain::{Decision, DecisionId, Request, Scope, TeamId, Wording},
    threads::aside,
};

/// Past this many projects, all are dropped, and those in use are read again.
const MOST_PROJECTS: usize = 2_000;
const MOST_TEAM_RULES: u32 = 500;

/// How many of a project's latest decisions a search goes through.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    #[default]
    Nothing = 0,
    /// For what is done at every request and every answer.
    Recent = 1_000,
    All = 20_000,
}

#[derive(Clone)]
pub struct Entry {
    pub id: DecisionId,
    /// The decision that these words are a way to ask.
    pub leads_to: DecisionId,
    pub is_open: bool,
    has_project: bool,
    is_team_wide: bool,
    pub text: Arc<Text>,
}

/// What is worked out from one round's question.
pub struct Text {
    round: u32,
    pub wording: Wording,
    pub embedding: OnceLock<Box<[f32]>>,
}

/// One project's entries or, for no project, those beyond any one.
#[derive(Default)]
struct List {
    entries: BTreeMap<DecisionId, Entry>,
    /// How many are kept, and how many have been read from the database.
    wanted: Depth,
    loaded: Depth,
}

type Place = (TeamId, Option<String>);

#[derive(Default)]
pub struct Index(Mutex<HashMap<Place, Arc<Mutex<List>>>>);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("not poisoned")
}

impl Entry {
    fn new(decision: &Decision, earlier: Option<&Entry>) -> Option<Self> {
        let request = decision.request();
        let leads_to = decision.leads_to()?;
        let text = match earlier {
            Some(earlier) if earlier.text.round == decision.round() => earlier.text.clone(),
            _ => Arc::new(Text {
                round: decision.round(),
                wording: Wording::of(request),
                embedding: OnceLock::new(),
            }),
        };
        Some(Self {
            id: decision.id(),
            leads_to,
            is_open: decision.is_open(),
            has_project: request.project.is_some(),
            is_team_wide: request.scope == Some(Scope::Team)
                || earlier.is_some_and(|earlier| earlier.is_team_wide),
            text,
        })
    }
}

impl List {
    fn note(&mut self, decision: &Decision) {
        let earlier = self.entries.remove(&decision.id());
        if let Some(entry) = Entry::new(decision, earlier.as_ref()) {
            self.entries.insert(entry.id, entry);
        }
        if self.entries.len() > self.wanted as usize {
            self.entries.pop_first();
        }
    }
}

impl Index {
    pub fn forget(&self, team: TeamId) {
        locked(&self.0).retain(|(of, _), _| *of != team);
    }

    /// Takes note of a decision that is new or has changed.
    pub fn note(&self, decision: &Decision) {
        let request = decision.request();
        let list = |project| locked(&self.0).get(&(decision.team(), project)).cloned();
        if request.project.is_some()
            && let Some(list) = list(request.project.clone())
        {
            locked(&list).note(decision);
        }
        if let Some(list) = list(None) {
            let mut list = locked(&list);
            if request.is_beyond_project() || list.entries.contains_key(&decision.id()) {
                list.note(decision);
            }
        }
    }

    fn list(&self, place: Place) -> Arc<Mutex<List>> {
        let mut lists = locked(&self.0);
        if lists.len() > MOST_PROJECTS {
            lists.clear();
        }
        lists.entry(place).or_default().clone()
    }
}

impl App {
    /// The entries of the request's project and of its team's scope that pass the test, the latest first.
    pub(super) async fn entries(
        &self,
        team: TeamId,
        request: &Request,
        depth: Depth,
        test: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Entry>> {
        let mut places = vec![None];
        places.extend(request.project.as_deref().map(Some));
        let mut found = Vec::new();
        for place in places {
            let list = self.loaded_list(team, place, depth).await?;
            for entry in locked(&list).entries.values().rev().take(depth as usize) {
                let shares_no_project = !entry.has_project && request.project.is_none();
                let is_in_reach = place.is_some() || entry.is_team_wide || shares_no_project;
                if is_in_reach && test(entry) {
                    found.push(entry.clone());
                }
            }
        }
        found.sort_by_key(|entry| std::cmp::Reverse(entry.id));
        found.dedup_by_key(|entry| entry.id);
        Ok(found)
    }

    async fn loaded_list(
        &self,
        team: TeamId,
        project: Option<&str>,
        depth: Depth,
    ) -> Result<Arc<Mutex<List>>> {
        // The list takes note of changes from here on, so none is missed while the rest is read.
        let list = self
            .signals
            .precedents
            .list((team, project.map(str::to_owned)));
        {
            let mut list = locked(&list);
            list.wanted = list.wanted.max(depth);
        }
        if locked(&list).loaded < depth {
            aside(self.fill(&list, team, project, depth)).await?;
        }
        Ok(list)
    }

    async fn fill(
        &self,
        list: &Mutex<List>,
        team: TeamId,
        project: Option<&str>,
        depth: Depth,
    ) -> Result<()> {
        let stored = self.store.candidates(team, project, depth as usize).await?;
        let entries: Vec<Entry> = stored
            .iter()
            .filter_map(|decision| Entry::new(decision, None))
            .collect();
        let mut rules = Vec::new();
        if project.is_none() {
            rules = self.team_rule_entries(team).await?;
        }

        let mut filled = locked(list);
        for entry in entries {
            filled.entries.entry(entry.id).or_insert(entry);
        }
        for rule in rules {
            filled.entries.entry(rule.id).or_insert(rule).is_team_wide = true;
        }
        filled.loaded = filled.loaded.max(depth);
        Ok(())
    }

    /// A project's decision whose answer was made a rule for the team has the team's scope too.
    async fn team_rule_entries(&self, team: TeamId) -> Result<Vec<Entry>> {
        let selection = (None, Some(Scope::Team), None);
        let memories = self
            .store
            .memories(team, selection, MOST_TEAM_RULES)
            .await?;
        let ids = memories.iter().map(|memory| memory.decision).collect();
        let records = self.store.records_numbered(team, &ids).await?;
        let entries = records
            .iter()
            .filter_map(|record| Entry::new(&record.decision, None));
        Ok(entries.collect())
    }
}
