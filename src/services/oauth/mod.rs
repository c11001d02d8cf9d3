//! An OAuth 2.0 authorisation server, and the token check that an API makes.

mod authorize;
pub mod flows;
mod form;
mod issuer;
mod page;
pub mod pkce;
mod signing;
#[cfg(test)]
mod tests;
mod token;
mod verifier;

pub use issuer::{Account, Issuer, METADATA_PATH, Registration};
pub use verifier::{Challenge, Claims, Verifier};
