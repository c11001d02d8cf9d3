//! Making secrets, and comparing them.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::rand::{SecureRandom, SystemRandom};
use subtle::ConstantTimeEq;

/// 256 bits from the operating system, as 43 characters that are safe in a URL, a header or a shell.
pub fn random() -> String {
    URL_SAFE_NO_PAD.encode(random_bytes::<32>())
}

pub fn random_bytes<const COUNT: usize>() -> [u8; COUNT] {
    let mut bytes = [0; COUNT];
    SystemRandom::new().fill(&mut bytes).expect("the operating system supplies random bytes");
    bytes
}

/// Whether the two are equal, in a time that does not depend on where they differ.
pub fn matches(given: impl AsRef<[u8]>, secret: impl AsRef<[u8]>) -> bool {
    given.as_ref().ct_eq(secret.as_ref()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_matches_only_itself() {
        let secret = random();
        assert_eq!(secret.len(), 43);
        assert!(matches(&secret, &secret));
        for other in [random().as_str(), &secret[..42], ""] {
            assert!(!matches(other, &secret));
        }
    }
}
