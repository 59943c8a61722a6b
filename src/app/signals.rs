//! Wake-ups after a commit. They only make things sooner: whoever wakes reads the stored state.

use std::sync::Arc;

use tokio::sync::mpsc;

use super::{
    HomeKey, precedents::index::Index, reports::homes::Homes, teams::directory::Directory,
    topics::Topics,
};
use crate::{
    domain::{DecisionId, Platform, TeamId, plans::PlanId},
    store::{Change, Lane, Record, WebhookId},
};

pub type DecisionKey = (TeamId, DecisionId);

pub struct Signals {
    pub changed: Topics<DecisionKey, Arc<Record>>,
    /// Held by each pipeline that is waiting in a long poll.
    pub parked: Topics<DecisionKey, ()>,
    /// The decision's card on the platform now shows that it is settled.
    pub drawn: Topics<(DecisionKey, Platform), ()>,
    pub events: Topics<TeamId, ()>,
    pub plans: Topics<TeamId, ()>,
    pub directory: Directory,
    pub homes: Homes,
    pub precedents: Index,
    cards: mpsc::UnboundedSender<Lane>,
    webhooks: mpsc::UnboundedSender<WebhookId>,
    reruns: mpsc::UnboundedSender<TeamId>,
    study: mpsc::UnboundedSender<TeamId>,
    adoptions: mpsc::UnboundedSender<TeamId>,
    deadlines: mpsc::UnboundedSender<()>,
    digests: mpsc::UnboundedSender<TeamId>,
    planner: mpsc::UnboundedSender<(TeamId, PlanId)>,
}

/// The workers' ends of the signals.
pub struct Wakers {
    pub cards: mpsc::UnboundedReceiver<Lane>,
    pub webhooks: mpsc::UnboundedReceiver<WebhookId>,
    pub reruns: mpsc::UnboundedReceiver<TeamId>,
    pub study: mpsc::UnboundedReceiver<TeamId>,
    pub adoptions: mpsc::UnboundedReceiver<TeamId>,
    pub deadlines: mpsc::UnboundedReceiver<()>,
    pub digests: mpsc::UnboundedReceiver<TeamId>,
    pub plans: mpsc::UnboundedReceiver<(TeamId, PlanId)>,
    pub homes: mpsc::UnboundedReceiver<HomeKey>,
}

impl Signals {
    pub fn new() -> (Arc<Self>, Wakers) {
        let (cards, cards_waker) = mpsc::unbounded_channel();
        let (webhooks, webhooks_waker) = mpsc::unbounded_channel();
        let (reruns, reruns_waker) = mpsc::unbounded_channel();
        let (study, study_waker) = mpsc::unbounded_channel();
        let (adoptions, adoptions_waker) = mpsc::unbounded_channel();
        let (deadlines, deadlines_waker) = mpsc::unbounded_channel();
        let (digests, digests_waker) = mpsc::unbounded_channel();
        let (planner, planner_waker) = mpsc::unbounded_channel();
        let (homes, homes_waker) = mpsc::unbounded_channel();
        let signals = Self {
            changed: Topics::new(),
            parked: Topics::new(),
            drawn: Topics::new(),
            events: Topics::new(),
            plans: Topics::new(),
            directory: Directory::default(),
            homes: Homes::new(homes),
            precedents: Index::default(),
            cards,
            webhooks,
            reruns,
            study,
            adoptions,
            deadlines,
            digests,
            planner,
        };
        let wakers = Wakers {
            cards: cards_waker,
            webhooks: webhooks_waker,
            reruns: reruns_waker,
            study: study_waker,
            adoptions: adoptions_waker,
            deadlines: deadlines_waker,
            digests: digests_waker,
            plans: planner_waker,
            homes: homes_waker,
        };
        (Arc::new(signals), wakers)
    }

    /// Wakes whoever waits for a change that has been committed.
    pub fn announce(&self, change: Change) {
        match change {
            Change::Decision(record) => {
                self.precedents.note(&record.decision);
                let key = (record.decision.team(), record.decision.id());
                self.changed.publish(&key, record);
            }
            Change::Events(team) => {
                self.events.publish(&team, ());
                self.homes.refresh(Some(team));
            }
            Change::Event {
                team,
                kind,
                decision,
            } => {
                tracing::info!(
                    team = team.name,
                    team_id = team.id.0,
                    decision = decision.map(tracing::field::display),
                    "{kind}"
                )
            }
            Change::CardsDue(lane) => wake(&self.cards, lane),
            Change::WebhookDue(id) => wake(&self.webhooks, id),
            Change::RerunDue(team) => wake(&self.reruns, team),
            Change::Unstudied(team) => wake(&self.study, team),
            Change::Adopting(team) => wake(&self.adoptions, team),
            Change::Deadlines => wake(&self.deadlines, ()),
            Change::DigestSchedule(team) => wake(&self.digests, team),
            Change::Plan(team, id) => {
                self.plans.publish(&team, ());
                wake(&self.planner, (team, id));
            }
            Change::Elsewhere(team) => {
                self.plans.publish(&team, ());
                self.announce(Change::Events(team));
            }
            Change::Removed(team) | Change::TeamRule(team) => self.precedents.forget(team),
            Change::Directory => {
                self.directory.forget();
                self.homes.refresh(None);
            }
        }
    }
}

/// A worker that has stopped hears nothing, and finds its work at the next start.
fn wake<K>(worker: &mpsc::UnboundedSender<K>, key: K) {
    worker.send(key).ok();
}
