//! Registers the grammar as Discord's `/yourcall`, and the command in a message's menu.

use serde_json::{Value, json};
use serenity::{
    builder::{CreateCommand, CreateCommandOption},
    model::{
        application::{CommandOptionType, InteractionContext},
        channel::ChannelType,
    },
};

use super::rest::Rest;
use crate::chat::{
    fault::Fault,
    grammar::{GRAMMAR, Kind, Param},
};

/// The type of a command in a message's menu.
pub const ON_A_MESSAGE: u64 = 3;

fn definition() -> Value {
    let subcommands = GRAMMAR.iter().map(|spec| {
        CreateCommandOption::new(CommandOptionType::SubCommand, spec.name, spec.about)
            .set_sub_options(spec.params.iter().map(option))
    });
    let command =
        CreateCommand::new("yourcall").description("Decisions that pipelines and people wait for");
    let command = command
        .contexts(vec![InteractionContext::Guild])
        .set_options(subcommands.collect());
    let in_the_menu = json!({"name": "Make it a decision", "type": ON_A_MESSAGE, "contexts": [InteractionContext::Guild]});
    json!([command, in_the_menu])
}

fn option(param: &Param) -> CreateCommandOption {
    let of = |kind: CommandOptionType| {
        CreateCommandOption::new(kind, param.name, param.about).required(param.required)
    };
    match param.kind {
        Kind::Decision | Kind::Answer => of(CommandOptionType::String).set_autocomplete(true),
        Kind::Words | Kind::Name => of(CommandOptionType::String),
        Kind::Person => of(CommandOptionType::User),
        Kind::Owner => of(CommandOptionType::Mentionable),
        Kind::Channel => {
            of(CommandOptionType::Channel).channel_types(vec![ChannelType::Text, ChannelType::News])
        }
    }
}

/// What matters in a list of commands or options. Discord adds ids, and leaves out what is false or empty.
fn essence(list: &Value, are_options: bool) -> Vec<Value> {
    let one = |item: &Value| {
        let listed = |name: &str| item[name].as_array().cloned().unwrap_or_default();
        // Our definition gives no type for the command itself, and Discord fills one in.
        let kind = if are_options {
            &item["type"]
        } else {
            &Value::Null
        };
        let flags = (item["required"] == true, item["autocomplete"] == true);
        json!([
            item["name"],
            item["description"].as_str().unwrap_or_default(),
            kind,
            flags,
            listed("channel_types"),
            listed("contexts"),
            essence(&item["options"], true)
        ])
    };
    let mut essence: Vec<Value> = list.as_array().into_iter().flatten().map(one).collect();
    // Only options keep their order.
    if !are_options {
        essence.sort_by_key(ToString::to_string);
    }
    essence
}

fn path(application: &str) -> String {
    format!("/applications/{application}/commands")
}

pub async fn are_current(rest: &Rest, application: &str) -> Result<bool, Fault> {
    let registered: Value = rest.get(&path(application)).await?;
    Ok(essence(&registered, false) == essence(&definition(), false))
}

/// Registers the commands only if they have changed, since Discord limits how often they are created.
pub async fn register(rest: &Rest, application: &str) -> Result<(), Fault> {
    if !are_current(rest, application).await? {
        rest.put(&path(application), &definition()).await?;
        tracing::info!("registered /yourcall with Discord");
    }
    Ok(())
}
