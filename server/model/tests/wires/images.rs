//! Images, on every wire.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use config::Api;
use plan_ls_model::{Image, ImageError, ToolResult};
use serde_json::json;

use crate::script::*;
use crate::server::Server;

/// As much of a PNG as says its size.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &height.to_be_bytes()].concat()
}

#[tokio::test]
async fn an_image_follows_the_results_in_each_wires_form_and_stays_in_the_history() {
    let data = STANDARD.encode(png(300, 250));
    let url = format!("data:image/png;base64,{data}");
    on_each_wire(async |api| {
        let calling = stream(api, [turn(api, "", &["{}"]), end(api, false)].concat());
        let (mut dialog, server) =
            Dialog::scripted(api, [calling, says(api, "Red"), says(api, "Ok")]).await;
        dialog.reply().await;
        dialog.conversation.push_image(Image::from_base64(&url).unwrap());
        dialog.conversation.push_results(vec![ToolResult {
            id: "call1".into(),
            content: "see".into(),
            is_error: false,
        }]);
        assert_eq!(dialog.conversation.tokens(), 107 + 1 + 100);
        dialog.conversation = serde_json::from_value(json!(dialog.conversation)).unwrap();
        dialog.reply().await;
        dialog.reply().await;

        let (pointer, expected) = match api {
            Api::Chat => {
                ("/messages/4/content/0", json!({"type": "image_url", "image_url": {"url": url}}))
            }
            Api::Responses => (
                "/input/4/content/0",
                json!({"type": "input_image", "image_url": url, "detail": "auto"}),
            ),
            Api::Messages => (
                "/messages/2/content/1/source",
                json!({"type": "base64", "media_type": "image/png", "data": data}),
            ),
            Api::Ollama => ("/messages/4/images", json!([data])),
        };
        assert_eq!(server.bodies()[1].pointer(pointer), Some(&expected), "{api}");
        assert_eq!(server.requests()[2].body.matches(&data).count(), 1);
    })
    .await;
}

#[tokio::test]
async fn a_model_that_lacks_images_gets_a_notice() {
    let blind = json!({"capabilities": ["completion", "tools"]});
    let known = Server::start([says(Api::Ollama, "Hi")]).await.page("/api/show", blind);
    let unknown =
        Server::start([rejects(400, "unknown variant `image_url`"), says(Api::Chat, "Hi")]).await;
    for (api, server) in [(Api::Ollama, known), (Api::Chat, unknown)] {
        let mut dialog = Dialog::with(api, &server, "").await;
        assert_eq!(dialog.model.takes_images(), api == Api::Chat);
        dialog.conversation.push_image(Image::new(&png(1, 1)).unwrap());
        dialog.reply().await;
        let body = server.requests().pop().unwrap().body;
        assert!(
            body.contains("cannot see it") && !body.contains(&STANDARD.encode(png(1, 1))),
            "{body}"
        );
        assert!(
            dialog.retries.iter().all(|(_, reason)| reason.ends_with("The images are left out"))
        );
    }
}

#[test]
fn what_a_provider_would_reject_is_refused_here() {
    assert_eq!(Image::new(b"<svg></svg> and more"), Err(ImageError::Format));
    assert_eq!(Image::new(&png(1, 1)[..14]), Err(ImageError::Format));
    assert_eq!(Image::from_base64("not base64!"), Err(ImageError::Format));
    assert_eq!(Image::new(&png(8001, 1)), Err(ImageError::TooManyPixels));
    assert_eq!(
        Image::new(&[png(1, 1), vec![0; Image::MAX_BYTES]].concat()),
        Err(ImageError::TooManyBytes)
    );
}
