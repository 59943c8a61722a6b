//! Whether a new choice is settled at once, or people are asked. The first rule that applies wins.

use super::{Resolution, Source};
use crate::domain::{
    Asker, AskerRun, Authority, Availability, Memory, Refusal, Request, Settings, Timestamp,
};

pub(super) enum Intake {
    /// The resolution's source is the reason.
    Settle(Box<Resolution>),
    /// `again` says why a remembered answer would not do.
    Ask { again: Option<String> },
}

impl Intake {
    fn settle(resolution: Resolution) -> Self {
        Self::Settle(Box::new(resolution))
    }
}

/// `memories` are what the request's slots hold, the narrowest first. `quote` is the answer of the
/// precedent that it names.
pub(super) fn intake(
    request: &Request,
    asker: &Asker,
    run: Option<AskerRun>,
    memories: &[Memory],
    quote: Option<Resolution>,
    settings: &Settings,
    now: Timestamp,
) -> Result<Intake, Refusal> {
    if request.authority == Authority::Policy {
        return Ok(Intake::Ask { again: None });
    }
    if let Some(run) = run
        && request.is_reversible()
        && let Some(resolution) = run.replay(request, now).or_else(|| run.planned(request))
    {
        return Ok(Intake::settle(resolution));
    }
    let mut again = None;
    if let Some(memory) = memories
        .iter()
        .filter(|memory| memory.is_a_persons() || quote.is_none())
        .find(|memory| memory.bears_on(request, asker))
    {
        match memory.recall(request, run, settings) {
            Ok(resolution) => return Ok(Intake::settle(resolution)),
            Err(why) => again = Some(why),
        }
    }
    if let Some(quote) = quote {
        if run.is_some_and(|run| run.has_failed(request, quote.text())) {
            let problem = "that answer failed in this run; ask without it";
            return Err(Refusal::invalid("same_as", problem));
        }
        return Ok(Intake::settle(quote));
    }
    let Some(run) = run else {
        return Ok(Intake::Ask { again });
    };
    if run.has_unmet_preference(request) {
        if !run.is_replay() || !request.is_reversible() {
            return Ok(Intake::Ask { again });
        }
        let key = request.key.as_ref().unwrap_or(&request.question);
        let problem = format!(
            "the replay run `{}` has no usable preference for `{key}`: it must name one of the options that are available",
            run.name()
        );
        return Err(Refusal::invalid("key", problem));
    }
    if let Some(source) = run.unattended()
        && let Some((number, star)) = request.default_option()
        && !run.has_failed(request, &star.id)
    {
        return Ok(Intake::settle(Resolution::of(
            Some((number, star)),
            source,
            None,
            now,
        )));
    }
    if !run.is_replay() || !request.is_reversible() || run.withholds_preference_for(request) {
        return Ok(Intake::Ask { again });
    }
    fallback(request, run, now).map(Intake::settle)
}

/// A replay run asks nobody, so it takes the fallback option or refuses the request.
fn fallback(request: &Request, run: AskerRun, now: Timestamp) -> Result<Resolution, Refusal> {
    let key = request.key.as_ref().unwrap_or(&request.question);
    let mut problem = format!(
        "the replay run `{}` has no usable preference for `{key}`",
        run.name()
    );
    if request.authority != Authority::Delegable {
        problem += ", loaded by a token that may answer";
        return Err(Refusal::invalid("key", problem));
    }
    for (number, option) in request.numbered() {
        if option.fallback
            && option.status == Availability::Available
            && !run.has_failed(request, &option.id)
        {
            return Ok(Resolution::of(
                Some((number, option)),
                Source::Fallback,
                None,
                now,
            ));
        }
    }
    Err(Refusal::invalid("key", problem))
}
