//! Files on cards and in their threads.

use super::*;

const THERE: &str = "in the thread.";

scenario! {
    async fn a_plan_and_a_diff_are_summed_up_on_the_card_and_are_whole_in_its_thread(w) {
        assert!(plan().len() > 150_000);
        w.write("plan.txt", &plan());
        w.write("changes.diff", &diff());
        let approve = "yourcall approve 'Apply?' --key apply --attach plan.txt --attach changes.diff";
        let gate = w.shell(approve);
        let card = w.card_saying("D-1", THERE).await;
        for part in [TOTALS, "destroy aws_db_instance.orders\nreplace aws_instance.web", "40 files changed, +820 −40", "+40 −1 src/part40.py", "and 28 more"] {
            has(&card.text, part);
        }
        lacks(&card.text, "masked");
        assert_eq!(w.files_under(&card), [("plan.txt".to_owned(), plan().into_bytes()), ("changes.diff".to_owned(), diff().into_bytes())]);
        assert_eq!(w.cli(&["attachment", "D-1", "plan.txt"]).await.exits(0), plan());
        has(w.cli(&["show", "D-1"]).await.exits(0), TOTALS);
        w.click_for_reply(1, &card, "Approve").await;
        gate.end().await.exits(0);

        w.shell(approve).end().await.exits(0);
        w.write("changes.diff", &diff().replace("-pass", "-fail"));
        w.shell(&format!("{approve} --no-wait")).end().await.exits(75);
    }
}

scenario! {
    async fn two_pictures_are_on_the_card_and_other_pictures_are_asked_about_afresh(w) {
        let ask = "yourcall ask 'Which header?' -o Light -o Dark --key header --attach light.png --attach dark.png";
        std::fs::write(w.file("light.png"), picture([240, 240, 230])).unwrap();
        std::fs::write(w.file("dark.png"), picture([30, 30, 60])).unwrap();
        let asking = w.shell(ask);
        let card = w.card_saying("D-1", THERE).await;
        has(&card.text, "light.png, then dark.png");
        assert_eq!(w.files_under(&card)[1], ("dark.png".to_owned(), picture([30, 30, 60])));
        let uploads = w.stage.state().messages.clone().split_off(1);
        assert_eq!(card.pictures.len(), 2);
        for (source, upload) in card.pictures.iter().zip(uploads) {
            has(&upload.raw.to_string(), source);
        }
        w.click(1, &card, "2. Dark").await;
        assert_eq!(asking.end().await.exits(0), "Dark\n");

        assert_eq!(w.shell(ask).end().await.exits(0), "Dark\n");
        std::fs::write(w.file("dark.png"), picture([0, 0, 0])).unwrap();
        w.shell(&format!("{ask} --no-wait")).end().await.exits(75);
    }
}

scenario! {
    async fn a_picture_that_the_platform_cannot_draw_yet_does_not_hold_back_approve(w) {
        std::fs::write(w.file("shot.png"), picture([1, 2, 3])).unwrap();
        w.trouble(Call::Edit, 1, Trouble::BadContent);
        w.shell("yourcall approve 'Publish?' --attach shot.png --no-wait").end().await.exits(75);
        let card = w.card_saying("D-1", THERE).await;
        assert_eq!((card.labels()[0], card.pictures.len()), ("Approve", 0));
        w.in_time(eventually("the picture", async || w.card("D-1").await.pictures.pop())).await;
    }
}

scenario! {
    async fn approve_waits_for_the_files_and_a_failed_upload_names_its_remedy(w) {
        w.stage.state().refuses_files = true;
        let file = w.upload("plan.txt", &plan()).await;
        let id = w.ask(deploy(json!({"attachments": [file], "context": "Step.\n".repeat(1_000)}))).await;
        let card = w.card_saying(&id, "could not be put in the thread").await;
        assert!(card.text.contains("files:write") || card.text.contains("lacks a permission"), "{}", card.text);
        let opened = w.click_for_reply(1, &w.slash(1, 1, "pending", &[]).await, "Open").await;
        for shown in w.saying(1, "").iter().chain([&opened]) {
            assert!(!shown.labels().contains(&"Approve"), "{}", shown.text);
        }
        w.posted(database()).await;

        w.stage.state().refuses_files = false;
        w.restart().await;
        w.at_speed(10, w.in_thread(&card, "The whole text, part 1")).await;
        w.idle().await;
        assert_eq!(w.files_under(&card).len(), 1);
        w.click_for_reply(1, &w.saying(1, "The whole text, part").pop().unwrap(), "Approve").await;
        assert_eq!(w.decision(&id).await["approved"], true);
    }
}

scenario! {
    async fn a_card_that_is_posted_again_gets_its_files_again(w) {
        let id = w.ask(deploy(json!({"attachments": [w.upload("build.log", "ok").await]}))).await;
        let first = w.card_saying(&id, THERE).await;
        w.chat.delete(&first).await;
        // Discord tells of a deletion only over the gateway, but a vote has the card edited.
        w.click_for_reply(1, &first, "Edit").await;
        let second = w.card_saying(&id, THERE).await;
        assert_ne!(second.id, first.id);
        assert_eq!(w.files_under(&second).len(), 1);
    }
}

scenario! {
    async fn a_text_that_is_cut_keeps_its_end_and_code_is_drawn_as_it_is(w) {
        let (_, card) = w.posted(deploy(json!({"context": format!("First line\n{}The last line", "  + a = 1\n".repeat(1_500))}))).await;
        for part in ["```\nFirst line\n  + a = 1\n", "\n…\n  + a = 1\n", "The last line\n```"] {
            has(&card.text, part);
        }
        let (_, card) = w.posted(deploy(json!({"context": plan()[plan().len() - 9_000..]}))).await;
        assert_eq!(card.text.matches(TOTALS).count(), 2);
        let (_, card) = w.posted(deploy(json!({"context": "echo built `date` *now* <@U1>"}))).await;
        has(&card.text, "```\necho built `date` *now* <@U1>\n```");
        let options = json!([{"label": "Wide", "preview": "  +--+\n  |__|"}, {"label": "Run", "command": "echo `id`"}]);
        let (_, card) = w.posted(json!({"question": "Which?", "options": options})).await;
        has(&card.text, "```\n  +--+\n  |__|\n```");
        has(&card.text, "```\necho `id`\n```");
    }
}
