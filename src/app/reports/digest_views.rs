//! Drawing a bulletin from the present state of the decisions that it names, and acting on a digest.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::app::{App, Author, ChatContext, Part, Picture, Result, decisions::read::view, random};
use crate::{
    card::{
        self, Card,
        digest::{self, DigestView, Medium, Section, Sheet, pages},
        document,
    },
    domain::{
        Answer, Bulletin, ChannelRef, Content, Decision, DecisionId, Digest, Platform, Refusal,
        State, Team,
    },
    store::{Filter, Record},
    wire::{self, Entry, Format, Report},
};

impl App {
    pub(in crate::app) async fn bulletin_picture(
        &self,
        bulletin: &Bulletin,
        seat: &ChannelRef,
        part: Part,
        page: u32,
    ) -> Result<Picture> {
        let team = self.team_by_id(bulletin.team).await?;
        let is_wanted = match &bulletin.reader {
            Some(_) => team
                .settings
                .readers
                .iter()
                .any(|reader| reader.seat == *seat),
            None => team.settings.has(seat),
        };
        let medium = if bulletin.follows.is_some() {
            Medium::Posted
        } else {
            Medium::Outdated
        };
        Ok(Picture::Card(match &bulletin.content {
            _ if !is_wanted => return Ok(Picture::Needless),
            Content::Plan(id) => return self.plan_picture(&team, *id, part, page).await,
            Content::RunThread { run, project } => card::thread::of_run(run, project.as_deref()),
            Content::RunSummary(retro) => card::retro::run_summary(retro),
            Content::Digest(digest) if part == Part::Chart => digest::chart(&digest.days),
            Content::Digest(digest) => {
                self.digest_card(&team, bulletin, digest, medium, seat.channel.platform)
                    .await?
            }
        }))
    }

    pub(in crate::app) async fn digest_card(
        &self,
        team: &Team,
        bulletin: &Bulletin,
        digest: &Digest,
        medium: Medium,
        platform: Platform,
    ) -> Result<Card> {
        let edition = self
            .edition(
                team,
                digest,
                digest::listed(digest, medium),
                medium,
                Some(platform),
            )
            .await?;
        let title = digest::title(&team.name, bulletin.reader.is_some());
        Ok(digest::card(&DigestView {
            tag: &bulletin.tag,
            title,
            ..edition
        }))
    }

    async fn edition<'a>(
        &self,
        team: &Team,
        digest: &'a Digest,
        ids: BTreeSet<DecisionId>,
        medium: Medium,
        platform: Option<Platform>,
    ) -> Result<DigestView<'a>> {
        let sheet = |Record { decision, cards }: Record| {
            let here = cards
                .into_iter()
                .filter(|card| platform.is_none_or(|it| it == card.channel_ref.channel.platform));
            (
                decision.id(),
                Sheet {
                    decision,
                    url: here.filter_map(|card| card.url).next_back(),
                },
            )
        };
        let sheets = self
            .store
            .records_numbered(team.id, &ids)
            .await?
            .into_iter()
            .map(sheet)
            .collect();
        let open = self.store.open_ids(team.id).await?.into_iter().collect();
        Ok(DigestView {
            digest,
            tag: "",
            title: digest::title(&team.name, false),
            medium,
            sheets,
            open,
        })
    }

    pub(in crate::app) async fn digest_report(
        &self,
        team: &Team,
        digest: &Digest,
        format: Format,
        posted: bool,
    ) -> Result<Report<wire::Digest>> {
        let (ids, zone) = (
            digest::listed(digest, Medium::Document),
            team.settings.zone(),
        );
        let card = async || {
            self.edition(team, digest, ids.clone(), Medium::Document, None)
                .await
                .map(|it| digest::card(&it))
        };
        let records = match format {
            Format::Markdown => {
                return Ok(Report::Markdown(document::markdown(&card().await?, zone)));
            }
            Format::Text => return Ok(Report::Text(document::text(&card().await?, zone))),
            Format::Png => {
                return Ok(Report::Png(
                    digest::chart(&digest.days).image.unwrap_or_default().png,
                ));
            }
            Format::Json => self.store.records_numbered(team.id, &ids).await?,
        };
        let records: BTreeMap<DecisionId, Record> = records
            .into_iter()
            .map(|it| (it.decision.id(), it))
            .collect();
        let entry = |id: &DecisionId| {
            let (decision, reception) = records
                .get(id)
                .map(|it| (view(&team.name, it), it.decision.agreement()))?;
            Some(Entry {
                decision,
                reception,
                askers: None,
                concern: None,
                times: None,
            })
        };
        Ok(Report::Json(wire::Digest {
            team: team.name.clone(),
            from: digest.window.from.at,
            to: digest.window.to.at,
            posted,
            waiting: digest
                .waiting
                .iter()
                .filter_map(|(id, askers)| {
                    Some(Entry {
                        askers: Some(*askers),
                        ..entry(id)?
                    })
                })
                .collect(),
            decided_without_you: digest.automatic.iter().filter_map(entry).collect(),
            decided: digest.decided.iter().filter_map(entry).collect(),
            needs_attention: digest
                .attention
                .iter()
                .filter_map(|(id, it)| {
                    Some(Entry {
                        concern: Some(*it),
                        ..entry(id)?
                    })
                })
                .collect(),
            figures: digest.figures.clone(),
            previous_figures: digest.previous.clone(),
            days: digest.days.clone(),
            keeps_being_asked: digest
                .repeats
                .iter()
                .filter_map(|it| {
                    Some(Entry {
                        times: Some(it.times),
                        ..entry(&it.id)?
                    })
                })
                .collect(),
            new_learnings: digest
                .learnings
                .iter()
                .cloned()
                .map(|(id, sentence)| wire::Announcement { id, sentence })
                .collect(),
        }))
    }

    /// The digest behind a button, which must be of a team that the context can see.
    async fn digest_behind(
        &self,
        context: &ChatContext,
        tag: &str,
    ) -> Result<(Arc<Team>, Box<Digest>)> {
        for team in context.teams() {
            if let Some(Content::Digest(digest)) = self
                .store
                .bulletin(team.id, tag)
                .await?
                .map(|it| it.content)
            {
                return Ok((team.clone(), digest));
            }
        }
        let advice = "That digest has expired, or is not of a team that you can see from here. `/yourcall digest` makes a new one.";
        Err(Refusal::NotFound(advice.to_owned()).into())
    }

    pub(in crate::app) async fn digest_page(
        &self,
        context: &ChatContext,
        tag: &str,
        section: Section,
        page: u32,
    ) -> Result<Card> {
        let ((team, digest), platform) = (
            self.digest_behind(context, tag).await?,
            context.person().id.platform,
        );
        let edition = self
            .edition(
                &team,
                &digest,
                pages::listed(&digest, section, page),
                Medium::Private,
                Some(platform),
            )
            .await?;
        Ok(pages::section(
            &DigestView { tag, ..edition },
            section,
            page,
        ))
    }

    /// Lists the digest's open choices whose ★ the context may take. If `seen` stands for that very list, takes them
    /// all, and lists the next.
    pub async fn accept_defaults(
        &self,
        context: &ChatContext,
        tag: String,
        seen: Option<String>,
    ) -> Result<Card> {
        let ((team, digest), actor) = (
            self.digest_behind(context, &tag).await?,
            context.person().clone(),
        );
        self.write(team.id, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team.id).await?.settings;
                let open = tx
                    .records(
                        team.id,
                        &Filter {
                            state: Some(State::Open),
                            limit: u32::MAX,
                            ..Filter::default()
                        },
                    )
                    .await?;
                let asked: BTreeMap<DecisionId, DecisionId> = open
                    .iter()
                    .map(|it| (it.decision.id(), it.decision.asked_as()))
                    .collect();
                let (mut cards, mut refusal, mut may_any) =
                    (BTreeMap::<DecisionId, Vec<Record>>::new(), None, false);
                for record in open {
                    let permitted = settings.may_answer(&record.decision, &actor);
                    if permitted.is_ok() && record.decision.default_option().is_some() {
                        cards
                            .entry(record.decision.asked_as())
                            .or_default()
                            .push(record);
                    }
                    (may_any, refusal) = (may_any || permitted.is_ok(), permitted.err());
                }
                if let Some(refusal) = refusal.filter(|_| !may_any) {
                    return Err(refusal.into());
                }
                let mut cards: Vec<Vec<Record>> = digest
                    .waiting
                    .iter()
                    .filter_map(|(id, _)| cards.remove(asked.get(id)?))
                    .collect();
                let page = |cards: &[Vec<Record>]| {
                    let listed: Vec<Decision> =
                        pages::fitting(cards.iter().map(|it| &it[0].decision));
                    let stars: Vec<_> = listed
                        .iter()
                        .map(|it| (it.id(), it.round(), it.default_option().map(|star| star.0)))
                        .collect();
                    let stamp = random::hash(&format!("{stars:?}"))[..24].to_owned();
                    (
                        pages::defaults(&tag, &listed, stamp.clone(), cards.len() - listed.len()),
                        stamp,
                        listed.len(),
                    )
                };
                let (listing, stamp, taken) = page(&cards);
                if seen.as_ref() != Some(&stamp) {
                    return Ok(listing.under(seen.map(|_| card::notice::list_changed())));
                }
                let person = Author::Person(actor);
                for mut record in cards.drain(..taken).flatten().collect::<Vec<_>>() {
                    person.answer(&mut record.decision, &Answer::Defaults, now)?;
                    app.commit_settled(tx, record, None, now).await?;
                }
                let done = pages::defaults_taken(taken);
                Ok(if cards.is_empty() {
                    done
                } else {
                    page(&cards).0.under(Some(done))
                })
            })
        })
        .await
    }
}
