//! Keeping, listing and forgetting what people have said of two questions.

use std::collections::BTreeMap;

use crate::{
    app::{App, Result},
    domain::{Author, Decision, DecisionId, Pairing, TeamId},
    wire,
};

const MOST_LISTED: u32 = 500;

impl App {
    pub(super) async fn keep_pairings(&self, team: TeamId, pairings: Vec<Pairing>) -> Result<()> {
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                for pairing in &pairings {
                    tx.save_pairing(team, pairing).await?;
                }
                Ok(())
            })
        })
        .await
    }

    pub(in crate::app) async fn latest_pairings(&self, team: TeamId) -> Result<Vec<Pairing>> {
        Ok(self.store.pairings(team, MOST_LISTED).await?)
    }

    /// The latest first.
    pub async fn pairings(&self, team: TeamId) -> Result<Vec<wire::Pairing>> {
        let pairings = self.latest_pairings(team).await?;
        let sides = pairings.iter().flat_map(|pairing| &pairing.sides);
        let ids = sides.map(|side| side.decision).collect();
        let records = self.store.records_numbered(team, &ids).await?;
        let decisions: BTreeMap<DecisionId, &Decision> = records
            .iter()
            .map(|record| (record.decision.id(), &record.decision))
            .collect();
        let listed = pairings.iter().filter_map(|pairing| {
            let [one, other] = &pairing.sides;
            let pair = [
                *decisions.get(&one.decision)?,
                *decisions.get(&other.decision)?,
            ];
            Some(wire::Pairing::new(pairing, pair))
        });
        Ok(listed.collect())
    }

    pub async fn forget_pairings(
        &self,
        team: TeamId,
        author: Author,
        which: wire::PairingQuery,
    ) -> Result<wire::ForgottenPairings> {
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                let why = "Only an owner may have a pairing forgotten.";
                author.require_owner(&tx.team(team).await?.settings, why)?;
                let forgotten = tx
                    .delete_pairings(team, which.decision, which.other)
                    .await?;
                Ok(wire::ForgottenPairings { forgotten })
            })
        })
        .await
    }
}
