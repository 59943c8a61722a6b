//! `answer` and `overrule`.

use super::{DecisionOrBatch, display};
use crate::{
    cli::{Exit, Session},
    domain::{Answer, Refusal, Request, Role, read_typed},
};

#[derive(clap::Args)]
pub struct Args {
    /// A decision or, for `answer` alone, a whole batch, as in `B-12 1,3,2`
    id: DecisionOrBatch,
    /// An option's number or label, or your own words
    #[arg(required_unless_present = "custom", conflicts_with = "custom")]
    answer: Vec<String>,
    /// Your own words, even if they look like an option
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    custom: Option<String>,
    /// A note to go with the answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

impl Args {
    fn into_answer(self, request: &Request) -> Result<Answer, Refusal> {
        let mut answer = match self.custom {
            Some(text) => Answer::Custom { text, note: None },
            None => read_typed(request, &self.answer.join(" "))?,
        };
        if let Some(flag) = self.note {
            add_note(&mut answer, flag);
        }
        Ok(answer)
    }
}

/// Keeps a note that was typed with the answer, as in `2: a note`, and puts this one after it.
fn add_note(answer: &mut Answer, added: String) {
    let note = match answer {
        Answer::Option { note, .. }
        | Answer::Several { note, .. }
        | Answer::Custom { note, .. } => note,
        Answer::Defaults => return,
    };
    match note {
        Some(typed) => *typed += &format!("\n{added}"),
        None => *note = Some(added),
    }
}

pub async fn answer(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match args.id {
        DecisionOrBatch::Decision(id) => {
            let decision = client.peek(id).await?;
            let answer = args.into_answer(&decision.request)?;
            let settled = client.answer(&decision, answer).await?;
            display::hint_at_just_decide(&settled);
            session.print(&settled, display::summary)
        }
        DecisionOrBatch::Batch(id) => {
            if args.note.is_some() || args.custom.is_some() {
                return Err(not_for_a_batch());
            }
            let batch = client.answer_batch(id, args.answer.join(" ")).await?;
            session.print(&batch, |batch| display::log(&batch.decisions))
        }
    }
}

pub async fn overrule(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    let DecisionOrBatch::Decision(id) = args.id else {
        return Err(not_for_a_batch());
    };
    let decision = client.peek(id).await?;
    let answer = args.into_answer(&decision.request)?;
    session.print(&client.overrule(&decision, answer).await?, display::summary)
}

fn not_for_a_batch() -> anyhow::Error {
    let problem = "`overrule`, --note and --custom go with one decision (D-…), not a batch";
    Refusal::invalid("ID", problem).into()
}
