//! Drawing a bulletin from the present state of the decisions that it names, and acting on a digest.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::app::{App, Author, ChatContext, Part, Picture, Result, random};
use crate::{
    card::{
        self, Card,
        digest::{self, DigestView, Medium, Section, Sheet, pages},
    },
    domain::{
        Answer, Bulletin, ChannelRef, Content, Decision, DecisionId, Digest, Platform, Refusal,
        State, Team,
    },
    store::{Filter, Record},
};

impl App {
    pub(in crate::app) async fn bulletin_picture(
        &self,
        bulletin: &Bulletin,
        channel_ref: &ChannelRef,
        part: Part,
        page: u32,
    ) -> Result<Picture> {
        let team = self.team_by_id(bulletin.team).await?;
        let is_wanted = if bulletin.reader.is_some() {
            let readers = &team.settings.readers;
            readers
                .iter()
                .any(|reader| reader.channel_ref == *channel_ref)
        } else {
            team.settings.has(channel_ref)
        };
        if !is_wanted {
            return Ok(Picture::Needless);
        }
        let medium = if bulletin.follows.is_some() {
            Medium::Posted
        } else {
            Medium::Outdated
        };
        let platform = channel_ref.channel.platform;
        Ok(Picture::Card(match &bulletin.content {
            Content::Plan(id) => return self.plan_picture(&team, *id, part, page).await,
            Content::RunThread { run, project } => card::thread::of_run(run, project.as_deref()),
            Content::RunSummary(retro) => card::retro::run_summary(retro),
            Content::Digest(digest) if part == Part::Chart => digest::chart(&digest.days),
            Content::Digest(digest) => {
                self.digest_card(&team, bulletin, digest, medium, platform)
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
        let ids = digest::listed(digest, medium);
        let view = self
            .digest_view(team, digest, &ids, medium, Some(platform))
            .await?;
        Ok(digest::card(&DigestView {
            tag: &bulletin.tag,
            title: digest::title(&team.name, bulletin.reader.is_some()),
            ..view
        }))
    }

    /// The digest with the present state of the decisions `ids`. Each links to its card on the
    /// platform or, with no platform, to any of its cards.
    pub(super) async fn digest_view<'a>(
        &self,
        team: &Team,
        digest: &'a Digest,
        ids: &BTreeSet<DecisionId>,
        medium: Medium,
        platform: Option<Platform>,
    ) -> Result<DigestView<'a>> {
        let mut sheets = BTreeMap::new();
        for Record { decision, cards } in self.store.records_numbered(team.id, ids).await? {
            let url = cards
                .into_iter()
                .filter(|card| {
                    platform.is_none_or(|wanted| wanted == card.channel_ref.channel.platform)
                })
                .filter_map(|card| card.url)
                .next_back();
            sheets.insert(decision.id(), Sheet { decision, url });
        }
        Ok(DigestView {
            digest,
            tag: "",
            title: digest::title(&team.name, false),
            medium,
            sheets,
            open: self.store.open_ids(team.id).await?.into_iter().collect(),
        })
    }

    /// The digest that a button names, which must be of a team that the context can see.
    pub(in crate::app) async fn digest_of_button(
        &self,
        context: &ChatContext,
        tag: &str,
    ) -> Result<(Arc<Team>, Box<Digest>)> {
        for team in context.teams() {
            if let Some(bulletin) = self.store.bulletin(team.id, tag).await?
                && let Content::Digest(digest) = bulletin.content
            {
                return Ok((team.clone(), digest));
            }
        }
        let advice = "That digest has expired, or is not of a team that you can see from here. \
                      `/yourcall digest` makes a new one.";
        Err(Refusal::NotFound(advice.to_owned()).into())
    }

    pub(in crate::app) async fn digest_page(
        &self,
        context: &ChatContext,
        tag: &str,
        section: Section,
        page: u32,
    ) -> Result<Card> {
        let (team, digest) = self.digest_of_button(context, tag).await?;
        let platform = context.person().id.platform;
        let ids = pages::listed(&digest, section, page);
        let view = self
            .digest_view(&team, &digest, &ids, Medium::Private, Some(platform))
            .await?;
        Ok(pages::section(&DigestView { tag, ..view }, section, page))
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
            self.digest_of_button(context, &tag).await?,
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
