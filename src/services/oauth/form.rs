//! Form-encoded parameters as RFC 6749 section 3.1 reads them, and its error codes.

use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;

pub(super) const FORM_TYPE: &str = "application/x-www-form-urlencoded";

/// An error code of RFC 6749, and its cause in words that never quote the request.
pub(super) struct Refusal {
    pub error: &'static str,
    pub why: String,
}

impl Refusal {
    pub fn new(error: &'static str, why: impl Into<String>) -> Refusal {
        Refusal { error, why: why.into() }
    }
}

pub(super) struct Form(Vec<(String, String)>);

impl Form {
    /// A parameter with no value counts as left out.
    pub fn parse(encoded: &[u8]) -> Form {
        let pairs = form_urlencoded::parse(encoded).into_owned();
        Form(pairs.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn posted(headers: &HeaderMap, body: &[u8]) -> Result<Form, Refusal> {
        let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()?.split(';').next());
        if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case(FORM_TYPE)) {
            return Err(Refusal::new("invalid_request", format!("send the body as {FORM_TYPE}")));
        }
        Ok(Form::parse(body))
    }

    pub fn optional(&self, name: &str) -> Result<Option<&str>, Refusal> {
        let mut values = self.0.iter().filter(|(key, _)| key == name);
        match (values.next(), values.next()) {
            (only, None) => Ok(only.map(|(_, value)| value.as_str())),
            _ => Err(Refusal::new("invalid_request", format!("{name} is given twice"))),
        }
    }

    pub fn required(&self, name: &str) -> Result<&str, Refusal> {
        let missing = || Refusal::new("invalid_request", format!("{name} is missing"));
        self.optional(name)?.ok_or_else(missing)
    }
}

pub(super) fn encode(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
