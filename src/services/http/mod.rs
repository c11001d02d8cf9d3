//! HTTP on loopback: bounded servers, a client, and a log of what passed between them.

mod client;
mod server;
#[cfg(test)]
mod tests;
mod traffic;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

pub use client::{Call, Client};
pub use server::{Listener, Peer, Server};
pub use traffic::{Exchange, Headers, Traffic};

/// The most bytes in a request's body, or in a response that the client will read.
pub const LARGEST_BODY: usize = 1024 * 1024;

/// An error in the shape that OAuth uses, which every service here follows.
pub fn refusal(status: StatusCode, error: &str, description: &str) -> Response {
    (status, Json(json!({ "error": error, "error_description": description }))).into_response()
}
