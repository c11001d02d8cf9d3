use axum::Router;
use axum::routing::post;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::*;

fn echo(traffic: &Traffic) -> Server {
    let router = Router::new().route("/echo", post(|body: String| async { body }));
    Listener::bind("echo", traffic).unwrap().serve(router).unwrap()
}

/// The status that `server` gives to these bytes, or nothing if it just hangs up.
async fn status_for(server: &Server, request: &str) -> String {
    let mut stream = TcpStream::connect(server.url().trim_start_matches("http://")).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut start = [0; 12];
    let read = stream.read_exact(&mut start).await;
    read.map_or_else(|_| String::new(), |_| String::from_utf8_lossy(&start[9..]).into_owned())
}

#[tokio::test]
async fn each_exchange_is_recorded_once_whoever_sent_it() {
    let traffic = Traffic::default();
    let server = echo(&traffic);
    let call = Call::post(format!("{}/echo?x=1", server.url())).form(&[("a", "b c")]);
    assert_eq!(Client::new("app", &traffic).send(call).await.unwrap().text(), "a=b+c");
    assert_eq!(status_for(&server, "GET /other HTTP/1.1\r\n\r\n").await, "404");
    let summary = |it: &Exchange| format!("{} {} {} {}", it.from, it.to, it.target(), it.status);
    let log: Vec<String> = traffic.take().iter().map(summary).collect();
    assert_eq!(log, ["app echo /echo?x=1 200", "outside echo /other 404"]);
}

#[tokio::test]
async fn the_log_keeps_only_the_latest_exchanges_and_the_start_of_a_body() {
    let traffic = Traffic::default();
    let server = echo(&traffic);
    let call = Call::post(format!("{}/echo", server.url())).body("text/plain", "x".repeat(50_000));
    let exchange = Client::new("app", &traffic).send(call).await.unwrap();
    assert_eq!(exchange.response_body.len(), 50_000);
    (0..1500).for_each(|_| traffic.record(&exchange));
    let log = traffic.take();
    assert_eq!((log.len(), log[0].response_body.len()), (1000, 8192));
}

#[tokio::test]
async fn the_client_reaches_only_servers_of_its_own_system() {
    let (ours, theirs) = (Traffic::default(), Traffic::default());
    let (own, other) = (echo(&ours), echo(&theirs));
    for url in [other.url(), &own.url().replace("http", "https"), "no URL"] {
        let error = Client::new("app", &ours).send(Call::get(url)).await.unwrap_err();
        assert!(error.to_string().contains("nothing was sent"), "{url}: {error}");
    }
}

#[tokio::test]
async fn malformed_large_and_stalled_requests_are_refused() {
    let server = echo(&Traffic::default());
    let post = |rest: &str| format!("POST /echo HTTP/1.1\r\n{rest}");
    let cases = [
        ("not HTTP at all\r\n\r\n".to_owned(), "400"),
        (post("content-length: 2000000\r\n\r\n"), "413"),
        (post("transfer-encoding: chunked\r\n\r\nzz\r\n"), "400"),
        (post(&"x: y\r\n".repeat(200)), "431"),
        (post("content-length: 9\r\n\r\nhalf"), "408"),
        (post(""), ""),
    ];
    let answers = cases.iter().map(|(request, _)| status_for(&server, request));
    let answers = futures_util::future::join_all(answers).await;
    assert_eq!(answers, cases.map(|(_, status)| status));
}

#[tokio::test]
async fn a_dropped_server_stops_answering() {
    let traffic = Traffic::default();
    let server = echo(&traffic);
    let mut stream = TcpStream::connect(server.url().trim_start_matches("http://")).await.unwrap();
    drop(server);
    let _ = stream.write_all(b"GET / HTTP/1.1\r\n\r\n").await;
    assert_eq!(stream.read(&mut [0; 16]).await.unwrap_or(0), 0);
}
