//! Puts TLS in front of a fake, with a certificate that is made for one test.

use std::sync::{Arc, Mutex};

use rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivateKeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

/// A self-signed certificate for 127.0.0.1, and the handshakes made with it.
pub struct Tls {
    /// What a client must trust.
    pub pem: String,
    acceptor: TlsAcceptor,
    handshakes: Arc<Mutex<Vec<Handshake>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handshake {
    /// `https` or `wss`.
    pub scheme: &'static str,
    pub succeeded: bool,
}

impl Tls {
    pub fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(
            ["127.0.0.1", super::proxy::HIDDEN_HOST].map(str::to_owned),
        )
        .unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key)
            .unwrap();
        Self {
            pem: made.cert.pem(),
            acceptor: TlsAcceptor::from(Arc::new(config)),
            handshakes: Arc::default(),
        }
    }

    pub fn handshakes(&self) -> Vec<Handshake> {
        self.handshakes.lock().unwrap().clone()
    }

    /// Returns an `https` or `wss` address that leads to this `http` or `ws` one.
    pub async fn front(&self, plain_url: &str) -> String {
        let (plain_scheme, address) = plain_url.split_once("://").unwrap();
        let scheme = if plain_scheme == "ws" { "wss" } else { "https" };
        let address = address.trim_end_matches('/').to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let relay = Relay {
            scheme,
            address,
            acceptor: self.acceptor.clone(),
            handshakes: self.handshakes.clone(),
        };
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay.clone().carry(client));
            }
        });
        url
    }
}

/// Decrypts connections, and passes them on to the fake at `address`.
#[derive(Clone)]
struct Relay {
    scheme: &'static str,
    address: String,
    acceptor: TlsAcceptor,
    handshakes: Arc<Mutex<Vec<Handshake>>>,
}

impl Relay {
    async fn carry(self, client: TcpStream) {
        let accepted = self.acceptor.accept(client).await;
        self.handshakes.lock().unwrap().push(Handshake {
            scheme: self.scheme,
            succeeded: accepted.is_ok(),
        });
        if let Ok(mut client) = accepted {
            let mut fake = TcpStream::connect(&self.address).await.unwrap();
            tokio::io::copy_bidirectional(&mut client, &mut fake)
                .await
                .ok();
        }
    }
}
