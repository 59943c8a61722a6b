//! The OpenAPI document, made from the signatures of the handlers as their routes are added.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::State,
    handler::Handler,
    http::{Method, StatusCode},
    routing::{MethodFilter, on},
};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

use super::{
    Context,
    extract::{Auth, Body, Param, Query},
};
use crate::wire::{self, Report};

/// One route's entry, while it is written.
pub struct Operation<'a> {
    document: &'a mut Document,
    path: &'static str,
    json: Value,
}

pub struct Document {
    paths: Value,
    /// What may be left out of a request is always there in a reply, so a type has a schema for each.
    requests: SchemaGenerator,
    replies: SchemaGenerator,
}

/// A part of a handler's signature.
pub trait Described {
    fn describe(_: &mut Operation) {}
}

impl Operation<'_> {
    fn parameter(&mut self, parameter: Value) {
        self.json["parameters"]
            .as_array_mut()
            .expect("made with the operation")
            .push(parameter);
    }

    fn reply<T: JsonSchema>(&mut self, status: &str, description: &str) {
        let schema = self.document.replies.subschema_for::<T>();
        self.json["responses"][status] = json!({"description": description, "content": {"application/json": {"schema": schema}}});
    }
}

impl<T> Described for State<T> {}
impl Described for Method {}

impl Described for Auth {
    fn describe(operation: &mut Operation) {
        operation.json["security"] = json!([{"token": []}]);
        let description = "The team in which the operator's token acts";
        operation.parameter(json!({"in": "header", "name": wire::TEAM_HEADER, "description": description, "schema": {"type": "string"}}));
    }
}

impl<T: JsonSchema> Described for Param<T> {
    fn describe(operation: &mut Operation) {
        let (name, schema) = (
            operation.path.split(['{', '}']).nth(1),
            operation.document.requests.subschema_for::<T>(),
        );
        operation
            .parameter(json!({"in": "path", "name": name, "required": true, "schema": schema}));
    }
}

impl<T: JsonSchema> Described for Query<T> {
    fn describe(operation: &mut Operation) {
        let query = T::json_schema(&mut operation.document.requests).to_value();
        for (name, schema) in query["properties"].as_object().into_iter().flatten() {
            let required = query["required"]
                .as_array()
                .is_some_and(|all| all.contains(&json!(name)));
            operation.parameter(
                json!({"in": "query", "name": name, "required": required, "schema": not_null(schema.clone())}),
            );
        }
    }
}

/// A query string has no way to say null.
fn not_null(mut schema: Value) -> Value {
    for field in ["type", "anyOf"] {
        if let Some(Value::Array(kinds)) = schema.get_mut(field) {
            kinds.retain(|kind| kind != "null" && kind["type"] != "null");
        }
    }
    schema
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null()));
    schema
}

impl<T: JsonSchema> Described for Body<T> {
    fn describe(operation: &mut Operation) {
        let schema = operation.document.requests.subschema_for::<T>();
        let required = T::json_schema(&mut operation.document.requests)
            .get("required")
            .is_some();
        operation.json["requestBody"] =
            json!({"required": required, "content": {"application/json": {"schema": schema}}});
    }
}

impl<T: JsonSchema> Described for Json<T> {
    fn describe(operation: &mut Operation) {
        operation.reply::<T>("200", "Done");
    }
}

impl<T: JsonSchema> Described for (StatusCode, Json<T>) {
    fn describe(operation: &mut Operation) {
        operation.reply::<T>(
            "2XX",
            "201. Where a `request_id` or an approval is repeated, 200",
        );
    }
}

impl<T: JsonSchema> Described for Report<T> {
    fn describe(operation: &mut Operation) {
        operation.reply::<T>("200", "The report, in the `format` that was asked for");
        for other in ["text/markdown", "text/plain", "image/png"] {
            operation.json["responses"]["200"]["content"][other] = json!({});
        }
    }
}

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
        operation.reply::<wire::ErrorBody>("default", "A refusal or a failure");
    }
}

pub trait Signature<Arguments> {
    fn describe(operation: &mut Operation);
}

macro_rules! signatures {
    ($(($($argument:ident),*))+) => {$(
        impl<F: Fn($($argument),*) -> R, R: Future<Output: Described>, $($argument: Described),*> Signature<($($argument,)*)> for F {
            fn describe(operation: &mut Operation) {
                $($argument::describe(operation);)*
                R::Output::describe(operation);
            }
        }
    )+};
}

signatures!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

/// Where routes are added: to the router, or to the document, which is made only when it is asked for.
pub enum Routes {
    Served(Router<Arc<Context>>),
    Documented(Box<Document>),
}

impl Routes {
    pub fn add<H, T: 'static, A>(
        self,
        method: Method,
        path: &'static str,
        handler: H,
        summary: &str,
    ) -> Self
    where
        H: Handler<T, Arc<Context>> + Signature<A>,
    {
        match self {
            Self::Served(router) => Self::Served(router.route(
                path,
                on(
                    MethodFilter::try_from(method).expect("a usual method"),
                    handler,
                ),
            )),
            Self::Documented(mut document) => {
                let mut operation = Operation {
                    document: &mut document,
                    path,
                    json: json!({"summary": summary, "parameters": []}),
                };
                H::describe(&mut operation);
                document.paths[path][method.as_str().to_lowercase()] = operation.json;
                Self::Documented(document)
            }
        }
    }
}

const REQUESTS: &str = "/components/x-requests/";

pub fn router(routes: fn(Routes) -> Routes) -> Router<Arc<Context>> {
    let Routes::Served(router) = routes(Routes::Served(Router::new())) else {
        unreachable!("`add` keeps the kind")
    };
    router.route(
        "/openapi.json",
        axum::routing::get(async move || document(routes)),
    )
}

fn document(routes: fn(Routes) -> Routes) -> Json<Value> {
    let settings = |path: &'static str| {
        SchemaSettings::draft2020_12().with(|it| it.definitions_path = path.into())
    };
    let (requests, replies) = (
        settings(REQUESTS).for_deserialize().into(),
        settings("/components/schemas").for_serialize().into(),
    );
    let blank = Document {
        paths: json!({}),
        requests,
        replies,
    };
    let Routes::Documented(mut document) = routes(Routes::Documented(Box::new(blank))) else {
        unreachable!("`add` keeps the kind")
    };
    let mut schemas = document.replies.take_definitions(true);
    for (name, mut schema) in document.requests.take_definitions(true) {
        if schema["properties"].is_object() {
            schema["additionalProperties"] = false.into();
        }
        schemas.insert(format!("Input{name}"), schema);
    }
    let mut whole = json!({
        "openapi": "3.1.0",
        "info": {"title": "yourcall", "version": env!("CARGO_PKG_VERSION"), "description": "Ignore unknown fields and values in replies."},
        "paths": document.paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    });
    point_to_inputs(&mut whole);
    Json(whole)
}

fn point_to_inputs(json: &mut Value) {
    match json {
        Value::String(text) => *text = text.replace(REQUESTS, "/components/schemas/Input"),
        Value::Array(items) => items.iter_mut().for_each(point_to_inputs),
        Value::Object(fields) => fields.values_mut().for_each(point_to_inputs),
        _ => {}
    }
}
