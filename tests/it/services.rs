//! `hwtutor services`, used from outside.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

use crate::support::{PROGRAM, text};

/// The command, which is ended when this is dropped.
pub struct Services {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Services {
    pub fn start(arguments: &[&str], variables: &[(&str, &str)]) -> Services {
        let mut command = Command::new(PROGRAM);
        command.arg("services").args(arguments).envs(variables.iter().copied());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        Services { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    pub fn line(&mut self) -> String {
        self.lines.next().expect("`hwtutor services` ended").unwrap()
    }

    pub fn json(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }
}

impl Drop for Services {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The status and the JSON of the answer.
fn send(server: &Value, request: &str, header: &str, body: &str) -> (u16, Value) {
    let address = server.as_str().unwrap().trim_start_matches("http://");
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    let head = format!("{request} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\n{header}");
    write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    let body = reply.split_once("\r\n\r\n").unwrap().1;
    (reply[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
}

#[test]
fn the_printed_client_opens_the_dashboard_and_no_proxy_is_used() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let variables = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, url.as_str()));
    let mut services = Services::start(&["--json"], &variables);
    let details = services.json();
    let [id, secret] = ["client_id", "client_secret"].map(|key| details[key].as_str().unwrap());
    let form = format!("grant_type=client_credentials&client_id={id}&client_secret={secret}");
    let kind = "content-type: application/x-www-form-urlencoded";
    let grant = send(&details["issuer"], "POST /token", kind, &form).1;
    let bearer = format!("authorization: Bearer {}", grant["access_token"].as_str().unwrap());

    assert_eq!(send(&details["gateway"], "GET /dashboard", "accept: */*", "").0, 401);
    let (status, page) = send(&details["gateway"], "GET /dashboard?key=private", &bearer, "");
    assert_eq!((status, &page["orders"][0]["id"]), (200, &101.into()));

    let log: Vec<Value> = (0..6).map(|_| services.json()).collect();
    let from = |name: &str| log.iter().filter(|line| line["from"] == name).count();
    assert_eq!((from("outside"), from("gateway")), (3, 3), "{log:?}");
    assert!(!format!("{log:?}").contains("private"));
    proxy.set_nonblocking(true).unwrap();
    assert!(proxy.accept().is_err(), "something connected to the proxy");
}

#[test]
fn opentelemetry_variables_change_nothing() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", elsewhere.local_addr().unwrap());
    let variables = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", url.as_str()),
        ("OTEL_EXPORTER_OTLP_HEADERS", "authorization=wrong"),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "zstd"),
        ("OTEL_SDK_DISABLED", "true"),
        ("OTEL_SERVICE_NAME", "renamed"),
        ("OTEL_TRACES_SAMPLER", "always_off"),
        ("OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "0"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "0"),
        ("OTEL_BSP_SCHEDULE_DELAY", "9999999"),
        ("OTEL_BLRP_SCHEDULE_DELAY", "9999999"),
        ("OTEL_METRIC_EXPORT_INTERVAL", "9999999"),
    ];
    let mut services = Services::start(&["--json"], &variables);
    let details = services.json();
    assert_eq!(send(&details["gateway"], "GET /dashboard", "accept: */*", "").0, 401);

    let key =
        format!("authorization: {}", details["otlp_headers"]["authorization"].as_str().unwrap());
    let first = |path: &str| {
        let mut answers = (0..200).map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            send(&details["otlp"], &format!("GET /api/{path}"), &key, "").1[0].clone()
        });
        answers.find(|record| record["service"] == "gateway").expect(path)
    };
    let span = first(&format!("traces/{}", first("logs")["trace_id"].as_str().unwrap()));
    for record in [span, first("metrics")] {
        assert_eq!(record["attributes"]["http.response.status_code"], "401");
    }
    elsewhere.set_nonblocking(true).unwrap();
    assert!(elsewhere.accept().is_err(), "something was exported elsewhere");
}

#[test]
fn each_run_has_its_own_secrets() {
    let [one, other] = [(); 2].map(|()| Services::start(&["--json"], &[]).json());
    assert_ne!(one["client_secret"], other["client_secret"]);
    assert_ne!(one["otlp_headers"], other["otlp_headers"]);
    assert_ne!(one["password"], other["password"]);
}

#[test]
#[ignore = "needs sh, sed and curl"]
fn the_printed_commands_work() {
    let mut services = Services::start(&[], &[]);
    let lines = std::iter::repeat_with(|| services.line());
    let script: Vec<String> = lines
        .skip_while(|line| !line.starts_with("In another shell"))
        .take_while(|line| !line.starts_with("Requests appear"))
        .filter(|line| line.starts_with("  "))
        .collect();
    let output = Command::new("sh").args(["-ec", &script.join("\n")]).output().unwrap();
    let printed = text(&output.stdout);
    for expected in [
        r#""missing":[]}200"#,
        r#""pence"}200"#,
        r#""flops":4194304"#,
        "401 Unauth",
        r#""spans":11"#,
    ] {
        assert!(printed.contains(expected), "no {expected} in {printed}{}", text(&output.stderr));
    }
}
