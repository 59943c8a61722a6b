//! The parts of Block Kit that messages are made of.

use serde::Serialize;
use serde_json::Value;

use super::rich_text::Part;

#[derive(Serialize)]
pub struct Message {
    pub text: String,
    pub parse: &'static str,
    pub blocks: Vec<Block>,
    /// An object with the method's other arguments.
    #[serde(flatten)]
    pub arguments: Value,
}

impl Message {
    pub fn with(self, arguments: Value) -> Self {
        Self { arguments, ..self }
    }
}

#[derive(Serialize)]
pub struct Block {
    #[serde(flatten)]
    pub content: Content,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block_id: Option<String>,
}

impl From<Content> for Block {
    fn from(content: Content) -> Self {
        Self {
            content,
            block_id: None,
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content {
    RichText {
        elements: Vec<Part>,
    },
    Context {
        elements: [Text; 1],
    },
    Actions {
        elements: Vec<Button>,
    },
    Image {
        slack_file: FileId,
        alt_text: String,
        title: Text,
    },
}

#[derive(Serialize)]
pub struct FileId {
    pub id: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Text {
    Mrkdwn {
        text: String,
        verbatim: bool,
    },
    #[serde(rename = "plain_text")]
    Plain {
        text: String,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "button")]
pub struct Button {
    pub text: Text,
    pub action_id: String,
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<&'static str>,
}
