//! The key pair that a player or a server is known by.

use std::io::{self, Read, Write};
use std::path::Path;
use std::{fmt, fs};

use bandolier::Account;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use quinn_proto::Connection;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use sha2::{Digest, Sha256};

use super::Error;

/// What an Ed25519 seed is prefixed with to make a PKCS #8 document (RFC 8410, section 7).
const PKCS8_PREFIX: [u8; 16] = *b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
/// The same for a public key, as a certificate holds it (section 4).
const SPKI_PREFIX: [u8; 12] = *b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
const PROOF_LABEL: &[u8] = b"EXPORTER-bandolier-identity";
/// A public key and a signature.
pub(super) const PROOF_LEN: usize = 96;

/// An Ed25519 key pair. A player's public key is their [`Account`]; a server's is what clients pin.
#[derive(Clone)]
pub struct Identity(SigningKey);

impl Identity {
    /// A new identity from the system's randomness.
    pub fn generate() -> Result<Self, Error> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| Error::system(error.to_string()))?;
        Ok(Self::from_seed(seed))
    }

    /// The identity for 32 secret bytes.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    /// The secret bytes, for keeping it somewhere other than a file.
    pub fn seed(&self) -> [u8; 32] {
        self.0.to_bytes()
    }

    /// This user's identity: `bandolier/identity` in their settings folder, made on first use.
    pub fn of_user() -> Result<Self, Error> {
        Self::load_or_create(super::settings_file("identity")?)
    }

    /// Reads a file of 64 hex digits, or makes one that only its owner can read. It never overwrites one.
    pub fn load_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let located = |cause| Error::File { path: path.to_owned(), cause };
        if !path.try_exists().map_err(located)? {
            // Of two programs that start together, the first one wins.
            match Self::generate()?.write_new(path) {
                Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(located(cause)),
                _ => {}
            }
        }
        let mut bytes = Vec::new();
        fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut bytes)).map_err(located)?;
        let seed = hex::FromHex::from_hex(encoding_rs::UTF_8.decode(&bytes).0.trim());
        seed.map(Self::from_seed).map_err(|_| located(io::Error::other("this is not a key: expected 64 hex digits")))
    }

    /// The public half.
    pub fn account(&self) -> Account {
        Account(self.0.verifying_key().to_bytes())
    }

    /// What clients pin, in 64 hex digits. With `FINGERPRINT@HOST` they [trust](super::Dialer::new) no other from the start.
    pub fn fingerprint(&self) -> String {
        hex::encode(Sha256::digest([&SPKI_PREFIX[..], &self.account().0].concat()))
    }

    /// Writes the key to a new file that only its owner can read. It fails if there is a file there already.
    pub fn save_new(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.write_new(path.as_ref()).map_err(|cause| Error::File { path: path.as_ref().to_owned(), cause })
    }

    /// The file appears whole or not at all.
    fn write_new(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        super::create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", hex::encode(self.seed()))?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        Ok(())
    }

    pub(super) fn certificate(&self) -> Result<(CertificateDer<'static>, PrivatePkcs8KeyDer<'static>), rcgen::Error> {
        let key = PrivatePkcs8KeyDer::from([&PKCS8_PREFIX[..], &self.seed()].concat());
        let params = rcgen::CertificateParams::new([super::socket::SERVER_NAME.to_owned()])?;
        Ok((params.self_signed(&rcgen::KeyPair::try_from(&key)?)?.into(), key))
    }

    /// Signs a secret of this one TLS session, so that a server can't pass the proof on to another.
    pub(super) fn prove(&self, connection: &Connection) -> Option<Vec<u8>> {
        Some([&self.account().0[..], &self.0.sign(&challenge(connection)?).to_bytes()].concat())
    }

    pub(super) fn verify(connection: &Connection, proof: &[u8]) -> Option<Account> {
        let (key, signature) = proof.split_first_chunk()?;
        let signature = Signature::from_slice(signature).ok()?;
        VerifyingKey::from_bytes(key).ok()?.verify_strict(&challenge(connection)?, &signature).ok()?;
        Some(Account(*key))
    }
}

fn challenge(connection: &Connection) -> Option<Vec<u8>> {
    let mut secret = [0; 32];
    connection.crypto_session().export_keying_material(&mut secret, PROOF_LABEL, &[]).ok()?;
    Some([PROOF_LABEL, &secret].concat())
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Identity").field(&self.account()).finish()
    }
}
