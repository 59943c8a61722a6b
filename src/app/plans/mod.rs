//! Starting and changing plans, and the one function through which every change to a plan is stored.

mod reading;
mod turns;

use std::{collections::BTreeMap, time::Duration};

pub use turns::{ModelReply, TurnResult};

use super::{
    App, Author, Part, Result, decisions::settle::commit, outbox::feed, random,
    reports::digests::bulletin,
};
use crate::{
    domain::{
        Bulletin, Content, Decision, Refusal, Request, Role, Run, Settings, Team, TeamId,
        Timestamp, fingerprint,
        plans::{Change, Plan, PlanId, Profile, Routing, Routings, Settled, Stage, Start},
        text,
    },
    store::Tx,
    wire::{self, EventKind},
};

/// Leaves time to reply in chat within the platforms' three seconds.
const CATALOGUE_IN_CHAT: Duration = Duration::from_millis(1_200);
const CATALOGUE: Duration = Duration::from_secs(15);
/// Longer than any platform goes on delivering a message again.
const HEARD_FOR: Duration = Duration::from_secs(24 * 3_600);

fn no_plan(id: PlanId) -> Refusal {
    Refusal::NotFound(format!("There is no {id} here."))
}

impl Author {
    /// Whatever is done to a plan may spend the team's model budget.
    pub fn may_plan(&self, settings: &Settings) -> std::result::Result<(), Refusal> {
        match self {
            Self::Person(actor) if settings.is_owner(actor) => Ok(()),
            Self::Person(_) => Err(Refusal::Forbidden(
                "Only the team's owners may start or change a plan.".to_owned(),
            )),
            Self::Token(caller) => caller.require(Role::Answer),
        }
    }

    pub fn catalogue_patience(&self) -> Duration {
        if self.actor().is_some() {
            CATALOGUE_IN_CHAT
        } else {
            CATALOGUE
        }
    }
}

impl App {
    pub fn routings(&self, team: &Team, project: Option<&str>, own: &Routing) -> Routings {
        let of_project = team
            .settings
            .routing
            .iter()
            .find(|(name, _)| project.is_some_and(|it| text::same(it, name)));
        Routings([
            own.clone(),
            of_project.map(|(_, it)| it.clone()).unwrap_or_default(),
            self.models.settings.default.clone(),
        ])
    }

    /// Refuses a choice of model that, with what it inherits, is not in the account's catalogue. An empty one sets nothing.
    async fn check_routing(
        &self,
        routings: Routings,
        chosen: &Routing,
        person: &Author,
    ) -> Result<()> {
        if *chosen == Routing::default() {
            return Ok(());
        }
        let checked = async {
            self.models
                .check(&routings.route()?, person.catalogue_patience())
                .await
        };
        Ok(checked
            .await
            .map_err(|problem| Refusal::invalid("routing", problem))?)
    }

    /// None unless the settings name a whole route.
    pub async fn check_default_model(&self) -> Option<std::result::Result<String, String>> {
        let route = Routings([
            Routing::default(),
            Routing::default(),
            self.models.settings.default.clone(),
        ])
        .route()
        .ok()?;
        Some(
            self.models
                .check(&route, CATALOGUE)
                .await
                .map(|()| format!("`{}` is in its account's catalogue", route.model)),
        )
    }

    pub async fn start_plan(&self, team: TeamId, person: Author, start: Start) -> Result<Plan> {
        let known = self.team_by_id(team).await?;
        person.may_plan(&known.settings)?;
        self.check_routing(
            self.routings(&known, start.project.as_deref(), &start.routing),
            &start.routing,
            &person,
        )
        .await?;
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let (settings, id) = (&tx.team(team).await?.settings, tx.next_plan_id(team).await?);
                let plan = Plan::start(
                    team,
                    id,
                    random::tag(),
                    start,
                    &person.author(),
                    settings,
                    now,
                )?;
                // Made now, so that no asking token can come to own it.
                tx.save_run(
                    team,
                    &Run {
                        name: plan.run.clone(),
                        ..Run::default()
                    },
                )
                .await?;
                tx.insert_bulletin(
                    &Bulletin {
                        tag: plan.summary_tag(),
                        ..bulletin(team, None, Content::Plan(id), now)
                    },
                    None,
                )
                .await?;
                app.store_plan(tx, None, plan, now).await
            })
        })
        .await
    }

    /// `message` is the id of the chat message that the change came in, if it came in one.
    pub async fn change_plan(
        &self,
        team: TeamId,
        id: PlanId,
        person: Author,
        change: Change,
        message: Option<String>,
    ) -> Result<Plan> {
        if let Change::Routing(chosen) = &change {
            let (known, plan) = (self.team_by_id(team).await?, self.plan(team, id).await?);
            person.may_plan(&known.settings)?;
            self.check_routing(
                self.routings(&known, plan.project.as_deref(), chosen),
                chosen,
                &person,
            )
            .await?;
        }
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let (settings, old) = (
                    &tx.team(team).await?.settings,
                    tx.plan(team, id).await?.ok_or_else(|| no_plan(id))?,
                );
                person.may_plan(settings)?;
                if message
                    .as_ref()
                    .is_some_and(|message| old.heard.contains_key(message))
                {
                    return Ok(old);
                }
                let by = person
                    .actor()
                    .and_then(|it| it.display_name())
                    .filter(|_| matches!(change, Change::Say(_)));
                let mut new = old.changed(change, &by.unwrap_or(person.author()), settings, now)?;
                new.heard.retain(|_, at| *at + HEARD_FOR > now);
                new.heard.extend(message.map(|message| (message, now)));
                app.store_plan(tx, Some(&old), new, now).await
            })
        })
        .await
    }

    /// Sets the model for a project's plans.
    pub async fn route_project(
        &self,
        team: TeamId,
        person: Author,
        project: String,
        routing: Routing,
    ) -> Result<Routing> {
        let (known, project) = (
            self.team_by_id(team).await?,
            text::exact(
                "project",
                &text::one_line(&project),
                crate::domain::limits::NAME,
            )?,
        );
        person.may_plan(&known.settings)?;
        self.check_routing(self.routings(&known, None, &routing), &routing, &person)
            .await?;
        let (stored, is_set) = (routing.clone(), routing != Routing::default());
        self.change_planning(team, move |settings| {
            settings
                .routing
                .retain(|name, _| !text::same(name, &project));
            settings.routing.extend(is_set.then_some((project, stored)));
            Ok(())
        })
        .await
        .map(|()| routing)
    }

    pub async fn add_profile(
        &self,
        team: TeamId,
        person: Author,
        profile: Profile,
    ) -> Result<Profile> {
        person.may_plan(&self.team_by_id(team).await?.settings)?;
        let profile = profile.checked()?;
        let stored = profile.clone();
        self.change_planning(team, move |settings| settings.add_profile(stored))
            .await
            .map(|()| profile)
    }

    async fn change_planning(
        &self,
        team: TeamId,
        change: impl FnOnce(&mut Settings) -> std::result::Result<(), Refusal> + Send + 'static,
    ) -> Result<()> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let mut settings = tx.team(team).await?.settings.clone();
                change(&mut settings)?;
                tx.save_settings(team, settings).await?;
                // Their summaries show the routing.
                for plan in tx.unlaunched_plans(team).await? {
                    tx.redraw_bulletin(team, &plan.summary_tag(), now).await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// Brings the plan in line with one of its decisions, which has just ended or been overruled.
    pub(super) async fn tell_plan(
        &self,
        tx: &mut Tx,
        decision: &Decision,
        now: Timestamp,
    ) -> Result<()> {
        let Some(id) = decision.plan() else {
            return Ok(());
        };
        let Some(old) = tx.plan(decision.team(), id).await? else {
            return Ok(());
        };
        if old.state == Stage::Launched {
            return amend_run(tx, &old, decision).await;
        }
        let mut new = old.clone();
        new.take(decision);
        if new != old {
            self.store_plan(tx, Some(&old), new, now).await?;
        }
        Ok(())
    }

    /// Starts a scheduled plan, if its time has come.
    pub async fn launch_if_due(&self, team: TeamId, id: PlanId) -> Result<()> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                if let Some(old) = tx
                    .plan(team, id)
                    .await?
                    .filter(|it| it.state == Stage::Scheduled && it.due_at() <= Some(now))
                {
                    app.store_plan(
                        tx,
                        Some(&old),
                        Plan {
                            state: Stage::Launched,
                            ..old.clone()
                        },
                        now,
                    )
                    .await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// Numbers the revision, withdraws a card that is no longer the question, launches, and marks what the thread must show.
    async fn store_plan(
        &self,
        tx: &mut Tx,
        old: Option<&Plan>,
        mut plan: Plan,
        now: Timestamp,
    ) -> Result<Plan> {
        let team = tx.team(plan.team_id).await?;
        plan.revision += u32::from(old.is_some_and(|old| old.contents != plan.contents));
        if plan.state == Stage::Launched {
            plan.freeze();
            hand_over(tx, &plan).await?;
            feed::append(
                tx,
                team.id,
                EventKind::PlanLaunched,
                None,
                self.plan_view(&team, plan.clone()),
                None,
                now,
            )
            .await?;
        }
        if let Some(dropped) = old
            .and_then(|old| old.question.as_ref())
            .filter(|&open| plan.question.as_ref() != Some(open))
            && let Some(mut record) = tx
                .record(team.id, dropped.decision)
                .await?
                .filter(|it| it.decision.is_open())
        {
            record.decision.supersede(now);
            commit(tx, record, true, EventKind::Superseded, now).await?;
        }
        let is_presentable = |it: &Plan| it.is_ready() && !it.is_at_work();
        let messages = [
            (Part::Turn, plan.turns + 1, plan.is_at_work()),
            (Part::Launch, plan.revision, is_presentable(&plan)),
        ];
        let place = plan.place(&team.settings);
        for seat in team.settings.destinations(&place) {
            for (part, page, _) in messages.into_iter().filter(|(.., is_due)| *is_due) {
                tx.post_in_thread(team.id, &place, seat, part, page, now)
                    .await?;
            }
        }
        let tag = plan.summary_tag();
        tx.redraw_bulletin(team.id, &tag, now).await?;
        if let Some(old) = old {
            tx.redraw_page(team.id, &tag, Part::Turn, old.turns + 1, now)
                .await?;
            tx.redraw_page(team.id, &tag, Part::Launch, old.revision, now)
                .await?;
        }
        tx.save_plan(&plan).await?;
        Ok(plan)
    }

    pub(super) fn plan_view(&self, team: &Team, plan: Plan) -> wire::Plan {
        let parts = self
            .routings(team, plan.project.as_deref(), &plan.routing)
            .effective();
        let effective = parts.map(|(name, value)| {
            (
                name.to_owned(),
                value.map(|(value, from)| wire::Sourced { value, from }),
            )
        });
        let gate = plan.contents.current_gate().map(str::to_owned);
        wire::Plan {
            team: team.name.clone(),
            ready: plan.is_ready(),
            gate,
            agenda: plan.agenda(),
            effective_routing: BTreeMap::from(effective),
            plan,
        }
    }
}

impl Plan {
    /// That of its run's thread, which its summary starts.
    fn summary_tag(&self) -> String {
        fingerprint(&self.run)
    }

    /// A request that goes where the plan's messages go.
    fn place(&self, settings: &Settings) -> Request {
        let channel = self
            .channel
            .clone()
            .filter(|channel| settings.channel_ref(channel).is_some());
        Request {
            run: Some(self.run.clone()),
            project: self.project.clone(),
            channel,
            thread: true,
            ..Request::default()
        }
    }
}

/// Has the plan's run hold the frozen answers.
async fn hand_over(tx: &mut Tx, plan: &Plan) -> Result<()> {
    let mut run = tx
        .run(plan.team_id, Some(&plan.run))
        .await?
        .unwrap_or_default();
    run.planned = plan.answers();
    run.overruled.retain(|key| !run.planned.contains_key(key));
    Ok(tx
        .save_run(
            plan.team_id,
            &Run {
                name: plan.run.clone(),
                ..run
            },
        )
        .await?)
}

/// Gives a launched plan's run an overruled answer, and takes from it what rested on the old one.
async fn amend_run(tx: &mut Tx, plan: &Plan, decision: &Decision) -> Result<()> {
    let Some((mut run, settled)) = tx
        .run(plan.team_id, Some(&plan.run))
        .await?
        .zip(Settled::of(decision))
    else {
        return Ok(());
    };
    let key = decision.request().topic();
    for stale in plan.resting_on(&key) {
        run.planned.remove(&stale);
    }
    run.overruled.remove(&key);
    run.planned.insert(key, settled);
    Ok(tx.save_run(plan.team_id, &run).await?)
}

/// Refuses to overrule an answer that its plan has dropped, as that would change nothing.
pub(super) async fn check_still_planned(tx: &mut Tx, decision: &Decision) -> Result<()> {
    let Some(id) = decision.plan().filter(|_| !decision.is_open()) else {
        return Ok(());
    };
    if tx
        .plan(decision.team(), id)
        .await?
        .is_some_and(|plan| !plan.rests_on(decision.id()))
    {
        return Err(Refusal::Conflict(format!(
            "{id} no longer rests on {}. Answer or overrule the item's latest question.",
            decision.id()
        ))
        .into());
    }
    Ok(())
}
