//! A pipeline or a person asks. Single requests, batches and plans all open decisions through `open_all`.

use std::sync::Arc;

use super::{
    approvals::phase_decisions,
    attachments::describe_attachments,
    read::{load, view},
};
use crate::{
    app::{
        App, ChatContext, Result,
        memory::{learnings::habits, recall::memories_for},
        precedents::joining::add_named,
        random,
    },
    domain::{
        self, Asker, Author, Background, Caller, Command, Decision, DecisionId, Event, Grouping,
        Hint, Kind, Measure, NewDecision, Placement, Refusal, Request, SealKey, Team, TeamId,
        Timestamp,
    },
    store::{CardState, Record, Tx},
    wire,
};

/// Requests that are stored together, or not at all.
pub(in crate::app) struct Asking {
    pub author: Author,
    /// Checked, and admitted by the team's settings.
    pub requests: Vec<Request>,
    pub grouping: Grouping,
    pub similar: Vec<Hint>,
}

/// A decision that has been opened, and not yet stored.
struct Opened {
    events: Vec<Event>,
    /// The cards that it joins.
    cards: Vec<CardState>,
}

impl Opened {
    fn needs_an_answer(&self) -> bool {
        self.events
            .last()
            .is_some_and(|last| last.decision().is_open())
    }
}

impl App {
    /// Returns the decision, and whether this call created it.
    pub async fn ask(
        &self,
        caller: &Caller,
        request: Request,
        key: &SealKey,
    ) -> Result<(wire::Decision, bool)> {
        let request = request.checked()?.sealed_with(key);
        let run = request.run.clone();
        let (record, created) = self
            .ask_once(caller.team, Author::Token(caller.clone()), request)
            .await?;
        if created {
            return Ok((view(&caller.team_name, &record), true));
        }
        Ok((self.collect(caller, &record, run.as_deref()).await?, false))
    }

    /// A person asks their team. In one of its channels, the card goes there.
    pub async fn ask_in_chat(
        &self,
        context: &ChatContext,
        team: &str,
        mut request: Request,
    ) -> Result<Decision> {
        if context.person().is_guest {
            let why = "Guests cannot put decisions to this team.";
            return Err(Refusal::Forbidden(why.to_owned()).into());
        }
        request.channel = context
            .channel_ref
            .as_ref()
            .map(|here| here.channel.clone());
        let team = context.team(Some(team))?.id;
        let author = Author::Person(context.person().clone());
        let (record, _) = self.ask_once(team, author, request.checked()?).await?;
        Ok(record.decision.clone())
    }

    /// Opens a decision, unless its `request_id` or an identical approval stands for it already.
    async fn ask_once(
        &self,
        team: TeamId,
        author: Author,
        mut request: Request,
    ) -> Result<(Arc<Record>, bool)> {
        let similar = self.similar(team, &request).await?;
        let write = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let team = tx.team(team).await?;
                describe_attachments(tx, team.id, &mut request).await?;
                if let Some(record) = repeated(tx, team.id, &request).await? {
                    return Ok((Arc::new(record), false));
                }
                team.settings.raise(&mut request);
                team.settings.admit(&request)?;
                if request.same_as.is_none()
                    && let Some(approval) =
                        app.join_approval(tx, &team, &request, &author, now).await?
                {
                    return Ok((approval, false));
                }
                let asking = Asking {
                    author,
                    requests: vec![request],
                    grouping: Grouping::Alone,
                    similar,
                };
                let mut opened = app.open_all(tx, &team, asking, now).await?;
                Ok((opened.remove(0), true))
            })
        });
        self.after_study(team, write).await
    }

    /// Opens a decision for each request, and returns them in order. Any refusal comes before the
    /// first write.
    pub(in crate::app) async fn open_all(
        &self,
        tx: &mut Tx,
        team: &Team,
        asking: Asking,
        now: Timestamp,
    ) -> Result<Vec<Arc<Record>>> {
        let Asking {
            author,
            requests,
            grouping,
            similar,
        } = asking;
        let first_id = tx.next_decision_id(team.id).await?;
        let mut all = Vec::new();
        for (index, request) in requests.into_iter().enumerate() {
            let new = NewDecision {
                team: team.id,
                id: DecisionId(first_id.0 + index as i64),
                tag: random::tag(),
                asker: Asker::from(&author),
                request,
                grouping,
            };
            let (mut background, cards) = background(tx, team, &new, now).await?;
            background.similar = similar.clone();
            let events = match (domain::open(new, background, &team.settings, now), grouping) {
                (Ok(events), _) => events,
                (Err(refusal), Grouping::InBatch(_)) => {
                    return Err(refusal.of_member(index).into());
                }
                (Err(refusal), _) => return Err(refusal.into()),
            };
            all.push(Opened { events, cards });
        }
        // A plan has one question open at most, so it is not held to the team's limit.
        if !matches!(grouping, Grouping::OfPlan { .. }) {
            self.check_room(tx, team, &all, now).await?;
        }

        let mut records = Vec::new();
        let mut batch_cards = Vec::new();
        for opened in all {
            let Some(last) = opened.events.last() else {
                continue;
            };
            self.outdate_older_approvals(tx, last.decision(), &author, now)
                .await?;
            if let Some(precedent) = last.decision().joined() {
                let precedent = load(tx, team.id, precedent).await?;
                self.carry_out(tx, precedent, Command::TakeJoiner, &Author::System, now)
                    .await?;
            }
            let cards = match last.decision().placement() {
                Placement::Shared { .. } => opened.cards.as_slice(),
                Placement::InBatch(_) if opened.needs_an_answer() => &batch_cards,
                _ => &[],
            };
            if let Some(record) = self
                .commit(tx, cards, opened.events, &Author::System, now)
                .await?
            {
                if !record.cards.is_empty() {
                    batch_cards = record.cards.clone();
                }
                records.push(record);
            }
        }
        Ok(records)
    }

    /// Refuses what needs an answer if its asker is paused, or has more than its share of a team
    /// that is at its limit.
    async fn check_room(
        &self,
        tx: &mut Tx,
        team: &Team,
        all: &[Opened],
        now: Timestamp,
    ) -> Result<()> {
        let more = all.iter().filter(|opened| opened.needs_an_answer()).count() as i64;
        let Some(first) = all.iter().flat_map(|opened| &opened.events).next() else {
            return Ok(());
        };
        if more == 0 {
            return Ok(());
        }
        let asker = first.decision().asker_key();
        if team
            .settings
            .curbed_until(&asker, &Measure::Pause, now)
            .is_some()
        {
            return Err(Refusal::Paused.into());
        }
        let limit = self.limits.open_decisions.get();
        if tx.open_decisions(team.id).await? + more > i64::from(limit)
            && !tx
                .open_counts(team.id)
                .await?
                .has_share_left(&asker, more, limit.into())
        {
            return Err(Refusal::TooManyOpen(limit).into());
        }
        Ok(())
    }

    pub(super) async fn outdate_older_approvals(
        &self,
        tx: &mut Tx,
        new: &Decision,
        author: &Author,
        now: Timestamp,
    ) -> Result<()> {
        for older in tx.open_in_lineage(new.team(), new.request()).await? {
            let command = Command::Outdate { newer: new };
            self.carry_out(tx, older, command, author, now).await?;
        }
        Ok(())
    }
}

/// What the record holds that bears on the new decision, and the cards that it could share.
async fn background(
    tx: &mut Tx,
    team: &Team,
    new: &NewDecision,
    now: Timestamp,
) -> Result<(Background, Vec<CardState>)> {
    let request = &new.request;
    let mut background = Background::default();
    if request.kind == Kind::Approval {
        background.phase = phase_decisions(tx, team.id, request).await?;
    } else {
        background.run = tx.run(team.id, request.run.as_deref()).await?;
        background.memories = memories_for(tx, team.id, request).await?;
        background.habits = habits(tx, team.id, request).await?;
    }
    if let Some(named) = request.same_as {
        let cards = add_named(tx, team.id, request, named, &mut background).await?;
        return Ok((background, cards));
    }
    if request.tool.is_some() {
        let origins = tx
            .standing(team.id, request.project.as_deref(), now)
            .await?;
        background.standing = origins.into_iter().map(|origin| origin.decision).collect();
    }
    for candidate in tx.share_candidates(team.id, request).await? {
        if request.fits_card_of(candidate.decision.request()) {
            background.partner = Some(candidate.decision);
            return Ok((background, candidate.cards));
        }
    }
    Ok((background, Vec::new()))
}

/// The decision that the request's id already stands for, if there is one.
pub(super) async fn repeated(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
) -> Result<Option<Record>> {
    let Some(request_id) = &request.request_id else {
        return Ok(None);
    };
    let record = tx.record_for_request(team, request_id).await?;
    if let Some(record) = &record {
        record.decision.require_same_request(request)?;
    }
    Ok(record)
}
