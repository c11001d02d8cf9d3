//! The authorisation endpoint: sign-in and consent (RFC 6749 sections 4.1.1 and 4.1.2).
//!
//! The request travels in the form's hidden fields and is checked again when it is posted, so
//! nothing is stored for anyone who lacks a password.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use axum::extract::{RawQuery, State};
use axum::http::header::{CACHE_CONTROL, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use super::form::{Form, Refusal, encode};
use super::issuer::{CODE_LIFETIME, Consent, MOST_CODES};
use super::{Account, Issuer, Registration, page, pkce};
use crate::services::secret;

const LONGEST_STATE: usize = 2048;

const CARRIED: [&str; 7] = [
    "response_type",
    "client_id",
    "redirect_uri",
    "scope",
    "state",
    "code_challenge",
    "code_challenge_method",
];

pub(super) async fn ask(State(issuer): State<Arc<Issuer>>, RawQuery(query): RawQuery) -> Response {
    let form = Form::parse(query.unwrap_or_default().as_bytes());
    answer(&issuer, &form, |request| request.sign_in_page(false))
}

pub(super) async fn decide(
    State(issuer): State<Arc<Issuer>>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    match Form::posted(&headers, &body) {
        Ok(form) => answer(&issuer, &form, |request| request.decide()),
        Err(refusal) => page::refusal(&refusal),
    }
}

/// The page at `Issuer::callback_uri`. It shows only a code that is still unused.
pub(super) async fn show_code(
    State(issuer): State<Arc<Issuer>>,
    RawQuery(query): RawQuery,
) -> Response {
    let form = Form::parse(query.unwrap_or_default().as_bytes());
    let is_live =
        |code: &str| issuer.consents().iter().any(|consent| secret::matches(code, &consent.code));
    match form.required("code") {
        Ok(code) if is_live(code) => page::code(code),
        _ => page::refusal(&Refusal::new(
            "invalid_request",
            "no unused code came back; any error is in this page's address",
        )),
    }
}

/// A request from a known client, whose redirect URI can be trusted.
struct Request<'a> {
    issuer: &'a Issuer,
    form: &'a Form,
    client: &'a Registration,
    redirect_uri: &'a str,
}

fn answer(
    issuer: &Issuer,
    form: &Form,
    respond: impl Fn(&Request) -> Result<Response, Refusal>,
) -> Response {
    match Request::identify(issuer, form) {
        // Redirecting to an address that was never registered would make an open redirector.
        Err(refusal) => page::refusal(&refusal),
        Ok(request) => respond(&request).unwrap_or_else(|refusal| {
            request.redirect(vec![("error", refusal.error), ("error_description", &refusal.why)])
        }),
    }
}

impl<'a> Request<'a> {
    fn identify(issuer: &'a Issuer, form: &'a Form) -> Result<Request<'a>, Refusal> {
        let invalid = |why: &str| Refusal::new("invalid_request", why);
        let client = issuer.client(form.required("client_id")?);
        let client = client.ok_or_else(|| invalid("no client has that client_id"))?;
        let asked = form.optional("redirect_uri")?;
        // RFC 9700 section 2.1: compare whole strings, never prefixes.
        let redirect_uri = (client.redirect_uri.as_deref())
            .filter(|registered| asked.is_none_or(|asked| asked == *registered))
            .ok_or_else(|| invalid("redirect_uri is not the one that this client registered"))?;
        if form.optional("state")?.is_some_and(|state| state.len() > LONGEST_STATE) {
            return Err(invalid(&format!("state is longer than {LONGEST_STATE} bytes")));
        }
        Ok(Request { issuer, form, client, redirect_uri })
    }

    /// The PKCE challenge and the scope to grant.
    fn terms(&self) -> Result<(&str, String), Refusal> {
        if self.form.required("response_type")? != "code" {
            return Err(Refusal::new("unsupported_response_type", "response_type must be code"));
        }
        let challenge = self.form.required("code_challenge")?;
        if self.form.optional("code_challenge_method")? != Some("S256") {
            return Err(Refusal::new("invalid_request", "code_challenge_method must be S256"));
        }
        if !pkce::is_challenge(challenge) {
            let why = "code_challenge must be a SHA-256 hash in unpadded base64url";
            return Err(Refusal::new("invalid_request", why));
        }
        Ok((challenge, self.client.grant(self.form.optional("scope")?)?))
    }

    fn sign_in_page(&self, has_failed: bool) -> Result<Response, Refusal> {
        let (_, scope) = self.terms()?;
        let mut hidden = Vec::new();
        for name in CARRIED {
            hidden.extend(self.form.optional(name)?.map(|value| (name, value)));
        }
        Ok(page::sign_in(&self.client.id, &scope, &hidden, has_failed))
    }

    fn decide(&self) -> Result<Response, Refusal> {
        let (challenge, scope) = self.terms()?;
        if self.form.optional("decision")?.is_some_and(|decision| decision != "allow") {
            return Err(Refusal::new("access_denied", "the user said no"));
        }
        let Some(account) = self.account() else { return self.sign_in_page(true) };
        let code = secret::random();
        let consent = Consent {
            code: code.clone(),
            client_id: self.client.id.clone(),
            redirect_uri: self.form.optional("redirect_uri")?.map(str::to_owned),
            challenge: challenge.to_owned(),
            scope,
            account: account.clone(),
            expires: Instant::now() + CODE_LIFETIME,
        };
        let mut consents = self.issuer.consents();
        if consents.len() == MOST_CODES {
            consents.pop_front();
        }
        consents.push_back(consent);
        Ok(self.redirect(vec![("code", &code)]))
    }

    fn account(&self) -> Option<&Account> {
        let username = self.form.required("username").ok()?;
        let password = self.form.required("password").ok()?;
        (self.issuer.accounts.iter().find(|account| account.username == username))
            .filter(|account| secret::matches(password, &account.password))
    }

    /// 303, so that the browser does not post the password again (RFC 9700 section 4.12).
    fn redirect<'b>(&'b self, mut reply: Vec<(&'b str, &'b str)>) -> Response {
        reply.extend(self.form.required("state").ok().map(|state| ("state", state)));
        reply.push(("iss", &self.issuer.url));
        let location = format!("{}?{}", self.redirect_uri, encode(&reply));
        (StatusCode::SEE_OTHER, [(LOCATION, location.as_str()), (CACHE_CONTROL, "no-store")])
            .into_response()
    }
}
