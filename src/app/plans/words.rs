//! What an owner writes to a plan in chat.

use super::no_plan;
use crate::{
    app::{App, ChatContext, Result},
    card::Target,
    domain::{
        Answer, Author, DecisionId, Intent, Refusal, TeamId,
        plans::{Change, Plan, PlanId},
        read_typed,
    },
};

impl App {
    /// An option's number or label answers the open question, with no model. All else goes to the
    /// planner. `seen` is the question that the person had before them, and `message` is the id of the
    /// message or form that the words came in.
    pub async fn say_to_plan(
        &self,
        context: &ChatContext,
        plan: &Plan,
        seen: Option<DecisionId>,
        words: String,
        message: String,
    ) -> Result<Plan> {
        let author = Author::Person(context.person().clone());
        let (team, id) = (plan.team_id, plan.id);
        if let Some(asked) = &plan.question
            && let Some(record) = self.store.record(team, asked.decision).await?
            && record.decision.needs_an_answer()
            && record.decision.shown_at().is_some()
            && let Ok(answer @ Answer::Option { note: None, .. }) =
                read_typed(record.decision.request(), &words)
        {
            if seen != Some(asked.decision) && !plan.heard.contains_key(&message) {
                let why = "The planner has gone on to another question, so nothing was recorded. Answer on its card.";
                return Err(Refusal::Conflict(why.to_owned()).into());
            }
            // A message that is delivered again must not answer the next question.
            if self.is_first_hearing(team, id, author, message).await? {
                self.act_in_chat(
                    context,
                    &Target::of(&record.decision),
                    Intent::Answer(answer),
                )
                .await?;
            }
            return self.plan(team, id).await;
        }
        self.change_plan(team, id, author, Change::Say(words), Some(message))
            .await
    }

    async fn is_first_hearing(
        &self,
        team: TeamId,
        id: PlanId,
        author: Author,
        message: String,
    ) -> Result<bool> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                author.may_plan(&tx.team(team).await?.settings)?;
                let mut plan = tx.plan(team, id).await?.ok_or_else(|| no_plan(id))?;
                let is_first = !plan.heard.contains_key(&message);
                plan.note_heard(Some(message), now);
                tx.save_plan(&plan).await?;
                Ok(is_first)
            })
        })
        .await
    }
}
