//! The real server with a fake Slack or Discord, to be used from a shell. `docs/architecture.md` has an example.

// The tests use the rest of it.
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../it/support/mod.rs"]
mod support;

mod moves;
mod screen;

use std::{panic::AssertUnwindSafe, path::PathBuf, process::ExitCode};

use clap::Parser;
use futures_util::FutureExt;
use moves::Move;
use screen::Screen;
use support::{Route, World, model::FakeModel};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{UnixListener, UnixStream},
};

/// A fake chat with the real server behind it. People 1 and 2 own the team, whose channels are 1
/// and 2. Each command prints what has changed.
#[derive(Parser)]
struct Arguments {
    /// Where the running chat takes commands
    #[arg(long, env = "CHAT_SOCKET", default_value = "chat.socket")]
    socket: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Runs the chat until `stop`
    Start {
        route: Route,
        /// Gives the planner a model, which you play with `prompt` and `complete`
        #[arg(long)]
        model: bool,
    },
    Stop,
    #[command(flatten)]
    Move(Move),
}

const FAILED: &str = "error: ";

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let Arguments { socket, command } = Arguments::parse();
    if let Command::Start { route, model } = command {
        let mut world = World::start(support::Setup {
            route: Some(route),
            undo: true,
            ..Default::default()
        })
        .await;
        let model = if model {
            world
                .env
                .insert("YOURCALL_PLANNER__TIMEOUT".to_owned(), "1h".to_owned());
            FakeModel::join(&mut world).await
        } else {
            FakeModel::default()
        };
        let outcome = serve(world, model, UnixListener::bind(&socket)?).await;
        std::fs::remove_file(socket)?;
        return outcome.map(|()| ExitCode::SUCCESS);
    }

    let mut stream = UnixStream::connect(socket).await?;
    let words: Vec<String> = std::env::args().collect();
    stream.write_all(&serde_json::to_vec(&words)?).await?;
    stream.shutdown().await?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await?;
    if reply.starts_with(FAILED) {
        eprint!("{reply}");
        return Ok(ExitCode::FAILURE);
    }
    print!("{reply}");
    Ok(ExitCode::SUCCESS)
}

async fn serve(mut world: World, model: FakeModel, listener: UnixListener) -> anyhow::Result<()> {
    let mut screen = Screen::default();
    loop {
        let (mut stream, _) = listener.accept().await?;
        let mut words = String::new();
        stream.read_to_string(&mut words).await?;
        let words: Vec<String> = serde_json::from_str(&words)?;
        let Command::Move(next) = Arguments::try_parse_from(words)?.command else {
            world.stop().await;
            return Ok(());
        };
        // The fakes panic at a move that nobody could make, such as pressing a missing button.
        let made = AssertUnwindSafe(next.make(&mut world, &model, &mut screen));
        let reply = made.catch_unwind().await.unwrap_or_else(|panic| {
            let why = panic.downcast_ref::<String>();
            format!(
                "{FAILED}{}\n",
                why.map_or("that is not possible", |why| why)
            )
        });
        stream.write_all(reply.as_bytes()).await.ok();
    }
}
