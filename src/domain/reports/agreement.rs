//! How a person's answer stood to the recommendation.

use crate::domain::{Decision, Kind, Request, Resolution, Source, words};

words! {
    /// `Unadvised` is an option chosen where there was no ★, or a reply to a question with no options.
    Agreement as "Reception" { Accepted = "accepted", Overridden = "overridden", Custom = "custom", Unadvised = "unadvised" }
}

impl Agreement {
    /// None for an approval, and for whatever no person chose.
    pub fn of(request: &Request, resolution: &Resolution) -> Option<Self> {
        let reception = match request.star() {
            _ if resolution.custom.is_some() && !request.options.is_empty() => Self::Custom,
            None => Self::Unadvised,
            Some((_, star)) if resolution.options.contains(&star.id) => Self::Accepted,
            Some(_) => Self::Overridden,
        };
        (request.kind == Kind::Choice && resolution.source == Source::Person).then_some(reception)
    }
}

impl Decision {
    pub fn agreement(&self) -> Option<Agreement> {
        Agreement::of(self.request(), self.resolution()?)
    }

    /// The person's note or, if the recommended option was taken, the reason that it was recommended.
    pub fn reason(&self) -> Option<&str> {
        let resolution = self.resolution()?;
        let advice = self
            .request()
            .recommendation
            .as_ref()
            .filter(|it| resolution.option.as_ref() == Some(&it.option));
        resolution
            .note
            .as_deref()
            .or_else(|| advice?.rationale.as_deref())
    }
}
