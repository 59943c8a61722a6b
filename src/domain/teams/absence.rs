//! An owner who is away, and whoever stands in for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Authority, Kind, Owner, Principal, Refusal, Request, Settings, Timestamp, text::calendar,
};

/// It is taken out of the settings when it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Absence {
    pub person: Principal,
    pub until: Timestamp,
    pub stand_in: Option<Principal>,
}

impl Settings {
    pub fn absence_of(&self, person: &Principal) -> Option<&Absence> {
        self.absences
            .iter()
            .find(|absence| absence.person == *person)
    }

    /// Reads the day on which someone is back. None if they say that they are here.
    pub fn read_return(&self, typed: &str, now: Timestamp) -> Result<Option<Timestamp>, Refusal> {
        let typed = typed.trim().to_lowercase();
        if ["", "back", "no", "none", "off"].contains(&typed.as_str()) {
            return Ok(None);
        }
        let zone = self.zone();
        let today = now.with_timezone(&zone).date_naive();
        match calendar::coming_day(typed.trim_start_matches("until "), today) {
            Ok(day) => Ok(Some(calendar::instant(zone, day, Default::default()))),
            Err(problem) => Err(Refusal::invalid("away", problem)),
        }
    }

    /// Those who stand in for someone who is asked.
    pub fn stand_ins(&self, request: &Request) -> Vec<Owner> {
        let mut stand_ins = Vec::new();
        // Who may approve, or settle policy, is for the team to say and not for one person.
        if self.absences.is_empty()
            || request.kind == Kind::Approval
            || request.authority == Authority::Policy
        {
            return stand_ins;
        }
        for absence in &self.absences {
            if request.owners.is_empty() || request.owners.contains(&absence.person) {
                stand_ins.extend(absence.stand_in.clone().map(Owner::Named));
            }
        }
        stand_ins
    }
}
