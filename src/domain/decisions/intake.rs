//! What happens to a new request. The first rule that applies wins.

use crate::domain::{
    Authority, Availability, ChoiceOption, Kind, Memory, Mode, Refusal, Request, Resolution, Run,
    Settings, Source, Timestamp,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Intake {
    /// The resolution's source is the reason.
    Settle(Box<Resolution>),
    /// On a card of its own, or one that it shares. `again` says why a remembered answer would not do.
    Ask { again: Option<String> },
}

/// `memories` are what the request's slots hold, the narrowest first.
pub fn intake(
    request: &Request,
    run: Option<&Run>,
    memories: &[Memory],
    settings: &Settings,
    now: Timestamp,
) -> Result<Intake, Refusal> {
    let settle = |resolution: Resolution| Ok(Intake::Settle(Box::new(resolution)));
    if request.authority == Authority::Policy || request.kind == Kind::Approval {
        return Ok(Intake::Ask { again: None });
    }
    if let Some(resolution) =
        run.and_then(|run| run.replay(request, now).or_else(|| run.planned(request)))
    {
        return settle(resolution);
    }
    let again = match memories
        .iter()
        .find(|it| it.bears_on(request))
        .map(|it| it.recall(request, run, settings))
    {
        Some(Ok(resolution)) => return settle(resolution),
        Some(Err(why)) => Some(why),
        None => None,
    };
    let Some((run, source)) = run.and_then(|run| Some((run, run.unattended()?))) else {
        return Ok(Intake::Ask { again });
    };
    if let Some(star) = request
        .default_option()
        .filter(|(_, choice)| !run.has_failed(request, &choice.id))
    {
        return settle(Resolution::of(Some(star), source, None, now));
    }
    if run.mode != Mode::Replay {
        return Ok(Intake::Ask { again });
    }
    let works = |(_, choice): &(usize, &ChoiceOption)| {
        choice.fallback
            && choice.status == Availability::Available
            && !run.has_failed(request, &choice.id)
    };
    match request
        .numbered()
        .find(works)
        .filter(|_| request.authority == Authority::Delegable)
    {
        Some(fallback) => settle(Resolution::of(Some(fallback), Source::Fallback, None, now)),
        None => {
            let (key, name) = (request.key.as_ref().unwrap_or(&request.question), &run.name);
            let need = if request.authority == Authority::Delegable {
                ""
            } else {
                ", loaded by a token that may answer"
            };
            Err(Refusal::invalid(
                "key",
                format!("the replay run `{name}` has no usable preference for `{key}`{need}"),
            ))
        }
    }
}
