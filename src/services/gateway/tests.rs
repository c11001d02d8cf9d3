use serde_json::json;

use super::*;
use crate::cpu::matmul::{Shape, inputs};
use crate::services::backend::{Health, QUEUE, SECRET_HEADER, USER_HEADER, WORKERS};
use crate::services::http::{Call, Exchange};
use crate::services::system::{Options, System};

fn start(limits: Limits) -> System {
    System::start(Options { limits, ..Options::default() }).unwrap()
}

fn as_user(system: &System, user: &str, call: Call) -> Exchange {
    system.send("app", call.bearer(&system.token(user, FREE, SCOPES).unwrap())).unwrap()
}

fn get(system: &System, path: &str) -> Exchange {
    as_user(system, "ada", Call::get(system.url(path)))
}

fn backend_calls(system: &System) -> Vec<Exchange> {
    let is_backend = |exchange: &Exchange| Service::named(&exchange.to).is_some();
    system.traffic.take().into_iter().filter(is_backend).collect()
}

#[test]
fn every_route_needs_a_token_with_its_scopes_before_any_service_is_called() {
    let system = start(Limits::default());
    for route in ROUTES {
        let url = system.url(route.path());
        let call = if route.path() == "/infer" { Call::post(url) } else { Call::get(url) };
        let refused = system.send("app", call.clone()).unwrap();
        assert_eq!(refused.status, 401, "{route:?}");
        assert!(refused.header("www-authenticate").unwrap().starts_with("Bearer"));
        for lacking in route.scopes().split(' ') {
            let token = system.token("ada", FREE, SCOPES.replace(lacking, "").trim()).unwrap();
            let status = system.send("app", call.clone().bearer(&token)).unwrap().status;
            assert_eq!(status, 403, "{route:?} without {lacking}");
        }
    }
    assert_eq!(get(&system, "/v3/home").status, 404);
    assert!(backend_calls(&system).is_empty());
}

#[test]
fn a_caller_cannot_say_who_the_user_is() {
    let system = start(Limits::default());
    let claiming = |url| Call::get(url).header(USER_HEADER, "ben").header(SECRET_HEADER, "guess");
    assert_eq!(as_user(&system, "ada", claiming(system.url("/profile"))).json()["name"], "ada");
    assert_eq!(as_user(&system, "ada", claiming(system.direct_url(Service::User))).status, 403);
}

#[test]
fn a_limited_request_is_told_when_to_retry_and_reaches_no_service() {
    let rule = Some(Rule { rate: 1, burst: 2 });
    let by_user = Limits { user: rule, ..Limits::default() };
    for (limits, ben) in [(by_user, 200), (Limits { address: rule, ..Limits::default() }, 429)] {
        let system = start(limits);
        let (client, url) = (system.client("app"), system.url("/profile"));
        let call = |user| Call::get(&url).bearer(&system.token(user, FREE, SCOPES).unwrap());
        let ten_from = |user| {
            let sends = vec![call(user); 10].into_iter().map(|call| client.send(call));
            let replies = system.block_on(futures_util::future::try_join_all(sends));
            replies.unwrap().into_iter().partition::<Vec<_>, _>(|reply| reply.status == 200)
        };
        let (passed, refused) = ten_from("ada");
        assert!(passed.len() >= 2 && !refused.is_empty(), "{} passed", passed.len());
        assert!(refused.iter().all(|it| (it.status, it.header("retry-after")) == (429, Some("1"))));
        assert_eq!(backend_calls(&system).len(), passed.len());
        // A slow host may refill one token of a shared bucket, but a bucket of his own holds two.
        assert_eq!(if ten_from("ben").0.len() >= 2 { 200 } else { 429 }, ben);
    }
}

#[test]
fn the_dashboard_calls_three_services_at_once() {
    let system = start(Limits::default());
    for service in Service::ALL {
        system.set_health(service, Health::Up(Duration::from_millis(800)));
    }
    assert_eq!(get(&system, "/dashboard").json()["missing"], json!([]));
    let calls = backend_calls(&system);
    assert_eq!(calls.len(), 3);
    assert!(calls.iter().all(|call| calls[2].started < call.started + call.took));
}

#[test]
fn the_dashboard_outlives_all_but_its_last_service() {
    let system = start(Limits::default());
    system.set_health(Service::Order, Health::Down);
    let page = get(&system, "/dashboard").json();
    assert_eq!((&page["missing"], &page["profile"]["name"]), (&json!(["orders"]), &json!("ada")));
    assert_eq!(get(&system, "/orders").status, 503);
    system.set_health(Service::User, Health::Down);
    assert_eq!(get(&system, "/v1/home").status, 502);
    system.set_health(Service::Payment, Health::Down);
    assert_eq!(get(&system, "/dashboard").status, 502);
}

#[test]
fn each_version_of_home_keeps_its_shape() {
    let system = start(Limits::default());
    assert_eq!(get(&system, "/v1/home").json(), json!({ "name": "ada", "owed": 2.5 }));
    let second = json!({ "name": "ada", "owed": 250, "unit": "pence" });
    assert_eq!(get(&system, "/v2/home").json(), second);
}

#[test]
fn a_service_refuses_what_its_queue_cannot_hold() {
    let system = start(Limits::default());
    system.set_health(Service::Order, Health::Up(Duration::from_secs(60)));
    let call = Call::get(system.url("/orders")).bearer(&system.token("ada", FREE, SCOPES).unwrap());
    let client = system.client("app");
    let sends = (0..=WORKERS + QUEUE).map(|_| Box::pin(client.send(call.clone())));
    let first = system.block_on(futures_util::future::select_all(sends)).0.unwrap();
    assert_eq!((first.status, &first.json()["error"]), (503, &json!("overloaded")));
}

#[test]
fn inference_multiplies_and_refuses_bad_jobs() {
    let system = start(Limits::default());
    let infer = |job: &str| {
        as_user(&system, "ada", Call::post(system.url("/infer")).body("text/plain", job.to_owned()))
    };
    let (a, b) = inputs(Shape::square(5), 9);
    let terms = (0..125).map(|at| f64::from(a[at / 5] * b[at % 25]));
    let sum = infer(r#"{"n": 5, "seed": 9}"#).json()["sum"].as_f64().unwrap();
    assert!((sum - terms.sum::<f64>()).abs() < 1e-4, "{sum}");
    for job in ["", "{", r#"{"n": 0}"#, r#"{"n": 257}"#, r#"{"n": -1}"#, r#"{"m": 5}"#] {
        assert_eq!(infer(job).status, 400, "{job}");
    }
}
