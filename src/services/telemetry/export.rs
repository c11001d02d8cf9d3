//! Sends the SDK's batches to the collector as OTLP. The stock exporter is not used, because it
//! takes headers and compression from `OTEL_*` variables whatever it is told.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::ensure;
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::transform::logs::tonic::group_logs_by_resource_and_scope;
use opentelemetry_proto::transform::trace::tonic::group_spans_by_resource_and_scope;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::logs::{LogBatch, LogExporter};
use opentelemetry_sdk::metrics::Temporality;
use opentelemetry_sdk::metrics::data::ResourceMetrics;
use opentelemetry_sdk::metrics::exporter::PushMetricExporter;
use opentelemetry_sdk::trace::{SpanData, SpanExporter};
use prost::Message;
use tokio::runtime::Handle;

use crate::services::collector::{PROTOBUF, Signal};
use crate::services::http::{Call, Client};

/// The way to a collector. Once it is dropped, exports fail at once and hold nothing up.
pub struct Link {
    pub client: Client,
    pub url: String,
    pub authorization: String,
    /// The SDK exports from threads of its own, which have no runtime.
    pub runtime: Handle,
}

#[derive(Clone, Debug)]
pub struct Exporter {
    link: Weak<Link>,
    resource: Resource,
}

impl Exporter {
    pub fn new(link: &Arc<Link>, resource: &Resource) -> Exporter {
        Exporter { link: Arc::downgrade(link), resource: resource.clone() }
    }

    async fn post(&self, signal: Signal, message: impl Message) -> OTelSdkResult {
        let link = self.link.upgrade().ok_or(OTelSdkError::AlreadyShutdown)?;
        let call = Call::post(format!("{}{}", link.url, signal.path()))
            .header("authorization", &link.authorization)
            .body(PROTOBUF, message.encode_to_vec());
        let client = link.client.clone();
        let sent = link.runtime.spawn(async move {
            let reply = client.send(call).await?;
            ensure!(reply.status == 200, "the collector answered {}", reply.status_line());
            Ok(())
        });
        let outcome = sent.await.unwrap_or_else(|error| Err(error.into()));
        outcome.map_err(|error| OTelSdkError::InternalFailure(format!("{error:#}")))
    }
}

impl SpanExporter for Exporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let resource_spans = group_spans_by_resource_and_scope(batch, &(&self.resource).into());
        self.post(Signal::Traces, ExportTraceServiceRequest { resource_spans }).await
    }
}

impl LogExporter for Exporter {
    async fn export(&self, batch: LogBatch<'_>) -> OTelSdkResult {
        let resource_logs = group_logs_by_resource_and_scope(&batch, &(&self.resource).into());
        self.post(Signal::Logs, ExportLogsServiceRequest { resource_logs }).await
    }
}

impl PushMetricExporter for Exporter {
    async fn export(&self, metrics: &ResourceMetrics) -> OTelSdkResult {
        self.post(Signal::Metrics, ExportMetricsServiceRequest::from(metrics)).await
    }

    fn force_flush(&self) -> OTelSdkResult {
        Ok(())
    }

    fn shutdown_with_timeout(&self, _: Duration) -> OTelSdkResult {
        Ok(())
    }

    /// Deltas let an idle service send nothing.
    fn temporality(&self) -> Temporality {
        Temporality::Delta
    }
}
