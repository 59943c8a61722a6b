//! An agent is handed the precedents of a question once, and never in a loop.

use serde::{Deserialize, Serialize};

use super::wording::Wording;
use crate::domain::{Request, fingerprint};

const MOST_KEPT: usize = 50;
/// One call of `AskUserQuestion` has up to four questions. An agent that has come back to none of
/// so many offers is going round in circles.
const MOST_UNANSWERED: usize = 4;

/// The questions whose precedents an agent has been handed, the latest last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offers(Vec<Offer>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Offer {
    question: String,
    /// Of the call that was turned back. The hook and the permission tool may both relay it.
    request_id: Option<String>,
    /// The question with its options, until the agent has come back to it.
    unanswered: Option<String>,
}

impl Offers {
    /// Returns whether the agent is to be handed the request's precedents, and keeps note of that.
    pub fn consider(&mut self, request: &Request, has_precedents: bool) -> bool {
        let is_same_call =
            |offer: &Offer| offer.request_id.is_some() && offer.request_id == request.request_id;
        if self.0.iter().any(is_same_call) {
            return has_precedents;
        }
        let question = fingerprint(&request.question);
        if let Some(earlier) = self.earlier_mut(request, &question) {
            earlier.unanswered = None;
            return false;
        }
        let unanswered = self.0.iter().filter(|offer| offer.unanswered.is_some());
        if unanswered.count() >= MOST_UNANSWERED {
            for offer in &mut self.0 {
                offer.unanswered = None;
            }
            return false;
        }
        if has_precedents {
            self.0.push(Offer {
                question,
                request_id: request.request_id.clone(),
                unanswered: Some(request.compared_text()),
            });
            if self.0.len() > MOST_KEPT {
                self.0.remove(0);
            }
        }
        has_precedents
    }

    /// The offer that the request comes back to, in the same words or in others.
    fn earlier_mut(&mut self, request: &Request, question: &str) -> Option<&mut Offer> {
        let wording = Wording::of(request);
        let is_reworded = |offer: &Offer| {
            let text = offer.unanswered.as_deref();
            text.is_some_and(|text| Wording::of_text(text).resembles(&wording))
        };
        let same = self.0.iter().position(|offer| offer.question == question);
        let position = same.or_else(|| self.0.iter().rposition(is_reworded))?;
        self.0.get_mut(position)
    }
}
