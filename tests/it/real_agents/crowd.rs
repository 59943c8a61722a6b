//! Many agents at once.

use futures_util::future::join_all;

use super::*;

const REPOSITORIES: [&str; 3] = ["shop", "billing", "blog"];

/// Waits until each repository has one open card that shows all of its agents.
async fn cards_showing(w: &World, subject: &str, lead_in: &str) -> Vec<Shown> {
    slowly(subject, async || {
        let cards = w.saying(1, subject);
        let shown: usize = cards
            .iter()
            .map(|card| card.text.matches(lead_in).count())
            .sum();
        (shown == 10).then_some(cards)
    })
    .await
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn ten_agents_in_three_repositories_cost_six_cards() {
    let w = World::on(Route::SlackHttp).await;
    let mut desks = Vec::new();
    for number in 0..10 {
        let desk = Desk::new(&w, REPOSITORIES[number % 3]).await;
        desk.run("yourcall init claude-code --approve Bash").await;
        desks.push(desk);
    }
    let flags = "--permission-prompt-tool mcp__yourcall__permission_prompt";
    let running: Vec<Running> = desks.iter().map(|desk| desk.claude(flags)).collect();

    for (number, turn) in join_all(desks.iter().map(Desk::turn))
        .await
        .into_iter()
        .enumerate()
    {
        turn.uses(
            &format!("Cargo {number} is ready."),
            "AskUserQuestion",
            own_question(),
        );
    }
    for card in cards_showing(&w, "Which port?", "is ready.").await {
        w.click(1, &card, "2. Hull").await;
    }
    for (number, desk) in desks.iter().enumerate() {
        let command = json!({"command": "git config --add ship.ped yes"});
        desk.hears("\"Hull\"")
            .await
            .uses(&format!("Cargo {number} has left."), "Bash", command);
    }
    for card in cards_showing(&w, "command: git config", "has left.").await {
        w.click(1, &card, "Approve").await;
        w.told(1).await;
    }
    for desk in &desks {
        let turn = desk.turn().await;
        lacks(&turn.news(), "Not approved");
        turn.says("Done.");
    }
    for claude in running {
        claude.end().await.exits(0);
    }

    assert_eq!(
        w.saying(1, "Which port?").len() + w.saying(1, "May Claude Code").len(),
        6
    );
    assert_eq!(
        w.saying(1, "").len() - w.saying(1, "asks in this thread").len(),
        6
    );
    assert_eq!(decision_count(&w).await, 20);
    assert_eq!(agents(&w).await.len(), 10);
    has(&desks[0].run("git config --get-all ship.ped").await, "yes");
}
