//! What each `/yourcall` command does.

use std::collections::BTreeSet;

use super::{
    arguments, batch, direct, help, look_alikes, plan, settings,
    typed::{instead_of_an_answer, tell_planner},
};
use crate::{
    app::{App, ChatContext, Result},
    card::{
        Card, Form, Listed, QueueFilter, Spot, Step, Target, View, forms, learnings, notice,
        pending, remembered, retro,
    },
    chat::{grammar::Invocation, incoming::Reply, outbound::Chat},
    domain::{Author, BatchId, Period, Refusal, Request, limits, read_typed, text},
    wire::MemoryFilter,
};

pub async fn run(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    invocation: &Invocation,
) -> Result<Reply> {
    if invocation.name.is_empty() && context.teams_named(None).is_ok() {
        let queue = app.view(context, &View::QUEUE).await?;
        let team = context.team(None).ok().map(|team| team.name.as_str());
        return Ok(Reply::Private(pending::with_next_steps(queue, team)));
    }
    let spec = match invocation.spec() {
        Some(spec) if spec.name != "help" => spec,
        _ => return Ok(Reply::Private(help::help(&invocation.name))),
    };
    if let Some(advice) = help::misuse(context, spec, invocation) {
        return Ok(Reply::Private(advice));
    }
    let command = Command {
        app,
        chat,
        context,
        invocation,
    };
    if matches!(spec.name, "answer" | "show")
        && let Ok(batch) = command.arg("id").parse()
    {
        return command.batch(batch).await;
    }
    let card = match spec.name {
        "ask" => return Ok(Reply::Form(command.ask()?)),
        "learn" => return Ok(Reply::Form(command.learn()?)),
        "pending" => command.pending().await?,
        "learnings" => app.view(context, &View::Learnings { page: 0 }).await?,
        "agents" => app.view(context, &View::Agents { page: 0 }).await?,
        "allowed" => app.view(context, &View::Allowed { page: 0 }).await?,
        "show" => {
            app.details(context, &command.decision().await?, Spot::START)
                .await?
        }
        "answer" => command.answer().await?,
        "log" => command.log().await?,
        "assign" => command.assign().await?,
        "cancel" => command.cancel().await?,
        "overrule" => command.overrule().await?,
        "just_decide" => command.just_decide().await?,
        "ask_again" => command.ask_again().await?,
        "memory" => command.memory().await?,
        "forget" => command.forget().await?,
        "digest" => command.digest().await?,
        "retro" => command.retro().await?,
        "finish" => command.finish().await?,
        "link" => command.link().await?,
        "dm" => direct::switch(app, chat, context, command.arg("switch")).await?,
        "plan" => plan::command(app, context, invocation.arg("goal")).await?,
        "settings" => settings::command(app, chat, context, invocation).await?,
        "setup" => settings::set_up(app, chat, context, command.arg("code")).await?,
        other => help::help(other),
    };
    Ok(Reply::Private(card))
}

/// A command that has its required arguments. Each method is named after the command that it runs.
struct Command<'a> {
    app: &'a App,
    chat: &'a dyn Chat,
    context: &'a ChatContext,
    invocation: &'a Invocation,
}

impl Command<'_> {
    /// Empty if the argument was not given.
    fn arg(&self, name: &str) -> &str {
        self.invocation.arg(name).unwrap_or_default()
    }

    fn author(&self) -> Author {
        Author::Person(self.context.person().clone())
    }

    /// The decision that the argument `id` names.
    async fn decision(&self) -> Result<Listed> {
        arguments::decision(self.app, self.context, self.arg("id")).await
    }

    /// The argument, as the first field of a form starts with it.
    fn prefill(&self, name: &str) -> Result<String> {
        text::within(name, self.arg(name), limits::QUESTION)?;
        Ok(text::mask(&text::one_line(self.arg(name))))
    }

    /// `answer` or `show`, given a batch's id.
    async fn batch(&self, BatchId(first): BatchId) -> Result<Reply> {
        let first = self.app.find(self.context, None, first).await?.decision;
        match self.invocation.arg("answer") {
            Some(typed) => {
                batch::pick_typed(self.app, self.context, &first, typed.to_owned()).await
            }
            None => batch::press(self.app, self.context, &first, Step::Show(None)).await,
        }
    }

    fn ask(&self) -> Result<Form> {
        let question = self.prefill("question")?;
        Ok(forms::ask(&self.context.team(None)?.name, &question, ""))
    }

    fn learn(&self) -> Result<Form> {
        // Someone who may not add a learning is told so before they fill the form in.
        let team = self.context.team(None)?;
        Author::Person(self.context.person().clone()).may_teach(&team.settings)?;
        let sentence = self.prefill("sentence")?;
        Ok(learnings::form(&team.name, &sentence))
    }

    async fn pending(&self) -> Result<Card> {
        let filter = self.invocation.arg("name").map(QueueFilter::of);
        self.app
            .view(self.context, &View::Pending(Spot::first(filter)))
            .await
    }

    async fn answer(&self) -> Result<Card> {
        let decision = self.decision().await?.decision;
        let target = Target::of(&decision);
        let typed = self.arg("answer").to_owned();
        if let Some(card) = instead_of_an_answer(self.app, self.context, &decision, &typed).await? {
            return Ok(card);
        }
        let read = move |request: &Request| read_typed(request, &typed);
        let answered = self.app.answer_in_chat(self.context, &target, read).await?;
        let decision = &answered.record.decision;
        Ok(look_alikes::under(self.app, self.context, decision, notice::recorded(decision)).await)
    }

    async fn log(&self) -> Result<Card> {
        let words = arguments::search_words(self.arg("words"))?;
        self.app
            .view(self.context, &View::Log { words, page: 0 })
            .await
    }

    async fn assign(&self) -> Result<Card> {
        let listed = self.decision().await?;
        let known = &self.invocation.mentioned;
        let assignee =
            arguments::person(self.chat, self.context, self.arg("person"), known).await?;
        let done = notice::assigned(&listed.name(), &assignee.id);
        self.app
            .assign(self.context, &listed.decision, assignee)
            .await?;
        Ok(done)
    }

    async fn cancel(&self) -> Result<Card> {
        let listed = self.decision().await?;
        self.app.withdraw(self.context, &listed.decision).await?;
        Ok(notice::withdrawn(&listed.name()))
    }

    async fn overrule(&self) -> Result<Card> {
        let decision = self.decision().await?.decision;
        let round = Some(decision.round());
        let typed = self.arg("answer").to_owned();
        if let Some(card) = tell_planner(self.app, self.context, &decision, None, &typed).await? {
            return Ok(card);
        }
        let read = move |request: &Request| read_typed(request, &typed);
        let (record, runs) = self
            .app
            .overrule(decision.team(), decision.id(), round, self.author(), read)
            .await?;
        Ok(notice::overruled(&record.decision, &runs))
    }

    async fn just_decide(&self) -> Result<Card> {
        let team = self.context.team(None)?.id;
        self.app
            .offer_just_decide(self.context, team, self.run().await?)
            .await
    }

    async fn ask_again(&self) -> Result<Card> {
        let team = self.context.team(None)?.id;
        let run = self.run().await?;
        self.app.ask_again(self.context, team, run.clone()).await?;
        Ok(notice::asking_again(&run))
    }

    /// The run that was named, or else the only one that has open questions.
    async fn run(&self) -> Result<String> {
        if let Some(run) = self.invocation.arg("run") {
            return Ok(run.to_owned());
        }
        let open = self.app.open_decisions(self.context, false, None).await?;
        let runs: BTreeSet<&str> = open
            .iter()
            .filter_map(|listed| listed.decision.request().run.as_deref())
            .collect();
        let names = match Vec::from_iter(runs).as_slice() {
            [only] => return Ok((*only).to_owned()),
            [] => "none".to_owned(),
            several => several.join(", "),
        };
        let problem = format!("name the run. Those with open questions: {names}");
        Err(Refusal::invalid("run", problem).into())
    }

    async fn memory(&self) -> Result<Card> {
        let filter = MemoryFilter {
            key: self.invocation.arg("key").map(str::to_owned),
            ..MemoryFilter::default()
        };
        let team = self.context.team(None)?.id;
        let memories = self.app.memories(team, &filter).await?;
        let pairings = self.app.pairings(team).await?;
        Ok(remembered::list(&memories, pairings.len()))
    }

    async fn forget(&self) -> Result<Card> {
        let forgotten = self
            .app
            .forget_in_chat(self.context, self.arg("key"))
            .await?;
        Ok(notice::forgotten(forgotten.len()))
    }

    async fn digest(&self) -> Result<Card> {
        let period = self
            .invocation
            .arg("period")
            .map(Period::looking_back)
            .transpose()?;
        self.app.private_digest(self.context, period).await
    }

    async fn retro(&self) -> Result<Card> {
        let team = self.context.team(None)?.id;
        let retro = self
            .app
            .retro_of(team, self.invocation.arg("subject"))
            .await?;
        Ok(retro::report(&retro, retro::GROUPS_IN_CHAT))
    }

    async fn finish(&self) -> Result<Card> {
        let team = self.context.team(None)?.id;
        self.app
            .finish_run(team, self.arg("run").to_owned(), self.author())
            .await?;
        Ok(notice::run_finished())
    }

    async fn link(&self) -> Result<Card> {
        let mut is_mutual = false;
        if let Some(account) = self.invocation.arg("account") {
            let account = arguments::written("account", account)?;
            is_mutual = self.app.link(self.context, account).await?;
        }
        Ok(notice::linked(&self.context.person().id, is_mutual))
    }
}
