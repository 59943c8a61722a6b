//! Retros, and finishing a run, which posts its own.

use std::collections::BTreeSet;

use crate::app::decisions::bulk::Bulk;
use crate::app::{
    App, Part, Result,
    decisions::runs::{load_run, no_run},
    outbox::feed,
    reports::digests::bulletin,
};
use crate::{
    card::{self, document},
    domain::{Author, Caller, Content, DecisionId, Period, Refusal, Retro, TeamId},
    store::Filter,
    threads::aside,
    wire::{self, EventKind, Format, Report, RetroQuery},
};

const AT_ONCE: usize = 500;
const DEFAULT_PERIOD: &str = "30d";

/// The rest of the text, if its first word is `word`.
fn after_word<'a>(word: &str, text: &'a str) -> Option<&'a str> {
    match text.split_once(' ') {
        Some((first, rest)) if first.eq_ignore_ascii_case(word) => Some(rest.trim()),
        _ => None,
    }
}

impl App {
    /// The retro of a run or a project, over all time unless a period is given.
    pub async fn retro(&self, team: TeamId, query: RetroQuery) -> Result<Retro> {
        let _turn = self.limiter.costly_turn(team).await;
        if let Some(name) = &query.run
            && self.store.run(team, name).await?.is_none()
        {
            return Err(no_run(name).into());
        }
        let is_of_the_team = query.run.is_none() && query.project.is_none();
        let mut retro = Retro {
            run: query.run,
            project: query.project,
            ..Retro::default()
        };
        aside(async {
            match query.period.as_deref() {
                Some(period) => self.count_period(team, period, &mut retro).await,
                None if is_of_the_team => self.count_period(team, DEFAULT_PERIOD, &mut retro).await,
                None => self.count_all_time(team, &mut retro).await,
            }
        })
        .await?;
        Ok(retro)
    }

    /// Adds the decisions of the retro's run and project that were resolved in the period.
    async fn count_period(&self, team: TeamId, period: &str, retro: &mut Retro) -> Result<()> {
        let length = Period::looking_back(period)?.duration();
        let window = self.window(team, length).await?;
        retro.since = Some(window.from.at);
        let mut ids = self.store.resolved_in(team, window).await?;
        ids.sort();
        ids.dedup();
        for chunk in ids.chunks(AT_ONCE) {
            let chunk: BTreeSet<DecisionId> = chunk.iter().copied().collect();
            for record in self.store.records_numbered(team, &chunk).await? {
                let request = record.decision.request();
                let is_in_run = retro.run.is_none() || retro.run == request.run;
                let is_in_project = retro.project.is_none() || retro.project == request.project;
                if is_in_run && is_in_project {
                    retro.add(&record.decision);
                }
            }
        }
        Ok(())
    }

    /// Adds every decision of the retro's run and project.
    async fn count_all_time(&self, team: TeamId, retro: &mut Retro) -> Result<()> {
        let mut filter = Filter {
            run: retro.run.clone(),
            project: retro.project.clone(),
            limit: AT_ONCE as u32,
            ..Filter::default()
        };
        loop {
            let records = self.store.records(team, &filter).await?;
            let Some(last) = records.last() else {
                return Ok(());
            };
            filter.after = Some(last.decision.id());
            for record in &records {
                retro.add(&record.decision);
            }
        }
    }

    /// A retro for chat, where one word may name a run, a period or a project.
    pub async fn retro_of(&self, team: TeamId, named: Option<&str>) -> Result<Retro> {
        let mut query = RetroQuery::default();
        if let Some(name) = named {
            if self.store.run(team, name).await?.is_some() {
                query.run = Some(name.to_owned());
            } else if Period::looking_back(name).is_ok() {
                query.period = Some(name.to_owned());
            } else if let Some(run) = after_word("run", name) {
                query.run = Some(run.to_owned());
            } else {
                query.project = Some(after_word("project", name).unwrap_or(name).to_owned());
            }
        }
        let retro = self.retro(team, query).await?;
        if retro.decisions == 0 && retro.project.is_some() {
            let advice = "No run or project has that name. \
                          Name one, or a period such as `week` or `14d`, up to `92d`.";
            return Err(Refusal::NotFound(advice.to_owned()).into());
        }
        Ok(retro)
    }

    pub async fn retro_report(&self, caller: &Caller, query: RetroQuery) -> Result<Report<Retro>> {
        let format = query.format;
        let zone = self.team_by_id(caller.team).await?.settings.zone();
        let retro = self.retro(caller.team, query).await?;
        let card = || card::retro::report(&retro, usize::MAX);
        match format {
            Format::Json => Ok(Report::Json(retro)),
            Format::Markdown => Ok(Report::Markdown(document::markdown(&card(), zone))),
            Format::Text => Ok(Report::Text(document::text(&card(), zone))),
            Format::Png => {
                Err(Refusal::invalid("format", "a retro is json, markdown or text").into())
            }
        }
    }

    /// Marks the run as finished and, if it asked anything, posts its summary. Both happen once.
    pub async fn finish_run(
        &self,
        team: TeamId,
        name: String,
        author: Author,
    ) -> Result<wire::Run> {
        let mut run = self
            .store
            .run(team, &name)
            .await?
            .ok_or_else(|| no_run(&name))?;
        // This only asks whether it may be finished. It is stored last, so that it can be repeated after a crash.
        if !run.finish(
            &author,
            &self.team_by_id(team).await?.settings,
            self.clock.now(),
        )? {
            return Ok(wire::Run::new(&run, &author));
        }
        self.put_to_run(team, &run, Bulk::FinishRun(name.clone()), &Author::System)
            .await?;
        let mut retro = Retro {
            run: Some(name.clone()),
            ..Retro::default()
        };
        aside(self.count_all_time(team, &mut retro)).await?;
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let mut run = load_run(tx, team, &name).await?;
                if !run.finish(&author, settings, now)? {
                    return Ok(wire::Run::new(&run, &author));
                }
                tx.save_run(team, &run).await?;
                let filter = Filter {
                    run: Some(name),
                    limit: 1,
                    ..Filter::default()
                };
                let records = tx.records(team, &filter).await?;
                feed::append(tx, team, EventKind::RunFinished, &retro, now).await?;
                if let Some(first) = records.first() {
                    let summary = bulletin(team, None, Content::RunSummary(Box::new(retro)), now);
                    tx.insert_bulletin(&summary, None).await?;
                    for channel in settings.destinations(first.decision.request()) {
                        tx.post_bulletin(team, &summary.tag, channel, Part::Card, now)
                            .await?;
                    }
                }
                Ok(wire::Run::new(&run, &author))
            })
        })
        .await
    }
}
