//! Retros, and finishing a run, which posts its own.

use std::collections::BTreeSet;

use crate::app::{
    App, Author, Part, Result, decisions::runs::no_run, outbox::feed, reports::digests::bulletin,
};
use crate::{
    card::{self, document},
    domain::{Caller, Content, DecisionId, Period, Refusal, Retro, TeamId},
    store::Filter,
    wire::{self, EventKind, Format, Report, RetroQuery},
};

const AT_ONCE: usize = 500;
const DEFAULT_PERIOD: &str = "30d";

impl App {
    /// Of a run or a project, over all time unless a period is given.
    pub async fn retro(&self, team: TeamId, query: RetroQuery) -> Result<Retro> {
        let _turn = self.limiter.costly_turn(team).await;
        let RetroQuery {
            run,
            project,
            period,
            ..
        } = query;
        if let Some(name) = &run {
            self.store
                .run(team, name)
                .await?
                .ok_or_else(|| no_run(name))?;
        }
        let period = period
            .as_deref()
            .or((run.is_none() && project.is_none()).then_some(DEFAULT_PERIOD));
        let mut retro = Retro {
            run: run.clone(),
            project: project.clone(),
            ..Retro::default()
        };
        if let Some(period) = period {
            let window = self
                .window(team, Period::looking_back(period)?.duration())
                .await?;
            let ids: BTreeSet<DecisionId> = self
                .store
                .resolved_in(team, window)
                .await?
                .into_iter()
                .collect();
            let is = |wanted: &Option<String>, given: &Option<String>| {
                wanted.is_none() || wanted == given
            };
            for some in Vec::from_iter(ids).chunks(AT_ONCE) {
                let records = self
                    .store
                    .records_numbered(team, &some.iter().copied().collect())
                    .await?;
                let decisions = records.iter().map(|record| &record.decision);
                decisions
                    .filter(|it| is(&run, &it.request().run) && is(&project, &it.request().project))
                    .for_each(|it| retro.add(it));
            }
            return Ok(Retro {
                since: Some(window.from.at),
                ..retro
            });
        }
        let mut filter = Filter {
            run,
            project,
            limit: AT_ONCE as u32,
            ..Filter::default()
        };
        loop {
            let records = self.store.records(team, &filter).await?;
            let Some(last) = records.last() else {
                return Ok(retro);
            };
            filter.after = Some(last.decision.id());
            records
                .iter()
                .for_each(|record| retro.add(&record.decision));
        }
    }

    /// For chat, where one word may name a run, a period or a project.
    pub async fn retro_of(&self, team: TeamId, named: Option<&str>) -> Result<Retro> {
        let Some(name) = named else {
            return self.retro(team, RetroQuery::default()).await;
        };
        let after = |word: &str| {
            name.split_once(' ')
                .filter(|(first, _)| first.eq_ignore_ascii_case(word))
                .map(|it| it.1.trim().to_owned())
        };
        let mut query = RetroQuery {
            run: after("run"),
            project: after("project"),
            ..RetroQuery::default()
        };
        if self.store.run(team, name).await?.is_some() {
            query = RetroQuery {
                run: Some(name.to_owned()),
                ..RetroQuery::default()
            };
        } else if Period::looking_back(name).is_ok() {
            query.period = Some(name.to_owned());
        } else if query.run.is_none() {
            query.project.get_or_insert(name.to_owned());
        }
        let unknown = "No run or project has that name. Name one, or a period such as `week` or `14d`, up to `92d`.";
        let retro = self.retro(team, query).await?;
        if retro.decisions == 0 && retro.project.is_some() {
            Err(Refusal::NotFound(unknown.to_owned()).into())
        } else {
            Ok(retro)
        }
    }

    pub async fn retro_report(&self, caller: &Caller, query: RetroQuery) -> Result<Report<Retro>> {
        let (format, zone) = (
            query.format,
            self.team_by_id(caller.team).await?.settings.zone(),
        );
        let retro = self.retro(caller.team, query).await?;
        Ok(match format {
            Format::Json => Report::Json(retro),
            Format::Markdown => Report::Markdown(document::markdown(
                &card::retro::report(&retro, usize::MAX),
                zone,
            )),
            Format::Text => Report::Text(document::text(
                &card::retro::report(&retro, usize::MAX),
                zone,
            )),
            Format::Png => {
                return Err(Refusal::invalid("format", "a retro is json, markdown or text").into());
            }
        })
    }

    /// Marks the run as finished and, if it asked anything, posts its summary. Both happen once.
    pub async fn finish_run(
        &self,
        team: TeamId,
        name: String,
        person: Author,
    ) -> Result<wire::Run> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let mut run = tx
                    .run(team, Some(&name))
                    .await?
                    .ok_or_else(|| no_run(&name))?;
                match &person {
                    Author::Token(caller) => caller.may_manage_run(&run)?,
                    Author::Person(actor) if settings.is_owner(actor) => {}
                    Author::Person(_) => {
                        return Err(Refusal::Forbidden(
                            "Only an owner may mark a run as finished.".to_owned(),
                        )
                        .into());
                    }
                }
                if run.finished_at.is_some() {
                    return Ok(run.into());
                }
                run.finished_at = Some(now);
                tx.save_run(team, &run).await?;
                let records = tx
                    .records(
                        team,
                        &Filter {
                            run: Some(name.clone()),
                            limit: u32::MAX,
                            ..Filter::default()
                        },
                    )
                    .await?;
                let mut retro = Retro {
                    run: Some(name),
                    ..Retro::default()
                };
                records
                    .iter()
                    .for_each(|record| retro.add(&record.decision));
                feed::append(tx, team, EventKind::RunFinished, None, &retro, None, now).await?;
                if let Some(first) = records.first() {
                    let summary = bulletin(team, None, Content::RunSummary(Box::new(retro)), now);
                    tx.insert_bulletin(&summary, None).await?;
                    for seat in settings.destinations(first.decision.request()) {
                        tx.post_bulletin(team, &summary.tag, seat, Part::Card, now)
                            .await?;
                    }
                }
                Ok(run.into())
            })
        })
        .await
    }
}
