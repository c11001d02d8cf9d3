//! The services behind the gateway. They check no tokens: they trust whoever knows this run's
//! internal secret to say who the user is.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::http::refusal;
use super::secret;
use super::telemetry::{Scope, Severity};
use crate::cpu::matmul::{self, Shape};
use crate::sync::lock;

pub const SECRET_HEADER: &str = "x-internal-secret";
pub const USER_HEADER: &str = "x-user";
/// How many requests a service works on at once, and how many more may wait for a turn.
pub const WORKERS: usize = 3;
pub const QUEUE: usize = 40;
const LARGEST_MATRIX: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    User,
    Order,
    Payment,
    Inference,
}

impl Service {
    pub const ALL: [Service; 4] =
        [Service::User, Service::Order, Service::Payment, Service::Inference];

    pub fn name(self) -> &'static str {
        match self {
            Service::User => "user",
            Service::Order => "order",
            Service::Payment => "payment",
            Service::Inference => "inference",
        }
    }

    pub fn named(name: &str) -> Option<Service> {
        Service::ALL.into_iter().find(|service| service.name() == name)
    }

    /// Its one path, which is the same at the gateway.
    pub fn path(self) -> &'static str {
        match self {
            Service::User => "/profile",
            Service::Order => "/orders",
            Service::Payment => "/payments",
            Service::Inference => "/infer",
        }
    }

    /// A pause that stands in for a database. Inference has real work to do instead.
    pub fn usual_wait(self) -> Duration {
        Duration::from_millis(match self {
            Service::User => 30,
            Service::Order => 50,
            Service::Payment => 40,
            Service::Inference => 0,
        })
    }
}

/// How a service behaves, which a lab may change while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// It pauses for this long, then answers.
    Up(Duration),
    /// It pauses for `usual`, but on one request in `every` for `stall`.
    Stalling { usual: Duration, every: usize, stall: Duration },
    /// It answers 503.
    Down,
}

#[derive(Clone)]
pub struct Backend(Arc<Shared>);

struct Shared {
    service: Service,
    secret: String,
    health: Mutex<Health>,
    requests: AtomicUsize,
    places: Semaphore,
    workers: Semaphore,
}

impl Backend {
    pub fn new(service: Service, secret: &str) -> Backend {
        Backend(Arc::new(Shared {
            service,
            secret: secret.to_owned(),
            health: Mutex::new(Health::Up(service.usual_wait())),
            requests: AtomicUsize::new(0),
            places: Semaphore::new(WORKERS + QUEUE),
            workers: Semaphore::new(WORKERS),
        }))
    }

    pub fn set_health(&self, health: Health) {
        *self.health() = health;
    }

    pub fn router(&self) -> Router {
        let method = if self.0.service == Service::Inference { post(answer) } else { get(answer) };
        Router::new().route(self.0.service.path(), method).with_state(self.clone())
    }

    /// How long the next request pauses for, unless the service is down.
    fn next_wait(&self) -> Option<Duration> {
        let number = self.0.requests.fetch_add(1, Ordering::Relaxed);
        match *self.health() {
            Health::Stalling { every, stall, .. } if number % every == every / 2 => Some(stall),
            Health::Up(usual) | Health::Stalling { usual, .. } => Some(usual),
            Health::Down => None,
        }
    }

    fn health(&self) -> MutexGuard<'_, Health> {
        lock(&self.0.health)
    }
}

async fn answer(
    State(backend): State<Backend>,
    Extension(scope): Extension<Scope>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let Shared { service, secret, places, workers, .. } = &*backend.0;
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !secret::matches(header(SECRET_HEADER), secret) {
        return refusal(StatusCode::FORBIDDEN, "forbidden", "Only the gateway may call here.");
    }
    let Some(wait) = backend.next_wait() else {
        return refusal(StatusCode::SERVICE_UNAVAILABLE, "unavailable", "The service is down.");
    };
    let Ok(_place) = places.try_acquire() else {
        return refusal(StatusCode::SERVICE_UNAVAILABLE, "overloaded", "The queue is full.");
    };
    let queueing = (workers.available_permits() == 0).then(|| scope.step("wait in queue"));
    let _worker = workers.acquire().await;
    drop(queueing);
    let user = header(USER_HEADER);
    let work = scope.step(if *service == Service::Inference { "matmul" } else { "query database" });
    work.log(Severity::Info, format!("started work for {user}"));
    tokio::time::sleep(wait).await;
    Json(match service {
        Service::User => json!({ "name": user, "city": "Leeds", "since": 2021 }),
        Service::Order => json!([
            { "id": 101, "item": "keyboard", "pence": 4500, "state": "delivered" },
            { "id": 102, "item": "GPU hour", "pence": 250, "state": "running" },
        ]),
        Service::Payment => json!({ "card": "ending 4242", "owed_pence": 250 }),
        Service::Inference => return infer(&body).await,
    })
    .into_response()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Job {
    n: usize,
    #[serde(default)]
    seed: u64,
}

async fn infer(body: &[u8]) -> Response {
    let job = serde_json::from_slice::<Job>(body).ok();
    let Some(job) = job.filter(|job| (1..=LARGEST_MATRIX).contains(&job.n)) else {
        let advice =
            format!("Send JSON with `n` from 1 to {LARGEST_MATRIX}, and `seed` if you like.");
        return refusal(StatusCode::BAD_REQUEST, "invalid_request", &advice);
    };
    let product = tokio::task::spawn_blocking(move || multiply(&job)).await;
    match product.unwrap_or_else(|error| Err(error.into())) {
        Ok(summary) => Json(summary).into_response(),
        Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, "failed", &error.to_string()),
    }
}

/// On one thread, so that a request cannot take every core from a lab that is being timed.
fn multiply(job: &Job) -> anyhow::Result<Value> {
    let shape = Shape::square(job.n);
    let ((a, b), mut c) = (matmul::inputs(shape, job.seed), vec![0.0; job.n * job.n]);
    let pool = crate::cpu::pool(1)?;
    let started = Instant::now();
    pool.install(|| matmul::tuned(shape, &a, &b, &mut c));
    let microseconds = started.elapsed().as_micros() as u64;
    matmul::check(shape, &a, &b, &c)?;
    let sum: f64 = c.iter().copied().map(f64::from).sum();
    Ok(
        json!({ "n": job.n, "flops": shape.flops() as u64, "microseconds": microseconds, "sum": sum }),
    )
}
