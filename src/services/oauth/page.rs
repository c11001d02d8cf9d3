//! The pages that a browser sees.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Response};

use super::form::Refusal;

pub(super) fn sign_in(
    client: &str,
    scope: &str,
    hidden: &[(&str, &str)],
    has_failed: bool,
) -> Response {
    let (status, complaint) = match has_failed {
        true => (StatusCode::FORBIDDEN, "<p role=\"alert\">Wrong username or password.</p>\n"),
        false => (StatusCode::OK, ""),
    };
    let field = |(name, value): &(&str, &str)| {
        format!("<input type=\"hidden\" name=\"{name}\" value=\"{}\">\n", escape(value))
    };
    let hidden: String = hidden.iter().map(field).collect();
    let (client, scope) = (escape(client), escape(scope));
    let body = format!(
        r#"<p><b>{client}</b> asks to act for you, with: <b>{scope}</b></p>
{complaint}<form method="post" action="/authorize">
<p><label>Username <input name="username" required autofocus></label></p>
<p><label>Password <input name="password" type="password" required></label></p>
{hidden}<button name="decision" value="allow">Allow</button>
<button name="decision" value="deny" formnovalidate>Deny</button>
</form>"#
    );
    page(status, "Sign in", &body)
}

pub(super) fn code(code: &str) -> Response {
    let body = format!(
        "<p>Exchange this code at /token, with your code_verifier:</p>\n<pre>{}</pre>",
        escape(code)
    );
    page(StatusCode::OK, "Signed in", &body)
}

pub(super) fn refusal(refusal: &Refusal) -> Response {
    let body = format!("<p>{}: {}.</p>", refusal.error, escape(&refusal.why));
    page(StatusCode::BAD_REQUEST, "Sign-in stopped", &body)
}

/// RFC 9700 sections 4.2 and 4.16: a page may not be framed, nor leak its address.
fn page(status: StatusCode, title: &str, body: &str) -> Response {
    let headers = [
        (CACHE_CONTROL, "no-store"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
        (REFERRER_POLICY, "no-referrer"),
    ];
    let head = format!("<!doctype html><html lang=\"en\"><title>{title}</title><h1>{title}</h1>");
    (status, headers, Html(format!("{head}\n{body}\n"))).into_response()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
