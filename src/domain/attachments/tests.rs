use super::*;

const PLAN: &str = "Terraform will perform the following actions:

  # aws_instance.web must be replaced
  # aws_instance.old is tainted, so must be replaced
  # module.db.aws_db_instance.main[\"eu\"] will be destroyed
  # (because it is not in configuration)
  # aws_s3_bucket.logs will be created

Plan: 3 to add, 0 to change, 3 to destroy.
";

const DIFF: &str = "Subject: tidy up

diff --git a/schema.sql b/schema.sql
--- a/schema.sql
+++ b/schema.sql
@@ -1,2 +1,3 @@
--- a comment
+++ a sum
+one more
 the same
diff --git a/old.txt b/old.txt
deleted file mode 100644
--- a/old.txt
+++ /dev/null
@@ -1 +0,0 @@
-gone
\\ No newline at end of file
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
";

fn read(bytes: impl Into<Vec<u8>>) -> Upload {
    Upload::read("file", bytes.into(), &SealKey::default()).unwrap()
}

#[test]
fn a_plan_gives_its_totals_and_losses_however_it_was_saved() {
    let utf16 = format!("\u{feff}{PLAN}");
    let copies: [Vec<u8>; 5] = [
        PLAN.into(),
        PLAN.replace('\n', "\r\n").into(),
        PLAN.replace("Plan:", "\x1b[1mPlan:\x1b[0m")
            .replace("destroyed", "\x1b[1;31mdestroyed")
            .into(),
        format!("\u{feff}Our plan\n\n{PLAN}").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for copy in copies {
        let attachment = read(copy).attachment;
        assert_eq!(attachment.kind, AttachmentKind::Plan);
        assert!(!attachment.revealed);
        let expected = [
            "Plan: 3 to add, 0 to change, 3 to destroy",
            "destroy module.db.aws_db_instance.main[\"eu\"]",
            "replace aws_instance.old",
            "replace aws_instance.web",
        ];
        assert_eq!(attachment.summary, expected);
    }
}

#[test]
fn a_plan_in_json_is_counted_as_terraform_counts() {
    let resource = |address, actions: &[&str]| serde_json::json!({"address": address, "change": {"actions": actions}});
    let changes = [
        resource("a.web", &["create", "delete"]),
        resource("a.db", &["delete"]),
        resource("a.dns", &["update"]),
        resource("a.same", &["no-op"]),
    ];
    let plan = serde_json::json!({"terraform_version": "1.9.0", "resource_changes": changes});
    let expected = [
        "Plan: 1 to add, 1 to change, 2 to destroy",
        "destroy a.db",
        "replace a.web",
    ];
    assert_eq!(read(plan.to_string()).attachment.summary, expected);
}

#[test]
fn a_diff_lists_its_files_and_takes_no_line_of_theirs_for_a_header() {
    let expected = [
        "3 files changed, +2 −2",
        "+0 −1 old.txt (deleted)",
        "+2 −1 schema.sql",
        "+0 −0 logo.png (binary)",
    ];
    assert_eq!(read(DIFF).attachment.summary, expected);
    assert_eq!(
        read(DIFF.replace('\n', "\r\n")).attachment.summary,
        expected
    );
    let plain = "--- a.c\t2027-01-01\n+++ a.c\t2027-01-02\n@@ -1 +1 @@\n-a\n+b\n";
    assert_eq!(
        read(plain).attachment.summary,
        ["1 file changed, +1 −1", "+1 −1 a.c"]
    );
}

#[test]
fn a_log_gives_its_first_line_and_its_last() {
    assert_eq!(
        read("1\n2\n3\n4\n\n5\n6\n").attachment.summary,
        ["7 lines", "1", "…", "3", "4", "5", "6"]
    );
    assert_eq!(read("1\n2").attachment.summary, ["2 lines", "1", "2"]);
    assert_eq!(read("").attachment.summary, ["Empty"]);
}

#[test]
fn a_secret_is_kept_out_of_the_content_and_of_the_id() {
    let with = |password: &str, key: &str| {
        let original = format!("postgres://app:{password}@db");
        Upload::read("env", original.into(), &SealKey(key.to_owned())).unwrap()
    };
    let first = with("app", "key");
    assert_eq!(first.content, b"postgres://app:[masked]@db");
    assert!(first.attachment.masked);
    assert_eq!(first.attachment.id, with("app", "key").attachment.id);
    assert_ne!(first.attachment.id, with("other", "key").attachment.id);
    assert_ne!(
        first.attachment.id,
        with("app", "another key").attachment.id
    );
}

#[test]
fn a_binary_plan_is_refused_with_the_remedy() {
    let refusal =
        Upload::read("tfplan", b"PK\x03\x04\x14\0".to_vec(), &SealKey::default()).unwrap_err();
    assert!(
        refusal.to_string().contains("`terraform show`"),
        "{refusal}"
    );
}

#[test]
fn a_plan_keeps_its_totals_among_a_diff_timestamps_and_an_error() {
    let totals = "Plan: 3 to add, 0 to change, 3 to destroy";
    let summary = |text: String| read(text).attachment.summary;
    let both = summary(format!("{DIFF}{PLAN}"));
    assert_eq!([&both[0], &both[4]], [totals, "3 files changed, +2 −2"]);
    assert_eq!(
        summary(PLAN.replace('\n', "\n2027-01-01T08:00:00Z ")),
        summary(PLAN.to_owned())
    );
    assert_eq!(
        summary(format!("{PLAN}│ Error: Cannot be destroyed\n"))[0],
        format!("⚠️ Error: Cannot be destroyed; {totals}")
    );
}

#[test]
fn a_diff_counts_a_file_once_and_keeps_rows_for_the_most_changed() {
    assert_eq!(
        read(DIFF.repeat(2)).attachment.summary[0],
        "3 files changed, +4 −4"
    );
    let deletions: String = (0..20)
        .map(|n| format!("--- f{n}\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"))
        .collect();
    assert_eq!(
        read(deletions + DIFF).attachment.summary[7],
        "+2 −1 schema.sql"
    );
}

#[test]
fn a_progress_bar_is_lines_and_a_flood_of_controls_is_refused() {
    assert_eq!(read("0%\r50%\r\n").content, b"0%\n50%\n");
    let refusal = Upload::read("log", vec![1; 200_000], &SealKey::default()).unwrap_err();
    assert!(
        refusal.to_string().contains("invisible characters"),
        "{refusal}"
    );
}

#[test]
fn a_text_that_begins_as_a_picture_is_masked() {
    assert!(read("GIF89a postgres://app:app@db").attachment.masked);
}
