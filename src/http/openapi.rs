//! The router and the OpenAPI document, both made from the one table of routes.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Request, State},
    handler::Handler,
    http::Method,
    routing::{MethodFilter, get, on},
};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

use super::{ApiError, Context, Shared, extract::refuse_query, signature::Signature, spans};

/// Where the requests' schemas are referred to while the document is made. They end up beside the
/// replies', with `Input` before their names.
const REQUEST_SCHEMAS: &str = "/components/x-requests/";

/// Where routes are added: to the router, or to the document, which is made only when asked for.
pub enum Routes {
    Served(Router<Arc<Context>>),
    Documented(Box<Document>),
}

impl Routes {
    /// Every route that needs a token refuses unknown fields in its query string. If the handler
    /// does not read the query string, that is done here.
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
            Self::Served(router) => {
                let method = MethodFilter::try_from(method).expect("a usual method");
                let endpoint = if H::NEEDS_TOKEN && !H::CHECKS_QUERY {
                    on(
                        method,
                        |State(context): Shared, request: Request| async move {
                            let request = refuse_query(request, &context).await?;
                            Ok::<_, ApiError>(handler.call(request, context).await)
                        },
                    )
                } else {
                    on(method, handler)
                };
                Self::Served(router.route(path, spans::traced(path, endpoint)))
            }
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

pub fn router(add_routes: fn(Routes) -> Routes) -> Router<Arc<Context>> {
    let Routes::Served(router) = add_routes(Routes::Served(Router::new())) else {
        unreachable!("`add` keeps the variant")
    };
    let path = "/openapi.json";
    let endpoint = get(async move || Json(document(add_routes)));
    router.route(path, spans::traced(path, endpoint))
}

fn document(add_routes: fn(Routes) -> Routes) -> Value {
    let blank = Routes::Documented(Box::new(Document::new()));
    let Routes::Documented(document) = add_routes(blank) else {
        unreachable!("`add` keeps the variant")
    };
    document.finish()
}

pub struct Document {
    paths: Value,
    /// A field that a request may leave out is always in a reply, so a type has a schema for each.
    requests: SchemaGenerator,
    replies: SchemaGenerator,
}

impl Document {
    fn new() -> Self {
        let defined_at = |path: &'static str| {
            SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = path.into())
        };
        Self {
            paths: json!({}),
            requests: defined_at(REQUEST_SCHEMAS).for_deserialize().into(),
            replies: defined_at("/components/schemas").for_serialize().into(),
        }
    }

    fn finish(mut self) -> Value {
        let apply_transforms = true;
        let mut schemas = self.replies.take_definitions(apply_transforms);
        for (name, mut schema) in self.requests.take_definitions(apply_transforms) {
            if schema["properties"].is_object() {
                schema["additionalProperties"] = false.into();
            }
            schemas.insert(format!("Input{name}"), schema);
        }
        let mut whole = json!({
            "openapi": "3.1.0",
            "info": {
                "title": "yourcall",
                "version": env!("CARGO_PKG_VERSION"),
                "description": "Ignore unknown fields and values in replies.",
            },
            "paths": self.paths,
            "components": {
                "schemas": schemas,
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        });
        point_to_inputs(&mut whole);
        whole
    }
}

fn point_to_inputs(json: &mut Value) {
    match json {
        Value::String(text) => *text = text.replace(REQUEST_SCHEMAS, "/components/schemas/Input"),
        Value::Array(items) => items.iter_mut().for_each(point_to_inputs),
        Value::Object(fields) => fields.values_mut().for_each(point_to_inputs),
        _ => {}
    }
}

/// One route's entry in the document, while it is written.
pub struct Operation<'a> {
    document: &'a mut Document,
    pub path: &'static str,
    pub json: Value,
}

impl Operation<'_> {
    pub fn request_schemas(&mut self) -> &mut SchemaGenerator {
        &mut self.document.requests
    }

    pub fn add_parameter(&mut self, parameter: Value) {
        self.json["parameters"]
            .as_array_mut()
            .expect("made with the operation")
            .push(parameter);
    }

    pub fn add_reply<T: JsonSchema>(&mut self, status: &str, description: &str) {
        let schema = self.document.replies.subschema_for::<T>();
        self.json["responses"][status] = json!({
            "description": description,
            "content": {"application/json": {"schema": schema}},
        });
    }
}
