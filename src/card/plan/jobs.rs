//! What a plan's messages say of its workers and their jobs.

use super::parts::{run_again, short};
use crate::{
    card::layout::{Block, Card, Span, Tone, code, markdown, plain},
    domain::{
        plans::{Job, Plan, WorkerOffer},
        text,
    },
};

const OUTPUT: usize = 1_200;

fn subject(plan: &Plan, job: &Job) -> String {
    match job
        .research
        .as_ref()
        .and_then(|key| plan.contents.item(key))
    {
        Some(item) => format!("the research “{}”", short(&item.requirement.title)),
        None => "the work".to_owned(),
    }
}

/// The message that says who took the job or, if it `has_ended`, how that went.
pub fn job(plan: &Plan, index: u32, has_ended: bool) -> Option<Card> {
    let job = plan.jobs.get(index as usize)?;
    let worker = short(&job.taken.as_ref()?.worker);
    let subject = subject(plan, job);
    let (Some(end), true) = (&job.end, has_ended) else {
        let again = if plan.is_another_try(index as usize) {
            " again"
        } else {
            ""
        };
        return Some(Card::titled(
            format!("🛠️ The worker {worker} has started {subject}{again}."),
            Vec::new(),
        ));
    };
    let output = text::excerpt(&end.output, OUTPUT);
    let (title, tone, spans) = match end.status {
        0 => (
            format!("✅ The worker {worker} has finished {subject}."),
            Tone::Done,
            markdown::spans(&output),
        ),
        status => (
            format!(
                "⚠️ The worker {worker} could not finish {subject}: its command ended with status {status}."
            ),
            Tone::Plain,
            vec![Span::Listing(output)],
        ),
    };
    let mut blocks = vec![Block::body(spans)];
    if plan.may_run_again() && plan.launch_job() == Some(job) {
        blocks.push(Block::controls(vec![run_again(plan)]));
    }
    Some(Card {
        tone,
        ..Card::titled(title, blocks)
    })
}

/// Whether a worker would take the launch, and what it lacks.
pub fn preflight(plan: &Plan, workers: &[WorkerOffer]) -> Vec<Span> {
    let needed = plan.credentials();
    let mut spans = Vec::new();
    for worker in workers {
        let lacking: Vec<&str> = needed
            .iter()
            .copied()
            .filter(|name| !worker.variables.contains(*name))
            .collect();
        spans.push(plain(format!(
            "\n• The worker {} is listening.",
            short(&worker.name)
        )));
        if !lacking.is_empty() {
            spans.extend([
                plain(" ⚠️ It lacks "),
                code(lacking.join(", ")),
                plain(", so the work may stop where it needs that. Before you start, ask whoever runs that machine to set it and restart the worker."),
            ]);
        }
    }
    if workers.is_empty() {
        spans.extend([
            plain("\n• ⚠️ No worker is listening, so nothing is built until one is. On the machine that is to do the work, run\n"),
            Span::Listing(worker_command(plan)),
        ]);
        if !needed.is_empty() {
            spans.extend([
                plain("\nIt will need "),
                code(Vec::from_iter(needed).join(", ")),
            ]);
        }
    }
    spans
}

fn worker_command(plan: &Plan) -> String {
    let project = match &plan.project {
        Some(name) => format!(" --project '{}'", name.replace('\'', r"'\''")),
        None => String::new(),
    };
    format!(r#"yourcall worker{project} --exec 'claude -p < "$YOURCALL_BRIEF"'"#)
}
