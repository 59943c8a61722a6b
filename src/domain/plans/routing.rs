//! Which model a turn uses, and where each part of that comes from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::words;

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

/// The plan's, its project's and the system's.
#[derive(Clone, Debug)]
pub struct Routings(pub [Routing; 3]);

impl Routing {
    pub fn parts(&self) -> [(&'static str, Option<String>); 4] {
        let Self {
            provider,
            account,
            model,
            effort,
        } = self.clone();
        [
            ("provider", provider.map(|it| it.to_string())),
            ("account", account),
            ("model", model),
            ("effort", effort),
        ]
    }
}

impl Routings {
    /// Each part with the first layer that sets it.
    pub fn effective(&self) -> [(&'static str, Option<(String, Layer)>); 4] {
        let layers = self.0.each_ref().map(Routing::parts);
        std::array::from_fn(|part| {
            let mut set = layers
                .iter()
                .zip([Layer::Plan, Layer::Project, Layer::System]);
            (
                layers[0][part].0,
                set.find_map(|(parts, layer)| Some((parts[part].1.clone()?, layer))),
            )
        })
    }

    /// The error says what to set.
    pub fn route(&self) -> Result<Route, String> {
        let (parts, provider) = (self.effective(), self.0.iter().find_map(|it| it.provider));
        if let (
            Some(provider),
            [
                _,
                (_, Some((account, _))),
                (_, Some((model, _))),
                (_, Some((effort, _))),
            ],
        ) = (provider, parts.clone())
        {
            return Ok(Route {
                provider,
                account,
                model,
                effort,
            });
        }
        let missing: Vec<&str> = parts
            .iter()
            .filter(|(_, value)| value.is_none())
            .map(|(name, _)| *name)
            .collect();
        Err(format!(
            "configuration required: nothing sets the {}. Choose for this plan with Change model or `yourcall plan model`, or set \
             `planner.default.{}` in the server's config",
            missing.join(", "),
            missing.join("`, `planner.default.")
        ))
    }
}
