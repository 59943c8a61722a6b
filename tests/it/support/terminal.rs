//! The real binary, as a person or a script runs it.

use std::{
    collections::HashMap,
    process::Stdio,
    sync::{Arc, Mutex},
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
    task::JoinHandle,
};

use super::{PATIENCE, eventually};

/// Cargo gives the path to tests, and not to the example that shares this code.
pub const BINARY: &str = match option_env!("CARGO_BIN_EXE_yourcall") {
    Some(path) => path,
    None => "yourcall",
};

#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    /// Standard output, given this exit status.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &str {
        assert_eq!(self.code, Some(code), "{self:#?}");
        &self.stdout
    }
}

pub struct Running {
    child: Child,
    output: [Arc<Mutex<Vec<u8>>>; 2],
    readers: Vec<JoinHandle<()>>,
}

fn collect(
    mut pipe: impl AsyncRead + Send + Unpin + 'static,
    into: Arc<Mutex<Vec<u8>>>,
) -> JoinHandle<()> {
    tokio::spawn(async move {
        let mut chunk = [0; 4096];
        while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
            into.lock().unwrap().extend(&chunk[..length]);
        }
    })
}

impl Running {
    /// Nothing is inherited, so the developer's own tokens and proxies stay out of the test.
    pub fn start(program: &str, args: &[&str], env: &HashMap<String, String>) -> Self {
        let mut command = Command::new(program);
        command
            .args(args)
            .env_clear()
            .envs(env)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().unwrap();
        let output = [Arc::default(), Arc::default()];
        let readers = vec![
            collect(child.stdout.take().unwrap(), Arc::clone(&output[0])),
            collect(child.stderr.take().unwrap(), Arc::clone(&output[1])),
        ];
        Self {
            child,
            output,
            readers,
        }
    }

    fn text(&self, stream: usize) -> String {
        String::from_utf8_lossy(&self.output[stream].lock().unwrap()).into_owned()
    }

    /// Waits for the text on either stream, and returns all output so far.
    pub async fn says(&self, part: &str) -> String {
        eventually(&format!("the command to say {part:?}"), async || {
            Some(self.text(0) + &self.text(1)).filter(|all| all.contains(part))
        })
        .await
    }

    pub async fn types(&mut self, input: &str) {
        // A command that refuses its input may stop reading early.
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(input.as_bytes())
            .await
            .ok();
    }

    pub async fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.child.id().unwrap());
        assert!(
            Command::new("/bin/sh")
                .args(["-c", &script])
                .status()
                .await
                .unwrap()
                .success()
        );
    }

    /// Ends the input, and waits for the exit.
    pub async fn end(self) -> Ended {
        self.end_within(PATIENCE).await
    }

    pub async fn end_within(mut self, patience: std::time::Duration) -> Ended {
        let status = tokio::time::timeout(patience, self.child.wait()).await;
        let status = status
            .unwrap_or_else(|_| panic!("still running:\n{}\n{}", self.text(0), self.text(1)))
            .unwrap();
        futures_util::future::join_all(self.readers.drain(..)).await;
        Ended {
            code: status.code(),
            stdout: self.text(0),
            stderr: self.text(1),
        }
    }
}
