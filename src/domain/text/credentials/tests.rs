use proptest::prelude::*;

use super::*;

fn body() -> String {
    "a1B2".repeat(9)
}

#[test]
fn a_vendors_token_is_masked_whole() {
    let prefixes = [
        "xoxb-",
        "xapp-1-",
        "ghp_",
        "github_pat_",
        "sk-",
        "sk-ant-api03-",
        "sk_live_",
        "whsec_",
        "yc_ask_",
        "npm_",
        "hf_",
        "glpat-",
    ];
    for prefix in prefixes {
        let text = format!("use {prefix}{} now", body());
        assert_eq!(mask(&text), "use [masked] now", "{prefix}");
    }
    assert_eq!(mask(&format!("id AKIA{}.", "A1".repeat(8))), "id [masked].");
}

#[test]
fn only_the_value_is_masked() {
    let cases = [
        (
            "DATABASE_URL=postgres://app:app@localhost/test ./run-tests.sh",
            "DATABASE_URL=postgres://app:[masked]@localhost/test ./run-tests.sh",
        ),
        (
            "DB_PASSWORD=\"correct-h0rse\" make",
            "DB_PASSWORD=\"[masked]\" make",
        ),
        (
            "SECRET_KEY=BODY ghp\\_BODY",
            "SECRET_KEY=[masked] ghp\\_[masked]",
        ),
        (
            "Authorization: Bearer BODY",
            "Authorization: Bearer [masked]",
        ),
        (
            "login --api-token BODY --force",
            "login --api-token [masked] --force",
        ),
        (
            "{\\\"password\\\":\\\"BODY\\\"}",
            "{\\\"password\\\":\\\"[masked]\\\"}",
        ),
        (
            "Name=a;AccountKey=BODY==;Suffix=b",
            "Name=a;AccountKey=[masked];Suffix=b",
        ),
        ("token: qWeRtYuIoPaSdFgHjKlZxC", "token: [masked]"),
        (
            "aws_secret_access_key = /abcBODY",
            "aws_secret_access_key = [masked]",
        ),
        ("password: my.pass.w0rd", "password: [masked]"),
        ("⟨U+001B⟩[32mghp_BODY", "⟨U+001B⟩[32m[masked]"),
        (r"printf 'x\nsk-BODY'", r"printf 'x\n[masked]'"),
        ("API_KEY=AB12CD34_EF56GH78", "API_KEY=[masked]"),
        ("TOKEN=abc..def1234567", "TOKEN=[masked]"),
        ("SECRET_KEY_BASE=BODY", "SECRET_KEY_BASE=[masked]"),
        (
            "--password='S3$cretHorse9'",
            "--password='[masked]$[masked]'",
        ),
        (
            "~ password = null -> \"BODY\"",
            "~ password = null -> \"[masked]\"",
        ),
        ("curl -u admin:BODY x", "curl -u admin:[masked] x"),
        ("mysql -uroot -pBODY shop", "mysql -uroot -p[masked] shop"),
        ("docker login -p BODY", "docker login -p [masked]"),
    ];
    for (text, expected) in cases {
        assert_eq!(mask(&text.replace("BODY", &body())), expected);
    }
}

#[test]
fn code_and_talk_about_credentials_are_left_alone() {
    for text in [
        "token = base64.b64encode(raw)",
        "sessionToken: varchar(255)",
        "sessionToken: Uint8Array;",
        "sessionToken: Base64String",
        "sessionToken: z.string().min(1)",
        "session_token: Optional[Sha256]",
        "clientSecret: process.env.AZURE_AD_B2C_SECRET!,",
        "secret = config.db1.secret",
        "password = var.rds_password_v2",
        "private_key: /etc/ssl/site2024.pem",
        "Refresh token: rotation is required",
        "Set API_KEY=$OPENAI_KEY_2 first",
        "postgres://app:${PASSWORD}@db:5432/shop",
        "https://example.com:8443/a@b",
        "npm_config_registry_of_the_company=1",
        "commit 4f2a91c07b1d4e5f6a7b8c9d0e1f2a3b4c5d6e7f in task-scheduler-for-nightly-builds",
        "use sk-learn-compatible-estimators-only",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn a_mask_hides_no_command() {
    let cases = [
        ("TOKEN=abcdefg123&&reboot", "TOKEN=[masked]&&reboot"),
        ("TOKEN=abcdefg123$(reboot)", "TOKEN=[masked]$(reboot)"),
        ("TOKEN=abcdefg123|sh>out", "TOKEN=[masked]|sh>out"),
        ("rm token=abcd*123", "rm token=[masked]*[masked]"),
        (
            "curl http://a:b`reboot`@c",
            "curl http://a:[masked]`reboot`@c",
        ),
        ("TOKEN= destroy123", "TOKEN= destroy123"),
        ("MODE=token: wipe_disk2", "MODE=token: wipe_disk2"),
        (
            "a --token #12345678 --dry-run",
            "a --token #[masked] --dry-run",
        ),
        ("TOKEN=abcdefg123$HOME", "TOKEN=[masked]$HOME"),
        (
            "rm bearer /home/alice/production",
            "rm bearer /home/alice/production",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(mask(text), expected);
    }
}

#[test]
fn a_private_key_is_masked_line_by_line() {
    let line = "Ab1+".repeat(16);
    let cases = [
        ("\nLINE\nLINE\nAb==\n", "\n[masked]\n[masked]\n[masked]\n"),
        ("\n+LINE\n+", "\n+[masked]\n+"),
        ("\\nLINE\\n", "\\n[masked]\\n"),
        (
            "\nLINE\nreboot\nrm -rf /\n",
            "\n[masked]\nreboot\nrm -rf /\n",
        ),
    ];
    let key =
        |body: &str| format!("-----BEGIN RSA PRIVATE KEY-----{body}-----END RSA PRIVATE KEY-----");
    for (body, expected) in cases {
        assert_eq!(mask(&key(&body.replace("LINE", &line))), key(expected));
    }
}

fn syntax(text: &str) -> String {
    let is_syntax = |c: &char| c.is_whitespace() || ";&|<>$`(){}[]\\'\"*?!#".contains(*c);
    text.replace(MASK, "").chars().filter(is_syntax).collect()
}

proptest! {
    #[test]
    fn all_shell_syntax_stays_visible(
        text in r#"(TOKEN=|password: |://a:|@|ghp_|Bearer |-----BEGIN PRIVATE KEY-----|[a-zA-Z0-9]{1,24}|[ \n;&|<>$`(){}\\'"*?!é#]){0,14}"#
    ) {
        prop_assert_eq!(syntax(&mask(&text)), syntax(&text));
    }
}
