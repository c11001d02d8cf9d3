//! The small web system of the sidebar lessons: real HTTP servers on loopback, with ports and
//! secrets made for each run. `docs/services.md` describes it.

pub mod backend;

pub mod collector;

pub mod gateway;

pub mod http;

pub mod oauth;

pub mod secret;

pub mod system;

pub mod telemetry;
