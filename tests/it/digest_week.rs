//! A scripted week for two teams, across the night in which Berlin's clocks go forward.

use crate::support::{world::Api, *};

/// A question of the script, and what becomes of it.
struct Line {
    /// In UTC.
    at: &'static str,
    key: &'static str,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// After this many minutes.
    Accepted(u64),
    Overridden(u64),
    Custom(u64),
    Express,
    Remembered,
}

use Fate::*;

const SCRIPT: [Line; 12] = [
    Line {
        at: "03-22T10:00",
        key: "cache",
        fate: Accepted(4),
    },
    Line {
        at: "03-23T10:00",
        key: "queue",
        fate: Overridden(30),
    },
    Line {
        at: "03-24T10:00",
        key: "logs",
        fate: Express,
    },
    Line {
        at: "03-25T10:00",
        key: "store",
        fate: Overridden(20),
    },
    Line {
        at: "03-25T12:00",
        key: "search",
        fate: Accepted(7),
    },
    Line {
        at: "03-26T09:00",
        key: "store",
        fate: Overridden(3),
    },
    Line {
        at: "03-26T11:00",
        key: "region",
        fate: Custom(95),
    },
    Line {
        at: "03-26T14:00",
        key: "region",
        fate: Remembered,
    },
    Line {
        at: "03-27T23:30",
        key: "backups",
        fate: Express,
    },
    Line {
        at: "03-28T00:30",
        key: "store",
        fate: Overridden(60),
    },
    Line {
        at: "03-28T12:00",
        key: "mail",
        fate: Accepted(11),
    },
    Line {
        at: "03-28T15:00",
        key: "metrics",
        fate: Accepted(1),
    },
];

/// The figures of the script's lines between two times, worked out from the script alone.
fn figures(from: &str, to: &str) -> [String; 5] {
    let fates: Vec<Fate> = SCRIPT
        .iter()
        .filter(|line| (from..to).contains(&line.at))
        .map(|line| line.fate)
        .collect();
    let mut waits: Vec<u64> = fates
        .iter()
        .filter_map(|fate| {
            if let Accepted(m) | Overridden(m) | Custom(m) = fate {
                Some(m * 60)
            } else {
                None
            }
        })
        .collect();
    waits.sort();
    let spell = |seconds: u64| match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, m, 0) => format!("{m}m"),
        (0, m, s) => format!("{m}m {s}s"),
        (h, 0, _) => format!("{h}h"),
        (h, m, _) => format!("{h}h {m}m"),
    };
    let (n, accepted) = (
        waits.len(),
        fates
            .iter()
            .filter(|fate| matches!(fate, Accepted(_)))
            .count(),
    );
    let or_none = |value: &dyn Fn() -> String| if n == 0 { "none".to_owned() } else { value() };
    [
        fates.len().to_string(),
        or_none(&|| {
            spell(if n % 2 == 1 {
                waits[n / 2]
            } else {
                (waits[n / 2 - 1] + waits[n / 2]) / 2
            })
        }),
        or_none(&|| {
            spell(
                *waits
                    .iter()
                    .find(|&&w| 10 * waits.iter().filter(|&&other| other <= w).count() >= 9 * n)
                    .unwrap(),
            )
        }),
        or_none(&|| {
            format!(
                "{:.0}%, {accepted} of {n}",
                100.0 * accepted as f64 / n as f64
            )
        }),
        fates
            .iter()
            .filter(|fate| **fate == Remembered)
            .count()
            .to_string(),
    ]
}

/// The figures are one tap from the digest.
async fn shows_figures(w: &World, digest: &Shown, [before, from, to]: [&str; 3]) {
    // A digest whose post is not recorded by the next morning is covered again by that day's.
    w.idle().await;
    let page = w
        .click_for_reply(1, digest, "Figures")
        .await
        .text
        .replace('*', "");
    let (now, previous) = (figures(from, to), figures(before, from));
    has(&page, &format!("{} settled:", now[0]));
    for (index, name) in (1..).zip(["Median time to answer", "90th percentile", "★ accepted"]) {
        has(
            &page,
            &format!("{name}: {} (before: {})", now[index], previous[index]),
        );
    }
    assert_eq!(
        page.contains(&format!("{} from memory", now[4])),
        now[4] != "0",
        "{page}"
    );
}

/// Asks the line's question of both teams, and has it end as the script says.
async fn act(w: &World, teams: &[(Api, u32)], index: usize) {
    let Line { at, key, fate } = &SCRIPT[index];
    w.clock.set(at);
    let run = if *fate == Express {
        "nightly".to_owned()
    } else {
        format!("build-{index}")
    };
    let request = json!({
        "question": format!("Which {key} for the shop?"), "key": key, "options": ["Managed", "Self-hosted"], "run": run,
        "project": "shop", "scope": if *key == "region" { "project" } else { "run" },
        "recommendation": {"option": "managed", "rationale": "Nothing to operate"},
    });
    let mut cards = Vec::new();
    for (api, channel) in teams {
        let id = api.post("/v1/decisions", request.clone()).await.is(201)["id"]
            .as_str()
            .unwrap()
            .to_owned();
        if !matches!(fate, Express | Remembered) {
            let path = format!("/v1/decisions/{id}");
            eventually("the card", async || {
                api.get(&path).await.body["delivery"][0]["url"]
                    .as_str()
                    .map(drop)
            })
            .await;
            cards.push((
                api,
                path,
                w.saying(*channel, &format!("Which {key} for"))
                    .pop()
                    .unwrap(),
            ));
        }
    }
    let (Accepted(minutes) | Overridden(minutes) | Custom(minutes)) = fate else {
        return;
    };
    w.clock.advance(minutes * 60);
    for (api, path, card) in cards {
        match fate {
            // Nobody collects the last answer.
            _ if *key == "metrics" => {
                let admin = w
                    .admin()
                    .in_team(if card.channel == 1 { "default" } else { "ops" });
                admin
                    .post(&format!("{path}/answer"), json!({"option": "managed"}))
                    .await
                    .is(200);
                continue;
            }
            Custom(_) => {
                w.chat
                    .submit(
                        2,
                        &w.open_form(2, &card).await,
                        "Frankfurt, near our users",
                        None,
                    )
                    .await
            }
            _ => {
                w.click(
                    1,
                    &card,
                    if matches!(fate, Accepted(_)) {
                        "1"
                    } else {
                        "2"
                    },
                )
                .await
            }
        }
        for part in ["waiting for the pipeline", "picked up"] {
            eventually(part, async || {
                w.saying(card.channel, part)
                    .into_iter()
                    .find(|it| it.id == card.id)
            })
            .await;
            api.get(&path).await.is(200);
        }
    }
}

fn picture(digest: &Shown) -> String {
    let ids = regex::Regex::new(r"/p\d{10,}|/\d{15,}").unwrap();
    format!(
        "{}\n\n{:?}",
        ids.replace_all(&digest.text, "/MESSAGE"),
        digest.labels()
    )
}

scenario! {
    async fn a_week_is_digested_daily_for_one_team_and_weekly_for_another(w) {
        const DIGEST: &str = "igest for the team";
        w.clock.set("03-22T08:30");
        w.admin().post("/v1/teams", json!({"name": "ops"})).await.is(201);
        w.set_team("ops", &[3], &[w.chat.person(1), w.chat.person(2)]).await;
        has(&w.slash(1, 1, "settings", &[("digest", "weekdays at 9am Europe/Berlin")]).await.text, "mon-fri 09:00 Europe/Berlin");
        w.cli(&["team", "set", "ops", "--digest", "weekly mon 09:00 Europe/Berlin"]).await.exits(0);
        let teams = [(w.pipeline(), 1), (w.new_token("ops", json!({"role": "ask"})).await, 3)];
        for (api, _) in &teams {
            api.put("/v1/runs/nightly", json!({"mode": "express"})).await.is(200);
        }

        let mornings = ["03-19T08:00", "03-22T08:00", "03-23T08:00", "03-24T08:00", "03-25T08:00", "03-26T08:00", "03-29T07:00"];
        let mut last = Shown::default();
        for (day, times) in mornings.windows(3).enumerate() {
            for index in (0..SCRIPT.len()).filter(|&index| (times[1]..times[2]).contains(&SCRIPT[index].at)) {
                act(w, &teams, index).await;
            }
            if day == 4 {
                w.clock.set("03-29T01:00");
                w.posted(database_with(json!({"deadline": "8h"}))).await;
                w.clock.set("03-29T06:59");
                w.restart().await;
                assert_eq!((w.saying(1, DIGEST).len(), w.saying(3, DIGEST).len()), (4, 0));
            }
            w.clock.set(times[2]);
            last = w.nth_saying(1, DIGEST, day + 1).await;
            shows_figures(w, &last, times.try_into().unwrap()).await;
            assert_eq!(last.pinged, Vec::<String>::new());
        }
        let platform = w.chat.channel(1).split(':').next().unwrap().to_owned();
        insta::assert_snapshot!(format!("daily_digest_{platform}"), picture(&last));

        let weekly = w.nth_saying(3, DIGEST, 1).await;
        shows_figures(w, &weekly, ["03-15T08:00", "03-22T08:00", "03-29T07:00"]).await;
        insta::assert_snapshot!(format!("weekly_digest_{platform}"), picture(&weekly));
        let (png, alt) = eventually("the chart", async || w.saying(3, "").pop()?.image).await;
        assert!(png.starts_with(b"\x89PNG") && png.len() < 50_000);
        // The night's two fall on Sunday in Berlin, though one is on Saturday in UTC.
        has(&alt, "Fri 26 Mar: 2 by people, 1 automatic; Sat 27 Mar: 0 by people, 0 automatic; Sun 28 Mar: 3 by people, 1 automatic");
        assert!(w.saying(1, "").iter().all(|message| message.image.is_none()));
        std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/chart.png"), png).unwrap();
    }
}
