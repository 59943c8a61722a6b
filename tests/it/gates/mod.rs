//! Approving real work: its files, its secrets, its edits, and GitHub's workflows.

mod action;
mod attachments;
mod editing;
mod reruns;
mod secrets;
mod storage;

use crate::support::*;

const TOTALS: &str = "Plan: 700 to add, 0 to change, 2 to destroy";

/// A plan of about 150 KB, whose losses are in its middle.
fn plan() -> String {
    let mut plan = "Terraform will perform the following actions:\n\n".to_owned();
    for number in 0..699 {
        plan += &format!(
            "  # aws_route53_record.shop[{number}] will be created\n  + resource \"aws_route53_record\" \"shop\" {{\n      \
             + fqdn = (known after apply)\n      + name = \"shop-{number}.example.com\"\n      + ttl  = 300\n      + id   = (known after apply)\n      + type = \"CNAME\"\n    }}\n\n"
        );
        if number == 350 {
            plan += "  # aws_db_instance.orders will be destroyed\n\n  # aws_instance.web must be replaced\n\n";
        }
    }
    format!("{plan}{TOTALS}.\n")
}

/// A diff of 40 files, of which the last is the largest.
fn diff() -> String {
    let file = |number: usize| {
        let path = format!("src/part{number}.py");
        let lines = "+token = base64.b64encode(raw)\n".repeat(number);
        format!(
            "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1,{number} @@\n-pass\n{lines}"
        )
    };
    (1..=40).map(file).collect()
}

/// A picture of one colour.
fn picture(colour: [u8; 3]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 64, 40);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&colour.repeat(64 * 40))
        .unwrap();
    bytes
}

fn deploy(fields: Value) -> Value {
    with(
        json!({"kind": "approval", "question": "Deploy?", "key": "deploy", "subject": "4f2a91c"}),
        fields,
    )
}

impl World {
    /// Returns the attachment, for a request.
    async fn upload(&self, name: &str, text: &str) -> Value {
        let path = format!("/v1/attachments?name={name}");
        let reply = self
            .pipeline()
            .send(reqwest::Method::POST, &path, text.to_owned())
            .await;
        assert!(matches!(reply.status, 200 | 201), "{}", reply.body);
        reply.body
    }

    fn files_under(&self, card: &Shown) -> Vec<(String, Vec<u8>)> {
        let messages = self.stage.state().messages.clone();
        let in_thread = messages
            .into_iter()
            .filter(|message| message.thread.as_ref() == Some(&card.id));
        in_thread.filter_map(|message| message.file).collect()
    }
}
