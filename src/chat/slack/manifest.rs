//! The Slack app's manifest.

use serde_json::Value;
use url::Url;

const MANIFEST: &str = include_str!("../../../deploy/slack-manifest.json");

/// The scopes that an app of version 0.1.0 lacks, with what each adds. The bot works without them.
pub const OPTIONAL_SCOPES: [(&str, &str); 3] = [
    (
        "files:read",
        "reads a file that is dropped in a plan's thread",
    ),
    ("channels:join", "joins a public channel by itself"),
    (
        "users:read",
        "knows deactivated owners, and colleagues on Enterprise Grid",
    ),
];

fn manifest() -> Value {
    serde_json::from_str(MANIFEST).expect("the manifest is JSON")
}

pub fn scopes() -> Vec<String> {
    serde_json::from_value(manifest()["oauth_config"]["scopes"]["bot"].take())
        .expect("the manifest lists scopes")
}

/// Opens Slack's page that creates the app.
pub fn creation_link() -> Url {
    let query = [("new_app", "1"), ("manifest_json", &manifest().to_string())];
    Url::parse_with_params("https://api.slack.com/apps", query).expect("the address is valid")
}
