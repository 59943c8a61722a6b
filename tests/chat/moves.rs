//! What a person at the shell can do.

use std::{fs, path::PathBuf, time::Duration};

use yourcall::Clock;

use crate::{
    screen::Screen,
    support::{World, model::FakeModel},
};

#[derive(clap::Subcommand)]
pub enum Move {
    /// Prints the settings with which `yourcall` reaches this server, for `eval`
    Env,
    /// Prints what is new
    Look,
    /// Prints a message again or, with no number, all of them
    Show { message: Option<usize> },
    /// Prints a message or a form as JSON, as the platform got it
    Dump { message: usize },
    /// Presses the button whose label starts like this
    Click {
        who: u32,
        message: usize,
        label: String,
    },
    /// Submits a form. A menu takes an option's value, or several with ", " between them
    Fill {
        who: u32,
        form: usize,
        #[arg(value_name = "FIELD=VALUE", value_parser = pair)]
        fields: Vec<(String, String)>,
    },
    /// Types `/yourcall NAME`
    Slash {
        who: u32,
        name: String,
        #[arg(value_name = "PARAMETER=VALUE", value_parser = pair)]
        arguments: Vec<(String, String)>,
        #[arg(long, default_value_t = 1)]
        channel: u32,
    },
    /// Writes in a message's thread
    Reply {
        who: u32,
        message: usize,
        text: String,
    },
    /// Drops a file in a message's thread. Its path must be absolute
    Drop {
        who: u32,
        message: usize,
        file: PathBuf,
    },
    /// Prints the call that waits for the model, or `null`
    Prompt,
    /// Answers that call with this text. What that brings is left for `look`
    Complete { text: String },
    /// Picks the app's entry in the menu of someone's message
    Menu { who: u32, text: String },
    /// Moves the clock on, such as by 5s or 8h. It stands still otherwise
    Wait {
        #[arg(value_parser = humantime::parse_duration)]
        time: Duration,
    },
    /// Stops the server, and starts it again
    Restart,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("has no =")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn borrowed(pairs: &[(String, String)]) -> Vec<(&str, &str)> {
    let pairs = pairs.iter();
    pairs.map(|(name, value)| (&**name, &**value)).collect()
}

impl Move {
    /// Returns what to print.
    pub async fn make(self, world: &mut World, model: &FakeModel, screen: &mut Screen) -> String {
        match self {
            Self::Env => {
                let lines = world.env.iter();
                return lines
                    .map(|(name, value)| format!("export {name}='{value}'\n"))
                    .collect();
            }
            Self::Show { message } => return screen.show(message),
            Self::Dump { message } => return format!("{:#}\n", screen.payload(message)),
            Self::Look => {}
            Self::Click {
                who,
                message,
                label,
            } => world.click(who, screen.message(message), &label).await,
            Self::Fill { who, form, fields } => {
                let form = screen.form(form);
                world.chat.fill(who, form, &borrowed(&fields)).await;
            }
            Self::Slash {
                who,
                name,
                arguments,
                channel,
            } => {
                let arguments = borrowed(&arguments);
                world.chat.command(who, channel, &name, &arguments).await;
            }
            Self::Reply { who, message, text } => {
                let message = screen.message(message);
                world.chat.write_in_thread(who, message, &text).await;
            }
            Self::Drop { who, message, file } => {
                let name = file.file_name().unwrap().to_string_lossy();
                let message = screen.message(message);
                world
                    .chat
                    .drop_in_thread(who, message, &name, &fs::read(&file).unwrap())
                    .await;
            }
            Self::Prompt => return format!("{:#}\n", model.waiting().unwrap_or_default()),
            Self::Complete { text } => {
                model.call().await.writes(&text);
                return String::new();
            }
            Self::Menu { who, text } => world.chat.use_message_menu(who, 1, &text).await,
            Self::Wait { time } => world.clock.advance(time.as_secs()),
            Self::Restart => world.restart().await,
        }
        let news = screen.news(world).await;
        format!(
            "{news}It is {}.\n",
            world.clock.now().format("%a %F %T UTC")
        )
    }
}
