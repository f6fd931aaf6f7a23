//! Files in UTF-16, as some Windows tools save them. Only a byte order mark tells them from binary.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Utf16 {
    LittleEndian,
    BigEndian,
}

impl Utf16 {
    /// By the mark that a file starts with.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0xff, 0xfe, ..] => Some(Self::LittleEndian),
            [0xfe, 0xff, ..] => Some(Self::BigEndian),
            _ => None,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let bytes = if self == Self::BigEndian { u16::to_be_bytes } else { u16::to_le_bytes };
        text.encode_utf16().flat_map(bytes).collect()
    }

    /// `None` unless encoding the text gives these bytes again.
    fn decode(self, bytes: &[u8]) -> Option<String> {
        let (pairs, []) = bytes.as_chunks() else { return None };
        let unit = if self == Self::BigEndian { u16::from_be_bytes } else { u16::from_le_bytes };
        char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
    }
}

/// A UTF-16 file's bytes in UTF-8, its mark included. Those of any other file stay as they are.
pub fn transcoded<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> Cow<'a, [u8]> {
    let bytes = bytes.into();
    let text = Utf16::of(&bytes).and_then(|order| order.decode(&bytes));
    text.map_or(bytes, |text| text.into_bytes().into())
}
