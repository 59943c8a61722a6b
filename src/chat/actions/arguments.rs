//! Reads the arguments of commands.

use std::str::FromStr;

use crate::{
    app::{App, ChatContext, Result},
    card::Listed,
    chat::{groups, outbound::Chat},
    domain::{Channel, Person, Principal, Refusal, text},
};

/// A search's words travel in the ids of its paging buttons, so they are limited, in UTF-16 units.
const SEARCH_UNITS: usize = 80;

/// Reads `D-12` or `team/D-12`. A suggestion's whole text may come in place of its value.
pub async fn decision(app: &App, context: &ChatContext, typed: &str) -> Result<Listed> {
    let name = typed.split(" · ").next().unwrap_or_default();
    let (team, id) = match name.split_once('/') {
        Some((team, id)) => (Some(team), id),
        None => (None, name),
    };
    app.find(context, team, written("id", id)?).await
}

/// A value whose parser says what is wrong with it.
pub fn written<T: FromStr<Err = String>>(field: &str, value: &str) -> Result<T> {
    value
        .parse()
        .map_err(|problem| Refusal::invalid(field, problem).into())
}

/// A person or a group that the platform has recognised.
pub fn principal(value: &str) -> Result<Principal> {
    picked(value, '@')
}

/// Someone who was picked, with their groups. If those cannot be checked, they count as no owner.
/// `known` are the people of whom the platform has told us more.
pub async fn person(
    chat: &dyn Chat,
    context: &ChatContext,
    value: &str,
    known: &[Person],
) -> Result<Person> {
    let id = principal(value)?;
    let known = known.iter().find(|person| person.id == id);
    let mut person = known.cloned().unwrap_or(Person::bare(id));
    groups::look_up(chat, context, &mut person, true).await;
    Ok(person)
}

/// A channel that the platform has recognised.
pub fn channel(value: &str) -> Result<Channel> {
    picked(value, '#')
}

fn picked<T: FromStr>(value: &str, sign: char) -> Result<T> {
    value.parse().map_err(|_| {
        let problem = format!(
            "“{value}” cannot be used here. Type {sign} and pick the name from the list that appears"
        );
        Refusal::invalid("name", problem).into()
    })
}

/// The channel that the person is in, or whose thread they are in.
pub fn here(context: &ChatContext) -> Result<&Channel> {
    let channel = context.origin.channels.last();
    channel.ok_or_else(|| Refusal::invalid("channel", "do this in a channel").into())
}

pub fn search_words(typed: &str) -> Result<String> {
    let words = text::mask(&text::one_line(&text::clean(typed)));
    if words.encode_utf16().count() > SEARCH_UNITS {
        let problem = format!("a search is limited to {SEARCH_UNITS} characters");
        return Err(Refusal::invalid("words", problem).into());
    }
    Ok(words)
}
