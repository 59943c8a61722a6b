//! The command line. Apart from those in `server/`, every command is an ordinary client of the API.

/// Writes a line to standard output, or returns the error. `println!` would panic on a closed pipe.
macro_rules! out {
    ($($argument:tt)*) => { $crate::cli::output::line(format_args!($($argument)*))? };
}

/// Writes a line to standard error.
macro_rules! note {
    ($($argument:tt)*) => { $crate::cli::output::note(format_args!($($argument)*)) };
}

mod admin;
mod agents;
mod asking;
mod command;
mod decisions;
mod exit;
mod help;
mod input;
mod integrations;
mod keyboard;
mod memory;
mod output;
mod parking;
mod plan;
mod reports;
#[cfg_attr(not(feature = "server"), path = "client_only.rs")]
mod server;
mod session;
mod signals;

use std::process::ExitCode;

use clap::FromArgMatches;
use command::{Cli, Command};
use exit::{BadInput, Exit};
use session::Session;

/// Runs the `yourcall` command with the process's arguments and environment.
pub fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&help::grouped_command().get_matches())
        .unwrap_or_else(|error| error.exit());
    #[cfg(feature = "server")]
    crate::server::install_crypto();
    match run_to_end(cli) {
        Ok(exit) => exit.into(),
        Err(error) => exit::report(&error).into(),
    }
}

fn run_to_end(cli: Cli) -> anyhow::Result<Exit> {
    let mut builder = match cli.command {
        #[cfg(feature = "server")]
        Command::Serve(_) => crate::threads::server_runtime(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let session = Session::new(cli.globals);
    let result = runtime.block_on(cli.command.run(&session));
    // Dropping the runtime would wait for a thread that is still reading standard input.
    runtime.shutdown_background();
    result
}
