//! The pipelines that ask, and the people who answer them.

use std::time::Instant;

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use reqwest::Method;

use super::{ASIDE, Soak, TEAMS, Told, until};
use crate::support::{json::text, *};

const STRANGER: u32 = 7;
const TROUBLES: [Trouble; 5] = [
    Trouble::Throttle(1),
    Trouble::DropReply,
    Trouble::FailAfter,
    Trouble::FailBefore,
    Trouble::Unavailable,
];

impl Soak {
    /// Returns whether the click was acknowledged as handled.
    async fn click(&self, team: u32, who: u32, card: &Shown, label: &str) -> bool {
        let (w, button, epoch) = (&self.w, card.button(label), self.database_epoch.get());
        let request = if team.is_multiple_of(2) {
            let form = serde_urlencoded::to_string([(
                "payload",
                w.slack.click_payload(who, card, &button).to_string(),
            )]);
            w.slack
                .signed(self.url(), form.unwrap(), &w.slack.secret("signing"), 0)
        } else {
            let body = w
                .discord
                .interaction(3, who, card, json!({"custom_id": button}))
                .to_string();
            w.discord.signed(self.url(), &body, &body, 0)
        };
        let Ok(reply) = request.send().await else {
            return false;
        };
        assert_eq!(reply.status(), 200);
        let Ok(body) = reply.text().await else {
            return false;
        };
        let is_deferred = serde_json::from_str::<Value>(&body).is_ok_and(|it| it["type"] == 5);
        !is_deferred && epoch % 2 == 0 && epoch == self.database_epoch.get()
    }

    pub async fn pipeline(&self, number: u64, mut random: StdRng) -> Told {
        let (team, question) = (random.random_range(1..=TEAMS), format!("Soak {number}?"));
        let (is_approval, is_silent) = (random.random_bool(0.2), random.random_bool(0.1));
        let mut request = json!({"question": question, "request_id": question, "agent": format!("pipeline-{}", number % 64)});
        request = if is_approval {
            with(
                request,
                json!({"kind": "approval", "key": format!("k{number}")}),
            )
        } else {
            with(database(), request)
        };
        if random.random_bool(0.05) && !is_approval {
            let path = "/v1/attachments?name=notes.json";
            let file = self.call(team, Method::POST, path, json!([number])).await;
            assert!(matches!(file.status, 200 | 201), "{}", file.body);
            request["attachments"] = json!([file.body]);
        }
        if is_silent {
            request["deadline"] = "2s".into();
        }
        if random.random_bool(0.05) {
            self.w.trouble(
                *[Call::Post, Call::Edit].choose(&mut random).unwrap(),
                team,
                *TROUBLES.choose(&mut random).unwrap(),
            );
        }
        let earlier = self.w.stage.state().messages.len();
        let asked = self
            .call(team, Method::POST, "/v1/decisions", request)
            .await;
        assert!(matches!(asked.status, 200 | 201), "{}", asked.body);
        let path = format!("/v1/decisions/{}", text(&asked.body["id"]));
        let read = async |query: &str| {
            self.call(team, Method::GET, &format!("{path}?{query}"), Value::Null)
                .await
                .is(200)
        };
        let shown = || {
            self.w.stage.state().messages[earlier..]
                .iter()
                .find(|it| it.text.contains(&question))
                .cloned()
        };

        let people = async {
            // What expires before its turn in the channel gets no card.
            let (what, began) = (format!("the card of {path} in t{team}"), Instant::now());
            let card = until(&what, async || match shown() {
                None if is_silent && read("peek=true").await["state"] == "expired" => Some(None),
                card => card.map(Some),
            })
            .await?;
            self.longest_wait_for_a_card
                .update(|longest| longest.max(began.elapsed()));
            let labels = if is_approval {
                ["Approve", "Reject"]
            } else {
                ["1", "2"]
            };
            if !card.labels().iter().any(|label| label.contains(labels[0])) {
                return None;
            }
            if is_approval {
                self.click(team, STRANGER, &card, "Approve").await;
                let refused = self
                    .call(
                        team,
                        Method::POST,
                        &format!("{path}/answer"),
                        json!({"option": "approve"}),
                    )
                    .await;
                assert!(
                    matches!(refused.status, 403 | 409),
                    "an admin token approved: {}",
                    refused.body
                );
            }
            if is_silent {
                return None;
            }
            let is_settled = async || (read("peek=true").await["state"] != "open").then_some(());
            let owner = async |who: u32, label: &str| {
                until("a click to count", async || {
                    let is_acknowledged = self.click(team, who, &card, label).await;
                    (is_acknowledged || is_settled().await.is_some()).then_some(())
                })
                .await;
                // Nobody clicks again, whatever is killed in the wait for Undo.
                let what = format!("an acknowledged click on {path} of t{team} to count");
                until(&what, &is_settled).await
            };
            let terminal = async {
                if is_approval || !number.is_multiple_of(3) {
                    return None;
                }
                let reply = self
                    .call(
                        team,
                        Method::POST,
                        &format!("{path}/answer"),
                        json!({"custom": question}),
                    )
                    .await;
                (reply.status != 409).then(|| reply.is(200))
            };
            tokio::join!(
                owner(1, labels[0]),
                owner(2, labels[usize::from(!is_approval)]),
                terminal
            )
            .2
        };
        let resumed = until("an answer", async || {
            Some(read("wait=10").await).filter(|it| it["state"] != "open")
        });
        let (by_terminal, decision) = tokio::join!(people, resumed);
        by_terminal
            .inspect(|won| assert_eq!(won["resolution"], decision["resolution"], "two winners"));
        let owners = [1, 2].map(|who| json!(self.chat(team).person(who)));
        let (source, by) = (
            &decision["resolution"]["source"],
            &decision["resolution"]["by"],
        );
        match (is_approval, is_silent) {
            (true, true) => assert!(
                decision["state"] == "expired" && decision["approved"] == false,
                "{decision}"
            ),
            (true, false) => {
                assert!(
                    decision["approved"] == true && source == "person" && owners.contains(by),
                    "{decision}"
                )
            }
            (false, true) => assert!(
                ["postgresql deadline", "expired"].contains(&&*verdict(&decision)),
                "{decision}"
            ),
            (false, false) => {
                let given = [
                    (&owners[0], "postgresql"),
                    (&owners[1], "sqlite"),
                    (&json!("token:admin"), &question),
                ];
                assert!(
                    given
                        .iter()
                        .any(|(who, what)| by == *who
                            && verdict(&decision) == format!("{what} person")),
                    "{decision}"
                )
            }
        }
        if !is_approval
            && !is_silent
            && decision["attachments"].is_null()
            && number.is_multiple_of(10)
        {
            self.take_precedent(team, &decision).await;
        }
        if number.is_multiple_of(25) {
            self.allow_in_advance(team, number).await;
        }
        self.done.set(self.done.get() + 1);
        Told {
            team,
            question,
            decision,
        }
    }

    /// What is asked beside the pipelines has this agent, and is checked where it is asked.
    async fn ask_aside(&self, team: u32, name: &str, request: Value) -> Value {
        let request = with(
            json!({"question": name, "request_id": name, "agent": ASIDE}),
            request,
        );
        let reply = self
            .call(team, Method::POST, "/v1/decisions", request)
            .await;
        assert!(matches!(reply.status, 200 | 201), "{}", reply.body);
        reply.body
    }

    async fn take_precedent(&self, team: u32, answered: &Value) {
        // A token's answer is no precedent.
        if answered["resolution"]["by"] == "token:admin" {
            return;
        }
        let name = format!("As {}?", text(&answered["id"]));
        let taken = self
            .ask_aside(
                team,
                &name,
                database_with(json!({"same_as": answered["id"]})),
            )
            .await;
        assert_eq!(taken["resolution"]["source"], "precedent", "{taken}");
        assert_eq!(taken["resolution"]["recalled_from"], answered["id"]);
    }

    async fn allow_in_advance(&self, team: u32, number: u64) {
        let name = format!("Make {number}?");
        let make = |target: &str, run: &str| {
            let command = format!("make {target}");
            let tool =
                json!({"name": "Bash", "command": command, "rule": "make *", "folder": "/work"});
            json!({"kind": "approval", "question": name, "context": command, "project": "p", "run": format!("{run}-{number}"), "tool": tool})
        };
        let earlier = self.w.stage.state().messages.len();
        let first = self.ask_aside(team, &name, make("all", "allowed")).await;
        let card = until("a tool's card", async || {
            self.w.stage.state().messages[earlier..]
                .iter()
                .find(|it| it.text.contains(&name))
                .cloned()
        })
        .await;
        let path = format!("/v1/decisions/{}", text(&first["id"]));
        until("a standing approval", async || {
            self.click(team, 1, &card, "Allow for this run").await;
            let decision = self
                .call(team, Method::GET, &format!("{path}?wait=2"), Value::Null)
                .await;
            (decision.body["approved"] == true).then_some(())
        })
        .await;
        let again = self
            .ask_aside(team, &format!("Again {number}?"), make("test", "allowed"))
            .await;
        assert_eq!(again["resolution"]["source"], "standing", "{again}");
        let elsewhere = with(make("docs", "other"), json!({"deadline": "2s"}));
        let elsewhere = self
            .ask_aside(team, &format!("Elsewhere {number}?"), elsewhere)
            .await;
        // It must have ended before the feed is read, or its webhook would be one too many.
        let path = format!("/v1/decisions/{}?wait=10", text(&elsewhere["id"]));
        let ended = until("an approval of another run to end", async || {
            let decision = self
                .call(team, Method::GET, &path, Value::Null)
                .await
                .is(200);
            (decision["state"] != "open").then_some(decision)
        })
        .await;
        assert!(
            ended["state"] == "expired" && ended["approved"] == false,
            "{ended}"
        );
    }
}
