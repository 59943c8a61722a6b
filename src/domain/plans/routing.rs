//! Which model a turn uses, and where each part of that comes from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Settings, text, words};

words! {
    Provider { Anthropic = "anthropic", OpenAi = "openai", Compatible = "openai_compatible" }
}

words! {
    Layer { Plan = "plan", Project = "project", System = "system" }
}

/// What one layer sets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Routing {
    pub provider: Option<Provider>,
    pub account: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    pub provider: Provider,
    pub account: String,
    pub model: String,
    pub effort: String,
}

/// The routings of a plan, of its project and of the system, in that order.
#[derive(Clone, Debug)]
pub struct Routings(pub [Routing; 3]);

impl Routings {
    /// A part's value in the first layer that sets it, with that layer.
    fn first<T>(&self, part: impl Fn(&Routing) -> Option<T>) -> Option<(T, Layer)> {
        let layers = [Layer::Plan, Layer::Project, Layer::System];
        for (routing, layer) in self.0.iter().zip(layers) {
            if let Some(value) = part(routing) {
                return Some((value, layer));
            }
        }
        None
    }

    /// Each part by name, with its value and the layer that sets it.
    pub fn effective(&self) -> [(&'static str, Option<(String, Layer)>); 4] {
        let provider = |routing: &Routing| routing.provider.map(|provider| provider.to_string());
        [
            ("provider", self.first(provider)),
            ("account", self.first(|routing| routing.account.clone())),
            ("model", self.first(|routing| routing.model.clone())),
            ("effort", self.first(|routing| routing.effort.clone())),
        ]
    }

    fn whole_route(&self) -> Option<Route> {
        Some(Route {
            provider: self.first(|routing| routing.provider)?.0,
            account: self.first(|routing| routing.account.clone())?.0,
            model: self.first(|routing| routing.model.clone())?.0,
            effort: self.first(|routing| routing.effort.clone())?.0,
        })
    }

    /// The error says what to set.
    pub fn route(&self) -> Result<Route, String> {
        if let Some(route) = self.whole_route() {
            return Ok(route);
        }
        let mut missing = Vec::new();
        for (name, value) in self.effective() {
            if value.is_none() {
                missing.push(name);
            }
        }
        Err(format!(
            "configuration required: nothing sets the {}. Choose for this plan with Change model \
             or `yourcall plan model`, or set `planner.default.{}` in the server's config",
            missing.join(", "),
            missing.join("`, `planner.default.")
        ))
    }
}

impl Settings {
    /// The routing of a project's plans, if the team has set one.
    pub fn routing_of(&self, project: &str) -> Option<&Routing> {
        let found = self
            .routing
            .iter()
            .find(|(name, _)| text::same(name, project));
        found.map(|(_, routing)| routing)
    }

    /// Replaces a project's routing. One that sets nothing just removes it.
    pub fn set_routing(&mut self, project: String, routing: Routing) {
        self.routing.retain(|name, _| !text::same(name, &project));
        if routing != Routing::default() {
            self.routing.insert(project, routing);
        }
    }
}
