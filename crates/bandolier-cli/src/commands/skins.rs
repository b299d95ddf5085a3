//! `bandolier skins`: a small economy service.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use bandolier::Account;
use bandolier::skins::{EconomyKey, EconomySecret, MythicId, ProofError, SkinDefId, SkinGrant, SkinId};
use serde_json::{Value, json};

use crate::item_args::{self, ItemArgs};
use crate::{output, text_file};

const MAX_SECRET_BYTES: usize = 1024;
/// This many hex digits are a damaged account, not a name.
const ACCOUNT_LIKE: usize = 32;

/// Make an economy key, and sign and verify skin proofs
///
/// The secret signs proofs and stays with you. A server or a scenario gets the public key, and an item gets a proof.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  KEY=$(bandolier skins keygen economy.secret)
  PROOF=$(bandolier skins sign economy.secret --owner ash --item Helmet --skin 12)
  bandolier skins verify $PROOF --key $KEY --owner ash --item Helmet")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,

    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a new secret to a file that only you can read, and print its public key
    #[command(after_help = "Example:\n  bandolier skins keygen economy.secret")]
    Keygen {
        /// The file to create. One that exists is never overwritten
        secret: PathBuf,
    },
    /// Print the public key of a secret
    #[command(after_help = "Example:\n  bandolier skins key economy.secret")]
    Key {
        /// The file that `keygen` made
        secret: PathBuf,
    },
    Sign(Sign),
    Verify(Verify),
}

/// Print a proof that a player owns a skin for an item
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bandolier skins sign economy.secret --owner ash --item Helmet --skin 12")]
struct Sign {
    /// The file that `keygen` made
    secret: PathBuf,
    /// An account as 64 hex digits, or the name of a player in a scenario
    #[arg(long, value_parser = account)]
    owner: Account,
    /// The garment. The proof also fits the items that share its skins
    #[arg(long)]
    item: String,
    /// The look that the game draws
    #[arg(long, value_name = "N")]
    skin: u32,
    /// The product, by which a player's own particle effect is found [default: the skin's number]
    #[arg(long, value_name = "N")]
    definition: Option<u32>,
    /// The product's own particle effect
    #[arg(long, value_name = "N")]
    mythic: Option<u32>,
    #[command(flatten)]
    items: ItemArgs,
}

/// Print what a proof grants, or why it grants nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bandolier skins verify $PROOF --key $KEY --owner ash")]
struct Verify {
    /// The proof, in hex
    proof: String,
    /// The public key, as 64 hex digits
    #[arg(long)]
    key: EconomyKey,
    /// Also check that it is for this account or scenario player
    #[arg(long, value_parser = account)]
    owner: Option<Account>,
    /// Also check that it fits this item
    #[arg(long)]
    item: Option<String>,
    #[command(flatten)]
    items: ItemArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let only = |name: &str, text: String| (json!({ name: text }), text);
    let (json, text): (Value, String) = match &args.action {
        Action::Keygen { secret } => only("key", create_secret(secret)?.key().to_string()),
        Action::Key { secret } => only("key", read_secret(secret)?.key().to_string()),
        Action::Sign(sign) => only("proof", hex::encode(sign.proof()?)),
        Action::Verify(verify) => verify.grant().map(|grant| (grant_json(&grant), describe(&grant)))?,
    };
    let mut out = output::stdout();
    if args.json { out.json_line(&json) } else { writeln!(out, "{text}") }?;
    Ok(out.flush()?)
}

impl Sign {
    fn proof(&self) -> Result<Vec<u8>> {
        let definition = SkinDefId(self.definition.unwrap_or(self.skin));
        let mut grant = SkinGrant::new(self.owner, definition, lookup_id(&self.item, &self.items)?, SkinId(self.skin));
        grant.mythic = self.mythic.map(MythicId);
        Ok(read_secret(&self.secret)?.sign(&grant))
    }
}

impl Verify {
    fn grant(&self) -> Result<SkinGrant> {
        let proof = hex::decode(self.proof.trim()).map_err(|_| ProofError::Malformed)?;
        let claimed = self.key.verify(&proof)?;
        let lookup_id = self.item.as_ref().map_or(Ok(claimed.lookup_id), |item| lookup_id(item, &self.items))?;
        Ok(self.key.verify_for(&proof, self.owner.unwrap_or(claimed.owner), Some(lookup_id))?)
    }
}

fn account(text: &str) -> Result<Account, String> {
    let is_account_like = text.len() >= ACCOUNT_LIKE && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match text.parse() {
        Ok(account) => Ok(account),
        Err(_) if is_account_like => Err(format!("an account has 64 hex digits, and this has {}", text.len())),
        Err(_) if text.is_empty() => Err("expected an account or a name".to_owned()),
        Err(_) => Ok(Account::named(text)),
    }
}

fn lookup_id(query: &str, items: &ItemArgs) -> Result<u16> {
    let catalog = items.load()?;
    let item = catalog.find(query)?;
    item_args::warn_about(&catalog, [item]);
    let def = &catalog[item];
    if def.garment().is_none() {
        bail!("`{}` is not clothing, so it can't have a skin", def.name);
    }
    def.skin_lookup_id
        .with_context(|| format!("`{}` needs an `ID` or a `Shared_Skin_Lookup_ID` to have a skin", def.name))
}

fn create_secret(path: &Path) -> Result<EconomySecret> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|error| anyhow!("can't get random bytes: {error}"))?;
    let secret = EconomySecret::from_seed(seed);

    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = options.write(true).create_new(true).open(path).and_then(|mut file| {
        let written = writeln!(file, "{}", secret.to_hex()).and_then(|()| file.sync_all());
        // Half a secret would only be in the way of the next try.
        written.inspect_err(|_| _ = fs::remove_file(path))
    });
    if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists) {
        bail!(
            "{} exists and is left as it is: replacing a secret would void every proof that it signed",
            path.display()
        );
    }
    written.with_context(|| format!("can't write {}", path.display())).map(|()| secret)
}

fn read_secret(path: &Path) -> Result<EconomySecret> {
    let text = text_file::read(path, MAX_SECRET_BYTES)?;
    text.parse().with_context(|| format!("{} is not an economy secret", path.display()))
}

fn grant_json(grant: &SkinGrant) -> Value {
    json!({
        "owner": grant.owner.to_string(),
        "definition": grant.definition.0,
        "lookup_id": grant.lookup_id,
        "skin": grant.skin.0,
        "mythic": grant.mythic.map(|mythic| mythic.0),
    })
}

fn describe(grant: &SkinGrant) -> String {
    let SkinGrant { owner, definition, lookup_id, skin, mythic, .. } = grant;
    let mythic = mythic.map_or(String::new(), |mythic| format!(" with mythic {}", mythic.0));
    format!("valid: skin {}{mythic} (definition {}) on item {lookup_id}, for account {owner}", skin.0, definition.0)
}
