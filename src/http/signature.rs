//! What a handler's signature says about its route: its entry in the OpenAPI document, and whether
//! it takes a token or a query string.

use axum::{
    Json,
    extract::State,
    http::{Method, StatusCode},
};
use schemars::JsonSchema;
use serde_json::{Value, json};

use super::{
    attachments::Download,
    extract::{Auth, Body, File, Param, Query},
    openapi::Operation,
};
use crate::{
    domain::SealKey,
    wire::{self, Report},
};

/// A handler. `Arguments` is the tuple of its arguments' types.
pub trait Signature<Arguments> {
    const NEEDS_TOKEN: bool;
    const CHECKS_QUERY: bool;

    fn describe(operation: &mut Operation);
}

macro_rules! signature {
    ($($argument:ident),*) => {
        impl<F, R, $($argument),*> Signature<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> R,
            R: Future<Output: Described>,
            $($argument: Described),*
        {
            const NEEDS_TOKEN: bool = $($argument::NEEDS_TOKEN ||)* false;
            const CHECKS_QUERY: bool = $($argument::CHECKS_QUERY ||)* false;

            fn describe(operation: &mut Operation) {
                $($argument::describe(operation);)*
                R::Output::describe(operation);
            }
        }
    };
}

signature!();
signature!(A);
signature!(A, B);
signature!(A, B, C);
signature!(A, B, C, D);
signature!(A, B, C, D, E);

/// An argument of a handler, or its result.
pub trait Described {
    const NEEDS_TOKEN: bool = false;
    /// Whether it refuses unknown fields in the query string.
    const CHECKS_QUERY: bool = false;

    fn describe(_: &mut Operation) {}
}

impl<T> Described for State<T> {}
impl Described for Method {}
impl Described for SealKey {}

impl Described for Auth {
    const NEEDS_TOKEN: bool = true;

    fn describe(operation: &mut Operation) {
        operation.json["security"] = json!([{"token": []}]);
        operation.add_parameter(json!({
            "in": "header",
            "name": wire::TEAM_HEADER,
            "description": "The team in which the operator's token acts",
            "schema": {"type": "string"},
        }));
    }
}

impl<T: JsonSchema> Described for Param<T> {
    fn describe(operation: &mut Operation) {
        let name = operation.path.split(['{', '}']).nth(1);
        let schema = operation.request_schemas().subschema_for::<T>();
        let parameter = json!({"in": "path", "name": name, "required": true, "schema": schema});
        operation.add_parameter(parameter);
    }
}

impl<T: JsonSchema> Described for Query<T> {
    const CHECKS_QUERY: bool = true;

    fn describe(operation: &mut Operation) {
        let query = T::json_schema(operation.request_schemas()).to_value();
        for (name, schema) in query["properties"].as_object().into_iter().flatten() {
            let required = query["required"]
                .as_array()
                .is_some_and(|names| names.contains(&json!(name)));
            operation.add_parameter(json!({
                "in": "query",
                "name": name,
                "required": required,
                "schema": without_null(schema.clone()),
            }));
        }
    }
}

/// A query string has no way to say null.
fn without_null(mut schema: Value) -> Value {
    for field in ["type", "anyOf"] {
        if let Some(Value::Array(kinds)) = schema.get_mut(field) {
            kinds.retain(|kind| kind != "null" && kind["type"] != "null");
        }
    }
    if let Some(fields) = schema.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    schema
}

impl<T: JsonSchema, const LIMIT: usize> Described for Body<T, LIMIT> {
    fn describe(operation: &mut Operation) {
        let schemas = operation.request_schemas();
        let schema = schemas.subschema_for::<T>();
        let required = T::json_schema(schemas).get("required").is_some();
        operation.json["requestBody"] =
            json!({"required": required, "content": {"application/json": {"schema": schema}}});
    }
}

impl Described for File {
    fn describe(operation: &mut Operation) {
        operation.json["requestBody"] =
            json!({"required": true, "content": {"application/octet-stream": {}}});
    }
}

impl Described for Download {
    fn describe(operation: &mut Operation) {
        operation.json["responses"]["200"] =
            json!({"description": "The file", "content": {"application/octet-stream": {}}});
    }
}

impl<T: JsonSchema> Described for Json<T> {
    fn describe(operation: &mut Operation) {
        operation.add_reply::<T>("200", "Done");
    }
}

impl<T: JsonSchema> Described for (StatusCode, Json<T>) {
    fn describe(operation: &mut Operation) {
        let description = "201. Where a `request_id` or an approval is repeated, 200";
        operation.add_reply::<T>("2XX", description);
    }
}

impl Described for wire::EventPage {
    fn describe(operation: &mut Operation) {
        Json::<Self>::describe(operation);
    }
}

impl<T: JsonSchema> Described for Report<T> {
    fn describe(operation: &mut Operation) {
        operation.add_reply::<T>("200", "The report, in the `format` that was asked for");
        for other in ["text/markdown", "text/plain", "image/png"] {
            operation.json["responses"]["200"]["content"][other] = json!({});
        }
    }
}

/// A reply with one header.
impl<H, T: Described> Described for ([H; 1], T) {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

impl Described for String {
    fn describe(operation: &mut Operation) {
        operation.json["responses"]["200"] = json!({"description": "Text", "content": {"*/*": {}}});
    }
}

impl<T: Described, E> Described for Result<T, E> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
        operation.add_reply::<wire::ErrorBody>("default", "A refusal or a failure");
    }
}
