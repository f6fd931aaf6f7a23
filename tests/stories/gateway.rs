//! A team's gateway: real TLS under a company's own authority, reached directly or through a proxy.
//!
//! Linux only: other systems have their own store, and their own rules for a certificate's life.

use crate::sample::*;
use parking_lot::Mutex;
use plan_ls_tests::*;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use std::sync::Arc;
use tokio::io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::{TlsAcceptor, rustls};

/// Reserved, so that only the proxy can reach it.
const NAME: &str = "llm.invalid";

/// Serves the story's model over TLS. Its proxy sends every tunnel there.
struct Gateway {
    port: u16,
    proxy_port: u16,
    /// The head of each request to the proxy.
    tunnels: Arc<Mutex<Vec<String>>>,
    _runtime: Runtime,
}

impl Gateway {
    /// The authority's certificate is put beside the config, as `company.pem`.
    fn start(story: &Story) -> Gateway {
        let (acceptor, authority) = certificates();
        story.write(story.config.with_file_name("company.pem"), authority);
        let runtime = Runtime::new().unwrap();
        let listen = || runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (secure, proxy) = (listen(), listen());
        let [port, proxy_port] = [&secure, &proxy].map(|it| it.local_addr().unwrap().port());
        let model = story.model.url().replace("http://", "");
        runtime.spawn(async move {
            while let Ok((socket, _)) = secure.accept().await {
                let (handshake, model) = (acceptor.accept(socket), model.clone());
                tokio::spawn(async move {
                    let mut model = TcpStream::connect(model).await?;
                    io::copy_bidirectional(&mut handshake.await?, &mut model).await
                });
            }
        });
        let tunnels = Arc::new(Mutex::new(Vec::new()));
        let seen = tunnels.clone();
        runtime.spawn(async move {
            while let Ok((socket, _)) = proxy.accept().await {
                tokio::spawn(tunnel(socket, port, seen.clone()));
            }
        });
        Gateway { port, proxy_port, tunnels, _runtime: runtime }
    }
}

/// A server with a certificate for loopback and [`NAME`], and the PEM of the authority that signed it.
fn certificates() -> (TlsAcceptor, String) {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "Company");
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let names = CertificateParams::new([NAME.to_owned(), "127.0.0.1".to_owned()]).unwrap();
    let chain = vec![names.signed_by(&key, &authority).unwrap().into()];
    let provider = rustls::crypto::aws_lc_rs::default_provider();
    let config = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(chain, key.into()));
    (Arc::new(config.unwrap()).into(), authority.pem())
}

async fn tunnel(socket: TcpStream, port: u16, seen: Arc<Mutex<Vec<String>>>) -> io::Result<()> {
    let (mut socket, mut head) = (BufReader::new(socket), String::new());
    while socket.read_line(&mut head).await? > "\r\n".len() {}
    seen.lock().push(head);
    socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    let mut gateway = TcpStream::connect(("127.0.0.1", port)).await?;
    io::copy_bidirectional(&mut socket, &mut gateway).await.map(drop)
}

fn configure(story: &Story, host: &str, more: &str) {
    story.set_env("TEAM_KEY", "sk-hunter2");
    story.configure(&format!(
        "[providers.scripted]\nbase_url = 'https://{host}/v1'\napi_key_env = 'TEAM_KEY'\n{more}"
    ));
}

#[track_caller]
fn assert_plans(story: &Story) {
    story.model.will(research(PLAN));
    assert_has!(story.run(&["plan", TASK]).exits(0).stdout, PLAN);
}

#[test]
fn a_company_certificate_is_refused_until_it_is_named() {
    let story = Story::new(PROJECT);
    let gateway = Gateway::start(&story);
    let host = format!("127.0.0.1:{}", gateway.port);
    configure(&story, &host, "");
    assert_has!(story.run(&["plan", TASK]).exits(1).stderr, "`ca_file`");
    assert_eq!(story.model.asked(), 0);

    configure(&story, &host, "ca_file = 'company.pem'");
    assert_plans(&story);
}

#[test]
fn a_certificate_in_the_system_store_needs_no_setting() {
    let story = Story::new(PROJECT);
    let gateway = Gateway::start(&story);
    story.set_env("SSL_CERT_FILE", story.config.with_file_name("company.pem"));
    story.set_env("HTTPS_PROXY", format!("http://127.0.0.1:{}", gateway.proxy_port));
    configure(&story, &format!("127.0.0.1:{}", gateway.port), "");

    assert_plans(&story);
    assert!(gateway.tunnels.lock().is_empty(), "the variable does not apply to loopback");
}

#[test]
fn a_proxy_gets_its_own_password_and_never_the_key() {
    for by_variable in [false, true] {
        let story = Story::new(PROJECT);
        let gateway = Gateway::start(&story);
        let proxy = format!("http://me:secret@127.0.0.1:{}", gateway.proxy_port);
        configure(&story, NAME, "ca_file = 'company.pem'\nheaders = { X-Team = 'payments' }");
        if by_variable {
            story.set_env("HTTPS_PROXY", proxy);
        } else {
            configure(&story, NAME, &format!("proxy = '{proxy}'"));
        }

        assert_plans(&story);

        let tunnels = gateway.tunnels.lock().concat();
        assert_has!(tunnels, format!("CONNECT {NAME}:443"));
        assert_has!(tunnels, "Basic bWU6c2VjcmV0");
        assert_lacks!(tunnels, "hunter2");
        let headers = story.model.last().headers;
        assert_eq!(headers["authorization"], "Bearer sk-hunter2");
        assert_eq!(headers["x-team"], "payments");
        assert!(!headers.contains_key("proxy-authorization"));
    }
}

#[test]
fn a_trusted_certificate_for_another_name_is_refused() {
    let story = Story::new(PROJECT);
    let gateway = Gateway::start(&story);
    let more =
        format!("ca_file = 'company.pem'\nproxy = 'http://127.0.0.1:{}'", gateway.proxy_port);
    configure(&story, "other.invalid", &more);

    let complaint = story.run(&["plan", TASK]).exits(1).stderr;

    assert_has!(complaint, "not valid for name");
    assert_has!(complaint, "`base_url`");
    assert_eq!(story.model.asked(), 0);
}
