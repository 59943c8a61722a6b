//! Takes the place of `server/` in a build without the feature `server`.

use std::path::Path;

use super::{
    Exit, Session,
    command::{DatabaseArgs, ServeArgs},
};
use crate::{config::Config, wire::Check};

pub async fn demo(_: &Session) -> anyhow::Result<Exit> {
    needs_the_server("demo")
}

pub async fn serve(_: &Session, _: ServeArgs) -> anyhow::Result<Exit> {
    needs_the_server("serve")
}

pub async fn back_up(_: &Session, _: &Path, _: DatabaseArgs) -> anyhow::Result<Exit> {
    needs_the_server("backup")
}

pub async fn copy_database(_: &Session, _: &str, _: DatabaseArgs) -> anyhow::Result<Exit> {
    needs_the_server("copy-database")
}

pub async fn check_chats(_: &Config) -> anyhow::Result<Vec<Check>> {
    let detail = "not checked, as this build has only the client";
    Ok(vec![Check::note("chat", detail)])
}

fn needs_the_server(command: &str) -> anyhow::Result<Exit> {
    anyhow::bail!(
        "`{command}` needs the server, and this build has only the client; \
         install yourcall without --no-default-features"
    )
}
