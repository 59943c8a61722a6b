//! How a person's answer stood to the recommendation.

use crate::domain::{Decision, Kind, Recommendation, Request, Resolution, Source, words};

words! {
    /// `Unadvised` is an option chosen where there was no ★, or a reply to a question with no
    /// options.
    Agreement as "Reception" {
        Accepted = "accepted",
        Overridden = "overridden",
        Custom = "custom",
        Unadvised = "unadvised",
    }
}

impl Agreement {
    /// None for an approval, and for whatever no person chose.
    pub fn of(request: &Request, resolution: &Resolution) -> Option<Self> {
        if request.kind != Kind::Choice || resolution.source != Source::Person {
            return None;
        }
        if resolution.custom.is_some() && !request.options.is_empty() {
            return Some(Self::Custom);
        }
        Some(match request.star() {
            None => Self::Unadvised,
            Some((_, star)) if resolution.options.contains(&star.id) => Self::Accepted,
            Some(_) => Self::Overridden,
        })
    }
}

impl Decision {
    pub fn agreement(&self) -> Option<Agreement> {
        Agreement::of(self.request(), self.resolution()?)
    }

    /// The recommendation, if the answer is the option that it names.
    pub(in crate::domain) fn followed_recommendation(&self) -> Option<&Recommendation> {
        let chosen = self.resolution()?.option.as_ref()?;
        let recommendation = self.request().recommendation.as_ref();
        recommendation.filter(|recommendation| recommendation.option == *chosen)
    }

    /// The person's note or, if the recommended option was taken, why it was recommended.
    pub fn reason(&self) -> Option<&str> {
        match &self.resolution()?.note {
            Some(note) => Some(note),
            None => self.followed_recommendation()?.rationale.as_deref(),
        }
    }
}
