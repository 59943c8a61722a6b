//! The routes for attached files.

use axum::{
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};

use super::{
    ApiError, Created, Shared, created_or_found,
    extract::{Auth, File, Param, Query},
};
use crate::{
    domain::{Attachment, SealKey},
    wire,
};

/// A file's bytes, which no browser is to draw.
pub struct Download(Vec<u8>);

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        ([(header::X_CONTENT_TYPE_OPTIONS, "nosniff")], self.0).into_response()
    }
}

pub async fn upload(
    State(context): Shared,
    Auth(caller): Auth,
    key: SealKey,
    Query(query): Query<wire::UploadQuery>,
    File(file): File,
) -> Created<Attachment> {
    let (attachment, is_new) = context.app.upload(&caller, query.name, file, key).await?;
    created_or_found(attachment, is_new)
}

pub async fn download(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<String>,
) -> Result<Download, ApiError> {
    Ok(Download(
        context.app.attachment_content(caller.team, &id).await?,
    ))
}
