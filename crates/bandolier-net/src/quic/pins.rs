//! Trust on first use: a client remembers each server's key, and refuses a server whose key has changed.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};
use sha2::{Digest, Sha256};

use super::Error;

/// The SHA-256 of a certificate's public key. The key is pinned, so the rest of the certificate is free to change.
pub(super) type Fingerprint = [u8; 32];

/// The servers that a client has met. Clones share them.
#[derive(Clone, Debug)]
pub struct Pins {
    known: Arc<Mutex<BTreeMap<String, Fingerprint>>>,
    file: Option<PathBuf>,
}

impl Pins {
    /// Pins that last as long as this value.
    pub fn in_memory() -> Self {
        Self { known: Arc::default(), file: None }
    }

    /// This user's pins: `bandolier/known_servers` in their settings folder.
    pub fn of_user() -> Result<Self, Error> {
        Self::load(super::settings_file("known_servers")?)
    }

    /// Pins in a file, which need not exist yet. Each line has an address and 64 hex digits; `#` starts a comment.
    pub fn load(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        let located = |cause| Error::File { path: path.clone(), cause };
        let bytes = read_if_there(&path).map_err(located)?;
        let mut known = BTreeMap::new();
        for (line, number) in UTF_8.decode(&bytes).0.lines().zip(1..) {
            let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            let pin = match words[..] {
                [] => continue,
                [address, digits] => hex::FromHex::from_hex(digits).ok().map(|pin| (super::full_address(address), pin)),
                _ => None,
            };
            let fault = |cause| located(io::Error::other(format!("line {number}: {cause}")));
            let (address, pin) = pin.ok_or_else(|| fault("expected an address and 64 hex digits"))?;
            if known.insert(address, pin).is_some_and(|earlier| earlier != pin) {
                return Err(fault("an earlier line has another key for this address; delete one of them"));
            }
        }
        Ok(Self { known: Arc::new(Mutex::new(known)), file: Some(path) })
    }

    /// Pins that trust one key under one name, and are kept nowhere.
    pub(super) fn only(name: &str, key: Fingerprint) -> Self {
        Self { known: Arc::new(Mutex::new([(name.to_owned(), key)].into())), file: None }
    }

    pub(super) fn verifier(&self, address: &str) -> PinVerifier {
        PinVerifier {
            pinned: self.known().get(address).copied(),
            seen: OnceLock::new(),
            algorithms: super::socket::crypto().signature_verification_algorithms,
        }
    }

    /// Pins the key of a server that has proved to hold it. The error is a sentence for the player.
    pub(super) fn accept(&self, address: &str, seen: Fingerprint) -> Result<(), String> {
        let mut known = self.known();
        match known.get(address) {
            Some(&pinned) if pinned == seen => return Ok(()),
            Some(&pinned) => return Err(self.changed(address, pinned, seen)),
            None => {}
        }
        if let Some(path) = &self.file {
            append_line(path, &format!("{address} {}", hex::encode(seen)))
                .map_err(|cause| format!("the server's key can't be saved to {}: {cause}", path.display()))?;
        }
        known.insert(address.to_owned(), seen);
        Ok(())
    }

    pub(super) fn changed(&self, address: &str, pinned: Fingerprint, seen: Fingerprint) -> String {
        let remedy =
            self.file.as_ref().map(|path| format!(" If it is the former, delete its line in {}.", path.display()));
        format!(
            "the certificate of {address} has changed, from {} to {}. Either its owner has replaced its key, or this is \
             another server posing as it.{}",
            hex::encode(&pinned[..8]),
            hex::encode(&seen[..8]),
            remedy.unwrap_or_default(),
        )
    }

    fn known(&self) -> MutexGuard<'_, BTreeMap<String, Fingerprint>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read_if_there(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(Vec::new()) } else { Err(error) })
}

/// An editor may have saved the file as UTF-16, or left its last line without an end.
fn append_line(path: &Path, line: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), super::create_private_folder)?;
    let bytes = read_if_there(path)?;
    let (text, encoding, _) = UTF_8.decode(&bytes);
    let line = format!("{}{line}\n", if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
    let encoded = match encoding {
        _ if encoding == UTF_16LE => line.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => line.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => line.into_bytes(),
    };
    // The file lists where its owner plays.
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)?.write_all(&encoded)
}

pub(super) fn fingerprint(certificate: &CertificateDer<'_>) -> Result<Fingerprint, rustls::Error> {
    Ok(Sha256::digest(ParsedCertificate::try_from(certificate)?.subject_public_key_info()).into())
}

/// Checks one handshake: the key must be the pinned one, if there is one, and the server must prove that it holds it.
#[derive(Debug)]
pub(super) struct PinVerifier {
    pub(super) pinned: Option<Fingerprint>,
    pub(super) seen: OnceLock<Fingerprint>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for PinVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let seen = fingerprint(certificate)?;
        if *self.seen.get_or_init(|| seen) != seen || self.pinned.is_some_and(|pinned| pinned != seen) {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
