//! The models that an account offers.

use std::time::Duration;

use serde_json::Value;

use super::Models;
use crate::{
    config::{Account, DEFAULT_EFFORT, EFFORTS},
    domain::plans::{Provider, Route},
    wire::Model,
};

impl Models {
    /// This does not use the client library. That lists only names, and Anthropic's catalogue also
    /// declares each model's efforts.
    pub async fn catalogue(&self, name: &str, timeout: Duration) -> Result<Vec<Model>, String> {
        let account = self.account(name)?;
        let request = account.http(timeout)?.get(account.base_url() + "models");
        let request = match account.provider {
            Provider::Anthropic => request
                .query(&[("limit", "1000")])
                .header("x-api-key", account.key()?)
                .header("anthropic-version", "2023-06-01"),
            _ => request.bearer_auth(account.key()?),
        };
        let json: Value = account.read_reply(request, "list of models").await?;
        let Some(entries) = json["data"].as_array() else {
            return Err("the provider's list of models could not be read".to_owned());
        };
        Ok(entries
            .iter()
            .filter_map(|entry| read_model(entry, account))
            .collect())
    }

    /// Refuses a route whose model or effort the account does not offer.
    pub async fn check(&self, route: &Route, timeout: Duration) -> Result<(), String> {
        self.account_for(route)?;
        let catalogue = self.catalogue(&route.account, timeout).await?;
        match catalogue.iter().find(|model| model.name == route.model) {
            None => Err(format!(
                "the account `{}` lists no model `{}`; `yourcall plan models` shows what it lists",
                route.account, route.model
            )),
            Some(model) if !model.efforts.contains(&route.effort) => Err(format!(
                "the efforts of `{}` are {}",
                model.name,
                model.efforts.join(", ")
            )),
            Some(_) => Ok(()),
        }
    }
}

/// A model has the default effort, those that its entry declares, and those that the account adds.
fn read_model(entry: &Value, account: &Account) -> Option<Model> {
    let mut efforts = vec![DEFAULT_EFFORT.to_owned()];
    for effort in EFFORTS {
        let is_declared = entry["capabilities"]["effort"][effort]["supported"] == true;
        if is_declared || account.efforts.iter().any(|added| added == effort) {
            efforts.push(effort.to_owned());
        }
    }
    Some(Model {
        name: entry["id"].as_str()?.to_owned(),
        efforts,
        structured_outputs: entry["capabilities"]["structured_outputs"]["supported"].as_bool(),
    })
}
