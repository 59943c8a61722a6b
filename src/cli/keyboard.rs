//! Prompts, and what is typed at them.

use std::io::{self, BufRead, IsTerminal, Write};

use tokio::sync::mpsc;

use crate::{domain::text, formats};

/// Lines of standard input. They are read on a thread of their own, so that waiting for one can be
/// given up.
pub struct Keyboard {
    lines: mpsc::Receiver<Vec<u8>>,
    is_terminal: bool,
}

impl Keyboard {
    pub fn new() -> Self {
        let (sender, lines) = mpsc::channel(1);
        std::thread::spawn(move || {
            for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
                if sender.blocking_send(line).is_err() {
                    break;
                }
            }
        });
        Self {
            lines,
            is_terminal: io::stdin().is_terminal(),
        }
    }

    /// Returns the next line, or `None` at the end of input.
    pub async fn prompt(&mut self, prompt: &str) -> anyhow::Result<Option<String>> {
        write!(io::stdout(), "{prompt} ")?;
        io::stdout().flush()?;
        let Some(bytes) = self.lines.recv().await else {
            out!("");
            return Ok(None);
        };
        let line = text::clean(&formats::decode(&bytes)?);
        // A terminal has echoed the line already.
        if !self.is_terminal {
            out!("{}", text::mask(&line));
        }
        Ok(Some(line))
    }
}

/// Whether the line asks to leave.
pub fn is_quit(line: &str) -> bool {
    ["q", "quit", "exit"].contains(&line.to_lowercase().as_str())
}
