//! Skins that a player can prove are theirs.
//!
//! An economy service holds an [`EconomySecret`] and signs a [`SkinGrant`]. The resulting proof travels in the item's
//! state. The server holds only the [`EconomyKey`] and checks the proof each time the item is put on: anything forged,
//! altered or made out to someone else wears the plain garment.
//!
//! ```
//! use bandolier::skins::{EconomySecret, ProofError, SkinDefId, SkinGrant, SkinId};
//! use bandolier::Account;
//!
//! let secret = EconomySecret::from_seed([7; 32]);
//! let owner = Account::named("ash");
//! let grant = SkinGrant::new(owner, SkinDefId(500), 40_001, SkinId(12));
//! let proof = secret.sign(&grant);
//!
//! assert_eq!(secret.key().verify(&proof), Ok(grant));
//! assert_eq!(EconomySecret::from_seed([8; 32]).key().verify(&proof), Err(ProofError::BadSignature));
//! ```

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::ids::parse_key;
use crate::{Account, ParseKeyError};

/// Signed with every grant, so that no other signature by the same key passes for one.
const DOMAIN: &[u8] = b"bandolier skin proof";
const FORMAT: u8 = 1;

/// A product of the economy service: one skin for one item, perhaps with a mythic effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SkinDefId(pub u32);

/// A look that the game can draw on a garment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SkinId(pub u32);

/// A particle effect that the game can draw on a garment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MythicId(pub u32);

/// What a proof says: this player owns this skin for this item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkinGrant {
    /// Who owns it.
    pub owner: Account,
    /// What they own.
    pub definition: SkinDefId,
    /// It fits every item with this [`skin_lookup_id`](crate::items::ItemDef::skin_lookup_id).
    pub lookup_id: u16,
    /// The look.
    pub skin: SkinId,
    /// The definition's own effect. Without one, the player's particle effect for the definition shows.
    pub mythic: Option<MythicId>,
}

impl SkinGrant {
    /// A grant with no mythic effect.
    pub fn new(owner: Account, definition: SkinDefId, lookup_id: u16, skin: SkinId) -> Self {
        Self { owner, definition, lookup_id, skin, mythic: None }
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = vec![FORMAT];
        bytes.extend(self.owner.0);
        bytes.extend(self.definition.0.to_le_bytes());
        bytes.extend(self.lookup_id.to_le_bytes());
        bytes.extend(self.skin.0.to_le_bytes());
        bytes.extend(self.mythic.iter().flat_map(|mythic| mythic.0.to_le_bytes()));
        bytes
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (owner, rest) = bytes.strip_prefix(&[FORMAT])?.split_first_chunk()?;
        let (definition, rest) = rest.split_first_chunk()?;
        let (lookup_id, rest) = rest.split_first_chunk()?;
        let (skin, rest) = rest.split_first_chunk()?;
        Some(Self {
            owner: Account(*owner),
            definition: SkinDefId(u32::from_le_bytes(*definition)),
            lookup_id: u16::from_le_bytes(*lookup_id),
            skin: SkinId(u32::from_le_bytes(*skin)),
            mythic: if rest.is_empty() { None } else { Some(MythicId(u32::from_le_bytes(rest.try_into().ok()?))) },
        })
    }
}

/// The economy service's Ed25519 secret key. It never belongs on a game server.
#[derive(Clone, Debug)]
pub struct EconomySecret(SigningKey);

impl EconomySecret {
    /// The key for 32 secret, random bytes.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    /// The seed as 64 hex digits, which [`FromStr`] reads back.
    pub fn to_hex(&self) -> String {
        hex::encode(self.0.as_bytes())
    }

    /// The public half, for servers.
    pub fn key(&self) -> EconomyKey {
        EconomyKey(self.0.verifying_key().to_bytes())
    }

    /// The proof of a grant, to be stored under [`ItemState::SKIN_PROOF`](crate::ItemState::SKIN_PROOF).
    pub fn sign(&self, grant: &SkinGrant) -> Vec<u8> {
        let mut proof = grant.encode();
        proof.extend(self.0.sign(&[DOMAIN, &proof].concat()).to_bytes());
        proof
    }
}

impl FromStr for EconomySecret {
    type Err = ParseKeyError;

    fn from_str(text: &str) -> Result<Self, ParseKeyError> {
        parse_key(text).map(Self::from_seed)
    }
}

/// The economy service's public key. It prints as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EconomyKey(#[serde(with = "crate::hex_bytes")] [u8; 32]);

impl EconomyKey {
    /// What a proof grants, if this key signed it.
    pub fn verify(&self, proof: &[u8]) -> Result<SkinGrant, ProofError> {
        let (signed, signature) = proof.split_last_chunk().ok_or(ProofError::Malformed)?;
        let grant = SkinGrant::decode(signed).ok_or(ProofError::Malformed)?;
        VerifyingKey::from_bytes(&self.0)
            .and_then(|key| key.verify_strict(&[DOMAIN, signed].concat(), &Signature::from_bytes(signature)))
            .map_err(|_| ProofError::BadSignature)?;
        Ok(grant)
    }

    /// The same, but only if the grant is for this player and for items with this lookup ID.
    pub fn verify_for(&self, proof: &[u8], wearer: Account, lookup_id: Option<u16>) -> Result<SkinGrant, ProofError> {
        match self.verify(proof)? {
            grant if grant.owner != wearer => Err(ProofError::OtherPlayer),
            grant if Some(grant.lookup_id) != lookup_id => Err(ProofError::OtherItem),
            grant => Ok(grant),
        }
    }
}

impl fmt::Display for EconomyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl FromStr for EconomyKey {
    type Err = ParseKeyError;

    fn from_str(text: &str) -> Result<Self, ParseKeyError> {
        parse_key(text).map(Self)
    }
}

/// Why a proof grants no skin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProofError {
    /// The bytes are not a proof.
    #[error("the bytes are not a skin proof")]
    Malformed,
    /// It was forged or altered, or signed by another service.
    #[error("the economy key did not sign this proof")]
    BadSignature,
    /// It names another account.
    #[error("the proof is another player's")]
    OtherPlayer,
    /// It names another lookup ID.
    #[error("the proof is for another item")]
    OtherItem,
    /// The engine was given no key.
    #[error("the server has no economy key")]
    NoEconomyKey,
}
