//! Fetching the server's asset: from the cache or chunk by chunk, and then decoding it.
//!
//! The slow steps are [`Job`]s. The client runs them where they arise, unless its transport has a thread to spare.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Progress;
use crate::asset::Loader;
use crate::wire;
use crate::wire::joining::{AssetReply, Offer};
use crate::{Asset, AssetCache, AssetTooLarge, Disconnect, LoadedAsset};

#[derive(Debug, Default)]
pub(super) struct Download {
    pub(super) cache: Option<Arc<dyn AssetCache>>,
    stage: Stage,
    replies: VecDeque<AssetReply>,
}

#[derive(Debug, Default)]
enum Stage {
    #[default]
    NotOffered,
    Receiving(Offer, Vec<u8>),
    /// A job is under way.
    Working,
    Loaded(LoadedAsset),
}

pub(crate) struct Job {
    offer: Offer,
    /// `None` to try the cache alone.
    downloaded: Option<Vec<u8>>,
    cache: Option<Arc<dyn AssetCache>>,
    loader: Loader,
}

#[derive(Debug)]
pub(crate) enum JobResult {
    NotCached(Offer),
    Loaded(LoadedAsset),
    Failed(Disconnect),
}

impl Download {
    pub(super) fn receive_offer(&mut self, offer: Offer, loader: Loader) -> Result<Job, Disconnect> {
        if !matches!(self.stage, Stage::NotOffered) {
            return Err(Disconnect::Malformed);
        }
        if offer.len > Asset::MAX_BYTES {
            return Err(Disconnect::incompatible(&AssetTooLarge { bytes: offer.len }.to_string()));
        }
        // An empty asset has no chunk to end it.
        Ok(self.start_job(offer, (offer.len == 0).then(Vec::new), loader))
    }

    /// Returns a job after the last chunk. Memory is taken only as the bytes arrive.
    pub(super) fn receive_chunk(&mut self, chunk: &[u8], loader: Loader) -> Result<Option<Job>, Disconnect> {
        let Stage::Receiving(offer, bytes) = &mut self.stage else { return Err(Disconnect::Malformed) };
        if chunk.is_empty() || chunk.len() > offer.len - bytes.len() {
            return Err(Disconnect::Malformed);
        }
        bytes.extend_from_slice(chunk);
        // The latest acknowledgement says all that earlier ones would.
        self.replies = [AssetReply::Received(bytes.len())].into();
        if bytes.len() < offer.len {
            return Ok(None);
        }
        let (offer, bytes) = (*offer, std::mem::take(bytes));
        Ok(Some(self.start_job(offer, Some(bytes), loader)))
    }

    fn start_job(&mut self, offer: Offer, downloaded: Option<Vec<u8>>, loader: Loader) -> Job {
        self.stage = Stage::Working;
        Job { offer, downloaded, cache: self.cache.clone(), loader }
    }

    pub(super) fn finish_job(&mut self, result: JobResult) -> Result<(), Disconnect> {
        let (stage, reply) = match result {
            JobResult::NotCached(offer) => (Stage::Receiving(offer, Vec::new()), AssetReply::Received(0)),
            JobResult::Loaded(asset) => (Stage::Loaded(asset), AssetReply::Loaded),
            JobResult::Failed(reason) => return Err(reason),
        };
        self.stage = stage;
        self.replies.push_back(reply);
        Ok(())
    }

    pub(super) fn take_message(&mut self) -> Option<Vec<u8>> {
        self.replies.pop_front().map(|reply| wire::encode(&reply))
    }

    /// Ends the download when the setup comes, and returns the asset if there is one.
    pub(super) fn finish(&mut self) -> Result<Option<LoadedAsset>, Disconnect> {
        match std::mem::take(&mut self.stage) {
            Stage::NotOffered => Ok(None),
            Stage::Loaded(asset) => Ok(Some(asset)),
            Stage::Receiving(..) | Stage::Working => Err(Disconnect::Malformed),
        }
    }

    pub(super) fn progress(&self) -> Progress {
        match &self.stage {
            Stage::NotOffered => Progress::Connecting,
            Stage::Receiving(offer, bytes) => Progress::Downloading { received: bytes.len(), total: offer.len },
            Stage::Working | Stage::Loaded(_) => Progress::Loading,
        }
    }
}

impl Job {
    pub(crate) fn run(self) -> JobResult {
        let is_offered = |asset: &Asset| asset.hash() == self.offer.hash;
        // Even after a download: another client may have put it there meanwhile, and decoded it.
        let cached = self.cache.as_ref().and_then(|cache| cache.get(&self.offer.hash)).filter(is_offered);
        let asset = match (cached, self.downloaded) {
            (Some(asset), _) => asset,
            (None, None) => return JobResult::NotCached(self.offer),
            (None, Some(bytes)) => {
                let Some(asset) = Asset::new(bytes).ok().filter(is_offered) else {
                    return JobResult::Failed(Disconnect::incompatible("its asset does not match its hash"));
                };
                if let Some(cache) = &self.cache {
                    cache.put(&asset);
                }
                asset
            }
        };
        match asset.load(self.loader) {
            Ok(loaded) => JobResult::Loaded(loaded),
            Err(cause) => JobResult::Failed(Disconnect::incompatible(&format!("its asset: {cause}"))),
        }
    }
}
