//! Reading and drawing plans.

use super::no_plan;
use crate::{
    app::{App, Author, ChatContext, Part, Picture, Result},
    card::{document, plan as card},
    domain::{
        Caller, ChannelRef, Content, Platform, Refusal, Team, TeamId,
        plans::{Plan, PlanId, Preview, Turn},
    },
    wire::{self, Format, PlanView, Report},
};

const LISTED: u32 = 100;

impl App {
    pub async fn plan(&self, team: TeamId, id: PlanId) -> Result<Plan> {
        Ok(self
            .store
            .plan(team, id)
            .await?
            .ok_or_else(|| no_plan(id))?)
    }

    /// The latest first.
    pub async fn plans(&self, team: TeamId) -> Result<Vec<wire::Plan>> {
        let known = self.team_by_id(team).await?;
        Ok(self
            .store
            .plans(team, LISTED)
            .await?
            .into_iter()
            .map(|plan| self.plan_view(&known, plan))
            .collect())
    }

    pub async fn view_of_plan(&self, plan: Plan) -> Result<wire::Plan> {
        Ok(self.plan_view(&*self.team_by_id(plan.team_id).await?, plan))
    }

    /// The plan, once the planner is no longer at work on it or the wait ends.
    pub async fn plan_report(
        &self,
        caller: &Caller,
        id: PlanId,
        query: wire::PlanQuery,
    ) -> Result<Report<wire::Plan>> {
        let (until, mut changed) = (
            self.end_of_wait(query.wait)?,
            self.signals.plans.subscribe(caller.team),
        );
        let plan = loop {
            let plan = self.plan(caller.team, id).await?;
            if !plan.is_at_work() || self.wait(until, changed.next()).await.is_none() {
                break plan;
            }
        };
        let team = self.team_by_id(caller.team).await?;
        let card = match query.view {
            PlanView::Whole => card::whole(
                &plan,
                &self.routings(&team, plan.project.as_deref(), &plan.routing),
            ),
            PlanView::Summary => self.plan_summary(&team, &plan),
            PlanView::Launch => card::review(&plan),
        };
        Ok(match query.format {
            Format::Json => Report::Json(self.plan_view(&team, plan)),
            Format::Markdown => Report::Markdown(document::markdown(&card, team.settings.zone())),
            Format::Text => Report::Text(document::text(&card, team.settings.zone())),
            Format::Png => {
                return Err(Refusal::invalid("format", "a plan is json, markdown or text").into());
            }
        })
    }

    pub fn plan_summary(&self, team: &Team, plan: &Plan) -> crate::card::Card {
        card::summary(
            plan,
            &self.routings(team, plan.project.as_deref(), &plan.routing),
        )
    }

    pub async fn turns(&self, team: TeamId, id: PlanId, after: u32) -> Result<Vec<Turn>> {
        Ok(self
            .store
            .turns(&self.plan(team, id).await?, after, LISTED)
            .await?)
    }

    pub async fn preview_profile(&self, team: TeamId, id: PlanId, name: &str) -> Result<Preview> {
        Ok(self
            .plan(team, id)
            .await?
            .preview(self.team_by_id(team).await?.settings.profile(name)?))
    }

    pub async fn catalogue(
        &self,
        team: TeamId,
        person: &Author,
        account: Option<&str>,
    ) -> Result<Vec<wire::Account>> {
        person.may_plan(&self.team_by_id(team).await?.settings)?;
        account
            .map(|name| self.models.account(name))
            .transpose()
            .map_err(|problem| Refusal::invalid("account", problem))?;
        let wanted = self
            .models
            .settings
            .accounts
            .iter()
            .filter(|(name, _)| account.is_none_or(|it| it == *name));
        let listed = wanted.map(|(name, account)| async move {
            let (models, problem) = self
                .models
                .catalogue(name, person.catalogue_patience())
                .await
                .map_or_else(|it| (Vec::new(), Some(it)), |it| (it, None));
            wire::Account {
                name: name.clone(),
                provider: account.provider,
                models,
                problem,
            }
        });
        Ok(futures_util::future::join_all(listed.collect::<Vec<_>>()).await)
    }

    /// The plan behind a button.
    pub async fn plan_behind(&self, context: &ChatContext, id: PlanId, tag: &str) -> Result<Plan> {
        for team in context.teams() {
            if let Some(plan) = self
                .store
                .plan(team.id, id)
                .await?
                .filter(|plan| plan.tag == tag)
            {
                return Ok(plan);
            }
        }
        Err(no_plan(id).into())
    }

    /// The plans whose thread has this id, each with the seat that it is in.
    pub async fn plans_in_thread(
        &self,
        platform: Platform,
        thread: &str,
    ) -> Result<Vec<(TeamId, PlanId, ChannelRef)>> {
        let mut found = Vec::new();
        for (team, tag, seat) in self.store.thread_roots(platform, thread).await? {
            if let Some(Content::Plan(id)) =
                self.store.bulletin(team, &tag).await?.map(|it| it.content)
            {
                found.push((team, id, seat));
            }
        }
        Ok(found)
    }

    /// `page` is a turn's number, or the revision that is up for launch.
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
            Part::Launch if page == plan.revision => card::review(&plan),
            Part::Launch => card::outdated(&plan, page),
            _ => self.plan_summary(team, &plan),
        }))
    }
}
