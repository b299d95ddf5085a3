//! A client written from `docs/protocol.md`, which is let in only with a proof of its own key for its own connection.

use std::sync::Arc;

use bandolier_net::quic::Pins;
use bandolier_net::{Client, Login};
use ed25519_dalek::{Signer, SigningKey};
use quinn::crypto::rustls::QuicClientConfig;

use super::{Host, identity, wait};

const LABEL: &[u8] = b"EXPORTER-bandolier-identity";

fn login() -> Vec<u8> {
    <Client>::new(Login::new("Eve")).take_message().unwrap()
}

/// Trusts the one server whose seed is all zeros.
#[allow(deprecated, reason = "the transport is built on ring")]
fn config() -> quinn::ClientConfig {
    let pkcs8 = [&b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20"[..], &[0; 32]].concat();
    let key = rcgen::KeyPair::try_from(pkcs8).unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(rcgen::CertificateParams::new(["bandolier".into()]).unwrap().self_signed(&key).unwrap().into()).unwrap();
    let mut tls = rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    tls.alpn_protocols = vec![b"bandolier".into()];
    quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).unwrap()))
}

/// The account of one seed, with another seed's signature over a connection's secret.
fn proof(claimed: u8, signer: u8, secret: [u8; 32]) -> Vec<u8> {
    let signature = SigningKey::from_bytes(&[signer; 32]).sign(&[LABEL, &secret].concat());
    [&identity(claimed).account().0[..], &signature.to_bytes()].concat()
}

/// Sends a proof, a login and then `more`. Returns why it was turned away, unless it is sent the setup.
fn knock(host: &mut Host, prove: impl FnOnce([u8; 32]) -> Vec<u8> + Send, login: &[u8], more: &[u8]) -> Option<String> {
    let address = host.listener.local_addr();
    let talk = async move {
        let endpoint = quinn::Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap();
        let connection = endpoint.connect_with(config(), address, "bandolier").unwrap().await.unwrap();
        let mut secret = [0; 32];
        connection.export_keying_material(&mut secret, LABEL, &[]).unwrap();
        let framed = |message: &[u8]| [&(message.len() as u32).to_be_bytes(), message].concat();
        let (mut send, mut receive) = connection.open_bi().await.unwrap();
        send.write_all(&[&framed(&prove(secret)), &framed(login), more].concat()).await.ok();
        if more.is_empty() && receive.read_exact(&mut [0; 4]).await.is_ok() {
            return None;
        }
        Some(connection.closed().await.to_string())
    };
    std::thread::scope(|scope| {
        let client =
            scope.spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(talk));
        wait(|| (host.tick(), client.is_finished()).1);
        client.join().unwrap()
    })
}

#[test]
fn nobody_can_claim_anothers_account() {
    let mut host = Host::new(&identity(0));
    let ash = host.visit(&identity(1), Pins::in_memory());
    let id = ash.client.session().unwrap().id();
    let link = host.server.connection_of(id);

    let forgeries: [fn([u8; 32]) -> Vec<u8>; 4] = [
        |secret| proof(1, 2, secret),
        // Ash's own signature, from some other connection.
        |_| proof(1, 1, [7; 32]),
        |_| identity(1).account().0.into(),
        |_| vec![0; 96],
    ];
    for forgery in forgeries {
        assert!(knock(&mut host, forgery, &login(), &[]).unwrap().contains("the server does not understand"));
    }
    assert_eq!((host.server.connection_of(id), host.game.engine.players().count()), (link, 1));

    assert_eq!(knock(&mut host, |secret| proof(2, 2, secret), &login(), &[]), None);
    assert!(host.game.engine.player_of_account(identity(2).account()).is_some());
}

#[test]
fn anything_but_a_message_on_the_stream_ends_the_connection() {
    let mut host = Host::new(&identity(0));
    assert!(
        knock(&mut host, |secret| proof(2, 2, secret), &login(), b"more")
            .unwrap()
            .contains("the server does not understand")
    );
    wait(|| (host.tick(), host.game.engine.online().is_empty()).1);
}

#[test]
fn a_later_release_is_told_of_the_mismatch_whatever_else_it_sends() {
    let mut host = Host::new(&identity(0));
    for (padding, more) in [(0, &b""[..]), (100_000, b""), (10, b"a second message")] {
        let login = [&b"bandolier\x7f"[..], &vec![0xff; padding]].concat();
        let words = knock(&mut host, |secret| proof(2, 2, secret), &login, more).unwrap();
        assert!(words.contains("but the client speaks 127: update the server"), "{words}");
    }
}
