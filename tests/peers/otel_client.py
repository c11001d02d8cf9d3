"""Exports all three signals with the OpenTelemetry SDK, plain and with gzip, and reads them back.

Standard input holds the first line of `hwtutor services --json`.
"""

import json
import os
import sys
import time
from typing import Any

import requests
from opentelemetry._logs import SeverityNumber
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

Details = dict[str, Any]
Records = list[dict[str, Any]]


def query(details: Details, path: str) -> Records:
    reply = requests.get(
        f"{details['otlp']}/api/{path}", headers=details["otlp_headers"], timeout=30
    )
    reply.raise_for_status()
    return reply.json()


def open_dashboard(details: Details) -> None:
    """Calls the gateway from inside the current span."""
    grant = requests.post(
        f"{details['issuer']}/token",
        data={"grant_type": "client_credentials"},
        auth=(details["client_id"], details["client_secret"]),
        timeout=30,
    )
    headers = {"authorization": f"Bearer {grant.json()['access_token']}"}
    TraceContextTextMapPropagator().inject(headers)
    requests.get(f"{details['gateway']}/dashboard", headers=headers, timeout=30).raise_for_status()


def export(details: Details, service: str, compression: Compression) -> tuple[str, str]:
    """Returns the ids of the trace and of its one Python span."""

    def settings(signal: str) -> dict[str, Any]:
        endpoint = f"{details['otlp']}/v1/{signal}"
        return {
            "endpoint": endpoint,
            "headers": details["otlp_headers"],
            "compression": compression,
        }

    resource = Resource.create({"service.name": service})
    traces = TracerProvider(resource=resource)
    traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(**settings("traces"))))
    logs = LoggerProvider(resource=resource)
    logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(**settings("logs"))))
    reader = PeriodicExportingMetricReader(OTLPMetricExporter(**settings("metrics")))
    metrics = MeterProvider(resource=resource, metric_readers=[reader])

    with traces.get_tracer("peer").start_as_current_span("visit", attributes={"try": 2}) as span:
        logs.get_logger("peer").emit(
            body="café", severity_text="WARN", severity_number=SeverityNumber.WARN
        )
        open_dashboard(details)
    meter = metrics.get_meter("peer")
    visits = meter.create_counter("visits")
    sizes = meter.create_histogram("size", explicit_bucket_boundaries_advisory=[1, 10])
    meter.create_gauge("heat").set(21.5)
    for size in (0.5, 5, 7, 50):
        visits.add(1, {"page": "home"})
        sizes.record(size)
        metrics.force_flush()
    for provider in (traces, logs, metrics):
        provider.shutdown()
    ids = span.get_span_context()
    return f"{ids.trace_id:032x}", f"{ids.span_id:016x}"


def check(details: Details, service: str, trace_id: str, span_id: str) -> None:
    # The Rust services add eleven spans, in their own time.
    deadline = time.monotonic() + 30
    while len(spans := query(details, f"traces/{trace_id}")) < 12:
        assert time.monotonic() < deadline, spans
        time.sleep(0.1)
    ours, gateway = spans[:2]
    assert (ours["service"], ours["name"], ours["attributes"]) == (service, "visit", {"try": "2"})
    assert (gateway["service"], gateway["parent_id"], gateway["depth"]) == ("gateway", span_id, 1)

    [log] = [log for log in query(details, "logs") if log["service"] == service]
    assert (log["trace_id"], log["span_id"]) == (trace_id, span_id), log
    assert (log["severity"], log["text"]) == ("WARN", "café"), log

    series = {it["name"]: it for it in query(details, "metrics") if it["service"] == service}
    assert (series["visits"]["value"], series["visits"]["attributes"]) == (4, {"page": "home"})
    assert series["heat"]["value"] == 21.5
    assert series["size"]["histogram"] == {"bounds": [1, 10], "counts": [1, 2, 1], "sum": 62.5}


def main() -> None:
    for name in list(os.environ):
        if name.startswith("OTEL_") or name.lower().endswith("_proxy"):
            del os.environ[name]
    details = json.load(sys.stdin)
    for compression in (Compression.NoCompression, Compression.Gzip):
        service = f"python-{compression.value}"
        check(details, service, *export(details, service, compression))


if __name__ == "__main__":
    main()
