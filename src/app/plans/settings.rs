//! What a team chooses for its plans: models and profiles.

use std::time::Duration;

use futures_util::future::join_all;

use crate::{
    app::{App, Result},
    domain::{
        Author, Refusal, Settings, Team, TeamId,
        plans::{Profile, Provider, Routing, Routings},
        text,
    },
    wire,
};

/// This leaves time to reply in chat within the platforms' three seconds.
const CATALOGUE_TIMEOUT_IN_CHAT: Duration = Duration::from_millis(1_200);
const CATALOGUE_TIMEOUT: Duration = Duration::from_secs(15);

fn catalogue_timeout(author: &Author) -> Duration {
    if matches!(author, Author::Person(_)) {
        CATALOGUE_TIMEOUT_IN_CHAT
    } else {
        CATALOGUE_TIMEOUT
    }
}

impl App {
    /// The layers of routing for a plan in this project, whose own choice is `own`.
    pub fn routings(&self, team: &Team, project: Option<&str>, own: &Routing) -> Routings {
        let of_project = project.and_then(|name| team.settings.routing_of(name));
        Routings([
            own.clone(),
            of_project.cloned().unwrap_or_default(),
            self.models.settings.default.clone(),
        ])
    }

    /// Refuses an author who may not plan. Then refuses a choice of model that, with what it
    /// inherits, is not in the account's catalogue. An empty choice sets nothing, so it passes.
    pub(super) async fn check_routing(
        &self,
        team: TeamId,
        author: &Author,
        project: Option<&str>,
        chosen: &Routing,
    ) -> Result<()> {
        let team = self.team_by_id(team).await?;
        author.may_plan(&team.settings)?;
        if *chosen == Routing::default() {
            return Ok(());
        }
        let invalid = |problem: String| Refusal::invalid("routing", problem);
        let route = self
            .routings(&team, project, chosen)
            .route()
            .map_err(invalid)?;
        let checked = self.models.check(&route, catalogue_timeout(author)).await;
        Ok(checked.map_err(invalid)?)
    }

    /// A finding for `doctor`. None unless the server's config names a whole route.
    pub async fn check_default_model(&self) -> Option<std::result::Result<String, String>> {
        let system = self.models.settings.default.clone();
        let routings = Routings([Routing::default(), Routing::default(), system]);
        let route = routings.route().ok()?;
        let checked = self.models.check(&route, CATALOGUE_TIMEOUT).await;
        Some(checked.map(|()| format!("`{}` is in its account's catalogue", route.model)))
    }

    /// The models of the named account or, with no name, of every account.
    pub async fn catalogue(
        &self,
        team: TeamId,
        author: &Author,
        only: Option<&str>,
    ) -> Result<Vec<wire::Account>> {
        author.may_plan(&self.team_by_id(team).await?.settings)?;
        if let Some(name) = only
            && let Err(problem) = self.models.account(name)
        {
            return Err(Refusal::invalid("account", problem).into());
        }
        let timeout = catalogue_timeout(author);
        let mut listings = Vec::new();
        for (name, account) in &self.models.settings.accounts {
            if only.is_none_or(|wanted| wanted == name) {
                listings.push(self.list_models(name, account.provider, timeout));
            }
        }
        Ok(join_all(listings).await)
    }

    async fn list_models(
        &self,
        name: &str,
        provider: Provider,
        timeout: Duration,
    ) -> wire::Account {
        let (models, problem) = match self.models.catalogue(name, timeout).await {
            Ok(models) => (models, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        wire::Account {
            name: name.to_owned(),
            provider,
            models,
            problem,
        }
    }

    /// Sets the model for a project's plans.
    pub async fn route_project(
        &self,
        team: TeamId,
        author: Author,
        project: String,
        routing: Routing,
    ) -> Result<Routing> {
        let project = text::name("project", &project)?;
        self.check_routing(team, &author, None, &routing).await?;
        let stored = routing.clone();
        self.change_planning(team, move |settings| {
            settings.set_routing(project, stored);
            Ok(())
        })
        .await?;
        Ok(routing)
    }

    pub async fn add_profile(
        &self,
        team: TeamId,
        author: Author,
        profile: Profile,
    ) -> Result<Profile> {
        author.may_plan(&self.team_by_id(team).await?.settings)?;
        let profile = profile.checked()?;
        let stored = profile.clone();
        self.change_planning(team, move |settings| settings.add_profile(stored))
            .await?;
        Ok(profile)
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
                // The plans' summaries show the routing.
                for plan in tx.unlaunched_plans(team).await? {
                    tx.redraw_bulletin(team, &plan.summary_tag(), now).await?;
                }
                Ok(())
            })
        })
        .await
    }
}
