//! Where a glTF's bytes come from.
//!
//! Whatever a buffer holds is sent to every client as vertices. So a buffer may only be a `.bin` file in the level's
//! own folder or below it: a downloaded level must not be able to name a server's key.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::path::{Component, Path};

use base64::Engine;
use gltf_json::{Buffer, Index};

use super::get;
use crate::import::{Cause, MAX_FILE_BYTES, read_file};

const BUFFER_EXTENSIONS: [&str; 3] = ["bin", "glbin", "glbuf"];

/// A file's buffers, each read when it is first needed.
pub(super) struct Buffers<'a> {
    declared: &'a [Buffer],
    chunk: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: Vec<OnceCell<Cow<'a, [u8]>>>,
    bytes_read: Cell<u64>,
}

/// The JSON of a file, and the binary chunk if it is a GLB that has one.
pub(super) fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Cause> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let length = u32::from_le_bytes(*bytes.first_chunk()?);
        bytes.get(8..)?.split_at_checked(length as usize)
    }
    let Some(header) = bytes.strip_prefix(b"glTF") else { return Ok((bytes, None)) };
    let cut_short = || Cause::damaged("it is cut short");
    if u32::from_le_bytes(*header.first_chunk().ok_or_else(cut_short)?) != 2 {
        return Err("it is not version 2 of GLB; export it as glTF 2.0".into());
    }
    let (json, rest) = header.get(8..).and_then(chunk).ok_or_else(cut_short)?;
    let has_binary = rest.get(4..8) == Some(b"BIN\0");
    Ok((json, if has_binary { Some(chunk(rest).ok_or_else(cut_short)?.0) } else { None }))
}

impl<'a> Buffers<'a> {
    pub(super) fn new(declared: &'a [Buffer], chunk: Option<&'a [u8]>, file: &'a Path) -> Self {
        let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        Self { declared, chunk, folder, loaded: vec![OnceCell::new(); declared.len()], bytes_read: Cell::new(0) }
    }

    pub(super) fn get(&self, index: Index<Buffer>) -> Result<&[u8], Cause> {
        let buffer = get(self.declared, index, "buffer")?;
        let slot = &self.loaded[index.value()];
        if let Some(bytes) = slot.get() {
            return Ok(bytes);
        }
        let bytes = match &buffer.uri {
            None => self.chunk.ok_or_else(|| Cause::damaged("its binary part is missing"))?.into(),
            Some(uri) if uri.starts_with("data:") => {
                let data = uri.split_once(";base64,").map(|(_, data)| data);
                let bytes = data.and_then(|data| base64::prelude::BASE64_STANDARD.decode(data).ok());
                bytes.ok_or_else(|| Cause::damaged(format_args!("buffer {index} is not Base64")))?.into()
            }
            Some(uri) => self.read(uri).map_err(|Cause(cause)| Cause(format!("its buffer {uri:?}: {cause}")))?.into(),
        };
        Ok(slot.get_or_init(|| bytes))
    }

    fn read(&self, uri: &str) -> Result<Vec<u8>, Cause> {
        let elsewhere = || "it must be a .bin file in the level's own folder; export the level as one .glb".into();
        let is_buffer = |path: &Path| {
            path.extension().is_some_and(|it| BUFFER_EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
        };
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let stays = Path::new(&name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        if !stays || name.contains(':') || !is_buffer(Path::new(&name)) {
            return Err(elsewhere());
        }
        // Links are followed first, because an archive can hold one that leads anywhere.
        let missing = |error| Cause(format!("{error}; copy it to the level's folder, or export the level as one .glb"));
        let path = self.folder.join(&name).canonicalize().map_err(missing)?;
        if !path.starts_with(self.folder.canonicalize().map_err(missing)?) || !is_buffer(&path) {
            return Err(elsewhere());
        }
        self.bytes_read.set(self.bytes_read.get().saturating_add(path.metadata().map_err(missing)?.len()));
        if self.bytes_read.get() > MAX_FILE_BYTES {
            return Err("the buffers are larger than 1 GiB together; export the level without textures".into());
        }
        read_file(&path)
    }
}
