//! Reading and drawing plans.

use std::collections::BTreeMap;

use super::no_plan;
use crate::{
    app::{App, ChatContext, Part, Picture, Result},
    card::{Card, document, plan as card},
    domain::{
        Caller, ChannelRef, Content, Platform, Refusal, Team, TeamId,
        plans::{Plan, PlanId, Preview, Routings},
    },
    wire::{self, Format, PlanView, Report},
};

/// How many plans, or turns, one reply holds.
const MOST_LISTED: u32 = 100;

impl App {
    pub async fn plan(&self, team: TeamId, id: PlanId) -> Result<Plan> {
        let plan = self.store.plan(team, id).await?;
        Ok(plan.ok_or_else(|| no_plan(id))?)
    }

    /// The team's plans, the latest first.
    pub async fn plans(&self, team: TeamId) -> Result<Vec<Plan>> {
        Ok(self.store.plans(team, MOST_LISTED).await?)
    }

    pub async fn views_of_plans(&self, team: TeamId) -> Result<Vec<wire::Plan>> {
        let team = self.team_by_id(team).await?;
        let plans = self.plans(team.id).await?;
        Ok(plans
            .into_iter()
            .map(|plan| self.plan_view(&team, plan))
            .collect())
    }

    pub async fn view_of_plan(&self, plan: Plan) -> Result<wire::Plan> {
        let team = self.team_by_id(plan.team_id).await?;
        Ok(self.plan_view(&team, plan))
    }

    pub(super) fn plan_view(&self, team: &Team, plan: Plan) -> wire::Plan {
        let mut effective_routing = BTreeMap::new();
        for (part, setting) in self.routings_of(team, &plan).effective() {
            let sourced = setting.map(|(value, from)| wire::Sourced { value, from });
            effective_routing.insert(part.to_owned(), sourced);
        }
        wire::Plan {
            team: team.name.clone(),
            ready: plan.is_ready(),
            gate: plan.contents.current_gate().map(str::to_owned),
            agenda: plan.agenda(),
            effective_routing,
            plan: plan.into(),
        }
    }

    fn routings_of(&self, team: &Team, plan: &Plan) -> Routings {
        self.routings(team, plan.project.as_deref(), &plan.routing)
    }

    /// The plan, once the planner is no longer at work on it or the wait ends.
    pub async fn plan_report(
        &self,
        caller: &Caller,
        id: PlanId,
        query: wire::PlanQuery,
    ) -> Result<Report<wire::Plan>> {
        let until = self.end_of_wait(query.wait)?;
        let mut changed = self.signals.plans.subscribe(caller.team);
        let plan = loop {
            let plan = self.plan(caller.team, id).await?;
            if !plan.is_at_work() || self.wait(until, changed.next()).await.is_none() {
                break plan;
            }
        };
        let team = self.team_by_id(caller.team).await?;
        let zone = team.settings.zone();
        let workers = self.listening_workers(&plan).await?;
        let card = || match query.view {
            PlanView::Whole => card::whole(&plan, &self.routings_of(&team, &plan)),
            PlanView::Summary => card::summary_with_model(&plan, &self.routings_of(&team, &plan)),
            PlanView::Launch => card::review_with_revision(&plan, &workers),
        };
        match query.format {
            Format::Json => Ok(Report::Json(self.plan_view(&team, plan))),
            Format::Markdown => Ok(Report::Markdown(document::markdown(&card(), zone))),
            Format::Text => Ok(Report::Text(document::text(&card(), zone))),
            Format::Png => {
                Err(Refusal::invalid("format", "a plan is json, markdown or text").into())
            }
        }
    }

    /// Which model the plan uses, and which took its turn of this number, if there is one.
    pub async fn plan_provenance(&self, team: &Team, plan: &Plan, turn: u32) -> Result<Card> {
        let turns = self.store.turns(plan, turn.saturating_sub(1), 1).await?;
        Ok(card::pages::provenance(
            plan,
            &self.routings_of(team, plan),
            turns.first(),
        ))
    }

    pub async fn turns(&self, team: TeamId, id: PlanId, after: u32) -> Result<Vec<wire::Turn>> {
        let plan = self.plan(team, id).await?;
        let turns = self.store.turns(&plan, after, MOST_LISTED).await?;
        Ok(turns.into_iter().map(wire::Turn::from).collect())
    }

    pub async fn preview_profile(&self, team: TeamId, id: PlanId, name: &str) -> Result<Preview> {
        let plan = self.plan(team, id).await?;
        let team = self.team_by_id(team).await?;
        Ok(plan.preview(team.settings.profile(name)?))
    }

    /// The plan that a button names, which must be of a team that the context can see.
    pub async fn plan_of_button(
        &self,
        context: &ChatContext,
        id: PlanId,
        tag: &str,
    ) -> Result<Plan> {
        for team in context.teams() {
            if let Some(plan) = self.store.plan(team.id, id).await?
                && plan.tag == tag
            {
                return Ok(plan);
            }
        }
        Err(no_plan(id).into())
    }

    /// The plans whose thread has this id, each with the channel that it is in.
    pub async fn plans_in_thread(
        &self,
        platform: Platform,
        thread: &str,
    ) -> Result<Vec<(TeamId, PlanId, ChannelRef)>> {
        let mut found = Vec::new();
        for (team, tag, channel) in self.store.thread_roots(platform, thread).await? {
            if let Some(bulletin) = self.store.bulletin(team, &tag).await?
                && let Content::Plan(id) = bulletin.content
            {
                found.push((team, id, channel));
            }
        }
        Ok(found)
    }

    /// `page` is a turn's number, the revision that is up for launch, or a job's index.
    pub(in crate::app) async fn plan_picture(
        &self,
        team: &Team,
        id: PlanId,
        part: Part,
        page: u32,
    ) -> Result<Picture> {
        let plan = self.plan(team.id, id).await?;
        Ok(Picture::Card(match part {
            Part::Turn => card::turn(&plan, self.store.turns(&plan, page - 1, 1).await?.first()),
            Part::Launch if page == plan.revision => {
                card::review(&plan, &self.listening_workers(&plan).await?)
            }
            Part::Launch => card::outdated(&plan),
            Part::JobTaken | Part::JobEnded => match card::job(&plan, page, part == Part::JobEnded)
            {
                Some(card) => card,
                None => return Ok(Picture::Needless),
            },
            _ => card::summary(&plan),
        }))
    }
}
