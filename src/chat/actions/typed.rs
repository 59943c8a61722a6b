//! Typed words that mean more than an answer to one card.

use crate::{
    app::{App, ChatContext, Result},
    card::{Card, plan::pages},
    domain::{
        Answer, Author, Decision, limits,
        plans::{Change, Stage},
        read_typed, text,
    },
};

/// The reply, unless the words are to be taken as the decision's answer. On a planner's card, own
/// words go to the model. "Just decide" is for the whole run, and so asks first.
pub async fn instead_of_an_answer(
    app: &App,
    context: &ChatContext,
    decision: &Decision,
    words: &str,
) -> Result<Option<Card>> {
    if !decision.needs_an_answer() {
        return Ok(None);
    }
    if decision.plan().is_some() {
        return tell_planner(app, context, decision, None, words).await;
    }
    let read = read_typed(decision.request(), words);
    if let (Ok(Answer::Defaults), Some(run)) = (read, &decision.request().run)
        && decision.default_option().is_some()
    {
        // Someone who may answer only this card takes only its ★.
        return Ok(app
            .offer_just_decide(context, decision.team(), run.clone())
            .await
            .ok());
    }
    Ok(None)
}

/// Gives the model what was written on a plan's card, unless it only names an option or the plan is
/// launched. `picked` is the number of the option that a form had picked beside the words.
pub async fn tell_planner(
    app: &App,
    context: &ChatContext,
    decision: &Decision,
    picked: Option<usize>,
    words: &str,
) -> Result<Option<Card>> {
    let Some(id) = decision.plan() else {
        return Ok(None);
    };
    let request = decision.request();
    let read = read_typed(request, words);
    let names_an_option = picked.is_none() && matches!(read, Ok(Answer::Option { note: None, .. }));
    if words.trim().is_empty()
        || names_an_option
        || app.plan(decision.team(), id).await?.state == Stage::Launched
    {
        return Ok(None);
    }
    let mut said = words.to_owned();
    if let Some(option) = picked.and_then(|number| request.by_number(number)) {
        said = format!("{}: {said}", option.label);
    }
    if !decision.needs_an_answer() {
        said = format!(
            "About “{}”: {said}",
            text::shorten(&request.question, limits::LABEL)
        );
    }
    let author = Author::Person(context.person().clone());
    let plan = app
        .change_plan(decision.team(), id, author, Change::Say(said), None)
        .await?;
    Ok(Some(pages::saved(&plan)))
}
