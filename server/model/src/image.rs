//! An image for a model, checked against what every provider takes.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use imagesize::ImageType;
use serde::{Deserialize, Serialize};

/// Anthropic's limits, which are the lowest: 5 MB as base64, and this many pixels a side.
const MAX_SIDE: usize = 8000;
const PIXELS_PER_TOKEN: usize = 750;
/// Providers scale a larger image down.
const MAX_TOKENS: usize = 4800;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub(crate) media_type: String,
    pub(crate) base64: Arc<str>,
    pub(crate) tokens: u64,
}

/// Why an image cannot be sent. Reads as the rest of a sentence that opens with its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("is not a PNG, JPEG, GIF or WebP image")]
    Format,
    #[error("is over 3.75 MB. Crop it, or save it as a JPEG")]
    TooManyBytes,
    #[error("is over {MAX_SIDE} pixels on a side. Crop it, or scale it down")]
    TooManyPixels,
}

impl Image {
    pub const MAX_BYTES: usize = 3_750_000;

    /// Whether one request can carry all of these: Gemini takes 20 MB.
    pub fn fit_together(images: &[Self]) -> bool {
        images.len() <= 10 && images.iter().map(|it| it.base64.len()).sum::<usize>() <= 16_000_000
    }

    /// The format is read from the bytes, since a provider rejects one that is labelled wrongly.
    pub fn new(bytes: &[u8]) -> Result<Self, ImageError> {
        let media_type = match imagesize::image_type(bytes) {
            Ok(ImageType::Png) => "image/png",
            Ok(ImageType::Jpeg) => "image/jpeg",
            Ok(ImageType::Gif) => "image/gif",
            Ok(ImageType::Webp) => "image/webp",
            _ => return Err(ImageError::Format),
        };
        if bytes.len() > Self::MAX_BYTES {
            return Err(ImageError::TooManyBytes);
        }
        let size = imagesize::blob_size(bytes).map_err(|_| ImageError::Format)?;
        if size.width.max(size.height) > MAX_SIDE {
            return Err(ImageError::TooManyPixels);
        }
        let tokens = (size.width * size.height).div_ceil(PIXELS_PER_TOKEN).min(MAX_TOKENS) as u64;
        Ok(Self { media_type: media_type.into(), base64: STANDARD.encode(bytes).into(), tokens })
    }

    /// Takes base64, bare or as a `data:` URL.
    pub fn from_base64(data: &str) -> Result<Self, ImageError> {
        let data = data.split_once(";base64,").map_or(data, |(_, data)| data);
        let data: String = data.split_whitespace().collect();
        Self::new(&STANDARD.decode(data).map_err(|_| ImageError::Format)?)
    }

    /// Whether a file of this name is meant to be one.
    pub fn has_extension(name: &str) -> bool {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        matches!(extension.as_deref(), Some("png" | "jpg" | "jpeg" | "gif" | "webp"))
    }

    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("media_type", &self.media_type).finish_non_exhaustive()
    }
}
