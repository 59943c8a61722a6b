//! A backup owner's approval counts, and can be revoked, like an owner's.

use super::*;
use crate::support::json::count;

async fn set_backups(w: &World, people: &[u32]) {
    let backups: Vec<String> = people.iter().map(|&who| w.chat.person(who)).collect();
    w.change_team(json!({"backups": backups})).await;
}

/// Opens an approval, and waits until the backup, person 6, may approve it.
async fn escalated_approval(w: &World, quorum: u32) -> String {
    set_backups(w, &[6]).await;
    let id = w.ask(deploy(json!({"quorum": quorum}))).await;
    escalate(w).await;
    id
}

async fn approvals(w: &World, id: &str) -> usize {
    count(&w.decision(id).await["approvals"])
}

scenario! {
    async fn a_removed_backups_approval_no_longer_counts(w) {
        let id = escalated_approval(w, 2).await;
        has(&vote(w, 6, &id, "Approve").await, "still open");
        set_backups(w, &[]).await;
        assert_eq!(approvals(w, &id).await, 0);
        has(&w.live_card(&id).await.text, "0 of 2");

        has(&vote(w, 1, &id, "Approve").await, "still open");
        has(&vote(w, 2, &id, "Approve").await, "Approved");
    }
}

scenario! {
    async fn changing_the_backups_clears_approvals_only_once_backups_may_approve(w) {
        let id = w.ask(deploy(json!({"quorum": 2}))).await;
        vote(w, 1, &id, "Approve").await;
        set_backups(w, &[6]).await;
        assert_eq!(approvals(w, &id).await, 1);

        escalate(w).await;
        set_backups(w, &[6, 4]).await;
        assert_eq!(approvals(w, &id).await, 0);
    }
}

scenario! {
    async fn a_removed_backups_verdict_does_not_stand_for_the_identical_request(w) {
        let id = escalated_approval(w, 1).await;
        has(&vote(w, 6, &id, "Approve").await, "Approved");
        let standing = w.pipeline().post("/v1/decisions", deploy(json!({}))).await.is(200);
        assert_eq!(standing["approved"], true);

        set_backups(w, &[]).await;
        assert_eq!(verdict(&w.asked(deploy(json!({}))).await), "open");
        assert_eq!(w.decision(&id).await["approved"], true);
    }
}

scenario! {
    async fn a_backup_revokes_while_the_approval_is_open(w) {
        let id = escalated_approval(w, 2).await;
        vote(w, 6, &id, "Approve").await;
        assert_eq!(approvals(w, &id).await, 1);
        vote(w, 6, &id, "Revoke").await;
        assert_eq!(approvals(w, &id).await, 0);
    }
}

scenario! {
    async fn a_backup_revokes_a_verdict_that_was_not_picked_up(w) {
        let id = escalated_approval(w, 1).await;
        has(&vote(w, 6, &id, "Approve").await, "Approved");
        vote(w, 6, &id, "Revoke").await;
        assert_eq!(w.verdict_of(&id).await, "open");
        assert_eq!(approvals(w, &id).await, 0);
    }
}
