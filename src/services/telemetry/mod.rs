//! One service's traces, logs and metrics, made with the OpenTelemetry SDK.

mod export;
mod traceparent;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context as _, Result};
use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
pub use opentelemetry::logs::Severity;
use opentelemetry::logs::{LogRecord, Logger, LoggerProvider};
use opentelemetry::metrics::{Histogram, MeterProvider};
use opentelemetry::trace::{SpanKind, Status, TraceContextExt, Tracer, TracerProvider};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::logs::{self, BatchLogProcessor, SdkLogger, SdkLoggerProvider};
use opentelemetry_sdk::metrics::{PeriodicReader, SdkMeterProvider};
use opentelemetry_sdk::trace::{
    self, BatchSpanProcessor, Sampler, SdkTracer, SdkTracerProvider, SpanLimits,
};

use self::export::Exporter;
pub use self::export::Link;
use super::http::Call;

/// The histogram of how long each request took, in seconds.
pub const DURATION: &str = "http.server.request.duration";
const BUCKETS: [f64; 6] = [0.01, 0.025, 0.05, 0.1, 0.15, 0.3];
const STATUS: &str = "http.response.status_code";
const LIBRARY: &str = "hwtutor";
const EXPORT_EVERY: Duration = Duration::from_secs(1);
/// Spans or logs that may wait to be sent, and how many go in one request.
const QUEUE: usize = 4096;
const BATCH: usize = 256;

#[derive(Clone)]
pub struct Telemetry(Arc<Instruments>);

struct Instruments {
    tracer: SdkTracer,
    logger: SdkLogger,
    duration: Histogram<f64>,
    providers: (SdkTracerProvider, SdkLoggerProvider, SdkMeterProvider),
}

impl Telemetry {
    /// It keeps `sampling` (0 to 1) of the traces that start here, and follows a caller's choice.
    /// Every setting that the SDK would take from an `OTEL_*` variable is given.
    pub fn new(service: &'static str, sampling: f64, link: &Arc<Link>) -> Telemetry {
        let resource = Resource::builder_empty().with_service_name(service).build();
        let exporter = Exporter::new(link, &resource);

        let batches = trace::BatchConfigBuilder::default()
            .with_max_queue_size(QUEUE)
            .with_max_export_batch_size(BATCH)
            .with_scheduled_delay(EXPORT_EVERY);
        let spans =
            BatchSpanProcessor::builder(exporter.clone()).with_batch_config(batches.build());
        let traces = SdkTracerProvider::builder()
            .with_resource(resource.clone())
            .with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(sampling))))
            .with_span_limits(SpanLimits::default())
            .with_span_processor(spans.build())
            .build();

        let batches = logs::BatchConfigBuilder::default()
            .with_max_queue_size(QUEUE)
            .with_max_export_batch_size(BATCH)
            .with_scheduled_delay(EXPORT_EVERY);
        let records =
            BatchLogProcessor::builder(exporter.clone()).with_batch_config(batches.build());
        let logs = SdkLoggerProvider::builder()
            .with_resource(resource.clone())
            .with_log_processor(records.build())
            .build();

        let reader = PeriodicReader::builder(exporter).with_interval(EXPORT_EVERY).build();
        let metrics =
            SdkMeterProvider::builder().with_resource(resource).with_reader(reader).build();
        let meter = metrics.meter(LIBRARY);
        let duration = meter.f64_histogram(DURATION).with_unit("s").with_boundaries(BUCKETS.into());

        Telemetry(Arc::new(Instruments {
            tracer: traces.tracer(LIBRARY),
            logger: logs.logger(LIBRARY),
            duration: duration.build(),
            providers: (traces, logs, metrics),
        }))
    }

    /// Gives each request a span, a log line and a place in the histogram. Handlers get the span as
    /// an `Extension<Scope>`.
    pub fn instrument(&self, router: Router) -> Router {
        router.layer(from_fn_with_state(self.clone(), observe))
    }

    /// Blocks until the collector has everything so far.
    pub fn flush(&self) -> Result<()> {
        let (traces, logs, metrics) = &self.0.providers;
        let flushed = traces.force_flush().and(logs.force_flush()).and(metrics.force_flush());
        flushed.context("telemetry did not reach the collector")
    }

    fn start(&self, name: String, kind: SpanKind, parent: &Context) -> Scope {
        let tracer = &self.0.tracer;
        let span = tracer.span_builder(name).with_kind(kind).start_with_context(tracer, parent);
        Scope { telemetry: self.clone(), context: Context::new().with_span(span) }
    }
}

/// Names come from the routes and never from the request, so a caller cannot make new series or
/// leave a secret in the store.
async fn observe(State(telemetry): State<Telemetry>, mut request: Request, next: Next) -> Response {
    let started = Instant::now();
    let route = request.extensions().get().map_or("(no route)", MatchedPath::as_str).to_owned();
    let is_usual = [Method::GET, Method::POST].contains(request.method());
    let name = format!("{} {route}", if is_usual { request.method().as_str() } else { "HTTP" });
    let scope = telemetry.start(name, SpanKind::Server, &traceparent::extract(request.headers()));
    request.extensions_mut().insert(scope.clone());

    let response = next.run(request).await;

    let (status, took) = (response.status(), started.elapsed());
    let severity = if status.is_server_error() { Severity::Error } else { Severity::Info };
    scope.log(severity, format!("answered {status} in {} ms", took.as_millis()));
    scope.answered(Some(status.as_u16()));
    let labels =
        [KeyValue::new("http.route", route), KeyValue::new(STATUS, i64::from(status.as_u16()))];
    telemetry.0.duration.record(took.as_secs_f64(), &labels);
    response
}

/// An open span, which ends when its last clone is dropped.
#[derive(Clone)]
pub struct Scope {
    telemetry: Telemetry,
    context: Context,
}

impl Scope {
    /// A part of this span's work.
    pub fn step(&self, name: &str) -> Scope {
        self.telemetry.start(name.to_owned(), SpanKind::Internal, &self.context)
    }

    /// A request to another service.
    pub fn calling(&self, service: &str) -> Scope {
        self.telemetry.start(format!("call {service}"), SpanKind::Client, &self.context)
    }

    /// `call` with the headers that make this span the parent of its receiver's.
    pub fn propagated(&self, call: Call) -> Call {
        traceparent::inject(&self.context)
            .fold(call, |call, (name, value)| call.header(&name, value))
    }

    /// Ends the span with an HTTP status, or with none if no answer came.
    pub fn answered(self, status: Option<u16>) {
        let span = self.context.span();
        span.set_attributes(status.map(|status| KeyValue::new(STATUS, i64::from(status))));
        if status.is_none_or(|status| status >= 500) {
            span.set_status(Status::error(""));
        }
        span.end();
    }

    /// A log line that carries this span's ids, whether or not the trace is kept.
    pub fn log(&self, severity: Severity, text: String) {
        let (logger, span) = (&self.telemetry.0.logger, self.context.span());
        let (mut record, ids) = (logger.create_log_record(), span.span_context());
        record.set_timestamp(SystemTime::now());
        record.set_severity_number(severity);
        record.set_severity_text(severity.name());
        record.set_body(text.into());
        record.set_trace_context(ids.trace_id(), ids.span_id(), Some(ids.trace_flags()));
        logger.emit(record);
    }
}
