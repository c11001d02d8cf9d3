//! The token endpoint (RFC 6749 sections 4.1.3, 4.4 and 5).

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, PRAGMA, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::form::{Form, Refusal};
use super::{Claims, Issuer, Registration, pkce};
use crate::services::secret;

pub(super) async fn exchange(
    State(issuer): State<Arc<Issuer>>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let (status, reply) = match issue(&issuer, &headers, &body) {
        Ok(reply) => (StatusCode::OK, reply),
        Err(Refusal { error, why }) => {
            let status = match error {
                "invalid_client" => StatusCode::UNAUTHORIZED,
                "server_error" => StatusCode::INTERNAL_SERVER_ERROR,
                _ => StatusCode::BAD_REQUEST,
            };
            (status, json!({ "error": error, "error_description": why }))
        }
    };
    let challenge = (status == StatusCode::UNAUTHORIZED)
        .then_some([(WWW_AUTHENTICATE, "Basic realm=\"clients\"")]);
    (status, challenge, [(CACHE_CONTROL, "no-store"), (PRAGMA, "no-cache")], Json(reply))
        .into_response()
}

fn issue(issuer: &Issuer, headers: &HeaderMap, body: &[u8]) -> Result<Value, Refusal> {
    let form = Form::posted(headers, body)?;
    let client = authenticate(issuer, headers, &form)?;
    let claims = match form.required("grant_type")? {
        "authorization_code" => redeem(issuer, client, &form)?,
        "client_credentials" if client.secret.is_none() => {
            let why = "a client with no secret can only act for a user";
            return Err(Refusal::new("unauthorized_client", why));
        }
        "client_credentials" => {
            issuer.claims(client, &client.id, &client.tier, &client.grant(form.optional("scope")?)?)
        }
        _ => {
            let why = "grant_type must be authorization_code or client_credentials";
            return Err(Refusal::new("unsupported_grant_type", why));
        }
    };
    let token = issuer.mint(&claims).map_err(|_| Refusal::new("server_error", "signing failed"))?;
    Ok(json!({
        "access_token": token,
        "token_type": "Bearer",
        "expires_in": client.token_seconds,
        "scope": claims.scope,
    }))
}

fn authenticate<'a>(
    issuer: &'a Issuer,
    headers: &HeaderMap,
    form: &Form,
) -> Result<&'a Registration, Refusal> {
    let failed = || Refusal::new("invalid_client", "the client's id or secret is missing or wrong");
    let (named, posted) = (form.optional("client_id")?, form.optional("client_secret")?);
    let mut values = headers.get_all(AUTHORIZATION).iter();
    let basic =
        values.next().map(|value| basic_credentials(value).ok_or_else(failed)).transpose()?;
    let (id, given) = match &basic {
        None => (named.ok_or_else(failed)?, posted),
        Some((id, _))
            if posted.is_some()
                || values.next().is_some()
                || named.is_some_and(|name| name != id) =>
        {
            return Err(Refusal::new("invalid_request", "authenticate in one way, as one client"));
        }
        Some((id, given)) => (id.as_str(), Some(given.as_str())),
    };
    let is_proved = |client: &&Registration| {
        secret::matches(given.unwrap_or_default(), client.secret.as_deref().unwrap_or_default())
    };
    issuer.client(id).filter(is_proved).ok_or_else(failed)
}

/// Each half is form-encoded before the two are joined (RFC 6749 section 2.3.1).
fn basic_credentials(value: &HeaderValue) -> Option<(String, String)> {
    let (scheme, encoded) = value.to_str().ok()?.split_once(' ')?;
    let joined = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let (id, secret) = joined.split_once(':').filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let decode = |half: &str| {
        let pair = format!("={}", half.replace('&', "%26"));
        form_urlencoded::parse(pair.as_bytes()).map(|(_, value)| value).collect()
    };
    Some((decode(id), decode(secret)))
}

fn redeem(issuer: &Issuer, client: &Registration, form: &Form) -> Result<Claims, Refusal> {
    let (code, verifier) = (form.required("code")?, form.required("code_verifier")?);
    let invalid = |why: &str| Refusal::new("invalid_grant", why);
    // One try uses the code up, right or wrong, so a verifier cannot be guessed at.
    let consent = {
        let mut consents = issuer.consents();
        let place = consents.iter().position(|consent| secret::matches(code, &consent.code));
        place.and_then(|place| consents.remove(place))
    };
    let consent = consent.ok_or_else(|| invalid("the code is unknown, expired or already used"))?;
    if consent.client_id != client.id {
        return Err(invalid("the code was issued to another client"));
    }
    let redirect_uri = match consent.redirect_uri {
        Some(_) => Some(form.required("redirect_uri")?),
        None => form.optional("redirect_uri")?,
    };
    if redirect_uri.is_some() && redirect_uri != client.redirect_uri.as_deref() {
        return Err(invalid("redirect_uri is not where the code was sent"));
    }
    if !pkce::proves(verifier, &consent.challenge) {
        return Err(invalid("code_verifier does not match the challenge"));
    }
    Ok(issuer.claims(client, &consent.account.username, &consent.account.tier, &consent.scope))
}
