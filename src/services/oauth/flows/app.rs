//! A public client that signs one browser in, and then calls the API for it.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};

use super::{APP, Servers, issued_token, parameter};
use crate::services::oauth::form::encode;
use crate::services::oauth::pkce;
use crate::services::secret;

pub(super) struct App {
    pub servers: Servers,
    pub redirect_uri: String,
    /// Ties the sign-in to one browser, and keeps other users of the host out.
    pub cookie: String,
    pub state: String,
    pub verifier: String,
}

impl App {
    pub fn router(self: Arc<App>) -> Router {
        Router::new().fallback(move |headers: HeaderMap, uri: Uri| async move {
            self.answer(&headers, &uri).await
        })
    }

    pub fn request<'a>(&'a self, challenge: &'a str) -> Vec<(&'a str, &'a str)> {
        vec![
            ("response_type", "code"),
            ("client_id", APP),
            ("redirect_uri", &self.redirect_uri),
            ("scope", "profile"),
            ("state", &self.state),
            ("code_challenge", challenge),
            ("code_challenge_method", "S256"),
        ]
    }

    /// The fields of a token request, apart from the verifier.
    pub fn redemption<'a>(&'a self, code: &'a str) -> Vec<(&'a str, &'a str)> {
        vec![
            ("grant_type", "authorization_code"),
            ("client_id", APP),
            ("redirect_uri", &self.redirect_uri),
            ("code", code),
        ]
    }

    async fn answer(&self, headers: &HeaderMap, uri: &Uri) -> Response {
        if !headers.get("cookie").is_some_and(|cookie| secret::matches(cookie, &self.cookie)) {
            return StatusCode::FORBIDDEN.into_response();
        }
        match uri.path() {
            "/login" => {
                let query = encode(&self.request(&pkce::challenge(&self.verifier)));
                Redirect::to(&format!("{}/authorize?{query}", self.servers.issuer.url))
                    .into_response()
            }
            "/callback" => match self.finish(&uri.to_string()).await {
                Ok(greeting) => greeting.into_response(),
                Err(error) => (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
            },
            _ => StatusCode::NOT_FOUND.into_response(),
        }
    }

    async fn finish(&self, url: &str) -> Result<String> {
        let state = parameter(url, "state").unwrap_or_default();
        ensure!(secret::matches(state, &self.state), "This browser did not start that sign-in.");
        let Some(code) = parameter(url, "code") else { bail!("You are not signed in.") };
        let mut fields = self.redemption(&code);
        fields.push(("code_verifier", &self.verifier));
        let reply = self.servers.send(APP, self.servers.token_call().form(&fields)).await?;
        let token = issued_token(&reply).context("The code was refused.")?;
        let profile = self.servers.send(APP, self.servers.profile_call().bearer(&token)).await?;
        Ok(format!("Hello, {}.", profile.json()["name"].as_str().context("The API refused.")?))
    }
}
