//! Checks the ID token of a sign-in.

use aws_lc_rs::signature::{RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use super::chatgpt::{Record, now};
use crate::wire::{items, text};

/// The token's claims, if one of the issuer's `keys` signed it for this client and this attempt.
/// The algorithm is always RS256, whatever the token says.
pub(super) fn verify(token: &str, keys: &Value, record: &Record, nonce: &str) -> Option<Value> {
    let decode = |part: &str| URL_SAFE_NO_PAD.decode(part).ok();
    let (signed, signature) = token.rsplit_once('.')?;
    let signature = decode(signature)?;
    items(&keys["keys"]).iter().find_map(|key| {
        let key =
            RsaPublicKeyComponents { n: decode(text(&key["n"]))?, e: decode(text(&key["e"]))? };
        key.verify(&RSA_PKCS1_2048_8192_SHA256, signed.as_bytes(), &signature).ok()
    })?;
    let claims: Value = serde_json::from_slice(&decode(signed.split_once('.')?.1)?).ok()?;
    let client = Value::from(record.client_id.clone()?);
    let is_ours = claims["aud"] == client || items(&claims["aud"]).contains(&client);
    let is_current = claims["nonce"] == nonce && claims["exp"].as_i64()? > now();
    (claims["iss"] == *record.issuer && is_ours && is_current).then_some(claims)
}
