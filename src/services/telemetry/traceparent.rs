//! W3C Trace Context: the headers that carry a trace from one service to the next.

use std::collections::HashMap;

use axum::http::HeaderMap;
use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_sdk::propagation::TraceContextPropagator;

/// The least that the specification asks a service to pass on.
const LONGEST_STATE: usize = 512;

/// The caller's span, or an empty context if it sent no valid one.
pub fn extract(headers: &HeaderMap) -> Context {
    let all = |name| headers.get_all(name).iter().map(|value| value.to_str().unwrap_or_default());
    let [parent] = all("traceparent").collect::<Vec<_>>()[..] else { return Context::new() };
    if !is_well_formed(parent.trim_matches([' ', '\t'])) {
        return Context::new();
    }
    let mut carrier = HashMap::from([("traceparent".to_owned(), parent.to_owned())]);
    let state = all("tracestate").collect::<Vec<_>>().join(",");
    if state.len() <= LONGEST_STATE {
        carrier.insert("tracestate".to_owned(), state);
    }
    TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier)
}

pub fn inject(context: &Context) -> impl Iterator<Item = (String, String)> + use<> {
    let mut carrier = HashMap::<String, String>::new();
    TraceContextPropagator::new().inject_context(context, &mut carrier);
    carrier.into_iter().filter(|(_, value)| !value.is_empty())
}

/// The SDK checks the version and for zero ids, but accepts short fields and a leading `+`.
fn is_well_formed(header: &str) -> bool {
    let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let mut fields = header.split('-');
    let has_four = [2, 32, 16, 2].into_iter().all(|length| {
        fields.next().is_some_and(|field| field.len() == length && field.bytes().all(is_digit))
    });
    has_four && (fields.next().is_none() || !header.starts_with("00"))
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;
    use opentelemetry::trace::TraceContextExt;
    use serde_json::{Value, json};

    use super::*;

    const EXAMPLE: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

    /// A value that HTTP cannot carry is left out.
    fn extracted(headers: &[(&'static str, &str)]) -> Context {
        let mut map = HeaderMap::new();
        for (name, value) in headers {
            if let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) {
                map.append(*name, value);
            }
        }
        extract(&map)
    }

    #[test]
    fn every_reference_header_is_judged_as_the_specification_says() {
        let reference: Value =
            serde_json::from_str(include_str!("../../../tests/data/web.json")).unwrap();
        let cases = reference["cases"].as_array().unwrap();
        let cases: Vec<_> = cases.iter().filter(|case| case["kind"] == "traceparent").collect();
        assert!(cases.len() > 20);
        for case in cases {
            let context = extracted(&[("traceparent", case["header"].as_str().unwrap())]);
            let span = context.span().span_context().clone();
            assert_eq!(case["valid"], span.is_valid(), "{case}");
            if span.is_valid() {
                let (trace, parent) = (span.trace_id().to_string(), span.span_id().to_string());
                let expected = json!([case["trace_id"], case["parent_id"], case["sampled"]]);
                assert_eq!(json!([trace, parent, span.is_sampled()]), expected);
            }
        }
    }

    #[test]
    fn state_is_passed_on_unless_it_is_long_and_two_parents_are_none() {
        let passed = |headers: &[_]| inject(&extracted(headers)).collect::<HashMap<_, _>>();
        let parent = ("traceparent", EXAMPLE);
        assert_eq!(passed(&[parent, ("tracestate", "a=1")])["tracestate"], "a=1");
        let long: Vec<_> = (0..9).map(|key| format!("k{key}={}", "v".repeat(99))).collect();
        let long = long.join(",");
        assert_eq!(passed(&[parent, ("tracestate", &long)]).len(), 1);
        assert!(passed(&[parent, parent]).is_empty());
        assert!(passed(&[("traceparent", &format!("{EXAMPLE}-"))]).is_empty());
    }
}
