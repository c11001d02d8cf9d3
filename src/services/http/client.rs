//! A client that reaches only this run's own servers, and records what it sends.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use axum::body::{Body, Bytes, to_bytes};
use axum::http::{Method, Request, Uri};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;

use super::LARGEST_BODY;
use super::traffic::{Exchange, Headers, Traffic, listed};

/// Starts the `user-agent` of our own requests, so that a server does not record them again.
pub(super) const AGENT: &str = "hwtutor/";
const PATIENCE: Duration = Duration::from_secs(15);
/// Shorter than a server keeps an idle connection, so that a closing one is never reused.
const IDLE: Duration = Duration::from_secs(2);

/// A request that has yet to be sent.
#[derive(Clone, Debug)]
pub struct Call {
    method: Method,
    url: String,
    headers: Headers,
    body: Bytes,
}

impl Call {
    pub fn get(url: impl Into<String>) -> Call {
        Call { method: Method::GET, url: url.into(), headers: Vec::new(), body: Bytes::new() }
    }

    pub fn post(url: impl Into<String>) -> Call {
        Call { method: Method::POST, ..Call::get(url) }
    }

    pub fn header(mut self, name: &str, value: impl Into<String>) -> Call {
        self.headers.push((name.to_ascii_lowercase(), value.into()));
        self
    }

    pub fn bearer(self, token: &str) -> Call {
        self.header("authorization", format!("Bearer {token}"))
    }

    pub fn body(self, content_type: &str, body: impl Into<Bytes>) -> Call {
        Call { body: body.into(), ..self }.header("content-type", content_type)
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Call {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body("application/x-www-form-urlencoded", body)
    }

    pub fn json(self, value: &serde_json::Value) -> Call {
        self.body("application/json", value.to_string())
    }
}

/// It follows no redirect, reads no proxy variable and looks up no name.
#[derive(Clone)]
pub struct Client {
    name: String,
    traffic: Traffic,
    is_recorded: bool,
    pool: legacy::Client<HttpConnector, Body>,
}

impl Client {
    /// `name` is the `from` of its exchanges. It can reach the servers that share `traffic`.
    pub fn new(name: &str, traffic: &Traffic) -> Client {
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let pool = legacy::Client::builder(TokioExecutor::new())
            .pool_idle_timeout(IDLE)
            .pool_max_idle_per_host(16)
            .build(connector);
        Client { name: name.to_owned(), traffic: traffic.clone(), is_recorded: true, pool }
    }

    /// Keeps this client's exchanges out of the log.
    pub fn unrecorded(self) -> Client {
        Client { is_recorded: false, ..self }
    }

    /// Any status is an answer; an error means that none came.
    pub async fn send(&self, call: Call) -> Result<Exchange> {
        let Call { method, url, headers, body } = call;
        let (address, to) = self.server_at(&url).with_context(|| {
            format!("`{url}` is not one of this run's servers, so nothing was sent")
        })?;
        let mut request = Request::builder()
            .method(method.clone())
            .uri(&url)
            .header("host", address.to_string())
            .header("user-agent", format!("{AGENT}{}", self.name.replace(' ', "-")));
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let request = request.body(Body::from(body.clone())).context("a header is not valid")?;
        let (request_headers, started) = (listed(request.headers()), Instant::now());
        let answer = async {
            let (head, body) = self.pool.request(request).await?.into_parts();
            anyhow::Ok((head, to_bytes(Body::new(body), LARGEST_BODY).await?))
        };
        let (head, response_body) = tokio::time::timeout(PATIENCE, answer)
            .await
            .unwrap_or_else(|_| Err(anyhow!("it took more than {} s", PATIENCE.as_secs())))
            .with_context(|| format!("no answer from `{to}`"))?;
        let exchange = Exchange {
            from: self.name.clone(),
            to,
            method: method.to_string(),
            url,
            request_headers,
            request_body: body,
            status: head.status.as_u16(),
            response_headers: listed(&head.headers),
            response_body,
            started,
            took: started.elapsed(),
        };
        if self.is_recorded {
            self.traffic.record(&exchange);
        }
        Ok(exchange)
    }

    fn server_at(&self, url: &str) -> Option<(SocketAddr, String)> {
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.scheme_str() == Some("http"))?;
        let address = uri.authority()?.as_str().parse().ok()?;
        Some((address, self.traffic.name_of(address)?))
    }
}
