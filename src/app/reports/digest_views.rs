//! Drawing a bulletin from the present state of the decisions that it names.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::app::{App, ChatContext, Part, Picture, Result};
use crate::{
    card::{
        self, Card,
        digest::{self, DigestView, Section, Sheet, message, pages},
    },
    domain::{Bulletin, ChannelRef, Content, DecisionId, Digest, Platform, Refusal, Team},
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
        } else if matches!(bulletin.content, Content::Fold(_)) {
            team.settings.has(channel_ref) || team.settings.direct_reader(channel_ref).is_some()
        } else {
            team.settings.has(channel_ref)
        };
        if !is_wanted {
            return Ok(Picture::Needless);
        }
        let platform = channel_ref.channel.platform;
        Ok(Picture::Card(match &bulletin.content {
            Content::Plan(id) => return self.plan_picture(&team, *id, part, page).await,
            Content::RunThread { run, project } => card::thread::of_run(run, project.as_deref()),
            Content::AgentThread {
                agent,
                project,
                task,
            } => card::thread::of_agent(agent, project.as_deref(), task.as_deref()),
            Content::Fold(asker) => self.fold_card(&team, bulletin, asker, platform).await?,
            Content::RunSummary(retro) => card::retro::run_summary(retro),
            Content::Digest(digest) if part == Part::Chart => digest::chart(&digest.days),
            Content::Digest(digest) => {
                let is_outdated = bulletin.follows.is_none();
                let card = self.digest_card(&team, bulletin, digest, is_outdated, platform);
                card.await?
            }
            // The first has a picture of its own, and the second is never posted.
            Content::Morning | Content::Written { .. } => return Ok(Picture::Needless),
        }))
    }

    pub(in crate::app) async fn digest_card(
        &self,
        team: &Team,
        bulletin: &Bulletin,
        digest: &Digest,
        is_outdated: bool,
        platform: Platform,
    ) -> Result<Card> {
        let open = BTreeSet::from_iter(self.store.ids(team.id, &Filter::open()).await?);
        let ids = message::listed(digest, &open);
        let view = DigestView {
            tag: &bulletin.tag,
            title: digest::title(&team.name, digest.window, bulletin.reader.is_some()),
            open,
            ..self.digest_view(team, digest, &ids, Some(platform)).await?
        };
        Ok(message::card(&view, is_outdated))
    }

    /// The digest with the present state of the decisions `ids`. Each links to its card on the
    /// platform or, with no platform, to any of its cards.
    pub(super) async fn digest_view<'a>(
        &self,
        team: &Team,
        digest: &'a Digest,
        ids: &BTreeSet<DecisionId>,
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
            let decision = Box::new(decision);
            sheets.insert(decision.id(), Sheet { decision, url });
        }
        Ok(DigestView {
            digest,
            tag: "",
            title: digest::title(&team.name, digest.window, false),
            sheets,
            open: BTreeSet::new(),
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
            .digest_view(&team, &digest, &ids, Some(platform))
            .await?;
        Ok(pages::section(&DigestView { tag, ..view }, section, page))
    }
}
